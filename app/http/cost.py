"""Rough costs of the parts of a request, on one core. They decide where it runs, and whether it is let in."""

from typing import NamedTuple

from firth.model import Model
from firth.text.spelling import SEARCHED

SECONDS_PER_BODY_BYTE = 3e-7
"""Covers looking up words and filters, and reading texts."""
SECONDS_PER_SUGGESTION = 0.005


class Cost(NamedTuple):
    """What it takes to make a reply."""

    seconds: float = 0
    reply_bytes: int = 0


def of_rows(rows: int, search_seconds: float = 0) -> Cost:
    """Words with a score or count each, and any search that finds them."""
    return Cost(search_seconds + 1.5e-6 * rows, 50 * rows)


def of_vectors(model: Model, count: int) -> Cost:
    """Vectors written out as numbers."""
    values = count * model.dimensions
    return Cost(5e-8 * values + 5e-6 * count, 12 * values)


def of_projection(model: Model, count: int) -> Cost:
    """The principal components of so many words."""
    return of_rows(count, 4e-9 * count * model.dimensions * (min(count, model.dimensions) + 10))


def of_prefix_search(model: Model, limit: int) -> Cost:
    """A pass over the vocabulary, and a page of it."""
    return of_rows(min(limit, len(model)), 5e-9 * len(model))


def seconds_to_guess(model: Model, count: int) -> float:
    """A search of the spellings for each unknown word. The first of all also has to list them."""
    return count * (0.003 + 5e-8 * min(len(model), SEARCHED))
