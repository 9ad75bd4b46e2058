"""From a corpus to a model: read, join phrases, choose the words, and fit."""

import logging
from dataclasses import replace

from firth.errors import InvalidInput
from firth.io.locations import Location
from firth.model import Model
from trainer.corpus import phrases
from trainer.corpus.corpus import Corpus, Paths
from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.token_ids import encode
from trainer.corpus.totals import Keep
from trainer.methods.defaults import choose_dimensions
from trainer.methods.registry import check_settings, implementation_of
from trainer.refining.finish import finished_model
from trainer.refining.idf import Passages
from trainer.refining.teacher.loading import load_teacher
from trainer.refining.teacher.repository import EXAMPLE
from trainer.refining.teacher.teacher import Given
from trainer.runtime.progress import Report
from trainer.runtime.workspace import Workspace, workspace
from trainer.settings import MIN_COUNT, TEACHER_TOKENS, Method, Teaching, Word2Vec

log = logging.getLogger("firth")


SMALL_CORPUS = 5_000_000
"""Under this many tokens, a corpus cannot teach most of its words by itself."""
TAUGHT_MIN_COUNT = 2


def train(
    corpus: Corpus | Paths,
    settings: Method | None = None,
    *,
    teacher: Given | None = None,
    teacher_tokens: int | None = None,
    live_dimensions: int | None = None,
    progress: Report | None = None,
    scheduler: str | None = None,
    scratch: Location | None = None,
) -> Model:
    """Train a model, by default with skip-gram. A string is always a path.

        model = trainer.train("news.txt", trainer.GloVe(dimensions=50), progress=print)
        model = trainer.train("manual.txt", teacher="Xenova/all-MiniLM-L6-v2")
        model.neighbors("paris")

    `teacher` is a Hugging Face repository or a folder with an ONNX sentence encoder; a `Model`, or
    the name of one in the store; or a function from a list of texts to a matrix. It reads every
    word, and up to `teacher_tokens` of the corpus.

    Where the dimensions follow the size of the vocabulary, `live_dimensions` are kept while they still suit it.

    `scratch` is where the encoded corpus is kept meanwhile. With `scheduler`, the address of a
    Dask scheduler, its workers share the work and must all be able to reach `scratch`.
    """
    corpus = Corpus.of(corpus)
    settings = settings or Word2Vec()
    check_settings(settings)
    method = implementation_of(type(settings))
    tokens = _teacher_tokens(teacher_tokens, taught=teacher is not None)
    with workspace(settings.threads, progress, scheduler, scratch) as work:
        loaded = None if teacher is None else load_teacher(teacher, work.cores)
        encoded, settings = _read(corpus, settings, work, taught=loaded is not None)
        dimensions = choose_dimensions(settings, len(encoded.words), encoded.tokenizer, live_dimensions, bool(loaded))
        idf = lesson = None
        if loaded or settings.final_pooling(taught=False) == "idf":
            passages = Passages.count(encoded, work)  # now, since a method may use up the corpus's stream
            idf = passages.idf
            if loaded:
                from trainer.refining.teacher.lesson import Lesson  # it imports SciPy, which is slow

                lesson = Lesson(loaded, tokens, encoded, passages, dimensions.final, settings.seed, work)
        fit = method.fit(encoded, replace(settings, dimensions=dimensions.own), work)
        model = finished_model(encoded, fit, work, idf, lesson)
    if not lesson:
        _suggest_teacher(encoded)
    return model


def _teacher_tokens(given: int | None, *, taught: bool) -> int:
    tokens = Teaching(teacher_tokens=given).teacher_tokens
    if tokens is not None and not taught:
        raise InvalidInput("--teacher-tokens needs --teacher.")
    return TEACHER_TOKENS if tokens is None else tokens


def _read(corpus: Corpus, settings: Method, work: Workspace, *, taught: bool) -> tuple[EncodedCorpus, Method]:
    """The corpus with its phrases joined and only the model's words; and the settings with their `min_count`."""
    min_count = settings.min_count or (TAUGHT_MIN_COUNT if taught else MIN_COUNT)
    keep = phrases.words_to_find(min_count) if settings.phrases else Keep(min_count, settings.max_words)
    encoded = encode(corpus, work, keep)
    if not settings.min_count and encoded.summary["tokens"] >= SMALL_CORPUS:
        min_count = MIN_COUNT
    if settings.phrases:
        encoded = phrases.find_and_join(encoded, work, min_count)
    words = encoded.frequent(min_count)[: settings.max_words]
    if len(words) < 2:
        if min_count == 1:
            raise InvalidInput(f"There are fewer than two different words in {corpus}. Add text.")
        raise InvalidInput(f"Fewer than two words occur {min_count} times in {corpus}. Lower --min-count, or add text.")
    encoded = encoded.with_words(work, words)
    if isinstance(settings, Word2Vec) and settings.window != Word2Vec.window and not corpus.options.ordered:
        log.info("A basket has no order, so all its items count alike, whatever --window is.")
    documents = encoded.summary["documents"]
    found = f"{encoded.summary['tokens']:,} tokens in {documents:,} document{'s' * (documents > 1)}"
    log.info("Found %s, and kept %s words.", found, f"{len(words):,}")
    return encoded, replace(settings, min_count=min_count)


def _suggest_teacher(corpus: EncodedCorpus) -> None:
    is_prose = corpus.tokenizer.forgives
    if is_prose and corpus.summary["tokens"] < SMALL_CORPUS:
        log.info(
            "This corpus is small. For English, --teacher %s would add what a sentence encoder knows of the "
            "language, for far better neighbours and search.",
            EXAMPLE,
        )
