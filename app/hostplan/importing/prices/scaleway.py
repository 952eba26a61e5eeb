"""Scaleway's Instance types and Elastic Metal offers."""

from hostplan.importing.prices import feeds
from hostplan.importing.prices.feeds import Entry, Listing, amount, stated, with_disks
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed
from hostplan.reading.spellings import architecture_name, currency_code
from hostplan_models.records import HOURS_PER_MONTH, Host, Offer
from hostplan_models.records.hosts import BARE_METAL

_PROVIDER = "scaleway"
SHARED_RANGES = ("STARDUST", "DEV1", "PLAY2", "GP1", "PRO2", "BASIC", "COPARM1")
"""From Scaleway's data sheet: the reply does not say which types share their cores."""


def recognises(document: Document) -> bool:
    return _is_metal(document) or feeds.has_keys(document, "servers", "ncpus", "hourly_price")


def parse(document: Document) -> Parsed:
    if _is_metal(document):
        return feeds.read_listings(document, _metal, "EUR", "offers")
    return feeds.read_listings(document, _instance, "EUR", "servers")


def _is_metal(document: Document) -> bool:
    return feeds.has_keys(document, "stock", "cpus", "memories", "nanos")


def _instance(document: Document, named: tuple[str, Entry]) -> Listing:
    """Volumes are billed apart, local ones too, so the price includes no disk."""
    name, kind = named
    host = Host(
        _PROVIDER,
        name,
        vcpus=stated(kind["ncpus"]),
        memory_gib=stated(kind.get("ram"), 2**-30),
        arch=architecture_name(kind.get("arch") or "") or None,
        shared_cpu=name.startswith(SHARED_RANGES) or None,
    )
    offer = Offer(
        _PROVIDER,
        name,
        recurring_hourly=amount(kind["hourly_price"]),
        in_stock=not kind.get("end_of_service"),
        source=feeds.source(document, {"name": name} | kind, "name", "hourly_price"),
    )
    return host, [offer]


def _metal(document: Document, entry: Entry) -> Listing:
    is_monthly = entry.get("subscription_period") == "monthly" or not entry.get("price_per_hour")
    price = entry["price_per_month" if is_monthly else "price_per_hour"]
    zone = (entry.get("zone") or "").lower()
    offer = Offer(
        _PROVIDER,
        entry["name"],
        region=zone.rpartition("-")[0],
        zone=zone,
        offer_class="monthly" if is_monthly else "",
        currency=currency_code(price.get("currency_code") or ""),
        recurring_hourly=_money(price) / (HOURS_PER_MONTH if is_monthly else 1),
        setup_fee=_money(entry.get("fee")),
        in_stock=entry["stock"] != "empty" and bool(entry.get("enable", True)),
        source=feeds.source(
            document, entry, "name", "stock", "price_per_hour", "price_per_month", "fee"
        ),
    )
    return _metal_host(entry), [offer]


def _metal_host(entry: Entry) -> Host:
    cpus = entry["cpus"]
    threads = sum(amount(cpu["thread_count"]) for cpu in cpus) or None
    cores = sum(amount(cpu["core_count"]) for cpu in cpus)
    host = Host(
        _PROVIDER,
        entry["name"],
        service=BARE_METAL,
        vcpus=threads,
        threads_per_core=feeds.threads_per_core(threads, cores),
        # A 32 GiB module is listed as 32,000,000,000 bytes.
        memory_gib=sum(amount(memory["capacity"]) for memory in entry["memories"]) / 1e9 or None,
        cpu=str(cpus[0]["name"]) if cpus else None,
        shared_cpu=False,
    )
    disks = entry.get("disks") or []
    return with_disks(host, ((amount(d["capacity"]) / 1e9, d.get("type", ""), 1) for d in disks))


def _money(money: Entry | None) -> float:
    return amount(money.get("units", 0)) + amount(money.get("nanos", 0)) / 1e9 if money else 0.0
