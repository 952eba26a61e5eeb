"""Shell commands that repeat a workload on a host and import the runs into that workload."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from hostplan.tools.known import TOOLS
from hostplan.tools.transactions import family_for
from hostplan_models.analysis.benchmarks import RUN_SECONDS
from hostplan_models.records import Demand, Setup, Workload


class Recipe(NamedTuple):
    tool: str
    """Empty where the workload cannot be repeated; the runs are then imported as a table."""
    file: str
    commands: tuple[str, ...]
    runs: int
    hints: tuple[str, ...] = ()


def limited_ranks(demand: Demand) -> list[int]:
    """The percentiles of latency that the runs must show."""
    return [rank for rank, limit in ((95, demand.limits.p95), (99, demand.limits.p99)) if limit]


def recipe(setup: Setup, workload: Workload, connections: Sequence[int], demand: Demand) -> Recipe:
    # The prefix keeps a host's name from being read as an option, or replacing an older log.
    stem = "next-" + re.sub(r"[^A-Za-z0-9.]+", "-", setup.host)
    tool = TOOLS.get(workload.tool) if setup.unit == "tps" else None
    asked = workload, family_for(setup.engine), limited_ranks(demand)
    if tool and (steps := tool.by_hand(*asked, RUN_SECONDS)):
        log, counts = f"{stem}.log", " ".join(map(str, connections))
        run = f"for n in {counts}; do {'; '.join(steps.runs)}; done 2>&1 | tee {log}"
        commands = (*filter(None, [steps.prepare]), run, _import(setup, workload.title, log))
        runs = len(steps.runs) * len(connections)
        return Recipe(tool.name, log, commands, runs, tuple(tool.hints(*asked)))
    table = f"{stem}.csv"
    command = _import(setup, setup.workload, table, f"--unit={setup.unit}")
    return Recipe("", table, (command,), len(connections))


def _import(setup: Setup, workload: str, file: str, *more: str) -> str:
    """Each value is joined to its option, so that one which starts with a dash stays a value."""
    labels = [
        ("host", setup.host),
        ("workload", workload),
        ("engine", setup.engine),
        ("engine-version", setup.engine_version),
        *(("set", f"{name}={value}") for name, value in setup.tuning),
    ]
    options = [f"--{name}={shlex.quote(value)}" for name, value in labels if value]
    return " ".join(["hostplan import", file, *options, *more])
