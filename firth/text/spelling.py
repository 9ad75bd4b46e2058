"""Words spelt like a given one: suggestions for a typo, and stand-ins for a word never seen."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from firth.arrays import Floats, spans
from firth.text.tokenizer import MAX_WORD, fold
from firth.text.vocabulary import Vocabulary

SEARCHED = 200_000
PAGE = 8000
"""RapidFuzz holds up other threads while it searches, so it gets this many words at a time."""
RESEMBLES = 0.7
"""The least similarity of spelling, for the nearest word, at which a guess is made."""


class Speller:
    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        self._pages = ["\n".join(words[span]).lower().split("\n") for span in spans(min(len(words), SEARCHED), PAGE)]
        self.resembling = lru_cache(1024)(partial(_resembling, self._pages))

    def suggest(self, word: str) -> list[str]:
        """Up to five of the words that are fewest edits away, most frequent first."""
        word = fold(word[:MAX_WORD])
        found = sorted(_search(self._pages, word, OSA.distance, min(1 + len(word) // 5, 3), 5))[:5]
        return self._words.take(at for distance, at in found if distance == found[0][0] < len(word))


def _resembling(pages: list[list[str]], word: str) -> tuple[list[int], Floats] | None:
    """The ids of the 20 nearest spellings with a weight for each, or None if nothing is near."""
    found = sorted(_search(pages, fold(word[:MAX_WORD]), Indel.normalized_distance, 0.4, 20))[:20]
    if not found or 1 - found[0][0] < RESEMBLES:
        return None
    weights = np.array([1 - distance for distance, _ in found]) ** 12
    return [at for _, at in found], weights / weights.sum()


def _search(
    pages: list[list[str]], word: str, scorer: Callable[..., Any], most: float, limit: int
) -> list[tuple[float, int]]:
    """The (distance, id) of each page's nearest words."""
    return [
        (distance, number * PAGE + at)
        for number, page in enumerate(pages)
        for _, distance, at in process.extract(word, page, scorer=scorer, score_cutoff=most, limit=limit)
    ]
