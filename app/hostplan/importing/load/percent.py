"""From the values of a CPU series to percent, asking what is not known."""

from collections.abc import Callable
from datetime import UTC, datetime

import numpy as np

from hostplan.importing.load.cpu import Meaning
from hostplan.importing.load.series import Samples
from hostplan.phrases import count
from hostplan.reading.results import Question, Unreadable

Vcpus = Callable[[], float | None]
"""Gives the host's vCPUs, and is called only if the reading depends on them."""
_SCALES = {"percent": "percent, of 100", "fraction": "a fraction, of 1", "cores": "cores"}
# A rate worked out from counters overshoots a little.
_LARGEST_FRACTION = 1.1
_OVERSHOOT = 0.5
_CLASHES_IN_A_CLOCK_CHANGE = 60


def distinct(written: Samples) -> Samples:
    samples = written.in_order()
    if samples.times.size < 2:
        raise Unreadable("It holds fewer than two points. Export a week or more.")
    known = ~np.isnan(written.values)
    kept = samples.values[np.searchsorted(samples.times, written.times[known])]
    clashes = int(np.count_nonzero(kept != written.values[known]))
    if clashes > max(known.sum() / 4, _CLASHES_IN_A_CLOCK_CHANGE):
        raise Unreadable(
            f"{clashes:,} points have the time of another, with a different value. Export one "
            "host's load, or add a column that names each series, and keep the times in full."
        )
    note = f"Left out: {count(clashes, 'point')} with a higher value at the same time."
    return samples._replace(notes=samples.notes + (note,) * bool(clashes))


def as_percent(samples: Samples, chosen: Meaning, answer: str, vcpus: Vcpus) -> Samples:
    sense, scale = _settle(chosen, samples.values.max(), answer, vcpus)
    if not (full := vcpus() if scale == "cores" else {"percent": 100, "fraction": 1}[scale]):
        raise Unreadable("The values are cores. Name a current host whose vCPUs are known.")
    if scale == "fraction" and chosen.series.unit == "%":
        raise Unreadable("The file states percentages, so they cannot be read as fractions.")
    # Kibana shows each busy core as 100%.
    full *= 100 if scale == "cores" and chosen.series.unit == "%" else 1
    percent = samples.values * (100 / full)
    for at in np.flatnonzero(np.abs(percent - 50) > 50 + _OVERSHOOT)[:1]:
        moment = datetime.fromtimestamp(samples.times[at], UTC)
        raise Unreadable(
            f"At {moment:%Y-%m-%d %H:%M} the value is {percent[at]:g}%, outside 0 to 100%. Export "
            "the percent of all CPUs together, not a sum over cores or a counter."
        )
    notes = {
        "The file does not name the series as CPU load, and it was taken as CPU.": not chosen.sense,
        "The values are read as fractions: 1 is 100%.": scale == "fraction",
        f"The values are read as cores: {full:g} is 100%.": scale == "cores",
        "The series is idle time, so the load is the rest, with waits for disks.": sense == "idle",
    }
    percent = np.clip(100 - percent if sense == "idle" else percent, 0, 100)
    return Samples(samples.times, percent, (*samples.notes, *filter(notes.get, notes)))


def _settle(chosen: Meaning, highest: float, answer: str, vcpus: Vcpus) -> tuple[str, str]:
    """Busy or idle, and the scale: by the answer, else by the words, else by the values."""
    words, (sense, _, scale) = chosen.words, answer.rpartition("-")
    sense = sense or chosen.sense or "busy" * chosen.is_unnamed
    stated = next((one for one in ("cores", "fraction", "percent") if one in words), "")
    if stated == "fraction" and chosen.series.unit == "%":
        stated = "percent"
    if not (scale := scale or stated):
        # A share, such as utilisation, cannot be a number of cores.
        cores = 1 if words & {"share", "busy", "idle"} else vcpus() or (1 if chosen.sense else 1e9)
        scale = "percent" * bool(highest > cores * _LARGEST_FRACTION)
    if sense in ("busy", "idle") and scale in _SCALES:
        return sense, scale
    name = f"“{chosen.series.name}”" if chosen.series.name else "The series"
    doubt = "states no unit" if chosen.sense else "is not known to be the load of all CPUs"
    choices = tuple(
        (f"{one}-{unit}", f"{one} CPU, as {shown}")
        for one in ([chosen.sense] if chosen.sense else ["busy", "idle"])
        for unit, shown in _SCALES.items()
    )
    message = f"{name} {doubt}, and reaches {highest:.3g}. Say what it is, or export CPU percent."
    raise Unreadable(message, question=Question("values", choices))
