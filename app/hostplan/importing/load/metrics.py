"""Series find their databases by name, and become histories of every resource."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from hostplan.importing.load.cpu import INSTANCE_KEY, Meaning, choose, meaning_of
from hostplan.importing.load.percent import as_percent, distinct
from hostplan.importing.load.resources import Measure, added, measure_of, rates, resource_histories
from hostplan.importing.load.series import Samples, Series
from hostplan.phrases import listing
from hostplan.reading.results import Problem, Unreadable
from hostplan_models.records.databases import History, Metric

_WORD = re.compile(r"[^\W_]+")
_LONGEST_NAME_WORDS = 16
_SHARED_KEYS = re.compile(r"job|region|env|environment|datname|device|mode|state|.*cluster.*", re.I)
_DIMENSION = re.compile(r"\bDBClusterIdentifier: ?\S+(?=.*DBInstance)|\b\w+(Identifier|Id): ?")
_OTHER_RESOURCE = re.compile(r"iops|conn|mem|disk|net|storage|throughput|latency|[tq]ps", re.I)
_DOMAIN = re.compile(r"(\.[a-z][\w-]*)+$")
_PLACE = re.compile(r"AWS/\w+|[a-z]{2}-[a-z]+-\d")
_CPU_COUNTER = "node_cpu_seconds_total"


def histories_of(
    series: Sequence[Series],
    names: Iterable[str],
    problems: list[Problem] | None = None,
    source: str = "",
    *,
    answer: str = "",
    vcpus: Callable[[str], float | None] = lambda _: None,
) -> list[History]:
    """Of the named databases. What is left out or assumed joins `problems`, under `source`.

    `answer` says what CPU values are, where an earlier try asked. `vcpus` are a database's.
    """
    problems = [] if problems is None else problems
    known = {name.casefold(): name for name in names}
    measures: dict[str, list[Measure]] = defaultdict(list)
    loads: dict[tuple[str, bool], list[Meaning]] = defaultdict(list)
    unmatched, unknown = [], []
    for one in series:
        name, rest = owner_of(one, known)
        if not name:
            unmatched.append(f"“{one.name}”")
        elif measure := measure_of(rest):
            measures[name].append(measure._replace(series=one))
        elif _is_cpu(meaning := meaning_of(rest), source):
            loads[name, "max" in meaning.words].append(meaning)
        else:
            unknown.append(f"“{one.name}”")
    histories, notes = _cpu_histories(loads, problems, source, answer, vcpus)
    for name, own in measures.items():
        found, remarks = resource_histories(name, own, source)
        histories += found
        notes += remarks
    if unmatched:
        notes.append(
            f"No database is named by {listing(unmatched, 8)}. Import an inventory that has it, or "
            "put the database's name in the series' heading."
        )
    if unknown:
        notes.append(
            f"Not read, since a word or the unit is not known: {listing(unknown, 8)}. After the "
            "database's name, write a metric such as CPU %, ReadIOPS or free memory (GiB)."
        )
    problems += [Problem(source, None, note) for note in dict.fromkeys(notes)]
    return histories


def owner_of(series: Series, known: Mapping[str, str]) -> tuple[str, Series]:
    """The database that a series names, and the series without that name."""
    labels = [pair for pair in series.labels if not _SHARED_KEYS.fullmatch(pair[0])]
    hosts = [
        pair for pair in labels if pair[0] not in ("", "id") and INSTANCE_KEY.fullmatch(pair[0])
    ]

    def without(label: tuple[str, str], rest: str = "") -> Series:
        others = tuple(pair for pair in series.labels if pair != label)
        return series._replace(labels=others + (("", rest),) * bool(rest))

    for label in hosts or labels:
        address = re.sub(r":\d+$", "", label[1])
        for spelling in (label[1], address, _DOMAIN.sub("", address)):
            if name := known.get(spelling.casefold()):
                return name, without(label)
    if name := (found := _named_in(_DIMENSION.sub("", series.metric), known))[0]:
        return name, series._replace(metric=found[1])
    for key, value in () if hosts else labels:
        if key != "id":
            name, rest = _named_in(value, known)
        else:
            stem, _, ending = re.sub(r"_cpu(?=_|$)", "", value).partition("_max")
            name = "" if ending else known.get(stem.removesuffix("_avg").casefold(), "")
            rest = "max" * ("_max" in value)
        if name:
            return name, without((key, value), rest)
    return "", series


def _named_in(text: str, known: Mapping[str, str]) -> tuple[str, str]:
    """The longest name among whole words, and the text without it.

    `orders` is not the name in `orders-2 CPU`, though it is in `orders_cpu`.
    """
    words = list(_WORD.finditer(text))[:60]
    spans = [
        (first.start(), end)
        for at, first in enumerate(words)
        for last in words[at : at + _LONGEST_NAME_WORDS]
        for end in (last.end(), last.end() + 1)
        if text[first.start() : end].casefold() in known
    ]
    for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
        before, after = text[:start], text[end:]
        rest = f"{before} {after}".strip(" _-.:/|,")
        joined = re.findall(r"\S*[-_.]$", before) + re.findall(r"^[-_.]\S*", after)
        if not joined or _is_metric(rest, "".join(joined)):
            return known[text[start:end].casefold()], rest
    return "", text


def _is_metric(rest: str, joined: str) -> bool:
    series = Series(rest, (), "", lambda: Samples(np.empty(0), np.empty(0)))
    meaning = meaning_of(series)
    is_whole = not meaning.instance and not re.search(r"host|node|server|all|total|\d", joined)
    return bool(measure_of(series) or (is_whole and meaning.sense))


def _is_cpu(meaning: Meaning, source: str) -> bool:
    """A bare name is CPU load, unless its file is called after another resource."""
    # What is left may name another host, as in “orders staging CPUUtilization”.
    if not all(map(_PLACE.fullmatch, meaning_of(meaning.series._replace(labels=())).instance)):
        return False
    if meaning.is_unnamed:
        file = re.split(r"[/\\]", source)[-1]
        return "cpu" in file.casefold() or not _OTHER_RESOURCE.search(file)
    return meaning.series.metric == _CPU_COUNTER or "?" not in meaning.words


def _cpu_histories(
    loads: Mapping[tuple[str, bool], Sequence[Meaning]],
    problems: list[Problem],
    source: str,
    answer: str,
    vcpus: Callable[[str], float | None],
) -> tuple[list[History], list[str]]:
    def refuse(name: str, error: Unreadable) -> None:
        problems.append(Problem(source, error.line, f"{name}: {error}", error.question))

    read: dict[tuple[str, bool], tuple[Meaning, Samples]] = {}
    for key, meanings in loads.items():
        try:
            chosen = _chosen([meaning.series for meaning in meanings])
            read[key] = chosen, distinct(chosen.series.read())
        except Unreadable as error:
            refuse(key[0], error)
    # Series that are worded alike have one scale, which an idle database alone would not show.
    highest: dict[frozenset[str], float] = defaultdict(float)
    percentages = set()
    for (name, _), (chosen, samples) in read.items():
        highest[chosen.words] = max(highest[chosen.words], samples.values.max())
        with suppress(Unreadable):
            if not chosen.words & {"fraction", "cores"}:
                as_percent(samples, chosen, "", partial(vcpus, name))
                percentages.add(chosen.words)
    histories, notes = [], []
    for (name, is_max), (chosen, samples) in read.items():
        try:
            if chosen.is_unnamed and highest[chosen.words] > 101:
                raise Unreadable("The values pass 100, so they are not CPU. Name the metric.")
            is_settled = chosen.words & {"percent", "fraction", "cores"} and chosen.sense
            scale = "percent" if chosen.words in percentages else ""
            scale = "" if is_settled else answer or scale
            times, values, said = as_percent(samples, chosen, scale, partial(vcpus, name))
        except Unreadable as error:
            refuse(name, error)
            continue
        histories.append(History(name, Metric.CPU, times, values, is_max, source))
        notes += [note for note in said if "UTC" not in note]
    return histories, notes


def _chosen(found: Sequence[Series]) -> Meaning:
    idle = [s for s in found if s.metric == _CPU_COUNTER and ("mode", "idle") in s.labels]
    if idle:
        return meaning_of(Series("cpu idle fraction", (), "", partial(_idle_share, idle)))
    try:
        return choose(found, "")[0]
    except Unreadable:
        message = "Several series may be its CPU load. Keep one, or label each one's statistic."
        raise Unreadable(message) from None


def _idle_share(cores: Sequence[Series]) -> Samples:
    total = added([rates(distinct(core.read())) for core in cores])
    return total._replace(values=(total.values / len(cores)).clip(0, 1))
