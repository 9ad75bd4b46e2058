"""`Encoder`: from text and exact tokens to word ids, in a numbering of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np

from firth.arrays import Ints, Mask
from firth.text.tokenizer import Tokenizer
from trainer.corpus.batches import utf8
from trainer.corpus.lexicon import Lexicon, Syntax, as_array, pack_lines, unpack_lines, with_room
from trainer.corpus.sources import Block
from trainer.corpus.stream import END
from trainer.kernels.strings import NEWLINE
from trainer.kernels.text import expand

Split = Callable[[Sequence[str]], list[str]]

MOST_STRINGS = 600_000
MOST_BYTES = 16 << 20
"""An encoder is full once its runs or its words pass either limit."""

_TOKENIZING = Lock()
"""`regex` gives up the GIL at every match, so threads that tokenize at once spend their time passing it round."""


@dataclass(frozen=True)
class Rules:
    """A tokenizer, in the form that kernels can apply to most of a text."""

    tokenizer: Tokenizer
    split: Split
    """Tokenizes the runs that are not plain."""

    @cached_property
    def runs(self) -> Syntax:
        """Runs of non-space bytes, as simple as the tokenizer can make them. A line break ends a document."""
        return Syntax.replacing(self._stand_ins(ends_run=False), self._stand_ins(ends_run=True), NEWLINE)

    @cached_property
    def plain(self) -> Mask:
        """A run of only these bytes is one token."""
        return np.array([byte < 128 and self.tokenizer.is_plain(chr(byte)) for byte in range(256)])

    def _stand_ins(self, *, ends_run: bool) -> dict[int, int]:
        return {byte: ord(self.tokenizer.simplify(chr(byte), ends_run).replace(" ", "\n")) for byte in range(128)}


class Encoder:
    """Text repeats itself. So a kernel numbers its runs of non-space bytes, and each is tokenized only once."""

    def __init__(self, rules: Rules) -> None:
        self.words = Lexicon()
        self.had_text = False
        self._counts: Ints = np.zeros(0, np.int64)
        self._rules = rules
        self._runs = Lexicon()
        # The words of each run, as `expand` takes them.
        self._meanings: Ints = np.zeros(0, np.int32)
        self._lists: Ints = np.zeros(0, np.int32)

    @property
    def counts(self) -> Ints:
        """How often each of `words` has occurred."""
        return self._counts[: len(self.words)]

    @property
    def is_full(self) -> bool:
        """Whether to go on with a new encoder, which is what bounds memory."""
        return any(len(each) > MOST_STRINGS or len(each.lines) > MOST_BYTES for each in (self._runs, self.words))

    def encode(self, block: Block) -> Ints:
        """The block's ids, with END for each line break."""
        return self._encode_text(block) if isinstance(block, str) else self._encode_tokens(block)

    def _encode_text(self, text: str) -> Ints:
        known = len(self._runs)
        runs = self._runs.number(as_array(utf8(text)), self._rules.runs)
        self._learn_runs(known)
        self.had_text |= not text.isspace()
        return expand(runs, self._meanings, self._lists, self._counts)

    def _encode_tokens(self, tokens: list[str]) -> Ints:
        ids = self._number(pack_lines(tokens))
        np.add.at(self._counts, ids[ids != END], 1)
        return ids

    def _learn_runs(self, first: int) -> None:
        """Find the words of the runs from the number `first` on. Python sees only those that are not plain."""
        is_plain = self._runs.made_of(self._rules.plain, first)
        plain = first + np.flatnonzero(is_plain)
        others = first + np.flatnonzero(~is_plain)
        self._meanings = with_room(self._meanings, len(self._runs))
        self._meanings[plain] = self._number(self._runs.take(plain))
        self._meanings[others] = ~self._add_lists(unpack_lines(self._runs.take(others)))

    def _add_lists(self, runs: list[str]) -> Ints:
        """Add each run's words to `_lists`, with END after them. Returns where each run's words start."""
        with _TOKENIZING:
            tokens = self._rules.split(runs)
        lists = self._number(pack_lines(tokens))
        starts = len(self._lists) + np.append(0, np.flatnonzero(lists == END) + 1)
        self._lists = np.concatenate([self._lists, lists])
        return starts[:-1]

    def _number(self, lines: Ints) -> Ints:
        ids = self.words.number(lines)
        self._counts = with_room(self._counts, len(self.words))
        return ids
