"""Read an http(s) URL once, from start to end. No message repeats the URL or the server's own words."""

import base64
import http.client
import re
import string
import time
import urllib.request
from collections.abc import Iterator
from urllib.error import HTTPError, URLError
from urllib.parse import SplitResult, quote, unquote_to_bytes, urlsplit

from firth.errors import BadFile, InvalidInput, Unavailable
from firth.io.locations import public_name

DEADLINE = 30.0
"""The seconds that a server has to answer, and then to send each `LEAST` bytes."""
LEAST = 4096
_UNPACKED_BY_CONTENT = ("identity", "gzip", "x-gzip", "zstd")
"""A body in one of these content encodings is just a compressed file, and is passed on as one."""


def is_web(location: str) -> bool:
    """Whether a location is an http or https URL."""
    return bool(re.match("https?://", location, re.IGNORECASE))


def download(url: str) -> Iterator[bytes]:
    """The body of one GET request."""
    name = public_name(url)
    try:
        with _get(url) as response:
            _check_encoding(response, name)
            while data := _read(response):
                yield data
            if response.length:
                raise http.client.IncompleteRead(b"")
    except HTTPError as error:
        error.close()
        raise _refusal(name, error.code) from None
    except (ValueError, http.client.InvalidURL):
        raise InvalidInput(f"{name} is not a valid URL. Percent-encode any / ? or # in a password.") from None
    except (OSError, http.client.HTTPException) as error:
        raise Unavailable(f"Cannot read {name} ({_cause(error)}).") from None


def _get(url: str) -> http.client.HTTPResponse:
    parts = urlsplit(url)
    target = parts._replace(
        netloc=parts.netloc.rpartition("@")[2],
        path=quote(parts.path, safe=string.punctuation),
        query=quote(parts.query, safe=string.punctuation),
    )
    request = urllib.request.Request(target.geturl(), headers={"User-Agent": "firth"})
    return urllib.request.build_opener(_Credentials(parts)).open(request, timeout=DEADLINE)


class _Credentials(urllib.request.BaseHandler):
    """Sends a URL's user and password to its own server, and to no other that it redirects to."""

    def __init__(self, url: SplitResult) -> None:
        self._url = url

    def http_request(self, request: urllib.request.Request) -> urllib.request.Request:
        if self._url.username is not None and _origin(urlsplit(request.full_url)) == _origin(self._url):
            secret = unquote_to_bytes(f"{self._url.username}:{self._url.password or ''}")
            request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(secret).decode()}")
        return request

    https_request = http_request


def _origin(url: SplitResult) -> tuple[object, ...]:
    return url.scheme, url.hostname, url.port


def _check_encoding(response: http.client.HTTPResponse, name: str) -> None:
    if (response.headers["Content-Encoding"] or "identity").strip().lower() not in _UNPACKED_BY_CONTENT:
        raise Unavailable(f"Cannot read {name} (its Content-Encoding is neither gzip nor zstd). Download it first.")


def _read(response: http.client.HTTPResponse) -> bytes:
    """`LEAST` bytes or more, or all that are left. The socket's own time-out would let a server drip for ever."""
    deadline = time.monotonic() + DEADLINE
    data = b""
    while len(data) < LEAST and (more := response.read1(1 << 20)):
        if time.monotonic() > deadline:
            raise TimeoutError
        data += more
    return data


def _refusal(name: str, status: int) -> BadFile | Unavailable:
    answer = f"the server answered {status} {http.client.responses.get(status, '')}".rstrip()
    if status in (404, 410):
        return BadFile(f"{name}: there is no such file ({answer}).")
    hint = " Check the credentials." if status in (401, 403) else ""
    return Unavailable(f"Cannot read {name} ({answer}).{hint}")


def _cause(error: object) -> str:
    if isinstance(error, URLError):
        return _cause(error.reason)
    if isinstance(error, TimeoutError):
        return f"timed out: the server sent next to nothing for {DEADLINE:g} seconds"
    if isinstance(error, http.client.IncompleteRead | ConnectionResetError):
        return "the reply was cut short"
    return getattr(error, "strerror", None) or "no HTTP server answered there"
