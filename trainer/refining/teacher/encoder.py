"""A sentence encoder in ONNX Runtime, with its repository's own pooling and length limit."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np

from firth.arrays import Floats, Ints, spans
from firth.errors import BadFile
from firth.lazy import import_extra
from trainer.refining.teacher.repository import TOKENIZER, Repository, import_runtime

TOKENS_AT_ONCE = 256
"""Larger batches are no faster on a CPU."""
LONGEST = 512
"""The most tokens of a text, where the repository sets no lower limit."""

_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda states: states[:, 0],
    "lasttoken": lambda states: states[:, -1],
    "max": lambda states: states.max(axis=1),
    "weightedmean": lambda states: np.average(states, axis=1, weights=np.arange(states.shape[1]) + 1),
    "mean": lambda states: states.mean(axis=1),
}
_INPUTS: dict[str, Callable[[Ints], Ints]] = {
    "input_ids": np.asarray,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.indices(ids.shape)[1],
}


class OnnxEncoder:
    """From texts to vectors. A batch holds texts of one length, so no time goes on padding."""

    def __init__(self, files: Repository, threads: int) -> None:
        runtime = import_runtime()
        self._name = files.name
        self._threads = threads
        self._tokenizer = _tokenizer(files)
        self._pool_tokens = _pooling(files)

        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # a batch for each thread is faster than all threads on one batch
        options.log_severity_level = 4
        with _blaming(files.name, files.onnx_name):
            path = str(files.folder / files.onnx_name)
            self._session = runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self._input_types = {each.name: _integer_type(each.type) for each in self._session.get_inputs()}
        self._output = self._choose_output()

    def __call__(self, texts: list[str]) -> Floats:
        ids = [encoding.ids for encoding in self._tokenizer.encode_batch(texts)]
        batches = _batches(ids)
        inputs = (np.array([ids[row] for row in rows], np.int64) for rows in batches)
        pool = ThreadPoolExecutor(self._threads)
        try:
            vectors = np.concatenate(list(pool.map(self._run, inputs)))
        finally:
            pool.shutdown(cancel_futures=True)
        return vectors[np.argsort(np.concatenate(batches))]

    def _choose_output(self) -> str:
        outputs = [each.name for each in self._session.get_outputs()]
        if outputs == ["logits"] or not self._input_types.keys() <= _INPUTS.keys():
            raise BadFile(
                f"The teacher {self._name} is not a sentence encoder: it takes {', '.join(self._input_types)}, and "
                f"gives {', '.join(outputs)}. Choose a model for sentence similarity or feature extraction."
            )
        return "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def _run(self, ids: Ints) -> Floats:
        feed: dict[str, Ints] = {name: _INPUTS[name](ids).astype(kind) for name, kind in self._input_types.items()}
        with _blaming(self._name, "ONNX file"):
            [output] = self._session.run([self._output], feed)
        return self._pool_tokens(output) if output.ndim == 3 else output


def _batches(ids: list[list[int]]) -> list[list[int]]:
    """The places of the texts, in groups of equal length."""
    by_length = defaultdict(list)
    for row, each in enumerate(ids):
        by_length[len(each)].append(row)
    return [
        rows[span] for length, rows in by_length.items() for span in spans(len(rows), TOKENS_AT_ONCE // max(length, 1))
    ]


def _tokenizer(files: Repository) -> Any:
    tokenizers = import_extra("tokenizers", "teacher")
    definition = files.config(TOKENIZER)
    if not definition:
        raise BadFile(f"The teacher {files.name} has no {TOKENIZER}. Save its tokenizer there, or choose another.")
    truncation = {"max_length": _length_limit(files), "direction": "Right", "strategy": "LongestFirst", "stride": 0}
    with _blaming(files.name, TOKENIZER):
        tokenizer = tokenizers.Tokenizer.from_str(json.dumps(definition | {"truncation": truncation, "padding": None}))
        # tokenizers 1 adds this step. 0.x must work too, since transformers installs it.
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _length_limit(files: Repository) -> int:
    limits = [
        files.config("sentence_bert_config.json").get("max_seq_length"),
        files.config("tokenizer_config.json").get("model_max_length"),
        files.config("config.json").get("max_position_embeddings"),
        LONGEST,
    ]
    return int(min(filter(None, limits)))


def _pooling(files: Repository) -> Callable[[Floats], Floats]:
    """As sentence-transformers records it: `"pooling_mode": "cls"`, or `"pooling_mode_cls_token": true`."""
    config = files.config("1_Pooling/config.json")
    modes = [name.split("_")[2] for name, value in config.items() if name.startswith("pooling_mode_") and value]
    modes.append(config.get("pooling_mode", "mean"))
    return next((pool for mode, pool in _POOLINGS.items() if mode in modes), _POOLINGS["mean"])


def _integer_type(onnx_type: str) -> type:
    return np.int32 if onnx_type == "tensor(int32)" else np.int64


@contextmanager
def _blaming(teacher: str, file: str) -> Iterator[None]:
    """Neither library has a base class for its errors."""
    try:
        yield
    except Exception as error:
        cause = str(error).partition("\n")[0][:300]
        raise BadFile(f"Cannot use the {file} of the teacher {teacher} ({cause}). Fetch it again.") from None
