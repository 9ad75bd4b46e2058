"""`Part`: what one encoder wrote before it was full, and how the parts become one stream."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from firth.arrays import Ints
from trainer.corpus.encoder import Encoder, Rules
from trainer.corpus.lexicon import Lexicon, pack_lines
from trainer.corpus.sources import Block
from trainer.corpus.stream import END, Stream
from trainer.corpus.tallies import Tally
from trainer.runtime.scratch import Scratch, ScratchArray, discard, fresh_name
from trainer.runtime.workspace import Workspace

Turn = tuple[int, list[Block]]
"""A batch, after a number that gives its place in the corpus."""


class Stretch(NamedTuple):
    """Batches that follow each other in the corpus, and where their ids are in a part."""

    first_turn: int
    last_turn: int
    start: int
    stop: int


@dataclass(frozen=True)
class Part:
    """Ids in an encoder's own numbering, and the words that they stand for."""

    ids: ScratchArray
    stretches: list[Stretch]
    """More than one where other threads took turns in between."""
    tally: Tally
    tokens: int
    had_text: bool


def write_parts(scratch: Scratch, rules: Rules, turns: Iterable[Turn]) -> list[Part]:
    """Encode batches, starting a new part whenever the encoder is full."""
    remaining = iter(turns)
    return [_write_part(scratch, Encoder(rules), chain([first], remaining)) for first in remaining]


def _write_part(scratch: Scratch, encoder: Encoder, turns: Iterator[Turn]) -> Part:
    stretches: list[Stretch] = []
    size = 0
    with scratch.writer(fresh_name("part")) as writer:
        beginning = writer.add(np.zeros(0, np.int32))
        for turn, batch in turns:
            start = size
            for block in batch:
                size += writer.add(encoder.encode(block)).shape[0]
            _extend(stretches, Stretch(turn, turn, start, size))
            if encoder.is_full:
                break
    tally = Tally.save(scratch, encoder.words, encoder.counts)
    return Part(beginning.section(0, size), stretches, tally, int(encoder.counts.sum()), encoder.had_text)


def _extend(stretches: list[Stretch], new: Stretch) -> None:
    if stretches and stretches[-1].last_turn + 1 == new.first_turn:
        stretches[-1] = stretches[-1]._replace(last_turn=new.last_turn, stop=new.stop)
    else:
        stretches.append(new)


def joined(parts: list[Part], words: list[str], work: Workspace) -> Stream:
    """The corpus in order, numbered by `words`, with len(words) for any other. The parts' files are deleted."""
    [vocabulary] = work.scratch.save(fresh_name("words"), pack_lines(words))
    sections: dict[int, ScratchArray] = {}
    for part, ids in zip(parts, work.map("Numbering", partial(_renumber, vocabulary), parts), strict=True):
        discard([part.ids, part.tally.lines])
        sections |= {stretch.first_turn: ids.section(stretch.start, stretch.stop) for stretch in part.stretches}
    discard([vocabulary])
    return Stream([sections[turn] for turn in sorted(sections)])


def _renumber(vocabulary: ScratchArray, part: Part) -> ScratchArray:
    table = _new_numbers(vocabulary, part.tally)
    old = Stream([part.ids])
    with old.scratch.writer(fresh_name("numbered")) as writer:
        beginning = writer.add(np.zeros(0, np.int32))
        for _, ids in old.blocks(slice(0, len(old))):
            writer.add(table.take(ids))
    return beginning.section(0, len(old))


def _new_numbers(vocabulary: ScratchArray, tally: Tally) -> Ints:
    """For each of a part's numbers, the word's place in the vocabulary. The last entry is for END."""
    lexicon = Lexicon()
    size = len(lexicon.number(vocabulary.load()))
    places = np.minimum(lexicon.number(tally.lines.load()), size)
    table = np.full(len(places) + 1, END, np.int32)
    table[tally.numbers.load()] = places
    return table
