import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import firth
import trainer
from firth import FirthError
from tests import teachers
from tests.support import ROOT, run, units, write
from tests.teachers import MEANINGS, WORDS, onnx_folder
from trainer.refining.teacher.loading import load_teacher

TEXTS = [" ".join(WORDS[:size]) for size in (5, 1, 3, 5, 2)]


def vectors_of(given, texts=TEXTS):
    return load_teacher(given, threads=2).read(texts, "Reading", lambda progress: None)


@pytest.mark.parametrize(
    ("configs", "pool"),
    [
        ({}, lambda states: states.mean(axis=0)),
        (
            {"1_Pooling/config.json": {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}},
            lambda s: s[0],
        ),
        ({"1_Pooling/config.json": {"pooling_mode_max_tokens": True}}, lambda states: states.max(axis=0)),
        ({"1_Pooling/config.json": {"pooling_mode": "lasttoken"}}, lambda states: states[-1]),
        ({"sentence_bert_config.json": {"max_seq_length": 2}}, lambda states: states[:2].mean(axis=0)),
        ({"tokenizer_config.json": {"model_max_length": 1e30}}, lambda states: states.mean(axis=0)),
    ],
)
def test_a_folder_is_read_with_its_own_pooling_and_limit(configs, pool):
    expected = units([pool(MEANINGS[: len(text.split())]) for text in TEXTS])
    np.testing.assert_allclose(vectors_of(onnx_folder(Path("encoder"), **configs)), expected, atol=1e-5)


def test_the_quantised_file_is_preferred_and_no_code_is_run():
    folder = onnx_folder(Path("encoder"), **{"config.json": {"auto_map": {"AutoModel": "modeling.Model"}}})
    onnx_folder(folder, "onnx/model_quantized.onnx", table=-MEANINGS)
    write(folder / "modeling.py", "raise SystemExit")
    write(folder / "README.md", "---\ntags:\n- onnx\nlicense: mit\n---\n")
    loaded = load_teacher(str(folder.resolve()), threads=1)
    assert (loaded.name, loaded.details["licence"]) == ("encoder", "mit")
    np.testing.assert_allclose(vectors_of("encoder", [WORDS[3]]), -units(MEANINGS[3:4]), atol=1e-5)


def test_the_runtime_makes_no_device_id(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    onnx_folder(Path("encoder"))
    program = "from trainer.refining.teacher.loading import load_teacher; load_teacher('encoder', 1)"
    env = {"HOME": str(home), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    subprocess.run([sys.executable, "-c", program], env=env, check=True)
    assert list(home.iterdir()) == []


def damaged(file, content=None):
    path = onnx_folder(Path("folder/encoder")) / file
    path.unlink() if content is None else write(path, content)
    return "folder/encoder"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: damaged("onnx/model.onnx"), "no ONNX file.*Xenova/all-MiniLM-L6-v2.*pass a function"),
        (lambda: damaged("onnx/model.onnx", "version 1\noid sha256"), r"Cannot use the onnx/model\.onnx.*Fetch it"),
        (lambda: damaged("tokenizer.json"), r"has no tokenizer\.json"),
        (lambda: damaged("tokenizer.json", "{"), r"damaged tokenizer\.json"),
        (lambda: onnx_folder(Path("e"), output="logits"), "not a sentence encoder"),
        (lambda: onnx_folder(Path("e")) / "onnx/model.onnx", "Name the folder"),
        (lambda: str(write(Path("glove.txt"), "a 1 2")), r"firth import glove\.txt"),
        (lambda: "glove", "A teacher is a Hugging Face repository"),
        (lambda: "/no/such/folder", "not a folder, a repository or a model"),
        (lambda: 5, "teacher must be"),
        (lambda: lambda texts: np.full((len(texts), 4), np.nan), "not finite for 'water'.*choose another"),
        (lambda: lambda texts: np.ones(4), r"shape \(4,\) for 2 texts"),
        (lambda: lambda texts: [["a"]] * len(texts), "real numbers"),
    ],
)
def test_a_teacher_that_cannot_work_is_named_before_the_corpus_is_read(make, message):
    with pytest.raises(FirthError, match=message):
        trainer.train("no-such-corpus.txt", teacher=make())


def test_a_bad_vector_for_one_word_is_named_before_training():
    def faulty(texts):
        return np.where(np.isin(texts, WORDS[7])[:, None], np.inf, teachers.teacher(texts))

    stages = []
    with pytest.raises(FirthError, match=f"not finite for '{WORDS[7]}'"):
        trainer.train(trainer.Corpus.from_texts(teachers.lines()), teacher=faulty, progress=stages.append)
    assert "Training" not in {progress.stage for progress in stages}


@pytest.mark.parametrize("module", ["onnxruntime", "tokenizers", "huggingface_hub"])
def test_a_missing_extra_is_named(module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(FirthError, match=r"pip install '\.\[teacher\]'"):
        trainer.train("corpus.txt", teacher="some/encoder")


def test_tokens_need_a_teacher():
    with pytest.raises(FirthError, match="--teacher-tokens needs --teacher"):
        trainer.train("corpus.txt", teacher_tokens=5)


def test_no_network_is_named():
    closed = {"HF_ENDPOINT": "http://127.0.0.1:9", "HF_HOME": "empty", "NO_PROXY": "127.0.0.1"}
    done = run("train", "word2vec", "corpus.txt", "--name", "m", "--teacher", "some/encoder", env=closed, status=1)
    assert "Cannot fetch the teacher some/encoder" in done.stderr
    assert "--teacher FOLDER" in done.stderr


def test_the_real_encoder_teaches_english():
    """The one test that needs the network, the first time that it runs."""
    pairs = [("car", "automobile"), ("doctor", "physician"), ("ocean", "sea"), ("buy", "purchase"), ("tiny", "small")]
    lists = [" ".join(words) for words in zip(*pairs, strict=True)] * 2
    write(Path("corpus.txt"), "\n".join([(ROOT / "LICENSE").read_text("utf-8"), *lists]))
    command = ["train", "word2vec", "corpus.txt", "--name", "m", "--teacher", "Xenova/all-MiniLM-L6-v2"]
    run(*command)
    model = firth.load("m")
    assert [model.neighbors(word, 1)[0].word for word, _ in pairs] == [synonym for _, synonym in pairs]
    record = json.loads(Path("artifacts/m/1/manifest.json").read_text())["teacher"]
    assert record.items() >= {"licence": "apache-2.0", "file": "onnx/model_quantized.onnx", "trust": 1}.items()
    assert len(record["revision"]) == 40
    run(*command, "--teacher-tokens", 0, env={"HF_ENDPOINT": "http://127.0.0.1:9", "NO_PROXY": "127.0.0.1"})
