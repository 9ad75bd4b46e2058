"""python -m benchmarks CASE... --data FOLDER"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import (
    breadth_features,
    breadth_queries,
    breadth_training,
    faults,
    files,
    filtering,
    grouping,
    queries,
    reading,
    recommending,
    scaling,
    searching,
    serving,
    teaching,
    training,
    updating,
)
from benchmarks.bench import Bench

CASES = {
    case.__name__.replace("_", "-"): case
    for module in (
        training,
        teaching,
        reading,
        grouping,
        queries,
        searching,
        filtering,
        files,
        serving,
        faults,
        updating,
        scaling,
        recommending,
        breadth_training,
        breadth_queries,
        breadth_features,
    )
    for case in module.CASES
}


def breadth(bench):
    """The three cases above."""
    for name in ("training", "queries", "features"):
        CASES[f"breadth-{name}"](bench)


CASES["breadth"] = breadth

parser = argparse.ArgumentParser(
    epilog="\n".join(f"{name:14} {case.__doc__}" for name, case in CASES.items()),
    formatter_class=argparse.RawDescriptionHelpFormatter,
)
parser.add_argument("cases", nargs="+", choices=CASES, metavar="CASE")
parser.add_argument("--data", type=Path, required=True, help="laid out as docs/performance.md describes")
parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "firth-benchmarks"), help="kept for reuse")
parser.add_argument("--release", type=Path, metavar="FOLDER", help="a checkout of an earlier release, to time beside")
parser.add_argument("--glove", type=Path, help="the folder of Stanford GloVe's four programs")
parser.add_argument("--pword2vec", type=Path, help="the pWord2Vec program")
parser.add_argument("--sentence-transformers", type=Path, metavar="PYTHON", help="a Python that has that package")
parser.add_argument("--foreign", type=Path, nargs="+", action="append", default=[], help="a text, and its rated pairs")
parser.add_argument("--no-scans", action="store_true", help="in faults, send nothing that scans the whole model")
parser.add_argument("--no-peers", action="store_true", help="skip the peers that take minutes, while tuning")
parser.add_argument("--seeds", type=int, default=3, help="how many runs a median is taken over")
options = parser.parse_args()
for name in options.cases:
    print(f"\n## {name}: {CASES[name].__doc__}", flush=True)
    CASES[name](Bench(options))
