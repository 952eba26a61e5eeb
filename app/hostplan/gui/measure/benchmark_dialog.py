"""Benchmarking bare machines: asking, watching the curves grow, and what the plan then says."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from hostplan.charts.measurements import live_curves
from hostplan.errors import Cancelled, HostplanError, Progress
from hostplan.gui.chart.view import ChartView
from hostplan.gui.common.dialogs import ask_where_to_save
from hostplan.gui.common.open_library import OpenLibrary, inputs_of
from hostplan.gui.common.widgets import PlainLabel, button, card, column, panel, row
from hostplan.gui.measure.machines_form import MachinesForm
from hostplan.gui.measure.remote_step import NOT_IN_THE_EXAMPLE, ConsentDialog, RemoteStep
from hostplan.measuring.request import Sample, SweepOutcome
from hostplan.operations.advised import AdvisedRequest
from hostplan.operations.campaigns import (
    CampaignBriefing,
    brief_campaign,
    campaign_script,
    run_campaign,
)
from hostplan.operations.contents import Contents
from hostplan.operations.export_files import write_files
from hostplan.operations.workspace import Workspace
from hostplan.phrases import count, listing, rate
from hostplan_models.records import Run

Answer = Callable[[Contents], tuple[str, str]]
"""For what a library holds, the plan's headline and what it makes of the advised host."""

_ENDINGS = {
    "finished": "Finished",
    "cancelled": "Cancelled",
    "stopped": "Stopped early",
    "lost": "A machine was lost",
}


class BenchmarkStep(RemoteStep):
    idle = Signal()
    _heard = Signal(object)

    def __init__(
        self,
        library: OpenLibrary,
        own: Callable[[], Path],
        advised: AdvisedRequest | None,
        answer: Answer | None,
    ) -> None:
        super().__init__(library, own)
        self._answer, self._first_answer = answer, ("", "")
        self._is_running = self._is_stopping = False
        self.runs: list[Run] = []
        self._earlier: list[Run] = []
        """The steps from which a resumed benchmark goes on."""
        self.form, self.curves = MachinesForm(advised), ChartView()
        self.status = PlainLabel("Nothing is installed or run until you agree.", "headline")
        self.pace, self.warnings = PlainLabel(role="quiet"), PlainLabel(role="warning")
        self.before, self.after = PlainLabel(role="quiet"), PlainLabel(role="heading")
        self.fate = PlainLabel()
        self.start = button("&Run…", self._brief, "First says what will be done, and asks.")
        self.cancel = button("Cancel", self.stop, "Finished steps are kept, and you can resume.")
        self.export = button(
            "E&xport as script…", self.export_script, "For a machine that Hostplan cannot reach."
        )
        self.close_button = button("Close", lambda: self.window().close())
        left = panel(column(PlainLabel(_introduction(advised), "quiet"), self.form, None))
        left.setFixedWidth(380)
        plan = self.before, self.after, self.fate
        news = card(self.status, self.pace, self.problem, self.warnings, *plan)
        right = column(news, chart := card(self.curves, margin=2))
        right.setStretchFactor(chart, 1)
        body = row(left, right)
        body.setSpacing(12)
        buttons = row(self.start, self.cancel, self.export, None, self.close_button)
        self.setLayout(column(body, buttons))
        self.curves.show_chart(live_curves(()))
        self.form.submitted.connect(self._brief)
        self._heard.connect(self._show_news, Qt.ConnectionType.QueuedConnection)
        library.tasks.progressed.connect(self._show_activity)
        library.opened.connect(self.stop)
        self.show_working()

    def show_working(self) -> None:
        self._is_stopping = False
        self.pace.say("")
        for part in (self.form, self.start, self.export):
            part.setEnabled(not self.is_working)
        self.cancel.setEnabled(self.is_working)
        (self.cancel if self.is_working else self.start).setFocus()
        if not self.is_working:
            self.idle.emit()

    def stop(self) -> None:
        if self.is_working:
            self._is_stopping = True
            self.library.tasks.cancel(self)
            self.status.say("Stopping, and cleaning up…")

    def fail(self, error: BaseException) -> None:
        super().fail(error)
        self.status.say("The benchmark did not finish." if self._is_running else "Nothing was run.")
        if isinstance(error, Cancelled):
            self.problem.say("")
        if self._is_running:
            self._is_running = False
            self.library.reload()

    def export_script(self) -> None:
        try:
            request = self.form.work()
        except HostplanError as error:
            self.fail(error)
            return
        if not (path := ask_where_to_save(self, "Export as script", "benchmark.sh")):
            return
        inputs = inputs_of(self)
        # A script labels its results with one host.
        scripts = {
            path.with_stem(f"{path.stem}-known") if number else path: replace(request, hosts=hosts)
            for number, hosts in enumerate([(host,) for host in request.hosts] or [()])
        }

        def write(_: Progress) -> None:
            files = {to: campaign_script(work).encode() for to, work in scripts.items()}
            write_files(files, inputs)

        where = [f"{to.name} on {''.join(w.hosts) or 'each machine'}" for to, w in scripts.items()]
        said = f"Saved. Run {listing(where)}, and import the results."
        self.work(write, lambda _: self.status.say(said))

    def _brief(self) -> None:
        if self.is_working or (shown := self.library.workspace) is None:
            return
        try:
            request = self.form.request()
        except HostplanError as error:
            self.fail(error)
            return
        own, answer = None if self.library.editable else self._own(), self._answer

        def look(progress: Progress) -> tuple[Workspace, CampaignBriefing, tuple[str, str]]:
            workspace = Workspace(own) if own else shown
            briefing = brief_campaign(workspace, request, progress)
            return workspace, briefing, answer(workspace.contents()) if answer else ("", "")

        def ask(found: tuple[Workspace, CampaignBriefing, tuple[str, str]]) -> None:
            workspace, briefing, said = found
            self._first_answer = self._first_answer if self._first_answer[0] else said
            self.status.say("Nothing is installed or run until you agree.")

            def run() -> None:
                if own:
                    self.library.open(own, then=lambda: self._run(workspace, briefing))
                else:
                    self._run(workspace, briefing)

            question = f"Benchmark {listing(request.machines, 4)}?"
            sentences = [*briefing.sentences, *([NOT_IN_THE_EXAMPLE] if own else [])]
            ConsentDialog(self, question, sentences, briefing.warnings, "&Run", run).open()

        self.status.say("Looking at the machines…")
        self.work(look, ask)

    def _run(self, workspace: Workspace, briefing: CampaignBriefing) -> None:
        self._is_running = True
        self._earlier = self.runs if briefing.saved else []
        self._draw(self._earlier)
        self.status.say("Preparing…")
        for label in (self.warnings, self.before, self.after, self.fate):
            label.say("")
        self.work(
            lambda progress: run_campaign(workspace, briefing, self._heard.emit, progress),
            lambda outcome: self._finish(workspace, outcome),
        )

    def _show_activity(self, activity: str, _share: float | None) -> None:
        if self._is_running and not self._is_stopping:
            self.status.say(activity)

    def _show_news(self, news: Sample | Run) -> None:
        if isinstance(news, Run):
            self._draw([*self.runs, news])
            self.library.reload()
        elif self._is_running:
            self.pace.say(rate(news.throughput, "tps") + " (warming up)" * news.is_warm_up)

    def _draw(self, runs: list[Run]) -> None:
        self.runs = runs
        self.curves.show_chart(live_curves(runs))

    def _finish(self, workspace: Workspace, outcome: SweepOutcome) -> None:
        self._is_running = False
        self._draw([*self._earlier, *outcome.runs])
        saved = f"{count(len(outcome.runs), 'run')} saved in {workspace.name}"
        self.status.say(f"{_ENDINGS[outcome.ending]}: {saved}.")
        self.warnings.say("\n".join(f"⚠ {warning}" for warning in outcome.warnings))
        can_resume = self.runs and outcome.ending in ("cancelled", "lost")
        self.start.setText("&Resume…" if can_resume else "&Run…")
        self.library.reload()
        if outcome.runs and (answer := self._answer):
            self.library.tasks.run(
                lambda _: answer(workspace.contents()), self._show_answer, channel=self.after
            )

    def _show_answer(self, found: tuple[str, str]) -> None:
        answer, fate = found
        self.fate.say(fate)
        is_same = answer == self._first_answer[0]
        self.before.say("" if is_same else f"Before: {self._first_answer[0]}")
        self.after.say(f"{'Unchanged' if is_same else 'Now'}: {answer}")


def _introduction(advised: AdvisedRequest | None) -> str:
    if advised and advised.beside:
        return (
            f"Start a bare Linux machine of each type. The plan's own workload cannot be run, so "
            f"{advised.host} is estimated from its ratio to {advised.beside}."
        )
    if advised:
        return f"Start a bare Linux machine of the type {advised.host}, and give its address."
    return "Name bare Linux machines that you have started. Each gets a throw-away server."


class BenchmarkDialog(QDialog):
    """It is not modal, so the plan can be watched. Closing it cancels, and awaits the clean-up."""

    def __init__(
        self,
        parent: QWidget,
        library: OpenLibrary,
        own: Callable[[], Path],
        advised: AdvisedRequest | None = None,
        answer: Answer | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Benchmark {advised.host if advised else 'machines'}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.step = BenchmarkStep(library, own, advised, answer)
        layout = column(self.step)
        layout.setContentsMargins(14, 14, 14, 14)
        self.setLayout(layout)
        self.resize(1000, 540)
        self.step.form.machines[0].setFocus()
        if advised:
            # The advice was another library's.
            library.opened.connect(self.reject)

    def done(self, result: int) -> None:
        step = self.step
        if step.is_working:
            step.idle.connect(self.reject, Qt.ConnectionType.QueuedConnection)
            step.stop()
        else:
            step.library.tasks.drop(step.after)
            super().done(result)
