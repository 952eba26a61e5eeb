"""Typed cells, row by row, read in the light of the whole table."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

from hostplan.importing.cells import (
    Money,
    day_comes_first,
    decimal_marks,
    plain_number,
    read_date,
    read_money,
    read_number,
    split_number,
    without_footnote,
)
from hostplan.importing.soundness import MOST_CONNECTIONS
from hostplan.importing.tables.grid import Block, Row, TableColumn
from hostplan.reading.results import Problem, Unreadable
from hostplan.reading.spellings import squash
from hostplan_models.records import Source

T = TypeVar("T")

NO_VALUE = {"", "-", "--", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none", "\\n"}
_TOTALS = {"total", "totals", "subtotal", "grandtotal", "sum", "average"}


class TypedTable:
    """The rows under one header, and what they show together of how values are written."""

    def __init__(self, block: Block, positions: dict[TableColumn, int], remark: str = "") -> None:
        """`remark` tells the user what was left out or assumed."""
        self.file = block.file
        self.header = block.header
        self.rows = block.rows
        self.above = block.above
        self.positions = positions
        self._remark = remark
        self._usual_decimal_mark = block.decimal_mark
        self._day_first: dict[TableColumn, bool | None] = {}

    def __contains__(self, column: TableColumn) -> bool:
        return column in self.positions

    def heading(self, column: TableColumn) -> str:
        return self.header.cells[self.positions[column]]

    def cell(self, row: Row, column: TableColumn) -> str:
        index = self.positions.get(column, len(row.cells))
        text = row.cells[index] if index < len(row.cells) else ""
        return "" if text.casefold() in NO_VALUE else text

    def values(self, column: TableColumn) -> set[str]:
        return {self.cell(row, column) for row in self.rows} - {""}

    def records(self) -> Iterator["Record"]:
        return (Record(self, row) for row in self.rows)

    def read(self, reader: Callable[["Record"], T], problems: list[Problem]) -> Iterator[T]:
        """What `reader` makes of each good row. Bad rows and unread columns join `problems`."""
        if self._remark:
            problems.append(Problem(self.file, self.header.line, self._remark))
        for record in self.records():
            try:
                record.check_shape()
                yield reader(record)
            except Unreadable as error:
                problems.append(Problem(self.file, record.row.line, str(error), error.question))

    def decimal_mark(self, column: TableColumn, text: str) -> str:
        """By the column's own values, else the other columns', else the kind of file."""
        marks = self._marks[column] or set().union(*self._marks.values())
        if marks:
            return next(iter(marks)) if len(marks) == 1 else ""
        usual = self._usual_decimal_mark
        return usual if column.is_rate or usual in text else ""

    def day_first(self, column: TableColumn) -> bool | None:
        if column not in self._day_first:
            self._day_first[column] = day_comes_first(self.values(column))
        return self._day_first[column]

    @cached_property
    def usual_width(self) -> int:
        return Counter(len(row.cells) for row in self.rows).most_common(1)[0][0]

    @cached_property
    def is_regular(self) -> bool:
        """False where rows leave out their empty last cells as a habit."""
        short = [row for row in self.rows if len(row.cells) < self.usual_width]
        return len(short) < 2 or any(row.cells[-1] == "" for row in self.rows)

    @cached_property
    def _marks(self) -> dict[TableColumn, set[str]]:
        numeric = (column for column in self.positions if column.numeric)
        return {column: decimal_marks(self.values(column)) for column in numeric}


class Record:
    """One row. An absent or empty cell is `""` or `None`; a bad one raises `Unreadable`."""

    def __init__(self, table: TypedTable, row: Row) -> None:
        self.table = table
        self.row = row

    @property
    def source(self) -> Source:
        return Source(self.table.file, self.row.line, f"{self.table.header.text}\n{self.row.text}")

    def check_shape(self) -> None:
        """Refuses a row whose cells may not be under their headings, or that is no record."""
        row, table = self.row, self.table
        width, expected = len(row.cells), len(table.header.cells)
        if row.fault:
            raise Unreadable(row.fault, row.line)
        if squash(next(filter(None, row.cells), "")) in _TOTALS:
            raise Unreadable("This row sums up other rows, so it is not read. Remove it.", row.line)
        if any(row.cells[expected:]) or width > max(expected, table.usual_width):
            raise Unreadable(
                f"The row has {width} cells and the header {expected}. "
                "Put quotes around any value that contains the separator.",
                row.line,
            )
        if width <= max(table.positions.values()) < table.usual_width and table.is_regular:
            raise Unreadable(
                f"The row has only {width} of the {expected} cells, so it may be cut short. "
                "Complete it, with a separator for each empty cell.",
                row.line,
            )

    def text(self, column: TableColumn) -> str:
        return self.table.cell(self.row, column)

    def require(self, column: TableColumn) -> str:
        if text := self.parse(column, str):
            return text
        raise self.missing(column)

    def missing(self, column: TableColumn) -> Unreadable:
        return Unreadable(f"{column.name} is empty. Fill it in or remove the row.", self.row.line)

    def parse(self, column: TableColumn, reader: Callable[[str], T]) -> T | None:
        text = self.text(column)
        try:
            if text.startswith("#") and re.fullmatch(r"#[A-Z/0]+[!?]", text):
                raise Unreadable(f"“{text}” is a spreadsheet error. Repair the formula.")
            return reader(text) if text else None
        except Unreadable as error:
            raise Unreadable(f"{column.name}: {error}", self.row.line) from error

    def number(self, column: TableColumn) -> float | None:
        """Zero or more."""
        return self.parse(column, lambda text: self.number_in(column, text))

    def count(self, column: TableColumn) -> int | None:
        """A whole number, one or more."""

        def read(text: str) -> int:
            value = self.number_in(column, text, whole=True)
            if not 1 <= value <= MOST_CONNECTIONS:
                raise Unreadable(f"“{text}” is out of range. Write 1 to {MOST_CONNECTIONS}.")
            return int(value)

        return self.parse(column, read)

    def money(self, column: TableColumn) -> Money | None:
        return self.parse(
            column, lambda text: read_money(text, self.table.decimal_mark(column, text))
        )

    def date(self, column: TableColumn) -> str | None:
        return self.parse(column, lambda text: read_date(text, self.table.day_first(column)))

    def number_in(self, column: TableColumn, text: str, *, whole: bool = False) -> float:
        if (plain := plain_number(text)) is not None and (not whole or plain.is_integer()):
            return plain
        text = without_footnote(text)
        before, digits, after = split_number(text)
        if after and after.casefold() in column.units.split():
            text = before + digits
        value = read_number(text, self.table.decimal_mark(column, text), whole=whole)
        if value < 0:
            raise Unreadable(f"“{text}” is negative. Correct it or leave it empty.")
        return value
