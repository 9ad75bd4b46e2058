"""The files of a sentence encoder, in a folder or from Hugging Face. Only data is fetched, and none of it is run."""

import json
import logging
import os
import re
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from firth.errors import BadFile, InvalidInput, Unavailable
from firth.lazy import import_extra
from firth.manifest import Record

log = logging.getLogger("firth")

EXAMPLE = "Xenova/all-MiniLM-L6-v2"
NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@[\w./-]+)?", re.ASCII)
"""OWNER/NAME, perhaps with @REVISION."""
TOKENIZER = "tokenizer.json"
_DESCRIPTIONS = [
    "README.md",
    "config.json",
    "tokenizer_config.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
]
_ONNX_NAMES = [
    f"{folder}model{variant}.onnx"
    for variant in ("_quantized", "_quint8_avx2", "_int8", "_uint8", "")
    for folder in ("onnx/", "")
]
"""In order of preference: quantised files are about twice as fast, and teach as well."""
_LICENCE = re.compile(r"\A---\n(?:.*\n)*?license:[\s-]*[\"']?([\w.+-]+)")


@dataclass(frozen=True)
class Repository:
    """An encoder's files, on this machine."""

    name: str
    folder: Path
    onnx_name: str
    revision: str | None = None

    @property
    def licence(self) -> str | None:
        """As the model card names it."""
        card = self.folder / "README.md"
        found = _LICENCE.match(card.read_text("utf-8", "replace")) if card.is_file() else None
        return found[1] if found else None

    def config(self, file: str) -> Record:
        """The content of a JSON file; empty if there is none."""
        try:
            return dict(json.loads((self.folder / file).read_bytes()))
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError) as error:
            raise BadFile(f"The teacher {self.name} has a damaged {file} ({error}). Fetch it again.") from None


def import_runtime() -> ModuleType:
    """ONNX Runtime, which would otherwise make a lasting device id and report its use to Microsoft."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    return import_extra("onnxruntime", "teacher")


def has_encoder(folder: Path) -> bool:
    """Whether a folder looks like an encoder's, even if a file is missing."""
    return bool(_onnx_name(folder)) or (folder / TOKENIZER).exists()


def in_folder(folder: Path) -> Repository:
    """The encoder in a folder. Its name is the folder's, without the path."""
    name = _onnx_name(folder)
    if name is None:
        raise _no_onnx_file(str(folder))
    return Repository(folder.resolve().name, folder, name)


def _onnx_name(folder: Path) -> str | None:
    usual = [name for name in _ONNX_NAMES if (folder / name).is_file()]
    if usual:
        return usual[0]
    others = [*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")]
    return others[0].relative_to(folder).as_posix() if len(others) == 1 else None


def from_hub(reference: str) -> Repository:
    """Fetch an encoder into Hugging Face's cache. One that is there already needs no network."""
    import_runtime()  # before a download, not after it
    import_extra("tokenizers", "teacher")
    hub = import_extra("huggingface_hub", "teacher")
    errors = import_extra("huggingface_hub.errors", "teacher")
    name, _, revision = reference.partition("@")
    try:
        return _download(hub, name, revision or None)
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.HFValidationError):
        raise InvalidInput(
            f"There is no folder {reference}, and Hugging Face has no such repository that you may read. "
            "Check the spelling, or set HF_TOKEN if it is private."
        ) from None
    except OSError as error:
        cause = str(error.__cause__ or error).strip().splitlines() or [type(error).__name__]
        raise Unavailable(
            f"Cannot fetch the teacher {reference} from Hugging Face ({cause[0][:200]}). Check the name and "
            f"the network, or fetch it elsewhere with: hf download {name} --local-dir FOLDER, and use --teacher FOLDER."
        ) from None


def _download(hub: Any, name: str, revision: str | None) -> Repository:
    utils = import_extra("huggingface_hub.utils", "teacher")

    def fetch(files: list[str], revision: str | None) -> Path:
        with utils.disable_progress_bars():
            return Path(hub.snapshot_download(name, revision=revision, allow_patterns=files))

    folder = fetch([TOKENIZER, *_DESCRIPTIONS], revision)
    commit = folder.name
    onnx_name = _onnx_name(folder)
    if onnx_name is None:
        files = hub.list_repo_files(name, revision=commit)
        onnx_name = next((each for each in _ONNX_NAMES if each in files), None)
        if onnx_name is None:
            raise _no_onnx_file(name)
        log.info("Fetching %s of %s.", onnx_name, name)
        weights = [file for file in files if file.startswith(onnx_name) and file != onnx_name]
        for file in [*weights, onnx_name]:  # in this order, so that a cached ONNX file is never without its weights
            fetch([file], commit)
    return Repository(name, folder, onnx_name, commit)


def _no_onnx_file(name: str) -> InvalidInput:
    return InvalidInput(
        f"The teacher {name} has no ONNX file, such as onnx/model.onnx. Use a copy that has one, such as {EXAMPLE}; "
        "or in Python, pass a function: teacher=SentenceTransformer(NAME).encode."
    )
