"""What files leave open, as choices."""

from collections.abc import Iterable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QScrollArea, QWidget

from hostplan.gui.common.widgets import PlainLabel, choice, column, panel, row
from hostplan.reading.results import Problem


class Questions(QScrollArea):
    """An answered question stays, so that its answer can be changed."""

    answered = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent, widgetResizable=True)
        self.setAccessibleName("Questions")
        self.boxes: dict[str, QComboBox] = {}
        self._rows = column(None)
        self.setWidget(panel(self._rows, 6))
        self.hide()

    @property
    def answers(self) -> tuple[tuple[str, str], ...]:
        chosen = ((key, box.currentData()) for key, box in self.boxes.items())
        return tuple((key, answer) for key, answer in chosen if answer)

    def ask(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            if (question := problem.question) and question.key not in self.boxes:
                box = self.boxes[question.key] = choice({"": "Choose…", **dict(question.choices)})
                box.setAccessibleName(f"Answer for {question.key}")
                box.currentIndexChanged.connect(self.answered)
                line = row(PlainLabel(problem.message), box)
                line.setStretch(0, 1)
                self._rows.insertLayout(len(self.boxes) - 1, line)
        self.setVisible(bool(self.boxes))
