"""Evaluation results as one table, with a column for each model."""

from collections.abc import Iterator, Sequence
from typing import Any

from app.cli.output import print_table
from firth.comparison import differences, settings_of
from firth.model import Model
from trainer.evaluation.run import Score

_NAMES = {"overall": "counting uncovered as wrong", "macro_f1": "macro-F1", "majority": "majority baseline"}


def print_scores(models: Sequence[Model], scores: Sequence[Score]) -> None:
    rows = [row for at in range(0, len(scores), len(models)) for row in _rows(scores[at : at + len(models)])]
    settings = differences([settings_of(model) for model in models])
    if settings:
        rows.append(["settings that differ", "", *[""] * len(models)])
    rows += [[f"  {name}", "", *("-" if v is None else str(v) for v in values)] for name, values in settings.items()]
    print_table(["", "covered", *(model.manifest.label for model in models)], rows)


def _rows(scores: Sequence[Score]) -> Iterator[list[Any]]:
    first = scores[0]
    yield [f"{first.task}: {first.file}", f"{first.covered:,} of {first.total:,}", *(s.score for s in scores)]
    if len(scores) > 1:
        yield ["  own coverage", "", *(score.own_covered for score in scores)]
    for name in first.details:
        yield [f"  {_NAMES.get(name, name)}", "", *(score.details[name] for score in scores)]
    for at, section in enumerate(first.sections):
        covered = f"{section['covered']:,} of {section['total']:,}"
        yield [f"    {section['name']}", covered, *(score.sections[at]["score"] for score in scores)]
