"""`index`: from a corpus and a model to a collection."""

import logging
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from firth import checks
from firth.collection import Collection
from firth.manifest import Manifest
from firth.model import Model
from firth.search.table import Table
from firth.text.passages import Passages
from firth.text.vocabulary import Vocabulary
from trainer.corpus.corpus import Corpus, Paths
from trainer.indexing.cutting import Cutter
from trainer.indexing.inverting import invert
from trainer.indexing.reading import Documents
from trainer.indexing.vectors import passage_vectors
from trainer.runtime.progress import Report
from trainer.runtime.workspace import workspace
from trainer.settings import Indexing

log = logging.getLogger("firth")


def index(corpus: Corpus | Paths, model: Model, *, progress: Report | None = None, **options: Any) -> Collection:
    """A collection of the corpus's documents. The options are the fields of `settings.Indexing`.

    collection = trainer.index("faq.jsonl", firth.load("help"), id="_id", keep=["title"])
    firth.Store().publish("faq", collection)
    """
    if not isinstance(model, Model):
        raise checks.refusal("model", "a Model", model)
    settings = Indexing(**options)
    with workspace(settings.threads, progress) as work:
        documents = Documents(Corpus.of(corpus).read_with(model.tokenizer), settings.id, settings.keep, work)
        cutter = Cutter(model, settings.passage)
        blocks = list(cutter.blocks(documents.texts()))
        words = cutter.words
        terms, postings = invert(words, blocks, work)
        vectors = passage_vectors(model, words, blocks, work)

    parts = np.concatenate([block.parts for block in blocks])
    table = Table.of(Passages(Vocabulary.of(documents.ids), np.append(0, parts.cumsum())), vectors)
    if fields := documents.fields():
        table = replace(table, fields=fields.take(np.repeat(np.arange(len(parts)), parts)))
    _check_coverage(table)
    source = model.manifest
    manifest = Manifest(
        kind=Collection.kind,
        method=source.method,
        settings=asdict(replace(settings, threads=work.threads)),
        corpus=documents.summary() | {"tokens": sum(len(block.ids) for block in blocks)},
        indexed_with=source.label if source.name else None,
        teacher=source.teacher,
        credit=source.credit,
    )
    return Collection(_embedding_part(model), table, terms, postings, manifest)


def _embedding_part(model: Model) -> Model:
    """Only what `embed` needs."""
    table = Table(model.words, model.table.matrix)
    return Model.of_table(table, counts=model.counts, idf=model.idf, tokenizer=model.tokenizer, phrases=model.phrases)


def _check_coverage(table: Table[Passages]) -> None:
    lacking = np.count_nonzero(table.matrix.lengths == 0)
    if 2 * lacking > len(table):
        log.warning(
            "The model has no word of %s of the %s passages, so they have no vectors. Train one on this text.",
            f"{lacking:,}",
            f"{len(table):,}",
        )
