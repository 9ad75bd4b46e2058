"""From a corpus to a model: read, join phrases, choose the words, and fit."""

import logging

from firth.errors import InvalidInput
from firth.io.locations import Location
from firth.model import Model
from trainer.corpus import phrases
from trainer.corpus.corpus import Corpus, Paths
from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.token_ids import encode
from trainer.corpus.totals import Keep
from trainer.methods.registry import check_settings, implementation_of
from trainer.refining.finish import finished_model
from trainer.runtime.progress import Report
from trainer.runtime.workspace import Workspace, workspace
from trainer.settings import Method, Word2Vec

log = logging.getLogger("firth")


def train(
    corpus: Corpus | Paths,
    settings: Method | None = None,
    *,
    progress: Report | None = None,
    scheduler: str | None = None,
    scratch: Location | None = None,
) -> Model:
    """Train a model, by default with skip-gram. A string is always a path.

        model = trainer.train("news.txt", trainer.GloVe(dimensions=50), progress=print)
        model.neighbors("paris")

    `scratch` is where the encoded corpus is kept meanwhile. With `scheduler`, the address of a
    Dask scheduler, its workers share the work and must all be able to reach `scratch`.
    """
    corpus = Corpus.of(corpus)
    settings = settings or Word2Vec()
    check_settings(settings)
    method = implementation_of(type(settings))
    with workspace(settings.threads, progress, scheduler, scratch) as work:
        encoded = _read(corpus, settings, work)
        fit = method.fit(encoded, settings, work)
        return finished_model(encoded, fit, work)


def _read(corpus: Corpus, settings: Method, work: Workspace) -> EncodedCorpus:
    """The corpus with its phrases joined, and with only the words that the model will have."""
    if settings.phrases:
        encoded = encode(corpus, work, phrases.words_to_find(settings.min_count))
        encoded = phrases.find_and_join(encoded, work, settings.min_count)
    else:
        encoded = encode(corpus, work, Keep(settings.min_count, settings.max_words))
    words = encoded.frequent(settings.min_count)[: settings.max_words]
    if len(words) < 2:
        raise InvalidInput(
            f"Fewer than two words occur {settings.min_count} times in {corpus}. Lower --min-count, or add text."
        )
    encoded = encoded.with_words(work, words)
    documents = encoded.summary["documents"]
    found = f"{encoded.summary['tokens']:,} tokens in {documents:,} document{'s' * (documents > 1)}"
    log.info("Found %s, and kept %s words.", found, f"{len(words):,}")
    return encoded
