"""Load leaves nothing on a backend, and SQL that may not write does not."""

import socket
import socketserver
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from threading import Thread

import pytest

from hostplan.errors import Cancelled
from hostplan.measuring.generators.builtin import BuiltIn
from hostplan.measuring.generators.mysql_session import MysqlSession
from hostplan.measuring.own_sql import parse_sql
from hostplan.measuring.servers.connecting import connect
from tests.support.pooler import pgbouncer
from tests.support.quicktests import measured, soon
from tests.support.servers import address_of, mariadb, postgresql

POSTGRESQL_SHOP = """
CREATE TABLE orders (id int);
CREATE FUNCTION place_order() RETURNS int LANGUAGE sql
    AS 'INSERT INTO orders VALUES (1) RETURNING 1';
CREATE FUNCTION unlock() RETURNS text LANGUAGE sql AS $$
    SELECT set_config('work_mem', '77MB', false);
    SELECT set_config('default_transaction_read_only', 'off', false) $$;
"""
MYSQL_SHOP = (
    "CREATE TABLE orders (id int)",
    "CREATE FUNCTION place_order() RETURNS int BEGIN INSERT INTO orders VALUES (1); RETURN 1; END",
    "CREATE FUNCTION unlock_() RETURNS int BEGIN SET SESSION tx_read_only = 0; RETURN 1; END",
)


@pytest.fixture(scope="module")
def pg_shop():
    with postgresql() as server:
        server.sql(POSTGRESQL_SHOP)
        yield server


@pytest.fixture
def pool(pg_shop):
    with pgbouncer(pg_shop) as pool:
        yield pool


@pytest.fixture(scope="module")
def mysql_shop():
    with mariadb() as server:
        with connect(address_of(server)) as session:
            for statement in MYSQL_SHOP:
                session.query(statement)
        yield server


@contextmanager
def proxied(server):
    """Greets with an id of its own, as ProxySQL does. Yields its address and what clients sent."""
    sent = []

    def relay(source, to, seen):
        with suppress(OSError):
            while data := source.recv(65536):
                seen.append(data)
                to.sendall(data)
            to.shutdown(socket.SHUT_RDWR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection((server.host, server.port)) as backend:
                greeting = bytearray(backend.recv(65536))
                greeting[greeting.index(0, 5) + 4] ^= 0x40
                self.request.sendall(greeting)
                Thread(target=relay, args=(backend, self.request, []), daemon=True).start()
                relay(self.request, backend, sent)

    with socketserver.ThreadingTCPServer((server.host, 0), Handler) as proxy:
        proxy.daemon_threads = True
        Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield replace(address_of(server), port=proxy.server_address[1]), sent
        finally:
            proxy.shutdown()


def step(address, sql, connections=2, seconds=0.4, on_tick=lambda _: None):
    with closing(BuiltIn(address, parse_sql(sql, False, address.family))) as generator:
        return generator.run_step(connections, 0, seconds, on_tick)


def assert_unchanged(pool, before):
    """PgBouncer replaces a backend whose client left in mid-transaction."""
    after = pool.snapshot()
    kept = after.keys() & before.keys()
    assert kept
    for pid in kept:
        assert after[pid].settings.items() - before[pid].settings.items() == set()
        assert after[pid] == before[pid]


@pytest.mark.parametrize("generator", ["built-in", "sysbench", "pgbench"])
@pytest.mark.parametrize("workload", ["point-select", "read-write"])
def test_a_quicktest_leaves_every_backend_as_it_was(workspace, pool, generator, workload):
    before = pool.snapshot()
    outcome = measured(
        workspace, pool.server, generator=generator, workload=workload, connections=(2,)
    )
    assert (outcome.ending, len(outcome.runs)) == ("finished", 1)
    assert_unchanged(pool, before)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT place_order()",
        "begin; SELECT 1; SELECT place_order(); end",
        "BEGIN WORK ISOLATION LEVEL SERIALIZABLE, DEFERRABLE; SELECT place_order(); COMMIT",
        "START TRANSACTION READ ONLY; SELECT place_order(); COMMIT WORK",
    ],
)
def test_no_pooled_backend_takes_a_write(pool, sql):
    result = step(pool.address, sql, connections=6)
    assert (result.transactions, pool.server.sql("SELECT count(*) FROM orders")) == (0, "0")
    assert "read-only transaction" in result.first_error


@pytest.mark.parametrize("sql", ["SELECT unlock()", "BEGIN; SELECT unlock(); COMMIT"])
def test_what_a_function_sets_is_undone(pool, sql):
    before = pool.snapshot()
    result = step(pool.address, sql)
    assert result.transactions > 0 == result.errors
    assert_unchanged(pool, before)


def test_the_isolation_level_is_kept(pool):
    check = "SELECT 1 / (current_setting('transaction_isolation') = 'serializable')::int"
    result = step(pool.address, f"BEGIN ISOLATION LEVEL SERIALIZABLE; {check}; COMMIT")
    assert result.transactions > 0 == result.errors


def test_cancel_behind_pgbouncer_stops_only_its_own_statements(pg_shop, pool):
    def running(mark):
        active = "SELECT query FROM pg_stat_activity WHERE state = 'active'"
        return pg_shop.sql(active).count(mark)

    def cancel_when_running(_tick):
        if running("endless") == 2 and running("bystander"):
            raise Cancelled

    with ThreadPoolExecutor() as threads, connect(address_of(pg_shop)) as gate:
        gate.query("SELECT pg_advisory_lock(1)")
        other = threads.submit(pool.server.sql, "SELECT 'bystander', pg_advisory_xact_lock(1)")
        with pytest.raises(Cancelled):
            step(pool.address, "SELECT pg_sleep(60), 'endless'", 2, 30, cancel_when_running)
        assert soon(lambda: not running("endless"))
    assert "bystander" in other.result()


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT place_order()",
        "begin work; SELECT place_order(); commit",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT; SELECT place_order(); COMMIT",
        "SELECT unlock_(); SELECT place_order()",
        "BEGIN; SELECT unlock_(); SELECT place_order(); COMMIT",
    ],
)
def test_mysql_takes_no_write(mysql_shop, sql):
    assert "READ ONLY transaction" in step(address_of(mysql_shop), sql).first_error
    assert mysql_shop.sql("SELECT count(*) FROM orders") == "0"


def test_a_mysql_proxy_gets_no_setting_and_its_backend_back_after_each_operation(mysql_shop):
    with proxied(mysql_shop) as (address, sent):
        result = step(address, "SELECT 'mine'", connections=1)
    statements = [packet[5:].decode() for packet in sent if packet[3:5] == b"\0\3"]
    first = statements.index("START TRANSACTION READ ONLY")
    assert statements[first + 1 : first + 3] == ["SELECT 'mine'", "ROLLBACK"]
    assert statements.count("ROLLBACK") >= result.transactions > 0
    assert not any("SESSION" in each or "@" in each for each in statements)


@pytest.mark.parametrize("is_pooled", [True, False])
def test_only_a_mysql_session_of_its_own_is_killed(mysql_shop, is_pooled):
    def kills():
        return mysql_shop.sql("SHOW GLOBAL STATUS LIKE 'Com_kill'")

    before = kills()
    with proxied(mysql_shop) as (proxy, _):
        address = proxy if is_pooled else address_of(mysql_shop)
        with closing(MysqlSession(address)) as session:
            MysqlSession.interrupt(address, [session])
    assert (kills() == before) == is_pooled
