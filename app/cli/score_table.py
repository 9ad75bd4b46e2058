"""Evaluation results as one table, with a column for each model."""

from collections.abc import Iterator, Sequence
from typing import Any

from app.cli.output import print_table
from firth.collection import Artifact
from firth.comparison import differences, settings_of
from trainer.evaluation.run import Score

_TITLES = {"search": "search, nDCG@10", "baskets": "baskets, hits at 10"}
_NAMES = {
    "bestsellers": "bestseller baseline",
    "one_item": "from one item",
    "one_item_bestsellers": "from one item: bestseller baseline",
    "known_items": "share of items that are known",
    "overall": "counting uncovered as wrong",
    "macro_f1": "macro-F1",
    "majority": "majority baseline",
}
_MEASURES = {"ndcg_at_10": "nDCG@10", "map": "MAP", "recall_at_100": "recall@100"}
_SEARCHES = {"bm25": "plain BM25", "vector": "vector mode", "lexical": "lexical mode"}
_NAMES |= _MEASURES | {f"{way}_{key}": f"{_SEARCHES[way]}: {_MEASURES[key]}" for way in _SEARCHES for key in _MEASURES}


def print_scores(models: Sequence[Artifact], scores: Sequence[Score]) -> None:
    """Print the scores, which come test by test with one for each model, and the settings that differ."""
    rows: list[list[Any]] = []
    for start in range(0, len(scores), len(models)):
        rows += _test_rows(scores[start : start + len(models)])
    rows += _settings_rows(models)
    labels = [model.manifest.label for model in models]
    print_table(["", "covered", *labels], rows)


def _settings_rows(models: Sequence[Artifact]) -> Iterator[list[Any]]:
    settings = differences([settings_of(model) for model in models])
    if settings:
        yield ["settings that differ", "", *[""] * len(models)]
    for name, values in settings.items():
        yield [f"  {name}", "", *("-" if value is None else str(value) for value in values)]


def _test_rows(scores: Sequence[Score]) -> Iterator[list[Any]]:
    first = scores[0]
    covered = f"{first.covered:,} of {first.total:,}"
    title = _TITLES.get(first.task, first.task)
    yield [f"{title}: {first.file}", covered, *(score.score for score in scores)]
    if len(scores) > 1:
        yield ["  own coverage", "", *(score.own_covered for score in scores)]
    for name in dict.fromkeys(name for score in scores for name in score.details):
        yield [f"  {_NAMES.get(name, name)}", "", *(score.details.get(name) for score in scores)]
    for at, section in enumerate(first.sections):
        covered = f"{section['covered']:,} of {section['total']:,}"
        yield [f"    {section['name']}", covered, *(score.sections[at]["score"] for score in scores)]
