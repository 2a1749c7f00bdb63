"""Byte ranges over HTTP, with retries. Only a plain "not found" counts as a file that is not there.

GDAL's /vsicurl/ does not retry the blocks that it requests together, and reports a lost one as damage.
"""

import re
import ssl
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from http.client import HTTPException

import certifi

from hexterra.errors import HexterraError

RETRY_WAITS_S = (0.5, 1.0, 2.0, 4.0)
TIMEOUT_S = 30.0


class DownloadError(HexterraError):
    """The network or the server failed."""


@dataclass(frozen=True, slots=True)
class Piece:
    """Part of a remote file, with the whole file's size and version."""

    data: bytes
    file_size: int
    version: str | None


def download_range(url: str, start: int, size: int) -> Piece | None:
    """`size` bytes from `start`, or as many as the file has. None if the server has no such file."""
    for wait_s in (*RETRY_WAITS_S, 0.0):
        try:
            return _request(url, start, size)
        except urllib.error.HTTPError as error:
            error.close()
            if error.code == HTTPStatus.NOT_FOUND:
                return None
            reason = f"HTTP {error.code}"
            if error.code < 500 and error.code not in (
                HTTPStatus.REQUEST_TIMEOUT,
                HTTPStatus.TOO_MANY_REQUESTS,
            ):
                break
        except (OSError, HTTPException) as error:
            reason = str(getattr(error, "reason", error))
        time.sleep(wait_s)
    raise DownloadError(f"Cannot download {url}: {reason}. Check the connection and the URL, and try again.")


@cache
def _tls_context() -> ssl.SSLContext:
    """Trust the system's authorities and certifi's. The Python from python.org has none on macOS."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _request(url: str, start: int, size: int) -> Piece:
    request = urllib.request.Request(url, headers={"Range": f"bytes={start}-{start + size - 1}"})
    with urllib.request.urlopen(request, timeout=TIMEOUT_S, context=_tls_context()) as response:
        sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
        if response.status != HTTPStatus.PARTIAL_CONTENT or sent is None or int(sent[1]) != start:
            raise DownloadError(f"The server of {url} does not honour Range requests. Use one that does.")
        expected = min(size, int(sent[2]) - start)
        data = response.read(max(expected, 0))
        if len(data) != expected:
            raise HTTPException(f"the reply ended after {len(data)} of {expected} bytes")
        return Piece(data, int(sent[2]), response.headers.get("ETag"))
