import pytest

from hostplan.library.imports import Import
from hostplan.operations.editing import Relabelling, exclude_runs, relabel_runs
from hostplan.operations.importing import store_batch
from hostplan.operations.workspace import Workspace
from hostplan.reading.results import Batch
from hostplan.tools.workloads import described
from hostplan_models.records import Run, Setup, Workload
from tests.support.shop import import_text

# Its name tells none of the facts, so they can only come from what was stored.
LOGGED = Workload("old (a)", "old", "pgbench", "own.sql", (("z", "1"), ("a", "2")), 7.5, True, True)


def store(workspace, workload):
    run = Run(Setup("box", workload=workload.name), 8, 100.0, workload=workload)
    store_batch(workspace, Batch(runs={repr(run): run}), Import("Log", "2026-01-01"))


def planned_workload(workspace):
    [study] = workspace.contents().studies
    return workspace.contents().workload(study)


def test_a_new_workload_name_keeps_what_the_log_stated():
    setup = Setup("box", workload=LOGGED.name, tuning=(("a", "1"), ("b", "2")))
    run = Run(setup, 1, 1.0, workload=LOGGED)
    assert Relabelling(workload="shop").apply(run).setup.workload == "shop (a)"
    assert Relabelling(workload="shop (big)").apply(run).setup.workload == "shop (big)"
    changed = Relabelling(engine="Postgres", tuning=(("a", "3"),), drop_settings=("B",)).apply(run)
    assert changed.setup == setup._replace(engine="postgresql", tuning=(("a", "3"),))


def test_a_workloads_facts_follow_edits_and_undo(workspace):
    store(workspace, LOGGED)
    for excluded in (True, False):
        exclude_runs(workspace, workspace.contents().runs, excluded=excluded)
    relabel_runs(workspace, workspace.contents().runs, Relabelling(workload="new"))
    assert planned_workload(workspace) == LOGGED._replace(name="new (a)", title="new")
    workspace.undo()
    assert planned_workload(workspace) == LOGGED


def test_facts_that_came_from_a_name_go_with_it(workspace):
    store(workspace, described("oltp_read_only"))
    assert planned_workload(workspace).only_reads
    relabel_runs(workspace, workspace.contents().runs, Relabelling(workload="oltp_read_write"))
    assert not planned_workload(workspace).only_reads


def test_a_fact_on_which_pooled_runs_differ_is_unknown(workspace):
    store(workspace, LOGGED)
    store(workspace, described(LOGGED.name))
    assert planned_workload(workspace) == LOGGED
    store(workspace, LOGGED._replace(data_gib=1.0, only_reads=False))
    assert planned_workload(workspace) == LOGGED._replace(data_gib=None, only_reads=False)


def test_set_host_states_limits_until_undone(shop, hostplan):
    before = shop.contents().hosts.resolve("mid")
    hostplan("set-host", "mid", "--service", "RDS", "--iops", "12,000", "--disk-mibs", 250)
    hostplan("set-host", "mid", "--network", 1.5, "--local-nvme", 900, "--local-iops", 50000)
    hostplan("set-host", "mid", "--cpu-baseline", "40%")
    assert Workspace(shop.file.path).contents().hosts.resolve("mid") == before._replace(
        service="rds",
        disk_iops=12000,
        disk_mibs=250,
        network_gbit=1.5,
        local_gib=900,
        local_kind="nvme",
        local_iops=50000,
        cpu_baseline=0.4,
    )
    for _ in range(3):
        shop.undo()
    assert shop.contents().hosts.resolve("mid") == before


@pytest.mark.parametrize(
    ("option", "text"),
    [("--service", "heroku"), ("--iops", "0"), ("--network", "fast"), ("--cpu-baseline", "140")],
)
def test_a_limit_that_cannot_be_is_refused(shop, hostplan, option, text):
    before = shop.history()
    assert text in hostplan("set-host", "mid", option, text, status=1)["error"]
    assert shop.history() == before


def test_removing_an_import_restores_the_price_that_it_replaced(shop, hostplan):
    import_text(shop, "provider,host,price_per_hour,currency\nacme,mid,9,USD\n")
    assert [past["offers"] for past in hostplan("imports")] == [3, 1]
    assert len(hostplan("imports", "--remove", 2)) == 1
    assert max(offer["hourly"] for offer in hostplan("offers")) == 1.2
    assert "no import 7" in hostplan("imports", "--remove", 7, status=1)["error"]


def test_a_host_that_a_later_import_prices_outlives_the_import_that_described_it(shop, hostplan):
    import_text(shop, "provider,host,price_per_hour,currency\nacme,mid,9,USD\n")
    hostplan("imports", "--remove", 1)
    assert [(offer["host"], offer["memory_gib"]) for offer in hostplan("offers")] == [("mid", 32)]
