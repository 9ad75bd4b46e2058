"""The `search` command."""

from typing import Annotated

import typer
from typer import Argument, Option

import firth
from app.cli.flags import JsonFlag, StoreFlag, with_settings
from app.cli.output import print_json, print_results
from app.cli.terminal import note
from firth.errors import InvalidInput
from firth.search.options import DocumentOptions

commands = typer.Typer()


@commands.command()
@with_settings()
def search(
    *,
    text: Annotated[str | None, Argument()] = None,
    like: Annotated[str | None, Option(metavar="ID", help="Instead, find more documents like this one.")] = None,
    model: Annotated[str | None, Option("--model", help="The collection: NAME or NAME@3.")] = None,
    options: DocumentOptions,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """The best documents for a text."""
    from app.payloads.documents import finding

    if (text is None) == (like is None):
        raise InvalidInput("Give either a text or --like.")
    collection = firth.load(model, store, firth.Collection)
    hits = collection.search(text, like=like, **options.keywords())
    if json:
        print_json(finding(collection, hits))
    elif hits:
        print_results(["id", "score"], finding(collection, hits)["results"], list(collection.manifest.fields))
    else:
        note("Nothing was found.")
