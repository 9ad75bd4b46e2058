"""The one reader of tables: CSV and its relatives, JSON Lines, Parquet and Excel.

    table = open_table("orders.csv.gz", ["order", "price"])
    places = table.find(["order", "price"])
    log.info("%s.", table.describe(places))
    for batch in table.batches(places):
        orders, prices = batch.ids(0), batch.columns[1]

Cells of text tables are strings, which `as_number` and `as_list` read further. Other formats keep their types.
"""

from firth.tables.opening import open_table, open_tables
from firth.tables.table import Batch, Row, TableFile
from firth.tables.values import as_id, as_list, as_number, decimal_mark, is_missing

__all__ = [
    "Batch",
    "Row",
    "TableFile",
    "as_id",
    "as_list",
    "as_number",
    "decimal_mark",
    "is_missing",
    "open_table",
    "open_tables",
]
