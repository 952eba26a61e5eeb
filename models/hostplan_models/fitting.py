"""Fitting a workload: all that is slow, with a result of plain arrays that can be cached.

Some of the user's own points are hidden in turn, to learn how wrong the models are.
"""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from hostplan_models.arrays import Bools, Floats
from hostplan_models.curves.knee import fit_shapes
from hostplan_models.curves.measured import Levels, MeasuredCurves
from hostplan_models.curves.points import CurvePoints, find_outliers
from hostplan_models.curves.table import Z90
from hostplan_models.transfer.hardware import Hardware
from hostplan_models.transfer.process import SharedShape, machines_of
from hostplan_models.transfer.scaling import learn_scaling
from hostplan_models.transfer.training import Training, teaching_points

_GROUPS_TO_HALF_TRUST = 5
_SCALE_LIMITS = (0.6, 5.0)


class Trial(NamedTuple):
    """Hidden points, in log throughput."""

    errors: Floats
    """Measured less predicted."""
    sds: Floats
    """The part of the predicted standard deviation that calibration scales."""
    noise: Floats
    """The part that it does not."""
    groups: int
    """How many independent things were hidden."""


class Check(NamedTuple):
    """One kind of prediction, tried on hidden points."""

    scale: float
    """What its standard deviations are multiplied by."""
    points: float = 0
    error: float = np.nan
    """The mean absolute error, as a share."""
    inside: float = np.nan
    """The share of hidden points inside the calibrated 90% range."""


def relative_errors(errors: Floats) -> Floats:
    return np.abs(np.expm1(-errors))


def calibrate(trial: Trial | None, usual_scale: float) -> Check:
    """The scale at which ranges hold 90% of the trial, pulled to the usual one if that is small."""
    if trial is None or not len(trial.errors):
        return Check(usual_scale)
    needed = np.sqrt(np.maximum((trial.errors / Z90) ** 2 - trial.noise**2, 0)) / trial.sds
    found = np.clip(np.quantile(needed, 0.9, method="higher"), *_SCALE_LIMITS)
    # Evidence that ranges are too narrow is believed sooner than the opposite.
    doubt = _GROUPS_TO_HALF_TRUST if found < usual_scale else 1
    scale = usual_scale * (found / usual_scale) ** (trial.groups / (trial.groups + doubt))
    error = relative_errors(trial.errors).mean()
    return Check(float(scale), len(needed), float(error), float((needed <= scale).mean()))


MODEL_VERSION = 5
"""Cached fits of another version are fitted again."""

CHECKS = ("between", "beyond", "same-family", "other-family")
_USUAL_SCALES = (1.0, 1.0, 1.3, 1.4)
_INNER_FOLDS = 3
_MOST_CURVES_CHECKED = 150
_BLENDS = np.linspace(0, 1, 5)
_USUAL_BLEND = 0.25
_CURVES_TO_HALF_TRUST_A_BLEND = 3


def fit_arrays(all_points: CurvePoints, hardware: Mapping[str, Hardware]) -> dict[str, Floats]:
    """`hardware` holds, by label, the measured hosts from which others may be estimated."""
    outliers = find_outliers(all_points)
    points = all_points.only(~outliers)
    arrays = {"outliers": outliers.astype(float)}
    shared, sds = None, None
    host_trials: list[Trial | None] = [None, None]
    if training := _training(points, hardware):
        sds = training.learn_sds()
        process = training.process(sds)
        shared = SharedShape(process, points.setups, hardware)
        taught = np.isin(np.arange(len(points.setups)), _rows(points, training.points))
        arrays |= {"taught": taught.astype(float), **process.arrays()}
        host_trials = _hide_hosts(training, sds)
    knees = fit_shapes(points, _expected_knees(points, shared))
    blend, point_trials, curve_errors = _hide_points(points, hardware, sds)
    checks: list[Check] = list(map(calibrate, (*point_trials, *host_trials), _USUAL_SCALES))
    return arrays | {
        "knee_parameters": knees.parameters,
        "knee_weights": knees.weights,
        "blend": np.array(blend),
        "checks": np.array(checks),
        "curve_errors": curve_errors,
    }


def _training(points: CurvePoints, hardware: Mapping[str, Hardware]) -> Training | None:
    known = np.array([setup.host in hardware for setup in points.setups])
    if not known.any():
        return None
    points = points.of_curves(known)
    machines = machines_of(points.setups, hardware)
    kept, curves = teaching_points(points, machines)
    return Training(points.only(kept), machines.take(curves), learn_scaling(points, machines))


def _expected_knees(points: CurvePoints, shared: SharedShape | None) -> Floats:
    return np.full(len(points.setups), np.nan) if shared is None else shared.knees


def _rows(points: CurvePoints, some: CurvePoints) -> list[int]:
    index = {setup: i for i, setup in enumerate(points.setups)}
    return [index[setup] for setup in some.setups]


def _hide_hosts(training: Training, sds: Floats) -> list[Trial | None]:
    """Each host in turn where its family has others, and each family in turn."""
    machines, curve = training.machines, training.points.curve
    kin = (machines.family[:, None] == machines.family) & (machines.host[:, None] != machines.host)
    stranger = machines.family[:, None] != machines.family
    same_software = machines.software[:, None] == machines.software
    trials: list[Trial | None] = []
    for groups, teachers in ((machines.host, kin), (machines.family, stranger)):
        tried = (teachers & same_software).any(axis=1)
        errors, predicted = (a[tried[curve]] for a in training.held_out(sds, groups))
        trials.append(Trial(errors, predicted, 0 * errors, len(np.unique(groups[tried]))))
    return trials


def _hide_points(
    points: CurvePoints, hardware: Mapping[str, Hardware], sds: Floats | None
) -> tuple[float, list[Trial | None], Floats]:
    """Every third inner point in turn, and then the last, with everything fitted again.

    Returns the best blend of shapes, the trials between and beyond, and each curve's error.
    """
    curve_errors = np.full(len(points.setups), np.nan)
    eligible = np.flatnonzero(points.counts >= 4)
    if not len(eligible):
        return _USUAL_BLEND, [None, None], curve_errors
    checked = eligible[:: -(-len(eligible) // _MOST_CURVES_CHECKED)]
    is_checked = np.isin(np.arange(len(points.setups)), checked)
    sample = points.of_curves(is_checked)
    position = np.arange(len(sample.x)) - sample.first[sample.curve]
    is_last = position == sample.counts[sample.curve] - 1
    inner = (position > 0) & ~is_last
    folds = [inner & ((position + sample.curve) % _INNER_FOLDS == k) for k in range(_INNER_FOLDS)]
    levels = np.full((len(_BLENDS), len(Levels._fields), len(sample.x)), np.nan)
    predict = partial(_predict_hidden, sample, hardware, sds)
    for hidden in filter(np.any, (*folds, is_last)):
        levels[:, :, hidden] = predict(hidden)
    losses = np.abs(sample.y - levels[:, 0])[:, inner].mean(axis=1)
    trust = len(checked) / (len(checked) + _CURVES_TO_HALF_TRUST_A_BLEND)
    best = np.abs(
        _BLENDS - _USUAL_BLEND - trust * (_BLENDS[losses.argmin()] - _USUAL_BLEND)
    ).argmin()
    level, noise, between, beyond = levels[best]
    errors = sample.y - level
    inner_errors = sample.sums(np.where(inner, relative_errors(errors), 0))
    curve_errors[checked] = inner_errors / (sample.counts - 2)
    # Three points show no shape, so a curve of four says little about its own gaps.
    telling = int((inner & (sample.counts > 4)[sample.curve]).sum())
    trials: list[Trial | None] = [
        Trial(errors[inner], between[inner], noise[inner], telling // 3 + 1),
        Trial(errors[is_last], beyond[is_last], noise[is_last], len(checked) // 3 + 1),
    ]
    return float(_BLENDS[best]), trials, curve_errors


def _predict_hidden(
    points: CurvePoints, hardware: Mapping[str, Hardware], sds: Floats | None, hidden: Bools
) -> Floats:
    """By blend, field of `Levels` and hidden point."""
    shown, shared = points.only(~hidden), None
    if sds is not None and (training := _training(shown, hardware)):
        shared = SharedShape(training.process(sds), shown.setups, hardware)
    knees = fit_shapes(shown, _expected_knees(shown, shared))
    asked = points.curve[hidden], points.x[hidden, None]
    levels = [MeasuredCurves(shown, knees, shared, blend).levels(*asked) for blend in _BLENDS]
    return np.array(levels)[..., 0]
