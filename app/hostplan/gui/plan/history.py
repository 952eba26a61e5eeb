"""A history of CPU load: taken from a file or from CloudWatch, asked about, and charted."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QLineEdit,
    QProgressBar,
    QWidget,
)

from hostplan.errors import HostplanError
from hostplan.gui.chart.view import ChartView
from hostplan.gui.common.dialogs import FormField, ask_for_files, offer_choices, question_form
from hostplan.gui.common.open_library import note_input
from hostplan.gui.common.tasks import Tasks
from hostplan.gui.common.widgets import (
    PlainLabel,
    button,
    column,
    combo,
    fill_combo,
    panel,
    row,
    text_pane,
)
from hostplan.importing.load import read_history
from hostplan.operations.current_host import fetch_cpu_history
from hostplan.operations.drafts import HistoryPeak
from hostplan.operations.refreshing import aws_choices
from hostplan.reading.documents import Document, find_documents
from hostplan.reading.results import Unreadable
from hostplan.wording.history import cautions, history_section
from hostplan.wording.sheet import Section
from hostplan_models.history import LoadHistory

_INVITATION = (
    "Drop a history of its CPU here, to find the true peak and any growth.\n\n"
    "A table from Grafana, PMM, CloudWatch or perfmon, the output of sar or vmstat,\n"
    "or the JSON of CloudWatch, Prometheus or Metricbeat."
)
_QUESTIONS = {"dates": "&Dates", "series": "&Series", "values": "&Values"}


class HistoryPane(QFrame):
    changed = Signal(object)
    """With the `HistoryPeak` that was shown before, if any."""
    cloudwatch_wanted = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.setObjectName("card")
        self._tasks = tasks
        self._document: Document | None = None
        self._vcpus: float | None = None
        self._depends_on_host = False
        self.peak: HistoryPeak | None = None
        self.choose = button("Choose a &file…", self._ask)
        self.cloudwatch = button("Read from &CloudWatch…", self.cloudwatch_wanted.emit)
        self.remove = button("Re&move", self._clear, "Plan without this history.")
        self.headline, self.problem = PlainLabel(role="heading"), PlainLabel(role="warning")
        self._notice = PlainLabel(role="quiet")
        self._notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.chart, self.text = ChartView(), text_pane("What the history says")
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.answers: dict[str, QComboBox] = {}
        self._questions = QFormLayout()
        for option, label in _QUESTIONS.items():
            box = self.answers[option] = combo(label.replace("&", ""))
            box.currentIndexChanged.connect(lambda _, option=option: self._answered(option))
            self._questions.addRow(label, box)
        tools = row(self.choose, self.cloudwatch, None, self.remove)
        layout = column(tools, self.problem, self._questions, self.headline)
        for part, share in ((self._notice, 1), (self.chart, 5), (self.text, 2)):
            layout.addWidget(part, share)
        layout.setContentsMargins(10, 10, 10, 10)
        self.setLayout(layout)
        self._clear()

    def take_document(self, document: Document) -> None:
        self._document = document
        if (path := Path(document.name)).is_absolute():
            note_input(self, path)
        self._forget_answers(*_QUESTIONS)
        self._read()

    def take_history(self, history: LoadHistory) -> None:
        self._document = None
        self._forget_answers(*_QUESTIONS)
        self._load(lambda: history)

    def set_vcpus(self, vcpus: float | None) -> None:
        """The host's size decides whether the values could be cores, and what share they are."""
        before, self._vcpus = self._vcpus, vcpus
        if vcpus != before and self._depends_on_host:
            self._read()

    def _host_vcpus(self) -> float | None:
        self._depends_on_host = True
        return self._vcpus

    def set_overruled(self, is_overruled: bool) -> None:
        if self.peak:
            summary = self.peak.summary
            self.headline.say(
                "The peak that you typed is used, and this history is left out of the plan."
                if is_overruled
                else f"Peak: {'at least ' * summary.saturated}{summary.busy:g}% CPU, "
                f"the {summary.percentile:g}th percentile"
            )

    def _ask(self) -> None:
        if paths := ask_for_files(self, "Choose a CPU history"):
            documents, problems = find_documents(paths[:1])
            if documents:
                self.take_document(documents[0])
            else:
                self._clear()
                self.problem.say(str(problems[0]))

    def _clear(self) -> None:
        self._tasks.drop(self)
        self._document = None
        self._forget_answers(*_QUESTIONS)
        self._show(None, _INVITATION)

    def _forget_answers(self, *options: str) -> None:
        for option in options:
            fill_combo(self.answers[option], [], "")
            self._questions.setRowVisible(self.answers[option], False)

    def _answered(self, option: str) -> None:
        if option == "series":
            self._forget_answers("values")
        self._read()

    def _read(self) -> None:
        document, self._depends_on_host = self._document, False
        answers = {option: box.currentData() or "" for option, box in self.answers.items()}
        if document:
            self._load(lambda: read_history(document, answers, self._host_vcpus))

    def _load(self, read: Callable[[], LoadHistory]) -> None:
        def work(_progress: object) -> tuple[HistoryPeak, Section]:
            peak = HistoryPeak.of(read())
            return peak, history_section(*peak)

        self._show(None, "Reading…")
        self._tasks.run(work, self._loaded, self._failed, channel=self)

    def _loaded(self, found: tuple[HistoryPeak, Section]) -> None:
        peak, section = found
        self._show(peak, "")
        doubts = list(cautions(peak.summary))
        self.problem.say("\n".join(f"⚠ {doubt}" for doubt in doubts))
        self.text.setPlainText(" ".join(s for s in section.sentences if s not in doubts))
        if section.chart:
            self.chart.show_chart(section.chart)

    def _failed(self, error: BaseException) -> None:
        question = error.question if isinstance(error, Unreadable) else None
        self._show(None, "The chart follows your answer." if question else _INVITATION)
        self.problem.say(str(error))
        if question and self._document:
            self.problem.say(str(error).removeprefix(f"{self._document.name}: "))
            box, choices = self.answers[question.key], question.choices
            fill_combo(box, [("Choose…", ""), *((shown, typed) for typed, shown in choices)], "")
            self._questions.setRowVisible(box, True)
            # A host that is being typed can raise the question, and must keep the keyboard.
            if not isinstance(self.window().focusWidget(), QLineEdit):
                box.setFocus()
        elif not isinstance(error, HostplanError):
            self._tasks.failed.emit(error)

    def _show(self, peak: HistoryPeak | None, notice: str) -> None:
        before, self.peak = self.peak, peak
        self._notice.say(notice)
        self.problem.say("")
        for part in (self.headline, self.chart, self.text):
            part.setVisible(peak is not None)
        self.remove.setVisible(notice != _INVITATION)
        self.changed.emit(before)


_INTRODUCTION = (
    "Reads one instance's CPUUtilization with your AWS credentials, which need the permission "
    "cloudwatch:GetMetricData. Nothing in your account is changed."
)
_SPANS = {
    14: "2 weeks, by the minute: the truest peak",
    62: "2 months: the highest of each 5 minutes",
    365: "A year: the highest of each hour, which shows growth",
}


class CloudWatchDialog(QDialog):
    """Stays open while reading, and after a failure, so that the answers can be corrected."""

    fetched = Signal(object, str)
    """The history, and the region that it is from."""

    def __init__(self, parent: QWidget, tasks: Tasks, region: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Read from CloudWatch")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(540)
        self._tasks = tasks
        form, self.fields = question_form(
            {
                "instance": FormField(
                    "&Instance", "an RDS identifier, or an EC2 id such as i-0ab…"
                ),
                "region": FormField("&Region", "such as eu-central-1", region or "us-east-1"),
                "profile": FormField("&Profile", "your usual AWS profile, if you have one"),
            }
        )
        self.span = combo("How far back")
        for days, text in _SPANS.items():
            self.span.addItem(text, days)
        form.addRow("How far &back", self.span)
        self._form, self.refusal = panel(form), PlainLabel(role="warning")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.cancel = buttons.buttons()[0]
        self.confirm = buttons.addButton("Read", QDialogButtonBox.ButtonRole.AcceptRole)
        status = (self.refusal, self._bar, buttons)
        self.setLayout(
            layout := column(PlainLabel(_INTRODUCTION, "quiet"), self._form, None, *status)
        )
        layout.setContentsMargins(14, 14, 14, 14)
        self._bar.hide()

        buttons.accepted.connect(self._read)
        buttons.rejected.connect(self.reject)
        tasks.progressed.connect(self._show_progress)
        tasks.run(lambda _: aws_choices(), self._offer, self._failed, channel=self._form)

    def done(self, result: int) -> None:
        for channel in (self, self._form):
            self._tasks.drop(channel)
        super().done(result)

    def _offer(self, choices: tuple[list[str], list[str]]) -> None:
        for name, known in zip(("region", "profile"), choices, strict=True):
            offer_choices(self.fields[name], known)

    def _read(self) -> None:
        instance, region, profile = (field.text().strip() for field in self.fields.values())
        days = self.span.currentData()

        def hand_over(history: LoadHistory) -> None:
            self.fetched.emit(history, region.lower())
            self.accept()

        self._set_reading(True)
        self._tasks.run(
            lambda progress: fetch_cpu_history(
                instance, region, profile=profile, days=days, progress=progress
            ),
            hand_over,
            self._failed,
            channel=self,
        )

    def _set_reading(self, is_reading: bool, refusal: str = "") -> None:
        for part in (self._form, self.confirm):
            part.setDisabled(is_reading)
        self._show_progress("", None)
        self._bar.setVisible(is_reading)
        self.refusal.say(refusal)
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _show_progress(self, _activity: str, share: float | None) -> None:
        self._bar.setRange(0, 100 if share else 0)
        self._bar.setValue(round(100 * (share or 0)))

    def _failed(self, error: BaseException) -> None:
        self._set_reading(False, str(error))
        if not isinstance(error, HostplanError):
            self._tasks.failed.emit(error)
