"""Recommendations, beside bestsellers, co-occurrence counts, EASE and implicit's ALS."""

import csv
import io
import re
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.bench import THREADS, in_turn, show, versus
from firth.io.files import File

BASKETS = 1_000_000
ITEMS = 100_000
EASE_PENALTIES = (100, 300, 1000, 3000)
ALS_SETTINGS = {
    "groceries": [(2, 100, 1), (4, 100, 3), (16, 300, 3)],
    "retail": [(128, 30, 10), (256, 100, 10)],
    "made-up": [(100, 10, 30)],
}
"""Factors, regularisation and alpha."""


def _rows(path):
    return csv.reader(io.StringIO(b"".join(File.at(path).chunks()).decode()))


def _groceries(bench):
    return list(_rows(bench.data / "baskets/groceries.csv"))


def _retail(bench):
    """Without cancelled invoices, and without codes that are no product's."""
    invoices = defaultdict(dict)
    for invoice, code, *_ in _rows(bench.data / "baskets/retail.csv.zst"):
        if not invoice.startswith("C") and re.match(r"\d{5}", code):
            invoices[invoice][code] = None
    return [list(items) for items in invoices.values()]


def _made_up():
    """Baskets of 10 items on average. Each draws on one to three of 2,000 aisles, and a fifth on the whole shop.

    Aisles, and the items within one, are popular by Zipf's law.
    """
    random, aisles = np.random.default_rng(0), 2000

    def zipf(count, power, size):
        chances = np.arange(1, count + 1.0) ** -power
        return random.choice(count, size, p=chances / chances.sum())

    sizes = 2 + random.geometric(1 / 9, BASKETS)
    basket = np.repeat(np.arange(BASKETS), sizes)
    interests = random.integers(1, 4, BASKETS)[basket]
    aisle = zipf(aisles, 0.6, (BASKETS, 3))[basket, random.integers(interests)]
    aisle = np.where(random.random(len(basket)) < 0.2, zipf(aisles, 0.6, len(basket)), aisle)
    items = (aisle + aisles * zipf(ITEMS // aisles, 0.7, len(basket))).astype(str).tolist()
    ends = np.cumsum(sizes).tolist()
    return [list(dict.fromkeys(items[end - size : end])) for end, size in zip(ends, sizes.tolist(), strict=True)]


@dataclass
class Split:
    """The baskets to train on, and the questions of the others. Items have the model's row numbers."""

    train: sparse.csr_matrix
    hidden: list
    givens: tuple
    """For each question: one item; and the rest of its basket."""

    @classmethod
    def of(cls, model, baskets, draws, most=None):
        """Every tenth basket is held out, and asked `draws` times with an item hidden at random."""
        rows = {word: row for row, word in enumerate(model.words)}
        known = [[rows[item] for item in basket if item in rows] for basket in baskets]
        random = np.random.default_rng(0)
        held_out = [basket for basket in known[::10] if len(basket) > 1][:most]
        asked = [random.permutation(basket).tolist() for basket in held_out for _ in range(draws)]
        givens = [items[1:2] for items in asked], [items[1:] for items in asked]
        return cls(_matrix(_training(known), len(model)), [items[0] for items in asked], givens)

    def hit_rates(self, recommend):
        """In percent. `recommend` takes lists of rows, and gives ten rows for each."""
        pairs = (zip(self.hidden, recommend(given), strict=True) for given in self.givens)
        return [100 * np.mean([hidden in found for hidden, found in answers]) for answers in pairs]

    def by_weights(self, weights):
        """The hit rates of adding up the given items' rows of an item-by-item matrix."""

        def recommend(given):
            queries = _matrix(given, len(weights))
            scores = queries @ weights
            scores[queries.nonzero()] = -np.inf
            return (-scores).argpartition(10)[:, :10]

        return self.hit_rates(recommend)

    def by_als(self, als):
        def recommend(given):
            queries = _matrix(given, self.train.shape[1])
            return als.recommend(np.arange(len(given)), queries, recalculate_user=True)[0]

        return self.hit_rates(recommend)

    def by_firth(self, model):
        def recommend(given):
            return [[model.find(word) for word, _ in model.predict(model.words.take(rows))] for rows in given]

        return self.hit_rates(recommend)


def _training(baskets):
    return [basket for at, basket in enumerate(baskets) if at % 10]


def _matrix(baskets, items):
    starts = np.cumsum([0, *map(len, baskets)])
    columns = np.fromiter((row for basket in baskets for row in basket), np.int32)
    return sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), (len(baskets), items))


def _written(bench, name, baskets):
    return bench.file(f"{name}-baskets.csv", lambda: (",".join(basket) + "\n" for basket in _training(baskets)))


def _ease(together, penalty):
    """Steck 2019."""
    inverse = np.linalg.inv(together + penalty * np.eye(len(together), dtype=np.float32))
    return -inverse / np.diag(inverse)


def _als(train, factors, regularization, alpha):
    """With its 15 iterations, and with one BLAS thread, as it asks."""
    from implicit.cpu.als import AlternatingLeastSquares

    with threadpool_limits(1, "blas"):
        als = AlternatingLeastSquares(factors, regularization, alpha, num_threads=THREADS, random_state=0)
        als.fit(train, show_progress=False)
    return als


def _show_rates(name, rates):
    show(name, " / ".join(f"{rate:.1f}" for rate in rates))


def baskets(bench):
    """Hit rate at 10 on real baskets, from one item / from the rest. A peer gets its best setting for each figure."""
    for name, found, draws in ("groceries", _groceries(bench), 20), ("retail", _retail(bench), 4):
        path = _written(bench, name, found)
        rates = []
        for seed in bench.seeds:
            _, model = bench.train("word2vec", path, "--baskets", "--seed", seed)
            split = Split.of(model, found, draws)
            rates.append(split.by_firth(model))
        _show_rates(f"{name}: Firth", np.median(rates, axis=0))
        if bench.options.no_peers:
            continue
        together = (split.train.T @ split.train).toarray()
        _show_rates(f"{name}: bestsellers", split.by_weights(np.tile(np.diag(together), (len(together), 1))))
        _show_rates(f"{name}: co-occurrence counts", split.by_weights(together))
        _show_rates(f"{name}: EASE", np.max([split.by_weights(_ease(together, each)) for each in EASE_PENALTIES], 0))
        _show_rates(f"{name}: ALS", np.max([split.by_als(_als(split.train, *each)) for each in ALS_SETTINGS[name]], 0))


def large_catalogue(bench):
    """A million made-up baskets of 100,000 items: training, hit rates, and one recommendation at a time."""
    found = _made_up()
    run, model = bench.train("word2vec", _written(bench, "made-up", found), "--baskets")
    split = Split.of(model, found, draws=1, most=4000)
    als = seconds = None
    if not bench.options.no_peers:
        start = time.perf_counter()
        als = _als(split.train, *ALS_SETTINGS["made-up"][0])
        seconds = time.perf_counter() - start
        _show_rates("hit rate: ALS", split.by_als(als))
    _show_rates("hit rate: Firth", split.by_firth(model))
    versus(f"training on {len(model):,} items", run.seconds, seconds)
    for size in 1, 10:
        _time_queries(model, als, [rest[:size] for rest in split.givens[1] if len(rest) >= size][:300])


def _time_queries(model, als, given):
    """The peer is timed for a new basket, as Firth is, and also for one that it was trained on."""
    words = [model.words.take(rows) for rows in given]
    queries = [_matrix([rows], len(model)) for rows in given]
    name = f"ten results from {len(given[0])}"
    [ours] = in_turn([model.predict], words)
    with threadpool_limits(1, "blas"):  # two make this call many times slower
        versus(name, ours, als and in_turn([partial(als.recommend, 0, recalculate_user=True)], queries)[0])
    versus(f"{name}, a trained basket", ours, als and in_turn([partial(als.recommend, 0)], queries)[0])
    found = [dict(model.predict(basket)).keys() & dict(model.predict(basket, exact=True)) for basket in words]
    show(f"{name}: recall@10", np.mean(list(map(len, found))) / 10)


CASES = [baskets, large_catalogue]
