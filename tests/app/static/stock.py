"""The models that the browser is shown."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import firth
from firth.manifest import Manifest
from firth.text.tokenizer import Tokenizer
from tests.documents import ARTICLES, help_desk
from tests.support import ROOT, random_model

COLOURS = ["Black", "Blue", "Green", "Grey", "Pink", "Red", "Silver", "White"]
CASES = [f"Samsung Galaxy S24 Ultra Case {colour}" for colour in COLOURS]
GROCERIES = ["Organic Whole Milk", "Bag of Organic Bananas", "Молоко 3,2%", "Tea - Earl Grey", '12" Pizza', "Jam"]
PRODUCTS = [*CASES, *GROCERIES, "iPhone 15 Pro", "iPhone 15", "USB-C Cable"]
BAR_CODE = 2**60 + 1
LONG_NAME = "recommendations-for-the-autumn-catalogue-eu"
TEACHER = {"name": "Org/encoder", "revision": "751bff37182d3f1213fa05d7196b954e230abad9", "licence": "apache-2.0"}


def catalogue(seed=0):
    return random_model(words=PRODUCTS, seed=seed).replace(tokenizer=Tokenizer("whitespace"))


def stock(store):
    folder = Path(str(store)).parent
    prose = "a long road " * 40 + "and the end"
    long_article = {"_id": "long", "title": "Roads", "text": prose, "language": prose}
    store.publish("faq", help_desk([*ARTICLES, long_article], path=folder / "articles.jsonl"))
    trained = firth.load("cbow", ROOT / "tests/fixtures/format-1")
    store.publish("trained", trained)
    titles = {word: f"<b>Thing</b> {at}" for at, word in enumerate(trained.words)}
    store.publish("titled", trained.annotated(titles, {"title": titles.values(), "code": [BAR_CODE] * len(titles)}))
    store.publish("shop", catalogue())
    store.publish("draft", catalogue(1), promote=False)
    for seed in range(2):
        store.publish(LONG_NAME, catalogue(seed))
    store.promote(f"{LONG_NAME}@1")
    _taught_and_updated(store)


def _taught_and_updated(store):
    teacher = TEACHER | {"file": "onnx/model.onnx", "trust": 0.85, "tokens": 12000, "overruled": 7}
    manifest = Manifest("word2vec", {"architecture": "cbow"}, {"tokens": 5000}, teacher=teacher)
    model = random_model().replace(manifest=manifest, tokenizer=Tokenizer(keep_case=True), idf=np.ones(300, "f4"))
    store.publish("news", model)
    update = replace(manifest, corpus={"tokens": 40}, parent="news@1", update={"continued": False, "new_words": 3})
    store.publish("news", model.replace(manifest=update))
