"""Match records, each an id with its fields, to a model's words."""

from collections.abc import Callable, Iterable

import numpy as np

from firth import checks
from firth.errors import InvalidInput
from firth.search.fields import Columns, Fields
from firth.text.vocabulary import Vocabulary


def matched(
    ids: Iterable[str | int], given: Fields | Columns, words: Vocabulary, find: Callable[[str], int | None]
) -> Fields:
    """The fields of the words. Each takes the record with its own spelling, or else the first that finds it."""
    fields = given if isinstance(given, Fields) else Fields.of(given)
    every_id = _checked(ids, fields)
    records = np.full(len(words), -1)
    for at in np.flatnonzero(fields.filled()).tolist():
        row = find(every_id[at])
        if row is not None and (records[row] < 0 or words[row] == every_id[at]):
            records[row] = at
    return fields.placed(records, every_id)


def _checked(ids: Iterable[str | int], fields: Fields) -> list[str]:
    """The id of each record, the waiting ones included."""
    exact = checks.strings("ids", ids)
    if len(exact) != len(fields):
        raise InvalidInput(f"{len(exact):,} ids need as many rows of fields, not {len(fields):,}.")
    exact += fields.waiting
    last = {each: at for at, each in enumerate(exact)}
    if len(last) < len(exact):
        repeated = next(each for at, each in enumerate(exact) if last[each] != at)
        raise InvalidInput(f"The id {repeated[:60]!r} is given more than once.")
    return exact
