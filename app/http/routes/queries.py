"""Questions about words."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from app import payloads as answers
from app.http import cost, schemas
from app.http.dispatch import INSTANT, Dispatcher, respond
from app.http.replies import Route, reply
from app.payloads import answer, encoded, results
from firth.manifest import Record
from firth.model import Model
from firth.search.options import analogy_kind

router = APIRouter(route_class=Route, tags=["Words"])


@router.get("/neighbors", response_model=schemas.WordRanking)
async def neighbors(request: Request, query: Annotated[schemas.NeighborsQuery, Query()]) -> Response:
    """The words nearest to one word, by cosine."""
    dispatcher, word = Dispatcher.of(request), query.word
    model = await dispatcher.model(query.model)
    joinable = query.is_plain and query.k <= 100 and model.search_seconds("word", 1, query.k) <= INSTANT
    if joinable and (found := await dispatcher.joiner.neighbors(model, word, query.k, query.min_score)) is not None:
        return reply(answers.neighbors(model, word, False, found))

    def alone(model: Model) -> Record:
        return answers.neighbors(model, word, query.guess, model.neighbors(word, guess=query.guess, **query.options()))

    return await respond(request, query, alone, partial(query.cost, "word", 1), [word])


@router.post("/neighbors", response_model=schemas.Rankings)
async def neighbors_of_many(request: Request, body: schemas.NeighborsBody) -> Response:
    """The nearest words to each of many words, texts or vectors; null where there is nothing to search from."""
    words, options = body.words or [], body.options()

    def search(model: Model) -> Record:
        if body.texts is not None:
            found = model.neighbors_of_texts(body.texts, **options)
        elif body.vectors is not None:
            found = model.neighbors_of_vectors(body.vectors, **options)
        else:
            found = model.neighbors_of(words, guess=body.guess, **options)
        items = [None if near is None else {"results": results(near)} for near in found]
        return answer(model, words, body.guess, True, items=items)

    kind = "word" if body.words is not None else "text" if body.texts is not None else "vector"
    count = len(body.words or body.texts or body.vectors or ())
    return await respond(request, body, search, partial(body.cost, kind, count), words)


@router.post("/analogy", response_model=schemas.Ranking)
async def analogy(request: Request, body: schemas.AnalogyBody) -> Response:
    """a is to b as c is to what? Or give `positive` and `negative` words."""
    abc, terms = (body.a, body.b, body.c), {"positive": body.positive, "negative": body.negative}

    def solve(model: Model) -> Record:
        return answers.analogy(model, abc, body.guess, method=body.method, **terms, **body.options())

    words = [*filter(None, abc), *body.positive, *body.negative]
    kind = "analogy" if body.a else analogy_kind(len(body.positive), len(body.negative))
    estimate = partial(body.cost, "product", len(words)) if body.method == "mul" else partial(body.cost, kind, 1)
    return await respond(request, body, solve, estimate, words)


@router.get("/similarity", response_model=schemas.Similarity)
async def similarity(request: Request, query: Annotated[schemas.SimilarityQuery, Query()]) -> Response:
    """The cosine of two words."""
    a, b = query.a, query.b
    return await respond(request, query, lambda model: answers.similarity(model, a, b, query.guess), words=[a, b])


@router.post("/similarity", response_model=schemas.Similarities)
async def similarities(request: Request, body: schemas.SimilarityBody) -> Response:
    """The cosine of each pair; null where a word is unknown."""
    words = [word for pair in body.pairs for word in pair]

    def compare(model: Model) -> Record:
        return answer(model, words, body.guess, True, scores=model.similarities(body.pairs, body.guess))

    return await respond(request, body, compare, words=words)


@router.get("/vector", response_model=schemas.Vector)
async def vector(request: Request, query: Annotated[schemas.VectorQuery, Query()]) -> Response:
    """One word's vector."""
    word, guess = query.word, query.guess

    def fetch(model: Model) -> Record:
        return answer(model, [word], guess, word=word, vector=model.vector(word, query.unit, guess))

    return await respond(request, query, fetch, partial(cost.of_vectors, count=1), [word])


@router.post("/vectors", response_model=schemas.Vectors)
async def vectors(request: Request, body: schemas.VectorsBody) -> Response:
    """Each word's vector; null where it is unknown."""

    def fetch(model: Model) -> Record:
        found = model.vectors_of(body.words, body.unit, body.guess)
        return answer(model, body.words, body.guess, True, vectors=[encoded(v, body.encoding_format) for v in found])

    return await respond(request, body, fetch, partial(cost.of_vectors, count=len(body.words)), body.words)


@router.post("/odd-one-out", response_model=schemas.WordRanking)
async def odd_one_out(request: Request, body: schemas.WordsBody) -> Response:
    """The word that fits least, and each word's cosine to the mean of them all, the oddest first."""

    def rank(model: Model) -> Record:
        ranked = model.odd_one_out(body.words, body.guess)
        return answer(model, body.words, body.guess, word=ranked[0].word, results=results(ranked))

    return await respond(request, body, rank, lambda model: cost.of_rows(len(body.words)), body.words)


@router.post("/projection", response_model=schemas.Projection)
async def projection(request: Request, body: schemas.WordsBody) -> Response:
    """The words on a plane: the two principal components of their unit vectors."""

    def project(model: Model) -> Record:
        points = zip(body.words, model.project(body.words, body.guess).tolist(), strict=True)
        return answer(model, body.words, body.guess, points=[{"word": w, "x": x, "y": y} for w, (x, y) in points])

    return await respond(request, body, project, partial(cost.of_projection, count=len(body.words)), body.words)


@router.get("/vocabulary", response_model=schemas.Vocabulary)
async def vocabulary(request: Request, query: Annotated[schemas.VocabularyQuery, Query()]) -> Response:
    """The words that start with `prefix`, most frequent first."""

    def page(model: Model) -> Record:
        rows = model.vocabulary(query.prefix)
        chosen = rows[min(query.offset, len(rows)) :][: query.limit]
        counts = [None] * len(chosen) if model.counts is None else model.counts[chosen].tolist()
        words = [{"word": w, "count": n} for w, n in zip(model.words.take(chosen.tolist()), counts, strict=True)]
        return answer(model, [], False, words=words, total=len(rows))

    return await respond(request, query, page, partial(cost.of_prefix_search, limit=query.limit))
