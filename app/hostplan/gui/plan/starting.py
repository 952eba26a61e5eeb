"""Planning from the server that runs today: its dialog, and the way to the Plan page."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from hostplan.cloud.parts import EC2, RDS, STORAGE
from hostplan.gui.common.open_library import OpenLibrary
from hostplan.gui.plan.page import PlanPage
from hostplan.gui.records.intake import Intake
from hostplan.gui.records.price_dialogs import ask_for_host
from hostplan.gui.records.refresh_dialog import refresh_prices
from hostplan.operations.drafts import HistoryPeak
from hostplan.operations.workspace import Workspace
from hostplan.reading.documents import Document
from hostplan.wording.import_news import ImportNews
from hostplan_models.records import Demand

if TYPE_CHECKING:
    from hostplan.gui.plan.current_host import CurrentHostDialog


class CurrentHostFlow(QObject):
    def __init__(
        self, window: QWidget, intake: Intake, plan: PlanPage, show_plan: Callable[[], object]
    ) -> None:
        super().__init__(window)
        self._window, self._intake, self._plan, self._show_plan = window, intake, plan, show_plan
        self._library: OpenLibrary = plan.library
        self._dialog: CurrentHostDialog | None = None
        intake.history_given.connect(self.ask)
        intake.imported.connect(self._land)
        plan.current_host_wanted.connect(lambda host: self.ask(host=host))
        plan.prices_wanted.connect(self._fetch_prices)

    def ask(self, history: Document | None = None, *, host: str = "") -> None:
        """The library that is open stays so until the dialog is confirmed."""

        if self._dialog:
            if history:
                self._dialog.history.take_document(history)
            return
        if self._library.editable:
            base, peak = self._plan.draft.demand or Demand(), self._plan.draft.peak
            # Only a question about a named host goes on with the database that is being planned.
            if not host:
                base, peak = Demand(), None
            elif base.load.current_host not in ("", host):
                base, peak = Demand.of(workload=base.software.workload), None
            self._open(cast(Workspace, self._library.workspace), base, peak, history, host)
        else:
            own = self._intake.own()
            self._library.tasks.run(
                lambda _: Workspace(own),
                lambda workspace: self._open(workspace, Demand(), None, history, host),
                channel=self,
            )

    def _land(self, news: ImportNews) -> None:
        if news.hosts:
            self._show_plan()
        self._plan.announce(news)

    def _open(
        self,
        workspace: Workspace,
        base: Demand,
        peak: HistoryPeak | None,
        history: Document | None,
        host: str,
    ) -> None:
        from hostplan.gui.plan.current_host import CurrentHostDialog

        dialog = CurrentHostDialog(self._window, self._library.tasks, workspace, base, peak, host)
        self._dialog = dialog
        self._intake.watch(dialog)
        self._library.changed.connect(dialog.load_hosts)
        dialog.answered.connect(self._plan_for)
        dialog.finished.connect(self._forget)
        dialog.host_wanted.connect(
            lambda: self._intake.in_own_library(lambda: ask_for_host(dialog, self._library))
        )
        dialog.open()
        if history:
            dialog.history.take_document(history)

    def _forget(self) -> None:
        if self._dialog:
            self._library.changed.disconnect(self._dialog.load_hosts)
        self._dialog = None

    def _plan_for(
        self, demand: Demand, peak: HistoryPeak | None, then: Callable[[], object] = lambda: None
    ) -> None:
        def show() -> None:
            self._plan.start_from(demand, peak)
            self._show_plan()
            then()

        self._intake.in_own_library(show)

    def _fetch_prices(self, provider: str, region: str) -> None:
        if (advice := self._plan.advice) is None:
            return
        hosts = [one.host for one in (advice.plan.current, advice.plan.winner) if one]
        parts = {STORAGE, *(RDS if host.is_managed else EC2 for host in hosts)}

        def ask() -> None:
            refresh_prices(self._window, self._library, parts, provider=provider, region=region)

        if self._library.editable:
            ask()
        else:
            # Prices cannot go into the example, so the question moves with them.
            demand = advice.plan.demand.changed(workload="", unit="")
            self._plan_for(demand, self._plan.draft.peak, ask)
