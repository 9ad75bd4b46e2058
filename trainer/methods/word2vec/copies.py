"""Private copies of the most frequent words' rows, which two threads would otherwise fight over.

More threads share every row. Each would merge a copy that many others had overtaken, and those
late corrections make the frequent rows swing.
"""

from threading import Lock

import numpy as np

from firth.arrays import Floats
from trainer.kernels.lanes import padded
from trainer.kernels.word2vec import exchange

HOT = 512
"""How many words' rows are copied."""


class RowCopies:
    """Each thread's copies of the first `hot` rows, which stand at the end of the word and context matrices."""

    def __init__(self, matrices: Floats, hot: int, threads: int) -> None:
        _, rows, width = matrices.shape
        self._matrices = matrices
        self._hot = hot
        self._first_copy = rows - threads * hot
        self._as_copied = padded(2, threads, hot, width)
        self._sums = padded(2, threads + 1, hot, width)
        self._squares = np.zeros((2, threads + 1, hot))
        self._lock = Lock()

    def offset(self, thread: int) -> int:
        """The row at which a thread's copies start."""
        return self._first_copy + thread * self._hot

    def merge(self, thread: int) -> None:
        """Add a thread's changes to the shared rows, and copy those afresh."""
        if not self._hot:
            return
        with self._lock:
            for side, matrix in enumerate(self._matrices):
                before = self._as_copied[side, thread]
                exchange(matrix, self.offset(thread), before, self._sums[side], self._squares[side], thread + 1)
