"""Turn a text into what a collection searches by."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from firth.arrays import Floats, unit
from firth.search.hybrid import Query
from firth.text.lookup import LONGEST_REMEMBERED, REMEMBERED_WORDS
from firth.text.reader import TextReader
from firth.text.terms import EXACT, EXACT_WEIGHT, terms_of
from firth.text.vocabulary import Vocabulary

NEGLIGIBLE = 0.05
"""A term that weighs under this share of a query's weightiest is left out, as "the" usually is."""
MOST_DOUBT = 0.75
"""How much less a query's vector counts, if all its terms are of words that the model lacks."""
EMPHASIS = 2
"""A word that the model lacks has no say in the vector, so its spelling counts this many times a usual term.

That is also what puts a rare name ahead of the words that share its stem.
"""


class _Token(NamedTuple):
    terms: dict[int, int]
    """How many times each counts."""
    has_vector: bool


class QueryReader:
    """`reader` and `embed` are the model's, and `weights` are those of the `terms`."""

    def __init__(
        self, reader: TextReader, embed: Callable[[Sequence[str]], Floats], terms: Vocabulary, weights: Floats
    ) -> None:
        self._reader = reader
        self._embed = embed
        self._weights = weights
        self._look_up = partial(_look_up, reader, terms)
        self._remembered = lru_cache(REMEMBERED_WORDS)(self._look_up)

    def read(self, text: str) -> Query:
        """The text's vector, and those of its terms that the collection has."""
        tokens = list(map(self._token, set(self._reader.split([" ".join(text.split())]))))
        repeats = dict(sorted(pair for token in tokens for pair in token.terms.items()))
        weights = {term: self._weights.item(term) for term in repeats}
        least = NEGLIGIBLE * max(weights.values(), default=0)
        terms = [term for term, weight in weights.items() if weight >= least for _ in range(repeats[term])]

        unmatched = {term: weights[term] for token in tokens if not token.has_vector for term in token.terms}
        doubt = math.fsum(unmatched.values()) / math.fsum(weights.values()) if weights else 0
        [vector] = unit(self._embed([text]))
        return Query(vector if vector.any() else None, terms, 1 - MOST_DOUBT * doubt)

    def _token(self, token: str) -> _Token:
        return self._remembered(token) if len(token) <= LONGEST_REMEMBERED else self._look_up(token)


def _look_up(reader: TextReader, terms: Vocabulary, token: str) -> _Token:
    has_vector = reader.number(token) >= 0
    own = terms_of(token)
    repeats = dict.fromkeys(own, 1)
    if own and not has_vector:
        repeats[own[-1]] = round(EMPHASIS / EXACT_WEIGHT) if own[-1].startswith(EXACT) else EMPHASIS
    found = zip(map(terms.find, repeats), repeats.values(), strict=True)
    return _Token({row: times for row, times in found if row is not None}, has_vector)
