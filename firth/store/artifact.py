"""A model or a collection as a manifest and the files of its parts. See docs/artifact-format.md."""

import unicodedata
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any, BinaryIO

import numpy as np

from firth.collection import Artifact, Collection
from firth.errors import DamagedArtifact
from firth.manifest import Manifest, Record
from firth.model import Model
from firth.search.calibration import Calibration, calibrate
from firth.search.table import Table
from firth.store import collection_parts
from firth.store.checksums import SummingWriter
from firth.store.parts import PARTS, TRAINING_PREFIX, Content, Fetch, Stored
from firth.text.samples import passage_samples, word_samples
from firth.text.tokenizer import Tokenizer

LARGE_PROSE = 20_000_000
"""With fewer values, a model of prose scans to predict. That takes a few milliseconds, and few such models are asked,
while a second index would add a tenth to every training run."""


def serving_files(manifest: Manifest) -> list[str]:
    """The files that answering queries takes."""
    return [name for name in manifest.files if not name.startswith(TRAINING_PREFIX)]


def prepare(artifact: Artifact, dtype: str | None) -> Artifact:
    """It as it will be stored: in `dtype` or its own, with a calibrated index if it gains from one."""
    table: Table[Any] = artifact.table
    if dtype and table.matrix.vectors.dtype != dtype:
        with np.errstate(over="ignore"):  # the table names a vector that does not fit
            table = replace(Table.of(table.keys, table.matrix.vectors.astype(dtype)), fields=table.fields)
    if isinstance(artifact, Collection):
        model = artifact.model
        samples = passage_samples(table, model.table)
        manifest = replace(artifact.manifest, documents=len(artifact), passages=len(table))
    else:
        artifact = model = _with_prediction_index(artifact)
        manifest = model.manifest
        samples = word_samples(table)
    calibration = calibrate(table, samples)
    manifest = replace(
        manifest,
        kind=artifact.kind,
        words=len(model),
        dimensions=model.dimensions,
        dtype=table.matrix.vectors.dtype.name,
        tokenizer=asdict(model.tokenizer),
        pooling=model.pooler.name,
        index=_efforts(calibration) if calibration else None,
    )
    table = replace(table, index=calibration.calibrated if calibration else None)
    return artifact.replace(table=table, manifest=manifest)


def _with_prediction_index(model: Model) -> Model:
    is_modest_prose = model.tokenizer.forgives and model.vectors.size < LARGE_PROSE
    wants_index = model.predictor.is_able and not is_modest_prose
    calibration = model.predictor.calibrated(model.words) if wants_index else None
    manifest = replace(model.manifest, prediction_index=_efforts(calibration) if calibration else None)
    return model.replace(prediction_index=calibration.calibrated if calibration else None, manifest=manifest)


def _efforts(calibration: Calibration) -> Record:
    return {
        name: effort._asdict() | {"recall": round(calibration.recalls[name], 4)}
        for name, effort in calibration.calibrated.efforts.items()
    }


def write(artifact: Artifact, create: Callable[[str], AbstractContextManager[BinaryIO]]) -> Manifest:
    """Write a prepared artifact's files through `create`, and return the manifest that is to follow them."""
    files = {}
    for name, content in _contents(artifact):
        with create(name) as file:
            files[name] = _write(content, file)
    return replace(
        artifact.manifest,
        unicode=unicodedata.unidata_version,
        fields=artifact.table.fields.kinds if artifact.table.fields else {},
        files=files,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
    )


def _contents(artifact: Artifact) -> Iterator[tuple[str, Content]]:
    if isinstance(artifact, Collection):
        yield from _contents(artifact.model)
        yield from collection_parts.save(artifact)
    else:
        for part in PARTS:
            yield from part.save(artifact)


def _write(content: Content, file: BinaryIO) -> Record:
    writer = SummingWriter(file)
    if isinstance(content, bytes):
        writer.write(content)
    else:
        np.save(writer, content, allow_pickle=False)
    return writer.record()


def read(manifest: Manifest, fetch: Fetch) -> Artifact:
    """Map a version."""
    unknown = manifest.tokenizer.keys() - Tokenizer.__dataclass_fields__.keys()
    if unknown:
        raise DamagedArtifact(f"{manifest.label} needs the newer tokenizer setting {min(unknown)!r}. Upgrade Firth.")
    with fetch(serving_files(manifest)) as folder:
        stored = Stored(manifest, folder, fetch)
        if manifest.kind == Collection.kind:
            return collection_parts.load(stored, _model(collection_parts.of_its_model(stored)))
        return _model(stored)


def _model(stored: Stored) -> Model:
    parts = {part.name: part.load(stored) for part in PARTS}
    return Model.of_table(**parts, tokenizer=Tokenizer.of_record(stored.manifest.tokenizer), manifest=stored.manifest)
