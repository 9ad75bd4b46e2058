import asyncio

import firth
from app.serving.batcher import Batcher
from firth.errors import InvalidInput
from firth.search.options import SearchOptions
from tests.support import random_model


def asked_together(model, asked):
    async def ask():
        batcher = Batcher()
        waiting = [batcher.neighbors(model, word, SearchOptions(k=k)) for word, k in asked]
        return await asyncio.gather(*waiting, return_exceptions=True)

    return asyncio.run(ask())


def test_words_that_arrive_together_share_a_search_and_get_their_own_answers(monkeypatch):
    model = random_model()
    searched = []
    search = firth.Model.neighbors_of

    def recorded(self, words, **options):
        searched.append((options["k"], words))
        return search(self, words, **options)

    monkeypatch.setattr(firth.Model, "neighbors_of", recorded)
    *found, unknown = asked_together(model, [("w1", 2), ("w2", 3), ("w3", 2), ("nothing", 2)])

    assert sorted(searched) == [(2, ["w1", "w3", "nothing"]), (3, ["w2"])]
    assert found == [model.neighbors("w1", 2), model.neighbors("w2", 3), model.neighbors("w3", 2)]
    assert unknown is None


def test_a_failed_search_fails_only_its_own_batch():
    model = random_model()
    failed, found = asked_together(model, [(5.5, 2), ("w2", 3)])
    assert isinstance(failed, InvalidInput)
    assert found == model.neighbors("w2", 3)
