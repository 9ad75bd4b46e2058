"""The commands that publish a version: `train`, `update`, `index`, `import` and `publish`."""

import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

import firth
import trainer
from app.cli.flags import JsonFlag, NameFlag, StoreFlag, with_settings
from app.cli.output import print_json
from app.cli.progress_bar import progress_display
from app.cli.terminal import note
from firth.errors import FirthError
from firth.options import Options, option
from trainer.settings import METHODS, Aligning, Indexing, Method, Publishing, Reading, Teaching, Update

if TYPE_CHECKING:
    from firth.store.publishing import Publication

HELD_BACK = 3
"""The exit code when a version is stored but looks like a mistake."""
NOT_FOR_DOCUMENTS = (
    *("tokenizer", "token_pattern", "keep_case", "baskets", "group_by", "order_by"),
    *("evaluate", "evaluate_encoding", "evaluate_columns"),
)
commands = typer.Typer()
methods = typer.Typer(help="Train a model and publish it.", no_args_is_help=True)
commands.add_typer(methods, name="train")
CorpusArgument = Annotated[list[str], Argument(help="Files, folders, URLs, or - for standard input.")]


@dataclass(frozen=True, kw_only=True)
class Cluster(Options):
    """Where training runs."""

    scheduler: str | None = option(None, "A Dask scheduler, such as tcp://HOST:8786.")
    scratch: str | None = option(None, "A folder or URL for temporary files. Default: the system's.")


def _add_method(method: type[Method]) -> None:
    """Add the command `firth train METHOD`."""

    def train(
        corpus: CorpusArgument,
        name: NameFlag,
        settings: method,  # type: ignore[valid-type]
        reading: Reading,
        teaching: Teaching,
        aligning: Aligning,
        publishing: Publishing,
        cluster: Cluster,
        store: StoreFlag = None,
        json: JsonFlag = False,
    ) -> None:
        text = trainer.Corpus(corpus, **asdict(reading))
        started = time.monotonic()
        release = trainer.Release(name, store, **asdict(publishing))
        with progress_display() as show:
            model = release.train(
                text, settings, progress=show, **asdict(teaching), **asdict(aligning), **asdict(cluster)
            )
        _publish(release, model, started, json=json)

    methods.command(method.name, help=method.__doc__)(with_settings()(train))


for _method in METHODS.values():
    _add_method(_method)


@commands.command()
@with_settings(without=("tokenizer", "token_pattern", "keep_case"))
def update(
    name: Annotated[str, Argument(help="The model to update: NAME, or NAME@3.")],
    corpus: CorpusArgument,
    settings: Update,
    reading: Reading,
    publishing: Publishing,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Add text to a model, and publish the result as its next version."""
    text = trainer.Corpus(corpus, **asdict(reading))
    parent = firth.load(name, store, firth.Model)
    started = time.monotonic()
    release = trainer.Release(str(parent.name), store, **asdict(publishing))
    with progress_display() as show:
        child = trainer.update(parent, text, progress=show, **asdict(settings))
    _publish(release, child, started, json=json)


@commands.command()
@with_settings(without=NOT_FOR_DOCUMENTS)
def index(
    corpus: CorpusArgument,
    *,
    name: Annotated[str, Option("--name", help="The collection to publish a version of.")],
    model: Annotated[
        str | None,
        Option("--model", help="The model to embed with. Default: the same as last time, or the default one."),
    ] = None,
    settings: Indexing,
    reading: Reading,
    publishing: Publishing,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Make documents searchable, and publish them as a collection."""
    documents = trainer.Corpus(corpus, **asdict(reading))
    started = time.monotonic()
    release = trainer.Release(name, store, **asdict(publishing))
    release.store.check_publishable(name, firth.Collection.kind)
    embedder = release.model_to_index_with(model)
    with progress_display() as show:
        collection = trainer.index(documents, embedder, progress=show, **asdict(settings))
    _publish(release, collection, started, json=json)


@commands.command("import")
@with_settings()
def import_(
    file: Annotated[str, Argument(help="word2vec text or binary, GloVe, fastText .vec or a table; packed or not.")],
    name: NameFlag,
    publishing: Publishing,
    limit: Annotated[int | None, Option(help="Take only the first rows.")] = None,
    encoding: Annotated[str, Option(help="The words' text encoding.")] = "utf-8",
    encoding_errors: Annotated[
        Literal["strict", "replace"], Option(help="'replace' takes words that were cut mid-character.")
    ] = "strict",
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Publish another tool's vectors, with words and values exactly as they are."""
    started = time.monotonic()
    release = trainer.Release(name, store, **asdict(publishing))
    model = firth.read_vectors(file, limit, encoding, encoding_errors)
    _publish(release, model, started, json=json)


@commands.command()
@with_settings()
def publish(
    model: Annotated[str, Argument(help="NAME or NAME@3, in the other store.")],
    source: Annotated[str, Option("--from", help="The store that holds it.")],
    publishing: Publishing,
    name: Annotated[str | None, Option(help="The name to publish it under. Default: its own.")] = None,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Publish a version from another store, such as one that was saved when publishing failed."""
    loaded = firth.load(model, source)
    started = time.monotonic()
    release = trainer.Release(name or str(loaded.name), store, **asdict(publishing))
    _publish(release, loaded, started, json=json)


def _publish(
    release: "trainer.Release", model: "firth.Model | firth.Collection", started: float, *, json: bool
) -> None:
    """Publish the model, and say what became of it."""
    released = release.publish(model)
    if json:
        print_json(asdict(released))
    else:
        size = f"{released.words:,} words × {released.dimensions}"
        if released.documents:
            size = f"{released.documents:,} documents"
        seconds = time.monotonic() - started
        state = "live" if released.live else "not live"
        print(f"Published {released} ({size}) in {seconds:.1f} s. It is {state}.")
    if released.live and not released.documents:
        _note_other_default(release.store, release.name)
    exit_if_held_back(released)


def exit_if_held_back(publication: "Publication") -> None:
    """End with its own exit code if the version looks like a mistake."""
    if publication.held_back:
        note(f"If that is what you meant, run: firth promote {publication}")
        raise typer.Exit(HELD_BACK)


def _note_other_default(store: "firth.Store", name: str) -> None:
    with suppress(FirthError):  # the version is published, whatever has become of the store since
        default = store.default()
        if default != name:
            note(f"The default model is still {default}. Use --model {name}, or run: firth promote {name} --default")
