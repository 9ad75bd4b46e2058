"""The one tokenizer, used for training, updating and embedding, and the spelling that look-ups compare."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import regex

from firth.errors import InvalidInput

MAX_WORD = 1000
BREAK = "\n"

# Scripts written without spaces between words.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Scripts that spell with the zero-width joiner and non-joiner.
_JOINING = r"\p{scx=Arabic}\p{scx=Syriac}\p{scx=Mongolian}\u0900-\u0dff"
_WORD_SPACE = regex.compile(rf"(?<=[{UNSPACED}])\u200b")
_INVISIBLE = regex.compile(
    r"\p{Default_Ignorable_Code_Point}"
    r"(?<![\u180b-\u180f])"  # Mongolian letter forms
    r"(?<!\p{ccc=Virama}\u200d)"  # Indic half forms
    rf"(?!(?<=[{_JOINING}][\u200c\u200d])[\p{{L}}\p{{M}}])"
)
_PART = r"[\p{L}\p{Nl}\p{Nd}][\p{L}\p{Nl}\p{Nd}\p{M}\u200c\u200d\u180e]*+"
_LINK = r"['\u05f3\u05f4]|_++|(?<=\d)[.,](?=\d)|(?<=[lL])·(?=[lL])"
_WORD_OR_BREAK = regex.compile(rf"{_PART}(?:(?:{_LINK}){_PART})*+|\n")


def normalize(text: str, keep_case: bool = False) -> str:
    """NFC with one apostrophe and no invisible characters, in lower case unless `keep_case`."""
    text = text if keep_case else text.lower()
    if text.isascii():
        return text
    if "\u200b" in text:
        text = _WORD_SPACE.sub(" ", text)
    text = _INVISIBLE.sub("", text).replace("’", "'").replace("‘", "'").replace("ʼ", "'")
    return unicodedata.normalize("NFC", text)


def fold(word: str) -> str:
    """What two spellings share when they differ only in form, apostrophes, case and spaces."""
    return "_".join(normalize(word).split())


@dataclass(frozen=True)
class Tokenizer:
    """`imported` splits as `words` does, but its model tries each run of non-space characters first."""

    kind: Literal["words", "whitespace", "imported"] = "words"
    keep_case: bool = False
    pattern: str | None = None

    def __post_init__(self) -> None:
        if self.pattern is not None and self.kind == "whitespace":
            raise InvalidInput("--token-pattern needs --tokenizer words: 'whitespace' keeps tokens whole.")
        try:
            _ = self._rule
        except regex.error as error:
            raise InvalidInput(f"--token-pattern {self.pattern!r} is not a valid pattern: {error}.") from None

    @cached_property
    def _rule(self) -> regex.Pattern[str] | None:
        return None if self.pattern is None else regex.compile(self.pattern)

    def __call__(self, text: str) -> list[str]:
        return [token for token in self.split([text]) if token != BREAK]

    def split(self, pieces: Sequence[str]) -> list[str]:
        """The tokens of many one-line pieces in one list, each piece's followed by `BREAK`."""
        if self.kind == "whitespace":
            return [token for piece in pieces for token in (*piece.split(), BREAK)]
        text = normalize(BREAK.join([*pieces, ""]), self.keep_case)
        if self._rule is None:
            found = _WORD_OR_BREAK.findall(text)
            return [token[:-2] if "'" in token and token[-2:] in ("'s", "'S") else token for token in found]
        tokens: list[str] = []
        for piece in text.split(BREAK)[:-1]:
            tokens += [match[0] for run in piece.split() for match in self._rule.finditer(run) if match[0]]
            tokens.append(BREAK)
        return tokens

    def simplify(self, character: str, ends_run: bool) -> str:
        """A stand-in for an ASCII character that leaves every token as it was.

        The fewer distinct runs a corpus has, the less there is to tokenize. The punctuation that
        is kept can link two parts of a word, or decide between the two lower-case sigmas.
        """
        if character.isspace():
            return " "
        if self.kind != "words" or self.pattern is not None:
            return character
        if character.isalnum() or (character in "'.,_:^`" and not ends_run):
            return character if self.keep_case else character.lower()
        return " "
