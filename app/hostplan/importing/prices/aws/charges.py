"""Joins the charges of AWS's price list, in whichever form it came, into offers and volumes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from hostplan.importing.cells import read_number
from hostplan.importing.prices.aws.skus import Attributes, for_each_engine, host_of, unpriced
from hostplan.phrases import count
from hostplan.reading.results import Parsed, Problem, Unreadable
from hostplan.reading.spellings import currency_code, squash
from hostplan_models.records import ON_DEMAND, Host, Offer, Source, StoragePrice

_Price = TypeVar("_Price", Offer, StoragePrice)
_PAYMENTS = {
    "noupfront": "no-upfront",
    "partialupfront": "partial-upfront",
    "allupfront": "all-upfront",
}
_HOURLY_UNITS = ("hrs", "hours", "hour")
_UPFRONT_UNITS = ("quantity",)
_STORAGE_UNITS: dict[str, dict[str, float]] = {
    "gib": {"gbmo": 1, "gbmonth": 1},
    "iops": {"iopsmo": 1, "iopsmonth": 1},
    "mibs": {"gibpsmo": 1024, "mibpsmo": 1, "mbpsmo": 1},
    "requests": {"ios": 1e-6},
}
"""How many of a measure one priced unit holds. AWS's GB is a GiB."""
_MOST_HOURLY = 100_000
_MOST_PROBLEMS = 20
_DOWNLOAD_AGAIN = "Download the file again."


class Charge(NamedTuple):
    unit: str
    price: str
    currency: str
    start: str
    """The amount from which it applies."""
    source: Source


class PriceTerm(NamedTuple):
    """One way to buy a product."""

    sku: str
    kind: str
    """`OnDemand` or `Reserved`."""
    length: str
    payment: str
    offer_class: str


class PriceList:
    """Collects the prices of one file, each key once."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._offers: dict[object, Offer] = {}
        self._storage: dict[object, StoragePrice] = {}
        self._hosts: dict[str, Host] = {}
        self.problems: list[Problem] = []

    def add(
        self,
        product: Attributes,
        term: PriceTerm,
        charges: Sequence[Charge],
        as_of: str,
        decimal_mark: str = ".",
    ) -> None:
        record = unpriced(product)
        if record is None or not charges:
            return
        try:
            if isinstance(record, StoragePrice):
                for tier in _tiers(record._replace(as_of=as_of), charges, decimal_mark):
                    for price in for_each_engine(tier):
                        self._keep(self._storage, price, "monthly")
            elif offer := _offer(record._replace(as_of=as_of), term, charges, decimal_mark):
                self._keep(self._offers, offer, "hourly")
                if offer.host not in self._hosts:
                    self._hosts[offer.host] = host_of(product)
        except Unreadable as error:
            what = product.instance_type or product.usagetype
            message = f"A price of {what} (SKU {term.sku}) was left out. {error}"
            self.report(error.line or charges[0].source.line, message)

    def report(self, line: int | None, message: str) -> None:
        self.problems.append(Problem(self.name, line, message))

    def parsed(self) -> Parsed:
        problems = self.problems[:_MOST_PROBLEMS]
        if more := len(self.problems) - len(problems):
            problems.append(Problem(self.name, None, f"It has {count(more, 'more problem')}."))
        return Parsed(
            offers=list(self._offers.values()),
            hosts=list(self._hosts.values()),
            storage=list(self._storage.values()),
            problems=problems,
        )

    def _keep(self, kept: dict[object, _Price], price: _Price, cost: str) -> None:
        """The newer of two with one key, or else the dearer, which cannot win a plan unfairly."""
        rival = kept.setdefault(price.key, price)
        if rival is price:
            return
        kept[price.key] = max(rival, price, key=lambda one: (one.as_of, getattr(one, cost)))
        if rival.as_of == price.as_of and getattr(rival, cost) != getattr(price, cost):
            self.report(
                price.source.line,
                f"Two prices are given for one thing, and the dearer was kept. Check them: "
                f"“{rival.source.excerpt}” and “{price.source.excerpt}”.",
            )


def explained_if_empty(parsed: Parsed, name: str) -> Parsed:
    if not (parsed.offers or parsed.storage):
        message = (
            "It has no price for a shared Linux instance, an RDS instance or a volume in a "
            "region. Import the whole AmazonEC2 or AmazonRDS price list."
        )
        parsed.problems.append(Problem(name, None, message))
    return parsed


def _offer(offer: Offer, term: PriceTerm, charges: Sequence[Charge], mark: str) -> Offer | None:
    hourly = _amount(charges, _HOURLY_UNITS, mark)
    if hourly > _MOST_HOURLY:
        raise Unreadable(f"{hourly:,.0f} an hour has lost its decimal mark. {_DOWNLOAD_AGAIN}")
    excerpt = "\n".join(charge.source.excerpt for charge in charges)
    source = charges[0].source._replace(excerpt=excerpt)
    currency = currency_code(charges[0].currency)
    offer = offer._replace(currency=currency, recurring_hourly=hourly, source=source)
    if term.kind == "OnDemand":
        return offer._replace(term=ON_DEMAND) if hourly else None
    years = re.fullmatch(r"([1-9])y(?:ea)?rs?", squash(term.length))
    payment = _PAYMENTS.get(squash(term.payment))
    upfront = _amount(charges, _UPFRONT_UNITS, mark)
    # The Light, Medium and Heavy Utilization terms of old files are no longer sold.
    if term.kind != "Reserved" or not (years and payment and (hourly or upfront)):
        return None
    if payment != "no-upfront" and not upfront:
        raise Unreadable(f"Its upfront fee is missing. {_DOWNLOAD_AGAIN}")
    if payment != "all-upfront" and not hourly:
        raise Unreadable(f"Its hourly fee is missing. {_DOWNLOAD_AGAIN}")
    return offer._replace(
        term=f"{years[1]}-year",
        payment=payment,
        offer_class=term.offer_class.lower() or "standard",
        upfront=upfront,
    )


def _tiers(price: StoragePrice, charges: Sequence[Charge], mark: str) -> Iterator[StoragePrice]:
    for charge in charges:
        size = _STORAGE_UNITS[price.measure].get(squash(charge.unit))
        if size is None:
            raise Unreadable(f"Its unit “{charge.unit}” is not known. Enter the price yourself.")
        if monthly := _price(charge, mark):
            yield price._replace(
                above=max(price.above, read_number(charge.start or "0", mark) * size),
                currency=currency_code(charge.currency),
                monthly=round(monthly / size, 12),
                source=charge.source,
            )


def _amount(charges: Sequence[Charge], units: tuple[str, ...], mark: str) -> float:
    amounts = {_price(charge, mark) for charge in charges if charge.unit.lower() in units} - {0.0}
    if len(amounts) > 1:
        raise Unreadable(f"It is given twice, and the two differ. {_DOWNLOAD_AGAIN}")
    return amounts.pop() if amounts else 0.0


def _price(charge: Charge, mark: str) -> float:
    try:
        price = read_number(charge.price, mark)
    except Unreadable as error:
        raise Unreadable(str(error), charge.source.line) from error
    if price < 0:
        raise Unreadable(f"It is negative. {_DOWNLOAD_AGAIN}", charge.source.line)
    return price
