"""The ids that each call of a kernel learns from: a run of text, or whole baskets in a new order."""

from collections.abc import Iterator

import numpy as np

from firth.arrays import Ints
from trainer.corpus.stream import END, Stream
from trainer.methods.word2vec.plan import Plan

READ_ON = 1024
"""The ids that are first read past a job's end, to find where its last basket ends."""


def steps(plan: Plan, stretch: int, random: np.random.Generator) -> Iterator[Ints]:
    """The ids of each step of one stretch of the corpus, with `plan.reach` more on each side."""
    start = stretch * plan.job_length
    stop = min(start + plan.job_length, len(plan.stream))
    if plan.ordered:
        ids = plan.stream.read(start - plan.reach, stop + plan.reach)
    else:
        baskets = shuffled(whole_baskets(plan.stream, start, stop), random)
        ids = np.pad(baskets, plan.reach, constant_values=END)
        stop = start + len(baskets)
    for at in range(0, stop - start, plan.step_length):
        yield ids[at : at + plan.step_length + 2 * plan.reach]


def whole_baskets(stream: Stream, start: int, stop: int) -> Ints:
    """The baskets that begin in a range, each with its END."""
    ids = stream.read(start - 1, stop)
    ends = np.flatnonzero(ids[:-1] == END)
    if not len(ends):
        return ids[:0]
    pieces = [ids[ends[0] + 1 :]]
    wanted = READ_ON
    while pieces[-1][-1] != END:
        more = stream.read(stop, stop + wanted)
        ends = np.flatnonzero(more == END)
        pieces.append(more[: ends[0] + 1] if len(ends) else more)
        stop += wanted
        wanted *= 2
    return np.concatenate(pieces)


def shuffled(ids: Ints, random: np.random.Generator) -> Ints:
    """Each basket's distinct items in a random order, which does not depend on the order that they came in."""
    is_end = ids == END
    baskets = np.cumsum(is_end) - is_end
    keys = np.sort(baskets << 32 | ids.astype(np.uint32))  # as unsigned, END comes last
    keys = keys[np.diff(keys, prepend=-1) != 0]
    items = keys.astype(np.int32)
    places = (keys >> 32) + np.where(items == END, 0.75, random.random(len(keys)) / 2)
    return items[places.argsort()]
