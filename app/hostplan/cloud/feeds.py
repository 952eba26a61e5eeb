"""The feeds that need no credentials: where each is, and how its pages follow each other."""

import json
import os
import re
from collections.abc import Callable
from datetime import date
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from hostplan.cloud.parts import AZURE, ECB, SOURCES
from hostplan.cloud.web import Site, not_prices, open_site
from hostplan.errors import HostplanError, Progress
from hostplan.importing.labels import label_prices
from hostplan.importing.prices import azure, cherry, ecb, hetzner, ovh, scaleway, vultr
from hostplan.importing.prices.feeds import dig
from hostplan.importing.soundness import sound
from hostplan.reading.documents import Document
from hostplan.reading.results import Batch, Parsed, Problem, Unreadable
from hostplan_models.records import Rate

_ECB_SITE = "https://www.ecb.europa.eu"
_AZURE_FILTERS = {
    "virtual machines": "serviceName eq 'Virtual Machines'",
    "disks": "serviceName eq 'Storage' and "
    "(contains(productName, 'Managed Disks') or contains(productName, 'Premium SSD v2'))",
    "MySQL servers": "serviceName eq 'Azure Database for MySQL'",
    "PostgreSQL servers": "serviceName eq 'Azure Database for PostgreSQL'",
}
_AZURE_VERSION = "2023-01-01-preview"
"""Earlier versions leave out savings plans."""
_SCALEWAY_PAGE = 100


def address_variable(source: str) -> str:
    return f"HOSTPLAN_{source.upper()}_URL"


def _read(parse: Callable[[Document], Parsed], name: str, body: bytes, url: str) -> Parsed:
    try:
        return sound(parse(Document.from_bytes(name, body)), name)
    except Unreadable as error:
        raise not_prices(url) from error


def _read_joined(parse: Callable[[Document], Parsed], name: str, feed: Any, url: str) -> Parsed:
    return _read(parse, name, json.dumps(feed).encode(), url)


def _azure(site: Site, region: str) -> list[Parsed]:
    items: list[Any] = []
    first = f"{site.address}/api/retail/prices"
    for what, rule in _AZURE_FILTERS.items():
        query = {
            "api-version": _AZURE_VERSION,
            "$filter": f"armRegionName eq '{region}' and {rule}",
        }
        url = f"{first}?{urlencode(query, safe='$', quote_via=quote)}"
        for number in count(1):
            page = site.page(url, f"Fetching Azure's {what}, page {number}", "Items")
            items += filter(_has_not_ended, page["Items"])
            if not (link := page.get("NextPageLink")):
                break
            url = site.linked(str(link))
    if not items:
        raise HostplanError(
            f"Azure has no prices for the region {region}. Give a region's code, such as eastus."
        )
    name = f"Azure Retail Prices API, {region}"
    parsed = _read_joined(azure.parse, name, {"Items": items}, first)
    found = {
        "virtual machines": any(not offer.engine for offer in parsed.offers),
        "disks": any(not price.engine for price in parsed.storage),
        "flexible servers": any(offer.engine for offer in parsed.offers),
    }
    parsed.problems += (
        Problem(name, None, f"No price of {what} was found, so any old ones stay.")
        for what, is_found in found.items()
        if not is_found
    )
    return [parsed]


def _has_not_ended(item: Any) -> bool:
    """All that is fetched is dated today, which would bring an ended price back."""
    end = dig(item, "effectiveEndDate")
    return not end or str(end)[:10] >= date.today().isoformat()


def _cherry(site: Site, _region: str) -> list[Parsed]:
    url = f"{site.address}/v1/plans"
    body = site.read(url, "Fetching Cherry Servers' plans")
    return [_read(cherry.parse, "Cherry Servers plans", body, url)]


def _hetzner(site: Site, _region: str) -> list[Parsed]:
    url = f"{site.address}/_resources/app/data/app/live_data_sb.json"
    body = site.read(url, "Fetching Hetzner's auction")
    return [_read(hetzner.parse_auction, "Hetzner server auction", body, url)]


def _ovh(site: Site, _region: str) -> list[Parsed]:
    found = []
    for catalog in ("baremetalServers", "eco"):
        url = f"{site.address}/v1/order/catalog/public/{catalog}?ovhSubsidiary=IE"
        body = site.read(url, f"Fetching OVHcloud's {catalog} catalog")
        found.append(_read(ovh.parse, f"OVHcloud {catalog} catalog", body, url))
    return found


def _scaleway(site: Site, zone: str) -> list[Parsed]:
    types: dict[str, Any] = {}
    first = f"{site.address}/instance/v1/zones/{zone}/products/servers"
    for number in count(1):
        url = f"{first}?per_page={_SCALEWAY_PAGE}&page={number}"
        page = site.page(url, f"Fetching Scaleway's types, page {number}", "servers", dict)
        types |= page["servers"]
        if len(page["servers"]) < _SCALEWAY_PAGE:
            break
    return [_read_joined(scaleway.parse, f"Scaleway types, {zone}", {"servers": types}, first)]


def _vultr(site: Site, _region: str) -> list[Parsed]:
    plans: list[Any] = []
    for path, key in (("plans", "plans"), ("plans-metal", "plans_metal")):
        query = {"per_page": "500"}
        for number in count(1):
            url = f"{site.address}/v2/{path}?{urlencode(query)}"
            page = site.page(url, f"Fetching Vultr's {path}, page {number}", key)
            plans += page[key]
            # Despite its name, this is a cursor and no link.
            if not (cursor := dig(page, "meta", "links", "next")):
                break
            query["cursor"] = str(cursor)
    return [_read_joined(vultr.parse, "Vultr plans", {"plans": plans}, site.address)]


class _Feed(NamedTuple):
    site: str
    currency: str
    """Of the prices that state none."""
    fetch: Callable[[Site, str], list[Parsed]]
    region_form: str = ""


FEEDS = {
    AZURE: _Feed("https://prices.azure.com", "USD", _azure, "[a-z][a-z0-9]+"),
    "cherryservers": _Feed("https://api.cherryservers.com", "EUR", _cherry),
    "hetzner": _Feed("https://www.hetzner.com", "EUR", _hetzner),
    "ovh": _Feed("https://eu.api.ovh.com", "EUR", _ovh),
    "scaleway": _Feed("https://api.scaleway.com", "EUR", _scaleway, "[a-z]{2}-[a-z]{3}-[0-9]"),
    "vultr": _Feed("https://api.vultr.com", "USD", _vultr),
}


def feed_region(source: str, text: str) -> str:
    """The code that goes into the feed's address. Azure's “West Europe” is westeurope."""
    code, known = "".join(text.lower().split()), SOURCES[source]
    if not known.main_region:
        if code:
            raise HostplanError(f"One fetch covers all of {known.title}, so give no region.")
    elif not re.fullmatch(FEEDS[source].region_form, code):
        raise HostplanError(
            f"“{text}” is not a region of {known.title}. Give a code such as {known.main_region}."
        )
    return code


def fetch_feed(source: str, region: str, progress: Progress) -> Batch:
    """Every page, or an error. Each price is dated today, on which it is known to hold."""
    feed, batch, today = FEEDS[source], Batch(), date.today().isoformat()
    with open_site(os.environ.get(address_variable(source)) or feed.site, progress) as site:
        found = feed.fetch(site, region)
    fill = region, feed.currency, ""
    for parsed in found:
        batch.offers += (o._replace(as_of=today) for o in label_prices(parsed.offers, *fill)[0])
        batch.storage += (s._replace(as_of=today) for s in label_prices(parsed.storage, *fill)[0])
        batch.hosts += parsed.hosts
        batch.problems += parsed.problems
    if not (batch.offers or batch.storage):
        raise HostplanError(
            f"{site.address} gave no price that Hostplan can read. Try again later, or import "
            "a table of prices."
        )
    return batch


def fetch_rates(progress: Progress) -> list[Rate]:
    with open_site(os.environ.get(address_variable(ECB)) or _ECB_SITE, progress, 5) as site:
        url = f"{site.address}/stats/eurofxref/eurofxref-daily.xml"
        body = site.read(url, "Fetching the exchange rates")
    try:
        return ecb.read_rates(body)
    except Unreadable as error:
        raise not_prices(url) from error
