"""The terms under which a token is indexed and looked for. No rule here belongs to one language."""

import unicodedata

import regex

from firth.text.tokenizer import MAX_WORD, UNSPACED, Tokenizer, normalize

STEM = 5
"""A word's first letters stand for all its forms (McNamee, Nicholas and Mayfield 2009)."""
EXACT = "="
"""Starts the term for a token's own spelling, where that is not one of its other terms."""
EXACT_WEIGHT = 0.5
"""What a word's own spelling counts for, beside its stem."""

_words = Tokenizer()
_STRETCH = regex.compile(rf"([{UNSPACED}\u30fc]+)|([^{UNSPACED}\u30fc]+)")
_LETTERS = regex.compile(r"[^\p{P}]+")
_DIGIT = regex.compile(r"\d")
_ACCENT = regex.compile(r"[\u0300-\u036f\u0591-\u05bd\u064b-\u0652]")  # also the optional vowels of Hebrew and Arabic


def terms_of(token: str) -> list[str]:
    """The token's stems, and last its spelling. What holds a digit stays whole.

    >>> terms_of("Printers"), terms_of("xk4471"), terms_of("l'été")
    (['print', '=printers'], ['xk4471'], ['l', 'ete', "=l'été"])
    """
    spelling = normalize(token)
    if spelling.isascii() and spelling.isalnum():
        terms = [spelling[:STEM] if spelling.isalpha() else spelling]
    else:
        words = _words(unicodedata.normalize("NFKC", spelling).casefold())
        terms = [term for word in words for term in _parts(word)]
    if terms and terms != [spelling]:
        terms.append(EXACT + spelling)
    return [term[:MAX_WORD] for term in terms]


def _parts(word: str) -> list[str]:
    """A script without spaces gives each character and each pair of them."""
    parts: list[str] = []
    for unspaced, spaced in _STRETCH.findall(word):
        if unspaced:
            parts += [*unspaced, *(unspaced[at : at + 2] for at in range(len(unspaced) - 1))]
        elif _DIGIT.search(spaced):
            parts.append(spaced)
        else:
            parts += [letters[:STEM] for letters in _LETTERS.findall(_without_accents(spaced))]
    return parts


def _without_accents(word: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
