"""The `diff` command."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import firth
from app.cli.flags import JsonFlag, StoreFlag
from app.cli.output import print_json, print_table
from app.cli.terminal import printable
from firth.errors import listed

if TYPE_CHECKING:
    from firth.comparison import Change, Diff

commands = typer.Typer()


@commands.command()
def diff(
    before: str,
    after: str,
    word: Annotated[list[str] | None, Option(help="Show this word's neighbours. Repeatable.")] = None,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """What changed between two models or versions."""
    old = firth.load(before, store, firth.Model)
    new = firth.load(after, store, firth.Model)
    found = firth.diff(old, new, word or ())
    if json:
        print_json(asdict(found))
        return
    _print_summary(found)
    for change in found.changed:
        lacking = found.after if change.word in old else found.before
        _print_change(change, lacking)


def _print_summary(found: "Diff") -> None:
    for verb, words in (("added", found.added), ("removed", found.removed)):
        examples = f": {listed(words)}" if words else ""
        print(printable(f"{len(words):,} words {verb}{examples}"))
    if found.overlap is not None:
        print(f"Frequent words keep {found.overlap:.0%} of their ten nearest neighbours.")
    settings = [(name, *map(str, values)) for name, values in found.settings.items()]
    scores = [(name, *values) for name, values in found.scores.items()]
    if settings or scores:
        print()
        print_table(["", found.before, found.after], [*settings, *scores])


def _print_change(change: "Change", lacking: str) -> None:
    """One word's neighbours. If only one model has the word, `lacking` names the other."""
    verdict = f"is not in {lacking}" if change.overlap is None else f"keeps {change.overlap:.0%}"
    print()
    print(printable(f"{change.word} {verdict}"))
    before = ", ".join(change.before) or None
    after = ", ".join(change.after) or None
    print_table([], [("  before", before), ("  after", after)])
