"""A real Dask cluster whose workers and scheduler come and go."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import distributed
import pytest

import firth
import trainer
from tests.support import dask_cluster, kill, planted, purity, wait_for, worker_for, write

SETTINGS = trainer.Word2Vec(dimensions=12)


@pytest.fixture
def short_deadline(monkeypatch):
    monkeypatch.setattr("trainer.runtime.cluster.DEADLINE", 2, raising=False)


def train(corpus, cluster, progress=None):
    return trainer.train(corpus, SETTINGS, progress=progress, scheduler=cluster.address, scratch="scratch")


def tasks_of_each_worker(cluster):
    """The names of the functions that each worker has run."""

    def names(dask_worker):
        return {event[0].split("-")[0].strip("_") for event in dask_worker.state.log if event[1] == "put-in-memory"}

    with distributed.Client(cluster.address, set_as_default=False) as client:
        return list(client.run(names).values())


def failure_after(mishap, corpus, cluster):
    """The error of a run that meets `mishap` after its third epoch."""

    def progress(report):
        if report.epoch == 3:
            mishap()

    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(train, corpus, cluster, progress)
        try:
            error = run.exception(timeout=90)
        finally:
            kill(cluster)  # which ends a run that would wait for ever
    assert isinstance(error, firth.FirthError)
    assert not list(Path("scratch").iterdir())
    return str(error)


def test_losing_the_last_worker_is_said_and_ends_the_run(corpus, caplog, short_deadline):
    with dask_cluster(1) as cluster:
        message = failure_after(lambda: kill(cluster.workers[0]), corpus, cluster)
    assert f"{cluster.address} has had no workers for 2 seconds" in message
    assert "Waiting up to 2 seconds" in caplog.text


@pytest.mark.parametrize(("how", "cause"), [(signal.SIGSTOP, "has not answered"), (signal.SIGKILL, "it stopped")])
def test_a_scheduler_that_hangs_or_dies_ends_the_run(corpus, short_deadline, how, cause):
    with dask_cluster(1) as cluster:
        message = failure_after(lambda: cluster.send_signal(how), corpus, cluster)
    assert cluster.address in message
    assert cause in message


def test_a_run_says_that_it_waits_for_its_first_worker(corpus, caplog):
    with dask_cluster(0) as cluster, ThreadPoolExecutor(1) as pool:
        run = pool.submit(train, corpus, cluster)
        wait_for(lambda: run.done() or "no workers. Waiting up to 60 seconds" in caplog.text)
        with worker_for(cluster):
            assert purity(run.result()) == 1


def test_a_worker_that_joins_during_training_trains_and_merges(corpus):
    with dask_cluster(1) as cluster, ExitStack() as stack:

        def join(report):
            if report.epoch == 1:
                worker = stack.enter_context(worker_for(cluster))
                wait_for(lambda: "Registered to" in worker.log())

        model = train(corpus, cluster, join)
        tasks = tasks_of_each_worker(cluster)
    assert [{"train", "merge"} <= names for names in tasks] == [True, True]
    assert purity(model) == 1
    assert len(model.manifest.loss) == 50


def test_a_worker_that_joins_as_reading_starts_reads_and_counts(monkeypatch):
    monkeypatch.setattr("trainer.corpus.shards.SMALLEST_SHARD", 1)
    corpus = write(Path("text.txt"), "\n".join(planted(lines=1000, length=400)))
    with dask_cluster(1) as cluster, ExitStack() as stack:

        def join(report):
            if report.stage == "Reading" and report.done == 0:
                worker = stack.enter_context(worker_for(cluster))
                wait_for(lambda: "Registered to" in worker.log())

        settings = trainer.GloVe(dimensions=12, epochs=1)
        trainer.train(corpus, settings, progress=join, scheduler=cluster.address, scratch="scratch")
        tasks = tasks_of_each_worker(cluster)
    assert [{"read_shard", "count_chunk"} <= names for names in tasks] == [True, True]
