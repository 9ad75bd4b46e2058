from app.http.cache import AnswerCache


def test_the_least_recently_used_answer_goes_first():
    cache = AnswerCache(2)
    for request in (b"a", b"b", b"a", b"c"):
        cache.get(0, request) or cache.put(0, request, request.upper())
    assert [cache.get(0, request) for request in (b"a", b"b", b"c")] == [b"A", None, b"C"]


def test_large_answers_count_for_more():
    cache = AnswerCache(100)
    for number in range(100):
        cache.put(0, b"%d" % number, bytes(10_000))
    assert sum(bool(cache.get(0, b"%d" % number)) for number in range(100)) == 8


def test_an_answer_from_before_a_swap_is_neither_given_nor_kept():
    cache = AnswerCache(9)
    cache.put(0, b"a", b"old")
    assert cache.get(1, b"a") is None
    cache.put(0, b"a", b"old, and slow")
    assert cache.get(1, b"a") is None
