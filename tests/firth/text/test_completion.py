"""Completion and suggestions, for names as a catalogue has them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.text.completion import Completer
from firth.text.tokenizer import Tokenizer, fold
from tests.support import random_model

NAMES = ["Waterproof Bag", "iPhone 15 Pro", "Protein Bar", "PRO", "Bag of Organic Bananas", "Cafe\u0301 Noir"]
SHOP = random_model(words=NAMES).replace(tokenizer=Tokenizer("whitespace"))
TEXT = st.text("abAÉé -_\n", max_size=6)


def test_a_whole_name_comes_before_a_start_a_later_word_and_a_middle():
    assert SHOP.words.take(SHOP.complete("pro")) == ["PRO", "Protein Bar", "iPhone 15 Pro", "Waterproof Bag"]


def test_a_word_is_found_by_its_title_and_only_once():
    model = random_model(words=["7", "mug", "71", "9"]).annotated([7, "mug"], {"Title": ["Red Mug", "Mug"]})
    assert model.words.take(model.complete("mug")) == ["mug", "7"]
    assert model.words.take(model.complete("7")) == ["7", "71"]


def test_rare_words_are_still_found_by_their_start(monkeypatch):
    monkeypatch.setattr("firth.text.lookup.SEARCHED", 2)
    model = random_model(words=["undo", "done", "redo", "dog"])
    assert model.words.take(model.complete("Do")) == ["done", "undo", "dog"]


@given(st.lists(TEXT, min_size=1, max_size=8), TEXT)
def test_completion_agrees_with_a_plain_search(names, typed):
    text = fold(typed)
    parts = [part for part in text.split("_") if part] or [text]
    folded = [fold(name) for name in names]

    def rank(row):
        name = folded[row]
        return name != text, not name.startswith(text), not re.search(f"(^|[-_]){parts[0]}", name)

    rows = [row for row, name in enumerate(folded) if all(part in name for part in parts)]
    assert Completer(names, plain_i=True).matching(typed).tolist() == (sorted(rows, key=rank) if text else rows)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Bag of Organic Banana", "Bag of Organic Bananas"),
        ("bag of organic bananas", "Bag of Organic Bananas"),
        ("Bag of  Organic Bananas ", "Bag of Organic Bananas"),
        ("café noi", "Cafe\u0301 Noir"),
    ],
)
def test_a_name_is_suggested_whatever_its_case_spaces_and_form(typed, name):
    assert SHOP.suggest(typed) == [name]
