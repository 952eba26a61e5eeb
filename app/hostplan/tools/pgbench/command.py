"""pgbench's commands, for a step that Hostplan runs and for a user to run by hand."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from hostplan.phrases import listing
from hostplan.tools.pgbench import workload as own
from hostplan.tools.pgbench.live import RATE_AND_P95, WITH_SAMPLES, PgbenchOutput, summary
from hostplan.tools.tool import ByHand, Command, Expanded, Login, Step, Tool, Work, shell_line
from hostplan.tools.transactions import Between, Family, Plus, Script
from hostplan_models.records import Workload

_LOAD_FILE = "load.sql"


class Pgbench(Tool):
    name = own.NAME
    families = ("postgresql",)
    packages: ClassVar[Mapping[str, str]] = {"apt-get": "postgresql", "dnf": "postgresql-contrib"}
    folders = ("/usr/pgsql-*/bin", "/usr/lib/postgresql/*/bin")
    uses_all_data = True
    counts_connecting = True
    rate_and_p95 = RATE_AND_P95
    recognised = staticmethod(own.recognised)
    sizes_in = staticmethod(own.sizes_in)
    data_gib = staticmethod(own.data_gib)

    def can_repeat(self, workload: Workload) -> bool:
        is_built_in = all(is_built_in for _, is_built_in in own.scripts(workload.script))
        return _is_stated(workload) and is_built_in

    def prepare(self, workload: Workload, login: Login) -> list[str]:
        return [*_initialize(workload), "--quiet", login.connection_string]

    def command(self, work: Work, login: Login, step: Step) -> Command:
        threads, folder = min(step.connections, step.cores or 1), step.folder or Path()
        # Each thread connects its clients one at a time.
        seconds = math.ceil(step.warm_up + step.seconds + step.login_s * step.connections / threads)
        if isinstance(work, Script):
            # Without a weight, an @ in the path would be taken for the start of one.
            words = [self.name, "--no-vacuum", f"--file={folder / _LOAD_FILE}@1"]
            files = {_LOAD_FILE: "\n".join(_script_lines(work))}
        else:
            words, files = _repeat(work), {}
        jobs = f"--jobs={threads}" if step.cores else Expanded("--jobs=$cpus")
        words += [f"--client={step.connections}", jobs, f"--time={seconds}", "--progress=1"]
        words += ["--log", f"--log-prefix={folder / 'log'}", login.connection_string]
        return Command(words, files, seconds, threads, False, WITH_SAMPLES, summary(step))

    def output(self, step: Step) -> PgbenchOutput:
        return PgbenchOutput(step)

    def by_hand(
        self, workload: Workload, family: Family, ranks: Sequence[int], seconds: int
    ) -> ByHand | None:
        if not _is_stated(workload):
            return None
        run = f"{shell_line(_repeat(workload))} --client=$n --jobs=$n --time={seconds}"
        needs_tables = own.needs_tables(workload.script)
        return ByHand(shell_line(_initialize(workload)) if needs_tables else "", [run])

    def hints(self, workload: Workload, family: Family, ranks: Sequence[int]) -> Iterator[str]:
        yield "Set PGHOST, PGUSER and PGDATABASE to it: --initialize replaces pgbench's tables."
        if names := [f"p{rank}" for rank in ranks]:
            columns = listing(["connections", "throughput", *(f"{name}_ms" for name in names)])
            yield (
                f"pgbench prints no {listing(names)}: add --log, work it out from that log, and "
                f"import a table with the columns {columns} under the workload's full name."
            )


def _is_stated(workload: Workload) -> bool:
    is_named = workload.tool == own.NAME and workload.script not in ("", own.CUSTOM)
    return is_named and dict(workload.parameters).keys() >= {"scale", "protocol"}


def _initialize(workload: Workload) -> list[str]:
    options = dict(workload.parameters)
    layout = (name for name in ("scale", "partitions", "partition-method") if name in options)
    return [own.NAME, "--initialize", *(f"--{name}={options[name]}" for name in layout)]


def _repeat(workload: Workload) -> list[str]:
    options, scripts = dict(workload.parameters), own.scripts(workload.script)
    return [
        own.NAME,
        *(f"--{'builtin' if is_built_in else 'file'}={name}" for name, is_built_in in scripts),
        *(
            ()
            if own.needs_tables(workload.script)
            else (f"--scale={options['scale']}", "--no-vacuum")
        ),
        f"--protocol={options['protocol']}",
        *(("--connect",) if "connect" in options else ()),
    ]


def _script_lines(script: Script) -> Iterator[str]:
    """In its simple protocol, pgbench replaces variables in the text, within quotes too."""
    [transaction] = script.transactions
    slots = []
    for i, value in enumerate(transaction.values):
        if isinstance(value, Between):
            parts = {f"v{i}": f"random({value.low}, {value.high})"}
        elif isinstance(value, Plus):
            parts = {f"v{i}": f":v{value.position} + {value.amount}"}
        else:
            parts = {f"v{i}_{n}": f"random({10**10}, {10**11 - 1})" for n in range(value.groups)}
        yield from (f"\\set {name} {expression}" for name, expression in parts.items())
        slots.append("-".join(f":{name}" for name in parts))
    for statement in transaction.statements:
        # Two clients now and then replace the same row, and a duplicate key would end one.
        tolerant = " ON CONFLICT DO NOTHING" if statement.startswith("INSERT") else ""
        yield f"{statement.format(*slots)}{tolerant};"
