import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.tables import as_list, as_number, decimal_mark


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.5", "-2", "1e3", ".5", "1,234.5"], [1.5, -2, 1000, 0.5, 1234.5]),
        (["1,5", "1.234,5", "1\xa0234", "0,250"], [1.5, 1234.5, 1234, 0.25]),
        (["89014103211118510721", "nan", "1_0", "", ".", True, 2.5], [89014103211118510721, *[None] * 5, 2.5]),
    ],
)
def test_numbers_follow_their_column(cells, numbers):
    assert [as_number(cell, decimal_mark(cells)) for cell in cells] == numbers


def test_a_comma_that_may_mark_thousands_is_not_guessed():
    assert decimal_mark(["1,234", "999"]) is None


@given(st.lists(st.integers(0, 10**6), max_size=40) | st.lists(st.text("a '\",]\\é", max_size=5), max_size=30))
def test_lists_as_python_and_numpy_write_them(values):
    assert as_list(str(values)) == as_list(str(np.array(values))) == as_list(str(list(np.array(values)))) == values


def test_what_is_no_list():
    assert as_list("[89014103211118510720, 1.]") == [89014103211118510720, 1]
    assert [as_list(cell) for cell in ("[deleted]", "(1999)", "[1] and [2]", "[...]", '{"a": 1}')] == [None] * 5
    with pytest.raises(ValueError, match="cut this list short"):
        as_list(str(np.arange(2000)))
