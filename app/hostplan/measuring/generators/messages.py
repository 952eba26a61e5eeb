"""What a worker and its parent tell each other, pickled on the worker's standard streams.

The parent sends a `Job`; the worker connects and answers `READY`; the parent sends `GO`; the
worker answers with one `Slice` after another. It may send a `HostplanError` at any time. The end
of its input stops it, so Cancel and the parent's death are the same event.
"""

import math
import pickle
from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from hostplan.measuring.servers.address import Address
from hostplan.tools.step import Histogram, StepResult, Tick
from hostplan.tools.transactions import Script

READY, GO = "ready", "go"
SLICES_PER_SECOND = 5
WORKER_ARGUMENT = "--load-worker"
# How long a worker that was told to stop may try to reach the server.
HANG_UP_S = 3.0


class Job(NamedTuple):
    address: Address
    script: Script
    connections: int
    slices: tuple[float, ...]
    """The length of each, in seconds."""


@dataclass
class Slice:
    """A short stretch of load. A transaction belongs to the slice in which it ends."""

    latencies: Histogram = field(default_factory=Histogram)
    errors: int = 0
    first_error: str = ""
    waiting_s: float = 0.0
    cpu_s: float = 0.0

    def merge(self, other: "Slice") -> None:
        self.latencies.merge(other.latencies)
        self.errors += other.errors
        self.first_error = self.first_error or other.first_error
        self.waiting_s = max(self.waiting_s, other.waiting_s)
        self.cpu_s += other.cpu_s


def sliced(seconds: float) -> tuple[float, ...]:
    count = round(seconds * SLICES_PER_SECOND, 6)
    return tuple(min(1, count - index) / SLICES_PER_SECOND for index in range(math.ceil(count)))


def post(stream: IO[bytes], message: object) -> None:
    pickle.dump(message, stream)
    stream.flush()


# A worker is one thread. Near a full core, replies queue for it and it sets the pace.
CLIENT_BOUND_CPU = 0.8


class StepTally:
    def __init__(self, workers: Iterable[Hashable], warm_up: float, seconds: float) -> None:
        self._seconds = seconds
        self._warm_up_slices = len(sliced(warm_up))
        self._lengths = sliced(warm_up) + sliced(seconds)
        self._ticks = 0
        self._pending: dict[Hashable, deque[Slice]] = {worker: deque() for worker in workers}
        self._cpu_s = dict.fromkeys(self._pending, 0.0)
        self._measured = Slice()
        self._counts: list[int] = []

    @property
    def is_complete(self) -> bool:
        return self._ticks == len(self._lengths)

    def has_all_of(self, worker: Hashable) -> bool:
        return self._ticks + len(self._pending[worker]) == len(self._lengths)

    def add(self, worker: Hashable, piece: Slice) -> Tick | None:
        """A tick, once every worker has reported its slice."""
        self._pending[worker].append(piece)
        if not all(self._pending.values()):
            return None
        is_warm_up = self._ticks < self._warm_up_slices
        whole = Slice()
        for each, slices in self._pending.items():
            self._cpu_s[each] += 0 if is_warm_up else slices[0].cpu_s
            whole.merge(slices.popleft())
        if not is_warm_up:
            self._measured.merge(whole)
            self._counts.append(whole.latencies.count)
        self._ticks += 1
        return Tick(
            seconds=self._lengths[self._ticks - 1],
            transactions=whole.latencies.count,
            errors=whole.errors,
            first_error=whole.first_error,
            p95_ms=whole.latencies.percentile_ms(95),
            latencies=whole.latencies,
            waiting_ms=1000 * whole.waiting_s,
            is_warm_up=is_warm_up,
        )

    def result(self, connections: int) -> StepResult:
        latencies = self._measured.latencies
        cpu = max(self._cpu_s.values()) / self._seconds
        return StepResult(
            connections=connections,
            seconds=self._seconds,
            transactions=latencies.count,
            errors=self._measured.errors,
            first_error=self._measured.first_error,
            average_ms=latencies.average_ms(),
            p95_ms=latencies.percentile_ms(95),
            p99_ms=latencies.percentile_ms(99),
            client_cpu=cpu,
            is_client_bound=cpu >= CLIENT_BOUND_CPU,
            rates=tuple(
                sum(self._counts[second * SLICES_PER_SECOND : (second + 1) * SLICES_PER_SECOND])
                for second in range(int(self._seconds))
            ),
        )
