"""A randomised truncated SVD of a sparse matrix whose rows stay on disk (Halko et al. 2011)."""

import functools
from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack
from threadpoolctl import threadpool_limits

from firth.arrays import Floats, row_blocks
from trainer.corpus.cooccurrence import Cells
from trainer.kernels.lanes import padded
from trainer.kernels.sparse import add_gram
from trainer.runtime.scratch import Saved
from trainer.runtime.workspace import Progress, Workspace


class Gram:
    """x → Mᵀ M x, where M is the shards' rows. Each thread sums its own shards into its own matrix."""

    def __init__(self, shards: Sequence[Sequence[Saved]], like: Floats, work: Workspace) -> None:
        self._shards, self._pool = shards, work.pool
        threads = max(min(work.cores, len(shards), (1 << 30) // like.nbytes), 1)
        self._sums = padded(threads, *like.shape)

    def __call__(self, x: Floats) -> Floats:
        """The result is overwritten by the next call."""

        def add_share(thread: int) -> None:
            self._sums[thread] = 0
            for saved in self._shards[thread :: len(self._sums)]:
                add_gram(*Cells.load(saved), x, self._sums[thread], padded(1, x.shape[1]))

        list(self._pool.map(add_share, range(len(self._sums))))
        for other in self._sums[1:]:
            self._sums[0] += other
        return self._sums[0]


def truncated_svd(
    shards: Sequence[Sequence[Saved]], columns: int, rank: int, seed: int, work: Workspace
) -> tuple[Floats, Floats]:
    """The first `rank` right singular vectors, as columns, and their singular values."""
    small = max(sum(saved[1].shape[0] for saved in shards), 10 * columns) * rank < 2e7
    passes, basis = 20 if small else 5, padded(columns, 2 * rank + 10 if small else rank + 10)
    gram = Gram(shards, basis, work)
    np.random.default_rng(seed).random(dtype=np.float32, out=basis)
    basis -= 0.5
    # BLAS threads would go on spinning beside the sparse product, so its work is shared out here too.
    with threadpool_limits(1):
        for done in range(passes - 1):
            work.report(Progress("Factorising", done, passes))
            image = gram(basis)
            _multiply(image, _orthonormaliser(_inner(image, image, work)), basis, work)
        # Nyström: with Y = Mᵀ M Q, the matrix F = Y (Qᵀ Y)^-½ has F Fᵀ ≈ Mᵀ M, which gains half a pass.
        image = gram(basis)
        values, axes = _spectrum(_inner(basis, image, work))
        whiten = axes * _inverse_root(values)
        squares, axes = _spectrum(whiten.T @ _inner(image, image, work) @ whiten)
        _multiply(image, whiten @ axes * _inverse_root(squares), basis, work)
    work.report(Progress("Factorising", passes, passes))
    vectors = basis[:, :rank]
    return vectors * np.where(vectors.sum(axis=0) < 0, np.float32(-1), np.float32(1)), np.sqrt(squares[:rank])


def _orthonormaliser(gram: Floats) -> Floats:
    """R⁻¹ of a Cholesky QR. The shift lets it pass over directions that the matrix lacks."""
    shifted = gram + (1e-13 * gram.trace() + 1e-30) * np.eye(len(gram))
    return lapack.dtrtri(lapack.dpotrf(shifted)[0])[0]


def _spectrum(symmetric: Floats) -> tuple[Floats, Floats]:
    values, axes = np.linalg.eigh((symmetric + symmetric.T) / 2)
    return np.maximum(values[::-1], 0), axes[:, ::-1]


def _inverse_root(values: Floats) -> Floats:
    """1/√value, or 0 for a direction that is only rounding error."""
    return (values > values[0] * 1e-7) / np.sqrt(values + 1e-300)


def _inner(a: Floats, b: Floats, work: Workspace) -> Floats:
    """aᵀ b in float64, since it squares the spread of the singular values again."""

    def product(block: slice) -> Floats:
        left = a[block].astype(np.float64)
        return left.T @ (left if a is b else b[block].astype(np.float64))

    size = min(max(1 << 18, 8 * a.shape[1] ** 2), a.size // work.cores + a.shape[1])
    return functools.reduce(np.add, work.pool.map(product, row_blocks(a, size)))


def _multiply(tall: Floats, small: Floats, out: Floats, work: Workspace) -> None:
    small = small.astype(np.float32)
    list(work.pool.map(lambda block: np.matmul(tall[block], small, out=out[block]), row_blocks(tall)))
