"""Grids of cells, the tables in them, and their columns."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from hostplan.importing.cells import is_quantity
from hostplan.reading.results import Unreadable
from hostplan.reading.spellings import squash

_PLAIN = re.compile(r"(?:[\w.:%/+-]++(?: [\w.:%/+-]++)?)?", re.ASCII)
_RULE = re.compile(r"[-=+:|,;`\s\u2500-\u257f]*")
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00\x1a]")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad")) | {
    ord(hyphen): "-" for hyphen in "\u2010\u2011\u2013\u2212"
}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]
    text: str
    """As the file has it."""
    fault: str = ""
    """Why the cells cannot be trusted, and the remedy."""


class CellGrid(NamedTuple):
    rows: Iterator[Row]
    decimal_mark: str = ""
    """The mark that this kind of file has, unless its values show otherwise."""
    sheet: str = ""
    separator: str = ""

    @property
    def is_loose(self) -> bool:
        """Only spaces part the cells, as they do the words of any log."""
        return self.separator == " "


def stored_number(value: float) -> str:
    """A number that its file holds as one, written so that `1.234` cannot be read as 1234."""
    return re.sub(r"^(-?[1-9]\d{0,2}\.\d{3})$", r"\g<1>0", f"{value:.15g}")


def clean_cell(text: str) -> str:
    """Without invisible characters, odd spaces, or the wrapping that forces spreadsheet text."""
    if _PLAIN.fullmatch(text):
        return text
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE).translate(_FULL_WIDTH))
    text = " ".join(_CONTROLS.sub("", text).split())
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1]
    if len(text) > 1 and text[0] + text[-1] in ("''", "“”", "‘’"):
        return text[1:-1].strip()
    return text.removeprefix("'")


def is_rule(text: str) -> bool:
    """A line drawn between rows."""
    return bool(_RULE.fullmatch(text))


# Divides a grid into its tables, each with the rows that stand above it.

_ROWS_ABOVE_HEADER = 100
_COMMENT = re.compile(r"\s*(#(?!\d|[A-Z/0]+[!?]|N/A)|//)")


@dataclass
class Block:
    file: str
    header: Row
    above: list[Row]
    """Titles and upper headers."""
    decimal_mark: str
    sheet: str
    rows: list[Row] = field(default_factory=list)
    below: list[Row] = field(default_factory=list)
    """Footnotes and prose."""


def has_number(row: Row) -> bool:
    return any(map(is_quantity, row.cells))


def find_blocks(name: str, grid: CellGrid, is_header: Callable[[Row], bool]) -> list[Block]:
    """A header that is merely repeated, as on each page, continues its block."""
    file = f"{name}[{grid.sheet}]" if grid.sheet else name
    blocks: list[Block] = []
    pending: list[Row] = []
    for count, row in enumerate(grid.rows):
        if not blocks and count >= _ROWS_ABOVE_HEADER:
            break
        if not any(row.cells) or is_rule(row.text):
            continue
        if is_header(row):
            if pending or not blocks or row.cells != blocks[-1].header.cells:
                blocks.append(Block(file, row, pending, grid.decimal_mark, grid.sheet))
            pending = []
        elif not blocks or _COMMENT.match(row.text) or _may_be_title(row):
            pending.append(row)
        else:
            blocks[-1].rows += (*filter(_is_content, pending), row)
            pending = []
    if blocks:
        blocks[-1].rows += filter(_is_content, pending)
        blocks[-1].below = pending
    return blocks


def _may_be_title(row: Row) -> bool:
    return not (row.cells[0] and any(row.cells[1:])) and not row.fault and not has_number(row)


def _is_content(row: Row) -> bool:
    return not _COMMENT.match(row.text)


# Finds which cell of a header is which column, however it is spelled.


class TableColumn(NamedTuple):
    name: str
    spellings: str = ""
    """Other headings, separated by spaces. Case and punctuation do not count."""
    numeric: bool = False
    units: str = ""
    """What may follow a value, separated by spaces: the column's own unit."""
    is_rate: bool = False
    """Rates run into thousands, so “1,234” in a comma-separated file is one of those."""


HOST = TableColumn(
    "host",
    "hostname host-name host-id host-type instance instance-type instance-class machine "
    "machine-type server server-type vm-size 实例规格 实例",
)
_REMARKS = {"", "note", "notes", "comment", "comments", "remark", "remarks", "index", "unnamed0"}


def is_remark(heading: str) -> bool:
    return squash(heading) in _REMARKS


class Layout:
    """The columns that one kind of table may have."""

    def __init__(
        self,
        columns: tuple[TableColumn, ...],
        needs: tuple[tuple[TableColumn, ...], ...],
        annotation: str = "",
    ) -> None:
        """A header has a column of each group in `needs`.

        `annotation` is a pattern for what a numeric heading may add to its name, as a currency.
        """
        self.names = tuple(column.name for column in columns)
        self.needs = needs
        self._annotation = re.compile(annotation, re.IGNORECASE) if annotation else None
        self._columns = {
            squash(spelling): column
            for column in columns
            for spelling in (column.name, *column.spellings.split())
        }
        self.column_of = lru_cache(maxsize=4096)(self._column_of)

    def knows(self, heading: str) -> bool:
        return self.column_of(heading) is not None

    def is_header(self, row: Row) -> bool:
        found = {column for cell in row.cells if (column := self.column_of(cell))}
        return len(found) > 1 and all(found.intersection(group) for group in self.needs)

    def positions(self, header: Row) -> dict[TableColumn, int]:
        candidates: dict[TableColumn, list[int]] = {}
        for index, cell in enumerate(header.cells):
            if column := self.column_of(cell):
                candidates.setdefault(column, []).append(index)
        positions = {}
        for column, indexes in candidates.items():
            exact = [at for at in indexes if squash(header.cells[at]) == squash(column.name)]
            if len(exact or indexes) > 1:
                headings = " and ".join(f"“{header.cells[at]}”" for at in indexes)
                raise Unreadable(
                    f"The columns {headings} could each be {column.name}. Remove or rename one.",
                    header.line,
                )
            positions[column] = (exact or indexes)[0]
        return positions

    def _column_of(self, heading: str) -> TableColumn | None:
        column = self._columns.get(squash(heading))
        if column or not self._annotation:
            return column
        column = self._columns.get(squash(self._annotation.sub("", heading)))
        return column if column and column.numeric else None
