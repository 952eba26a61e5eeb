"""One step of a sweep, as every load generator runs and reports it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

# Each bucket is 1% wider than the last, so its middle is within 0.5% of all that it holds.
_GROWTH = math.log(1.01)
_SHORTEST_S = 1e-7


class Histogram:
    def __init__(self, seconds: Iterable[float] = ()) -> None:
        latencies = list(seconds)
        self.count = len(latencies)
        self._total_s = sum(latencies)
        self._buckets = Counter(
            round(math.log(latency + _SHORTEST_S) / _GROWTH) for latency in latencies
        )

    def add(self, seconds: float, count: int) -> None:
        self.count += count
        self._total_s += seconds * count
        self._buckets[round(math.log(seconds + _SHORTEST_S) / _GROWTH)] += count

    def merge(self, other: "Histogram") -> None:
        self.count += other.count
        self._total_s += other._total_s
        self._buckets.update(other._buckets)

    def average_ms(self) -> float | None:
        return 1000 * self._total_s / self.count if self.count else None

    def percentile_ms(self, percent: float) -> float | None:
        seen = 0
        for bucket, count in sorted(self._buckets.items()):
            seen += count
            if 100 * seen >= percent * self.count:
                return 1000 * math.exp(bucket * _GROWTH)
        return None


TICK_S = 0.25
REPORTS_EVERY_S = 1.0
"""Of sysbench and pgbench."""


@dataclass(frozen=True, kw_only=True)
class Tick:
    """What happened since the last tick."""

    seconds: float = 0.0
    """Of load that the tick covers: 0 while connecting, or when there is no news."""
    transactions: int = 0
    """Completed without an error."""
    errors: int = 0
    first_error: str = ""
    p95_ms: float | None = None
    latencies: Histogram | None = None
    """Behind `p95_ms`, from a generator that has them: merge these to cover a longer time."""
    waiting_ms: float = 0.0
    """The age of the oldest unfinished transaction, which shows a server that hangs."""
    is_warm_up: bool = True


@dataclass(frozen=True, kw_only=True)
class StepResult:
    """The measured part of a step. Failed transactions are in neither throughput nor latency."""

    connections: int
    seconds: float
    transactions: int
    errors: int
    first_error: str
    average_ms: float | None
    p95_ms: float | None
    p99_ms: float | None
    client_cpu: float | None = None
    """The share of a core that the busiest part of the generator used."""
    is_client_bound: bool = False
    rates: tuple[float, ...]
    """The throughput in each whole second."""
    latencies: Histogram | None = None
    """Behind the percentiles, from a generator whose results may be added to another's."""

    @property
    def throughput(self) -> float:
        return self.transactions / self.seconds

    @property
    def error_share(self) -> float:
        return self.errors / max(1, self.transactions + self.errors)


OnTick = Callable[[Tick], None]


class LoadGenerator(Protocol):
    def run_step(
        self, connections: int, warm_up: float, seconds: float, on_tick: OnTick
    ) -> StepResult:
        """Connect, send load for `warm_up + seconds`, and disconnect.

        `on_tick` is called on this thread at least every `TICK_S` from the start, also while
        connecting and while the server hangs. An exception from it stops all load, and is then
        raised from here. Raises `ServerLost`, or `HostplanError` when it cannot connect.
        """

    def close(self) -> None:
        """End every process that the generator started."""
