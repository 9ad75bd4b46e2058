import gzip
import io
import sqlite3
from pathlib import Path

import numpy as np
import pytest

from firth import FirthError
from tests.support import documents_of, read, write
from trainer import Corpus
from trainer.corpus.token_ids import encode
from trainer.runtime.workspace import workspace


def test_files_and_standard_input_are_read_together(monkeypatch):
    write(Path("a.txt.gz"), gzip.compress(b"The cat sat.\n"))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"A dog, ran\nFar!")))
    assert read(Corpus(["a.txt.gz", "-"])) == [["the", "cat", "sat"], ["a", "dog", "ran"], ["far"]]


def test_a_generator_may_give_texts_and_tokens():
    texts = iter(["The cat\nsat.", ["Red Apple", 7], np.array(["x", "y"]), np.str_("Dog")])
    assert read(Corpus.from_texts(texts)) == [["the", "cat", "sat"], ["Red Apple", "7"], ["x", "y"], ["dog"]]


def test_a_generator_is_read_on_the_callers_thread():
    database = sqlite3.connect(":memory:")
    rows = database.execute("VALUES ('a b'), ('c d')")
    assert read(Corpus.from_texts(text for (text,) in rows)) == [["a", "b"], ["c", "d"]]
    database.close()


@pytest.mark.parametrize("text", ["a \ud83d b", ["a", "\ud83d"]])
def test_half_a_character_is_named(text):
    with pytest.raises(FirthError, match=r"half a character: '\\ud83d"):
        read(Corpus.from_texts([text]))


def test_texts_can_be_read_from_remote_scratch(bucket):
    with workspace(2, None, scratch=str(bucket)) as work:
        encoded = encode(Corpus.from_texts(["a b", ["C"]]), work)
        assert documents_of(encoded) == [["a", "b"], ["C"]]
