"""clickhouse-benchmark's reports, as text and as the file that its --json option writes."""

import re
import zlib
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hostplan.reading.documents import Document
from hostplan.reading.logtext import NUMBER, RunText, number, shows
from hostplan.reading.quality import ABORTED, CUT_OFF, judged
from hostplan.reading.results import Parsed, Problem, Reading, Unreadable

_QUOTED = r""""[^"]{0,9000}"|'[^']{0,9000}'"""
_HERE_DOCUMENT = r"(?<!<)<<-? ?\W?(?P<mark>\w++)(?s:.{0,9000}?)\n\W*(?P=mark)\b"
_COMMAND = re.compile(
    rf"(?:(?:echo|cat) +(?:{_QUOTED}|\S++) *\| *clickhouse[ -]benchmark"
    rf"|clickhouse[ -]benchmark +(?=[-<\\]))(?:{_QUOTED}|{_HERE_DOCUMENT}|\\\n|[^\n]){{0,4000}}+"
)
_LOADED = re.compile(r"loaded (\d{1,9}) queries\.")
_EXECUTED = re.compile(r"queries executed: (\d{1,18})")
_RATE = re.compile(rf"qps: ({NUMBER}), rps: {NUMBER}, mib/s")
_COUNTS = re.compile(r"queries:? (\d{1,18}), (?:errors:? (\d{1,18}), )?(?=qps)")
_PERCENTILE = re.compile(rf"\b(9[59])(?:[.,]0+)?%\s+({NUMBER}) sec")
_CONCURRENCY = re.compile(r"(?<!\S)(?:-c|--concurrency)[ =]*(\S{1,20})")
_COUNT = re.compile(r"(?<!\S)(?:-c|--concurrency)[ =]*(\d{1,7})")
_RAMP = re.compile(r" (?:-C|--max_concurrency)[ =]*[1-9$]|Concurrency: \d+ of \d+ parallel")
_QUERY = re.compile(
    rf"(?:<<<|--query[ =]|-q |^echo |^cat |<(?!<))\s*({_QUOTED}|[^\s<]+)|<<((?s:.+))"
)
_ERROR = re.compile(r"an error occurred while processing the query")
_STATISTICS = re.compile(r'"statistics"\s*:\s*\{(?=[^{}]{0,600}"mibps")')
_NEXT_SERVER = re.compile(r'\}\s*\}\s*,\s*"[^"\n]{1,300}"\s*:\s*\{\s*"statistics"')
_JSON_FIELD = re.compile(rf'"(qps|num_queries|num_errors|\d\d?)"\s*:\s*"?({NUMBER})')
_COMPARISON = (
    "The run compares several servers, which share its connections. Test one server at a time."
)
_PER_CONNECTION = "QPS may be per connection"
_PER_CONNECTION_ADVICE = (
    "Some versions write QPS per connection in JSON, and this figure fits one connection. "
    "If the run had more, undo the import and use the text report."
)
_NEARLY_ALL = 0.98


class _Report(NamedTuple):
    """Of one interval, or of the whole run: both are printed alike."""

    start: int
    end: int
    executed: int
    queries: int
    errors: int
    rates: list[re.Match[str]]
    """One for each server."""

    @property
    def covers_the_run(self) -> bool:
        return self.queries + self.errors >= _NEARLY_ALL * self.executed


def recognises(document: Document) -> bool:
    return shows(document, (_RATE, _STATISTICS, _LOADED))


def parse(document: Document) -> Parsed:
    log = RunText.of(document)
    remedy = "This clickhouse-benchmark log has no report. Import what it prints to stderr."
    starts = [found.start() for found in _STATISTICS.finditer(log.text)]
    if _RATE.search(log.text) or not starts:
        return log.read_each(_text_runs(log), _text_reading, remedy, ((_COMMAND,), _COUNT))
    if _NEXT_SERVER.search(log.text):
        raise Unreadable(_COMPARISON)
    parsed = log.read_each(log.cut(starts[1:]), _json_reading, remedy)
    parsed.problems += [
        Problem(document.name, reading.source.line, _PER_CONNECTION_ADVICE)
        for reading in parsed.readings
        if _PER_CONNECTION in reading.flags
    ]
    return parsed


def _text_runs(log: RunText) -> Iterator[RunText]:
    for run in log.runs((_COMMAND, _LOADED)):
        if _LOADED.search(run.text):
            yield run
            continue
        # With no opening line, a run ends at a total that the next report does not continue.
        yield from run.cut(
            after.start
            for before, after in pairwise(_reports(run))
            if before.covers_the_run
            and after.executed - after.queries - after.errors < before.executed / 2
        )


def _reports(run: RunText) -> list[_Report]:
    reports = []
    headings = list(_EXECUTED.finditer(run.text))
    spans = pairwise([*(heading.start() for heading in headings), len(run.text)])
    for start, end in spans if headings else [(0, len(run.text))]:
        heading = _EXECUTED.match(run.text, start)
        counts = _COUNTS.findall(run.text, start, end)
        executed = int(heading[1]) if heading else 0
        queries = sum(int(count) for count, _ in counts) if counts else executed
        errors = sum(int(count or 0) for _, count in counts)
        rates = list(_RATE.finditer(run.text, start, end))
        if heading or rates:
            reports.append(_Report(start, end, executed, queries, errors, rates))
    return reports


def _text_reading(run: RunText) -> Reading | None:
    reports = _reports(run)
    loaded, failure = run.last(_LOADED), run.last(_ERROR)
    if not reports:
        if loaded:
            raise Unreadable("The run has no report. Let it finish, and import all that it prints.")
        return None
    *intervals, final = reports
    if len(final.rates) > 1:
        raise Unreadable(_COMPARISON)
    if _RAMP.search(run.command + run.printed) and not run.command.isupper():
        raise Unreadable("With -C the connections rise during the run. Run each count with -c.")
    run.last(_EXECUTED, final.start)
    run.last(_COUNTS, final.start)
    rate = number(run.quote(final.rates[0])[1]) if final.rates else 0.0
    percentiles = {
        found[1]: 1000 * number(run.quote(found)[2]) or None
        for found in _PERCENTILE.finditer(run.text, final.start, final.end)
    }
    connections = _concurrency(run) if run.command else None
    details = [f"queries {loaded[1]}"] if loaded else []
    if query := _QUERY.search(run.command.lower()):
        details.append(f"input {checksum(query[1] or query[2])}")
    reading = _unmeasured(run)._replace(connections=connections, workload_details=tuple(details))
    if not final.covers_the_run:
        return judged(reading, [ABORTED if failure else CUT_OFF])
    return judged(
        reading._replace(
            throughput=rate,
            p95_ms=percentiles.get("95"),
            p99_ms=percentiles.get("99"),
            duration_s=final.queries / rate if rate and final.queries else None,
        ),
        # An error that is not counted is one that stopped the run.
        [ABORTED] if failure and not final.errors else [],
        error_share=final.errors / (final.queries + final.errors) if final.errors else 0.0,
        interval_rates=[number(each.rates[0][1]) for each in intervals if each.rates],
    )


def _concurrency(run: RunText) -> int | None:
    """One by default, and unknown where a script gives it as a variable."""
    stated = [found[1] for found in run.in_command(_CONCURRENCY)] or ["1"]
    return int(stated[0]) if stated[0].isdecimal() else None


def checksum(query: str) -> str:
    """The same however the query is quoted or broken into lines."""
    words = re.sub(r"\n(?:>|:-\]) ", " ", query).strip("\"'").split()
    return f"{zlib.crc32(' '.join(words).encode()):08x}"


def _json_reading(run: RunText) -> Reading:
    fields = {found[1]: number(found[2]) for found in run.every(_JSON_FIELD)}
    rate, queries, errors = (fields.get(key, 0) for key in ("qps", "num_queries", "num_errors"))
    reading = _unmeasured(run)._replace(
        throughput=rate,
        p95_ms=1000 * fields.get("95", 0) or None,
        p99_ms=1000 * fields.get("99", 0) or None,
        duration_s=queries / rate if rate and queries else None,
    )
    # By Little's law, rate times latency is the number of connections that the rate is for.
    one_connection = 0 < rate * fields.get("50", 0) < 1.4
    return judged(
        reading,
        [_PER_CONNECTION] if one_connection else [],
        error_share=errors / (queries + errors) if errors else 0.0,
    )


def _unmeasured(run: RunText) -> Reading:
    return run.reading("clickhouse-benchmark", "qps")._replace(engine="clickhouse")
