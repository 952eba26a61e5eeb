from pathlib import Path

import pytest

from hostplan.importing.benchmarks import run_table
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions
from hostplan_models.records import tuning_text
from tests.support.tables import imported, points

PASTED = Path(__file__).parent / "pasted_tables"


@pytest.mark.parametrize(
    ("name", "runs", "setups", "last", "tuning"),
    [
        ("durability", 10, 10, (24, 5043), "binlog=on; sync_binlog=1; trx_commit=1"),
        ("encryption", 22, 2, (2048, 8286.65), "variant=no encryption"),
        ("meltdown", 96, 24, (128, 5275.53), "bp=io-bound; socket=unix_socket; variant=nokpti"),
        ("network", 22, 2, (2048, 16393.84), "variant=10gb network"),
    ],
)
def test_pasted_tables(name: str, runs: int, setups: int, last: tuple, tuning: str) -> None:
    text = (PASTED / f"{name}.txt").read_text()
    batch = imported(text, connections=24)
    found = list(batch.runs.values())
    assert (len(found), len({run.setup for run in found})) == (runs, setups)
    assert (points(batch)[-1], tuning_text(found[-1].setup.tuning)) == (last, tuning)
    assert all(run.throughput and run.throughput > 250 for run in found)
    shown = tuple((column.heading, column.role) for column in batch.columns)
    assert imported(text, connections=24, columns=shown).runs.keys() == batch.runs.keys()


@pytest.mark.parametrize(
    ("headings", "values", "throughput", "unit"),
    [
        ("ops/sec", "120", 120, "ops"),
        ("Throughput (MB/s)", "120", 120, "mib"),
        ("Throughput", "120 MB/s", 120, "mib"),
        ("GB/s", "2", 2048, "mib"),
        ("Throughput (K ops/s)", "1.5", 1500, "ops"),
        ("TPM,NOPM", "280,120", 2, "new-orders"),
        ("transactions per minute", "120", 2, "tps"),
        ("throughput,unit", "120,tpm", 2, "tps"),
        ("queries,duration (min)", "240,2", 2, "qps"),
        ("total transactions,time (s)", "120,60", 2, "tps"),
        ("qps,avg tps,max tps,tps stddev", "2400,120,130,4", 120, "tps"),
        ("read qps,write qps,total qps", "100,20,120", 120, "qps"),
    ],
)
def test_rates_become_per_second(headings: str, values: str, throughput: float, unit: str) -> None:
    (run,) = imported(f"clients,{headings}\n8,{values}\n").runs.values()
    assert (run.throughput, run.setup.unit, run.setup.tuning) == (throughput, unit, ())


@pytest.mark.parametrize(
    ("heading", "value", "expected"),
    [
        ("p95 (s)", "0.0041", 4.1),
        ("95th percentile latency (µs)", "4100", 4.1),
        ("lat_p95_us", "4100", 4.1),
        ("p95", "4.1 ms", 4.1),
        ("p95 (ms)", "4.1 ms", 4.1),
        ("p99.9 latency (ms)", "4.1", None),
        ("max latency (ms)", "4.1", None),
    ],
)
def test_latencies_become_milliseconds(heading: str, value: str, expected: float | None) -> None:
    (run,) = imported(f"threads,tps,{heading}\n1,10,{value}\n").runs.values()
    assert (run.avg_ms, run.p95_ms, run.p99_ms) == (None, expected, None)


@pytest.mark.parametrize(
    "text",
    [
        "threads,m5.large,c5.large,speedup\n1,10,12,1.2\n4,38,,\n",
        ",m5.large,,c5.large,\nthreads,tps,p95 ms,tps,p95 ms\n1,10,2,12,1\n4,38,3,,\n",
        "threads,tps,,p95 (ms),\n,m5.large,c5.large,m5.large,c5.large\n1,10,12,2,1\n4,38,-,3,-\n",
        "threads,1,4\nm5.large,10,38\nc5.large,12,\n",
        "host,1 thread,4 threads\nm5.large,10,38\nc5.large,12,\n",
        "threads,tps\nm5.large,\n1,10\n4,38\nc5.large,\n1,12\n",
        "## m5.large\n|threads|tps|\n|-|-|\n|1|10|\n|4|38|\n\n## c5.large\n|threads|tps|\n|1|12|\n",
        "m5.large\nthreads tps\n1 10\n4 38\n\nc5.large\nthreads tps\n1 12\n",
    ],
)
def test_wide_stacked_and_sectioned_tables(text: str) -> None:
    batch = imported(text)
    assert not [problem for problem in batch.problems if "assumed" not in problem.message]
    assert {
        (run.setup.host, run.setup.tuning, run.connections, run.throughput)
        for run in batch.runs.values()
    } == {("m5.large", (), 1, 10), ("m5.large", (), 4, 38), ("c5.large", (), 1, 12)}


def test_label_columns_become_tuning_and_repeats_do_not() -> None:
    batch = imported(
        "date,run,disk,sync_binlog,threads,tps,cpu %,foo\n"
        "2024-01-02,1,ssd,0,8,10,51,1.5\n2024-01-03,2,hdd,1,8,5,32,2.5\n"
    )
    assert [tuning_text(run.setup.tuning) for run in batch.runs.values()] == [
        "disk=ssd; sync_binlog=0",
        "disk=hdd; sync_binlog=1",
    ]
    assert "“foo”" in batch.problems[0].message
    repeats = imported("threads,run 1,run 2,average\n1,10,12,11\n2,20,22,21\n").runs.values()
    assert [(run.throughput, run.setup.tuning) for run in repeats] == [
        (value, ()) for value in (10, 20, 12, 22)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "threads,score\n1,10\n2,19\n",
        "threads,foo,bar\n1,1000,1.1\n2,1900,1.2\n",
        "Latency in ms\nthreads,m5.large,c5.large\n1,10,11\n2,19,20\n",
        "threads,ops,seconds\n1,600,60\n2,900,60\n",
        "threads,transactions\n1,600\n2,900\n",
        "x,y\n1,10\n2,19\n",
    ],
)
def test_numbers_that_are_not_understood_are_offered_for_mapping(text: str) -> None:
    batch = imported(text, connections=1)
    assert not batch.runs
    assert "--column HEADING=ROLE" in batch.problems[0].message
    assert [column.heading for column in batch.columns] == text.splitlines()[-3].split(",")


def test_mapped_columns() -> None:
    roles = (("X", "connections"), ("y", "host=Big;ssl=on"), ("z", "ssl=off"))
    batch = imported("x,y,z\n2,10,19\n", columns=roles, unit="qps")
    assert points(batch) == [(2, 10), (2, 19)]
    assert [(run.setup.host, run.setup.tuning, run.setup.unit) for run in batch.runs.values()] == [
        ("Big", (("ssl", "on"),), "qps"),
        ("h", (("ssl", "off"),), "qps"),
    ]
    roles = (("done", "total"), ("took (min)", "duration_s"), ("tps", "ignore"))
    assert points(imported("threads,done,took (min),tps\n1,600,1,7\n", columns=roles)) == [(1, 10)]
    (problem,) = imported("threads,y\n1,2\n", columns=(("y", "speed"),)).problems
    assert "not a role" in problem.message


@pytest.mark.parametrize(
    "text",
    [
        "host,vcpus,memory_gib\na,2,8\nb,4,16\n",
        "name,threads,monthly price\na,2,8\nb,4,16\n",
        "Variable_name\tValue\nmax_connections\t151\nthread_cache_size\t9\n",
        "| Variable_name | Value |\n| Connections | 151 |\n| Queries | 9 |\n| Uptime | 5 |\n",
        "name,setting,unit,min_val,max_val\nwork_mem,4096,kB,64,999\nport,5432,,1,65535\n",
        "Linux 6.1 (db1)\n\nDevice tps kB_read/s kB_wrtn/s\nsda 12.5 3.1 4.0\nsdb 2.5 1.1 0.5\n",
        "starting client threads\nwaited 5 seconds\nwaited 6 seconds\n",
        "timestamp,value\n2024-01-01 00:00,5.5\n2024-01-01 00:05,6.5\n",
        '{"threads": 8, "table": "orders"}',
    ],
)
def test_other_tables_and_logs_are_left_alone(text: str) -> None:
    assert not run_table.recognises(Document.from_bytes("x", text.encode()), ImportOptions())
