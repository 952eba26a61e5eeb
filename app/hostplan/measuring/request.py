"""What a quick-test is asked to do, and what it reports."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from hostplan.tools.tool import ToolName
from hostplan.tools.transactions import ScriptName
from hostplan_models.records import Run, Tuning

Generator = Literal["built-in", ToolName]

ENGINES = ("mariadb", "mysql", "postgresql")
MOST_CONNECTIONS = 1024
"""With the engines, what a throw-away server offers."""


@dataclass(frozen=True, kw_only=True)
class Request:
    host: str
    """The label that the runs get."""
    workload: ScriptName = "point-select"
    sql: str = ""
    """The weighted statements of a custom workload."""
    allow_writes: bool = False
    generator: Generator = "built-in"
    connections: tuple[int, ...] = ()
    """With none, they double until past the knee."""
    seconds: float = 10.0
    """Measured at each step, after the warm-up."""
    warm_up: float = 2.0
    rows: int = 100_000
    latency_ceiling_ms: float = 2000.0
    """The sweep stops when p95 passes it."""
    tuning: Tuning = ()
    """Labels for what the server does not report, such as its disk or kernel."""
    via: tuple[str, ...] = ()
    """The machines that send the load, through SSH. The first also leads to the server."""
    ssh_config: str | Path | None = None
    """A file for `ssh -F`."""


class Sample(NamedTuple):
    """About a second of load."""

    elapsed_s: float
    connections: int
    throughput: float
    p95_ms: float | None
    is_warm_up: bool


class SweepOutcome(NamedTuple):
    runs: tuple[Run, ...]
    """The finished steps, however the test ended."""
    warnings: tuple[str, ...]
    ending: Literal["finished", "cancelled", "stopped", "lost"]
    """`stopped` by errors or the latency ceiling; `lost` with the server."""


Watch = Callable[[Sample | Run], None]
"""Told of each sample and each finished step, on the thread that runs the test."""
