"""BenchBase's summary.json and console output, and those of OLTP-Bench before it."""

import re
from collections.abc import Iterator

from hostplan.reading.documents import Document
from hostplan.reading.logtext import NUMBER, RunText, number, shows
from hostplan.reading.quality import ABORTED, RATE_LIMITED, judged
from hostplan.reading.results import Parsed, Reading, Unreadable
from hostplan.reading.spellings import squash

_THROUGHPUT = "throughput (requests/second)"
_FIELD = re.compile(
    r'"(dbms (?:type|version)|benchmark type|final state|isolation|scalefactor|terminals'
    r"|elapsed time \(nanoseconds\)|(?:through|good)put \(requests/second\)"
    r'|(?:average|9[59]th percentile) latency \(m(?:icro|illi)seconds\))"\s*:\s*'
    rf'(?:"([^"\n]{{0,400}})"|({NUMBER})|null|nan|infinity)'
)
_RESULT = re.compile(
    r"results\((?:state=(\w{1,20}), )?nanoseconds=(\d{1,20}), measuredrequests=\d+\) = "
    rf"({NUMBER}) requests/sec(?: \(throughput\), ({NUMBER}) requests/sec \(goodput\))?"
)
_SIGNS = (
    re.compile(r'"latency distribution"\s*:\s*\{'),
    re.compile(r"com\.oltpbenchmark\.[\w.]"),
    _RESULT,
)
_HEADER = re.compile(r"benchmark: +(\w{1,40}) \{com\.")
_SETTINGS = {
    "benchmark type": _HEADER,
    "dbms type": re.compile(r"type: +(\w{1,30})(?=\s+[^\n]{0,80}?driver:)"),
    "isolation": re.compile(r"isolation: +(transaction_\w{1,30})"),
    "scalefactor": re.compile(rf"scale factor: +({NUMBER})"),
    "terminals": re.compile(r"terminals: +(\d{1,7})"),
}
_PHASE = re.compile(
    r"\[workload=(\w{1,40})\][^\n]{0,120}?\[rate=([\w.,]{1,20})\][^\n]{0,60}?"
    r"\[ratios=\[([^\]\n]{0,400})\]\] \[activeworkers=(\d{1,7})\]"
)
_VERSION = re.compile(r"\d+(?:\.\d+)+")
_NEAR_LIMIT = 0.95
_LEAST_BUSY_SHARE = 0.25


def recognises(document: Document) -> bool:
    return shows(document, _SIGNS)


def parse(document: Document) -> Parsed:
    log = RunText.of(document)
    remedy = "This BenchBase file has no result. Import the summary.json of a finished run."
    summaries = {
        _figure(fields, _THROUGHPUT): fields
        for fields in map(_fields, _summaries(log))
        if _THROUGHPUT in fields
    }
    if not _RESULT.search(log.text):
        return log.read_each(_summaries(log), _summary_reading, remedy)
    return log.read_each(
        log.runs((_HEADER, _RESULT)), lambda run: _console_reading(run, summaries), remedy
    )


def _summaries(log: RunText) -> Iterator[RunText]:
    """The order of keys differs between versions, so a repeated key starts the next summary."""
    starts = []
    seen: set[str] = set()
    for field in _FIELD.finditer(log.text):
        if field[1] in seen:
            starts.append(field.start())
            seen.clear()
        seen.add(field[1])
    return log.cut(starts)


def _fields(summary: RunText) -> dict[str, str]:
    return {field[1]: field[2] or field[3] or "" for field in summary.every(_FIELD)}


def _summary_reading(summary: RunText) -> Reading | None:
    fields = _fields(summary)
    return _reading(summary, fields) if _THROUGHPUT in fields else None


def _console_reading(run: RunText, summaries: dict[float, dict[str, str]]) -> Reading | None:
    """A summary that a script printed into the log adds its latencies to the same run."""
    result = run.last(_RESULT)
    phases = {phase.groups() for phase in run.every(_PHASE)}
    if result is None:
        if phases:
            raise Unreadable(
                "The run has no result. Let BenchBase finish, and import all it prints."
            )
        return None
    if len(phases) > 1:
        raise Unreadable(
            "The result is an average over phases with different loads. Run one phase at a time."
        )
    fields = {name: found[1] for name, each in _SETTINGS.items() if (found := run.last(each))}
    fields |= summaries.get(number(result[3]), {})
    names = ("final state", "elapsed time (nanoseconds)", _THROUGHPUT, "goodput (requests/second)")
    fields |= {name: value for name, value in zip(names, result.groups(), strict=True) if value}
    for phase in phases:
        fields |= zip(("benchmark type", "rate", "weights", "terminals"), phase, strict=True)
    return _reading(run, fields)


def _reading(run: RunText, fields: dict[str, str]) -> Reading:
    throughput, terminals = _figure(fields, _THROUGHPUT), _figure(fields, "terminals")
    version = fields.get("dbms version", "")
    release = _VERSION.search(version)
    average = _milliseconds(fields, "average")
    reading = run.reading("benchbase", "tps")._replace(
        throughput=throughput,
        connections=int(terminals) or None,
        engine="mariadb" if "mariadb" in version else squash(fields.get("dbms type", "")),
        engine_version=release[0] if release else "",
        workload_details=_details(fields),
        avg_ms=average,
        p95_ms=_milliseconds(fields, "95th percentile"),
        p99_ms=_milliseconds(fields, "99th percentile"),
        duration_s=_figure(fields, "elapsed time (nanoseconds)") / 1e9 or None,
    )
    # Sample configurations set a rate that few servers reach, and a summary does not state it.
    limited = 0 < _figure(fields, "rate") * _NEAR_LIMIT <= throughput
    busy_terminals = throughput * (average or 0) / 1000
    flags = {
        ABORTED: fields.get("final state") == "error",
        RATE_LIMITED: limited,
        "clients mostly idle": not limited and 0 < busy_terminals < _LEAST_BUSY_SHARE * terminals,
    }
    # Goodput also counts requests that end after the clock stops, so it may exceed throughput.
    stated = throughput and "goodput (requests/second)" in fields
    failed = 1 - _figure(fields, "goodput (requests/second)") / throughput if stated else 0
    return judged(reading, flags, error_share=max(failed, 0))


def _details(fields: dict[str, str]) -> tuple[str, ...]:
    scale = _figure(fields, "scalefactor")
    weights = ":".join(
        f"{number(each):g}" for each in re.findall(NUMBER, fields.get("weights", ""))
    )
    details = (
        fields.get("benchmark type", ""),
        f"scale {scale:.12g}" if scale else "",
        fields.get("isolation", "").removeprefix("transaction_").replace("_", " "),
        f"weights {weights}" if weights else "",
    )
    return tuple(filter(None, details))


def _milliseconds(fields: dict[str, str], name: str) -> float | None:
    microseconds = _figure(fields, f"{name} latency (microseconds)")
    return microseconds / 1000 or _figure(fields, f"{name} latency (milliseconds)") or None


def _figure(fields: dict[str, str], name: str) -> float:
    """Zero for what is missing or is no number. Numbers may be written as strings."""
    text = fields.get(name, "").strip()
    return number(text) if re.fullmatch(NUMBER, text) else 0.0
