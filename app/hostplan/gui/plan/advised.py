"""The buttons that run a benchmark which the plan advises."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from hostplan.gui.common.widgets import PlainLabel, button, combo, fill_combo, row
from hostplan.operations.advised import AdvisedRequest

_EXAMPLE = "The example cannot take new runs. Run works in a library of your own."
_QUICKTEST = "Run leads to a quick-test, through SSH, of a server that you start."


class AdvisedBar(QWidget):
    run_wanted = Signal(object)
    script_wanted = Signal(object)
    """Both with the `AdvisedRequest`."""

    def __init__(self) -> None:
        super().__init__()
        self._advised: Sequence[AdvisedRequest] = ()
        self._is_example = False
        self.host, self.note = combo("Host to benchmark"), PlainLabel(role="quiet")
        self.host.setMinimumContentsLength(18)
        self.run = button(
            "Run…",
            lambda: self.run_wanted.emit(self.chosen),
            "Benchmark this host through SSH. It first says what it will do, and asks.",
        )
        self.export = button(
            "Export as script…",
            lambda: self.script_wanted.emit(self.chosen),
            "For a machine that Hostplan cannot reach.",
        )
        layout = row(self.host, self.run, self.export, self.note, None)
        layout.setStretchFactor(self.note, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.host.currentIndexChanged.connect(self._adapt)
        self.hide()

    @property
    def chosen(self) -> AdvisedRequest:
        return self._advised[self.host.currentIndex()]

    def offer(self, advised: Sequence[AdvisedRequest], *, is_example: bool = False) -> None:
        self._advised, self._is_example = advised, is_example
        fill_combo(self.host, [(one.host, one.host) for one in advised], self.host.currentData())
        self.setVisible(bool(advised))
        if advised:
            self._adapt()

    def _adapt(self) -> None:
        is_quicktest = self.chosen.is_quicktest
        self.run.setEnabled(not self._is_example)
        self.export.setVisible(not is_quicktest)
        self.note.say(_EXAMPLE if self._is_example else _QUICKTEST * is_quicktest)
