"""One run of sysbench or pgbench on another machine, and how several machines start together."""

import re
from collections.abc import Callable, Iterator, Sequence
from shlex import quote
from threading import Lock
from time import monotonic
from typing import NamedTuple, Self

from hostplan.errors import HostplanError
from hostplan.measuring.generators.logins import RemoteLogin
from hostplan.measuring.remote.ssh import Machine
from hostplan.tools.known import TOOLS
from hostplan.tools.step import TICK_S
from hostplan.tools.tool import CONNECTED, GO_FILE, Command, shell_line

_FOLDERS = " ".join(folder for tool in TOOLS.values() for folder in tool.folders)
_FIND_TOOLS = f'for bin in {_FOLDERS}; do PATH="$PATH:$bin"; done'
_EXITED = "hostplan-tool-ended"
_TIMES = re.compile(r"(\d+)m([\d.]+)s (\d+)m([\d.]+)s")
_OVERDUE_S = 90.0


class Gate:
    """Lets the machines of a step start at one moment: when the last of them is ready."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._waiting: list[Callable[[], None]] = []
        self._expected = 1

    def expect(self, machines: int) -> None:
        self._expected, self._waiting = machines, []

    def arrive(self, start: Callable[[], None]) -> None:
        with self._lock:
            self._waiting.append(start)
            if len(self._waiting) == self._expected:
                while self._waiting:
                    self._waiting.pop()()


class LoadMachine(NamedTuple):
    machine: Machine
    cores: int
    access: RemoteLogin
    gate: Gate


def tools_on(machine: Machine, wanted: Sequence[str]) -> list[str]:
    """Each is run, since Debian's pgbench is a wrapper that may have nothing behind it."""
    tries = (f"{name} --version >/dev/null 2>&1 && echo {name}" for name in map(quote, wanted))
    return machine.run("\n".join([_FIND_TOOLS, *tries, "true"])).split()


class RemoteRun:
    """The tool runs in the folder of its files. Leaving the `with` block ends it."""

    def __init__(self, on: LoadMachine, command: Command) -> None:
        tool = f"{shell_line(command.words)}; printf '\\n{_EXITED} %s\\n' $?; times"
        script = [
            _FIND_TOOLS,
            'export LC_ALL=C; ulimit -n "$(ulimit -Hn)" 2>/dev/null',
            on.access.setup,
            f"{{ {tool}; }} 2>&1 | {command.each_line}",
            command.afterwards,
        ]
        self._on, self._name = on, command.words[0]
        self._held = command.threads if command.is_held else 0
        self.status, self.cpu_s = 1, 0.0
        self._deadline = monotonic() + 1.5 * command.seconds + _OVERDUE_S
        files = {**command.files, **on.access.files}
        self._job = on.machine.start("\n".join(script), files=files, held=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._job.close()

    def lines(self) -> Iterator[str | None]:
        job, gate = self._job, self._on.gate
        yield from job.until_ready(0.8 * TICK_S)
        if self._held:
            job.go()
        else:
            gate.arrive(job.go)
        for line in job.lines(0.8 * TICK_S):
            if monotonic() > self._deadline:
                raise HostplanError(f"{self._name} did not finish in time. Check the server.")
            if line is None:
                yield None
            elif line == CONNECTED:
                self._held -= 1
                if not self._held:
                    gate.arrive(lambda: job.signal(GO_FILE))
            elif line.startswith(_EXITED):
                self.status = int(line.split()[1])
            elif used := _TIMES.fullmatch(line):
                self.cpu_s += 60 * (int(used[1]) + int(used[3])) + float(used[2]) + float(used[4])
            else:
                yield line.strip()
