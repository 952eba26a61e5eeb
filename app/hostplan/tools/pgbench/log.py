"""pgbench logs: its summaries, its progress lines and its complaints, together or apart."""

import math
import re
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import fmean

from hostplan.reading import logtext, quality
from hostplan.reading.documents import Document
from hostplan.reading.logtext import COUNT, DECIMAL, LogLine, number
from hostplan.reading.quality import ABORTED, CUT_OFF, RATE_LIMITED, Interval
from hostplan.reading.results import Parsed, Problem, Reading, Unreadable
from hostplan.tools.pgbench.workload import CUSTOM, NAME, details_of, script_named
from hostplan_models.records import Source

# Cuts a log into one block per run, and names the lines in each.

_RUN_LINES = {
    "banner": r"pgbench \((?:postgresql\) )?(\d[\w.]*+)(?:.*, server (\d[\w.]*+))?",
    "vacuum": r"starting vacuum",
    "progress": rf"progress: {DECIMAL} s, {DECIMAL} tps",
    "aborted": r"client \d++ (?:script \d++ )?aborted",
    "incomplete": r"run was aborted",
    "error": r"pgbench: (?:error|fatal): (?!client \d++ (?:script \d++ )?aborted|run was aborted)",
    "error__refused": r"connection to database .{1,200} failed",
    # perf stat names the command after it has run, and -i only makes the tables.
    "command": r"pgbench (?!.*'(?: \(\d+ runs\))?:$|[^;&]{0,200}(?<!\S)(?:-i|--init))"
    r"(?=.{0,200}(?<!\S)-)",
    "part": r"sql script \d++: (.+)",
    "weight": rf"weight(?::| =) ({COUNT})",
}
_SUMMARY_LINES = {
    "script": r"transaction type: (.+)",
    "scale": rf"scaling factor: ({COUNT})",
    "partitions": rf"partitions: ({COUNT})$",
    "partitioning": r"partition method: (\w+)",
    "mode": r"query mode: (\w+)",
    "clients": r"number of clients: (\d{1,7})\b",
    "duration": rf"duration: ({COUNT}) s\b",
    "processed": rf"number of transactions actually processed: ({COUNT})(?:/({COUNT}))?",
    "failed": rf"number of failed transactions: ({COUNT}) ",
    "skipped": rf"number of transactions skipped: ({COUNT}) ",
    "latency": rf"latency average(?::| =) ({DECIMAL}) ms",
    "lag": rf"rate limit schedule lag: (?:avg )?({DECIMAL})?",
    "connecting": rf"initial connection time = ({DECIMAL}) ms",
    "gross": rf"tps = ({DECIMAL}) \(including connections",
    "net": rf"tps = ({DECIMAL}) \((?:excluding|without)",
    "reconnecting": rf"tps = ({DECIMAL}) \(including reconn",
}
_HEADER = ("script", "scale", "partitions", "partitioning", "mode", "clients")
_PER_SCRIPT = ("processed", "failed", "skipped", "latency")
GRAMMAR = logtext.Grammar(_RUN_LINES | _SUMMARY_LINES, {"progress": r"progress: \d"})


@dataclass
class PgbenchBlock(logtext.Block):
    parts: list[tuple[str, str]] = field(default_factory=list)
    """The scripts of a mix, with their weights."""

    def ends_before(self, kind: str) -> bool:
        if kind == "banner":
            return True
        if kind in _SUMMARY_LINES:
            closed = "net" in self.summary or "reconnecting" in self.summary
            return (closed or kind in self.summary) and not (self.parts and kind in _PER_SCRIPT)
        if kind == "vacuum":
            return bool(self.summary or self.intervals or self.facts.keys() - {"banner"})
        return bool(self.summary) and kind not in ("incomplete", "part", "weight")

    def add(self, kind: str, line: LogLine) -> None:
        if kind == "progress":
            self.intervals = (self.intervals[0] if self.intervals else line.start, line.end)
            self.facts.setdefault("progress", line.found)
            # pgbench goes on after some errors, such as a vacuum of tables that do not exist.
            self.facts.pop("error", None)
        elif kind == "part":
            self.parts.append((line.found[1], ""))
        elif kind == "weight":
            if self.parts:
                self.parts[-1] = (self.parts[-1][0], line.found[1])
        elif kind not in _SUMMARY_LINES:
            self.facts.setdefault(kind, line.found)
        elif not self.parts:
            self.summary[kind] = line.found


def blocks(text: str) -> list[PgbenchBlock]:
    found = GRAMMAR.blocks(text, PgbenchBlock, _CLIENTS_OPTION)
    for before, block in pairwise(found):
        # A repeat may be shortened to its last lines. Latency times rate gives its clients.
        clients = _value(block, "latency") * (_tps(block) or 0) / 1000
        is_alike = math.isclose(clients, _value(before, "clients"), rel_tol=0.02)
        if clients and is_alike and block.summary.keys().isdisjoint(_HEADER):
            block.summary |= {
                kind: line for kind, line in before.summary.items() if kind in _HEADER
            }
            block.facts |= {kind: line for kind, line in before.facts.items() if kind == "banner"}
            block.parts, block.command = before.parts, block.command or before.command
    return found


# What a pgbench run did, in the same words for every version.

_RECONNECT_OPTION = re.compile(r" (?:--connect|-[nrSN]*C[nrSN]*)(?= |$)")
_FILE_OPTION = re.compile(r" (?:-f ?|--file[= ])(\S+)")


def reconnects(block: PgbenchBlock) -> bool:
    """Whether each transaction had a new connection. Before version 14 only the command says."""
    if "reconnecting" in block.summary:
        return True
    return "gross" in block.summary and bool(_RECONNECT_OPTION.search(block.command))


def with_workload(reading: Reading, block: PgbenchBlock) -> Reading:
    stated = {kind: line[1] for kind, line in block.summary.items()}
    script = ""
    if len(block.parts) > 1:
        script = " + ".join(f"{script_named(name)}@{weight or 1}" for name, weight in block.parts)
    elif "script" in stated:
        script = script_named(stated["script"])
        files = _FILE_OPTION.findall(block.command) if script == CUSTOM else []
        script = " + ".join(map(script_named, files)) or script
    options = {"scale": stated["scale"]} if "scale" in stated else {}
    if "partitions" in stated:
        method = stated.get("partitioning", "range")
        options |= {"partitions": stated["partitions"], "partition-method": method}
    if "mode" in stated:
        options["protocol"] = stated["mode"].lower()
    if reconnects(block):
        options["connect"] = "on"
    details = details_of(script, options)
    return reading._replace(workload_details=details, script=script, parameters=(*options.items(),))


# Turns the blocks of a pgbench log into readings.

_SIGNS = ("transactions actually processed", " tps, lat ")
_OPENING_SIGNS = re.compile(
    r"pgbench(?: \(\d|: (?:error|fatal):)|progress: [\d.,]++ s, |starting vacuum\.\.\."
    r"|tps = [\d.,]++ \((?:incl|excl|without)|[Cc]lient \d++ aborted in "
)
_OPENING = 3000
_RATE = re.compile(rf" s, ({DECIMAL}) tps")
PROGRESS = re.compile(
    rf"progress: (?P<time>{DECIMAL}) s, (?P<rate>{DECIMAL}) tps(?:, lat (?P<mean>{DECIMAL}) ms)?"
    rf"(?:.{{0,80}}?, (?P<failed>{COUNT}) failed)?.{{0,200}}+\n?",
    re.I,
)
_CLIENTS_OPTION = re.compile(r" (?:-c ?|--client[= ])(\d{1,7})(?= |$)")
_LEAST_SHARE_OF_DURATION = 0.9
_MOST_CONNECTING = 0.2
_SAME_RUN = 0.15
"""How far the mean of a run's progress lines may be from its summary."""


def recognises(document: Document) -> bool:
    opening = logtext.plain(document.head[:_OPENING])
    return bool(_OPENING_SIGNS.search(opening)) or logtext.mentions(document, _SIGNS)


def parse(document: Document) -> Parsed:
    text = logtext.plain(document.text)
    runs = _with_late_stderr(text, blocks(text))
    has_results = any(_tps(block) is not None for block in runs)
    parsed, lines = Parsed(), logtext.LineNumbers(text)

    def unmeasured(block: PgbenchBlock) -> Reading:
        excerpt = logtext.excerpt(text, block.start, block.end, block.intervals)
        return _unmeasured(block, Source(document.name, lines.at(block.start), excerpt))

    for block in runs:
        if _tps(block) is not None:
            parsed.readings.append(_finished(unmeasured(block), block, _sampled_rates(text, block)))
            continue
        flags = _unfinished_flags(block)
        # Beside finished runs, one that merely stops was given up, and is listed as a problem.
        given_up = has_results and ABORTED not in flags
        if not given_up and (intervals := _intervals(text, block)):
            for part in quality.separate_runs(intervals):
                span = intervals[part.start].start, intervals[part.stop - 1].end
                start = span[0] if part.start else block.start
                end = span[1] if part.stop < len(intervals) else block.end
                reading = unmeasured(replace(block, start=start, end=end, intervals=span))
                parsed.readings.append(
                    quality.from_intervals(reading, text, intervals[part], flags)
                )
        elif cause := _cause(block):
            parsed.problems.append(Problem(document.name, lines.at(block.start), cause))
    if not parsed.readings and not parsed.problems:
        raise Unreadable("This pgbench log has no results. Import what it printed at the end.")
    return parsed


def _with_late_stderr(text: str, found: list[PgbenchBlock]) -> list[PgbenchBlock]:
    """Wrappers print a run's summary first, and its progress and errors after it."""
    runs: list[PgbenchBlock] = []
    for block in found:
        earlier = runs[-1] if runs else None
        if earlier and _is_stderr_of(text, block, earlier):
            earlier.facts |= block.facts
            earlier.intervals, earlier.end = block.intervals, block.end
        else:
            runs.append(block)
    return runs


def _is_stderr_of(text: str, block: PgbenchBlock, earlier: PgbenchBlock) -> bool:
    tps = _tps(earlier)
    if tps is None or earlier.intervals or block.summary or "banner" in block.facts:
        return False
    if "incomplete" in block.facts or ("aborted" in block.facts and not block.intervals):
        return True
    rates = _sampled_rates(text, block)
    return bool(rates) and math.isclose(fmean(rates), tps, rel_tol=_SAME_RUN)


def _unmeasured(block: PgbenchBlock, source: Source) -> Reading:
    clients = block.summary.get("clients") or _CLIENTS_OPTION.search(block.command)
    banner = block.facts.get("banner")
    reading = Reading(
        source,
        throughput=None,
        unit="tps",
        connections=int(clients[1]) if clients else None,
        engine="postgresql",
        # The banner names the server only where its version is not pgbench's own.
        engine_version=(banner[2] or banner[1]) if banner else "",
        guessed_workload=NAME,
        tool=NAME,
        block=" ".join(source.excerpt.split()),
    )
    return with_workload(reading, block)


def _tps(block: PgbenchBlock) -> float | None:
    """Without the time to connect, unless connecting is part of each transaction."""
    order = ("reconnecting", "gross") if reconnects(block) else ("net", "gross")
    return next((_value(block, kind) for kind in order if kind in block.summary), None)


def _finished(unmeasured: Reading, block: PgbenchBlock, rates: list[float]) -> Reading:
    tps, gross = _tps(block) or 0.0, _value(block, "gross")
    processed, failed = _value(block, "processed"), _value(block, "failed")
    took_s = processed / (gross or tps) if processed and tps else None
    stopped_early = _stopped_early(block, took_s)
    planned_s = _value(block, "duration")
    flags = {
        ABORTED: stopped_early or "aborted" in block.facts or "incomplete" in block.facts,
        RATE_LIMITED: _is_limited(block),
        "slow to connect": 0 < gross < (1 - _MOST_CONNECTING) * tps,
        "incomplete log": "gross" in block.summary and "net" not in block.summary,
    }
    # Under a rate limit, latency is counted from when a transaction should have started.
    latency = round(_value(block, "latency") - _value(block, "lag"), 3)
    reading = unmeasured._replace(
        throughput=tps,
        avg_ms=latency if latency > 0 else None,
        duration_s=planned_s if planned_s and not stopped_early else took_s and round(took_s, 3),
    )
    return quality.judged(
        reading,
        flags,
        error_share=failed / (processed + failed) if failed else 0.0,
        interval_rates=rates,
    )


def _stopped_early(block: PgbenchBlock, took_s: float | None) -> bool:
    """An aborted run prints a usual summary, and its complaints may be in another file."""
    counts = block.summary.get("processed")
    if counts and counts[2]:
        tried = sum(_value(block, kind) for kind in ("processed", "failed", "skipped"))
        return tried < int(counts[2])
    if took_s is None or _is_limited(block):
        return False
    connecting_s = _value(block, "connecting") / 1000
    return took_s + connecting_s < _LEAST_SHARE_OF_DURATION * _value(block, "duration")


def _is_limited(block: PgbenchBlock) -> bool:
    first = block.facts.get("progress")
    return "lag" in block.summary or bool(first and ", lag " in first.string.lower())


def _unfinished_flags(block: PgbenchBlock) -> list[str]:
    """Progress alone is what stderr holds. The banner goes to stdout, as the summary would."""
    flags = [RATE_LIMITED] if _is_limited(block) else []
    if not block.facts.keys().isdisjoint(("aborted", "incomplete", "error")):
        return [*flags, ABORTED]
    return [*flags, CUT_OFF] if block.summary or "banner" in block.facts else flags


def _cause(block: PgbenchBlock) -> str:
    for kind in ("aborted", "error", "incomplete"):
        if kind in block.facts:
            complaint = logtext.quoted(block.facts[kind].string)
            return f"pgbench gave no result: {complaint}. Fix that and rerun it."
    if block.intervals or block.summary.keys() & {"script", "clients"} or "banner" in block.facts:
        return "The run has no tps line. Let pgbench finish, and import its whole log."
    return ""


def _sampled_rates(text: str, block: PgbenchBlock) -> list[float]:
    found = logtext.sample(_RATE, text, *block.intervals) if block.intervals else []
    return [number(line[1]) for line in found]


def _intervals(text: str, block: PgbenchBlock) -> list[Interval]:
    found = list(PROGRESS.finditer(text, *block.intervals)) if block.intervals else []
    step = quality.step_s(number(line["time"]) for line in found) or 1.0
    return [
        Interval(
            *line.span(),
            number(line["time"]),
            number(line["rate"]),
            failures=int(line["failed"] or 0) / step,
        )
        for line in found
    ]


def _value(block: PgbenchBlock, kind: str) -> float:
    return number(block.summary[kind][1] or "0") if kind in block.summary else 0.0
