"""The commands that publish a version: `train`, `update`, `import` and `publish`."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import firth
import trainer
from app.cli.flags import JsonFlag, NameFlag, StoreFlag, with_settings
from app.cli.output import note, print_json, progress_display
from firth.errors import DamagedArtifact, FirthError, InvalidInput, UnknownModel
from firth.options import Options, option
from trainer.settings import LSA, GloVe, Method, Reading, Update, Word2Vec

HELD_BACK = 3
commands, methods = typer.Typer(), typer.Typer(help="Train a model and publish it.", no_args_is_help=True)
commands.add_typer(methods, name="train")
CorpusArgument = Annotated[list[str], Argument(help="Files, folders, URLs, or - for standard input.")]


@dataclass(frozen=True, kw_only=True)
class Publishing(Options):
    dtype: Literal["float32", "float16"] | None = option(None, "float16 halves the size. Default: float32.")
    evaluate: list[str] = option((), "Record the score on an analogy, similarity or related file. Repeatable.")
    promote: bool | None = option(None, "Make it live even if it looks like a mistake; or only store it.")


@dataclass(frozen=True, kw_only=True)
class Aligning(Options):
    align_to: str | None = option(None, "Rotate onto this model. Default: the live version of --name.")
    no_align: bool = option(False, "Do not rotate onto the live version.")


@dataclass(frozen=True, kw_only=True)
class Cluster(Options):
    scheduler: str | None = option(None, "A Dask scheduler, such as tcp://HOST:8786.")
    scratch: str | None = option(None, "A folder or URL for temporary files. Default: the system's.")


def _add_method(name: str, kind: type[Method]) -> None:
    def train(
        corpus: CorpusArgument,
        name: NameFlag,
        settings: kind,  # type: ignore[valid-type]
        reading: Reading,
        aligning: Aligning,
        publishing: Publishing,
        cluster: Cluster,
        store: StoreFlag = None,
        json: JsonFlag = False,
    ) -> None:
        text = trainer.Corpus(corpus, **asdict(reading))
        align = _aligner(name, store, settings, aligning)

        def make() -> "firth.Model":
            with progress_display() as show:
                return align(trainer.train(text, settings, progress=show, **asdict(cluster)))

        _publish(name, make, publishing, store, json)

    methods.command(name, help=kind.__doc__)(with_settings()(train))


for _kind in (Word2Vec, GloVe, LSA):
    _add_method(_kind.__name__.lower(), _kind)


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
    text, parent = trainer.Corpus(corpus, **asdict(reading)), firth.load(name, store)

    def make() -> "firth.Model":
        with progress_display() as show:
            return trainer.update(parent, text, progress=show, **asdict(settings))

    _publish(str(parent.name), make, publishing, store, json)


@commands.command("import")
@with_settings()
def import_(
    file: Annotated[str, Argument(help="word2vec text or binary, GloVe or fastText .vec; compressed or not.")],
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
    _publish(name, lambda: firth.read_vectors(file, limit, encoding, encoding_errors), publishing, store, json)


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
    _publish(name or str(loaded.name), lambda: loaded, publishing, store, json)


def _aligner(
    name: str, store: str | None, settings: Method, aligning: Aligning
) -> Callable[["firth.Model"], "firth.Model"]:
    """A named target must fit. The live version is used only if it happens to fit.

    Either is loaded now, so that a store that fails later cannot cost the run.
    """
    if aligning.align_to and aligning.no_align:
        raise InvalidInput("Give either --align-to or --no-align.")
    target = firth.load(aligning.align_to, store) if aligning.align_to else None
    if target and target.dimensions != settings.dimensions:
        raise InvalidInput(
            f"--align-to {aligning.align_to} has {target.dimensions} dimensions, not {settings.dimensions}."
        )

    live = None
    if not (target or aligning.no_align):
        try:
            with suppress(UnknownModel):
                live = firth.Store(store).load(name)
        except DamagedArtifact as error:
            note(f"Not aligned: {error}")

    def align(model: "firth.Model") -> "firth.Model":
        if target:
            model = trainer.align(model, target)
        elif live:
            try:
                model = trainer.align(model, live)
            except InvalidInput as error:
                note(f"Not aligned: {error}")
        if fit := model.manifest.alignment:
            note(f"Aligned to {fit['target']}, with a mean cosine of {fit['fit']:.2f} on {fit['words']:,} words.")
        return model

    return align


def _publish(
    name: str, make: Callable[[], "firth.Model"], publishing: Publishing, store: str | None, json: bool
) -> None:
    """Check all that can be checked, and only then make the model."""
    from firth.store.references import check_name
    from trainer.evaluation.run import read_test

    start, target = time.monotonic(), firth.Store(store)
    check_name(name)
    tests = [read_test(path) for path in publishing.evaluate]
    target.folder.check_writable()
    model = make()
    scores = [score.record() for test in tests for score in test.run([model])]
    for score in scores:
        value = "no score" if score["score"] is None else f"{score['score']:.4f}"
        note(f"{score['file']}: {value} on {score['covered']:,} of {score['total']:,}.")
    model = model.replace(manifest=replace(model.manifest, scores=scores or model.manifest.scores))
    done = target.publish(name, model, publishing.promote, publishing.dtype)
    if json:
        print_json(asdict(done) | {"words": len(model), "dimensions": model.dimensions, "scores": scores})
    else:
        size = f"{len(model):,} words × {model.dimensions}"
        print(
            f"Published {done} ({size}) in {time.monotonic() - start:.1f} s. It is {'' if done.live else 'not '}live."
        )
    with suppress(FirthError):  # the version is published, whatever has become of the store since
        if done.live and (default := target.default()) != name:
            note(f"The default model is still {default}. Use --model {name}, or run: firth promote {name} --default")
    if done.held_back:
        note(f"If that is what you meant, run: firth promote {done}")
        raise typer.Exit(HELD_BACK)
