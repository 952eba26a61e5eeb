"""`benchmark`, with real servers, on machines that are all this one."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from hostplan.catalog import catalog_hosts
from hostplan.errors import Cancelled, HostplanError
from hostplan.importing.benchmarks.machine import Counters, read_survey, use_during
from hostplan.measuring.campaign.shell import functions
from hostplan.operations.campaigns import CampaignRequest, brief_campaign, run_campaign
from hostplan.tools.workloads import described
from hostplan_models.hostindex import HostIndex
from hostplan_models.records import Run
from hostplan_models.settings import given_up
from tests.support.quicktests import descendants, soon
from tests.support.servers import require
from tests.support.shop import import_text

ODD = 'it\'s a "big" $box'
BRIEF = ("--seconds", 2, "--warm-up", 0, "--rows", 1000)
VARIED = {
    "mariadb": ("innodb_flush_log_at_trx_commit", "1", "2"),
    "postgresql": ("work_mem", "4M", "8M"),
}


@pytest.fixture
def disk(ssh_server):
    """A folder with an awkward name. Afterwards nothing may be left, there or anywhere."""
    for program in ("mariadbd", "postgres", "sysbench"):
        require(program)
    folder = ssh_server.bin.with_name(ODD)
    folder.mkdir()
    yield folder
    assert soon(lambda: not [*folder.iterdir(), *working_in(folder), *ssh_server.leftovers()], 60)
    assert not [link for link in Path("/tmp").glob("hostplan-server-*/disk") if is_in(link, folder)]
    folder.rmdir()


def is_in(link, folder):
    try:
        return link.readlink().is_relative_to(folder)
    except OSError:
        return False


def working_in(folder):
    return [link for link in Path("/proc").glob("[0-9]*/cwd") if is_in(link, folder)]


@pytest.fixture
def asking(ssh_server, disk):
    usual = {"machines": ("db1",), "engine": "postgresql", "connections": (1, 2, 3), "rows": 1000}
    usual |= {"seconds": 1, "warm_up": 0, "ssh_config": ssh_server.config, "folder": str(disk)}
    return lambda **changes: CampaignRequest(**usual | changes)


def stored(workspace):
    return [each.run for each in workspace.contents().runs]


def stand_in(folder, name, body):
    (folder / name).write_text(f"#!/bin/sh\n{body}\n")
    (folder / name).chmod(0o755)


@pytest.mark.parametrize("engine", VARIED)
def test_vary_gives_curves_a_comparison_and_a_plan(engine, hostplan, workspace, ssh_server, disk):
    name, *values = VARIED[engine]
    document = hostplan(
        *("benchmark", "db1", "--engine", engine, "--host", ODD, "--folder", disk, *BRIEF),
        *("--vary", f"{name}={','.join(values)}", "--connections", "1,2,4"),
        *("--ssh-config", ssh_server.config, "--yes"),
    )
    runs = stored(workspace)
    assert document["ending"] == "finished"
    assert [(dict(run.setup.tuning)[name], run.connections) for run in runs] == [
        (value, connections) for value in values for connections in (1, 2, 4)
    ]
    assert {(run.setup.host, run.setup.engine) for run in runs} == {(ODD, engine)}
    assert not {"innodb_buffer_pool_size", "shared_buffers"} & dict(runs[0].setup.tuning).keys()
    assert all(0 < run.use.generator_cpu < run.use.cpu <= 1 for run in runs)
    assert workspace.contents().stated_hosts.resolve(ODD).vcpus == os.cpu_count()
    assert len(hostplan("imports")) == 1
    assert not given_up(runs[0].setup)
    [comparison] = hostplan("compare", "--setting", name)
    assert [comparison["from"], comparison["to"]] == values
    hostplan("set-host", ODD, "--hourly", "0.1")
    assert hostplan("recommend", "--throughput", 5)["ranked"][0]["host"] == ODD


def test_a_server_is_durable_as_the_plan_sees_it_unless_told_otherwise(workspace, asking):
    request = asking(engine="mariadb", connections=(1,), vary=("log-bin", ("ON", "0")))
    on, off = run_campaign(workspace, brief_campaign(workspace, request), lambda _: None).runs
    assert not given_up(on.setup)
    assert [*given_up(off.setup)] == ["log_bin"]


def test_machines_get_one_workload_and_one_tuning(workspace, asking):
    request = asking(machines=("db1", "db2"), hosts=("m6i.large",), connections=(2,))
    outcome = run_campaign(workspace, brief_campaign(workspace, request), lambda _: None)
    first, second = (run.setup for run in outcome.runs)
    assert first.host != second.host
    assert first._replace(host="") == second._replace(host="")
    assert workspace.contents().stated_hosts.resolve("m6i.large").memory_gib == 8


@pytest.mark.parametrize("ending", ["cancelled", "lost"])
def test_an_interrupted_campaign_resumes(ending, workspace, asking, ssh_server):
    def interrupt(news):
        if isinstance(news, Run) and ending == "cancelled":
            raise Cancelled
        if isinstance(news, Run):
            for pid, line in descendants(os.getpid()).items():
                if str(ssh_server.config) in line:
                    os.kill(pid, signal.SIGKILL)

    outcome = run_campaign(
        workspace, brief_campaign(workspace, asking(connections=(1, 1, 3))), interrupt
    )
    assert (outcome.ending, len(stored(workspace))) == (ending, 1)
    outcome = run_campaign(
        workspace, brief_campaign(workspace, asking(connections=(1, 1, 3))), lambda _: None
    )
    assert outcome.ending == "finished"
    assert [run.connections for run in stored(workspace)] == [1, 1, 3]
    assert not brief_campaign(workspace, asking(connections=(1, 1, 3))).saved
    workspace.undo()
    assert not stored(workspace)


@pytest.mark.parametrize("engine", VARIED)
def test_the_load_can_come_from_other_machines(workspace, asking, ssh_server, engine):
    own_ssh = shlex.join([require("ssh"), "-F", str(ssh_server.config)])
    stand_in(ssh_server.bin, "ssh", f'exec {own_ssh} "$@"')
    try:
        briefing = brief_campaign(
            workspace, asking(engine=engine, via=("load1", "load2"), connections=(3,))
        )
        outcome = run_campaign(workspace, briefing, lambda _: None)
    finally:
        (ssh_server.bin / "ssh").unlink()
    assert outcome.ending == "finished", outcome.warnings
    [run] = outcome.runs
    assert "shared cores" not in run.flags
    # By Little's law, one machine alone would account for only one or two of the connections.
    assert 2.3 < run.throughput * run.avg_ms / 1000 < 3.6


STOCK = [
    ("mariadb", "shop (oltp_read_write, table-size 500, tables 2)"),
    ("postgresql", "shop (oltp_read_only, skip-trx, db-ps-mode disable, table-size 500)"),
    ("postgresql", "it's a shop (select-only@9 + tpcb-like@1, scale 1, prepared)"),
]


@pytest.mark.parametrize("by_script", [False, True], ids=["ssh", "script"])
@pytest.mark.parametrize(("engine", "name"), STOCK)
def test_a_tools_own_workload_in_the_library_is_repeated(
    engine, name, by_script, hostplan, workspace, ssh_server, disk, tmp_path
):
    import_text(workspace, f'host,workload,connections,throughput,unit\nold,"{name}",1,100,tps\n')
    asked = "benchmark", "--engine", engine, "--workload", name[:4], "--host", "new"
    asked += "--folder", disk, "--connections", 2, "--seconds", 1, "--warm-up", 1
    if by_script:
        hostplan(*asked, "--script", tmp_path / "script")
        subprocess.run(["sh", "script", "--yes", "result"], cwd=tmp_path, check=True, timeout=80)
        hostplan("import", tmp_path / "result")
    else:
        hostplan(*asked, "db1", "--ssh-config", ssh_server.config, "--yes")
    old, new = stored(workspace)
    assert (new.setup.host, new.setup.workload, new.workload) == ("new", name, old.workload)
    assert new.usable and 0 < new.p95_ms <= new.p99_ms and new.duration_s == pytest.approx(1, 0.2)
    assert 1.3 < new.throughput * new.avg_ms / 1000 < 2.6


def test_a_setting_that_the_server_refuses_is_named(workspace, asking):
    briefing = brief_campaign(workspace, asking(tuning=(("no_such_setting", "1"),)))
    outcome = run_campaign(workspace, briefing, lambda _: None)
    assert (outcome.ending, outcome.runs) == ("stopped", ())
    assert "no_such_setting" in outcome.warnings[0]


def test_a_server_that_dies_is_told_as_that(workspace, asking, disk):
    def kill(_):
        for home in Path("/tmp").glob("hostplan-server-*"):
            if is_in(home / "disk", disk) and not killed:
                killed.append(int((home / "server.pid").read_text()))
                os.kill(killed[0], signal.SIGKILL)

    killed = []
    briefing = brief_campaign(workspace, asking(engine="mariadb", seconds=20))
    outcome = run_campaign(workspace, briefing, kill)
    assert (outcome.ending, outcome.runs) == ("lost", ())
    assert outcome.warnings[0].startswith("The server on db1 stopped")


@pytest.mark.parametrize(
    "changes",
    [
        {"tuning": (("listen-addresses", "localhost"),)},
        {"tuning": (("datadir", "elsewhere"),)},
        {"vary": ("skip_networking", ("0", "1"))},
        {"vary": ("work_mem", ("1GB", "1024MB"))},
        {"machines": ("db1", "db1")},
        {"machines": ("stranger",)},
        {"folder": "/dev/shm"},
        {"workload": "custom"},
        {"repeated": described("shop (oltp_read_only, tables 8)")},
        {"repeated": described("shop (own.sql, scale 10, simple)")},
        {"engine": "mariadb", "repeated": described("shop (tpcb-like, scale 10, simple)")},
        {"engine": "mariadb", "generator": "pgbench"},
    ],
)
def test_refused_before_anything_starts(changes, workspace, asking):
    with pytest.raises(HostplanError):
        brief_campaign(workspace, asking(**changes))


def test_a_low_connection_limit_is_told_first(workspace, asking):
    request = asking(tuning=(("max_connections", "30"),), connections=(2, 64))
    briefing = brief_campaign(workspace, request)
    assert any("end at about 27 connections" in each for each in briefing.warnings)
    outcome = run_campaign(workspace, briefing, lambda _: None)
    assert [run.connections for run in outcome.runs] == [2, pytest.approx(27, abs=4)]


def test_the_defaults_with_two_values_are_briefed_under_ten_minutes(workspace, ssh_server):
    request = CampaignRequest(
        machines=("db1", "db2"),
        engine="postgresql",
        vary=("jit", ("on", "off")),
        ssh_config=ssh_server.config,
    )
    assert brief_campaign(workspace, request).longest_s < 600


@pytest.mark.parametrize("engine", VARIED)
def test_a_scripts_result_imports_with_its_labels(engine, hostplan, workspace, disk, tmp_path):
    name, *values = VARIED[engine]
    script, result = tmp_path / "the script", tmp_path / ODD
    hostplan(
        *("benchmark", "--script", script, "--engine", engine, "--host", ODD, "--folder", disk),
        *("--vary", f"{name}={','.join(values)}", "--connections", "1,2", *BRIEF),
    )
    assert subprocess.run(["sh", script, result], input=b"n\n", timeout=80).returncode == 1
    assert not result.exists()
    subprocess.run(["sh", script, "--yes", result], check=True, timeout=80)
    assert not hostplan("import", result)["problems"]
    runs = stored(workspace)
    assert [(dict(run.setup.tuning)[name], run.connections) for run in runs] == [
        (value, connections) for value in values for connections in (1, 2)
    ]
    tool = "pgbench" if engine == "postgresql" else "sysbench"
    assert {(run.setup.host, run.setup.engine, run.setup.workload) for run in runs} == {
        (ODD, engine, f"read-write (quick-test, 1000 rows, {tool})")
    }
    assert all(run.usable and run.p95_ms and run.setup.engine_version for run in runs)
    assert all(0 < run.use.generator_cpu < run.use.cpu for run in runs)
    assert workspace.contents().stated_hosts.resolve(ODD).vcpus == os.cpu_count()


def test_a_killed_script_leaves_nothing(hostplan, disk, tmp_path):
    script, result = tmp_path / "script", tmp_path / "result"
    hostplan("benchmark", "--script", script, "--engine", "postgresql", "--folder", disk, *BRIEF)
    with subprocess.Popen(["sh", script, "--yes", result]) as process:
        assert soon(lambda: result.exists() and "\nstep 2" in result.read_text(), 60)
        assert working_in(disk)
        process.kill()
    assert hostplan("import", result)["imported"]["runs"] == 1


def test_only_what_is_missing_is_installed(tmp_path):
    stand_in(tmp_path, "apt-get", f'echo "$*" >>{tmp_path}/asked')
    stand_in(tmp_path, "sudo", 'shift; exec "$@"')
    script = functions(CampaignRequest(machines=(), engine="mariadb")) + (
        "has() { [ $1 = apt-get ] || grep -qs install asked; }\nsurvey\ninstall_packages"
    )
    variables = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    said = subprocess.check_output(["sh", "-c", script], env=variables, cwd=tmp_path, text=True)
    packages = read_survey(said.splitlines()).packages
    assert packages == ("mariadb-server-core", "mariadb-client-core", "sysbench")
    assert (tmp_path / "asked").read_text().split()[-3:] == list(packages)


def surveyed(**changes):
    said = {"vendor": "", "product": "", "arch": "x86_64", "cpu": "", "threads": 2, "vcpus": 2}
    said |= {"packages": "", "memory_kib": 8_000_000, "cache_mib": 4000, "virtual": 0}
    said |= {"disk": "/var/tmp", "device": "/dev/md2", "disk_kib": 900 << 20, "free_kib": 9 << 20}
    return read_survey(f"{name} {value}" for name, value in (said | changes).items())


def test_a_nitro_machine_is_matched_to_the_catalog():
    found = surveyed(vendor="Amazon EC2", product="m6i.large")
    assert found.host("", HostIndex(catalog_hosts())) == ("m6i.large", None)


@pytest.mark.parametrize(
    ("changes", "gib"),
    [
        ({}, 900),
        ({"virtual": 1}, None),
        ({"arch": "aarch64"}, None),
        ({"device": "filer:/export"}, None),
        ({"vendor": "Amazon EC2", "product": "m9i.metal"}, None),
    ],
)
def test_only_a_physical_machine_is_taken_to_include_its_disk(changes, gib):
    assert surveyed(**changes).hardware.disk_gib == gib


def test_use_leaves_out_the_time_after_the_generator_ended():
    use = use_during(
        [
            Counters(10, 1000, 100, 0, 5, 0, 0, 0, 0),
            Counters(12, 1400, 400, 20, 105, 600, 8192, 1e6, 25e6),
            Counters(13, 1600, 400, 20, 0, 600, 8192, 1e6, 25e6),
            Counters(14, 1800, 400, 20, 0, 600, 8192, 1e6, 25e6),
        ]
    )
    assert tuple(use) == (0.75, 0.25, 300, 2, 0.1, 0.05)


def test_use_survives_another_process_that_ends():
    ticks = enumerate((900, 50, 100))
    use = use_during(Counters(n, 200 * n, 100 * n, 0, own, 0, 0, 0, 0) for n, own in ticks)
    assert (use.cpu, use.generator_cpu) == (0.5, 0.125)
