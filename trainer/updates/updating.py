"""Add text to a model without starting again."""

import logging
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from firth.arrays import Floats, Mask, unit
from firth.errors import InvalidInput, listed
from firth.manifest import Manifest, Record, is_heeded
from firth.model import Model
from firth.prediction import TrainingState
from firth.text.pooling import carried_over, importance
from trainer.corpus import phrases
from trainer.corpus.corpus import Corpus, Paths
from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.token_ids import encode
from trainer.corpus.totals import Keep
from trainer.methods.fit import Checkpoint
from trainer.methods.registry import Resume, implementation_of
from trainer.refining.finish import finished_model
from trainer.runtime.progress import Report
from trainer.runtime.workspace import Workspace, workspace
from trainer.settings import METHODS, MIN_COUNT, Reading, Update
from trainer.updates.new_words import MOST_PENDING, ChildVocabulary, still_pending
from trainer.updates.placement import place

log = logging.getLogger("firth")


def update(model: Model, corpus: Corpus | Paths, *, progress: Report | None = None, **options: Any) -> Model:
    """A child of `model` that has also read `corpus`. The options are the fields of `settings.Update`.

        child = trainer.update(firth.load("news"), "today.txt", min_count=2)

    A method that can resume, as word2vec can, goes on training. Other models, and any with
    `new_words_only`, keep every old vector and place each new word from its contexts. An option
    holds for this update alone.
    """
    corpus = Corpus.of(corpus)
    settings = Update(**options)
    resume = None if settings.new_words_only else _way_to_resume(model)
    _check(corpus, settings, resumes=resume is not None)
    corpus = _read_like_parent(corpus, model)
    parent = _Parent.fetch(model)
    min_count = settings.min_count or parent.original_settings.get("min_count", MIN_COUNT)

    with workspace(settings.threads, progress) as work:
        text = _read(parent, corpus, min_count, work)
        vocabulary = ChildVocabulary.of(model, text, parent.pending_counts, min_count)
        admitted_text = _with_admitted_words(text, vocabulary, work)
        if resume and admitted_text:
            child = _resumed(parent, admitted_text, vocabulary, resume, settings, work)
        else:
            child = _with_new_words(parent, admitted_text, vocabulary, work)

    added = len(child) - len(model)
    log.info("Read %s tokens, and added %s words.", f"{text.summary['tokens']:,}", f"{added:,}")
    continued = bool(resume and admitted_text)
    manifest = replace(
        child.manifest,
        settings=child.manifest.settings | {"min_count": min_count, "max_words": None},
        corpus=text.summary,
        parent=model.manifest.label if model.name else None,
        update={"continued": continued, "new_words": added, "original_settings": parent.original_settings},
        credit=model.manifest.credit,
    )
    pending = still_pending(parent.pending_counts, vocabulary.new_counts, admitted=set(child.words))
    with np.errstate(over="ignore"):  # `Model` names a vector that does not fit
        vectors = child.vectors.astype(model.vectors.dtype, copy=False)
    return child.replace(vectors=vectors, manifest=manifest, pending_counts=partial(dict, pending) if pending else None)


@dataclass(frozen=True)
class _Parent:
    """The model to update, with the parts that it otherwise leaves in its store."""

    model: Model
    state: TrainingState | None
    pending_counts: dict[str, int]
    original_settings: Record
    """The settings of the training that the chain of updates began with."""

    @classmethod
    def fetch(cls, model: Model) -> "_Parent":
        """Load those parts now, since the version may be pruned while the corpus is read."""
        last_update = model.manifest.update or {}
        return cls(
            model,
            state=model.training_state() if model.training_state else None,
            pending_counts=model.pending_counts() if model.pending_counts else {},
            original_settings=dict(last_update.get("original_settings", model.manifest.settings)),
        )


def _way_to_resume(model: Model) -> Resume | None:
    """How the model's method goes on training, if it can and the model has kept its state.

    Training would undo what a teacher has taught, so a taught model only gains words.
    """
    method = METHODS.get(model.manifest.method)
    if method is None or model.training_state is None or is_heeded(model.manifest.teacher):
        return None
    return implementation_of(method).resume


def _check(corpus: Corpus, settings: Update, *, resumes: bool) -> None:
    if not resumes and (settings.epochs or settings.learning_rate):
        raise InvalidInput("--epochs and --learning-rate apply only where word2vec goes on training.")
    if corpus.options.tokenizer or corpus.options.token_pattern or corpus.options.keep_case:
        raise InvalidInput("An update reads with its parent's tokenizer, so it takes no tokenizer options.")


def _read_like_parent(corpus: Corpus, model: Model) -> Corpus:
    """With the model's tokenizer; and as the same kind of baskets or sequences, unless the corpus says otherwise."""
    corpus = corpus.read_with(model.tokenizer)
    before = Reading(**model.manifest.corpus.get("reading", {}))
    given = corpus.options
    if given.baskets or given.order_by or not (before.baskets or before.group_by):
        return corpus
    if corpus.texts is not None:
        corpus.options = replace(given, baskets=not before.ordered)
    elif given.group_by:
        corpus.options = replace(given, order_by=before.order_by)
    elif given.field in ([], before.field):
        kind = {name: getattr(before, name) for name in ("field", "baskets", "group_by", "order_by")}
        corpus.options = replace(given, **kind)
    return corpus


def _read(parent: _Parent, corpus: Corpus, min_count: int, work: Workspace) -> EncodedCorpus:
    """The corpus, split into words and joined into phrases as the model does it."""
    model = parent.model
    named = [*model.words, *parent.pending_counts, *phrases.words_to_join(model.phrases)]
    keep = Keep(min_count, named=named, rare=MOST_PENDING)
    text = encode(corpus, work, keep, model.tokenizer, model.reader.split)
    for pairs in model.phrases:
        text = phrases.join(text, work, pairs)
    return text


def _with_admitted_words(text: EncodedCorpus, vocabulary: ChildVocabulary, work: Workspace) -> EncodedCorpus | None:
    """The text in the child's numbering, or None if it has nothing to teach until more words are admitted."""
    had_pairs = text.stream.has_pairs()
    try:
        return text.with_words(work, vocabulary.words)
    except InvalidInput:
        if not had_pairs:
            raise
    log.warning("No document holds two admitted words, so this update adds only counts.")
    return None


def _resumed(
    parent: _Parent, text: EncodedCorpus, vocabulary: ChildVocabulary, resume: Resume, settings: Update, work: Workspace
) -> Model:
    """Place the new words, and then let the parent's method train every word on the text."""
    if vocabulary.counts is None or parent.state is None:
        raise InvalidInput("This model has no word counts, so it cannot go on training. Use --new-words-only.")
    state = _extended_state(parent.state, vocabulary)
    unplaced = _place_new_words(text, vocabulary, [state.word, state.context], work)
    novelty = text.counts / vocabulary.counts
    novelty[vocabulary.is_new] = 1  # occurrences that were only counted taught it nothing

    original = METHODS[parent.model.manifest.method](**parent.original_settings)
    with_all_counts = replace(text, counts=vocabulary.counts)
    fit = resume(with_all_counts, original, settings, Checkpoint(state, unplaced, novelty), work)
    model = parent.model
    idf = None if model.idf is None else carried_over(model.idf, model.words, vocabulary.words)
    return finished_model(with_all_counts, fit, work, idf)


def _with_new_words(parent: _Parent, text: EncodedCorpus | None, vocabulary: ChildVocabulary, work: Workspace) -> Model:
    """Keep every old vector, and add the new words that can be placed."""
    model = parent.model
    vectors = vocabulary.extended(model.vectors)
    state = _extended_state(parent.state, vocabulary) if parent.state else None
    matrices = [vectors, state.word, state.context] if state else [vectors]
    unplaced = _place_new_words(text, vocabulary, matrices, work)
    if unplaced.any():
        names = listed([vocabulary.words[at] for at in np.flatnonzero(unplaced)])
        log.warning("Only counting, for now, new words that never stand near a known word: %s.", names)

    if model.idf is not None:  # a length is then a weight in texts, and placing gives too short a one
        usual = carried_over(model.table.matrix.lengths, model.words, vocabulary.words)
        vectors[vocabulary.is_new] = unit(vectors[vocabulary.is_new]) * usual[vocabulary.is_new, None]

    kept = np.flatnonzero(~unplaced)
    without_fields = model.replace(table=replace(model.table, fields=None))  # publishing brings the live ones
    return without_fields.replace(
        words=[vocabulary.words[at] for at in kept],
        vectors=vectors[kept],
        counts=None if vocabulary.counts is None else vocabulary.counts[kept],
        training_state=partial(TrainingState, state.word[kept], state.context[kept], state.mean) if state else None,
        manifest=Manifest(model.manifest.method, model.manifest.settings, teacher=model.manifest.teacher),
    )


def _extended_state(state: TrainingState, vocabulary: ChildVocabulary) -> TrainingState:
    return TrainingState(vocabulary.extended(state.word), vocabulary.extended(state.context), state.mean)


def _place_new_words(
    text: EncodedCorpus | None, vocabulary: ChildVocabulary, matrices: list[Floats], work: Workspace
) -> Mask:
    """Fill the rows of new words, and return which of them stay unplaced, with no known word near them."""
    new = vocabulary.is_new
    if text is None or not new.any():
        return new
    return place(text, importance(vocabulary.counts, len(new)), new, matrices, work)
