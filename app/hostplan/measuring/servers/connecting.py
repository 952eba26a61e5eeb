"""Logging in to a server, and telling one that is lost from one that is only slow.

A driver is loaded only when its family is used.
"""

import os
import re
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from hostplan.errors import HostplanError
from hostplan.measuring.servers.address import Address, Protection, TlsMode, strictest
from hostplan.measuring.servers.client_settings import (
    default_ca_file,
    filed_password,
    own_setting,
    own_tls_mode,
    with_option_files,
)
from hostplan.measuring.servers.failures import (
    BadCertificate,
    NothingListens,
    ServerLost,
    StatementFailed,
    TimedOut,
    TlsMismatch,
    explain,
)

if TYPE_CHECKING:
    import pymysql

CONNECT_TIMEOUT_S = 10
_QUERY_TIMEOUT_S = 60.0
_POSTGRESQL_SOCKET = re.compile(r"(.+)/\.s\.PGSQL\.(\d+)")
_REQUIRING_TLS = ("require", "verify-ca", "verify-full")
_LOCKED_KEY = re.compile(rb"BEGIN ENCRYPTED PRIVATE KEY|Proc-Type: 4,ENCRYPTED")
_PLAIN_SOCKET = "PostgreSQL has no TLS on a socket. Connect by TCP, or use the TLS mode disable."


def resolved(address: Address) -> Address:
    """With MySQL's option files applied. A PostgreSQL socket becomes its folder and port.

    A CA file is there to be checked against, so it raises a weaker TLS mode to `verify-ca`.
    A client certificate raises it to `require`.
    """
    if address.family == "mysql":
        address = with_option_files(address)
    elif match := _POSTGRESQL_SOCKET.fullmatch(address.socket):
        address = replace(address, socket=match[1], port=int(match[2]))
    if address.tls == "disable" or (address.socket and address.tls == "prefer"):
        return replace(address, tls="disable", ca_file="", cert_file="", key_file="")
    least: TlsMode = "require" if address.cert_file else "prefer"
    return replace(
        address,
        tls=strictest(address.tls, "verify-ca" if address.ca_file else least),
        ca_file=os.path.expanduser(address.ca_file),  # noqa: PTH111
        cert_file=os.path.expanduser(address.cert_file),  # noqa: PTH111
        key_file=os.path.expanduser(address.key_file),  # noqa: PTH111
    )


def open_mysql(address: Address, timeout_s: float = _QUERY_TIMEOUT_S) -> "pymysql.Connection[Any]":
    """In autocommit. Raises what `explain` returns."""
    from hostplan.measuring.servers.mysql_login import log_in

    address = _checked(address)
    try:
        return log_in(address, CONNECT_TIMEOUT_S, timeout_s)
    except Exception as error:  # What is not MySQL can break the handshake in any way.
        raise explain(error, address) from None


def postgresql_options(address: Address) -> dict[str, Any]:
    """For `psycopg2.connect`. libpq fills in the rest from `~/.pgpass` and its `PG` variables."""
    address = _checked(address)
    needs_tls = address.tls in _REQUIRING_TLS
    if needs_tls and address.socket:
        raise TlsMismatch(_PLAIN_SOCKET)
    options = {
        "host": address.socket or address.host,
        "port": address.port,
        "user": address.user,
        "password": address.password,
        "dbname": address.database,
        "sslmode": _libpq_mode(address),
        "sslrootcert": address.ca_file,
        "sslcert": address.cert_file,
        # libpq does not look for the key in the certificate's file by itself.
        "sslkey": address.key_file or (address.cert_file if _holds_key(address.cert_file) else ""),
        # libpq would take GSSAPI in place of TLS, and check no certificate.
        "gssencmode": "disable" if needs_tls and own_setting("gssencmode") != "require" else "",
        "connect_timeout": CONNECT_TIMEOUT_S,
        "client_encoding": "UTF8",
    }
    if address.tunnel_port:
        # libpq connects to `hostaddr`, and checks the certificate against `host`.
        options |= {"host": address.host or "localhost", "hostaddr": "127.0.0.1"}
        password = address.password or own_setting("password") or filed_password(address)
        options |= {"port": address.tunnel_port, "password": password}
    return {name: value for name, value in options.items() if value}


def _libpq_mode(address: Address) -> str:
    """What libpq is given replaces the user's own setting, so it must be no weaker."""
    if address.tls == "prefer":
        return ""
    return strictest(address.tls, own_tls_mode() or "disable")


class Session:
    """One connection in autocommit. Its failures are those of `explain`."""

    def __init__(self, address: Address, raw: Any, timeout_s: float) -> None:
        self.family, self.raw = address.family, raw
        self._address, self._timeout_s = address, timeout_s
        self.tunnel = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self.tunnel, suppress(self.raw.Error):
            self.raw.close()

    @property
    def is_encrypted(self) -> bool:
        return bool(self.raw.is_encrypted if self.family == "mysql" else self.raw.info.ssl_in_use)

    @property
    def protection(self) -> Protection:
        if not self.is_encrypted:
            return "plain"
        if self.family == "mysql":
            return "verified" if self._address.tls.startswith("verify") else "encrypted"
        # In any mode, libpq checks the certificate if it finds a CA file.
        ca_file = self.raw.info.dsn_parameters.get("sslrootcert") or default_ca_file()
        return "verified" if ca_file == "system" or Path(ca_file).exists() else "encrypted"

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """Parameters are written `%s`. Without any, a `%` is just that."""
        started = time.monotonic()
        try:
            deadline = nullcontext() if self.family == "mysql" else self._deadline()
            with deadline, self.raw.cursor() as cursor:
                cursor.execute(sql, parameters or None)
                return list(cursor.fetchall()) if cursor.description else []
        except self.raw.Error as error:
            is_late = time.monotonic() - started >= self._timeout_s
            raise explain(TimeoutError("timed out") if is_late else error, self._address) from None

    @contextmanager
    def _deadline(self) -> Iterator[None]:
        """libpq waits for ever on a server that hangs, unless its socket is shut."""
        with socket.socket(fileno=socket.dup(self.raw.fileno())) as line:

            def hang_up() -> None:
                with suppress(OSError):
                    line.shutdown(socket.SHUT_RDWR)

            timer = threading.Timer(self._timeout_s, hang_up)
            timer.daemon = True
            timer.start()
            try:
                yield
            finally:
                timer.cancel()


def connect(address: Address, timeout_s: float = _QUERY_TIMEOUT_S) -> Session:
    """A query with no answer after `timeout_s` ends the session."""
    address = resolved(address)
    if address.via:
        with ExitStack() as opened:
            session = connect(opened.enter_context(address.via.tunnel(address)), timeout_s)
            session.tunnel = opened.pop_all()
        return session
    if address.family == "mysql":
        return Session(address, open_mysql(address, timeout_s), timeout_s)
    import psycopg2

    try:
        raw = psycopg2.connect(**postgresql_options(address))
    except psycopg2.Error as error:
        raise explain(error, address) from None
    if address.tls in _REQUIRING_TLS and not raw.info.ssl_in_use:  # libpq chose a socket.
        raw.close()
        raise TlsMismatch(_PLAIN_SOCKET)
    raw.autocommit = True
    return Session(address, raw, timeout_s)


def _checked(address: Address) -> Address:
    address = resolved(address)
    for kind, file in (
        ("CA file", address.ca_file),
        ("client certificate", address.cert_file),
        ("client key", address.key_file),
    ):
        if file and not Path(file).is_file():
            raise BadCertificate(f"The {kind} {file} does not exist. Check its path.")
    if address.family == "mysql" and address.key_file and not address.cert_file:
        raise BadCertificate("A client key needs its certificate. Give both.")
    # OpenSSL would wait for the passphrase at a terminal that the user may not see.
    if _LOCKED_KEY.search(_content(key := address.key_file or address.cert_file)):
        raise BadCertificate(f"The client key {key} has a passphrase. Give one without.")
    return address


def _holds_key(file: str) -> bool:
    return b"PRIVATE KEY-----" in _content(file)


def _content(file: str) -> bytes:
    try:
        return Path(file).read_bytes() if file else b""
    except OSError as error:
        raise BadCertificate(f"{file} cannot be read: {error.strerror}.") from None


def trouble_with(address: Address) -> HostplanError | None:
    """What a new connection runs into, which is `ServerLost` if the server is gone or frozen."""
    try:
        with connect(address, CONNECT_TIMEOUT_S) as session:
            # A pooler lets clients in without its server.
            session.query("SELECT 1")
    except (NothingListens, TimedOut, ServerLost, StatementFailed) as error:
        return ServerLost(f"The server was lost under load. {error}")
    except HostplanError as error:
        return error
    return None


def raise_if_lost(address: Address) -> None:
    if isinstance(trouble := trouble_with(address), ServerLost):
        raise trouble from None
