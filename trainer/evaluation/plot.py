"""A picture of a comparison: analogy sections as bars, and scores against the settings that vary."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from firth.collection import Artifact
from firth.comparison import differences, settings_of
from firth.errors import InvalidInput
from firth.io.locations import storage_errors
from firth.lazy import import_extra
from trainer.evaluation.run import Score

INCIDENTAL = {"threads", "seed"}
FOLLOW_THE_CORPUS = {"epochs", "sample", "learning_rate"}


def check(path: Path) -> None:
    """Fail now, before any model is scored, if the picture could not be drawn or saved."""
    import_extra("matplotlib", "plot")
    if path.suffix.lower() not in (".png", ".svg", ".pdf") or not path.parent.is_dir():
        raise InvalidInput(f"--plot needs a .png, .svg or .pdf file in a folder that exists, not {path}.")


def plot(models: Sequence[Artifact], scores: Sequence[Score], path: Path) -> None:
    """Save the picture. `scores` are as `evaluate` returns them: for each file, one for each model."""
    tests = [scores[at : at + len(models)] for at in range(0, len(scores), len(models))]
    varying = _varying_settings(models)
    sectioned = [test for test in tests if test[0].sections]
    panels = len(sectioned) + max(len(varying), 1)
    with import_extra("matplotlib", "plot").rc_context({"text.parse_math": False}):
        figure = import_extra("matplotlib.figure", "plot").Figure((10, 4 * panels), layout="constrained")
        axes = iter(figure.subplots(panels, squeeze=False).flat)
        for test in sectioned:
            heights = [[section["score"] for section in score.sections] for score in test]
            names = [section["name"] for section in test[0].sections]
            _bars(next(axes), test[0].file, names, models, heights)
        for name, values in varying.items():
            _lines(next(axes), name, values, tests)
        if not varying:
            heights = [[test[at].score for test in tests] for at in range(len(models))]
            _bars(next(axes), "Scores", [test[0].file for test in tests], models, heights)
        with storage_errors(path):
            figure.savefig(path, dpi=130)


def _varying_settings(models: Sequence[Artifact]) -> dict[str, list[float]]:
    """The numeric settings in which the models differ. Those that follow the corpus count only if no other does."""
    numeric = {
        name: values
        for name, values in differences([settings_of(model) for model in models]).items()
        if name not in INCIDENTAL and all(type(value) in (int, float) for value in values)
    }
    chosen = {name: values for name, values in numeric.items() if name not in FOLLOW_THE_CORPUS}
    return chosen or numeric


def _bars(axes: Any, title: str, names: list[str], models: Sequence[Artifact], heights: list[list[Any]]) -> None:
    width = 0.8 / len(models)
    for at, (model, row) in enumerate(zip(models, heights, strict=True)):
        axes.bar(
            np.arange(len(names)) - 0.4 + (at + 0.5) * width,
            np.array(row, float),
            width,
            label=model.manifest.label,
        )
    axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
    axes.set(title=title, ylabel="score")
    axes.legend()


def _lines(axes: Any, setting: str, values: list[float], tests: list[Sequence[Score]]) -> None:
    order = np.argsort(values)
    for test in tests:
        axes.plot(np.sort(values), np.array([test[at].score for at in order], float), "o-", label=test[0].file)
    axes.set(title=f"Score by {setting}", xlabel=setting, ylabel="score")
    axes.legend()
