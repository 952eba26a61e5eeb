"""Price sheets and vendors' quotes."""

import re
import sys
from copy import copy

from hostplan.importing import cells
from hostplan.importing.cells import PERIOD_HOURS, PERIOD_WORDS, Money
from hostplan.importing.prices import conditions, host_table
from hostplan.importing.prices.conditions import CURRENCY_WORD, GROSS, NET, Conditions
from hostplan.importing.prices.feeds import one_per_key
from hostplan.importing.prices.host_table import ID_COLUMNS, PROVIDER, SPEC_COLUMNS
from hostplan.importing.soundness import not_in_future
from hostplan.importing.tables.grid import Layout, Row, TableColumn
from hostplan.importing.tables.reader import has_table, read_tables
from hostplan.importing.tables.table import Record, TypedTable
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions, Parsed, Problem, Question, Unreadable
from hostplan.reading.spellings import currencies_meant, currency_code, squash, term_name, term_of
from hostplan_models.records import HOURS_PER_MONTH, ON_DEMAND, OWNED, SPOT, Host, Offer

# The columns of a price sheet or quote, and what their headings say.

_PRICE_NOUNS = "price cost rate fee rent rental charge amount list-price recurring"
_RACK_NOUNS = "rack rack-fee rack-cost rack-rent rack-space colo colo-fee colocation colocation-fee"
_POWER_NOUNS = "power-cost power-fee electricity electricity-cost energy-cost"


def _spelled(nouns: str, period: str) -> list[str]:
    """Such as `monthly price`, `price/month` and `price per month`."""
    return [
        spelling
        for noun in nouns.split() or [""]
        for word in PERIOD_WORDS[period].split()
        for spelling in (f"{word}-{noun}", f"{noun}-{word}", f"{noun}-per-{word}")
    ]


def _for_any_period(nouns: str) -> str:
    return " ".join(spelling for period in PERIOD_WORDS for spelling in _spelled(nouns, period))


_HEADING_PERIODS = {
    squash(spelling): period
    for period in PERIOD_WORDS
    for nouns in ("", _PRICE_NOUNS, _RACK_NOUNS, _POWER_NOUNS, "power")
    for spelling in _spelled(nouns, period)
}

PRICE = TableColumn("price", "cost rent rental fee amount list-price recurring", numeric=True)
"""Its heading names no period, so each value or the period column must."""
PERIODIC = tuple(
    TableColumn(
        f"price_per_{period}",
        " ".join(_spelled("", period) + _spelled(_PRICE_NOUNS, period)),
        numeric=True,
    )
    for period in PERIOD_WORDS
)
PERIOD = TableColumn(
    "period", "per billing billing-period billing-cycle billed interval frequency unit"
)
QUANTITY = TableColumn("quantity", "qty count units", numeric=True)
SETUP = TableColumn(
    "setup_fee",
    "setup setup-cost setup-price setup-charge one-time-setup one-time-setup-fee installation "
    "installation-fee install-fee one-off one-off-fee one-time one-time-fee nrc",
    numeric=True,
)
UPFRONT = TableColumn(
    "upfront", "upfront-fee upfront-cost upfront-price upfront-payment prepayment", numeric=True
)
CAP = TableColumn("monthly_cap", "cap cap-per-month monthly-max max-per-month", numeric=True)
TERM = TableColumn(
    "term",
    "purchase-option pricing-model commitment contract contract-term contract-length minimum-term "
    "min-term",
)
TERM_MONTHS = TableColumn(
    "term_months",
    "months commitment-months contract-months minimum-term-months min-term-months",
    numeric=True,
    units="month months",
)
TERM_YEARS = TableColumn(
    "term_years", "commitment-years contract-years", numeric=True, units="year years"
)
PURCHASE = TableColumn("purchase", "purchase-price purchase-cost hardware-cost capex", numeric=True)
LIFE = TableColumn("life", "lifetime lifespan useful-life service-life depreciation")
"""Its heading names no unit, so each value must."""
LIFE_YEARS = TableColumn(
    "life_years",
    "years years-of-life lifetime-years lifespan-years useful-life-years depreciation-years",
    numeric=True,
    units="y yr yrs year years",
)
LIFE_MONTHS = TableColumn(
    "life_months", "lifetime-months depreciation-months", numeric=True, units="month months"
)
WATTS = TableColumn(
    "power_watts",
    "watts power power-w power-draw power-draw-w power-draw-watts",
    numeric=True,
    units="w watt watts",
)
KWH_PRICE = TableColumn(
    "price_per_kwh",
    "kwh per-kwh kwh-price price/kwh cost/kwh cost-per-kwh electricity/kwh electricity-per-kwh "
    "electricity-price electricity-price/kwh power-price/kwh",
    numeric=True,
)
POWER = TableColumn(
    "power_per_month", f"{_POWER_NOUNS} {_for_any_period(_POWER_NOUNS + ' power')}", numeric=True
)
RACK = TableColumn("rack_per_month", f"{_RACK_NOUNS} {_for_any_period(_RACK_NOUNS)}", numeric=True)
REGION = TableColumn("region", "location datacenter datacentre")
CURRENCY = TableColumn("currency", "currency-code ccy")
AS_OF = TableColumn("as_of", "date as-of-date price-date quote-date effective-date updated")
IN_STOCK = TableColumn("in_stock", "available")
COSTS = (*PERIODIC, PRICE, UPFRONT, PURCHASE)

FOR_ONE_HOST = re.compile(
    r"(?<![a-z])(?:(?:per[ _]|/ ?)(?:unit|server|host|node)|unit|each)(?![a-z])", re.IGNORECASE
)
_THROUGHPUT = re.compile(r"(?<![a-z])(?:[tq]ps|tpm|nopm)(?![a-z])|^throughput$", re.IGNORECASE)


class _SheetLayout(Layout):
    def is_header(self, row: Row) -> bool:
        """Prices with tax make a header too, so that they can be refused by name."""
        bare = (conditions.split_term(GROSS.sub("", cell))[0] for cell in row.cells)
        has_prices = super().is_header(row._replace(cells=tuple(bare)))
        return has_prices and not any(map(_THROUGHPUT.search, row.cells))


_ANNOTATION = re.compile(
    rf"{CURRENCY_WORD.pattern}|{FOR_ONE_HOST.pattern}|{NET}|(?<![a-z])in(?![a-z])", re.I
)
LAYOUT = _SheetLayout(
    (
        *(PROVIDER, *ID_COLUMNS, REGION, *COSTS, PERIOD, QUANTITY, SETUP, CAP),
        *(TERM, TERM_MONTHS, TERM_YEARS, LIFE, LIFE_YEARS, LIFE_MONTHS),
        *(WATTS, KWH_PRICE, POWER, RACK, CURRENCY, AS_OF, IN_STOCK, *SPEC_COLUMNS),
    ),
    needs=(ID_COLUMNS, COSTS),
    annotation=_ANNOTATION.pattern,
)


# What one row of a price sheet says that its host costs.

_ROUNDING = 0.02
"""Two periods' prices that differ by less are one price, as with a month of 720 or 744 hours."""
_PER_KWH = re.compile(r"(?:/|per)? ?kwh$", re.IGNORECASE)
_MARKS = {"point": ".", "comma": ","}
_NOTHING = {"free", "included", "incl.", "waived", "no"}
_RENTS = (*PERIODIC, PRICE)


def _priced(costs: "_Costs", blank: Offer) -> list[Offer]:
    """`blank` with the row's costs: once, and again for each cheaper price of a longer period."""
    record = costs.record
    term = _term(record, costs.said.terms)
    blank = blank._replace(setup_fee=costs.once(SETUP))
    purchase = costs.once(PURCHASE)
    life = _life_months(record)
    if term == OWNED or purchase or (life and not costs.rents()):
        offers = [_owned(costs, blank, purchase or costs.once(UPFRONT), life)]
    else:
        offers = _rented(costs, blank._replace(term=term))
    if offers[0].hourly <= 0:
        raise Unreadable("The price is not above zero. Give the real price or remove the row.")
    return [offer._replace(currency=costs.currency()) for offer in offers]


class _Costs:
    """Reads a row's amounts, and remembers all that it saw of their currency."""

    def __init__(self, record: Record, said: Conditions, options: ImportOptions) -> None:
        self.record, self.said, self._options = record, said, options
        self._currencies = [record.text(CURRENCY), *said.currencies]
        self._tax = _agreed("The percentage of tax", *(f"{tax:g}" for tax in said.taxes))

    def once(self, column: TableColumn) -> float:
        money = self._money(column)
        if money and money.period:
            raise Unreadable(f"{self._quoted(column)} recurs, but this is paid once. Move it.")
        return money.amount if money else 0.0

    def hourly(self, column: TableColumn, *periods: str) -> float:
        money = self._money(column)
        return money.amount / PERIOD_HOURS[self._period(column, money, *periods)] if money else 0.0

    def rents(self) -> dict[str, float]:
        """The amount for each period that has one, shortest first."""
        rents: dict[str, float] = {}
        for column in _RENTS:
            if money := self._money(column):
                said = self.record.parse(PERIOD, cells.read_period) or ""
                period = self._period(column, money, said, *self.said.periods)
                if rents.setdefault(period, money.amount) != money.amount:
                    raise Unreadable(f"The row has two prices per {period}. Keep one.")
        return {period: rents[period] for period in PERIOD_HOURS if period in rents}

    def currency(self) -> str:
        """The one that fits every statement. A bare `$` is left for the options to settle."""
        stated = list(dict.fromkeys(filter(None, self._currencies)))
        if set(stated) <= {"$"}:
            return "$" if stated else ""
        meanings = [set(currencies_meant(text) or (currency_code(text),)) for text in stated]
        agreed = set.intersection(*meanings)
        if not agreed:
            raise Unreadable(f"The currency is given as {' and as '.join(stated)}. Correct one.")
        return agreed.pop() if len(agreed) == 1 else currency_code(stated[0])

    def _money(self, column: TableColumn) -> Money | None:
        """None for an empty cell, and for one that says that nothing is paid."""
        table, text = self.record.table, self.record.text(column)
        if not text or text.casefold() in _NOTHING:
            return None
        amount = re.sub(
            NET, "", _PER_KWH.sub("", text) if column is KWH_PRICE else text, flags=re.I
        )
        mark = self._decimal_mark(column, amount)
        money = self.record.parse(column, lambda _: cells.read_money(amount.strip(), mark))
        if not money or not money.amount:
            return None
        if money.amount < 0:
            raise Unreadable(f"{self._quoted(column)} is not above zero. Correct it.")
        heading = table.heading(column)
        quantity = self.record.number(QUANTITY) or 1
        if column in COSTS and quantity > 1 and not FOR_ONE_HOST.search(heading):
            raise Unreadable(
                f"“{heading}” could be for one host or for all {quantity:g}. "
                "Give the price of one, and add “each” to the heading."
            )
        self._currencies += [money.currency, *CURRENCY_WORD.findall(heading)]
        if not self._tax or re.search(NET, f"{heading} {text}", re.IGNORECASE):
            return money
        return money._replace(amount=money.amount / (1 + float(self._tax) / 100))

    def _decimal_mark(self, column: TableColumn, text: str) -> str:
        """Only the price of an hour or a kWh is likely to have three decimals."""
        table, digits = self.record.table, cells.split_number(text)[1]
        mark = host_table.own_mark(table, column)
        if mark or not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
            return mark
        if column in (PERIODIC[0], KWH_PRICE) and table.decimal_mark(column, text) == digits[-4]:
            return digits[-4]
        choices = tuple((name, f"A {name} comes before the cents") for name in _MARKS)
        question = Question(table.heading(column), choices)
        if answer := self._options.answer(question):
            return _MARKS[answer]
        message = f"{self._quoted(column)} could mean two amounts. Which is the decimal mark?"
        raise Unreadable(message, question=question)

    def _period(self, column: TableColumn, money: Money, *said: str) -> str:
        heading = conditions.split_term(self.record.table.heading(column))[0]
        stated = _HEADING_PERIODS.get(squash(_ANNOTATION.sub("", heading)), ""), money.period, *said
        period = _agreed(self._quoted(column), *(f"per {each}" for each in stated if each), how="")
        if not period:
            raise Unreadable(
                f"{self._quoted(column)} does not say what period it is for. "
                "Add one to the heading or the value, such as /month."
            )
        return period.removeprefix("per ")

    def _quoted(self, column: TableColumn) -> str:
        return f"{self.record.table.heading(column)}: “{self.record.text(column)}”"


def _agreed(what: str, *statements: str | None, how: str = "as ") -> str:
    stated = list(dict.fromkeys(filter(None, statements)))
    if len(stated) > 1:
        raise Unreadable(f"{what} is given {how}{f' and {how}'.join(stated)}. Correct one.")
    return stated[0] if stated else ""


def _term(record: Record, said: tuple[str, ...]) -> str:
    months = record.number(TERM_MONTHS) or 12 * (record.number(TERM_YEARS) or 0)
    counted = term_of(round(months)) if months else None
    return _agreed("The term", record.parse(TERM, term_name), counted, *said) or ON_DEMAND


def _life_months(record: Record) -> int | None:
    months = record.number(LIFE_MONTHS) or 12 * (record.number(LIFE_YEARS) or 0)
    return round(min(months, sys.maxsize)) or record.parse(LIFE, _months)


def _months(text: str) -> int:
    length = re.fullmatch(r"([1-9]\d{0,2})[ -]?(?:(y|yrs?|years?)|mo|months?)", text.casefold())
    if not length:
        raise Unreadable(f"“{text}” is not a length of time. Write one such as 5 years.")
    return int(length[1]) * (12 if length[2] else 1)


def _rented(costs: _Costs, blank: Offer) -> list[Offer]:
    rents, upfront = costs.rents(), costs.once(UPFRONT)
    if costs.hourly(POWER) or costs.hourly(RACK):
        raise Unreadable(
            "Power and rack fees belong to owned hardware. Give its purchase and life_years, "
            "or add the fees to the rent."
        )
    if upfront and blank.term in (ON_DEMAND, SPOT):
        raise Unreadable("An upfront payment needs the term that it covers. Give one: 1-year.")
    if not rents and not upfront:
        raise Unreadable("The price is empty or not above zero. Fill it in or remove the row.")
    cap = costs.hourly(CAP, "month") * HOURS_PER_MONTH
    if "hour" in rents and not cap:
        cap = rents.pop("month", 0.0)
    hourly = [amount / PERIOD_HOURS[period] for period, amount in rents.items()]
    offer = blank._replace(
        payment="" if not upfront else "partial-upfront" if rents else "all-upfront",
        recurring_hourly=hourly[0] if hourly else 0.0,
        upfront=upfront,
        monthly_cap=round(cap, 9) or None,
    )
    cheaper = [
        period
        for period, price in zip(rents, hourly, strict=True)
        if price < offer.capped_hourly * (1 - _ROUNDING)
    ]
    if cheaper and offer.term != ON_DEMAND:
        raise Unreadable(f"The price per {cheaper[0]} disagrees with the row's other. Keep one.")
    return [offer, *(_paid_by(period, rents[period], blank) for period in cheaper)]


def _paid_by(period: str, amount: float, blank: Offer) -> Offer:
    """A lower price for a longer period is had by committing to that period."""
    hours = PERIOD_HOURS[period]
    term = term_of(hours // HOURS_PER_MONTH)
    offer_class = f"per-{period}" if term == ON_DEMAND else ""
    return blank._replace(term=term, offer_class=offer_class, recurring_hourly=amount / hours)


def _owned(costs: _Costs, blank: Offer, purchase: float, life: int | None) -> Offer:
    if costs.rents():
        raise Unreadable(
            "The row is owned hardware, but has a rent. Put a rent in a row of its own, "
            "and running costs under power_per_month or rack_per_month."
        )
    if not purchase and not costs.record.text(PURCHASE):
        raise Unreadable("The purchase is empty. Give it, or 0 for hardware that is paid off.")
    if purchase and not life:
        raise Unreadable("A purchase needs the years that it is spread over. Give life_years.")
    return blank._replace(
        term=OWNED,
        upfront=purchase,
        life_months=life,
        recurring_hourly=_power_hourly(costs),
        rack_monthly=round(costs.hourly(RACK) * HOURS_PER_MONTH, 9),
    )


def _power_hourly(costs: _Costs) -> float:
    """A stated cost of power goes before one worked out from watts."""
    if stated := costs.hourly(POWER):
        return stated
    watts, per_kwh = costs.record.number(WATTS), costs.once(KWH_PRICE)
    if watts and not costs.record.text(KWH_PRICE):
        raise Unreadable("Watts need a price_per_kwh. Give one, or 0 if the rack fee covers power.")
    if per_kwh and watts is None:
        raise costs.record.missing(WATTS)
    return (watts or 0) / 1000 * per_kwh


# A price sheet or a vendor's quote: one host and what it costs in each row.

_NOT_A_HOST = re.compile(
    r"(?:(?:sub|grand|net|monthly|yearly|annual)[ -]?)?"
    r"(?:totals?|summe|gesamt|vat|tax|discount|shipping|set-?up)(?:$|[ :(])",
    re.IGNORECASE,
)
_HARMLESS = re.compile(
    r"(?:included)?(?:bandwidth|traffic|transfer|uplink|port|ipv[46]|gpus?|raid|clock|ghz)\w{0,5}"
    r"|url|link|source|id|row|no|family|generation|(?:disk|storage|ram|memory)type|delivery|unnamed\d*"
)


def recognises(document: Document) -> bool:
    return has_table(document, LAYOUT)


def parse(document: Document, options: ImportOptions) -> Parsed:
    parsed = Parsed()
    rows: list[tuple[Host, list[Offer]]] = []
    for table in read_tables(document, LAYOUT, parsed.problems):
        problems: list[Problem] = []
        rows += filter(None, table.read(_Sheet(table, options).read, problems))
        # A question that holds up many rows is asked once, at the first.
        once = {each.question or each: each for each in reversed(problems)}
        parsed.problems += sorted(once.values(), key=lambda each: each.line or 0)
        parsed.problems += host_table.assumptions(table)
    hosts = host_table.told_apart([host for host, _ in rows], document.name, parsed.problems)
    offers = (o._replace(host=h.id) for h, row in zip(hosts, rows, strict=True) for o in row[1])
    parsed.offers, parsed.hosts = one_per_key(offers, parsed.problems), host_table.merged(hosts)
    stated = {offer.currency for offer in parsed.offers} - {"", "$"}
    if len(stated) == 1:
        parsed.usual_currency = stated.pop()
    return parsed


class _Sheet:
    """A table's rows, read under its titles, its footnotes and the columns that have no role."""

    def __init__(self, table: TypedTable, options: ImportOptions) -> None:
        self._options = options
        places = " ".join(table.values(PROVIDER) | table.values(REGION)).casefold()
        names = set(re.findall(r"\w+", places))
        lone = [row for row in table.rows if sum(map(bool, row.cells)) == 1]
        titles = [*table.above, *(row for row in lone if conditions.ABOUT_PRICES.search(row.text))]
        self._titles = [conditions.of_title(row, names, options) for row in titles]
        self._extra: list[tuple[int, str]] = []
        self._by_term: list[tuple[TypedTable, TableColumn, str]] = []
        for index, heading in enumerate(table.header.cells):
            if index in table.positions.values() or _HARMLESS.fullmatch(squash(heading)):
                continue
            rest, term = conditions.split_term(heading)
            if term and (column := LAYOUT.column_of(rest)) in PERIODIC and column:
                # A price that is named for its term is read as if it were the table's only one.
                view = copy(table)
                view.positions = {c: at for c, at in table.positions.items() if c not in _RENTS}
                view.positions[column] = index
                self._by_term.append((view, column, term_name(term)))
            elif not (GROSS.search(heading) and LAYOUT.column_of(GROSS.sub("", heading)) in COSTS):
                self._extra.append((index, heading))
        if not self._by_term and not any(column in table for column in COSTS):
            raise Unreadable(
                "No column holds a net price for a stated period: a heading that includes tax "
                f"or lacks the period cannot be read. The headings are {table.header.text}.",
                table.header.line,
            )

    def read(self, record: Record) -> tuple[Host, list[Offer]] | None:
        host = host_table.read_host(record)
        if _NOT_A_HOST.match(host.id):
            raise Unreadable(
                f"“{host.id}” is not a host, so the row is not read. "
                "If it changes what a host costs, put it in that host's row."
            )
        row = dict(enumerate(record.row.cells))
        notes = (
            conditions.of_cell(name, row.get(at, ""), self._options) for at, name in self._extra
        )
        said = Conditions()
        for found in (*self._titles, *notes):
            if found is None:
                return None
            said |= found
        blank = Offer(
            provider=host.provider,
            host=host.id,
            region=record.text(REGION).lower(),
            in_stock=record.parse(IN_STOCK, host_table.read_yes) is not False,
            as_of=not_in_future(record.date(AS_OF) or ""),
            source=record.source,
        )
        parts = [
            (Record(view, record.row), said | Conditions(terms=(term,)))
            for view, column, term in self._by_term
            if view.cell(record.row, column)
        ]
        if not parts or any(map(record.text, (*_RENTS, PURCHASE))):
            parts.insert(0, (record, said))
        return host, [o for part in parts for o in _priced(_Costs(*part, self._options), blank)]
