"""Compute Engine's and Cloud SQL's SKUs in the Cloud Billing Catalog API."""

import re
from collections.abc import Iterator
from functools import partial

from hostplan.catalog import catalog_hosts
from hostplan.importing.cells import read_date
from hostplan.importing.prices import feeds
from hostplan.importing.prices.feeds import Entry, amount, newest_storage, one_per_key
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed, Problem, Unreadable
from hostplan.reading.spellings import currency_code, squash
from hostplan_models.records import ON_DEMAND, SPOT, Host, Offer, Source, StoragePrice
from hostplan_models.records.hosts import CLOUD_SQL

_TERMS = {"OnDemand": ON_DEMAND, "Preemptible": SPOT, "Commit1Yr": "1-year", "Commit3Yr": "3-year"}
_PREFIX = re.compile(r"(spot )?preemptible |commitment( v1)?: ")
# Whole descriptions only: custom, sole-tenant and premium SKUs add words to these.
_PART = re.compile(
    r"(?:(?P<series>[a-z]\d[a-z]?|m4ultramem224)(?: amd| arm| predefined| memory-optimized)? "
    r"|(?P<named>compute optimized|memory-optimized) )?"
    r"(?:instance )?(?P<part>core|cpu|ram) (?:running )?in .+"
)
_NAMED_SERIES = {"compute optimized": "c2", "memory-optimized": "m1", None: "n1"}
_WHOLE_MACHINES = {
    "micro instance with burstable cpu": "f1-micro",
    "small instance with 1 vcpu": "g1-small",
}
_ATTACHMENTS = re.compile(r"(a\d|g[2-9]|z\d|ct\d|tpu)[a-z\d]*-.*|.*lssd.*")
# Google's price pages multiply a machine's listed memory by either unit alike.
_UNITS = ("h", "GiBy.h", "GBy.h")
_DISK = re.compile(r"(ssd backed|balanced) pd capacity(?: in .+)?")
_DISKS = {"ssd backed": "pd-ssd", "balanced": "pd-balanced"}
# Enterprise Plus, the N4 series and extended support add words to these.
_SQL_PART = re.compile(
    r"cloud sql for (mysql|postgresql): (zonal|regional) - (vcpu|ram|standard storage) in .+"
)
_SQL_PARTS = {"vcpu": "db-custom cores", "ram": "db-custom memory"}
_DEPLOYMENTS = {"zonal": "single-az", "regional": "multi-az"}
# The share of the list price that a whole month costs, from
# cloud.google.com/compute/docs/sustained-use-discounts. Its “20%” is 19.98% over the four tiers.
_SUSTAINED_USE = {
    **dict.fromkeys(("n1", "m1", "m2", "f1", "g1"), 0.7),
    **dict.fromkeys(("n2", "n2d", "c2"), 0.8002),
}
_NOTHING = (
    "No machine type could be priced. That takes the Core and the Ram SKU of a series without "
    "GPUs or local SSDs. List all SKUs of Compute Engine, service 6F81-5844-456A, or of "
    "Cloud SQL."
)


def recognises(document: Document) -> bool:
    return feeds.has_keys(document, "serviceRegions", "pricingInfo", "category")


def has_attachments(machine_type: str) -> bool:
    """Whether it comes with GPUs, TPUs or local SSDs, which are charged on top."""
    return bool(_ATTACHMENTS.fullmatch(machine_type.lower()))


def parse(document: Document) -> Parsed:
    parsed = Parsed()
    skus = feeds.entries(document, parsed.problems, "skus")
    read = feeds.read_each(document.name, skus, partial(_parts, document.name), parsed.problems)
    prices = [price for prices in read for price in prices]
    parsed.storage = newest_storage(price for price in prices if isinstance(price, StoragePrice))
    series: dict[tuple[str, tuple[str, ...]], dict[str, Offer]] = {}
    for part in one_per_key((p for p in prices if isinstance(p, Offer)), parsed.problems):
        name, _, resource = part.host.partition(" ")
        if resource:
            series.setdefault((name, part._replace(host="").key), {})[resource] = part
        else:
            parsed.offers.append(part)
    shapes = _shapes()
    incomplete = set()
    for (name, _), parts in series.items():
        if len(parts) == 2 and parts["cores"].currency == parts["memory"].currency:
            parsed.offers += _machines(shapes.get(name, []), parts["cores"], parts["memory"])
        elif name in shapes:
            incomplete.add(name.upper())
    parsed.offers = list(map(_with_sustained_use, parsed.offers))
    if incomplete:
        message = (
            f"Some prices of {', '.join(sorted(incomplete))} are left out: the file lacks their "
            "Core or their Ram SKU, or has the two in different currencies. Join all pages of "
            "one listing into one file."
        )
        parsed.problems.append(Problem(document.name, None, message))
    elif not (parsed.offers or parsed.storage):
        parsed.problems.append(Problem(document.name, None, _NOTHING))
    return parsed


def _with_sustained_use(offer: Offer) -> Offer:
    """Google takes this off by itself, and the catalog's prices include it."""
    share = _SUSTAINED_USE.get(offer.host.partition("-")[0])
    if share is None or offer.term != ON_DEMAND:
        return offer
    excerpt = f"{offer.source.excerpt}\nLess {1 - share:.2%} for sustained use"
    return offer._replace(
        recurring_hourly=round(offer.recurring_hourly * share, 9),
        source=offer.source._replace(excerpt=excerpt),
    )


def _parts(file: str, sku: Entry) -> list[Offer | StoragePrice]:
    """The price of one core, GiB of memory or disk, or whole machine, in each of its regions."""
    description, term = sku["description"], _TERMS.get(sku["category"]["usageType"])
    part = term and _unpriced(description.lower(), term)
    if not part:
        return []
    # Prices are listed oldest first, and a first tier may be a free allowance.
    pricing = sku["pricingInfo"][-1]
    unit = pricing["pricingExpression"]["usageUnit"]
    if unit not in (_UNITS if isinstance(part, Offer) else ("GiBy.mo",)):
        raise Unreadable(f"“{description}” is priced in “{unit}”. Add the price by hand.")
    money = pricing["pricingExpression"]["tieredRates"][-1]["unitPrice"]
    price = amount(money.get("units") or 0) + amount(money.get("nanos") or 0) / 1e9
    moment = pricing.get("effectiveTime") or pricing.get("EffectiveTime")
    currency = currency_code(money.get("currencyCode") or "")
    if isinstance(part, Offer):
        part = part._replace(recurring_hourly=price)
    else:
        part = part._replace(monthly=price)
    part = part._replace(
        currency=currency,
        as_of=read_date(moment) if moment else "",
        source=Source(file, None, f"{description}: {price:.10g} {currency} per {unit}"),
    )
    return [part._replace(region=region.lower()) for region in sku["serviceRegions"] if price]


def _unpriced(description: str, term: str) -> Offer | StoragePrice | None:
    if name := _part_name(_PREFIX.sub("", description, count=1)):
        return Offer("gcp", name, term=term)
    if term != ON_DEMAND:
        return None
    if disk := _DISK.fullmatch(description):
        return StoragePrice("gcp", "", _DISKS[disk[1]], "gib")
    if not (sql := _SQL_PART.fullmatch(description)):
        return None
    engine, deployment = sql[1], _DEPLOYMENTS[sql[2]]
    if sql[3] in _SQL_PARTS:
        return Offer("gcp", _SQL_PARTS[sql[3]], engine=engine, deployment=deployment)
    return StoragePrice("gcp", "", "ssd", "gib", deployment, engine)


def _part_name(description: str) -> str | None:
    if found := _PART.fullmatch(description):
        series = found["series"] or _NAMED_SERIES[found["named"]]
        return f"{series} {'memory' if found['part'] == 'ram' else 'cores'}"
    return _WHOLE_MACHINES.get(description.partition(" running in ")[0])


def _shapes() -> dict[str, list[Host]]:
    """By the series whose SKUs price them. One machine type has SKUs of its own."""
    shapes: dict[str, list[Host]] = {}
    for host in catalog_hosts():
        if host.service == CLOUD_SQL:
            shapes.setdefault("-".join(host.id.split("-")[:2]), []).append(host)
        elif host.provider == "gcp" and not has_attachments(host.id):
            series = squash(host.id) if host.id == "m4-ultramem-224" else host.id.partition("-")[0]
            shapes.setdefault(series, []).append(host)
    return shapes


def _machines(shapes: list[Host], cores: Offer, memory: Offer) -> Iterator[Offer]:
    for shape in shapes:
        if shape.vcpus and shape.memory_gib:
            excerpt = (
                f"{shape.vcpus:g} × {cores.source.excerpt}\n"
                f"{shape.memory_gib:g} × {memory.source.excerpt}"
            )
            yield cores._replace(
                host=shape.id,
                recurring_hourly=round(
                    shape.vcpus * cores.hourly + shape.memory_gib * memory.hourly, 9
                ),
                as_of=min(cores.as_of, memory.as_of),
                source=cores.source._replace(excerpt=excerpt),
            )
