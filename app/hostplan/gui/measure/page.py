"""The Quick-test page: connect to a server, observe it, and measure it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox, QTabWidget

from hostplan.gui.common.open_library import OpenLibrary
from hostplan.gui.common.page import Page
from hostplan.gui.common.sheet_view import SheetView
from hostplan.gui.common.widgets import (
    LabelledForm,
    PlainLabel,
    button,
    card,
    column,
    panel,
    row,
    tip,
)
from hostplan.gui.measure.connect_step import ConnectStep
from hostplan.gui.measure.handover import Handover, TestedSetup, find_tested
from hostplan.gui.measure.load_step import LoadStep
from hostplan.gui.measure.remote_step import RemoteStep
from hostplan.gui.records.price_dialogs import ask_for_host
from hostplan.measuring.remote.ssh import way_of
from hostplan.measuring.servers.address import Address
from hostplan.measuring.servers.failures import place
from hostplan.measuring.servers.observing import Observation, observe
from hostplan.operations.advised import AdvisedRequest
from hostplan.operations.contents import Contents
from hostplan.phrases import listing
from hostplan.wording.observation import observation_facts
from hostplan.wording.sheet import Column, Sheet

_CARRIES = (
    "The plan can take the engine, the data size and the read share. It never takes the "
    "throughput: an application's transactions are not a benchmark's."
)


class ObserveStep(RemoteStep):
    carry_wanted = Signal(object)
    test_wanted = Signal()

    def __init__(self, library: OpenLibrary, own: Callable[[], Path]) -> None:
        super().__init__(library, own)
        self._address: Address | None = None
        self._observation: Observation | None = None
        self.facts: dict[str, PlainLabel] = {}
        self._rows = LabelledForm()
        self._rows.setHorizontalSpacing(24)
        self._heading, self.notes = PlainLabel(role="headline"), PlainLabel(role="warning")
        self.settings = SheetView("Settings", library.tasks)
        self.seconds = QSpinBox(prefix="for ", suffix=" s", minimum=1, maximum=3600, value=10)
        self.seconds.setAccessibleName("Seconds to observe")
        self.again = button("&Observe again", self._observe, "A longer look gives steadier rates.")
        self.carry = button("&Use in the plan", lambda: self.carry_wanted.emit(self._observation))
        self.carried = PlainLabel()
        self.onward = button("&Next: test", self.test_wanted.emit)
        again = row(self.again, self.seconds, None)
        seen = card(self._heading, self._rows, self.notes, again, self.problem, margin=16)
        use = card(PlainLabel(_CARRIES, "quiet"), row(self.carry, None), self.carried, margin=16)
        left = panel(column(seen, use, row(None, self.onward), None))
        left.setFixedWidth(540)
        about = PlainLabel(
            "The settings that matter. A test saves them as its runs' tuning.", "quiet"
        )
        self.setLayout(row(left, column(about, self.settings)))
        library.opened.connect(lambda: self.carried.say(""))

    def show_server(self, address: Address, observation: Observation) -> None:
        self._address, self._observation = address, observation
        self._heading.say(f"Seen over {observation.seconds:.0f} s")
        self.facts = {}
        while self._rows.rowCount():
            self._rows.removeRow(0)
        for name, value, hint in observation_facts(observation):
            label, fact = PlainLabel(name, "quiet", wrap=False), PlainLabel(value, "heading")
            for part in (label, fact):
                part.setToolTip(tip(hint))
            fact.setAccessibleName(f"{name}: {value}")
            fact.setAccessibleDescription(hint)
            self._rows.addRow(label, fact)
            self.facts[name] = fact
        self.notes.say("\n".join(observation.notes))
        self.carried.say("")
        columns: list[Column[tuple[str, str]]] = [
            Column("Setting", lambda pair: pair[0]),
            Column("Value", lambda pair: pair[1]),
        ]
        self.settings.show_sheet(Sheet("Settings", columns, observation.tuning))

    def show_working(self) -> None:
        self.again.setEnabled(not self.is_working)

    def _observe(self) -> None:
        if address := self._address:
            seconds = self.seconds.value()
            self.work(
                lambda progress: observe(address, seconds, progress),
                lambda observation: self.show_server(address, observation),
            )


_LONGEST_PLACE = 70


@dataclass
class _ShownServers:
    hosts: list[str]
    tested: TestedSetup | None


class QuickTestPage(Page[_ShownServers]):
    title = "Quick-test"

    def __init__(self, library: OpenLibrary, own: Callable[[], Path], handover: Handover) -> None:
        """`own` names the library that takes the results while the example is open."""
        super().__init__(library)
        self._handover = handover
        self._hosts: list[str] = []
        self._advised: AdvisedRequest | None = None
        self._tested: TestedSetup | None = None
        self._carried: Observation | None = None
        self.connecting, self.observing = ConnectStep(library, own), ObserveStep(library, own)
        self.testing = LoadStep(library, own)
        self.steps, self.server = (
            QTabWidget(documentMode=True),
            PlainLabel(role="quiet", wrap=False),
        )
        self.steps.setAccessibleName("Steps")
        self.steps.setCornerWidget(self.server)
        titles = {"&1  Connect": self.connecting, "&2  Observe": self.observing}
        for title, step in (titles | {"&3  Test": self.testing}).items():
            step.setContentsMargins(0, 10, 0, 0)
            self.steps.addTab(step, title)
        self.set_body(column(self.steps))
        self._leave()

        self.connecting.leaving.connect(self._leave)
        self.connecting.connected.connect(self._arrive)
        self.observing.carry_wanted.connect(self._carry)
        self.observing.test_wanted.connect(self._go_to_test)
        self.testing.working_changed.connect(self._hold_the_server)
        self.testing.finished.connect(self.refresh)
        outcome = self.testing.outcome
        outcome.curve.clicked.connect(lambda: self._with_tested(handover.show_curve))
        outcome.compare.clicked.connect(lambda: self._with_tested(handover.show_comparison))
        outcome.plan.clicked.connect(lambda: self._with_tested(self._show_plan))
        outcome.runway.clicked.connect(lambda: self._with_tested(self._ask_for_load))
        outcome.price.clicked.connect(lambda: self._with_tested(self._ask_for_price))

    def loader(self) -> Callable[[Contents], _ShownServers]:
        setup = self.testing.tested

        def load(contents: Contents) -> _ShownServers:
            known = contents.hosts
            labels = {*map(known.label, known), *(s.run.setup.host for s in contents.runs)}
            return _ShownServers(sorted(labels), find_tested(contents, setup) if setup else None)

        return load

    def display(self, shown: _ShownServers) -> None:
        if shown.hosts != self._hosts:
            self._hosts = shown.hosts
            self.testing.form.offer_hosts(shown.hosts)
        self._tested = shown.tested if self.testing.tested else None
        self.testing.outcome.offer(self._tested)

    def begin_for(self, advised: AdvisedRequest) -> None:
        """Ask for the server of a managed class, which is tested from a machine near it."""
        if self.testing.is_working:
            return
        self._leave()
        self._advised = advised
        self.steps.setCurrentWidget(self.connecting)
        known = advised.beside
        self.connecting.purpose.say(
            f"Give the address of a test server on {advised.host}, and under Via SSH a machine "
            "near it."
            + (f" Then test {known} in the same way: the plan uses their ratio." if known else "")
        )
        self.connecting.url.setFocus()

    def _leave(self) -> None:
        self._carried = None
        self.observing.abandon()
        self._show_connection("Not connected", is_connected=False)

    def _arrive(self, address: Address, observation: Observation) -> None:
        self.observing.show_server(address, observation)
        self.testing.show_server(address)
        if self._advised:
            self.testing.form.show_advised(self._advised)
            self._advised = None
            self.connecting.purpose.say("")
        engine = f"{observation.engine} {observation.engine_version}"
        via = way_of(address).names
        where = place(address) + (f", via {listing(via, 2)}" if via else "")
        self._show_connection(f"{engine} at {where[-_LONGEST_PLACE:]}", is_connected=True)
        self.steps.setCurrentWidget(self.observing)
        self.observing.carry.setFocus()

    def _show_connection(self, text: str, *, is_connected: bool) -> None:
        self.server.say(text)
        for step in (self.observing, self.testing):
            self.steps.setTabEnabled(self.steps.indexOf(step), is_connected)

    def _hold_the_server(self) -> None:
        """Connecting anew would take Stop away, and observing would see the test's own load."""
        self.observing.abandon()
        for step in (self.connecting, self.observing):
            self.steps.setTabEnabled(self.steps.indexOf(step), not self.testing.is_working)

    def _go_to_test(self) -> None:
        self.steps.setCurrentWidget(self.testing)
        self.testing.form.host.setFocus()

    def _carry(self, observation: Observation) -> None:
        self._carried = observation
        self._handover.carry(observation, self.observing.carried.say)

    def _with_tested(self, act: Callable[[TestedSetup], object]) -> None:
        if self._tested:
            act(self._tested)

    def _show_plan(self, tested: TestedSetup) -> None:
        self._handover.show_plan(tested, self._carried, self.testing.problem.say)

    def _ask_for_load(self, tested: TestedSetup) -> None:
        self._handover.ask_for_load(tested, self._carried, self.testing.problem.say)

    def _ask_for_price(self, tested: TestedSetup) -> None:
        host = tested.host
        ask_for_host(self, self.library, prefill=host)
