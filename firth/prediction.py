"""What comes with some words: word2vec's own question, asked of the two matrices that it trained."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from firth.arrays import Floats, Ints, Mask
from firth.errors import DamagedArtifact, InvalidInput
from firth.manifest import Manifest
from firth.search.calibration import Calibration
from firth.search.contexts import Contexts
from firth.search.faiss_index import Index
from firth.search.ranked import Ranked
from firth.search.searcher import Neighbor, Searcher
from firth.search.table import Keys

SAMPLED_QUERIES = 640
DECIMALS = 9


class TrainingState(NamedTuple):
    """word2vec's two raw matrices, and the mean taken off the vectors. Updates and predictions need them."""

    word: Floats
    context: Floats
    mean: Floats


class Matrices(NamedTuple):
    """What a prediction reads: the given words' rows, and every word as a context."""

    words: Floats
    contexts: Contexts


class Predictor:
    """Scores each word c for the given words w₁ … wₙ. docs/methods.md gives the reasons.

    score(c) = σ(bias(c) + ½ context(c) · Σ wᵢ / √n + ½ maxᵢ context(c) · wᵢ)
    """

    def __init__(
        self, state: Callable[[], TrainingState] | None, counts: Ints | None, manifest: Manifest, index: Index | None
    ) -> None:
        self._state = state
        self._counts = counts
        self._manifest = manifest
        self._index = index
        self._loaded: Matrices | None = None
        self._damage: str | None = None

    @property
    def is_able(self) -> bool:
        """Whether the model has what predictions need."""
        return self._manifest.method == "word2vec" and self._state is not None and self._counts is not None

    def load(self) -> Matrices:
        """The matrices. Only the first call reads the store, even if it finds them damaged."""
        if self._damage:
            raise DamagedArtifact(self._damage)
        if self._loaded is None:
            try:
                self._loaded = self._fetch()
            except DamagedArtifact as error:
                self._damage = str(error)
                raise
        return self._loaded

    def predict(self, rows: Sequence[int], searcher: Searcher) -> list[Neighbor]:
        """The words that are likeliest to come with those of these distinct rows."""
        words, contexts = self.load()
        return searcher.ranked_by(partial(_search, contexts, _queries(words[rows])), rows)

    def for_each(self, keys: Sequence[str], searcher: Searcher) -> Iterator[tuple[str, list[Neighbor]]]:
        """Each of the model's first words, with what comes with it."""
        self.load()  # now, so that an error does not wait for the first result
        return ((key, self.predict([row], searcher)) for row, key in enumerate(keys))

    def calibrated(self, keys: Keys) -> Calibration | None:
        """An index for single words, most of them frequent, and for a few words together."""
        words, contexts = self.load()
        random = np.random.default_rng(1)
        rows = (len(words) * random.random((SAMPLED_QUERIES, 8)) ** 2).astype(int)
        sizes = random.choice([1, 1, 3, 8], SAMPLED_QUERIES)
        queries = [_queries(words[given[:size]])[0] for given, size in zip(rows, sizes, strict=True)]
        return contexts.calibrated(keys, np.array(queries))

    def _fetch(self) -> Matrices:
        if not (self.is_able and self._state) or self._counts is None:
            raise self._refusal()
        word, context, _ = self._state()
        return Matrices(word, Contexts(context, _biases(self._counts, self._manifest), self._index))

    def _refusal(self) -> InvalidInput:
        method = self._manifest.method
        cause = "it lacks its context vectors" if method == "word2vec" else f"its method is {method}"
        remedy = "Train one with firth train word2vec, or ask this one for neighbors"
        return InvalidInput(f"{self._manifest.label} cannot predict, since {cause}. {remedy}.")


def _biases(counts: Ints, manifest: Manifest) -> Floats:
    """Training learns how much likelier each word is than noise, so its chance as noise is added back."""
    settings = manifest.settings
    logs = settings.get("noise_power", 0.75) * np.log(np.maximum(counts, 1))
    logs -= np.log(np.exp(logs).sum())
    if settings.get("architecture") != "basket":  # that one allows for the number of noise words itself
        logs += math.log(settings.get("negative", 5))
    return logs.astype(np.float32)


def _queries(words: Floats) -> Floats:
    """A query for each word: halfway between it, and all of them together."""
    together = words.sum(axis=0) / math.sqrt(len(words))
    return (words + together) / 2


def _search(contexts: Contexts, queries: Floats, k: int, allowed: Mask | None, exact: bool) -> Ranked:
    rows, log_odds = contexts.search(queries, k, allowed, exact)
    return Ranked(rows, np.exp(-np.logaddexp(0, -log_odds)).round(DECIMALS))
