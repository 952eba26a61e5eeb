"""Quick-tests through SSH, and those from afar without it."""

import os
import signal
import socket
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

from hostplan.errors import Cancelled
from hostplan.measuring.generators.choosing import MissingTool
from hostplan.measuring.generators.logins import remote_login
from hostplan.measuring.generators.together import added
from hostplan.measuring.remote.route import routed
from hostplan.measuring.remote.ssh import UnknownHostKey
from hostplan.measuring.request import Sample
from hostplan.measuring.servers.address import url_of
from hostplan.measuring.servers.connecting import connect
from hostplan.measuring.servers.failures import BadCertificate, NothingListens
from hostplan.operations.quicktesting import run_quicktest
from hostplan.tools.step import Histogram, StepResult
from hostplan_models.records.runs import ROUND_TRIP
from tests.support.quicktests import briefed, descendants, only_tls, scratch_tables, soon
from tests.support.servers import _free_port, address_of, url_with_password
from tests.support.ssh import clients, sshd

BOTH = ("load1", "load2")


def through(ssh, server, via=BOTH, address=None, **changes):
    address = address or address_of(server)
    usual = {"via": via, "ssh_config": ssh.config, "seconds": 1, "connections": (3,)}
    return briefed(server, address, **usual | changes)


def assert_nothing_left(ssh, server):
    assert soon(lambda: not ssh.leftovers() and not ssh.processes())
    assert not clients("load1") + clients("load2")
    assert not scratch_tables(server)


def test_two_machines_share_a_step(workspace, ssh_server, server):
    samples, commands = [], []

    def watch(news):
        if isinstance(news, Sample):
            samples.append(news)
            commands.append(list(descendants(os.getpid()).values()))

    briefing = through(ssh_server, server, connections=(1, 3), seconds=2)
    outcome = run_quicktest(workspace, briefing, watch)
    assert outcome.ending == "finished", outcome.warnings
    assert [run.connections for run in outcome.runs] == [1, 3]
    run = outcome.runs[1]
    # By Little's law, the rate of one machine alone would account for only one or two of them.
    assert 2.3 < run.throughput * run.avg_ms / 1000 < 3.6
    assert 0 < run.p95_ms <= run.p99_ms
    assert all(sample.throughput and sample.p95_ms for sample in samples)
    words = " ".join(commands[[sample.connections for sample in samples].index(3)]).split()
    option = "--threads" if server.family == "mysql" else "--client"
    assert {f"{option}=1", f"{option}=2"} <= set(words)
    assert server.password not in str(commands)
    assert_nothing_left(ssh_server, server)


def test_percentiles_come_from_all_transactions():
    def step(count, seconds, latency_s):
        ms = 1000 * latency_s
        return StepResult(
            connections=1,
            seconds=seconds,
            transactions=count,
            errors=0,
            average_ms=ms,
            p95_ms=ms,
            p99_ms=ms,
            first_error="",
            rates=(count,),
            client_cpu=0.1,
            is_client_bound=False,
            latencies=Histogram([latency_s] * count),
        )

    both = added([step(970, 1, 0.001), step(30, 2, 0.1)])
    found = both.throughput, both.average_ms, both.p95_ms, both.p99_ms
    assert found == pytest.approx((985, 3.97, 1, 100), rel=0.006)


def test_a_server_that_hangs_stops_the_test(workspace, ssh_server, server):
    def watch(_):
        if server.family == "mysql":
            blocker.query(f"LOCK TABLES {briefing.table} WRITE")
        else:
            blocker.query(f"BEGIN; LOCK TABLE {briefing.table}")

    def progress(activity, _):
        if activity.startswith("Measuring") and not release.is_alive():
            release.start()

    briefing = through(ssh_server, server, seconds=30, latency_ceiling_ms=500)
    blocker = connect(address_of(server))
    release = threading.Timer(4, blocker.close)
    assert run_quicktest(workspace, briefing, watch, progress)[::2] == ((), "stopped")
    assert_nothing_left(ssh_server, server)


@pytest.mark.parametrize("cut", BOTH)
def test_a_link_cut_in_mid_step(workspace, ssh_server, server, cut):
    def watch(news):
        if isinstance(news, Sample) and news.connections == 2 and not was_cut:
            was_cut.extend(clients(cut))
            for pid in was_cut:
                os.kill(pid, signal.SIGKILL)

    was_cut = []
    briefing = through(ssh_server, server, connections=(1, 2), seconds=3)
    outcome = run_quicktest(workspace, briefing, watch)
    assert (outcome.ending, len(outcome.runs)) == ("lost", 1)
    assert_nothing_left(ssh_server, server)


def test_cancel_and_the_ceiling_stop_every_machine(workspace, ssh_server, server):
    def watch(_):
        raise Cancelled

    briefing = through(ssh_server, server, seconds=20)
    assert run_quicktest(workspace, briefing, watch)[::2] == ((), "cancelled")
    assert_nothing_left(ssh_server, server)
    briefing = through(ssh_server, server, seconds=20, latency_ceiling_ms=0.001)
    assert run_quicktest(workspace, briefing, id)[::2] == ((), "stopped")
    assert_nothing_left(ssh_server, server)


def test_an_unknown_key_or_a_missing_tool_is_found_before_any_load(ssh_server, server, tmp_path):
    with pytest.raises(UnknownHostKey):
        through(ssh_server, server, via=("load1", "stranger"))
    with sshd() as bare:
        for tool in ("sysbench", "pgbench"):
            (bare.bin / tool).symlink_to("/bin/false")
        with pytest.raises(MissingTool, match="load1 and load2"):
            through(bare, server)
        assert_nothing_left(bare, server)


@pytest.mark.parametrize("generator", ["built-in", "sysbench"])
def test_names_with_quotes_and_spaces(hostplan, server, generator):
    name, password = "it's my db", "a 'b\" $c `d`"
    if server.family == "mysql":
        account = "`it's my db`@`127.0.0.1`"
        make = f"CREATE DATABASE `{name}`; GRANT ALL ON `{name}`.* TO {account} IDENTIFIED BY "
        drop = f"DROP DATABASE `{name}`; DROP USER {account}"
    else:
        make = f'CREATE DATABASE "{name}"; CREATE USER "{name}" SUPERUSER PASSWORD '
        drop = f'DROP DATABASE "{name}"; DROP USER "{name}"'
    server.sql(make + "'" + password.replace("'", "''") + "'")
    url = url_of(address_of(server, user=name, database=name, tls="disable"))
    url += "&password=" + "".join(f"%{ord(each):02X}" for each in password)
    try:
        with sshd(tmp_name="it's a folder") as ssh:
            document = hostplan(
                *("quicktest", url, "--via", "load1", "--ssh-config", ssh.config, "--yes"),
                *("--host", "my 'box'", "--connections", 2, "--seconds", 1, "--warm-up", 0),
                *("--rows", 1000, "--generator", generator),
            )
            assert len(document["runs"]) == 1
            assert_nothing_left(ssh, server)
    finally:
        server.sql(drop)


def test_observing_through_a_machine(hostplan, ssh_server, server):
    options = "--seconds", 0.1, "--ssh-config", ssh_server.config, "--via"
    assert hostplan("observe", url_with_password(server), *options, "load1")["max_connections"]
    hostplan("observe", url_with_password(server), *options, "stranger", status=1)
    assert_nothing_left(ssh_server, server)


def test_a_tunnel_reaches_a_socket_and_tells_a_closed_port(ssh_server, server):
    by_socket = address_of(server, host="", port=None, socket=str(server.socket))
    with connect(routed(by_socket, ["load1"], ssh_server.config)) as session:
        assert session.query("SELECT 1") == [(1,)]
    with pytest.raises(NothingListens, match="load1"):
        connect(routed(address_of(server, port=_free_port()), ["load1"], ssh_server.config))


def test_a_tunnel_checks_the_name_in_the_certificate(ssh_server, server):
    address = address_of(server, tls="verify-full", ca_file=server.ca_file)
    address = routed(address, ["load1"], ssh_server.config)
    with connect(address) as session:
        assert session.protection == "verified"
    with pytest.raises(BadCertificate):
        connect(replace(address, host="localhost"))


@pytest.mark.parametrize("mode", ["prefer", "verify-full"])
def test_sysbench_keeps_the_tls_of_a_mysql_server(workspace, ssh_server, mysql_server, mode):
    ca_file = mysql_server.ca_file if mode == "verify-full" else ""
    address = address_of(mysql_server, tls=mode, ca_file=ca_file)
    briefing = through(ssh_server, mysql_server, address=address)
    with only_tls(mysql_server):
        outcome = run_quicktest(workspace, briefing, id)
    assert (outcome.ending, len(outcome.runs)) == ("finished", 1), outcome.warnings
    assert_nothing_left(ssh_server, mysql_server)


def test_pgbench_gets_the_users_own_tls_and_password(
    workspace, ssh_server, pg_server, home, monkeypatch
):
    monkeypatch.setenv("PGSSLMODE", "verify-full")
    monkeypatch.setenv("PGSSLROOTCERT", pg_server.ca_file)
    (home / ".pgpass").touch(0o600)
    (home / ".pgpass").write_text(f"*:1:*:*:wrong\n*:{pg_server.port}:*:*:{pg_server.password}\n")
    briefing = through(ssh_server, pg_server, ("load1",), address_of(pg_server, password=""))
    login = remote_login(briefing.address).login
    assert {"sslmode=verify-full", "sslrootcert=root.crt"} <= set(login.connection_string.split())
    assert run_quicktest(workspace, briefing, id).ending == "finished"


@contextmanager
def far_away(server, delay_s):
    """A port that leads to the server, and holds back all that is sent to it."""

    def carry(source, sink, delay_s):
        with suppress(OSError), source:
            while data := source.recv(1 << 20):
                time.sleep(delay_s)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def serve():
        with suppress(OSError):
            while True:
                near, far = listener.accept()[0], socket.create_connection(place)
                for ends in ((near, far, delay_s), (far, near, 0)):
                    threading.Thread(target=carry, args=ends, daemon=True).start()

    place = server.host, server.port
    with socket.create_server((server.host, 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield address_of(server, port=listener.getsockname()[1])
        listener.shutdown(socket.SHUT_RDWR)


def test_a_long_round_trip_is_told_first_and_gives_lower_bounds(workspace, server):
    near = briefed(server, connections=(1,))
    with far_away(server, 0.01) as address:
        far = briefed(server, address, connections=(1,))
        assert far.round_trip_ms >= 10
        assert sum("--via" in warning for warning in far.warnings) == 1
        assert ROUND_TRIP in run_quicktest(workspace, far, id).runs[0].flags
    assert not any("--via" in warning for warning in near.warnings)
    assert ROUND_TRIP not in run_quicktest(workspace, near, id).runs[0].flags
