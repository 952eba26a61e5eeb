"""The effect of one setting, version or host, from pairs of setups that differ in it alone."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from hostplan_models.arrays import Floats
from hostplan_models.curves.points import CurvePoints
from hostplan_models.records import Setup
from hostplan_models.transfer.factors import (
    COVERAGE,
    HOST,
    TUNING,
    VERSION,
    Noise,
    learn_noise,
    matched_groups,
    student,
    value_of,
)

Matching = Literal["measured", "interpolated", "unlike-loads"]

_FEWEST_CONTEXTS = 4


class Verdict(StrEnum):
    FASTER = "faster"
    SLOWER = "slower"
    WITHIN_NOISE = "within noise"
    DEPENDS_ON_LOAD = "depends on load"
    NOISE_UNKNOWN = "noise unknown"


class EffectAtLoad(NamedTuple):
    """An effect at one load. Ratios are after over before, with a 90% range."""

    connections_before: int
    connections_after: int
    throughput_before: float
    throughput_after: float
    ratio: float
    low: float | None
    high: float | None
    verdict: Verdict
    p95_before_ms: float | None
    p95_after_ms: float | None

    @property
    def connections(self) -> int:
        return max(self.connections_before, self.connections_after)

    @property
    def p95_ratio(self) -> float | None:
        before, after = self.p95_before_ms, self.p95_after_ms
        return after / before if before and after else None


@dataclass(frozen=True)
class Effect:
    """One change in one context."""

    factor: str
    before: Setup
    after: Setup
    matching: Matching
    steps: tuple[EffectAtLoad, ...]
    verdict: Verdict
    peak_ratio: float
    """Of the best throughputs that the two setups were measured at, whatever the load."""
    allows_for_generator: bool
    """Whether a throughput is more than was measured, for the CPU that the generator took."""

    @property
    def is_estimate(self) -> bool:
        return self.matching == "interpolated" or self.allows_for_generator

    @property
    def values(self) -> tuple[str, str]:
        return value_of(self.before, self.factor), value_of(self.after, self.factor)

    @property
    def mean_log_ratio(self) -> float:
        return float(np.log([step.ratio for step in self.steps]).mean())


class Agreement(NamedTuple):
    """A change's mean ratio over its contexts, with a 90% range from their scatter."""

    contexts: int
    ratio: float
    low: float
    high: float


class _Side(NamedTuple):
    connections: Floats
    throughput: Floats
    p95_ms: Floats
    variance: Floats
    """As a multiple of one run's."""
    interpolation_sd: Floats
    doubt: Floats


class Effects:
    """The comparisons in one workload. Keep it: it matches setups and learns the noise once."""

    def __init__(self, points: CurvePoints, stated: Noise | None = None) -> None:
        self._points = points
        self._index = {setup: i for i, setup in enumerate(points.setups)}
        self._stated = stated

    @cached_property
    def groups(self) -> dict[str, list[dict[str, Setup]]]:
        return matched_groups(self._points.setups)

    @cached_property
    def noise(self) -> Noise | None:
        return self._stated or learn_noise(self._points, self.groups)

    def changes_from(self, setup: Setup, *, versions: bool = False) -> list[Effect]:
        """The single-setting changes measured against a setup, the best at its peak first."""
        skipped = (HOST, TUNING) if versions else (HOST, TUNING, VERSION)
        effects = [
            self.between(factor, setup, other)
            for factor, groups in self.groups.items()
            if factor not in skipped
            for group in groups
            if setup in group.values()
            for other in group.values()
            if other != setup
        ]
        return sorted(effects, key=lambda effect: -effect.peak_ratio)

    def between(self, factor: str, before: Setup, after: Setup) -> Effect:
        points = self._points
        first, second = (points.of(self._index[setup]) for setup in (before, after))
        matching, *loads = _match(points.connections[first], points.connections[second])
        old, new = self._side(first, loads[0]), self._side(second, loads[1])
        ratio = new.throughput / old.throughput
        margin = self._margin(old, new, COVERAGE)
        # Šidák's correction: among many connection counts, one would stand out by chance.
        strict = self._margin(old, new, COVERAGE ** (1 / len(ratio)))
        verdicts = [_direction(*pair) for pair in zip(np.log(ratio), margin, strict=True)]
        verdict = _verdict(np.log(ratio), margin, strict)
        if matching == "unlike-loads":
            verdict, *verdicts = map(_blame_load, (verdict, *verdicts))
        steps = tuple(
            EffectAtLoad(
                int(old.connections[i]),
                int(new.connections[i]),
                float(old.throughput[i]),
                float(new.throughput[i]),
                float(ratio[i]),
                _known(ratio[i] * np.exp(-margin[i])),
                _known(ratio[i] * np.exp(margin[i])),
                verdicts[i],
                _known(old.p95_ms[i]),
                _known(new.p95_ms[i]),
            )
            for i in range(len(ratio))
        )
        peak_ratio = float(points.throughput[second].max() / points.throughput[first].max())
        allows = any((points.allowance[own] > 1).any() for own in (first, second))
        return Effect(factor, before, after, matching, steps, verdict, peak_ratio, allows)

    def _side(self, own: slice, connections: Floats) -> _Side:
        points = self._points
        x, known = np.log(connections), np.log(points.connections[own])
        throughput, p95_ms = (
            np.where(
                np.isin(connections, points.connections[own]),
                values[np.searchsorted(points.connections[own], connections)],
                np.exp(np.interp(x, known, np.log(values))),
            )
            for values in (points.throughput[own], points.p95_ms[own])
        )
        variances = self.noise.variances(points, own) if self.noise else np.ones_like(known)
        variance = np.interp(x, known, variances)
        bend = interpolation_sd(x, known, np.log(points.throughput[own]))
        doubt = np.interp(x, known, points.doubt[own])
        return _Side(connections, throughput, p95_ms, variance, bend, doubt)

    def _margin(self, old: _Side, new: _Side, coverage: float) -> Floats:
        reach = self.noise.reach(coverage) if self.noise else np.nan
        bend = np.hypot(old.interpolation_sd, new.interpolation_sd)
        # Equal allowances for the generator cancel.
        unmeasured = student(coverage, None) * np.hypot(bend, new.doubt - old.doubt)
        return np.hypot(reach * np.sqrt(old.variance + new.variance), unmeasured)


def interpolation_sd(x: Floats, known: Floats, levels: Floats) -> Floats:
    """The error of reading a sweep off straight lines between its points, all in logarithms.

    It is two thirds of the gap to the corner that the neighbouring slopes would make. A sweep is
    taken to rise in proportion before its first point, and to be flat after its last.
    """
    slopes = np.r_[1, np.diff(levels) / np.diff(known), 0, 0]
    above = np.minimum(np.searchsorted(known, x), len(known) - 1)
    below = np.maximum(above - 1, 0)
    from_left = np.abs(slopes[below] - slopes[above]) * (x - known[below])
    from_right = np.abs(slopes[above + 1] - slopes[above]) * (known[above] - x)
    return np.asarray(np.maximum(np.minimum(from_left, from_right), 0) * 2 / 3)


def agreement(effects: list[Effect]) -> Agreement | None:
    """Evidence where the noise is unknown: many contexts that all move the same way."""
    levels = np.array([e.mean_log_ratio for e in effects if e.matching == "measured"])
    signs = {step.ratio > 1 for effect in effects for step in effect.steps}
    if len(levels) < _FEWEST_CONTEXTS or len(signs) > 1:
        return None
    margin = student(COVERAGE, len(levels) - 1) * levels.std(ddof=1) / np.sqrt(len(levels))
    return Agreement(len(levels), *np.exp(levels.mean() + np.array([0, -margin, margin])).tolist())


def _match(old: Floats, new: Floats) -> tuple[Matching, Floats, Floats]:
    """The connection counts at which to read each of two sweeps."""
    if new[0] > old[-1]:
        return "unlike-loads", np.full_like(new, old[-1]), new
    if old[0] > new[-1]:
        return "unlike-loads", old, np.full_like(old, new[-1])
    shared, either = np.intersect1d(old, new), np.union1d(old, new)
    either = either[(either >= max(old[0], new[0])) & (either <= min(old[-1], new[-1]))]
    if len(shared) >= min(3, len(either)):
        return "measured", shared, shared
    return "interpolated", either, either


def _direction(level: float, margin: float) -> Verdict:
    if np.isnan(margin):
        return Verdict.NOISE_UNKNOWN
    if abs(level) <= margin:
        return Verdict.WITHIN_NOISE
    return Verdict.FASTER if level > 0 else Verdict.SLOWER


def _verdict(levels: Floats, margin: Floats, strict: Floats) -> Verdict:
    clearest = np.argmax(np.abs(levels) / strict)
    verdict = _direction(levels[clearest], strict[clearest])
    if verdict not in (Verdict.FASTER, Verdict.SLOWER):
        # A sweep's points may share their error, so their mean is trusted no more than one is.
        return _direction(levels.mean(), margin.mean())
    gains = levels * np.sign(levels[clearest])
    fades = (gains <= margin) & (gains[clearest] - gains > np.hypot(margin, margin[clearest]))
    return Verdict.DEPENDS_ON_LOAD if fades.any() else verdict


def _blame_load(verdict: Verdict) -> Verdict:
    """At unlike loads, a difference cannot be credited to the change."""
    return Verdict.DEPENDS_ON_LOAD if verdict in (Verdict.FASTER, Verdict.SLOWER) else verdict


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
