"""Downloading public files, within bounds, with progress and without leaving their site."""

import io
import json
import os
import time
from contextlib import closing
from http import HTTPStatus
from typing import Any
from urllib.parse import urljoin, urlsplit

from botocore.awsrequest import AWSRequest
from botocore.httpsession import URLLib3Session
from botocore.response import StreamingBody
from botocore.utils import get_environ_proxies

from hostplan.cloud.session import CONNECT_TIMEOUT_S, READ_TIMEOUT_S, explained
from hostplan.errors import HostplanError, Progress
from hostplan.reading.documents import MEGABYTE

CHUNK_BYTES = 256 * 1024
MOST_REQUESTS = 500
_PORTS = {"http": 80, "https": 443}
_BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_ATTEMPTS = 4
_USUAL_WAIT_S, _LONGEST_WAIT_S = 5, 60
_TICKS_A_SECOND = 5


def http_client(url: str) -> URLLib3Session:
    """botocore's own client trusts the same certificates as boto3, and follows no redirect."""
    return URLLib3Session(
        verify=os.environ.get("AWS_CA_BUNDLE") or True,
        proxies=get_environ_proxies(url),
        timeout=(CONNECT_TIMEOUT_S, READ_TIMEOUT_S),
    )


class Download(io.RawIOBase):
    """A reply's body, which reports progress and raises if it ends early."""

    def __init__(self, reply: Any, activity: str, progress: Progress) -> None:
        length = reply.headers.get("Content-Length", "")
        self.size = int(length) if length.isdecimal() else 0
        self._body = StreamingBody(reply.raw, self.size or None)
        self._host = urlsplit(reply.url).hostname or ""
        self._activity, self._progress, self._received = activity, progress, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        share = self._received / self.size if self.size else None
        self._progress(f"{self._activity} ({self._received // MEGABYTE} MB)", share)
        with explained(host=self._host):
            data = self._body.read(min(len(buffer), CHUNK_BYTES))
        buffer[: len(data)] = data
        self._received += len(data)
        return len(data)

    def close(self) -> None:
        self._body.close()
        super().close()


class Site:
    """One feed's server. The bounds hold for all of a refresh's requests together."""

    def __init__(self, address: str, progress: Progress, megabytes: int) -> None:
        self.address = address.rstrip("/")
        self._origin = _origin(address)
        if self._origin is None:
            raise HostplanError(
                f"“{address}” is not a web address. Correct the environment variable that sets it."
            )
        self._host = self._origin[1]
        self._progress, self._megabytes = progress, megabytes
        self._requests = self._received = 0
        self._http = http_client(address)

    def close(self) -> None:
        self._http.close()

    def linked(self, link: str) -> str:
        """The address of a link that a reply gave, which must stay on this site."""
        if _origin(link, self.address) != self._origin:
            raise HostplanError(
                f"{self._host} points to another site for more prices, and Hostplan does not "
                "follow it. If you use a mirror, make its links point to itself."
            )
        return urljoin(self.address, link)

    def read(self, url: str, activity: str) -> bytes:
        self._requests += 1
        if self._requests > MOST_REQUESTS:
            raise self._endless(f"{MOST_REQUESTS} pages")
        body = io.BytesIO()
        with Download(self._reply(url, activity), activity, self._progress) as download:
            while chunk := download.read(CHUNK_BYTES):
                self._received += body.write(chunk)
                if self._received > self._megabytes * MEGABYTE:
                    raise self._endless(f"{self._megabytes} MB")
        return body.getvalue()

    def page(self, url: str, activity: str, key: str, kind: type = list) -> dict[str, Any]:
        """A JSON object that has a value of this kind under `key`."""
        body = self.read(url, activity)
        try:
            page = json.loads(body)
        except (ValueError, RecursionError) as error:
            raise not_prices(url) from error
        if not (isinstance(page, dict) and isinstance(page.get(key), kind)):
            raise not_prices(url)
        return page

    def _reply(self, url: str, activity: str) -> Any:
        request = AWSRequest("GET", url, {"User-Agent": "Hostplan"}, stream_output=True)
        for attempt in range(1, _ATTEMPTS + 1):
            self._progress(activity, None)
            with explained(host=self._host):
                reply = self._http.send(request.prepare())
            if reply.status_code == HTTPStatus.OK:
                return reply
            reply.raw.close()
            if reply.status_code not in _BUSY or attempt == _ATTEMPTS:
                break
            self._wait(reply.headers.get("Retry-After", ""))
        raise HostplanError(
            f"{url.partition('?')[0]} answered with status {reply.status_code}. Check your proxy "
            "and any region that you gave, or try again later."
        )

    def _wait(self, asked: str) -> None:
        """In short steps, as Cancel takes effect only when progress is reported."""
        seconds = min(int(asked) if asked.isdecimal() else _USUAL_WAIT_S, _LONGEST_WAIT_S)
        for _ in range(seconds * _TICKS_A_SECOND):
            self._progress(f"Waiting, as {self._host} is busy", None)
            time.sleep(1 / _TICKS_A_SECOND)

    def _endless(self, bound: str) -> HostplanError:
        return HostplanError(
            f"{self._host} sent more than {bound}, which is too much for a price list. "
            "Try again later."
        )


def open_site(address: str, progress: Progress, megabytes: int = 300) -> "closing[Site]":
    return closing(Site(address, progress, megabytes))


def not_prices(url: str) -> HostplanError:
    return HostplanError(
        f"What came from {url.partition('?')[0]} is not a price file in a known form. Check that "
        "no proxy or sign-in page stands in the way."
    )


def _origin(url: str, base: str = "") -> tuple[str, str, int] | None:
    """Azure's links spell out the usual port, so addresses cannot be compared as text."""
    try:
        parts = urlsplit(urljoin(base, url))
        port = parts.port or _PORTS.get(parts.scheme)
    except ValueError:
        return None
    if parts.scheme not in _PORTS or not parts.hostname or not port or "\\" in parts.netloc:
        return None
    return parts.scheme, parts.hostname, port
