"""The main window: a sidebar, the pages, and which library is open."""

from __future__ import annotations

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSettings
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from hostplan.gui.common.dialogs import ask_for_library, ask_where_to_save, show_message
from hostplan.gui.common.open_library import OpenLibrary
from hostplan.gui.common.page import Page
from hostplan.gui.common.preferences import Preferences, set_theme
from hostplan.gui.common.tasks import Tasks
from hostplan.gui.common.widgets import PlainLabel, column, panel, row
from hostplan.gui.menus import Menus, show_about, show_glossary, show_shortcuts
from hostplan.gui.navigation import TITLES, PageStack, Welcome
from hostplan.gui.plan.starting import CurrentHostFlow
from hostplan.gui.records.intake import Intake
from hostplan.gui.status import Failures, StatusBar
from hostplan.operations.workspace import own_library_path

if TYPE_CHECKING:
    from hostplan.gui.compare.page import ComparePage
    from hostplan.gui.curves.page import CurvesPage
    from hostplan.gui.measure.benchmark_dialog import BenchmarkDialog
    from hostplan.gui.records.pages import PastImportsDialog
    from hostplan.operations.advised import AdvisedRequest

_EXAMPLE_BANNER = (
    "This is the example: published benchmarks and an invented fleet. It cannot be changed, and "
    "what you import goes into your own library."
)


class Window(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.preferences, self.failures = Preferences(settings), Failures(self)
        self.tasks = Tasks(self)
        self.library = library = OpenLibrary(self.tasks, self)
        self.intake = Intake(self, library, self._own_library)
        self._stack = PageStack(library, self.preferences, self._own_library)
        self._stack.import_wanted.connect(self.intake.ask)
        self.plan = self._stack.plan
        self.current_host = CurrentHostFlow(
            self, self.intake, self.plan, lambda: self.show_page(self.plan)
        )
        self.sidebar, self._banner = self._stack.sidebar, PlainLabel(role="banner")
        self.welcome = Welcome(
            [
                (
                    "Open the example",
                    "See a finished plan, from published benchmarks of MySQL on 52 EC2 types.",
                    self.open_example,
                ),
                (
                    "Import my results",
                    "Benchmark logs, tables of results and price lists, as files or whole folders.",
                    self.intake.ask,
                ),
                (
                    "Start from the server I run today",
                    "No benchmarks needed: name the host, and say how busy its CPU gets.",
                    self.current_host.ask,
                ),
                (
                    "Test my server",
                    "Observe and measure a live MySQL, MariaDB or PostgreSQL server.",
                    self._begin_quicktest,
                ),
                (
                    "Plan my fleet",
                    "Which databases are oversized? Start from a sheet, AWS or Prometheus.",
                    lambda: library.open(self._own_library(), then=self._show_fleet),
                ),
                (
                    "See an example fleet",
                    "A dozen invented databases, each with its verdict and saving.",
                    lambda: library.open(None, then=self._show_fleet),
                ),
            ],
            lambda: self.intake.ask(folder=True),
        )
        self._centre = QStackedWidget()
        self._centre.addWidget(self.welcome)
        self._lay_out_pages()
        self.setCentralWidget(self._centre)
        self.status = StatusBar(self.tasks)
        self.setStatusBar(self.status)
        self.menus = Menus(self.menuBar(), library, self.preferences)
        self._fill_menus()
        self.setWindowTitle("Hostplan")
        self.resize(1320, 720)
        # Last, because under a style sheet each new parent restyles all that it takes in.
        set_theme(self.preferences.theme)
        self._stack.list_pages()
        self.welcome.setFocus()
        library.opened.connect(self._show_library)
        self.intake.imported.connect(lambda news: self._show_fleet() if news.has_fleet else None)
        self.plan.advised.run_wanted.connect(self._run_advised)
        self.plan.advised.script_wanted.connect(self._export_advised)
        library.said.connect(self.status.showMessage)
        self.tasks.failed.connect(self.failures.report)

    @property
    def fleet(self) -> Page[Any]:
        return self._stack.fleet

    @property
    def curves(self) -> CurvesPage:
        return self._stack.curves

    @property
    def compare(self) -> ComparePage:
        return self._stack.compare

    @property
    def benchmarks(self) -> Page[Any]:
        return self._stack.benchmarks

    @property
    def prices(self) -> Page[Any]:
        return self._stack.prices

    @property
    def quicktest(self) -> Page[Any]:
        return self._stack.quicktest

    @property
    def pages(self) -> list[Page[Any]]:
        return [self._stack.page(title) for title in TITLES]

    @cached_property
    def past_imports(self) -> PastImportsDialog:
        from hostplan.gui.records.pages import PastImportsDialog

        return PastImportsDialog(self, self.library)

    def start(self, path: Path | None = None, *, example: bool = False) -> None:
        """Open what was asked for, else the last library; on the first start, offer the choices."""
        if example:
            self.open_example()
        elif path:
            self.library.open(path)
        elif last := self.preferences.last_library:
            if self.preferences.page in TITLES:
                self._stack.turn_to(self.preferences.page)
            self.library.open(last)

    def show_page(self, page: Page[Any]) -> None:
        self._stack.turn_to(page.title)

    def open_example(self) -> None:
        self.library.open(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # As a shortcut, Find would be ambiguous with that of the table in focus.
        if event.matches(QKeySequence.StandardKey.Find):
            self.menus.actions["Find"].trigger()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.preferences.note_place(self)
        self.preferences.page = self._stack.current.title
        self.tasks.shut_down()
        super().closeEvent(event)

    def _lay_out_pages(self) -> None:
        right = column(self._banner, self._stack)
        whole = row(self.sidebar, right)
        for layout in (right, whole):
            layout.setSpacing(0)
        self._centre.addWidget(panel(whole))

    def _fill_menus(self) -> None:
        add = self.menus.add
        add("&File", "&New library…", self._new_library, "Ctrl+N")
        add("&File", "&Open library…", self._open_library, "Ctrl+O")
        self.menus.add_recent("&File")
        add("&File", "Open &my library", lambda: self.library.open(own_library_path()))
        add("&File", "Open the e&xample", self.open_example)
        add("&File", "&Import files…", self.intake.ask, "Ctrl+I", apart=True)
        add("&File", "Import a &folder…", lambda: self.intake.ask(folder=True), "Ctrl+Shift+I")
        add("&File", "Start from the &server I run today…", self.current_host.ask)
        add("&File", "&Benchmark machines…", self._benchmark_machines)
        add("&File", "&Export report…", self._export_report, "Ctrl+E")
        add("&File", "&Quit", self.close, "Ctrl+Q", apart=True)
        add("&Edit", "&Paste results or prices", self._paste, "Ctrl+V", apart=True)
        find = add("&Edit", "&Find\tCtrl+F", lambda: self._stack.current.focus_filter())
        need_a_library = [find, add("&Edit", "&Imports…", lambda: self.past_imports.open())]
        for number, title in enumerate(TITLES, 1):
            show = partial(self._stack.turn_to, title)
            need_a_library.append(add("&View", title, show, f"Ctrl+{number}"))
        self.menus.add_themes("&View")
        named = self.menus.actions.items()
        add("Help", "&Keyboard shortcuts", lambda: show_shortcuts(self, named), "Ctrl+/")
        add("Help", "&Glossary", lambda: show_glossary(self), "F1")
        add("Help", "&About Hostplan", lambda: show_about(self), apart=True)
        for action in (*need_a_library, self.menus.actions["Export report…"]):
            action.setEnabled(False)
            self.library.opened.connect(partial(action.setEnabled, True))

    def _show_fleet(self) -> None:
        self.show_page(self.fleet)

    def _export_report(self) -> None:
        is_fleet = self._stack.current.title == "Fleet"
        (self._stack.fleet if is_fleet else self.plan).export_report()

    def _begin_quicktest(self) -> None:
        self.library.open(self._own_library(), then=lambda: self.show_page(self.quicktest))

    def _benchmark_machines(self) -> None:
        if self.library.workspace:
            self._open_benchmark()
        else:
            self.library.open(self._own_library(), then=self._open_benchmark)

    def _run_advised(self, advised: AdvisedRequest) -> None:
        if advised.is_quicktest:
            self.show_page(self.quicktest)
            self._stack.quicktest.begin_for(advised)
        else:
            self._open_benchmark(advised)

    def _export_advised(self, advised: AdvisedRequest) -> None:
        self._open_benchmark(advised).step.export_script()

    def _open_benchmark(self, advised: AdvisedRequest | None = None) -> BenchmarkDialog:
        # The database drivers are slow to load.
        from hostplan.gui.measure.benchmark_dialog import BenchmarkDialog

        answer = self.plan.answerer(advised.host) if advised else None
        dialog = BenchmarkDialog(self, self.library, self._own_library, advised, answer)
        dialog.show()
        return dialog

    def _paste(self) -> None:
        """A URL that was meant for the Connect step may hold a password, so it is no import."""
        text = QGuiApplication.clipboard().text().strip()
        if "://" in text and self._stack.quicktest.connecting.isVisible():
            self._stack.quicktest.connecting.url.setText(text)
        else:
            self.intake.paste()

    def _new_library(self) -> None:
        if path := ask_where_to_save(self, "New library", "plans.hostplan"):
            if path.exists():
                show_message(self, f"{path} exists already. Open it, or choose another name.")
            else:
                self.library.open(path)

    def _open_library(self) -> None:
        if path := ask_for_library(self):
            self.library.open(path)

    def _own_library(self) -> Path:
        return self.preferences.last_library or own_library_path()

    def _show_library(self) -> None:
        if workspace := self.library.workspace:
            self.setWindowTitle(f"{workspace.name} – Hostplan")
            self._banner.say(_EXAMPLE_BANNER if workspace.is_example else "")
            if self._centre.currentWidget() is self.welcome:
                self._centre.setCurrentIndex(1)
                self.sidebar.setFocus()
            if not workspace.is_example:
                self.preferences.note_library(workspace.file.path)
