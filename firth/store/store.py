"""`Store`: publish, load and look after the models in a folder or bucket."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from firth.collection import Artifact, Collection
from firth.errors import DamagedArtifact, InvalidInput, Unavailable, UnknownModel
from firth.io.folder import open_folder
from firth.io.locations import Location, storage_errors
from firth.manifest import Manifest
from firth.model import Model
from firth.search.fields import Columns, Fields
from firth.store import annotating, artifact, audit, deleting, publishing
from firth.store.layout import Layout
from firth.store.publishing import Publication
from firth.store.references import check_name, parse_reference
from firth.store.rescue import rescue

if TYPE_CHECKING:
    from firth.store.copies import Copies

log = logging.getLogger("firth")

Kind = TypeVar("Kind", Model, Collection)

STARTER = Path(__file__).parent.parent / "starter"


class Store:
    """The store at `location`, else at `FIRTH_STORE`, else in `./artifacts`.

    >>> store = firth.Store("artifacts")
    >>> store.publish("mine", model).version
    1
    >>> store.load("mine")

    With `starter`, the packaged model answers while nothing is live; by default it does if nobody named the
    store. A folder's files are mapped where they lie, unless `copies` says where to copy them first.
    """

    def __init__(
        self, location: Location | None = None, *, starter: bool = False, copies: "Copies | None" = None
    ) -> None:
        location = location or os.environ.get("FIRTH_STORE")
        self.folder = open_folder(location or "artifacts")
        self._layout = Layout(self.folder)
        self._welcomes_starter = starter or not location
        self._copies = copies

    def __str__(self) -> str:
        return str(self.folder)

    # Reading

    def names(self) -> list[str]:
        """The models that have a version, live or not."""
        return self._layout.names()

    def versions(self, name: str) -> list[int]:
        """A model's version numbers, oldest first."""
        return self._layout.versions(name)

    def live(self, name: str) -> int | None:
        """The number of a model's live version."""
        return self._layout.live(name)

    def default(self) -> str | None:
        """The model that answers when none is named."""
        return self._layout.default()

    def manifest(self, reference: str | None = None) -> Manifest:
        """The manifest of `NAME`, of `NAME@3`, or of the default model."""
        return self._layout.manifest(reference)

    def manifests(self, name: str) -> list[Manifest]:
        """The manifest of every version that can be read, oldest first."""
        found = []
        for version in self._layout.started(name):
            with suppress(DamagedArtifact):
                found.append(self._layout.manifest_of(name, version))
        return [manifest for manifest in found if manifest]

    @overload
    def load(self, reference: str | None = None) -> Any: ...
    @overload
    def load(self, reference: str | None, kind: type[Kind]) -> Kind: ...
    def load(self, reference: str | None = None, kind: type[Any] | None = None) -> Any:
        """Open `NAME`, `NAME@3` or the default model, with its checksums verified. `kind` insists on a class."""
        while True:
            manifest = self.manifest(reference)
            if kind:
                manifest.expect(kind.kind)
            with suppress(UnknownModel):  # it was deleted meanwhile, and another version may be live now
                return artifact.read(manifest, partial(self._fetch, manifest))

    def source_of(self, reference: str | None) -> "Store":
        """The store that answers for a model: this one, or the packaged one that holds the starter.

        The starter answers to its name and number unless this store has ever used them. It also answers
        for the default model, if it is welcome and nothing here is live.
        """
        if reference is None:
            packaged = self._welcomes_starter and not self.default() and not self._layout.live_names()
        elif parse_reference(reference) == ("starter", 1):
            packaged = 1 not in self._layout.taken("starter")
        else:
            packaged = reference == "starter" and not self._layout.taken("starter")
        return Store(STARTER) if packaged else self

    def audit(self, references: Sequence[str] = ()) -> dict[str, str | None]:
        """What is wrong with each version, or None. A bare name covers all its versions, and its pointer."""
        return audit.audit(self._layout, [references] if isinstance(references, str) else references)

    # Writing

    def publish(
        self,
        name: str,
        model: Artifact,
        promote: bool | None = None,
        dtype: Literal["float32", "float16"] | None = None,
    ) -> Publication:
        """Store a new version. By default it goes live unless it looks like a mistake.

        A model without fields gets those of the live version.
        If the store cannot take the model, it is saved on this machine, and the error says how to publish it.
        """
        check_name(name)
        if not isinstance(model, Artifact):
            raise InvalidInput(f"publish takes a name and a Model or Collection, not a {type(model).__name__}.")
        _check_promote(promote)
        if dtype not in (None, "float32", "float16"):
            raise InvalidInput(f"dtype must be 'float32' or 'float16', not {dtype!r}.")
        return self._add(name, artifact.prepare(model, dtype), promote)

    def annotate(
        self, reference: str, ids: Iterable[str | int], fields: Fields | Columns, promote: bool | None = None
    ) -> Publication:
        """Store `NAME` or `NAME@3` again as the next version, with the same vectors and index, and these fields.

        >>> store.annotate("shop", ["tea", "jam"], {"price": [4.5, 3]})
        """
        _check_promote(promote)
        parent = self.source_of(reference).load(reference, Model)
        return self._add(str(parent.name), annotating.annotated_child(parent, ids, fields), promote)

    def _add(self, name: str, model: Artifact, promote: bool | None) -> Publication:
        try:
            self.check_publishable(name, model.kind)
            if isinstance(model, Model):
                model = annotating.with_live_fields(model, self._layout, name, self._fetch)
            manifest = publishing.add_version(self._layout, name, model)
        except (Unavailable, FileNotFoundError) as error:
            raise Unavailable(f"{error} {rescue(model, name, self.folder, promote)}") from None
        if promote is not None and not promote:
            return Publication(*manifest.identity, live=False)
        try:
            return publishing.offer(self._layout, manifest, force=bool(promote))
        except Unavailable as error:
            remedy = f"{manifest.label} is stored. Make it live with: firth promote {manifest.label}"
            raise Unavailable(f"{error} {remedy}") from None

    def check_publishable(self, name: str, kind: str) -> None:
        """Raise what would keep a "model" or a "collection" from being published under this name."""
        self.folder.check_writable()
        publishing.check_kind(self._layout, name, kind)

    def promote(self, reference: str, default: bool = False) -> Publication:
        """Make a version live, forwards or backwards, once its files have been verified."""
        if default not in (True, False):
            raise InvalidInput(f"default must be True or False, not {default!r}.")
        manifest = self.manifest(reference)
        with self._unless_deleted(manifest):
            audit.verify(self._layout, manifest, artifact.serving_files(manifest))
        publishing.warn_of_older_fields(self._layout, manifest)
        with self.folder.lock() as lease:
            return publishing.go_live(self._layout, lease, *manifest.identity, default)

    def prune(self, name: str, keep: int) -> list[int]:
        """Delete all but the live version and the newest `keep`, and return the numbers that went.

        Unless `keep` is 0 or 1, the version that was live before this one stays as well.
        """
        if not isinstance(keep, Integral) or keep < 0:
            raise InvalidInput(f"--keep must be at least 0, and a whole number, not {keep!r}.")
        return deleting.prune(self._layout, name, keep)

    def delete(self, reference: str) -> list[int]:
        """Delete a whole model, or one version that is not live, and return the numbers that went.

        They stay taken, so that `NAME@N` never means two things.
        """
        name, version = parse_reference(reference)
        if version is None:
            return deleting.delete_model(self._layout, name)
        deleting.delete_version(self._layout, name, version)
        return [version]

    # Fetching files

    @contextmanager
    def _fetch(self, manifest: Manifest, files: list[str]) -> Iterator[Path]:
        """Lend a folder on this machine that holds the named files, verified."""
        with self._unless_deleted(manifest), self._on_this_machine(manifest, files) as folder:
            yield folder

    def _on_this_machine(self, manifest: Manifest, files: list[str]) -> AbstractContextManager[Path]:
        if not self.folder.is_local:
            from firth.store.copies import Copies

            return Copies.of_downloads().lend(self.folder, manifest, files)
        return self._copies.lend(self.folder, manifest, files) if self._copies else self._in_place(manifest, files)

    @contextmanager
    def _in_place(self, manifest: Manifest, files: list[str]) -> Iterator[Path]:
        audit.verify(self._layout, manifest, files)
        with storage_errors(self.folder.location):
            yield Path(self.folder.path(f"{manifest.name}/{manifest.version}"))

    @contextmanager
    def _unless_deleted(self, manifest: Manifest) -> Iterator[None]:
        """Files that have gone with their version are not damage."""
        try:
            yield
        except (DamagedArtifact, FileNotFoundError):
            if self._layout.manifest_of(*manifest.identity) != manifest:
                raise UnknownModel(f"{manifest.label} has been deleted from the store {self}.") from None
            raise


def _check_promote(promote: object) -> None:
    if promote not in (None, True, False):
        raise InvalidInput(f"promote must be True, False or None, not {promote!r}.")


@overload
def load(model: str | None = None, store: Location | None = None) -> Any: ...
@overload
def load(model: str | None, store: Location | None, kind: type[Kind]) -> Kind: ...
def load(model: str | None = None, store: Location | None = None, kind: type[Any] | None = None) -> Any:
    """Open `NAME`, `NAME@3` or the store's default model, with its checksums verified.

    It is a `Model` or a `Collection`, and `kind` insists on one of the two.

    >>> firth.load("starter").neighbors("sweden", k=1)
    [Neighbor(word='denmark', score=0.9200817)]
    """
    own = Store(store)
    source = own.source_of(model)
    if model is None and source is not own:
        log.info("No model is live in the store %s, so the packaged starter model answers.", own)
    return source.load(model, kind) if kind else source.load(model)
