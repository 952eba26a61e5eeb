"""Grids from the sheets of an xlsx workbook."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any

from hostplan.importing.tables.grid import CellGrid, Row, clean_cell, stored_number
from hostplan.reading.documents import MEGABYTE, Document
from hostplan.reading.results import Unreadable

LIMIT_BYTES = 50 * MEGABYTE
"""For the file, and for all that it expands to."""
MOST_CELLS = 2_000_000

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell\s+ref="([A-Z]+\d+:[A-Z]+\d+)"')
_SIGN = re.compile(r"[€£₹₩₽]|(?<=\[\$)[A-Z]{3}")
_REMEDY = "Copy the table to a new workbook, or save it as CSV."


def is_workbook(document: Document) -> bool:
    try:
        with document.open() as stream:
            if stream.read(4) != b"PK\x03\x04":
                return False
            with zipfile.ZipFile(stream) as archive:
                return "xl/workbook.xml" in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def grids(document: Document) -> Iterator[CellGrid]:
    document.refuse_over(LIMIT_BYTES, "workbook")
    with document.open() as stream:
        sheets = _sheets(stream.read())
    for name, rows in sheets.items():
        if document.sheets is None or name in document.sheets:
            yield CellGrid(iter(rows), decimal_mark=".", sheet=name)


@lru_cache(maxsize=1)
def _sheets(data: bytes) -> dict[str, list[Row]]:
    """Kept, because each tabular format looks at the workbook in turn."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > LIMIT_BYTES:
        raise Unreadable(
            f"The workbook expands to {size / MEGABYTE:,.0f} MB, and the limit is "
            f"{LIMIT_BYTES // MEGABYTE} MB. {_REMEDY}"
        )
    from openpyxl import load_workbook

    budget = _Budget()
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {sheet.title: _rows(sheet, budget) for sheet in book.worksheets}
    except Unreadable:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part makes its parsers raise
        raise Unreadable(f"The workbook is damaged ({error}). Save it again.") from error
    return {name: rows for name, rows in sheets.items() if rows}


class _Budget:
    def __init__(self) -> None:
        self._cells = 0

    def spend(self, cells: int) -> None:
        self._cells += cells
        if self._cells > MOST_CELLS:
            raise Unreadable(f"The workbook spans more than {MOST_CELLS:,} cells. {_REMEDY}")


def _rows(sheet: Any, budget: _Budget) -> list[Row]:
    # Some programs record a wrong extent, and rows beyond it would be lost.
    sheet.reset_dimensions()
    lines: dict[int, list[str]] = {}
    for number, cells in enumerate(sheet.iter_rows(), 1):
        budget.spend(len(cells) or 1)
        texts = [_text(cell) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            lines[number] = texts
    width = max(map(len, lines.values()), default=0)
    for texts in lines.values():
        budget.spend(width - len(texts))
        texts += [""] * (width - len(texts))
    _fill_merged(sheet, lines, budget)
    return [Row(number, tuple(texts), "\t".join(texts)) for number, texts in lines.items()]


def _fill_merged(sheet: Any, lines: dict[int, list[str]], budget: _Budget) -> None:
    """A value merged downwards holds for each row. One merged across stays in its first cell."""
    from openpyxl.utils import range_boundaries

    # A streamed sheet does not list its merged ranges.
    with sheet._get_source() as source:
        ranges = _MERGED.findall(source.read())
    for reference in ranges:
        left, top, _, bottom = (edge or 0 for edge in range_boundaries(reference.decode()))
        budget.spend(abs(bottom - top))
        if left <= len(lines.get(top, ())):
            for number in filter(lines.__contains__, range(top + 1, bottom + 1)):
                lines[number][left - 1] = lines[top][left - 1]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else clean_cell(str(value))
    shown = cell.number_format or ""
    if shown.endswith("%"):
        return f"{stored_number(value * 100)}%"
    if shown == "0.0" and value == int(value):
        return f"{value:.1f}"
    sign = _SIGN.search(shown)
    return stored_number(value) + (f" {sign[0]}" if sign else "")
