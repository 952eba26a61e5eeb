"""The form in which a benchmark of bare machines is set up."""

from dataclasses import replace
from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from hostplan.errors import HostplanError
from hostplan.gui.common.widgets import LabelledForm, PlainLabel, choice
from hostplan.gui.measure.request_form import WORKLOADS, connection_counts, seconds_box, whole_box
from hostplan.gui.measure.ssh_fields import SshConfigField, machines_in
from hostplan.importing.tuning import parse_tuning
from hostplan.measuring.campaign.request import CampaignRequest
from hostplan.operations.advised import AdvisedRequest
from hostplan.tools.transactions import ScriptName
from hostplan_models.records.runs import SHORTEST_S

_ENGINES = {"mariadb": "MariaDB", "mysql": "MySQL", "postgresql": "PostgreSQL"}
_ADDRESS = "user@address, or an ssh alias"
_SETTINGS = "The server starts with these, as name=value, with ; between them."
_MEASURE = f"For each connection count. Under {SHORTEST_S:g} s, runs size no other host."
_LONGEST_LABEL = 18


class MachinesForm(QWidget):
    submitted = Signal()

    def __init__(self, advised: AdvisedRequest | None) -> None:
        """With advice, it asks for a machine of each host, and keeps to the plan's workload."""
        super().__init__()
        self._base = base = _first_request(advised)
        self._rows = rows = LabelledForm()
        self.machines = [QLineEdit(placeholderText=_ADDRESS) for _ in base.hosts or [""]]
        self.engine = choice(_ENGINES)
        self.workload = choice({k: text for k, (text, _) in WORKLOADS.items() if k != "custom"})
        self.table_rows = whole_box(base.rows, " rows")
        counts = ", ".join(map(str, base.connections))
        self.connections = QLineEdit(counts, placeholderText="automatic, or 1, 4, 16")
        self.seconds, self.warm_up = seconds_box(base.seconds, 1), seconds_box(base.warm_up, 0)
        settings = "; ".join(map("=".join, base.tuning))
        self.tuning = QLineEdit(settings, placeholderText="optional: name=value")
        self.vary = QLineEdit(placeholderText="optional: name=A,B")
        self.via = QLineEdit(placeholderText="the machine itself")
        for box, value in ((self.engine, base.engine), (self.workload, base.workload)):
            box.setCurrentIndex(box.findData(value))

        if not base.hosts:
            rows.add("&Machines", self.machines[0], "Bare Linux machines, with spaces between.")
        for host, field in zip(base.hosts, self.machines, strict=False):
            label = host if len(host) <= _LONGEST_LABEL else f"{host[: _LONGEST_LABEL - 1]}…"
            rows.add(label.replace("&", "&&"), field, f"A bare Linux machine of the type {host}.")
        self.ssh_config = SshConfigField(rows)
        rows.add("&Load from", self.via, "Other machines to send the load, with spaces between.")
        rows.addRow(PlainLabel("What to run", "heading"))
        rows.add("E&ngine", self.engine, "A throw-away server, in a folder of its own.")
        if base.repeated:
            rows.addRow("Workload", PlainLabel(base.repeated.name))
        else:
            rows.add("&Workload", self.workload, "What each connection runs, again and again.")
            rows.add("Ta&ble", self.table_rows, "The table's size. A small one stays in cache.")
        rows.add("&Connections", self.connections, "Left empty, they double until past the knee.")
        rows.add("Me&asure", self.seconds, _MEASURE)
        rows.add("Warm-&up", self.warm_up, "Load before each measurement, which does not count.")
        rows.add("&Settings", self.tuning, _SETTINGS)
        rows.add("&Vary", self.vary, "The sweep is repeated for each value of this setting.")
        # Runs of anything else would not reach the plan.
        for part in (self.engine, self.workload):
            part.setEnabled(advised is None)
        self.table_rows.setEnabled(advised is None or bool(advised.beside))
        self.setLayout(rows)
        for line in (*self.machines, self.via, self.connections, self.tuning, self.vary):
            line.returnPressed.connect(self.submitted)

    def work(self) -> CampaignRequest:
        """What is to be run, on no machine in particular."""
        return replace(
            self._base,
            engine=self.engine.currentData(),
            workload=cast("ScriptName", self.workload.currentData()),
            rows=self.table_rows.value(),
            connections=connection_counts(self.connections),
            seconds=self.seconds.value(),
            warm_up=self.warm_up.value(),
            tuning=parse_tuning(self.tuning.text().strip()),
            vary=self._varied(),
        )

    def request(self) -> CampaignRequest:
        for field, host in zip(self.machines, self._base.hosts or [""], strict=True):
            given = machines_in(field)
            if not given or (host and len(given) > 1):
                field.setFocus()
                wanted = f"one {host} machine" if host else "a machine"
                raise HostplanError(f"Give the address of {wanted}.")
        return replace(
            self.work(),
            machines=tuple(name for field in self.machines for name in machines_in(field)),
            via=machines_in(self.via),
            ssh_config=self.ssh_config.path(),
        )

    def _varied(self) -> tuple[str, tuple[str, ...]] | None:
        if not (text := self.vary.text().strip()):
            return None
        name, _, listed = text.partition("=")
        values = tuple(map(str.strip, listed.split(",")))
        if not (name.strip() and all(values)):
            raise HostplanError(f"Write what to vary like sync_binlog=0,1, not “{text}”.")
        return name.strip(), values


def _first_request(advised: AdvisedRequest | None) -> CampaignRequest:
    if advised is None:
        return CampaignRequest(machines=(), engine="mariadb")
    return CampaignRequest(
        machines=(),
        hosts=advised.hosts,
        engine=advised.engine,
        workload=advised.workload,
        connections=advised.connections,
        seconds=advised.seconds,
        generator=advised.generator,
        repeated=advised.repeated,
        rows=advised.rows,
        tuning=advised.tuning,
    )
