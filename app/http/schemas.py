"""Requests, which are validated against these types, and replies, which are documented by them."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from app.http.cost import Cost, of_rows
from app.settings import MAX_FILTER, MAX_INPUTS, MAX_K, MAX_RESULTS
from firth.model import Model
from firth.text.tokenizer import MAX_WORD

Word = Annotated[str, Field(min_length=1, max_length=MAX_WORD)]
Entry = Annotated[str, Field(max_length=MAX_WORD)]
"""A word in a batch or filter, where an empty one is just unknown."""
Inputs = Field(max_length=MAX_INPUTS, fail_fast=True)
Filter = Annotated[list[Entry], Field(max_length=MAX_FILTER, fail_fast=True)]
Encoding = Literal["float", "base64"]


class Query(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)
    model: str | None = Field(None, max_length=120, description="`NAME` or `NAME@3`. Default: the store's default.")


class WordQuery(Query):
    guess: bool = Field(False, description="Give an unknown word a vector from its nearest spellings.")


class Body(WordQuery):
    model_config = ConfigDict(extra="forbid")


class Search(WordQuery):
    k: int = Field(10, ge=1, le=MAX_K)
    min_score: float | None = None
    exact: bool = Field(False, description="Scan every vector instead of using the index.")
    top: int | None = Field(None, ge=1, description="Search only this many of the most frequent words.")

    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name, None) for name in ("k", "min_score", "exact", "top", "exclude", "only")}

    @property
    def is_plain(self) -> bool:
        return not self.exact and self.top is None

    def cost(self, kind: Any, queries: int, model: Model) -> Cost:
        seconds = model.search_seconds(kind, queries, self.k, self.exact, filtered=not self.is_plain)
        return of_rows((1 if kind == "product" else queries) * self.k, seconds)


class FilteredSearch(Search, Body):
    exclude: Filter | None = Field(None, description="Words to leave out. Unknown ones are ignored.")
    only: Filter | None = Field(None, description="The only words to consider. Unknown ones are ignored.")

    @property
    def is_plain(self) -> bool:
        return super().is_plain and self.only is None and len(self.exclude or ()) <= 20


class NeighborsQuery(Search):
    word: Word = Field(examples=["sweden"])

    @model_validator(mode="before")
    @classmethod
    def _no_lists(cls, given: dict[str, Any]) -> dict[str, Any]:
        if "exclude" in given or "only" in given:
            raise ValueError("exclude and only need POST /neighbors")
        return given


class NeighborsBody(FilteredSearch):
    model_config = ConfigDict(json_schema_extra={"examples": [{"words": ["sweden", "piano"], "k": 3}]})
    words: Annotated[list[Entry], Inputs] | None = None
    texts: Annotated[list[str], Inputs] | None = None
    vectors: Annotated[list[Annotated[list[float], Field(max_length=65_536, fail_fast=True)]], Inputs] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = [inputs for inputs in (self.words, self.texts, self.vectors) if inputs is not None]
        if len(given) != 1:
            raise ValueError("give exactly one of words, texts and vectors")
        if len(given[0]) * self.k > MAX_RESULTS:
            raise ValueError(f"the inputs times k may be at most {MAX_RESULTS:,}")
        return self


class AnalogyBody(FilteredSearch):
    model_config = ConfigDict(json_schema_extra={"examples": [{"a": "man", "b": "king", "c": "woman"}]})
    a: Word | None = Field(None, description="a is to b as c is to what?")
    b: Word | None = None
    c: Word | None = None
    positive: Annotated[list[Word], Inputs] = []
    negative: Annotated[list[Word], Inputs] = []
    method: Literal["add", "mul"] = "add"


class SimilarityQuery(WordQuery):
    a: Word = Field(examples=["cat"])
    b: Word = Field(examples=["dog"])


class SimilarityBody(Body):
    pairs: Annotated[list[tuple[Entry, Entry]], Inputs] = Field(examples=[[["cat", "dog"]]])


class VectorQuery(WordQuery):
    word: Word = Field(examples=["sweden"])
    unit: bool = False


class VectorsBody(Body):
    words: Annotated[list[Entry], Inputs] = Field(examples=[["cat", "dog"]])
    unit: bool = False
    encoding_format: Encoding = Field("float", description="`base64` holds little-endian float32 values.")


class WordsBody(Body):
    words: Annotated[list[Word], Inputs] = Field(min_length=1, examples=[["breakfast", "piano", "lunch", "dinner"]])


class VocabularyQuery(Query):
    prefix: Entry = ""
    limit: int = Field(100, ge=1, le=MAX_RESULTS)
    offset: int = Field(0, ge=0)


class EmbeddingsBody(Query):
    input: str | Annotated[list[Any], Inputs] = Field(description="A text, or a list of texts.", examples=["a red car"])
    encoding_format: Encoding | None = None
    dimensions: int | None = Field(None, description="If given, it must be the model's.")


# Replies


class Answer(BaseModel):
    model: str
    version: int
    resolved: dict[str, str] = Field(description="Each word that the look-up changed, and the word used.")
    guessed: list[str]


class BatchAnswer(Answer):
    unknown: list[str]


class Scored(BaseModel):
    word: str
    score: float


class Results(BaseModel):
    results: list[Scored]


class Ranking(Answer, Results):
    pass


class WordRanking(Ranking):
    word: str


class Rankings(BatchAnswer):
    items: list[Results | None]


class Similarity(Answer):
    a: str
    b: str
    score: float


class Similarities(BatchAnswer):
    scores: list[float | None]


class Vector(Answer):
    word: str
    vector: list[float]


class Vectors(BatchAnswer):
    vectors: list[list[float] | str | None]


class Counted(BaseModel):
    word: str
    count: int | None = Field(description="Null in an imported model.")


class Vocabulary(Answer):
    words: list[Counted]
    total: int


class Point(BaseModel):
    word: str
    x: float
    y: float


class Projection(Answer):
    points: list[Point]


class Version(BaseModel):
    name: str
    version: int
    method: str
    words: int
    dimensions: int
    created: str
    parent: str | None
    scores: list[dict[str, Any]]


class LiveVersion(Version):
    default: bool


class Models(BaseModel):
    models: list[LiveVersion]


class Card(Version):
    model: str
    live: int | None
    versions: list[Version]
    settings: dict[str, Any]
    tokenizer: dict[str, Any]
    corpus: dict[str, Any]
    update: dict[str, Any] | None
    alignment: dict[str, Any] | None
    index: dict[str, Any] | None
    loss: list[float]
    dtype: str
    credit: str | None


class Embedding(BaseModel):
    object: Literal["embedding"]
    index: int
    embedding: list[float] | str
    empty: bool = Field(description="The text has no known word, so its vector is zero.")


class Embeddings(BaseModel):
    object: Literal["list"]
    model: str = Field(description="`NAME@N`")
    data: list[Embedding]
    usage: dict[Literal["prompt_tokens", "total_tokens"], int]


class OpenAIModel(BaseModel):
    id: str
    object: Literal["model"]
    created: int
    owned_by: str


class OpenAIModels(BaseModel):
    object: Literal["list"]
    data: list[OpenAIModel]


class Status(BaseModel):
    status: Literal["ok"]


class Problem(BaseModel):
    code: str = Field(examples=["unknown_word"])
    message: str
    words: list[str] | None = None
    suggestions: dict[str, list[str]] | None = None


class Error(BaseModel):
    error: Problem
