"""What can be set. The command line, the manifest and the docs all take their options from here.

A setting left at None is chosen from the corpus, and the manifest records the value that was used.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal

from firth.errors import InvalidInput
from firth.options import Options, flag, option

Architecture = Literal["skip-gram", "cbow", "basket"]
Output = Literal["sum", "word", "context"]
Distance = Literal["inverse", "flat"]
Pooling = Literal["idf", "sif"]

MIN_COUNT = 5
TEACHER_TOKENS = 1_000_000
_WINDOW = "Words of context on each side."
_OUTPUT = "Which matrix to keep: word, context or their sum."
_SAMPLE = "Thin out words more frequent than this share; 0 is off."
_DISTANCE = "Weigh a pair of words by 1/distance, or not."


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    """How files become documents of tokens."""

    tokenizer: Literal["words", "whitespace"] | None = option(
        None, "Unicode words, or tokens exactly as they are. Default: words; whitespace for baskets."
    )
    token_pattern: str | None = option(None, "A regular expression for tokens, within each non-space run.")
    keep_case: bool = option(False, "Do not lower-case words.")
    document: Literal["line", "paragraph", "file"] | None = option(
        None, "What a document is. Default: a record or a line; a paragraph in hard-wrapped prose."
    )
    field: list[str] = option((), "The field or column to read from structured files. Repeatable.")
    baskets: bool = option(False, "Each row is a basket of exact items in no order: its cells, or its --field.")
    group_by: str | None = option(None, "All rows that agree in this field form one basket, wherever they stand.")
    order_by: str | None = option(None, "Make each group a sequence, in the order of this field's numbers or dates.")
    encoding: str = option("utf-8", "The files' text encoding.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.order_by and not self.group_by:
            raise InvalidInput("--order-by orders the rows of each group, so it needs --group-by.")
        if self.order_by and self.baskets:
            raise InvalidInput("Give either --baskets, which have no order, or --order-by.")

    @property
    def names(self) -> list[str]:
        """Every column that is named: the fields, and then those to group and to order by."""
        return [*self.field, *filter(None, (self.group_by, self.order_by))]

    @property
    def ordered(self) -> bool:
        """Whether the order of a document's tokens means anything. In a basket it does not."""
        return bool(self.order_by) or not self.has_items

    @property
    def has_items(self) -> bool:
        """Whether the documents are baskets or sequences of items, and not text."""
        return bool(self.baskets or self.group_by)


@dataclass(frozen=True, kw_only=True)
class RunSettings(Options):
    """What training and updating have in common."""

    threads: int | None = option(
        None, "Default: every CPU. Only 1 thread promises the same bytes from the same seed.", 1, 1024
    )
    seed: int = option(1, "Seeds every random choice.", 0, 2**64 - 1)


@dataclass(frozen=True, kw_only=True)
class Method(RunSettings):
    """The settings that every training method has. A subclass's docstring is its command's help."""

    name: ClassVar[str]
    """As in `firth train NAME`, and in the manifest."""
    module: ClassVar[str]
    """The module with its `fit`, and its `resume` if it can go on training. It is imported on first use."""

    usual_pooling: ClassVar[Pooling] = "idf"
    """The pooling that finds documents best with this method's vectors."""

    dimensions: int | None = option(
        None, "Numbers in each vector. Default: 100; 256 with a teacher; fewer for LSA on few words.", 1, 4096
    )
    min_count: int | None = option(
        None, "Leave out words seen fewer times than this. Default: 5; 2 with a teacher on a small corpus.", 1
    )
    max_words: int | None = option(None, "Keep only this many of the most frequent words.", 2)
    phrases: bool = option(False, "Join collocations of up to three words, such as new_york.")
    subwords: bool = option(False, "Blend each vector with what its spelling predicts.")
    pooling: Pooling | None = option(None, "How words make a text's vector. Default: idf; sif for untaught word2vec.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if getattr(self, "learning_rate", None) == 0:
            raise InvalidInput("--learning-rate must be above 0.")

    @property
    def own_dimensions(self) -> int:
        """`dimensions`, which are always chosen before a method sees its settings."""
        assert self.dimensions is not None
        return self.dimensions

    def final_pooling(self, taught: bool) -> Pooling:
        """How the model pools. A teacher's vectors are fitted for idf."""
        return self.pooling or ("idf" if taught else self.usual_pooling)


@dataclass(frozen=True, kw_only=True)
class Word2Vec(Method):
    """Skip-gram or CBOW with negative sampling (Mikolov et al. 2013), or their like for baskets."""

    name = "word2vec"
    module = "trainer.methods.word2vec.training"
    usual_pooling = "sif"

    architecture: Architecture | None = option(
        None, "What is predicted from what. Default: skip-gram; basket with --baskets or --group-by."
    )
    window: int = option(5, _WINDOW, 1, 100)
    negative: int | None = option(None, "Noise words for each true pair. Default: 5; 25 for basket.", 1, 100)
    noise_power: float | None = option(
        None, "Draw noise words by count to this power. Default: 0.75; 1 for basket.", -2, 2
    )
    epochs: int | None = option(None, "Passes over the corpus. Default: 5, and up to 50 if it is small.", 1, 10_000)
    sample: float | None = option(None, f"{_SAMPLE} Default: 0.0001, more for few words; 0 for basket.", 0, 1)
    learning_rate: float | None = option(None, "Falls linearly to 0. Default: 0.06; 0.1 for CBOW; 1 for basket.", 0)
    vectors: Output = option("sum", _OUTPUT)


@dataclass(frozen=True, kw_only=True)
class GloVe(Method):
    """Weighted least squares on log co-occurrence counts (Pennington et al. 2014)."""

    name = "glove"
    module = "trainer.methods.glove"

    window: int = option(15, _WINDOW, 1, 100)
    distance: Distance = option("inverse", _DISTANCE)
    x_max: float = option(10.0, "Counts from here up get full weight.", 1e-6, 10**12)
    epochs: int | None = option(None, "Passes over the counts. Default: 8, and up to 50 for a small corpus.", 1, 10_000)
    sample: float | None = option(None, f"{_SAMPLE} Default: 0.0001, and more for few words.", 0, 1)
    learning_rate: float = option(0.08, "AdaGrad's starting rate.", 0)
    vectors: Output = option("sum", _OUTPUT)


Weighting = Literal["log-entropy", "tf-idf", "ppmi", "log", "raw"]
WEIGHTINGS: dict[str, tuple[Weighting, ...]] = {
    "document": ("log-entropy", "tf-idf", "raw"),
    "window": ("ppmi", "log", "raw"),
}
"""The weightings for each context. The first is the default."""
_ONLY_FOR = {
    "passage": "document",
    "window": "window",
    "distance": "window",
    "shift": "window",
    "sample": "window",
}


@dataclass(frozen=True, kw_only=True)
class LSA(Method):
    """A truncated SVD of a word-document or word-word matrix (Deerwester et al. 1990)."""

    name = "lsa"
    module = "trainer.methods.lsa"

    context: Literal["document", "window"] = option("document", "Count words in documents, or near each other.")
    weighting: Weighting | None = option(
        None, "For documents: log-entropy (default), tf-idf or raw. For windows: ppmi (default), log or raw."
    )
    power: float = option(0.5, "Scale each dimension by its singular value to this power.", 0, 2)
    passage: int | None = option(None, "Cut documents every so many words; 0 keeps them whole. Default: 200.", 0)
    window: int | None = option(None, f"{_WINDOW} Default: 8.", 1, 100)
    distance: Distance | None = option(None, f"{_DISTANCE} Default: inverse.")
    shift: float | None = option(None, "Subtract the log of this from each PMI. Default: 1.", 1, 10**12)
    sample: float | None = option(None, f"{_SAMPLE} Default: 0.0001, and more for few words.", 0, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weighting not in (None, *WEIGHTINGS[self.context]):
            choices = ", ".join(WEIGHTINGS[self.context])
            raise InvalidInput(f"With --context {self.context}, --weighting must be one of {choices}.")
        for name, context in _ONLY_FOR.items():
            if getattr(self, name) and context != self.context:
                raise InvalidInput(f"{flag(name)} applies only with --context {context}.")
        if self.shift and self.weighting not in (None, "ppmi"):
            raise InvalidInput("--shift applies only with --weighting ppmi.")


METHODS: dict[str, type[Method]] = {method.name: method for method in (Word2Vec, GloVe, LSA)}
"""Every method by name. The `firth train` commands, the `trainer` exports and updates all read this."""


@dataclass(frozen=True, kw_only=True)
class Teaching(Options):
    """Who lends the vectors what the corpus cannot know."""

    teacher: str | None = option(
        None,
        "Fit the vectors to a sentence encoder, such as Xenova/all-MiniLM-L6-v2: a Hugging Face repository or a "
        "folder. Or to a model in the store.",
    )
    teacher_tokens: int | None = option(
        None, "How much of the corpus the teacher reads, besides every word; 0 is quick. Default: 1,000,000.", 0
    )


@dataclass(frozen=True, kw_only=True)
class Update(RunSettings):
    """How to add text to a model."""

    new_words_only: bool = option(False, "Keep every old vector, and place new words from their contexts.")
    min_count: int | None = option(None, "Admit new words seen this often. Default: the first training's, else 5.", 1)
    epochs: int | None = option(None, "Passes over the new text. Default: as for the two corpora together.", 1, 10_000)
    learning_rate: float | None = option(None, "Default: the first training's.", 1e-12)


@dataclass(frozen=True, kw_only=True)
class Indexing(Options):
    """How documents become a collection."""

    id: str | None = option(None, "The field that holds each document's id. Default: its file and line.")
    keep: list[str] = option((), "A field to store, serve and filter by. Repeatable.")
    passage: int = option(256, "Cut longer documents into passages of at most this many words.", 8, 1_000_000)
    threads: int | None = option(None, "Default: every CPU.", 1, 1024)


@dataclass(frozen=True, kw_only=True)
class Publishing(Options):
    """How to store a new version."""

    dtype: Literal["float32", "float16"] | None = option(None, "float16 halves the size. Default: float32.")
    evaluate: list[str] = option((), "Record the score on an analogy, similarity or related file. Repeatable.")
    evaluate_columns: str | None = option(None, "The columns of those files, by name or number: A,B,…")
    evaluate_encoding: str = option("utf-8", "The text encoding of those files.")
    promote: bool | None = option(None, "Make it live even if it looks like a mistake; or only store it.")


@dataclass(frozen=True, kw_only=True)
class Aligning(Options):
    """Which model a newly trained one is rotated onto."""

    align_to: str | None = option(None, "Rotate onto this model. Default: the live version of --name.")
    no_align: bool = option(False, "Do not rotate onto the live version.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.align_to and self.no_align:
            raise InvalidInput("Give either --align-to or --no-align.")
