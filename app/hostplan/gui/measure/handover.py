"""How a quick-test ended, and taking what it found to the pages that make use of it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtWidgets import QFrame, QPushButton

from hostplan.errors import HostplanError
from hostplan.gui.common.page import Page
from hostplan.gui.common.widgets import PlainLabel, column, panel, row, tip
from hostplan.gui.compare.page import ComparePage
from hostplan.gui.curves.page import CurvesPage
from hostplan.gui.plan.page import PlanPage
from hostplan.measuring.servers.observing import Observation
from hostplan.operations.contents import Contents, Study
from hostplan.operations.planning import changed_demand, choose_study
from hostplan.operations.scenarios import default_demand
from hostplan.phrases import listing
from hostplan.wording.observation import demand_changes
from hostplan_models.records import Demand, Host, Setup, differing_names
from hostplan_models.transfer.factors import HOST, matched_groups

_Amend = Callable[[Contents, Demand], tuple[Demand, str]]


class TestedSetup(NamedTuple):
    """A tested setup, as the library's model knows it."""

    setup: Setup
    host: Host
    is_priced: bool
    change: tuple[str, str] | None
    """The factor in which another test of the host differs, and its value in this one."""

    @property
    def study(self) -> Study:
        return Study(self.setup.workload, self.setup.unit)


def find_tested(contents: Contents, setup: Setup) -> TestedSetup | None:
    """`None` when the library holds no usable run of the setup."""
    study = Study(setup.workload, setup.unit)
    if not any(stored.run.setup == setup for stored in contents.studies.get(study, ())):
        return None
    host = contents.measured_hosts(study)[setup.host]
    setup = setup._replace(host=contents.hosts.label(host))
    changes = (
        (factor, value)
        for factor, groups in matched_groups(contents.model(study).setups).items()
        for group in groups
        for value, member in group.items()
        if member == setup and factor != HOST
    )
    return TestedSetup(setup, host, contents.prices.is_priced(host), next(changes, None))


class Handover:
    def __init__(
        self,
        plan: PlanPage,
        curves: CurvesPage,
        compare: ComparePage,
        show_page: Callable[[Page[Any]], None],
    ) -> None:
        self._plan, self._curves, self._compare, self._show_page = plan, curves, compare, show_page
        self._library, self._draft = plan.library, plan.draft

    def carry(self, seen: Observation, tell: Callable[[str], object]) -> None:
        def amend(contents: Contents, demand: Demand) -> tuple[Demand, str]:
            demand = _with_observation(contents, demand, seen)
            return demand, _carried_sentence(demand, seen)

        self._amend(amend, tell, tell)

    def show_plan(
        self, tested: TestedSetup, carried: Observation | None, complain: Callable[[str], object]
    ) -> None:
        self._amend(
            self._basing_on(tested, carried), lambda _: self._show_page(self._plan), complain
        )

    def ask_for_load(
        self, tested: TestedSetup, carried: Observation | None, complain: Callable[[str], object]
    ) -> None:
        """Ask how busy the tested server is, as the host that runs today."""

        def ask(_said: str) -> None:
            self._plan.current_host_wanted.emit(tested.setup.host)

        self._amend(self._basing_on(tested, carried), ask, complain)

    def show_curve(self, tested: TestedSetup) -> None:
        self._curves.show_setup(tested.study, tested.setup)
        self._show_page(self._curves)

    def show_comparison(self, tested: TestedSetup) -> None:
        self._compare.show_change(tested.study, *(tested.change or ("", "")))
        self._show_page(self._compare)

    def _basing_on(self, tested: TestedSetup, carried: Observation | None) -> _Amend:
        # A test that began in the example has moved to another library, with another demand.
        lost = None if self._draft.is_touched else carried

        def amend(contents: Contents, demand: Demand) -> tuple[Demand, str]:
            demand = _with_observation(contents, demand, lost) if lost else demand
            return _with_baseline(contents, demand, tested), ""

        return amend

    def _amend(
        self,
        amend: _Amend,
        done: Callable[[str], object],
        complain: Callable[[str], object],
    ) -> None:
        if (workspace := self._library.workspace) is None:
            return
        try:
            typed = self._draft.checked()
        except HostplanError as error:
            complain(f"Correct the Plan page first. {error}")
            return

        def work(_progress: object) -> tuple[Demand, str]:
            contents = workspace.contents()
            return amend(contents, typed or default_demand(contents))

        def show(amended: tuple[Demand, str]) -> None:
            self._draft.put(amended[0])
            done(amended[1])

        self._library.tasks.run(work, show, channel=self)


def _with_observation(contents: Contents, demand: Demand, seen: Observation) -> Demand:
    """The engine is taken only if the plan's workload was measured on it."""
    changes: dict[str, Any] = demand_changes(seen)
    engine = changes.pop("engine")
    if engine != demand.software.engine and engine in _measured_engines(contents, demand):
        changes |= {"engine": engine, "engine_version": "", "tuning": ()}
    return changed_demand(demand, **changes)


def _measured_engines(contents: Contents, demand: Demand) -> set[str]:
    try:
        study = choose_study(contents, demand.software.workload, demand.software.unit)
    except HostplanError:
        return set()
    return contents.engines(study)


def _carried_sentence(demand: Demand, seen: Observation) -> str:
    changes = demand_changes(seen)
    spellings = {
        "engine": "the engine {}",
        "data_size": "{:g} GiB of data",
        "read_share": "{:g}% reads",
    }
    taken = [spellings[k].format(v) for k, v in changes.items() if demand.flat()[k] == v]
    said = f"The plan's demand now has {listing(taken)}."
    said = said if taken else "The server showed no data size or read share to take."
    if demand.software.engine != seen.engine:
        said += f" The plan has no runs on {seen.engine} yet, so the engine was left out."
    return said


def _with_baseline(contents: Contents, demand: Demand, tested: TestedSetup) -> Demand:
    setup = tested.setup
    telling = differing_names(other.tuning for other in contents.model(tested.study).setups)
    return demand.changed(
        workload=setup.workload,
        unit=setup.unit,
        engine=setup.engine,
        engine_version=setup.engine_version,
        tuning=tuple(pair for pair in setup.tuning if pair[0] in telling),
    )


class OutcomeCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.headline, self.warnings = PlainLabel(role="headline"), PlainLabel(role="warning")
        self.advice = PlainLabel(role="quiet")
        self.curve, self.plan = QPushButton("See the cu&rve"), QPushButton("See the &plan")
        self.compare, self.price = (
            QPushButton("&Did the change matter?"),
            QPushButton("&Add a price…"),
        )
        self.runway = QPushButton("Wh&en does it run out?")
        self.runway.setToolTip(tip("Say how busy this server is and how fast its load grows."))
        buttons = row(self.curve, self.compare, self.runway, self.plan, self.price, None)
        self._onward = panel(column(self.advice, buttons))
        layout = column(self.headline, self.warnings, self._onward)
        layout.setContentsMargins(12, 10, 12, 10)
        self.setLayout(layout)
        self.offer(None)

    def say(self, headline: str, warnings: Sequence[str] = ()) -> None:
        self.headline.say(headline)
        self.warnings.say("\n".join(f"⚠ {warning}" for warning in warnings))
        self.offer(None)

    def offer(self, tested: TestedSetup | None) -> None:
        self._onward.setVisible(tested is not None)
        if tested is None:
            return
        self.price.setVisible(not tested.is_priced)
        self.compare.setVisible(tested.change is not None)
        if tested.change:
            self.compare.setToolTip(tip(f"Compare the tests that differ in {tested.change[0]}."))
        unpriced = f"{tested.setup.host} has no price, so the plan cannot rank it yet."
        again = "To see whether a setting matters, change it on the server and test again."
        repeat = "A repeat with the same settings tells a real change from noise."
        sentences = ("" if tested.is_priced else unpriced, repeat if tested.change else again)
        self.advice.say(" ".join(sentences).strip())
