"""Load, query and store word vectors. Training is in `trainer`.

>>> import firth
>>> firth.load("starter").neighbors("sweden", k=1)
[Neighbor(word='denmark', score=0.9200817)]

`Model` has the queries about words, and `Collection` searches documents. `Store` keeps versions of both.
`read_vectors` and `write_vectors` exchange other tools' files.
"""

from typing import TYPE_CHECKING

from firth.errors import FirthError, UnknownDocument, UnknownModel, UnknownWord
from firth.lazy import lazy_exports

if TYPE_CHECKING:
    from firth.collection import Collection, Hit
    from firth.comparison import diff
    from firth.formats.read import read_vectors
    from firth.formats.write import write_vectors
    from firth.model import Model
    from firth.search.searcher import Neighbor
    from firth.store.store import Store, load

__all__ = [
    "Collection",
    "FirthError",
    "Hit",
    "Model",
    "Neighbor",
    "Store",
    "UnknownDocument",
    "UnknownModel",
    "UnknownWord",
    "diff",
    "load",
    "read_vectors",
    "write_vectors",
]
__getattr__ = lazy_exports(
    __name__,
    Model="model",
    Collection="collection",
    Hit="collection",
    Neighbor="search.searcher",
    Store="store.store",
    load="store.store",
    diff="comparison",
    read_vectors="formats.read",
    write_vectors="formats.write",
)


def __dir__() -> list[str]:
    return __all__
