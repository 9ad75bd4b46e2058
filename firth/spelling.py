"""Words spelt like a given one: suggestions for a typo, and stand-ins for a word never seen."""

from functools import lru_cache, partial

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from firth.arrays import Floats
from firth.text import MAX_WORD, fold
from firth.vocabulary import Vocabulary

SEARCHED = 200_000
RESEMBLES = 0.7
"""The least similarity of spelling, for the nearest word, at which a guess is made."""


class Speller:
    def __init__(self, words: Vocabulary) -> None:
        self._words = words
        self._spellings = "\n".join(words[:SEARCHED]).lower().split("\n")
        self.resembling = lru_cache(1024)(partial(_resembling, self._spellings))

    def suggest(self, word: str) -> list[str]:
        """Up to five of the words that are fewest edits away, most frequent first."""
        word = fold(word[:MAX_WORD])
        edits = min(1 + len(word) // 5, 3)
        found = process.extract(word, self._spellings, scorer=OSA.distance, score_cutoff=edits, limit=5)
        return self._words.take(at for _, distance, at in found if distance == found[0][1] < len(word))


def _resembling(spellings: list[str], word: str) -> tuple[list[int], Floats] | None:
    """The ids of the 20 nearest spellings with a weight for each, or None if nothing is near."""
    word, scorer = fold(word[:MAX_WORD]), Indel.normalized_similarity
    found = process.extract(word, spellings, scorer=scorer, score_cutoff=0.6, limit=20)
    if not found or found[0][1] < RESEMBLES:
        return None
    weights = np.array([similarity for _, similarity, _ in found]) ** 12
    return [at for _, _, at in found], weights / weights.sum()
