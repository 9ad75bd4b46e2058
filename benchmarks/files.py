"""Vector files of 400,000 × 300 values."""

import shutil

import firth
from benchmarks.bench import FIRTH, clock, clustered, keyed_vectors, show, timed, versus


def vector_files(bench):
    """Import and export beside gensim."""
    from gensim.models import KeyedVectors

    def slow(call):
        return None if bench.options.no_peers else clock(call, 1)

    model, text, binary = clustered(400_000, 300), bench.work / "vectors.txt", bench.work / "vectors.bin"
    peer = keyed_vectors(model)
    ours = clock(lambda: firth.write_vectors(model, text, overwrite=True), 1)
    versus("export text", ours, slow(lambda: peer.save_word2vec_format(text)))
    ours = clock(lambda: firth.write_vectors(model, binary, overwrite=True))
    versus("export binary", ours, clock(lambda: peer.save_word2vec_format(binary, binary=True)))
    ours = clock(lambda: firth.read_vectors(binary))
    versus("read binary", ours, clock(lambda: KeyedVectors.load_word2vec_format(binary, binary=True)))
    for path in (binary, text):
        run = timed(FIRTH, "import", path, "--name", "imported")
        show(f"firth import {path.name}: peak memory over the matrix", run.megabytes * 1e6 / model.vectors.nbytes)
    versus("firth import of text, index included", run.seconds, slow(lambda: KeyedVectors.load_word2vec_format(text)))
    shutil.rmtree(bench.work / "store/imported")


CASES = [vector_files]
