"""--group-by: join the rows that share a key, wherever they stand, in bounded memory.

The rows pass through scratch files twice. First they are shared out by a hash of their key, so that
each group is in one part and learns where its first row stood. Then they are shared out by that
place, and each part is sorted. So groups come out in order of first appearance.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Semaphore
from typing import TypeVar

import numpy as np

from firth.arrays import Floats, Ints, spans
from firth.io.files import File
from firth.text.tokenizer import BREAK
from trainer.corpus import buckets
from trainer.corpus.buckets import BUCKETS, Lines, Rows, Run
from trainer.corpus.keyed_items import Items, keyed_items
from trainer.corpus.lexicon import Lexicon, as_array
from trainer.corpus.records import Block
from trainer.corpus.sources import Source
from trainer.kernels.strings import NEWLINE, hashes
from trainer.runtime.scratch import Scratch, ScratchArray, discard, fresh_name
from trainer.runtime.workspace import Workspace
from trainer.settings import Reading

log = logging.getLogger("firth")

Result = TypeVar("Result")
MOST_THREADS = 4
"""Each holds a part in memory."""
BLOCK_BYTES = 1 << 18


@dataclass(frozen=True, kw_only=True)
class Groups(Source):
    """Whole groups in a scratch file: an item on each line, and an empty line after each group."""

    lines: ScratchArray
    count: int

    def blocks(self, _options: Reading) -> Iterator[Block]:
        rest = b""
        for span in spans(self.size, BLOCK_BYTES):
            whole, found, rest = (rest + self.lines.load(span.start, span.stop).tobytes()).rpartition(b"\n")
            if found:
                yield [item or BREAK for item in whole.decode().split("\n")]


def grouped(sources: list[Source], options: Reading, work: Workspace) -> list[Source]:
    """The groups of all the tables' rows, if --group-by asks for them; or else the sources as they are."""
    if not options.group_by:
        return sources
    tables = [records for source in sources for records in source.records]
    by_key = _by_key(keyed_items(tables), work)
    by_place = _each_part(_by_first_place, by_key, "Grouping", work)
    groups = _each_part(_sorted_groups, by_place, "Sorting", work)
    kind = "sequences" if options.order_by else "baskets"
    log.info("Grouped the rows into %s %s.", f"{sum(part.count for part in groups):,}", kind)
    return list(groups)


def _by_key(batches: Iterable[Items], work: Workspace) -> list[Run]:
    """Runs are stored on another thread, while this one reads on."""
    runs: list[Future[Run]] = []
    place = 0
    for part in _gathered(batches):
        if runs:
            runs[-1].result()
        runs.append(work.pool.submit(_run_by_key, part, place, work.scratch))
        place += sum(len(items.times) for items in part)
    return [run.result() for run in runs]


def _gathered(batches: Iterable[Items]) -> Iterator[list[Items]]:
    part = []
    size = 0
    for items in batches:
        part.append(items)
        size += len(items.keys) + len(items.items) + items.times.nbytes + 8 * len(items.times)
        if size >= buckets.PART_BYTES:
            yield part
            part = []
            size = 0
    if size:
        yield part


def _run_by_key(part: list[Items], place: int, scratch: Scratch) -> Run:
    """A row's numbers are its place among all rows, and then its time."""
    keys = Lines(as_array(b"".join(items.keys for items in part)))
    items = Lines(as_array(b"".join(items.items for items in part)))
    times = np.concatenate([items.times for items in part])
    numbers = np.column_stack([np.arange(place, place + len(times), dtype=np.float64), times])
    return Run.of(Rows(numbers, [keys, items]), hashes(keys.data, keys.starts) % BUCKETS, scratch)


def _each_part(task: Callable[[Rows, Scratch], Result], runs: list[Run], stage: str, work: Workspace) -> list[Result]:
    """The task's result for each part of the runs, which are then deleted."""
    turns = Semaphore(MOST_THREADS)

    def run_task(part: slice) -> Result:
        with turns:
            return task(buckets.load(runs, part), work.scratch)

    results = list(work.map(stage, run_task, buckets.parts(runs), local=True))
    discard(run.arrays[0] for run in runs)
    return results


def _by_first_place(rows: Rows, scratch: Scratch) -> Run:
    """Each row takes the place of its group's first row, and needs its key no longer."""
    keys, items = rows.texts
    places = rows.numbers[:, 0]
    groups = Lexicon().number(keys.data)
    is_first = np.diff(np.maximum.accumulate(groups), prepend=-1) > 0  # groups are numbered as they appear
    places[:] = places[is_first][groups]
    return Run.of(Rows(rows.numbers, [items]), _rising_buckets(places), scratch)


def _rising_buckets(places: Floats) -> Ints:
    """256 buckets for each doubling, from a float's leading bits: in shuffled files, most groups start early."""
    leading = (places + 1).astype(np.float32).view(np.int32) >> 15
    return np.minimum(leading - (127 << 8), BUCKETS - 1)


def _order(numbers: Floats) -> Ints:
    """By place, then by time, and then as in the files. Sorting values that end in their row beats `argsort`."""
    places, *times = numbers.T
    times = [column for column in reversed(times) if column.any()]
    rows = np.arange(len(places))
    by_time = np.lexsort(times) if times else rows
    bits = len(rows).bit_length()
    keys = (places[by_time] - places.min()).astype(np.int64) << bits | rows
    return by_time[np.sort(keys) & (1 << bits) - 1]


def _sorted_groups(rows: Rows, scratch: Scratch) -> Groups:
    [items] = rows.texts
    order = _order(rows.numbers)
    ends = np.flatnonzero(np.diff(rows.numbers[order, 0], append=-1)) + 1
    with_empty_line = Lines(np.append(items.data, np.uint8(NEWLINE)))
    data = with_empty_line.take(np.insert(order, ends, len(order))).data
    name = fresh_name("groups")
    [stored] = scratch.save(name, data)
    return Groups(File(scratch.folder.url(name), "The groups"), len(data), named=True, lines=stored, count=len(ends))
