"""`Model`: words, their vectors, and every query that can be asked of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Never, Unpack

import numpy as np
from numpy.typing import ArrayLike

from firth import checks, parts
from firth.arrays import DECIMALS, Floats, Ints, cosines, nonzero, read_only, real_numbers, spans, unit
from firth.checks import explained
from firth.errors import InvalidInput, UnknownWord, ZeroVector
from firth.manifest import Manifest
from firth.search import cost
from firth.search.searcher import Neighbor, Search, SearchOptions
from firth.search.table import TEXT, VECTOR, Searcher
from firth.text.embedding import Embedder
from firth.text.phrases import Pairs
from firth.text.tokenizer import Tokenizer, normalize
from firth.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from firth.text.spelling import Speller

RECENT_WORDS = 1 << 15
PARTS = ("words", "vectors", "counts", "tokenizer", "phrases", "manifest", "training_state", "pending_counts")


class Resolution(NamedTuple):
    resolved: dict[str, str]
    """Each word that the look-up changed, and the word that it used."""
    guessed: list[str]
    unknown: list[str]


class TrainingState(NamedTuple):
    """What word2vec needs to go on training: its two raw matrices, and the mean taken off the vectors."""

    word: Floats
    context: Floats
    mean: Floats


@dataclass(slots=True)
class _Found:
    """The words of one query. Those that are unknown have zero vectors."""

    ids: list[int | None]
    vectors: Floats
    unknown: list[str]


class Model:
    """Immutable, and safe to share between threads.

    A query raises `UnknownWord` for a word that it cannot find, and a batch query gives None in
    its place. With `guess=True`, such a word first gets a vector from its nearest spellings.
    """

    @explained
    def __init__(
        self,
        words: Sequence[str],
        vectors: ArrayLike | Searcher,
        counts: ArrayLike | None = None,
        *,
        tokenizer: Tokenizer | None = None,
        phrases: Sequence[Pairs] = (),
        manifest: Manifest | None = None,
        training_state: Callable[[], TrainingState] | None = None,
        pending_counts: Callable[[], dict[str, int]] | None = None,
    ) -> None:
        """The model keeps copies of what it is given. A `Searcher` and its counts, though, are taken as they are."""
        self.words = _vocabulary(words)
        if not isinstance(vectors, Searcher):
            vectors = parts.copied_vectors(self.words, vectors)
            counts = None if counts is None else parts.copied_counts(counts)
        self.searcher = vectors
        self.table = SimpleNamespace(seconds=partial(cost.seconds, vectors))
        self.vectors = vectors.vectors
        self.counts: Ints | None = None if counts is None else read_only(np.asarray(counts, np.int64))
        if len(self.vectors) != len(self.words):
            raise InvalidInput(f"There are {len(self.words):,} words but {len(self.vectors):,} vectors.")
        if self.counts is not None and self.counts.shape != (len(self.words),):
            raise InvalidInput(f"{len(self.words):,} words need as many counts, not the shape {self.counts.shape}.")
        if not isinstance(tokenizer, Tokenizer | None):
            raise checks.refusal("tokenizer", "a firth.text.Tokenizer", tokenizer)
        if not isinstance(manifest, Manifest | None):
            raise checks.refusal("manifest", "a firth.manifest.Manifest", manifest)
        self.tokenizer = tokenizer or Tokenizer("imported", keep_case=_is_cased(self.words))
        self.phrases = parts.copied_phrases(phrases)
        self.manifest = manifest or Manifest()
        self.training_state = training_state
        self.pending_counts = pending_counts
        self.name, self.version = self.manifest.name, self.manifest.version
        self.dimensions: int = self.vectors.shape[1]
        self._recent: dict[str, int] = {}

    def replace(self, **changes: Any) -> "Model":
        """A model like this one, with some of the constructor's arguments changed."""
        checks.keywords("Model.replace", changes, PARTS)
        arguments = self.__getstate__() | changes
        arguments["words"] = _vocabulary(arguments["words"])
        if not isinstance(arguments["vectors"], Searcher):
            arguments["vectors"] = parts.copied_vectors(arguments["words"], arguments["vectors"])
        if changes.get("counts") is not None:
            arguments["counts"] = parts.copied_counts(changes["counts"])
        return Model(**arguments)

    def __getstate__(self) -> dict[str, Any]:
        """The constructor's arguments, without what queries have cached."""
        return {name: getattr(self, name) for name in PARTS} | {"vectors": self.searcher}

    def __setstate__(self, arguments: dict[str, Any]) -> None:
        Model.__init__(self, **arguments)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.find(word) is not None

    def __repr__(self) -> str:
        name = self.manifest.label if self.name else "unpublished"
        return f"<Model {name}: {self.manifest.method}, {len(self):,} words × {self.dimensions}>"

    # Words

    def find(self, word: str) -> int | None:
        """The row of a word, as given or else in another case, Unicode form or spacing."""
        if not isinstance(word, str):
            raise checks.refusal("A word", "a string", word)
        if (found := self._recent.get(word)) is None:
            found = self.words.find(word, forgiving=self.tokenizer.kind != "whitespace")
            if found is None and self.phrases:
                found = self.words.find("_".join(word.split()))
            if found is not None and len(word) < 50:
                if len(self._recent) >= RECENT_WORDS:
                    self._recent.clear()
                self._recent[word] = found
        return found

    @explained
    def resolve(self, words: Iterable[str], guess: bool = False) -> Resolution:
        """What queries make of these words."""
        result = Resolution({}, [], [])
        guess = checks.switch("guess", guess)
        for word in dict.fromkeys(checks.strings("words", words)):
            if (at := self.find(word)) is None:
                (result.guessed if guess and self._speller.resembling(word) else result.unknown).append(word)
            elif (used := self.words[at]) != word:
                result.resolved[word] = used
        return result

    @explained
    def vocabulary(self, prefix: str = "") -> Ints:
        """The rows of the words that start with `prefix`, most frequent first."""
        spellings = {checks.string("prefix", prefix)}
        if self.tokenizer.kind != "whitespace":
            plain = normalize(prefix).replace(" ", "_")
            spellings |= {plain, plain.title(), plain.upper()}
        found = [self.words.starting_with(spelling) for spelling in spellings]
        return found[0] if len(found) == 1 else np.sort(np.concatenate(found))

    @explained
    def suggest(self, word: str) -> list[str]:
        """Up to five words that are spelt almost like this one."""
        return self._speller.suggest(checks.string("A word", word))

    # Vectors

    def vector(self, word: str, unit: bool = False, guess: bool = False, **unknown: Never) -> Floats:
        """A copy of the word's vector in float32, scaled to length 1 if `unit`."""
        if unknown:  # `explained` would double the time that this method takes
            checks.keywords("Model.vector", unknown, ["word", "unit", "guess"])
        if (at := self.find(word)) is not None and unit is False and guess is False:
            return self.vectors[at].astype(np.float32)
        [vector] = self.vectors_of([word], unit, guess)
        if vector is None:
            raise UnknownWord([word], self.manifest.label, self.suggest)
        return vector

    @explained
    def vectors_of(self, words: Sequence[str], unit: bool = False, guess: bool = False) -> list[Floats | None]:
        """As `vector`, for each word."""
        words = checks.strings("words", words)
        found = self._look_up(words, guess)
        rows = _scaled(found.vectors, checks.switch("unit", unit))
        unknown = set(found.unknown)
        return [None if word in unknown else row for word, row in zip(words, rows, strict=True)]

    @explained
    def embed(self, texts: Iterable[str], weighted: bool = True) -> Floats:
        """A unit vector for each text, or zeros where it has no known word. Frequent words weigh less."""
        return self._embedded(self.embedder.read(texts), weighted)

    @explained
    def embed_ids(self, texts: Iterable[Ints], weighted: bool = True) -> Floats:
        """As `embed`, for texts that `embedder.read` has read."""
        read = [real_numbers("A text's ids", ids) for ids in checks.many("texts", texts)]
        if not _are_rows(read, len(self)):
            raise checks.refusal("texts", f"arrays of whole numbers from 0 to {len(self) - 1:,}", read)
        return self._embedded(read, weighted)

    # Comparisons

    @explained
    def similarity(self, a: str, b: str, guess: bool = False) -> float:
        """The cosine of two words."""
        _, units = self._require([a, b], guess)
        return round(float(units[0] @ units[1]), DECIMALS)

    @explained
    def similarities(self, pairs: Iterable[Sequence[str]], guess: bool = False) -> list[float | None]:
        """As `similarity`, for each pair."""
        units = unit(self._look_up(checks.word_rows("pairs", pairs, 2), guess).vectors)
        scores = cosines(units[::2], units[1::2])
        usable = nonzero(units[::2]) & nonzero(units[1::2])
        return [score if known else None for score, known in zip(scores.tolist(), usable, strict=True)]

    @explained
    def odd_one_out(self, words: Sequence[str], guess: bool = False) -> list[Neighbor]:
        """The words with their cosines to the mean of them all, the oddest first."""
        words = checks.strings("words", words)
        if len(words) < 3:
            raise InvalidInput("It takes at least three words for one to be odd.")
        ids, units = self._require(words, guess)
        scores = cosines(units, _direction(units.sum(axis=0))).tolist()
        names = [word if at is None else self.words[at] for word, at in zip(words, ids, strict=True)]
        return sorted(map(Neighbor, names, scores), key=lambda neighbor: neighbor.score)

    @explained
    def project(self, words: Sequence[str], guess: bool = False) -> Floats:
        """An (x, y) for each word: the two principal components of the words' unit vectors."""
        words = checks.strings("words", words)
        if not words:
            raise InvalidInput("It takes at least one word to make a projection.")
        _, units = self._require(words, guess)
        left, sizes, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
        points = np.pad(left[:, :2] * sizes[:2], ((0, 0), (0, 2 - len(sizes[:2]))))
        return (points * np.where(points[0] > 0, -1, 1)).round(7)  # the same words give the same picture

    # Searches

    @explained
    def neighbors(
        self, word: str, k: int = 10, guess: bool = False, **options: Unpack[SearchOptions]
    ) -> list[Neighbor]:
        """The k other words that are nearest by cosine, best first."""
        search = Search(self, k, **options)
        ids, units = self._require([word], guess)
        return search.one(units[0], ids, self.searcher.kind_of(ids[0]))

    @explained
    def neighbors_of(
        self, words: Sequence[str], k: int = 10, guess: bool = False, **options: Unpack[SearchOptions]
    ) -> list[list[Neighbor] | None]:
        """As `neighbors`, for each word."""
        found = self._look_up(checks.strings("words", words), guess)
        return Search(self, k, **options).each(unit(found.vectors), [[at] for at in found.ids])

    @explained
    def neighbors_of_texts(
        self, texts: Iterable[str], k: int = 10, **options: Unpack[SearchOptions]
    ) -> list[list[Neighbor] | None]:
        """The words nearest to each text's embedding, other than its own."""
        search = Search(self, k, **options)
        read = list(self.embedder.read(texts))
        return search.each(unit(self._embedded(read, weighted=True)), [_distinct(ids) for ids in read], TEXT)

    @explained
    def neighbors_of_vectors(
        self, vectors: Iterable[ArrayLike], k: int = 10, **options: Unpack[SearchOptions]
    ) -> list[list[Neighbor] | None]:
        """The words nearest to each vector."""
        rows = [self._raw(f"Vector {at}", vector) for at, vector in enumerate(checks.many("vectors", vectors))]
        queries = unit(np.array(rows).reshape(-1, self.dimensions))
        return Search(self, k, **options).each(queries, [()] * len(rows), VECTOR)

    @explained
    def all_neighbors(self, k: int = 10, **options: Unpack[SearchOptions]) -> Iterator[tuple[str, list[Neighbor]]]:
        """Every word with its neighbours, a batch at a time. `top` limits the words too."""
        return self._all_neighbors(Search(self, k, **options))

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
        **options: Unpack[SearchOptions],
    ) -> list[Neighbor]:
        """a is to b as c is to what? Or: what is near all `positive` words, and far from the `negative`?"""
        search = Search(self, k, **options)
        positive = checks.strings("positive", positive)
        negative = checks.strings("negative", negative)
        if a is not None and b is not None and c is not None and not positive and not negative:
            positive, negative = [b, c], [a]
        elif any(word is not None for word in (a, b, c)) or not (positive or negative):
            raise InvalidInput("Give either all of a, b and c, or positive and negative words.")
        if checks.string("method", method) not in ("add", "mul"):
            raise checks.refusal("method", "'add' or 'mul'", method)
        ids, units = self._require(negative + positive, guess)
        away, toward = units[: len(negative)], units[len(negative) :]
        if method == "mul":
            return search.product(toward, away, ids)
        kind = cost.CALIBRATED_AS[cost.analogy_kind(len(positive), len(negative))]
        return search.one(_direction(toward.sum(0) - away.sum(0)), ids, kind)

    @explained
    def analogies(
        self, questions: Sequence[Sequence[str]], k: int = 10, **options: Unpack[SearchOptions]
    ) -> list[list[Neighbor] | None]:
        """Answers to many (a, b, c) questions at once, by the `add` method."""
        words = checks.word_rows("questions", questions, 3)
        places = {word: at for at, word in enumerate(set(words))}
        found = self._look_up(list(places), guess=False)
        rows = np.array([places[word] for word in words], int).reshape(-1, 3)
        units = unit(found.vectors)
        a, b, c = rows.T
        queries = unit(units[b] + units[c] - units[a]) * nonzero(units)[rows].all(axis=1, keepdims=True)
        return Search(self, k, **options).offsets(queries, np.array([at or 0 for at in found.ids], int)[rows])

    @explained
    def search_seconds(
        self, kind: cost.Kind, queries: int, k: int, exact: bool = False, filtered: bool = False
    ) -> float:
        """Roughly how long one core takes over a search. For a "product", `queries` counts its terms."""
        return cost.seconds(self.searcher, kind, queries, k, exact, filtered)

    # What the queries share

    @cached_property
    def embedder(self) -> Embedder:
        """What reads texts into this model's rows."""
        return Embedder(self)

    @cached_property
    def _speller(self) -> "Speller":
        from firth.text.spelling import Speller

        return Speller(self.words)

    def _embedded(self, texts: Iterable[Ints], weighted: bool) -> Floats:
        weighted = checks.switch("weighted", weighted)
        sums = [self.embedder.sum(ids, weighted) for ids in texts]
        return _scaled(np.array(sums).reshape(-1, self.dimensions), to_unit=True)

    def _all_neighbors(self, search: Search) -> Iterator[tuple[str, list[Neighbor]]]:
        for span in spans(search.top or len(self), 20_000 // search.k):
            found = search.each(unit(self.vectors[span]), [[at] for at in range(span.start, span.stop)])
            yield from ((word, near) for word, near in zip(self.words[span], found, strict=True) if near)

    def _raw(self, name: str, vector: ArrayLike) -> Floats:
        """A caller's vector, scaled so that its length cannot overflow."""
        row = real_numbers(name, vector).astype(np.float64)
        if row.shape != (self.dimensions,) or not np.isfinite(row).all():
            raise InvalidInput(f"{name} must be {self.dimensions} finite numbers.")
        if not row.any():
            raise ZeroVector(f"{name} is a zero vector, which has no cosine.")
        return row / np.abs(row).max()

    def _look_up(self, words: Sequence[str], guess: bool) -> _Found:
        guess = checks.switch("guess", guess)
        ids = [self.find(word) for word in words]
        vectors = self.vectors.take([at or 0 for at in ids], axis=0)
        if None not in ids:
            return _Found(ids, vectors, [])
        guesses = {word: None for word, at in zip(words, ids, strict=True) if at is None}
        made = {word: vector for word in guesses if guess and (vector := self._guess(word)) is not None}
        for row, word in enumerate(words):
            if word in guesses:
                vectors[row] = made.get(word, 0)
        return _Found(ids, vectors, [word for word in guesses if word not in made])

    def _guess(self, word: str) -> Floats | None:
        """A weighted mean of the directions of the nearest spellings, at their mean length."""
        if (alike := self._speller.resembling(word)) is None:
            return None
        ids, weights = alike
        return unit(weights @ unit(self.vectors[ids])) * (weights @ self.searcher.lengths[ids])

    def _require(self, words: Sequence[str], guess: bool) -> tuple[list[int | None], Floats]:
        """The rows and unit vectors of words that must all be usable."""
        found = self._look_up(words, guess)
        if found.unknown:
            raise UnknownWord(found.unknown, self.manifest.label, self.suggest)
        for word, at in zip(words, found.ids, strict=True):
            if at is not None and not self.searcher.lengths.item(at):
                raise ZeroVector(f"{word!r} has a zero vector, which has no cosine.")
        return found.ids, unit(found.vectors)


def _scaled(rows: Floats, to_unit: bool) -> Floats:
    return (unit(rows) if to_unit else rows).astype(np.float32)


def _direction(vector: Floats) -> Floats:
    if np.abs(vector).max() < 1e-9:
        raise ZeroVector("These words cancel out to a zero vector, which has no cosine.")
    return unit(vector)


def _is_cased(words: Vocabulary) -> bool:
    """Whether more than a stray token, such as `<UNK>`, has capitals."""
    sample = words[:10_000]
    return sum(word != word.lower() for word in sample) > len(sample) / 100


def _vocabulary(words: Sequence[str]) -> Vocabulary:
    if isinstance(words, set | frozenset):
        raise InvalidInput("words must be a list in the order of the vectors, not a set.")
    return words if isinstance(words, Vocabulary) else Vocabulary.of(checks.strings("words", words))


def _are_rows(texts: list[Ints], size: int) -> bool:
    if not all(ids.ndim == 1 and ids.dtype.kind in "iu" for ids in texts):
        return False
    joined = np.concatenate(texts) if texts else np.zeros(0)
    return bool(joined.min(initial=0) >= 0 and joined.max(initial=0) < size)


def _distinct(ids: Ints) -> set[int]:
    """A long text's ids are thinned by NumPy first, which lets other threads run."""
    return set((ids if len(ids) < 1 << 16 else np.flatnonzero(np.bincount(ids))).tolist())
