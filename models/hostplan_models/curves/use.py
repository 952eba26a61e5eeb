"""What the machine's own counters say of a curve: its bound, and what its operations need."""

from collections.abc import Sequence

import numpy as np

from hostplan_models.arrays import Floats
from hostplan_models.curves.points import CurvePoints
from hostplan_models.records import ResourceUse


def use_at_peak(points: CurvePoints, curve: int) -> ResourceUse:
    figures = points.use[points.best[curve]].tolist()
    return ResourceUse._make(None if np.isnan(figure) else figure for figure in figures)


def need_at(
    points: CurvePoints, curves: Sequence[int], figure: str, throughput: float
) -> float | None:
    """The median over the curves of one figure of `ResourceUse`, at a throughput.

    Commits share their writes as the load grows, so the cost of an operation is read where the
    curve ran at that throughput, or as near as it came.
    """
    used: Floats = points.use[:, ResourceUse._fields.index(figure)]
    costs = []
    for curve in curves:
        rising = np.arange(points.first[curve], points.best[curve] + 1)
        known = rising[~np.isnan(used[rising])]
        if len(known):
            known = known[np.argsort(points.throughput[known])]
            rates = points.measured[known]
            costs.append(np.interp(throughput, points.throughput[known], used[known] / rates))
    return float(np.median(costs)) * throughput if costs else None
