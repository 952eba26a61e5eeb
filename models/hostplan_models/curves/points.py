"""Runs reduced to one point per setup and connection count, with their noise and outliers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from hostplan_models.arrays import Bools, Floats, Ints
from hostplan_models.records import ResourceUse, Run, Setup
from hostplan_models.records.runs import CPU_FULL

_RISING_SLOPE = 0.14
"""Log throughput over log connections: about 10% more for twice the connections."""
_CURVE_SPACING = 100.0
_NO_USE = ResourceUse()
_WHOLLY_FULL = 0.9
_ALLOWANCE_SD = 0.35
"""As a share of its logarithm: threads that share a core, or a lock, may take much of the gain."""


class Bracket(NamedTuple):
    """The points on either side of a query. Past a curve's end, both are its end point."""

    left: Ints
    right: Ints
    share: Floats
    """How far the query lies from the left point to the right, in log connections."""

    def interpolate(self, values: Floats) -> Floats:
        return values[self.left] + self.share * (values[self.right] - values[self.left])


@dataclass(frozen=True)
class CurvePoints:
    """Medians of repeats, sorted by curve and then by connections. Unknown values are NaN."""

    setups: tuple[Setup, ...]
    curve: Ints
    """Each point's index into `setups`."""
    connections: Floats
    throughput: Floats
    repeats: Floats
    scatter: Floats
    """The standard deviation of the repeats' log throughput."""
    avg_ms: Floats
    p95_ms: Floats
    p99_ms: Floats
    held_down: Floats
    """The share of the repeats that something other than the server may have limited."""
    too_short: Floats
    """The share that were too short to show what the server sustains."""
    use: Floats
    """A column for each figure of `ResourceUse`."""
    allowance: Floats
    """What the measured throughput was multiplied by, for the CPU that the generator took."""
    doubt: Floats
    """The standard deviation that an allowance or a ratio adds to the log throughput."""
    borrowed: Floats
    """1 where the point is another host's, scaled by their ratio on another workload."""

    @cached_property
    def first(self) -> Ints:
        """The index of each curve's first point."""
        return np.searchsorted(self.curve, np.arange(len(self.setups)))

    @cached_property
    def last(self) -> Ints:
        return np.searchsorted(self.curve, np.arange(len(self.setups)), "right") - 1

    @cached_property
    def counts(self) -> Ints:
        return self.last - self.first + 1

    @cached_property
    def measured(self) -> Floats:
        """The throughput without its allowance."""
        return self.throughput / self.allowance

    @cached_property
    def x(self) -> Floats:
        return np.log(self.connections)

    @cached_property
    def y(self) -> Floats:
        return np.log(self.throughput)

    @cached_property
    def best(self) -> Ints:
        """The index of each curve's highest point; of equals, the first."""
        return np.lexsort((-self.y, self.curve))[self.first]

    @cached_property
    def top(self) -> Floats:
        """Each curve's highest log throughput."""
        return self.y[self.best]

    @cached_property
    def linear_knee(self) -> Floats:
        """The log connections at which each curve would peak if it rose in proportion."""
        return self.top - self.y[self.first] + self.x[self.first]

    @cached_property
    def starts_rising(self) -> Bools:
        """False for a single point, and for a curve that is saturated from its first."""
        result: Bools = self.top - self.y[self.first] > np.log(1.2)
        return result

    @cached_property
    def ends_rising(self) -> Bools:
        """Whether each curve's last point is clearly above all up to half its connections.

        As it was measured: the allowance for a generator grows as the CPU fills, which is no rise.
        """
        end, y = self.x[self.last], np.log(self.measured)
        earlier = self.bracket(np.arange(len(end)), end[:, None] - np.log(2) + 1e-9).left[:, 0]
        up_to_there = np.arange(len(y)) <= earlier[self.curve]
        gain = y[self.last] - np.maximum.reduceat(np.where(up_to_there, y, -np.inf), self.first)
        return gain > _RISING_SLOPE * np.clip(end - self.x[earlier], 0.5, 1.4)

    @cached_property
    def is_lower_bound(self) -> Bools:
        """Whether each curve's highest point shows the client's limit, or shared its cores."""
        return self.held_down[self.best] >= 0.5

    @cached_property
    def is_from_campaign(self) -> Bools:
        """Only a campaign, which starts its own server, reads the machine's counters."""
        return self.sums(np.isfinite(self.use).sum(axis=1).astype(float)) > 0

    @cached_property
    def is_borrowed(self) -> Bools:
        return self.borrowed[self.first] > 0

    @cached_property
    def is_short(self) -> Bools:
        """Whether all of a curve's runs were too short."""
        result: Bools = self.sums(1 - self.too_short) == 0
        return result

    @cached_property
    def unsteadiness(self) -> Floats:
        """The variance of each curve's log throughput between repeats, where it has any."""
        has_repeats = self.sums((self.repeats > 1).astype(float))
        return self.sums(np.nan_to_num(self.scatter) ** 2) / np.maximum(has_repeats, 1)

    def bracket(self, curves: Ints, x: Floats) -> Bracket:
        """`x` has one row of log connections for each of `curves`."""
        keys = self.curve * _CURVE_SPACING + self.x
        wanted = curves[:, None] * _CURVE_SPACING + x
        bounds = self.first[curves, None], self.last[curves, None]
        left = np.clip(np.searchsorted(keys, wanted + 1e-9) - 1, *bounds)
        right = np.clip(np.searchsorted(keys, wanted - 1e-9), *bounds)
        span = np.where(right > left, self.x[right] - self.x[left], np.inf)
        return Bracket(left, right, (x - self.x[left]) / span)

    def only(self, kept: Bools) -> "CurvePoints":
        """Some of the points. A curve that loses all of them is gone."""
        curves, curve = np.unique(self.curve[kept], return_inverse=True)
        names = {field.name for field in fields(self)} - {"setups", "curve"}
        values = {name: getattr(self, name)[kept] for name in names}
        return CurvePoints(tuple(self.setups[i] for i in curves), curve, **values)

    def of_curves(self, kept: Bools) -> "CurvePoints":
        return self.only(kept[self.curve])

    def of(self, curve: int) -> slice:
        return slice(self.first[curve], self.last[curve] + 1)

    def sums(self, values: Floats) -> Floats:
        """Per curve, the sum of a value over its points."""
        return np.add.reduceat(values, self.first, axis=0)


def gather_points(runs: Iterable[Run]) -> CurvePoints:
    """The points of runs that all have a throughput."""
    runs = _without_superseded(list(runs))
    setups = tuple(sorted({run.setup for run in runs}))
    index = {setup: i for i, setup in enumerate(setups)}
    figures = attrgetter("connections", "throughput", "avg_ms", "p95_ms", "p99_ms")
    table = np.array(
        [(index[run.setup], *figures(run), run.is_lower_bound, run.is_short) for run in runs],
        dtype=float,
    )
    order = np.lexsort(table.T[::-1])
    table = table[order]
    is_new = np.r_[True, (np.diff(table[:, :2], axis=0) != 0).any(axis=1)]
    starts, point = np.flatnonzero(is_new), np.cumsum(is_new) - 1
    repeats = np.bincount(point).astype(float)
    level = np.log(table[:, 2])
    deviation = level - (np.bincount(point, level) / repeats)[point]
    variance = np.bincount(point, deviation**2) / np.where(repeats > 1, repeats - 1, np.nan)
    throughput, *latencies = (_medians(column, point, starts) for column in table.T[2:6])
    shares = (np.bincount(point, column) / repeats for column in table.T[6:])
    curve, connections = table[starts, 0].astype(np.intp), table[starts, 1]
    use = np.full((len(starts), len(_NO_USE)), np.nan)
    if any(run.use for run in runs):
        each = np.array([run.use or _NO_USE for run in runs], dtype=float)[order]
        use = np.column_stack([_means(column, point) for column in each.T])
    held_down, too_short = shares
    allowance = np.where(held_down < 0.5, _allowance(use, curve, throughput / connections), 1)
    avg_ms, p95_ms, p99_ms = latencies
    return CurvePoints(
        setups=setups,
        curve=curve,
        connections=connections,
        throughput=throughput * allowance,
        repeats=repeats,
        scatter=np.sqrt(variance),
        avg_ms=avg_ms,
        p95_ms=p95_ms,
        p99_ms=p99_ms,
        held_down=held_down,
        too_short=too_short,
        use=use,
        allowance=allowance,
        doubt=_ALLOWANCE_SD * np.log(allowance),
        borrowed=np.zeros(len(starts)),
    )


def joined(parts: Sequence[CurvePoints]) -> CurvePoints:
    """Of parts that share no setup."""
    setups = tuple(sorted(setup for part in parts for setup in part.setups))
    index = {setup: i for i, setup in enumerate(setups)}
    curve = np.concatenate([np.array([index[s] for s in p.setups])[p.curve] for p in parts])
    order = np.argsort(curve, kind="stable")
    names = {field.name for field in fields(CurvePoints)} - {"setups", "curve"}
    values = {name: np.concatenate([getattr(p, name) for p in parts])[order] for name in names}
    return CurvePoints(setups, curve[order], **values)


def _without_superseded(runs: list[Run]) -> list[Run]:
    """A lower bound says nothing more once its point has been measured freely, and as long."""
    if not any(run.flags or run.use for run in runs):
        return runs
    free = {(r.setup, r.connections) for r in runs if not (r.is_lower_bound or r.is_short)}
    return [r for r in runs if not (r.is_lower_bound and (r.setup, r.connections) in free)]


def _allowance(use: Floats, curve: Ints, per_connection: Floats) -> Floats:
    """Where the CPU was full, the server is given the generator's share of it."""
    cpu, generator = np.nan_to_num(use[:, :2]).T
    gain = np.divide(cpu, cpu - generator, out=np.ones_like(cpu), where=cpu > generator)
    fullness = np.clip((cpu - CPU_FULL) / (_WHOLLY_FULL - CPU_FULL), 0, 1)
    # However free the CPU, no connection goes faster than it did at the lightest load.
    fastest = np.zeros(curve[-1] + 1)
    np.maximum.at(fastest, curve, per_connection)
    allowance: Floats = np.minimum(gain**fullness, fastest[curve] / per_connection)
    return allowance


def _means(values: Floats, group: Ints) -> Floats:
    known = np.bincount(group, ~np.isnan(values))
    means: Floats = np.bincount(group, np.nan_to_num(values)) / np.where(known, known, np.nan)
    return means


def _medians(values: Floats, group: Ints, starts: Ints) -> Floats:
    """The median of each group's positive values."""
    values = np.where(values > 0, values, np.nan)
    ordered = values[np.lexsort((values, group))]
    known = np.maximum(np.bincount(group[~np.isnan(values)], minlength=len(starts)), 1)
    medians: Floats = (ordered[starts + (known - 1) // 2] + ordered[starts + known // 2]) / 2
    return medians


_USUAL = 0.03
_USUAL_WEIGHT = 3.0
_LEAST = 0.015
_LONE_RUN = 0.15
_SHAPE_PARAMETERS = 4


def curve_noise(points: CurvePoints, misfit: Floats) -> Floats:
    """Each curve's standard deviation of log throughput from run to run.

    Repeats show it. Without them, the points' misfit to their curve stands in. A curve with
    little of either leans on the workload's, and gets a margin for being a possible fluke.
    """
    repeats = points.sums(points.repeats - 1)
    scatter = points.sums(np.nan_to_num(points.scatter) ** 2 * (points.repeats - 1))
    spare = np.where(repeats > 0, 0, np.maximum(points.counts - _SHAPE_PARAMETERS, 0))
    evidence = repeats + spare
    squares = scatter + np.where(spare > 0, points.sums(misfit**2), 0)
    pooled = (squares.sum() + _USUAL_WEIGHT * _USUAL**2) / (evidence.sum() + _USUAL_WEIGHT)
    own = (squares + _USUAL_WEIGHT * pooled) / (evidence + _USUAL_WEIGHT)
    # Both the measured median and the next run are noisy.
    both = np.maximum(own, _LEAST**2) * (1 + points.sums(1 / points.repeats) / points.counts)
    noise: Floats = np.sqrt(both + (_LONE_RUN / points.sums(points.repeats)) ** 2)
    return noise


_CLEARLY_OFF = np.log(1.25)
_FLAT = np.log(1.1)
_FEWEST_POINTS = 5
_TRUSTED_REPEATS = 3


def find_outliers(points: CurvePoints) -> Bools:
    """At most one point a curve: one that no curve which rises once and falls once can pass.

    That is a dip below both neighbours, or a spike that the step before does not lead to. A fall
    at the end is kept, because a collapse looks just like that.
    """
    x, y, index = points.x, points.y, np.arange(len(points.y))
    first, last = points.first[points.curve], points.last[points.curve]
    earlier, before, after = (np.clip(index + by, first, last) for by in (-2, -1, 1))
    is_last = index == last
    dip = np.minimum(y[before], y[after]) - y
    # Nothing rises much faster than over the step before, or than in proportion.
    span = x[before] - x[earlier]
    slope = np.where(
        span > 0, np.clip((y[before] - y[earlier]) / np.where(span > 0, span, 1), 0, 1), 1
    )
    excess = y - y[before] - slope * (x - x[before])
    spike = np.where(is_last, excess * (slope < _FLAT), np.minimum(excess, y - y[after]))
    # A point that only returns to the level before a dip is no spike.
    offence = np.maximum(dip, np.minimum(spike, y - y[earlier]))
    offence[(points.repeats >= _TRUSTED_REPEATS) | (last - first + 1 < _FEWEST_POINTS)] = 0
    worst = np.lexsort((offence, points.curve))[points.last]
    outliers = np.zeros(len(y), dtype=bool)
    outliers[worst] = offence[worst] > _CLEARLY_OFF
    return outliers
