"""Check what a store holds against its checksums and pointers."""

from collections.abc import Iterable, Sequence
from functools import partial

from firth.errors import DamagedArtifact
from firth.manifest import Manifest
from firth.store import checksums
from firth.store.layout import DEFAULT, Layout
from firth.store.references import parse_reference


def verify(layout: Layout, manifest: Manifest, files: Iterable[str]) -> None:
    """Raise `DamagedArtifact` unless these files, in the store itself, match their checksums."""
    for file in files:
        check = partial(checksums.check, name=file, manifest=manifest)
        try:
            layout.folder.scan(f"{manifest.name}/{manifest.version}/{file}", check)
        except FileNotFoundError:
            raise checksums.missing(file, manifest) from None


def audit(layout: Layout, references: Sequence[str]) -> dict[str, str | None]:
    """What is wrong with each version, or None. A pointer is listed only if it is wrong."""
    problems: dict[str, str | None] = {}
    for reference in references or sorted({*layout.names(), *layout.live_names()}):
        for each in _covered_by(layout, reference):
            problems[each] = _problem(layout, each)
    if not references and (problem := _default_problem(layout)):
        problems[DEFAULT] = problem
    return problems


def _covered_by(layout: Layout, reference: str) -> list[str]:
    """A bare name covers all its versions, and itself if it leads to none of them."""
    name, version = parse_reference(reference)
    if version:
        return [reference]
    versions = layout.versions(name)
    pointer_is_lost = name in layout.live_names() and layout.live_if_readable(name) not in versions
    covered = [f"{name}@{number}" for number in versions]
    return [*covered, name] if pointer_is_lost or not versions else covered


def _problem(layout: Layout, reference: str) -> str | None:
    try:
        manifest = layout.manifest(reference)
        verify(layout, manifest, manifest.files)
    except DamagedArtifact as error:
        return str(error)
    return None


def _default_problem(layout: Layout) -> str | None:
    try:
        name = layout.default()
    except DamagedArtifact as error:
        return str(error)
    return str(layout.lost_default(name)) if name and name not in layout.live_names() else None
