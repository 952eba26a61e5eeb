"""Charts of what was measured: curves, a change's effect, a running test and a CPU history."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Protocol

import numpy as np

from hostplan.charts import scales
from hostplan.charts.description import (
    MUTED,
    Axis,
    Band,
    Chart,
    Layer,
    Points,
    Polyline,
    ReferenceLine,
)
from hostplan.phrases import count, number, rate, rate_unit
from hostplan_models.arrays import Floats
from hostplan_models.forecast import Forecast, summarise
from hostplan_models.history import LoadHistory, LoadSummary
from hostplan_models.records import Run, Setup
from hostplan_models.transfer.effects import Effect

LATENCIES = {"p95": "p95_ms", "p99": "p99_ms", "Mean": "avg_ms"}


def setup_names(setups: Sequence[Setup]) -> list[str]:
    """Names that leave out what all the setups share."""
    parts = [
        (s.host, f"{s.engine} {s.engine_version}".strip(), *map("=".join, s.tuning)) for s in setups
    ]
    shared = set.intersection(*map(set, parts)) if parts else set()
    return [", ".join(p for p in own if p and p not in shared) or own[0] for own in parts]


def _allowed_rate(value: float, measured: float, unit: str) -> str:
    if value <= measured:
        return rate(value, unit)
    return f"≈ {rate(value, unit)}; {rate(measured, unit)} beside the load generator"


def throughput_chart(forecast: Forecast) -> Chart:
    """A point's key is the number of its setup in the forecast."""
    model, curves = forecast.model, forecast.sweep
    points, unit = model.all_points, model.setups[0].unit
    layers: list[Layer] = []
    for i, (row, name) in enumerate(zip(forecast.rows, setup_names(forecast.setups), strict=True)):
        x, estimated = curves.connections[i], bool(row < 0 or points.is_borrowed[row])
        layers += [
            Band("", x, curves.low[i], curves.high[i], i),
            Polyline(name + " (estimate)" * estimated, x, curves.throughput[i], i, estimated),
        ]
        if not estimated:
            own = points.of(row)
            x, y = points.connections[own], points.throughput[own]
            tips = [
                f"{name}\n{count(n, 'connection')}\n{_allowed_rate(value, measured, unit)}"
                for n, value, measured in zip(x, y, points.measured[own], strict=True)
            ]
            labels = ["set aside" * bool(bad) for bad in model.is_outlier[own]]
            layers.append(Points("", x, y, i, labels=labels, tips=tips, keys=[str(i)] * len(x)))
    if len(forecast.setups) == 1 and forecast.rows[0] >= 0:
        [summary] = summarise(model, forecast.setups)
        if summary.knee_connections:
            layers.append(
                ReferenceLine(f"Knee: {summary.knee_connections:,}", "x", summary.knee_connections)
            )
        peak = f"Peak: {'at least ' * summary.at_least}{rate(summary.peak, unit)}"
        layers.append(ReferenceLine(peak, "y", summary.peak))
    return Chart(
        "Throughput against connections",
        Axis("Connections", log=True, whole=True),
        Axis(f"Throughput ({rate_unit(unit)})", from_zero=True),
        layers,
        "Choose a setup to see its curve.",
    )


def latency_chart(forecast: Forecast, figure: str = "p95") -> Chart:
    """`figure` is one of `LATENCIES`."""
    model, curves = forecast.model, forecast.sweep
    points, unit = model.points, model.setups[0].unit
    measured, fitted = getattr(points, LATENCIES[figure]), getattr(curves, LATENCIES[figure])
    layers: list[Layer] = []
    for i, (row, name) in enumerate(zip(forecast.rows, setup_names(forecast.setups), strict=True)):
        own = points.of(row) if row >= 0 and not points.is_borrowed[row] else slice(0)
        x, y = points.throughput[own], measured[own]
        estimated = not (y > 0).any()
        tips = [
            f"{name}\n{count(n, 'connection')}\n{rate(value, unit)}\n{number(ms)} ms"
            for n, value, ms in zip(points.connections[own], x, y, strict=True)
        ]
        layers += [
            Polyline(
                name + " (estimate)" * estimated, curves.throughput[i], fitted[i], i, estimated
            ),
            Points("", x, y, i, tips=tips, keys=[str(i)] * len(x)),
        ]
    return Chart(
        "Latency against throughput",
        Axis(f"Throughput ({rate_unit(unit)})", from_zero=True),
        Axis(f"{figure} latency (ms)", log=True),
        layers,
        f"{figure} latency was never measured for this workload.",
    )


def effect_chart(named: Sequence[tuple[str, Effect]]) -> Chart:
    """The band is the first effect's noise: a point inside it cannot be told from no change.

    That effect's points have their connections as keys.
    """
    layers: list[Layer] = [ReferenceLine("No change", "y", 0)]
    for colour, (name, effect) in enumerate(named):
        unit, steps = effect.before.unit, effect.steps
        x = np.array([step.connections for step in steps], dtype=float)
        ratio, low, high = np.array([(s.ratio, s.low, s.high) for s in steps], dtype=float).T
        if colour == 0:
            layers.insert(0, _noise_band(x, high / ratio))
        tips = [
            f"{name}\n{count(s.connections, 'connection')}\n"
            f"{rate(s.throughput_before, unit)} → {rate(s.throughput_after, unit)}\n{s.verdict}"
            for s in steps
        ]
        estimated = effect.is_estimate
        y, low, high = (100 * (values - 1) for values in (ratio, low, high))
        keys = [str(step.connections) for step in steps] if colour == 0 else []
        layers += [
            Polyline(name, x, y, colour, dashed=estimated),
            Points("", x, y, colour, hollow=estimated, low=low, high=high, tips=tips, keys=keys),
        ]
    has_ranges = any(step.low for _, effect in named for step in effect.steps)
    return Chart(
        "Change in throughput" + ", with 90% ranges" * has_ranges,
        Axis("Connections", log=True, whole=True),
        Axis("Change (%)"),
        layers,
        "Choose a row to see its effect.",
    )


def _noise_band(x: Floats, reach: Floats) -> Band:
    if len(x) == 1:
        x, reach = x * np.array([0.8, 1.25]), reach.repeat(2)
    return Band("Noise", x, 100 * (1 / reach - 1), 100 * (reach - 1), MUTED)


_ELAPSED = Axis("Seconds since the start", from_zero=True)
_WAITING = "The test draws here while it runs."


class LiveSample(Protocol):
    @property
    def elapsed_s(self) -> float: ...
    @property
    def connections(self) -> int: ...
    @property
    def throughput(self) -> float: ...
    @property
    def p95_ms(self) -> float | None: ...
    @property
    def is_warm_up(self) -> bool: ...


def live_throughput(samples: Sequence[LiveSample], unit: str) -> Chart:
    layers = _layers(samples, lambda sample: sample.throughput, rate_unit(unit), 0)
    y = Axis(f"Throughput ({rate_unit(unit)})", from_zero=True)
    return Chart("Throughput", _ELAPSED, y, layers, _WAITING)


def live_curves(runs: Sequence[Run]) -> Chart:
    """The finished steps of sweeps that may still be running, without a fit."""
    setups = list(dict.fromkeys(run.setup for run in runs))
    layers: list[Layer] = []
    for colour, (setup, name) in enumerate(zip(setups, setup_names(setups), strict=True)):
        steps = sorted(
            (run.connections, run.throughput)
            for run in runs
            if run.setup == setup and run.connections and run.throughput and run.usable
        )
        x, y = [n for n, _ in steps], [value for _, value in steps]
        tips = [f"{name}\n{count(n, 'connection')}\n{rate(v, setup.unit)}" for n, v in steps]
        layers += [Polyline(name, x, y, colour), Points("", x, y, colour, tips=tips)]
    return Chart(
        "Throughput against connections",
        Axis("Connections", log=True, whole=True),
        Axis(f"Throughput ({rate_unit(setups[0].unit if setups else 'tps')})", from_zero=True),
        layers,
        "The curve grows here, a point for each step.",
    )


def live_latency(samples: Sequence[LiveSample]) -> Chart:
    layers = _layers(samples, lambda sample: sample.p95_ms or math.nan, "ms", 1)
    return Chart("Latency", _ELAPSED, Axis("p95 latency (ms)", from_zero=True), layers, _WAITING)


def _layers(
    samples: Sequence[LiveSample], value: Callable[[LiveSample], float], unit: str, colour: int
) -> list[Layer]:
    """A line for each step, and over them the samples, with the warm-up in grey."""
    known = [sample for sample in samples if math.isfinite(value(sample))]
    measured = [sample for sample in known if not sample.is_warm_up]
    steps = [list(step) for _, step in groupby(measured, lambda sample: sample.connections)]

    def place(some: Sequence[LiveSample]) -> tuple[list[float], list[float]]:
        return [sample.elapsed_s for sample in some], [value(sample) for sample in some]

    def points(name: str, some: Sequence[LiveSample], colour: int) -> Points:
        tips = [f"{count(s.connections, 'connection')}\n{number(value(s))} {unit}" for s in some]
        return Points(name, *place(some), colour, size="small", tips=tips)

    starts = [step[0] for step in steps]
    labels = [f"{sample.connections:,}" for sample in starts]
    return [
        *(Polyline("", *place(step), colour) for step in steps),
        points("Measured, with its connections", measured, colour),
        points("Warm-up", [sample for sample in known if sample.is_warm_up], MUTED),
        Points("", *place(starts), colour, size="small", labels=labels),
    ]


_TIME = Axis("Time (UTC)", dates=True)
_COLUMNS = 4000
_MOST_GAPS = 150
_GAP = 2.5


def history_chart(history: LoadHistory, summary: LoadSummary) -> Chart:
    times = history.times
    steps = np.diff(times)
    widest = np.argsort(steps, kind="stable")[-_MOST_GAPS:]
    breaks = np.sort(widest[steps[widest] > _GAP * summary.interval]) + 1
    stretches = list(zip(np.split(times, breaks), np.split(history.percent, breaks), strict=True))
    layers: list[Layer] = [
        Polyline("", *_envelope(x, y, summary.span)) for x, y in stretches if x.size > 1
    ]
    if lone := [(x[0], y[0]) for x, y in stretches if x.size == 1]:
        layers.append(Points("", [x for x, _ in lone], [y for _, y in lone], size="small"))
    layers.append(ReferenceLine(f"Peak: {summary.busy:g}%", "y", summary.peak, 1))
    return Chart(history.name, _TIME, Axis("CPU (%)", from_zero=True), layers)


def _envelope(x: scales.Array, y: scales.Array, span: float) -> tuple[scales.Array, scales.Array]:
    """The lowest and highest values of each of the stretch's share of the columns."""
    columns = int(_COLUMNS * (x[-1] - x[0]) / span) + 1
    return scales.thin(x, y, scales.Scale(_TIME, x[0], x[-1] + 1), columns)
