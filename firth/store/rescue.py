"""Keep a finished model on this machine when its store cannot take it."""

import shlex
import tempfile
from contextlib import suppress
from pathlib import Path

from firth.collection import Artifact
from firth.errors import Unavailable
from firth.io.folder import Folder, LocalFolder
from firth.store.layout import Layout
from firth.store.publishing import add_version

FOLDER = "firth-unpublished"


def rescue(model: Artifact, name: str, target: Folder, promote: bool | None) -> str:
    """Save a prepared model in a store of its own, and say how to publish it from there."""
    choice = {None: [], True: ["--promote"], False: ["--no-promote"]}[promote]
    for place in (Path.cwd() / FOLDER, Path(tempfile.gettempdir(), FOLDER)):
        with suppress(Unavailable):
            saved = add_version(Layout(LocalFolder(place)), name, model)
            command = ["firth", "publish", saved.label, "--from", str(place), "--store", str(target), *choice]
            return f"The model is saved in {place}. Publish it with: {shlex.join(command)}"
    return "The model could not be saved on this machine either."
