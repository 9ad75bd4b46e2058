"""`Release`: check first, then train, align, evaluate and publish, as the command line does."""

import logging
from dataclasses import asdict, dataclass, replace
from typing import Any

import firth
from firth import checks
from firth.collection import Artifact, Collection
from firth.errors import DamagedArtifact, InvalidInput, UnknownModel, WrongKind
from firth.io.locations import Location
from firth.manifest import Manifest, Record
from firth.model import Model
from firth.store.publishing import Publication
from firth.store.references import check_name, parse_reference
from firth.store.store import Store
from trainer.corpus.corpus import Corpus, Paths
from trainer.evaluation.files import Form
from trainer.evaluation.run import read_test
from trainer.methods.defaults import choose_dimensions
from trainer.refining.teacher.loading import in_store
from trainer.refining.teacher.teacher import Given
from trainer.runtime.progress import Report
from trainer.settings import Aligning, Method, Publishing, Word2Vec
from trainer.updates.alignment import align

log = logging.getLogger("firth")


@dataclass(frozen=True, kw_only=True)
class Released(Publication):
    """A publication, with the model's size and the scores that were measured for it."""

    words: int
    dimensions: int
    scores: list[Record]
    documents: int | None = None


class Release:
    """The next version of the model `name`. The options are the fields of `settings.Publishing`.

        release = trainer.Release("news", evaluate=["similarity.tsv"])
        model = release.train("news.txt", trainer.GloVe())
        release.publish(model).live

    The name, the evaluation files and the store are checked at once, so that a mistake cannot cost a run.
    """

    def __init__(self, name: str, store: Location | None = None, **options: Any) -> None:
        self.name = name
        self.options = Publishing(**options)
        self.store = Store(store)
        self._location = store
        check_name(name)
        form = Form.of(self.options.evaluate_encoding, self.options.evaluate_columns, flags="--evaluate-")
        self._tests = [read_test(path, form) for path in self.options.evaluate]
        self.store.folder.check_writable()

    def train(
        self,
        corpus: Corpus | Paths,
        settings: Method | None = None,
        *,
        teacher: Given | None = None,
        teacher_tokens: int | None = None,
        align_to: str | None = None,
        no_align: bool = False,
        progress: Report | None = None,
        scheduler: str | None = None,
        scratch: Location | None = None,
    ) -> Model:
        """As `trainer.train`, and then rotate the model onto the live version, if there is one that fits.

        `align_to` names another model, which must fit. Either is loaded before training, so that a
        store that fails meanwhile cannot cost the run. `model.manifest.alignment` says what was done.
        """
        # These load Numba, which a release that only publishes does not need.
        from trainer.methods.registry import check_settings
        from trainer.pipeline import train

        settings = settings or Word2Vec()
        check_settings(settings)
        self.store.check_publishable(self.name, Model.kind)
        aligning = Aligning(align_to=align_to, no_align=no_align)
        named = self._named_target(aligning.align_to, settings, teacher is not None) if aligning.align_to else None
        if named and teacher is None:
            settings = replace(settings, dimensions=named.dimensions)
        live = None if named or aligning.no_align else self._live_version()

        model = train(
            corpus,
            settings,
            teacher=None if teacher is None else in_store(teacher, self._location),
            teacher_tokens=teacher_tokens,
            live_dimensions=live.dimensions if live else self._live_dimensions(),
            progress=progress,
            scheduler=scheduler,
            scratch=scratch,
        )
        if named and named.dimensions == model.dimensions:  # they differ if the teacher was set aside
            return _aligned(model, named)
        target = named or live
        return _aligned_if_possible(model, target) if target else model

    def publish(self, model: Artifact) -> Released:
        """Record the model's scores in its manifest, and store it as `Store.publish` does. It is not rotated."""
        if not isinstance(model, Artifact):
            raise checks.refusal("model", "a Model or a Collection", model)
        scores = self._scores(model)
        if scores:
            model = model.replace(manifest=replace(model.manifest, scores=scores))
        publication = self.store.publish(self.name, model, self.options.promote, self.options.dtype)
        words, documents = (len(model.model), len(model)) if isinstance(model, Collection) else (len(model), None)
        return Released(
            **asdict(publication), words=words, dimensions=model.dimensions, scores=scores, documents=documents
        )

    def model_to_index_with(self, reference: str | None = None) -> Model:
        """The model that is named; or else the live version of the collection's last one, or its copy of that."""
        if reference or not self.store.live(self.name):
            model = firth.load(reference, self._location, Model)
        else:
            last = firth.load(self.name, self._location, Collection)
            model = self._successor_of(last) or _own_model(last)
        log.info("Embedding with %s.", model.manifest.label)
        return model

    def _successor_of(self, collection: Collection) -> Model | None:
        name = (collection.manifest.indexed_with or "").partition("@")[0]
        try:
            return firth.load(name, self._location, Model) if name else None
        except (UnknownModel, WrongKind):
            return None

    def _named_target(self, reference: str, settings: Method, taught: bool) -> Model:
        """It must have the dimensions that were asked for, or else those that its own words would be given."""
        target = firth.load(reference, self._location, Model)
        dimensions = choose_dimensions(settings, len(target), target.tokenizer, target.dimensions, taught).final
        if target.dimensions != dimensions:
            raise InvalidInput(f"--align-to {reference} has {target.dimensions} dimensions, not {dimensions}.")
        return target

    def _live_dimensions(self) -> int | None:
        try:
            return self.store.manifest(self.name).dimensions
        except (UnknownModel, DamagedArtifact):
            return None

    def _live_version(self) -> Model | None:
        try:
            return self.store.load(self.name, Model)
        except UnknownModel:
            return None
        except DamagedArtifact as error:
            log.info("Not aligned: %s", error)
            return None

    def _scores(self, model: Artifact) -> list[Record]:
        scores = [score for test in self._tests for score in test.run([model])]
        for score in scores:
            value = "no score" if score.score is None else f"{score.score:.4f}"
            log.info("%s: %s on %s of %s.", score.file, value, f"{score.covered:,}", f"{score.total:,}")
        return [score.record() for score in scores]


def _own_model(collection: Collection) -> Model:
    """The collection's copy of its model, under the name that it had."""
    known = collection.manifest
    name, version = parse_reference(known.indexed_with) if known.indexed_with else (None, None)
    manifest = Manifest(known.method, teacher=known.teacher, credit=known.credit, name=name, version=version)
    return collection.model.replace(manifest=manifest)


def _aligned(model: Model, target: Model) -> Model:
    model = align(model, target)
    record = model.manifest.alignment or {}
    words = f"{record['words']:,}"
    log.info("Aligned to %s, with a mean cosine of %.2f on %s words.", record["target"], record["fit"], words)
    return model


def _aligned_if_possible(model: Model, target: Model) -> Model:
    try:
        return _aligned(model, target)
    except InvalidInput as error:
        log.info("Not aligned: %s", error)
        return model
