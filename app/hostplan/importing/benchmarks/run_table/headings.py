"""What the headings of a table of runs say that its columns hold."""

import re
from functools import lru_cache
from typing import NamedTuple

from hostplan.importing.tables.grid import HOST, Layout, TableColumn
from hostplan.importing.tuning import parse_tuning
from hostplan.reading.spellings import is_engine, unit_and_scale

ENGINE = TableColumn("engine", "database db dbms db-engine database-engine")
ENGINE_VERSION = TableColumn("engine_version", "version db-version database-version")
WORKLOAD = TableColumn("workload", "benchmark test script workload-name test-name benchmark-name")
TUNING = TableColumn("tuning", "settings")
CONNECTIONS = TableColumn(
    "connections",
    "connection conns threads thds clients concurrency users num-threads thread-count "
    "connection-count num-connections number-of-threads number-of-clients "
    "number-of-connections client-count num-clients client-threads nthreads thread client vu vus "
    "virtual-users vusers sessions workers terminals concurrent-users concurrent-connections "
    "verbindungen connexions conexiones 并发 并发数 连接数 线程数",
    numeric=True,
)
UNIT = TableColumn("unit", "units throughput-unit")
SETUP_COLUMNS = (HOST, ENGINE, ENGINE_VERSION, WORKLOAD, TUNING, CONNECTIONS, UNIT)
LATENCIES = ("avg_ms", "p95_ms", "p99_ms")


def _words(pattern: str) -> re.Pattern[str]:
    """Whole words, which an underscore also ends."""
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", re.IGNORECASE)


_SETUP = Layout(SETUP_COLUMNS, needs=())
_COUNTED = "transactions?|trx|txns?|tx|trans|queries|operations|ops?|requests|reqs?|events|rows"
_PER = r"(?: ?/ ?|[ _-]per[ _-])"
_RATE = _words(
    rf"(?:{_COUNTED}|k?ops|new[ _-]?orders|[kmg]i?b){_PER}(?:s|sec|second|min|minute)"
    "|k?(?:tps|qps|iops|ops)|rps|eps|[tqor]pm|nopm|tpmc"
)
_RATE_OF_ANYTHING = _words(rf"(?:throughput|goodput)(?:{_PER}(?:s|sec|second))?|per[ _]sec(?:ond)?")
_EACH = r"(?:/ ?|(?<![^\W_])(?:per|pro|par|por|each|every|an?)[ _-])"
_PERIODS = {
    re.compile(rf"{_EACH}(?:s|secs?|second[eo]?|sekunde)(?![^\W_])|每秒", re.I): 1.0,
    re.compile(rf"{_EACH}(?:mins?|minut[eo])(?![^\W_])|每分钟", re.I): 1 / 60,
    re.compile(rf"{_EACH}(?:h|hr|hour|stunde|heure|hora)(?![^\W_])|每小时", re.I): 1 / 3600,
}
# After a number, as in “10 million rows”, these words are a part of that number.
_MAGNITUDES = {
    _words(rf"(?<!\d )(?<!/)(?:in |en )?(?:{words})(?! (?:of )?(?:rows|records))"): times
    for words, times in (
        (r"(?-i:M)|mio|mn|million(?:s|en)?|millones|百万|[x×*] ?(?:10\^6|10⁶|1e6)", 1e6),
        ("万", 1e4),
        (r"k|thousands?|tausend|tsd|milliers|千|[x×*] ?(?:1,?000|10\^3|10³|1e3)(?![,.]\d)", 1e3),
        (r"(?<![\d,.])(?:1,?)?000'?s|['’]000", 1e3),
    )
}
_TOTAL = _words(_COUNTED)
_FILLER = _words("total|avg|average|mean|overall|number of|num|count|in|of|value|rate")
_LATENCY = _words("latency|lat|response[ _]?time|resp|rt|percentile|pct")
_STATISTICS = {
    "p99_ms": _words(r"p99(?![.,_]\d)|99(?:th|%)|(?:pct|lat)99|99(?=[ _]?p(?:ct|ercentile))"),
    "p95_ms": _words(r"p95|95(?:th|%)|(?:pct|lat)95|95(?=[ _]?p(?:ct|ercentile))"),
    "avg_ms": _words("avg|average|mean"),
}
_MILLISECONDS = {
    _words("ms|msecs?|millis|milliseconds"): 1.0,
    _words("[uµμ]s|[uµμ]secs?|micros|microseconds"): 1e-3,
    _words("ns|nanoseconds"): 1e-6,
    _words("(?<!/)(?:s|secs?|seconds)"): 1e3,
    _words("(?<=[ (_])(?:min|mins)(?=\\)|$)|minutes"): 6e4,
}
_DURATION = _words("duration|run[ _]?time|(?:total|test)[ _]time")
_CLOCK = _words("elapsed(?:[ _]time)?|time")
DERIVED = re.compile(
    _words(
        r"ratio|overhead|pct|percent(?:age)?|diff(?:erence)?|delta|speed-?up|gain|loss|change|"
        "improvement|factor|relative|normali[sz]ed|vs|efficiency|scaling|regression"
    ).pattern
    + "|%",
    re.IGNORECASE,
)
OTHER_MEASURE = _words(
    r"latency|lat|response|time|elapsed|duration|[mµμun]s|sec|seconds|p\d\d+|\d\d+th|\d\d%|min|max|"
    r"avg|average|mean|median|sum|total|utili[sz]ation|std|stdd?ev|sd|variance|err|errors?|failed|failures|"
    r"retries|reconnects|timeouts|aborts|deadlocks|cpu|util|usage|iowait|idle|mem|memory|rss|"
    r"bytes|price|cost|usd|eur|dollar|watts?|[mg]bps|[mg]bit/s|column \d+"
)
"""Words for what else a run measures."""


class Meaning(NamedTuple):
    role: str = ""
    """Empty where the heading does not say."""
    unit: str = ""
    scale: float = 1.0
    """To a rate per second, a latency in ms or a duration in seconds."""
    rest: str = ""
    """The words that are left, which name a case."""
    times: float = 1.0
    """What words such as “in thousands” multiply a rate by."""


@lru_cache(maxsize=4096)
def meaning(heading: str) -> Meaning:
    if column := _SETUP.column_of(heading):
        return Meaning(column.name)
    # The corner of a wide table may name both its rows and its cells: “threads/throughput”.
    rows, *cells = re.split(r"[/\\]", heading, maxsplit=1)
    if cells and _SETUP.column_of(rows) == CONNECTIONS and not time_scale(cells[0]):
        return Meaning(CONNECTIONS.name, rest=cells[0].strip())
    heading = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]+(?![A-Z]))", " ", heading)
    return _rate(heading) or _time(heading) or _total(heading) or Meaning(rest=heading)


def is_usual(heading: str) -> bool:
    found = meaning(heading)
    return bool(found.role) and (
        not found.rest or (found.role == CONNECTIONS.name and is_usual(found.rest))
    )


def time_scale(heading: str) -> float | None:
    """The milliseconds in the unit of time that the heading names."""
    return next((scale for unit, scale in _MILLISECONDS.items() if unit.search(heading)), None)


def _rate(heading: str) -> Meaning | None:
    named = _RATE.search(heading)
    if not named and not _RATE_OF_ANYTHING.search(heading):
        return None
    unit, scale = unit_and_scale(named[0].replace("-per-", "/")) if named else ("", 1.0)
    period, rest = _factor(_RATE.sub(" ", heading), _PERIODS)
    times, rest = _factor(rest, _MAGNITUDES)
    rest = _without(rest, _RATE_OF_ANYTHING, _FILLER, _words("median"))
    if OTHER_MEASURE.search(rest) or DERIVED.search(rest):
        return Meaning(rest=heading)
    if (period != 1 and scale < 1) or (times != 1 and scale == 1000):
        # The heading scales the rate twice, which may or may not be meant.
        return Meaning("throughput", unit, scale, heading)
    return Meaning("throughput", unit, scale * period, rest, times)


def _factor(text: str, factors: dict[re.Pattern[str], float]) -> tuple[float, str]:
    """The first factor that the text names, and the text without it."""
    words = next((words for words in factors if words.search(text)), None)
    return (factors[words], words.sub(" ", text, 1)) if words else (1.0, text)


def _time(heading: str) -> Meaning | None:
    scale = time_scale(heading)
    role = next((role for role, words in _STATISTICS.items() if words.search(heading)), "")
    if scale and (role or _LATENCY.search(heading)):
        rest = _without(heading, *_STATISTICS.values(), _LATENCY, _CLOCK, *_MILLISECONDS, _FILLER)
        is_other = OTHER_MEASURE.search(rest) or DERIVED.search(rest) or rest.isdigit()
        return None if is_other else Meaning(role or "avg_ms", scale=scale, rest=rest)
    if _without(heading, _DURATION, _CLOCK, *_MILLISECONDS, _FILLER):
        return None
    if _DURATION.search(heading) or heading.casefold() in ("seconds", "secs", "minutes"):
        return Meaning("duration_s", scale=(scale or 1e3) / 1e3)
    return Meaning("clock", scale=scale / 1e3) if scale and _CLOCK.search(heading) else None


def _total(heading: str) -> Meaning | None:
    counted = _TOTAL.search(heading)
    if counted and not _without(heading, _TOTAL, _FILLER):
        return Meaning("total", unit_and_scale(counted[0])[0])
    return None


def _without(text: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        text = pattern.sub(" ", text)
    return " ".join(re.sub(r"[()\[\]]", " ", text).split()).strip(" _-,:/#")


def is_measure(heading: str) -> bool:
    """Whether every word is one for what a run measures, so that none can be a setting."""
    return not _without(heading.replace("%", " "), _RATE, _RATE_OF_ANYTHING, OTHER_MEASURE, _FILLER)


def rate_in_title(title: str) -> Meaning | None:
    """The rate that a title such as “Results in qps, 300 s per run” names."""
    named = _RATE.search(title) or _RATE_OF_ANYTHING.search(title)
    return _rate(named[0]) if named else None


_ABOUT_FIGURES = _words(
    r"(?:figures|values|numbers|rates|throughput|[tq]ps)(?: are| is)?(?: \w+ed| shown| given)?"
    r" (?:\(?(?:in|per) |[(\[](?=\S+[)\]]))(?!tps)\S+|units?: (?!tps).*|"
    r"(?:divided|multiplied|scaled) by"
    r"|per[ -](?:thread|client|connection|user|core|v?cpu|node|day)|hundreds|billions|lakhs?"
)


def may_rescale(note: str, scale: float, times: float) -> bool:
    """Whether a title or a footnote speaks of a scale other than the one that a column has."""
    rest = _RATE.sub("tps", note)
    period, rest = _factor(rest, {} if re.search("price|cost|[$€£]", note, re.I) else _PERIODS)
    magnitude, rest = _factor(rest, _MAGNITUDES)
    named = rate_in_title(note)
    differs = {period, named.scale if named else 1} - {1, scale} or magnitude not in (1, times)
    return bool(differs or _ABOUT_FIGURES.search(rest))


# The labels in the name of a case: a wide table's heading, a sheet's name or a caption.

Labels = dict[str, str]

_HOST = re.compile(
    r"(?<![^\s_(])(?:(?:db\.)?[a-z]+\d[a-z\d-]*\.(?:\d*x?large|medium|small|micro|nano|metal)[\w.-]*"
    r"|[a-z]\d[a-z]?-(?:standard|highmem|highcpu|custom)-\d[\w-]*|standard_[a-z]+\d\w*)",
    re.IGNORECASE,
)
_ENGINE = re.compile(
    r"(?<![^\s_(])((?:percona |aurora |sql )?[a-z]+)(?:[ _-]?v?(\d+(?:\.\d+)*))?(?![^\s_,)])",
    re.IGNORECASE,
)
_SETTING = re.compile(r"(?<![\w.-])([\w.-]+) ?= ?([^\s,;=]+)")
_COUNT = re.compile(r"(\d+)[ _-]?([a-z]+)|([a-z]+)[ _=:-]*(\d+)", re.IGNORECASE)
REPEAT = re.compile(
    r"(?:run|repeat|rep|trial|iteration|iter|attempt|round|pass|try|sample)[ _#-]*(?:\d+|no|id)?",
    re.IGNORECASE,
)


def labels_in(name: str, key: str = "variant") -> Labels:
    """Words that name no host, engine, connection count or setting become the value of `key`."""
    labels: Labels = {}
    name = re.sub(r"\b(My|Postgre|Maria|Mongo|Click) (?=[A-Z])", r"\1", name)
    if host := _HOST.search(name):
        labels["host"], name = host[0], name.replace(host[0], " ")
    for found in _ENGINE.finditer(name):
        if is_engine(found[1]):
            labels |= {"engine": found[1]} | ({"engine_version": found[2]} if found[2] else {})
            name = name.replace(found[0], " ", 1)
            break
    count = _COUNT.fullmatch(name.strip())
    if count and meaning(count[2] or count[3]).role == "connections":
        return labels | {"connections": count[1] or count[4]}
    labels |= dict(_SETTING.findall(name))
    rest = " ".join(re.sub("[;=()]", " ", _SETTING.sub(" ", name)).split()).strip(" _-,:/#*")
    return labels | ({key: rest.lower()} if rest and not REPEAT.fullmatch(rest) else {})


def names_a_setup(heading: str) -> bool:
    return not {"host", "engine", "connections"}.isdisjoint(labels_in(heading))


def labels_of_role(role: str) -> Labels:
    """The labels of `KEY=VALUE;KEY=VALUE`. Only a host and a workload keep their case."""
    written = {key.strip().lower(): value for key, value in re.findall("([^;=]+)=([^;]*)", role)}
    return {
        key: written.get(key, value).strip() if key in ("host", "workload") else value
        for key, value in parse_tuning(role)
    }


# Columns that tell how many of a run's operations failed.

ERRORS = ("errors", "errors_per_s", "errors_percent")
_HEADING = re.compile(
    r"(?:total|num|numberof|ignored|(?P<before>%|pct|percent))?"
    r"(?:errors|errs|failures|failed(?:transactions|txns?|queries|requests|operations|ops)?"
    r"|(?:err|error|fail|failure)(?=.)|err)(?:count|(?P<rate>rate))?"
    r"(?:(?P<second>(?:/|per)(?:s|sec|second))|(?P<percent>%|pct|percent(?:age)?))?"
)


def error_role(heading: str, values: list[str]) -> str:
    """Empty for a bare “error rate”, which may be a fraction, a percentage or a rate."""
    found = _HEADING.fullmatch(re.sub(r"[\s_()\[\]#-]", "", heading.casefold()))
    if not found:
        return ""
    if found["before"] or found["percent"] or any(value.endswith("%") for value in values):
        return "errors_percent"
    return "errors_per_s" if found["second"] else "" if found["rate"] else "errors"
