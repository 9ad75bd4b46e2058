"""Named, numbered, immutable models in a folder or bucket. See docs/artifact-format.md for the protocol."""

import logging
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from firth import artifact
from firth.errors import DamagedArtifact, FirthError, InvalidInput, UnknownModel, listed
from firth.folder import Folder, Location, reaching, without_secrets
from firth.manifest import Manifest
from firth.model import Model

log = logging.getLogger("firth")

STARTER = Path(__file__).parent / "starter"
UNFINISHED_FOR = 24 * 3600
_NAME = re.compile(r"(?!default$)[a-z0-9_]([a-z0-9_.-]{0,98}[a-z0-9_-])?")
_NUMBER = re.compile(r"[1-9][0-9]{0,8}")


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InvalidInput(
            f"{name[:120]!r} is not a model name. Use up to 100 lower-case letters, digits, '-', '_' and '.', "
            "with no '.' at either end; 'default' is reserved."
        )
    return name


def parse_reference(reference: str) -> tuple[str, int | None]:
    """Split `NAME` or `NAME@3`."""
    name, at, version = reference.partition("@")
    if at and not _NUMBER.fullmatch(version):
        raise InvalidInput(f"{reference[:120]!r} is not a model: write NAME or NAME@3.")
    return check_name(name), int(version) if at else None


@dataclass(frozen=True)
class Publication:
    name: str
    version: int
    live: bool
    held_back: str | None = None
    """Why the version was stored but not made live, if that is worth a look."""

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


class Store:
    """The store at `location`, else at `FIRTH_STORE`, else in `./artifacts`."""

    def __init__(self, location: Location | None = None) -> None:
        location = location or os.environ.get("FIRTH_STORE")
        self.is_named = bool(location)
        self.folder = Folder(location or "artifacts")

    def __str__(self) -> str:
        return without_secrets(self.folder.location)

    def or_starter(self, always: bool = False) -> "Store":
        """The packaged store in place of this one, while this one is empty and nobody named it."""
        if (self.is_named and not always) or self.default():
            return self
        return Store(STARTER)

    # Reading

    def names(self) -> list[str]:
        return [name for name in self._entries() if self.versions(name)]

    def versions(self, name: str) -> list[int]:
        return [n for n in self._numbers(check_name(name)) if self.folder.read(f"{name}/{n}/manifest.json") is not None]

    def live(self, name: str) -> int | None:
        found = self._pointer(f"{check_name(name)}/live", _NUMBER)
        return int(found) if found else None

    def default(self) -> str | None:
        return self._pointer("default", _NAME)

    def manifest(self, reference: str | None = None) -> Manifest:
        """The manifest of `NAME`, of `NAME@3`, or of the default model."""
        if (reference := self.default() if reference is None else reference) is None:
            raise UnknownModel(f"No model is live in the store {self}. Train or import one first.")
        name, version = parse_reference(reference)
        number = version or self.live(name)
        if number is None or (data := self.folder.read(f"{name}/{number}/manifest.json")) is None:
            if number and not version:
                raise DamagedArtifact(f"{name}@{number} is live but damaged: manifest.json is missing.")
            raise self._unknown(name, version)
        # A version is named by where it lies, so that a folder can be copied or renamed.
        return replace(Manifest.from_json(data, f"{name}@{number}"), name=name, version=number)

    def load(self, reference: str | None = None) -> Model:
        manifest = self.manifest(reference)
        return artifact.read(manifest, partial(self._fetch, manifest))

    def verify(self, reference: str, training_state: bool = True) -> None:
        """Raise `DamagedArtifact` unless the files in the store itself match their checksums."""
        manifest = self.manifest(reference)
        for name in manifest.files if training_state else artifact.serving_files(manifest):
            path = self.folder.path(f"{manifest.name}/{manifest.version}/{name}")
            try:
                with reaching(self.folder.location), self.folder.fs.open(path, "rb") as file:
                    artifact.check(file, name, manifest)
            except FileNotFoundError:
                raise artifact.missing(name, manifest) from None

    def audit(self, references: Sequence[str] = ()) -> dict[str, str | None]:
        """What is wrong with each version, or None. A bare name covers all its versions, and its pointer."""
        checks: dict[str, None] = {}
        for name, version in map(parse_reference, references or sorted({*self.names(), *self.live_names()})):
            numbers = [version] if version else self.versions(name)
            checks |= dict.fromkeys(f"{name}@{number}" for number in numbers)
            if not numbers or (
                not version and name in self.live_names() and self._live_if_readable(name) not in numbers
            ):
                checks[name] = None
        problems: dict[str, str | None] = dict(checks)
        for reference in checks:
            try:
                self.verify(reference)
            except DamagedArtifact as error:
                problems[reference] = str(error)
        return problems

    # Writing

    def publish(
        self,
        name: str,
        model: Model,
        promote: bool | None = None,
        dtype: Literal["float32", "float16"] | None = None,
    ) -> Publication:
        """Store a new version. By default it goes live unless it looks like a mistake."""
        check_name(name)
        if dtype not in (None, "float32", "float16"):
            raise InvalidInput(f"dtype must be 'float32' or 'float16', not {dtype!r}.")
        self.folder.check_writable()
        model = artifact.prepare(model, dtype or model.vectors.dtype.name)
        parent, _, number = (model.manifest.parent or "").partition("@")  # it may lie in another store
        version = (
            max([int(number) if parent == name else 0, *self._numbers(name), *self._numbers(f"{name}/claims")]) + 1
        )
        while not self.folder.claim(f"{name}/claims/{version}"):
            version += 1
        try:
            written = artifact.write(model, lambda file: self.folder.create(f"{name}/{version}/{file}"))
            manifest = replace(written, name=name, version=version)
            self.folder.put(f"{name}/{version}/manifest.json", manifest.to_json())
        except BaseException:
            with suppress(FirthError):
                self._remove(name, version)
            raise
        if promote is False:
            return Publication(name, version, live=False)
        with self.folder.lock(f"{name}/lock"):
            self.manifest(manifest.label)  # it may have been pruned meanwhile
            if not promote and (reason := self._objection(name, manifest)):
                log.warning("%s is held back: %s.", manifest.label, reason)
                return Publication(name, version, live=False, held_back=reason)
            if live := (self._live_if_readable(name) or 0) < version:
                self._go_live(name, version)
        return Publication(name, version, live)

    def promote(self, reference: str, default: bool = False) -> Publication:
        """Make a version live, forwards or backwards, once its files have been verified."""
        manifest = self.manifest(reference)
        name, version = str(manifest.name), int(manifest.version or 0)
        self.verify(manifest.label, training_state=False)
        with self.folder.lock(f"{name}/lock"):
            self.manifest(manifest.label)  # it may have been pruned meanwhile
            self._go_live(name, version, default)
        return Publication(name, version, live=True)

    def prune(self, name: str, keep: int) -> list[int]:
        """Delete all but the live version and the newest `keep`, and return the numbers that went."""
        if keep < 0:
            raise InvalidInput(f"--keep must be at least 0, not {keep}.")
        if not (versions := self.versions(name)):
            raise self._unknown(name, None)
        removed = []
        for version in versions[: max(len(versions) - keep, 0)]:
            with self.folder.lock(f"{name}/lock"):
                if version == self.live(name):
                    continue
                self.folder.remove(f"{name}/{version}/manifest.json")
            self._remove(name, version)
            removed.append(version)
        for version in set(self._numbers(name)) - {*self.versions(name), self.live(name)}:  # left by killed publishers
            with reaching(self.folder.location), suppress(FileNotFoundError):
                claimed = self.folder.fs.modified(self.folder.path(f"{name}/claims/{version}"))
                if time.time() - claimed.timestamp() > UNFINISHED_FOR:
                    self._remove(name, version)
        return removed

    def _objection(self, name: str, new: Manifest) -> str | None:
        try:
            live = self.manifest(name)
        except (UnknownModel, DamagedArtifact):
            return None
        if new.dimensions != live.dimensions:
            return f"it has {new.dimensions} dimensions and the live {live.label} has {live.dimensions}"
        if 2 * new.words < live.words:
            return f"it has {new.words:,} words, under half of the {live.words:,} in the live {live.label}"
        if new.parent and new.parent.startswith(f"{name}@") and new.parent != live.label:
            return f"it updates {new.parent}, but {live.label} is live now"
        return None

    def _go_live(self, name: str, version: int, default: bool = False) -> None:
        self.folder.put(f"{name}/live", f"{version}\n".encode())
        if default or self.folder.read("default") is None:
            self.folder.put("default", f"{name}\n".encode())

    def _remove(self, name: str, version: int) -> None:
        self.folder.remove(f"{name}/{version}/manifest.json")
        self.folder.remove(f"{name}/{version}")

    # The layout

    def live_names(self) -> list[str]:
        return [name for name in self._entries() if self.folder.read(f"{name}/live") is not None]

    def _entries(self) -> list[str]:
        return [name for name in self.folder.children() if _NAME.fullmatch(name) and not self.folder.is_file(name)]

    def _numbers(self, path: str) -> list[int]:
        return sorted(int(entry) for entry in self.folder.children(path) if _NUMBER.fullmatch(entry))

    def _pointer(self, path: str, form: re.Pattern[str]) -> str | None:
        if (data := self.folder.read(path)) is None:
            return None
        if not form.fullmatch(text := data.decode(errors="replace").strip()):
            remedy = "firth promote NAME@N" + " --default" * (path == "default")
            raise DamagedArtifact(f"The pointer {path} in {self} is damaged. Set it with: {remedy}")
        return text

    def _live_if_readable(self, name: str) -> int | None:
        with suppress(DamagedArtifact):
            return self.live(name)
        return None

    def _unknown(self, name: str, version: int | None) -> UnknownModel:
        if not (versions := listed([str(number) for number in self.versions(name)])):
            return UnknownModel(f"There is no model {name!r}. The store has: {listed(self.names()) or 'none'}.")
        if version:
            return UnknownModel(f"There is no {name}@{version}. Its versions are: {versions}.")
        return UnknownModel(f"No version of {name} is live. Name or promote one of: {versions}.")

    @contextmanager
    def _fetch(self, manifest: Manifest, names: list[str]) -> Iterator[Path]:
        prefix = f"{manifest.name}/{manifest.version}"
        if self.folder.is_local:
            with reaching(self.folder.location):
                artifact.verify(folder := Path(self.folder.path(prefix)), manifest, names)
                yield folder
        else:
            from firth.downloads import local_copy

            with local_copy(self.folder, prefix, manifest, names) as folder:
                yield folder


def load(model: str | None = None, store: Location | None = None) -> Model:
    """Open `NAME`, `NAME@3` or the store's default model, with its checksums verified."""
    return holder(Store(store), model).load(model)


def holder(store: Store, reference: str | None) -> Store:
    """The store that answers for a model: the packaged one for the starter, unless `store` has its own."""
    if reference is None:
        if (chosen := store.or_starter()) is not store:
            log.info("The store %s is empty, so the packaged starter model answers.", store)
        return chosen
    name, version = parse_reference(reference)
    packaged = name == "starter" and (version not in store.versions(name) if version == 1 else not store.versions(name))
    return Store(STARTER) if packaged else store
