"""The form in which a quick-test is set up."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from hostplan.errors import HostplanError
from hostplan.gui.common.dialogs import offer_choices
from hostplan.gui.common.widgets import (
    LabelledForm,
    PlainLabel,
    choice,
    column,
    fill_combo,
    panel,
    tip,
)
from hostplan.importing.tuning import parse_tuning
from hostplan.measuring.request import Generator, Request
from hostplan.operations.advised import AdvisedRequest
from hostplan.tools.transactions import ScriptName

_DEFAULTS = Request(host="")
WORKLOADS = {
    "point-select": ("Point select", "Reads one row of a scratch table by its key."),
    "read-only": ("Read only", "Transactions of key and range reads on a scratch table."),
    "read-write": ("Read and write", "Transactions that read and change a scratch table."),
    "custom": ("My own SQL", "Runs on your own tables. {1..1000} is a random integer."),
}
_SQL_EXAMPLE = "-- weight: 9\nSELECT * FROM orders\nWHERE id = {1..100000};"
_LONGEST_S = 3600


class RequestForm(QWidget):
    submitted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.host = QLineEdit(placeholderText="such as m6g.2xlarge")
        self.workload = choice({name: text for name, (text, _) in WORKLOADS.items()})
        self.generator = choice({_DEFAULTS.generator: _DEFAULTS.generator})
        self.connections = QLineEdit(placeholderText="automatic, or 1, 4, 16")
        self.seconds = seconds_box(_DEFAULTS.seconds, 0.1)
        self.warm_up = seconds_box(_DEFAULTS.warm_up, 0)
        self.ceiling = whole_box(round(_DEFAULTS.latency_ceiling_ms), " ms")
        self.table_rows = whole_box(_DEFAULTS.rows, " rows")
        self.tuning = QLineEdit(placeholderText="optional: disk=gp3")
        self.sql = QPlainTextEdit(placeholderText=_SQL_EXAMPLE, tabChangesFocus=True)
        self.sql.setAccessibleName("SQL")
        self.sql.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.allow_writes = QCheckBox("Allow wr&ites")
        self.allow_writes.setToolTip(tip("Let the SQL change your data. Nothing is undone."))
        self._about, self._own = (
            PlainLabel(role="quiet"),
            panel(column(self.sql, self.allow_writes)),
        )
        self._rows = rows = LabelledForm()
        rows.add("&Host label", self.host, "The server's instance type, or a name of your own.")
        rows.add("&Workload", self.workload, "What each connection runs, again and again.")
        rows.addRow(self._about)
        rows.addRow(self._own)
        rows.add("Ta&ble", self.table_rows, "The scratch table's size. A small one stays in cache.")
        rows.add("&Generator", self.generator, "What makes the load. Each has its own workloads.")
        rows.add("&Connections", self.connections, "Left empty, they double until past the knee.")
        rows.add("&Measure", self.seconds, "How long each connection count is measured.")
        rows.add("Warm-&up", self.warm_up, "Load before each measurement, which does not count.")
        rows.add("p95 cei&ling", self.ceiling, "The test stops once 5% of requests take longer.")
        rows.add("Tu&ning", self.tuning, "Labels for what the server cannot report, as name=value.")
        self.setLayout(rows)
        self.workload.currentIndexChanged.connect(self._adapt)
        for line in (self.tuning, self.connections):
            line.returnPressed.connect(self.submitted)
        self._adapt()

    def request(self) -> Request:
        if not (host := self.host.text().strip()):
            self.host.setFocus()
            raise HostplanError("Give the host a label: its instance type, or a name of your own.")
        is_own = self.workload.currentData() == "custom"
        return Request(
            host=host,
            workload=cast("ScriptName", self.workload.currentData()),
            sql=self.sql.toPlainText() if is_own else "",
            allow_writes=is_own and self.allow_writes.isChecked(),
            generator=cast("Generator", self.generator.currentData()),
            connections=connection_counts(self.connections),
            seconds=self.seconds.value(),
            warm_up=self.warm_up.value(),
            rows=_DEFAULTS.rows if is_own else self.table_rows.value(),
            latency_ceiling_ms=self.ceiling.value(),
            tuning=parse_tuning(self.tuning.text().strip()),
        )

    def show_advised(self, advised: AdvisedRequest) -> None:
        self.host.setText(advised.host)
        self.workload.setCurrentIndex(self.workload.findData(advised.workload))
        fill_combo(self.generator, [(advised.generator, advised.generator)], advised.generator)
        self.table_rows.setValue(advised.rows)
        self.connections.setText(", ".join(map(str, advised.connections)))
        self.seconds.setValue(advised.seconds)

    def offer_hosts(self, labels: Sequence[str]) -> None:
        offer_choices(self.host, labels)

    def offer_generators(self, names: Sequence[str]) -> None:
        fill_combo(self.generator, [(name, name) for name in names], self.generator.currentData())

    def _adapt(self) -> None:
        self._about.say(WORKLOADS[self.workload.currentData()][1])
        is_own = self.workload.currentData() == "custom"
        self._own.setVisible(is_own)
        self._rows.setRowVisible(self.table_rows, not is_own)


def connection_counts(field: QLineEdit) -> tuple[int, ...]:
    text = field.text().strip()
    counts = text.replace(",", " ").replace(";", " ").split()
    if text.casefold() in ("auto", "automatic"):
        return ()
    if not all(n.isdecimal() and len(n) < 7 and not n.startswith("0") for n in counts):
        raise HostplanError(f"Write connection counts like 1, 4, 16, not “{text}”.")
    return tuple(map(int, counts))


def whole_box(value: int, suffix: str) -> QSpinBox:
    box = QSpinBox(suffix=suffix, minimum=1, maximum=10**9)
    box.setGroupSeparatorShown(True)
    box.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
    box.setValue(value)
    return box


def seconds_box(value: float, least: float) -> QDoubleSpinBox:
    return QDoubleSpinBox(suffix=" s", decimals=1, minimum=least, maximum=_LONGEST_S, value=value)
