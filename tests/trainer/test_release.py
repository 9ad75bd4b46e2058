import logging
import subprocess
import sys
from pathlib import Path

import pytest

import firth
from tests.support import random_model, write
from trainer import LSA, Release

SETTINGS = LSA(dimensions=12)


def test_a_release_is_aligned_scored_and_stored(corpus, store):
    first = Release("m")
    first.publish(first.train(corpus, SETTINGS))
    related = write(Path("related.tsv"), "t0w0\tt0w1\nt1w0\tt1w1\nt2w0\tmissing\n")
    second = Release("m", evaluate=related, dtype="float16")
    released = second.publish(second.train(corpus, LSA(dimensions=12, seed=2)))

    assert (str(released), released.live, released.words, released.dimensions) == ("m@2", True, 96, 12)
    assert [(score["score"], score["covered"], score["total"]) for score in released.scores] == [(1, 2, 3)]
    manifest = store.manifest("m")
    assert (manifest.scores, manifest.dtype, manifest.alignment["target"]) == (released.scores, "float16", "m@1")
    assert second.train(corpus, SETTINGS, no_align=True).manifest.alignment is None
    assert second.train(corpus, SETTINGS, align_to="m@1").manifest.alignment["target"] == "m@1"


def test_a_live_version_that_does_not_fit_is_passed_over(corpus, store, caplog):
    caplog.set_level(logging.INFO, "firth")
    store.publish("m", random_model(dimensions=16))
    assert Release("m").train(corpus, SETTINGS).manifest.alignment is None
    assert "Not aligned: Cannot align 12 dimensions to the 16 of m@1." in caplog.messages


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Release("../m"), "not a model name"),
        (lambda: Release("m", evaluate="missing.txt"), "missing.txt: there is no such file"),
        (lambda: Release("m", dtype="int8"), "one of float32, float16"),
        (lambda: Release("m").train("unread.txt", SETTINGS, align_to="starter"), "has 100 dimensions, not 12"),
        (lambda: Release("m").train("unread.txt", align_to="starter", no_align=True), "either --align-to or"),
        (lambda: Release("m").train("unread.txt", "glove"), "The settings must be"),
        (lambda: Release("m").publish("model"), "a Model"),
    ],
)
def test_a_mistake_is_found_before_any_reading(attempt, message):
    with pytest.raises(firth.FirthError, match=message):
        attempt()


def test_publishing_alone_loads_no_numba():
    program = "import sys, trainer; trainer.Release('m'); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
