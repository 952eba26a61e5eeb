"""A region's file of Compute and EC2 Instance Savings Plans: the rates of Linux instances."""

import re
from collections.abc import Iterator

import msgspec

from hostplan.importing.prices.feeds import amount, one_per_key
from hostplan.reading.results import WRONG_SHAPE, Parsed, Unreadable
from hostplan.reading.spellings import term_of
from hostplan_models.records import HOURS_PER_MONTH, Offer, Source

_CLASSES = {
    "ComputeSavingsPlans": "savings-plan",
    "EC2InstanceSavingsPlans": "instance-savings-plan",
}
_UPFRONT_SHARES = {"No Upfront": 0.0, "Partial Upfront": 0.5, "All Upfront": 1.0}
# Dedicated hosts, unused reservations and Local Zones repeat the type under other usage types.
_SHARED_USAGE = re.compile(r"(?:[A-Z0-9]+-)?BoxUsage:(\S+)")
_LINUX = "RunInstances"


class _Product(msgspec.Struct, rename="camel"):
    sku: str
    product_family: str
    attributes: dict[str, str]


class _Lease(msgspec.Struct):
    duration: int
    unit: str


class _Plan(msgspec.Struct, rename="camel"):
    sku: str
    lease_contract_length: _Lease
    rates: msgspec.Raw
    """Decoded for one plan at a time, as a file holds hundreds of thousands."""


class _Terms(msgspec.Struct, rename="camel"):
    savings_plan: list[_Plan]


class _File(msgspec.Struct):
    products: list[_Product]
    terms: _Terms


class _Price(msgspec.Struct):
    price: str | float
    currency: str


class _Rate(msgspec.Struct, rename="camel"):
    discounted_usage_type: str
    discounted_rate: _Price
    discounted_operation: str = ""


def read_savings_plans(body: bytes, name: str, region: str) -> Parsed:
    parsed = Parsed()
    try:
        file = msgspec.json.decode(body, type=_File)
        products = {p.sku: p for p in file.products if p.product_family in _CLASSES}
        offers = [
            offer
            for plan in file.terms.savings_plan
            if plan.sku in products
            for offer in _offers(plan, products[plan.sku], name, region)
        ]
    except (msgspec.MsgspecError, RecursionError, *WRONG_SHAPE) as error:
        raise Unreadable("This is not a whole file of Savings Plans.") from error
    parsed.offers = one_per_key(offers, parsed.problems)
    return parsed


def _offers(plan: _Plan, product: _Product, name: str, region: str) -> Iterator[Offer]:
    """A rate is the whole cost of an hour, with what is paid upfront spread over the term."""
    option, lease = product.attributes["purchaseOption"], plan.lease_contract_length
    months, share = lease.duration * {"year": 12}[lease.unit], _UPFRONT_SHARES[option]
    for rate in msgspec.json.decode(plan.rates, type=list[_Rate]):
        if rate.discounted_operation != _LINUX:
            continue
        usage, price = rate.discounted_usage_type, rate.discounted_rate
        if (shared := _SHARED_USAGE.fullmatch(usage)) and (hourly := amount(price.price)):
            yield Offer(
                "aws",
                shared[1],
                region,
                term=term_of(months),
                payment=option.lower().replace(" ", "-"),
                offer_class=_CLASSES[product.product_family],
                currency=price.currency,
                recurring_hourly=hourly * (1 - share),
                upfront=hourly * share * months * HOURS_PER_MONTH,
                source=Source(name, None, f"{plan.sku} {option} {usage}: {price.price}"),
            )
