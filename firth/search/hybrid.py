"""Rank a table's rows for one query: by cosine, by BM25, or by both."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from firth.arrays import DECIMALS, Floats, Ints, Mask
from firth.search.fusion import Fusion
from firth.search.lexical import Postings, leaders
from firth.search.options import DocumentOptions
from firth.search.ranked import Ranked
from firth.search.table import TEXT, Keys, Table

SECONDS_PER_ROW = 0.3e-9
SECONDS_PER_ROW_AND_WORD = 0.06e-9
SECONDS_TO_FUSE = 200e-6

Ranking = Callable[[int], Ranked]
"""Gives so many of the best rows, or all that there are."""


class Query(NamedTuple):
    """What there is to go on. Either part may be missing."""

    vector: Floats | None
    terms: list[int]
    trust: float = 1
    """What the vector counts for. It is less if it leaves out some of the query's words."""


def ranking(
    table: Table[Keys], postings: Postings, query: Query, options: DocumentOptions, allowed: Mask | None
) -> Ranking:
    """A row's score never depends on `allowed`: a filter only takes rows out."""
    vector = None if options.mode == "lexical" else query.vector
    if options.mode == "vector" or not query.terms:
        return partial(_by_vector, table, vector, allowed, options.exact)
    totals = postings.totals(query.terms)
    if vector is not None:
        return partial(Fusion(table, vector, totals, query.trust).best, allowed=allowed, exact=options.exact)
    unit = postings.unit if options.mode == "lexical" else 1 / totals.max().item()
    return partial(_by_terms, totals if allowed is None else totals * allowed, unit)


def _by_vector(table: Table[Keys], vector: Floats | None, allowed: Mask | None, exact: bool, count: int) -> Ranked:
    if vector is None:
        return Ranked(np.zeros(0, int), np.zeros(0))
    return table.search(vector, count, allowed, None if exact else TEXT)


def _by_terms(totals: Ints, unit: float, count: int) -> Ranked:
    rows = leaders(totals, count)
    return Ranked(rows, (totals[rows] * unit).round(DECIMALS))


def seconds(table: Table[Keys], words: int, options: DocumentOptions) -> float:
    """Roughly how long one core takes to rank for a query of so many words."""
    lexical = len(table) * (SECONDS_PER_ROW + SECONDS_PER_ROW_AND_WORD * words)
    if options.mode == "lexical":
        return lexical
    if options.mode == "vector":
        return table.seconds("text", 1, options.k, options.exact, bool(options.where))
    return SECONDS_TO_FUSE + lexical + table.seconds("passage", 1, options.k, options.exact, filtered=False)
