"""A folder in a bucket, or on any other fsspec filesystem.

fsspec's `rm`, `get`, `put` and `cat` take their paths as patterns, so only the calls for one file are used.
"""

import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import fsspec
import tenacity

from firth.errors import Unavailable
from firth.io.folder.base import Folder, Lease, Result
from firth.io.folder.tickets import TOMBSTONE, ticket_lock
from firth.io.locations import Location, filesystem, is_storage_error, storage_errors

UPLOAD_SECONDS = 10
SLOWEST_UPLOAD = 100_000
"""Bytes a second. An upload that takes `UPLOAD_SECONDS` longer than it would at this rate has stalled."""


def _may_pass(error: BaseException) -> bool:
    lasting = isinstance(error, FileNotFoundError | PermissionError) or "Credentials" in type(error).__name__
    return is_storage_error(error) and not lasting


_retrying = tenacity.Retrying(
    retry=tenacity.retry_if_exception(_may_pass),
    wait=tenacity.wait_exponential(0.1, max=2) + tenacity.wait_random(0, 0.1),
    stop=tenacity.stop_after_attempt(8) | (tenacity.stop_after_delay(30) & tenacity.stop_after_attempt(3)),
    reraise=True,
)


def _upload(send: Callable[..., object], size: int, *arguments: Any, **options: Any) -> None:
    """The client's own time-out starts only once a request is sent, so an upload needs another."""
    seconds = UPLOAD_SECONDS + size // SLOWEST_UPLOAD
    try:
        send(*arguments, timeout=seconds, **options)
    except fsspec.FSTimeoutError:
        raise TimeoutError(f"an upload of {size:,} bytes did not end within {seconds} seconds") from None


class RemoteFolder(Folder):
    """See `Folder` for what each method does. Every request is safe to repeat."""

    is_local = False

    def __init__(self, location: Location, patient: bool) -> None:
        self._fs, root = filesystem(location, attempts=1)
        self._patient = patient
        super().__init__(location, root)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.location, self._patient)

    def url(self, name: str) -> str:
        return self._fs.unstrip_protocol(self.path(name))

    def children(self, name: str = "") -> list[str]:
        with suppress(FileNotFoundError):
            paths = self._request(self._fs.ls, self.path(name), detail=False)
            inside = [path.rstrip("/") for path in paths if path.rstrip("/") != self.path(name).rstrip("/")]
            return sorted({path.rpartition("/")[2] for path in inside})
        return []

    def modified(self, name: str) -> float | None:
        with suppress(FileNotFoundError):
            return self._request(self._fs.modified, self.path(name)).timestamp()
        return None

    def read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            # With any concurrency, s3fs would first ask for the size.
            data = self._request(self._fs.cat_file, self.path(name), max_concurrency=1)
            return None if data == TOMBSTONE else data
        return None

    def read_into(self, name: str, offset: int, buffer: memoryview) -> bool:
        with suppress(FileNotFoundError):
            data = self._request(self._fs.cat_file, self.path(name), start=offset, end=offset + len(buffer))
            buffer[: len(data)] = data
            return len(data) == len(buffer)
        return False

    def scan(self, name: str, use: Callable[[BinaryIO], Result]) -> Result:
        def open_and_use() -> Result:
            with self._fs.open(self.path(name), "rb") as file:
                return use(file)

        return self._request(open_and_use)

    def download(self, name: str, target: Path) -> None:
        self._request(self._fs.get_file, self.path(name), str(target))

    @contextmanager
    def create(self, name: str, durable: bool = True) -> Iterator[BinaryIO]:
        """The file is uploaded once it is whole, so that a failed upload can be repeated."""
        with storage_errors(tempfile.gettempdir()), tempfile.TemporaryDirectory(prefix="firth-upload-") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                yield file
            self._request(_upload, self._fs.put_file, draft.stat().st_size, str(draft), self.path(name))

    def put(self, name: str, data: bytes) -> None:
        self._request(_upload, self._fs.pipe_file, len(data), self.path(name), data)

    def claim(self, name: str) -> bool:
        path = self.path(name)
        token = uuid.uuid4().hex.encode()

        def create() -> bool:
            try:
                _upload(self._fs.pipe_file, len(token), path, token, mode="create")
            except OSError as refusal:
                # The file tells a lost race from a lost reply. With no file, the request just failed.
                with suppress(FileNotFoundError):
                    return self._fs.cat_file(path) == token
                raise refusal
            return True

        return self._request(create)

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            for path in self._request(self._fs.find, self.path(name).rstrip("/")):
                self._request(self._delete, path)

    def lock(self) -> AbstractContextManager[Lease]:
        return ticket_lock(self, self._copy)

    def _copy(self, source: str, target: str) -> None:
        self._request(self._fs.cp_file, self.path(source), self.path(target))

    def _delete(self, path: str) -> None:
        try:
            with suppress(FileNotFoundError):
                self._fs.rm_file(path)
        except PermissionError:
            raise Unavailable(f"Cannot delete in {self}. Give these credentials s3:DeleteObject there.") from None

    def _request(self, call: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
        with storage_errors(self.location):
            return _retrying.copy()(call, *arguments, **options) if self._patient else call(*arguments, **options)
