"""The models that a worker holds: every live version, kept current, and pinned ones on demand."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from threading import Event, Lock

from app.serving import metrics
from app.serving.loader import Loader
from app.serving.pinned import Pinned
from app.settings import Settings
from firth.errors import DamagedArtifact, FirthError, InvalidInput, Unavailable, UnknownModel, listed
from firth.io.folder import open_folder
from firth.model import Model
from firth.store.copies import Copies
from firth.store.layout import DEFAULT, Layout, no_default
from firth.store.references import parse_reference
from firth.store.store import Store

log = logging.getLogger("firth")


class NotReady(Unavailable):
    code = "not_ready"


@dataclass(frozen=True)
class Snapshot:
    """Replaced whole, never changed, so that a request sees one consistent set of versions."""

    models: dict[str, Model] = field(default_factory=dict)
    default: str | None = None
    problems: dict[str, FirthError] = field(default_factory=dict)
    """Why a name's live version is not the one being served."""
    is_starter: bool = False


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
        self._pinning = Lock()
        self._asked_for: set[str] = set()
        """The live versions that clients have named by number."""
        self._generations = count(1)
        self._has_served_own = False
        self._was_ready = False

    # For requests

    def held(self, reference: str | None) -> Model | None:
        """The model, or None if it is a pinned version that `load_pinned` must fetch."""
        now = self.now
        if model := now.models.get(reference or now.default or ""):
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

    def load_pinned(self, reference: str) -> Model:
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

    def start(self, strict: bool) -> None:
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
            self._switch_to(self._read(layout))
            self._check_pinned(layout)
        except FirthError as error:
            outage = error
        if outage and str(outage) != str(self.outage):
            log.error("%s%s", outage, " What was being served still is." if self.now.models else "")
        if self.outage and not outage:
            log.info("The store can be read again.")
        self.outage = outage
        metrics.STORE_UP.set(outage is None)
        held = [*self.now.models.values(), *self._pinned.models()]
        self._copies.release_all_but(model.manifest for model in held)

    def _read(self, layout: Layout) -> Snapshot:
        before = self.now
        entries = layout.entries()
        if not entries and self._has_served_own:
            raise Unavailable(f"The store {self.store} is empty or has gone away.")
        models, problems = self._live_versions(layout, [entry for entry in entries if entry != DEFAULT])
        default = layout.default() if DEFAULT in entries else None
        if default and default not in models and default not in problems:
            problems[default] = layout.lost_default(default)
        if before.is_starter and default not in models:  # never trade the starter for nothing
            return Snapshot(before.models, before.default, problems, is_starter=True)
        if not (models or problems or self._has_served_own) and (starter := self._starter()):
            return starter
        if default not in models and before.default in models:
            default = before.default
        return Snapshot(models, default, problems)

    def _live_versions(self, layout: Layout, names: list[str]) -> tuple[dict[str, Model], dict[str, FirthError]]:
        served = {} if self.now.is_starter else self.now.models
        models: dict[str, Model] = {}
        problems: dict[str, FirthError] = {}
        for name in names:
            manifest = None
            try:
                manifest = layout.live_manifest(name)
                if manifest:
                    held = [served.get(name), self._pinned.get(manifest.label)]
                    same = [model for model in held if model and model.manifest == manifest]
                    models[name] = same[0] if same else self._loader.load(self.store, manifest)
            except FirthError as error:
                if isinstance(error, Unavailable) and manifest is None:
                    raise  # the other names would each wait as long
                problems[name] = error
                if name in served:
                    models[name] = served[name]
        return models, problems

    def _starter(self) -> Snapshot | None:
        source = self.store.source_of(None)
        if source is self.store:
            return None
        log.warning("No model is live in the store %s, so the packaged starter model answers.", self.store)
        model = self._loader.load(source, source.manifest())
        return Snapshot({str(model.name): model}, model.name, is_starter=True)

    def _switch_to(self, after: Snapshot) -> None:
        before = self.now
        self.now = after
        self._has_served_own |= bool(after.models) and not after.is_starter
        self._was_ready |= after.default in after.models or (bool(after.models) and not after.default)
        if (after.models, after.default) != (before.models, before.default):
            self.generation = next(self._generations)
        for name, old in before.models.items():
            if after.models.get(name) is not old and old.manifest.label in self._asked_for:
                self._asked_for.discard(old.manifest.label)
                self._pin(old)  # so that the clients that name it carry on without a pause
        _announce(before, after)

    def _check_pinned(self, layout: Layout) -> None:
        """Let go of each pinned version that has been deleted, replaced or made live."""
        for model in self._pinned.models():
            with suppress(DamagedArtifact):  # the copy that is held was verified
                stored = layout.manifest_of(*model.manifest.identity)
                if stored is None and (source := self.store.source_of(model.manifest.label)) is not self.store:
                    stored = source.manifest(model.manifest.label)
                if stored != model.manifest or model in self.now.models.values():
                    self._pinned.remove(model)
                    self.generation = next(self._generations)

    def _pin(self, model: Model) -> None:
        if self._pinned.add(model):  # what it pushed out is no longer checked, so its answers must go
            self.generation = next(self._generations)


def _announce(before: Snapshot, after: Snapshot) -> None:
    """Tell the log and the metrics what has changed."""
    for name in {*before.models, *before.problems, *after.models, *after.problems}:
        model = after.models.get(name)
        problem = after.problems.get(name)
        if model and model is not before.models.get(name):
            log.info("Serving %s.", model.manifest.label)
        if not model and name in before.models:
            log.info("No longer serving %s.", before.models[name].manifest.label)
        if problem and str(problem) != str(before.problems.get(name)):
            log.error("%s%s", problem, f" {model.manifest.label} is still being served." if model else "")
        metrics.VERSION.labels(name).set((model and model.version) or 0)
        metrics.STALE.labels(name).set(problem is not None)
