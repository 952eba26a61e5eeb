"""The third step of a quick-test: asking, running the load, and watching it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from hostplan.charts.measurements import live_latency, live_throughput
from hostplan.errors import HostplanError
from hostplan.gui.chart.view import ChartView
from hostplan.gui.common.open_library import OpenLibrary
from hostplan.gui.common.sheet_view import SheetView
from hostplan.gui.common.tasks import Tasks
from hostplan.gui.common.widgets import button, card, column, panel, row, split
from hostplan.gui.measure.handover import OutcomeCard
from hostplan.gui.measure.remote_step import (
    NOT_IN_THE_EXAMPLE,
    ConsentDialog,
    LeftoversBar,
    RemoteStep,
)
from hostplan.gui.measure.request_form import RequestForm
from hostplan.measuring.remote.ssh import way_of
from hostplan.measuring.request import Sample, SweepOutcome
from hostplan.measuring.servers.address import Address
from hostplan.measuring.servers.failures import place
from hostplan.operations.quicktesting import Briefing, available_generators, brief, run_quicktest
from hostplan.operations.workspace import Workspace
from hostplan.phrases import count, number, rate
from hostplan.wording.sheet import Column, Sheet
from hostplan_models.records import Run, Setup

_FLAGS = "Doubts about a step. A client-bound one shows the generator's limit, not the server's."


class LiveView(QWidget):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.samples: list[Sample] = []
        self._runs: list[Run] = []
        self.throughput, self.latency = ChartView(), ChartView()
        self.steps = SheetView("Finished steps", tasks)
        self.steps.when_empty = "Each step is listed here as it finishes."
        charts = panel(row(card(self.throughput, margin=2), card(self.latency, margin=2)))
        self.setLayout(column(split("quicktest-rows", (charts, 3), (self.steps, 2), vertical=True)))
        self.clear()

    def clear(self) -> None:
        self.samples, self._runs = [], []
        self._draw()
        self.steps.show_sheet(_steps_sheet(()))

    def add(self, news: Sample | Run) -> None:
        if isinstance(news, Sample):
            self.samples.append(news)
            self._draw()
        else:
            self._runs.append(news)
            self.steps.show_sheet(_steps_sheet(tuple(self._runs)))
            self.steps.scrollToBottom()

    def _draw(self) -> None:
        self.throughput.show_chart(live_throughput(self.samples, "tps"))
        self.latency.show_chart(live_latency(self.samples))


def _steps_sheet(runs: tuple[Run, ...]) -> Sheet[Run]:
    columns: list[Column[Run]] = [
        Column("Connections", lambda run: run.connections, "{:,}".format, "Busy connections."),
        Column("Throughput (tps)", lambda run: run.throughput, number, "Transactions a second."),
        Column("Mean ms", lambda run: run.avg_ms, number),
        Column("p95 ms", lambda run: run.p95_ms, number, "95% of requests took no longer."),
        Column("p99 ms", lambda run: run.p99_ms, number, "99% of requests took no longer."),
        Column(
            "Flags", lambda run: "not used: " * (not run.usable) + ", ".join(run.flags), tip=_FLAGS
        ),
    ]
    return Sheet("Finished steps", columns, runs, is_muted=lambda run: not run.usable)


class LoadStep(RemoteStep):
    working_changed = Signal()
    finished = Signal()
    _heard = Signal(object)

    def __init__(self, library: OpenLibrary, own: Callable[[], Path]) -> None:
        super().__init__(library, own)
        self.tested: Setup | None = None
        """What the last test measured."""
        self._address: Address | None = None
        self._is_testing = self._is_stopping = False
        self.form, self.live = RequestForm(), LiveView(library.tasks)
        self.outcome, self.leftovers = OutcomeCard(), LeftoversBar(library, own)
        self.start = button("&Start…", self._brief, "First says what will be done, and asks.")
        self.stop = button("S&top", self._stop, "Stop the load, and keep the finished steps.")
        settings = column(self.form, self.problem, row(self.start, self.stop), None)
        left, right = panel(settings), column(self.leftovers, self.outcome, self.live)
        left.setFixedWidth(320)
        right.setStretchFactor(self.live, 1)
        self.setLayout(row(left, right))
        self.form.submitted.connect(self._brief)
        self._heard.connect(self._show_news, Qt.ConnectionType.QueuedConnection)
        library.opened.connect(self._stop)
        self.show_working()

    def show_server(self, address: Address) -> None:
        if (last := self._address) and (place(last), last.via) != (place(address), address.via):
            # Neither the label nor the permission was given for this server.
            self.form.host.clear()
            self.form.tuning.clear()
            self.form.allow_writes.setChecked(False)
        self._address = address
        self.problem.say("")
        self._clear()
        self.leftovers.look(address)
        self.library.tasks.run(
            lambda _: available_generators(address.family, is_remote=bool(address.via)),
            self.form.offer_generators,
            channel=self.form,
        )

    def show_working(self) -> None:
        had_focus = self.stop.hasFocus()
        self._is_stopping = False
        for part in (self.form, self.start, self.leftovers):
            part.setEnabled(not self.is_working)
        self.stop.setEnabled(self.is_working)
        if self.is_working or had_focus:
            (self.stop if self.is_working else self.start).setFocus()
        self.working_changed.emit()

    def _clear(self) -> None:
        self.tested = None
        self.live.clear()
        self.outcome.say("Ready. Start says what will be done, and asks before any load.")

    def _brief(self) -> None:
        if self.is_working or (address := self._address) is None:
            return
        try:
            request = self.form.request()
        except HostplanError as error:
            self.fail(error)
        else:
            way = way_of(address)
            request = replace(request, via=way.names, ssh_config=way.ssh_config)
            self.work(lambda progress: brief(address, request, progress), self._ask)

    def _ask(self, briefing: Briefing) -> None:
        self.leftovers.offer(briefing.address, briefing.leftovers)
        ConsentDialog(
            self,
            f"Put load on {place(briefing.address)}?",
            [*briefing.sentences, *([] if self.library.editable else [NOT_IN_THE_EXAMPLE])],
            briefing.warnings,
            "&Start the test",
            lambda: self.in_own_library(lambda workspace: self._run(workspace, briefing)),
        ).open()

    def _run(self, workspace: Workspace, briefing: Briefing) -> None:
        self._clear()
        self._is_testing = True
        self.outcome.say("Preparing the test…")
        self.work(
            lambda progress: run_quicktest(workspace, briefing, self._heard.emit, progress),
            lambda outcome: self._finish(workspace, outcome),
        )

    def _stop(self) -> None:
        self.library.tasks.cancel(self)
        if self._is_testing:
            self._is_stopping = True
            self.outcome.say("Stopping, and cleaning up…")

    def fail(self, error: BaseException) -> None:
        super().fail(error)
        if self._is_testing:
            self._is_testing = False
            self._tell("The test did not finish.")

    def _show_news(self, news: Sample | Run) -> None:
        self.live.add(news)
        if isinstance(news, Run):
            # The step is saved, so Undo must now name this test.
            self.library.reload()
        if isinstance(news, Sample) and not self._is_stopping:
            doing = "Warming up" if news.is_warm_up else "Measuring"
            load = f"{count(news.connections, 'connection')}: {rate(news.throughput, 'tps')}"
            self.outcome.say(f"{doing} with {load}")

    def _finish(self, workspace: Workspace, outcome: SweepOutcome) -> None:
        self._is_testing = False
        self.tested = outcome.runs[0].setup if outcome.runs else None
        self._tell(_ending(outcome, workspace), outcome.warnings)
        self.finished.emit()
        if self._address and outcome.ending != "lost":
            self.leftovers.look(self._address)

    def _tell(self, ending: str, warnings: Sequence[str] = ()) -> None:
        self.outcome.say(ending, warnings)
        # The test wrote to the library by itself; this lets the other pages know.
        self.library.edit(lambda _to, _progress: ending)


def _ending(outcome: SweepOutcome, workspace: Workspace) -> str:
    how = {
        "finished": "The test finished.",
        "cancelled": "You stopped the test.",
        "stopped": "The test stopped early.",
        "lost": "The server was lost.",
    }[outcome.ending]
    if not outcome.runs:
        return f"{how} No step was complete, so nothing was saved."
    return f"{how} Saved {count(len(outcome.runs), 'run')} in {workspace.name}."
