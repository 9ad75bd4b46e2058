"""What every training method returns."""

from dataclasses import dataclass, field

from firth.arrays import Floats
from firth.model import TrainingState
from trainer.settings import Method, Output


@dataclass(frozen=True)
class Fit:
    vectors: Floats
    settings: Method
    """With every choice that was left to the corpus filled in."""
    loss: list[float] = field(default_factory=list)
    state: TrainingState | None = None


def output(word: Floats, context: Floats, kind: Output) -> Floats:
    return word + context if kind == "sum" else (word if kind == "word" else context).copy()
