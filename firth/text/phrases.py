"""Join neighbouring words into phrases. The trainer finds the pairs; everything applies them here."""

from collections.abc import Callable, Sequence

import numpy as np

from firth.arrays import Ints

Pairs = Sequence[Sequence[str]]
"""One round of merges: [left, right] pairs, strongest first."""

ABSORBED = -2
REACH = 2
"""How many ids on each side can decide what becomes of an id."""


class Merges:
    """One round of merges, in the ids that `number` gives to words."""

    def __init__(self, pairs: Pairs, number: Callable[[str], int]) -> None:
        numbered = [(number(left), number(right), number(f"{left}_{right}")) for left, right in pairs]
        lefts, rights, self._phrases = np.array(numbered, np.int64).reshape(-1, 3).T
        keys = lefts << 32 | rights
        self._ranks = np.argsort(keys)
        self._sorted_keys = keys[self._ranks]
        # The last flag stays clear, for the ids that are out of range or negative.
        size = max(lefts.max(initial=0), rights.max(initial=0)) + 2
        self._opens = np.zeros(size, bool)
        self._opens[lefts] = True
        self._closes = np.zeros(size, bool)
        self._closes[rights] = True

    def apply(self, ids: Ints) -> Ints:
        """Put each phrase in place of its first word, and `ABSORBED` in place of its second.

        Of two pairs that overlap, the stronger wins. An id of -1 never joins.
        """
        starts, ranks = self._find(ids)
        if not len(starts):
            return ids
        overlaps = np.diff(starts) == 1
        wins = np.ones(len(starts), bool)
        wins[:-1] &= ~overlaps | (ranks[:-1] < ranks[1:])
        wins[1:] &= ~overlaps | (ranks[1:] < ranks[:-1])
        joined = ids.copy()
        joined[starts[wins]] = self._phrases[ranks[wins]]
        joined[starts[wins] + 1] = ABSORBED
        return joined

    def _find(self, ids: Ints) -> tuple[Ints, Ints]:
        """Where listed pairs start, and the rank of each."""
        flagged = np.minimum(ids, len(self._opens) - 1)
        starts = np.flatnonzero(self._opens.take(flagged[:-1]) & self._closes.take(flagged[1:]))
        if not len(starts):
            return starts, starts
        keys = ids[starts].astype(np.int64) << 32 | ids[starts + 1]
        slots = np.minimum(np.searchsorted(self._sorted_keys, keys), len(self._sorted_keys) - 1)
        is_listed = self._sorted_keys[slots] == keys
        return starts[is_listed], self._ranks[slots[is_listed]]
