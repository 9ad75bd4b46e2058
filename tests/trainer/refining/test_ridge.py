import numpy as np
import pytest
from scipy import sparse

from trainer.kernels.lanes import padded
from trainer.methods.svd import Gram
from trainer.refining.ridge import conjugate_gradients
from trainer.refining.teacher.sample import stored
from trainer.runtime.workspace import workspace


@pytest.mark.parametrize("ridge", [0.5, 6])
def test_the_moves_add_up_to_the_solution(ridge):
    matrix = sparse.random_array((2500, 40), density=0.05, format="csr", dtype=np.float32, rng=0)
    targets = padded(40, 5)
    targets[:, :5] = np.random.default_rng(0).normal(size=(40, 5))
    with workspace(2, None) as work:
        moves = conjugate_gradients(Gram(stored(matrix, work), targets, work), targets.copy(), ridge, steps=15)
        solution, image = sum(np.array([move.step * move.direction, move.image]) for move in moves)
    gram = (matrix.T @ matrix).toarray()
    expected = np.linalg.solve(gram + ridge * np.eye(40), targets)
    np.testing.assert_allclose(solution, expected, atol=1e-5)
    np.testing.assert_allclose(image, gram @ expected, atol=1e-4)
