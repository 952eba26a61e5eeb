"""The first step of a quick-test: a server's address, connecting, and saved connections."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from hostplan.errors import HostplanError
from hostplan.gui.common.dialogs import ask_for_files, show_message
from hostplan.gui.common.open_library import OpenLibrary
from hostplan.gui.common.widgets import (
    LabelledForm,
    PlainLabel,
    button,
    choice,
    column,
    combo,
    fill_combo,
    panel,
    row,
    tip,
)
from hostplan.gui.measure.remote_step import RemoteStep
from hostplan.gui.measure.ssh_fields import SshConfigField, machines_in
from hostplan.measuring.remote.ssh import Way, way_of
from hostplan.measuring.servers.address import Address, Family, TlsMode, parse_url, port_number
from hostplan.measuring.servers.failures import WrongPassword
from hostplan.measuring.servers.observing import Observation, observe
from hostplan.operations import servers
from hostplan.operations.workspace import Workspace

_FILES = {
    "ca_file": ("C&A file", "The certificate of the authority that signed the server's."),
    "cert_file": ("C&lient certificate", "Only if the server asks for one. In PEM format."),
    "key_file": ("Cl&ient key", "The certificate's private key, without a passphrase."),
}
_TEXTS = ("host", "port", "socket", "user", "password", "database", *_FILES)
_FAMILIES = {"mysql": "MySQL, MariaDB or Percona Server", "postgresql": "PostgreSQL"}
_USUAL_PORTS = {"mysql": "3306", "postgresql": "5432"}
_TLS_MODES = {
    "disable": "Off",
    "prefer": "If the server offers it: encrypted, not verified",
    "require": "Required: encrypted, not verified",
    "verify-ca": "Required, with a trusted certificate",
    "verify-full": "Required, with a trusted certificate for this host",
}


class AddressForm(QObject):
    submitted = Signal()

    def __init__(self, rows: LabelledForm) -> None:
        """Adds its inputs to `rows`."""
        super().__init__(rows)
        self.family, self.tls = choice(_FAMILIES), choice(_TLS_MODES)
        self.route = choice({"tcp": "TCP", "socket": "A socket"})
        self.host, self.port = QLineEdit(placeholderText="localhost"), QLineEdit()
        self.socket, self.user, self.database = QLineEdit(), QLineEdit(), QLineEdit()
        self.password, self.ca_file = QLineEdit(), QLineEdit()
        self.cert_file, self.key_file = QLineEdit(), QLineEdit()
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.rows = rows
        rows.add("Server t&ype", self.family)
        rows.add("Connect &by", self.route)
        rows.add("&Host", self.host)
        rows.add("P&ort", self.port)
        rows.add("Soc&ket", self.socket, "The path of the server's socket file.")
        rows.add("Use&r", self.user)
        rows.add("&Password", self.password, "It never goes into a library or a report.")
        rows.add("&Database", self.database, "A test makes its scratch tables here.")
        proof = "Only a trusted certificate proves who answers. A CA file is always checked."
        rows.add("&TLS", self.tls, proof)
        self._file_rows = [self._add_file(getattr(self, name), *_FILES[name]) for name in _FILES]
        for box in (self.family, self.route, self.tls):
            box.currentIndexChanged.connect(self._adapt)
        for name in _TEXTS:
            getattr(self, name).returnPressed.connect(self.submitted)
        self.show_address(Address(family="mysql"))
        self._adapt()

    def address(self) -> Address:
        by_socket, tls = self.route.currentData() == "socket", self.tls.currentData()
        socket = self.socket.text().strip() if by_socket else ""
        if by_socket and not socket:
            raise HostplanError("Give the path of the socket, or connect by TCP.")
        port = self.port.text().strip() if self.rows.isRowVisible(self.port) else ""
        files: dict[str, Any] = {
            n: "" if tls == "disable" else getattr(self, n).text().strip() for n in _FILES
        }
        return Address(
            family=cast("Family", self.family.currentData()),
            host="" if by_socket else self.host.text().strip(),
            port=port_number(port, "The connection"),
            socket=socket,
            user=self.user.text().strip(),
            password=self.password.text(),
            database=self.database.text().strip(),
            tls=cast("TlsMode", tls),
            **files,
        )

    def show_address(self, address: Address) -> None:
        route = "socket" if address.socket else "tcp"
        for box, value in (
            (self.family, address.family),
            (self.route, route),
            (self.tls, address.tls),
        ):
            box.setCurrentIndex(box.findData(value))
        for name in _TEXTS:
            getattr(self, name).setText(str(getattr(address, name) or ""))

    def _adapt(self) -> None:
        family, by_socket = self.family.currentData(), self.route.currentData() == "socket"
        self.port.setPlaceholderText(_USUAL_PORTS[family])
        self.rows.setRowVisible(self.host, not by_socket)
        # PostgreSQL names its socket after its port.
        self.rows.setRowVisible(self.port, not by_socket or family == "postgresql")
        self.rows.setRowVisible(self.socket, by_socket)
        for part in self._file_rows:
            part.setEnabled(self.tls.currentData() != "disable")

    def _add_file(self, field: QLineEdit, label: str, hint: str) -> QWidget:
        def ask() -> None:
            if paths := ask_for_files(field, label.replace("&", "")):
                field.setText(str(paths[0]))

        holder = panel(row(field, button("Browse…", ask)))
        self.rows.add(label, field, hint, holder)
        return holder


FIRST_LOOK_S = 2.0
_INTRODUCTION = (
    "Connecting only reads the server's settings and counters, so it is safe in production. "
    "What you leave empty comes from your my.cnf files or ~/.pgpass."
)
_VIA = (
    "The server is reached from the first machine, so give its address as seen from there. "
    "Several machines, with spaces between, send the load together."
)


class ConnectStep(RemoteStep):
    leaving = Signal()
    """The server that was connected no longer is."""
    connected = Signal(object, object)
    """With the `Address`, which holds any `Way` through SSH, and the first `Observation`."""

    def __init__(self, library: OpenLibrary, own: Callable[[], Path]) -> None:
        super().__init__(library, own)
        self._servers: dict[str, Address] = {}
        self._kept: tuple[str, Address, bool] | None = None
        """As it was last loaded or saved."""
        self._url_length = 0
        self.saved = combo("Saved")
        self.forget = button("Forget", self._forget, "Delete this connection and its password.")
        self.url = QLineEdit(placeholderText="Paste mysql://… or postgresql://… to fill the form")
        self.name = QLineEdit(placeholderText="A name, if you want to keep this connection")
        self.remember = QCheckBox("Re&member the password in the keyring")
        self.remember.setToolTip(tip("Otherwise you type it each time."))
        self.connect_button = button("&Connect", self.connect_to_server)
        self._rows = rows = LabelledForm()
        chooser = row(self.saved, self.forget)
        chooser.setStretch(0, 1)
        self._chooser = panel(chooser)
        rows.add("&Saved", self.saved, "Connections saved in this library.", self._chooser)
        rows.add("&URL", self.url, "Its password moves to the masked field.")
        self.form = AddressForm(rows)
        self.via = QLineEdit(placeholderText="optional: user@machine near the server")
        rows.add("Via SSH", self.via, _VIA)
        self.ssh_config = SshConfigField(rows)
        rows.add("Save as", self.name, "The library keeps the address, never the password.")
        rows.addRow("", self.remember)
        last = row(self.problem, None, self.connect_button)
        last.setStretchFactor(self.problem, 1)
        self.purpose = PlainLabel(role="banner")
        middle = panel(column(self.purpose, PlainLabel(_INTRODUCTION, "quiet"), rows, last), 16)
        middle.setFixedWidth(680)
        self.setLayout(column(row(None, middle, None), None))
        self._show_servers({})

        self.saved.currentIndexChanged.connect(self._choose)
        self.url.textChanged.connect(self._notice_paste)
        self.url.editingFinished.connect(self._read_url)
        for submitted in (self.form.submitted, self.via.returnPressed, self.name.returnPressed):
            submitted.connect(self.connect_to_server)
        for field in (self.name, self.via):
            field.textChanged.connect(self.show_working)
        library.opened.connect(lambda: self._change_servers(lambda _: None))
        self._change_servers(lambda _: None)
        self.show_working()

    def show_working(self) -> None:
        self.connect_button.setEnabled(not self.is_working)
        self.connect_button.setText("Connecting…" if self.is_working else "&Connect")
        self.remember.setEnabled(bool(self.name.text().strip()))
        self._rows.setRowVisible(self.ssh_config.holder, bool(machines_in(self.via)))

    def connect_to_server(self) -> None:
        if self.is_working or not self._read_url():
            return
        try:
            address = self.form.address()
            if names := machines_in(self.via):
                address = replace(address, via=Way(names, self.ssh_config.path()))
        except HostplanError as error:
            self.fail(error)
            return
        wanted = self.name.text().strip(), address, self.remember.isChecked()

        def done(observation: Observation) -> None:
            self.connected.emit(address, observation)
            if wanted[0] and wanted != self._kept:
                self.in_own_library(lambda _: self._save(wanted))

        self.leaving.emit()
        self.work(lambda progress: observe(address, FIRST_LOOK_S, progress), done)

    def fail(self, error: BaseException) -> None:
        super().fail(error)
        if isinstance(error, WrongPassword):
            self.form.password.setFocus()
            self.form.password.selectAll()

    def _notice_paste(self, text: str) -> None:
        was, self._url_length = self._url_length, len(text)
        if len(text) > was + 1:
            self._read_url()

    def _read_url(self) -> bool:
        """Move the URL, if there is one, into the form. False if it cannot be read."""
        if not self.url.text().strip():
            return True
        try:
            address = parse_url(self.url.text())
        except HostplanError as error:
            self.problem.say(f"⚠ {error}")
            return False
        self.saved.setCurrentIndex(0)
        self._show_address(address)
        self.form.password.setFocus()
        return True

    def _show_address(self, address: Address) -> None:
        # Unlike `clear`, this also empties the undo history, which may hold a password.
        self.url.setText("")
        self.problem.say("")
        self.form.show_address(address)

    def _choose(self) -> None:
        name = self.saved.currentData()
        self.name.setText(name)
        self.remember.setChecked(False)
        self.forget.setEnabled(bool(name))
        self.library.tasks.drop(self.saved)
        self._show_address(address := self._servers.get(name, Address(family="mysql")))
        way = way_of(address)
        self.via.setText(" ".join(way.names))
        self.ssh_config.setText(str(way.ssh_config or ""))

        def recalled(known: Address) -> None:
            self._kept = name, known, bool(known.password)
            if known.password:
                self._show_address(known)
                self.remember.setChecked(True)

        if name:
            self.library.tasks.run(
                lambda _: servers.with_password(name, address), recalled, channel=self.saved
            )

    def _save(self, wanted: tuple[str, Address, bool]) -> None:
        name, address, remember = wanted

        def save(to: Workspace) -> str | None:
            return servers.save_server(to, name, address, remember_password=remember)

        self._change_servers(save, wanted)

    def _forget(self) -> None:
        name = self.saved.currentData()
        self.saved.setCurrentIndex(0)
        self._change_servers(lambda to: servers.forget_server(to, name))

    def _change_servers(
        self,
        change: Callable[[Workspace], str | None],
        kept: tuple[str, Address, bool] | None = None,
    ) -> None:
        if (workspace := self.library.workspace) is None:
            return

        def show(outcome: tuple[str | None, dict[str, Address]]) -> None:
            self._kept, (warning, found) = kept, outcome
            self._show_servers(found)
            if warning:
                show_message(self, warning)

        self.library.tasks.run(
            lambda _: (change(workspace), servers.saved_servers(workspace)), show, channel=self.name
        )

    def _show_servers(self, found: dict[str, Address]) -> None:
        self._servers = found
        names = [("New connection", ""), *((name, name) for name in found)]
        fill_combo(self.saved, names, self.name.text().strip())
        self.forget.setEnabled(self.saved.currentIndex() > 0)
        self._rows.setRowVisible(self._chooser, bool(found))
