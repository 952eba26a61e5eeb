"""Getting files and pastes into the import dialog."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Signal
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QWidget

from hostplan.gui.common.dialogs import ask_for_files
from hostplan.gui.common.open_library import OpenLibrary
from hostplan.operations.current_host import SortedInput, sort_out
from hostplan.reading.documents import Document


class Intake(QObject):
    """Takes what is chosen, pasted or dropped on the window."""

    history_given = Signal(object)
    """With a `Document` that holds a CPU history, which is not imported."""
    imported = Signal(object)
    """With the `ImportNews`."""

    def __init__(self, window: QWidget, library: OpenLibrary, own: Callable[[], Path]) -> None:
        """`own` names the library that takes imports while none, or the example, is open."""
        super().__init__(window)
        self._window, self._library, self.own = window, library, own
        self.watch(window)

    def watch(self, window: QWidget) -> None:
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def in_own_library(self, act: Callable[[], object]) -> None:
        if self._library.editable:
            act()
        else:
            self._library.open(self.own(), then=act)

    def ask(self, *, folder: bool = False) -> None:
        if paths := ask_for_files(self._window, "Import files", folder=folder):
            self.take(paths)

    def paste(self) -> None:
        self._take_data(QGuiApplication.clipboard().mimeData())

    def take(self, paths: Sequence[Path], pasted: Sequence[Document] = ()) -> None:

        if len(paths) == 1 and paths[0].suffix == ".hostplan":
            self._library.open(paths[0])
        else:
            own = self._library.workspace if self._library.editable else None
            self._library.tasks.run(
                lambda _: sort_out(paths, pasted, own.contents().databases if own else ()),
                self._hand_on,
            )

    def _hand_on(self, given: SortedInput) -> None:
        """Prices come first, as they say which engines and regions a host can have."""
        histories, paths, pasted = given

        def give_history() -> None:
            if len(histories) > 1:
                self._library.said.emit(f"A plan takes one history: {histories[0].name} is used.")
            if histories:
                self.history_given.emit(histories[0])

        def ask_to_import() -> None:
            from hostplan.gui.records.importing import ImportDialog

            dialog = ImportDialog(self._window, self._library, paths, pasted, self.imported.emit)
            dialog.finished.connect(give_history)
            dialog.open()

        if paths or pasted:
            self.in_own_library(ask_to_import)
        else:
            give_history()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QDropEvent) and (
            event.mimeData().hasUrls() or event.mimeData().hasText()
        ):
            event.acceptProposedAction()
            if event.type() == QEvent.Type.Drop:
                self._take_data(event.mimeData())
            return True
        return False

    def _take_data(self, data: QMimeData | None) -> None:

        paths = (
            [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()] if data else []
        )
        if paths:
            self.take(paths)
        elif data and data.text().strip():
            self.take(
                [], [Document.from_bytes("pasted text", data.text().encode(errors="replace"))]
            )
        else:
            self._library.said.emit(
                "There is no text or file to import. Copy a table or a log first."
            )
