"""Stepping through the connection counts, and knowing when to stop."""

from collections.abc import Callable, Iterator, Sequence
from time import monotonic

from hostplan.errors import HostplanError, Progress
from hostplan.measuring.request import Request, Sample
from hostplan.phrases import count, number, percent
from hostplan.tools.step import Histogram, LoadGenerator, StepResult, Tick

_SAMPLE_S = 0.95
_FEWEST_ERRORS = 10
_MOST_ERRORS_OF_STEP = 0.05
# A second holds fewer transactions than a step, so its share of errors varies more.
_MOST_ERRORS_OF_SAMPLE = 0.2
FEWEST_STEPS = 4
REAL_GAIN = 1.1


class Stopped(HostplanError):
    """Going on would harm the server, or measure nothing."""


def sweep(
    generator: LoadGenerator,
    request: Request,
    counts: Sequence[int],
    on_sample: Callable[[Sample], None],
    progress: Progress,
    on_silence: Callable[[], None],
) -> Iterator[StepResult]:
    """Each finished step. Raises `Stopped`, `Cancelled` and the generator's failures.

    `on_silence` can reject a step at whose end nothing was answered, by raising.
    """
    monitor = _Monitor(request, counts, on_sample, progress)
    throughputs: list[float] = []
    for index, connections in enumerate(counts):
        monitor.begin(index)
        step = generator.run_step(connections, request.warm_up, request.seconds, monitor.tick)
        monitor.show()
        if monitor.is_silent:
            on_silence()
        yield step
        if step.error_share > _MOST_ERRORS_OF_STEP:
            raise _errors(connections, step.error_share, step.first_error)
        _check_latency(connections, step.p95_ms, request)
        throughputs.append(step.throughput)
        if not request.connections and is_past_knee(throughputs):
            return


def is_past_knee(throughputs: Sequence[float]) -> bool:
    """The last two doublings brought next to nothing. One alone could be noise."""
    if len(throughputs) < FEWEST_STEPS:
        return False
    return max(throughputs[-2:]) < REAL_GAIN * max(throughputs[:-2])


class _Monitor:
    """Gathers ticks into samples of about a second, and judges each."""

    def __init__(
        self,
        request: Request,
        counts: Sequence[int],
        on_sample: Callable[[Sample], None],
        progress: Progress,
    ) -> None:
        self._request, self._counts = request, counts
        self._on_sample, self._progress = on_sample, progress
        self._started = monotonic()
        self._index, self._load_s = 0, 0.0
        self._ticks: list[Tick] = []
        self.is_silent = False

    @property
    def _connections(self) -> int:
        return self._counts[self._index]

    def begin(self, index: int) -> None:
        self._index, self._load_s = index, 0.0
        self._report("Connecting")

    def tick(self, tick: Tick) -> None:
        self._load_s += tick.seconds
        self._report("Warming up" if tick.is_warm_up else "Measuring")
        ceiling = self._request.latency_ceiling_ms
        if tick.seconds:
            self.is_silent = not tick.transactions
            if self._ticks and self._ticks[0].is_warm_up != tick.is_warm_up:
                self.show()
            self._ticks.append(tick)
        if not tick.transactions and tick.waiting_ms > ceiling:
            raise Stopped(
                f"The test stopped at {count(self._connections, 'connection')}: the server gave no "
                f"answer within the latency ceiling of {number(ceiling)} ms."
            )
        if sum(each.seconds for each in self._ticks) >= _SAMPLE_S:
            self._judge()

    def show(self) -> None:
        ticks, self._ticks = self._ticks, []
        if ticks:
            rate = sum(each.transactions for each in ticks) / sum(each.seconds for each in ticks)
            elapsed = monotonic() - self._started
            self._on_sample(
                Sample(elapsed, self._connections, rate, _p95_ms(ticks), ticks[0].is_warm_up)
            )

    def _judge(self) -> None:
        ticks = self._ticks
        self.show()
        errors, done = sum(t.errors for t in ticks), sum(t.transactions for t in ticks)
        if errors >= _FEWEST_ERRORS and errors > _MOST_ERRORS_OF_SAMPLE * (errors + done):
            first = next((each.first_error for each in ticks if each.first_error), "")
            raise _errors(self._connections, errors / (errors + done), first)
        _check_latency(self._connections, _p95_ms(ticks), self._request)

    def _report(self, activity: str) -> None:
        of_step = min(1.0, self._load_s / (self._request.warm_up + self._request.seconds))
        share = (self._index + of_step) / len(self._counts)
        self._progress(f"{activity}: {count(self._connections, 'connection')}", share)


def _p95_ms(ticks: Sequence[Tick]) -> float | None:
    """A generator without histograms ticks once a sample."""
    merged = Histogram()
    for tick in ticks:
        merged.merge(tick.latencies or Histogram())
    return merged.percentile_ms(95) if merged.count else ticks[-1].p95_ms


def _check_latency(connections: int, p95_ms: float | None, request: Request) -> None:
    if p95_ms and p95_ms > request.latency_ceiling_ms:
        raise Stopped(
            f"The test stopped at {count(connections, 'connection')}: p95 was {number(p95_ms)} ms, "
            f"above the latency ceiling of {number(request.latency_ceiling_ms)} ms."
        )


def _errors(connections: int, share: float, first: str) -> Stopped:
    return Stopped(
        f"The test stopped at {count(connections, 'connection')}: {percent(share)} of the "
        "transactions failed." + (f" The first error: {first.rstrip('.')}." if first else "")
    )
