"""sysbench or pgbench as a `LoadGenerator`, and one run of it on this computer."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import IO, Self

from hostplan.errors import HostplanError
from hostplan.measuring.generators.logins import local_login, login_variables
from hostplan.measuring.generators.messages import CLIENT_BOUND_CPU
from hostplan.measuring.generators.processes import ENDED, GUARD_ARGUMENT, start_child
from hostplan.measuring.generators.remote_run import LoadMachine, RemoteRun
from hostplan.measuring.servers.address import Address
from hostplan.measuring.servers.connecting import CONNECT_TIMEOUT_S, connect, trouble_with
from hostplan.tools.step import TICK_S, OnTick, StepResult
from hostplan.tools.tool import Command, Step, Tool, Work

_OVERDUE_S = 30.0
_NEARBY_LOGIN_S = 0.02
"""Assumed for another machine, until a step has shown it."""


class External:
    def __init__(
        self, tool: Tool, address: Address, work: Work, on: LoadMachine | None = None
    ) -> None:
        self._tool, self._address, self._work, self._on = tool, address, work, on
        self._login = on.access.login if on else local_login(address)
        self._cores = on.cores if on else os.cpu_count() or 1
        self._login_s = _NEARBY_LOGIN_S
        if tool.counts_connecting and not on:
            started = monotonic()
            connect(address).close()
            self._login_s = monotonic() - started

    def run_step(
        self, connections: int, warm_up: float, seconds: float, on_tick: OnTick
    ) -> StepResult:
        step = Step(connections, warm_up, seconds, self._cores, self._login_s)
        with ExitStack() as stack:
            run: _LocalRun | RemoteRun
            if self._on:
                command = self._tool.command(self._work, self._login, step._replace(is_held=True))
                run = RemoteRun(self._on, command)
            else:
                made = tempfile.TemporaryDirectory("", "hostplan-tool-", ignore_cleanup_errors=True)
                step = step._replace(folder=(folder := Path(stack.enter_context(made))))
                command = self._tool.command(self._work, self._login, step)
                run = _LocalRun(command, folder, self._address)
            stack.push(run)
            output = self._tool.output(step)
            for line in run.lines():
                if tick := output.idle() if line is None else output.read(line):
                    on_tick(tick)
                if output.is_aborted:
                    break
            result = None if run.status else output.result()
        if result is None:
            raise self._failure(output.complaints)
        self._login_s = output.login_s
        # Of the cores that the tool could use.
        share = (
            max(0, run.cpu_s - output.connecting_cpu_s)
            / command.seconds
            / min(command.threads, self._cores)
        )
        return replace(result, client_cpu=share or None, is_client_bound=share >= CLIENT_BOUND_CPU)

    def _failure(self, complaints: list[str]) -> HostplanError:
        """Tools word a lost server in many ways, so the server itself is asked."""
        if trouble := trouble_with(self._address):
            return trouble
        said = " ".join([*dict.fromkeys(complaints)][:3]).rstrip(".")
        return HostplanError(f"{self._tool.name} failed. It said: {said or 'nothing'}.")

    def close(self) -> None:
        """No process outlasts a step."""


class _LocalRun:
    """Under a guard. Leaving the `with` block ends the tool."""

    def __init__(self, command: Command, folder: Path, address: Address) -> None:
        self._name, *words = command.words
        self.status, self.cpu_s = 0, 0.0
        variables = {"LC_ALL": "C"} | login_variables(address, folder)
        for name, text in command.files.items():
            (folder / name).write_text(text, encoding="utf-8")
        program = Path(shutil.which(self._name) or self._name).absolute()
        arguments = (GUARD_ARGUMENT, str(folder), str(program), *words)
        self._guard = start_child("generators.processes", *arguments, variables=variables)
        self._deadline = monotonic() + command.seconds + CONNECT_TIMEOUT_S + _OVERDUE_S
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        Thread(target=self._relay, args=(self._guard.stdout,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        assert self._guard.stdin
        self._guard.stdin.close()
        self._guard.wait()

    def _relay(self, output: IO[bytes]) -> None:
        with output:
            for line in output:
                self._lines.put(line.decode(errors="replace").strip())
        self._lines.put(None)

    def lines(self) -> Iterator[str | None]:
        """The tool's output until it ends, with `None` whenever a tick is due."""
        due = 0.0
        while (now := monotonic()) < self._deadline:
            if now >= due:
                due = now + 0.8 * TICK_S
                yield None
            try:
                line = self._lines.get(timeout=due - now)
            except Empty:
                continue
            if line is None:
                raise HostplanError(f"{self._name} did not start. Use the built-in generator.")
            if line.startswith(ENDED):
                self.status, self.cpu_s = int(line.split()[1]), float(line.split()[2])
                return
            yield line
        raise HostplanError(f"{self._name} did not finish in time. Check the server.")
