"""Replies of the Azure Retail Prices API: Linux virtual machines, flexible servers and disks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import partial

from hostplan.catalog import catalog_hosts
from hostplan.importing.cells import read_date
from hostplan.importing.prices import feeds
from hostplan.importing.prices.feeds import Entry, amount, newest_storage, one_per_key, source
from hostplan.phrases import count
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed, Problem, Unreadable
from hostplan.reading.spellings import currency_code, squash, term_name
from hostplan_models.pricing.storage import PREMIUM_SSD, Measure
from hostplan_models.records import HOURS_PER_MONTH, ON_DEMAND, SPOT, Host, Offer, StoragePrice
from hostplan_models.records.hosts import AZURE_FLEXIBLE
from hostplan_models.records.resources import MIB_PER_MB

_SIZE = re.compile(r"(Standard|Basic)_\S+", re.IGNORECASE)
# These rows carry the name of a Linux size, and differ only in their product or SKU name.
_LOOK_ALIKE = re.compile(
    r"\bwin(dows)?\b|cloud ?services|dedicated ?host|low ?priority|promo|expired", re.IGNORECASE
)
_SPOT = re.compile(r"\bspot\b", re.IGNORECASE)
_SHOWN = (
    *("armSkuName", "productName", "skuName", "armRegionName", "type", "reservationTerm"),
    *("retailPrice", "currencyCode", "unitOfMeasure", "effectiveStartDate", "savingsPlan"),
)
_NOTHING = (
    "No price of a Linux virtual machine, a flexible server or a Premium SSD was found; Windows, "
    "Dev/Test, Low Priority and other services are left out. Ask the API for serviceName eq "
    "'Virtual Machines'."
)

_FLEXIBLE = r"Azure Database for (MySQL|PostgreSQL) Flex(?:ible)? Server "
_FLEXIBLE_STORAGE = re.compile(_FLEXIBLE + "Storage")
_FLEXIBLE_COMPUTE = re.compile(
    _FLEXIBLE + r"(?:General Purpose|Memory Optimized|Business Critical)(?: -)? "
    r"([DE])([a-z]*)(v\d+) Series Compute"
)
_VCORES = re.compile(r"(?:(\d+) )?vCore")
_USUAL_VCORES = (2, 4, 8, 16, 32, 48, 64)
_TIERS = {"D": "GP", "E": "MO"}
_SHARED_WITH_ITS_MACHINE = (
    *("vcpus", "threads_per_core", "memory_gib", "arch", "cpu", "geekbench_single"),
    *("geekbench_multi", "clang_single", "clang_multi", "passmark_single", "passmark_sorting"),
)

_FIXED_DISK = re.compile(r"(P\d\d) LRS Disk")
_V2_METERS = {
    "Premium LRS Provisioned Capacity": Measure.SPACE,
    "Premium LRS Provisioned IOPS": Measure.IOPS,
    "Premium LRS Provisioned Throughput (MBps)": Measure.THROUGHPUT,
}
_STORAGE_UNIT = re.compile(r"1(?: GB| GiB| IOPS)?/(Hour|Month)")


def recognises(document: Document) -> bool:
    return feeds.has_keys(document, "retailPrice", "armRegionName", "productName")


def parse(document: Document) -> Parsed:
    parsed = Parsed()
    items = feeds.entries(document, parsed.problems, "Items", "items")
    read = feeds.read_each(document.name, items, partial(_prices, document), parsed.problems)
    today = date.today().isoformat()
    started = [(price, end) for prices, end in read for price in prices if price.as_of <= today]
    ends = {(price.key, price.as_of): end for price, end in started if end}
    # A reply has no date, and a price may have begun years ago. Unless it had ended, it still
    # held when the reply's newest price began.
    newest = max((price.as_of for price, _ in started), default="")

    def day(price: Offer | StoragePrice) -> str:
        return min(newest, ends.get((price.key, price.as_of), newest))

    offers = one_per_key((p for p, _ in started if isinstance(p, Offer)), parsed.problems)
    storage = newest_storage(p for p, _ in started if isinstance(p, StoragePrice))
    parsed.storage = [price._replace(as_of=day(price)) for price in storage]
    offers = [offer._replace(as_of=day(offer)) for offer in offers]
    parsed.offers = [offer for offer in offers if not offer.engine]
    if not started:
        parsed.problems.append(Problem(document.name, None, _NOTHING))
    known = {host.key[1]: host for host in catalog_hosts() if host.provider == "azure"}
    unknown = {offer.host for offer in parsed.offers if offer.host.casefold() not in known}
    for offer in _servers([offer for offer in offers if offer.engine]):
        if offer.host.casefold() not in known:
            if not (machine := known.get(offer.host.casefold().partition("_")[2])):
                continue
            shape = {name: getattr(machine, name) for name in _SHARED_WITH_ITS_MACHINE}
            parsed.hosts.append(Host("azure", offer.host, **shape, service=AZURE_FLEXIBLE))
            known[offer.host.casefold()] = parsed.hosts[-1]
        parsed.offers.append(offer)
    if unknown:
        message = (
            f"The catalog has no vCPUs or memory for {count(len(unknown), 'size')}, such as "
            f"{min(unknown)}. The prices are imported; add specifications in a table of hosts."
        )
        parsed.problems.append(Problem(document.name, None, message))
    return parsed


def _prices(document: Document, item: Entry) -> tuple[list[Offer | StoragePrice], str]:
    """The item's prices, each dated by its start, and the day on which they end."""
    prices: list[Offer | StoragePrice] = []
    if _is_linux_machine(item):
        prices += _offers(document, item, item["armSkuName"])
    elif server := _server(item):
        name, engine = server
        offers = _offers(document, item, name)
        prices += (offer._replace(engine=engine, deployment="single-az") for offer in offers)
    elif item["type"] == "Consumption" and (volume := _volume(item)):
        prices += _storage(document, item, volume)
    return prices, _day(item.get("effectiveEndDate")) if prices else ""


def _offers(document: Document, item: Entry, host: str) -> list[Offer]:
    if squash(item["unitOfMeasure"]) != "1hour":
        raise Unreadable(f"“{item['unitOfMeasure']}” is not a known unit. Add the price by hand.")
    base = Offer(
        "azure",
        host,
        item["armRegionName"].lower(),
        term=SPOT if _SPOT.search(f"{item['skuName']} {item.get('meterName')}") else ON_DEMAND,
        currency=currency_code(item.get("currencyCode") or ""),
        as_of=_day(item.get("effectiveStartDate")),
        source=source(document, item, *_SHOWN),
    )
    price = amount(item["retailPrice"])
    if item["type"] == "Reservation":
        # The price is for the whole term, although its unit is an hour.
        term = term_name(item["reservationTerm"])
        offers = [base._replace(term=term, payment="all-upfront", upfront=price)]
    else:
        offers = [base._replace(recurring_hourly=price)]
        offers += (_savings_plan(base, plan) for plan in item.get("savingsPlan") or ())
    return [offer for offer in offers if offer.hourly > 0]


def _server(item: Entry) -> tuple[str, str] | None:
    """A flexible server's size and engine. The price of one vCore has `{}` for their number."""
    product = _FLEXIBLE_COMPUTE.fullmatch(item["productName"])
    if not product or item["type"] not in ("Consumption", "Reservation"):
        return None
    # Some series state the size in the meter, and most in the SKU.
    vcores = _VCORES.fullmatch(item["skuName"])
    if not vcores and not ((vcores := _VCORES.fullmatch(item["meterName"])) and vcores[1]):
        return None
    engine, letter, features, version = product.groups()
    size = "{}" if vcores[1] in (None, "1") else vcores[1]
    return f"{_TIERS[letter]}_Standard_{letter}{size}{features}_{version}", engine.lower()


def _servers(offers: Sequence[Offer]) -> Iterable[Offer]:
    """A size's own price counts before the one that follows from a vCore's."""
    derived = (
        offer._replace(
            host=offer.host.format(vcores),
            recurring_hourly=round(offer.recurring_hourly * vcores, 9),
            upfront=offer.upfront * vcores,
            source=offer.source._replace(excerpt=f"{vcores} × {offer.source.excerpt}"),
        )
        for offer in offers
        if "{}" in offer.host
        for vcores in _USUAL_VCORES
    )
    stated = (offer for offer in offers if "{}" not in offer.host)
    return {offer.key: offer for offer in (*derived, *stated)}.values()


def _volume(item: Entry) -> StoragePrice | None:
    """Only locally redundant disks count, since a standby has a disk of its own."""
    product, meter = item["productName"], item.get("meterName") or ""
    if product == "Premium SSD Managed Disks" and (disk := _FIXED_DISK.fullmatch(meter)):
        return StoragePrice("azure", "", f"{PREMIUM_SSD}-{disk[1].lower()}", Measure.DISK.value)
    if product == "Azure Premium SSD v2" and meter in _V2_METERS:
        return StoragePrice("azure", "", "premium-ssd-v2", _V2_METERS[meter].value)
    if not (server := _FLEXIBLE_STORAGE.fullmatch(product)):
        return None
    space = StoragePrice(
        "azure", "", PREMIUM_SSD, Measure.SPACE.value, "single-az", server[1].lower()
    )
    if item["skuName"] == "Additional IOPS":
        return space._replace(measure=Measure.IOPS.value)
    return space if (item["skuName"], meter) == ("Storage", "Storage Data Stored") else None


def _storage(document: Document, item: Entry, volume: StoragePrice) -> Iterator[StoragePrice]:
    """A free tier is left out, because only what a volume does not include is billed."""
    if not (unit := _STORAGE_UNIT.fullmatch(item["unitOfMeasure"])):
        raise Unreadable(f"“{item['unitOfMeasure']}” is not a known unit. Add the price by hand.")
    if monthly := amount(item["retailPrice"]) * (HOURS_PER_MONTH if unit[1] == "Hour" else 1):
        yield volume._replace(
            region=item["armRegionName"].lower(),
            currency=currency_code(item.get("currencyCode") or ""),
            monthly=monthly / MIB_PER_MB if volume.measure == Measure.THROUGHPUT else monthly,
            as_of=_day(item.get("effectiveStartDate")),
            source=source(document, item, "meterName", *_SHOWN),
        )


def _is_linux_machine(item: Entry) -> bool:
    return bool(
        item["serviceName"] == "Virtual Machines"
        and item["type"] in ("Consumption", "Reservation")
        and _SIZE.fullmatch(item["armSkuName"] or "")
        and not _LOOK_ALIKE.search(f"{item['productName']} {item['skuName']}")
    )


def _savings_plan(base: Offer, plan: Entry) -> Offer:
    hourly = amount(plan["retailPrice"])
    return base._replace(
        term=term_name(plan["term"]), offer_class="savings-plan", recurring_hourly=hourly
    )


def _day(moment: str | None) -> str:
    """A price without an end may say that it ends in the year 9999."""
    return read_date(moment) if moment and not moment.startswith("9999") else ""
