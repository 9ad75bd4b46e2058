"""Give a stored model's words their fields, from a table."""

import logging
from collections.abc import Sequence

from firth import checks
from firth.errors import BadFile
from firth.io.locations import Location
from firth.search.fields import Fields
from firth.store.publishing import Publication
from firth.store.store import Store
from firth.tables import Batch, TableFile, open_table
from firth.tables.json_lines import JsonLines
from trainer.corpus.kept_fields import FieldReader

log = logging.getLogger("firth")


def annotate(
    name: str,
    file: Location,
    id: str,
    keep: Sequence[str] = (),
    *,
    encoding: str = "utf-8",
    promote: bool | None = None,
    store: Location | None = None,
) -> Publication:
    """Publish the next version of `NAME` or `NAME@3`: the same vectors and index, with the file's fields.

        trainer.annotate("shop", "products.csv", id="sku", keep=["title", "price"])

    The column `id` holds the words. Without `keep`, every named column is kept. These fields replace any others.
    """
    keep = checks.strings("keep", [keep] if isinstance(keep, str) else keep)
    target = Store(store)
    target.source_of(checks.string("name", name)).manifest(name).expect("model")  # before the file is read
    table = open_table(file, [checks.string("id", id), *keep], encoding=encoding)
    ids, fields = _read(table, id, keep)
    return target.annotate(name, ids, fields, promote)


def _read(table: TableFile, id: str, keep: list[str]) -> tuple[list[str], Fields]:
    if not keep and isinstance(table, JsonLines):
        table = table.with_columns()
    id_place, *places = table.find([id, *keep])
    kept = _as_named(table, keep, places) if keep else _all_named(table)
    log.info("%s.", table.describe([id_place]))

    lines: dict[str, int] = {}
    reader = FieldReader(list(kept), exact=[name for name, place in kept.items() if place == id_place])
    for batch in table.batches([id_place, *kept.values()]):
        _add_ids(lines, batch)
        reader.add(batch)
    fields = reader.fields() if lines else None
    if fields is None:
        raise BadFile(f"{table.label} holds no rows.")
    return list(lines), fields


def _as_named(table: TableFile, names: list[str], places: list[int]) -> dict[str, int]:
    """A field is called what the user called it, unless that was its number."""
    return {table.name(at) if name == str(at + 1) else name: at for name, at in zip(names, places, strict=True)}


def _all_named(table: TableFile) -> dict[str, int]:
    names = [name for name in table.columns if name]
    kept = {name: at for at, name in enumerate(table.columns) if name}
    if len(kept) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise table.unclear(f"has more than one field {repeated[:60]!r}. Choose by name or number with --keep")
    return kept


def _add_ids(lines: dict[str, int], batch: Batch) -> None:
    """Note the line of each id."""
    table = batch.table
    for line, id in zip(batch.lines, batch.ids(0), strict=True):
        if not id.strip():
            raise table.fail(line, "the id is missing. Fill it in, or delete the row")
        if lines.setdefault(id, line) != line:
            raise table.fail(line, f"the id {id[:60]!r} is also on {table.unit} {lines[id]:,}. Keep one row for each")
