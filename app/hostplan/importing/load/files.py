"""From a file to its series, whatever they measure."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from hostplan.importing.cells import decimal_marks, is_quantity, read_number
from hostplan.importing.load.series import CLOCK, Samples, Series, clock_seconds, is_time, timed
from hostplan.importing.tables import textual, workbook
from hostplan.importing.tables.grid import Row, is_remark, is_rule
from hostplan.phrases import count
from hostplan.reading.documents import Document
from hostplan.reading.results import WRONG_SHAPE, Unreadable
from hostplan_models.arrays import Floats
from hostplan_models.usage import DAY

_REPLY = re.compile(r'\s*\{.*?"(?:Datapoints|MetricDataResults|resultType|metricset)"\s*:', re.S)
_SAR = re.compile(r"^Linux \S+ \((\S+)\)\s+(\S+)\s.*CPU\)", re.M)
_VMSTAT = re.compile(r"^ *r +b +swpd .*", re.M)
_PARTIAL = ("CloudWatch marked this reply as incomplete, so part of the history is missing.",)
_EMPTY = {"", "-", "—", "nan", "null", "none", "undefined", "na", "n/a", "#n/a", "no data"}
_LABEL = re.compile(r"series|metric|name|host|instance|cpu|core|id", re.I)
_TIME = re.compile(r"time|date|^ts$|epoch|PDH-", re.I)


def is_monitoring(head: str) -> bool:
    """Whether a monitoring tool wrote it, in a form that nothing else has."""
    return bool(_REPLY.match(head) or _SAR.search(head))


def read_series(document: Document, order: str = "") -> list[Series]:
    """`order` is the answer to the question of how dates are written."""
    text = "" if workbook.is_workbook(document) else document.text
    if text and _REPLY.match(document.head):
        return _reply_series(text)
    if text and _SAR.search(document.head):
        found = list(filter(None, map(_table, _sar(text, order))))
    elif not (found := tables(document, text)):
        raise Unreadable(
            "No history was found. Give a table with a date and time and a CPU percent in each "
            "row, the output of sar or vmstat -t, or JSON of CloudWatch, Prometheus or Metricbeat."
        )
    return [series for table in found for series in _table_series(table, order)]


def _reply_series(text: str) -> list[Series]:
    try:
        if '"metricset"' in text:
            return list(_metricbeat(text))
        reply = json.loads(text)
        if "Datapoints" in reply:
            return list(_statistics(reply))
        return list(_metric_data(reply) if "MetricDataResults" in reply else _prometheus(reply))
    except json.JSONDecodeError as error:
        raise Unreadable("The JSON is damaged or cut short. Save it whole.", error.lineno) from None
    except (*WRONG_SHAPE, RecursionError) as error:
        raise Unreadable("This is not a reply as its service gives it. Save it anew.") from error


def _statistics(reply: Any) -> Iterator[Series]:
    points = [{**point, **point.get("ExtendedStatistics", {})} for point in reply["Datapoints"]]
    unit = "%" * any(point.get("Unit") == "Percent" for point in points)
    for key in dict.fromkeys(key for point in points for key in point):
        if re.fullmatch(r"Maximum|Average|Minimum|p[\d.]+", key):
            read = _points([(point["Timestamp"], point.get(key)) for point in points])
            yield Series(f"{reply.get('Label', '')} {key}", (), unit, read)


def _metric_data(reply: Any) -> Iterator[Series]:
    pages = defaultdict(list)
    for result in reply["MetricDataResults"]:
        pages[str(result["Id"])].append(result)
    names = [str(results[0].get("Label") or "") for results in pages.values()]
    for name, (key, results) in zip(names, pages.items(), strict=True):
        notes = _PARTIAL * (results[-1].get("StatusCode", "Complete") != "Complete")
        if pairs := [p for r in results for p in zip(r["Timestamps"], r["Values"], strict=True)]:
            labels = (("id", key),) * (not name or names.count(name) > 1)
            yield Series(name, labels, "", _points(pairs, notes))


def _prometheus(reply: Any) -> Iterator[Series]:
    data = reply.get("data", reply)
    if data["resultType"] != "matrix":
        raise Unreadable("This is one moment. Save the reply of /api/v1/query_range instead.")
    for result in data["result"]:
        labels = {key: str(value) for key, value in result["metric"].items()}
        metric = labels.pop("__name__", "")
        yield Series(metric, tuple(labels.items()), "", _points(result["values"]))


def _metricbeat(text: str) -> Iterator[Series]:
    """Its file output has one event in each line."""
    points = defaultdict(list)
    for event in map(json.loads, filter(str.strip, text.split("\n"))):
        host, fields = str(event.get("host", {}).get("name", "")), list(event.items())
        for name, value in fields:
            if isinstance(value, dict):
                fields += [(f"{name}.{key}", part) for key, part in value.items()]
            elif isinstance(value, int | float):
                points[host, name].append((event["@timestamp"], value))
    for (host, name), pairs in points.items():
        yield Series(name, (("host", host),), "", _points(pairs))


def _points(pairs: Sequence[Sequence[Any]], notes: tuple[str, ...] = ()) -> Callable[[], Samples]:
    stamps = [str(time) for time, _ in pairs]
    values = np.array([np.nan if value is None else float(value) for _, value in pairs])
    return lambda: timed(stamps, (), "", notes)._replace(values=values)


def _sar(text: str, order: str) -> Iterable[list[Row]]:
    """Each report's rows. Only the banner has a date, so a clock that goes back starts a day."""
    days = iter(timed([day for _, day in _SAR.findall(text)], (), order, ()).times)
    reports: dict[tuple[str, ...], list[Row]] = {}
    latest: dict[int, float] = {}
    rows: list[Row] = []
    host, midnight = "", 0.0
    for number, line in enumerate(text.split("\n"), 1):
        if banner := _SAR.match(line):
            host, midnight, latest = banner[1], next(days), {}
        elif (found := re.match(r"([\d:]{8}(?: [AP]M)?)\s(.+)", line)) and "RESTART" not in line:
            cells, moment = tuple(found[2].split()), midnight + clock_seconds(found[1])[0]
            if not any(map(_is_number, cells)):
                rows = reports.setdefault(cells, [Row(number, ("time", "host", *cells), line)])
                continue
            moment += DAY * max(0, np.ceil((latest.get(id(rows), 0) - moment - 3600) / DAY))
            latest[id(rows)] = moment
            rows.append(Row(number, (f"{moment:.0f}", host, *cells), line))
    return reports.values()


def _vmstat(text: str, header: str) -> Iterator[Row]:
    """The last heading names the time zone. The first row is the average since the boot."""
    names = [name for name in header.split() if name.islower()]
    yield Row(1, ("date", "time", *names), header)
    lines = ((n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()[:1].isdigit())
    for number, line in islice(lines, 1, None):
        cells = line.split()
        yield Row(number, (*cells[-2:], *cells[:-2]), line)


class Table(NamedTuple):
    """It has a column for each series, or a row for each point with its labels."""

    above: list[tuple[str, ...]]
    headings: tuple[str, ...]
    time: int
    first: Row
    rest: Iterator[Row]


def tables(document: Document, text: str) -> list[Table]:
    """Those of a workbook's sheets, or the one in the text."""
    if workbook.is_workbook(document):
        return [table for grid in workbook.grids(document) if (table := _table(grid.rows))]
    header = _VMSTAT.search(document.head)
    grids = (grid.rows for grid in textual.delimited_grids(text))
    ways: Iterable[Iterator[Row]] = [_vmstat(text, header[0])] if header else grids
    return list(islice(filter(None, map(_table, ways)), 1))


def _table(source: Iterable[Row]) -> Table | None:
    rest = iter(source)
    rows = list(islice((row for row in rest if any(row.cells) and not is_rule(row.text)), 40))
    for at in range(len(rows)):
        if (time := _time_column(rows[at : at + 3], rows[at - 1].cells if at else ())) is not None:
            break
    else:
        return None
    blank = ("",) * len(rows[at].cells)
    # Faulty rows above the first sound one must not pass as a header.
    while at and _is_dated(rows[at - 1].cells, time) and "PDH-" not in rows[at - 1].text:
        at -= 1
    above = [row.cells for row in rows[:at]]
    # A row of units may follow the headings, and a lone title is no header.
    near = [row for row in above[:-3:-1] if len(row) > time and any(row[:time] + row[time + 1 :])]
    named = [row for row in near if _TIME.search(row[time]) and not any(map(is_time, row))]
    full = [row for row in above if row[0].casefold() == "full label"]
    headings = [*full, *named, *near, blank][0]
    return Table(above, headings, time, rows[at], chain(rows[at + 1 :], rest))


def _time_column(rows: Sequence[Row], headings: Sequence[str]) -> int | None:
    """The column of times, if these are the first rows of data."""
    cells = rows[0].cells
    named = [index for index, heading in enumerate(headings) if _TIME.search(heading)]
    for index in dict.fromkeys((*named, *range(3))):
        times = [row.cells[index] if index < len(row.cells) else "" for row in rows]
        # Without a heading, one date may be part of a title, so the next rows must agree.
        if all(map(is_time, times[:1] if index in named else times)):
            others = (*cells[:index], *cells[index + 1 :])
            if any(_is_number(cell) or cell.casefold() in _EMPTY for cell in others):
                return index
    return None


def _is_number(cell: str) -> bool:
    return is_quantity(cell.replace(" %", "%"))


def _is_dated(cells: Sequence[str], time: int) -> bool:
    """Unlike a total, a repeated header or a remark."""
    return bool(re.search(r"\d", "".join(cells[time : time + 1]))) and sum(map(bool, cells)) > 1


def _columns(table: Table) -> tuple[list[int], dict[int, list[str]], int]:
    """Each row's line, the cells by column, and the count of totals and remarks left out."""
    width, time, skipped = len(table.headings), table.time, 0
    lines: list[int] = []
    cells: list[str] = []
    for line, row, _, fault in chain([table.first], table.rest):
        if fault or len(row) != width:
            if fault or any(row[width:]):
                message = "The row has more cells than the header. Quote decimal commas."
                raise Unreadable(fault or message, line)
            row = (row + ("",) * width)[:width]
        if row[time][:1].isdigit() or (_is_dated(row, time) and row != table.headings):
            lines.append(line)
            cells += row
        else:
            skipped += any(map(_is_number, row))
    return lines, {index: cells[index::width] for index in range(width)}, skipped


def _table_series(table: Table, order: str) -> Iterator[Series]:
    lines, columns, skipped = _columns(table)
    headings, stamps = [heading.lstrip("# ") for heading in table.headings], columns.pop(table.time)
    if any(map(CLOCK.fullmatch, columns.get(table.time + 1, [])[:1])):
        stamps = list(map(" ".join, zip(stamps, columns.pop(table.time + 1), strict=True)))
    notes = _PARTIAL * any("PartialData" in row for row in table.above)
    notes += (f"Left out: {count(skipped, 'row')} with no time.",) * bool(skipped)
    moments = timed(stamps, lines, "month-first" if "PDH-" in headings[0] else order, notes)

    @cache
    def usual_mark() -> str:
        """By all columns' values, or else by the separator, which no decimal mark can be."""
        marks = decimal_marks(cell for at in measures for cell in columns[at][:200])
        has_commas = bool(re.match(r"[^;\t|]*$", table.first.text)) and "," in table.first.text
        return marks.pop() if len(marks) == 1 else "." * has_commas

    def samples(at: int, rows: Sequence[int], name: str) -> Samples:
        cells, numbers = [columns[at][row] for row in rows], [lines[row] for row in rows]
        if re.search("cpu|processor|idle|%", name, re.I):
            # No percentage reaches 1,000, so a comma or a point is a decimal mark.
            values = _values([cell.replace(",", ".") for cell in cells], numbers, ".")
        else:
            values = _values(cells, numbers, usual_mark())
        return Samples(moments.times[rows], values, moments.notes)

    labels, measures = _roles(headings, columns)
    groups = defaultdict(list)
    for row, key in enumerate(zip(*map(columns.__getitem__, labels), strict=True)):
        groups[key].append(row)
    title = " ".join(row[0] for row in table.above if not any(row[1:]) and "=" not in row[0])
    has_units = table.above[-2:-1] == [table.headings] and table.above[-1][0] != "Label"
    units = dict(enumerate(table.above[-1] if has_units else ()))
    for key, rows in (groups or {(): list(range(len(lines)))}).items():
        named = tuple((headings[at], cell) for at, cell in zip(labels, key, strict=True) if cell)
        for at in measures:
            metric = title if headings[at].casefold() in ("", "value") else headings[at]
            unit = "%" if any("%" in columns[at][row] for row in rows[:99]) else units.get(at, "")
            name = " ".join((*key, metric, unit))
            yield Series(metric, named, unit, partial(samples, at, rows, name))


def _roles(headings: Sequence[str], columns: dict[int, list[str]]) -> tuple[list[int], list[int]]:
    """The columns that name a series, and those that hold values."""
    has_numbered_labels = bool({"value", "%idle"} & set(map(str.casefold, headings)))
    labels: list[int] = []
    measures: list[int] = []
    for index, cells in columns.items():
        heading = headings[index]
        sample = list(islice((cell for cell in cells if cell.casefold() not in _EMPTY), 20))
        if (heading and is_remark(heading)) or all(":" in c and is_time(c) for c in sample):
            continue
        is_number = any(_is_number(cell.partition(" ")[0]) for cell in sample)
        is_label = not is_number or (has_numbered_labels and _LABEL.fullmatch(heading))
        (labels if is_label else measures).append(index)
    return labels, measures


def _values(cells: Sequence[str], lines: Sequence[int], mark: str) -> Floats:
    """`mark` is the decimal mark, if the column's own values prove none."""
    digits = [cell.rstrip("% ") for cell in cells]
    if "," not in (joined := "".join(digits)) and (mark != "," or "." not in joined):
        with suppress(ValueError):
            return np.array(digits, dtype=float)
    marks = decimal_marks(digits)
    mark = marks.pop() if len(marks) == 1 else mark
    return np.array([_value(*cell, mark) for cell in zip(digits, lines, strict=True)])


def _value(cell: str, line: int, mark: str) -> float:
    if cell.casefold() in _EMPTY:
        return np.nan
    try:
        return read_number(cell, mark or "." * ("," not in cell))
    except Unreadable as error:
        raise Unreadable(str(error), line) from None
