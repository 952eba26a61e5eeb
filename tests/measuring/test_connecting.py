import os
import signal
import socket
import traceback
from contextlib import ExitStack

import pytest

from hostplan.measuring.servers import failures
from hostplan.measuring.servers.connecting import connect, open_mysql
from hostplan.measuring.servers.failures import ServerLost
from tests.support.certificates import issue
from tests.support.servers import HOST, address_of, mariadb, postgresql


@pytest.fixture(scope="module", params=[mariadb, postgresql])
def plain_server(request):
    with request.param("--max-connections=10") as server:
        yield server


def fails(address, kind, words, sql="SELECT 1"):
    with pytest.raises(kind, match=words) as raised, connect(address) as session:
        session.query(sql)
    if address.password:
        assert address.password not in "".join(traceback.format_exception(raised.value, limit=0))


def is_encrypted(address):
    """As the server sees it."""
    with connect(address) as session:
        if address.family == "mysql":
            seen = session.query("SHOW SESSION STATUS LIKE 'Ssl_cipher'")[0][1]
        else:
            seen = session.query("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")[0][0]
        assert session.is_encrypted == bool(seen)
        return bool(seen)


@pytest.mark.parametrize("mode", ["disable", "prefer", "require", "verify-ca", "verify-full"])
def test_every_tls_mode(server, mode):
    ca_file = server.ca_file if "verify" in mode else ""
    assert is_encrypted(address_of(server, tls=mode, ca_file=ca_file)) == (mode != "disable")


@pytest.mark.parametrize("mode", ["prefer", "require", "verify-ca", "verify-full"])
def test_a_ca_file_is_always_checked(server, mode, tmp_path):
    issue(tmp_path, HOST)
    address = address_of(server, tls=mode, ca_file=str(tmp_path / "ca.pem"))
    fails(address, failures.BadCertificate, "authority")


def test_bad_certificates(server, tmp_path):
    for mode in ("verify-ca", "verify-full"):
        fails(address_of(server, tls=mode), failures.BadCertificate, "CA file")
    ca_file = tmp_path / "ca.pem"
    fails(address_of(server, ca_file=str(ca_file)), failures.BadCertificate, "does not exist")
    ca_file.write_text("no certificate")
    fails(address_of(server, ca_file=str(ca_file)), failures.BadCertificate, "CA file")
    other_name = {"host": "localhost", "ca_file": server.ca_file}
    fails(address_of(server, tls="verify-full", **other_name), failures.BadCertificate, "name")
    assert is_encrypted(address_of(server, tls="verify-ca", **other_name))


def test_only_prefer_falls_back_to_plain_text(plain_server):
    assert not is_encrypted(address_of(plain_server))
    fails(address_of(plain_server, tls="require"), failures.TlsMismatch, "does not offer TLS")


def test_a_socket(server):
    assert not is_encrypted(address_of(server, host="", port=None, socket=str(server.socket)))


def test_postgresql_cannot_require_tls_of_a_socket(pg_server, monkeypatch):
    address = address_of(pg_server, socket=str(pg_server.socket), tls="require")
    fails(address, failures.TlsMismatch, "socket")
    monkeypatch.setenv("PGHOST", str(pg_server.socket.parent))
    fails(address_of(pg_server, host="", tls="require"), failures.TlsMismatch, "socket")


def test_servers_that_require_tls(tmp_path_factory):
    with mariadb("--require-secure-transport=on", tls=True) as server:
        fails(address_of(server, tls="disable"), failures.HostplanError, "TLS")
    with postgresql(tls=True) as server:
        rules = "local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n"
        (server.socket.parent / "data" / "pg_hba.conf").write_text(rules)
        server.sql("SELECT pg_reload_conf(), pg_sleep(0.2)")
        fails(address_of(server, tls="disable"), failures.TlsMismatch, "without TLS")
        fails(address_of(server, password="hunter2"), failures.WrongPassword, "password")


def test_mysql_connections_share_a_tls_context(mysql_server):
    address = address_of(mysql_server)
    with open_mysql(address) as one, open_mysql(address) as other:
        assert one.ctx is other.ctx


def test_a_password_from_an_option_file(server, home):
    address = address_of(server, password="")
    fails(address, failures.WrongPassword, "password")
    (home / ".my.cnf").write_text(f"[client]\npassword='{server.password}'\n")
    (home / ".pgpass").touch(0o600)
    (home / ".pgpass").write_text(f"*:{server.port}:*:*:{server.password}\n")
    with connect(address) as session:
        assert session.query("SELECT %s", ["it's"]) == [("it's",)]
        assert session.query("SELECT '5%'") == [("5%",)]


def test_refusals(server):
    fails(address_of(server, password="hünter€2"), failures.WrongPassword, "login of hostplan")
    fails(address_of(server, database="absent"), failures.UnknownDatabase, "absent")
    fails(
        address_of(server),
        failures.StatementFailed,
        "timed out",
        "SELECT 1 1 'timed out' 1" if server.family == "mysql" else "SELECT 'timed out'::int",
    )


def test_a_port_that_is_closed_or_silent(server, tmp_path, monkeypatch):
    monkeypatch.setattr("hostplan.measuring.servers.connecting.CONNECT_TIMEOUT_S", 1)
    fails(
        address_of(server, socket=str(tmp_path / "none")),
        failures.NothingListens,
        "Nothing listens",
    )
    with socket.socket() as listener:
        listener.bind((HOST, 0))
        address = address_of(server, port=listener.getsockname()[1])
        fails(address, failures.NothingListens, f"{HOST}:{address.port}")
        listener.listen()
        fails(address, failures.TimedOut, "did not answer")


def test_a_server_of_the_other_family(mysql_server):
    fails(
        address_of(mysql_server, family="postgresql"), failures.NothingListens, "is not PostgreSQL"
    )


def test_an_unknown_host(server):
    # An empty label fails in the resolver itself, so no name server is asked.
    fails(address_of(server, host="no..host"), failures.UnknownHost, "spelling")


def test_too_many_connections(plain_server):
    with pytest.raises(failures.TooManyConnections), ExitStack() as stack:
        for _ in range(13):
            stack.enter_context(connect(address_of(plain_server)))


def test_a_server_that_hangs(server):
    with connect(address_of(server), timeout_s=0.5) as session:
        is_mysql = server.family == "mysql"
        pid = server.pid if is_mysql else session.query("SELECT pg_backend_pid()")[0][0]
        os.kill(pid, signal.SIGSTOP)
        try:
            with pytest.raises(failures.TimedOut):
                session.query("SELECT SLEEP(1)" if is_mysql else "SELECT 1")
        finally:
            os.kill(pid, signal.SIGCONT)


@pytest.mark.parametrize("start", [mariadb, postgresql])
def test_a_lost_server(start):
    with start(tls=True) as server, connect(address_of(server)) as session:
        server.kill()
        for _ in range(2):
            with pytest.raises(ServerLost):
                session.query("SELECT 1")
