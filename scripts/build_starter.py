"""Rebuild the packaged starter model: python scripts/build_starter.py DATA

DATA is laid out as docs/performance.md describes.
"""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

import firth
import trainer
from firth.store.store import STARTER

WORDS = 31_500  # as many as fit in 8 MB beside the index
CREDIT = "Trained on 20,985 English Wikipedia articles (2015), written by Wikipedia's contributors. CC BY-SA 3.0."

data = Path(sys.argv[1])
full = trainer.train(sorted(data.glob("wikipedia/part*.txt.zst")), trainer.Word2Vec(epochs=15))
model = full.replace(
    words=full.words[:WORDS], vectors=full.vectors[:WORDS], counts=full.counts[:WORDS], training_state=None
)
scores = trainer.evaluate(
    model,
    analogy=data / "analogy/questions-words.txt",
    similarity=[data / "similarity/wordsim353.tsv", data / "similarity/men.tsv"],
)
model = model.replace(manifest=replace(model.manifest, credit=CREDIT, scores=[score.record() for score in scores]))
shutil.rmtree(STARTER / "starter", ignore_errors=True)
firth.Store(STARTER).publish("starter", model, dtype="float16")
shutil.rmtree(STARTER / "starter/claims")
