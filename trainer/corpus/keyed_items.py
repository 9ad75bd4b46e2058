"""Read the items of tables that are to be grouped, each with its key and perhaps its time."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, compress, repeat
from typing import NamedTuple

import numpy as np

from firth.arrays import Floats, Ints, Mask
from firth.errors import BadFile
from firth.tables import Batch
from firth.tables.values import GAPS
from trainer.corpus.ordering import Spelling, find_spelling
from trainer.corpus.records import Records, tokens

log = logging.getLogger("firth")


class Items(NamedTuple):
    """Some items in the files' order. Keys and items are lines of UTF-8."""

    keys: bytes
    items: bytes
    times: Floats
    """A row for each item, which is empty without --order-by."""


def keyed_items(tables: Sequence[Records]) -> Iterator[Items]:
    """Every item that has a key. The rows that are left out are counted in the log."""
    ordered = [records for records in tables if len(records.keys) > 1]
    spelling = find_spelling(batch for records in ordered for batch in records.table.batches(records.keys[1:]))
    rows = 0
    left_out: Counter[str] = Counter()
    for records in tables:
        for batch in records.table.batches([*records.fields, *records.keys]):
            rows += len(batch.lines)
            yield _items(records, batch, spelling, left_out)
    causes = [f"{count:,} with no {name}" for name, count in left_out.items() if count]
    if causes:
        log.warning("Of %s rows, left out %s.", f"{rows:,}", " and ".join(causes))


def _items(records: Records, batch: Batch, spelling: Spelling, left_out: Counter[str]) -> Items:
    table = records.table
    count = len(records.fields)
    keys = batch.ids(count)
    times = spelling.times(batch, count + 1) if len(records.keys) > 1 else np.empty((len(keys), 0))
    items, sizes = _cells(records, batch)

    needed = [
        (records.keys[0], _are_keys(keys, spelt_gaps=table.spells_lists)),
        (records.keys[-1], ~np.isnan(times).any(axis=1)),
        (records.fields[0], sizes > 0),
    ]
    kept = np.ones(len(keys), bool)
    for place, has_it in needed:
        left_out[table.name(place)] += int(np.count_nonzero(kept & ~has_it))
        kept &= has_it

    if not kept.all() or len(items) != len(keys):
        items = list(compress(items, np.repeat(kept, sizes).tolist()))
        keys = list(chain.from_iterable(map(repeat, keys, (sizes * kept).tolist())))
        times = np.repeat(times, sizes * kept, axis=0)
    return Items(_lines(keys, table.label), _lines(items, table.label), times)


def _are_keys(keys: list[str], *, spelt_gaps: bool) -> Mask:
    """Which rows have a key. Every word for a gap has an N, so most ids need no look-up."""
    if all(keys) and "n" not in "".join(keys).lower():
        return np.ones(len(keys), bool)
    gaps = GAPS if spelt_gaps else ()
    return np.array([bool(key) and key not in gaps for key in keys], bool)


def _cells(records: Records, batch: Batch) -> tuple[list[str], Ints]:
    """The items of all rows, and how many each row has."""
    columns = [records.values(batch, at, exact=True) for at in range(len(records.fields))]
    lists = Batch(records.table, batch.lines, columns)
    is_as_read = columns[0] is batch.columns[0] and not records.table.typed
    if len(columns) == 1 and (is_as_read or list not in set(map(type, columns[0]))):
        items = lists.ids(0) if records.table.typed else columns[0]
        if all(items):
            return items, np.ones(len(items), np.int64)
        return list(filter(None, items)), np.fromiter(map(bool, items), np.int64, len(items))
    cells = [lists.converted(at, tokens) for at in range(len(columns))]
    rows = [list(chain.from_iterable(row)) for row in zip(*cells, strict=True)]
    return list(chain.from_iterable(rows)), np.fromiter(map(len, rows), np.int64, len(rows))


def _lines(strings: list[str], label: str) -> bytes:
    text = "\n".join([*strings, ""])
    if text.count("\n") > len(strings):
        text = "".join(string.replace("\n", " ") + "\n" for string in strings)
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise BadFile(f"{label} holds half a character: {text[error.start :][:20]!r}.") from None
