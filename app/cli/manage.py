"""The commands that look after a store: `models`, `promote`, `prune`, `delete` and `verify`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import firth
from app.cli.flags import JsonFlag, StoreFlag
from app.cli.output import print_json, print_table
from app.cli.terminal import note, printable
from firth.errors import DamagedArtifact, UnknownModel, listed

if TYPE_CHECKING:
    from app.payloads.versions import Card, Version

commands = typer.Typer()
_COLUMNS = ["name", "version", "method", "words", "dimensions", "created"]


def _report(content: Any, sentence: str, *, json: bool) -> None:
    if json:
        print_json(content)
    else:
        print(sentence)


def _source(location: str | None, model: str | None) -> "firth.Store":
    """The starter is listed only while the store has no version at all, live or not."""
    store = firth.Store(location)
    return store if model is None and store.names() else store.source_of(model)


@commands.command()
def models(
    name: Annotated[str | None, Argument(help="Show this model's versions.")] = None,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """List the live models, or one model's versions and settings."""
    source = _source(store, name)
    if name is None:
        _print_live_models(source, json=json)
    elif json:
        print_json(_card(source, name))
    else:
        _print_card(_card(source, name))


def _print_live_models(store: "firth.Store", *, json: bool) -> None:
    from app.payloads.versions import listing

    manifests = []
    for name in store.names():
        try:
            manifests.append(store.manifest(name))
        except (UnknownModel, DamagedArtifact) as error:
            note(str(error))
    live = listing(manifests, store.default())
    if json:
        print_json(live)
    else:
        rows = [[*_cells(model), "default" if model["default"] else ""] for model in live["models"]]
        print_table([*_COLUMNS, ""], rows)


def _card(store: "firth.Store", reference: str) -> "Card":
    """A name that has no live version is described by its newest."""
    from app.payloads.versions import card
    from firth.store.references import parse_reference

    name, version = parse_reference(reference)
    versions = store.manifests(name)
    live = store.live(name)
    if versions and not (version or live):
        return card(versions[-1], versions, live)
    return card(store.manifest(reference), versions, live)


def _print_card(card: "Card") -> None:
    rows = [
        [*_cells(version), version["parent"], "live" if version["version"] == card["live"] else ""]
        for version in card["versions"]
    ]
    print_table([*_COLUMNS, "parent", ""], rows)
    print()
    tokens = ("tokens", card["corpus"].get("tokens"))
    settings = [(key, str(value)) for key, value in card["settings"].items() if value is not None]
    scores = [(score["file"], score["score"]) for score in card["scores"]]
    fields = [(f"field {name}", kind) for name, kind in card["fields"].items()]
    print_table([f"{card['name']}@{card['version']}", ""], [tokens, *settings, *scores, *fields])


def _cells(version: "Version") -> list[object]:
    shown: dict[str, object] = {**version}
    if version["documents"]:
        shown["method"] = f"collection of {version['documents']:,}"
    return [shown[column] for column in _COLUMNS]


@commands.command()
def promote(
    model: Annotated[str, Argument(help="NAME@3")],
    default: Annotated[bool, Option("--default", help="Also answer the requests that name no model.")] = False,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Make a version live, or roll back to one. Running servers follow."""
    done = firth.Store(store).promote(model, default)
    _report(asdict(done), f"{done} is live{' and the default' if default else ''}.", json=json)


@commands.command()
def prune(
    name: str,
    keep: Annotated[int, Option(help="Keep the newest N, the live one and, from 2 up, the one live before it.")],
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Delete a model's old versions."""
    removed = firth.Store(store).prune(name, keep)
    _report_removal(name, removed, json=json)


@commands.command()
def delete(
    model: Annotated[str, Argument(help="NAME for a whole model, or NAME@3 for a version that is not live.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Delete a model for good. Running servers follow, and its numbers are never used again."""
    from firth.store.references import parse_reference

    target = firth.Store(store)
    name, version = parse_reference(model)
    doomed = [number for number in target.versions(name) if version in (None, number)]
    if doomed and not yes:
        labels = listed([f"{name}@{number}" for number in doomed])
        typer.confirm(printable(f"Delete {labels} from {target} for good?"), abort=True, err=True)
    removed = target.delete(model)
    _report_removal(name, removed, json=json)
    if target.names() and not target.default():
        note("The store has no default model now. Choose one with: firth promote NAME --default")


def _report_removal(name: str, removed: list[int], *, json: bool) -> None:
    labels = ", ".join(f"{name}@{version}" for version in removed)
    _report({"name": name, "removed": removed}, f"Removed {labels or 'nothing'}.", json=json)


@commands.command()
def verify(
    models: Annotated[list[str] | None, Argument(help="NAME or NAME@3. Default: every version.")] = None,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Check stored files against their checksums."""
    source = _source(store, models[0] if models else None)
    problems = source.audit(models or ())
    if not problems:
        raise UnknownModel(f"The store {source} holds no models.")
    if json:
        print_json([{"model": model, "ok": not problem, "problem": problem} for model, problem in problems.items()])
    else:
        print_table(["model", "state"], [(model, problem or "ok") for model, problem in problems.items()])
    for problem in problems.values():
        if problem:
            raise DamagedArtifact(problem)
