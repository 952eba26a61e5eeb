"""PyMySQL's login, with each TLS mode meaning what it does in the servers' own clients."""

import hashlib
import os
import socket
import ssl
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pymysql

from hostplan.errors import HostplanError
from hostplan.measuring.servers.address import Address, TlsMode
from hostplan.measuring.servers.client_settings import client_options, is_on
from hostplan.measuring.servers.failures import (
    BadCertificate,
    TlsMismatch,
    UnprotectedPassword,
    place,
)
from hostplan.tools.tool import MysqlTls

_REVEALING_PLUGINS = (b"mysql_clear_password", b"dialog", b"mysql_old_password")
_TLS_VERSIONS = {"tlsv1.2": ssl.TLSVersion.TLSv1_2, "tlsv1.3": ssl.TLSVersion.TLSv1_3}
_TLS_OPTIONS = ("ssl", "tls", "force_pqc")
_HONOURED = (
    "ssl",
    "ssl_mode",
    "ssl_verify_server_cert",
    "ssl_ca",
    "ssl_cert",
    "ssl_key",
    "ssl_cipher",
    "tls_version",
)


class _Tls(NamedTuple):
    mode: TlsMode
    ca_file: str
    cert_file: str
    key_file: str
    versions: str
    ciphers: str


class _Connection(pymysql.Connection):
    """All that a login needs of PyMySQL's private parts."""

    _sock: object
    _read_timeout: float

    def __init__(self, address: Address, options: dict[str, str], **arguments: Any) -> None:
        self._address, self._options = address, options
        self._public_key = _pinned_key(options)
        super().__init__(**arguments)

    def _create_ssl_ctx(self, _given: object) -> ssl.SSLContext:
        # PyMySQL would build a context for each connection, which costs more than the rest of
        # the login.
        _refuse_unknown(self._options)
        address = self._address
        files = address.ca_file, address.cert_file, address.key_file
        limits = self._options.get("tls_version", ""), self._options.get("ssl_cipher", "")
        changed = tuple(Path(file).stat().st_mtime_ns for file in files if file)
        return _context(_Tls(address.tls, *files, *limits), changed)

    def _process_auth(self, plugin_name: bytes, *rest: object) -> object:
        is_private = self._address.socket or self._address.tls.startswith("verify")
        if plugin_name in _REVEALING_PLUGINS and not is_private:
            link = "encrypted, not verified" if self.is_encrypted else "not encrypted"
            raise UnprotectedPassword(
                f"{place(self._address)} asks for the password itself ({plugin_name.decode()}), "
                f"and the connection is {link}, so it was not sent. Use the TLS mode verify-ca "
                "or verify-full, or a socket."
            )
        return super()._process_auth(plugin_name, *rest)  # type: ignore[misc]

    @property
    def server_public_key(self) -> bytes | None:
        return self._public_key

    @server_public_key.setter
    def server_public_key(self, key: bytes | None) -> None:
        """Without TLS, PyMySQL would encrypt the password with whatever key it is sent."""
        if key is None or self._public_key:
            return
        if not is_on(self._options, "get_server_public_key"):
            raise UnprotectedPassword(
                f"{place(self._address)} asks for the password under a key that nothing vouches "
                "for, so it was not sent. Use TLS, or put server-public-key-path or "
                "get-server-public-key in ~/.my.cnf."
            )
        self._public_key = key

    @property
    def is_encrypted(self) -> bool:
        return isinstance(self._sock, ssl.SSLSocket)

    def tls(self) -> MysqlTls:
        """Of an encrypted link."""
        assert isinstance(self._sock, ssl.SSLSocket)
        address, options = self._address, self._options
        trusted = ssl.get_default_verify_paths().cafile if address.tls == "verify-full" else ""
        return MysqlTls(
            address.tls,
            hashlib.sha1(self._sock.getpeercert(binary_form=True) or b"").hexdigest(),
            address.ca_file or trusted or "",
            address.cert_file,
            address.key_file or address.cert_file,
            options.get("tls_version", ""),
            options.get("ssl_cipher", ""),
        )

    def wait_for_answers(self, seconds: float) -> None:
        self._read_timeout = seconds


def log_in(address: Address, login_s: float, query_s: float) -> "pymysql.Connection[Any]":
    connection = _Connection(
        address,
        client_options(),
        host=address.host,
        port=address.port or 0,
        unix_socket="" if address.tunnel_port else address.socket,
        user=address.user,
        # PyMySQL would send text as Latin-1.
        password=address.password.encode(),
        database=address.database or None,
        # Given any `ssl`, PyMySQL requires TLS. Given none, it prefers it.
        ssl=address.tls not in ("disable", "prefer"),
        ssl_disabled=address.tls == "disable",
        autocommit=True,
        program_name="hostplan",
        connect_timeout=login_s,
        read_timeout=login_s,
        write_timeout=query_s,
        defer_connect=True,
    )
    connection.connect(_tunnel_end(address, login_s))
    connection.wait_for_answers(query_s)
    return connection


def _tunnel_end(address: Address, timeout_s: float) -> socket.socket | None:
    """Given a socket, PyMySQL uses the host's name only to check the certificate."""
    if not address.tunnel_port:
        return None
    line = socket.create_connection(("127.0.0.1", address.tunnel_port), timeout_s)
    line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return line


def _pinned_key(options: dict[str, str]) -> bytes | None:
    if not (path := options.get("server_public_key_path")):
        return None
    try:
        return Path(os.path.expanduser(path)).read_bytes()  # noqa: PTH111
    except OSError as error:
        raise HostplanError(f"The server's key {path} cannot be read: {error.strerror}.") from None


def _refuse_unknown(options: dict[str, str]) -> None:
    """Also one that is cut short, as MariaDB allows, or that a later client will bring."""
    for name in sorted(options.keys() - _HONOURED):
        if name.startswith(_TLS_OPTIONS) and options[name] and is_on(options, name):
            raise _cannot_honour(name.replace("_", "-"))


def _cannot_honour(option: str) -> TlsMismatch:
    return TlsMismatch(
        f"A MySQL option file sets {option}, which Hostplan cannot honour, so it did not "
        "connect. Look in ~/.my.cnf, the system's my.cnf and the files that they include."
    )


@cache
def _context(tls: _Tls, _files_changed: tuple[int, ...]) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = tls.mode == "verify-full"
    if tls.ca_file:
        try:
            context.load_verify_locations(tls.ca_file)
        except OSError:
            raise BadCertificate(
                f"The CA file {tls.ca_file} cannot be read as certificates. Give one in PEM format."
            ) from None
    elif tls.mode == "verify-full":
        context.load_default_certs()
    elif tls.mode == "verify-ca":
        # Anyone can get some certificate from a public authority.
        raise BadCertificate("The TLS mode verify-ca needs a CA file. Give one.")
    else:
        context.verify_mode = ssl.CERT_NONE
    if tls.cert_file:
        try:
            context.load_cert_chain(tls.cert_file, tls.key_file or None)
        except OSError:
            raise BadCertificate(
                f"The client certificate {tls.cert_file} cannot be used. Give it and its own key, "
                "in PEM format."
            ) from None
    _limit(context, tls)
    return context


def _limit(context: ssl.SSLContext, tls: _Tls) -> None:
    if tls.versions:
        allowed = [number for name, number in _TLS_VERSIONS.items() if name in tls.versions.lower()]
        if not allowed:
            raise _cannot_honour("a tls-version without TLSv1.2 or TLSv1.3")
        context.minimum_version, context.maximum_version = min(allowed), max(allowed)
    if tls.ciphers:
        try:
            context.set_ciphers(tls.ciphers)
        except ssl.SSLError:
            raise _cannot_honour("an ssl-cipher with no known cipher of TLS 1.2") from None
