"""go-ycsb's output, in its plain, table and JSON styles."""

import re
from collections.abc import Iterator
from itertools import pairwise

from hostplan.reading.documents import Document
from hostplan.reading.logtext import ARGUMENTS, NUMBER, RunText, number, sample, shows
from hostplan.reading.quality import ABORTED, CUT_OFF, judged
from hostplan.reading.results import Parsed, Reading, Unreadable
from hostplan.tools import ycsb_workload as shared
from hostplan.tools.ycsb_workload import READ_MODIFY_WRITE, THREADS, Operation

_Row = dict[str, float]
_COMMAND = re.compile(rf"go-ycsb +(load|run) +(\w+){ARGUMENTS}")
_PROPERTIES = re.compile(r"\* properties \*")
_FINISHED = re.compile(r"run finished, takes \d[\w.,]{0,30}")
_COUNTS = rf"- takes\(s\): ({NUMBER}), count: (\d{{1,18}}), ops: "
_PROGRESS = re.compile(_COUNTS)
_SIGNS = (_FINISHED, _PROGRESS, re.compile(r'"dotransactions"="'))
_PROPERTY = re.compile(rf'"({shared.PROPERTY_NAMES}|dotransactions)"="(\w{{1,18}})"')
_BINDING_PROPERTY = re.compile(r'"(\w{1,20})\.[\w.]{1,60}"="')
_INTERRUPTED = re.compile(r"got signal \[\w+\] to exit")
_PLAIN_ROW = re.compile(
    rf"\b([a-z_]{{1,40}}) {{0,20}}- (takes\(s\): {NUMBER}(?:, [\w.()]{{1,20}}: {NUMBER})+)"
)
_JSON_ROW = re.compile(r'\{(?=[^{}]{0,600}"operation": ?"(\w{1,40})")([^{}]{1,900})\}')
_TABLE_HEADER = re.compile(r"\| +operation +\|([^\n]{1,400})")
_TABLE_ROW = re.compile(rf"\| ([a-z_]{{1,40}}) +\|((?: +{NUMBER} +\|)+)")
_FIELD = re.compile(rf'([\w.()]{{1,20}})"?: ?"?({NUMBER})')
_LONGEST_SUMMARY = 10_000


def recognises(document: Document) -> bool:
    return shows(document, _SIGNS)


def parse(document: Document) -> Parsed:
    log = RunText.of(document)
    runs = log.runs((_COMMAND, _PROPERTIES, _FINISHED))
    remedy = "This go-ycsb log has no results. Import the whole output of a finished run."
    return log.read_each(runs, _reading, remedy, ((_COMMAND,), THREADS))


def _reading(run: RunText) -> Reading | None:
    command = _COMMAND.search(run.command.lower())
    properties = shared.command_properties(run)
    properties |= {found[1]: found[2] for found in run.every(_PROPERTY)}
    phases = {"true": "run", "false": "load"}
    phase = phases.get(properties.get("dotransactions", ""), command[1] if command else "")
    finished = run.last(_FINISHED)
    if not finished and not run.last(_PROGRESS):
        if "dotransactions" in properties:
            raise Unreadable(
                "The run has no results. Let go-ycsb finish, and import all it prints."
            )
        return None
    rows = _final_rows(run, finished.end()) if finished else {}
    operations = _operations(rows)
    stopped = [ABORTED] if run.last(_INTERRUPTED) else [] if rows else [CUT_OFF]
    reading = run.reading("go-ycsb", "ops")._replace(
        throughput=_throughput(rows),
        connections=shared.stated_threads(properties),
        engine=shared.engine_of(command[2]) if command else _engine_of_properties(run),
        workload_details=shared.workload_details(operations, properties, phase),
        duration_s=max((row.get("takes(s)", 0) for row in rows.values()), default=None),
    )
    return judged(
        shared.with_latencies(reading, operations),
        stopped or shared.rate_flags(properties),
        error_share=shared.error_share(operations),
        interval_rates=_interval_rates(run.text[: finished.start()], rows) if finished else (),
    )


def _final_rows(run: RunText, start: int) -> dict[str, _Row]:
    """The rows straight after `Run finished`. Progress rows look the same."""
    rows: dict[str, _Row] = {}
    end = start
    for found, row in _rows(run.text, start, start + _LONGEST_SUMMARY):
        name = found[1].replace("_", "-")
        if name in rows or (rows and run.text.count("\n", end, found.start()) > 2):
            break
        rows[name] = row
        end = run.quote(found).end()
    return rows


def _rows(text: str, start: int, end: int) -> Iterator[tuple[re.Match[str], _Row]]:
    for style in (_PLAIN_ROW, _JSON_ROW):
        for found in style.finditer(text, start, end):
            yield found, {name: number(value) for name, value in _FIELD.findall(found[2])}
    if header := _TABLE_HEADER.search(text, start, end):
        # The table's writer turns the dot of 99.9th into a space.
        names = header[1].replace(" ", "").split("|")
        for found in _TABLE_ROW.finditer(text, header.end(), end):
            values = map(number, re.findall(NUMBER, found[2]))
            yield found, dict(zip(names, values, strict=False))


def _operations(rows: dict[str, _Row]) -> dict[str, Operation]:
    operations = {}
    for name in sorted({name.removesuffix("-error") for name in rows} - {"total"}):
        row = rows.get(name, {})
        # TOTAL has the true percentiles of the mix, unless it times the halves of an operation.
        whole = row if READ_MODIFY_WRITE in rows else rows.get("total", row)
        operations[name] = Operation(
            row.get("count", 0),
            rows.get(f"{name}-error", {}).get("count", 0),
            row.get("avg(us)", 0) / 1000 or None,
            whole.get("95th(us)", 0) / 1000 or None,
            whole.get("99th(us)", 0) / 1000 or None,
        )
    return operations


def _throughput(rows: dict[str, _Row]) -> float:
    """Successes only. A read-modify-write is one operation, though counted as read and update."""
    rates = {name: row.get("ops", 0) for name, row in rows.items() if not name.endswith("-error")}
    pairs = rates.pop(READ_MODIFY_WRITE, 0)
    return max(rates.get("total", sum(rates.values())) - pairs, 0)


def _interval_rates(progress: str, rows: dict[str, _Row]) -> list[float]:
    """Of the commonest operation. Progress rows count from the start of the run."""
    name = max(rows, key=lambda name: rows[name].get("count", 0), default="").replace("-", "_")
    found = sample(re.compile(rf"{name} {{0,20}}{_COUNTS}"), progress, 0, len(progress))
    marks = [(0.0, 0), *((number(row[1]), int(row[2])) for row in found)]
    return [
        (count - earlier) / (end - start)
        for (start, earlier), (end, count) in pairwise(marks)
        if name and end > start
    ]


def _engine_of_properties(run: RunText) -> str:
    engines = {shared.engine_of(binding) for binding in _BINDING_PROPERTY.findall(run.text)} - {""}
    return engines.pop() if len(engines) == 1 else ""
