"""Remove versions and models. A number is never freed, and a live version never goes."""

import time
from contextlib import suppress

from firth.errors import DamagedArtifact, InvalidInput
from firth.store.layout import DEFAULT, Layout, claim_path, live_path, manifest_path
from firth.store.publishing import mismatch

UNFINISHED_SECONDS = 24 * 3600
"""A version that still has no manifest after this long was left by a killed publisher."""


def prune(layout: Layout, name: str, keep: int) -> list[int]:
    """Delete all but the live version and the newest `keep`. From two up, the one to roll back to stays too."""
    versions = layout.versions(name)
    unfinished = sorted(set(layout.started(name)) - set(versions))
    if not versions and not unfinished:
        raise layout.unknown(name, None)
    old = versions[: max(len(versions) - keep, 0)]
    removed = [version for version in old if _discard(layout, name, version, spare_previous=keep > 1)]
    for version in unfinished:
        claimed = layout.folder.modified(claim_path(name, version))
        if claimed and time.time() - claimed > UNFINISHED_SECONDS:
            _discard(layout, name, version, spare_finished=True)
    return removed


def delete_version(layout: Layout, name: str, version: int) -> None:
    """Delete one version that is not live."""
    if not layout.exists(name, version):
        raise layout.unknown(name, version)
    if not _discard(layout, name, version):
        raise InvalidInput(f"{name}@{version} is live. Promote another version first, or delete {name} as a whole.")


def delete_model(layout: Layout, name: str) -> list[int]:
    """Take a model out of service, and delete every version of it."""
    versions = layout.versions(name)
    started = layout.started(name)
    if not (started or name in layout.live_names() or _is_default(layout, name)):
        raise layout.unknown(name, None)
    with layout.folder.lock() as lease:
        if _is_default(layout, name):
            lease.remove(DEFAULT)
        lease.remove(live_path(name))
    gone = [version for version in started if _discard(layout, name, version)]
    return [version for version in gone if version in versions]


def _is_default(layout: Layout, name: str) -> bool:
    with suppress(DamagedArtifact):
        return layout.default() == name
    return False


def _discard(
    layout: Layout, name: str, version: int, spare_previous: bool = False, spare_finished: bool = False
) -> bool:
    """Delete a version unless it is needed, and say whether it went.

    Under the lock, one step makes sure that it can never go live. Its files can then be removed at any pace.
    """
    claim = claim_path(name, version)
    with layout.folder.lock() as lease:
        finished = layout.exists(name, version)
        if version == layout.live(name) or (spare_finished and finished):
            return False
        if spare_previous and version == _previous(layout, name):
            return False
        if not finished or layout.folder.read(claim) is None:  # a folder that was copied in may lack its claims
            lease.put(claim, b"")
        if finished:
            lease.remove(manifest_path(name, version))
    layout.folder.remove(f"{name}/{version}")
    return True


def _previous(layout: Layout, name: str) -> int | None:
    """The version that was live before this one. Where no history says, the last that could have been."""
    live = layout.live(name)
    for version in reversed(layout.history(name)):
        if version != live and layout.exists(name, version):
            return version
    for version in reversed(layout.versions(name)):
        with suppress(DamagedArtifact):
            if live and version < live and not mismatch(layout.manifest(f"{name}@{version}"), layout.manifest(name)):
                return version
    return None
