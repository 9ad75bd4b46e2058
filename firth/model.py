"""`Model`: words, their vectors, and every query that can be asked of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from firth.arrays import DECIMALS, Floats, Ints, cosines, lengths, nonzero, read_only, spans, unit
from firth.embedding import Embedder
from firth.errors import InvalidInput, UnknownWord, ZeroVector
from firth.manifest import Manifest
from firth.neighbors import Neighbor, Search, SearchOptions, many
from firth.phrases import Pairs
from firth.search import Searcher
from firth.text import Tokenizer, normalize
from firth.vocabulary import Vocabulary

if TYPE_CHECKING:
    from firth.spelling import Speller

RECENT_WORDS = 1 << 15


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
        self.words = words if isinstance(words, Vocabulary) else Vocabulary.of(words)
        self.searcher = vectors if isinstance(vectors, Searcher) else _checked(self.words, vectors)
        self.vectors = self.searcher.vectors
        self.counts: Ints | None = None if counts is None else read_only(np.asarray(counts, np.int64))
        if self.counts is not None and self.counts.shape != (len(self.words),):
            raise InvalidInput(f"There are {len(self.words):,} words but {self.counts.size:,} counts.")
        self.tokenizer = tokenizer or Tokenizer("imported", keep_case=_is_cased(self.words))
        self.phrases = phrases
        self.manifest = manifest or Manifest()
        self.training_state = training_state
        self.pending_counts = pending_counts
        self.name, self.version = self.manifest.name, self.manifest.version
        self.dimensions: int = self.vectors.shape[1]
        self._recent: dict[str, int] = {}

    def replace(self, **changes: Any) -> "Model":
        """A model like this one, with some of the constructor's arguments changed."""
        same = {
            name: getattr(self, name)
            for name in ("words", "counts", "tokenizer", "phrases", "manifest", "training_state", "pending_counts")
        }
        same["vectors"] = self.searcher
        return Model(**same | changes)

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
            raise InvalidInput(f"A word must be a string, not {word!r}.")
        if (found := self._recent.get(word)) is None:
            found = self.words.find(word, forgiving=self.tokenizer.kind != "whitespace")
            if found is None and self.phrases:
                found = self.words.find("_".join(word.split()))
            if found is not None and len(word) < 50:
                if len(self._recent) >= RECENT_WORDS:
                    self._recent.clear()
                self._recent[word] = found
        return found

    def resolve(self, words: Iterable[str], guess: bool = False) -> Resolution:
        """What queries make of these words."""
        result = Resolution({}, [], [])
        for word in dict.fromkeys(many(words)):
            if (at := self.find(word)) is None:
                (result.guessed if guess and self._speller.resembling(word) else result.unknown).append(word)
            elif (used := self.words[at]) != word:
                result.resolved[word] = used
        return result

    def vocabulary(self, prefix: str = "") -> Ints:
        """The rows of the words that start with `prefix`, most frequent first."""
        spellings = {prefix}
        if self.tokenizer.kind != "whitespace":
            plain = normalize(prefix).replace(" ", "_")
            spellings |= {plain, plain.title(), plain.upper()}
        found = [self.words.starting_with(spelling) for spelling in spellings]
        return found[0] if len(found) == 1 else np.sort(np.concatenate(found))

    def suggest(self, word: str) -> list[str]:
        return self._speller.suggest(word)

    # Vectors

    def vector(self, word: str, unit: bool = False, guess: bool = False) -> Floats:
        if not unit and (at := self.find(word)) is not None:
            return self.vectors[at].astype(np.float32)
        [vector] = self.vectors_of([word], unit, guess)
        if vector is None:
            raise UnknownWord([word], self.manifest.label, self.suggest)
        return vector

    def vectors_of(self, words: Sequence[str], unit: bool = False, guess: bool = False) -> list[Floats | None]:
        found = self._look_up(words, guess)
        rows, unknown = _scaled(found.vectors, unit), set(found.unknown)
        return [None if word in unknown else row for word, row in zip(words, rows, strict=True)]

    def embed(self, texts: Iterable[str], weighted: bool = True) -> Floats:
        """A unit vector for each text, or zeros where it has no known word. Frequent words weigh less."""
        return self.embed_ids(self.embedder.read(many(texts)), weighted)

    def embed_ids(self, texts: Iterable[Ints], weighted: bool = True) -> Floats:
        """As `embed`, for texts that `embedder.read` has read."""
        sums = [self.embedder.sum(ids, weighted) for ids in texts]
        return _scaled(np.array(sums).reshape(-1, self.dimensions), to_unit=True)

    # Comparisons

    def similarity(self, a: str, b: str, guess: bool = False) -> float:
        _, units = self._require([a, b], guess)
        return round(float(units[0] @ units[1]), DECIMALS)

    def similarities(self, pairs: Iterable[Sequence[str]], guess: bool = False) -> list[float | None]:
        units = unit(self._look_up([word for a, b in pairs for word in (a, b)], guess).vectors)
        scores, usable = cosines(units[::2], units[1::2]), nonzero(units[::2]) & nonzero(units[1::2])
        return [score if known else None for score, known in zip(scores.tolist(), usable, strict=True)]

    def odd_one_out(self, words: Sequence[str], guess: bool = False) -> list[Neighbor]:
        """The words with their cosines to the mean of them all, the oddest first."""
        if len(words) < 3:
            raise InvalidInput("It takes at least three words for one to be odd.")
        ids, units = self._require(words, guess)
        scores = cosines(units, _direction(units.sum(axis=0))).tolist()
        names = [word if at is None else self.words[at] for word, at in zip(words, ids, strict=True)]
        return sorted(map(Neighbor, names, scores), key=lambda neighbor: neighbor.score)

    def project(self, words: Sequence[str], guess: bool = False) -> Floats:
        """An (x, y) for each word: the two principal components of the words' unit vectors."""
        _, units = self._require(words, guess)
        left, sizes, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
        points = np.pad(left[:, :2] * sizes[:2], ((0, 0), (0, 2 - len(sizes[:2]))))
        return (points * np.where(points[0] > 0, -1, 1)).round(7)  # the same words give the same picture

    # Searches

    def neighbors(
        self, word: str, k: int = 10, guess: bool = False, **options: Unpack[SearchOptions]
    ) -> list[Neighbor]:
        ids, units = self._require([word], guess)
        return Search(self, k, **options).one(units[0], ids, self.searcher.kind_of(ids[0]))

    def neighbors_of(
        self, words: Sequence[str], k: int = 10, guess: bool = False, **options: Unpack[SearchOptions]
    ) -> list[list[Neighbor] | None]:
        found = self._look_up(words, guess)
        return Search(self, k, **options).each(unit(found.vectors), [[at] for at in found.ids], of_words=True)

    def neighbors_of_texts(
        self, texts: Iterable[str], k: int = 10, **options: Unpack[SearchOptions]
    ) -> list[list[Neighbor] | None]:
        ids = list(self.embedder.read(many(texts)))
        return Search(self, k, **options).each(unit(self.embed_ids(ids)), [set(own.tolist()) for own in ids])

    def neighbors_of_vectors(
        self, vectors: Iterable[ArrayLike], k: int = 10, **options: Unpack[SearchOptions]
    ) -> list[list[Neighbor] | None]:
        rows = [np.asarray(vector, np.float64) for vector in vectors]
        for at, row in enumerate(rows):
            if row.shape != (self.dimensions,) or not np.isfinite(row).all():
                raise InvalidInput(f"Vector {at} must be {self.dimensions} finite numbers.")
            if not row.any():
                raise ZeroVector(f"Vector {at} is a zero vector, which has no cosine.")
        scaled = np.array([row / np.abs(row).max() for row in rows]).reshape(-1, self.dimensions)
        return Search(self, k, **options).each(unit(scaled), [()] * len(rows))

    def all_neighbors(self, k: int = 10, **options: Unpack[SearchOptions]) -> Iterator[tuple[str, list[Neighbor]]]:
        """Every word with its neighbours, a batch at a time. `top` limits the words too."""
        search = Search(self, k, **options)
        for span in spans(min(options.get("top") or len(self), len(self)), 20_000 // max(k, 1)):
            own = [[at] for at in range(span.start, span.stop)]
            found = search.each(unit(self.vectors[span]), own, of_words=True)
            yield from ((word, near) for word, near in zip(self.words[span], found, strict=True) if near)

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
        if a is not None and b is not None and c is not None and not positive and not negative:
            positive, negative = [b, c], [a]
        elif (a, b, c) != (None, None, None) or not (positive or negative):
            raise InvalidInput("Give either all of a, b and c, or positive and negative words.")
        if method not in ("add", "mul"):
            raise InvalidInput(f"method must be 'add' or 'mul', not {method!r}.")
        ids, units = self._require([*many(negative), *many(positive)], guess)
        away, toward = units[: len(negative)], units[len(negative) :]
        if method == "mul":
            return Search(self, k, **options).product(toward, away, ids)
        return Search(self, k, **options).one(_direction(toward.sum(0) - away.sum(0)), ids)

    def analogies(
        self, questions: Sequence[Sequence[str]], k: int = 10, **options: Unpack[SearchOptions]
    ) -> list[list[Neighbor] | None]:
        """Answers to many (a, b, c) questions at once, by the `add` method."""
        places = {word: at for at, word in enumerate({word for question in questions for word in question})}
        found = self._look_up(list(places), guess=False)
        rows = np.array([[places[word] for word in question] for question in questions], int).reshape(-1, 3)
        units, (a, b, c) = unit(found.vectors), rows.T
        queries = unit(units[b] + units[c] - units[a]) * nonzero(units)[rows].all(axis=1, keepdims=True)
        return Search(self, k, **options).offsets(queries, np.array([at or 0 for at in found.ids], int)[rows])

    # What the queries share

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self)

    @cached_property
    def _speller(self) -> "Speller":
        from firth.spelling import Speller

        return Speller(self.words)

    def _look_up(self, words: Sequence[str], guess: bool) -> _Found:
        ids = [self.find(word) for word in many(words)]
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
            if at is not None and not self.searcher.lengths[at]:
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


def _checked(words: Vocabulary, vectors: ArrayLike) -> Searcher:
    matrix = np.asarray(vectors)
    with np.errstate(over="ignore"):
        matrix = np.ascontiguousarray(matrix, np.float16 if matrix.dtype == np.float16 else np.float32)
    if matrix.ndim != 2 or len(matrix) != len(words) or not matrix.size:
        raise InvalidInput(f"{len(words):,} words need as many vectors, not an array of shape {matrix.shape}.")
    sizes = lengths(matrix)
    if len(bad := np.flatnonzero(~np.isfinite(sizes))):
        raise InvalidInput(f"The vector of {words[int(bad[0])]!r} is not finite in {matrix.dtype}.")
    return Searcher(read_only(matrix), sizes)
