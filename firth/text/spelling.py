"""Words spelt like a given one: suggestions for a typo, and stand-ins for a word never seen."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from firth.arrays import Floats, spans
from firth.text.tokenizer import MAX_WORD, fold
from firth.text.vocabulary import SEARCHED, Vocabulary

PAGE = 8000
"""RapidFuzz holds up other threads while it searches, so it gets this many words at a time."""
RESEMBLES = 0.7
"""The least similarity of spelling, for the nearest word, at which a guess is made."""

_NOT_DIGITS = re.compile(r"\D+")


class _Page(NamedTuple):
    rows: Sequence[int]
    spellings: list[str]


Pages = Callable[[str], list[_Page]]
"""The words that a given one may be a misspelling of."""


class _Match(NamedTuple):
    distance: float
    row: int


class Speller:
    """Searches a vocabulary by spelling. `resembling(word)` gives the rows and weights to guess a word from.

    Ids that differ in a digit have nothing to do with each other. So where the words are `exact` tokens,
    or most have a digit, only those with the same digits are searched.
    """

    def __init__(self, words: Vocabulary, exact: bool) -> None:
        self._words = words
        pages = [
            _Page(range(span.start, span.stop), [fold(word, words.plain_i) for word in words[span]])
            for span in spans(min(len(words), SEARCHED), PAGE)
        ]
        first = pages[0].spellings[:1000]
        are_ids = exact or sum(bool(_digits(word)) for word in first) > len(first) / 2
        self._pages: Pages = _by_digits(pages) if are_ids else lambda word: pages
        self.resembling = lru_cache(1024)(partial(_resembling, self._pages, words.plain_i))

    def suggest(self, word: str) -> list[str]:
        """Up to five of the words that are fewest edits away, most frequent first."""
        word = fold(word[:MAX_WORD], self._words.plain_i)
        most_edits = min(1 + len(word) // 5, 3, len(word) - 1)
        matches = _nearest(self._pages, word, OSA.distance, most_edits, limit=5) if word else []
        return self._words.take(match.row for match in matches if match.distance == matches[0].distance)


def _digits(word: str) -> str:
    return _NOT_DIGITS.sub("", word)


def _by_digits(pages: list[_Page]) -> Pages:
    spellings = [spelling for page in pages for spelling in page.spellings]
    groups: dict[str, list[int]] = defaultdict(list)
    for row, spelling in enumerate(spellings):
        groups[_digits(spelling)].append(row)

    def with_same_digits(word: str) -> list[_Page]:
        rows = groups.get(_digits(word), [])
        return [_Page(rows[span], [spellings[row] for row in rows[span]]) for span in spans(len(rows), PAGE)]

    return with_same_digits


def _resembling(pages: Pages, plain_i: bool, word: str) -> tuple[list[int], Floats] | None:
    """The rows of the 20 nearest spellings with a weight for each, or None if nothing is near."""
    matches = _nearest(pages, fold(word[:MAX_WORD], plain_i), Indel.normalized_distance, 0.4, limit=20)
    if not matches or 1 - matches[0].distance < RESEMBLES:
        return None
    weights = np.array([1 - match.distance for match in matches]) ** 12
    return [match.row for match in matches], weights / weights.sum()


def _nearest(pages: Pages, word: str, scorer: Callable[..., Any], farthest: float, limit: int) -> list[_Match]:
    matches = [
        _Match(distance, rows[at])
        for rows, page in pages(word)
        for _, distance, at in process.extract(word, page, scorer=scorer, score_cutoff=farthest, limit=limit)
    ]
    return sorted(matches)[:limit]
