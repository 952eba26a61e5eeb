from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hostplan.importing.batch import read_batch
from hostplan.reading.documents import Document
from hostplan.reading.results import Batch, ImportOptions
from hostplan_models.records import Run, Setup, Source, Workload

HEADER = "host,engine,engine_version,workload,connections,throughput,unit,avg_ms,p95_ms\n"
ROWS = "big,postgresql,16,café,8,1199.07,tps,6.5,9\nbig,postgresql,16,café,1024,25000,tps,40.25,\n"
CLEAN = HEADER + ROWS
SAVED = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "declared": "sep=~\n" + CLEAN.replace(",", "~"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Throughput, by host\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "padding": CLEAN.replace(",", " ,\u00a0"),
    "thousands": CLEAN.replace("25000", '"25,000"').replace("1024", '"1,024"'),
    "spellings": "Instance,DB,Version,Test,Threads,Throughput,Units,Avg (ms),P95 latency (ms)\n"
    + ROWS.replace("postgresql", "Postgres").replace("tps", "Transactions/sec"),
    "repeated header": CLEAN.replace("9\n", "9\n" + HEADER),
}


def read(text: str, **options: Any) -> Batch:
    return read_batch([Document.from_bytes("runs.csv", text.encode())], ImportOptions(**options))


def throughputs(batch: Batch) -> list[float | None]:
    return [run.throughput for run in batch.runs.values()]


def test_every_column() -> None:
    text = (
        "host,engine,engine_version,workload,tuning,connections,throughput,unit,avg_ms,p95_ms,"
        "p99_ms,duration_s\nbig,mysql,8.0,shop,b=2;a=1,8,100.5,qps,1,2,3,60"
    )
    setup = Setup("big", "mysql", "8.0", "shop", (("a", "1"), ("b", "2")), "qps")
    assert list(read(text).runs.values()) == [
        Run(
            setup,
            8,
            100.5,
            1,
            2,
            3,
            60,
            source=Source("runs.csv", 2, text),
            workload=Workload("shop", "shop"),
        )
    ]


@pytest.mark.parametrize("form", SAVED)
def test_a_table_saved_another_way_gives_the_same_runs(form: str) -> None:
    batch = read(SAVED[form])
    assert not batch.problems
    assert throughputs(batch) == [1199.07, 25000]
    assert list(batch.runs) == list(read(CLEAN).runs)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,2,fast,1", "not a number"),
        ("a,2,-5,1", "negative"),
        ("a,2,,1", "throughput is empty"),
        ("a,0,5,1", "out of range"),
        ("a,2.5,5,1", "whole number"),
        ("a,2,1,234,", "5 cells"),
        ("a,2,5", "cut short"),
        ('"a,2,5,1', "quotation mark"),
        ("#REF!,2,5,1", "spreadsheet error"),
        ("Total,3,30,2", "sums up"),
    ],
)
def test_a_bad_row_is_named_and_the_others_kept(row: str, cause: str) -> None:
    batch = read(f"host,connections,throughput,avg_ms\na,1,10,1\n{row}\na,4,20,1\n")
    assert throughputs(batch) == [10, 20]
    (problem,) = batch.problems
    assert (problem.file, problem.line) == ("runs.csv", 3)
    assert cause in problem.message


@pytest.mark.parametrize(("latency", "expected"), [("0.5", [1234]), ("0,5", [1.234]), ("5", [])])
def test_other_columns_settle_a_comma(latency: str, expected: list[float]) -> None:
    batch = read(f"host;threads;tps;avg_ms\na;1;1,234;{latency}\n")
    assert throughputs(batch) == expected
    assert bool(batch.problems) != bool(expected)


def test_a_comma_separated_file_has_decimal_points() -> None:
    assert throughputs(read("host,threads,tps\na,1,1.234\n")) == [1.234]
    assert throughputs(read('host,threads,tps\na,1,"1,234"\n')) == [1234]
    assert throughputs(read('host,threads,tps\na,1,"1,234"\na,2,"2,5"\n')) == [1.234, 2.5]


def test_zero_throughput_is_a_failure() -> None:
    (run,) = read("host,threads,qps\na,1,0\n").runs.values()
    assert (run.throughput, run.usable, run.flags) == (None, False, ("failed",))
    assert run.setup.unit == "qps"


def test_a_second_header_may_reorder_the_columns() -> None:
    assert throughputs(read("host,threads,tps\na,1,10\n\nhost,tps,threads\na,20,2\n")) == [10, 20]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("host,users,clients,tps\na,1,2,3\n", "could each be connections"),
        ("host,threads,throughput,unit\na,1,2,furlongs\n", "not a known unit"),
        ("host,threads,tps,unit\na,1,2,qps\n", "the column is tps"),
        ("host,threads,tps\n", "no rows"),
    ],
)
def test_doubt_imports_nothing(text: str, cause: str) -> None:
    batch = read(text)
    assert not batch.runs
    assert cause in batch.problems[0].message


def test_a_latency_without_a_unit_is_reported_and_not_read() -> None:
    batch = read("host,threads,tps,p95\na,1,10,2\n")
    assert [run.p95_ms for run in batch.runs.values()] == [None]
    assert "“p95”" in batch.problems[0].message


def test_options_fill_only_the_gaps() -> None:
    batch = read(
        "host,engine,workload,tuning,threads,tps\n-,,-,,-,20\na,pg,own,x=1,2,10\n",
        host="b",
        engine="MySQL",
        engine_version="8.4",
        workload="given",
        connections=7,
        tuning=(("X", "2"), ("y", "ON")),
    )
    assert [(run.setup, run.connections) for run in batch.runs.values()] == [
        (Setup("b", "mysql", "8.4", "given", (("x", "2"), ("y", "on"))), 7),
        (Setup("a", "postgresql", "", "own", (("x", "1"), ("y", "on"))), 2),
    ]


def test_missing_labels_are_one_problem_that_names_the_options() -> None:
    batch = read("tps,avg_ms\n1,1\n2,2\n")
    (problem,) = batch.problems
    assert not batch.runs
    assert "--host NAME and --connections N" in problem.message


def test_repeats_stay_and_labels_are_part_of_identity() -> None:
    text = "threads,tps\n1,10\n1,10\n"
    assert len(read(text, host="a").runs) == 2
    assert read(text, host="a").runs.keys().isdisjoint(read(text, host="b").runs)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.text('0123456789,;."\n\t -eé\0', max_size=60))
def test_any_damage_gives_runs_or_problems(damage: str) -> None:
    batch = read(HEADER + damage)
    assert batch.runs or batch.problems
    assert all(run.connections >= 1 and run.throughput != 0 for run in batch.runs.values())
