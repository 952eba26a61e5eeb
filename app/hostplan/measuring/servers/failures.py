"""Drivers' errors, as failures that name their cause and its remedy."""

import re
from typing import NamedTuple

from hostplan.errors import HostplanError
from hostplan.measuring.servers.address import Address


class ServerLost(HostplanError):
    """The server closed or broke a connection under load."""


class WrongPassword(HostplanError):
    """The password is wrong or missing, so asking for one may help."""


class NothingListens(HostplanError):
    """No server of that family listens on the port or socket."""


class UnknownHost(HostplanError):
    """The host's name does not resolve."""


class TimedOut(HostplanError):
    """The server did not answer in time."""


class BadCertificate(HostplanError):
    """The server's certificate is not trusted or is another host's, or the client's is unfit."""


class TlsMismatch(HostplanError):
    """One side requires TLS, and the other does not offer it."""


class UnprotectedPassword(HostplanError):
    """The server asked for the password in a way that could give it to someone else."""


class UnknownDatabase(HostplanError):
    """The server has no database of that name."""


class MissingPrivilege(HostplanError):
    """The user may not do that."""


class TooManyConnections(HostplanError):
    """The server, the database or the user is at its limit."""


class StatementFailed(HostplanError):
    """The server refused for another reason, which is given in its words."""


class StatementTimedOut(TimedOut):
    """The server itself stopped a slow statement. The session goes on."""


class _Cause(NamedTuple):
    kind: type[HostplanError]
    codes: tuple[int | str, ...]
    """MySQL's error numbers and PostgreSQL's SQLSTATEs."""
    words: str
    """For failures of the connection itself, which libpq reports with no code."""
    message: str


_CAUSES = (
    _Cause(
        BadCertificate,
        (),
        r"private key file|could not (read|open) certificate file",
        "The client certificate cannot be used. Give it and its own key, in PEM format, and let "
        "only yourself read the key. {said}",
    ),
    _Cause(
        BadCertificate,
        (),
        r"valid client certificate|certificate authentication failed"
        r"|alert (unknown ca|decrypt error|(bad|unsupported) certificate|certificate \w+)",
        "{server} wants a client certificate that it trusts for this user. Give one, and its key.",
    ),
    _Cause(
        BadCertificate,
        (),
        r"(hostname|IP address) mismatch|does not match host name",
        "The certificate of {server} is for another name. Connect by the name in the "
        "certificate, or use the TLS mode verify-ca.",
    ),
    _Cause(
        BadCertificate,
        (),
        r"certificate verify failed|root certificate file|SSL error: [\w ]*(signature|padding)",
        "The certificate of {server} has expired, or is not from an authority that you trust. "
        "Give the CA file of the authority that signed it.",
    ),
    _Cause(
        TlsMismatch,
        (),
        r"SSL is required but|does not support SSL",
        "{server} does not offer TLS, so nothing was sent. Turn TLS on in the server or, on a "
        "network that you trust, use the TLS mode disable{and_unset}.",
    ),
    _Cause(
        WrongPassword,
        (1045, 1698, "28P01"),
        r"password authentication failed|no password supplied",
        "{server} refused the login{of_user}. Check the user name and the password{or_tls}.",
    ),
    _Cause(
        TooManyConnections,
        (1040, 1203, "53300"),
        r"too many (clients|connections)|connection slots are reserved|max_user_connections",
        "{server} has no free connection for this user. Close some, or raise the limit. {said}",
    ),
    _Cause(
        UnknownDatabase,
        (1049, "3D000"),
        r'database ".*" does not exist',
        "{server} has no such database. Name one that exists. {said}",
    ),
    _Cause(
        MissingPrivilege,
        (1044, 1142, 1143, 1227, 1370, "42501"),
        r"permission denied for",
        "The user lacks a privilege on {server}. Grant it, or log in as another user. {said}",
    ),
    _Cause(
        MissingPrivilege,
        (1130,),
        r"pg_hba\.conf.*SSL (encryption|on)",
        "{server} does not let this user in from this computer. Allow it in the server's "
        "accounts or pg_hba.conf. {said}",
    ),
    _Cause(
        TlsMismatch,
        (3159,),
        r"pg_hba\.conf.*(no encryption|SSL off)",
        "{server} does not let this user in without TLS. Use the TLS mode require; if that "
        "fails too, check who may connect from this computer. {said}",
    ),
    _Cause(
        UnknownHost,
        (),
        r"could not translate host name|gaierror|UnicodeError",
        "The host of {server} is not known. Check its spelling, and your VPN or DNS.",
    ),
    _Cause(
        NothingListens,
        (),
        r"connection ?refused|No such file or directory",
        "Nothing listens at {server}. Check the port or socket, and that the server is running.",
    ),
    _Cause(
        StatementTimedOut,
        (1205, 1969, 3024, "55P03", "57014"),
        r"canceling statement",
        "{server} stopped a statement that took too long. Try when it is less busy. {said}",
    ),
    _Cause(
        NothingListens,
        (),
        r"invalid response to \w+ negotiation|expected authentication request|Packet sequence",
        "What answers at {server} is not {product}. Check the port and the kind of server.",
    ),
    _Cause(
        TimedOut,
        (),
        r"timed out|timeout expired|unreachable|no route to host",
        "{server} did not answer in time. Check the host, the port and the firewall, that it is "
        "{product}, and that it is not overloaded.",
    ),
    _Cause(
        ServerLost,
        (0, 1053, 1927, 2006, 2013, 4031, "57P01", "57P02"),
        r"closed the connection|connection already closed|SSL SYSCALL|has been closed"
        r"|connection reset|terminating connection|no connection to the server",
        "The connection to {server} was lost. Check that it is a running {product} server, and "
        "look in its log.",
    ),
)
_MYSQL_CLIENT_ERRORS = range(2000, 3000)
_MYSQL_USER_LIMIT = 1226
_LIBPQ_PREFIX = re.compile(r"^(connection to server .*? failed: )?((FATAL|ERROR): +)?")


def explain(error: BaseException, address: Address) -> HostplanError:
    """Raise the result `from None`: the driver's own error is not cleared of the password."""
    if isinstance(error, HostplanError):
        return error
    code, text = _code_and_text(error)
    said = _LIBPQ_PREFIX.sub("", text.strip().partition("\n")[0]).rstrip(".")
    if address.password:
        said = said.replace(address.password, "…")
    # A statement's error may quote the user's own text, so only its code counts.
    has_words = code in (None, _MYSQL_USER_LIMIT) or code in _MYSQL_CLIENT_ERRORS
    words = f"{text} {error.__context__!r} {error!r}" if has_words else ""
    for cause in _CAUSES:
        if code in cause.codes or re.search(cause.words, words, re.IGNORECASE | re.DOTALL):
            return cause.kind(cause.message.format(**_phrases(address), said=f"It said: {said}."))
    return StatementFailed(f"{place(address)} gave an error: {said}.")


def place(address: Address) -> str:
    """The server, as a message names it."""
    host = f"[{address.host}]" if ":" in address.host else address.host or "localhost"
    return address.socket or (f"{host}:{address.port}" if address.port else host)


def _code_and_text(error: BaseException) -> tuple[int | str | None, str]:
    match error.args:
        case (int(code), str(text)) if not isinstance(error, OSError):
            return code, text
    return getattr(error, "pgcode", None), str(error)


def _phrases(address: Address) -> dict[str, str]:
    is_mysql = address.family == "mysql"
    # MySQL answers an account's REQUIRE SSL or X509 as it does a wrong password.
    needs = "TLS" if address.tls == "disable" else "a client certificate"
    return {
        "server": place(address),
        "product": "MySQL or MariaDB" if is_mysql else "PostgreSQL",
        "of_user": f" of {address.user}" if address.user else "",
        "or_tls": f", and whether the account requires {needs}" if is_mysql else "",
        "and_unset": "" if is_mysql else ", with no stricter one in PGSSLMODE or a service",
    }
