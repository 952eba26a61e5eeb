import math
import threading
from dataclasses import replace

import pytest

from hostplan.errors import HostplanError
from hostplan.measuring.request import Request
from hostplan.measuring.servers.address import Address
from hostplan.measuring.servers.connecting import connect
from hostplan.operations.quicktesting import available_generators, brief, run_quicktest
from tests.support.quicktests import briefed, measured, scratch_tables
from tests.support.servers import address_of, mariadb, postgresql


def test_it_says_what_will_happen_and_changes_nothing(server):
    briefing = briefed(server, connections=(16, 1, 4), seconds=5, warm_up=2)
    said = " ".join(briefing.sentences)
    for words in (briefing.table, f":{server.port}", "sbtest", "1, 4 and 16", "at most 21 s"):
        assert words in said
    assert server.password not in repr(briefing)
    assert ["this computer" in briefing.warnings[0], "fits" in briefing.warnings[1]] == [True] * 2
    assert len(briefing.warnings) == 2
    assert not briefing.leftovers
    assert not scratch_tables(server)
    assert "fits" not in " ".join(briefed(server, rows=5_000_000).warnings)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"host": " "}, "Name the host"),
        ({"seconds": math.nan}, "seconds of a step"),
        ({"warm_up": -1}, "warm-up"),
        ({"rows": 10**12}, "rows"),
        ({"connections": (0,)}, "connection count"),
        ({"connections": (1,) * 101}, "steps"),
        ({"sql": "SELECT 1"}, "custom"),
        ({"workload": "custom", "sql": "DELETE FROM t"}, "read-only"),
        ({"workload": "custom", "sql": "SELECT 1", "generator": "sysbench"}, "standard workloads"),
        ({"generator": "pgbench"}, "only PostgreSQL"),
    ],
)
def test_a_request_that_cannot_work_is_refused_before_connecting(tmp_path, changes, message):
    nowhere = Address(family="mysql", socket=str(tmp_path / "none"), tls="require")
    with pytest.raises(HostplanError, match=message):
        brief(nowhere, replace(Request(host="box"), **changes))


def test_a_tool_that_is_not_installed(pg_server, monkeypatch, tmp_path):
    assert available_generators("postgresql") == ("built-in", "pgbench", "sysbench")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert available_generators("postgresql") == ("built-in",)
    with pytest.raises(HostplanError, match="pgbench is not installed"):
        briefed(pg_server, generator="pgbench")


def test_a_busy_server(server):
    stop = threading.Event()

    def work(session):
        while not stop.is_set():
            session.query("SELECT txid_current()" if server.family != "mysql" else "SELECT 1")

    with connect(address_of(server)) as session:
        worker = threading.Thread(target=work, args=(session,))
        worker.start()
        try:
            # PostgreSQL publishes a session's counters about once a second.
            warnings = (briefed(server).warnings[0] for _ in range(5))
            assert any("already busy" in warning for warning in warnings)
        finally:
            stop.set()
            worker.join()


@pytest.mark.parametrize("start", [mariadb, postgresql])
def test_counts_stay_below_the_free_connections(workspace, start):
    with start("--max-connections=15") as server:
        briefing = briefed(server, connections=(2, 50, 500))
        assert briefing.counts[0] == 2 < briefing.counts[1] < 12
        assert "cut from 500" in briefing.warnings[0]
        outcome = run_quicktest(workspace, briefing, lambda _: None)
        assert tuple(run.connections for run in outcome.runs) == briefing.counts
        others = [connect(address_of(server)) for _ in range(11)]
        with pytest.raises(HostplanError, match="too few free"):
            briefed(server)
        for session in others:
            session.close()


def test_choosing_a_database_a_replica_and_a_read_only_server(workspace):
    with mariadb("--server-id=2") as server:
        unnamed = address_of(server, database="")
        server.sql("CREATE DATABASE shop")
        assert briefed(server, unnamed).address.database == "sbtest"
        with pytest.raises(HostplanError, match="server's own"):
            briefed(server, address_of(server, database="mysql"))
        with connect(unnamed) as session:
            session.query("DROP DATABASE sbtest")
            assert briefed(server, unnamed).address.database == "shop"
            session.query("CREATE DATABASE crm")
            with pytest.raises(HostplanError, match="sees crm and shop"):
                briefed(server, unnamed)
            session.query("CREATE DATABASE sbtest")
        server.sql(f"CHANGE MASTER TO MASTER_HOST='{server.host}', MASTER_PORT={server.port}")
        for changes in ({}, {"workload": "custom", "sql": "DO 1", "allow_writes": True}):
            with pytest.raises(HostplanError, match="is a replica, so it gets no scratch table"):
                briefed(server, **changes)
        assert "lag behind" in briefed(server, workload="custom", sql="SELECT 1").warnings[0]
        server.sql("RESET SLAVE ALL; SET GLOBAL read_only = 1")
        with pytest.raises(HostplanError, match="is read-only, so a scratch table"):
            briefed(server)
        assert measured(workspace, server, workload="custom", sql="SELECT 1").ending == "finished"


def test_a_replica_and_a_user_without_the_monitoring_grant():
    with mariadb("--server-id=2") as server:
        server.sql("CREATE USER app IDENTIFIED BY 'app'; GRANT ALL ON sbtest.* TO app")
        server.sql(f"CHANGE MASTER TO MASTER_HOST='{server.host}', MASTER_PORT={server.port}")
        app = address_of(server, user="app", password="app")
        warning = briefed(server, app, workload="read-write").warnings[0]
        assert "replica is unknown; REPLICA MONITOR" in warning
        assert "writes that its source does not have" in warning
        server.sql("START SLAVE SQL_THREAD")
        with pytest.raises(HostplanError, match="is a replica"):
            briefed(server, app, workload="read-write")


def test_it_says_when_the_server_is_not_verified(server):
    assert "encrypted, not verified" in " ".join(briefed(server).sentences)
    verified = address_of(server, ca_file=server.ca_file)
    assert "not verified" not in " ".join(briefed(server, verified).sentences)


def test_a_user_who_may_not_create_tables(workspace, server):
    login = "IDENTIFIED BY" if server.family == "mysql" else "PASSWORD"
    server.sql(f"CREATE USER reader {login} 'reads-only'")
    reader = address_of(server, user="reader", password="reads-only")
    try:
        if server.family == "mysql":
            server.sql("GRANT SELECT ON sbtest.* TO reader")
            outcome = measured(workspace, server, address=reader)
            assert (outcome.runs, outcome.ending) == ((), "stopped")
            assert ["lacks a privilege" in warning for warning in outcome.warnings] == [True]
        else:
            with pytest.raises(HostplanError, match="Grant CREATE"):
                briefed(server, reader)
    finally:
        server.sql("DROP USER reader")
