"""A file's series, and their moments in epoch, ISO, local and spreadsheet spellings."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from hostplan.importing.cells import day_comes_first, read_date
from hostplan.reading.results import Question, Unreadable
from hostplan_models.arrays import Floats
from hostplan_models.usage import DAY


class Samples(NamedTuple):
    times: Floats
    values: Floats
    """As written, in any order, and NaN where there is none."""
    notes: tuple[str, ...] = ()

    def in_order(self) -> "Samples":
        """Without empty points, and with the highest value at each time."""
        known = ~np.isnan(self.values)
        times, values = self.times[known], self.values[known]
        order = np.argsort(times, kind="stable")
        first = np.flatnonzero(np.diff(times[order], prepend=-np.inf))
        highest = np.maximum.reduceat(values[order], first)
        return self._replace(times=times[order][first], values=highest)


class Series(NamedTuple):
    metric: str
    """Its heading or name as written, which may hold an instance's name too."""
    labels: tuple[tuple[str, str], ...]
    unit: str
    """As the file states it apart from the name, such as `%`."""
    read: Callable[[], Samples]
    """Called only if it is chosen, so that a fault in another series does no harm."""

    @property
    def name(self) -> str:
        return " ".join([*(value for _, value in self.labels), self.metric]).strip()


_DATES = Question("dates", (("day-first", "day first"), ("month-first", "month first")))
_NUMBER = re.compile(r"(?:\d{9,10}|\d{13}|\d{16}|\d{19}|[3-5]\d{4})(?:[.,]\d+)?|\d\.\d+[eE]\+?\d+")
CLOCK = re.compile(
    r"T? ?([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)? ?"
    r"(Z|UTC|GMT)? ?(?:([+-])(\d\d?):?(\d\d)?)?(?: ?[A-Z]{3,5}| \(.*\))?",
    re.IGNORECASE,
)
_EARLIEST, _LATEST = 631_152_000, 4_102_444_800
_SERIAL_OF_1970 = 25_569
_NO_ZONE = "The times state no offset from UTC, so they are shown as written."


def is_time(text: str) -> bool:
    if _NUMBER.fullmatch(text):
        return not np.isnan(_from_numbers([text])[0])
    day, clock = text[: _cut(text)], text[_cut(text) :]
    return not np.isnan(clock_seconds(clock)[0] + _midnight(_clean_day(day), True))


def timed(stamps: list[str], lines: Sequence[int], order: str, notes: tuple[str, ...]) -> Samples:
    """Samples that have their moments and await their values."""
    times, assumed = _read_times(stamps, order)
    for at in np.flatnonzero(np.isnan(times))[:1]:
        message = f"“{stamps[at]}” is not a time. Write one such as 2026-07-20 14:05:00."
        raise Unreadable(message, lines[at] if lines else None)
    return Samples(times, np.empty(0), assumed + notes)


def _read_times(texts: Sequence[str], order: str = "") -> tuple[Floats, tuple[str, ...]]:
    """Seconds since 1970, NaN where a text is no time; and what was assumed."""
    if texts and _NUMBER.fullmatch(texts[0]):
        return _from_numbers(texts), ()
    # A long history has few distinct days and clock times, so each is read once.
    cuts = list(map(_cut, texts))
    days = [text[:cut] for text, cut in zip(texts, cuts, strict=True)]
    clocks = [text[cut:] for text, cut in zip(texts, cuts, strict=True)]
    distinct = list(dict.fromkeys(days))
    midnights = dict(zip(distinct, _midnights(list(map(_clean_day, distinct)), order), strict=True))
    read = {clock: clock_seconds(clock) for clock in set(clocks)}
    times = np.add([midnights[day] for day in days], [read[clock][0] for clock in clocks])
    return times, () if all(is_zoned for _, is_zoned in read.values()) else (_NO_ZONE,)


def _cut(text: str) -> int:
    """Where the date ends and the clock starts."""
    hour = text.find(":") - 2
    return hour if hour >= 0 else len(text)


def _clean_day(text: str) -> str:
    return text.lstrip('="“‘').rstrip("T,@ ")


def _from_numbers(texts: Sequence[str]) -> Floats:
    numbers = (text.replace(",", ".") if _NUMBER.fullmatch(text) else "nan" for text in texts)
    times = np.array(list(map(float, numbers)))
    serial = np.abs(times) < 1e5
    times[serial] = np.round((times[serial] - _SERIAL_OF_1970) * DAY)
    for _ in ("milli", "micro", "nano"):
        times = np.where(times > _LATEST, times / 1000, times)
    return np.where((times >= _EARLIEST) & (times < _LATEST), times, np.nan)


def clock_seconds(text: str) -> tuple[float, bool]:
    """The seconds from the date's midnight in UTC, and whether a zone is stated."""
    if not text:
        return 0, True
    if not (found := CLOCK.fullmatch(text.strip().rstrip("\"”’'"))):
        return np.nan, True
    hour, minute, second, half, utc, sign, zone_hours, zone_minutes = found.groups("")
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    offset = int(f"{sign}1") * (60 * int(zone_hours or 0) + int(zone_minutes or 0))
    minutes = 60 * hours + int(minute) - offset
    return 60 * minutes + float(second.replace(",", ".") or 0), bool(utc or sign)


def _midnight(text: str, day_first: bool) -> float:
    try:
        return (date.fromisoformat(read_date(text, day_first)) - date(1970, 1, 1)).days * DAY
    except Unreadable:
        return np.nan


def _midnights(days: Sequence[str], order: str) -> Floats:
    read = {first: np.array([_midnight(day, first) for day in days]) for first in (True, False)}
    if (proved := day_comes_first(days)) is not None:
        return read[proved]
    if order in dict(_DATES.choices) or np.array_equal(read[True], read[False], equal_nan=True):
        return read[order != "month-first"]
    # Read the wrong way round, days that follow one another fall a month apart.
    daily = [first for first in (True, False) if DAY in np.diff(np.unique(read[first]))]
    if len(daily) == 1:
        return read[daily[0]]
    example = days[int(np.argmax(np.abs(read[True] - read[False]) > 0))]
    message = f"“{example}” could have the day or the month first. Which is it?"
    raise Unreadable(message, question=_DATES)
