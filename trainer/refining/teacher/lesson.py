"""`Lesson`: the teacher reads the words before training, and afterwards its knowledge joins the corpus's."""

import logging
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from firth.arrays import Floats, lengths, nonzero, row_blocks
from firth.manifest import Record
from trainer.corpus.encoded import EncodedCorpus
from trainer.methods.svd import truncated_svd
from trainer.refining.idf import Passages, has_short_documents
from trainer.refining.teacher.algebra import centred, directions, principal_axes, spread, stretched
from trainer.refining.teacher.doubt import Opinion, second_opinion
from trainer.refining.teacher.fitting import fit_to_passages
from trainer.refining.teacher.sample import Sample, pooling, stored
from trainer.refining.teacher.teacher import Teacher
from trainer.refining.teacher.trust import judge, knows_enough
from trainer.runtime.workspace import Workspace

log = logging.getLogger("firth")

DOCUMENT_RIDGE = 1.0
EXCERPT_RIDGE = 3.0
"""Short documents are what a user will search, so they are fitted closely. Excerpts only serve to teach words."""
TOPICS = 100
TOPIC_WEIGHT = 0.5
"""Like the weight of the method's own vectors, this is against the teacher's part."""


class Taught(NamedTuple):
    """The vectors, and what the manifest says about their teacher."""

    vectors: Floats
    record: Record


class Lesson:
    """A teacher's part in one training run. Making one has the teacher read every word."""

    def __init__(
        self,
        teacher: Teacher,
        tokens: int,
        corpus: EncodedCorpus,
        passages: Passages,
        dimensions: int,
        seed: int,
        work: Workspace,
    ) -> None:
        self._teacher = teacher
        self._tokens = tokens if teacher.reads_passages else 0
        self._corpus = corpus
        self._passages = passages
        self._dimensions = dimensions
        self._seed = seed
        self._work = work
        self._spellings = [word.replace("_", " ") for word in corpus.words] if corpus.phrases else corpus.words

        vectors = teacher.read(self._spellings, "The teacher reads the words", work.report)
        known = nonzero(vectors)
        vectors = centred(vectors, known.astype(np.float32))
        self._known = known & (lengths(vectors) > 1e-4)  # one vector for every word tells nothing
        self._words = stretched(directions(vectors) * self._known[:, None])

    def teach(self, own: Floats) -> Taught:
        """Join the teacher's knowledge to the vectors that a method has trained. If it is set aside, they stay."""
        corpus = self._corpus
        idf = self._passages.idf
        sample = Sample.draw(corpus, self._passages.shards, self._tokens, self._seed)
        trusted = self._trust(own, sample)
        record = {"name": self._teacher.name, **self._teacher.details, "trust": round(trusted, 2)}
        if not trusted:
            return Taught(own, record | {"tokens": 0, "overruled": len(own)})

        own = directions(own)
        shown = pooling(sample.shown, idf)
        mass = shown.sum(axis=0)
        taught = self._fitted(sample, shown, mass)
        overruled = _correct(taught, second_opinion(self._words, own, corpus.counts, self._known))
        topics = self._topics(pooling(sample.counts, idf))
        vectors = _joined(_Parts(taught, own, topics), mass, trusted, _own_weight(corpus), self._dimensions)

        tokens = int(sample.counts[sample.to_read].sum())
        message = "Taught by %s, which read %s tokens. The corpus overruled it on %s words."
        log.info(message, self._teacher.name, f"{tokens:,}", f"{overruled:,}")
        return Taught(
            spread(vectors, self._dimensions, self._seed), record | {"tokens": tokens, "overruled": overruled}
        )

    def _trust(self, own: Floats, sample: Sample) -> float:
        """The teacher's weight, from 0 to 1. Any doubt of it is said aloud."""
        corpus = self._corpus
        name = self._teacher.name
        if not knows_enough(self._known):
            _warn(name, 0, f"it knows only {self._known.sum():,} of the {len(own):,} words")
            return 0
        verdict = judge(corpus.words, corpus.counts, self._known, self._words, own, sample.counts)
        if verdict.trust < 1:
            _warn(name, verdict.trust, "the words that it finds related are not related in this corpus")
        elif not verdict.is_confirmed:
            log.warning("This corpus is too slight to confirm that %s knows its language. If not, leave it out.", name)
        return verdict.trust

    def _fitted(self, sample: Sample, shown: sparse.csr_array, mass: Floats) -> Floats:
        """The teacher's word vectors, centred on the average text and fitted to its passages."""
        words = centred(self._words, mass * self._known)
        words[~self._known] = 0
        if len(sample.to_read):
            texts = sample.texts(self._spellings)
            passages = self._teacher.read(texts, "The teacher reads passages", self._work.report)
            known = nonzero(passages)
            if known.any():
                ridge = DOCUMENT_RIDGE if has_short_documents(self._corpus) else EXCERPT_RIDGE
                fit_to_passages(words, shown[sample.to_read[known]], passages[known], ridge, self._work)
        return words

    def _topics(self, passages: sparse.csr_array) -> Floats:
        """LSA of the sample. It knows which words share documents in this corpus, which search gains from."""
        count = max(min(TOPICS, min(passages.shape) // 4), 1)
        topics, _ = truncated_svd(stored(passages, self._work), passages.shape[1], count, self._seed, self._work)
        return topics / np.sqrt(lengths(topics) + np.float32(1e-9))[:, None]


@dataclass(frozen=True)
class _Parts:
    taught: Floats
    own: Floats
    topics: Floats


def _correct(taught: Floats, opinion: Opinion) -> int:
    """In place, turn each vector towards the corpus's place for it, as far as the teacher is doubted. Lengths stay.

    Returns the number of words that end nearer to that place.
    """
    sizes = lengths(taught)
    sizes[sizes == 0] = np.median(sizes[sizes > 0])
    for block in row_blocks(taught):
        doubt = opinion.doubt[block, None]
        mixed = (1 - doubt) * directions(taught[block]) + doubt * opinion.places[block]
        taught[block] = directions(mixed) * sizes[block, None]
    return int(np.count_nonzero(opinion.doubt > 0.5))


def _own_weight(corpus: EncodedCorpus) -> float:
    """A larger corpus deserves a larger say: 0.4 up to a million tokens, and 0.5 at sixteen."""
    return float(np.clip(0.4 * (corpus.counts.sum() / 1e6) ** 0.08, 0.4, 0.7))


def _joined(parts: _Parts, mass: Floats, trusted: float, own_weight: float, dimensions: int) -> Floats:
    """The three parts side by side, on their strongest axes. As trust falls, only the method's own is left."""
    sizes = lengths(parts.taught)
    topic_scale = TOPIC_WEIGHT * np.sqrt(mass @ sizes**2 / (mass @ lengths(parts.topics) ** 2 + 1e-30))
    side_by_side = np.hstack(
        [
            parts.taught * np.float32(trusted),
            parts.own * (np.float32(own_weight) * sizes[:, None]),
            parts.topics * np.float32(trusted * topic_scale),
        ]
    )
    _, axes = principal_axes(side_by_side)
    return side_by_side @ axes[:, :dimensions]


def _warn(teacher: str, trusted: float, cause: str) -> None:
    fate = f"has only {trusted:.0%} of its usual weight" if trusted else "is set aside"
    remedy = "Choose one that knows the corpus's language; for product ids, train without one"
    log.warning("The teacher %s %s: %s. %s.", teacher, fate, cause, remedy)
