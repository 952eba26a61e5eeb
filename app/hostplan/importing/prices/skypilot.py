"""The vms.csv catalogs that SkyPilot keeps, one for each cloud."""

import re
from functools import partial
from pathlib import PurePath

from hostplan.importing.prices.feeds import one_per_key, read_rows, stated_architecture
from hostplan.importing.prices.gcp import has_attachments
from hostplan.importing.tables.grid import Layout, TableColumn
from hostplan.importing.tables.reader import has_table, read_tables
from hostplan.importing.tables.table import Record, TypedTable
from hostplan.phrases import count
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed, Problem
from hostplan.reading.spellings import provider_name
from hostplan_models.records import ON_DEMAND, SPOT, Host, Offer

_TYPE = TableColumn("InstanceType")
_ACCELERATOR = TableColumn("AcceleratorName")
_VCPUS = TableColumn("vCPUs", numeric=True)
_MEMORY = TableColumn("MemoryGiB", numeric=True)
_PRICE = TableColumn("Price", numeric=True)
_SPOT_PRICE = TableColumn("SpotPrice", numeric=True)
_REGION = TableColumn("Region")
_ZONE = TableColumn("AvailabilityZone")
_ARCH = TableColumn("Arch")
_LAYOUT = Layout(
    (_TYPE, _ACCELERATOR, _VCPUS, _MEMORY, _PRICE, _SPOT_PRICE, _REGION, _ZONE, _ARCH),
    needs=((_TYPE,), (_ACCELERATOR,), (_PRICE,), (_REGION,)),
)
# A catalog does not name its cloud, but a type and a region together give the large ones away.
_CLOUDS = {
    provider: re.compile(pattern, re.IGNORECASE)
    for provider, pattern in {
        "aws": r"[a-z][a-z\d-]+\.[a-z\d-]+ [a-z]{2,4}(-[a-z]+)+-\d",
        "azure": r"(standard|basic)_\S+ [a-z]+\d?",
        "gcp": r"[a-z]+\d[a-z]*-[a-z][a-z\d-]+ [a-z]+-[a-z]+\d+",
        "oci": r"(vm|bm)\.\S+ \S+",
        "digitalocean": r"(s|c|c2|g|gd|m|m3|m6|so|so1_5|gpu)-\S+ [a-z]{3}\d",
    }.items()
}
# The catalog charges these for two whole cores, of which Google charges a fraction.
_SHARED_CORE = ("e2-micro", "e2-small", "e2-medium")


def recognises(document: Document) -> bool:
    return has_table(document, _LAYOUT)


def parse(document: Document) -> Parsed:
    parsed = Parsed()
    path = PurePath(document.name)
    folder = provider_name(path.parent.name) if path.stem == "vms" else ""
    tables = map(_with_generations_joined, read_tables(document, _LAYOUT, parsed.problems))
    rows = list(filter(None, read_rows(tables, partial(_row, folder), parsed.problems)))
    left_out = {host.id for host, _ in rows if _is_mispriced(host)}
    rows = [row for row in rows if row[0].id not in left_out]
    parsed.hosts = list({host.key: host for host, _ in rows}.values())
    listed = [offer for _, offers in rows for offer in offers]
    parsed.offers = one_per_key(_regional(listed), parsed.problems)
    if left_out:
        message = (
            f"Left out: {count(len(left_out), 'machine type')}, such as {min(left_out)}, whose "
            "GPUs, local SSDs or shared cores the catalog does not price as Google does. "
            "Add any that you need by hand."
        )
        parsed.problems.append(Problem(document.name, None, message))
    if any(not host.provider for host in parsed.hosts):
        message = (
            "The catalog does not name its cloud, so its hosts have no provider. To give them "
            "one, import the file as vms.csv in a folder with the cloud's name."
        )
        parsed.problems.append(Problem(document.name, None, message))
    return parsed


def _with_generations_joined(table: TypedTable) -> TypedTable:
    """Some Azure catalogs end a row with `V1,V2`, one value without its quotes."""
    last = len(table.header.cells) - 1
    table.rows = [
        row._replace(cells=(*row.cells[:last], "V1,V2"))
        if row.cells[last:] == ("V1", "V2")
        else row
        for row in table.rows
    ]
    return table


def _row(folder: str, record: Record) -> tuple[Host, list[Offer]] | None:
    """A row without a type prices an accelerator alone."""
    name, region = record.text(_TYPE), record.text(_REGION).lower()
    if not name:
        return None
    clouds = (cloud for cloud, shape in _CLOUDS.items() if shape.fullmatch(f"{name} {region}"))
    host = Host(
        next(clouds, folder),
        name,
        vcpus=record.number(_VCPUS) or None,
        memory_gib=record.number(_MEMORY) or None,
        arch=stated_architecture([record.text(_ARCH)]),
    )
    zone, source = record.text(_ZONE).lower(), record.source
    return host, [
        Offer(host.provider, name, region, zone, term, recurring_hourly=hourly, source=source)
        for term, column in ((ON_DEMAND, _PRICE), (SPOT, _SPOT_PRICE))
        if (hourly := record.number(column))
    ]


def _is_mispriced(host: Host) -> bool:
    return host.provider == "gcp" and (has_attachments(host.id) or host.id in _SHARED_CORE)


def _regional(offers: list[Offer]) -> list[Offer]:
    """An on-demand price that every zone repeats is the region's."""
    prices: dict[tuple[str, str], set[float]] = {}
    for offer in offers:
        if offer.term == ON_DEMAND:
            prices.setdefault((offer.host, offer.region), set()).add(offer.recurring_hourly)
    return [
        offer._replace(zone="")
        if offer.term == ON_DEMAND and len(prices[offer.host, offer.region]) == 1
        else offer
        for offer in offers
    ]
