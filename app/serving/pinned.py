"""The versions that are not live, and that clients have asked for by number."""

from threading import Lock

from cachetools import Cache, LRUCache

from firth.collection import Artifact
from firth.manifest import Manifest
from firth.store.artifact import serving_files

MOST_VERSIONS = 32
"""However small the versions are. Each costs a read of the store at every poll."""


class Pinned:
    """The most recently used versions that fit in so many megabytes. Safe to share between threads."""

    def __init__(self, megabytes: int) -> None:
        self._limit = megabytes * 1_000_000
        self._models: LRUCache[str, Artifact] = LRUCache(self._limit, lambda model: self._size(model.manifest))
        self._lock = Lock()

    def could_hold(self, manifest: Manifest) -> bool:
        """Whether a version fits, once all others have made way."""
        return self._size(manifest) <= self._limit

    def get(self, label: str) -> Artifact | None:
        """The version `NAME@N`, if it is held."""
        with self._lock:
            return self._models.get(label)

    def models(self) -> list[Artifact]:
        """Every version that is held, without counting that as a use."""
        with self._lock:
            return [Cache.__getitem__(self._models, label) for label in self._models]

    def add(self, model: Artifact) -> bool:
        """Hold a version if it fits, and say whether that, or any other, had to go."""
        with self._lock:
            expected = len(self._models) + 1
            if self.could_hold(model.manifest):
                self._models[model.manifest.label] = model
            return len(self._models) < expected

    def remove(self, model: Artifact) -> None:
        """Let go of a version."""
        with self._lock:
            self._models.pop(model.manifest.label, None)

    def _size(self, manifest: Manifest) -> int:
        on_disk = sum(manifest.files[name]["size"] for name in serving_files(manifest))
        return max(on_disk, self._limit // MOST_VERSIONS)
