"""The live versions at one moment, and how to read them from the store."""

import logging
from dataclasses import dataclass, field

from app.serving import metrics
from app.serving.loader import Loader
from app.serving.pinned import Pinned
from firth import Store
from firth.collection import Artifact
from firth.errors import FirthError, Unavailable
from firth.manifest import Manifest
from firth.store.layout import DEFAULT, Layout

log = logging.getLogger("firth")


@dataclass(frozen=True)
class Snapshot:
    """Replaced whole, never changed, so that a request sees one consistent set of versions."""

    models: dict[str, Artifact] = field(default_factory=dict)
    default: str | None = None
    problems: dict[str, FirthError] = field(default_factory=dict)
    """Why a name's live version is not the one being served."""
    is_starter: bool = False


class SnapshotReader:
    """Makes each snapshot from the one before, and loads only the versions that are not held already."""

    def __init__(self, store: Store, loader: Loader, pinned: Pinned) -> None:
        self._store = store
        self._loader = loader
        self._pinned = pinned
        self._store_has_served = False

    def read(self, layout: Layout, before: Snapshot) -> Snapshot:
        """What to serve now. Raises a `FirthError` if the store cannot be read."""
        entries = layout.entries()
        if not entries and self._store_has_served:
            raise Unavailable(f"The store {self._store} is empty or has gone away.")
        names = [entry for entry in entries if entry != DEFAULT]
        starter = {name: model for name, model in before.models.items() if before.is_starter and name == before.default}
        served = {name: model for name, model in before.models.items() if name not in starter}
        models, problems = self._live_versions(layout, names, served)
        default = layout.default() if DEFAULT in entries else None
        if default and default not in models and default not in problems:
            problems[default] = layout.lost_default(default)

        if before.is_starter and default not in models:  # never trade the starter for nothing
            return Snapshot(models | starter, before.default, problems, is_starter=True)
        if not (models or problems or self._store_has_served) and (packaged := self._starter()):
            return packaged
        if default not in models and before.default in models:
            default = before.default
        self._store_has_served |= bool(models)
        return Snapshot(models, default, problems)

    def _live_versions(
        self, layout: Layout, names: list[str], served: dict[str, Artifact]
    ) -> tuple[dict[str, Artifact], dict[str, FirthError]]:
        """Each name's model and each name's problem. A name with a problem keeps what was `served`."""
        models: dict[str, Artifact] = {}
        problems: dict[str, FirthError] = {}
        for name in names:
            manifest = None
            try:
                manifest = layout.live_manifest(name)
                if manifest:
                    models[name] = self._model(manifest, served.get(name))
            except FirthError as error:
                if isinstance(error, Unavailable) and manifest is None:
                    raise  # the other names would each wait as long
                problems[name] = error
                if name in served:
                    models[name] = served[name]
        return models, problems

    def _model(self, manifest: Manifest, served: Artifact | None) -> Artifact:
        for held in (served, self._pinned.get(manifest.label)):
            if held and held.manifest == manifest:
                return held
        return self._loader.load(self._store, manifest)

    def _starter(self) -> Snapshot | None:
        source = self._store.source_of(None)
        if source is self._store:
            return None
        log.warning("No model is live in the store %s, so the packaged starter model answers.", self._store)
        model = self._loader.load(source, source.manifest())
        return Snapshot({str(model.name): model}, model.name, is_starter=True)


def announce_changes(before: Snapshot, after: Snapshot) -> None:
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
