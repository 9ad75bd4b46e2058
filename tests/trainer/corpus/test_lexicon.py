import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trainer.corpus import lexicon
from trainer.corpus.lexicon import Lexicon, pack_lines, unpack_lines

tokens = st.sampled_from(["\n", "x_same_ending", "y_same_ending"]) | st.text("a é\0\r", min_size=1, max_size=10)


@given(st.lists(st.lists(tokens, max_size=40), max_size=4))
def test_a_lexicon_numbers_as_a_dict_does_while_it_grows(monkeypatch, blocks):
    monkeypatch.setattr(lexicon, "LARGEST_GUESS", 1)
    words, numbers = Lexicon(), {}
    for block in blocks:
        expected = [-1 if token == "\n" else numbers.setdefault(token, len(numbers)) for token in block]
        assert words.number(pack_lines(block)).tolist() == expected
    assert unpack_lines(words.lines) == list(numbers)
    assert unpack_lines(words.take(np.arange(len(words)))) == list(numbers)
