"""A made-up language, and teachers that know it, so that no network is needed."""

import json
import zlib
from string import ascii_lowercase

import numpy as np

from tests.support import write

TOPICS = 20
SIZE = 20
_random = np.random.default_rng(0)
WORDS = np.array(["".join(letters) for letters in _random.choice(list(ascii_lowercase), (TOPICS * SIZE, 8))])
"""Word i is of topic i // SIZE. Words 2i and 2i + 1 are synonyms, which only a teacher can know."""
_ROW = {word: row for row, word in enumerate(WORDS)}
_ROWS = np.arange(len(WORDS))
MEANINGS = (
    _random.normal(size=(TOPICS, 48))[_ROWS // SIZE]
    + _random.normal(size=(len(WORDS) // 2, 48))[_ROWS // 2]
    + 0.3 * _random.normal(size=(len(WORDS), 48))
)
_STRANGE = 1.5 * _random.normal(size=48)


def lines(count=3000, length=12, renamed=None, seed=0):
    """Lines that each draw on one topic."""
    random = np.random.default_rng(seed)
    words = np.array([(renamed or {}).get(word, word) for word in WORDS])
    topics = random.integers(TOPICS, size=count)
    return [" ".join(words[topic * SIZE + random.integers(SIZE, size=length)]) for topic in topics]


def meaning(word):
    """As with a real encoder, all the words that it does not know look alike."""
    if word in _ROW:
        return MEANINGS[_ROW[word]]
    return _STRANGE + np.random.default_rng(zlib.crc32(word.encode())).normal(size=48)


def teacher(texts):
    return [np.mean([meaning(word) for word in text.split()], axis=0) for text in texts]


def synonym_share(model):
    """How often a word's nearest is its synonym."""
    known = [word for word in WORDS.tolist() if word in model]
    nearest = [near[0].word for near in model.neighbors_of(known, 1)]
    return np.mean([other == WORDS[_ROW[word] ^ 1] for word, other in zip(known, nearest, strict=True)])


def onnx_folder(folder, file="onnx/model.onnx", table=MEANINGS, output="last_hidden_state", **configs):
    """An encoder's repository, in which a token's state is its row of `table`."""
    import onnx
    from onnx import TensorProto, helper, numpy_helper

    rows = np.vstack([table, np.ones(table.shape[1])]).astype(np.float32)
    names = ("input_ids", "attention_mask", "token_type_ids")
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], [output])],
        "encoder",
        [helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"]) for name in names],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, ["texts", "tokens", table.shape[1]])],
        [numpy_helper.from_array(rows, "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 13)])
    write(folder / file, model.SerializeToString())
    words = {"type": "WordLevel", "vocab": {**{str(word): row for word, row in _ROW.items()}, "?": len(WORDS)}}
    tokenizer = {"version": "1.0", "pre_tokenizer": {"type": "WhitespaceSplit"}, "model": words | {"unk_token": "?"}}
    for name, content in {"tokenizer.json": tokenizer, **configs}.items():
        write(folder / name, json.dumps(content))
    return folder
