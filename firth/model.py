"""`Model`: words, their vectors, and every query that can be asked of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any, ClassVar, Literal, Never

import numpy as np
from numpy.typing import ArrayLike

from firth import checks, model_inputs
from firth.arrays import Floats, Ints, cosine, cosines, distinct, nonzero, plane, read_only, rounded, spans
from firth.arrays import unit as unit_rows
from firth.checks import explained
from firth.errors import InvalidInput
from firth.manifest import Manifest
from firth.prediction import Predictor, TrainingState
from firth.search.analogies import direction_of_sum
from firth.search.faiss_index import Index
from firth.search.fields import Columns, Fields
from firth.search.options import analogy_kind, are_plain
from firth.search.searcher import Neighbor, Searcher, described
from firth.search.table import EFFORT_NAMES, TEXT, VECTOR, Table
from firth.text.annotation import matched
from firth.text.lookup import Lookup, Resolution
from firth.text.phrases import Pairs
from firth.text.pooling import Pooler, carried_over
from firth.text.reader import TextReader
from firth.text.tokenizer import Tokenizer
from firth.text.vocabulary import Vocabulary

Neighbors = list[Neighbor]
_PARTS = ("counts", "idf", "tokenizer", "phrases", "manifest", "training_state", "pending_counts", "prediction_index")


class Model:
    """Words with their vectors. It is immutable, and safe to share between threads.

    >>> model = firth.load("starter")
    >>> model.analogy("france", "paris", "sweden", k=1)[0].word
    'stockholm'

    A query raises `UnknownWord` for a word that it cannot find, and a batch query gives None in
    its place. With `guess=True`, such a word first gets a vector from its nearest spellings.

    Every search takes these options:

        k          how many results
        min_score  leave out results that score less
        exact      scan every vector instead of using the index
        top        search only this many of the most frequent words
        exclude    words to leave out
        only       the only words to consider
        where      keep words by their fields: {"category": ["tea", "jam"], "price": {"lte": 10}}

    `words`, `vectors` and `counts` are read-only, and in one order: the most frequent word first.
    """

    kind: ClassVar[str] = "model"

    @explained
    def __init__(
        self,
        words: Sequence[str],
        vectors: ArrayLike,
        counts: ArrayLike | None = None,
        *,
        tokenizer: Tokenizer | None = None,
        phrases: Sequence[Pairs] = (),
        manifest: Manifest | None = None,
    ) -> None:
        """A model of copies of these words and vectors.

        >>> firth.Model(["tea", "jam"], [[1, 0], [1, 1]]).similarity("tea", "jam")
        0.7071068
        """
        self._assemble(model_inputs.table(words, vectors), model_inputs.counts(counts), tokenizer, phrases, manifest)

    @classmethod
    def of_table(cls, table: Table[Vocabulary], **parts: Any) -> "Model":
        """A model of a table and its other parts, which are those of `replace`. No array is copied."""
        model = cls.__new__(cls)
        model._assemble(table, **parts)
        return model

    def replace(self, **changes: Any) -> "Model":
        """A model like this one, but for some of its parts.

        They are the constructor's arguments; or `table`, for both the words and the vectors; `idf`,
        the words' weights in a text, or None to weigh them by their counts; and
        `training_state` and `pending_counts`, the functions that fetch what an update starts from.
        """
        checks.keywords("Model.replace", changes, ("words", "vectors", "table", *_PARTS))
        carries_fields = "words" in changes or "vectors" in changes
        if carries_fields:
            words = changes.pop("words", self.words)
            changes["table"] = model_inputs.table(words, changes.pop("vectors", self.vectors))
            if words is not self.words and self.idf is not None and "idf" not in changes:
                changes["idf"] = carried_over(self.idf, self.words, changes["table"].keys)
        if "counts" in changes:
            changes["counts"] = model_inputs.counts(changes["counts"])
        if len(changes.get("table", self)) != len(self):
            changes.setdefault("training_state", None)
        if "training_state" in changes or "counts" in changes:
            changes.setdefault("prediction_index", None)
        model = Model.of_table(**self._parts() | changes)
        return model.annotated(self.words, self.fields) if carries_fields and self.fields else model

    @explained
    def annotated(self, ids: Iterable[str | int], fields: Fields | Columns) -> "Model":
        """This model with other fields: `model.annotated(["tea", "jam"], {"price": [4.5, 3]})`."""
        return self.replace(table=replace(self.table, fields=matched(ids, fields, self.words, self.find)))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Model.of_table, **self._parts()), ()

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return checks.is_word(word) and self._lookup.find(word) is not None

    def __repr__(self) -> str:
        name = self.manifest.label if self.name else "unpublished"
        return f"<Model {name}: {self.manifest.method}, {len(self):,} words × {self.dimensions}>"

    # Words

    def find(self, word: str) -> int | None:
        """The row of a word, as given or else in another case, Unicode form or spacing."""
        return self._lookup.find(word)

    @explained
    def resolve(self, words: Iterable[str], guess: bool = False) -> Resolution:
        """What queries make of these words: which they change, which they guess, and which are unknown."""
        return self._lookup.resolve(checks.strings("words", words), checks.switch("guess", guess))

    @explained
    def vocabulary(self, prefix: str = "") -> Ints:
        """The rows of the words that start with `prefix`, most frequent first."""
        return self._lookup.starting_with(checks.string("prefix", prefix))

    @explained
    def complete(self, text: str) -> Ints:
        """The rows of the words that hold each part of `text`, in any case. Those that start with it come first."""
        return self._lookup.completing(checks.string("text", text))

    @explained
    def suggest(self, word: str) -> list[str]:
        """Up to five words that are spelt almost like this one."""
        return self._lookup.suggest(checks.word("A word", word))

    # Vectors

    def vector(self, word: str, unit: bool = False, guess: bool = False, **unknown: Never) -> Floats:
        """A copy of the word's vector in float32, scaled to length 1 if `unit`."""
        if unknown:  # `explained` would double the time that this method takes
            checks.keywords("Model.vector", unknown, ["word", "unit", "guess"])
        try:
            row: int | None = self._lookup.remembered[word]
        except (KeyError, TypeError):
            row = self._lookup.find(word)
        if row is not None and unit is False and guess is False:
            return self.vectors[row].copy() if self._is_float32 else self.vectors[row].astype(np.float32)
        [vector] = self.vectors_of([word], unit, guess)
        if vector is None:
            raise self._lookup.unknown([word])
        return vector

    @explained
    def vectors_of(self, words: Sequence[str], unit: bool = False, guess: bool = False) -> list[Floats | None]:
        """As `vector`, for each word."""
        words = checks.strings("words", words)
        found = self._lookup.vectors(words, guess)
        vectors = unit_rows(found.vectors) if checks.switch("unit", unit) else found.vectors
        unknown = set(found.unknown)
        return [None if word in unknown else row for word, row in zip(words, vectors.astype(np.float32), strict=True)]

    @explained
    def embed(self, texts: Iterable[str], weighted: bool = True) -> Floats:
        """A unit vector for each text, or zeros where it has no known word. Frequent words weigh less.

        >>> model.embed(["a red car", "a blue sky"]).shape
        (2, 100)
        """
        return self.pooler.pool(self.reader.read(texts), checks.switch("weighted", weighted))

    @cached_property
    def reader(self) -> TextReader:
        """The first half of `embed`: from texts to the rows of their words."""
        return TextReader(self.words, self.tokenizer, self.phrases)

    @cached_property
    def pooler(self) -> Pooler:
        """The second half of `embed`: from those rows to vectors."""
        return Pooler(self.table.matrix, self.counts, self.idf)

    # Comparisons

    @explained
    def similarity(self, a: str, b: str, guess: bool = False) -> float:
        """The cosine of two words."""
        return cosine(self._lookup.usable([a, b], guess).vectors)

    @explained
    def similarities(self, pairs: Iterable[Sequence[str]], guess: bool = False) -> list[float | None]:
        """As `similarity`, for each pair."""
        units = unit_rows(self._lookup.vectors(checks.word_rows("pairs", pairs, 2), guess).vectors)
        scores = cosines(units[::2], units[1::2])
        usable = nonzero(units[::2]) & nonzero(units[1::2])
        return [score if known else None for score, known in zip(scores.tolist(), usable, strict=True)]

    @explained
    def odd_one_out(self, words: Sequence[str], guess: bool = False) -> Neighbors:
        """The words with their cosines to the mean of them all, the oddest first."""
        words = checks.strings("words", words)
        if len(words) < 3:
            raise InvalidInput("It takes at least three words for one to be odd.")
        rows, units = self._lookup.directions(words, guess)
        scores = rounded(units.dot(direction_of_sum(units))).tolist()
        names = [word if row is None else self.words[row] for word, row in zip(words, rows, strict=True)]
        found = described(self.table, map(Neighbor, names, scores), rows)
        return sorted(found, key=lambda neighbor: neighbor.score)

    @explained
    def project(self, words: Sequence[str], guess: bool = False, pairs: Iterable[Sequence[str]] = ()) -> Floats:
        """An (x, y) for each word: the principal components of their unit vectors. x follows any `pairs`' mean step."""
        words = checks.strings("words", words)
        if not words:
            raise InvalidInput("It takes at least one word to make a projection.")
        _, units = self._lookup.directions(words, guess)
        _, ends = self._lookup.directions(checks.word_rows("pairs", pairs, 2), guess)
        return plane(units, steps=ends[1::2] - ends[::2])

    # Searches

    @explained
    def neighbors(self, word: str, k: int = 10, guess: bool = False, **options: Any) -> Neighbors:
        """The k other words that are nearest by cosine, best first.

        >>> model.neighbors("sweden", k=2, exclude=["denmark"])
        [Neighbor(word='norway', score=0.8910994), Neighbor(word='finland', score=0.8034684)]
        """
        searcher = self._searcher(k, options)
        rows, units = self._lookup.directions([word], guess)
        return searcher.one(units[0], rows, self.table.band_of(rows[0]))

    @explained
    def neighbors_of(
        self, words: Sequence[str], k: int = 10, guess: bool = False, **options: Any
    ) -> list[Neighbors | None]:
        """As `neighbors`, for each word."""
        found = self._lookup.vectors(checks.strings("words", words), guess)
        return self._searcher(k, options).each(unit_rows(found.vectors), [[row] for row in found.rows])

    @explained
    def neighbors_of_texts(self, texts: Iterable[str], k: int = 10, **options: Any) -> list[Neighbors | None]:
        """The words nearest to each text's embedding, other than its own."""
        searcher = self._searcher(k, options)
        read = list(self.reader.read(texts))
        queries = unit_rows(self.pooler.pool(read, weighted=True))
        return searcher.each(queries, [distinct(rows) for rows in read], TEXT)

    @explained
    def neighbors_of_vectors(self, vectors: Iterable[ArrayLike], k: int = 10, **options: Any) -> list[Neighbors | None]:
        """The words nearest to each vector."""
        queries = unit_rows(model_inputs.query_vectors(vectors, self.dimensions))
        return self._searcher(k, options).each(queries, [()] * len(queries), VECTOR)

    @explained
    def all_neighbors(self, k: int = 10, **options: Any) -> Iterator[tuple[str, Neighbors]]:
        """Every word with its neighbours, a batch at a time. `top` limits the words too."""
        searcher = self._searcher(k, options)  # now, so that bad options do not wait for the first result
        batches = spans(min(options.get("top") or len(self), len(self)), 20_000 // k)
        return (pair for span in batches for pair in self._with_neighbors(span, searcher))

    @explained
    def analogy(
        self,
        a: str | None = None,
        b: str | None = None,
        c: str | None = None,
        k: int = 10,
        *,
        positive: Sequence[str] = (),
        negative: Sequence[str] = (),
        method: Literal["add", "mul"] = "add",
        guess: bool = False,
        **options: Any,
    ) -> Neighbors:
        """a is to b as c is to what? Or: what is near all `positive` words, and far from the `negative`?

        >>> model.analogy(positive=["paris", "italy"], negative=["france"], k=1)[0].word
        'rome'
        """
        searcher = self._searcher(k, options)
        positive, negative = model_inputs.analogy_terms((a, b, c), positive, negative)
        if checks.string("method", method) not in ("add", "mul"):
            raise checks.refusal("method", "'add' or 'mul'", method)
        rows, units = self._lookup.directions(negative + positive, guess)
        if method == "mul":
            return searcher.product(units, len(negative), rows)
        effort_name = EFFORT_NAMES[analogy_kind(len(positive), len(negative))]
        return searcher.one(direction_of_sum(units, len(negative)), rows, effort_name)

    @explained
    def analogies(self, questions: Sequence[Sequence[str]], k: int = 10, **options: Any) -> list[Neighbors | None]:
        """Answers to many (a, b, c) questions at once, by the `add` method."""
        words = checks.word_rows("questions", questions, 3)
        places = {word: at for at, word in enumerate(set(words))}
        found = self._lookup.vectors(list(places), guess=False)
        units = unit_rows(found.vectors)
        terms = np.array([places[word] for word in words], int).reshape(-1, 3)
        a, b, c = terms.T
        is_answerable = nonzero(units)[terms].all(axis=1, keepdims=True)
        queries = unit_rows(units[b] + units[c] - units[a]) * is_answerable
        rows = np.array([row or 0 for row in found.rows], int)
        return self._searcher(k, options).offsets(queries, rows[terms])

    # Predictions

    @explained
    def predict(self, words: Sequence[str | int], k: int = 10, **options: Any) -> Neighbors:
        """The k other words that are likeliest to come with these, in a text or a basket. It takes a word2vec model.

        Unknown words are left out, unless they all are. `resolve(words).unknown` lists them.
        """
        searcher = self._searcher(k, options)
        self.predictor.load()
        return self.predictor.predict(self._lookup.known_rows(checks.strings("words", words)), searcher)

    @explained
    def all_predictions(self, k: int = 10, **options: Any) -> Iterator[tuple[str, Neighbors]]:
        """Every word with what comes with it. `top` limits the words too."""
        searcher = self._searcher(k, options)
        return self.predictor.for_each(self.words[: options.get("top")], searcher)

    # What the queries share

    def _searcher(self, k: int, options: dict[str, Any]) -> Searcher:
        make = self._searchers if are_plain(k, options) else self._searchers.__wrapped__
        return make(k, **options)

    def _with_neighbors(self, span: slice, searcher: Searcher) -> Iterator[tuple[str, Neighbors]]:
        found = searcher.each(unit_rows(self.vectors[span]), [[row] for row in range(span.start, span.stop)])
        return ((word, near) for word, near in zip(self.words[span], found, strict=True) if near)

    def _assemble(
        self,
        table: Table[Vocabulary],
        counts: Ints | None = None,
        tokenizer: Tokenizer | None = None,
        phrases: Sequence[Pairs] = (),
        manifest: Manifest | None = None,
        training_state: Callable[[], TrainingState] | None = None,
        pending_counts: Callable[[], dict[str, int]] | None = None,
        idf: Floats | None = None,
        prediction_index: Index | None = None,
    ) -> None:
        for name, array in (("counts", counts), ("idf weights", idf)):
            if array is not None and array.shape != (len(table),):
                raise InvalidInput(f"{len(table):,} words need as many {name}, not the shape {array.shape}.")
        if not isinstance(tokenizer, Tokenizer | None):
            raise checks.refusal("tokenizer", "a Tokenizer", tokenizer)
        if not isinstance(manifest, Manifest | None):
            raise checks.refusal("manifest", "a Manifest", manifest)
        self.idf: Floats | None = None if idf is None else read_only(idf)
        self.tokenizer = tokenizer or Tokenizer.for_imported(table.keys[:10_000])
        if table.keys.plain_i != self.tokenizer.plain_i:
            table = replace(table, keys=Vocabulary(table.keys.text, plain_i=self.tokenizer.plain_i))
        self.table = table
        self.words = table.keys
        self.fields = table.fields
        self.vectors = table.matrix.vectors
        self._is_float32 = self.vectors.dtype == np.float32
        self.dimensions: int = self.vectors.shape[1]
        self.counts: Ints | None = None if counts is None else read_only(counts)
        self.phrases = model_inputs.phrases(phrases)
        self.manifest = manifest or Manifest()
        self.name = self.manifest.name
        self.version = self.manifest.version
        self.training_state = training_state
        self.pending_counts = pending_counts
        self.prediction_index = prediction_index
        self.predictor = Predictor(training_state, self.counts, self.manifest, prediction_index)
        self._lookup = Lookup(table, self.tokenizer, bool(self.phrases), self.manifest.label)
        self._searchers = lru_cache(8, typed=True)(partial(Searcher.of, table, self._lookup.find))

    def _parts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("table", *_PARTS)}
