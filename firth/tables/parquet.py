"""Parquet files, through pyarrow."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import unquote

from firth.errors import BadFile
from firth.io.files import File
from firth.lazy import import_extra
from firth.tables.table import Batch, TableFile

BATCH_ROWS = 1 << 12
_PARTITION = re.compile(r"(?<![^/])([^/=]+)=([^/]*)/")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True, kw_only=True)
class Parquet(TableFile):
    """One file. Folders above it such as `day=3/` give it further columns, as in pyarrow and Spark."""

    unit: ClassVar[str] = "row"

    partitions: dict[str, str | None]

    @classmethod
    def open(cls, file: File) -> "Parquet":
        """The table, with the columns that its schema and its folders name."""
        with _reader(file) as reader:
            stored = reader.schema_arrow.names
        folders = [(name, unquote(value)) for name, value in _PARTITION.findall(file.label) if name not in stored]
        partitions = {name: None if value == _NO_PARTITION else value for name, value in folders}
        return cls(file=file, columns=[*stored, *partitions], has_header=True, partitions=partitions)

    @property
    def layout(self) -> str:
        return "Parquet"

    def batches(self, places: Sequence[int]) -> Iterator[Batch]:
        names = [self.columns[at] for at in places]
        stored = [name for name in dict.fromkeys(names) if name not in self.partitions]
        first = 1
        with _reader(self.file) as reader:
            for rows in reader.iter_batches(BATCH_ROWS, columns=stored):
                columns = {name: [value] * len(rows) for name, value in self.partitions.items()}
                columns |= {name: _values(rows[name], self.trims) for name in stored}
                yield Batch(self, range(first, first + len(rows)), [columns[name] for name in names])
                first += len(rows)


@contextmanager
def _reader(file: File) -> Iterator[Any]:
    arrow = import_extra("pyarrow", "parquet")
    parquet = import_extra("pyarrow.parquet", "parquet")
    with file.raw() as raw:
        source = io.BytesIO(b"".join(file.chunks())) if file.is_packed else raw  # the format is read from its end
        try:
            yield parquet.ParquetFile(source, buffer_size=1 << 20)
        except arrow.ArrowException as error:
            raise BadFile(f"{file.label} is not a whole Parquet file ({error}).") from None


def _values(array: Any, trims: bool) -> list[Any]:
    arrow = import_extra("pyarrow", "parquet")
    if arrow.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if arrow.types.is_timestamp(array.type):  # Python has no nanoseconds
        array = array.cast(arrow.timestamp("us", array.type.tz), safe=False)
    if str(array.type).rstrip(">").endswith("binary"):  # older writers do not mark their strings
        with suppress(arrow.ArrowException):
            array = array.cast(arrow.list_(arrow.string()) if arrow.types.is_nested(array.type) else arrow.string())
    if trims and str(array.type).removeprefix("large_") in ("string", "string_view"):
        compute = import_extra("pyarrow.compute", "parquet")
        array = compute.utf8_trim_whitespace(array.cast(arrow.large_string()))
    return array.to_pylist()
