"""The CSV and JSON exports of ec2instances.info, for EC2 and RDS."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from hostplan.catalog import catalog_hosts
from hostplan.importing.cells import PERIOD_HOURS, read_number, split_number
from hostplan.importing.prices import feeds
from hostplan.importing.prices.aws import service_of
from hostplan.importing.prices.feeds import Entry, amount, has_keys, one_per_key, read_rows
from hostplan.importing.tables.grid import Layout, TableColumn
from hostplan.importing.tables.reader import has_table, read_tables
from hostplan.importing.tables.table import Record
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed, Problem, Unreadable
from hostplan.reading.spellings import currency_code, engine_and_version
from hostplan_models.records import SPOT, Host, Offer, Source

_EC2_OR_RDS = re.compile(r"db\.[\w.-]+|(?!cache\.)[a-z][a-z\d-]+\.[a-z\d-]+", re.IGNORECASE)


def _database(engine: str, edition: str = "") -> Offer:
    return Offer("aws", "", engine=engine, edition=edition, deployment="single-az")


LINUX = Offer("aws", "")
DATABASES = {
    "2": _database("mysql"),
    "14": _database("postgresql"),
    "18": _database("mariadb"),
    "16": _database("aurora-mysql"),
    "21": _database("aurora-postgresql"),
    "211": _database("aurora-postgresql", "io-optimized"),
    "10": _database("sql-server", "express, license included"),
    "11": _database("sql-server", "web, license included"),
    "12": _database("sql-server", "standard, license included"),
    "15": _database("sql-server", "enterprise, license included"),
    "20": _database("oracle", "standard two, license included"),
}
"""By AWS's engine code. The other codes are for Outposts, or leave out the licence."""


def is_ec2_or_rds(name: str) -> bool:
    """The site has exports of the same shape for ElastiCache, OpenSearch and other clouds."""
    return bool(_EC2_OR_RDS.fullmatch(name))


def architecture(names: list[str], cpu: str) -> str | None:
    return "aarch64" if "graviton" in cpu.casefold() else feeds.stated_architecture(names)


def cpu_name(host: str, text: str) -> str | None:
    """Estimates match hosts by CPU, so `Intel Xeon Family` must not replace the catalog's model."""
    is_known = host.removeprefix("db.") in _hosts_with_cpu()
    return None if is_known or text.casefold() in ("", "unknown") else text


@cache
def _hosts_with_cpu() -> frozenset[str]:
    return frozenset(host.id for host in catalog_hosts() if host.provider == "aws" and host.cpu)


def local_storage(text: str) -> str | None:
    return None if text.casefold() in ("", "ebs only", "0 gib (ebs only)") else text


# The table that the Export button of ec2instances.info saves, for EC2 and RDS.

_API_NAME = TableColumn("API Name")
_VCPUS = TableColumn("vCPUs", "vcpu")
_MEMORY = TableColumn("Memory", "instance-memory", numeric=True, units="gib gb")
_CPU = TableColumn("Physical Processor", "processor")
_ARCH = TableColumn("Arch")
_NETWORK = TableColumn("Network Performance")
_STORAGE = TableColumn("Instance Storage", "storage")


def _on_demand(name: str, *codes: str, also: str = "") -> tuple[TableColumn, tuple[Offer, ...]]:
    column = TableColumn(f"{name} On Demand cost", also, numeric=True)
    return column, tuple(DATABASES[code] for code in codes) or (LINUX,)


def _spot(name: str) -> tuple[TableColumn, tuple[Offer, ...]]:
    offer = LINUX._replace(term=SPOT, offer_class=name.lower())
    return TableColumn(f"Linux Spot {name} cost", numeric=True), (offer,)


_PRICES = dict(
    (
        _on_demand("Linux", also="on-demand linux-on-demand linux-cost"),
        _spot("Minimum"),
        _spot("Average"),
        _on_demand("MySQL", "2"),
        _on_demand("PostgreSQL", "14", also="postgresql"),
        _on_demand("MariaDB", "18"),
        _on_demand("Aurora MySQL", "16", also="amazon-aurora-on-demand-cost"),
        _on_demand("Aurora PostgreSQL", "21"),
        _on_demand("Aurora Postgres & MySQL", "16", "21"),
        _on_demand("Aurora I/O Optimized", "211"),
        _on_demand("SQL Server Express", "10", also="sql-server-expresss-on-demand-cost"),
        _on_demand("SQL Server Web", "11"),
        _on_demand("SQL Server Standard", "12"),
        _on_demand("SQL Server Enterprise", "15"),
    )
)
_LAYOUT = Layout(
    (_API_NAME, _VCPUS, _MEMORY, _CPU, _ARCH, _NETWORK, _STORAGE, *_PRICES),
    needs=((_API_NAME,), tuple(_PRICES)),
)
_RESERVED_LEFT_OUT = (
    "Reserved prices are left out, because the export does not say which term they are for. "
    "To have them, import the site's instances.json."
)


def recognises_csv(document: Document) -> bool:
    return has_table(document, _LAYOUT)


def parse_csv(document: Document) -> Parsed:
    parsed = Parsed()
    rows = read_rows(read_tables(document, _LAYOUT, parsed.problems), _row, parsed.problems)
    parsed.hosts = list({host.key: host for host, _ in rows}.values())
    parsed.offers = one_per_key((offer for _, offers in rows for offer in offers), parsed.problems)
    if parsed.offers and "reserved" in parsed.offers[0].source.excerpt.casefold():
        parsed.problems.append(Problem(document.name, None, _RESERVED_LEFT_OUT))
    return parsed


def _row(record: Record) -> tuple[Host, list[Offer]]:
    host = _row_host(record)
    offers = []
    for column, kinds in _PRICES.items():
        hourly, currency = _hourly(record, column)
        offers += [
            kind._replace(
                host=host.id, currency=currency, recurring_hourly=hourly, source=record.source
            )
            for kind in kinds
            if hourly > 0
        ]
    return host, offers


def _hourly(record: Record, column: TableColumn) -> tuple[float, str]:
    text = record.text(column)
    price = None if text.casefold() == "unavailable" else record.money(column)
    if price is None or not price.amount:
        return 0.0, ""
    if price.period not in PERIOD_HOURS:
        raise Unreadable(
            f"{column.name}: “{text}” does not say what period it is for. "
            "Export the table again with Cost set to Hourly."
        )
    currency = "$" if price.currency == "$" else currency_code(price.currency)
    return price.amount / PERIOD_HOURS[price.period], currency


def _row_host(record: Record) -> Host:
    name = record.require(_API_NAME).lower()
    if not is_ec2_or_rds(name):
        raise Unreadable(f"“{name}” is not an EC2 or RDS instance type. Remove the row.")
    return Host(
        "aws",
        name,
        vcpus=record.parse(_VCPUS, _leading_number) or None,
        memory_gib=record.number(_MEMORY) or None,
        arch=architecture(re.split(r"[,\s]+", record.text(_ARCH)), record.text(_CPU)),
        cpu=cpu_name(name, record.text(_CPU)),
        network=record.text(_NETWORK) or None,
        local_storage=local_storage(record.text(_STORAGE)),
        shared_cpu=True if "burst" in record.text(_VCPUS).casefold() else None,
        service=service_of(name),
    )


def _leading_number(text: str) -> float:
    """`2 vCPUs for a 1h 12m burst` is 2."""
    return read_number(split_number(text)[1], whole=True)


# The instances.json files of ec2instances.info, for EC2 and RDS.

_PRICING = re.compile(r'"pricing"\s*:\s*\{')
_RESERVED = re.compile(r"yrTerm(\d)([A-Za-z]*)\.(no|partial|all)Upfront")
_CLASSES = {"": "standard", "Savings": "savings-plan", "InstanceSavings": "instance-savings-plan"}
_SPOT_CLASSES = {"spot_min": "minimum", "spot_avg": "average"}
_NO_PRICE = (None, "", "N/A", "unavailable")
# Under its name, an engine with editions has the price of whichever edition was read last.
_BY_ENGINE = {kind.engine: kind for kind in DATABASES.values() if not kind.edition}
_NOTHING = (
    "No Linux price of EC2 and no price of RDS was found. Import the site's instances.json or "
    "rds/instances.json."
)


def recognises_json(document: Document) -> bool:
    is_listing = any(has_keys(document, "instance_type", key) for key in ("ondemand", "vCPU"))
    return is_listing and bool(_PRICING.search(document.head))


def parse_json(document: Document) -> Parsed:
    parsed = Parsed()
    listed: list[Offer] = []
    reader = partial(_instance, document.name)
    entries = feeds.entries(document, parsed.problems)
    for host, offers in feeds.read_each(document.name, entries, reader, parsed.problems):
        if host and offers:
            parsed.hosts.append(host)
            listed += offers
    parsed.offers = one_per_key(listed, parsed.problems)
    if not listed:
        parsed.problems.append(Problem(document.name, None, _NOTHING))
    elif all(offer.region.startswith("cn-") for offer in listed):
        parsed.usual_currency = "CNY"
    return parsed


def _instance(file: str, entry: Entry) -> tuple[Host | None, list[Offer]]:
    name = entry["instance_type"]
    if not is_ec2_or_rds(name):
        return None, []
    offers: list[Offer] = []
    for region, platforms in entry["pricing"].items():
        for platform, kind in _kinds(platforms).items():
            source = Source(file, None, f"{name} pricing.{region}.{platform}")
            base = kind._replace(host=name, region=region, source=source)
            offers += _offers(base, platforms[platform])
    return _entry_host(entry), offers


def _kinds(platforms: Entry) -> dict[str, Offer]:
    """Newer RDS files list each engine twice, and only the code tells its variants apart."""
    if "linux" in platforms:
        return {"linux": LINUX}
    if any(map(str.isdecimal, platforms)):
        return {code: kind for code, kind in DATABASES.items() if code in platforms}
    engines = {name: engine_and_version(name, "")[0] for name in platforms}
    if "Amazon Aurora" in engines and "Aurora MySQL" not in engines:
        engines["Amazon Aurora"] = "aurora-mysql"
    return {name: _BY_ENGINE[engine] for name, engine in engines.items() if engine in _BY_ENGINE}


def _offers(base: Offer, prices: Any) -> Iterator[Offer]:
    if not isinstance(prices, dict):
        prices = {"ondemand": prices}
    for key, value in (prices | (prices.get("reserved") or {})).items():
        offer = _terms(base, key)
        if offer is None or value in _NO_PRICE or not (hourly := amount(value)):
            continue
        source = base.source._replace(excerpt=f"{base.source.excerpt} {key}: {value}")
        # A reserved price includes its upfront fee, whose share is known only where it is all.
        if offer.payment == "all-upfront":
            yield offer._replace(upfront=round(hourly * offer.spread_hours, 2), source=source)
        else:
            yield offer._replace(recurring_hourly=hourly, source=source)


def _terms(base: Offer, key: str) -> Offer | None:
    if key in _SPOT_CLASSES:
        return base._replace(term=SPOT, offer_class=_SPOT_CLASSES[key])
    if found := _RESERVED.fullmatch(key):
        years, kind, payment = found.groups()
        offer_class = _CLASSES.get(kind, kind.lower())
        return base._replace(
            term=f"{years}-year", payment=f"{payment}-upfront", offer_class=offer_class
        )
    return base if key == "ondemand" else None


def _entry_host(entry: Entry) -> Host:
    cpu = str(entry.get("physical_processor") or entry.get("physicalProcessor") or "")
    arch = entry.get("arch") or []
    return Host(
        "aws",
        entry["instance_type"],
        vcpus=_size(entry.get("vCPU") or entry.get("vcpu")),
        memory_gib=_size(entry.get("memory")),
        arch=architecture([arch] if isinstance(arch, str) else arch, cpu),
        cpu=cpu_name(entry["instance_type"], cpu),
        network=str(entry.get("network_performance") or "") or None,
        local_storage=_disks(entry.get("storage")),
        shared_cpu=True if entry.get("burst_minutes") else None,
        service=service_of(entry["instance_type"]),
    )


def _size(value: Any) -> float | None:
    return None if value in _NO_PRICE else amount(str(value).replace(",", "")) or None


def _disks(storage: Any) -> str | None:
    if not isinstance(storage, dict):
        return local_storage(storage or "")
    if not storage.get("devices"):
        return None
    medium = "NVMe SSD" if storage.get("nvme_ssd") else "SSD" if storage.get("ssd") else "HDD"
    return f"{storage['devices']} x {storage['size']} {storage.get('size_unit', 'GB')} {medium}"
