"""The Plan page: the demand, the answer, and what lies behind it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget

from hostplan.charts.description import Chart
from hostplan.charts.plans import ranking_chart
from hostplan.errors import HostplanError
from hostplan.gui.common.open_library import OpenLibrary, inputs_of
from hostplan.gui.common.page import Page
from hostplan.gui.common.widgets import (
    LayoutBarrier,
    PlainLabel,
    button,
    column,
    panel,
    row,
)
from hostplan.gui.plan.answer import AnswerCard, GapButtons
from hostplan.gui.plan.demand_form import DemandForm, UndoButtons
from hostplan.gui.plan.evidence import EvidenceView
from hostplan.gui.plan.hosts import HostsView
from hostplan.gui.plan.options import OptionsTable
from hostplan.gui.plan.report import ReportDialog, offer_to_open
from hostplan.gui.plan.scenarios import ScenarioBar
from hostplan.operations.contents import Contents
from hostplan.operations.current_host import plan_choices
from hostplan.operations.drafts import Draft, DraftEvent, HistoryPeak
from hostplan.operations.exporting import write_report
from hostplan.operations.planning import advise, study_for, why_not
from hostplan.operations.scenarios import opening_demand
from hostplan.operations.what_if import report_extras
from hostplan.wording.brief import Brief, caveats, headline
from hostplan.wording.import_news import ImportNews
from hostplan.wording.options import options_sheet
from hostplan.wording.sheet import Sheet
from hostplan.wording.topics import current
from hostplan_models.analysis.advice import Advice
from hostplan_models.analysis.options import Option
from hostplan_models.history import LoadHistory
from hostplan_models.records import Demand

_PAUSE_S = 0.1
"""The slow parts of an answer wait this long, as another keystroke would make them useless."""
_NEEDS_CPU = (
    "Without benchmarks, a plan starts from the host that you run today. On the left, "
    "give its name and peak CPU."
)


class _NothingToPlan(HostplanError):
    """There are no runs, and no current host."""


@dataclass
class _ShownPlan:
    asked: Demand
    choices: dict[str, list[str]]
    brief: Brief
    advice: Advice | None = None
    chart: Chart | None = None
    options: Sheet[Option] | None = None


class PlanPage(Page[_ShownPlan]):
    current_host_wanted = Signal(str)
    """With the host whose load is to be asked for, if that is known."""
    prices_wanted = Signal(str, str)
    """With the provider and the region."""
    ranked = Signal()
    """The answer and the ranking are up to date. The odds and the options follow."""
    title = "Plan"

    def __init__(self, library: OpenLibrary) -> None:
        super().__init__(library)
        self.advice: Advice | None = None
        self._had_current_host = self._is_new_start = False
        self._is_planning = self._is_overtaken = False
        self._superseded = threading.Event()
        self.draft = draft = Draft()
        self.form, self.hosts = DemandForm(draft), HostsView(library.tasks)
        self._imported: ImportNews | None = None
        self._database = ""
        self.news, self._empty_news = PlainLabel(role="banner"), PlainLabel()
        self.steps, self.gaps = UndoButtons(draft), GapButtons(library, self.form)
        self.scenarios = ScenarioBar(library, draft)
        self.tabs = QTabWidget(
            documentMode=True, usesScrollButtons=False, elideMode=Qt.TextElideMode.ElideRight
        )
        self.evidence = EvidenceView(library.tasks)
        self.advised = self.evidence.advised
        self.options = OptionsTable(library.tasks)
        self.tabs.addTab(self.options, "Options")
        self.tabs.addTab(self.hosts, "Hosts")
        self.tabs.setTabVisible(0, False)
        self.tabs.setCurrentWidget(self.hosts)
        self.tabs.addTab(self.evidence, "Evidence and method")
        self.export_button = button(
            "Export &report…", self.export_report, "Save this plan as a PDF."
        )
        self.start_button = button(
            "Start from the &server I run today…", lambda: self.current_host_wanted.emit("")
        )
        self.fetch_button = button("Fetch &prices from AWS…", self._want_today_s_price)
        self.answer = AnswerCard(self.fetch_button, self.gaps)
        right = column(self.news, self.answer, self.tabs, None)
        right.setStretchFactor(self.tabs, 1)
        tools = panel(row(self.steps, None, self.scenarios.compare_button))
        tools.setMaximumWidth(self.scenarios.maximumWidth())
        left = column(self.scenarios, tools, self.form, self.export_button)
        self.set_body(row(left, LayoutBarrier(panel(right))))
        self._empty = self._add_empty_state()

        library.opened.connect(self._forget)
        library.changed.connect(self._drop_news)
        draft.watch(self._follow)
        self.answer.old_prices.refresh_wanted.connect(self.prices_wanted)

    def start_from(self, demand: Demand, peak: HistoryPeak | None) -> None:
        self._is_new_start = True
        self.draft.start(demand, peak)

    def show_database(self, name: str, demand: Demand, notes: list[str]) -> None:
        self.start_from(demand, None)
        self._drop_news()
        self._database = name
        about = f"This is the plan for “{name}”. What you change here stays on this page."
        self.news.say(" ".join([about, *notes]))

    def announce(self, news: ImportNews) -> None:
        self._imported = news
        self._empty_news.say(news.summary)
        self.news.say(news.text(None))

    def refresh(self) -> None:
        self._drop_details()
        self._is_planning = self.isVisible() and self.library.workspace is not None
        self._is_overtaken = False
        super().refresh()

    def loader(self) -> Callable[[Contents], _ShownPlan]:
        if mistake := self.draft.mistake:
            refusal = _ShownPlan(Demand(), {}, Brief(str(mistake)))
            return lambda _: refusal
        typed, peak = self.draft.demand, self.draft.peak
        history = peak.history if peak else None
        self._had_current_host |= bool(typed and typed.load.current_host)
        # The form must not vanish under someone who is retyping the host.
        keeps_form = self._had_current_host

        def work(contents: Contents) -> _ShownPlan:
            demand = typed or opening_demand(contents)
            if not (contents.studies or demand.load.current_host or keeps_form):
                raise _NothingToPlan
            return _load(contents, demand, history)

        return work

    def answerer(self, host: str) -> Callable[[Contents], tuple[str, str]]:
        """Work for another thread: for the demand as it is now, the headline and a host's fate."""
        load = self.loader()

        def answer(contents: Contents) -> tuple[str, str]:
            shown = load(contents)
            return shown.brief.headline, why_not(shown.advice, host) if shown.advice else ""

        return answer

    def display(self, shown: _ShownPlan) -> None:
        self.draft.begin(shown.asked)
        self.advice = advice = shown.advice
        if self._imported and advice:
            self.news.say(self._imported.text(advice.plan))
        if shown.choices:
            used = advice.plan.requirement.used() if advice else shown.asked.flat()
            self.form.show_choices(shown.choices, used)
        self.tabs.setVisible(advice is not None)
        self.export_button.setEnabled(advice is not None)
        reason = "Save this plan as a PDF." if advice else "There is no plan to export yet."
        self.export_button.setToolTip(reason)
        self.answer.show_answer(shown.brief, advice)
        self._had_current_host |= bool(shown.asked.load.current_host)
        self.fetch_button.setVisible(bool(advice and current.needs_aws_prices(advice.plan)))
        if advice is None:
            self._show_details(shown)
            return
        if shown.chart and self.tabs.currentWidget() is self.hosts:
            self.hosts.show_advice(advice, shown.chart)
        superseded = self._superseded = threading.Event()

        def work(_: object) -> _ShownPlan:
            return shown if superseded.wait(_PAUSE_S) else _with_details(shown, advice)

        self.library.tasks.run(work, self._show_details, channel=self.answer)

    def _show_details(self, shown: _ShownPlan) -> None:
        advice = shown.advice
        self.answer.show_brief(shown.brief, advice)
        self.answer.old_prices.show_advice(advice)
        self.gaps.show_gaps(advice)
        self.evidence.show_advice(advice)
        if advice and shown.chart:
            self.hosts.show_advice(advice, shown.chart)
            self._show_tabs(advice, shown.options)

    def _drop_details(self) -> None:
        self._superseded.set()
        self.library.tasks.drop(self.answer)

    def export_report(self) -> None:

        advice, workspace, compared = self.advice, self.library.workspace, self.scenarios.compared
        if advice is None or workspace is None:
            self.library.said.emit("There is no plan to export yet.")
            return

        def export(path: Path, options: dict[str, Any]) -> None:
            inputs = inputs_of(self)

            def write(_: object) -> None:
                extras = report_extras(workspace.contents(), advice, compared)
                write_report(advice, path, extras=extras, inputs=inputs, **options)

            self.library.tasks.run(write, lambda _: offer_to_open(self, path))

        (self.findChild(ReportDialog) or ReportDialog(self)).ask(export)

    def _want_today_s_price(self) -> None:
        if self.advice and (today := self.advice.plan.current):
            self.prices_wanted.emit(today.host.provider, today.region)

    def _follow(self, event: DraftEvent) -> None:
        if event in (DraftEvent.TYPED, DraftEvent.REPLACED):
            self._drop_news()
            if self._is_planning:
                # However many keystrokes arrive meanwhile, they cost one more plan.
                self._is_overtaken = True
            else:
                self.refresh()

    def _loaded(self, shown: _ShownPlan) -> None:
        self._is_planning = False
        if self._is_overtaken:
            self.refresh()
        else:
            super()._loaded(shown)
            self.ranked.emit()

    def _drop_news(self) -> None:
        if self._imported or self._database:
            self._imported, self._database = None, ""
            self.news.say("")
            self._empty_news.say("")

    def _failed(self, error: BaseException) -> None:
        self._is_planning = False
        if self._is_overtaken:
            self.refresh()
            return
        super()._failed(error)
        if isinstance(error, _NothingToPlan):
            self.setCurrentIndex(self._empty)

    def _add_empty_state(self) -> int:
        title = PlainLabel("There is nothing to plan from yet.", "headline")
        hint = PlainLabel("Name the server that you run today, or import benchmarks.", "quiet")
        for label in (self._empty_news, title, hint):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        ways = row(None, self.start_button, button("&Import files…", self.import_wanted.emit), None)
        return self.addWidget(panel(column(None, self._empty_news, title, hint, ways, None), 60))

    def _show_tabs(self, advice: Advice, options: Sheet[Option] | None) -> None:
        is_first_view = self._is_new_start or not self.tabs.isTabVisible(0)
        if options is None and self.tabs.currentWidget() is self.options:
            self.tabs.setCurrentWidget(self.hosts)
        self.tabs.setTabVisible(0, options is not None)
        if options:
            self.options.show_sheet(options)
        if self._is_new_start and advice.plan.current and not advice.plan.winner:
            # With no ranking, only this topic has something to say.
            self.evidence.turn_to(current.TOPIC.title)
            self.tabs.setCurrentWidget(self.evidence)
        elif options and is_first_view:
            self.tabs.setCurrentWidget(self.options)
        self._is_new_start = False

    def _forget(self) -> None:
        self.advice, self._had_current_host, self._is_new_start = None, False, False
        self.hosts.search.clear()
        self._drop_details()
        self.evidence.show_advice(None)
        self.draft.forget()


def _load(contents: Contents, demand: Demand, history: LoadHistory | None) -> _ShownPlan:
    study = None
    try:
        if contents.studies:
            study = study_for(contents, demand)
        elif not demand.load.busy:
            raise HostplanError(_NEEDS_CPU)
        advice = advise(contents, demand, history)
    except HostplanError as error:
        return _ShownPlan(demand, plan_choices(contents, study, demand), Brief(str(error)))
    return _ShownPlan(
        demand,
        plan_choices(contents, study, demand),
        Brief(headline(advice), conditions=caveats(advice.conditions)),
        advice,
        ranking_chart(advice, with_advised=False),
    )


def _with_details(shown: _ShownPlan, advice: Advice) -> _ShownPlan:
    """Add what takes simulations or further plans: the odds, the options and the benchmarks."""
    chart, options = ranking_chart(advice), options_sheet(advice)
    return replace(shown, brief=Brief.of(advice), chart=chart, options=options)
