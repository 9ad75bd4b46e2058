"""The lists of versions that models' cards show. A poll does not read them, so requests do."""

import time
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from app.serving.catalog import Catalog
from app.serving.store_reads import StoreReads
from firth.errors import Unavailable
from firth.manifest import Manifest

FRESH_SECONDS = 1
"""A list this young is given without waiting for the next, unless a live version has changed since."""
PATIENCE = 0.5


class _History(NamedTuple):
    manifests: list[Manifest]
    generation: int
    read_at: float


class Histories:
    """Each model's versions, as they were last seen."""

    def __init__(self, catalog: Catalog, store_reads: StoreReads) -> None:
        self._catalog = catalog
        self._store_reads = store_reads
        self._seen: dict[str, _History] = {}

    async def of(self, name: str) -> list[Manifest]:
        """A model's versions: within a second of now, unless the store does not answer."""
        if not self._catalog.outage:
            patience = 0 if self._is_fresh(name) else PATIENCE
            with suppress(TimeoutError, Unavailable):
                await self._store_reads.run(f"history of {name}", partial(self._read, name), patience)
        return self._seen[name].manifests if name in self._seen else []

    def _is_fresh(self, name: str) -> bool:
        seen = self._seen.get(name)
        if seen is None or seen.generation != self._catalog.generation:
            return False
        return time.monotonic() - seen.read_at < FRESH_SECONDS

    def _read(self, name: str) -> None:
        generation = self._catalog.generation
        manifests = self._catalog.store.source_of(name).manifests(name)
        self._seen[name] = _History(manifests, generation, time.monotonic())
