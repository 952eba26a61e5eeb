"""An inventory as people type it: a database in each row."""

import re
from functools import partial

from hostplan.importing.cells import PERIOD_HOURS, PERIOD_WORDS, split_number
from hostplan.importing.inventory import headings as h
from hostplan.importing.inventory.rds import engine_and_edition
from hostplan.importing.tables.grid import Block, TableColumn, find_blocks, is_remark
from hostplan.importing.tables.reader import grids, require_rows, start_of, unread_sheets
from hostplan.importing.tables.table import Record, TypedTable
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions, Parsed, Problem, Question, Unreadable
from hostplan.reading.spellings import COMMON_CURRENCIES, currency_code, squash
from hostplan_models.records.databases import Database

_STANDBYS = {
    **dict.fromkeys(("yes", "y", "true", "1", "x", "on", "enabled", "ha", "multiaz", "multi"), 1),
    **dict.fromkeys(("no", "n", "false", "0", "off", "disabled", "singleaz", "single"), 0),
    "multiazcluster": 2,
}
# Providers sell storage in powers of two, whichever way a sheet spells the unit.
_GIB = {"m": 1 / 1024, "g": 1.0, "t": 1024.0}
_SIZE_UNIT = re.compile(r"([mgt])(?:i?b)?", re.I)
_ZONE = re.compile(r"([a-z]{2}(?:-[a-z]+)+-\d)[a-z]")
_LARGEST = 1e9


def recognises(document: Document) -> bool:
    return any(
        find_blocks(document.name, start_of(grid), h.is_header)
        for grid in grids(document, _is_known, head_only=True)
    )


def parse(document: Document, options: ImportOptions) -> Parsed:
    blocks: list[Block] = []
    for grid in grids(document, _is_known, head_only=False):
        blocks += find_blocks(document.name, grid, h.is_header)
        if blocks and not grid.sheet:
            break
    require_rows(blocks)
    parsed = Parsed(problems=unread_sheets(document, blocks))
    seen: set[str] = set()
    for block in blocks:
        if table := _table(block, options, parsed.problems):
            read = partial(_database, options=options, seen=seen, full=_full_cpu(table, options))
            parsed.databases += table.read(read, parsed.problems)
    return parsed


def _is_known(heading: str) -> bool:
    return bool(
        h.read_heading(heading)[0] or h.name_and_host((heading, "name", "type")).get(h.HOST) == 0
    )


def _table(block: Block, options: ImportOptions, problems: list[Problem]) -> TypedTable | None:
    """None while a heading is in doubt."""
    cells, ignored, asked = block.header.cells, [], []
    positions = h.name_and_host(cells)
    read = {at: h.read_heading(c) for at, c in enumerate(cells) if at not in positions.values()}
    sure = [column for column, unknown in read.values() if not unknown]
    for at, (column, unknown) in read.items():
        if column and (sure.count(column) > 1 if not unknown else column not in sure):
            choices = (column.name, f"It is {column.name}"), ("ignore", "Leave it out")
            question = Question(cells[at], choices)
            if not (answer := options.answer(question)):
                doubt = f"“{' '.join(unknown)}” is not understood" if unknown else "it has a rival"
                message = f"“{cells[at]}” may be {column.name}, but {doubt}. Is it?"
                asked.append(Problem(block.file, block.header.line, message, question))
            column = column if answer == column.name else None
        elif unknown:
            column = None
        if column and column not in positions:
            positions[column] = at
        elif not is_remark(cells[at]):
            ignored.append(f"“{cells[at]}”")
    problems += asked
    remark = f"Columns not read: {', '.join(ignored)}." * bool(ignored)
    return None if asked else TypedTable(block, positions, remark)


def _full_cpu(table: TypedTable, options: ImportOptions) -> float | Question:
    """The value of a full CPU. A spreadsheet keeps 62% as 0.62."""
    values = table.values(h.PEAK_CPU)
    if not values or not all(re.fullmatch(r"0?[.,]\d+|[01]|1[.,]0+", text) for text in values):
        return 100
    choices = ("fraction", "Fractions: 1 is 100%"), ("percent", "Percent: 1 is 1%")
    question = Question(table.heading(h.PEAK_CPU), choices)
    return {"fraction": 1.0, "percent": 100.0}.get(options.answer(question) or "", question)


def _database(
    record: Record, options: ImportOptions, seen: set[str], full: float | Question
) -> Database:
    if isinstance(full, Question):
        raise Unreadable("No peak CPU is above 1. Are they fractions or percent?", question=full)
    name, host = record.require(h.NAME), record.require(h.HOST)
    if name.casefold() in seen:
        raise Unreadable(f"“{name}” is listed above too. Give each database a name of its own.")
    if (peak := record.number(h.PEAK_CPU)) is not None and peak > full:
        raise Unreadable(f"A peak CPU of {peak:g}% is over 100%. Give that of all CPUs together.")
    engine, edition = engine_and_edition(record.text(h.ENGINE) or options.engine)
    region = record.text(h.REGION) or options.region
    paying, currency = _bill(record, options)
    database = Database(
        name,
        host,
        engine,
        record.text(h.EDITION).casefold() or edition,
        zone[1] if (zone := _ZONE.fullmatch(region.casefold())) else region,
        standbys=int(record.number(h.STANDBYS) or record.parse(h.MULTI_AZ, _standbys) or 0),
        storage_gib=record.parse(h.STORAGE, partial(_gib, record)) or None,
        volume=record.text(h.VOLUME).casefold(),
        provisioned_iops=record.number(h.IOPS) or None,
        provisioned_mibs=record.number(h.MIBS) or None,
        paying=paying,
        currency=currency,
        peak_cpu=None if peak is None else round(peak * 100 / full, 6),
        primary=record.text(h.PRIMARY),
    )
    if any(isinstance(value, int | float) and value > _LARGEST for value in database):
        raise Unreadable("A figure is over a billion. Check its unit.")
    seen.add(name.casefold())
    return database


def _standbys(text: str) -> int:
    if (number := _STANDBYS.get("yes" if text in "✓✔" else squash(text))) is None:
        raise Unreadable(f"“{text}” is neither yes nor no. Write one of them.")
    return number


def _words(record: Record, column: TableColumn) -> tuple[str, ...]:
    return h.words_of(record.table.heading(column))


def _gib(record: Record, text: str) -> float:
    before, digits, after = split_number(text)
    if after and not _SIZE_UNIT.fullmatch(after):
        raise Unreadable(f"“{text}” is not a size. Write one such as 800 GB.")
    units = filter(None, map(_SIZE_UNIT.fullmatch, (after, *_words(record, h.STORAGE), "g")))
    return record.number_in(h.STORAGE, before + digits) * _GIB[next(units)[1].casefold()]


def _bill(record: Record, options: ImportOptions) -> tuple[float | None, str]:
    """For a month. A cell's own period and currency win over its heading's."""
    if not (money := record.money(h.BILL)) or not money.amount:
        return None, ""
    if money.amount < 0:
        raise Unreadable("The bill is negative. Correct it or leave it empty.")
    heading, words = record.table.heading(h.BILL), _words(record, h.BILL)
    periods = (key for key, said in PERIOD_WORDS.items() if set(said.split()) & set(words))
    question = Question(f"period of {heading}", tuple((key, f"A {key}") for key in PERIOD_HOURS))
    period = money.period or next(periods, "month" * ("bill" in words)) or options.answer(question)
    if not period:
        raise Unreadable(f"“{heading}” names no period. What is it for?", question=question)
    codes = [word for word in words if word.upper() in COMMON_CURRENCIES]
    stated = [record.text(h.CURRENCY), *codes, *re.findall(r"[A-Z]{0,2}\$|[€£₹¥]", heading)]
    # A bare dollar sign is that of whichever dollar the sheet or the user names.
    known = [*filter(None, (money.currency, *stated, options.currency))]
    currency = next((one for one in known if one != "$"), "$") if known else ""
    if "$" in known[:1] and not currency_code(currency).endswith(("D", "MXN")):
        currency = "$"
    return money.amount * PERIOD_HOURS["month"] / PERIOD_HOURS[period], currency_code(currency)
