"""Several machines as one `LoadGenerator`: they share a step's connections, and start at once."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Empty, SimpleQueue
from threading import Event
from time import monotonic

from hostplan.errors import Cancelled, HostplanError
from hostplan.measuring.generators.remote_run import Gate
from hostplan.tools.step import (
    REPORTS_EVERY_S,
    TICK_S,
    Histogram,
    LoadGenerator,
    OnTick,
    StepResult,
    Tick,
)


class Together:
    def __init__(self, generators: Sequence[LoadGenerator], gate: Gate) -> None:
        self._generators, self._gate = generators, gate

    def run_step(
        self, connections: int, warm_up: float, seconds: float, on_tick: OnTick
    ) -> StepResult:
        used = self._generators[:connections]
        inbox: SimpleQueue[tuple[int, Tick]] = SimpleQueue()
        stop = Event()

        def run(index: int) -> StepResult:
            def tell(tick: Tick) -> None:
                if stop.is_set():
                    raise Cancelled
                inbox.put((index, tick))

            share = len(range(index, connections, len(used)))
            return used[index].run_step(share, warm_up, seconds, tell)

        self._gate.expect(len(used))
        with ThreadPoolExecutor(len(used)) as pool:
            try:
                steps = [pool.submit(run, index) for index in range(len(used))]
                _relay(inbox, steps, on_tick, most_lag_s=warm_up + REPORTS_EVERY_S)
            finally:
                stop.set()
        return added([step.result() for step in steps])

    def close(self) -> None:
        for generator in self._generators:
            generator.close()


def _relay(
    inbox: SimpleQueue[tuple[int, Tick]],
    steps: Sequence[Future[StepResult]],
    on_tick: OnTick,
    most_lag_s: float,
) -> None:
    """Each second is told once every machine has reported it. The first failure is raised."""
    reports: list[deque[Tick]] = [deque() for _ in steps]
    latest = [Tick() for _ in steps]
    began: dict[int, float] = {}
    while not (all(step.done() for step in steps) and inbox.empty()):
        for step in steps:
            if step.done():
                step.result()
        try:
            index, tick = inbox.get(timeout=TICK_S / 5)
        except Empty:
            pass
        else:
            latest[index] = tick
            if tick.seconds:
                reports[index].append(tick)
            if tick.transactions:
                began.setdefault(index, monotonic())
        if all(reports):
            on_tick(_added_ticks([each.popleft() for each in reports]))
        else:
            waits = (t.waiting_ms for t, step in zip(latest, steps, strict=True) if not step.done())
            on_tick(Tick(waiting_ms=max(waits, default=0), is_warm_up=latest[0].is_warm_up))
        # Rates that were measured at different times would add up to more than the server does.
        if began and (lag := max(began.values()) - min(began.values())) > most_lag_s:
            raise HostplanError(
                f"One machine's load began {lag:.0f} s after another's. Use a longer warm-up."
            )


def _added_ticks(ticks: Sequence[Tick]) -> Tick:
    """A tool reports only a p95 as it runs. That of all machines is at most the highest."""
    seconds = max(tick.seconds for tick in ticks)
    return Tick(
        seconds=seconds,
        transactions=round(seconds * sum(tick.transactions / tick.seconds for tick in ticks)),
        errors=sum(tick.errors for tick in ticks),
        first_error=next((tick.first_error for tick in ticks if tick.first_error), ""),
        p95_ms=max((tick.p95_ms for tick in ticks if tick.p95_ms), default=None),
        is_warm_up=ticks[0].is_warm_up,
    )


def added(steps: Sequence[StepResult]) -> StepResult:
    latencies = Histogram()
    for step in steps:
        latencies.merge(step.latencies or Histogram())
    transactions = sum(step.transactions for step in steps)
    throughput = sum(step.throughput for step in steps)
    total_ms = sum((step.average_ms or 0) * step.transactions for step in steps)
    return StepResult(
        connections=sum(step.connections for step in steps),
        seconds=transactions / throughput if transactions else steps[0].seconds,
        transactions=transactions,
        errors=sum(step.errors for step in steps),
        first_error=next((step.first_error for step in steps if step.first_error), ""),
        average_ms=total_ms / transactions if transactions else None,
        p95_ms=latencies.percentile_ms(95),
        p99_ms=latencies.percentile_ms(99),
        latencies=latencies,
        client_cpu=max((step.client_cpu for step in steps if step.client_cpu), default=None),
        is_client_bound=any(step.is_client_bound for step in steps),
        rates=tuple(map(sum, zip(*(step.rates for step in steps), strict=False))),
    )
