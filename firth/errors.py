"""Every failure that a user can cause or mend. Each message names the bad value and the remedy."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

SUGGESTED_WORDS = 5


class FirthError(Exception):
    """The base of them all. `code` is the error's name in the HTTP API."""

    code = "error"


class InvalidInput(FirthError, ValueError):
    """An argument or option that cannot be used."""

    code = "invalid_request"


class ZeroVector(InvalidInput):
    """A query with no direction."""

    code = "zero_vector"


class BadFile(InvalidInput):
    """A corpus, vector file or evaluation file that is unreadable, damaged or ambiguous."""

    code = "bad_file"


class WrongKind(InvalidInput):
    """A model where a collection is wanted, or the other way round."""

    code = "wrong_kind"


class NotAModel(WrongKind, AttributeError):
    """A collection was asked for something that only a model has."""


class UnknownDocument(FirthError, LookupError):
    """An id that a collection does not have."""

    code = "unknown_document"


class UnknownModel(FirthError, LookupError):
    """A model or version that the store does not have."""

    code = "unknown_model"


class DamagedArtifact(FirthError):
    """A stored version or pointer that is not as it was written."""

    code = "damaged_artifact"


class Unavailable(FirthError):
    """A store, disk or scheduler that cannot be reached or written."""

    code = "unavailable"


class Diverged(FirthError):
    """Training whose numbers have grown without bound."""

    code = "diverged"

    @classmethod
    def during(cls, epoch: int, rate: float) -> "Diverged":
        """The error for an epoch, with the remedy."""
        return cls(f"Training diverged in epoch {epoch} at learning rate {rate:g}. Lower --learning-rate.")


class MissingExtra(FirthError, ImportError):
    """An optional dependency that is not installed."""

    code = "missing_extra"


class UnknownWord(FirthError, KeyError):
    """Words that a model does not have. Suggestions are looked for only when read, so catching it is cheap."""

    code = "unknown_word"

    def __init__(self, words: Sequence[str], model: str, suggest: Callable[[str], list[str]]) -> None:
        super().__init__(*words)
        self.words = list(words)
        self.model = model
        self._suggest = suggest

    @cached_property
    def suggestions(self) -> dict[str, list[str]]:
        """Known words that are spelt almost like each of the first few."""
        return {word: self._suggest(word) for word in self.words[:SUGGESTED_WORDS]}

    def __str__(self) -> str:
        names = listed([repr(word) for word in self.words])
        message = f"{names} {'is' if len(self.words) == 1 else 'are'} not in {self.model}."
        best = [repr(found[0]) for found in self.suggestions.values() if found]
        return f"{message} Did you mean {', '.join(best)}?" if best else message

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.words, self.model, self.suggestions.get)


def listed(names: Sequence[str], most: int = 10) -> str:
    """Names for a message, cut short when there are many."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
