import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QLabel, QLineEdit, QPlainTextEdit

from hostplan.gui.measure.remote_step import ConsentDialog
from hostplan.gui.plan.current_host import CurrentHostDialog
from hostplan.measuring.scratch import new_table_name
from hostplan.operations.scenarios import save_scenario
from hostplan.operations.servers import saved_servers
from hostplan.operations.workspace import Workspace
from hostplan_models.records import Demand
from tests.measuring.test_via import far_away
from tests.support.logins import home, mysql_server, os_keyring, pg_server, server
from tests.support.servers import address_of, mariadb, url_with_password
from tests.support.shop import import_text, runs_table

__all__ = ["home", "mysql_server", "os_keyring", "pg_server", "server"]

SCRATCH = "SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'hostplan%'"


@pytest.fixture(autouse=True)
def short_first_look(monkeypatch):
    monkeypatch.setattr("hostplan.gui.measure.connect_step.FIRST_LOOK_S", 0.1)


@pytest.fixture
def page(user, workspace):
    user.open(workspace)
    return user.go_to(user.window.quicktest)


@pytest.fixture
def orders(mysql_server):
    mysql_server.sql("CREATE TABLE orders (id INT PRIMARY KEY); INSERT INTO orders VALUES (1), (2)")
    yield mysql_server
    mysql_server.sql("DROP TABLE orders")


def paste(user, text):
    QGuiApplication.clipboard().setText(text)
    user.window.menus.actions["Paste results or prices"].trigger()


def connect(user, server):
    page = user.go_to(user.window.quicktest)
    paste(user, url_with_password(server))
    user.click(page.connecting.connect_button)
    assert page.steps.currentWidget() is page.observing, page.connecting.problem.text()
    return page


def set_up(user, connections="1, 2", seconds=0.3):
    page = user.window.quicktest
    page.steps.setCurrentWidget(page.testing)
    form = page.testing.form
    form.host.setText("<b>till</b>")
    form.connections.setText(connections)
    form.seconds.setValue(seconds)
    form.warm_up.setValue(0.1)
    form.table_rows.setValue(500)
    return page.testing


def agree(user, step):
    user.click(step.start)
    assert not step.problem.text()
    user.click(user.dialog(ConsentDialog).confirm)


def start_a_long_test(user):
    """Returns once its first step is finished."""
    step = set_up(user, "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20", seconds=1)
    user.click(step.start)
    user.dialog(ConsentDialog).confirm.click()
    user.qtbot.waitUntil(lambda: len(step.live.steps.rows) > 0, timeout=60_000)
    return step


def others_connected(server):
    return server.sql("SELECT count(*) - 1 FROM information_schema.processlist")


def test_is_my_server_enough(user, own_library, orders):
    window = user.window
    user.click(window.welcome.buttons["Test my server"])
    page = connect(user, orders)
    assert page.observing.facts["Server"].text().startswith("mariadb ")
    assert all(fact.toolTip() for fact in page.observing.facts.values())
    user.click(page.observing.carry)
    assert "0.01 GiB of data" in page.observing.carried.text()
    assert "engine was left out" in page.observing.carried.text()

    step = set_up(user, "1, 2, 4")
    agree(user, step)
    assert "Saved 3 runs" in step.outcome.headline.text()
    assert [run.connections for run in step.live.steps.rows] == [1, 2, 4]
    assert not step.outcome.compare.isVisible()
    orders.sql("SET GLOBAL innodb_flush_log_at_trx_commit = 2")
    try:
        agree(user, step)
    finally:
        orders.sql("SET GLOBAL innodb_flush_log_at_trx_commit = 0")

    user.click(step.outcome.compare)
    assert window.compare.headline.text().startswith("innodb_flush_log_at_trx_commit: 0 → 2")
    user.go_to(page)
    user.click(step.outcome.curve)
    assert [row.setup for row in window.curves.setups.selected_rows()] == [step.tested]
    user.go_to(page)
    user.click(step.outcome.price)
    user.fill(monthly=100)
    assert not step.outcome.price.isVisible()
    user.click(step.outcome.plan)
    assert window.plan.isVisible()
    assert window.plan.answer.headline.text().startswith("<b>till</b> is the best value")
    assert "innodb_flush_log_at_trx_commit=2" in window.plan.answer.remarks.text()
    demand = window.plan.draft.demand
    assert (demand.software.engine, demand.data.data_size) == ("mariadb", 0.01)
    assert demand.load.throughput is None
    user.type(window.plan.form.inputs["throughput"], "10")
    user.type(window.plan.form.inputs["growth"], "50")
    assert "Runway" in window.plan.answer.figures.text()
    assert orders.sql(SCRATCH) == ""
    assert orders.password.encode() not in own_library.read_bytes()


def test_is_my_server_enough_says_when_it_runs_out_without_a_price(user, own_library, orders):
    user.click(user.window.welcome.buttons["Test my server"])
    connect(user, orders)
    step = set_up(user, "1, 2, 4")
    agree(user, step)
    user.click(step.outcome.runway)
    dialog, plan = user.dialog(CurrentHostDialog), user.window.plan
    assert dialog.host.text() == "<b>till</b>"
    user.type(dialog.busy, "35")
    user.type(dialog.growth, "50")
    user.click(dialog.confirm)
    assert plan.evidence.topic.isVisible()
    # 35% doubles to the 70% that the headroom allows in 12 × log 2 / log 1.5 = 20.5 months.
    said = plan.evidence.topic.text.toPlainText()
    assert "<b>till</b>" in said and "20 months" in said


def test_a_test_from_the_example_goes_into_the_own_library(user, own_library, server):
    user.window.open_example()
    user.wait()
    connect(user, server)
    step = set_up(user, "2", seconds=1.2)
    agree(user, step)
    assert user.window.library.workspace.file.path == own_library
    [stored] = Workspace(own_library).contents().runs
    assert stored.run.throughput == step.live.steps.rows[0].throughput > 0
    assert step.live.samples
    assert step.outcome.plan.isVisible()
    assert server.sql(SCRATCH) == ""
    user.window.menus.undo.trigger()
    user.wait()
    assert not step.outcome.plan.isVisible()


def test_a_pasted_url_fills_the_form_and_hides_its_password(user, page):
    paste(user, "postgres://ann:s%40fe@db.invalid:6000/shop?sslmode=verify-ca&sslrootcert=/ca.pem")
    step = page.connecting
    address = step.form.address()
    assert (address.family, address.host, address.port) == ("postgresql", "db.invalid", 6000)
    assert (address.password, address.tls, address.ca_file) == ("s@fe", "verify-ca", "/ca.pem")
    step.url.undo()
    assert not any("fe" in line.displayText() for line in step.findChildren(QLineEdit))
    paste(user, "redis://db.invalid")
    assert "not that of MySQL" in step.problem.text()


def test_failures_to_connect_are_shown_in_place(user, page, server):
    step = page.connecting
    step.form.show_address(address_of(server, password="wrong"))
    user.click(step.connect_button)
    assert "refused the login" in step.problem.text()
    assert step.focusWidget() is step.form.password
    assert not page.testing.isEnabled()
    step.form.show_address(address_of(server, tls="verify-full"))
    user.click(step.connect_button)
    assert "CA file" in step.problem.text()
    user.type(step.form.ca_file, server.ca_file)
    user.qtbot.keyClick(step.form.ca_file, Qt.Key.Key_Return)
    user.wait()
    assert page.observing.facts["TLS"].text() == "encrypted, verified"


def test_connecting_by_socket(user, page, server):
    step = page.connecting
    step.form.show_address(address_of(server))
    user.choose(step.form.route, "A socket")
    user.type(step.form.socket, str(server.socket))
    user.click(step.connect_button)
    assert page.server.text().endswith(server.socket.name)


@pytest.mark.parametrize("remember", [True, False])
def test_saved_connections(user, page, workspace, mysql_server, os_keyring, remember):
    step = page.connecting
    step.form.show_address(address_of(mysql_server))
    user.type(step.name, "staging")
    step.remember.setChecked(remember)
    user.click(step.connect_button)
    assert list(os_keyring.passwords.values()) == [mysql_server.password] * remember
    assert mysql_server.password.encode() not in workspace.file.path.read_bytes()

    page.steps.setCurrentWidget(step)
    user.choose(step.saved, "New connection")
    assert step.form.address().port is None
    user.choose(step.saved, "staging")
    assert step.form.address().port == mysql_server.port
    user.click(step.connect_button)
    assert page.testing.isEnabled() == remember
    assert len(os_keyring.passwords) == remember

    page.steps.setCurrentWidget(step)
    user.click(step.forget)
    assert not saved_servers(workspace)
    assert not os_keyring.passwords


def test_a_saved_connection_keeps_its_machines(user, page, mysql_server, ssh_server):
    step = page.connecting
    step.form.show_address(address_of(mysql_server))
    step.via.setText("load1 load2")
    step.ssh_config.setText(str(ssh_server.config))
    user.type(step.name, "far")
    user.click(step.connect_button)
    page.steps.setCurrentWidget(step)
    user.choose(step.saved, "New connection")
    assert not step.via.text()
    user.choose(step.saved, "far")
    assert (step.via.text(), step.ssh_config.path()) == ("load1 load2", ssh_server.config)


def test_without_a_keyring_the_user_is_told(user, page, mysql_server):
    step = page.connecting
    step.form.show_address(address_of(mysql_server))
    user.type(step.name, "staging")
    step.remember.setChecked(True)
    user.click(step.connect_button)
    assert "saved without its password" in user.message()


def test_carrying_keeps_the_demand_and_takes_only_a_measured_engine(user, shop, pg_server):
    window = user.window
    save_scenario(shop, "Peak", Demand.of(throughput=500), is_default=True)
    window.show_page(window.quicktest)
    user.open(shop)
    page = connect(user, pg_server)
    user.click(page.observing.carry)
    user.go_to(window.plan)
    demand = window.plan.draft.demand
    assert (demand.load.throughput, demand.software.engine) == (500, "")
    assert demand.data.data_size
    assert window.plan.advice.plan.winner

    import_text(
        shop, runs_table({"mid": {1: 400, 8: 3000, 32: 5000}}, engine="postgresql", unit="tps")
    )
    user.type(window.plan.form.inputs["throughput"], "600")
    user.go_to(page)
    user.click(page.observing.carry)
    user.go_to(window.plan)
    planned = window.plan.advice.plan.demand
    assert (planned.load.throughput, planned.software.engine) == (600, "postgresql")

    user.type(window.plan.form.inputs["throughput"], "many")
    user.go_to(page)
    user.click(page.observing.carry)
    assert "Peak load must be a number" in page.observing.carried.text()


def test_another_server_inherits_no_label_or_permission(user, page, mysql_server, pg_server):
    connect(user, mysql_server)
    form = set_up(user).form
    form.allow_writes.setChecked(True)
    page.steps.setCurrentWidget(page.connecting)
    connect(user, pg_server)
    assert not form.host.text()
    assert not form.allow_writes.isChecked()


def test_enter_cancels_the_briefing(user, page, workspace, mysql_server):
    connect(user, mysql_server)
    step = set_up(user)
    user.click(step.start)
    dialog = user.dialog(ConsentDialog)
    assert "creates the table hostplan_scratch_" in dialog.text.text()
    user.qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    user.wait()
    assert not any(dialog.isVisible() for dialog in page.findChildren(ConsentDialog))
    assert not workspace.contents().runs


def test_own_sql_writes_only_when_allowed(user, page, orders):
    connect(user, orders)
    step = set_up(user, "one")
    user.click(step.start)
    assert "not “one”" in step.problem.text()
    set_up(user, "1")
    user.choose(step.form.workload, "My own SQL")
    step.form.sql.setPlainText("DELETE FROM orders WHERE id = 1")
    user.click(step.start)
    assert "DELETE writes" in step.problem.text()
    assert orders.sql("SELECT count(*) FROM orders") == "2"
    step.form.allow_writes.setChecked(True)
    agree(user, step)
    assert orders.sql("SELECT count(*) FROM orders") == "1"


@pytest.mark.parametrize("how", ["stop", "close", "open another library"])
def test_ending_early_keeps_the_steps_and_cleans_up(user, page, workspace, mysql_server, how):
    connect(user, mysql_server)
    step = start_a_long_test(user)
    assert mysql_server.sql(SCRATCH)
    assert workspace.contents().runs
    user.qtbot.waitUntil(lambda: "quick-test" in (step.library.history.undo or ""))
    {"stop": step.stop.click, "close": user.window.close}.get(how, user.window.open_example)()
    user.wait()
    assert 0 < len(workspace.contents().runs) < 20
    assert mysql_server.sql(SCRATCH) == ""
    user.wait(lambda: others_connected(mysql_server) == "0")
    assert how == "close" or "You stopped the test. Saved" in step.outcome.headline.text()


def test_a_lost_server_keeps_the_steps(user, page):
    with mariadb() as doomed:
        connect(user, doomed)
        step = start_a_long_test(user)
        doomed.kill()
        user.wait()
    assert step.outcome.headline.text().startswith("The server was lost. Saved")
    assert "is left in the database" in step.outcome.warnings.text()
    assert step.outcome.curve.isVisible()


def test_leftovers_are_dropped_on_request(user, page, server):
    table = new_table_name()
    crash = (
        "import os; from hostplan.measuring.scratch import Scratch;"
        "from hostplan.measuring.servers.address import parse_url;"
        "from hostplan.errors import silent;"
        f"Scratch(parse_url(input()), '{table}').create(100, silent); os._exit(0)"
    )
    url = url_with_password(server)
    subprocess.run([sys.executable, "-c", crash], input=url, text=True, check=True)
    connect(user, server)
    bar = set_up(user).leftovers
    assert bar.isVisible()
    user.click(bar.remove)
    dialog = user.dialog(ConsentDialog)
    assert table in dialog.text.text()
    assert server.sql(SCRATCH) == table
    user.click(dialog.confirm)
    assert server.sql(SCRATCH) == ""
    assert not bar.isVisible()


def test_the_page_is_accessible_and_fits_a_laptop(user, page, mysql_server):
    step, reached = page.connecting, []
    step.url.setFocus()
    while step.focusWidget() is not step.connect_button and len(reached) < 20:
        user.qtbot.keyClick(step.focusWidget(), Qt.Key.Key_Tab)
        reached.append(step.focusWidget().accessibleName() or step.focusWidget().text())
    assert reached[:7] == [
        "Server type",
        "Connect by",
        "Host",
        "Port",
        "User",
        "Password",
        "Database",
    ]
    assert reached[-1] == "&Connect"

    connect(user, mysql_server)
    user.choose(set_up(user).form.workload, "My own SQL")
    for kind in (QLineEdit, QComboBox, QAbstractSpinBox, QPlainTextEdit):
        for field in page.findChildren(kind):
            assert field.accessibleName() or isinstance(field.parent(), QAbstractSpinBox)
    assert {label.textFormat() for label in page.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    assert "m6g.2xlarge" in page.testing.form.host.completer().model().stringList()
    size = user.window.minimumSizeHint()
    assert size.width() <= 1366
    assert size.height() <= 700


def test_opening_the_window_loads_no_driver():
    script = """
import sys
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from hostplan.gui.window import Window
application = QApplication([])
window = Window(QSettings())
window.show_page(window.quicktest)
window.show()
window.open_example()
while window.tasks.busy:
    application.processEvents()
print(*sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    loaded = set(done.stdout.split())
    assert "hostplan.gui.measure.page" in loaded
    assert not loaded & {"pymysql", "psycopg2", "keyring"}


def test_load_from_two_machines(user, page, workspace, mysql_server, ssh_server):
    page.connecting.via.setText("stranger")
    page.connecting.ssh_config.setText(str(ssh_server.config))
    paste(user, url_with_password(mysql_server))
    user.click(page.connecting.connect_button)
    assert "stranger" in page.connecting.problem.text()

    page.connecting.via.setText("load1, load2")
    user.choose(page.connecting.form.tls, "Off")
    user.click(page.connecting.connect_button)
    step = set_up(user, "2, 4", seconds=1)
    user.click(step.start)
    assert not step.problem.text()
    consent = user.dialog(ConsentDialog)
    assert "load1" in consent.text.text() and "load2" in consent.text.text()
    user.click(consent.confirm)
    assert [stored.run.connections for stored in workspace.contents().runs] == [2, 4]
    assert step.live.samples and not mysql_server.sql(SCRATCH)


def test_a_long_round_trip_is_told_before_any_load(user, page, mysql_server):
    with far_away(mysql_server, 0.01) as address:
        page.connecting.form.show_address(address)
        user.click(page.connecting.connect_button)
        user.click(set_up(user).start)
        assert "round trip" in user.dialog(ConsentDialog).warnings.text()
    assert not mysql_server.sql(SCRATCH)
