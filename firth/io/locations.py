"""Paths and URLs: their filesystems, their names in messages, and their failures."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import fsspec

from firth.errors import FirthError, InvalidInput, Unavailable
from firth.lazy import import_extra

Location = str | os.PathLike[str]

_URL_IN_TEXT = re.compile(r"\b\w{1,20}://\S+")
_CHAIN_LINK = re.compile(r"::(?=\w+://)")


def is_url(location: Location) -> bool:
    """Whether a location has a scheme, as `s3://bucket/key` has."""
    return "://" in os.fspath(location)


def public_name(location: Location) -> str:
    """A path as it is, or a URL without its credentials, query and fragment."""
    if not is_url(location):
        return os.fspath(location)
    return "::".join(map(_public_url, _CHAIN_LINK.split(os.fspath(location))))


def _public_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        _ = parts.port  # an unescaped "/" or "?" in a password shows as a bad port
    except ValueError:
        return f"{url.partition('://')[0]}://…"
    if parts.scheme in ("s3", "file") and "@" not in parts.netloc:  # here "?" and "#" are part of the name
        return url
    host = parts.netloc.rpartition("@")[2]
    return f"{parts.scheme}://{host}{parts.path.partition(';')[0]}"


def without_secrets(text: object) -> str:
    """A library's message, with every URL in it cut to its public name."""
    return _URL_IN_TEXT.sub(lambda url: public_name(url[0]), str(text))


def filesystem(location: Location, attempts: int = 5) -> tuple[Any, str]:
    """The filesystem of a path or URL, and the path on it. S3 gets `attempts` tries of a few seconds each."""
    if not is_url(location):
        return fsspec.filesystem("file"), Path(location).expanduser().absolute().as_posix()
    url = os.fspath(location)
    try:
        return _s3(url, attempts) if url.startswith("s3://") else fsspec.core.url_to_fs(url)
    except FirthError:
        raise
    except (ImportError, ValueError) as error:
        raise Unavailable(f"Cannot open {public_name(url)} ({without_secrets(error)}).") from None


def _s3(url: str, attempts: int) -> tuple[Any, str]:
    path = url.removeprefix("s3://").rstrip("/")
    if re.search("[@:]", path.partition("/")[0]):
        raise InvalidInput("Put S3 credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, not the URL.")
    retries = {"mode": "standard", "total_max_attempts": attempts}
    s3 = import_extra("s3fs", "s3").S3FileSystem(
        use_listings_cache=False,
        config_kwargs={"connect_timeout": 2, "read_timeout": 8, "retries": retries},
    )
    s3.retries = min(attempts, 2)  # s3fs's own, which also cover a reply that is cut short
    return s3, path


def is_storage_error(error: BaseException) -> bool:
    """Whether a filesystem failed. The classes differ from one to the next."""
    return isinstance(error, OSError) or type(error).__module__.startswith(("boto", "aio", "fsspec"))


@contextmanager
def storage_errors(location: Location) -> Iterator[None]:
    """Report a filesystem's failures as `Unavailable`. A missing file is left for the caller to explain."""
    try:
        yield
    except FileNotFoundError:
        raise
    except Exception as error:
        if not is_storage_error(error):
            raise
        cause = without_secrets(getattr(error, "strerror", None) or str(error) or type(error).__name__)
        hint = " Check the credentials." if isinstance(error, PermissionError) and is_url(location) else ""
        raise Unavailable(f"Cannot use {public_name(location)} ({cause.rstrip('.')}).{hint}") from None
