"""The `export` command."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import firth
from app.cli.flags import JsonFlag, StoreFlag
from app.cli.output import print_json
from app.cli.terminal import printable

commands = typer.Typer()


@commands.command()
def export(
    model: str,
    file: Annotated[Path, Argument(help="Ends in .txt or .vec, .bin, .glove, .tsv or .csv; add .gz to compress.")],
    format: Annotated[
        Literal["text", "binary", "glove", "projector", "csv"] | None, Option(help="Default: by the extension.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace a file that exists.")] = False,
    verbatim: Annotated[bool, Option("--verbatim", help="Also write words that a spreadsheet would run.")] = False,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Write a model's vectors for gensim, spaCy, TensorBoard or pgvector."""
    written = firth.write_vectors(
        firth.load(model, store, firth.Model), file, format, overwrite=force, verbatim=verbatim
    )
    paths = [str(path) for path in written]
    if json:
        print_json({"files": paths})
    else:
        print(printable(f"Wrote {' and '.join(paths)}."))
