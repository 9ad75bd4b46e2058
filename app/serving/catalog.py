"""The models that a worker holds: every live version, kept current, and pinned ones on demand."""

import logging
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Event, Lock

from app.serving import metrics
from app.serving.loader import Loader
from app.serving.pinned import Pinned
from app.serving.snapshot import Snapshot, SnapshotReader, announce_changes
from app.settings import Settings
from firth import Store
from firth.collection import Artifact
from firth.errors import DamagedArtifact, FirthError, InvalidInput, Unavailable, UnknownModel, listed
from firth.io.folder import open_folder
from firth.manifest import Manifest
from firth.store.copies import Copies
from firth.store.layout import Layout, no_default
from firth.store.references import parse_reference

log = logging.getLogger("firth")


class NotReady(Unavailable):
    """The worker has no default model to answer with."""

    code = "not_ready"


class Catalog:
    """Requests read `now` and `held`, which never touch the store. One thread polls it.

    A folder's versions are copied to `copies` first, so that nothing done to the store can reach mapped bytes.
    """

    def __init__(self, settings: Settings, copies: Path) -> None:
        self.now = Snapshot()
        self.generation = 0
        """Changes whenever an earlier answer may no longer be right."""
        self.outage: FirthError | None = None
        """Why the last poll of the store failed."""
        self._copies = Copies(copies)
        self.store = Store(settings.store, starter=settings.starter, copies=self._copies)
        self._poll_seconds = settings.poll_seconds
        self._polled = Layout(open_folder(self.store.folder.location, patient=False))
        self._loader = Loader()
        self._pinned = Pinned(settings.pinned_mb)
        self._snapshots = SnapshotReader(self.store, self._loader, self._pinned)
        self._pinning = Lock()
        self._asked_for: set[str] = set()
        """The live versions that clients have named by number."""
        self._generations = count(1)
        self._was_ready = False

    # For requests

    def held(self, reference: str | None) -> Artifact | None:
        """The model, or None if it is a pinned version that `load_pinned` must fetch."""
        now = self.now
        model = now.models.get(reference or now.default or "")
        if model:
            return model
        if not reference:
            raise no_default(list(now.models)) if now.models and not now.default else self._not_ready()
        name, version = parse_reference(reference)
        if version is None and name in now.problems:
            raise Unavailable(str(now.problems[name]))
        if version is None:
            raise UnknownModel(f"No model {name!r} is live. The server has: {listed(list(now.models)) or 'none'}.")
        live = now.models.get(name)
        if live and live.version == version:
            self._asked_for.add(reference)
            return live
        return self._pinned.get(reference)

    def check_ready(self) -> None:
        """A worker becomes ready with its default model. It then stays so while it serves any."""
        if not (self._was_ready and self.now.models):
            raise self._not_ready()

    def load_pinned(self, reference: str) -> Artifact:
        """Fetch a version that is not live. This waits on the store."""
        source = self.store.source_of(reference)
        manifest = source.manifest(reference)
        if not self._pinned.could_hold(manifest):
            raise InvalidInput(f"{reference} is not live, and is larger than FIRTH_PINNED_MB allows.")
        with self._pinning:  # one at a time, to bound the memory
            model = self._loader.load(source, manifest)
            self._pin(model)
        return model

    def _not_ready(self) -> NotReady:
        cause = self.now.problems.get(self.now.default or "") or self.outage
        return NotReady(str(cause or "No model is live yet. Train, import or promote one."))

    # Following the store

    def start(self, *, strict: bool) -> None:
        """Load the live versions. If `strict`, an unreadable store or a damaged default model is an error."""
        self._poll(Layout(self.store.folder))
        default = self.now.default
        if strict and self.outage:
            raise self.outage
        if strict and default in self.now.problems and self.store.folder.children(default):
            raise self.now.problems[default]

    def watch(self, stop: Event) -> None:
        """Poll the store until `stop` is set."""
        while not stop.wait(self._poll_seconds):
            try:
                self._poll(self._polled)
            except Exception:
                log.exception("Could not refresh the models.")

    def _poll(self, layout: Layout) -> None:
        """Follow what went live and what was deleted. Whatever goes wrong, what was served stays served."""
        outage = None
        try:
            self._switch_to(self._snapshots.read(layout, self.now))
            self._check_pinned(layout)
        except FirthError as error:
            outage = error
        self._set_outage(outage)
        held = [*self.now.models.values(), *self._pinned.models()]
        self._copies.release_all_but(model.manifest for model in held)

    def _set_outage(self, outage: FirthError | None) -> None:
        if outage and str(outage) != str(self.outage):
            log.error("%s%s", outage, " What was being served still is." if self.now.models else "")
        if self.outage and not outage:
            log.info("The store can be read again.")
        self.outage = outage
        metrics.STORE_UP.set(outage is None)

    def _switch_to(self, after: Snapshot) -> None:
        before = self.now
        self.now = after
        self._was_ready |= after.default in after.models or (bool(after.models) and not after.default)
        if (after.models, after.default) != (before.models, before.default):
            self._outdate_answers()
        for name, old in before.models.items():
            if after.models.get(name) is not old and old.manifest.label in self._asked_for:
                self._asked_for.discard(old.manifest.label)
                self._pin(old)  # so that the clients that name it carry on without a pause
        announce_changes(before, after)

    def _check_pinned(self, layout: Layout) -> None:
        """Let go of each pinned version that has been deleted, replaced or made live."""
        for model in self._pinned.models():
            with suppress(DamagedArtifact):  # the copy that is held was verified
                if self._stored(layout, model) != model.manifest or model in self.now.models.values():
                    self._pinned.remove(model)
                    self._outdate_answers()

    def _stored(self, layout: Layout, model: Artifact) -> Manifest | None:
        """What the store now has under a model's name and number. The starter has a store of its own."""
        stored = layout.manifest_of(*model.manifest.identity)
        if stored:
            return stored
        source = self.store.source_of(model.manifest.label)
        return None if source is self.store else source.manifest(model.manifest.label)

    def _pin(self, model: Artifact) -> None:
        if self._pinned.add(model):  # what it pushed out is no longer checked, so its answers must go
            self._outdate_answers()

    def _outdate_answers(self) -> None:
        self.generation = next(self._generations)
