"""YCSB's output, from its text exporter and both JSON exporters."""

import re
from collections import defaultdict

from hostplan.reading.documents import Document
from hostplan.reading.logtext import ARGUMENTS, NUMBER, RunText, number, sample, shows
from hostplan.reading.quality import CUT_OFF, judged
from hostplan.reading.results import Parsed, Reading, Unreadable
from hostplan.tools import ycsb_workload as shared
from hostplan.tools.ycsb_workload import THREADS, Operation, engine_of

_Section = dict[str, float]
_OPERATION_NAME = r"[\w-]{1,40}"
_MEASURES = (
    r"runtime\(ms\)|throughput\(ops/sec\)|(?:total )?operations|return=[\w-]{1,40}"
    r"|(?:average|9[59]thpercentile)latency\([um]s\)|average|p9[59]"
)


def _rows(section: str, measures: str) -> list[re.Pattern[str]]:
    """As text and as JSON, whose objects one exporter writes with no commas between them."""
    gap = r'"? {0,4}[,;\t][ "]{0,8}'
    return [
        re.compile(rf"\[({section})\]{gap}({measures}){gap}({NUMBER})"),
        re.compile(
            rf'"metric"\s*:\s*"({section})",\s*"measurement"\s*:\s*"({measures})",'
            rf'\s*"value"\s*:\s*"?({NUMBER})'
        ),
    ]


_ROWS = _rows(_OPERATION_NAME, _MEASURES)
_COMMANDS = (
    re.compile(rf"ycsb(?<!go-ycsb)(?:\.sh|\.bat)? +(?=(?:load|run) +\w[\w.-]* +[-\\]){ARGUMENTS}"),
    re.compile(rf"ycsb\.client +(?=-){ARGUMENTS}"),
    re.compile(rf"command line: +(?=-){ARGUMENTS}"),
)
_STARTED = re.compile(r"starting test\.")
_STAGES = (
    *_COMMANDS,
    _STARTED,
    re.compile(r" 0 sec: 0 operations;(?![^\n]{0,200}\[)"),
    *_rows("overall", r"runtime\(ms\)"),
    *_rows("overall", r"throughput\(ops/sec\)"),
)
_STATUS = re.compile(rf" sec: \d+ operations; ({NUMBER}) current ops/sec")
_SIGNS = (
    *_rows("overall|read|update|insert|scan|cleanup", rf"{_MEASURES}|\d+"),
    re.compile(r"ycsb(?: client \d|\.client -)"),
    _STATUS,
)
_PHASE = re.compile(r"(?:^ycsb\S* +| -)(load|run|t)(?!\S)")
_BINDINGS = (
    re.compile(r"jdbc:(\w{1,20}):"),
    re.compile(r"-db +[\w.]{0,60}?\.db\.(\w{1,40})"),
    re.compile(r"ycsb(?:\.sh|\.bat)? +(?:load|run) +(\w{1,40})"),
    re.compile(r"(mongo) (?:client )?connection created"),
)
_THREAD_STARTED = "dbwrapper: report latency"
_SUCCESSES = ("return=ok", "return=0", "return=batched_ok")
_FAILURE_SECTION = re.compile(
    r"(.+)-(?:failed|error|not_found|not_implemented|unexpected_state|bad_request|forbidden"
    r"|service_unavailable)"
)
_NOT_WORKLOAD = re.compile(r"overall|cleanup|verify|start|commit|abort|rollback|intended-.*|tx-.*")


def recognises(document: Document) -> bool:
    return shows(document, _SIGNS)


def parse(document: Document) -> Parsed:
    log = RunText.of(document)
    remedy = "This YCSB log has no [OVERALL] throughput. Import the whole output of a finished run."
    return log.read_each(log.runs(_STAGES), _reading, remedy, (_COMMANDS[::-1], THREADS))


def _reading(run: RunText) -> Reading | None:
    properties = shared.command_properties(run)
    stated = _PHASE.search(run.command.lower())
    phase = "" if not stated else "load" if stated[1] == "load" else "run"
    text = run.command.lower() + run.text
    engines = (engine_of(found[1]) for each in _BINDINGS if (found := each.search(text)))
    engine = next(filter(None, engines), "")
    sections = _sections(run)
    overall = sections.get("overall", {})
    throughput = overall.get("throughput(ops/sec)")
    rates = [number(status[1]) for status in sample(_STATUS, run.text, 0, len(run.text))]
    if throughput is None and not run.last(_STATUS):
        if sections or run.last(_STARTED):
            raise Unreadable(
                "The run has no [OVERALL] throughput. Let YCSB finish, and import its whole output."
            )
        return None
    operations = _operations(sections)
    details = shared.workload_details(operations, properties, phase)
    reading = run.reading("ycsb", "ops")._replace(
        throughput=throughput,
        connections=shared.stated_threads(properties) or _counted_threads(run, sections, engine),
        engine=engine,
        workload_details=details,
        duration_s=overall.get("runtime(ms)", 0) / 1000 or None,
    )
    if "commit" in sections:
        # The throughput counts transactions, whose latency is not reported.
        reading = reading._replace(workload_details=(*details, "transactions"))
    else:
        reading = shared.with_latencies(reading, operations)
    return judged(
        reading,
        [CUT_OFF] if throughput is None else shared.rate_flags(properties),
        error_share=shared.error_share(operations),
        # The last status line covers only the moment in which the threads stop.
        interval_rates=rates[:-1],
    )


def _sections(run: RunText) -> dict[str, _Section]:
    sections: dict[str, _Section] = defaultdict(dict)
    for pattern in _ROWS:
        for row in run.every(pattern):
            sections[row[1]].setdefault(row[2].removeprefix("total "), number(row[3]))
    return dict(sections)


def _operations(sections: dict[str, _Section]) -> dict[str, Operation]:
    timed_failures: dict[str, float] = defaultdict(float)
    for name, section in sections.items():
        if failure := _FAILURE_SECTION.fullmatch(name):
            timed_failures[failure[1]] += section.get("operations", 0)
    return {
        name: _operation(sections.get(name, {}), timed_failures.get(name, 0))
        for name in (*sections, *timed_failures)
        if not _NOT_WORKLOAD.fullmatch(name) and not _FAILURE_SECTION.fullmatch(name)
    }


def _operation(section: _Section, timed_failures: float) -> Operation:
    """Old versions count failures among the operations, and only the return codes tell."""
    returns = {key: count for key, count in section.items() if key.startswith("return=")}
    succeeded = sum(returns.pop(key, 0) for key in _SUCCESSES)

    def milliseconds(name: str, raw_name: str) -> float | None:
        microseconds = section.get(f"{name}latency(us)") or section.get(raw_name, 0)
        return microseconds / 1000 or section.get(f"{name}latency(ms)") or None

    return Operation(
        succeeded if succeeded or returns else section.get("operations", 0),
        max(sum(returns.values()), timed_failures),
        milliseconds("average", "average"),
        milliseconds("95thpercentile", "p95"),
        milliseconds("99thpercentile", "p99"),
    )


def _counted_threads(run: RunText, sections: dict[str, _Section], engine: str) -> int | None:
    """Each thread cleans up once, but the HBase bindings record that a second time."""
    cleanups = int(sections.get("cleanup", {}).get("operations", 0))
    started = run.text.count(_THREAD_STARTED)
    if started > 1 and cleanups in (0, started, 2 * started):
        return started
    return (cleanups // 2 if engine == "hbase" and not cleanups % 2 else cleanups) or None
