"""A Dask cluster on loopback, and a billion tokens on one machine."""

from benchmarks.bench import show
from tests.support import dask_cluster


def cluster(bench):
    """Skip-gram on three parts: two local threads, then 2 and 8 one-thread workers."""
    local = bench.over_seeds("two local threads", "word2vec", *bench.parts)
    for workers in (2, 8):
        with dask_cluster(workers) as scheduler:
            flags = "--scheduler", scheduler.address, "--scratch", bench.work
            seconds = bench.over_seeds(f"{workers} workers", "word2vec", *bench.parts, *flags)
        show("  speed against two local threads", local / seconds)


def billion(bench):
    """Two epochs of skip-gram on the three parts, and on the same repeated 21 times."""
    for repeats in (1, 21):
        run, model = bench.train("word2vec", *bench.parts * repeats, "--min-count", 5 * repeats, "--epochs", 2)
        tokens = model.manifest.corpus["tokens"]
        show(f"{tokens:,} tokens", f"{run.seconds:.0f} s {run.megabytes:.0f} MB {tokens / run.seconds / 1e6:.2f}M/s")


CASES = [cluster, billion]
