import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hostplan.importing.batch import read_batch
from hostplan.reading.documents import Document
from hostplan.reading.results import Batch, ImportOptions
from hostplan_models.records import Run, Source

LOGS = Path(__file__).parent / "sysbench_logs"


def log(name: str) -> str:
    return (LOGS / f"{name}.log").read_text()


def read(text: str, name: str = "bench.log", workload: str = "") -> Batch:
    options = ImportOptions(host="lab", workload=workload)
    return read_batch([Document.from_bytes(name, text.encode())], options)


def only_run(text: str) -> Run:
    (run,) = read(text).runs.values()
    return run


def sourceless(run: Run) -> Run:
    return run._replace(source=Source())


def test_a_sweep_gives_each_run_with_its_line() -> None:
    batch = read(log("sweep"))
    assert [
        (r.connections, r.throughput, r.p95_ms, r.source.line) for r in batch.runs.values()
    ] == [
        (1, 518.0, 2.97, 1),
        (2, 2792.66, 0.89, 38),
        (4, 2421.32, 2.61, 75),
    ]
    assert all(run.usable and run.flags == ("short",) for run in batch.runs.values())
    assert not batch.problems


def test_the_summary_counts_and_intervals_are_elided() -> None:
    run = only_run(log("intervals"))
    assert (run.throughput, run.avg_ms, run.duration_s, run.flags) == (775.68, 2.57, 12.0041, ())
    assert "\n…\n" in run.source.excerpt
    assert "775.68 per sec." in run.source.excerpt


def test_scripts_stay_apart_under_one_workload_name() -> None:
    runs = read(log("scripts"), workload="shop").runs.values()
    assert [run.setup.workload for run in runs] == [
        "shop (oltp_point_select)",
        "shop (oltp_write_only)",
        "shop (single writes)",
        "shop (oltp_read_only, skip-trx)",
    ]


def test_a_command_line_adds_details_and_its_password_is_not_kept() -> None:
    command = "$ sysbench oltp_read_write --mysql-password=secret \\\n  --table-size=1000 run\n"
    run = only_run(command + log("intervals"))
    assert run.setup.workload == "sysbench (oltp_read_write, table-size 1000)"
    assert "secret" not in run.source.excerpt


@pytest.mark.parametrize(
    ("text", "p99_ms"),
    [
        (log("p99"), 9.73),
        (log("no-percentile"), None),
        (log("intervals").replace(" 4.10\n", " 0.00\n"), None),
        (log("intervals").replace(" 4.10\n", " 100000.00\n"), None),
    ],
    ids=["99th", "disabled", "zero", "capped"],
)
def test_only_a_real_95th_percentile_is_p95(text: str, p99_ms: float | None) -> None:
    run = only_run(text)
    assert (run.p95_ms, run.p99_ms, run.usable) == (None, p99_ms, True)


@pytest.mark.parametrize(
    ("name", "flag", "script"),
    [
        ("rate", "rate-limited", "oltp_read_only"),
        ("errors", "errors", "oltp_read_write"),
        ("aborted", "aborted", "oltp_read_only"),
    ],
)
def test_unusable_runs_are_kept_and_flagged(name: str, flag: str, script: str) -> None:
    run = only_run(log(name))
    assert not run.usable
    assert flag in run.flags
    assert run.setup.workload == f"sysbench ({script})"


def test_a_failure_is_never_a_number() -> None:
    nothing_done = re.sub(r"\d+ +\([\d.]+ per sec", "0 (0.00 per sec", log("intervals"))
    run = only_run(nothing_done)
    assert (run.throughput, run.usable, run.flags) == (None, False, ("failed",))
    assert only_run(log("aborted")).throughput is None


def test_queries_count_when_no_transactions_are_reported() -> None:
    run = only_run(log("intervals").replace("9312   (775.68", "0   (0.00"))
    assert (run.throughput, run.setup.unit, run.usable) == (15513.51, "qps", True)


@pytest.mark.parametrize(
    ("fatal", "usable"),
    [("The --max-time limit has expired, forcing shutdown...", True), ("Lost connection", False)],
)
def test_a_fatal_line_before_the_summary(fatal: str, usable: bool) -> None:
    text = log("intervals").replace("SQL statistics", f"FATAL: {fatal}\nSQL statistics")
    assert only_run(text).usable is usable


def test_stalls_are_unsteady_but_an_overflowed_interval_is_not() -> None:
    stalled = only_run(log("intervals").replace("tps: 904.14", "tps: 0.00"))
    assert (stalled.flags, stalled.usable) == (("unsteady",), True)
    assert only_run(log("intervals").replace("904.14", "18446744073709551616.00")).flags == ()


def test_checkpoints_are_one_run() -> None:
    run = only_run(log("checkpoints"))
    assert (run.throughput, run.duration_s) == (558.51, 1.0)
    assert "part of a run" in run.flags


def test_pasted_summaries_keep_their_thread_counts() -> None:
    text = "".join(re.findall(r"SQL statistics.*?execution time.*?\n", log("sweep"), re.S))
    assert [run.connections for run in read(text).runs.values()] == [1, 2, 4]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (log("missing-table"), "mysql_stmt_prepare() failed"),
        (log("prepare"), "no results"),
        (log("memory"), "neither fileio nor cpu"),
        (log("intervals").partition("[ 1s ]")[0], "no summary"),
    ],
    ids=["fatal", "prepare", "memory", "unfinished"],
)
def test_a_log_without_a_result_says_why(text: str, cause: str) -> None:
    batch = read(text)
    assert not batch.runs
    assert [cause in problem.message for problem in batch.problems] == [True]


def test_decimal_commas_and_colours() -> None:
    text = re.sub(r"(?<=\d)\.(?=\d\d)", ",", log("intervals")).replace("\n", "\x1b[0m\n")
    assert sourceless(only_run(text)) == sourceless(only_run(log("intervals")))


def test_identity_survives_renaming_line_ends_and_growth() -> None:
    before = set(read(log("sweep")).runs)
    assert set(read(log("sweep").replace("\n", "\r\n"), "copy.txt").runs) == before
    grown = set(read(log("sweep") + log("prepare") + log("sweep")).runs)
    assert before < grown
    assert len(grown) == 6


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.integers(0, len(log("intervals"))))
def test_a_log_cut_anywhere_gives_no_wrong_number(length: int) -> None:
    batch = read(log("intervals")[:length])
    assert batch.runs or batch.problems
    for run in batch.runs.values():
        if not run.usable:
            assert "cut off" in run.flags
            continue
        assert (run.throughput, run.connections) == (775.68, 2)
        assert run.avg_ms in (None, 2.57)
        assert run.p95_ms in (None, 4.1)


def test_cpu_and_fileio_have_units_of_their_own() -> None:
    cpu, files = read(log("cpu") + log("fileio")).runs.values()
    assert (cpu.throughput, cpu.setup.unit) == (4188.4, "events")
    assert cpu.setup.workload == "sysbench (cpu, primes to 10000)"
    assert (files.throughput, files.setup.unit, files.connections) == (119666.97, "iops", 2)
    assert files.setup.workload == "sysbench (fileio, random r/w, 8MiB, 16KiB blocks)"


OLD_STATISTICS = """
Test execution summary:
    total time:                          20.0000s
    total number of events:              10000
    total time taken by event execution: 79.9000
    per-request statistics:
         min:                            0.0010s
         avg:                            0.0080s
         max:                            0.0900s
         approx.  95 percentile:         0.0120s

Threads fairness:
    events (avg/stddev):           2500.0000/1.00
    execution time (avg/stddev):   19.9750/0.00
"""


@pytest.mark.parametrize(
    ("body", "throughput", "unit"),
    [
        ("Maximum prime number checked in CPU test: 20000" + OLD_STATISTICS, 500, "events"),
        ("Doing random read test\n  480.25 Requests/sec executed" + OLD_STATISTICS, 480.25, "iops"),
        (
            "OLTP test statistics:\n transactions: 10000  (500.00 per sec.)\n"
            " deadlocks: 0 (0.00 per sec.)" + OLD_STATISTICS,
            500,
            "tps",
        ),
        (
            "Doing random r/w test\nThroughput:\n  read:  IOPS=300.50 4.70 MiB/s (4.92 MB/s)\n"
            "  write: IOPS=200.25 3.13 MiB/s (3.28 MB/s)\n  fsync: IOPS=640.00\n"
            "Latency (ms):\n  avg: 8.00\n  95th percentile: 12.00\n",
            500.75,
            "iops",
        ),
    ],
    ids=["0.4 cpu", "0.4 fileio", "0.4 oltp", "1.1 fileio"],
)
def test_other_versions(body: str, throughput: float, unit: str) -> None:
    run = only_run(f"Running the test with following options:\nNumber of threads: 4\n{body}")
    assert (run.throughput, run.setup.unit, run.flags) == (throughput, unit, ())
    assert (run.connections, run.avg_ms, run.p95_ms) == (4, 8, 12)


LAYOUTS = {
    "1.0": "[ {t}s ] thds: {n} tps: {r} qps: 9.00 (r/w/o: 7.00/1.00/1.00) lat (ms,95%): 3.13 "
    "err/s: {e} reconn/s: 0.00\n",
    "0.5": "[{t:4}s] threads: {n}, tps: {r}, reads: 7.00, writes: 1.00, response time: 31.00us "
    "(95%), errors: {e}, reconnects:  0.00\n",
    "early 0.5": "[{t:4}s] threads: {n}, tps: {r}, reads/s: 7.00, writes/s: 1.00, "
    "response time: 3.10ms (95%)\n",
    "0.4": "[{t:4}s] Intermediate results: {n} threads, tps: {r}0000, reads/s: 7.000000, "
    "writes/s: 1.000000 response time: 3.100000ms (95%)\n",
    "csv": "{t},{n},{r},9.00,7.00,1.00,1.00,3.13,{e},0.00\n",
}


def lines(rates: list[float], layout: str = "1.0", threads: int = 8, errors: float = 0) -> str:
    return "".join(
        LAYOUTS[layout].format(t=10 * (index + 1), n=threads, r=f"{rate:.2f}", e=f"{errors:.2f}")
        for index, rate in enumerate(rates)
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_bare_intervals_are_flagged_runs(layout: str) -> None:
    runs = read(lines([90, 110], layout) + lines([200] * 3, layout, threads=16)).runs.values()
    assert [(run.connections, run.throughput, run.duration_s, run.source.line) for run in runs] == [
        (8, 100, 20, 1),
        (16, 200, 30, 3),
    ]
    assert all(run.usable and run.flags == ("intervals only",) for run in runs)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("period", [2, 3, 10])
def test_periodic_stalls_in_a_long_run_are_seen(layout: str, period: int) -> None:
    opening, _, rest = log("intervals").partition("[ 1s ]")
    summary = rest[rest.index("SQL statistics") :]
    stalls = [800.0 * bool(second % period) for second in range(1200)]
    assert only_run(opening + lines(stalls, layout) + summary).flags == ("unsteady",)
    assert only_run(opening + lines([800] * 1200, layout) + summary).flags == ()


def test_intervals_without_transactions_count_queries() -> None:
    run = only_run(lines([0, 0], "0.5"))
    assert (run.throughput, run.setup.unit, run.usable) == (8, "qps", True)


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("Threads started!\n" + lines([100] * 3), "cut off"),
        (lines([100, 100, 0]), "cut off"),
        (lines([100] * 3)[:-30], "cut off"),
        (lines([100] * 3) + "[ 40s ] th", "cut off"),
        (lines([100] * 3) + "FATAL: Lost connection\n", "aborted"),
        (lines([100] * 3, errors=20), "errors"),
        (lines([100]) + "[ 10s ] queue length: 0, concurrency: 1\n", "rate-limited"),
    ],
)
def test_intervals_that_show_trouble_are_unusable(text: str, flag: str) -> None:
    run = only_run(text)
    assert (run.usable, flag in run.flags) == (False, True)


def test_a_failure_in_the_midst_of_many_intervals_is_seen() -> None:
    many = lines([800] * 500)
    text = log("intervals").replace("SQL stat", f"{many}FATAL: Lost connection\n{many}SQL stat")
    assert "aborted" in only_run(text).flags


def test_a_run_given_up_and_started_again_is_listed_and_not_imported() -> None:
    batch = read(log("intervals").partition("[ 5s ]")[0] + log("intervals"))
    assert [run.throughput for run in batch.runs.values()] == [775.68]
    assert [(each.line, "no summary" in each.message) for each in batch.problems] == [(1, True)]


def test_settings_that_version_0_4_prints_keep_runs_apart() -> None:
    settings = "Using Uniform distribution\nUsing 4 test tables\nThreads started"
    run = only_run(log("intervals").replace("Threads started", settings))
    assert run.setup.workload == "sysbench (oltp_read_write, distribution uniform, tables 4)"
