"""Vector files of 400,000 words, the size of GloVe's smaller ones."""

import shutil
from functools import partial

import firth
from benchmarks.bench import FIRTH, clock, clustered, keyed_vectors, show, timed, versus

WORDS = 400_000


def _as_glove(bench, dimensions):
    """With five decimals, as GloVe's have about five digits."""
    path = bench.work / f"vectors{dimensions}.txt"
    if not path.exists():
        model = clustered(WORDS, dimensions)
        firth.write_vectors(model.replace(vectors=model.vectors.round(5)), path)
    return path


def importing(bench):
    """The whole command, index included, beside gensim's load of the same text, at 50 and 300 dimensions."""
    from gensim.models import KeyedVectors

    for dimensions in (50, 300):
        path = _as_glove(bench, dimensions)
        runs = []
        for _ in bench.seeds:
            runs.append(timed(FIRTH, "import", path, "--name", "imported"))
            shutil.rmtree(bench.work / "store/imported")
        run = sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
        peer = None if bench.options.no_peers else clock(partial(KeyedVectors.load_word2vec_format, path), 1)
        versus(f"firth import, {dimensions} dimensions", run.seconds, peer)
        show("  peak memory", f"{run.megabytes:.0f} MB")


def vector_files(bench):
    """Writing text and binary files, and reading binary ones, at 100 dimensions, beside gensim."""
    from gensim.models import KeyedVectors

    model = clustered(WORDS, 100)
    peer = keyed_vectors(model)
    text, binary = bench.work / "vectors.txt", bench.work / "vectors.bin"
    ours = clock(lambda: firth.write_vectors(model, text, overwrite=True), 1)
    versus("export text", ours, clock(lambda: peer.save_word2vec_format(text), 1))
    ours = clock(lambda: firth.write_vectors(model, binary, overwrite=True))
    versus("export binary", ours, clock(lambda: peer.save_word2vec_format(binary, binary=True)))
    ours = clock(lambda: firth.read_vectors(binary))
    versus("read binary", ours, clock(lambda: KeyedVectors.load_word2vec_format(binary, binary=True)))


CASES = [importing, vector_files]
