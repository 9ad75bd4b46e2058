"""The commands that look after a store: `models`, `promote`, `prune`, `delete` and `verify`."""

from dataclasses import asdict
from typing import Annotated, Any

import typer
from typer import Argument, Option

import firth
from app.cli.flags import JsonFlag, StoreFlag
from app.cli.output import note, print_json, print_table, printable
from firth.errors import DamagedArtifact, UnknownModel, listed

commands = typer.Typer()
_COLUMNS = ["name", "version", "method", "words", "dimensions", "created"]


def _report(json: bool, content: Any, sentence: str) -> None:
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
    from app import payloads as answers
    from firth.store.references import parse_reference

    source = _source(store, name)
    if name is None:
        manifests = []
        for each in source.names():
            try:
                manifests.append(source.manifest(each))
            except (UnknownModel, DamagedArtifact) as error:
                note(str(error))
        listing = answers.models(manifests, source.default())
        rows = [[*map(model.get, _COLUMNS), "default" * model["default"]] for model in listing["models"]]
        return print_json(listing) if json else print_table([*_COLUMNS, ""], rows)
    plain, version = parse_reference(name)
    versions, live = source.manifests(plain), source.live(plain)
    card = answers.card(source.manifest(name) if version or live or not versions else versions[-1], versions, live)
    if json:
        return print_json(card)
    rows = [[*map(each.get, [*_COLUMNS, "parent"]), "live" * (each["version"] == live)] for each in card["versions"]]
    print_table([*_COLUMNS, "parent", ""], rows)
    print()
    settings = [(key, str(value)) for key, value in card["settings"].items() if value is not None]
    scores = [(score["file"], score["score"]) for score in card["scores"]]
    return print_table(
        [f"{plain}@{card['version']}", ""], [("tokens", card["corpus"].get("tokens")), *settings, *scores]
    )


@commands.command()
def promote(
    model: Annotated[str, Argument(help="NAME@3")],
    default: Annotated[bool, Option("--default", help="Also answer the requests that name no model.")] = False,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Make a version live, or roll back to one. Running servers follow."""
    done = firth.Store(store).promote(model, default)
    _report(json, asdict(done), f"{done} is live{' and the default' if default else ''}.")


@commands.command()
def prune(
    name: str,
    keep: Annotated[int, Option(help="Keep the newest N, the live one and, from 2 up, the one live before it.")],
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Delete a model's old versions."""
    _report_removal(json, name, firth.Store(store).prune(name, keep))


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
    _report_removal(json, name, target.delete(model))
    if target.names() and not target.default():
        note("The store has no default model now. Choose one with: firth promote NAME --default")


def _report_removal(json: bool, name: str, removed: list[int]) -> None:
    labels = ", ".join(f"{name}@{version}" for version in removed)
    _report(json, {"name": name, "removed": removed}, f"Removed {labels or 'nothing'}.")


@commands.command()
def verify(
    models: Annotated[list[str] | None, Argument(help="NAME or NAME@3. Default: every version.")] = None,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Check stored files against their checksums."""
    source = _source(store, models[0] if models else None)
    if not (problems := source.audit(models or ())):
        raise UnknownModel(f"The store {source} holds no models.")
    if json:
        print_json([{"model": model, "ok": not problem, "problem": problem} for model, problem in problems.items()])
    else:
        print_table(["model", "state"], [(model, problem or "ok") for model, problem in problems.items()])
    if found := [problem for problem in problems.values() if problem]:
        raise DamagedArtifact(found[0])
