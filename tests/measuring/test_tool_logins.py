"""sysbench and pgbench log in by themselves, and must be as careful as Hostplan."""

import shutil
import socketserver
from contextlib import suppress
from threading import Thread

import pytest

from hostplan.errors import HostplanError
from hostplan.measuring.generators.choosing import make_generator
from hostplan.measuring.servers.address import Address
from hostplan.measuring.servers.connecting import connect
from hostplan.tools.tool import MysqlTls
from hostplan.tools.transactions import Between, Script, Transaction, standard_script
from tests.support.certificates import issue
from tests.support.quicktests import measured, only_tls, soon
from tests.support.servers import HOST, address_of, postgresql, require

TOOLS = ["sysbench", "pgbench"]
GREETING = (
    b"\x0a8.0.36\0\1\0\0\0saltsalt\0\x0f\xa2\x21\2\0\x0a\0\x15"
    + bytes(10)
    + b"saltsaltsalt\0mysql_native_password\0"
)


def packet(number, payload):
    return len(payload).to_bytes(3, "little") + bytes([number]) + payload


def point_selects(address):
    return make_generator("sysbench", address, standard_script("point-select", "t", 9))


def heard_by_a_server_without_tls(monkeypatch, request_):
    """What sysbench sends to one that answers its login with this request."""
    require("sysbench")
    heard = []

    class AsksForIt(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                for message in (packet(0, GREETING), packet(2, b"\xfe" + request_)):
                    self.request.sendall(message)
                    heard.append(self.request.recv(4096))

    monkeypatch.setenv("LIBMYSQL_ENABLE_CLEARTEXT_PLUGIN", "1")
    monkeypatch.setattr("hostplan.measuring.generators.external.trouble_with", lambda _: None)
    with socketserver.TCPServer((HOST, 0), AsksForIt) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        login = {"user": "someone", "password": "open-sesame", "database": "shop", "tls": "disable"}
        address = Address(family="mysql", host=HOST, port=server.server_address[1], **login)
        with pytest.raises(HostplanError, match="sysbench failed"):
            point_selects(address).run_step(1, 0, 1, id)
        server.shutdown()
    assert heard
    return b"".join(heard)


@pytest.mark.parametrize(
    "request_", [b"mysql_clear_password\0", b"dialog\0\5Password: "], ids=["clear", "dialog"]
)
def test_sysbench_sends_no_password_in_clear_text(monkeypatch, request_):
    heard = heard_by_a_server_without_tls(monkeypatch, request_)
    assert b"someone" in heard
    assert b"open-sesame" not in heard


def test_sysbench_sends_no_login_once_a_server_stops_offering_tls(monkeypatch):
    tls = MysqlTls("require", "0" * 40)
    monkeypatch.setattr("hostplan.measuring.generators.logins._mysql_tls", lambda _: tls)
    assert heard_by_a_server_without_tls(monkeypatch, b"mysql_native_password\0") == b""


def test_sysbench_refuses_another_certificate(monkeypatch, mysql_server, tmp_path):
    issue(tmp_path, HOST)
    tls = MysqlTls("verify-ca", "0" * 40, str(tmp_path / "ca.pem"))
    monkeypatch.setattr("hostplan.measuring.generators.logins._mysql_tls", lambda _: tls)
    with pytest.raises(HostplanError, match=r"sysbench failed.*(SSL|TLS)"):
        point_selects(address_of(mysql_server)).run_step(1, 0, 1, id)


def test_sysbench_encrypts_where_hostplan_does(workspace, mysql_server):
    with only_tls(mysql_server):
        outcome = measured(
            workspace, mysql_server, generator="sysbench", workload="read-write", connections=(2,)
        )
    assert (outcome.ending, len(outcome.runs)) == ("finished", 1), outcome.warnings


@pytest.mark.parametrize("tls", ["disable", "require"])
def test_sysbench_counts_failed_statements_with_or_without_tls(mysql_server, tls):
    # One draw in ten makes the subquery give two rows.
    risky = "SELECT (SELECT 1 UNION SELECT 2 FROM DUAL WHERE {0} = 1)"
    script = Script("risky", (Transaction((risky,), (Between(1, 10),)),), allow_writes=False)
    generator = make_generator("sysbench", address_of(mysql_server, tls=tls), script)
    step = generator.run_step(2, 1, 1, id)
    assert step.error_share == pytest.approx(0.1, abs=0.04)
    assert "more than 1 row" in step.first_error


@pytest.mark.parametrize("generator", TOOLS)
def test_a_service_or_a_relative_path_does_not_weaken_a_tool(
    workspace, pg_server, tmp_path, monkeypatch, generator
):
    shutil.copy(pg_server.ca_file, tmp_path / "my ca.pem")
    (tmp_path / "services").write_text("[lax]\nsslmode=disable\n")
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    monkeypatch.setenv("PGSERVICE", "lax")
    monkeypatch.chdir(tmp_path)
    address = address_of(pg_server, tls="verify-full", ca_file="my ca.pem")
    links = """SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
        WHERE query LIKE 'SELECT c FROM%'"""
    seen = set()
    with connect(address) as session:
        outcome = measured(
            workspace,
            pg_server,
            progress=lambda *_: seen.update(session.query(links)),
            address=address,
            generator=generator,
            connections=(1,),
        )
    assert (outcome.ending, seen) == ("finished", {(True,)})


def test_every_generator_shows_the_client_certificate(workspace, tmp_path):
    cert, key = map(str, issue(tmp_path, HOST))
    with postgresql(tls=True) as server:
        data = server.socket.with_name("data")
        shutil.copy(tmp_path / "ca.pem", data / "clients.pem")
        (data / "pg_hba.conf").write_text(
            "local all all trust\nhostssl all all all scram-sha-256 clientcert=verify-ca\n"
        )
        server.sql("ALTER SYSTEM SET ssl_ca_file = 'clients.pem'; SELECT pg_reload_conf()")
        assert soon(lambda: server.sql("SHOW ssl_ca_file") == "clients.pem")
        with pytest.raises(HostplanError, match="client certificate"):
            connect(address_of(server))
        address = address_of(server, cert_file=cert, key_file=key)
        for name in ("built-in", *TOOLS):
            outcome = measured(workspace, server, address=address, generator=name, connections=(1,))
            assert (outcome.ending, len(outcome.runs)) == ("finished", 1)
