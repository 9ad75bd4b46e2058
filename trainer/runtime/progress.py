"""How a run tells its caller what it is doing."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """How far a stage has come. `epoch` and `loss` are set in the report that ends an epoch."""

    stage: str
    done: int
    total: int
    unit: str = ""
    epoch: int | None = None
    loss: float | None = None


Report = Callable[[Progress], None]
