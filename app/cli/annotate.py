"""The command that gives a model's words their fields: `annotate`."""

from dataclasses import asdict
from typing import Annotated

import typer
from typer import Argument, Option

import trainer
from app.cli.flags import JsonFlag, StoreFlag
from app.cli.output import print_json
from app.cli.train import exit_if_held_back

commands = typer.Typer()


@commands.command()
def annotate(
    name: Annotated[str, Argument(help="The model: NAME, or NAME@3.")],
    file: Annotated[str, Argument(help="A table with a row for each word: CSV, JSON Lines, Parquet or Excel.")],
    id: Annotated[str, Option("--id", help="The column that holds the words, by name or number.")],
    keep: Annotated[list[str] | None, Option(help="A column to store and serve. Repeatable. Default: all.")] = None,
    encoding: Annotated[str, Option(help="The file's text encoding.")] = "utf-8",
    promote: Annotated[
        bool | None, Option(help="Make it live even if it looks like a mistake; or only store it.")
    ] = None,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Publish a model's next version: the same vectors, with fields to show and to filter by."""
    done = trainer.annotate(name, file, id, keep or (), encoding=encoding, promote=promote, store=store)
    if json:
        print_json(asdict(done))
    else:
        print(f"Published {done}. It is {'live' if done.live else 'not live'}.")
    exit_if_held_back(done)
