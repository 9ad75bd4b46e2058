"""Which columns an evaluation file means. Each function gives their places, or asks for --columns."""

import re
from statistics import fmean

import numpy as np

from firth.tables import as_number, decimal_mark
from firth.tables.header import numbered_sets
from trainer.evaluation.sheet import Sheet

RELATED = ("query", "expected")
LABELLED = ("label", "text")
_MEAN = {"mean", "average", "avg"}
_RATING = _MEAN | {"gold", "score", "rating", "sim", "similarity", "relatedness", "human", "simlex", "value"}
_RATER = _RATING | {"r", "rater", "annotator", "judge", "subject", "participant"}
_SPREAD = {"sd", "std", "stdev", "stddev", "dev", "deviation", "var", "variance", "se", "sem", "stderr", "error", "iqr"}
_RATED = "the two words and their rating (or several ratings, to average)"


def of_words(sheet: Sheet, count: int, wanted: str) -> list[int]:
    """So many columns of words: those that the header numbers, or all that can be."""
    places = list(sheet.columns)
    choices = [*sheet.numbered(count), places, [at for at in places if not sheet.is_index(at)]]
    if sheet.table.has_header:
        choices += [sheet.textual, [at for at in sheet.textual if sheet.variety(at) > 1]]
    if len(places) < count:
        return list(range(count))  # the first row will be blamed
    if count > 2 and sheet.numbered(count - 1):
        raise sheet.unclear(wanted, places[:count])
    for choice in choices:
        if len(choice) == count:
            return choice
    raise sheet.unclear(wanted, places[:count])


def of_related(sheet: Sheet) -> list[int]:
    """The query, and the item expected for it."""
    named = [at for name in RELATED for at in sheet.named(name)]
    return named if len(named) == 2 else of_words(sheet, 2, "the query and the item expected for it")


def of_rated_pairs(sheet: Sheet) -> list[int]:
    """Two words and their rating; or if the file has only its raters' own, all of those."""
    if len(sheet.columns) < 3:
        return [0, 1, 2]  # the first row will be blamed
    words = _pair(sheet)
    others = [at for at in sheet.columns if at not in words]
    numbers = [at for at in others if at in sheet.numeric] or others[:1]
    raters = _raters(sheet, others)
    possible = [at for at in numbers if at not in raters and not _name(sheet, at) & (_SPREAD | {"id"})]
    likely = [at for at in possible if len(numbers) == 1 or not sheet.is_index(at)]
    named = _called(sheet, possible, _RATING)
    choices = [
        named,
        [] if _called(sheet, named, {"gold"}) else _called(sheet, named, _MEAN),
        [] if raters or named else likely,
        [at for at in _means(sheet, [*likely, *raters]) if at not in raters],
    ]
    for choice in choices:
        if len(choice) == 1:
            return [*words, *choice]
    if raters and not likely and not named:
        return [*words, *raters]
    example = max(named or likely or possible or numbers, key=sheet.variety)
    raise sheet.unclear(_RATED, [*words, *(raters if raters and not named else [example])])


def of_labelled_texts(sheet: Sheet) -> list[int]:
    """The label and the text. Labels are few and short, and texts are neither."""
    places = list(sheet.columns)
    if len(places) < 2:
        return [0, 1]  # the first row will be blamed
    rows = len(sheet.rows)
    texts = sheet.named("text") or [at for at in places if _words(sheet, at) >= 2 and sheet.variety(at) > rows / 2]
    labels = sheet.named("label") or [at for at in places if at not in texts and 1 < sheet.variety(at) <= rows * 0.6]
    if len(texts) == len(labels) == 1 and texts != labels:
        return [*labels, *texts]
    if len(places) > 2:
        raise sheet.unclear("the label and the text", [(labels or places)[0], (texts or places)[-1]])
    first, second = places
    text_leads = _words(sheet, first) > _words(sheet, second) and sheet.variety(first) >= sheet.variety(second)
    return [second, first] if labels == [second] or (text_leads and labels != [first]) else places


def _words(sheet: Sheet, place: int) -> float:
    return fmean(len(cell.split()) for cell in sheet.columns[place][:200])


def _pair(sheet: Sheet) -> list[int]:
    """The columns of the words, beside which may stand a part of speech, a remark or an index."""
    places = list(sheet.columns)
    numbered = [pair for pair in sheet.numbered(2) if set(pair) <= set(sheet.textual) or not sheet.textual]
    short = [at for at in sheet.textual if _words(sheet, at) < 1.5]
    no_ids = [at for at in sheet.textual if not all(re.search(r"\d", cell) for cell in sheet.columns[at])]
    likely = [
        sheet.textual,
        no_ids if len(sheet.textual) == 3 else [],
        _most_varied(sheet, short),
        _most_varied(sheet, sheet.textual),
    ]
    for choice in (*numbered[:1], *likely, places[:2] if len(places) == 3 else []):
        if len(choice) == 2:
            return choice
    raise sheet.unclear(_RATED, places[:3])


def _most_varied(sheet: Sheet, places: list[int]) -> list[int]:
    """Two of these columns, if the others hold far fewer different cells, as tags do."""
    ranked = sorted(places, key=sheet.variety, reverse=True)
    stand_out = len(ranked) > 1 and all(2 * sheet.variety(at) <= sheet.variety(ranked[1]) for at in ranked[2:])
    return sorted(ranked[:2]) if stand_out and sheet.variety(ranked[1]) > 1 else []


def _raters(sheet: Sheet, places: list[int]) -> list[int]:
    """The one set of numbered columns of numbers. Two may be about the two words, as freq1 and freq2 are."""
    sets = numbered_sets(sheet.table.columns) if sheet.table.has_header else []
    sets = [[at for at in each if at in places] for each in sets if set(each) & set(sheet.numeric)]
    sets = [each for each in sets if len(each) > 1 and not _name(sheet, each[0]) & _SPREAD]
    found = [each for each in sets if len(each) > 2 or _name(sheet, each[0]) - {"a"} <= _RATER]
    return found[0] if len(found) == 1 else []


def _name(sheet: Sheet, place: int) -> set[str]:
    """The words in a column's name."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]{3}|SD|Std)", " ", sheet.table.columns[place])
    return set(re.findall(r"[^\W\d_]+", spaced.lower()))


def _called(sheet: Sheet, places: list[int], wanted: set[str]) -> list[int]:
    """The columns whose names have a wanted word, and speak of nothing but a rating, as "SD (score)" does."""
    return [at for at in places if _name(sheet, at) & wanted and _name(sheet, at) <= _RATING]


def _means(sheet: Sheet, places: list[int]) -> list[int]:
    """The columns that sum up the others, which are then single raters'."""
    if not 2 < len(places) < 200:
        return []
    values = np.array([_numbers(sheet, at) for at in places], float)
    values = values[:, np.isfinite(values).all(axis=0)]
    if values.shape[1] < 2:
        return []
    means = (values.sum(axis=0) - values) / (len(places) - 1)
    is_mean = (abs(values - means) <= 0.051).mean(axis=1) > 0.9
    is_whole = (values == values.round()).all(axis=1)
    if not is_mean.any() and is_whole.sum() >= 3:  # some sets leave their outliers out of the mean
        raters = values[is_whole]
        is_between = ((raters.min(axis=0) <= values) & (values <= raters.max(axis=0))).mean(axis=1) > 0.95
        is_mean = is_between & ~is_whole
    return [at for at, found in zip(places, is_mean, strict=True) if found]


def _numbers(sheet: Sheet, place: int) -> list[float | None]:
    cells = [row.cells[place] if place < len(row.cells) else "" for row in sheet.rows[:200]]
    mark = decimal_mark(cells) or ","
    return [as_number(cell, mark) for cell in cells]
