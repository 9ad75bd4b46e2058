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
        rows = [(number(left), number(right), number(f"{left}_{right}")) for left, right in pairs]
        left, right, self._phrases = np.array(rows, np.int64).reshape(-1, 3).T
        keys = left << 32 | right
        self._ranks = np.argsort(keys)
        self._keys = keys[self._ranks]
        # The last flag stays clear, for the ids that are out of range or negative.
        self._opens, self._closes = np.zeros((2, max(left.max(initial=0), right.max(initial=0)) + 2), bool)
        self._opens[left] = self._closes[right] = True

    def apply(self, ids: Ints) -> Ints:
        """Put each phrase in place of its first word, and `ABSORBED` in place of its second.

        Of two pairs that overlap, the stronger wins. An id of -1 never joins.
        """
        last = len(self._opens) - 1
        known = np.minimum(ids, last)
        at = np.flatnonzero(self._opens.take(known[:-1]) & self._closes.take(known[1:]))
        if not len(at):
            return ids
        keys = ids[at].astype(np.int64) << 32 | ids[at + 1]
        slots = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        found = self._keys[slots] == keys
        at, rank = at[found], self._ranks[slots[found]]
        overlaps, wins = np.diff(at) == 1, np.ones(len(at), bool)
        wins[:-1] &= ~overlaps | (rank[:-1] < rank[1:])
        wins[1:] &= ~overlaps | (rank[1:] < rank[:-1])
        joined = ids.copy()
        joined[at[wins]], joined[at[wins] + 1] = self._phrases[rank[wins]], ABSORBED
        return joined
