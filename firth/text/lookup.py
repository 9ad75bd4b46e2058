"""From words as people type them to a model's rows and vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from firth import checks
from firth.arrays import Floats, Ints, unit
from firth.errors import InvalidInput, UnknownWord, ZeroVector
from firth.search.table import Table
from firth.text.completion import Completer
from firth.text.tokenizer import Tokenizer, normalize
from firth.text.vocabulary import LISTED, SEARCHED, Vocabulary

if TYPE_CHECKING:
    from firth.text.spelling import Speller

REMEMBERED_WORDS = 1 << 15
LONGEST_REMEMBERED = 50


class Resolution(NamedTuple):
    """What queries make of some words."""

    resolved: dict[str, str]
    """Each word that the look-up changed, and the word that it used."""
    guessed: list[str]
    unknown: list[str]


@dataclass(slots=True)
class Found:
    """The words of one query. One that is guessed has no row; one that is unknown also has a zero vector."""

    rows: list[int | None]
    vectors: Floats
    unknown: list[str]


class Lookup:
    """A model's words. `label` names the model in errors."""

    def __init__(self, table: Table[Vocabulary], tokenizer: Tokenizer, has_phrases: bool, label: str) -> None:
        self._words = table.keys
        self._matrix = table.matrix
        self._fields = table.fields
        self._forgives = tokenizer.forgives
        self._label = label
        self._has_phrases = has_phrases
        self.remembered: dict[str, int] = {}
        """The rows of words that were found lately. From the first look-up on, also those of the most frequent."""

    def find(self, word: str) -> int | None:
        """The row of a word, as given or else in another case, Unicode form or spacing."""
        if not isinstance(word, str):
            word = checks.word("A word", word)
        row = self.remembered.get(word)
        return self._search(word) if row is None else row

    def resolve(self, words: Sequence[str], guess: bool) -> Resolution:
        """Which words are changed, guessed or unknown."""
        result = Resolution({}, [], [])
        for word in dict.fromkeys(words):
            row = self.find(word)
            if row is None and guess and self._speller.resembling(word):
                result.guessed.append(word)
            elif row is None:
                result.unknown.append(word)
            elif self._words[row] != word:
                result.resolved[word] = self._words[row]
        return result

    def starting_with(self, prefix: str) -> Ints:
        """The rows of the words that start with a prefix, in any usual case."""
        spellings = {prefix}
        if self._forgives:
            plain = normalize(prefix, plain_i=self._words.plain_i).replace(" ", "_")
            spellings |= {plain, plain.title(), plain.upper()}
        found = [self._words.starting_with(spelling) for spelling in spellings]
        return found[0] if len(found) == 1 else np.sort(np.concatenate(found))

    def completing(self, typed: str) -> Ints:
        """The rows of the words whose spelling or title holds a text, best first. Rare ones must start with it."""
        matching = self._completer.matching(typed) % min(len(self._words), SEARCHED)
        _, firsts = np.unique(matching, return_index=True)
        starting = self.starting_with(typed)
        return np.concatenate([matching[np.sort(firsts)], starting[starting >= SEARCHED]])

    def suggest(self, word: str) -> list[str]:
        """Up to five words that are spelt almost like this one."""
        return self._speller.suggest(word)

    def vectors(self, words: Sequence[str], guess: bool) -> Found:
        """The rows and stored vectors of words, of which some may be unknown."""
        guess = checks.switch("guess", guess)
        rows = list(map(self.find, words))
        vectors = self._matrix.vectors.take([row or 0 for row in rows], 0)
        if None not in rows:
            return Found(rows, vectors, [])
        missing = dict.fromkeys(word for word, row in zip(words, rows, strict=True) if row is None)
        guesses = {word: self._guess(word) if guess else None for word in missing}
        for at, word in enumerate(words):
            if word in guesses:
                vectors[at] = 0 if guesses[word] is None else guesses[word]
        return Found(rows, vectors, [word for word in guesses if guesses[word] is None])

    def usable(self, words: Sequence[str], guess: bool) -> Found:
        """As `vectors`, for words that must all have a direction."""
        found = self.vectors(words, guess)
        if found.unknown:
            raise self.unknown(found.unknown)
        for word, row in zip(words, found.rows, strict=True):
            if row is not None and not self._matrix.lengths.item(row):
                raise ZeroVector(f"{word!r} has a zero vector, which has no cosine.")
        return found

    def directions(self, words: Sequence[str], guess: bool) -> tuple[list[int | None], Floats]:
        """The rows and unit vectors of words that must all be usable."""
        rows: list[Any] = list(map(self.find, words))
        if None not in rows and type(guess) is bool and all(map(self._matrix.lengths.item, rows)):
            return rows, self._matrix.units(rows)
        return rows, unit(self.usable(words, guess).vectors)

    def known_rows(self, words: Sequence[str]) -> list[int]:
        """The distinct rows of those words that are known, of which there must be one."""
        if not words:
            raise InvalidInput("Give at least one word.")
        rows = sorted({row for row in map(self.find, words) if row is not None})
        if not rows:
            raise self.unknown(list(dict.fromkeys(words)))
        return rows

    def unknown(self, words: Sequence[str]) -> UnknownWord:
        """The error for words that are not there."""
        return UnknownWord(list(map(str, words)), self._label, self.suggest)

    @cached_property
    def _completer(self) -> Completer:
        """Of the words, and after them their titles."""
        words = self._words[:SEARCHED]
        titles = [] if self._fields is None else self._fields.titles(len(words))
        return Completer([*words, *titles], self._words.plain_i)

    @cached_property
    def _speller(self) -> "Speller":
        from firth.text.spelling import Speller  # RapidFuzz takes a while to import

        return Speller(self._words, exact=not self._forgives)

    def _search(self, word: str) -> int | None:
        row = self._words.find(word, self._forgives)
        if row is None and self._has_phrases:
            row = self._words.find("_".join(word.split()))
        if row is not None and len(word) <= LONGEST_REMEMBERED:
            if not 0 < len(self.remembered) < LISTED + REMEMBERED_WORDS:
                self.remembered = self._words.listed_rows.copy()
            self.remembered[word] = row
        return row

    def _guess(self, word: str) -> Floats | None:
        """A weighted mean of the directions of the nearest spellings, at their mean length."""
        alike = self._speller.resembling(str(word))
        if alike is None:
            return None
        rows, weights = alike
        return unit(weights @ unit(self._matrix.vectors[rows])) * (weights @ self._matrix.lengths[rows])
