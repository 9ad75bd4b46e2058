"""All use of FAISS: a 4-bit FastScan index that proposes candidates, and a heap for exact scans."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, BinaryIO, Self

import faiss
import numpy as np

from firth.arrays import Floats, Ints, Mask

CALIBRATED_FOR = 13
"""Ten results, and the three words of an analogy that are left out."""


def threads() -> int:
    """How many threads searches may use. It follows `OMP_NUM_THREADS`."""
    return faiss.omp_get_max_threads()


class _OneThread:
    """Keep OpenMP from waking threads that would spin against NumPy's and our own."""

    def __enter__(self) -> None:
        self._before = threads()
        faiss.omp_set_num_threads(1)

    def __exit__(self, *_: object) -> None:
        faiss.omp_set_num_threads(self._before)


def _paired(rows: Floats) -> Floats:
    """Rows as FAISS takes them here: float32, of even width, since each code covers two dimensions."""
    rows = np.pad(rows, ((0, 0), (0, 1))) if rows.shape[1] % 2 else rows
    return np.ascontiguousarray(rows, np.float32)


@dataclass(frozen=True)
class Index:
    """Codes of unit vectors, and how hard to search them. `probes` is 0 without inverted lists."""

    codes: Any
    candidates: int = 0
    probes: int = 0

    @classmethod
    def build(cls, sample: Floats, blocks: Iterable[Floats], lists: int) -> Self:
        sample = _paired(sample)
        width = sample.shape[1]
        recipe = f"IVF{lists},PQ{width // 2}x4fsr" if lists else f"PQ{width // 2}x4fs"
        codes = faiss.index_factory(width, recipe, faiss.METRIC_INNER_PRODUCT)
        codes.pq.cp.niter, codes.pq.cp.min_points_per_centroid = 10, 1
        codes.train(sample)
        for block in blocks:
            codes.add(_paired(block))
        return cls(codes, probes=lists)

    @classmethod
    def read(cls, file: BinaryIO, candidates: int, probes: int) -> Self:
        return cls(faiss.read_index(faiss.PyCallbackIOReader(file.read)), candidates, probes)

    def to_bytes(self) -> bytes:
        return faiss.serialize_index(self.codes).tobytes()

    def needed(self, k: int) -> int:
        """How many candidates hold the best k at the calibrated recall."""
        return max(math.ceil(self.candidates * max(k / CALIBRATED_FOR, 1) ** 0.75), 2 * k)

    def propose(self, queries: Floats, k: int, allowed: Mask | None) -> Ints:
        """Candidates for the best k of each query, padded with -1."""
        options = None
        if self.probes:
            options = faiss.SearchParametersIVF()
            options.nprobe = math.ceil(self.probes * max(k / CALIBRATED_FOR, 1) ** 0.5)
        elif allowed is not None:
            bits = np.packbits(allowed, bitorder="little")
            options = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bits))
        with _OneThread():
            return self.codes.search(_paired(queries), self.needed(k), params=options)[1]


def lowest(blocks: Iterable[tuple[Ints, Floats]], rows: int, k: int) -> tuple[Ints, Floats]:
    """Each row's k lowest values over (ids, float32 values) blocks, unordered and padded with id -1.

    Ties keep the earlier id, and NaN is never chosen.
    """
    ids, values = np.empty((rows, k), np.int64), np.empty((rows, k), np.float32)
    heaps = faiss.float_maxheap_array_t()
    heaps.nh, heaps.k, heaps.ids, heaps.val = rows, k, faiss.swig_ptr(ids), faiss.swig_ptr(values)
    with _OneThread():
        heaps.heapify()
        for block_ids, block in blocks:
            heaps.addn_with_ids(len(block_ids), faiss.swig_ptr(block), faiss.swig_ptr(block_ids))
    return ids, values
