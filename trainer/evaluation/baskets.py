"""Hide an item of each basket, and see whether a model finds it again more often than the bestseller list does."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from firth.arrays import Ints, Mask
from firth.errors import InvalidInput, ZeroVector
from firth.io.archives import plain_suffix
from firth.io.files import File
from firth.io.locations import Location
from firth.manifest import Record
from firth.model import Model
from trainer.corpus.corpus import Corpus
from trainer.corpus.stream import END
from trainer.corpus.token_ids import encode
from trainer.evaluation.tasks import HITS, Attempt, is_bestseller, share
from trainer.runtime.workspace import workspace

RECENT = 5
"""The items of a sequence that its last one is predicted from."""


@dataclass(frozen=True)
class Baskets:
    """Each basket's items that every compared model knows. The first is hidden, and the second is the one item."""

    items: list[list[str]]
    known_share: float

    @classmethod
    def read(cls, corpus: Corpus, models: Sequence[Model]) -> Self:
        """The corpus's baskets of two items or more, split into items as the first model splits them."""
        words, documents = _documents(corpus, models[0])
        known = np.array([all(word in model for model in models) for word in words])
        random = np.random.default_rng(0)
        baskets = []
        for ids in documents:
            latest_first = dict.fromkeys(words[at] for at in ids[known[ids]][::-1].tolist())
            if corpus.options.order_by:
                baskets.append(list(latest_first)[: RECENT + 1])
            else:
                baskets.append(sorted(sorted(latest_first), key=lambda _: random.random()))
        if max(map(len, baskets), default=0) < 2:
            raise InvalidInput(
                f"No basket in {corpus} holds two known items. If it has an item a row, give --group-by and --field."
            )
        return cls(baskets, float(known[np.concatenate(documents)].mean()))

    def attempt(self, model: Model) -> Attempt:
        """The hit rate at 10 from the rest of each basket, and from one item of it."""
        covered = np.array([len(items) > 1 for items in self.items])
        hits = np.zeros((len(covered), 4), bool)
        hits[covered] = [_hits(model, hidden, rest) for hidden, *rest in compress(self.items, covered)]

        def score(among: Mask) -> Record:
            rest, *others = (share(column, among) for column in hits.T)
            details = dict(zip(("bestsellers", "one_item", "one_item_bestsellers"), others, strict=True))
            return {"score": rest, "details": details | {"known_items": self.known_share}}

        return Attempt(covered, score)


def as_trained(path: Location, model: Model, encoding: str) -> Corpus:
    """A file, to be read as the model's corpus was, unless `encoding` is not the usual one."""
    options = dict(model.manifest.corpus.get("reading", {}))
    if encoding != "utf-8":
        options["encoding"] = encoding
    is_table = plain_suffix(File.at(path).basename) in (".csv", ".tsv")
    if is_table and not (options.get("field") or options.get("group_by")):
        options["baskets"] = True
    return Corpus(path, **options)


def _documents(corpus: Corpus, model: Model) -> tuple[list[str], list[Ints]]:
    """The corpus's distinct items, and the documents that hold two of them."""
    with workspace(None, None) as work:
        encoded = encode(corpus.read_with(model.tokenizer), work, tokenizer=model.tokenizer, split=model.reader.split)
        ids = encoded.stream.read(0, len(encoded.stream))
    documents = (part[:-1] for part in np.split(ids, np.flatnonzero(ids == END) + 1))
    return encoded.words, [part for part in documents if (part != part[:1]).any()]


def _hits(model: Model, hidden: str, rest: list[str]) -> list[bool]:
    """Whether the model and the bestseller list find the hidden item: from the rest, and then from one item."""
    return [finds(model, given, hidden) for given in (rest, rest[:1]) for finds in (_is_recommended, is_bestseller)]


def _is_recommended(model: Model, given: list[str], hidden: str) -> bool:
    """A model that cannot predict answers with what is nearest to the mean of the items."""
    found = []
    with suppress(ZeroVector):
        found = model.predict(given, HITS) if model.predictor.is_able else model.analogy(positive=given, k=HITS)
    return model.find(hidden) in [model.find(word) for word, _ in found]
