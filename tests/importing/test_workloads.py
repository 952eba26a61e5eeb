"""A run's workload as fields: from its log, or from a name where that is all there is."""

import pytest

from hostplan.importing.batch import read_batch
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions
from hostplan.tools.workloads import can_be_repeated, described, workload
from hostplan.wording.topics.benchmark_commands import recipe
from hostplan_models.records import Demand, Setup
from tests.importing import test_pgbench, test_sysbench
from tests.importing.test_sysbench import only_run

ROW_GIB = 250 / 2**30


def test_sysbench_gives_its_script_and_options() -> None:
    command = "sysbench oltp_read_write --tables=8 --table_size=1000 run\n"
    ran = only_run(command + test_sysbench.log("intervals")).workload
    assert ran.name == "sysbench (oltp_read_write, table-size 1000, tables 8)"
    assert (ran.title, ran.tool, ran.script) == ("sysbench", "sysbench", "oltp_read_write")
    assert dict(ran.parameters) == {"table-size": "1000", "tables": "8"}
    assert (ran.data_gib, ran.uses_all_data, ran.only_reads) == (8000 * ROW_GIB, False, False)
    assert described(ran.name) == ran


@pytest.mark.parametrize(
    ("options", "details", "is_repeated"),
    [
        ("--mysql-host=db --mysql_storage_engine=InnoDB --time=9 --secondary=off", "", True),
        ("--secondary --rand-pareto-h=0.3", "rand-pareto-h 0.3, secondary on, ", True),
        ("--mysql-storage-engine=myisam", "", False),
        ("--rand-zipfian-exp=1.2", "", False),
        ("--tables=$TABLES", "", False),
    ],
)
def test_a_workload_is_repeated_only_with_all_that_shaped_it(options, details, is_repeated):
    command = f"sysbench oltp_read_write --table_size=1000 {options} run\n"
    ran = only_run(command + test_sysbench.log("intervals")).workload
    assert ran.name == f"sysbench (oltp_read_write, {details}table-size 1000)"
    assert can_be_repeated(ran) == is_repeated
    assert bool(recipe(Setup("big", workload=ran.name), ran, [8], Demand()).tool) == is_repeated


def test_pgbench_gives_its_script_and_scale() -> None:
    ran = only_run(test_pgbench.log("progress")).workload
    assert (ran.tool, ran.script) == ("pgbench", "select-only")
    assert dict(ran.parameters) == {"scale": "1", "protocol": "simple"}
    assert (ran.data_gib, ran.uses_all_data, ran.only_reads) == (15 / 1024, True, True)
    assert described(ran.name) == ran


def test_a_title_does_not_overrule_the_log() -> None:
    document = Document.from_bytes("bench.log", test_pgbench.log("progress").encode())
    options = ImportOptions(host="lab", workload="pgbench writes, scale 900")
    (run,) = read_batch([document], options).runs.values()
    assert (run.workload.data_gib, run.workload.only_reads) == (15 / 1024, True)


@pytest.mark.parametrize(
    ("name", "gib", "only_reads", "kib"),
    [
        ("oltp_read_only", None, True, 41.43),
        ("a (oltp_read_only, range-size 100, table-size 50)", 50 * ROW_GIB, True, 41.43),
        ("a (oltp_read_only, range-size 1000)", None, True, None),
        ("read-only (quick-test, 100000 rows, built-in)", 100_000 * ROW_GIB, True, None),
        ("tpcb scale 1024", 15, False, None),
        ("a (select-only@9 + own.sql@1, scale 1024, simple)", 15, False, None),
        ("pgbench (own.sql, scale 1024, simple)", None, False, None),
        ("shop (black friday)", None, False, None),
    ],
)
def test_what_a_bare_name_tells(
    name: str, gib: float | None, only_reads: bool, kib: float | None
) -> None:
    ran = described(name)
    assert (ran.name, ran.data_gib, ran.only_reads) == (name, gib, only_reads)
    assert ran.kib_per_op == (kib and pytest.approx(kib, abs=0.01))


def test_commands_come_from_the_fields_whatever_the_name() -> None:
    options = {"scale": "50", "partitions": "4", "partition-method": "hash", "protocol": "prepared"}
    ran = workload("pgbench", "tpcb-like", options.items(), name="renamed", title="shop")
    load, run, importing = recipe(Setup("big", workload=ran.name), ran, [8], Demand()).commands
    assert load == "pgbench --initialize --scale=50 --partitions=4 --partition-method=hash"
    assert "--builtin=tpcb-like --protocol=prepared" in run
    assert "--workload=shop" in importing
