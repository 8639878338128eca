"""One attempt at the rest of a file over HTTP, with the system's certificates and proxies."""

import math
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from email.utils import parsedate_to_datetime
from functools import partial
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import TypeVar
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPSHandler, Request, build_opener, getproxies, proxy_bypass

import truststore

from tagstudio.version import __version__

T = TypeVar("T")

TIMEOUT_S = 45.0
USER_AGENT = f"TagStudio/{__version__} (audio tagging; a download that its user asked for)"

_PASSING_STATUSES = (408, 425, 429, 500, 502, 503, 504)
_CHECK_CONNECTION = "Check the connection and try again"


class TransferError(Exception):
    """`passing` says that another attempt may do better, after at least `wait_s`."""

    def __init__(
        self, cause: str, remedy: str, *, passing: bool = False, wait_s: float = 0
    ) -> None:
        super().__init__(cause)
        self.cause, self.remedy, self.passing, self.wait_s = cause, remedy, passing, wait_s


def receive(
    url: str, path: Path, limit_bytes: int, check: Callable[[], None]
) -> Iterator[tuple[int, int]]:
    """Add to `path`, and yield its size and the whole file's, which is zero if not stated."""
    host, done = urlsplit(url).hostname or "", path.stat().st_size
    headers = {"User-Agent": USER_AGENT} | ({"Range": f"bytes={done}-"} if done else {})
    opener = build_opener(HTTPSHandler(context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)))
    try:
        response: HTTPResponse = _awaited(
            partial(opener.open, Request(url, headers=headers), timeout=TIMEOUT_S), check
        )
    except HTTPError as error:
        error.close()
        if done and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        raise _refusal(host, error) from error
    except (OSError, HTTPException) as error:
        raise _no_answer(url, error.reason if isinstance(error, URLError) else error) from error
    if response.headers.get_content_type() == "text/html":
        response.close()
        cause = f"A web page came in place of the file from {host}"
        raise TransferError(cause, "If this network needs a sign-in, do that in a browser")
    done *= response.status == HTTPStatus.PARTIAL_CONTENT
    total = done + response.length if response.length else 0
    with path.open("ab" if done else "wb") as file:
        while block := _next_block(response, host, check):
            done += file.write(block)
            if max(done, total) > limit_bytes:
                response.close()
                file.truncate(0)
                raise TransferError(f"{host} sends a far larger file than expected", "Try later")
            yield done, total


def _next_block(response: HTTPResponse, host: str, check: Callable[[], None]) -> bytes:
    try:
        block = _awaited(partial(response.read1, 1 << 20), check)
        if not block and response.length:
            raise ConnectionResetError
    except (OSError, HTTPException) as error:
        response.close()
        how = "stalled" if isinstance(error, TimeoutError) else "was cut off"
        cause = f"The download from {host} {how}"
        raise TransferError(cause, _CHECK_CONNECTION, passing=True) from error
    return block


def _awaited(call: Callable[[], T], check: Callable[[], None]) -> T:
    """A socket cannot be interrupted on every system, so Cancel leaves it to a thread."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(call())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name="tagstudio-download", daemon=True).start()
    while not wait([result], 0.1).done:
        check()
    return result.result()


def _refusal(host: str, error: HTTPError) -> TransferError:
    if error.code == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return _proxy_wants_password()
    wait_s = _wait_s(error.headers.get("Retry-After", ""))
    remedy = f"Try again in {math.ceil(wait_s / 60)} min" if wait_s else "Try again later"
    meanings = {403: "access refused", 404: "the file is not there", 429: "too many requests"}
    meaning = meanings.get(error.code, "a fault of the server" if error.code >= 500 else "refused")
    cause = f"{host} answered {error.code} ({meaning})"
    return TransferError(cause, remedy, passing=error.code in _PASSING_STATUSES, wait_s=wait_s)


def _wait_s(retry_after: str) -> float:
    """The header holds seconds or a date."""
    try:
        if retry_after.isdecimal():
            return int(retry_after[:9])
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except ValueError:
        return 0


def _no_answer(url: str, reason: object) -> TransferError:
    address = urlsplit(url)
    host = address.hostname or ""
    if isinstance(reason, ssl.SSLCertVerificationError):
        detail = getattr(reason, "verify_message", "") or reason
        return TransferError(
            f"This computer does not trust the certificate of {host} ({detail})",
            "Check the computer's date. If this network inspects traffic, install its certificate",
        )
    if "Tunnel connection failed: 407" in str(reason):
        return _proxy_wants_password()
    if isinstance(reason, ssl.SSLError):
        cause = f"No secure connection to {host} could be made ({reason.reason})"
        return TransferError(cause, _CHECK_CONNECTION, passing=True)
    if address.scheme in getproxies() and not proxy_bypass(address.netloc):
        host += " through the system's proxy"
    if isinstance(reason, socket.gaierror):
        cause = f"{host} cannot be reached, as its name was not found"
    elif isinstance(reason, TimeoutError):
        cause = f"{host} did not answer in {TIMEOUT_S:g} s"
    else:
        cause = f"{host} cannot be reached ({getattr(reason, 'strerror', None) or reason})"
    return TransferError(cause, _CHECK_CONNECTION, passing=True)


def _proxy_wants_password() -> TransferError:
    return TransferError(
        "The proxy wants a name and a password",
        "Set HTTPS_PROXY to http://NAME:PASSWORD@PROXY:PORT",
    )
