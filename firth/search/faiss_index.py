"""All use of FAISS: a 4-bit FastScan index that proposes candidates, and two aids to exact scans."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, BinaryIO, NamedTuple, Self

import faiss
import numpy as np
from faiss import swig_ptr

from firth.arrays import Floats, Ints, Mask, spans

CALIBRATED_FOR = 13
"""Ten results, and the three words of an analogy that are left out."""
LEAST_PROBES = 8


def threads() -> int:
    """How many threads searches may use. It follows `OMP_NUM_THREADS`."""
    return faiss.omp_get_max_threads()


class _OneThread:
    """Keep OpenMP from waking threads that would spin against NumPy's and our own."""

    def __enter__(self) -> None:
        self._before = threads()
        if self._before > 1:
            faiss.omp_set_num_threads(1)

    def __exit__(self, *_: object) -> None:
        if self._before > 1:
            faiss.omp_set_num_threads(self._before)


def widened(rows: Floats) -> Floats:
    """Contiguous rows in float32. FAISS converts float16 many times as fast as NumPy does, unless there is little."""
    if rows.itemsize != 2:
        return rows
    if rows.size < 2000:
        return rows.astype(np.float32)
    [wide] = widened_blocks(rows, len(rows))
    return wide


def widened_blocks(rows: Floats, step: int) -> Iterator[Floats]:
    """Contiguous float16 rows in float32, `step` at a time. Each block takes the place of the last."""
    wide = np.empty((min(step, len(rows)), rows.shape[1]), np.float32)
    with _OneThread():
        for span in spans(len(rows), step):
            faiss.fp16_to_fp32(rows[span].size, swig_ptr(rows[span].view(np.uint16)), swig_ptr(wide))
            yield wide[: span.stop - span.start]


def _paired(rows: Floats) -> Floats:
    """Rows as FAISS takes them here: float32, of even width, since each code covers two dimensions."""
    if rows.shape[1] % 2:
        rows = np.concatenate([rows, np.zeros((len(rows), 1), np.float32)], axis=1)
    return np.ascontiguousarray(rows, np.float32)


class Effort(NamedTuple):
    """How hard to search for ten results. `probes` is 0 without inverted lists."""

    candidates: int
    probes: int
    gap: float | None = None
    """If set, a query instead probes the lists that it scores within this of its best: few, in a tight cluster."""

    @classmethod
    def covering(cls, efforts: Iterable["Effort"]) -> "Effort":
        """The least effort that is no less than any of these."""
        candidates, probes, _ = zip(*efforts, strict=True)
        return cls(max(candidates), max(probes))

    def scaled(self, k: int) -> "Effort":
        """The effort for k results."""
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
        """Learn codes from the sample, and encode the blocks. It has no efforts until it is calibrated."""
        sample = _paired(sample)
        width = sample.shape[1]
        recipe = f"IVF{lists},PQ{width // 2}x4fsr" if lists else f"PQ{width // 2}x4fs"
        codes = faiss.index_factory(width, recipe, faiss.METRIC_INNER_PRODUCT)
        codes.pq.cp.niter = 10
        codes.pq.cp.min_points_per_centroid = 1
        if lists:
            codes.cp.min_points_per_centroid = 1
            codes.implem = 11  # a query at a time, which measures faster than regrouping queries by list
        codes.train(sample)
        for block in blocks:
            codes.add(_paired(block))
        return cls(codes, {})

    @classmethod
    def read(cls, file: BinaryIO, efforts: Mapping[str, Effort]) -> Self:
        """The index whose `to_bytes` the file holds."""
        return cls(faiss.read_index(faiss.PyCallbackIOReader(file.read)), efforts)

    def to_bytes(self) -> bytes:
        """The codes, in FAISS's own format."""
        return faiss.serialize_index(self.codes).tobytes()

    @cached_property
    def lists(self) -> int:
        """How many inverted lists there are, if any."""
        return getattr(self.codes, "nlist", 0)

    @cached_property
    def _centres(self) -> Floats:
        return self.codes.quantizer.reconstruct_n(0, self.lists)

    def scores_of_lists(self, queries: Floats) -> Floats:
        """Each query's inner product with the centre of each list. A row is in the list that it scores highest."""
        return _paired(queries).dot(self._centres.T)

    def propose(self, queries: Floats, effort: Effort, allowed: Mask | None) -> Ints:
        """Candidates for each query, likeliest first and padded with -1."""
        queries = _paired(queries)
        ids = np.empty((len(queries), effort.candidates), np.int64)
        scores = np.empty(ids.shape, np.float32)
        # A method that ends in `_c` goes without the checks of its Python wrapper.
        asked = (len(queries), swig_ptr(queries), effort.candidates)
        with _OneThread():
            if self.lists:
                lists, offsets = self._lists_to_probe(queries, effort)
                options = _probing(lists.shape[1]) if allowed is None else _filtering(allowed, lists.shape[1])
                self.codes.search_preassigned_c(*asked, *map(swig_ptr, (lists, offsets, scores, ids)), False, options)
            else:
                options = None if allowed is None else _filtering(allowed, 0)
                self.codes.search_c(*asked, swig_ptr(scores), swig_ptr(ids), options)
        return ids

    def _lists_to_probe(self, queries: Floats, effort: Effort) -> tuple[Ints, Floats]:
        """For each query, its lists from the best on and padded with -1; and their scores."""
        scores = np.matvec(self._centres, queries)
        lists = scores.argsort()
        scores.sort()
        wanted = [effort.probes]
        if effort.gap is not None:
            wanted = [max(self.lists - line.searchsorted(line.item(-1) - effort.gap), LEAST_PROBES) for line in scores]
        best = slice(None, -max(wanted) - 1, -1)
        lists = lists[:, best].copy()
        if len(wanted) > 1:
            lists[np.arange(lists.shape[1]) >= np.array(wanted)[:, None]] = -1
        return lists, scores[:, best].copy()


def _filtering(allowed: Mask, lists: int) -> Any:
    selector = faiss.IDSelectorBitmap(np.packbits(allowed, bitorder="little"))
    return faiss.SearchParametersIVF(sel=selector, nprobe=lists) if lists else faiss.SearchParameters(sel=selector)


@lru_cache(4096)
def _probing(lists: int) -> Any:
    return faiss.SearchParametersIVF(nprobe=lists)


def lowest(blocks: Iterable[tuple[Ints, Floats]], rows: int, k: int) -> tuple[Ints, Floats]:
    """Each row's k lowest values over (ids, float32 values) blocks, unordered and padded with id -1.

    Ties keep the earlier id, and NaN is never chosen.
    """
    ids = np.empty((rows, k), np.int64)
    values = np.empty((rows, k), np.float32)
    heaps = faiss.float_maxheap_array_t()
    heaps.nh = rows
    heaps.k = k
    heaps.ids = swig_ptr(ids)
    heaps.val = swig_ptr(values)
    with _OneThread():
        heaps.heapify()
        for block_ids, block in blocks:
            heaps.addn_with_ids(len(block_ids), swig_ptr(block), swig_ptr(block_ids))
    return ids, values
