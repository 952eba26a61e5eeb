"""EC2 and RDS offer files in CSV, as AWS writes them or a spreadsheet saves them."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from hostplan.importing.cells import day_comes_first, decimal_marks, read_date
from hostplan.importing.prices.aws.charges import Charge, PriceList, PriceTerm, explained_if_empty
from hostplan.importing.prices.aws.skus import Attributes, unpriced
from hostplan.importing.tables.grid import clean_cell
from hostplan.importing.tables.textual import csv_row, delimited_grids
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed, Unreadable
from hostplan.reading.spellings import squash
from hostplan_models.records import Source

_PRICE_HEADING = re.compile(r"price[ _-]?per[ _-]?unit", re.IGNORECASE)
_NEEDED = {"sku", "termtype", "unit", "priceperunit", "usagetype"}
_ATTRIBUTES = [squash(name) for name in Attributes.__struct_fields__]
_TERM = ["sku", "termtype", "leasecontractlength", "purchaseoption", "offeringclass"]
_CHARGE = ["unit", "priceperunit", "currency", "startingrange", "effectivedate"]
_EXCERPT = ["ratecode", "pricedescription"]
_MOST_LINES_ABOVE = 50
_BROKEN_ROW = "The row is damaged or cut short, so prices may be missing. Download the file again."

_clean = lru_cache(maxsize=4096)(clean_cell)


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    published: str

    def getter(self, names: list[str]) -> Callable[[list[str]], tuple[str, ...]]:
        """A column that the file lacks is read from an empty cell after the last."""
        return itemgetter(*(self.names.index(name) if name in self.names else -1 for name in names))


def recognises(document: Document) -> bool:
    return _header(document) is not None


def parse(document: Document) -> Parsed:
    header = _header(document)
    if header is None:
        raise Unreadable("It lacks the header of an AWS offer file. Download it again.")
    prices = PriceList(document.name)
    terms, effective_dates = _terms(document, header, prices)
    as_of = _date(header.published, effective_dates, prices)
    mark = "."
    if header.separator != ",":
        marks = decimal_marks(charge.price for charges in terms.values() for charge in charges)
        mark = marks.pop() if len(marks) == 1 else ""
    for (product, term), charges in terms.items():
        prices.add(product, term, charges, as_of, mark)
    return explained_if_empty(prices.parsed(), document.name)


def _header(document: Document) -> _Header | None:
    if not _PRICE_HEADING.search(document.head):
        return None
    for grid in delimited_grids(document.head):
        published = ""
        for row in islice(grid.rows, _MOST_LINES_ABOVE):
            names = [squash(cell) for cell in row.cells]
            if _NEEDED.issubset(names):
                return _Header(row.line, grid.separator, names, published)
            if "publicationdate" in names[:-1]:
                published = row.cells[names.index("publicationdate") + 1]
    return None


def _terms(
    document: Document, header: _Header, prices: PriceList
) -> tuple[dict[tuple[Attributes, PriceTerm], list[Charge]], set[str]]:
    """The charges of each term, whose rows may stand far apart, and their effective dates."""
    product_cells, term_cells, charge_cells, excerpt_cells = map(
        header.getter, (_ATTRIBUTES, _TERM, _CHARGE, _EXCERPT)
    )
    terms: dict[tuple[Attributes, PriceTerm], list[Charge]] = defaultdict(list)
    dates = set()
    for line, cells in _rows(document, header, prices):
        if product := _wanted(product_cells(cells)):
            sku, kind, length, payment, offer_class = map(_clean, term_cells(cells))
            unit, price, currency, start, effective = map(_clean, charge_cells(cells))
            excerpt = f"{': '.join(excerpt_cells(cells))} ({price} {currency} per {unit})"
            term = PriceTerm(sku, kind, squash(length), squash(payment), offer_class)
            source = Source(document.name, line, excerpt)
            terms[product, term].append(Charge(unit, price, currency, start, source))
            dates.add(effective)
    return terms, dates - {""}


@lru_cache(maxsize=4096)
def _wanted(cells: tuple[str, ...]) -> Attributes | None:
    product = Attributes(*map(_clean, cells))
    return product if unpriced(product) else None


def _rows(
    document: Document, header: _Header, prices: PriceList
) -> Iterator[tuple[int, list[str]]]:
    width, usage = len(header.names), header.names.index("usagetype")
    for number, line in _promising_lines(document):
        if number <= header.line:
            continue
        cells, _ = csv_row([line], header.separator)
        # Spreadsheets drop empty cells at the end of a row, but the usage type is never empty.
        if len(cells) <= usage or line.count('"') % 2 or any(map(str.strip, cells[width:])):
            prices.report(number, _BROKEN_ROW)
        else:
            yield number, cells + [""] * max(width + 1 - len(cells), 1)


def _promising_lines(document: Document) -> Iterator[tuple[int, str]]:
    """Few lines can hold a wanted product, and words tell which far faster than cells do."""
    count, rest = 0, ""
    for block in document.blocks():
        lines = block.split("\n")
        lines[0] = rest + lines[0]
        rest = lines.pop()
        if len(rest) > csv.field_size_limit():
            raise Unreadable(_BROKEN_ROW, count + len(lines) + 1)
        for number, line in enumerate(lines, count + 1):
            if "RunInstances:" not in line and _is_promising(line):
                yield number, line
        count += len(lines)
    if rest.count('"') % 2 or _is_promising(rest):
        yield count + 1, rest


def _is_promising(line: str) -> bool:
    if "Linux" in line:
        return not ("Dedicated" in line or "CapacityReservation" in line or "HostBox" in line)
    return "db." in line or "EBS:" in line or "RDS:" in line or "Aurora:" in line


def _date(published: str, effective: set[str], prices: PriceList) -> str:
    """Without its date of publication, the list held when its newest price took effect."""
    day_first = day_comes_first({published, *effective})
    with suppress(Unreadable):
        return read_date(published, day_first)
    try:
        return max((read_date(text, day_first) for text in effective), default="")
    except Unreadable as error:
        prices.report(None, f"The prices are taken as today's, but may be older: {error}")
        return ""
