"""Hand out a corpus's batches so that every thread has work, even where a file cannot be cut into shards."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from threading import Lock
from typing import TypeVar

from trainer.corpus.batches import batches
from trainer.corpus.parts import Turn
from trainer.corpus.shards import shards
from trainer.corpus.sources import Source
from trainer.runtime.workspace import Workspace
from trainer.settings import Reading

Result = TypeVar("Result")
Task = Callable[[Iterable[Turn]], Result]

TURNS_PER_SHARD = 1 << 40


def map_turns(task: Task[Result], sources: Sequence[Source], options: Reading, work: Workspace) -> Iterator[Result]:
    """The results of tasks that, between them, get each batch once.

    Each shard has a task. On this machine, a thread that has no shard left then joins those that
    are still being read: one thread at a time unpacks and parses, while the others run `task`.
    """
    numbered = list(enumerate(shards(sources, work.width)))
    if work.cluster:
        return work.map("Reading", partial(_read_shard, task, options), numbered)
    feeds = [_Feed(_turns(number, shard, options)) for number, shard in numbered]
    leftovers = [chain.from_iterable(feeds) for _ in range(work.cores - 1)]
    shares: list[Iterable[Turn]] = [*feeds, *leftovers]
    return work.map("Reading", task, shares)


def _read_shard(task: Task[Result], options: Reading, numbered: tuple[int, list[Source]]) -> Result:
    return task(_turns(*numbered, options))


def _turns(number: int, shard: list[Source], options: Reading) -> Iterator[Turn]:
    blocks = chain.from_iterable(source.blocks(options) for source in shard)
    return enumerate(batches(blocks), number * TURNS_PER_SHARD)


class _Feed:
    """Turns that several threads can take. If reading fails, they all see why, so the first fault is reported."""

    def __init__(self, turns: Iterator[Turn]) -> None:
        self._turns = turns
        self._lock = Lock()
        self._failure: Exception | None = None

    def __iter__(self) -> Iterator[Turn]:
        return iter(self._take, None)

    def _take(self) -> Turn | None:
        with self._lock:
            if self._failure:
                raise self._failure
            try:
                return next(self._turns, None)
            except Exception as error:
                self._failure = error
                raise
