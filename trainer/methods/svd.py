"""A randomised truncated SVD of a sparse matrix whose rows stay on disk (Halko et al. 2011)."""

import functools
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from firth.arrays import Floats, row_blocks
from trainer.corpus.sparse_rows import StoredRows, transposed
from trainer.kernels.lanes import padded
from trainer.kernels.sparse import add_gram, add_product
from trainer.runtime.progress import Progress
from trainer.runtime.scratch import fresh_name
from trainer.runtime.workspace import Workspace

MOST_BYTES = 1 << 30
"""The memory that the threads' sums may take together."""


class Gram:
    """x → Mᵀ M x, where M is the shards' rows. Each thread sums its own shards into its own matrix."""

    def __init__(self, shards: Sequence[StoredRows], like: Floats, work: Workspace) -> None:
        self._shards = shards
        self._pool = work.pool
        self._threads = max(min(work.cores, len(shards), MOST_BYTES // like.nbytes), 1)
        self._sums = padded(self._threads, *like.shape)

    def __call__(self, x: Floats) -> Floats:
        """The result is overwritten by the next call."""

        def add_share(thread: int) -> None:
            self._sums[thread] = 0
            for shard in self._shards[thread :: self._threads]:
                add_gram(*shard.load(), x, self._sums[thread], padded(1, x.shape[1]))

        list(self._pool.map(add_share, range(self._threads)))
        total, *others = self._sums
        for other in others:
            total += other
        return total


def truncated_svd(
    shards: Sequence[StoredRows], columns: int, rank: int, seed: int, work: Workspace
) -> tuple[Floats, Floats]:
    """The first `rank` right singular vectors, as columns, and their singular values."""
    cells = sum(shard.cell_count for shard in shards)
    small = max(cells, 10 * columns) * rank < 2e7
    passes = 20 if small else 5
    basis = padded(columns, 2 * rank + 10 if small else rank + 10)
    np.random.default_rng(seed).random(dtype=np.float32, out=basis)
    basis -= 0.5
    gram = Gram(shards, basis, work)
    # BLAS threads would go on spinning beside the sparse product, so its work is shared out here too.
    with threadpool_limits(1):
        for done in range(passes - 1):
            work.report(Progress("Factorising", done, passes))
            image = gram(basis)
            _multiply(image, _orthonormaliser(_inner(image, image, work)), basis, work)
        squared_values = _last_pass(gram, basis, work)
    work.report(Progress("Factorising", passes, passes))
    vectors = basis[:, :rank]
    return vectors * _signs(vectors), np.sqrt(squared_values[:rank])


def svd_by_shorter_side(
    shards: Sequence[StoredRows], columns: int, rank: int, seed: int, work: Workspace
) -> tuple[Floats, Floats]:
    """As `truncated_svd`. With few rows, it finds the left vectors U, whose dense algebra is smaller, and then Mᵀ U."""
    rows = sum(shard.row_count for shard in shards)
    fits_in_memory = sum(shard.cell_count for shard in shards) < columns * rank / 2
    if 2 * rows > columns or not fits_in_memory:
        return truncated_svd(shards, columns, rank, seed, work)

    turned = transposed(shards, columns)
    cuts = np.searchsorted(turned.ends, np.linspace(0, turned.ends[-1], work.cores + 1)[1:-1]).tolist()
    spans = list(pairwise([0, *cuts, columns]))
    stored = [turned.take(*span).save(work.scratch, fresh_name("transposed")) for span in spans]
    left = padded(rows, rank)
    left[:, :rank], values = truncated_svd(stored, rows, rank, seed, work)

    right = padded(columns, rank)
    list(work.pool.map(lambda span: add_product(*turned.take(*span), left, right[slice(*span)]), spans))
    vectors = right[:, :rank]
    lengths = np.sqrt(np.einsum("ij,ij->j", vectors, vectors))
    return vectors * (_signs(vectors) / np.maximum(lengths, 1e-30)), values


def _signs(vectors: Floats) -> Floats:
    """What makes each column's sum positive."""
    return np.where(vectors.sum(axis=0) < 0, np.float32(-1), np.float32(1))


def _last_pass(gram: Gram, basis: Floats, work: Workspace) -> Floats:
    """Overwrite the basis Q with the singular vectors, and return the squares of the singular values.

    Nyström: with Y = Mᵀ M Q, the matrix F = Y (Qᵀ Y)^-½ has F Fᵀ ≈ Mᵀ M, which gains half a pass.
    """
    image = gram(basis)
    across = _inner(basis, image, work)
    within = _inner(image, image, work)
    with threadpool_limits(work.cores):
        values, axes = _spectrum(across)
        whiten = axes * _inverse_root(values)
        squares, axes = _spectrum(whiten.T @ within @ whiten)
        rotation = whiten @ axes * _inverse_root(squares)
    _multiply(image, rotation, basis, work)
    return squares


def _orthonormaliser(gram: Floats) -> Floats:
    """R⁻¹ of a Cholesky QR. The shift lets it pass over directions that the matrix lacks."""
    shifted = gram + (1e-13 * gram.trace() + 1e-30) * np.eye(len(gram))
    return _inverse_triangle(np.linalg.cholesky(shifted, upper=True))


def _inverse_triangle(upper: Floats) -> Floats:
    """By halves, which is several times as quick as NumPy's general inverse. SciPy's is slow to import."""
    if len(upper) <= 64:
        return np.linalg.inv(upper)
    half = len(upper) // 2
    inverse = np.zeros_like(upper)
    first = inverse[:half, :half] = _inverse_triangle(upper[:half, :half])
    second = inverse[half:, half:] = _inverse_triangle(upper[half:, half:])
    inverse[:half, half:] = -first @ upper[:half, half:] @ second
    return inverse


def _spectrum(symmetric: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues, largest first, and their eigenvectors."""
    values, axes = np.linalg.eigh((symmetric + symmetric.T) / 2)
    return np.maximum(values[::-1], 0), axes[:, ::-1]


def _inverse_root(values: Floats) -> Floats:
    """1/√value, or 0 for a direction that is only rounding error."""
    return (values > values[0] * 1e-7) / np.sqrt(values + 1e-300)


def _inner(a: Floats, b: Floats, work: Workspace) -> Floats:
    """aᵀ b in float64, since it squares the spread of the singular values again."""

    def product(block: slice) -> Floats:
        left = a[block].astype(np.float64)
        right = left if a is b else b[block].astype(np.float64)
        return left.T @ right

    width = a.shape[1]
    efficient_size = max(1 << 18, 8 * width**2)
    size = min(efficient_size, a.size // work.cores + width)
    return functools.reduce(np.add, work.pool.map(product, row_blocks(a, size)))


def _multiply(tall: Floats, small: Floats, out: Floats, work: Workspace) -> None:
    """out = tall @ small, shared between the threads."""
    small = small.astype(np.float32)
    list(work.pool.map(lambda block: np.matmul(tall[block], small, out=out[block]), row_blocks(tall)))
