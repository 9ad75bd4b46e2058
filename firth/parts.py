"""A model's parts, made from what a caller gives: checked, read-only, and shared with no one."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from firth import checks
from firth.arrays import Floats, Ints, lengths, read_only, real_numbers
from firth.errors import InvalidInput
from firth.search.table import Searcher
from firth.text.phrases import Pairs


def copied_vectors(words: Sequence[str], vectors: ArrayLike) -> Searcher:
    """A searcher of its own copy of the vectors, in float32 unless they are float16."""
    given = real_numbers("vectors", vectors)
    with np.errstate(over="ignore"):
        matrix: Floats = np.array(given, np.float16 if given.dtype == np.float16 else np.float32, order="C")
    return adopted_vectors(words, matrix)


def adopted_vectors(words: Sequence[str], matrix: Floats) -> Searcher:
    """A searcher of the float32 or float16 matrix itself, which the caller gives up."""
    if matrix.ndim != 2 or len(matrix) != len(words) or not matrix.size:
        raise InvalidInput(f"{len(words):,} words need as many vectors, not an array of shape {matrix.shape}.")
    sizes = lengths(matrix)
    if len(bad := np.flatnonzero(~np.isfinite(sizes))):
        raise InvalidInput(f"The vector of {words[int(bad[0])]!r} is not finite in {matrix.dtype}.")
    return Searcher(np.ascontiguousarray(matrix), sizes)


def copied_counts(counts: ArrayLike) -> Ints:
    """Whole numbers from 0 up, of which some are above 0."""
    given = real_numbers("counts", counts)
    if given.dtype.kind in "bf":
        given = given.astype(np.float64)
    good = (given >= 0) & (given < 2**63) & (given == given.round())
    if not good.all():
        raise checks.refusal("Each count", "a whole number from 0 to 2**63 - 1", given[~good][0].item())
    if given.size and not given.any():
        raise InvalidInput("The counts are all zero. Leave them out, and ranks will stand in for them.")
    return read_only(given.astype(np.int64))


def copied_phrases(phrases: Iterable[Pairs]) -> tuple[Pairs, ...]:
    """Rounds of (left, right) pairs."""
    rounds = (checks.word_rows("a round of phrases", pairs, 2) for pairs in checks.many("phrases", phrases))
    return tuple(tuple(zip(words[::2], words[1::2], strict=True)) for words in rounds)
