import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth import FirthError
from firth.text import Tokenizer
from firth.vocabulary import Vocabulary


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
