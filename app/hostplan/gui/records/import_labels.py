"""What the user tells an import: the labels that its files lack, and what each column means."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from hostplan.catalog import catalog_hosts
from hostplan.errors import HostplanError
from hostplan.gui.common.dialogs import FormField, ask_for_files, question_form
from hostplan.gui.common.widgets import PlainLabel, button, column, tip
from hostplan.importing.benchmarks.run_table import ROLES
from hostplan.importing.tuning import parse_tuning
from hostplan.phrases import listing
from hostplan.reading.results import Batch, ColumnUse, ImportOptions
from hostplan_models.records import UNITS

_ENCODINGS = ("utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "cp932", "cp949", "gb18030", "big5")
_PATTERN_HELP = (
    "What the parts of each file's path mean. Use {host}, {engine}, {engine_version}, {workload}, "
    "{connections}, the name of any setting, and * for the rest."
)


class ImportLabels(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        hosts = [host.id for host in catalog_hosts()]
        form, self.fields = question_form(
            {
                "pattern": FormField("&Path pattern", "such as {host}/*"),
                "host": FormField("&Host", "such as m6g.2xlarge", choices=hosts),
                "engine": FormField("&Engine", "such as mysql"),
                "engine_version": FormField("&Version"),
                "workload": FormField("&Workload", "guessed from the file"),
                "connections": FormField("Co&nnections"),
                "tuning": FormField("&Tuning", "name=value; name=value"),
                "unit": FormField("Un&it", "of a table, such as tps", choices=UNITS),
                "region": FormField("&Region", "of prices"),
                "currency": FormField("C&urrency", "of prices"),
                "encoding": FormField("Enco&ding", "if letters look wrong", choices=_ENCODINGS),
            }
        )
        self.fields["pattern"].setToolTip(tip(_PATTERN_HELP))
        self.combine = QCheckBox("These logs ran at the &same time")
        self.combine.setToolTip(tip("Add up the connections and throughput of several clients."))
        self.use_suggestions = QCheckBox("Use these catalog hosts:")
        self.use_suggestions.hide()
        self._pattern_note, self._suggested = PlainLabel(role="warning"), PlainLabel(role="quiet")
        self._configs: tuple[Path, ...] = ()
        self._config_names = PlainLabel(role="quiet")
        self._host_names: dict[str, str] = {}
        self._pattern_was_offered = False
        self.setLayout(
            column(
                PlainLabel("Labels fill in only what a file does not state.", "quiet"),
                self._pattern_note,
                form,
                self.combine,
                button(
                    "Read tuning from a &file…",
                    self._ask_for_configs,
                    "my.cnf, postgresql.conf, or the output of SHOW VARIABLES or pg_settings.",
                ),
                self._config_names,
                self.use_suggestions,
                self._suggested,
                None,
            )
        )
        for field in self.fields.values():
            field.textChanged.connect(self.edited)
        for box in (self.combine, self.use_suggestions):
            box.toggled.connect(self.edited)

    def options(self) -> ImportOptions:
        values: dict[str, Any] = {name: field.text().strip() for name, field in self.fields.items()}
        if (connections := values["connections"]) and not connections.isdecimal():
            raise HostplanError(f"Connections must be a whole number, not “{connections}”.")
        values["connections"] = int(connections) if connections else None
        values["tuning"] = parse_tuning(values["tuning"])
        names = tuple(self._host_names.items()) if self.use_suggestions.isChecked() else ()
        return ImportOptions(
            configs=self._configs, combine=self.combine.isChecked(), host_names=names, **values
        )

    def show_suggestions(self, batch: Batch) -> None:
        """A suggested pattern is put into the preview once, where it can be changed or cleared."""
        if not self.use_suggestions.isChecked():
            self._host_names = {}
        self._host_names |= batch.host_suggestions
        self.use_suggestions.setVisible(bool(self._host_names))
        self._suggested.say(listing([f"{old} → {new}" for old, new in self._host_names.items()], 5))
        if batch.suggested_pattern and not self._pattern_was_offered:
            self._pattern_was_offered = True
            self._pattern_note.say("The path pattern is a guess. Check the labels that it gives.")
            self.fields["pattern"].setText(batch.suggested_pattern)

    def _ask_for_configs(self) -> None:
        self._configs = tuple(ask_for_files(self, "Read tuning from"))
        self._config_names.say(listing([path.name for path in self._configs]))
        self.edited.emit()


_HELP = (
    "Choose a meaning. For a column that holds one host's or setting's throughput, type its "
    "labels, such as host=m5.large or ssl=on."
)


class ColumnRoles(QTableWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__(0, 3)
        self.setTabKeyNavigation(False)
        self.chosen: dict[str, str] = {}
        """The roles that the user set, by heading."""
        self.boxes: dict[str, QComboBox] = {}
        self.setAccessibleName("Columns")
        self.setHorizontalHeaderLabels(["Heading", "First value", "Read as"])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)

    def show_columns(self, columns: Sequence[ColumnUse]) -> None:
        by_heading = {use.heading: use for use in columns}
        if by_heading and list(by_heading) != list(self.boxes):
            self.setRowCount(len(by_heading))
            self.boxes = {
                use.heading: self._row(i, use) for i, use in enumerate(by_heading.values())
            }
        for heading, use in by_heading.items():
            if heading not in self.chosen:
                self.boxes[heading].setEditText(use.role)

    def _row(self, number: int, use: ColumnUse) -> QComboBox:
        for at, text in enumerate((use.heading, use.sample)):
            self.setItem(number, at, QTableWidgetItem(text))
        box = QComboBox(editable=True)
        box.setToolTip(tip(_HELP))
        box.setAccessibleName(f"Meaning of {use.heading}")
        box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        for at, (role, meaning) in enumerate(ROLES.items()):
            box.addItem(role)
            box.setItemData(at, tip(meaning), Qt.ItemDataRole.ToolTipRole)
        box.setEditText(self.chosen.get(use.heading, use.role))
        box.textActivated.connect(lambda role: self._choose(use.heading, role))
        if line := box.lineEdit():
            line.textEdited.connect(lambda role: self._choose(use.heading, role))
        self.setCellWidget(number, 2, box)
        return box

    def _choose(self, heading: str, role: str) -> None:
        self.chosen[heading] = role.strip()
        self.edited.emit()
