"""All use of FAISS: a 4-bit FastScan index that proposes candidates, and a heap for exact scans."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, BinaryIO, NamedTuple, Self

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


class Effort(NamedTuple):
    """How hard to search for ten results. `probes` is 0 without inverted lists."""

    candidates: int
    probes: int

    def scaled(self, k: int) -> "Effort":
        if k <= CALIBRATED_FOR:
            return self
        growth = k / CALIBRATED_FOR
        return Effort(max(math.ceil(self.candidates * growth**0.75), 2 * k), math.ceil(self.probes * growth**0.5))


@dataclass(frozen=True)
class Index:
    """Codes of unit vectors, and the effort that each kind of query takes."""

    codes: Any
    efforts: Mapping[str, Effort]

    @classmethod
    def build(cls, sample: Floats, blocks: Iterable[Floats], lists: int) -> Self:
        sample = _paired(sample)
        width = sample.shape[1]
        recipe = f"IVF{lists},PQ{width // 2}x4fsr" if lists else f"PQ{width // 2}x4fs"
        codes = faiss.index_factory(width, recipe, faiss.METRIC_INNER_PRODUCT)
        codes.pq.cp.niter, codes.pq.cp.min_points_per_centroid = 10, 1
        if lists:
            codes.implem = 11  # a query at a time, which measures faster than regrouping queries by list
        codes.train(sample)
        for block in blocks:
            codes.add(_paired(block))
        return cls(codes, {})

    @classmethod
    def read(cls, file: BinaryIO, efforts: Mapping[str, Effort]) -> Self:
        return cls(faiss.read_index(faiss.PyCallbackIOReader(file.read)), efforts)

    def to_bytes(self) -> bytes:
        return faiss.serialize_index(self.codes).tobytes()

    def propose(self, queries: Floats, effort: Effort, allowed: Mask | None) -> Ints:
        """Candidates for each query, padded with -1."""
        options = _probing(effort.probes) if effort.probes else None
        if allowed is not None:
            selector = faiss.IDSelectorBitmap(np.packbits(allowed, bitorder="little"))
            # A filter may empty the very lists that would be probed, so all of them are.
            every_list = {"nprobe": self.codes.nlist} if effort.probes else {}
            options = (faiss.SearchParametersIVF if every_list else faiss.SearchParameters)(sel=selector, **every_list)
        with _OneThread():
            return self.codes.search(_paired(queries), effort.candidates, params=options)[1]


@cache
def _probing(lists: int) -> Any:
    return faiss.SearchParametersIVF(nprobe=lists)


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
