"""What a tool that Hostplan can run must say of itself: its workloads, commands and output."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from time import monotonic
from typing import ClassVar, Literal, NamedTuple

from hostplan.tools.step import REPORTS_EVERY_S, StepResult, Tick
from hostplan.tools.transactions import Family, Script
from hostplan_models.records import Workload

ToolName = Literal["sysbench", "pgbench"]
Work = Script | Workload
"""Hostplan's own transactions, or a workload that comes with the tool."""
Ran = tuple[str, list[tuple[str, str]]]
"""A script and its parameters."""

GO_FILE, CONNECTED = "go", "connected"


class MysqlTls(NamedTuple):
    """How Hostplan's own connection is protected, so that a tool's is no weaker."""

    mode: str
    fingerprint: str
    """The SHA-1 of the certificate that it accepted."""
    ca_file: str = ""
    cert_file: str = ""
    key_file: str = ""
    versions: str = ""
    ciphers: str = ""


class Login(NamedTuple):
    """A server as a tool is told of it. The password goes through the environment."""

    family: Family
    host: str = ""
    port: int | None = None
    socket: str = ""
    user: str = ""
    database: str = ""
    connection_string: str = ""
    """For PostgreSQL it stands for all the rest."""
    tls: MysqlTls | None = None


class Step(NamedTuple):
    connections: int
    warm_up: float
    seconds: float
    cores: int | None = None
    """Of the machine that sends the load. With none, the shell has them in `$cpus`."""
    login_s: float = 0.0
    """How long one connection takes to open."""
    folder: Path | None = None
    """Of the tool's files, on this computer. Elsewhere, the tool runs in their folder."""
    is_held: bool = False
    """If it can, the tool says `CONNECTED` for each connection and then waits for `GO_FILE`."""


class Expanded(str):
    """A word of a command that holds a shell's variable, and so is not quoted."""


def shell_line(words: Iterable[str]) -> str:
    return " ".join(word if isinstance(word, Expanded) else shlex.quote(word) for word in words)


class Command(NamedTuple):
    words: Sequence[str]
    files: Mapping[str, str]
    seconds: float
    threads: int
    is_held: bool = False
    each_line: str = "cat"
    """On another machine, the shell command through which the output passes."""
    afterwards: str = ""
    """On another machine, the shell commands that complete the output."""


class ByHand(NamedTuple):
    """Shell commands that repeat a workload."""

    prepare: str
    runs: Sequence[str]
    """For `$n` connections."""


class Output(ABC):
    """Follows one step, by the lines that the tool prints. It reports once a second."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.complaints: list[str] = []
        self.is_aborted = False
        """The rest of the step would measure something else than was asked."""
        self.login_s, self.connecting_cpu_s = step.login_s, 0.0
        self._reports, self._reported_at = 0, 0.0
        self._answered_at: float | None = None

    @abstractmethod
    def read(self, line: str) -> Tick | None: ...

    @abstractmethod
    def result(self) -> StepResult | None:
        """Without the generator's CPU. `None` if the tool gave none."""

    def idle(self) -> Tick:
        """Transactions may have finished since the last report, so that second does not count."""
        # Where reports cross a link, their absence says nothing of the server.
        known = monotonic() - 1.5 * REPORTS_EVERY_S if self.step.folder else self._reported_at
        silence = known - (self._answered_at or known)
        return Tick(waiting_ms=1000 * max(0, silence), is_warm_up=self._reports < self.step.warm_up)

    def reported(self, finished: int) -> bool:
        """Counts a report, and tells whether it was of the warm-up."""
        self._reports += 1
        self._reported_at = monotonic()
        if finished:
            self._answered_at = monotonic()
        elif self._answered_at is None:
            self._answered_at = monotonic() - REPORTS_EVERY_S
        return self._reports <= self.step.warm_up


class Tool(ABC):
    name: ClassVar[ToolName]
    families: ClassVar[tuple[Family, ...]]
    packages: ClassVar[Mapping[str, str]]
    """By package manager."""
    folders: ClassVar[tuple[str, ...]] = ()
    """Patterns for where packages put it, off the PATH."""
    uses_all_data: ClassVar[bool]
    """Whether its own workloads spread evenly over their tables."""
    counts_connecting: ClassVar[bool]
    """Whether its time includes opening the connections, so that a step takes longer."""
    rate_and_p95: ClassVar[str]
    """A shell command that makes those two numbers of the output of a step of `$seconds`."""

    @abstractmethod
    def recognised(self, details: str) -> Ran | None:
        """What ran, if these are the words that its log's import puts after a workload's title."""

    @abstractmethod
    def sizes_in(self, name: str) -> dict[str, str]:
        """The parameters that a name in someone's own words gives away."""

    @abstractmethod
    def data_gib(self, script: str, counts: Mapping[str, int], /) -> float | None:
        """From those of its parameters that are whole numbers."""

    def kib_per_op(self, kind: str, options: Mapping[str, str], /) -> float | None:
        """Where a figure has been published for that script, or for a title that names it."""
        return None

    @abstractmethod
    def can_repeat(self, workload: Workload) -> bool:
        """Whether the workload says enough to run it again with nothing but the tool."""

    @abstractmethod
    def prepare(self, workload: Workload, login: Login) -> Sequence[str]:
        """The command that makes its tables, on a machine with `$cpus`."""

    @abstractmethod
    def command(self, work: Work, login: Login, step: Step) -> Command: ...

    @abstractmethod
    def output(self, step: Step) -> Output: ...

    @abstractmethod
    def by_hand(
        self, workload: Workload, family: Family, ranks: Sequence[int], seconds: int
    ) -> ByHand | None:
        """For a log with these percentiles, as far as the tool prints them."""

    @abstractmethod
    def hints(self, workload: Workload, family: Family, ranks: Sequence[int]) -> Iterator[str]:
        """What the user must know to run `by_hand`'s commands."""
