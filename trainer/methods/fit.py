"""What every training method returns, and what one that can resume is given."""

from dataclasses import dataclass, field

from firth.arrays import Floats, Mask
from firth.prediction import TrainingState
from trainer.settings import Method, Output


@dataclass(frozen=True)
class Fit:
    """The result of training."""

    vectors: Floats
    settings: Method
    """With every choice that was left to the corpus filled in."""
    loss: list[float] = field(default_factory=list)
    state: TrainingState | None = None
    """What `resume` needs, if the method has one."""


@dataclass(frozen=True)
class Checkpoint:
    """Where an update resumes training, with a row for each old and new word."""

    state: TrainingState
    unplaced: Mask
    """The new words whose rows are still zero, since no known word stands near them."""
    novelty: Floats
    """The share of each word's occurrences that are in the new text."""


def output_vectors(word: Floats, context: Floats, kind: Output) -> Floats:
    """A new matrix that holds the word vectors, the context vectors or their sum."""
    if kind == "sum":
        return word + context
    return word.copy() if kind == "word" else context.copy()
