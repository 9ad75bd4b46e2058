from dataclasses import replace

import numpy as np
import pytest

import firth
import trainer
from tests.support import random_model, units
from trainer import Word2Vec


def test_alignment_turns_vectors_and_state_but_no_cosine(corpus, store):
    settings = Word2Vec(dimensions=12, threads=1)
    store.publish("m", trainer.train(corpus, settings))
    target, model = store.load(), trainer.train(corpus, replace(settings, seed=2))
    aligned = trainer.align(model, target)
    fit = np.vecdot(units(aligned.vectors), units(target.vectors)).mean()
    assert aligned.manifest.alignment == {"target": "m@1", "words": 96, "fit": pytest.approx(fit, abs=1e-3)}
    assert fit > 0.95
    np.testing.assert_allclose(aligned.vectors @ aligned.vectors.T, model.vectors @ model.vectors.T, atol=1e-3)
    word, context, mean = aligned.training_state()
    np.testing.assert_allclose(word + context - mean, aligned.vectors, atol=1e-4)
    assert trainer.align(trainer.train(corpus, settings), target).vectors.tobytes() == target.vectors.tobytes()
    with pytest.raises(firth.FirthError, match="16 dimensions to the 12 of m@1"):
        trainer.align(random_model(), target)
