"""What a plan makes of runs that tell what their machine used, and of an advised benchmark."""

import shlex
from functools import partial

import pytest
from pytest import approx

from hostplan.cli.root import hostplan as root
from hostplan.library.imports import Import, add_import
from hostplan.library.runs import add_runs
from hostplan.measuring.sweep import is_past_knee
from hostplan.operations.advised import advised_requests
from hostplan.tools.workloads import described
from hostplan.wording.topics.benchmark_requests import advised_request
from hostplan_models.records import Code, Host, Resource, ResourceUse, Run, Setup
from hostplan_models.records.runs import ROUND_TRIP, SHARED_CORES
from tests.support.plans import advice_for

OWN = "read-write (quick-test, 100000 rows, sysbench)"
FOREIGN = "shop (oltp_read_write, tables 8)"
STOCK = "shop (oltp_read_write, table-size 100000, tables 8)"
FULL = ResourceUse(cpu=1.0, generator_cpu=0.0)
SHARED = ResourceUse(cpu=1.0, generator_cpu=0.25)
POOL = (("innodb_buffer_pool_size", "4G"),)


def sweep(host, top, workload=OWN, use=FULL, flags=(), tuning=()):
    setup = Setup(host, "mariadb", "10.11", workload, tuning)
    shares = {1: 0.125, 4: 0.5, 16: 0.97, 32: 1, 64: 0.99}
    run = partial(Run, setup, duration_s=60, flags=flags, workload=described(workload))
    return [
        run(n, top * share, use=use(top * share) if callable(use) else use)
        for n, share in shares.items()
    ]


def store_runs(workspace, *sweeps):
    with workspace.change("Import sweeps") as change:
        runs = {repr(run): run for runs in sweeps for run in runs}
        add_runs(change, add_import(change, Import("sweeps", "2026-01-01")), runs)


def candidate(advice, label):
    return advice.plan.candidate(advice.plan.place(label))


def capacity(workspace, label, **inputs):
    return candidate(advice_for(workspace, **inputs), label).capacity


@pytest.mark.parametrize(
    ("use", "bound"),
    [
        (ResourceUse(0.95, 0.2, iops=3000), Resource.CPU),
        (ResourceUse(0.3, 0, iops=2900), Resource.IOPS),
        (ResourceUse(0.3, 0, io_wait=0.4), Resource.IOPS),
        (ResourceUse(0.3, 0, network_gbit=1), Resource.NETWORK),
        (ResourceUse(0.3, 0.1, network_gbit=2, io_wait=0.4), Resource.IOPS),
        (ResourceUse(0.3, 0.1, network_gbit=0.5), None),
    ],
)
def test_what_bounded_a_run(use, bound):
    assert use.bound(Host("", "a", disk_iops=3000, network_gbit=1)) == bound


def test_the_generator_is_allowed_for_only_where_the_cpu_was_full(workspace):
    shared = partial(sweep, top=3000, flags=(SHARED_CORES,))
    store_runs(
        workspace,
        sweep("m5.xlarge", 3000),
        shared("m6i.xlarge", use=ResourceUse(1.0, 0.25)),
        shared("m6a.xlarge", use=ResourceUse(0.4, 0.1, io_wait=0.5)),
        shared("m6g.xlarge", use=ResourceUse(1.0, 0.8)),
        shared("m7i.xlarge", use=None),
        sweep("m7a.xlarge", 3000, flags=(ROUND_TRIP,)),
    )
    free, full, waiting, *held = (
        capacity(workspace, f"{series}.xlarge")
        for series in ("m5", "m6i", "m6a", "m6g", "m7i", "m7a")
    )
    assert (full.value / free.value, waiting.value / free.value) == approx((4 / 3, 1), rel=0.02)
    assert full.high / full.low > 1.15 * free.high / free.low
    assert not (full.at_least or waiting.at_least)
    assert all(one.at_least and one.value == approx(free.value, rel=0.02) for one in held)


def test_a_sweep_that_stopped_as_level_is_not_rising_once_its_generator_is_allowed_for(workspace):
    rates = {1: 456, 2: 411, 4: 374, 8: 450}
    assert is_past_knee([*rates.values()])
    [run, *_] = sweep("m5.large", 1, use=ResourceUse(1.0, 0.13), flags=(SHARED_CORES,))
    store_runs(workspace, [run._replace(connections=n, throughput=x) for n, x in rates.items()])
    assert not capacity(workspace, "m5.large").at_least


@pytest.mark.parametrize(
    ("before", "after", "is_wider"),
    [(FULL, FULL, False), (SHARED, SHARED, False), (FULL, SHARED, True)],
)
def test_a_comparison_that_allows_for_the_generator_is_an_estimate(
    workspace, hostplan, before, after, is_wider
):
    for value, use in (("1", before), ("2", after)):
        store_runs(workspace, sweep("m5.xlarge", 3000, use=use, tuning=(("knob", value),)))
    [change] = hostplan("compare", "--setting", "knob", "--noise", 3)
    [effect] = change["effects"]
    assert effect["estimated"] == (SHARED in (before, after))
    lightest, *_, heaviest = (point["high"] / point["low"] for point in effect["points"])
    assert (heaviest > 1.2 * lightest) == is_wider


def test_a_free_run_replaces_a_lower_bound(workspace):
    store_runs(workspace, sweep("m5.xlarge", 1000, flags=(ROUND_TRIP,)))
    store_runs(workspace, sweep("m5.xlarge", 3000))
    found = capacity(workspace, "m5.xlarge")
    assert not found.at_least and found.value == approx(3000, rel=0.03)


def test_open_needs_come_from_the_runs(workspace):
    def use(tps):
        return ResourceUse(tps / 3000, 0, iops=2 * tps, disk_mib=tps / 20, network_gbit=tps / 1e4)

    store_runs(workspace, sweep("m5.xlarge", 3000, use=use))
    wanted = Resource.IOPS, Resource.DISK_THROUGHPUT, Resource.NETWORK

    def needs(**inputs):
        return [advice_for(workspace, **inputs).plan.requirement.needs.get(r) for r in wanted]

    assert needs(throughput=1000) == approx([2000, 50, 0.1])
    assert needs(throughput=1000, growth=100) == approx([4000, 100, 0.2])
    assert needs(throughput=1000, iops=500, network=0.01) == approx([500, 50, 0.01])
    assert needs() == needs(current_host="m5.xlarge", busy=50) == [None] * 3
    assert Code.NEEDS_FROM_RUNS in {f.code for f in advice_for(workspace, throughput=1000).warnings}


@pytest.mark.parametrize(("gbit", "needs"), [(None, ()), (0.9, (Resource.NETWORK,))])
def test_load_from_the_same_machine_shows_the_traffic_that_was_counted(workspace, gbit, needs):
    use = ResourceUse(1.0, 0.2, iops=900, network_gbit=gbit)
    store_runs(workspace, sweep("m5.xlarge", 3000, use=use, flags=(SHARED_CORES,)))
    found = advice_for(workspace, throughput=1000).plan.requirement.from_runs
    assert set(found) == {Resource.IOPS, *needs}


def advised(workspace, workload):
    earlier = partial(sweep, workload=workload, use=None, tuning=POOL)
    store_runs(workspace, earlier("m5.xlarge", 3000), earlier("m5.4xlarge", 11000))
    ask = partial(advice_for, workspace, workload=workload, throughput=4000, provider="aws")
    request = advised_requests(before := ask())[0]
    return ask, request, candidate(before, request.host).capacity


def test_the_plans_own_workload_makes_the_host_measured(workspace):
    ask, request, before = advised(workspace, OWN)
    assert (request.beside, request.is_quicktest) == ("", False)
    assert request.tuning == (("log_bin", "off"), ("sync_binlog", "0"))
    assert f"{request.workload} (quick-test, {request.rows} rows, {request.generator})" == OWN
    store_runs(workspace, sweep(request.host, 9000))
    after = candidate(ask(), request.host)
    assert before.is_estimate and not after.capacity.is_estimate
    assert after.capacity.value == approx(9000, rel=0.03)
    assert Code.MEASURED_OTHERWISE not in {note.code for note in after.notes}
    assert ask().plan.winner.label == request.host


def test_a_tools_own_workload_needs_no_second_machine(workspace, hostplan):
    ask, request, before = advised(workspace, STOCK)
    assert (request.repeated.name, request.beside, request.is_quicktest) == (STOCK, "", False)
    plan = hostplan("recommend", "--throughput", 4000, "--provider", "aws")
    [command] = plan["next_benchmarks"]["benchmarks"][0]["commands"]
    assert f"--workload={STOCK}" in shlex.split(command)
    defaults = ("innodb_io_capacity", "200"), ("log_bin", "off"), ("max_connections", "1200")
    store_runs(workspace, sweep(request.host, 9000, STOCK, tuning=defaults))
    notes = [note.code for note in candidate(ask(), request.host).notes]
    assert Code.THROW_AWAY_SERVER in notes and Code.MEASURED_OTHERWISE not in notes
    assert before.is_estimate and not candidate(ask(), request.host).capacity.is_estimate


def test_more_connections_than_a_benchmark_takes_need_no_second_machine(workspace):
    ask, _, _ = advised(workspace, STOCK)
    advice = ask()
    [first, *_] = advice.next_benchmarks
    request = advised_request(advice.plan, first._replace(connections=(256, 1024, 2048)))
    assert (request.repeated.name, request.hosts) == (STOCK, (first.candidate.label,))
    assert not (request.connections or request.is_quicktest)


def test_another_workload_gives_a_ratio_as_an_estimate(workspace, hostplan):
    ask, request, before = advised(workspace, FOREIGN)
    known = candidate(ask(), request.beside).capacity
    store_runs(workspace, sweep(request.host, 100 * 9000 / known.value))
    assert candidate(ask(), request.host).capacity == before
    store_runs(workspace, sweep(request.beside, 100))
    after = candidate(ask(), request.host).capacity
    assert (after.basis, after.is_estimate) == ("ratio", True)
    assert Code.NO_RATIO not in {finding.code for finding in ask().warnings}
    assert after.value == approx(9000, rel=0.03)
    assert known.high / known.low < after.high / after.low < before.high / before.low
    assert candidate(ask(), request.beside).capacity.value == approx(known.value, rel=0.02)
    assert request.host not in [one.host for one in advised_requests(ask())]
    assert request.host not in [one.label for one in ask(measured_only=True).plan.ranked]
    plan = hostplan("recommend", "--throughput", 4000, "--provider", "aws")
    assert [r["basis"] for r in plan["ranked"] if r["host"] == request.host] == ["ratio"]


def test_an_engine_finds_the_workload_that_was_measured_with_it(workspace):
    other = "read-write (quick-test, 100000 rows, pgbench)"
    runs = [
        r._replace(setup=r.setup._replace(engine="postgresql"))
        for r in sweep("m5.large", 900, other)
    ]
    store_runs(workspace, runs, sweep("m5.large", 1000), sweep("m5.xlarge", 2000))
    for engine, name in (("", OWN), ("mariadb", OWN), ("postgresql", other)):
        plan = advice_for(workspace, throughput=100, engine=engine).plan
        assert plan.requirement.workload.name == name


@pytest.mark.parametrize(
    "unfair", [{"flags": (ROUND_TRIP,)}, {"tuning": (("innodb_flush_log_at_trx_commit", "0"),)}]
)
def test_an_unfair_pair_gives_no_ratio(workspace, unfair):
    ask, request, before = advised(workspace, FOREIGN)
    store_runs(workspace, sweep(request.host, 100), sweep(request.beside, 100, **unfair))
    assert [f.names for f in ask().warnings if f.code == Code.NO_RATIO] == [(request.host,)]
    assert candidate(ask(), request.host).capacity == before


@pytest.mark.parametrize(
    ("prefix", "workload", "commands"),
    [
        ("", OWN, ["benchmark"]),
        ("", FOREIGN, ["benchmark"]),
        ("db.", OWN, ["quicktest"]),
        ("db.", FOREIGN, ["quicktest"] * 2),
        ("db.", STOCK, ["quicktest"] * 2),
    ],
)
def test_the_advised_commands_are_understood(workspace, hostplan, prefix, workload, commands):
    hosts = {f"{prefix}m5.xlarge": 3000, f"{prefix}m5.4xlarge": 11000}
    store_runs(workspace, *(sweep(host, top, workload) for host, top in hosts.items()))
    trial = hostplan("recommend", "--throughput", 4000)["next_benchmarks"]["benchmarks"][0]
    lines = [shlex.split(command)[1:] for command in trial["commands"]]
    assert [name for name, *_ in lines] == commands
    for name, *words in lines:
        command = root.get_command(None, name)
        assert command.make_context(name, words).params["workload"] == "read-write"
