"""sysbench logs. The layout is told from the lines themselves, never from the banner's version."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from hostplan.reading import logtext, quality
from hostplan.reading.documents import Document
from hostplan.reading.logtext import COUNT, DECIMAL, LogLine, number, sample
from hostplan.reading.quality import ABORTED, CUT_OFF, RATE_LIMITED, Interval
from hostplan.reading.results import Parsed, Problem, Reading, Unreadable
from hostplan.tools.sysbench.workload import NAME, Mix, details_of, script_and_options
from hostplan_models.records import Source

# The layouts of sysbench's interval lines.

_D = DECIMAL
_POINT = r"\d{1,20}+\.\d++"
CSV_ROW = rf"\d{{1,9}}+,\d{{1,7}}+(?:,{_POINT}){{8}}"

_TEXT_LINE = re.compile(
    rf"\[ *+(?P<time>\d{{1,9}}+)s *+\] ++(?:thds:|threads:|intermediate results:) ++"
    rf"(?P<threads>\d{{1,7}}+)(?: threads)?,? ++(?P<counted>[te]ps): ++(?P<rate>{_D})(?=[ ,])"
    rf"(?:(?: ++qps: ++{_D} ++\(r/w/o:|, ++reads(?:/s)?:) ++(?P<reads>{_D})"
    rf"(?:/|, ++writes(?:/s)?: ++)(?P<writes>{_D})(?:/(?P<others>{_D}))?)?"
    rf"(?:.{{0,80}}?err(?:ors|/s):? ++(?P<errors>{_D}))?",
    re.I,
)
_CSV_LINE = re.compile(
    rf"(?<![\d.])(?P<time>\d{{1,9}}+),(?P<threads>\d{{1,7}}+),(?P<rate>{_POINT}),{_POINT},"
    rf"(?P<reads>{_POINT}),(?P<writes>{_POINT}),(?P<others>{_POINT}),{_POINT},"
    rf"(?P<errors>{_POINT})(?P<counted>)"
)
_TRANSACTIONS = re.compile(rf"[te]ps: ++({_D})", re.I)
_USUAL_TRANSACTIONS = re.compile(rf"tps: ({_D})")
_READS_AND_WRITES = re.compile(
    rf"(?:r/w/o|reads(?:/s)?): ++({_D})(?:/|(?: Mi?B/s|,) writes(?:/s)?: ++)({_D})", re.I
)
# sysbench's counters can wrap around and print about 1.8e19 for an interval.
_OVERFLOWED = 1e12


class IntervalLine(NamedTuple):
    """One interval line in full."""

    interval: Interval
    mix: Mix | None
    counts_events: bool


def sampled_rates(text: str, span: tuple[int, int] | None, unit: str) -> list[float]:
    """Enough rates to judge steadiness by. They are proportional to the run's unit."""
    if span is None:
        return []
    if unit in ("qps", "iops"):
        found = sample(_READS_AND_WRITES, text, *span)
        rates = [number(line[1]) + number(line[2]) for line in found]
    elif _CSV_LINE.search(text, span[0], span[0] + 300):
        rates = [number(line["rate"]) for line in sample(_CSV_LINE, text, *span)]
    else:
        found = sample(_USUAL_TRANSACTIONS, text, *span) or sample(_TRANSACTIONS, text, *span)
        rates = [number(line[1]) for line in found]
    return [rate for rate in rates if rate < _OVERFLOWED]


def reports(text: str, span: tuple[int, int] | None) -> list[IntervalLine]:
    """Every line of a run that has no summary."""
    if span is None:
        return []
    lines = list(_TEXT_LINE.finditer(text, *span)) or _CSV_LINE.finditer(text, *span)
    read = (_report(text, line, span) for line in lines)
    return [report for report in read if max(report.interval.rate, _queries(report)) < _OVERFLOWED]


def mean_mix(lines: list[IntervalLine]) -> Mix | None:
    mixes = [line.mix for line in lines if line.mix]
    if not mixes:
        return None
    transactions, reads, writes, others, errors = zip(*mixes, strict=True)
    other = None if None in others else fmean(others)
    return Mix(fmean(transactions), fmean(reads), fmean(writes), other, fmean(errors))


def _queries(line: IntervalLine) -> float:
    return line.mix.reads + line.mix.writes + (line.mix.others or 0) if line.mix else 0.0


def _report(text: str, line: re.Match[str], span: tuple[int, int]) -> IntervalLine:
    rate, errors = number(line["rate"]), number(line["errors"] or "0")
    others = number(line["others"]) if line["others"] else None
    mix = None
    if line["reads"]:
        mix = Mix(rate, number(line["reads"]), number(line["writes"]), others, errors)
    end = text.find("\n", line.end(), min(span[1], line.end() + 200)) + 1 or line.end()
    interval = Interval(line.start(), end, int(line["time"]), rate, int(line["threads"]), errors)
    return IntervalLine(interval, mix, (line["counted"] or "").lower() == "eps")


# Cuts a log into one block per run, and names the lines in each.

Summary = dict[str, re.Match[str]]
"""The lines of one closing or checkpoint report, by kind."""

# With fewer than two decimals, the log was cut inside the number.
_DECIMAL = r"\d{1,20}+[.,]\d\d++"
_TOTAL_AND_RATE = rf"({COUNT}) \( ?({_DECIMAL}) per sec\.\)"
_LATENCY = rf"({_DECIMAL}) ?(ms|s|us)?$"
_CLOCK = r"\[ ?[\d.]++s ?\]"
_SIZE = r"([\d.,]++ ?[kmgt]?)i?b"

_RUN_LINES = {
    "banner": r"sysbench v?\d++\.\d[\w.-]*+(?::| \(|$)",
    "options": r"running the test with following options",
    "threads": r"number of threads: (\d{1,7})$",
    "rate": r"target transaction rate",
    "started": r"threads started",
    "interval": rf"{_CLOCK} (?:thds:|threads:|reads:|intermediate results:)",
    "interval__queue": rf"{_CLOCK} queue length",
    "interval__row": f"{CSV_ROW}$",
    "histogram": r"value -++ distribution",
    "checkpoint": rf"{_CLOCK} checkpoint report",
    "forced": r"fatal: the --(?:max-)?time limit has expired",
    "fatal": r"fatal: ",
    "fatal__panic": r"panic: ",
    "fatal__crash": r"segmentation fault",
    "command": r"sysbench (?=.*\brun\b)(?=.*(?:--|oltp_))",
    "command__lua": r"tpcc\.lua (?=.*\brun\b)",
    "database": r"sql statistics:",
    "database__old": r"oltp test statistics:",
    "distribution": r"using (\w+) distribution",
    "tables": rf"using ({COUNT}) test tables",
    "primes": rf"prime numbers limit: ({COUNT})$",
    "primes__old": rf"maximum prime number checked in cpu test: ({COUNT})$",
    "file_mode": r"doing (random \S+|sequential \S+)(?: \(creation\))? test",
    "file_size": rf"{_SIZE} total file size",
    "block_size": rf"block size {_SIZE}",
    "file_flags": r"extra file open flags: (.+)",
    "file_io": r"using (.{1,20}) i/o mode",
    "file_ratio": rf"read/write ratio for combined random io test: ({_DECIMAL})",
    "fsync_each": rf"periodic fsync enabled, calling fsync\(\) each ({COUNT})",
    "fsync_all": r"calling fsync\(\) after each write",
}
_SUMMARY_LINES = {
    "read": rf"read: ({COUNT})$",
    "write": rf"write: ({COUNT})$",
    "other": rf"other: ({COUNT})$",
    "transactions": rf"transactions: {_TOTAL_AND_RATE}",
    "queries": rf"queries: {_TOTAL_AND_RATE}",
    "queries__old": rf"read/write requests: {_TOTAL_AND_RATE}",
    "errors": rf"ignored errors: {_TOTAL_AND_RATE}",
    "errors__old": rf"deadlocks: {_TOTAL_AND_RATE}",
    "speed": rf"events per second: ({_DECIMAL})$",
    "file_reads": rf"read(?:s/s: |: iops=)({_DECIMAL})(?: |$)",
    "file_writes": rf"write(?:s/s: |: iops=)({_DECIMAL})(?: |$)",
    "file_requests": rf"({_DECIMAL}) requests/sec executed",
    "time": rf"t(?:otal time|ime elapsed): ({_DECIMAL})s",
    "events": rf"total number of events: ({COUNT})$",
    "latency": r"latency \((ms|s|us)\w*\):",
    "avg": rf"avg: {_LATENCY}",
    "percentile": rf"(\d{{1,3}})(?:th)? percentile: {_LATENCY}",
    "fairness": rf"events \(avg/stddev\): ({_DECIMAL})/",
    "end": r"execution time \(avg/stddev\)",
}
_THREADS_OPTION = re.compile(r"--(?:num-)?threads[= ](\d{1,7})\b")
_REPEATED = r"\[ *+\d++s ?\] (?:th|reads|queue|Inter)"
_GRAMMAR = logtext.Grammar(
    _RUN_LINES | _SUMMARY_LINES,
    {
        "interval": _REPEATED,
        "interval__row": r"\d++,\d++,\d++\.",
        "histogram": r" *+[\d.,]++ \|[ *]",
    },
)
_OPENING = ("banner", "options", "threads")
"""The lines that may start a run, in the order in which they are printed."""


@dataclass
class SysbenchBlock(logtext.Block):
    checkpoints: list[Summary] = field(default_factory=list)
    _in_checkpoint: bool = False

    @property
    def has_opening(self) -> bool:
        return any(kind in self.facts for kind in (*_OPENING, "started"))

    def ends_before(self, kind: str) -> bool:
        if kind in _SUMMARY_LINES:
            return not self._in_checkpoint and (kind in self.summary or "end" in self.summary)
        if kind in _OPENING:
            later = (*_OPENING[_OPENING.index(kind) :], "started", "fatal")
            begun = self.intervals or self.checkpoints or self.summary
            return bool(begun) or any(name in self.facts for name in later)
        if kind in ("fatal", "forced", "histogram"):
            return "end" in self.summary
        return bool(self.summary)

    def add(self, kind: str, line: LogLine) -> None:
        if kind in _SUMMARY_LINES:
            (self.checkpoints[-1] if self._in_checkpoint else self.summary)[kind] = line.found
            self._in_checkpoint &= kind != "end"
        elif kind == "interval":
            self.intervals = (self.intervals[0] if self.intervals else line.start, line.end)
            self._in_checkpoint &= not self.checkpoints or "avg" not in self.checkpoints[-1]
        elif kind == "checkpoint":
            self.checkpoints.append({})
            self._in_checkpoint = True
        else:
            self.facts.setdefault(kind, line.found)


def blocks(text: str) -> list[SysbenchBlock]:
    return _GRAMMAR.blocks(text, SysbenchBlock, _THREADS_OPTION)


# The fileio and cpu tests, which measure a machine and no database.

_FILE_SETTINGS = {
    "file_mode": "{}",
    "file_ratio": "read:write {}",
    "file_size": "{}B",
    "block_size": "{}B blocks",
    "file_io": "{}",
    "file_flags": "flags {}",
    "fsync_each": "fsync each {}",
}
_NUMBERS = ("file_reads", "file_writes", "file_requests", "speed", "time", "events")
_USUAL = {"synchronous", "flags (none)", "flags 0", "read:write 1.50", "fsync each 100"}


def as_machine_test(reading: Reading, block: SysbenchBlock) -> Reading | None:
    """For files, the rate is of reads and writes: the count of events has the fsyncs in it too."""
    report = block.summary
    kinds = block.facts.keys() | report.keys()
    values = {kind: number(line[1]) for kind, line in report.items() if kind in _NUMBERS}
    if not kinds.isdisjoint(("file_mode", "file_reads", "file_requests")):
        unit, details, rate = "iops", ["fileio", *_file_details(block)], values.get("file_requests")
        if "file_reads" in values and "file_writes" in values:
            rate = round(values["file_reads"] + values["file_writes"], 2)
    elif "primes" in kinds or "speed" in kinds:
        unit, details, rate = "events", ["cpu"], values.get("speed")
        details += [f"primes to {block.facts['primes'][1]}"] if "primes" in kinds else []
        if rate is None and values.get("time") and "events" in values and "avg" in report:
            rate = values["events"] / values["time"]
    else:
        return None
    reading = reading._replace(unit=unit, workload_details=tuple(details), script=details[0])
    return reading._replace(throughput=rate, duration_s=values.get("time") or None)


def _file_details(block: SysbenchBlock) -> list[str]:
    details = []
    for kind, wording in _FILE_SETTINGS.items():
        if kind in block.facts:
            value = block.facts[kind][1].replace(",", ".")
            details.append(wording.format(_size(value) if "size" in kind else value.lower()))
    if "fsync_all" in block.facts:
        details.append("fsync each write")
    elif "file_io" in block.facts and "fsync_each" not in block.facts:
        details.append("no periodic fsync")
    return [detail for detail in details if detail not in _USUAL]


def _size(printed: str) -> str:
    """Versions before 1.0 write 16Kb for 16KiB."""
    return f"{printed.upper()}i" if printed[-1].isalpha() else printed


# Turns the blocks of a sysbench log into readings.

_SIGNS = ("Running the test with following options", "queries performed:")
_OPENING_SIGNS = re.compile(
    r"sysbench \d\.\d[\w.-]{0,40}+(?::\s++multi| \(using)|SQL statistics:|Threads fairness:"
    r"|events per second: +\d|transactions: +\d++ +\([\d.,]++ per sec"
    r"|s ?\] (?:thds|threads|reads): +\d"
    rf"|s\] Intermediate results|\A{CSV_ROW}\n"
)
_OPENING_CHARACTERS = 3000
_RATE_OPTION = re.compile(r"--(?:tx-)?rate=[1-9]")
_MILLISECONDS = {"us": 0.001, "ms": 1.0, "s": 1000.0}
_HISTOGRAM_CEILING_MS = 100_000.0


def recognises(document: Document) -> bool:
    opening = logtext.plain(document.head[:_OPENING_CHARACTERS])
    return bool(_OPENING_SIGNS.search(opening)) or logtext.mentions(document, _SIGNS)


def parse(document: Document) -> Parsed:
    parsed = Parsed()
    text = logtext.plain(document.text)
    log = _SysbenchLog(document.name, text)
    for block in log.blocks:
        try:
            parsed.readings += log.readings(block)
        except Unreadable as error:
            parsed.problems.append(Problem(document.name, log.lines.at(block.start), str(error)))
    if not parsed.readings and not parsed.problems:
        raise Unreadable("This sysbench log has no results. Import the output of its run command.")
    return parsed


class _SysbenchLog:
    def __init__(self, file: str, text: str) -> None:
        self.file, self.text = file, text
        self.lines = logtext.LineNumbers(text)
        self.blocks = blocks(text)
        self._has_results = any(
            block.summary.keys() & {"transactions", "avg"} for block in self.blocks
        )

    def readings(self, block: SysbenchBlock) -> list[Reading]:
        """None for the blocks of `prepare` and `cleanup`."""
        if "transactions" in block.summary:
            return [self._finished(block, *_database_result(self._unmeasured(block), block))]
        test = as_machine_test(self._unmeasured(block), block)
        if test and test.throughput is not None:
            return [self._finished(block, test, block.summary)]
        if not test and "database" not in block.facts and {"time", "avg"} <= block.summary.keys():
            raise Unreadable(
                "This sysbench test has no SQL statistics, and is neither fileio nor cpu. "
                "Import the whole log of one of those, or of an oltp or tpcc script."
            )
        # Beside finished runs, one that merely stops was given up, and is listed as a problem.
        given_up = self._has_results and "fatal" not in block.facts
        if not given_up and (unfinished := list(self._unfinished(block))):
            return unfinished
        if fatal := block.facts.get("fatal"):
            complaint = logtext.quoted(fatal.string)
            raise Unreadable(f"sysbench gave no result: {complaint}. Fix that and rerun it.")
        if "database" in block.facts:
            raise Unreadable("The summary has no readable transactions line. Import the original.")
        if "threads" in block.facts or block.intervals or block.checkpoints:
            raise Unreadable("The run has no summary. Let sysbench finish, and import its log.")
        return []

    def _unmeasured(self, block: SysbenchBlock) -> Reading:
        excerpt = logtext.excerpt(self.text, block.start, block.end, block.intervals)
        return Reading(
            Source(self.file, self.lines.at(block.start), excerpt),
            throughput=None,
            unit="tps",
            connections=self._threads(block),
            guessed_workload=NAME,
            tool=NAME,
            block=" ".join(excerpt.split()),
        )

    def _threads(self, block: SysbenchBlock) -> int | None:
        if "threads" in block.facts:
            return int(block.facts["threads"][1])
        events, per_thread = _value(block.summary, "events"), _value(block.summary, "fairness")
        if per_thread and abs(events / per_thread - round(events / per_thread)) < 0.01:
            return round(events / per_thread)
        lines = reports(self.text, block.intervals)
        return max((line.interval.connections or 0 for line in lines), default=None)

    def _is_limited(self, block: SysbenchBlock) -> bool:
        if "rate" in block.facts:
            return True
        if (span := block.intervals) and "queue length" in self.text[
            span[0] : min(span[1], span[0] + 500)
        ]:
            return True
        return "threads" not in block.facts and bool(_RATE_OPTION.search(block.command))

    def _finished(self, block: SysbenchBlock, reading: Reading, report: Summary) -> Reading:
        percentile = _milliseconds(report, "percentile")
        capped = percentile is not None and percentile >= _HISTOGRAM_CEILING_MS
        rank = report["percentile"][1] if percentile and not capped else ""
        reading = reading._replace(
            avg_ms=_milliseconds(report, "avg"),
            p95_ms=percentile if rank == "95" else None,
            p99_ms=percentile if rank == "99" else None,
        )
        lacks_errors = "transactions" in report and "errors" not in report
        flags = {
            ABORTED: "fatal" in block.facts,
            RATE_LIMITED: self._is_limited(block),
            "forced shutdown": "forced" in block.facts,
            "part of a run": bool(block.checkpoints),
            "incomplete log": "avg" not in report or lacks_errors,
            "latency capped": capped,
        }
        errors = _value(report, "errors")
        done = _value(report, "queries" if reading.unit == "qps" else "transactions")
        return quality.judged(
            reading,
            flags,
            error_share=errors / (done + errors) if errors else 0.0,
            interval_rates=sampled_rates(self.text, block.intervals, reading.unit),
        )

    def _unfinished(self, block: SysbenchBlock) -> Iterator[Reading]:
        """Bare interval lines may be an excerpt. With more around them, the summary is missing."""
        lines = reports(self.text, block.intervals)
        flags = [RATE_LIMITED] if self._is_limited(block) else []
        if "fatal" in block.facts:
            flags.append(ABORTED)
        elif block.has_opening or "database" in block.facts:
            flags.append(CUT_OFF)
        if is_one := block.has_opening or ABORTED in flags:
            parts = [lines] if lines else []
        else:
            parts = [lines[run] for run in quality.separate_runs([line.interval for line in lines])]
        for run in parts:
            span = run[0].interval.start, run[-1].interval.end
            part = block if is_one else SysbenchBlock(*span, block.command, intervals=span)
            mix = mean_mix(run)
            reading = _with_workload(self._unmeasured(part), mix, block)
            steps = [line.interval for line in run]
            if run[0].counts_events:
                reading = self._unmeasured(part)._replace(unit="events")
                reading = as_machine_test(reading, block) or reading
            elif mix and not mix.transactions and not mix.errors and mix.reads + mix.writes:
                reading = reading._replace(unit="qps")
                steps = [line.interval._replace(rate=_queries(line)) for line in run]
            yield quality.from_intervals(reading, self.text, steps, flags)


def _database_result(unmeasured: Reading, block: SysbenchBlock) -> tuple[Reading, Summary]:
    # A checkpoint resets the counters, so each report covers only its own stretch of the run.
    reports = [report for report in (block.summary, *block.checkpoints) if "transactions" in report]
    summary = max(reports, key=lambda report: round(_stretch_s(report) or 0))
    transactions, errors = _value(summary, "transactions"), _value(summary, "errors")
    only_queries = not transactions and not errors and _value(summary, "queries") > 0
    counted = "queries" if only_queries else "transactions"
    throughput = number(summary[counted][2])
    duration = _stretch_s(summary) if block.checkpoints else _value(summary, "time")
    if throughput < 1 and duration:
        # Two decimals are too few for so slow a run.
        throughput = _value(summary, counted) / duration
    statements = (_value(summary, kind) for kind in ("read", "write", "other"))
    mix = Mix._make(
        (_value(summary, "events") if only_queries else transactions, *statements, errors)
    )
    reading = _with_workload(unmeasured, mix if "read" in summary else None, block)._replace(
        throughput=throughput,
        unit="qps" if only_queries else "tps",
        duration_s=duration or _stretch_s(summary),
    )
    return reading, summary


def _with_workload(reading: Reading, mix: Mix | None, block: SysbenchBlock) -> Reading:
    script, options = script_and_options(mix, block.command)
    # Version 0.4 prints two settings that later ones leave to the command.
    printed = (kind for kind in ("distribution", "tables") if kind in block.facts)
    options += [(kind, block.facts[kind][1].lower()) for kind in printed]
    return reading._replace(
        workload_details=details_of(script, options), script=script, parameters=tuple(options)
    )


def _value(summary: Summary, kind: str) -> float:
    return number(summary[kind][1]) if kind in summary else 0.0


def _stretch_s(summary: Summary) -> float | None:
    counted = "transactions" if _value(summary, "transactions") else "queries"
    rate = number(summary[counted][2]) if counted in summary else 0.0
    return round(_value(summary, counted) / rate, 2) if rate else None


def _milliseconds(summary: Summary, kind: str) -> float | None:
    """None also for 0.00, which is how sysbench prints a latency that it could not place."""
    if kind not in summary:
        return None
    value, unit = summary[kind].groups()[-2:]
    unit = unit or (summary["latency"][1] if "latency" in summary else "ms")
    return number(value) * _MILLISECONDS[unit.lower()] or None
