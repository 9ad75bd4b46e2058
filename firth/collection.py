"""`Collection`: documents, and the searches that can be made among them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from firth import checks
from firth.arrays import Mask, unit
from firth.checks import explained
from firth.errors import InvalidInput, NotAModel, UnknownDocument
from firth.manifest import Manifest
from firth.model import Model
from firth.search import hybrid
from firth.search.fields import Value
from firth.search.hybrid import Query
from firth.search.lexical import Postings
from firth.search.options import DocumentOptions
from firth.search.table import Table
from firth.text.passages import Passages
from firth.text.queries import QueryReader
from firth.text.vocabulary import Vocabulary

KEYWORDS = 16
"""How many of a document's terms are looked for, to find more like it."""
SECONDS_PER_WORD = 8e-6
SECONDS_PER_POSTING = 0.5e-9


class Hit(NamedTuple):
    """One document that a search found."""

    id: str
    score: float
    fields: dict[str, Value]


@dataclass(frozen=True, eq=False, repr=False)
class Collection:
    """Documents to search, as `trainer.index` makes them. It is immutable, and safe to share between threads.

        firth.load("faq").search("reset my password", k=5, where={"language": "en"})

    Every search takes these options:

        k          how many results
        mode       "hybrid", or only "vector" or "lexical"
        where      keep documents by their fields: {"language": ["en", "sv"], "year": {"gte": 2020}}
        min_score  leave out results that score less
        exact      score every passage instead of using the index
    """

    kind: ClassVar[str] = "collection"

    model: Model
    """Its own copy of the model that gave the passages their vectors."""
    table: Table[Passages]
    terms: Vocabulary
    postings: Postings
    manifest: Manifest

    @property
    def name(self) -> str | None:
        """The name that it is stored under."""
        return self.manifest.name

    @property
    def version(self) -> int | None:
        """The number that it is stored under."""
        return self.manifest.version

    @property
    def ids(self) -> Vocabulary:
        """The documents' ids, in the order in which they were read."""
        return self.table.keys.ids

    @property
    def dimensions(self) -> int:
        """The width of a vector."""
        return self.model.dimensions

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model, self.table, self.terms, self.postings, self.manifest)

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, id: object) -> bool:
        return checks.is_word(id) and str(id) in self.ids

    def __repr__(self) -> str:
        return f"<Collection {self.manifest.label if self.name else 'unpublished'}: {len(self):,} documents>"

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """Whatever takes this for a model learns what it is."""
            if name.startswith("_") or "manifest" not in vars(self):
                raise AttributeError(name)
            raise NotAModel(f"A collection has no {name!r}, and {self.manifest.label} is a collection, not a model.")

    def replace(self, **changes: Any) -> "Collection":
        """A collection like this one, but for some of its parts."""
        return replace(self, **changes)

    @explained
    def search(
        self, text: str | None = None, k: int = 10, *, like: str | int | None = None, **options: Any
    ) -> list[Hit]:
        """The k best documents for a text, or the others that are most `like` the one with that id.

        A document scores what its best passage does. A text with nothing to go on finds nothing.
        """
        if (text is None) == (like is None):
            raise InvalidInput("Give either a text to search for, or like: the id of a document.")
        chosen = DocumentOptions.of(k, options)
        allowed = self._allowed(chosen)
        if like is None:
            return self._hits(self._queries.read(checks.string("text", text)), chosen, allowed)
        own = self._rows_of(like)
        others = np.ones(len(self.table), bool) if allowed is None else allowed.copy()
        others[own.start : own.stop] = False
        return self._hits(self._likeness_query(own, chosen), chosen, others)

    @explained
    def search_each(self, texts: Iterable[str], k: int = 10, **options: Any) -> list[list[Hit]]:
        """As `search`, for each text."""
        chosen = DocumentOptions.of(k, options)
        allowed = self._allowed(chosen)
        return [self._hits(self._queries.read(text), chosen, allowed) for text in checks.strings("texts", texts)]

    def seconds(self, text: str | None, options: DocumentOptions) -> float:
        """Roughly how long one core takes over a search for this text, or with None, for more like a document."""
        words = KEYWORDS if text is None else len(text) // 5 + 1
        reading = SECONDS_PER_WORD * words if text is not None else SECONDS_PER_POSTING * len(self.postings.rows)
        return reading + hybrid.seconds(self.table, words, options)

    def _allowed(self, options: DocumentOptions) -> Mask | None:
        return self.table.mask(options.where) if options.where else None

    def _rows_of(self, id: object) -> range:
        if not checks.is_word(id):
            raise checks.refusal("like", "a document's id", id)
        rows = self.table.keys.rows_of(str(id))
        if rows is None:
            raise UnknownDocument(f"No document in {self.manifest.label} has the id {str(id)[:200]!r}.")
        return rows

    @cached_property
    def _queries(self) -> QueryReader:
        return QueryReader(self.model.reader, self.model.embed, self.terms, self.postings.weights)

    def _likeness_query(self, rows: range, options: DocumentOptions) -> Query:
        vector = unit(self.table.matrix.vectors[rows.start : rows.stop].sum(axis=0, dtype=np.float64))
        terms = [] if options.mode == "vector" else self.postings.keywords(rows, KEYWORDS)
        return Query(vector if vector.any() else None, terms)

    def _hits(self, query: Query, options: DocumentOptions, allowed: Mask | None) -> list[Hit]:
        rank = hybrid.ranking(self.table, self.postings, query, options, allowed)
        wanted = min(options.k, len(self))
        count = wanted if len(self.table) == len(self) else 2 * wanted
        while True:  # one long document may fill many places
            rows, scores = rank(count)
            _, firsts = np.unique(self.table.keys.documents(rows), return_index=True)
            if len(firsts) >= wanted or len(rows) < count:
                break
            count *= 4
        best = np.sort(firsts)[:wanted]
        if options.min_score is not None:
            best = best[scores[best] >= options.min_score]
        best_rows = rows[best].tolist()
        fields = self.table.fields
        described = [{} if fields is None else fields.row(row) for row in best_rows]
        return list(map(Hit, self.table.keys.take(best_rows), scores[best].tolist(), described))


Artifact = Model | Collection
"""What a store keeps versions of."""
