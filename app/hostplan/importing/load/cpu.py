"""What a series' words positively say about CPU load, and which series is the host's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from hostplan.importing.load.series import Samples, Series
from hostplan.phrases import listing
from hostplan.reading.results import Question, Unreadable

_VOCABULARY = {
    "cpu": "cpu processor prozessor processeur",
    "busy": "busy",
    "share": "utilization utilisation util auslastung",
    "use": "usage used use active uso",
    "vague": "load time",
    "idle": "idle",
    "user": "user usr us",
    "system": "system sys sy privileged",
    "iowait": "iowait wait wa",
    "steal": "steal st",
    "irq": "irq",
    "softirq": "softirq soft",
    "nice": "nice",
    "percent": "% percent percentage pct prozent",
    "fraction": "fraction ratio",
    "cores": "cores",
    "max": "max maximum peak",
    "": "average avg mean total all overall value v mode host node server instance os of in de du",
}
_WORDS = {word: meaning for meaning, words in _VOCABULARY.items() for word in words.split()}
_MODES = {"user", "system", "iowait", "steal", "irq", "softirq", "nice"}
_IDIOMS = {
    # Metricbeat's "pct" is 1 for each busy core, and "norm" divides it by their number.
    r"system\.cpu\.(\w+)\.norm\.pct": r"cpu \1 fraction",
    r"system\.cpu\.(\w+)\.pct": r"cpu \1 cores",
    r"host\.cpu\.(usage|pct)": "cpu fraction",
    r"^(100\W+)?(1|100) ?- ?\(?avg[\w (),]*rate\(node_cpu_seconds_total\{[^}]*mode=.idle.[^}]*\}"
    r"\[\w+\]\)[) ]*(by ?\(\w+\))?[) ]*(\* ?100\)?)?$": "cpu busy",
    r"\bCPUUtilization\b": "cpu percent",
    r"\b(non|not|excluding|except|without)[ _-]?idle|^(100%?|1) ?- ?%?idle": "busy",
    r"system ?idle": "idle",
    r"processor information|\bcpu-total|^-1\b": "cpu",
}
_INSTANCE = re.compile(
    r"\\\\[^\\]+|\b(?:\w+(?:Identifier|Id|Name)|Role): ?\S+(?: \([^)]*\)(?= CPU))?"
    r"|\b(?:instance|host|job)=\S+|\bi-[\da-f]{8,}|\b[a-z]{2}-[a-z]+-\d\b(?= )"
    r"|(?<!\S)(?:[a-z]+-)*(?:(?:db|host|node|server|srv|pg|mysql|prod|ip)-?\d[\w.:-]*|db(?!\S))"
    r"|\b\d+(?:\.\d+){3}(?::\d+)?|\bAWS/\w+"
    r"|(?<!\S)(?!(?:m(?:in|ax)(?:imum)?|average|idle) )[a-z][\w.-]*(?= CPUUtilization\b)",
    re.I,
)
INSTANCE_KEY = re.compile(
    r"(host|node|server|service|instance|db|database|cluster|resource)*[ _.]?(name|id|identifier)?"
    r"(?<!^name)|job|region|env|environment",
    re.I,
)


class Meaning(NamedTuple):
    series: Series
    instance: tuple[str, ...]
    words: frozenset[str]
    """Keys of the vocabulary, and `?` for any word that it lacks."""

    @property
    def is_unnamed(self) -> bool:
        return self.words <= {"percent", "fraction", "max"}

    @property
    def sense(self) -> str:
        """`busy` or `idle` if it is known to be that of all CPUs, and otherwise empty."""
        words = self.words
        if words & {"?", *_MODES} or ("vague" in words and "percent" not in words):
            return ""
        if "idle" in words:
            return "" if "busy" in words else "idle"
        return "busy" if words & {"cpu", "busy"} else ""


def meaning_of(series: Series, is_vmstat: bool = False) -> Meaning:
    hosts = [value for key, value in series.labels if key and INSTANCE_KEY.fullmatch(key)]
    text = " ".join([*(value for _, value in series.labels if value not in hosts), series.metric])
    hosts += _INSTANCE.findall(text := text[:500])
    text = "idle" if is_vmstat and text == "id" else _INSTANCE.sub(" ", text).strip()
    for idiom, plain in _IDIOMS.items():
        text = re.sub(idiom, plain, text, flags=re.I)
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=CPU)(?=[A-Z])", " ", f"{text} {series.unit}")
    found = re.findall(r"[^\W_]+|[%!*/]", text.casefold())
    words = {_WORDS.get(word, "?") for word in found} | ({"percent"} if is_vmstat else set())
    return Meaning(series, tuple(hosts), frozenset(words - {""}))


def choose(found: Sequence[Series], wanted: str) -> tuple[Meaning, tuple[str, ...]]:
    """The series, and why it was taken."""
    is_vmstat = {"us", "sy", "id"} <= {series.metric for series in found}
    meanings = [meaning_of(series, is_vmstat) for series in found]
    named: dict[str, Meaning] = {}
    for number, one in enumerate([*meanings, *_totals(meanings)], 1):
        name = one.series.name
        named[name if name and name not in named else f"{name} #{number}".strip()] = one
    message = "It holds several series. Which is the host's CPU load?"
    if key := wanted.strip().casefold():
        matches = [name for name in named if name.casefold() == key]
        if len(matches := matches or [name for name in named if key in name.casefold()]) == 1:
            return named[matches[0]], ()
        message = f"{'Several series match' if matches else 'No series matches'} “{wanted}”."
    elif len(named) == 1:
        return meanings[0], ()
    elif sound := sorted((one for one in named.values() if one.sense), key=_merit, reverse=True):
        best, *others = sound
        if all(_merit(one) < _merit(best) and one.instance == best.instance for one in others):
            why = f"Of the series in the file, “{best.series.name}” gives the whole CPU load."
            if others and "max" in best.words:
                why = "Each period's maximum is used, since its average can hide a peak."
            return best, (why,)
    names = sorted(named, key=lambda name: not named[name].sense)
    raise Unreadable(message, question=Question("series", tuple(zip(names, names, strict=True))))


def _merit(one: Meaning) -> tuple[bool, ...]:
    """The highest idle time is the lowest load, so only a maximum of busy time counts."""
    words, is_idle = one.words, one.sense == "idle"
    is_peak = "max" in words and not is_idle
    return "cores" not in words, is_peak, "max" not in words, is_idle, "percent" in words


def _totals(found: Sequence[Meaning]) -> Iterator[Meaning]:
    """The sum of each host's modes, where no series tells the whole."""
    hosts: dict[tuple[tuple[str, ...], frozenset[str]], dict[str, Series]] = defaultdict(dict)
    whole = {one.instance for one in found if one.sense}
    for one in found:
        if len(modes := one.words & _MODES) == 1 and one.instance not in whole:
            hosts[one.instance, one.words - modes][min(modes)] = one.series
    for (host, words), parts in hosts.items():
        if {"user", "system"} <= parts.keys():
            name = " ".join((*host, "CPU, all modes"))
            total = Series(name, (), parts["user"].unit, partial(_total, parts))
            yield Meaning(total, host, words | {"busy"})


def _total(modes: dict[str, Series]) -> Samples:
    parts = [series.read().in_order() for series in modes.values()]
    times = reduce(np.intersect1d, (part.times for part in parts))
    values = np.sum([part.values[np.isin(part.times, times)] for part in parts], axis=0)
    notes = (*parts[0].notes, f"The load is the sum of {listing(list(modes))}.")
    return Samples(times, values, notes)
