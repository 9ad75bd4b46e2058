"""The settings that follow the size of the corpus when they are left open."""

from typing import NamedTuple

from firth.arrays import Ints
from firth.text.tokenizer import Tokenizer
from trainer.settings import LSA, Method

DIMENSIONS = 100
TAUGHT_DIMENSIONS = 256
MOST_EPOCHS = 50
BASKET_ITEMS = 20_000_000


class Dimensions(NamedTuple):
    """Those that the method trains, and those of the model. A teacher brings enough to fill more of them."""

    own: int
    final: int


def choose_dimensions(settings: Method, words: int, tokenizer: Tokenizer, live: int | None, taught: bool) -> Dimensions:
    """Those that were asked for, or else the usual ones for so many words.

    A version with other dimensions is held back, so the `live` ones stay while they suit half or twice as many.
    """
    if settings.dimensions:
        return Dimensions(settings.dimensions, settings.dimensions)
    least, usual, most = (_usual_dimensions(settings, count, tokenizer) for count in (words // 2, words, 2 * words))
    own = live if live and least <= live <= most else usual
    return Dimensions(own, TAUGHT_DIMENSIONS if taught else own)


def _usual_dimensions(settings: Method, words: int, tokenizer: Tokenizer) -> int:
    """LSA learns only by leaving dimensions out. Below 100 they are a power of two, so that they seldom change."""
    if not isinstance(settings, LSA):
        return DIMENSIONS
    counts_baskets = not tokenizer.forgives and settings.context == "document"
    most = max(words // (16 if counts_baskets else 4), 2)
    return DIMENSIONS if most >= DIMENSIONS else 1 << most.bit_length() - 1


def choose_sample(given: float | None, counts: Ints) -> float:
    """By default 1e-4, raised where the vocabulary is so small that every word would count as frequent."""
    if given is not None:
        return given
    twice_the_mean_share = float(f"{2 / len(counts):.2g}")
    return min(max(1e-4, twice_the_mean_share), 1.0)


def choose_epochs(given: int | None, counts: Ints, least: int) -> int:
    """By default `least`, and more for a corpus of under 9 million tokens."""
    if given is not None:
        return given
    wanted = 3000 * least / counts.sum() ** 0.5
    return round(min(max(wanted, least), MOST_EPOCHS))


def choose_basket_epochs(given: int | None, counts: Ints) -> int:
    """By default, as many as read `BASKET_ITEMS` items, and at least 3. More would fit a small catalogue to noise."""
    most = min(max(len(counts) ** 0.5, 10), MOST_EPOCHS)
    return given or round(min(max(BASKET_ITEMS / counts.sum(), 3), most))
