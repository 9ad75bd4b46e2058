import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth import FirthError
from firth.text.tokenizer import Tokenizer, normalize
from firth.text.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The Cat's hat, (and 3.14 or 1,000).", "the cat hat and 3.14 or 1,000"),
        ("हिन्दी किताब में", "हिन्दी किताब में"),
        ("a\u2009b\u00a0c\u3000d\u2028e\u0085f\n", "a b c d e f"),
        ("猫 吃 鱼 แมว กิน ปลา", "猫 吃 鱼 แมว กิน ปลา"),
        ("don't don\u2019t м'ята мʼята 'cat'", "don't don't м'ята м'ята cat"),
        ("caf\u00e9 cafe\u0301", "café café"),
        ("snake_case _lead trail_ well-known end.Start", "snake_case lead trail well known end start"),
        ("hy\u00adphen zero\u200bwidth \ufeffbom\u200e join\u200ded", "hyphen zerowidth bom joined"),
        ("می\u200cخواهم \u200cاو\u200c", "می\u200cخواهم او"),
        ("แมว\u200bกิน", "แมว กิน"),
        ("ΟΔΟΣ col·lecció", "οδος col·lecció"),
    ],
)
def test_words(text, tokens):
    assert Tokenizer()(text) == tokens.split(" ")


def test_options():
    assert Tokenizer(keep_case=True)("Apple's apple") == ["Apple", "apple"]
    assert Tokenizer("whitespace")("SKU-1  Cat's,") == ["SKU-1", "Cat's,"]
    assert Tokenizer(pattern=r"\w[\w+-]*")("USB-C, (C++) x") == ["usb-c", "c++", "x"]
    assert Tokenizer(pattern=r"^(a|b)\w*")("cab bat") == ["bat"]


# Marks of several classes, some that decompose, one that Python 3.11 does not know, and letters that take them.
MARKS = "\u0301\u0316\u0323\u0308\u0344\u0345\u0f71\u0f72\u0f73\u0f75\u0f81\U00010efd"


@given(st.lists(st.text(MARKS, min_size=10, max_size=90) | st.sampled_from("aeệᾂཀ"), max_size=10))
def test_many_marks_are_normalised_as_nfc(parts):
    text = "".join(parts)
    assert normalize(text, keep_case=True) == unicodedata.normalize("NFC", text)


@pytest.mark.parametrize(
    ("given", "low", "high"),
    [("\u0301\u0316", "\u0316", "\u0301"), ("\u0f73", "\u0f71", "\u0f72"), ("\u0301\u00ad\u0316", "\u0316", "\u0301")],
    ids=["accents", "tibetan", "hidden"],
)
def test_an_endless_run_of_marks_is_put_in_order(given, low, high):
    """In quadratic time, each of these would take many minutes."""
    is_ordered = normalize("q" + given * 300_000) == "q" + low * 300_000 + high * 300_000
    assert is_ordered


@pytest.mark.parametrize("tokenizer", [Tokenizer(), Tokenizer("whitespace"), Tokenizer(pattern=r"\p{Han}")], ids=repr)
@given(st.lists(st.sampled_from([*"al1猫,.'’_·-\u0301\u200b", "cat", "; "]), min_size=70, max_size=150))
def test_pieces_hold_the_tokens_of_the_whole(tokenizer, parts):
    gap = " " if tokenizer.kind == "whitespace" else "-"  # so that no token fills a piece
    text = gap.join("".join(parts[at : at + 15]) for at in range(0, len(parts), 15))
    pieces = list(tokenizer.pieces(text, 60))
    assert max(map(len, pieces)) <= 60
    assert [token for piece in pieces for token in tokenizer(piece)] == tokenizer(text)


def test_a_bad_pattern_is_named():
    with pytest.raises(FirthError, match=r"--token-pattern '\('"):
        Tokenizer(pattern="(")


@given(
    st.lists(st.text(min_size=1).filter(lambda word: "\n" not in word), unique=True, min_size=1), st.text(max_size=1)
)
def test_a_vocabulary_behaves_as_its_list(words, prefix):
    vocabulary = Vocabulary.of(words)
    assert vocabulary == words
    assert (vocabulary[-1], vocabulary[1::2], vocabulary[1:3]) == (words[-1], words[1::2], words[1:3])
    assert [vocabulary.find(word, forgiving=True) for word in words] == list(range(len(words)))
    assert vocabulary.starting_with(prefix).tolist() == [i for i, word in enumerate(words) if word.startswith(prefix)]
