"""Where a server is and how to log in to it, as a record and as a URL.

No message repeats any part of a URL: a slip can put a password anywhere in it.
"""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, get_args
from urllib.parse import quote, unquote, urlencode, urlsplit

from hostplan.errors import HostplanError
from hostplan.tools.transactions import Family as Family

TlsMode = Literal["disable", "prefer", "require", "verify-ca", "verify-full"]
"""From the weakest to the strictest."""
Protection = Literal["plain", "encrypted", "verified"]
"""A link that is only `encrypted` may lead to anyone, since no certificate was checked."""
USUAL_PORTS: dict[Family, int] = {"mysql": 3306, "postgresql": 5432}


class Route(Protocol):
    def tunnel(self, address: "Address") -> AbstractContextManager["Address"]: ...


@dataclass(frozen=True, kw_only=True)
class Address:
    """What is empty comes from the user's option files, or else is the driver's default."""

    family: Family
    host: str = ""
    port: int | None = None
    socket: str = ""
    user: str = ""
    password: str = field(default="", repr=False)
    database: str = ""
    tls: TlsMode = "prefer"
    ca_file: str = ""
    cert_file: str = ""
    """The client's own certificate."""
    key_file: str = ""
    """The key of `cert_file`, unless that holds it too."""
    via: Route | None = None
    """The machine from which the rest is seen. Each connection gets a tunnel of its own."""
    tunnel_port: int | None = None
    """The port on this computer's loopback that leads to the server, while a tunnel is open."""


def strictest(*modes: TlsMode) -> TlsMode:
    return max(modes, key=get_args(TlsMode).index)


_FAMILIES: dict[str, Family] = {
    "mysql": "mysql",
    "mariadb": "mysql",
    "postgres": "postgresql",
    "postgresql": "postgresql",
}
_TLS_MODES: dict[str, TlsMode] = {
    "disable": "disable",
    "disabled": "disable",
    "allow": "prefer",
    "prefer": "prefer",
    "preferred": "prefer",
    "require": "require",
    "required": "require",
    "verify-ca": "verify-ca",
    "verify-full": "verify-full",
    "verify-identity": "verify-full",
}
_PARAMETERS = {
    **{name: name for name in ("host", "port", "socket", "user", "password", "database", "tls")},
    "unixsocket": "socket",
    "dbname": "database",
    "sslmode": "tls",
    "sslca": "ca_file",
    "sslrootcert": "ca_file",
    "sslcert": "cert_file",
    "sslkey": "key_file",
}
_HARMLESS = ("applicationname", "charset", "clientencoding", "connecttimeout")
_PLACE = re.compile(r"(?P<host>\[[\w:.%-]+\]|[^:,\[\]\s]*)(?::(?P<port>.*))?")
_MAX_CHARACTERS = 8000
_HIGHEST_PORT = 65535
_FORM = "Write it as mysql://user@host:3306/database or postgresql://user@host:5432/database."
_ESCAPES = "In a name or password, write / as %2F, ? as %3F, # as %23, @ as %40 and % as %25."
_UNREADABLE = f"The URL cannot be read. {_FORM} {_ESCAPES}"


def parse_url(text: str) -> Address:
    if len(text) > _MAX_CHARACTERS:
        raise HostplanError(f"The URL is longer than {_MAX_CHARACTERS:,} characters. {_FORM}")
    try:
        url = urlsplit(re.sub("(?i)^jdbc:", "", text.strip().strip("'\"")), allow_fragments=False)
    except ValueError:
        raise HostplanError(_UNREADABLE) from None
    # `hostname` would lower the case of a socket's path, and `port` quotes what it refuses.
    place = _PLACE.fullmatch(url.netloc.rpartition("@")[2])
    database = url.path.removeprefix("/").removesuffix("/")
    # An unescaped / ? or # in a password leaves the rest of it in a later part, and `urlsplit`
    # drops tabs and line ends in silence.
    is_cut = re.search(r"[#\t\r\n]", text.strip()) or "@" in database + url.query or "/" in database
    if not place or is_cut or "://" not in text or not url.scheme:
        raise HostplanError(_UNREADABLE)
    if not (family := _FAMILIES.get(url.scheme.partition("+")[0])):
        raise HostplanError(f"The URL is not that of MySQL, MariaDB or PostgreSQL. {_FORM}")
    written = {"user": url.username or "", "password": url.password or "", "database": database}
    written |= {"host": place["host"].strip("[]"), "port": place["port"] or ""}
    written |= _parameters(url.query)
    parts: dict[str, Any] = {name: _unescaped(part) for name, part in written.items()}
    if parts["host"].startswith("/"):
        parts["socket"] = parts.pop("host")
    parts["port"] = port_number(parts["port"], "The URL")
    parts["tls"] = tls_mode(parts.get("tls") or "prefer", "The URL")
    return Address(family=family, **parts)


def url_of(address: Address) -> str:
    """Everything but the password."""
    user = f"{quote(address.user, safe='')}@" if address.user else ""
    host = quote(address.host, safe=":")
    host = f"[{host}]" if ":" in host else host
    port = f":{address.port}" if address.port else ""
    database = f"/{quote(address.database, safe='')}" if address.database else ""
    is_mysql = address.family == "mysql"
    parameters = {
        "socket": address.socket,
        "sslmode": "" if address.tls == "prefer" else address.tls,
        "ssl-ca" if is_mysql else "sslrootcert": address.ca_file,
        "ssl-cert" if is_mysql else "sslcert": address.cert_file,
        "ssl-key" if is_mysql else "sslkey": address.key_file,
    }
    query = urlencode({k: v for k, v in parameters.items() if v}, safe="/", quote_via=quote)
    return f"{address.family}://{user}{host}{port}{database}{'?' if query else ''}{query}"


def port_number(text: str, source: str) -> int | None:
    if text and not (re.fullmatch(r"[0-9]{1,5}", text) and 0 < int(text) <= _HIGHEST_PORT):
        raise HostplanError(f"{source} has a port that is not a number from 1 to {_HIGHEST_PORT}.")
    return int(text) if text else None


def tls_mode(text: str, source: str) -> TlsMode:
    """In MySQL's spelling or PostgreSQL's."""
    if mode := _TLS_MODES.get(text.lower().replace("_", "-")):
        return mode
    raise HostplanError(
        f"{source} has an unknown TLS mode. Use disable, prefer, require, verify-ca or verify-full."
    )


def _parameters(query: str) -> dict[str, str]:
    """An unknown one is refused, because it may ask for a protection that it would not get."""
    found = {}
    for pair in filter(None, query.split("&")):
        name, _, value = pair.partition("=")
        name = re.sub(r"[-_]", "", name.lower())
        if name in _PARAMETERS:
            found[_PARAMETERS[name]] = value
        elif name not in _HARMLESS:
            raise HostplanError(
                "The URL has a parameter that Hostplan does not know. After the ?, keep only "
                "sslmode, ssl-ca or sslrootcert, sslcert, sslkey, socket, host, port, user, "
                "password and dbname."
            )
    return found


def _unescaped(part: str) -> str:
    text = unquote(part)
    if "\0" in text or "\ufffd" in text:
        raise HostplanError(f"The URL has a % escape that is not text. {_ESCAPES}")
    return text
