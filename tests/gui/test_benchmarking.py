"""Measuring through SSH from the window, with a real SSH server and real databases."""

import pytest

from hostplan.gui.measure.benchmark_dialog import BenchmarkDialog
from hostplan.gui.measure.remote_step import ConsentDialog
from hostplan.operations.advised import advised_requests
from tests.gui.test_keyboard import faults
from tests.gui.today import open_topic
from tests.support.quicktests import soon
from tests.support.shop import import_text

RUNS = "host,engine,workload,connections,throughput,unit\n" + "".join(
    f"{host},mariadb,shop,{n},{x * size},tps\n"
    for host, size in (("m6i.large", 1), ("m6i.xlarge", 2), ("m6i.2xlarge", 4))
    for n, x in ((1, 200), (2, 380), (4, 600), (8, 700), (16, 700), (32, 690))
)


@pytest.fixture(autouse=True)
def nothing_gets_installed(ssh_server):
    stand_ins = [ssh_server.bin / name for name in ("apt-get", "dnf", "sudo")]
    for path in stand_ins:
        path.write_text("#!/bin/sh\nexit 1\n")
        path.chmod(0o755)
    yield
    for path in stand_ins:
        path.unlink()


def open_test_next(user):
    plan = user.go_to(user.window.plan)
    open_topic(user, "Next benchmarks")
    user.wait(plan.advised.isVisible)
    return plan.advised


@pytest.fixture
def advised(user, workspace):
    import_text(workspace, RUNS)
    user.open(workspace)
    return open_test_next(user)


def set_up(user, ssh_server, *machines, connections="1, 2, 4"):
    step = user.dialog(BenchmarkDialog).step
    for field, name in zip(step.form.machines, machines, strict=True):
        field.setText(name)
    step.form.ssh_config.setText(str(ssh_server.config))
    step.form.connections.setText(connections)
    step.form.seconds.setValue(1)
    step.form.warm_up.setValue(0)
    step.form.table_rows.setValue(500)
    return step


def consent(user, step):
    user.click(step.start)
    assert not step.problem.text()
    return user.dialog(ConsentDialog)


def measured(workspace):
    return [s.run for s in workspace.contents().runs if s.run.setup.workload != "shop"]


def test_the_advised_benchmark_changes_the_plan(user, workspace, ssh_server):
    labels = '"read-write (quick-test, 500 rows, sysbench)"'
    own = RUNS.replace("shop", labels)
    import_text(workspace, own.replace("mysql", "mariadb"))
    user.open(workspace)
    advised = open_test_next(user)
    startable = [one for one in advised_requests(user.window.plan.advice) if not one.is_quicktest]
    assert startable, advised_requests(user.window.plan.advice)
    plan, host = user.window.plan, startable[0].host
    user.choose(advised.host, host)
    before = plan.advice.plan.verdict(host).capacity
    user.click(advised.run)
    step = set_up(user, ssh_server, "db1")
    user.click(consent(user, step).confirm)

    assert [(run.setup.host, run.connections) for run in step.runs] == [
        (host, n) for n in (1, 2, 4)
    ]
    after = plan.advice.plan.verdict(host).capacity
    assert before.is_estimate and after and not after.is_estimate, step.fate.text()
    assert after.value != before.value
    assert host in step.fate.text() and step.after.isVisible()
    assert soon(lambda: not ssh_server.leftovers())


def test_a_known_host_is_measured_beside_it(user, workspace, advised, ssh_server):
    hosts = advised.chosen.hosts
    user.click(advised.run)
    step = set_up(user, ssh_server, "db1", "db2", connections="2")
    assert not faults(user, step.window())
    consent(user, step).reject()
    assert not measured(workspace)
    user.click(consent(user, step).confirm)
    assert sorted(run.setup.host for run in measured(workspace)) == sorted(hosts)


def test_cancel_and_resume_without_a_plan(user, workspace, ssh_server):
    user.open(workspace)
    user.window.menus.actions["Benchmark machines…"].trigger()
    step = set_up(user, ssh_server, "db1", connections="1 2 3 4 5")
    consent(user, step).confirm.click()
    user.qtbot.waitUntil(lambda: bool(step.runs), timeout=60_000)
    user.click(step.cancel)
    first = measured(workspace)
    assert 0 < len(first) < 5
    assert soon(lambda: not ssh_server.leftovers())

    user.click(consent(user, step).confirm)
    runs = measured(workspace)
    assert sorted(run.connections for run in runs) == [1, 2, 3, 4, 5]
    assert {run.throughput for run in first} < {run.throughput for run in runs}
    assert len(step.runs) == 5


def test_a_missing_or_unknown_machine_is_refused(user, workspace, ssh_server):
    user.open(workspace)
    user.window.menus.actions["Benchmark machines…"].trigger()
    for name in ("", "stranger"):
        step = set_up(user, ssh_server, name)
        user.click(step.start)
        assert step.problem.isVisible() and name in step.problem.text()
        assert not step.findChildren(ConsentDialog)


def test_a_script_for_each_host(user, advised, tmp_path):
    user.will_pick(tmp_path / "next.sh")
    user.click(advised.export)
    assert advised.chosen.host in (tmp_path / "next.sh").read_text()
    assert advised.chosen.beside in (tmp_path / "next-known.sh").read_text()


def test_a_managed_class_leads_to_the_quicktest(user, advised):
    advised.offer([advised.chosen._replace(host="db.m6i.large", is_quicktest=True)])
    assert not advised.export.isVisible()
    user.click(advised.run)
    connecting = user.window.quicktest.connecting
    assert connecting.via.isVisible() and "db.m6i.large" in connecting.purpose.text()


def test_the_example_says_why_it_cannot_run(user):
    user.window.open_example()
    user.wait()
    advised = open_test_next(user)
    assert not advised.run.isEnabled() and advised.note.isVisible()
