"""`Teacher`: anything that turns texts into vectors, and how it is asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from firth.arrays import Floats, real_numbers, spans, unit
from firth.errors import InvalidInput
from firth.io.locations import Location
from firth.manifest import Record
from firth.model import Model
from trainer.runtime.progress import Progress, Report

Encode = Callable[[list[str]], ArrayLike]
"""From texts to a matrix with a row for each."""
Given = Location | Model | Encode
"""A teacher as a user names it."""

BATCH = 256
"""The most texts in one call."""
_TRIAL = ["water", "a short sentence about the sea"]


@dataclass(frozen=True)
class Teacher:
    """A source of vectors. It gives zeros for a text that it makes nothing of."""

    name: str
    encode: Encode
    details: Record = field(default_factory=dict)
    """Its revision and licence, where they are known."""
    reads_passages: bool = True
    """A table of word vectors knows no more of a passage than of its words."""

    def check(self) -> None:
        """Try it on two texts, so that a teacher that cannot work fails before the corpus is read."""
        self._ask(_TRIAL)

    def read(self, texts: Sequence[str], stage: str, report: Report) -> Floats:
        """A unit vector for each text. Texts of like length are asked together, which saves padding."""
        sizes = np.array([text.count(" ") + 1 for text in texts])
        order = np.argsort([len(text) for text in texts], kind="stable")
        batches = [order[span] for span in spans(len(order), BATCH)]
        np.random.default_rng(0).shuffle(batches)  # so that the pace so far predicts the time left

        vectors: Floats | None = None
        done = 0
        report(Progress(stage, done, int(sizes.sum()), "words"))
        for rows in batches:
            answer = self._ask([texts[row] for row in rows])
            if vectors is None:
                vectors = np.empty((len(texts), answer.shape[1]), np.float32)
            if answer.shape[1] != vectors.shape[1]:
                raise self._fault(f"gave {vectors.shape[1]} dimensions, and then {answer.shape[1]}")
            vectors[rows] = answer
            done += int(sizes[rows].sum())
            report(Progress(stage, done, int(sizes.sum()), "words"))
        assert vectors is not None
        return vectors

    def _ask(self, texts: list[str]) -> Floats:
        answer = real_numbers(f"The vectors of the teacher {self.name}", self.encode(texts)).astype(np.float64)
        if answer.ndim != 2 or len(answer) != len(texts) or not answer.size:
            raise self._fault(f"gave an array of shape {answer.shape} for {len(texts)} texts")
        is_finite = np.isfinite(answer).all(axis=1)
        if not is_finite.all():
            raise self._fault(f"gave a vector that is not finite for {texts[is_finite.argmin()][:60]!r}")
        return unit(answer)

    def _fault(self, cause: str) -> InvalidInput:
        return InvalidInput(
            f"The teacher {self.name} {cause}. It must give one row of finite numbers for each text, and zeros for "
            "a text that it does not know. Mend it, or choose another teacher."
        )
