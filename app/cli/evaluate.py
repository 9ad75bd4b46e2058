"""The `evaluate` command."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import firth
import trainer
from app.cli.flags import JsonFlag, StoreFlag
from app.cli.output import print_json

commands = typer.Typer()


@commands.command()
def evaluate(
    models: Annotated[list[str] | None, Argument(help="Default: the store's default model.")] = None,
    analogy: Annotated[list[str] | None, Option(help="Rows of 'a b c d' under ': section' lines.")] = None,
    similarity: Annotated[list[str] | None, Option(help="Rows of two words and a rating.")] = None,
    related: Annotated[list[str] | None, Option(help="Rows of query<TAB>expected; scored by hits at 10.")] = None,
    baskets: Annotated[
        list[str] | None, Option(help="Held-out baskets, read as the model's corpus was; scored by hits at 10.")
    ] = None,
    group_by: Annotated[str | None, Option(help="For --baskets whose columns differ from the corpus's.")] = None,
    order_by: Annotated[str | None, Option(help="With --group-by, for sequences.")] = None,
    classification: Annotated[
        tuple[str, str] | None, Option(metavar="TRAIN TEST", help="Two files of label<TAB>text.")
    ] = None,
    search: Annotated[
        tuple[str, str] | None,
        Option(metavar="QUERIES QRELS", help="Queries and their relevant documents, in BEIR's or TREC's layout."),
    ] = None,
    documents: Annotated[list[str] | None, Option(help="The documents that --search looks among.")] = None,
    id: Annotated[str | None, Option("--id", help="The documents' field of ids. Default: id or _id.")] = None,
    field: Annotated[list[str] | None, Option(help="The documents' text (default: title, text), or the items.")] = None,
    top: Annotated[int | None, Option(help="Solve analogies within this many of the most frequent words.")] = None,
    guess: Annotated[bool, Option("--guess", help="Guess the unknown words of similarity files.")] = False,
    encoding: Annotated[str, Option(help="The files' text encoding.")] = "utf-8",
    columns: Annotated[
        str | None, Option(metavar="A,B,…", help="The files' columns by name or number, in the order given above.")
    ] = None,
    plot: Annotated[Path | None, Option(help="Draw the scores to a .png, .svg or .pdf file.")] = None,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Score models, on the questions that they all cover."""
    from app.cli.score_table import print_scores
    from trainer.evaluation import plot as plotting

    if plot:
        plotting.check(plot)
    loaded = [firth.load(model, store) for model in models] if models else [firth.load(None, store)]
    files = {"analogy": analogy or (), "similarity": similarity or (), "related": related or ()}
    corpus = trainer.Corpus(documents, field=field or (), encoding=encoding) if documents else None
    scores = trainer.evaluate(
        loaded,
        **files,
        baskets=_held_out(baskets or [], group_by, order_by, None if documents else field, encoding),
        classification=classification,
        search=search,
        documents=corpus,
        id=id,
        top=top,
        guess=guess,
        encoding=encoding,
        columns=columns,
    )
    if json:
        print_json([asdict(score) for score in scores])
    else:
        print_scores(loaded, scores)
    if plot:
        plotting.plot(loaded, scores, plot)


def _held_out(
    paths: list[str], group_by: str | None, order_by: str | None, field: list[str] | None, encoding: str
) -> "trainer.Corpus | list[str]":
    """The files of baskets: as they are, or with the options that replace the model's own."""
    if not paths or not (group_by or order_by or field):
        return paths
    return trainer.Corpus(
        paths, baskets=not group_by, group_by=group_by, order_by=order_by, field=field or (), encoding=encoding
    )
