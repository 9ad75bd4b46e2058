"""The commands that ask a model about words: `neighbors`, `predict`, `analogy` and `similarity`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

import firth
from app.cli.flags import JsonFlag, StoreFlag, with_settings
from app.cli.output import print_json, print_json_lines, print_results
from app.cli.tab_separated import print_scored_pairs
from app.cli.terminal import note
from app.settings import LIST_OPTIONS
from firth.errors import InvalidInput, listed
from firth.search.options import SearchOptions

if TYPE_CHECKING:
    from app.payloads.words import Ranking, Spellings

commands = typer.Typer()
with_search_flags = with_settings(without=LIST_OPTIONS)
ModelFlag = Annotated[str | None, Option("--model", help="NAME or NAME@3. Default: the store's default model.")]
GuessFlag = Annotated[bool, Option("--guess", help="Give an unknown word a vector from its nearest spellings.")]
VerbatimFlag = Annotated[
    bool, Option("--verbatim", help="With --all, do not escape text that a spreadsheet would run.")
]


@commands.command()
@with_search_flags
def neighbors(
    *,
    word: Annotated[str | None, Argument()] = None,
    all: Annotated[bool, Option("--all", help="Stream every word's neighbours, tab-separated.")] = False,
    verbatim: VerbatimFlag = False,
    model: ModelFlag = None,
    options: SearchOptions,
    guess: GuessFlag = False,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """The words nearest to a word."""
    from app.payloads import words as payloads

    if all == (word is not None):
        raise InvalidInput("Give either a word or --all.")
    loaded = firth.load(model, store, firth.Model)
    if word is None:
        _print_all(loaded, "neighbor", loaded.all_neighbors(**options.keywords()), json=json, verbatim=verbatim)
    else:
        found = loaded.neighbors(word, guess=guess, **options.keywords())
        _print_ranking(loaded, payloads.neighbors(loaded, word, found, guess=guess), json=json)


@commands.command()
@with_search_flags
def predict(
    *,
    words: Annotated[list[str] | None, Argument(metavar="WORD...")] = None,
    all: Annotated[bool, Option("--all", help="Stream what comes with every word, tab-separated.")] = False,
    verbatim: VerbatimFlag = False,
    model: ModelFlag = None,
    options: SearchOptions,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """The words or items that are likeliest to come with the given ones."""
    from app.payloads import words as payloads

    if all == bool(words):
        raise InvalidInput("Give either words or --all.")
    loaded = firth.load(model, store, firth.Model)
    if not words:
        _print_all(loaded, "prediction", loaded.all_predictions(**options.keywords()), json=json, verbatim=verbatim)
        return
    answer = payloads.prediction(loaded, words, loaded.predict(words, **options.keywords()))
    if answer["unknown"] and not json:
        note(f"Leaving out what is not in {loaded.manifest.label}: {listed(list(map(repr, answer['unknown'])))}.")
    _print_ranking(loaded, answer, json=json)


@commands.command()
@with_search_flags
def analogy(
    a: str,
    b: str,
    c: str,
    *,
    model: ModelFlag = None,
    method: Annotated[Literal["add", "mul"], Option(help="3CosAdd or 3CosMul.")] = "add",
    options: SearchOptions,
    guess: GuessFlag = False,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """A is to B as C is to what?"""
    from app.payloads import words as payloads

    loaded = firth.load(model, store, firth.Model)
    found = loaded.analogy(a, b, c, method=method, guess=guess, **options.keywords())
    words = [word for word in (a, b, c) if word]
    _print_ranking(loaded, payloads.ranking(loaded, words, found, guess=guess), json=json)


@commands.command()
def similarity(
    a: str, b: str, model: ModelFlag = None, guess: GuessFlag = False, store: StoreFlag = None, json: JsonFlag = False
) -> None:
    """The cosine of two words."""
    from app.payloads import words as payloads

    answer = payloads.similarity(firth.load(model, store, firth.Model), a, b, guess=guess)
    if json:
        print_json(answer)
    else:
        _note_spellings(answer)
        print(f"{answer['score']:.4f}")


def _print_all(
    model: "firth.Model",
    name: str,
    everything: Iterable[tuple[str, list["firth.Neighbor"]]],
    *,
    json: bool,
    verbatim: bool,
) -> None:
    """A row for each result of each word. `name` heads the results' column."""
    header = ("word", name, "score")
    pairs = ((word, neighbor) for word, found in everything for neighbor in found)
    if json:
        print_json_lines(
            dict(zip(header, (word, *found), strict=True)) | ({"fields": found.fields} if model.fields else {})
            for word, found in pairs
        )
    else:
        print_scored_pairs(header, pairs, list(model.manifest.fields), verbatim=verbatim)


def _print_ranking(model: "firth.Model", answer: "Ranking", *, json: bool) -> None:
    if json:
        print_json(answer)
    else:
        _note_spellings(answer)
        print_results(["word", "score"], answer["results"], list(model.manifest.fields))


def _note_spellings(answer: "Spellings") -> None:
    for given, used in answer["resolved"].items():
        note(f"Using {used!r} for {given!r}.")
    for word in answer["guessed"]:
        note(f"Guessing {word!r} from its spelling.")
