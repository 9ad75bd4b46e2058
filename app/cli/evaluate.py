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
    classification: Annotated[
        tuple[str, str] | None, Option(metavar="TRAIN TEST", help="Two files of label<TAB>text.")
    ] = None,
    search: Annotated[
        tuple[str, str] | None,
        Option(metavar="QUERIES QRELS", help="Queries and their relevant documents, in BEIR's or TREC's layout."),
    ] = None,
    documents: Annotated[list[str] | None, Option(help="The documents that --search looks among.")] = None,
    id: Annotated[str | None, Option("--id", help="The documents' field of ids. Default: id or _id.")] = None,
    field: Annotated[list[str] | None, Option(help="The documents' fields of text. Default: title and text.")] = None,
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
