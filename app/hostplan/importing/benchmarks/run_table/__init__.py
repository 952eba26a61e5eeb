"""Tables of runs: long, with one run in each row, or wide, with one column for each case."""

from hostplan.importing.benchmarks.run_table.doubts import settle
from hostplan.importing.benchmarks.run_table.finding import caption, find_tables, grid_choices
from hostplan.importing.benchmarks.run_table.headings import labels_in
from hostplan.importing.benchmarks.run_table.readings import labelled, read_runs
from hostplan.importing.benchmarks.run_table.roles import ROLES, assign
from hostplan.importing.tables.grid import Block
from hostplan.importing.tables.reader import unread_sheets
from hostplan.reading.documents import Document
from hostplan.reading.results import (
    ColumnUse,
    ImportOptions,
    Parsed,
    Problem,
    Reading,
    Unreadable,
)
from hostplan.reading.spellings import squash, unit_and_scale

__all__ = ["ROLES", "parse", "recognises"]

_STATED = ("host", "engine", "engine_version", "workload", "connections")


def recognises(document: Document, options: ImportOptions) -> bool:
    return bool(grid_choices(document, set(_mapping(options))))


def parse(document: Document, options: ImportOptions) -> Parsed:
    mapping = _mapping(options)
    unit = unit_and_scale(options.unit)[0] if options.unit else ""
    blocks = find_tables(document, set(mapping))
    parsed = Parsed()
    columns: dict[str, ColumnUse] = {}
    tables: list[tuple[Block, list[Reading]]] = []
    first, last = ({block.sheet: block for block in blocks[::step]} for step in (-1, 1))
    for block in blocks:
        try:
            uses = assign(block, mapping, unit)
            for use in uses:
                shown = ColumnUse(use.heading, use.stated_role, next(iter(use.values), ""))
                columns.setdefault(use.heading, shown)
            notes = [*block.above, *first[block.sheet].above, *last[block.sheet].below]
            if settle(block, uses, notes, options):
                tables.append((block, read_runs(block, uses, options, parsed.problems)))
        except Unreadable as error:
            line = error.line or block.header.line
            parsed.problems.append(Problem(block.file, line, str(error), error.question))
    parsed.readings = _kept_apart(tables)
    parsed.problems += unread_sheets(document, blocks)
    parsed.columns = [column for column in columns.values() if column.heading]
    return parsed


def _mapping(options: ImportOptions) -> dict[str, str]:
    return {squash(heading): role.strip() for heading, role in options.columns if squash(heading)}


def _kept_apart(tables: list[tuple[Block, list[Reading]]]) -> list[Reading]:
    """Where tables have runs of the same setup, their sheets' names and captions label them."""
    if len(tables) == 1:
        return tables[0][1]
    setups = [
        {(run.host, run.engine, run.engine_version, run.workload, run.tuning) for run in readings}
        for _, readings in tables
    ]
    overlap = sum(map(len, setups)) > len(set().union(*setups))
    sheets = {block.sheet for block, _ in tables}
    captions = {(block.sheet, caption(block)) for block, _ in tables}
    result: list[Reading] = []
    for block, readings in tables:
        labels = labels_in(block.sheet, "sheet") if overlap and len(sheets) > 1 else {}
        if overlap and len(captions) > len(sheets):
            labels |= labels_in(caption(block), "table")
        for reading in readings:
            gaps = {
                key: value
                for key, value in labels.items()
                if not (key in _STATED and getattr(reading, key))
            }
            result.append(labelled(reading, gaps))
    return result
