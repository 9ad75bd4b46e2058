"""Add text to a model without starting again."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from firth.arrays import Floats, Mask
from firth.errors import InvalidInput, listed
from firth.manifest import Manifest, Record
from firth.model import Model, TrainingState
from firth.text.embedding import importance
from trainer.corpus import phrases
from trainer.corpus.corpus import Corpus, Paths
from trainer.corpus.stream import END, Encoded, Stream
from trainer.corpus.token_ids import encode
from trainer.methods.word2vec import training as word2vec
from trainer.pipeline import to_model
from trainer.runtime.workspace import Report, Workspace, workspace
from trainer.settings import Method, Update, Word2Vec
from trainer.updates.new_words import Lexicon, still_pending
from trainer.updates.placement import place

log = logging.getLogger("firth")


def update(model: Model, corpus: Corpus | Paths, *, progress: Report | None = None, **options: Any) -> Model:
    """A child of `model` that has also read `corpus`. The options are the fields of `settings.Update`.

    word2vec goes on training. Other models, and word2vec with `new_words_only`, keep every old
    vector and place each new word from its contexts. An option holds for this update alone.
    """
    corpus = Corpus.of(corpus)
    settings = Update(**options)
    continues = model.training_state is not None and not settings.new_words_only
    _check(corpus, settings, continues)
    original = _original_settings(model)
    min_count = settings.min_count or original.get("min_count", Method.min_count)

    # Fetched first, since the parent may be pruned from its store while the corpus is read.
    state = model.training_state() if model.training_state else None
    carried = model.pending_counts() if model.pending_counts else {}

    with workspace(settings.threads, progress) as work:
        text = _read(model, corpus, work)
        lexicon = Lexicon.of(model, text, carried, min_count)
        lesson = _renumbered(text, lexicon, work)
        continues = continues and lesson is not None
        if continues and lesson and state:
            child = _continued(lesson, lexicon, state, _training_settings(original, settings), work)
        else:
            child = _frozen(model, lesson, lexicon, state, work)

    added = len(child) - len(model)
    log.info("Read %s tokens, and added %s words.", f"{text.summary['tokens']:,}", f"{added:,}")
    pending = still_pending(carried, lexicon.seen, set(child.words))
    manifest = replace(
        child.manifest,
        settings=child.manifest.settings | {"min_count": min_count, "max_words": None},
        corpus=text.summary,
        parent=model.manifest.label if model.name else None,
        update={"continued": continues, "new_words": added, "original_settings": original},
        credit=model.manifest.credit,
    )
    with np.errstate(over="ignore"):  # `Model` names a vector that does not fit
        vectors = child.vectors.astype(model.vectors.dtype, copy=False)
    return child.replace(vectors=vectors, manifest=manifest, pending_counts=partial(dict, pending) if pending else None)


def _check(corpus: Corpus, settings: Update, continues: bool) -> None:
    if not continues and (settings.epochs or settings.learning_rate):
        raise InvalidInput("--epochs and --learning-rate apply only where word2vec goes on training.")
    if corpus.options.tokenizer or corpus.options.token_pattern or corpus.options.keep_case:
        raise InvalidInput("An update reads with its parent's tokenizer, so it takes no tokenizer options.")


def _original_settings(model: Model) -> Record:
    """The settings of the training that a chain of updates began with."""
    lineage = model.manifest.update or {}
    return dict(lineage.get("original_settings", model.manifest.settings))


def _training_settings(original: Record, settings: Update) -> Word2Vec:
    rate = settings.learning_rate or original["learning_rate"]
    return replace(Word2Vec(**original), epochs=settings.epochs, learning_rate=rate, seed=settings.seed)


def _read(model: Model, corpus: Corpus, work: Workspace) -> Encoded:
    text = encode(corpus, work, model.tokenizer, model.reader.split)
    for pairs in model.phrases:
        text = phrases.join(text, work, pairs)
    return text


def _renumbered(text: Encoded, lexicon: Lexicon, work: Workspace) -> Encoded | None:
    """The text in the child's numbering, or None if it has nothing to teach until more words are admitted."""
    had_pairs = _has_pairs(text.stream)
    try:
        return text.with_words(work, lexicon.words)
    except InvalidInput:
        if not had_pairs:
            raise
    log.warning("No document holds two admitted words, so this update adds only counts.")
    return None


def _has_pairs(stream: Stream) -> bool:
    """Whether any document holds two words."""
    blocks = (ids != END for _, ids in stream.blocks(slice(0, len(stream)), reach=1))
    return any((is_word[:-1] & is_word[1:]).any() for is_word in blocks)


def _extended(matrix: Floats, lexicon: Lexicon) -> Floats:
    """A parent's matrix in the child's order, with zeros for new words."""
    result = matrix[lexicon.parent_rows].astype(np.float32, copy=False)
    result[lexicon.parent_rows < 0] = 0
    return result


def _extended_state(state: TrainingState, lexicon: Lexicon) -> TrainingState:
    return TrainingState(_extended(state.word, lexicon), _extended(state.context, lexicon), state.mean)


def _place(text: Encoded | None, lexicon: Lexicon, matrices: list[Floats], work: Workspace) -> Mask:
    """Fill the rows of new words, and return which of them are stranded, with no known word near them."""
    new = lexicon.parent_rows < 0
    if text is None or not new.any():
        return new
    return place(text, importance(lexicon.counts, len(new)), new, matrices, work)


def _continued(text: Encoded, lexicon: Lexicon, state: TrainingState, settings: Word2Vec, work: Workspace) -> Model:
    if lexicon.counts is None:
        raise InvalidInput("This model has no word counts, so it cannot go on training. Use --new-words-only.")
    state = _extended_state(state, lexicon)
    stranded = _place(text, lexicon, [state.word, state.context], work)
    noise = np.random.default_rng(settings.seed).random((stranded.sum(), settings.dimensions)) - 0.5
    state.word[stranded] = noise / settings.dimensions

    novelty = text.counts / lexicon.counts
    novelty[lexicon.parent_rows < 0] = 1  # occurrences that were only counted taught it nothing
    whole = replace(text, counts=lexicon.counts)
    return to_model(whole, word2vec.fit(whole, settings, work, word2vec.Start(state, novelty)), work)


def _frozen(
    model: Model, text: Encoded | None, lexicon: Lexicon, state: TrainingState | None, work: Workspace
) -> Model:
    vectors = _extended(model.vectors, lexicon)
    matrices = [vectors]
    if state:
        state = _extended_state(state, lexicon)
        matrices += [state.word, state.context]
    stranded = _place(text, lexicon, matrices, work)
    if stranded.any():
        names = listed([lexicon.words[at] for at in np.flatnonzero(stranded)])
        log.warning("Only counting, for now, new words that never stand near a known word: %s.", names)
    kept = np.flatnonzero(~stranded)
    return model.replace(
        words=[lexicon.words[at] for at in kept],
        vectors=vectors[kept],
        counts=None if lexicon.counts is None else lexicon.counts[kept],
        training_state=state and partial(TrainingState, state.word[kept], state.context[kept], state.mean),
        manifest=Manifest(model.manifest.method, model.manifest.settings),
    )
