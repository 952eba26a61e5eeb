"""Finds the tables in a document: the reader that every tabular format shares."""

from collections.abc import Iterable, Iterator
from itertools import islice

from hostplan.importing.tables import textual, workbook
from hostplan.importing.tables.grid import Block, CellGrid, Layout, find_blocks, is_remark
from hostplan.importing.tables.table import TypedTable
from hostplan.reading.documents import MEGABYTE, Document
from hostplan.reading.results import Problem, Unreadable

_ROWS_TO_RECOGNISE = 130
_LARGEST_BY_COLUMN = 20 * MEGABYTE


def has_table(document: Document, layout: Layout) -> bool:
    return any(
        find_blocks(document.name, start_of(grid), layout.is_header)
        for grid in grids(document, layout.knows, head_only=True)
    )


def read_tables(
    document: Document, layout: Layout, problems: list[Problem] | None = None
) -> list[TypedTable]:
    """The tables of every sheet. Sheets that have none join `problems`."""
    blocks: list[Block] = []
    for grid in grids(document, layout.knows, head_only=False):
        blocks += find_blocks(document.name, grid, layout.is_header)
        if blocks and not grid.sheet:
            break
    if not blocks:
        needed = " and ".join(group[0].name for group in layout.needs)
        raise Unreadable(f"No header was found. Add a first row that names {needed}.", 1)
    require_rows(blocks)
    if problems is not None:
        problems += unread_sheets(document, blocks)
    return [_table(block, layout) for block in blocks]


def grids(document: Document, is_known: textual.IsKnown, *, head_only: bool) -> Iterator[CellGrid]:
    """Each sheet of a workbook, or else every way of seeing the text as one grid."""
    if workbook.is_workbook(document):
        yield from workbook.grids(document)
        return
    text = document.head if head_only else document.text
    if textual.is_json(text):
        needs_all = textual.is_by_column(text) and document.size <= _LARGEST_BY_COLUMN
        yield CellGrid(textual.json_rows(document.text if head_only and needs_all else text), ".")
        return
    yield from textual.delimited_grids(text)
    yield from textual.boxed_grids(text)
    yield CellGrid(textual.spaced_rows(text, is_known), separator=" ")


def start_of(grid: CellGrid) -> CellGrid:
    return grid._replace(rows=islice(grid.rows, _ROWS_TO_RECOGNISE))


def require_rows(blocks: list[Block]) -> None:
    if not any(block.rows for block in blocks):
        raise Unreadable("The table has a header but no rows. Add them.", blocks[0].header.line)


def unread_sheets(document: Document, blocks: Iterable[Block]) -> list[Problem]:
    read = {block.sheet for block in blocks}
    if "" in read:
        return []
    return [problem for problem, sheet in _as_unread(document).items() if sheet not in read]


def sheets_left(document: Document, problems: Iterable[Problem]) -> dict[Problem, str]:
    """Those of the problems that report an unread sheet, each with the sheet's name."""
    sheets = _as_unread(document) if workbook.is_workbook(document) else {}
    return {problem: sheets[problem] for problem in problems if problem in sheets}


def _as_unread(document: Document) -> dict[Problem, str]:
    message = (
        "This sheet is not read: it has no table of runs, prices or hosts. "
        "To import it, give it a header such as host, connections, throughput."
    )
    return {
        Problem(f"{document.name}[{grid.sheet}]", None, message): grid.sheet
        for grid in workbook.grids(document)
    }


def _table(block: Block, layout: Layout) -> TypedTable:
    positions = layout.positions(block.header)
    ignored = [
        f"“{heading}”"
        for index, heading in enumerate(block.header.cells)
        if index not in positions.values() and not is_remark(heading)
    ]
    remark = (
        f"Columns not read: {', '.join(ignored)}. To use one, give it one of these "
        f"headings: {', '.join(layout.names)}."
    )
    return TypedTable(block, positions, remark if ignored else "")
