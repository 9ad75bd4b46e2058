"""Count each passage's terms, weigh them, and turn that into each term's passages."""

from collections import defaultdict
from functools import partial
from itertools import count

import numpy as np
from scipy.sparse import csr_array, vstack

from firth.arrays import Floats, Ints
from firth.errors import InvalidInput
from firth.search.lexical import Postings, impact_unit, saturation
from firth.text.pooling import inverse_frequency
from firth.text.terms import EXACT, EXACT_WEIGHT, terms_of
from firth.text.vocabulary import Vocabulary
from trainer.indexing.cutting import Block
from trainer.runtime.workspace import Workspace

B = 0.6
PRIOR_PASSAGES = 10
MOST_CLUMPING = 2
CLUMPING_POWER = 1.5
COMMON = 1 / 10
"""A term in more than this share of the passages gets a whole line of impacts."""


def invert(words: list[str], blocks: list[Block], work: Workspace) -> tuple[Vocabulary, Postings]:
    """The terms of these words, commonest first, and their postings."""
    terms, word_terms = _word_terms(words)
    if not terms:
        raise InvalidInput("There is nothing to index: the documents hold no words.")
    counts = list(work.map("Counting terms", partial(_count, word_terms), blocks))
    having = np.zeros(len(terms), np.int64)
    occurrences = np.zeros(len(terms), np.float32)
    for each in counts:
        np.add.at(having, each.indices, 1)
        np.add.at(occurrences, each.indices, each.data)
    passages = sum(each.shape[0] for each in counts)
    weights = inverse_frequency(having, passages) * _clumping(having, occurrences, passages)
    weights[[term.startswith(EXACT) for term in terms]] *= EXACT_WEIGHT

    order = np.argsort(-having, kind="stable")
    mean_size = sum(len(block.ids) for block in blocks) / passages
    weigh = partial(_impacts, weights / impact_unit(weights), order.argsort().astype(np.int32), mean_size)
    impacts = list(work.map("Weighing terms", lambda at: weigh(counts[at], blocks[at]), range(len(blocks))))
    counts.clear()
    common = int(np.count_nonzero(having > COMMON * passages))
    return Vocabulary.of([terms[at] for at in order.tolist()]), _postings(impacts, weights[order], common)


def _word_terms(words: list[str]) -> tuple[list[str], csr_array]:
    """The distinct terms, and a row of them for each word."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    columns: list[int] = []
    ends = [0]
    for word in words:
        columns += map(numbers.__getitem__, terms_of(word))
        ends.append(len(columns))
    return list(numbers), _ones(np.array(columns, np.int32), np.array(ends), len(numbers))


def _ones(columns: Ints, ends: Ints, width: int) -> csr_array:
    return csr_array((np.ones(len(columns), np.float32), columns, ends.astype(np.int32)), (len(ends) - 1, width))


def _count(word_terms: csr_array, block: Block) -> csr_array:
    return _ones(block.ids, block.ends, word_terms.shape[0]) @ word_terms


def _clumping(having: Ints, occurrences: Floats, passages: int) -> Floats:
    """More for a term that is in fewer passages than chance would put it in (Church and Gale 1995).

    A topic's words come again in one passage, and words such as "what" do not. So no language needs a stop list.
    """
    by_chance = -passages * np.expm1(-occurrences / passages)
    ratio = (by_chance + PRIOR_PASSAGES) / (having + PRIOR_PASSAGES)
    return (np.minimum(ratio, MOST_CLUMPING) ** CLUMPING_POWER).astype(np.float32)


def _impacts(peaks: Floats, ranks: Ints, mean_size: float, counts: csr_array, block: Block) -> csr_array:
    """The counts as BM25's impacts, with each term in the column of its rank."""
    sizes = np.repeat((np.diff(block.ends) / mean_size).astype(np.float32), np.diff(counts.indptr))
    impacts = np.ceil(peaks[counts.indices] * saturation(counts.data, sizes, B)).astype(np.uint16)
    return csr_array((impacts, ranks[counts.indices], counts.indptr), counts.shape)


def _postings(impacts: list[csr_array], weights: Floats, common: int) -> Postings:
    stacked = vstack(impacts, "csr")
    impacts.clear()
    by_term = stacked.tocsc()
    lines = np.zeros((common, by_term.shape[0]), np.uint16)
    for term, line in enumerate(lines):
        span = slice(*by_term.indptr[term : term + 2])
        line[by_term.indices[span]] = by_term.data[span]
    first = by_term.indptr[common]
    starts = np.maximum(by_term.indptr.astype(np.int64) - first, 0)
    return Postings(weights, lines, starts, by_term.indices[first:].astype(np.int32, copy=False), by_term.data[first:])
