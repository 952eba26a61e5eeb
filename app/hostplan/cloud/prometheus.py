"""Range queries to a Prometheus or PMM server. Credentials go into one header and nowhere else."""

import base64
import re
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import unquote, urlencode, urlsplit

import msgspec
import numpy as np
from botocore.awsrequest import AWSRequest

from hostplan.cloud.session import explained
from hostplan.cloud.web import CHUNK_BYTES, Download, http_client
from hostplan.errors import HostplanError, Progress
from hostplan.reading.documents import MEGABYTE
from hostplan_models.arrays import Floats

_MOST_MEGABYTES = 200
_PMM_PATH = "/prometheus"
_PAGES = re.compile(r"/(graph|pmm-ui|query|targets|api/v1)(/.*)?$")
_FEWER = "Ask for fewer days, or narrow the servers by their labels."


class Login(NamedTuple):
    user: str = ""
    password: str = ""
    token: str = ""

    def __repr__(self) -> str:
        return "Login(…)"


class Series(NamedTuple):
    labels: dict[str, str]
    times: Floats
    values: Floats


class _Result(msgspec.Struct):
    metric: dict[str, str]
    values: list[tuple[float, str]] = []


class _Data(msgspec.Struct):
    result: list[_Result] = []


class _Reply(msgspec.Struct):
    status: str
    data: _Data | None = None
    error: str = ""
    warnings: list[str] = []


class _NoApi(HostplanError):
    """What answered is not the query API."""


class Prometheus:
    def __init__(self, address: str, login: Login) -> None:
        self._base, in_address = _split(address)
        self.name = urlsplit(self._base).netloc
        self.warnings: list[str] = []
        """What the server said of its answers, such as that they are partial."""
        user, password = login.user or in_address.user, login.password or in_address.password
        self._headers = {"User-Agent": "Hostplan"}
        self._secrets = [secret for secret in (password, login.token.strip()) if secret]
        if credentials := _authorization(Login(user, password, login.token.strip())):
            self._headers["Authorization"] = credentials
            self._secrets.insert(0, credentials.split()[1])
        self._http = http_client(self._base)

    def close(self) -> None:
        self._http.close()

    def find_api(self, progress: Progress) -> None:
        """PMM keeps the API under a path that the browser's address does not show."""
        parts = urlsplit(self._base)
        root = parts._replace(path=_PAGES.sub("", parts.path)).geturl()
        bases = list(dict.fromkeys((self._base, root, root + _PMM_PATH)))
        while True:
            self._base = bases.pop(0)
            try:
                self.query("vector(1)", range(1), progress)
            except _NoApi:
                if not bases:
                    raise
            else:
                return

    def query(self, expression: str, times: range, progress: Progress) -> list[Series]:
        """The finite points of each series at these times."""
        asked = {"query": expression, "start": times[0], "end": times[-1], "step": times.step}
        status, body = self._get(f"{self._base}/api/v1/query_range?{urlencode(asked)}", progress)
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise HostplanError(
                f"{self.name} refused access (status {status}). Give a user and password, or a "
                "token, that may run queries."
            )
        try:
            reply = msgspec.json.decode(body, type=_Reply)
            found = [_series(result) for result in (reply.data or _Data()).result]
        except (ValueError, msgspec.DecodeError) as error:
            raise _NoApi(
                f"{self.name} did not answer as Prometheus or PMM does (status {status}). Check "
                "the address, whether it needs https://, and that no sign-in page is in the way."
            ) from error
        if reply.status != "success":
            said = self._unrevealing(reply.error)
            remedy = "Check the labels." if status == HTTPStatus.BAD_REQUEST else _FEWER
            raise HostplanError(f"{self.name} could not run a query ({said}). {remedy}")
        self.warnings += map(self._unrevealing, reply.warnings)
        return [series for series in found if series.times.size]

    def _get(self, url: str, progress: Progress) -> tuple[int, bytearray]:
        progress(f"Asking {self.name}", None)
        with explained(host=self.name):
            reply = self._http.send(
                AWSRequest("GET", url, self._headers, stream_output=True).prepare()
            )
        body = bytearray()
        with Download(reply, f"Reading from {self.name}", progress) as download:
            while chunk := download.read(CHUNK_BYTES):
                body += chunk
                if len(body) > _MOST_MEGABYTES * MEGABYTE:
                    raise HostplanError(f"{self.name} sent over {_MOST_MEGABYTES} MB. {_FEWER}")
        return reply.status_code, body

    def _unrevealing(self, said: str) -> str:
        for secret in self._secrets:
            said = said.replace(secret, "…")
        return said


def _series(result: _Result) -> Series:
    points = np.array([(time, float(value)) for time, value in result.values]).reshape(-1, 2)
    times, values = points[np.isfinite(points[:, 1])].T
    return Series(result.metric, times, values)


def _split(address: str) -> tuple[str, Login]:
    """The address without its credentials, and those. No refusal repeats what was typed."""
    refusal = HostplanError(
        "That is not a web address such as http://monitor:9090. If it holds a password with "
        "signs such as / or #, give the password separately."
    )
    try:
        parts = urlsplit(address.strip())
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        raise refusal from None
    if not is_web or "\\" in parts.netloc or "@" in parts.path + parts.query + parts.fragment:
        raise refusal
    base = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
    return base, Login(unquote(parts.username or ""), unquote(parts.password or ""))


def _authorization(login: Login) -> str:
    if login.token and (login.user or login.password):
        raise HostplanError("Give a user and password, or a token, but not both.")
    if login.token and not re.fullmatch(r"[!-~]+", login.token):
        raise HostplanError("The token holds spaces or unusual signs. Copy it again.")
    if login.password and not login.user:
        raise HostplanError("A password needs a user.")
    if login.user:
        pair = f"{login.user}:{login.password}".encode(errors="surrogateescape")
        return f"Basic {base64.b64encode(pair).decode()}"
    return login.token and f"Bearer {login.token}"
