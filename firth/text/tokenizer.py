"""The one tokenizer, used for training, updating and embedding, and the spelling that look-ups compare."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Literal, Self

import regex

from firth import checks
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
# Three Tibetan vowels are not combining marks themselves, but decompose into them.
_MANY_MARKS = regex.compile(r"[\P{ccc=0}\u0f73\u0f75\u0f81]{16,}")
_DOTTED_I = regex.compile("i\u0307+")
_SPACE = r"[\s\x1c-\x1f]"
# A character that is no part of a word, and there links no two parts.
_SEPARATOR = (
    r"[^\p{L}\p{Nl}\p{Nd}\p{M}\p{Default_Ignorable_Code_Point}'’‘\u05f3\u05f4_.,·]"
    r"|(?<=\D)[.,]|[.,](?=\D)|(?<=[^lL])·|(?<=\p{P})['’‘\u05f3\u05f4]"
    rf"|(?<=[{UNSPACED}])\u200b"
)


def normalize(text: str, keep_case: bool = False, plain_i: bool = True) -> str:
    """NFC with one apostrophe and no invisible characters, in lower case unless `keep_case`."""
    text = text if keep_case else text.lower()
    if text.isascii():
        return text
    if "\u200b" in text:
        text = _WORD_SPACE.sub(" ", text)
    text = _INVISIBLE.sub("", text).replace("’", "'").replace("‘", "'").replace("ʼ", "'")
    if len(text) >= 16:
        text = _MANY_MARKS.sub(_in_canonical_order, text)
    text = unicodedata.normalize("NFC", text)
    if plain_i and not keep_case and "\u0307" in text:
        return unicodedata.normalize("NFC", _DOTTED_I.sub("i", text))
    return text


def _in_canonical_order(marks: regex.Match[str]) -> str:
    """The order that NFC gives marks. Python's own sort of them takes quadratic time, unless they are in order."""
    decomposed = "".join(map(partial(unicodedata.normalize, "NFD"), marks[0]))
    # `regex` may know newer marks than Python does, and nothing moves past those.
    runs = groupby(decomposed, lambda mark: unicodedata.combining(mark) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


def _last(pattern: str, text: str, start: int, end: int) -> int | None:
    found = regex.search(pattern, text, regex.REVERSE, start, end)
    return found.start() if found else None


def fold(word: str, plain_i: bool = True) -> str:
    """What two spellings share when they differ only in form, apostrophes, case and spaces."""
    if word.isascii() and word.isalnum():  # as most are
        return word.lower()
    return "_".join(normalize(word, False, plain_i).split())


@dataclass(frozen=True)
class Tokenizer:
    """`imported` splits as `words` does, but its model tries each run of non-space characters first."""

    kind: Literal["words", "whitespace", "imported"] = "words"
    keep_case: bool = False
    pattern: str | None = None
    plain_i: bool = True
    """Whether the lower case of `İ` is `i`. Unicode's own is an `i` with a second dot, which nobody types."""

    def __post_init__(self) -> None:
        if self.kind not in ("words", "whitespace", "imported"):
            raise checks.refusal("A tokenizer's kind", "words, whitespace or imported", self.kind)
        checks.switch("keep_case", self.keep_case)
        checks.switch("plain_i", self.plain_i)
        if self.pattern is not None and self.kind == "whitespace":
            raise InvalidInput("--token-pattern needs --tokenizer words: 'whitespace' keeps tokens whole.")
        try:
            _ = self._rule
        except regex.error as error:
            raise InvalidInput(f"--token-pattern {self.pattern!r} is not a valid pattern: {error}.") from None

    @classmethod
    def of_record(cls, record: Mapping[str, Any]) -> Self:
        """The tokenizer that a manifest records. One from before `plain_i` goes on without it."""
        return cls(**{"plain_i": False, **record})

    @classmethod
    def for_imported(cls, words: Sequence[str]) -> Self:
        """For another tool's words. It keeps case if more than a stray one, such as `<UNK>`, has capitals."""
        return cls("imported", keep_case=sum(word != word.lower() for word in words) > len(words) / 100)

    @property
    def forgives(self) -> bool:
        """Whether a word may be looked up in another case, Unicode form or spacing."""
        return self.kind != "whitespace"

    @property
    def tries_whole_runs(self) -> bool:
        """Whether the model's own spelling of a run of non-space characters comes before its split into words."""
        return self.kind == "imported"

    @property
    def keeps_variants(self) -> bool:
        """Whether a model may hold several spellings of one word, such as `Apple` and `apple`."""
        return self.kind == "imported" or self.keep_case

    @cached_property
    def _rule(self) -> regex.Pattern[str] | None:
        return None if self.pattern is None else regex.compile(self.pattern)

    def __call__(self, text: str) -> list[str]:
        return [token for token in self.split([text]) if token != BREAK]

    def split(self, pieces: Sequence[str]) -> list[str]:
        """The tokens of many one-line pieces in one list, each piece's followed by `BREAK`."""
        if self.kind == "whitespace":
            return [token for piece in pieces for token in (*piece.split(), BREAK)]
        text = normalize(BREAK.join([*pieces, ""]), self.keep_case, self.plain_i)
        if self._rule is None:
            found = _WORD_OR_BREAK.findall(text)
            return [token[:-2] if "'" in token and token[-2:] in ("'s", "'S") else token for token in found]
        tokens: list[str] = []
        for piece in text.split(BREAK)[:-1]:
            tokens += [match[0] for run in piece.split() for match in self._rule.finditer(run) if match[0]]
            tokens.append(BREAK)
        return tokens

    def pieces(self, text: str, size: int) -> Iterator[str]:
        """The text in pieces of at most `size` characters, which is far above `MAX_WORD`, cut between tokens.

        A token that fills a piece is no word, so its remainder is dropped. Only a pattern's
        tokens, which may end anywhere, can be cut in two.
        """
        boundary = _SPACE if self.kind == "whitespace" else _SEPARATOR
        start = 0
        while len(text) - start > size:
            end = start + size
            cut = _last(_SPACE, text, start + 1, end) or _last(boundary, text, start + 1, end)
            yield text[start : cut or end]
            if cut or self.pattern is not None:
                start = cut or end
            else:
                following = regex.search(boundary, text, pos=end - 1, concurrent=True)
                start = following.start() if following else len(text)
        yield text[start:]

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

    def is_plain(self, character: str) -> bool:
        """Whether any run of such ASCII characters is one token, just as it stands."""
        if self.kind == "whitespace":
            return not character.isspace()
        keeps_case = self.keep_case or not character.isupper()
        return self.kind == "words" and self.pattern is None and character.isalnum() and keeps_case
