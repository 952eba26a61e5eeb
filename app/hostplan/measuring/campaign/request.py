"""What a campaign is asked to do."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

from hostplan.errors import HostplanError
from hostplan.importing.tuning import merge_tuning, setting_name, setting_value
from hostplan.measuring.briefing import checked
from hostplan.measuring.request import ENGINES as ENGINES
from hostplan.measuring.request import MOST_CONNECTIONS, Request
from hostplan.phrases import listing
from hostplan.tools.known import TOOLS, tools_for
from hostplan.tools.tool import Tool, ToolName
from hostplan.tools.transactions import Family, ScriptName, family_for
from hostplan.tools.workloads import can_be_repeated, quick_test
from hostplan_models.records import Tuning, Workload

_DURABLE = (("innodb_flush_log_at_trx_commit", "1"), ("log_bin", "on"), ("sync_binlog", "1"))
"""MySQL's defaults. MariaDB's lack the binary log, and PostgreSQL's need nothing."""
_NAME = re.compile(r"[a-z][a-z0-9_.]*")
_VALUE = re.compile(r"(?!.*\.\.)[\w.,=+ -]+", re.ASCII)
# These would move the server out of its folder, open it to others, or run a program.
_NOT_TUNING = re.compile(
    r"^(loose|skip|disable|enable_skip|maximum|defaults|init|bind|listen|mysqlx|admin|wsrep|plugin)"
    r"|networking|socket|(^|_)(port|user|file|path|command|director(y|ies))$|dir$|^data(d|_d)"
)


@dataclass(frozen=True, kw_only=True)
class CampaignRequest:
    machines: tuple[str, ...]
    """Each as `ssh` takes it. A script needs none."""
    engine: str
    hosts: tuple[str, ...] = ()
    """The label of each machine's runs. Where one is empty or missing, the machine tells."""
    workload: ScriptName = "read-write"
    generator: ToolName | None = None
    """By default, the tool that comes with the engine."""
    repeated: Workload | None = None
    """One of a tool's own, as the library knows it, in place of workload, generator and rows."""
    connections: tuple[int, ...] = ()
    """One for each step, repeats too. With none, they double until past the knee."""
    seconds: float = 10.0
    warm_up: float = 2.0
    rows: int = 100_000
    latency_ceiling_ms: float = 2000.0
    tuning: Tuning = ()
    """Settings that every server is started with."""
    vary: tuple[str, tuple[str, ...]] | None = None
    """A setting, and the values for each of which the sweep is repeated."""
    via: tuple[str, ...] = ()
    ssh_config: str | Path | None = None
    folder: str = ""
    """Where on the machines the server's folder is made. By default, the first usual disk."""


def family_of(request: CampaignRequest) -> Family:
    return family_for(request.engine)


def tool_of(request: CampaignRequest) -> Tool:
    name = request.repeated.tool if request.repeated else request.generator
    return TOOLS[name] if name else tools_for(family_of(request))[0]


def workload_of(request: CampaignRequest) -> Workload:
    return request.repeated or quick_test(request.workload, request.rows, tool_of(request).name)


def counts_of(request: CampaignRequest) -> tuple[int, ...]:
    return request.connections or tuple(2**n for n in range(MOST_CONNECTIONS.bit_length()))


def variants(request: CampaignRequest) -> list[Tuning]:
    """The settings of each sweep."""
    if not request.vary:
        return [request.tuning]
    name, values = request.vary
    return [merge_tuning(((name, value),), request.tuning) for value in values]


def server_options(request: CampaignRequest, settings: Tuning) -> list[str]:
    def option(name: str, value: str) -> str:
        # As an option, its value names the log's files, so that even `off` would switch it on.
        if name == "log_bin":
            return "--skip-log-bin" if value == "off" else "--log-bin=binlog"
        if request.engine == "postgresql" and re.fullmatch(r"[\d.]+[KMGT]", value):
            value = value.replace("K", "k") + "B"
        return f"--{name}={value}"

    usual = _DURABLE if family_of(request) == "mysql" else ()
    return [option(*setting) for setting in merge_tuning(settings, usual)]


def sweep_request(request: CampaignRequest, host: str) -> Request:
    return Request(
        host=host,
        workload=request.workload,
        generator=tool_of(request).name,
        connections=counts_of(request),
        seconds=request.seconds,
        warm_up=request.warm_up,
        rows=request.rows,
        latency_ceiling_ms=request.latency_ceiling_ms,
    )


def checked_campaign(request: CampaignRequest) -> CampaignRequest:
    """As it will be run, with one spelling for each setting and with whole seconds."""
    if request.engine not in ENGINES:
        raise HostplanError(f"A benchmark can start {listing(ENGINES)}, not {request.engine}.")
    if request.workload == "custom":
        raise HostplanError("A new server lacks your tables. Run your own SQL with quicktest.")
    if request.repeated and not can_be_repeated(request.repeated):
        raise HostplanError(
            f"Hostplan cannot repeat {request.repeated.name}. It repeats the scripts that come "
            "with sysbench and pgbench, where the workload's name gives the size of the data."
        )
    if family_of(request) not in (tool := tool_of(request)).families:
        raise HostplanError(f"{tool.name} cannot test {request.engine}.")
    checked(sweep_request(request, "any"))
    if max(counts_of(request)) > MOST_CONNECTIONS:
        raise HostplanError(f"A benchmark uses at most {MOST_CONNECTIONS:,} connections.")
    if any(not text.isprintable() for text in (*request.hosts, request.folder)):
        raise HostplanError("A host's name or a folder cannot hold a control character.")
    request = replace(
        request,
        connections=tuple(sorted(request.connections)),
        seconds=math.ceil(request.seconds),
        warm_up=math.ceil(request.warm_up),
        tuning=merge_tuning(request.tuning, ()),
    )
    if request.vary:
        name = setting_name(request.vary[0])
        values = tuple(dict.fromkeys(setting_value(name, each) for each in request.vary[1]))
        if len(values) < 2:
            raise HostplanError(f"Give {name} at least two different values, as in KEY=A,B.")
        request = replace(request, vary=(name, values))
    for name, value in (item for settings in variants(request) for item in settings):
        if not (_NAME.fullmatch(name) and _VALUE.fullmatch(value)) or _NOT_TUNING.search(name):
            raise HostplanError(
                f"A benchmark cannot set {name}={value}. Give a number, a size or a choice, for "
                "a setting that does not say where the server is or who may reach it."
            )
    return request
