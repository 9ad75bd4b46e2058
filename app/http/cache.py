"""Answers that a worker remembers, until a live version changes."""

from collections import OrderedDict

LARGEST = 16_384
TYPICAL = 700
"""The cache is bounded in bytes as well: this many for each answer that it may hold."""


class AnswerCache:
    def __init__(self, size: int) -> None:
        self._size, self._generation, self._bytes = size, 0, 0
        self._answers: OrderedDict[bytes, bytes] = OrderedDict()

    def get(self, generation: int, request: bytes) -> bytes | None:
        if generation != self._generation:
            self._answers, self._generation, self._bytes = OrderedDict(), generation, 0
        if answer := self._answers.get(request):
            self._answers.move_to_end(request)
        return answer

    def put(self, generation: int, request: bytes, answer: bytes) -> None:
        """`generation` is the one that was current when the request came."""
        if generation != self._generation or len(answer) > LARGEST or request in self._answers:
            return
        self._answers[request] = bytes(memoryview(answer))  # a copy, since orjson's own has room to spare
        self._bytes += len(request) + len(answer)
        while len(self._answers) > self._size or self._bytes > self._size * TYPICAL + LARGEST:
            self._bytes -= sum(map(len, self._answers.popitem(last=False)))
