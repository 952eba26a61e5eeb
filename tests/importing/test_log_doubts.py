"""Which run a command or line belongs to, and runs that belie their labels. Figures are made up."""

import json
from pathlib import Path

import pytest

from hostplan.operations.importing import import_name, read_files, store_batch
from hostplan.operations.workspace import Workspace
from hostplan.reading.results import ImportOptions
from tests.importing import test_tool_logs as tools
from tests.support.tool_logs import imported, run_of, runs_of


def sysbench(threads, tps=100):
    return (
        f"Running the test with following options:\nNumber of threads: {threads}\n"
        f"SQL statistics:\n transactions: {tps * 60} ({tps}.00 per sec.)\n"
        " ignored errors: 0 (0.00 per sec.)\n total time: 60.0001s\n avg: 5.00\n"
    )


def command(threads, size):
    return f"$ sysbench oltp_insert --threads={threads} --table-size={size} run\n"


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        (command(2, 10) + command(4, 20) + sysbench(2) + sysbench(4), ["10", "20"]),
        (command(2, 10) + command(4, 20) + sysbench(2), ["10"]),
        (command("$n", 10) + sysbench(2) + sysbench(4), ["10", "10"]),
        (command(2, 10) + sysbench(2) + sysbench(2) + sysbench(4), ["10", "10", None]),
    ],
)
def test_a_run_gets_only_its_own_command(text, sizes):
    assert [dict(run.workload.parameters).get("table-size") for run in runs_of(text)] == sizes


@pytest.mark.parametrize("prefix", ["load-{}  | ", "[pod/load-{}/main] ", "node{}: "])
def test_interleaved_writers_are_told_apart(prefix):
    logs = [sysbench(2, 100).splitlines(True), sysbench(8, 300).splitlines(True)]
    text = "".join(
        prefix.format(n) + line for pair in zip(*logs, strict=True) for n, line in enumerate(pair)
    )
    found = [(run.connections, run.throughput, run.source.line) for run in runs_of(text)]
    assert found == [(2, 100, 1), (8, 300, 2)]


def test_a_log_in_dockers_json_form():
    text = "".join(json.dumps({"log": line}) + "\n" for line in sysbench(6).splitlines(True))
    assert run_of(text).connections == 6


def test_a_shortened_pgbench_repeat_takes_the_header_only_if_it_fits():
    end = "latency average = {} ms\ntps = 1000.0 (without initial connection time)\n"
    text = "number of clients: 4\n" + end.format(4.0) + end.format(4.01) + end.format(9.0)
    assert [run.connections for run in runs_of(text)] == [4, 4, 999]


def test_ycsb_without_counts_is_told_apart_by_its_workload_file():
    text = "".join(
        f"ycsb run jdbc -P workloads/workload{letter} -threads 2\n"
        "[OVERALL], Throughput(ops/sec), 50.0\n[READ], 95thPercentileLatency(us), 900\n"
        for letter in "ab"
    )
    first, second = runs_of(text)
    assert first.setup != second.setup and first.p95_ms == 0.9


def test_hammerdb_users_that_log_off_early():
    end = "Vuser 1:Test complete, Taking end Transaction Count.\n"
    start, done = "Vuser 1:Beginning rampup time of 1 minutes\n", "Vuser 2:FINISHED SUCCESS\n"
    result = "Vuser 1:TEST RESULT : System achieved 600 NOPM from 1400 MySQL TPM\n"
    assert not run_of(start + done + end + result).usable
    assert run_of(start + end + done + result).usable


REPORT = "Loaded 1 queries.\n" + tools.clickhouse_report(800, "queries: 800", 40)


@pytest.mark.parametrize(
    "form",
    [
        "clickhouse-benchmark -q 'SELECT\n> {}' -c 3\n",
        "clickhouse-benchmark -c 3 <<EOF\nSELECT {}\nEOF\n",
        'echo "SELECT {}" | clickhouse benchmark --concurrency=3\n',
    ],
)
def test_clickhouse_queries_are_workloads(form):
    runs = runs_of("".join(form.format(column) + REPORT for column in "aba"))
    assert [run.connections for run in runs] == [3, 3, 3]
    assert runs[0].setup == runs[2].setup != runs[1].setup


def test_a_clickhouse_ramp_is_no_run_at_its_top():
    batch = imported("clickhouse-benchmark -C 8 < q.sql\n" + REPORT)
    assert batch.problems and not batch.runs


def test_clickhouse_client():
    good, failed = runs_of(
        "db :) select 1\n\nSELECT 1\n\nQuery id: 7\n\n1 row in set. Elapsed: 0.250 sec. \n\n"
        "db :) USE shop\n\nOk.\n\n0 rows in set. Elapsed: 0.001 sec. \n\n"
        "db :) select 2\n\n0 rows in set. Elapsed: 0.002 sec. \n\nReceived exception from server"
    )
    assert (good.throughput, good.avg_ms, good.connections, good.usable) == (4, 250, 1, True)
    assert not failed.usable and failed.setup != good.setup


def test_go_tpc():
    row = "[{}] NEW_ORDER - Takes(s): 60.0, Count: 1200, TPM: 1200.0, Sum(ms): 6000, Avg(ms): 5, "
    row += "99th(ms): 16, 99.9th(ms): 32\n"
    start = (
        "tiup bench tpcc -p hunter2 -t 9 -T 12 --warehouses 40 {}run\n" + row.format("Current") * 2
    )
    text = start.format("") + row.format("Summary")
    good, paced, cut = runs_of(text + text.replace("run", "--wait run") + start.format(""))
    assert (good.throughput, good.connections, good.p99_ms, good.usable) == (20, 12, 16, True)
    assert good.setup.workload == "go-tpc tpcc (warehouses 40)"
    assert "hunter2" not in good.source.excerpt
    assert not paced.usable and not cut.usable


def written(folder: Path, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return [folder]


@pytest.mark.parametrize(
    ("name", "curves"),
    [
        ("{host}/{script}_{n}thr_run{r}.log", 4),
        ("{host}/{script}/load{n}.try{r}/out.txt", 4),
        ("{host}/{script}-t={n}-{r}.log", 4),
        ("{host}/c{n}_tuned_{r}.log", 2),
    ],
)
def test_a_suggested_pattern_keeps_each_sweep_whole(tmp_path, name, curves):
    files = {
        name.format(host=host, script=script, n=n, r=r): sysbench(n, 100 * n + r)
        for host in ("m5.large", "c5.xlarge")
        for script in ("oltp_insert", "oltp_update_index")
        for n in (1, 2, 16)
        for r in (1, 2)
    }
    runs = read_files(written(tmp_path, files), ImportOptions(pattern="auto")).runs.values()
    assert len(runs) == len(files) and len({run.setup for run in runs}) == curves


@pytest.mark.parametrize(
    ("answer", "runs", "setups"), [("", 0, 0), ("same", 2, 1), ("apart", 2, 2)]
)
def test_repeats_far_apart_wait_for_an_answer(tmp_path, answer, runs, setups):
    paths = written(tmp_path, {"a.log": sysbench(4, 900), "b.log": sysbench(4, 100)})
    batch = read_files(paths, ImportOptions(host="h", answers=(("repeats", answer),)))
    assert (len(batch.runs), len({run.setup for run in batch.runs.values()})) == (runs, setups)
    assert any(problem.question for problem in batch.problems) == (not answer)


@pytest.mark.parametrize(
    ("host", "tps", "told"),
    [("a", 110, False), ("a", 900, True), ("b", 100, True), ("b", 900, False)],
)
def test_runs_that_contradict_the_library_are_pointed_out(tmp_path, host, tps, told):
    workspace = Workspace(tmp_path / "library.hostplan")
    for index, (label, rate) in enumerate([("a", 100), (host, tps)]):
        paths = written(tmp_path / str(index), {"out.log": sysbench(4, rate)})
        batch = read_files(paths, ImportOptions(host=label))
        summary = store_batch(workspace, batch, import_name(paths))
    assert bool(summary.problems) == told
