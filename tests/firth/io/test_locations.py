import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.io.locations import public_name, without_secrets


@pytest.mark.parametrize(
    ("location", "name"),
    [
        ("http://h/c.txt?user=me@example.org&sig=SECRET", "http://h/c.txt"),
        ("https://me:SECRET@x@h:8443/a@b/c.txt;id=SECRET#SECRET", "https://h:8443/a@b/c.txt"),
        ("http://me:SEC/RET@h/c.txt", "http://…"),
        ("http://[::1]/c.txt?a=b SECRET", "http://[::1]/c.txt"),
        ("zip://c.txt::https://me:SECRET@h/c.zip?SECRET", "zip://c.txt::https://h/c.zip"),
        ("s3://bucket/what?/a@b#1", "s3://bucket/what?/a@b#1"),
        ("folder/what?.txt", "folder/what?.txt"),
    ],
)
def test_a_public_name_has_no_secret(location, name):
    assert public_name(location) == name


@given(st.text("a@:/?#&=", max_size=12), st.text("a@:/?#&=", max_size=12))
def test_no_query_survives_in_a_message(before, after):
    assert without_secrets(f"403, url=http://h/c.txt?{before}SECRET{after} failed") == "403, url=http://h/c.txt failed"
