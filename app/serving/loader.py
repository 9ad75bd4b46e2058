"""Get a stored version ready for requests."""

import logging
from threading import Lock

from cachetools import TTLCache

from app.serving import metrics
from firth.collection import Artifact, Collection
from firth.errors import DamagedArtifact, FirthError
from firth.manifest import Manifest
from firth.store.store import Store

log = logging.getLogger("firth")

RETRY_SECONDS = 10


class Loader:
    """Remembers damaged versions for a while, so that they are not read again at every poll or request."""

    def __init__(self) -> None:
        self._damage: TTLCache[str, str] = TTLCache(maxsize=1000, ttl=RETRY_SECONDS)
        self._lock = Lock()

    def load(self, store: Store, manifest: Manifest) -> Artifact:
        """The version, verified, and with the tables built that its first queries would wait for."""
        with self._lock:
            damage = self._damage.get(manifest.checksum)
        if damage:
            raise DamagedArtifact(damage)
        try:
            model: Artifact = store.load(manifest.label)
            _load_predictor(model)
        except FirthError as failure:
            metrics.LOAD_FAILURES.labels(manifest.name).inc()
            if isinstance(failure, DamagedArtifact):
                with self._lock:
                    self._damage[manifest.checksum] = str(failure)
            raise
        _warm(model)
        return model


def _warm(artifact: Artifact) -> None:
    if isinstance(artifact, Collection):
        artifact.search(artifact.model.words[0] + " " + artifact.terms[0])
    else:
        artifact.neighbors_of(artifact.words[:1])
        artifact.embed([""])


def _load_predictor(artifact: Artifact) -> None:
    """Fetch what predictions need, so that none waits on the store. Damage there fails only them."""
    if not isinstance(artifact, Collection) and artifact.predictor.is_able:
        try:
            artifact.predictor.load()
        except DamagedArtifact as damage:
            log.warning("%s It is served without predictions.", damage)
