import os
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import pairwise

import pytest

from hostplan.errors import Cancelled, HostplanError
from hostplan.measuring.generators.builtin import BuiltIn
from hostplan.measuring.own_sql import parse_sql
from hostplan.measuring.servers.connecting import connect
from hostplan.measuring.servers.failures import ServerLost, WrongPassword
from hostplan.tools.transactions import standard_script, table_statements
from tests.support.servers import address_of, mariadb, postgresql

ROWS = 2500
SLEEP = {"mysql": "SELECT SLEEP({})", "postgresql": "SELECT pg_sleep({})"}
# Unlike a sleep, these go on after their client has gone.
ENDLESS = {
    "mysql": "SELECT BENCHMARK(300000000, MD5('endless'))",
    "postgresql": "SELECT pg_sleep(60), 'endless'",
}
STATEMENTS = {
    "mysql": "SELECT info FROM information_schema.processlist",
    "postgresql": "SELECT query FROM pg_stat_activity WHERE state = 'active'",
}


@pytest.fixture
def table(server):
    with connect(address_of(server)) as session:
        for statement in table_statements(server.family, "load_rows", ROWS):
            session.query(statement)
        yield "load_rows"
        session.query("DROP TABLE load_rows")


@pytest.fixture(autouse=True)
def several_workers(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 3)


def step(server, script, connections=2, seconds=0.4, warm_up=0, on_tick=lambda _: None, **changes):
    if isinstance(script, str):
        script = parse_sql(script, True, server.family)
    with closing(BuiltIn(address_of(server, **changes), script)) as generator:
        return generator.run_step(connections, warm_up, seconds, on_tick)


def workers_of(parent):
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
    rows = [line.split(maxsplit=2) for line in listing.splitlines()]
    return [int(pid) for pid, of, args in rows if int(of) == parent and "--load-worker" in args]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def endless_statements(server):
    return server.sql(STATEMENTS[server.family]).count("endless")


def eventually(condition, seconds=10):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


def under_load(action):
    return lambda tick: tick.seconds and action()


def cancel():
    raise Cancelled


@pytest.mark.parametrize("workload", ["point-select", "read-only", "read-write"])
def test_standard_workloads_run_and_keep_the_table_whole(server, table, workload):
    result = step(server, standard_script(workload, table, ROWS), connections=1)
    assert result.transactions > 0
    assert (result.errors, result.first_error) == (0, "")
    assert server.sql(f"SELECT COUNT(*), MIN(id), MAX(id) FROM {table}") == f"{ROWS}\t1\t{ROWS}"
    assert workers_of(os.getpid()) == []


def test_figures_are_those_of_a_known_delay(server):
    ticks = []
    result = step(server, SLEEP[server.family].format(0.05), 3, 1.1, 0.3, ticks.append)
    assert 50 <= result.average_ms <= result.p99_ms * 1.01
    assert result.throughput * result.average_ms / 1000 == pytest.approx(3, rel=0.2)
    assert (len(result.rates), result.is_client_bound) == (1, False)
    assert sum(tick.seconds for tick in ticks if tick.is_warm_up) == pytest.approx(0.3)
    assert sum(tick.transactions for tick in ticks if not tick.is_warm_up) == result.transactions


def test_counts_and_weights_agree_with_the_server(server, table):
    server.sql(f"UPDATE {table} SET k = 0")
    sql = f"""-- weight: 3
        UPDATE {table} SET k = k + 1 WHERE id = {{1..9}};
        BEGIN; UPDATE {table} SET k = k + 1 WHERE id = 20; SELECT no_such_column; COMMIT"""
    result = step(server, sql, seconds=1)
    assert 0 <= int(server.sql(f"SELECT SUM(k) FROM {table}")) - result.transactions <= 2
    assert result.error_share == pytest.approx(0.25, abs=0.12)
    assert "no_such_column" in result.first_error


def test_deadlocks_are_errors_and_the_load_goes_on(server, table):
    update = f"UPDATE {table} SET k = k + 1 WHERE id = "
    pause = SLEEP[server.family].format(0.01)
    hurry = "SET LOCAL deadlock_timeout = 20;" if server.family == "postgresql" else ""
    sql = "".join(
        f"BEGIN; {hurry} {update}{a}; {pause}; {update}{b}; COMMIT;" for a, b in [(1, 2), (2, 1)]
    )
    result = step(server, sql, connections=4, seconds=1)
    assert "deadlock" in result.first_error.lower()
    assert result.errors > 0 and result.transactions > 0


def test_the_server_refuses_writes_that_the_parser_did_not_see(server, table):
    script = replace(parse_sql(f"DELETE FROM {table}", True, server.family), allow_writes=False)
    result = step(server, script)
    assert (result.transactions, result.error_share, result.p95_ms) == (0, 1, None)
    assert server.sql(f"SELECT COUNT(*) FROM {table}") == str(ROWS)


@pytest.mark.parametrize("start", [mariadb, postgresql])
def test_large_messages_over_tls_and_then_a_crash(start):
    options = ["--max-allowed-packet=64M"] if start is mariadb else []
    with start(*options, tls=True) as server:
        tls = {"tls": "verify-full", "ca_file": server.ca_file}
        sql = f"BEGIN; SELECT '{'😀' * 900_000}'; SELECT REPEAT('x', 17000000); COMMIT"
        ticks = []

        def crash_after_two(tick):
            ticks.append(tick)
            if sum(each.transactions for each in ticks) >= 2:
                server.kill()

        with pytest.raises(ServerLost):
            step(server, sql, 1, seconds=30, on_tick=crash_after_two, **tls)
    assert sum(tick.transactions for tick in ticks) >= 2
    assert not any(tick.errors for tick in ticks)
    assert workers_of(os.getpid()) == []


def test_a_procedure_with_several_results_is_one_operation(mysql_server):
    with connect(address_of(mysql_server)) as session:
        session.query("CREATE PROCEDURE thrice() BEGIN SELECT 1; SELECT SLEEP(0.05); SELECT 3; END")
        result = step(mysql_server, "CALL thrice()", connections=1)
        session.query("DROP PROCEDURE thrice")
    assert 0 < result.transactions <= 8


def test_a_failed_login_is_explained(server):
    with pytest.raises(WrongPassword):
        step(server, "SELECT 1", password="wrong")


def test_cancel_stops_statements_on_the_server(server):
    def cancel_when_running():
        if endless_statements(server) == 2:
            cancel()

    with pytest.raises(Cancelled):
        step(server, ENDLESS[server.family], seconds=30, on_tick=under_load(cancel_when_running))
    assert workers_of(os.getpid()) == []
    eventually(lambda: endless_statements(server) == 0, seconds=2)


@contextmanager
def frozen(server):
    os.kill(server.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(server.pid, signal.SIGCONT)


def test_ticks_come_and_cancel_works_while_a_login_hangs(server):
    ticks = []

    def cancel_soon(tick):
        ticks.append(tick)
        if len(ticks) == 5:
            cancel()

    with frozen(server), pytest.raises(Cancelled):
        step(server, "SELECT 1", on_tick=cancel_soon)
    assert not any(tick.seconds for tick in ticks)
    assert workers_of(os.getpid()) == []


def test_a_statement_that_hangs_shows_in_ticks_and_ends_with_the_step(server):
    ticks = []
    result = step(server, ENDLESS[server.family], 1, seconds=0.6, on_tick=ticks.append)
    assert (result.transactions, result.errors) == (0, 0)
    assert all(a.waiting_ms <= b.waiting_ms for a, b in pairwise(ticks))
    assert ticks[-1].waiting_ms > 400
    eventually(lambda: endless_statements(server) == 0, seconds=2)


def test_a_killed_worker_fails_the_step(server):
    def kill_one():
        for pid in workers_of(os.getpid())[1:]:
            os.kill(pid, signal.SIGKILL)

    with pytest.raises(HostplanError, match="ended early"):
        step(server, "SELECT 1", seconds=30, on_tick=under_load(kill_one))


CALLER_WITHOUT_A_MAIN_GUARD = """
from hostplan.measuring.servers.address import Address
from hostplan.measuring.generators.builtin import BuiltIn
from hostplan.measuring.own_sql import parse_sql
address = Address(**{address!r})
try:
    BuiltIn(address, parse_sql({sql!r}, False, address.family)).run_step(2, 0, 30, lambda _: None)
except KeyboardInterrupt:
    pass
"""


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_workers_and_their_statements_end_quietly_with_the_caller(server, tmp_path, ending):
    program = tmp_path / "caller.py"
    address, sql = vars(address_of(server)), ENDLESS[server.family]
    program.write_text(CALLER_WITHOUT_A_MAIN_GUARD.format(address=address, sql=sql))
    with subprocess.Popen(
        [sys.executable, program],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as caller:
        eventually(lambda: endless_statements(server) == 2)
        workers = workers_of(caller.pid)
        shown = subprocess.check_output(["ps", "eww", *map(str, workers)], text=True)
        os.killpg(caller.pid, ending)
        assert caller.communicate(timeout=10)[1] == b""
    assert workers
    assert "PYTHONPATH=" in shown and server.password not in shown
    eventually(lambda: not any(map(is_alive, workers)))
    eventually(lambda: endless_statements(server) == 0, seconds=2)


def test_workers_load_neither_qt_nor_numpy():
    modules = ", ".join(
        f"hostplan.measuring.generators.{m}"
        for m in ("worker", "mysql_session", "postgresql_session")
    )
    program = f"import sys, {modules}; print({{'numpy', 'PySide6'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
