"""Finds the tables of runs in a document, whatever their shape."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise, takewhile, zip_longest

from hostplan.importing.benchmarks.run_table.headings import is_usual, meaning, names_a_setup
from hostplan.importing.cells import is_quantity
from hostplan.importing.tables.grid import Block, Row, find_blocks, has_number
from hostplan.importing.tables.reader import grids, require_rows, start_of
from hostplan.reading.documents import Document
from hostplan.reading.results import Unreadable
from hostplan.reading.spellings import squash

# Brings stacked, sectioned and sideways tables to one heading over each column.

_MOST_LEVELS = 3
_LABEL_ROLES = ("connections", "host", "engine", "engine_version", "workload", "tuning")


def straightened(blocks: list[Block]) -> list[Block]:
    """Blocks without rows are the upper headers or titles of the next."""
    result: list[Block] = []
    above: list[Row] = []
    for block in blocks:
        shaped = _upright(replace(block, above=above + block.above))
        if shaped.rows:
            result += _sections(_unstacked(_without_prose(shaped)))
        above = [] if shaped.rows else [*shaped.above, shaped.header]
    return result


def caption(block: Block) -> str:
    return " ".join(filter(None, block.above[-1].cells)) if block.above else ""


def _without_prose(block: Block) -> Block:
    def is_prose(row: Row) -> bool:
        is_text = len(row.cells) == 1 or any(cell.count(" ") > 1 for cell in row.cells)
        return is_text and not row.fault and not has_number(row)

    prose = list(takewhile(is_prose, reversed(block.rows[1:])))
    return replace(block, rows=block.rows[: -len(prose) or None], below=prose + block.below)


def _unstacked(block: Block) -> Block:
    first = next(index for index, cell in enumerate(block.header.cells) if cell)

    def is_level(row: Row) -> bool:
        corner = row.cells[first] if first < len(row.cells) else ""
        return corner in ("", block.header.cells[first]) and any(row.cells[first + 1 :])

    def is_upper(row: Row) -> bool:
        named = list(filter(None, block.header.cells))
        repeats = len(set(named)) < len(named) and any(row.cells[first + 1 :])
        is_full = all(row.cells) and len(row.cells) == len(block.rows[0].cells)
        names_more = len(set(row.cells)) < len(row.cells) or not any(
            block.header.cells[len(row.cells) - 1 :]
        )
        return is_level(row) or repeats or (is_full and names_more)

    def is_lower(row: Row) -> bool:
        spans = not all(block.header.cells[first : len(row.cells) - bool(first)])
        has_corner = meaning(block.header.cells[first]).role == "connections"
        return is_level(row) and (not has_number(row) or (spans and has_corner))

    upper = list(takewhile(is_upper, reversed(block.above[-_MOST_LEVELS:])))[::-1]
    lower = list(takewhile(is_lower, block.rows[: min(_MOST_LEVELS, len(block.rows) - 1)]))
    levels = [*upper, block.header, *lower]
    if len(levels) == 1:
        return block
    header = block.header._replace(
        cells=_joined(levels), text="\n".join(level.text for level in levels)
    )
    above = block.above[: len(block.above) - len(upper)]
    return replace(block, header=header, above=above, rows=block.rows[len(lower) :])


def _joined(levels: list[Row]) -> tuple[str, ...]:
    """An upper heading reaches to the right until another starts, on its level or above."""
    headings = []
    reaching = [""] * len(levels)
    for cells in zip_longest(*(level.cells for level in levels), fillvalue=""):
        start = next((depth for depth, cell in enumerate(cells) if cell), 0)
        reaching[start:] = cells[start:]
        parts = list(dict.fromkeys(filter(None, reaching)))
        if parts and meaning(parts[-1]).role in _LABEL_ROLES:
            parts, reaching = parts[-1:], [""] * len(levels)
        headings.append(" ".join(parts))
    return tuple(headings)


def _upright(block: Block) -> Block:
    """Turns a table that has a row such as “threads, 1, 4, 16”, and whose rows start with names."""
    header = block.header
    first = next(index for index, cell in enumerate(header.cells) if cell)

    def belongs(row: Row) -> bool:
        return len(row.cells) == len(header.cells) and bool(row.cells[first]) and has_number(row)

    def has_counts(row: Row) -> bool:
        counts = "".join(row.cells[first + 1 :])
        return meaning(row.cells[first]).role == "connections" and counts.isdigit()

    upper = list(takewhile(belongs, reversed(block.above)))[::-1]
    lines = [*upper, header, *_without_prose(block).rows]
    if (
        any(len(row.cells) != len(header.cells) for row in lines)
        or all(is_quantity(row.cells[first]) for row in lines if row is not header)
        or not any(map(has_counts, lines))
    ):
        return block
    turned = list(zip(*(row.cells for row in lines), strict=True))[first:]
    names, *rows = (Row(header.line, cells, "\t".join(cells)) for cells in turned if any(cells))
    above, below = block.above[: -len(upper) or None], _without_prose(block).below
    return replace(block, header=names, above=above, rows=rows, below=below)


def _sections(block: Block) -> list[Block]:
    """Divides a table whose rows are grouped under captions."""

    def is_caption(row: Row) -> bool:
        return sum(map(bool, row.cells)) == 1 and not has_number(row)

    if not is_caption(block.rows[0]):
        return [block]
    starts = [index for index, row in enumerate(block.rows) if is_caption(row)]
    return [
        replace(block, above=[*block.above, block.rows[start]], rows=block.rows[start + 1 : end])
        for start, end in pairwise((*starts, len(block.rows)))
        if end > start + 1
    ] or [block]


IsHeader = Callable[[Row], bool]

_MOST_RUNS = 100_000
_SAMPLE_ROWS = 30
_LONGEST_HEADING = 80
_LOGGED = re.compile(r": +[\d.]+")
_OTHER_TABLE = re.compile(
    r"price|cost|monthly|hourly|vcpu|memory|\bram|\bmem|^cpu|^processor$|variable|^setting$|^sku",
    re.IGNORECASE,
)


def find_tables(document: Document, mapped: set[str]) -> list[Block]:
    """`mapped` holds the squashed headings to which the user gave a role."""
    choices = grid_choices(document, mapped)
    blocks: list[Block] = []
    for grid in grids(document, is_usual, head_only=False):
        if is_header := choices.get((grid.sheet, grid.separator)):
            rows = list(islice((row for row in grid.rows if any(row.cells)), _MOST_RUNS + 2))
            refuse_too_many(len(rows) - 1)
            blocks += find_blocks(document.name, grid._replace(rows=iter(rows)), is_header)
    shaped = straightened(blocks)
    if blocks:
        require_rows(shaped or blocks)
    return shaped


def refuse_too_many(runs: int) -> None:
    if runs > _MOST_RUNS:
        raise Unreadable(
            f"A table may have {_MOST_RUNS:,} runs, and this one has more. Give one row for each "
            "run, not for each second or request, or divide the file."
        )


def grid_choices(document: Document, mapped: set[str]) -> dict[tuple[str, str], IsHeader]:
    """For each sheet, the grid that looks most like a table of runs, and how to tell a header."""
    best: dict[str, tuple[int, str, IsHeader]] = {}
    for grid in grids(document, is_usual, head_only=True):
        rows = list(start_of(grid).rows)
        tests: list[IsHeader] = [partial(_is_header, mapped=mapped)]
        if header := _header_of_numbers(rows, grid.is_loose):
            tests.append(partial(_repeats, header))
        for is_header in tests:
            blocks = find_blocks(document.name, grid._replace(rows=iter(rows)), is_header)
            score = _score(blocks, mapped, grid.is_loose, is_plain=is_header is not tests[0])
            if score > best.get(grid.sheet, (0,))[0]:
                best[grid.sheet] = (score, grid.separator, is_header)
            if score:
                break
    return {(sheet, kind): is_header for sheet, (_, kind, is_header) in best.items()}


def _is_header(row: Row, mapped: set[str]) -> bool:
    cells = list(filter(None, row.cells))
    if len(cells) < 2 or len(cells[0]) > _LONGEST_HEADING:
        return False
    if has_number(row):
        return (len(cells) > 2 and meaning(cells[0]).role == "connections") or (
            bool(mapped) and not is_quantity(cells[0]) and squash(cells[0]) in mapped
        )
    if max(map(len, cells)) > _LONGEST_HEADING or sum(map(bool, map(_LOGGED.search, cells))) > 1:
        return False
    roles = [meaning(cell).role for cell in cells]
    return (
        "connections" in roles
        or "total" in roles
        or ("throughput" in roles and not names_a_setup(cells[0]))
        or all(map(names_a_setup, cells[1:3] if len(cells) > 2 else cells))
        or not mapped.isdisjoint(map(squash, cells))
    )


def _repeats(header: Row, row: Row) -> bool:
    return row.cells == header.cells


def _header_of_numbers(rows: list[Row], is_loose: bool) -> Row | None:
    """The header of a file that is nothing but a table with two or more columns of numbers."""
    filled = [row for row in rows if any(map(squash, row.cells))]
    for index, header in enumerate(islice(filled, 1 if is_loose else 4)):
        body = filled[index + 1 : index + _SAMPLE_ROWS]
        names = list(filter(None, header.cells))
        regular = [
            row
            for row in body
            if len(row.cells) in (len(header.cells), len(filled[max(index - 1, 0)].cells))
            and sum(map(is_quantity, row.cells)) > 1
        ]
        is_named = len(names) > 1 and not is_quantity(names[0]) and max(map(len, names)) < 40
        if is_named and len(regular) > max(1, 0.7 * len(body)) and regular[0] is body[0]:
            is_data = sum(map(is_quantity, names)) > 1 and not meaning(names[0]).role
            return None if is_data else header
    return None


def _score(blocks: list[Block], mapped: set[str], is_loose: bool, *, is_plain: bool) -> int:
    """Above zero for a table of runs, and higher the more of it is understood."""
    # Imported here so that reading a log does not load the readers of prices.
    from hostplan.importing.prices.host_table import is_only_specifications

    shaped = straightened(blocks)
    scores = [0]
    for block in shaped or blocks:
        headings = block.header.cells
        roles = {meaning(heading).role for heading in headings} - {""}
        is_mapped = not mapped.isdisjoint(map(squash, headings))
        if not is_mapped and is_only_specifications(block.header):
            continue
        is_certain = is_mapped or ("throughput" in roles and len(roles) > 1)
        is_wide = any(map(names_a_setup, headings))
        rows = block.rows[:_SAMPLE_ROWS]
        regular = [row for row in rows if len(row.cells) >= len(headings) and has_number(row)]
        if len(rows) < 2 and not (
            is_certain or "throughput" in roles or "total" in roles or is_wide
        ):
            continue
        if is_loose:
            regular = [row for row in regular if _fits(row, headings)]
            is_named = roles & {"connections", "host"} or is_wide
            if not (is_mapped or is_plain or is_named) or 2 * len(regular) <= len(rows):
                continue
        elif not is_certain and 2 * len(regular) <= len(rows):
            continue
        is_measured = is_mapped or roles >= {"throughput", "connections"}
        if is_measured or not any(map(_OTHER_TABLE.search, headings)) or _has_rate(headings):
            numbers = max((sum(map(is_quantity, row.cells)) for row in regular), default=0)
            scores.append(1 + 2 * len(roles) + numbers)
    return max(scores)


def _fits(row: Row, headings: tuple[str, ...]) -> bool:
    return len(row.cells) == len(headings) and all(
        is_quantity(cell)
        for heading, cell in zip(headings, row.cells, strict=True)
        if meaning(heading).role == "connections"
    )


def _has_rate(headings: tuple[str, ...]) -> bool:
    """A price list may have a column such as “network throughput”, but no bare “tps”."""
    bare = (meaning(heading) for heading in headings if is_usual(heading))
    return any(found.role == "throughput" and found.unit not in ("iops", "mib") for found in bare)
