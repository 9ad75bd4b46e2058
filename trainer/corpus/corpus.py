"""`Corpus`: what to read, and how."""

import os
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

from firth import checks
from firth.errors import InvalidInput, listed
from firth.io.decoding import check_encoding
from firth.io.locations import Location, public_name
from firth.text.tokenizer import Tokenizer
from trainer.settings import Reading

Paths = Location | Sequence[Location]


class Corpus:
    """Files, folders, URLs or `-` for standard input. The options are the fields of `settings.Reading`.

    trainer.Corpus(["news/", "more.txt.gz"], keep_case=True)
    trainer.Corpus("orders.csv", group_by="order", field="product")
    trainer.Corpus("groceries.csv", baskets=True)
    trainer.Corpus.from_texts(["One document.", ["ready", "tokens"]])
    """

    def __init__(self, paths: Paths, **options: Any) -> None:
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        if not isinstance(given, Sequence) or not all(isinstance(path, str | os.PathLike) for path in given):
            raise InvalidInput("A corpus is one or more paths. For texts in memory, use Corpus.from_texts.")
        self.paths = [os.fspath(path) for path in given]
        self.texts: Iterable[str | Iterable[str]] | None = None
        reading = Reading(**options)
        self.options = replace(reading, encoding=check_encoding(reading.encoding))
        self.tokenizer = Tokenizer(
            self.options.tokenizer or "words", self.options.keep_case, self.options.token_pattern
        )

    @classmethod
    def from_texts(cls, texts: Iterable[str | Iterable[str]], **options: Any) -> Self:
        """One document for each string, or for each list of ready tokens. `texts` is read only once."""
        if isinstance(texts, str | bytes):
            raise InvalidInput("from_texts takes many texts. For one, write [text].")
        if not isinstance(texts, Iterable) and not hasattr(texts, "__getitem__"):
            raise checks.refusal("texts", "a list or another iterable", texts)
        corpus = cls([], **options)
        corpus.texts = texts
        return corpus

    @classmethod
    def of(cls, corpus: "Corpus | Paths") -> "Corpus":
        """The corpus itself, or that of the paths."""
        return corpus if isinstance(corpus, Corpus) else cls(corpus)

    def read_with(self, tokenizer: Tokenizer) -> "Corpus":
        """This corpus as a model with that tokenizer reads it, which decides whether tags are wanted."""
        corpus = copy(self)
        corpus.tokenizer = tokenizer
        kind = None if tokenizer.kind == "imported" else tokenizer.kind
        corpus.options = replace(self.options, tokenizer=kind, token_pattern=tokenizer.pattern)
        return corpus

    def __str__(self) -> str:
        names = ["standard input" if path == "-" else public_name(path) for path in self.paths]
        return listed(names, 3) or "the corpus"
