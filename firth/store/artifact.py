"""A model as a manifest and the files of its parts. See docs/artifact-format.md."""

import unicodedata
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import BinaryIO

import numpy as np

from firth.errors import DamagedArtifact
from firth.manifest import Manifest, Record
from firth.model import Model
from firth.search.calibration import Calibration, calibrate
from firth.search.table import Table
from firth.store.checksums import SummingWriter
from firth.store.parts import PARTS, TRAINING_PREFIX, Content, Fetch, Stored
from firth.text.samples import word_samples
from firth.text.tokenizer import Tokenizer


def serving_files(manifest: Manifest) -> list[str]:
    """The files that answering queries takes."""
    return [name for name in manifest.files if not name.startswith(TRAINING_PREFIX)]


def prepare(model: Model, dtype: str) -> Model:
    """The model as it will be stored: in `dtype`, with a calibrated index if it gains from one."""
    table = model.table
    if model.vectors.dtype != dtype:
        with np.errstate(over="ignore"):  # the table names a vector that does not fit
            table = replace(Table.of(model.words, model.vectors.astype(dtype)), fields=table.fields)
    calibration = calibrate(table, word_samples(table))
    manifest = replace(
        model.manifest,
        words=len(model),
        dimensions=model.dimensions,
        dtype=dtype,
        tokenizer=asdict(model.tokenizer),
        pooling=model.pooler.name,
        unicode=unicodedata.unidata_version,
        index=_efforts(calibration) if calibration else None,
        fields=table.fields.kinds if table.fields else {},
    )
    return model.replace(table=replace(table, index=calibration.calibrated if calibration else None), manifest=manifest)


def _efforts(calibration: Calibration) -> Record:
    return {
        name: effort._asdict() | {"recall": round(calibration.recalls[name], 4)}
        for name, effort in calibration.calibrated.efforts.items()
    }


def write(model: Model, create: Callable[[str], AbstractContextManager[BinaryIO]]) -> Manifest:
    """Write a prepared model's files through `create`, and return the manifest that is to follow them."""
    files = {}
    for part in PARTS:
        for name, content in part.save(model):
            with create(name) as file:
                files[name] = _write(content, file)
    return replace(model.manifest, files=files, created=datetime.now(UTC).isoformat(timespec="seconds"))


def _write(content: Content, file: BinaryIO) -> Record:
    writer = SummingWriter(file)
    if isinstance(content, bytes):
        writer.write(content)
    else:
        np.save(writer, content, allow_pickle=False)
    return writer.record()


def read(manifest: Manifest, fetch: Fetch) -> Model:
    """Map a version."""
    unknown = manifest.tokenizer.keys() - Tokenizer.__dataclass_fields__.keys()
    if unknown:
        raise DamagedArtifact(f"{manifest.label} needs the newer tokenizer setting {min(unknown)!r}. Upgrade Firth.")
    with fetch(serving_files(manifest)) as folder:
        stored = Stored(manifest, folder, fetch)
        parts = {part.name: part.load(stored) for part in PARTS}
    return Model.of_table(**parts, tokenizer=Tokenizer.of_record(manifest.tokenizer), manifest=manifest)
