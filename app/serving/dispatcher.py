"""Find a request's model, and run its work where that holds up the fewest others."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

from app.serving.admission import Overloaded, Queue, Result
from app.serving.batcher import Batcher
from app.serving.catalog import Catalog
from app.serving.histories import Histories
from app.serving.store_reads import StoreReads
from app.settings import Settings
from firth import Collection, Model
from firth.collection import Artifact
from firth.errors import SUGGESTED_WORDS, Unavailable, UnknownWord
from firth.manifest import Manifest

INSTANT = 0.003
"""Seconds of work that run on the event loop. For less, a thread would cost more than it saves."""
SHORT = 0.05
"""Seconds of work that do not have to queue behind batches."""
SUGGESTING_BACKLOG = 0.2
"""With more seconds of short work than this waiting, a 404 goes without suggestions."""
SECONDS_PER_SUGGESTION = 0.005
LOAD_SECONDS = 15


class Dispatcher:
    """What the routes of one worker share."""

    def __init__(self, settings: Settings, copies: Path) -> None:
        self.catalog = Catalog(settings, copies)
        self.batcher = Batcher()
        self._short = Queue(settings.max_queue)
        self._long = Queue(settings.max_queue)
        self._max_requests = settings.max_requests
        self._store_reads = StoreReads(settings.max_requests)
        self.histories = Histories(self.catalog, self._store_reads)

    async def model(self, reference: str | None) -> Model:
        """The model that a request names."""
        artifact = await self._artifact(reference)
        artifact.manifest.expect(Model.kind)
        return cast(Model, artifact)

    async def collection(self, reference: str | None) -> Collection:
        """The collection that a request names."""
        artifact = await self._artifact(reference)
        artifact.manifest.expect(Collection.kind)
        return cast(Collection, artifact)

    async def _artifact(self, reference: str | None) -> Artifact:
        """Only a version that is not loaded waits on the store."""
        held = self.catalog.held(reference)
        if held:
            return held
        label = str(reference)
        return await self._from_store(label, partial(self.catalog.load_pinned, label))

    async def manifest(self, reference: str) -> Manifest:
        """As `model`, but without loading a version."""
        held = self.catalog.held(reference)
        if held:
            return held.manifest

        def read() -> Manifest:
            return self.catalog.store.source_of(reference).manifest(reference)

        return await self._from_store(f"the manifest of {reference}", read)

    async def stored(self) -> list[Manifest]:
        """Every version in the store, of names that are live or not."""
        store = self.catalog.store

        def read() -> list[Manifest]:
            return [manifest for name in store.names() for manifest in store.manifests(name)]

        return await self._from_store("the list of versions", read)

    async def run(self, work: Callable[[], Result], seconds: float) -> Result:
        """Do work of about that length at once, or in the queue that suits it."""
        if seconds <= INSTANT:
            return work()
        if self._short.jobs + self._long.jobs >= self._max_requests:
            raise Overloaded
        queue = self._short if seconds <= SHORT else self._long
        return await queue.run(work, seconds)

    async def suggest(self, error: UnknownWord) -> UnknownWord:
        """The error with its suggestions found, or without any if the worker is too busy to look."""
        if self._short.seconds < SUGGESTING_BACKLOG:
            seconds = SECONDS_PER_SUGGESTION * min(len(error.words), SUGGESTED_WORDS)
            with suppress(Overloaded):
                await self._short.run(lambda: error.suggestions, seconds)
                return error
        return UnknownWord(error.words, error.model, lambda word: [])

    async def _from_store(self, key: str, read: Callable[[], Result]) -> Result:
        try:
            return await self._store_reads.run(key, read, LOAD_SECONDS)
        except TimeoutError:
            raise Unavailable(f"The server is still waiting for the store to give it {key}. Try again.") from None
