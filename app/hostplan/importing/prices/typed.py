"""Hosts, storage prices and rates that are typed in, as texts by field name."""

from collections.abc import Mapping

from hostplan.errors import HostplanError
from hostplan.importing.cells import read_date, read_money, read_number
from hostplan.importing.soundness import not_in_future
from hostplan.reading import spellings
from hostplan_models import records
from hostplan_models.records import HOURS_PER_MONTH, Host, Offer, Rate, Source, StoragePrice

_RENT = ("hourly", "monthly", "upfront")
_OWNERSHIP = ("purchase", "years", "watts", "kwh_price", "power", "rack")
_LARGEST = 1e12


class Typed:
    def __init__(self, texts: Mapping[str, str], today: str, decimal_mark: str = ".") -> None:
        self._texts = {name: text.strip() for name, text in texts.items() if text.strip()}
        self._today, self._mark = today, decimal_mark
        lines = (f"{name}: {text}" for name, text in self._texts.items())
        self._source = Source("Typed in", None, "\n".join(lines))

    def host(self) -> Host:
        threads, arch = self._number("threads_per_core"), self._text("arch")
        return Host(
            spellings.provider_name(self._text("provider")),
            self._required("host"),
            vcpus=self._number("vcpus"),
            threads_per_core=max(round(threads), 1) if threads else None,
            memory_gib=self._number("memory"),
            disk_gib=self._number("disk"),
            arch=spellings.architecture_name(arch) if arch else None,
            cpu=self._text("cpu") or None,
        )

    def offer(self, start: Offer) -> Offer | None:
        """`start` gives what is not asked for. Without any price there is no offer."""
        is_rented, is_owned = (any(map(self._text, names)) for names in (_RENT, _OWNERSHIP))
        if is_rented and is_owned:
            raise HostplanError("A price is either rent or a purchase. Enter one, then the other.")
        if not (is_rented or is_owned):
            return None
        offer = start._replace(
            region=self._text("region").lower(),
            currency=self._currency(),
            setup_fee=self._money("setup_fee"),
            as_of=self._date(),
            source=self._source,
        )
        offer = self._owned(offer) if is_owned else self._rented(offer)
        if offer.hourly <= 0:
            raise HostplanError("A host that costs nothing would win every plan. Enter its price.")
        return offer

    def storage_prices(self) -> list[StoragePrice]:
        self._required("per_gib")
        start = StoragePrice(
            spellings.provider_name(self._required("provider")),
            self._text("region").lower(),
            self._text("volume").lower() or "disk",
            "",
            currency=self._currency(),
            as_of=self._date(),
            source=self._source,
        )
        return [
            start._replace(measure=measure, monthly=self._money(f"per_{measure}"))
            for measure in ("gib", "iops", "mibs")
            if self._text(f"per_{measure}")
        ]

    def rate(self) -> Rate:
        currency, base = (
            spellings.currency_code(self._required(name)) for name in ("currency", "base")
        )
        if currency == base:
            raise HostplanError("A rate is between two different currencies.")
        self._required("value")
        return Rate(currency, base, self._number("value") or 0, self._date())

    def _rented(self, offer: Offer) -> Offer:
        hourly, monthly = self._money("hourly"), self._money("monthly")
        term = spellings.term_name(self._text("term") or records.ON_DEMAND)
        if term == records.OWNED:
            raise HostplanError("For owned hardware, give the purchase price and years of life.")
        return offer._replace(
            term=term,
            recurring_hourly=hourly or monthly / HOURS_PER_MONTH,
            monthly_cap=monthly if hourly and monthly else None,
            upfront=self._money("upfront"),
            rack_monthly=0.0,
            life_months=None,
        )

    def _owned(self, offer: Offer) -> Offer:
        watts, years = self._number("watts"), self._number("years")
        if self._money("purchase") and not years:
            raise HostplanError("To spread the purchase price, give the years of life.")
        if bool(watts) != bool(self._text("kwh_price")) or (watts and self._text("power")):
            raise HostplanError("Give power as watts with the price of a kWh, or by the month.")
        by_the_watt = (watts or 0) / 1000 * self._money("kwh_price")
        return offer._replace(
            term=records.OWNED,
            recurring_hourly=by_the_watt or self._money("power") / HOURS_PER_MONTH,
            monthly_cap=None,
            upfront=self._money("purchase"),
            rack_monthly=self._money("rack"),
            life_months=max(round(12 * years), 1) if years else None,
        )

    def _text(self, name: str) -> str:
        return self._texts.get(name, "")

    def _required(self, name: str) -> str:
        if name not in self._texts:
            raise HostplanError(f"“{_label(name)}” is needed.")
        return self._texts[name]

    def _number(self, name: str) -> float | None:
        if name not in self._texts:
            return None
        if not 0 < (value := read_number(self._texts[name], self._mark)) < _LARGEST:
            raise HostplanError(f"{_label(name)} must be from above 0 to {_LARGEST:g}.")
        return value

    def _money(self, name: str) -> float:
        money = read_money(self._text(name) or "0", self._mark)
        if not 0 <= money.amount < _LARGEST:
            raise HostplanError(f"{_label(name)} must be from 0 to {_LARGEST:g}.")
        if money.currency and self._currency() not in spellings.currencies_meant(money.currency):
            raise HostplanError(
                f"{_label(name)} is {self._text(name)}, but the currency is {self._currency()}. "
                "State the currency, and use only that one."
            )
        if money.period and money.period != ("hour" if name == "hourly" else "month"):
            raise HostplanError(f"{_label(name)} is not a price per {money.period}. Convert it.")
        return money.amount

    def _currency(self) -> str:
        """The one stated, else that of the first amount with a sign."""
        amounts = (self._text(name) for name in (*_RENT, "purchase", "per_gib"))
        signs = (read_money(text, self._mark).currency for text in amounts if text)
        return spellings.currency_code(self._text("currency") or next(filter(None, signs), "USD"))

    def _date(self) -> str:
        return not_in_future(read_date(self._text("as_of"))) if self._text("as_of") else self._today


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()
