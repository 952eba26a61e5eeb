"""Grids from text: delimited, boxed, spaced or JSON."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, pairwise, takewhile
from typing import Any

from hostplan.importing.cells import is_quantity
from hostplan.importing.tables.grid import CellGrid, Row, clean_cell, is_rule, stored_number
from hostplan.reading.results import Unreadable

# Grids from text with commas, semicolons or tabs between the cells.

_SEPARATORS = ",;\t"
_DECLARATION = re.compile(r'"?sep=(.)', re.IGNORECASE)


def delimited_grids(text: str) -> Iterator[CellGrid]:
    """The text split at each possible separator. The right one is that which yields a header."""
    declared = _DECLARATION.match(text)
    lines = text.split("\n")
    for separator in dict.fromkeys((declared[1] if declared else "") + _SEPARATORS):
        if separator != '"' and separator in text:
            # Where commas separate cells, the locale's decimal mark is the point.
            mark = "." if separator == "," else ""
            yield CellGrid(rows(lines, separator), mark, separator=separator)


def rows(lines: list[str], separator: str) -> Iterator[Row]:
    start = 0
    while start < len(lines):
        cells, count, fault = _split(lines, start, separator)
        text = "\n".join(lines[start : start + count])
        yield Row(start + 1, tuple(map(clean_cell, cells)), text, fault)
        start += count


def csv_row(lines: Iterable[str], separator: str, *, strict: bool = False) -> tuple[list[str], int]:
    """The cells of the first row, or none if it is damaged, and the number of lines it takes."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return [], 1


def _split(lines: list[str], start: int, separator: str) -> tuple[list[str], int, str]:
    """The cells of one row, the number of lines that it takes, and its fault."""
    line = lines[start]
    if '"' not in line:
        return line.split(separator), 1, ""
    # Only a row with an open quote continues, and one that never closes must not swallow the rest.
    is_open = line.count('"') % 2 == 1
    following = (
        lines[index] + "\n" for index in range(start, len(lines) if is_open else start + 1)
    )
    cells, count = csv_row(following, separator, strict=is_open)
    swallowed = any(cell.partition("\n")[2].count(separator) >= len(cells) > 1 for cell in cells)
    if not cells or swallowed:
        return line.split(separator), 1, "A quotation mark is not closed. Close or remove it."
    return cells, count, ""


# Grids from text with bars between the cells: Markdown, and what SQL clients print.

_BAR = re.compile("[│┃║]")
_ESCAPED_BAR = "\ue000"
_EMPHASIS = re.compile(r"(\*{1,2}|__|`)(\S(?:.*\S)?)\1")
_LONGEST_MARKED_UP = 1000
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()]*\)")
_PROMPT_OR_COUNT = re.compile(r"\s*(\(\d+ rows?\)|\d+ rows? in set|Time: |\w\S*( \[.*\]|=)?[>#] )")


def boxed_grids(text: str) -> Iterator[CellGrid]:
    text = _BAR.sub("|", text)
    if "|" in text:
        yield CellGrid(_boxed_rows(text.replace("\\|", _ESCAPED_BAR).split("\n")), separator="|")


def _boxed_rows(lines: list[str]) -> Iterator[Row]:
    has_border = False
    for row in rows(lines, "|"):
        text = row.text.replace(_ESCAPED_BAR, "\\|")
        if len(row.cells) > 1:
            has_border = text.lstrip().startswith("|")
            yield row._replace(cells=tuple(map(_plain, row.cells)), text=text)
        elif text.strip() and not _PROMPT_OR_COUNT.match(text):
            is_prose = has_border and re.match(r"\s*[(*]*\w", text)
            yield Row(row.line, (_plain(row.cells[0]),), f"# {text}" if is_prose else text)


def _plain(cell: str) -> str:
    if len(cell) > _LONGEST_MARKED_UP:
        return clean_cell(cell)
    cell = _LINK.sub(r"\1", cell).replace("<br>", " ").replace("\\_", "_")
    return clean_cell(_EMPHASIS.sub(r"\2", cell).replace(_ESCAPED_BAR, "|"))


# Grids from text with only spaces between the cells, as it comes off a web page.

IsKnown = Callable[[str], bool]

_SAMPLE_ROWS = 200
_MOST_DIVISIONS = 5000
_SENTENCE = re.compile(r"(?: [a-z]{1,20},?){4}[.:!?]\s*$")
"""Prose, whose words are no headings."""
_GAP = re.compile(r"\s{2,}|\t")
_UNIT_AFTER_NUMBER = re.compile(r"(?<=\d) (?=(?:[mµu]s|[tq]ps|\w+/s|%|[GM]i?B)(?!\S))")
_LEADS = re.compile(r"no|non|not|with|without|w/o?|per|of|avg|mean|average", re.IGNORECASE)
_FOLLOWS = re.compile(r"[(\[].*|.*[)\]]|[\d.]+|%|ms|per|of|on|off", re.IGNORECASE)


def spaced_rows(text: str, is_known: IsKnown) -> Iterator[Row]:
    lines = [
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not is_rule(line)
    ]
    split: Callable[[str], list[str]] = str.split
    for index, (number, line) in enumerate(lines):
        words = line.lstrip("# ").split()
        if _SENTENCE.search(line):
            cells = [line]
        elif not words or (_has_number(line) and not is_known(words[0])):
            cells = split(line)
        elif below := list(
            takewhile(_has_number, (text for _, text in lines[index + 1 : index + _SAMPLE_ROWS]))
        ):
            if is_known(below[0].split()[0]):
                cells = [line]
            else:
                cells, split = _header(line.lstrip("# "), below, is_known)
        else:
            cells = [line]
        yield Row(number, tuple(map(clean_cell, cells)), line)


def _has_number(line: str) -> bool:
    return any(is_quantity(word.lstrip("$€£")) for word in line.split())


def _values(line: str) -> list[str]:
    return _UNIT_AFTER_NUMBER.sub("", line).split()


def _aligned(line: str) -> list[str]:
    return _GAP.split(line.strip())


def _header(
    line: str, below: list[str], is_known: IsKnown
) -> tuple[list[str], Callable[[str], list[str]]]:
    """The headings, and the way to split the rows below them."""
    words = line.split()
    if len(_aligned(line)) == _width(below, _aligned) > 1:
        return _aligned(line), _aligned
    split = str.split if "unit" in line.casefold().split() else _values
    width = _width(below, split)
    firsts = {row.split()[0] for row in below}
    # R and pandas print row numbers in a first column that has no heading.
    is_numbered = any(firsts == set(map(str, range(at, at + len(below)))) for at in (0, 1))
    if is_numbered and width == len(words) + 1:
        return ["", *words], split
    return (_headings(words, width, is_known) if width <= len(words) else [line]), split


def _width(lines: list[str], split: Callable[[str], list[str]]) -> int:
    return Counter(len(split(line)) for line in lines).most_common(1)[0][0]


def _headings(words: list[str], width: int, is_known: IsKnown) -> list[str]:
    """The likeliest division of the words. Columns that it leaves in doubt are only numbered."""
    if math.comb(len(words) - 1, width - 1) > _MOST_DIVISIONS:
        return [" ".join(words)]
    divisions: dict[int, list[list[str]]] = {}
    for cuts in combinations(range(1, len(words)), width - 1):
        phrases = [words[start:end] for start, end in pairwise((0, *cuts, len(words)))]
        cost = sum(_cost(phrase, is_known) for phrase in phrases)
        divisions.setdefault(cost, []).append([" ".join(phrase) for phrase in phrases])
    return [
        rivals[0] if len(set(rivals)) == 1 else f"column {number}"
        for number, rivals in enumerate(zip(*divisions[min(divisions)], strict=True), 1)
    ]


def _cost(phrase: list[str], is_known: IsKnown) -> int:
    """Low for usual headings and phrases of even length, high for a phrase cut in the middle."""
    is_cut = bool(_LEADS.fullmatch(phrase[-1])) + bool(_FOLLOWS.fullmatch(phrase[0]))
    return len(phrase) ** 2 + 20 * is_cut - 10 * is_known(" ".join(phrase))


# Grids from JSON: an array of objects, one object in each line, or an object of columns.

_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_COLUMNS = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*(\[\s*[^\s{\[]|\{\s*"0")')
_BETWEEN = re.compile(r"[\s,\[\]]*")
_TUNING = ("tuning", "settings")
_DECODER = json.JSONDecoder()


def is_json(head: str) -> bool:
    return bool(_START.match(head))


def is_by_column(head: str) -> bool:
    """If so, no row is complete before the end of the text."""
    return bool(_COLUMNS.match(head))


def json_values(text: str) -> Iterator[tuple[int, Any]]:
    """Each value and its line, whether they stand in lists or end to end.

    They come one at a time, since a whole decoded feed takes several times the memory of its text.
    """
    line, start, end, open_lists = 1, 0, 0, 0
    while gap := _BETWEEN.match(text, end):
        open_lists += gap[0].count("[") - gap[0].count("]")
        if gap.end() == len(text) and not open_lists:
            return
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            message = "The JSON is damaged or cut short here. Repair it, or save it again."
            raise Unreadable(message, getattr(error, "lineno", line)) from error
        yield line, value


def json_rows(text: str) -> Iterator[Row]:
    entries: list[tuple[int, dict[str, Any]]] = []
    damage = []
    try:
        for line, value in json_values(text):
            if not isinstance(value, dict):
                raise Unreadable("This is no JSON object, and the rest is not read.", line)
            entries.append((line, value))
    except Unreadable as error:
        damage.append(error)
    if len(entries) == 1 and not damage and text.lstrip().startswith("{"):
        entries = [(entries[0][0], record) for record in _unwrapped(entries[0][1])]
    records = [(line, record, dict(_cells(record))) for line, record in entries]
    names = tuple(dict.fromkeys(name for _, _, cells in records for name in cells))
    yield Row(entries[0][0] if entries else 1, tuple(map(clean_cell, names)), ", ".join(names))
    for line, record, cells in records:
        values = tuple(cells.get(name, "") for name in names)
        yield Row(line, values, json.dumps(record, ensure_ascii=False))
    yield from (Row(fault.line or 1, ("?",) * len(names), "?", str(fault)) for fault in damage)


def _unwrapped(whole: dict[str, Any]) -> list[dict[str, Any]]:
    """The records in an object of columns, or in its one list. Its other values apply to all."""
    lists = {
        name: list(value.values()) if isinstance(value, dict) else value
        for name, value in whole.items()
        if isinstance(value, list) or (isinstance(value, dict) and "0" in value)
    }
    shared = {name: value for name, value in whole.items() if name not in lists}
    tables = {name: values for name, values in lists.items() if any(map(_has_figure, values))}
    if len(tables) == 1 < len(lists):
        # The object lists other things too, so the objects beside the table are not about it.
        lists = tables
        shared = {k: v for k, v in shared.items() if k in _TUNING or not isinstance(v, dict)}
    if len({len(values) for values in lists.values()}) != 1:
        return [whole]
    return [
        shared | values[0]
        if len(values) == 1 and isinstance(values[0], dict)
        else shared | dict(zip(lists, values, strict=True))
        for values in zip(*lists.values(), strict=True)
    ]


def _has_figure(record: object) -> bool:
    return isinstance(record, dict) and any(is_quantity(_text(part)) for part in record.values())


def _cells(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if name == "flags" and isinstance(value, list):
            yield name, ", ".join(map(_text, value))
        elif not isinstance(value, dict):
            yield name, _text(value)
        elif name in _TUNING:
            yield name, ";".join(f"{key}={_text(part)}" for key, part in value.items())
        else:
            yield from ((f"{name} {key}", _text(part)) for key, part in value.items())


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value) if value.is_integer() else stored_number(value)
    return "" if value is None or isinstance(value, list | dict) else clean_cell(str(value))
