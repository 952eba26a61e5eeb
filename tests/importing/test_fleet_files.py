"""Inventories and histories, from their files into the library."""

import json

import pytest

from hostplan.importing.inventory.rds import databases_of
from hostplan.operations.current_host import sort_out
from hostplan.operations.databases import save_database
from hostplan.operations.importing import import_name, read_files, store_batch, take_back_import
from hostplan.reading.results import ImportOptions
from hostplan_models.records.databases import Database, Metric

START = 1_780_000_000
FLEET = "name,host,engine\norders,db.r6g.2xlarge,postgres\norders-eu,db.r6g.large,mysql\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def read(saved):
    def call(*texts, **answers):
        paths = [saved(text, f"{at}.txt") for at, text in enumerate(texts)]
        return read_files(paths, ImportOptions(answers=tuple(answers.items())))

    return call


@pytest.fixture
def store(saved, workspace):
    def call(text):
        paths, databases = [saved(text)], workspace.contents().databases
        batch = read_files(paths, ImportOptions(), databases=lambda: databases)
        return store_batch(workspace, batch, import_name(paths))

    return call


def wide(columns, hours=range(4), separator=","):
    rows = [("Time", *columns), *((START + 3600 * h, *columns.values()) for h in hours)]
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def peaks(batch):
    return {
        (one.database, str(one.metric), *["max"] * one.is_maximum): round(one.values.max(), 3)
        for one in batch.histories
    }


def test_a_sheet_as_people_type_it(read):
    batch = read(
        "Our databases\n\nDB Name;Instance class;Engine;AZ;Multi-AZ?;Storage;Provisioned IOPS;"
        "Peak CPU %;Annual cost (EUR);Owner\n"
        "orders;db.r6g.large;Postgres 16;eu-west-1a;Yes;1,5 TB;12.000;62,5%;14.400,00;Shop\n"
        "ledger;db.r6g.large;mysql;eu-west-1;perhaps;20;;;;\n"
    )
    expected = Database("orders", "db.r6g.large", "postgresql", "", "eu-west-1", 1, 1536)
    figures = {"provisioned_iops": 12000, "paying": 1200, "currency": "EUR", "peak_cpu": 62.5}
    assert batch.databases == [expected._replace(**figures)]
    assert [problem.line for problem in batch.problems] == [3, 5]


def test_a_heading_or_a_scale_in_doubt_is_asked_about(read):
    averaged = "name,host,engine,avg cpu\na,m5.large,mysql,20\n"
    assert not read(averaged).databases and read(averaged).problems[0].question
    assert read(averaged, **{"avg cpu": "ignore"}).databases[0].peak_cpu is None
    shares = "name,host,peak_cpu\na,m5.large,0.62\n"
    assert not read(shares).databases
    assert read(shares, peak_cpu="fraction").databases[0].peak_cpu == 62


def instance(name, region="eu-west-1", **more):
    arn = f"arn:aws:rds:{region}:111122223333:db:{name}"
    usual = {"DBInstanceClass": "db.r6g.large", "Engine": "postgres", "DBInstanceArn": arn}
    return {"DBInstanceIdentifier": name, **usual, **more}


def test_replicas_and_the_members_of_a_cluster():
    aurora = {"Engine": "aurora-mysql", "DBClusterIdentifier": "c", "AllocatedStorage": 1}
    source = instance("main", MultiAZ=True)
    listed = [
        source,
        instance(
            "main", "us-east-1", ReadReplicaSourceDBInstanceIdentifier=source["DBInstanceArn"]
        ),
        *(instance(n, PromotionTier=t, **aurora) for n, t in (("a", 15), ("b", 0), ("w", 1))),
    ]
    writer = {"DBInstanceIdentifier": "w", "IsClusterWriter": True}
    found = databases_of(listed, [{"DBClusterIdentifier": "c", "DBClusterMembers": [writer]}])
    assert [(d.name, d.standbys, d.primary, d.is_failover, d.storage_gib) for d in found] == [
        ("main (eu-west-1)", 1, "", False, None),
        ("main (us-east-1)", 0, "main (eu-west-1)", False, None),
        ("a", 0, "w", False, None),
        ("b", 0, "w", True, None),
        ("w", 0, "", False, None),
    ]


def test_every_resource_in_its_own_unit(read):
    columns = {"CPUUtilization Average": 20, "CPUUtilization Maximum": 90, "ReadIOPS": '"1,234"'}
    columns |= {"WriteIOPS": 766, "ReadThroughput": 2**20, "WriteThroughput": 2**21}
    columns |= {"NetworkReceiveThroughput": 125e6, "NetworkTransmitThroughput": 250e6}
    columns |= {"FreeableMemory": 2**31, "storage used (GiB)": 70, "DatabaseConnections": 40}
    batch = read(wide({f"orders {key}": value for key, value in columns.items()}), FLEET)
    assert {key[1:]: value for key, value in peaks(batch).items()} == {
        ("cpu",): 20,
        ("cpu", "max"): 90,
        ("iops",): 2000,
        ("read_iops",): 1234,
        ("disk_mibs",): 3,
        ("network",): 2,
        ("free_memory",): 2,
        ("storage_used",): 70,
        ("connections",): 40,
    }
    assert not batch.problems


def test_a_name_does_not_take_the_series_of_a_longer_one(read):
    columns = {"orders": 30, "orders-eu": 1, "orders-2 CPUUtilization": 99, "orders_iops": 500}
    batch = read(FLEET, wide(columns))
    assert peaks(batch) == {("orders", "cpu"): 30, ("orders-eu", "cpu"): 1, ("orders", "iops"): 500}
    assert len(batch.problems) == 2 and "orders-2" in str(batch.problems)


@pytest.mark.parametrize("heading", ["orders staging CPUUtilization", "orders max_connections"])
def test_a_series_with_a_word_of_its_own_is_reported(read, heading):
    batch = read(FLEET, wide({heading: 40}))
    assert not batch.histories and heading in batch.problems[0].message


def test_bare_columns_that_cannot_be_percent_are_no_cpu(read):
    assert not read(FLEET, wide({"orders": 30, "orders-eu": 400})).histories


def test_a_long_table_adds_reads_and_writes_point_by_point(read):
    rows = [
        f"{START + 60 * at},orders,{metric},{value}\n"
        for metric, values in {"ReadIOPS": (900, 100, 0), "WriteIOPS": (50, 700, 0)}.items()
        for at, value in enumerate(values)
    ]
    assert (
        peaks(read(FLEET, "time,database,metric,value\n" + "".join(rows)))["orders", "iops"] == 950
    )


def test_the_counters_of_prometheus_become_rates(read):
    def counter(name, rate, **labels):
        values = [[START + 60 * at, str(60 * rate * count)] for at, count in enumerate((5, 6, 7))]
        metric = {"__name__": name, "instance": "orders:9100", "job": "node", **labels}
        return {"metric": metric, "values": values}

    result = [
        counter("node_cpu_seconds_total", 0.25, mode="idle", cpu="0"),
        counter("node_cpu_seconds_total", 0.75, mode="idle", cpu="1"),
        *(counter("node_disk_reads_completed_total", 10, device=d) for d in ("sda", "sdb", "dm-0")),
        counter("node_disk_writes_completed_total", 5, device="sda"),
    ]
    found = peaks(read(FLEET, json.dumps({"data": {"resultType": "matrix", "result": result}})))
    assert (found["orders", "cpu"], found["orders", "iops"]) == (50, 25)


def test_importing_again_adds_nothing_and_undo_takes_it_back(store, workspace):
    history = wide({"orders CPU %": 30.1})
    assert (store(FLEET).databases, store(history).histories) == (2, 1)
    assert (store(FLEET).already_present, store(history).already_present) == (2, 1)
    assert len(workspace.contents().imports) == 2
    workspace.undo()
    assert len(workspace.contents().databases) == 2 and not workspace.contents().usage


def test_histories_merge_and_follow_a_new_name(store, workspace):
    store(FLEET)
    store(wide({"orders CPU %": 30}))
    store(wide({"ORDERS CPU %": 50}, range(3, 6)))
    save_database(workspace, workspace.contents().databases[0]._replace(name="shop"), "orders")
    [history] = workspace.contents().histories("shop")
    assert list(history.values) == [30, 30, 30, 50, 50, 50]
    assert list(workspace.contents().usage) == ["shop"]


def test_taking_an_import_back_restores_what_it_replaced(store, workspace):
    store(FLEET)
    for hours, load in ((range(4), 30), (range(4, 8), 50), (range(8, 12), 70)):
        store(wide({"orders CPU %": load}, hours))
    store(FLEET.replace("2xlarge", "4xlarge"))
    for number in (5, 3, 4):
        take_back_import(workspace, number)
    assert workspace.contents().databases[0].host == "db.r6g.2xlarge"
    assert workspace.contents().usage["orders"][Metric.CPU].highest == 30
    take_back_import(workspace, 1)
    assert not workspace.contents().databases


def test_a_dropped_history_is_imported_only_if_it_is_a_fleets(saved):
    history, fleet = saved(wide({"orders": 30})), saved(FLEET, "fleet.csv")
    assert sort_out([history], ()).histories
    assert sort_out([history, fleet], ()).paths == [history, fleet]
    assert sort_out([history], (), [Database("orders", "m5.large")]).paths == [history]


def test_a_plan_uses_every_resource_of_its_history_unless_typed(saved, hostplan):
    columns = {"CPUUtilization": 20, "ReadIOPS": 900, "WriteIOPS": 300, "DatabaseConnections": 40}
    load = "--current-host", "m6g.large", "--load", saved(wide(columns))
    demand = hostplan("recommend", *load, "--sessions", 70)["demand"]
    assert (demand["busy"], demand["iops"], demand["sessions"]) == (20, 1200, 70)
