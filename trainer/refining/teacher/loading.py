"""From what a user names to a `Teacher`: a function, a stored model, a folder or a Hugging Face repository."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import firth
from firth import checks
from firth.arrays import Floats
from firth.errors import InvalidInput, UnknownModel
from firth.io.locations import Location
from firth.model import Model
from firth.store.references import NAME
from trainer.refining.teacher import repository
from trainer.refining.teacher.encoder import OnnxEncoder
from trainer.refining.teacher.teacher import Given, Teacher

_KINDS = (
    f"A teacher is a Hugging Face repository such as {repository.EXAMPLE}, a folder with an ONNX sentence encoder, "
    "or a model in the store."
)


def load_teacher(given: Given, threads: int) -> Teacher:
    """A teacher that has been tried."""
    given = in_store(given, None)
    if isinstance(given, Model):
        teacher = _of_model(given)
    elif isinstance(given, str | os.PathLike):
        teacher = _named(os.fspath(given), threads)
    elif callable(given):
        teacher = Teacher(_name_of(given), given)
    else:
        raise checks.refusal("teacher", "a name, a folder, a Model or a function from texts to vectors", given)
    teacher.check()
    return teacher


def in_store(given: Given, store: Location | None) -> Given:
    """The store's model, if that is what `given` names; otherwise `given` itself."""
    if not isinstance(given, str) or not NAME.fullmatch(given.partition("@")[0]) or repository.has_encoder(Path(given)):
        return given
    try:
        return firth.load(given, store, Model)
    except UnknownModel as error:
        raise UnknownModel(f"{error} {_what_to_do(Path(given))}") from None


def _named(name: str, threads: int) -> Teacher:
    path = Path(name).expanduser()
    if name and path.is_dir():
        return _of_files(repository.in_folder(path), threads)
    if repository.NAME.fullmatch(name) and not path.exists():
        return _of_files(repository.from_hub(name), threads)
    raise InvalidInput(f"--teacher {name[:200]!r} is not a folder, a repository or a model. {_what_to_do(path)}")


def _what_to_do(path: Path) -> str:
    if not path.is_file():
        return _KINDS
    if path.suffix == ".onnx":
        return "Name the folder that holds it and tokenizer.json."
    return f"For a file of vectors, run firth import {path} --name NAME, and then use --teacher NAME."


def _of_files(files: repository.Repository, threads: int) -> Teacher:
    details = {"revision": files.revision, "licence": files.licence, "file": files.onnx_name}
    return Teacher(files.name, OnnxEncoder(files, threads), details)


def _of_model(model: Model) -> Teacher:
    details = {"revision": model.version, "licence": model.manifest.credit}
    return Teacher(model.name or "an unpublished model", partial(_look_up, model), details, reads_passages=False)


def _look_up(model: Model, words: list[str]) -> Floats:
    """Each word's vector; or else that of its parts, as for a phrase."""
    found = zip(words, model.vectors_of(words), strict=True)
    return np.array([model.embed([word])[0] if vector is None else vector for word, vector in found])


def _name_of(function: Callable[..., object]) -> str:
    """Never its `repr`, which may show a key."""
    return getattr(function, "__qualname__", type(function).__qualname__)
