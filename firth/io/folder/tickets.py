"""A lock for a bucket, where no system frees the lock of a process that was killed.

A process holds the lock once it has written a ticket and sees no other. A ticket that stays too long is
removed by whoever is waiting. Its owner may only have been paused, so the timer protects nothing by itself:
a holder makes each change by copying a draft, which lies beside its ticket and is removed with it.
"""

import random
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from firth.errors import Unavailable
from firth.io.folder.base import Folder

TICKETS = ".tickets"
ABANDONED_SECONDS = 15
LOCK_SECONDS = 90
BACKOFF_SECONDS = 0.4
TOMBSTONE = b"(deleted)\n"
"""A file with this in it counts as missing. A copy can be made to fail once the lock is lost; a deletion cannot."""

Copy = Callable[[str, str], None]


@dataclass(frozen=True)
class _Lease:
    folder: Folder
    copy: Copy
    ticket: str

    def put(self, name: str, data: bytes) -> None:
        draft = f"{self.ticket}-{uuid.uuid4().hex}"
        self.folder.put(draft, data)
        # If the ticket is still there, the next holder will see this draft, and remove it before it starts.
        if self.folder.read(self.ticket) is not None:
            with suppress(FileNotFoundError):
                self.copy(draft, name)
                return
        raise Unavailable(f"This command was held up for so long that another took the lock of {self.folder}.")

    def remove(self, name: str) -> None:
        self.put(name, TOMBSTONE)


@contextmanager
def ticket_lock(folder: Folder, copy: Copy) -> Iterator[_Lease]:
    """Hold the folder's lock. `copy(source, target)` must fail if the source is gone."""
    token = _acquire(folder)
    try:
        yield _Lease(folder, copy, f"{TICKETS}/{token}")
    finally:
        _withdraw(folder, token)


def _acquire(folder: Folder) -> str:
    deadline = time.monotonic() + LOCK_SECONDS
    first_seen: dict[str, float] = {}
    while time.monotonic() < deadline:
        entries = folder.children(TICKETS)
        if not entries and (token := _try_alone(folder)):
            return token
        for entry in entries:
            if time.monotonic() - first_seen.setdefault(entry, time.monotonic()) > ABANDONED_SECONDS:
                folder.remove(f"{TICKETS}/{entry}")
        time.sleep(random.uniform(0, BACKOFF_SECONDS))
    raise Unavailable(f"Other commands have kept the lock of {folder} for {LOCK_SECONDS} seconds. Try again.")


def _try_alone(folder: Folder) -> str | None:
    """A new ticket, if it turns out to be the only one. Of two that are written at once, one sees the other."""
    token = uuid.uuid4().hex
    folder.put(f"{TICKETS}/{token}", b"ticket")
    if folder.children(TICKETS) == [token]:
        return token
    _withdraw(folder, token)
    return None


def _withdraw(folder: Folder, token: str) -> None:
    with suppress(Unavailable):  # what is left is removed by the next to come
        for entry in folder.children(TICKETS):
            if entry.startswith(token):
                folder.remove(f"{TICKETS}/{entry}")
