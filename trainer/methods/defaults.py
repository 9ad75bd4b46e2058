"""The settings that follow the size of the corpus when they are left open."""

from firth.arrays import Ints

MOST_EPOCHS = 50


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
