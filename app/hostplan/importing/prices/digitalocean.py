"""DigitalOcean's Droplet sizes: the reply of `/v2/sizes`, or doctl's list."""

import msgspec

from hostplan.importing.prices import feeds
from hostplan.importing.prices.feeds import Amount, Entry, Listing
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed
from hostplan_models.records import Host, Offer

_PROVIDER = "digitalocean"


class _Size(msgspec.Struct):
    slug: str
    price_hourly: Amount
    price_monthly: Amount
    description: str | None = None
    vcpus: Amount = 0
    memory: Amount = 0
    disk: Amount = 0
    regions: list[str] | None = None
    available: bool = True


def recognises(document: Document) -> bool:
    return feeds.has_keys(document, "slug", "price_monthly", "price_hourly")


def parse(document: Document) -> Parsed:
    return feeds.read_listings(document, _size, "USD", "sizes")


def _size(document: Document, entry: Entry) -> Listing:
    size = msgspec.convert(entry, _Size, strict=False)
    slug, plan = size.slug, size.description
    host = Host(
        _PROVIDER,
        slug,
        name=f"{plan} {slug}" if plan else None,
        vcpus=size.vcpus or None,
        memory_gib=size.memory / 1024 or None,
        # Only the Basic plan shares its cores.
        shared_cpu=plan.startswith("Basic") if plan else slug.startswith("s-") or None,
        disk_gib=size.disk or None,
    )
    offer = Offer(
        _PROVIDER,
        slug,
        currency="USD",
        recurring_hourly=size.price_hourly,
        monthly_cap=size.price_monthly or None,
        in_stock=size.available and size.regions != [],
        source=feeds.source(document, entry, "slug", "price_hourly", "price_monthly"),
    )
    return host, [offer._replace(region=region.lower()) for region in size.regions or [""]]
