"""What a caller gives to a model: checked, in its plain form, and shared with no one."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from firth import checks
from firth.arrays import Floats, Ints, read_only, real_numbers
from firth.errors import InvalidInput, ZeroVector
from firth.search.table import Table
from firth.text.phrases import Pairs
from firth.text.vocabulary import Vocabulary


def table(words: Sequence[str], vectors: ArrayLike) -> Table[Vocabulary]:
    """A table with its own copy of the vectors, in float32 unless they are float16."""
    if isinstance(words, set | frozenset):
        raise InvalidInput("words must be a list in the order of the vectors, not a set.")
    keys = words if isinstance(words, Vocabulary) else Vocabulary.of(checks.strings("words", words))
    given = real_numbers("vectors", vectors)
    with np.errstate(over="ignore"):  # the table names a vector that does not fit
        copy: Floats = np.array(given, np.float16 if given.dtype == np.float16 else np.float32, order="C")
    return Table.of(keys, copy)


def counts(values: ArrayLike | None) -> Ints | None:
    """Whole numbers from 0 up, of which some are above 0."""
    if values is None:
        return None
    given = real_numbers("counts", values)
    if given.dtype.kind in "bf":
        given = given.astype(np.float64)
    good = (given >= 0) & (given < 2**63) & (given == given.round())
    if not good.all():
        raise checks.refusal("Each count", "a whole number from 0 to 2**63 - 1", given[~good][0].item())
    if given.size and not given.any():
        raise InvalidInput("The counts are all zero. Leave them out, and ranks will stand in for them.")
    return read_only(given.astype(np.int64))


def phrases(rounds: Iterable[Pairs]) -> tuple[Pairs, ...]:
    """Rounds of (left, right) pairs."""
    flat = (checks.word_rows("a round of phrases", pairs, 2) for pairs in checks.many("phrases", rounds))
    return tuple(tuple(zip(words[::2], words[1::2], strict=True)) for words in flat)


def query_vectors(vectors: Iterable[ArrayLike], dimensions: int) -> Floats:
    """Vectors to search from, scaled so that their lengths cannot overflow."""
    rows = []
    for at, vector in enumerate(checks.many("vectors", vectors)):
        row = real_numbers(f"Vector {at}", vector).astype(np.float64)
        if row.shape != (dimensions,) or not np.isfinite(row).all():
            raise InvalidInput(f"Vector {at} must be {dimensions} finite numbers.")
        if not row.any():
            raise ZeroVector(f"Vector {at} is a zero vector, which has no cosine.")
        rows.append(row / np.abs(row).max())
    return np.array(rows).reshape(-1, dimensions)


def analogy_terms(
    abc: tuple[str | None, str | None, str | None], positive: Iterable[str], negative: Iterable[str]
) -> tuple[list[str], list[str]]:
    """The positive and the negative words of an analogy, in whichever way it was asked."""
    toward = checks.strings("positive", positive)
    away = checks.strings("negative", negative)
    given = [word for word in abc if word is not None]
    if len(given) == 3 and not toward and not away:
        return given[1:], given[:1]
    if given or not (toward or away):
        raise InvalidInput("Give either all of a, b and c, or positive and negative words.")
    return toward, away
