"""--group-by on 20 million shuffled rows."""

import sys

import numpy as np

from benchmarks.bench import THREADS, show, timed, versus

ROWS = 20_000_000
PRODUCTS = 100_000
FIRTH = """
import sys, trainer
from trainer.corpus import grouping, sources
from trainer.runtime.workspace import workspace

path, order_by, threads = sys.argv[1:]
corpus = trainer.Corpus(path, group_by="user", field="product", order_by=order_by or None)
with workspace(int(threads), None) as work:
    groups = grouping.grouped(sources.find(corpus, work), corpus.options, work)
    print(sum(len(block) for source in groups for block in source.blocks(corpus.options)))
"""
PANDAS = """
import sys, pandas

path, order_by, _ = sys.argv[1:]
rows = pandas.read_csv(path, usecols=["user", "product", *filter(None, [order_by])], dtype={"product": object})
if order_by:
    rows = rows.sort_values(order_by, kind="stable")
print(len(rows.groupby("user", sort=False)["product"].agg(list)))
"""


def _shuffled(users, rows=ROWS):
    random = np.random.default_rng(0)
    yield "user,product,time\n"
    for _ in range(rows // 1_000_000):
        columns = [random.integers(most, size=1_000_000).tolist() for most in (users, PRODUCTS, 10**9)]
        yield "".join(map("{},P{},{}\n".format, *columns))


def grouping(bench):
    """From a CSV file to lists of items, beside pandas' read_csv and groupby(...).agg(list)."""
    for users, order_by in [(2_000_000, ""), (2_000_000, "time"), (100_000, "")]:
        path = bench.file(f"rows-of-{users}.csv", lambda users=users: _shuffled(users))
        name = f"{users:,} groups{', ordered' * bool(order_by)}"
        ours = timed(sys.executable, "-c", FIRTH, path, order_by, THREADS)
        peer = None if bench.options.no_peers else timed(sys.executable, "-c", PANDAS, path, order_by, THREADS)
        versus(name, ours.seconds, peer and peer.seconds)
        show(f"{name}: peak MB", *(round(run.megabytes) for run in (ours, peer) if run))


CASES = [grouping]
