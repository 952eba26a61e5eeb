"""Hetzner's cloud server types, its cloud price list, and its server auction."""

from datetime import UTC, date, datetime
from functools import partial

from hostplan.importing.prices import feeds
from hostplan.importing.prices.feeds import Entry, Listing, amount, dig, stated, with_disks
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed
from hostplan.reading.spellings import currency_code
from hostplan_models.records import HOURS_PER_MONTH, Host, Offer
from hostplan_models.records.hosts import BARE_METAL

_PROVIDER = "hetzner"
_ARCHITECTURES = {"x86": "x86_64", "arm": "aarch64"}
_DISK_KINDS = {"nvme": "NVMe", "sata": "SSD", "hdd": "HDD"}
_NESTED = {
    "id": "Id",
    "cpu": "Hardware.CPU.Name",
    "ram_size": "Hardware.RAM.Size",
    "serverDiskData": "Hardware.Storage.Details",
    "price": "Prices.monthly.EUR",
    "setup_price": "Prices.setup.EUR",
    "datacenter": "Details.Datacenter.Name",
    "next_reduce": "Timer.ReduceNext",
    "next_reduce_timestamp": "Timer.ReduceNextTimestamp",
}
"""Where each field of the flat auction is in the nested form, which replaced it in 2026."""


def recognises(document: Document) -> bool:
    return _is_auction(document) or feeds.has_keys(document, "prices", "price_hourly", "net")


def parse(document: Document) -> Parsed:
    if _is_auction(document):
        return parse_auction(document)
    feed = feeds.first_page(document)
    currency = currency_code(str(dig(dig(feed, "pricing") or feed, "currency") or ""))
    reader = partial(_server_type, currency)
    return feeds.read_listings(document, reader, "EUR", "server_types", "pricing.server_types")


def parse_auction(document: Document) -> Parsed:
    parsed = feeds.read_listings(document, _auctioned, "EUR", "server")
    # Servers at a fixed price have no countdown, and so no date of their own.
    as_of = max((offer.as_of for offer in parsed.offers), default="")
    parsed.offers = [offer._replace(as_of=as_of) for offer in parsed.offers]
    return parsed


def _is_auction(document: Document) -> bool:
    forms = ("ram_size", "setup_price", "cpu"), ("Hardware", "Prices", "RAM")
    return any(feeds.has_keys(document, *keys) for keys in forms)


def _server_type(currency: str, document: Document, kind: Entry) -> Listing:
    host = Host(
        _PROVIDER,
        kind["name"],
        vcpus=stated(kind.get("cores")),
        memory_gib=stated(kind.get("memory")),
        arch=_ARCHITECTURES.get(kind.get("architecture", "")),
        shared_cpu=kind["cpu_type"] == "shared" if "cpu_type" in kind else None,
        disk_gib=stated(kind.get("disk")),
    )
    locations = {location["name"]: location for location in kind.get("locations") or []}
    offers = [
        Offer(
            _PROVIDER,
            host.id,
            price["location"].lower(),
            currency=currency,
            recurring_hourly=amount(price["price_hourly"]["net"]),
            monthly_cap=stated(price["price_monthly"]["net"]),
            in_stock=_is_sold(locations.get(price["location"]) if locations else kind),
            source=feeds.source(document, price, "location", "price_hourly", "price_monthly"),
        )
        for price in kind["prices"]
    ]
    return host, offers


def _is_sold(place: Entry | None) -> bool:
    """Of a type in one location or, in older replies, in all."""
    if place is None or not place.get("available", True):
        return False
    if last_day := dig(place, "deprecation", "unavailable_after"):
        return date.fromisoformat(last_day[:10]) > date.today()
    return not place.get("deprecated")


def _auctioned(document: Document, server: Entry) -> Listing:
    """All are named alike, so the auction's id is the host. `cpu_count` counts sockets."""
    if is_nested := "Hardware" in server:
        server = {name: dig(server, *path.split(".")) for name, path in _NESTED.items()}
    sockets = stated(server.get("cpu_count")) or 1
    host = Host(
        _PROVIDER,
        str(server.get("id") or server["key"]),
        service=BARE_METAL,
        name=f"Auction: {server['cpu']}, {server['ram_size']} GB",
        memory_gib=stated(server["ram_size"]),
        cpu=f"{sockets:g} x {server['cpu']}" if sockets > 1 else str(server["cpu"]),
        shared_cpu=False,
    )
    disks = [
        (amount(size), kind, 1)
        for key, kind in _DISK_KINDS.items()
        for size in dig(server, "serverDiskData", key) or []
    ]
    # Older lists give the data centre and then its site.
    places = server.get("datacenter") or ""
    datacenter = str(places[0] if isinstance(places, list) else places).lower()
    offer = Offer(
        _PROVIDER,
        host.id,
        region=datacenter.partition("-")[0],
        zone=datacenter,
        currency="EUR" if is_nested else "",
        recurring_hourly=amount(server["price"]) / HOURS_PER_MONTH,
        setup_fee=amount(server["setup_price"] or 0),
        as_of=_saved_on(server),
        source=feeds.source(document, server, "id", "cpu", "price", "setup_price"),
    )
    return with_disks(host, disks), [offer]


def _saved_on(server: Entry) -> str:
    """The time of the next price cut, less the seconds that remained until it."""
    moment, remaining = server.get("next_reduce_timestamp"), server.get("next_reduce")
    if not moment or not remaining or remaining < 0:
        return ""
    return datetime.fromtimestamp(moment - remaining, UTC).date().isoformat()
