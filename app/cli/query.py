"""The commands that ask a model something: `neighbors`, `analogy`, `similarity`, `evaluate` and `diff`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import firth
import trainer
from app.cli.flags import JsonFlag, StoreFlag
from app.cli.output import note, print_json, print_json_lines, print_scored_pairs, print_table, printable
from firth.errors import InvalidInput, listed

commands = typer.Typer()
ModelFlag = Annotated[str | None, Option("--model", help="NAME or NAME@3. Default: the store's default model.")]
GuessFlag = Annotated[bool, Option("--guess", help="Give an unknown word a vector from its nearest spellings.")]
KFlag = Annotated[int, Option("-k", help="How many results.")]
TopFlag = Annotated[int | None, Option("--top", help="Consider only this many of the most frequent words.")]
ExactFlag = Annotated[bool, Option("--exact", help="Scan every vector instead of using the index.")]
MinScoreFlag = Annotated[float | None, Option("--min-score", help="Leave out results that score less.")]


@commands.command()
def neighbors(
    word: Annotated[str | None, Argument()] = None,
    all: Annotated[bool, Option("--all", help="Stream every word's neighbours, tab-separated.")] = False,
    verbatim: Annotated[
        bool, Option("--verbatim", help="With --all, do not escape words that a spreadsheet would run.")
    ] = False,
    model: ModelFlag = None,
    k: KFlag = 10,
    min_score: MinScoreFlag = None,
    top: TopFlag = None,
    exact: ExactFlag = False,
    guess: GuessFlag = False,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """The words nearest to a word."""
    from app import payloads as answers

    if all == (word is not None):
        raise InvalidInput("Give either a word or --all.")
    loaded = firth.load(model, store)
    if word is not None:
        found = loaded.neighbors(word, k, guess, min_score=min_score, top=top, exact=exact)
        return _print_answer(answers.neighbors(loaded, word, guess, found), json)
    rows = (
        (w, *near) for w, found in loaded.all_neighbors(k, min_score=min_score, top=top, exact=exact) for near in found
    )
    names = ("word", "neighbor", "score")
    if json:
        return print_json_lines(dict(zip(names, row, strict=True)) for row in rows)
    return print_scored_pairs(names, rows, verbatim)


@commands.command()
def analogy(
    a: str,
    b: str,
    c: str,
    model: ModelFlag = None,
    k: KFlag = 10,
    method: Annotated[Literal["add", "mul"], Option(help="3CosAdd or 3CosMul.")] = "add",
    min_score: MinScoreFlag = None,
    top: TopFlag = None,
    exact: ExactFlag = False,
    guess: GuessFlag = False,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """A is to B as C is to what?"""
    from app import payloads as answers

    options = {"k": k, "method": method, "min_score": min_score, "top": top, "exact": exact}
    _print_answer(answers.analogy(firth.load(model, store), (a, b, c), guess, **options), json)


@commands.command()
def similarity(
    a: str, b: str, model: ModelFlag = None, guess: GuessFlag = False, store: StoreFlag = None, json: JsonFlag = False
) -> None:
    """The cosine of two words."""
    from app import payloads as answers

    _print_answer(answers.similarity(firth.load(model, store), a, b, guess), json)


def _print_answer(answer: dict[str, Any], json: bool) -> None:
    if json:
        return print_json(answer)
    for given, used in answer["resolved"].items():
        note(f"Using {used!r} for {given!r}.")
    for word in answer["guessed"]:
        note(f"Guessing {word!r} from its spelling.")
    if "results" in answer:
        return print_table(["word", "score"], [(result["word"], result["score"]) for result in answer["results"]])
    return print(f"{answer['score']:.4f}")


@commands.command()
def evaluate(
    models: Annotated[list[str] | None, Argument(help="Default: the store's default model.")] = None,
    analogy: Annotated[list[str] | None, Option(help="Rows of 'a b c d' under ': section' lines.")] = None,
    similarity: Annotated[list[str] | None, Option(help="Rows of two words and a rating.")] = None,
    related: Annotated[list[str] | None, Option(help="Rows of query<TAB>expected; scored by hits at 10.")] = None,
    classification: Annotated[
        tuple[str, str] | None, Option(metavar="TRAIN TEST", help="Two files of label<TAB>text.")
    ] = None,
    top: Annotated[int | None, Option(help="Solve analogies within this many of the most frequent words.")] = None,
    guess: Annotated[bool, Option("--guess", help="Guess the unknown words of similarity files.")] = False,
    encoding: Annotated[str, Option(help="The files' text encoding.")] = "utf-8",
    plot: Annotated[Path | None, Option(help="Draw the scores to a .png, .svg or .pdf file.")] = None,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """Score models, on the questions that they all cover."""
    from app.cli.scores import print_scores
    from trainer.evaluation import plot as plotting

    if plot:
        plotting.check(plot)
    loaded = [firth.load(model, store) for model in models] if models else [firth.load(None, store)]
    files = {"analogy": analogy or (), "similarity": similarity or (), "related": related or ()}
    scores = trainer.evaluate(loaded, **files, classification=classification, top=top, guess=guess, encoding=encoding)
    if json:
        print_json([asdict(score) for score in scores])
    else:
        print_scores(loaded, scores)
    if plot:
        plotting.plot(loaded, scores, plot)


@commands.command()
def diff(
    before: str,
    after: str,
    word: Annotated[list[str] | None, Option(help="Show this word's neighbours. Repeatable.")] = None,
    store: StoreFlag = None,
    json: JsonFlag = False,
) -> None:
    """What changed between two models or versions."""
    old = firth.load(before, store)
    found = firth.diff(old, firth.load(after, store), word or ())
    if json:
        return print_json(asdict(found))
    for verb, words in (("added", found.added), ("removed", found.removed)):
        print(printable(f"{len(words):,} words {verb}{': ' if words else ''}{listed(words)}"))
    if found.overlap is not None:
        print(f"Frequent words keep {found.overlap:.0%} of their ten nearest neighbours.")
    if changes := [(name, *map(str, values)) for name, values in found.settings.items()] + [
        (name, *values) for name, values in found.scores.items()
    ]:
        print()
        print_table(["", found.before, found.after], changes)
    for change in found.changed:
        if change.overlap is None:
            verdict = f"is not in {found.after if change.word in old else found.before}"
        else:
            verdict = f"keeps {change.overlap:.0%}"
        print()
        print(printable(f"{change.word} {verdict}"))
        print_table([], [("  before", ", ".join(change.before) or None), ("  after", ", ".join(change.after) or None)])
    return None
