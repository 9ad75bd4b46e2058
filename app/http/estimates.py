"""Rough costs of the parts of a request, on one core. They decide where it runs, and whether it is let in."""

from collections.abc import Sequence
from typing import NamedTuple

from firth import Collection, Model
from firth.search.fields import Fields
from firth.search.options import DocumentOptions, Kind, SearchOptions
from firth.text.vocabulary import SEARCHED

SECONDS_PER_BODY_BYTE = 3e-7
"""Covers looking up words, and reading texts."""


class Estimate(NamedTuple):
    """What it takes to make a reply."""

    seconds: float = 0
    reply_bytes: int = 0


def for_rows(rows: int, seconds_to_find: float = 0) -> Estimate:
    """Words with a score or count each."""
    return Estimate(seconds=seconds_to_find + 1.5e-6 * rows, reply_bytes=50 * rows)


def for_results(fields: Fields | None, rows: int, seconds_to_find: float = 0) -> Estimate:
    """As `for_rows`, with each row's fields."""
    seconds, reply_bytes = for_rows(rows, seconds_to_find)
    values, size = fields.row_size if fields else (0, 0)
    return Estimate(seconds + rows * (1e-6 * values + 2e-9 * size), reply_bytes + int(rows * (6 * values + size)))


def for_search(model: Model, options: SearchOptions, kind: Kind, queries: int = 1) -> Estimate:
    """Searches and their results. A "product" is one search, and `queries` counts its terms."""
    searches = 1 if kind == "product" else queries
    return for_results(model.fields, searches * options.k, options.seconds(model.table, kind, queries))


def for_documents(collection: Collection, options: DocumentOptions, texts: Sequence[str | None]) -> Estimate:
    """Searches for texts, where None is one for more like a document."""
    seconds = options.seconds_to_mask(len(collection.table)) + sum(collection.seconds(text, options) for text in texts)
    return for_results(collection.table.fields, len(texts) * min(options.k, len(collection)), seconds)


def for_prediction(model: Model, options: SearchOptions, words: int) -> Estimate:
    """One prediction from so many words."""
    return for_results(model.fields, options.k, options.seconds(model.predictor.load().contexts, "word", words))


def for_vectors(model: Model, count: int) -> Estimate:
    """Vectors written out as numbers."""
    values = count * model.dimensions
    return Estimate(seconds=5e-8 * values + 5e-6 * count, reply_bytes=12 * values)


def for_projection(model: Model, count: int) -> Estimate:
    """The principal components of so many words."""
    rank = min(count, model.dimensions)
    return for_results(model.fields, count, 4e-9 * count * model.dimensions * (rank + 10))


def for_prefix_search(model: Model, limit: int) -> Estimate:
    """A pass over the vocabulary, and a page of it."""
    return for_results(model.fields, min(limit, len(model)), 5e-9 * len(model))


def for_completion(model: Model, limit: int) -> Estimate:
    """A few passes over the spellings. The first of all also has to list them, so it never runs on the event loop."""
    seconds = 0.004 + 1e-7 * min(len(model), SEARCHED) + 5e-9 * len(model)
    return for_results(model.fields, min(limit, len(model)), seconds)


def seconds_to_guess(model: Model, count: int) -> float:
    """A search of the spellings for each unknown word. The first of all also has to list them."""
    return count * (0.003 + 5e-8 * min(len(model), SEARCHED))
