"""Add a version to a store, and make one live."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace

from firth.collection import Artifact
from firth.errors import DamagedArtifact, FirthError, Unavailable, UnknownModel, WrongKind, listed
from firth.io.folder import Lease
from firth.manifest import Manifest
from firth.store import artifact
from firth.store.layout import DEFAULT, Layout, claim_path, history_path, live_path, manifest_path

log = logging.getLogger("firth")

REMEMBERED = 100
"""How many formerly live versions the history lists."""


@dataclass(frozen=True)
class Publication:
    """A version that was stored or promoted. As a string, it is `NAME@N`."""

    name: str
    version: int
    live: bool
    held_back: str | None = None
    """Why the version was stored but not made live, if that is worth a look."""

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


def add_version(layout: Layout, name: str, model: Artifact) -> Manifest:
    """Write a prepared model as the name's next version: whole, or not at all."""
    folder = layout.folder
    version = _claim_number(layout, name, model.manifest.parent)
    try:
        written = artifact.write(model, lambda file: folder.create(f"{name}/{version}/{file}"))
        manifest = replace(written, name=name, version=version)
        with folder.lock() as lease:
            if not folder.read(claim_path(name, version)):
                raise Unavailable(f"{manifest.label} was deleted while it was being written.")
            lease.put(manifest_path(name, version), manifest.to_json())
    except BaseException:
        with suppress(FirthError):  # the failure that stopped the writing is the one to report
            if not layout.exists(name, version):
                folder.remove(f"{name}/{version}")
        raise
    return manifest


def _claim_number(layout: Layout, name: str, parent: str | None) -> int:
    taken = layout.taken(name)
    parent_name, _, parent_version = (parent or "").partition("@")
    if parent_name == name:  # the parent may lie in another store, as the starter does
        taken.add(int(parent_version))
    version = max(taken, default=0) + 1
    while not layout.folder.claim(claim_path(name, version)):
        version += 1
    return version


def offer(layout: Layout, new: Manifest, force: bool) -> Publication:
    """Make a new version live, unless a later one is, or it looks like a mistake and is not forced."""
    name, version = new.identity
    with layout.folder.lock() as lease:
        reason = None if force else _objection_to(layout, new)
        if reason:
            log.warning("%s is held back: %s.", new.label, reason)
            return Publication(name, version, live=False, held_back=reason)
        if (layout.live_if_readable(name) or 0) > version:
            return Publication(name, version, live=False)
        return go_live(layout, lease, name, version)


def _objection_to(layout: Layout, new: Manifest) -> str | None:
    try:
        live = layout.live_manifest(str(new.name))
    except DamagedArtifact:
        return None
    if live is None or live.version == new.version:
        return None
    if new.parent and new.parent.startswith(f"{new.name}@") and not _stands_for(layout, live, new.parent):
        return mismatch(new, live) or f"it updates {new.parent}, but {live.label} is live now"
    return mismatch(new, live)


def _stands_for(layout: Layout, live: Manifest, parent: str) -> bool:
    """Whether the live version is that parent, or only has other fields."""
    if parent == live.label or not live.fields:
        return parent == live.label
    with suppress(DamagedArtifact, UnknownModel):
        return layout.manifest(parent).files["vectors.npy"] == live.files["vectors.npy"]
    return False


def mismatch(new: Manifest, live: Manifest) -> str | None:
    """Why a version could not stand in for the live one, if it could not."""
    if new.kind != live.kind:
        return f"it is a {new.kind} and the live {live.label} is a {live.kind}"
    if new.documents and live.documents:
        return _collection_mismatch(new, live)
    if new.dimensions != live.dimensions:
        return f"it has {new.dimensions} dimensions and the live {live.label} has {live.dimensions}"
    if 2 * new.words < live.words:
        return f"it has {new.words:,} words, under half of the {live.words:,} in the live {live.label}"
    return None


def _collection_mismatch(new: Manifest, live: Manifest) -> str | None:
    assert new.documents and live.documents
    if 2 * new.documents < live.documents:
        return f"it has {new.documents:,} documents, under half of the {live.documents:,} in the live {live.label}"
    lost = [repr(name) for name in live.fields if name not in new.fields]
    if lost:
        return f"it does not --keep {listed(lost)}, as the live {live.label} does"
    if live.settings.get("id") and not new.settings.get("id"):
        return f"its ids are files and lines, and those of the live {live.label} are from --id {live.settings['id']}"
    return None


def warn_of_older_fields(layout: Layout, chosen: Manifest) -> None:
    """Fields belong to a version, so promoting an earlier one brings back its own."""
    with suppress(DamagedArtifact):
        live = layout.live_manifest(str(chosen.name))
        if not (live and live.fields and live.kind == "model" and live.identity > chosen.identity):
            return
        if live.files.get("fields.npy") != chosen.files.get("fields.npy"):
            message = "%s has the fields that it was stored with, not those of %s. Renew them with firth annotate."
            log.warning(message, chosen.label, live.label)


def check_kind(layout: Layout, name: str, kind: str) -> None:
    """Refuse a name whose live version is of the other kind."""
    with suppress(DamagedArtifact):
        live = layout.live_manifest(name)
        if live and live.kind != kind:
            raise WrongKind(f"{live.label} is a {live.kind}, so a {kind} cannot follow it. Choose another --name.")


def go_live(layout: Layout, lease: Lease, name: str, version: int, default: bool = False) -> Publication:
    """Move the live pointer. The first model to go live also becomes the default; a collection does not."""
    if not layout.exists(name, version):
        raise layout.unknown(name, version)
    outgoing = layout.live_if_readable(name)
    if outgoing and outgoing != version:
        history = [*layout.history(name), outgoing][-REMEMBERED:]
        lease.put(history_path(name), "".join(f"{number}\n" for number in history).encode())
    lease.put(live_path(name), f"{version}\n".encode())
    if default or (layout.folder.read(DEFAULT) is None and _is_model(layout, name, version)):
        lease.put(DEFAULT, f"{name}\n".encode())
    return Publication(name, version, live=True)


def _is_model(layout: Layout, name: str, version: int) -> bool:
    manifest = layout.manifest_of(name, version)
    return manifest is not None and manifest.kind == "model"
