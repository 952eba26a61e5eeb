"""How far a measurement can be trusted: the same rules for every tool."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from hostplan.reading.results import Reading
from hostplan_models.records.runs import SHORTEST_S

ABORTED = "aborted"
CUT_OFF = "cut off"
FAILED = "failed"
INTERVALS_ONLY = "intervals only"
RATE_LIMITED = "rate-limited"
ERRORS = "errors"
SHORT = "short"
UNSTEADY = "unsteady"

_UNUSABLE = {ABORTED, CUT_OFF, FAILED, RATE_LIMITED, ERRORS}
_MOST_ERRORS = 0.05
_FEWEST_INTERVALS = 5
_MOST_VARIATION = 0.2


def judged(
    reading: Reading,
    flags: Iterable[str] | Mapping[str, bool] = (),
    *,
    error_share: float = 0.0,
    interval_rates: Sequence[float] = (),
) -> Reading:
    """The reading with its flags and `usable` set, and with a zero throughput as a failure."""
    found = [flag for flag in flags if not isinstance(flags, Mapping) or flags[flag]]
    if not reading.throughput and ABORTED not in found:
        found.append(FAILED)
    if error_share > _MOST_ERRORS:
        found.append(ERRORS)
    if reading.duration_s is not None and reading.duration_s < SHORTEST_S:
        found.append(SHORT)
    if _is_unsteady(interval_rates):
        found.append(UNSTEADY)
    return reading._replace(
        throughput=reading.throughput or None,
        flags=tuple(found),
        usable=_UNUSABLE.isdisjoint(found),
    )


def _is_unsteady(rates: Sequence[float]) -> bool:
    """By the coefficient of variation, without the first interval, in which clients connect."""
    rates = rates[1:]
    if len(rates) < _FEWEST_INTERVALS:
        return False
    mean = math.fsum(rates) / len(rates)
    deviation = math.dist(rates, [mean] * len(rates)) / math.sqrt(len(rates) - 1)
    return deviation > _MOST_VARIATION * mean


# Later than any run lasts: the line gives the time of day instead.
_EPOCH_S = 1e9


class Interval(NamedTuple):
    start: int
    end: int
    """Its place in the text."""
    time_s: float
    rate: float
    connections: int | None = None
    failures: float = 0.0
    """Per second, as `rate` is."""


def separate_runs(intervals: Sequence[Interval]) -> Iterator[slice]:
    """A run ends where the clock goes back, or a different number of connections does work."""
    first = 0
    for index, (before, after) in enumerate(pairwise(intervals), 1):
        changed = after.connections != before.connections and after.rate and before.rate
        if after.time_s <= before.time_s or changed:
            yield slice(first, index)
            first = index
    if intervals:
        yield slice(first, len(intervals))


def step_s(times: Iterable[float]) -> float | None:
    """The length of one interval. Lines may have been left out between those that are shown."""
    ordered = list(times)
    if ordered and 0 < ordered[0] < _EPOCH_S and len(ordered) > 1:
        ordered.insert(0, 0.0)
    steps = sorted(after - before for before, after in pairwise(ordered) if after > before)
    return steps[(len(steps) - 1) // 2] if steps else None


def from_intervals(
    reading: Reading, text: str, intervals: Sequence[Interval], flags: Iterable[str]
) -> Reading:
    """The mean rate, flagged. The percentiles of intervals do not give that of the run."""
    found = [INTERVALS_ONLY, *flags]
    stopped = not intervals[-1].rate or _ends_in_mid_line(text, intervals[-1])
    if stopped and CUT_OFF not in found and ABORTED not in found:
        found.append(CUT_OFF)
    rates = [interval.rate for interval in intervals]
    rate, failures = fmean(rates), fmean(interval.failures for interval in intervals)
    step = step_s(interval.time_s for interval in intervals)
    if step is None:
        found.append(SHORT)
    measured = reading._replace(
        throughput=None if ABORTED in found else round(rate, 4),
        duration_s=step and round(step * len(intervals), 1),
    )
    share = failures / (rate + failures) if failures else 0.0
    return judged(measured, found, error_share=share, interval_rates=rates)


def _ends_in_mid_line(text: str, last: Interval) -> bool:
    """Whether the text stops in a line that starts like the one before it, but has fewer words."""
    final = text.rfind("\n") + 1
    if not 0 < final <= last.end + 1 or final == len(text):
        return False
    before, line = text[text.rfind("\n", 0, final - 1) + 1 : final], text[final:]
    words = [len(each.replace("[ ", "[").replace(",", " ").split()) for each in (line, before)]
    return line[0] == before[0] and words[0] < words[1]
