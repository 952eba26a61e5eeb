"""How sysbench or pgbench logs in, here or on another machine: never more weakly than Hostplan."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from shlex import quote

from hostplan.errors import HostplanError
from hostplan.measuring.servers.address import Address
from hostplan.measuring.servers.client_settings import default_file
from hostplan.measuring.servers.connecting import connect, postgresql_options, resolved
from hostplan.tools.tool import Login, MysqlTls

# MariaDB's client library loads whichever plugin the server asks for, and `dialog` and
# `mysql_clear_password` send the password as it is. These do not.
_SAFE_PLUGINS = ("caching_sha2_password", "sha256_password", "client_ed25519", "parsec")
_PLUGIN_FOLDERS = (
    "usr/lib/*/libmariadb3/plugin",
    "usr/lib*/mariadb/plugin",
    "usr/lib*/mysql/plugin",
    "usr/local/lib/mariadb/plugin",
    "opt/homebrew/lib/mariadb/plugin",
)
_TLS_FILES = {
    "sslrootcert": "root.crt",
    "sslcrl": "root.crl",
    "sslcert": "postgresql.crt",
    "sslkey": "postgresql.key",
}
# Passed on only where they differ from these, as an older libpq refuses an option that it lacks.
_USUAL_OPTIONS = {
    "sslmode": None,
    "channel_binding": "prefer",
    "gssencmode": "prefer",
    "require_auth": None,
    "ssl_min_protocol_version": "TLSv1.2",
    "ssl_max_protocol_version": None,
    "sslnegotiation": "postgres",
    "sslcertmode": "allow",
    "options": None,
}


def local_login(address: Address) -> Login:
    if address.family == "mysql":
        return _login(address, tls=_mysql_tls(address))
    return _login(address, connection_string=_connection_string(address))


def _login(address: Address, connection_string: str = "", tls: MysqlTls | None = None) -> Login:
    place = address.host, address.port, address.socket
    return Login(address.family, *place, address.user, address.database, connection_string, tls)


def _mysql_tls(address: Address) -> MysqlTls | None:
    if resolved(address).tls == "disable":
        return None
    with connect(address) as session:
        return session.raw.tls() if session.is_encrypted else None


def _connection_string(address: Address) -> str:
    """For libpq, without the password. Variables would lose to a service that PGSERVICE names."""
    from psycopg2.extensions import make_dsn

    # pgbench would give its own name, which PgBouncer leaves on the backend.
    options = postgresql_options(address) | {"application_name": ""}
    # A tool's libpq may be older than ours. It would ignore the variable, but refuses the option.
    if methods := os.environ.get("PGREQUIREAUTH"):
        options.setdefault("require_auth", methods)
    return str(make_dsn(**{name: v for name, v in options.items() if "password" not in name}))


def login_variables(address: Address, folder: Path) -> dict[str, str]:
    """Unlike its arguments, a process's environment is hidden from other users."""
    if address.family == "postgresql":
        return {"PGPASSWORD": address.password} if address.password else {}
    variables = {"MYSQL_PWD": address.password}
    if not address.socket:
        _copy_safe_plugins(folder)
        variables |= {"MARIADB_PLUGIN_DIR": str(folder), "LIBMYSQL_ENABLE_CLEARTEXT_PLUGIN": "0"}
    return variables


def _copy_safe_plugins(to: Path) -> None:
    chosen = os.environ.get("MARIADB_PLUGIN_DIR")
    usual = (folder for pattern in _PLUGIN_FOLDERS for folder in sorted(Path("/").glob(pattern)))
    for folder in [Path(chosen)] if chosen else usual:
        if plugins := [path for path in folder.glob("*.*") if path.stem in _SAFE_PLUGINS]:
            for path in plugins:
                shutil.copy(path, to)
            return


@dataclass(frozen=True)
class RemoteLogin:
    """All that a tool on another machine needs to log in."""

    login: Login
    setup: str = field(repr=False)
    """Shell commands, which hold the password."""
    files: Mapping[str, str] = field(repr=False)


def remote_login(address: Address) -> RemoteLogin:
    return _mysql_login(address) if address.family == "mysql" else _postgresql_login(address)


def _mysql_login(address: Address) -> RemoteLogin:
    lines = [f"export MYSQL_PWD={quote(address.password)}"]
    if not address.socket:
        lines += [
            'mkdir plugins; export MARIADB_PLUGIN_DIR="$PWD/plugins"',
            "export LIBMYSQL_ENABLE_CLEARTEXT_PLUGIN=0",
            f"for from in {' '.join(f'/{folder}' for folder in _PLUGIN_FOLDERS)}; do",
            f"  for name in {' '.join(_SAFE_PLUGINS)}; do",
            '    [ -e "$from/$name.so" ] && ln -s "$from/$name.so" plugins 2>/dev/null',
            "  done",
            "done",
        ]
    files = {}
    if tls := _mysql_tls(address):
        paths = {"ca.pem": tls.ca_file, "cert.pem": tls.cert_file, "key.pem": tls.key_file}
        files = {name: _text_of(path) for name, path in paths.items() if path}
        ca, cert, key = (path and name for name, path in paths.items())
        tls = tls._replace(ca_file=ca, cert_file=cert, key_file=key)
    return RemoteLogin(_login(address, tls=tls), "\n".join(lines), files)


def _text_of(path: str | Path) -> str:
    return Path(path).read_text("utf-8", "replace")


def _postgresql_login(address: Address) -> RemoteLogin:
    """From a real session, which shows what libpq took from the user's variables and files."""
    from psycopg2.extensions import make_dsn

    with connect(address) as session:
        info, is_encrypted = session.raw.info, session.is_encrypted
        used, password = info.dsn_parameters, info.password or ""
        options = {"host": address.socket or address.host, "port": address.port}
        options |= {"user": info.user, "dbname": info.dbname, "application_name": ""}
    options |= {
        name: used[name]
        for name, usual in _USUAL_OPTIONS.items()
        if used.get(name) not in (None, "", usual)
    }
    files = {}
    if is_encrypted:
        if used.get("sslcrldir"):
            raise HostplanError("A folder of revocation lists cannot be sent. Use PGSSLCRL.")
        if used["sslmode"] in ("allow", "prefer"):
            options["sslmode"] = "require"
        for option, name in _TLS_FILES.items():
            if used.get(option) == "system":
                options[option] = "system"
            elif (path := Path(used.get(option) or default_file(name))).is_file():
                options[option], files[name] = name, _text_of(path)
    setup = f"unset PGSERVICE PGHOSTADDR; export PGPASSWORD={quote(password)}"
    return RemoteLogin(_login(address, str(make_dsn(None, **options))), setup, files)
