"""A model as plain files with checksums. See docs/artifact-format.md."""

import io
import json
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from firth.arrays import spans
from firth.errors import DamagedArtifact
from firth.manifest import Manifest, Record
from firth.model import Model, TrainingState
from firth.search.calibration import calibrated_index
from firth.search.faiss_index import Effort, Index
from firth.search.table import Searcher
from firth.text.tokenizer import Tokenizer
from firth.text.vocabulary import Vocabulary

STATE_FILES = [f"state-{part}.npy" for part in TrainingState._fields]
PENDING_FILE = "state-pending.json"
CHUNK = 1 << 18


def serving_files(manifest: Manifest) -> list[str]:
    return [name for name in manifest.files if not name.startswith("state-")]


def prepare(model: Model, dtype: str) -> Model:
    """The model as it will be stored: in `dtype`, with a calibrated index if it gains from one."""
    if model.vectors.dtype != dtype:
        with np.errstate(over="ignore"):
            model = model.replace(vectors=model.vectors.astype(dtype))
    index, efforts = calibrated_index(model.searcher) or (None, None)
    manifest = replace(
        model.manifest,
        words=len(model),
        dimensions=model.dimensions,
        dtype=dtype,
        tokenizer=asdict(model.tokenizer),
        unicode=unicodedata.unidata_version,
        index=efforts,
    )
    return model.replace(vectors=replace(model.searcher, index=index), manifest=manifest)


def write(model: Model, create: Callable[[str], AbstractContextManager[BinaryIO]]) -> Manifest:
    """Write a prepared model's files through `create`, and return the manifest that is to follow them."""
    files = {}
    for name, chunks in _contents(model):
        digest, size = xxh3_64(), 0
        with create(name) as file:
            for chunk in chunks:
                digest.update(chunk)
                file.write(chunk)
                size += len(chunk)
        files[name] = {"size": size, "xxh3": digest.hexdigest()}
    return replace(model.manifest, files=files, created=datetime.now(UTC).isoformat(timespec="seconds"))


def _contents(model: Model) -> Iterator[tuple[str, Iterable[bytes]]]:
    yield "words.txt", [model.words.text.tobytes()]
    yield "lookup.npy", _npy(model.words.table)
    yield "vectors.npy", _npy(model.vectors)
    yield "lengths.npy", _npy(model.searcher.lengths)
    if model.counts is not None:
        yield "counts.npy", _npy(model.counts)
    if model.phrases:
        yield "phrases.json", [json.dumps(model.phrases).encode()]
    if model.searcher.index:
        yield "index.faiss", [model.searcher.index.to_bytes()]
    if model.training_state:
        yield from zip(STATE_FILES, map(_npy, model.training_state()), strict=True)
    if model.pending_counts:
        yield PENDING_FILE, [json.dumps(model.pending_counts()).encode()]


def _npy(array: NDArray[Any]) -> Iterator[bytes]:
    """The array in NumPy's format, in pieces that are small enough to hash while they are in cache."""
    header = io.BytesIO()
    fields = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    np.lib.format.write_array_header_1_0(header, fields)
    yield header.getvalue()
    for span in spans(len(array), 4 * CHUNK // array[:1].nbytes):
        yield array[span].tobytes()


def verify(folder: Path, manifest: Manifest, names: Iterable[str]) -> None:
    for name in names:
        try:
            with (folder / name).open("rb") as file:
                check(file, name, manifest)
        except FileNotFoundError:
            raise missing(name, manifest) from None


def missing(name: str, manifest: Manifest) -> DamagedArtifact:
    return DamagedArtifact(f"{manifest.label} is damaged: {name} is missing.")


def check(file: BinaryIO, name: str, manifest: Manifest) -> None:
    expected: Record = manifest.files[name]
    digest = xxh3_64()
    while chunk := file.read(CHUNK):
        digest.update(chunk)
    if (size := file.tell()) != expected["size"]:
        raise DamagedArtifact(f"{manifest.label} is damaged: {name} has {size:,} bytes, not {expected['size']:,}.")
    if digest.hexdigest() != expected["xxh3"]:
        raise DamagedArtifact(f"{manifest.label} is damaged: {name} does not match its checksum.")


def read(manifest: Manifest, fetch: Callable[[list[str]], AbstractContextManager[Path]]) -> Model:
    """Map a version. `fetch` lends a local folder that holds the named files, verified."""
    with fetch(serving_files(manifest)) as folder:
        index = None
        if manifest.index:
            efforts = {kind: Effort(each["candidates"], each["probes"]) for kind, each in manifest.index.items()}
            with (folder / "index.faiss").open("rb") as file:
                index = Index.read(file, efforts)
        # Case and composition can differ between Unicode versions, and with them the table's keys.
        table = _map(folder / "lookup.npy") if manifest.unicode == unicodedata.unidata_version else None
        return Model(
            Vocabulary(np.asarray(np.memmap(folder / "words.txt", mode="r")), table),
            Searcher(_map(folder / "vectors.npy"), _map(folder / "lengths.npy"), index),
            _map(folder / "counts.npy") if "counts.npy" in manifest.files else None,
            tokenizer=_tokenizer(manifest),
            phrases=json.loads((folder / "phrases.json").read_bytes()) if "phrases.json" in manifest.files else (),
            manifest=manifest,
            training_state=partial(_read_state, fetch) if STATE_FILES[0] in manifest.files else None,
            pending_counts=partial(_read_pending, fetch) if PENDING_FILE in manifest.files else None,
        )


def _tokenizer(manifest: Manifest) -> Tokenizer:
    if unknown := manifest.tokenizer.keys() - Tokenizer.__dataclass_fields__.keys():
        raise DamagedArtifact(f"{manifest.label} needs the newer tokenizer setting {min(unknown)!r}. Upgrade Firth.")
    return Tokenizer(**manifest.tokenizer)


def _read_state(fetch: Callable[[list[str]], AbstractContextManager[Path]]) -> TrainingState:
    with fetch(STATE_FILES) as folder:
        return TrainingState(*(_map(folder / name) for name in STATE_FILES))


def _read_pending(fetch: Callable[[list[str]], AbstractContextManager[Path]]) -> dict[str, int]:
    with fetch([PENDING_FILE]) as folder:
        return json.loads((folder / PENDING_FILE).read_bytes())


def _map(path: Path) -> NDArray[Any]:
    return np.asarray(np.load(path, mmap_mode="r"))
