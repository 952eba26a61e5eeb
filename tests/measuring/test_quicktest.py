import os
from dataclasses import replace

import pytest

from hostplan.errors import Cancelled, HostplanError
from hostplan.library.runs import read_run_excerpt
from hostplan.measuring.request import Sample
from hostplan.measuring.scratch import new_table_name
from hostplan.measuring.sweep import is_past_knee
from hostplan.operations.quicktesting import find_leftovers, remove_leftovers, run_quicktest
from hostplan_models.records import Run
from hostplan_models.transfer.factors import differences
from tests.support.quicktests import briefed, generators_of, measured, scratch_tables
from tests.support.servers import address_of, mariadb, postgresql

GENERATORS = [
    ("mysql_server", "built-in"),
    ("mysql_server", "sysbench"),
    ("pg_server", "built-in"),
    ("pg_server", "sysbench"),
    ("pg_server", "pgbench"),
]


@pytest.fixture(params=GENERATORS, ids="-".join)
def pair(request):
    server = request.getfixturevalue(request.param[0])
    yield server, request.param[1]
    assert not scratch_tables(server)
    assert not generators_of(os.getpid())


def sleeping(server, seconds):
    function = "SLEEP" if server.family == "mysql" else "pg_sleep"
    return {"workload": "custom", "sql": f"SELECT {function}({seconds})"}


def test_each_generator_measures_and_leaves_nothing(workspace, pair):
    server, generator = pair
    news = []
    changes = {"workload": "read-write", "connections": (2,), "warm_up": 0.2, "seconds": 0.4}
    outcome = measured(workspace, server, news.append, generator=generator, **changes)
    [run] = outcome.runs
    assert (outcome.ending, news[-1], run.usable) == ("finished", run, True)
    assert run.setup.workload == f"read-write (quick-test, 1000 rows, {generator})"
    assert "128M" in dict(run.setup.tuning).values()
    assert "short" in run.flags
    # Little's law: two connections that never rest.
    assert run.throughput * run.avg_ms / 1000 == pytest.approx(2, rel=0.25)
    assert run.avg_ms / 3 < run.p95_ms <= run.p99_ms
    assert news[0].is_warm_up
    # sysbench's checkpoint may empty its histogram just before the warm-up's last report.
    assert news[0].throughput > 0 and (news[0].p95_ms or generator == "sysbench")
    [stored] = workspace.contents().runs
    assert stored.run == run._replace(source=run.source._replace(excerpt=""))
    with workspace.file.reading() as db:
        assert "connections: 2" in read_run_excerpt(db, stored.id)
    for path in workspace.file.path.parent.iterdir():
        assert server.password.encode() not in path.read_bytes()


def test_cancel_keeps_the_finished_steps(workspace, pair):
    server, generator = pair
    seen = {}

    def progress(activity, _share):
        if activity == "Measuring: 2 connections":
            seen.update(generators_of(os.getpid()))
            raise Cancelled

    outcome = measured(workspace, server, progress=progress, seconds=0.8, generator=generator)
    assert (outcome.ending, len(outcome.runs)) == ("cancelled", 1)
    assert len(workspace.contents().runs) == 1
    assert seen
    assert server.password not in str(seen)


def test_cancel_while_filling_the_table(workspace, server):
    def progress(_activity, share):
        if share:
            assert scratch_tables(server)
            raise Cancelled

    assert measured(workspace, server, progress=progress, rows=10**6) == ((), (), "cancelled")
    assert not scratch_tables(server)


def test_an_unexpected_failure_removes_the_table_and_keeps_the_steps(workspace, server):
    def watch(news):
        if isinstance(news, Run):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        measured(workspace, server, watch)
    assert not scratch_tables(server)
    assert len(workspace.contents().runs) == 1


@pytest.mark.parametrize(("name", "generator"), GENERATORS)
def test_a_server_killed_under_load(workspace, name, generator):
    with (mariadb if name == "mysql_server" else postgresql)() as server:
        briefing = briefed(server, generator=generator, warm_up=0.2, seconds=0.8)

        def watch(news):
            if isinstance(news, Sample) and news.connections == 2:
                server.kill()

        outcome = run_quicktest(workspace, briefing, watch)
    assert (outcome.ending, [run.connections for run in outcome.runs]) == ("lost", [1])
    assert f"{briefing.table} is left in the database sbtest" in outcome.warnings[1]
    assert len(workspace.contents().runs) == 1
    assert not generators_of(os.getpid())


@pytest.mark.parametrize(("name", "generator"), [GENERATORS[0], *GENERATORS[2:]])
def test_over_verified_tls(workspace, request, name, generator):
    server = request.getfixturevalue(name)
    address = address_of(server, tls="verify-full", ca_file=server.ca_file)
    briefing = briefed(server, address, generator=generator, connections=(1,))
    assert run_quicktest(workspace, briefing, lambda _: None).runs[0].usable


@pytest.mark.parametrize("generator", ["sysbench", "pgbench"])
def test_a_tool_checks_the_certificate_too(workspace, pg_server, mysql_server, tmp_path, generator):
    ca_file = tmp_path / "ca.pem"
    ca_file.write_bytes(pg_server.socket.with_name("ca.pem").read_bytes())
    address = address_of(pg_server, tls="verify-full", ca_file=str(ca_file))

    def progress(activity, _share):
        if activity.startswith("Connecting"):
            ca_file.write_bytes(mysql_server.socket.with_name("ca.pem").read_bytes())

    outcome = measured(
        workspace, pg_server, progress=progress, address=address, generator=generator
    )
    assert not outcome.runs
    assert "certificate" in outcome.warnings[0]


def test_errors_stop_the_step(workspace, pair):
    server, generator = pair
    briefing = briefed(server, seconds=60, generator=generator)

    def watch(news):
        server.sql(f"ALTER TABLE {briefing.table} DROP COLUMN IF EXISTS c")

    outcome = run_quicktest(workspace, briefing, watch)
    assert (outcome.ending, outcome.runs) == ("stopped", ())
    assert "column" in outcome.warnings[0]


def test_the_latency_ceiling_stops_the_step(workspace, pair):
    server, generator = pair
    changes = {"workload": "read-only", "latency_ceiling_ms": 0.01, "seconds": 60}
    outcome = measured(workspace, server, generator=generator, **changes)
    assert (outcome.ending, outcome.runs) == ("stopped", ())
    assert "latency ceiling" in outcome.warnings[0]


def test_a_statement_that_never_ends_stops_the_step(workspace, server):
    outcome = measured(
        workspace, server, seconds=60, latency_ceiling_ms=300, **sleeping(server, 50)
    )
    assert "no answer" in outcome.warnings[0]


def test_a_short_step_of_errors_is_kept_as_unusable(workspace, server):
    outcome = measured(workspace, server, workload="custom", sql="SELECT nothing")
    assert (outcome.ending, [run.usable for run in outcome.runs]) == ("stopped", [False])


@pytest.mark.parametrize(
    ("throughputs", "expected"),
    [
        ([10, 10, 10], False),
        ([10, 20, 40, 41], False),
        ([10, 20, 19, 40], False),
        ([10, 20, 40, 41, 43], True),
        ([10, 20, 15, 9], True),
    ],
)
def test_the_knee(throughputs, expected):
    assert is_past_knee(throughputs) == expected


def test_doubling_ends_past_the_knee_or_says_that_it_did_not(workspace, pg_server):
    one_at_a_time = "SELECT pg_advisory_xact_lock(1), pg_sleep(0.01)"
    own_sql = {"workload": "custom", "sql": one_at_a_time, "allow_writes": True}
    briefing = briefed(pg_server, connections=(), seconds=0.3, **own_sql)
    outcome = run_quicktest(workspace, briefing, lambda _: None)
    assert 4 <= len(outcome.runs) < len(briefing.counts)
    assert not outcome.warnings
    growing = briefed(pg_server, connections=(), **sleeping(pg_server, 0.02))
    outcome = run_quicktest(workspace, replace(growing, counts=(1, 2, 4, 8)), lambda _: None)
    assert "had not levelled off at 8" in outcome.warnings[0]


def test_repeats_and_undo_and_the_same_workload_everywhere(workspace, mysql_server, pg_server):
    briefing = briefed(mysql_server, connections=(1,))
    first, second = (run_quicktest(workspace, briefing, lambda _: None).runs[0] for _ in range(2))
    assert first.setup == second.setup
    other = measured(workspace, pg_server, host="other")
    assert other.runs[0].setup.workload == first.setup.workload
    assert len(workspace.contents().runs) == 4
    assert workspace.undo() == "Import quick-test of other"
    assert len(workspace.contents().runs) == 2


@pytest.mark.parametrize(
    ("start", "usual", "unusual"),
    [
        (mariadb, ("innodb_flush_log_at_trx_commit", 2), ("sort_buffer_size", 65536)),
        (postgresql, ("synchronous_commit", "off"), ("enable_seqscan", "off")),
    ],
)
def test_each_changed_setting_is_the_only_difference(workspace, hostplan, start, usual, unusual):
    def setup_after(name=None, value=None):
        if name and server.family == "mysql":
            server.sql(f"SET GLOBAL {name} = {value}")
        elif name:
            server.sql(f"ALTER DATABASE sbtest SET {name} = {value}")
        return run_quicktest(workspace, briefing, lambda _: None).runs[0].setup

    with start() as server:
        briefing = briefed(server, connections=(1,))
        first, second, third = setup_after(), setup_after(*unusual), setup_after(*usual)
        assert setup_after() == third
    assert differences(first, second) == [unusual[0]]
    assert differences(second, third) == [usual[0]]
    assert {change["setting"] for change in hostplan("compare")} == {usual[0], unusual[0]}
    with start() as server:
        briefing = briefed(server, connections=(1,))
        assert setup_after() == first


def test_the_example_is_refused_before_any_load(example, mysql_server):
    with pytest.raises(HostplanError, match="example"):
        measured(example, mysql_server, pytest.fail, pytest.fail)


def test_neither_a_running_test_nor_a_lookalike_is_a_leftover(workspace, server):
    briefing, copy, address = (
        briefed(server, connections=(1,)),
        new_table_name(),
        address_of(server),
    )
    like = f"LIKE {briefing.table}"
    like = like if server.family == "mysql" else f"({like} INCLUDING ALL)"
    found = []

    def watch(news):
        if isinstance(news, Run):
            server.sql(f"CREATE TABLE {copy} {like}")
            schema = "sbtest" if server.family == "mysql" else "public"
            names = [f"{schema}.{name}" for name in (copy, briefing.table)]
            found.append((find_leftovers(address), remove_leftovers(address, names)))

    run_quicktest(workspace, briefing, watch)
    assert scratch_tables(server) == [copy]
    server.sql(f"DROP TABLE {copy}")
    assert found == [((), ())]
