"""The built-in `LoadGenerator`. Each step has worker processes of its own."""

import math
import os
import pickle
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic

from hostplan.errors import HostplanError
from hostplan.measuring.generators.messages import (
    GO,
    HANG_UP_S,
    READY,
    WORKER_ARGUMENT,
    Job,
    Slice,
    StepTally,
    post,
    sliced,
)
from hostplan.measuring.generators.processes import start_child
from hostplan.measuring.servers.address import Address
from hostplan.tools.step import TICK_S, OnTick, StepResult, Tick
from hostplan.tools.transactions import Script

Inbox = SimpleQueue[tuple["WorkerProcess", object]]


class WorkerProcess:
    """Puts each message of the worker in the inbox, and `None` when the worker ends."""

    def __init__(self, job: Job, inbox: Inbox) -> None:
        self._process = start_child("generators.worker", WORKER_ARGUMENT)
        assert self._process.stdin and self._process.stdout
        self._orders, self._reports = self._process.stdin, self._process.stdout
        Thread(target=self._relay, args=(job, inbox), daemon=True).start()

    def _relay(self, job: Job, inbox: Inbox) -> None:
        with self._reports, suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
            post(self._orders, job)
            while True:
                inbox.put((self, pickle.load(self._reports)))
        inbox.put((self, None))

    def go(self) -> None:
        with suppress(OSError):
            post(self._orders, GO)

    def stop(self) -> None:
        with suppress(OSError):
            self._orders.close()

    def ends_within(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(max(0, seconds))
        return self._process.returncode is not None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


_MAX_WORKERS = 16
# macOS allows a process 256 open files at first, and Windows selects among 512 sockets.
_CONNECTIONS_PER_WORKER = 200
_CONNECT_S, _EACH_CONNECT_S = 20.0, 1.0
_STOP_S = 0.7


class BuiltIn:
    def __init__(self, address: Address, script: Script) -> None:
        self._address = address
        self._script = script
        self._workers: list[WorkerProcess] = []

    def run_step(
        self, connections: int, warm_up: float, seconds: float, on_tick: OnTick
    ) -> StepResult:
        self.close()
        ticker, inbox = _Ticker(on_tick), Inbox()
        shares = _shares(connections, self._address)
        slices = sliced(warm_up) + sliced(seconds)
        try:
            ticker.tell(Tick())
            for share in shares:
                job = Job(self._address, self._script, share, slices)
                self._workers.append(WorkerProcess(job, inbox))
                ticker.keep_up()
            messages = _messages(inbox, ticker)
            self._start(messages, _CONNECT_S + _EACH_CONNECT_S * max(shares))
            tally = StepTally(self._workers, warm_up, seconds)
            _measure(messages, tally, ticker)
            for worker in self._workers:
                while not worker.ends_within(ticker.seconds_left()):
                    ticker.keep_up()
        finally:
            self._stop(_STOP_S)
        return tally.result(connections)

    def close(self) -> None:
        self._stop(HANG_UP_S)
        while self._workers:
            self._workers.pop().kill()

    def _start(self, messages: "_Messages", patience_s: float) -> None:
        deadline, connecting = monotonic() + patience_s, set(self._workers)
        while connecting:
            if monotonic() > deadline:
                raise HostplanError(
                    f"The server did not accept all connections within {patience_s:.0f} s. "
                    "Check that it is running, or test with fewer."
                )
            if news := next(messages):
                if news[1] != READY:
                    raise _worker_died()
                connecting.remove(news[0])
        for worker in self._workers:
            worker.go()

    def _stop(self, patience_s: float) -> None:
        for worker in self._workers:
            worker.stop()
        end = monotonic() + patience_s
        self._workers = [each for each in self._workers if not each.ends_within(end - monotonic())]


class _Ticker:
    """Fills any silence with empty ticks."""

    def __init__(self, on_tick: OnTick) -> None:
        self._on_tick = on_tick
        self._last = Tick()
        self._due = 0.0

    def tell(self, tick: Tick) -> None:
        self._last, self._due = tick, monotonic() + 0.9 * TICK_S
        self._on_tick(tick)

    def seconds_left(self) -> float:
        return max(0.0, self._due - monotonic())

    def keep_up(self) -> None:
        if not self.seconds_left():
            self.tell(Tick(waiting_ms=self._last.waiting_ms, is_warm_up=self._last.is_warm_up))


_Messages = Iterator[tuple[WorkerProcess, object] | None]


def _messages(inbox: Inbox, ticker: _Ticker) -> _Messages:
    """Endless, with `None` for each tick's worth of silence. Raises what a worker reports."""
    while True:
        ticker.keep_up()
        try:
            worker, message = inbox.get(timeout=ticker.seconds_left())
        except Empty:
            yield None
            continue
        if isinstance(message, HostplanError):
            raise message
        yield worker, message


def _measure(messages: _Messages, tally: StepTally, ticker: _Ticker) -> None:
    for worker, message in filter(None, messages):
        if isinstance(message, Slice):
            if tick := tally.add(worker, message):
                ticker.tell(tick)
        elif not tally.has_all_of(worker):
            raise _worker_died()
        if tally.is_complete:
            return


def _worker_died() -> HostplanError:
    return HostplanError(
        "A process of the load generator ended early. Check this computer's free memory."
    )


def _shares(connections: int, address: Address) -> list[int]:
    """The connections of each worker. A core is left for the window and the system."""
    # On two cores, a lone worker sends PostgreSQL clearly less than two do, and MySQL more.
    least = 2 if address.family == "postgresql" else 1
    cores = min(_MAX_WORKERS, max((os.cpu_count() or 1) - 1, least))
    workers = max(min(connections, cores), math.ceil(connections / _CONNECTIONS_PER_WORKER))
    return [len(range(first, connections, workers)) for first in range(workers)]
