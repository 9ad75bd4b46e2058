"""Tell words that carry linguistic tags, in columns or as word/TAG, from prose and from lists of ids."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

_COMMON_TAG = re.compile(
    r"[BI]-\w+|O|N[CNP]\S*|V[BVE]\S*|NO(UN|M)|PROPN|PRON|PRP|D(E?T)|AD[JP]\S*|JJ|IN|AT|ART|PUNCT|[NV]"
)
"""The commonest tags of the Penn, Universal, Brown, CLAWS, STTS and Peking sets, and those of named entities."""
_ANY_TAG = re.compile(r"[A-Z]+([-:$][A-Za-z]*)*|\W+")
_TAGGED_WORD = re.compile(r".+?(?:/(?P<slashed>[^\s/\d][^\s/]*)|[_|](?P<joined>[^\s\da-z_|][^\sa-z_|]*))")
_SENTENCE_END = re.compile(r"\n[ \t]*\n|^</s>", re.MULTILINE)
_SAMPLED = 4000


def in_columns(sample: str) -> bool:
    """Whether each line holds one word, and its tag in a later column."""
    sample = sample[:_SAMPLED]
    rows = [line.split() for line in sample.split("\n") if line.strip() and line[0] not in "#<"]
    if len(rows) < 3:
        return False
    [(width, count)] = Counter(map(len, rows)).most_common(1)
    if count < 0.7 * len(rows):
        return False
    words, *columns = zip(*(row for row in rows if len(row) == width), strict=True)
    if any(_share(_ANY_TAG.fullmatch, column) > 0.5 and _are_common(column) for column in columns):
        return True
    in_sentences = len(_SENTENCE_END.findall(sample)) > 1
    return in_sentences and any(_are_other_tags(column, words) for column in columns)


def in_line(sample: str) -> bool:
    """Whether nearly every word is written as `cat/NN`, `cat_NN` or `cat|NN`."""
    runs = sample[:_SAMPLED].split()[:100]
    if len(runs) < 3 or not any(map(_TAGGED_WORD.fullmatch, runs[:10])):
        return False
    tagged = list(filter(None, map(_TAGGED_WORD.fullmatch, runs)))
    tags = [word["slashed"] or word["joined"] for word in tagged]
    words = [word[0][: -len(tag) - 1] for word, tag in zip(tagged, tags, strict=True)]
    slashed = [word["slashed"] or "" for word in tagged]  # ids such as shirt_XL are not tagged words
    return len(tags) > 0.8 * len(runs) and (_are_common([*map(str.upper, tags)]) or _are_other_tags(slashed, words))


def _are_common(tags: Sequence[str]) -> bool:
    return _share(_COMMON_TAG.fullmatch, tags) > 0.25


def _are_other_tags(tags: Sequence[str], words: Sequence[str]) -> bool:
    """Capitals beside lower-case words, in a set of tags that is not known here."""
    are_capitals = _share(_ANY_TAG.fullmatch, tags) > 0.9 and _share(str.isupper, tags) > 0.5
    return are_capitals and _share(str.islower, words) > 0.5


def _share(holds: Callable[[str], object], cells: Sequence[str]) -> float:
    return sum(map(bool, map(holds, cells))) / len(cells)
