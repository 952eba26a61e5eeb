"""The import dialog: labels on the left, and on the right what the real import would store."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTabWidget, QWidget

from hostplan.errors import HostplanError, Progress
from hostplan.gui.common.open_library import OpenLibrary
from hostplan.gui.common.questions import Questions
from hostplan.gui.common.sheet_view import SheetView
from hostplan.gui.common.widgets import PlainLabel, column, panel, split, text_pane
from hostplan.gui.records.import_labels import ColumnRoles, ImportLabels
from hostplan.library.prices import StoredOffer
from hostplan.library.runs import StoredRun
from hostplan.operations.importing import import_name, read_files, store_batch
from hostplan.phrases import count, listing
from hostplan.reading.documents import Document
from hostplan.reading.results import Batch, Problem
from hostplan.wording.import_news import ImportNews
from hostplan.wording.inventory import inventory_sheet, series_sheet
from hostplan.wording.record_sheets import offers_sheet, runs_sheet
from hostplan.wording.sheet import Sheet
from hostplan_models.hostindex import HostIndex
from hostplan_models.records import Source
from hostplan_models.records.databases import Database

_OPTION = re.compile(
    r"(?:\ba )?--(host|connections|pattern|unit|currency|region|column)\b( [A-Z=]+\b)?"
)
_FIELDS = {"pattern": "a path pattern", "column": "a meaning on the Columns tab"}
_MOST_SHOWN = 300


def problems_text(problems: Sequence[Problem], roots: Sequence[Path] = ()) -> str:
    """Each cause once, with its places. Options are called by the names of the dialog's fields."""
    prefix = f"{roots[0].parent}{os.sep}" if roots else ""
    places = defaultdict(list)
    for problem in problems:
        places[problem.message].append(str(Source(problem.file.removeprefix(prefix), problem.line)))
    causes = sorted(places, key=lambda message: -len(places[message]))[:_MOST_SHOWN]
    return "\n".join(
        _OPTION.sub(lambda found: _FIELDS.get(found[1], f"the {found[1]} on the left"), cause)
        + f"\n    {', '.join(places[cause][:_MOST_SHOWN])}"
        for cause in causes
    )


_Preview = tuple[Batch, Sheet[Any], Sheet[Any]]


class ImportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        library: OpenLibrary,
        paths: Sequence[Path],
        pasted: Sequence[Document],
        then: Callable[[ImportNews], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1240, 640)
        self._library, self._paths, self._pasted, self._batch = library, paths, pasted, Batch()
        self._then = then
        self._pause = QTimer(self, singleShot=True, interval=250)
        self.labels, self.columns, self.questions = ImportLabels(), ColumnRoles(), Questions()
        self.fields = self.labels.fields
        self.summary, self.problems = PlainLabel("Reading…", "headline"), text_pane("Problems")
        self.runs = SheetView("Runs", library.tasks)
        self.offers = SheetView("Prices", library.tasks)
        self.databases = SheetView("Databases", library.tasks)
        self.histories = SheetView("Histories", library.tasks)
        self._tabs = QTabWidget()
        for tab in (self.runs, self.offers, self.columns, self.databases, self.histories):
            self._tabs.addTab(tab, tab.accessibleName())
        self._problem_count = PlainLabel(role="warning")
        self._problem_panel = panel(column(self._problem_count, self.problems))
        self._problem_panel.hide()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.confirm.setEnabled(False)
        parts = (self.questions, 1), (self._tabs, 3), (self._problem_panel, 1)
        found = split("found", *parts, vertical=True)
        layout = column(self.summary, split("import", (self.labels, 1), (found, 3)), buttons)
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)

        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._pause.timeout.connect(self._read)
        self.labels.edited.connect(self._outdated)
        self.columns.edited.connect(self._outdated)
        self.questions.answered.connect(self._outdated)
        library.tasks.progressed.connect(self._show_progress)
        self._read()

    def done(self, result: int) -> None:
        self._pause.stop()
        for channel in (self, self.runs, self.offers, self.databases, self.histories):
            self._library.tasks.drop(channel)
        if result:
            batch, record = self._batch, import_name(self._paths, self._pasted)
            setups, then = {run.setup for run in batch.runs.values()}, self._then
            hosts, workloads = {s.host for s in setups}, {s.workload for s in setups}
            of_fleet = bool(batch.databases or batch.histories)
            about = sorted(hosts), sorted(workloads), of_fleet
            self._library.edit(
                lambda to, progress: store_batch(to, batch, record, progress),
                lambda summary: then(ImportNews(str(summary), *about)),
            )
        super().done(result)

    def _outdated(self) -> None:
        self._library.tasks.drop(self)
        self.confirm.setEnabled(False)
        self._pause.start()

    def _read(self) -> None:
        try:
            roles = tuple(pair for pair in self.columns.chosen.items() if pair[1])
            options = replace(self.labels.options(), columns=roles, answers=self.questions.answers)
        except HostplanError as error:
            self._refused(error)
            return
        paths, pasted, workspace = self._paths, self._pasted, self._library.workspace

        def stored() -> Sequence[Database]:
            return workspace.contents().databases if workspace else ()

        def read(progress: Progress) -> _Preview:
            return _preview(read_files(paths, options, progress, pasted, stored))

        self.summary.say("Reading…")
        self._library.tasks.run(read, self._show, self._refused, channel=self)

    def _show_progress(self, _activity: str, share: float | None) -> None:
        if share and self.summary.text().startswith("Reading…"):
            self.summary.say(f"Reading… {share:.0%}")

    def _refused(self, error: BaseException) -> None:
        self.summary.say(str(error))
        if not isinstance(error, HostplanError):
            self._library.tasks.failed.emit(error)

    def _show(self, preview: _Preview) -> None:
        batch, runs, offers = preview
        self._batch = batch
        self.runs.show_sheet(runs)
        self.offers.show_sheet(offers)
        self.columns.show_columns(batch.columns)
        self.databases.show_sheet(inventory_sheet(batch.databases))
        self.histories.show_sheet(series_sheet(batch.histories))
        fleet = batch.databases, batch.histories
        has_runs = batch.runs or not (batch.offers or any(fleet))
        for number, filled in enumerate((has_runs, batch.offers, self.columns.boxes, *fleet)):
            self._tabs.setTabVisible(number, bool(filled))
        if self.columns.boxes and not (batch.runs or batch.offers):
            self._tabs.setCurrentWidget(self.columns)
        self.questions.ask(batch.problems)
        problems = [problem for problem in batch.problems if not problem.question]
        self._problem_panel.setVisible(bool(problems))
        self._problem_count.say(f"⚠ {count(len(problems), 'problem')}")
        self.problems.setPlainText(problems_text(problems, self._paths))
        self.summary.say(_found(batch))
        self.confirm.setEnabled(not batch.is_empty)
        self.labels.show_suggestions(batch)


def _preview(batch: Batch) -> _Preview:
    today = date.today()
    runs = sorted(batch.runs.values(), key=lambda run: (run.setup, run.connections))
    offers = [StoredOffer(0, 0, o._replace(as_of=o.as_of or str(today))) for o in batch.offers]
    return (
        batch,
        runs_sheet([StoredRun(0, 0, False, run) for run in runs]),
        offers_sheet(offers, HostIndex(batch.hosts), today),
    )


def _found(batch: Batch) -> str:
    curves = len({run.setup for run in batch.runs.values() if run.usable})
    unusable = sum(not run.usable for run in batch.runs.values())
    parts = [
        batch.runs and f"{count(len(batch.runs), 'run')} on {count(curves, 'curve')}",
        batch.offers and count(len(batch.offers), "price"),
        batch.hosts and count(len(batch.hosts), "host"),
        batch.storage and count(len(batch.storage), "storage price"),
        batch.databases and count(len(batch.databases), "database"),
        batch.histories and f"{len(batch.histories):,} load series",
    ]
    found = listing([part for part in parts if isinstance(part, str)])
    text = f"Found {found}." if found else "Nothing can be imported yet."
    if asked := {problem.question.key for problem in batch.problems if problem.question}:
        text += f" Answer {count(len(asked), 'question')} to read {'the rest' if found else 'it'}."
    elif not found:
        text += " The problems below say why."
    return text + (f" {unusable:,} will be kept but not used." if unusable else "")
