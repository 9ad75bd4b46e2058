from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from trainer import Corpus
from trainer.corpus import stream
from trainer.corpus.passages import count_passages
from trainer.corpus.token_ids import encode
from trainer.runtime.workspace import workspace

documents = st.lists(st.lists(st.sampled_from("abcde"), max_size=14), max_size=6).map(lambda d: [*d, list("abcde")])


@given(documents, st.sampled_from([(0, 3), (0, 7), (4, 1 << 22)]))
def test_a_row_for_each_document_or_passage(monkeypatch, texts, sizes):
    passage, chunk = sizes
    monkeypatch.setattr(stream, "CHUNK", chunk)
    with workspace(2, None) as work:
        corpus = encode(Corpus.from_texts(texts), work).with_words(work, list("abcde"))
        shards = [shard.load() for shard in count_passages(corpus, work, passage)]
    rows = [
        {"abcde"[columns[at]]: values[at] for at in range(ends[row], ends[row + 1])}
        for ends, columns, values in shards
        for row in range(len(ends) - 1)
    ]
    assert rows == [Counter(text[i:][: passage or 99]) for text in texts for i in range(0, len(text), passage or 99)]
