"""Asks about the words, columns and rows of a table that could change what its figures mean."""

import math
import re
from dataclasses import replace
from itertools import pairwise

from hostplan.importing.benchmarks.run_table import headings, values
from hostplan.importing.benchmarks.run_table.finding import caption
from hostplan.importing.benchmarks.run_table.headings import REPEAT, labels_in, meaning
from hostplan.importing.benchmarks.run_table.roles import BOOKKEEPING, HARDWARE, ColumnRole, having
from hostplan.importing.tables.grid import Block, Row, is_remark
from hostplan.reading.results import ImportOptions, Problem, Question, Unreadable
from hostplan.reading.spellings import squash

_SCALES = (
    ("as-written", "The rate as it is written"),
    ("thousands", "Thousands"),
    ("millions", "Millions"),
    ("per-minute", "A rate per minute"),
    ("per-hour", "A rate per hour"),
    ("per-connection", "The rate of each connection"),
    ("ignore", "Not throughput"),
)
_COLUMN = (("setting", "A setting: keep the runs apart"), ("ignore", "Nothing: they are repeats"))
_ROW = (("summary", "A summary: leave it out"), ("run", "A run"))
_NEUTRAL = re.compile(r"(?:(?:sheet|table|results?|runs?|benchmarks?|data|sysbench|pgbench)\d*)*")
_ALWAYS_STATED = ("host", "workload", "connections")
_LABELS = (*_ALWAYS_STATED, "engine", "engine_version", "setting", "tuning", "data_size", "unit")
_MOST_SUMMED = 100
_DIVIDED = re.compile(r"(?:(?<!\bw)/|\bper\b)(?![ _]?(?:s|sec|second|min|minute)\b)", re.I)


def settle(block: Block, uses: list[ColumnRole], notes: list[Row], options: ImportOptions) -> bool:
    """Applies the answers, or raises the first open question. False if no rate is wanted."""
    rates = having(uses, "throughput", "total")
    named = headings.rate_in_title(caption(block))
    texts = {" ".join(filter(None, note.cells))[:400]: note.line for note in notes}
    texts |= {use.case: block.header.line for use in having(uses, "connections")}
    title = caption(block) or block.sheet
    is_unknown = not _NEUTRAL.fullmatch(squash(labels_in(title).get("variant", "")))
    for use, words in zip(rates, _unknown_words(rates), strict=True):
        if named and not (use.unit or use.is_mapped or having(uses, "unit")) and use.scale == 1:
            use.unit, use.scale = named.unit, named.scale
        if words:
            message = f"“{words}” in the heading “{use.heading}” is not understood."
            _rescale(use, words, message, block.header.line, options)
        if use.is_assumed and is_unknown and not options.unit:
            message = f"The table “{title}” does not say what it measures."
            _rescale(use, squash(title)[:30], message, block.header.line, options)
            continue
        for text, line in texts.items():
            if headings.may_rescale(text, use.scale, use.times):
                message = f"“{text}” may change what “{use.heading}” means."
                _rescale(use, "figures", message, line, options)
                break
    if not having(uses, "throughput", "total"):
        return not rates
    for use in having(uses, "", "ignore"):
        if not _is_harmless(use) and _tells_apart(block, having(uses, *_LABELS), use):
            question = Question(use.heading or f"column {use.index + 1}", _COLUMN)
            known = HARDWARE.fullmatch(squash(use.heading)) or meaning(use.heading).role in _LABELS
            if not (role := options.answer(question) or ("setting" if known else "")):
                message = f"“{question.key}” differs between rows that are otherwise one setup."
                raise Unreadable(f"{message} What does it hold?", block.header.line, question)
            use.role = role
    return True


def _unknown_words(rates: list[ColumnRole]) -> list[str]:
    """For each rate, the words of its heading that do nothing to tell it from the others."""
    variants = [use.labels.get("variant", "").split() for use in rates]
    others = [use.labels | {"variant": ""} for use in rates]
    unknown = []
    for use, words, labels in zip(rates, variants, others, strict=True):
        if others.count(labels) > 1 and not _DIVIDED.search(use.heading):
            words = [word for word in words if all(word in other for other in variants)]
        is_open = not use.is_mapped and meaning(use.heading).role
        unknown.append(" ".join(words) if is_open else "")
    return unknown


def _rescale(use: ColumnRole, key: str, doubt: str, line: int, options: ImportOptions) -> None:
    question = Question(key, _SCALES)
    if not (answer := options.answer(question)):
        raise Unreadable(f"{doubt} What are the figures?", line, question)
    use.times = {"thousands": 1e3, "millions": 1e6}.get(answer, use.times)
    use.scale = {"per-minute": 1 / 60, "per-hour": 1 / 3600}.get(answer, use.scale)
    use.per_connection |= answer == "per-connection"
    use.role, use.is_assumed = "ignore" if answer == "ignore" else use.role, False
    if use.labels.get("variant") == key:
        del use.labels["variant"]


def _is_harmless(use: ColumnRole) -> bool:
    """Whether the column is known to differ between the repeats of one setup."""
    heading, role = use.heading, meaning(use.heading).role
    if use.is_mapped or BOOKKEEPING.fullmatch(heading) or REPEAT.fullmatch(heading):
        return True
    if not heading:
        return all(b.isdecimal() and a == str(int(b) - 1) for a, b in pairwise(use.values))
    if role not in _LABELS and (role or headings.is_measure(heading)):
        is_set = HARDWARE.fullmatch(squash(heading)) or (use.looks_chosen and not use.role)
        return not is_set and not (role and use.unit in ("iops", "rows"))
    return False


def _tells_apart(block: Block, labels: list[ColumnRole], use: ColumnRole) -> bool:
    seen: dict[tuple[str, ...], str] = {}
    return any(
        seen.setdefault(tuple(_cell(row, label) for label in labels), cell) != cell
        for row in _continued(block.rows, labels)
        if not _is_summary(row, labels)
        for cell in [_cell(row, use)]
    )


def _cell(row: Row, use: ColumnRole) -> str:
    return row.cells[use.index] if use.index < len(row.cells) else ""


def _continued(rows: list[Row], labels: list[ColumnRole]) -> list[Row]:
    """A blank label continues the one above, unless its column shows that blank means none."""
    rows = list(rows)
    for use in labels:
        cells = [_cell(row, use) for row in rows]
        is_written_once = use.role != "tuning" and not any(a == b != "" for a, b in pairwise(cells))
        above = ""
        for at, row in enumerate(rows):
            is_leading = not any(row.cells[: use.index])
            if cells[at] or use.index >= len(row.cells):
                above = cells[at]
            elif above and (use.role in _ALWAYS_STATED or is_written_once or is_leading):
                filled = (*row.cells[: use.index], above, *row.cells[use.index + 1 :])
                rows[at] = row._replace(cells=filled)
    return rows


def _is_summary(row: Row, uses: list[ColumnRole]) -> bool:
    """A setting may well be “max”, and a query “sum”."""
    return any(
        values.SUMMARY.fullmatch(cell) and squash(cell) not in ("min", "max", "sum")
        if use.role in ("setting", "workload")
        else use.role in ("host", "connections", "ignore") and values.SUMMARY.search(cell)
        for use in uses
        if not (use.heading and is_remark(use.heading)) and (cell := _cell(row, use))
    )


def runs_only(
    block: Block, uses: list[ColumnRole], options: ImportOptions, problems: list[Problem]
) -> Block:
    """The table without its summary rows, and with its blank labels filled in."""
    figures = having(uses, "connections", "throughput", "total")
    labels = having(uses, *_LABELS)
    rows: list[Row] = []
    sizes: list[list[float]] = []
    start = 0
    for row, filled in zip(block.rows, _continued(block.rows, labels), strict=True):
        own = [values.size(_cell(row, use)) for use in figures]
        question = Question(f"line {row.line}", _ROW)
        if _is_summary(row, uses):
            problems.append(Problem(block.file, row.line, "This row sums up others: it is no run."))
            continue
        if row is filled:
            start = len(rows)
        elif any(_sums_up(own, sizes[max(at, len(rows) - _MOST_SUMMED) :]) for at in {0, start}):
            if not (answer := options.answer(question)):
                message = "This row lacks a label and sums up those above. Is it a run?"
                problems.append(Problem(block.file, row.line, message, question))
            if answer != "run":
                continue
        rows.append(filled)
        sizes.append(own)
    return replace(block, rows=rows)


def _sums_up(figures: list[float], above: list[list[float]]) -> bool:
    """Whether each figure of a row is the sum or the mean of those above it."""
    sums = map(sum, zip(*above, strict=True))
    return len(above) > 1 and all(
        not own or any(math.isclose(own * n, total, rel_tol=0.002) for n in (1, len(above)))
        for own, total in zip(figures, sums, strict=True)
    )
