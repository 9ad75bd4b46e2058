"""`Passages`: the rows of a table of documents, in which a long one has several."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from firth.arrays import Ints
from firth.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Passages:
    """Document d has the id ids[d], and the rows from starts[d] to starts[d + 1]: at least one."""

    ids: Vocabulary
    starts: Ints

    def __len__(self) -> int:
        return self.starts.item(-1)

    def documents(self, rows: Ints) -> Ints:
        """The document that each row is a part of."""
        return self.starts.searchsorted(rows, "right") - 1

    def take(self, rows: Iterable[int]) -> list[str]:
        """The id of each row's document."""
        return self.ids.take(self.documents(np.fromiter(rows, np.int64)).tolist())

    def rows_of(self, id: str) -> range | None:
        """A document's rows, if there is one with exactly this id."""
        document = self.ids.find(id)
        return None if document is None else range(self.starts.item(document), self.starts.item(document + 1))
