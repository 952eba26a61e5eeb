"""go-tpc's TPC-C test, which `tiup bench tpcc` also runs, in its plain style."""

import math
import re

from hostplan.reading.documents import Document
from hostplan.reading.logtext import ARGUMENTS, NUMBER, RunText, number, shows
from hostplan.reading.quality import ABORTED, CUT_OFF, RATE_LIMITED, judged
from hostplan.reading.results import Parsed, Reading

_COMMAND = re.compile(rf"(?:go-tpc|tiup bench) (?=[^\n]*\brun\b){ARGUMENTS}")
_ROW = re.compile(r"\[summary\] (\w{1,30}) *- (takes\(s\): [^\n]{1,400})")
_NEW_ORDERS = re.compile(r"\[summary\] new_order *- takes\(s\): ")
_PROGRESS = re.compile(r"\[current\] new_order *- takes\(s\): ")
_FIELD = re.compile(rf"([\w.()]{{1,20}}): ({NUMBER})(?=,)")
_FIRST_ROW = re.compile(r"\[summary\] delivery *- ")
_OPTION = re.compile(r" --(warehouses|parts|weight|isolation)[ =]+([\d,]{1,40})")
_THREADS = re.compile(r" (?:--threads|-T)[ =]*(\d{1,7})\b")
_WAITS = re.compile(r" --wait(?!=f)|\] (?:keying|thinking)time-")


def recognises(document: Document) -> bool:
    return shows(document, (_NEW_ORDERS, _PROGRESS))


def parse(document: Document) -> Parsed:
    log = RunText.of(document)
    runs = log.runs((_COMMAND, _PROGRESS, _FIRST_ROW, _NEW_ORDERS), repeating=_PROGRESS)
    remedy = "This go-tpc log has no summary of new orders. Import a finished TPC-C run."
    return log.read_each(runs, _reading, remedy, commands=((_COMMAND,), _THREADS))


def _reading(run: RunText) -> Reading | None:
    rows = {
        row[1]: {name: number(value) for name, value in _FIELD.findall(row[2])}
        for row in run.every(_ROW)
    }
    if "new_order" not in rows and not run.last(_PROGRESS):
        return None
    orders = rows.get("new_order", {})
    threads = run.in_command(_THREADS)
    details = sorted(f"{found[1]} {found[2]}" for found in run.in_command(_OPTION))
    # Some versions print percentiles that are far too low, and their mean gives them away.
    total_ms = orders.get("avg(ms)", 0) * orders.get("count", 0)
    is_timed = math.isclose(total_ms, orders.get("sum(ms)", 0), rel_tol=0.2)
    reading = run.reading("go-tpc tpcc", "new-orders")._replace(
        throughput=orders.get("tpm", 0) / 60,
        connections=int(threads[-1][1]) if threads else None,
        # The CH-benCHmark runs analytical queries beside the same transactions.
        workload_details=(*details, *["with queries"] * bool(re.search(r"\] q\d", run.text))),
        p95_ms=orders.get("95th(ms)") if is_timed else None,
        p99_ms=orders.get("99th(ms)") if is_timed else None,
        duration_s=orders.get("takes(s)"),
    )
    counts = {name: row.get("count", 0) for name, row in rows.items()}
    failed = sum(count for name, count in counts.items() if name.endswith("_err"))
    flags = {
        CUT_OFF: "tpm" not in orders,
        # Without a time limit, an interrupt is the only way to end a run.
        ABORTED: "got signal [" in run.text and " --time" in run.command,
        RATE_LIMITED: bool(_WAITS.search(run.command + run.text)),
    }
    return judged(reading, flags, error_share=failed and failed / sum(counts.values()))
