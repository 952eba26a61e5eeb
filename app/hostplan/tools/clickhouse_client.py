"""The timing lines of clickhouse-client. Each is one query on one connection."""

import re

from hostplan.reading.documents import Document
from hostplan.reading.logtext import NUMBER, RunText, number, shows
from hostplan.reading.quality import ABORTED, judged
from hostplan.reading.results import Parsed, Reading, Unreadable
from hostplan.tools.clickhouse import checksum

_TIMING = re.compile(rf" in set\. elapsed: ({NUMBER}) sec\.[^\n]*+(\s*+received exception)?")
_STATEMENT = re.compile(
    r"(?:^[ \t]*+|:\) )((select|with|insert|set|use|create|drop|alter|optimize|system|show|explain)"
    r"\s(?:[^\n]|\n(?!\s*\n|query id:|\?|\d+ rows? in set))*+)",
    re.M,
)


def recognises(document: Document) -> bool:
    return shows(document, (_TIMING,))


def parse(document: Document) -> Parsed:
    log = RunText.of(document)
    runs = log.cut(timing.end() for timing in _TIMING.finditer(log.text))
    return log.read_each(runs, _reading, "This clickhouse-client session times no query.")


def _reading(run: RunText) -> Reading | None:
    if not (timing := run.last(_TIMING)):
        return None
    # The client may print a query again, in a form that does not depend on how it was typed.
    statements = _STATEMENT.findall(run.text)
    if not statements:
        raise Unreadable("The time has no query above it. Copy the session with its queries.")
    query, verb = statements[-1]
    if verb not in ("select", "with", "insert"):
        return None
    seconds = number(timing[1])
    reading = run.reading("clickhouse-client", "qps")._replace(
        throughput=seconds and 1 / seconds,
        connections=1,
        engine="clickhouse",
        workload_details=(f"query {checksum(query)}",),
        avg_ms=1000 * seconds or None,
        duration_s=seconds,
    )
    return judged(reading, {ABORTED: bool(timing[2]) or "query was cancelled" in run.text})
