"""Where things lie in a store, and how to read them. Nothing here writes."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from firth.errors import DamagedArtifact, UnknownModel, listed
from firth.io.folder import Folder
from firth.manifest import Manifest
from firth.store.references import NAME, NUMBER, check_name, parse_reference

DEFAULT = "default"


def live_path(name: str) -> str:
    """The file that holds the number of a model's live version."""
    return f"{name}/live"


def history_path(name: str) -> str:
    """The file that lists the versions that were live before, oldest first."""
    return f"{name}/history"


def claim_path(name: str, version: int) -> str:
    """The marker that keeps a number taken. It is emptied if the version is given up unfinished."""
    return f"{name}/claims/{version}"


def manifest_path(name: str, version: int) -> str:
    """The file without which a version does not exist."""
    return f"{name}/{version}/manifest.json"


@dataclass(frozen=True)
class Layout:
    """A folder, read as a store."""

    folder: Folder

    def entries(self) -> list[str]:
        """What the store's own folder holds that could be a model, or the default pointer."""
        return [entry for entry in self.folder.children() if entry == DEFAULT or NAME.fullmatch(entry)]

    def names(self) -> list[str]:
        """The models that have a version."""
        return [name for name in self.entries() if name != DEFAULT and self.versions(name)]

    def live_names(self) -> list[str]:
        """The models that have a live pointer, readable or not."""
        return [name for name in self.entries() if name != DEFAULT and self.folder.read(live_path(name)) is not None]

    def started(self, name: str) -> list[int]:
        """The numbers that have files, whole or not."""
        return self._numbers(check_name(name))

    def taken(self, name: str) -> set[int]:
        """Every number that the name has ever had."""
        return {*self.started(name), *self._numbers(f"{name}/claims")}

    def exists(self, name: str, version: int) -> bool:
        """Whether a version is finished, and not deleted."""
        return self.folder.read(manifest_path(name, version)) is not None

    def versions(self, name: str) -> list[int]:
        """The versions that exist, oldest first."""
        return [version for version in self.started(name) if self.exists(name, version)]

    def live(self, name: str) -> int | None:
        """The live version's number."""
        found = self._pointer(live_path(check_name(name)), NUMBER, remedy=f"firth promote {name}@N")
        return int(found) if found else None

    def live_if_readable(self, name: str) -> int | None:
        """As `live`, but None for a damaged pointer, which may then be written over."""
        with suppress(DamagedArtifact):
            return self.live(name)
        return None

    def history(self, name: str) -> list[int]:
        """The versions that were live before, oldest first."""
        lines = (self.folder.read(history_path(name)) or b"").decode(errors="replace").split()
        return [int(line) for line in lines if NUMBER.fullmatch(line)]

    def default(self) -> str | None:
        """The model that answers when none is named."""
        return self._pointer(DEFAULT, NAME, remedy="firth promote NAME --default")

    def manifest(self, reference: str | None = None) -> Manifest:
        """The manifest of `NAME`, of `NAME@3`, or of the default model."""
        if reference is None:
            return self._default_manifest()
        name, version = parse_reference(reference)
        found = self.manifest_of(name, version) if version else self.live_manifest(name)
        if found is None:
            raise self.unknown(name, version)
        return found

    def manifest_of(self, name: str, version: int) -> Manifest | None:
        """A version's manifest, if it exists."""
        data = self.folder.read(manifest_path(name, version))
        if data is None:
            return None
        # A version is named by where it lies, so that a folder can be copied or renamed.
        return replace(Manifest.from_json(data, f"{name}@{version}"), name=name, version=version)

    def live_manifest(self, name: str) -> Manifest | None:
        """The live version's manifest, if the name has one."""
        version = self.live(name)
        while version:
            if found := self.manifest_of(name, version):
                return found
            missing = version
            version = self.live(name)  # it may have been replaced and pruned between the two reads
            if version == missing:
                raise DamagedArtifact(f"{name}@{version} is live but damaged: manifest.json is missing.")
        return None

    def unknown(self, name: str, version: int | None) -> UnknownModel:
        """The error for a model or version that is not there, with what is."""
        versions = listed([str(number) for number in self.versions(name)])
        if not versions:
            return UnknownModel(f"There is no model {name!r}. The store has: {listed(self.names()) or 'none'}.")
        if version:
            return UnknownModel(f"There is no {name}@{version}. Its versions are: {versions}.")
        return UnknownModel(f"No version of {name} is live. Name or promote one of: {versions}.")

    def lost_default(self, name: str) -> DamagedArtifact:
        """The error for a default pointer that leads nowhere."""
        return DamagedArtifact(
            f"The default model {name!r} is missing from the store {self.folder}. "
            "Restore it, or choose another with: firth promote NAME --default"
        )

    def _default_manifest(self) -> Manifest:
        name = self.default()
        if name is None and (others := self.live_names()):
            raise no_default(others)
        if name is None:
            raise UnknownModel(f"No model is live in the store {self.folder}. Train, import or promote one first.")
        found = self.live_manifest(name)
        if found is None:
            raise self.lost_default(name)
        return found

    def _numbers(self, path: str) -> list[int]:
        return sorted(int(entry) for entry in self.folder.children(path) if NUMBER.fullmatch(entry))

    def _pointer(self, path: str, form: re.Pattern[str], remedy: str) -> str | None:
        data = self.folder.read(path)
        if data is None:
            return None
        text = data.decode(errors="replace").strip()
        if not form.fullmatch(text):
            raise DamagedArtifact(f"The pointer {path} in {self.folder} is damaged. Set it with: {remedy}")
        return text


def no_default(live: list[str]) -> UnknownModel:
    """The error for a query that names no model, once the default one has been deleted."""
    return UnknownModel(
        f"There is no default model. Name one of {listed(live)}, or choose one with: firth promote NAME --default"
    )
