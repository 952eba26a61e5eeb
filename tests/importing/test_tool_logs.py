"""YCSB, go-ycsb, HammerDB, BenchBase and clickhouse-benchmark, on logs written to their formats."""

import json
import random
import re
from collections.abc import Callable

import pytest

from hostplan.reading.documents import Document
from hostplan.tools import benchbase, clickhouse, go_ycsb, hammerdb, ycsb
from tests.support.tool_logs import UNSTATED, imported, run_of, runs_of

Row = tuple[str, str, object]
YCSB_COMMAND = (
    "Command line: -db site.ycsb.db.MongoDbClient -P workloads/workloada -threads 8 "
    "-p mongodb.url=mongodb://me:hunter2@db/ycsb -p recordcount=5000 -t\nStarting test.\n"
)


def ycsb_rows(operations: dict[str, int], throughput: float = 500.25) -> list[Row]:
    rows: list[Row] = [
        ("OVERALL", "RunTime(ms)", 20000),
        ("OVERALL", "Throughput(ops/sec)", throughput),
        ("CLEANUP", "Operations", 4),
        ("CLEANUP", "95thPercentileLatency(us)", 900000),
    ]
    for slowness, (name, count) in enumerate(operations.items(), 1):
        rows += [
            (name, "Operations", count),
            (name, "AverageLatency(us)", 1000.0 * slowness),
            (name, "95thPercentileLatency(us)", 2000 * slowness),
            (name, "99thPercentileLatency(us)", 3000 * slowness),
        ]
    return rows


def ycsb_text(rows: list[Row]) -> str:
    return "".join(f"[{metric}], {measure}, {value}\n" for metric, measure, value in rows)


def ycsb_status(rates: list[int]) -> str:
    return "".join(
        f"2024-01-01 10:00:00:000 {10 * n} sec: {n} operations; {rate},5 current ops/sec;\n"
        for n, rate in enumerate(rates, 1)
    )


def go_row(name: str, seconds: float, count: int, p99: int = 3000) -> str:
    return (
        f"{name:<6} - Takes(s): {seconds:.1f}, Count: {count}, OPS: {count / seconds:.1f}, "
        f"Avg(us): 1000, Min(us): 2, Max(us): 9000, 95th(us): 2000, 99th(us): {p99}, "
        "99.9th(us): 8000\n"
    )


def go_log(counts: dict[str, int], progress: str = "") -> str:
    return (
        '***************** properties *****************\n"threadcount"="16"\n'
        '"mysql.password"="hunter2"\n"dotransactions"="true"\n"recordcount"="5000"\n'
        f"{progress}Run finished, takes 1m40.01s\n"
        + "".join(go_row(name, 100, count) for name, count in counts.items())
    )


def hammer_log(users: str = "4 Active Virtual Users", result: str = "", during: str = "") -> str:
    return (
        "Vuser 1:Beginning rampup time of 2 minutes\nVuser 1:Timing test period of 5 in minutes\n"
        f"{during}Vuser 1:{users} configured\nVuser 1:TEST RESULT : System achieved "
        f"{result or '6000 NOPM from 14000 PostgreSQL TPM'}\n"
    )


def benchbase_summary(**changes: object) -> str:
    summary = {
        "Elapsed Time (nanoseconds)": 60_000_000_000,
        "DBMS Type": "POSTGRES",
        "DBMS Version": "PostgreSQL 16.2 on x86_64-pc-linux-gnu, compiled by gcc 12.2.0",
        "Benchmark Type": "tpcc",
        "Final State": changes.get("state", "EXIT"),
        "isolation": "TRANSACTION_SERIALIZABLE",
        "scalefactor": "10",
        "terminals": changes.get("terminals", "8"),
        "Latency Distribution": {
            "95th Percentile Latency (microseconds)": 20000,
            "Average Latency (microseconds)": 9000,
        },
        "Throughput (requests/second)": 800.5,
        "Goodput (requests/second)": changes.get("goodput", 801.5),
    }
    return json.dumps(summary, indent=1) + "\n"


def benchbase_console(*rates: int) -> str:
    phases = "".join(
        f"[INFO ] PHASE START :: [Workload=TPCC] [Serial=false] [Time=60] [WarmupTime=0] "
        f"[Rate={rate}.0] [Arrival=REGULAR] [Ratios=[60.0, 40.0]] [ActiveWorkers=6]\n"
        for rate in rates
    )
    return (
        "Benchmark:     TPCC {com.oltpbenchmark.benchmarks.tpcc.TPCCBenchmark}\n"
        "Type:          MYSQL\nDriver:        com.mysql.cj.jdbc.Driver\n"
        f"URL:           jdbc:mysql://db/b?password=hunter2\nScale Factor:  10.0\n{phases}"
        "[INFO ] Rate limited reqs/s: Results(state=EXIT, nanoSeconds=60000000000, "
        "measuredRequests=48030) = 800.5 requests/sec (throughput), 799.0 requests/sec (goodput)\n"
    )


def clickhouse_report(executed: int, counts: str, rate: float) -> str:
    return (
        f"\nQueries executed: {executed}.\n\nlocalhost:9000, {counts}, QPS: {rate:.3f}, "
        "RPS: 1.000, MiB/s: 1.000, result RPS: 1.000, result MiB/s: 1.000.\n\n"
        "95.000%\t\t0.150 sec.\n99.000%\t\t0.250 sec.\n99.900%\t\t0.900 sec.\n"
    )


def clickhouse_json(rate: float) -> str:
    statistics = {"QPS": rate, "RPS": 1, "MiBPS": 1, "num_queries": 1000, "num_errors": 0}
    percentiles = {"50": 0.1, "95": 0.15, "99": 0.25, "99.9": 0.9}
    server = {"statistics": statistics, "query_time_percentiles": percentiles}
    return json.dumps({"localhost:9000": server}, indent=1)


HALF_AND_HALF = ycsb_rows({"READ": 5040, "UPDATE": 4960})
CLICKHOUSE_START = (
    "$ clickhouse-benchmark -c 4 --password hunter2 < q.sql\nLoaded 3 queries.\n"
    + clickhouse_report(30, "queries 30", 30)
    + clickhouse_report(80, "queries 50", 50)
)
LOGS = {
    ycsb: YCSB_COMMAND + ycsb_text(HALF_AND_HALF),
    go_ycsb: go_log({"READ": 5000, "TOTAL": 10000, "UPDATE": 5000}, go_row("TOTAL", 10, 70)),
    hammerdb: "Changed tpcc:pg_pass from postgres to hunter2 for PostgreSQL\n" + hammer_log(),
    benchbase: benchbase_console(10000),
    clickhouse: CLICKHOUSE_START + clickhouse_report(800, "queries: 800", 40),
}
EXPECTED = {
    ycsb: ("mongodb", "ycsb (read 50%, update 50%, records 5000)", "ops", 8, 500.25, 20),
    go_ycsb: ("mysql", "go-ycsb (read 50%, update 50%, records 5000)", "ops", 16, 100, 100),
    hammerdb: ("postgresql", "hammerdb tproc-c", "new-orders", 4, 100, 300),
    benchbase: ("mysql", "benchbase (tpcc, scale 10, weights 60:40)", "tps", 6, 800.5, 60),
    clickhouse: ("clickhouse", "clickhouse-benchmark (queries 3, input CRC)", "qps", 4, 40, 20),
}
SAVINGS: dict[str, Callable[[str], str]] = {
    "as printed": str,
    "carriage returns": lambda text: text.replace("\n", "\r\n"),
    "upper case": str.upper,
    "colours": lambda text: re.sub(r"\d+\.\d+", "\x1b[1m\\g<0>\x1b[0m", text),
    "timestamps": lambda text: re.sub(r"(?m)^", "2024-05-01T10:00:00Z job | ", text),
    "decimal commas": lambda text: re.sub(r"(?<=\d)\.(?=\d)", ",", text),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0"),
    "after chatter": lambda text: "DEBUG driver: sending a command\n" * 9000 + text,
}
each_tool = pytest.mark.parametrize("tool", LOGS, ids=lambda tool: tool.__name__.split(".")[-1])


@each_tool
@pytest.mark.parametrize("saving", SAVINGS)
def test_a_log_gives_its_run_however_it_was_saved(tool, saving: str) -> None:
    run = run_of(SAVINGS[saving](LOGS[tool]))
    workload = re.sub(r"input \w{8}", "input CRC", run.setup.workload)
    found = (run.setup.engine, workload, run.setup.unit)
    assert (*found, run.connections, run.throughput, run.duration_s) == EXPECTED[tool]
    assert run.usable and not run.flags
    assert "hunter2" not in repr(run).lower()


@each_tool
def test_appended_runs_stay_apart_and_keep_their_identity(tool) -> None:
    once, twice = imported(LOGS[tool]), imported(LOGS[tool] * 2, "utf-16")
    first, second = twice.runs.values()
    assert second.source.line - first.source.line == LOGS[tool].count("\n")
    assert set(once.runs) < set(twice.runs)


@each_tool
def test_a_tool_claims_only_its_own_logs(tool) -> None:
    table = "host,workload,threads,tps\n" + "a,ycsb hammerdb benchbase clickhouse,4,10\n" * 5000
    texts = [*LOGS.values(), table]
    claimed = [text for text in texts if tool.recognises(Document.from_bytes("x", text.encode()))]
    assert claimed == [LOGS[tool]]


@each_tool
def test_a_log_cut_at_any_line_gives_no_zero_and_no_silence(tool) -> None:
    lines = LOGS[tool].splitlines(keepends=True)
    for count in range(1, len(lines)):
        batch = imported("".join(lines[:count]))
        assert batch.runs or batch.problems
        assert all(run.throughput != 0 for run in batch.runs.values())


@pytest.mark.parametrize("between", [" ", ", "], ids=["objects", "array"])
def test_ycsb_json_reads_as_its_text_does(between: str) -> None:
    keys = ("metric", "measurement", "value")
    objects = between.join(
        json.dumps(dict(zip(keys, row, strict=True)), indent=2, separators=(",", " : "))
        for row in HALF_AND_HALF
    )
    run = run_of(f"[ {objects} ]" if "," in between else objects)
    assert (run.connections, run.throughput, run.p95_ms, run.p99_ms) == (4, 500.25, 4, 6)
    assert run.avg_ms == pytest.approx(1.496)


@pytest.mark.parametrize("percent", [50, 95, 70, 75])
def test_ycsb_names_a_mix_the_same_in_every_run(percent: int) -> None:
    draw = random.Random(percent)
    counts = [sum(draw.random() < percent / 100 for _ in range(10_000)) for _ in range(20)]
    log = "".join(ycsb_text(ycsb_rows({"READ": n, "UPDATE": 10_000 - n})) for n in counts)
    names = [run.setup.workload for run in runs_of(log)]
    assert names == [f"ycsb (read {percent}%, update {100 - percent}%)"] * 20


def test_ycsb_load_is_its_own_workload() -> None:
    inserts = ycsb_text(ycsb_rows({"INSERT": 5000}))
    assert [run.setup.workload for run in runs_of(inserts + YCSB_COMMAND + inserts)] == [
        "ycsb (load, records 5000)",
        "ycsb (insert 100%, records 5000)",
    ]


def test_ycsb_counts_a_read_modify_write_once() -> None:
    run = run_of(ycsb_text(ycsb_rows({"READ": 1000, "UPDATE": 500, "READ-MODIFY-WRITE": 500})))
    assert (run.setup.workload, run.avg_ms) == ("ycsb (read 50%, read-modify-write 50%)", 2)


@pytest.mark.parametrize(
    ("log", "flag"),
    [
        (ycsb_text(ycsb_rows({"READ": 900, "READ-FAILED": 100})), "errors"),
        (ycsb_text([*HALF_AND_HALF, ("READ", "Return=-1", 5040)]), "errors"),
        (ycsb_text(ycsb_rows({"INSERT": 0}, throughput=0.0)), "failed"),
        (LOGS[ycsb].replace(" -t\n", " -target 500\n"), "rate-limited"),
        (YCSB_COMMAND + ycsb_status([500, 500]), "cut off"),
        (go_log({"READ": 900, "READ_ERROR": 100}), "errors"),
        (go_log({"READ": 900}, "Got signal [interrupt] to exit.\n"), "aborted"),
        (go_row("READ", 10, 70) + go_row("READ", 20, 140), "cut off"),
        (hammer_log(result="0 NOPM from 12 MySQL TPM"), "failed"),
        (hammer_log(during="Error in Virtual User 3: no connection\n"), "errors"),
        ("Changed tpcc:pg_keyandthink from false to true\n" + hammer_log(), "rate-limited"),
        (benchbase_summary(state="ERROR"), "aborted"),
        (benchbase_summary(goodput=600), "errors"),
        (benchbase_summary().replace("800.5", "NaN"), "failed"),
        (benchbase_console(800), "rate-limited"),
        (CLICKHOUSE_START, "cut off"),
        (LOGS[clickhouse] + "An error occurred while processing the query", "aborted"),
        (CLICKHOUSE_START + clickhouse_report(800, "queries 700, errors 100", 40), "errors"),
    ],
    ids=lambda value: value[:12],
)
def test_an_unusable_run_is_kept_and_flagged(log: str, flag: str) -> None:
    run = run_of(log)
    assert flag in run.flags and not run.usable and run.throughput != 0


def test_intervals_show_an_unsteady_run() -> None:
    summary = ycsb_text(HALF_AND_HALF)
    assert run_of(ycsb_status([500] * 8 + [3]) + summary).flags == ()
    assert run_of(ycsb_status([500, 100] * 4) + summary).flags == ("unsteady",)
    counts = (100, 200, 300, 310, 320, 420, 520)
    progress = "".join(go_row("READ", 10 * n, count) for n, count in enumerate(counts, 1))
    assert run_of(go_log({"READ": 900}, progress)).flags == ("unsteady",)


def test_ycsb_threads_are_not_doubled_by_a_binding_that_times_its_own_cleanup() -> None:
    started = "DBWrapper: report latency for each error is false\n"
    assert run_of(started * 2 + ycsb_text(HALF_AND_HALF)).connections == 2


def test_go_ycsb_adds_operations_without_counting_any_twice() -> None:
    assert run_of(go_log({"READ": 5000, "UPDATE": 5000})).throughput == 100
    counts = {"READ": 10000, "READ_MODIFY_WRITE": 5000, "TOTAL": 15000, "UPDATE": 5000}
    assert run_of(go_log(counts)).throughput == 100


@pytest.mark.parametrize(
    "rows",
    [
        "| OPERATION | TAKES(S) | COUNT | OPS | 99TH(US) |\n+---+\n"
        "| READ      |     20.0 |  1000 | 50.0 |     3000 |\n",
        '[{"99th(us)":"3000","Count":"1000","OPS":"50.0","Operation":"READ","Takes(s)":"20.0"}]',
    ],
)
def test_go_ycsb_output_styles(rows: str) -> None:
    run = run_of("Run finished, takes 20.01s\n" + rows)
    assert (run.connections, run.throughput, run.p99_ms, run.duration_s) == (UNSTATED, 50, 3, 20)


@pytest.mark.parametrize(
    ("users", "result", "connections", "engine"),
    [
        ("5 Virtual Users", "14000 SQL Server TPM at 6000 NOPM", 4, "sql-server"),
        ("4 Active Virtual Users", "14000 Db2 TPM at 6000 NOPM", 4, "db2"),
        ("4 Active Virtual Users", "6,000 NOPM from 0 MariaDB TPM", 4, "mariadb"),
        ("2 VU * 50 AC = 100 Active Sessions", "6000 NOPM from 9 Oracle TPM", 100, "oracle"),
    ],
)
def test_hammerdb_wordings(users: str, result: str, connections: int, engine: str) -> None:
    run = run_of(hammer_log(users, result))
    assert (run.connections, run.throughput, run.setup.engine) == (connections, 100, engine)


def test_hammerdb_warehouses_hold_until_changed() -> None:
    change = "Changed tpcc:pg_count_ware from 1 to {} for PostgreSQL\n"
    log = change.format(10) + hammer_log() * 2 + change.format(50) + hammer_log()
    assert [run.setup.workload for run in runs_of(log)] == [
        f"hammerdb tproc-c (warehouses {count})" for count in (10, 10, 50)
    ]


def test_hammerdb_reports_unfinished_tests_and_skips_echoed_results() -> None:
    lines = hammer_log().splitlines(keepends=True)
    batch = imported(lines[0] + "Vuser 2:FINISHED FAILED\n" + hammer_log() + lines[-1] + lines[0])
    assert [run.flags for run in batch.runs.values()] == [()]
    assert [problem.line for problem in batch.problems] == [1, 8]


def test_benchbase_summaries() -> None:
    busy, idle = runs_of(benchbase_summary() + benchbase_summary(terminals=200))
    assert busy.setup.workload == "benchbase (tpcc, scale 10, serializable)"
    assert (busy.setup.engine, busy.setup.engine_version) == ("postgresql", "16.2")
    assert (busy.connections, busy.avg_ms, busy.p95_ms, busy.flags) == (8, 9, 20, ())
    assert not idle.usable and idle.flags == ("clients mostly idle", "rate-limited")


def test_benchbase_console_with_its_summary_is_one_run() -> None:
    assert run_of(LOGS[benchbase] + benchbase_summary()).p95_ms == 20


def test_a_result_that_mixes_loads_or_servers_is_refused() -> None:
    two_servers = re.sub(r"localhost.*\n", r"\g<0>\g<0>", clickhouse_report(20, "queries 10", 5))
    for log, cause in ((benchbase_console(100, 200), "phases"), (two_servers, "several servers")):
        batch = imported(log)
        assert not batch.runs and cause in batch.problems[0].message


def test_clickhouse_reports_without_their_opening_lines() -> None:
    log = clickhouse_report(500, "queries 500", 10) + clickhouse_report(900, "queries 900", 18)
    assert [(run.throughput, run.p99_ms) for run in runs_of(log)] == [(10, 250), (18, 250)]


def test_clickhouse_json_warns_of_a_rate_that_may_be_per_connection() -> None:
    run = run_of(clickhouse_json(40))
    assert (run.throughput, run.p95_ms, run.duration_s, run.flags) == (40, 150, 25, ())
    assert "per connection" in imported(clickhouse_json(10)).problems[0].message
