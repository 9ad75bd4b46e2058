"""Share a corpus's files out as shards, which can be read at the same time."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from trainer.corpus.sources import Source

SMALLEST_SHARD = 4 << 20
LARGEST_SHARD = 128 << 20


def shards(sources: Sequence[Source], width: int) -> list[list[Source]]:
    """Sources in order, in groups of about equal size that keep `width` tasks busy."""
    size = _shard_size(sum(source.size for source in sources), width)
    groups = defaultdict(list)
    position = 0
    for source in sources:
        for piece in _cut(source, position, size):
            groups[(position + piece.start) // size].append(piece)
        position += source.size
    return list(groups.values())


def _shard_size(total: int, width: int) -> int:
    rounds = max(math.ceil(total / (width * LARGEST_SHARD)), 1)
    return max(math.ceil(total / (width * rounds)), SMALLEST_SHARD)


def _cut(source: Source, position: int, size: int) -> list[Source]:
    """A source that starts at `position` in the corpus, cut at each multiple of `size` if it can be."""
    if not source.divisible:
        return [source]
    cuts = range(size - position % size, source.size, size)
    return [replace(source, start=start, stop=stop) for start, stop in zip([0, *cuts], [*cuts, None], strict=True)]
