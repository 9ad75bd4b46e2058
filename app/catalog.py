"""The models that a worker holds: every live version, kept current, and pinned ones on demand."""

import logging
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from threading import Event, Lock

import numpy as np

from app import metrics
from app.settings import Settings
from firth.artifact import serving_files
from firth.errors import DamagedArtifact, FirthError, InvalidInput, Unavailable, UnknownModel, listed
from firth.manifest import Manifest
from firth.model import Model
from firth.store import Store, holder, parse_reference

log = logging.getLogger("firth")

RETRY_SECONDS = 10
MOST_PINNED = 32


class NotReady(Unavailable):
    code = "not_ready"


@dataclass(frozen=True)
class Snapshot:
    """Replaced whole, never changed, so that a request sees one consistent set of versions."""

    models: dict[str, Model] = field(default_factory=dict)
    default: str | None = None
    generation: int = 0


class Catalog:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._store, self._has_served_own = Store(settings.store), False
        self.now = Snapshot()
        self._pinned: OrderedDict[tuple[str | None, int | None], Model] = OrderedDict()
        self._asked_for: set[tuple[str, int | None]] = set()
        self._loading, self._pinning = Lock(), Lock()
        self._refused: dict[str, tuple[Manifest, float, FirthError]] = {}
        self._problems: dict[str | None, FirthError] = {}

    def held(self, reference: str | None) -> Model | None:
        """The model, or None if it is a pinned version that `load_pinned` must fetch."""
        now = self.now
        if model := now.models.get(reference or now.default or ""):
            return model
        if not reference:
            raise NotReady(str(self._problems.get(now.default) or "No model is live yet. Train or import one."))
        name, version = parse_reference(reference)
        if version is None:
            if name in self._problems:
                raise Unavailable(str(self._problems[name]))
            raise UnknownModel(f"No model {name!r} is live. The server has: {listed(list(now.models)) or 'none'}.")
        if (model := now.models.get(name)) and model.version == version:
            self._asked_for.add((name, version))
            return model
        with self._pinning:
            if model := self._pinned.get((name, version)):
                self._pinned.move_to_end((name, version))
        return model

    def store_of(self, reference: str) -> Store:
        return holder(self._store, reference) if self._settings.starter or not self._store.is_named else self._store

    def load_pinned(self, reference: str) -> Model:
        with self._loading:
            if model := self.held(reference):
                return model
            manifest = (store := self.store_of(reference)).manifest(reference)
            if _megabytes(manifest) > self._settings.pinned_mb:
                raise InvalidInput(f"{reference} is not live, and is larger than FIRTH_PINNED_MB allows.")
            self._pin(model := self._load(store, manifest))
            return model

    def watch(self, stop: Event) -> None:
        while not stop.wait(self._settings.poll_seconds):
            try:
                self.refresh()
            except Exception:
                log.exception("Could not refresh the models.")

    def refresh(self, strict: bool = False) -> None:
        """Switch to each version that has gone live. Whatever goes wrong, what was served stays served."""
        problems: dict[str | None, FirthError] = {}
        try:
            self._refresh(problems)
        except FirthError as error:
            problems[None] = error
        if strict and (fatal := problems.get(None) or problems.get(self.now.default)):
            raise fatal
        for name, problem in problems.items():
            if str(problem) != str(self._problems.get(name)):
                log.error("%s What was being served still is.", problem)
        if None in self._problems and None not in problems:
            log.info("The store can be read again.")
        self._problems = problems
        metrics.STORE_UP.set(None not in problems)

    def _refresh(self, problems: dict[str | None, FirthError]) -> None:
        before = self.now
        store = self._store if self._has_served_own else self._store.or_starter(always=self._settings.starter)
        if not (names := store.live_names()) and before.models:
            raise Unavailable(f"The store {store} is empty or has gone away.")
        models, default = {}, store.default() or before.default
        for name in names:
            try:
                models[name] = self._current(store, name)
                metrics.VERSION.labels(name).set(models[name].version or 0)
            except FirthError as error:
                problems[name] = error
                if name in before.models:
                    models[name] = before.models[name]
            metrics.STALE.labels(name).set(name in problems)
        if default not in models and before.default in before.models:  # never trade a model for none
            default = before.default
            models[default] = models.get(default) or before.models[default]
        if (models, default) != (before.models, before.default):
            self.now = Snapshot(models, default, before.generation + 1)
        for name, old in before.models.items():
            if name in models and models[name].version != old.version and (name, old.version) in self._asked_for:
                self._asked_for.discard((name, old.version))
                self._pin(old)  # so that the clients that pinned it carry on, even if it is pruned

    def _current(self, store: Store, name: str) -> Model:
        manifest, served = store.manifest(name), self.now.models.get(name)
        if served and served.manifest == manifest:
            return served
        with self._pinning:
            pinned = self._pinned.pop((name, manifest.version), None)
        model = pinned if pinned and pinned.manifest == manifest else self._load(store, manifest)
        if store is self._store:
            self._has_served_own = True
        else:
            log.warning("The store %s is empty, so the packaged starter model answers.", self._store)
        log.info("Serving %s.", manifest.label)
        return model

    def _load(self, store: Store, manifest: Manifest) -> Model:
        """Verify and warm a version. A damaged one is not read again at every poll."""
        refused, when, error = self._refused.get(manifest.label, (None, 0, None))
        if error and refused == manifest and time.monotonic() - when < RETRY_SECONDS:
            raise error.with_traceback(None)
        try:
            model = store.load(manifest.label)
        except FirthError as failure:
            metrics.LOAD_FAILURES.labels(manifest.name).inc()
            if isinstance(failure, DamagedArtifact):
                self._refused[manifest.label] = manifest, time.monotonic(), failure
            raise
        model.neighbors_of_vectors(np.ones((1, model.dimensions)))
        if model.phrases:  # their table takes a while to build
            model.embed([""])
        return model

    def _pin(self, model: Model) -> None:
        if _megabytes(model.manifest) > self._settings.pinned_mb:
            return
        with self._pinning:
            self._pinned[model.name, model.version] = model
            held = self._pinned.values()
            while len(held) > MOST_PINNED or sum(_megabytes(m.manifest) for m in held) > self._settings.pinned_mb:
                self._pinned.popitem(last=False)


def _megabytes(manifest: Manifest) -> float:
    return sum(manifest.files[name]["size"] for name in serving_files(manifest)) / 1e6
