"""Saved replies of AWS's APIs: instance types and spot prices."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any

import msgspec

from hostplan.importing.prices.aws import PROVIDER
from hostplan.importing.prices.feeds import Amount, entries, has_keys, read_each
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed, Problem
from hostplan.reading.spellings import architecture_name
from hostplan_models.records import SPOT, Host, Offer, Source
from hostplan_models.records.hosts import NVME
from hostplan_models.records.resources import GIB_PER_GB, MIB_PER_MB

# Replies of EC2's DescribeInstanceTypes: specifications without prices.


class _Cpus(msgspec.Struct, rename="pascal"):
    default_v_cpus: int | None = None
    default_threads_per_core: int | None = None


class _Memory(msgspec.Struct):
    mib: Amount | None = msgspec.field(default=None, name="SizeInMiB")


class _Processor(msgspec.Struct, rename="pascal"):
    supported_architectures: list[str] | None = None


class _Card(msgspec.Struct, rename="pascal"):
    network_card_index: int = 0
    baseline_bandwidth_in_gbps: Amount | None = None
    peak_bandwidth_in_gbps: Amount | None = None


class _Network(msgspec.Struct, rename="pascal"):
    network_performance: str | None = None
    default_network_card_index: int = 0
    network_cards: list[_Card] | None = None


class _EbsLimits(msgspec.Struct, rename="pascal"):
    """The `Maximum` figures beside these are bursts, and are not read."""

    baseline_iops: Amount | None = None
    baseline_mbs: Amount | None = msgspec.field(default=None, name="BaselineThroughputInMBps")


class _Ebs(msgspec.Struct, rename="pascal"):
    ebs_optimized_info: _EbsLimits | None = None


class _Disk(msgspec.Struct, rename="pascal"):
    count: int
    gb: int = msgspec.field(name="SizeInGB")
    type: str = ""


class _Disks(msgspec.Struct, rename="pascal"):
    disks: list[_Disk] | None = None
    nvme_support: str | None = None
    total_gb: Amount | None = msgspec.field(default=None, name="TotalSizeInGB")


class _InstanceType(msgspec.Struct, rename="pascal"):
    instance_type: str
    burstable_performance_supported: bool | None = None
    v_cpu_info: _Cpus | None = None
    memory_info: _Memory | None = None
    processor_info: _Processor | None = None
    network_info: _Network | None = None
    ebs_info: _Ebs | None = None
    instance_storage_supported: bool | None = None
    instance_storage_info: _Disks | None = None


def recognises_types(document: Document) -> bool:
    return any(has_keys(document, "InstanceType", key) for key in ("VCpuInfo", "MemoryInfo"))


def parse_types(document: Document) -> Parsed:
    parsed = Parsed()
    listed = entries(document, parsed.problems, "InstanceTypes")
    parsed.hosts += read_each(document.name, listed, _host, parsed.problems)
    return parsed


def _host(entry: Any) -> Host:
    described = msgspec.convert(entry, _InstanceType)
    cpus = described.v_cpu_info or _Cpus()
    mib = (described.memory_info or _Memory()).mib
    architectures = (described.processor_info or _Processor()).supported_architectures or []
    wide = [name.removesuffix("_mac") for name in architectures if name != "i386"]
    ebs = (described.ebs_info or _Ebs()).ebs_optimized_info or _EbsLimits()
    network = described.network_info or _Network()
    storage = described.instance_storage_info or _Disks()
    # A database has one address, so of several cards it uses the default one.
    cards = {card.network_card_index: card for card in network.network_cards or []}
    card = cards.get(network.default_network_card_index, _Card())
    local_gb = 0 if described.instance_storage_supported is False else storage.total_gb
    # The reply has no IOPS of instance storage and no CPU baseline, so the catalog's remain.
    return Host(
        PROVIDER,
        described.instance_type,
        vcpus=cpus.default_v_cpus or None,
        threads_per_core=cpus.default_threads_per_core or None,
        memory_gib=mib / 1024 if mib else None,
        arch=architecture_name(wide[0]) if wide else None,
        network=network.network_performance,
        local_storage=_local_storage(storage),
        shared_cpu=described.burstable_performance_supported,
        disk_iops=ebs.baseline_iops or None,
        disk_mibs=ebs.baseline_mbs * MIB_PER_MB if ebs.baseline_mbs else None,
        network_gbit=card.baseline_bandwidth_in_gbps or None,
        network_most_gbit=card.peak_bandwidth_in_gbps or None,
        local_gib=None if local_gb is None else local_gb * GIB_PER_GB,
        local_kind=_local_kind(storage),
    )


def _local_kind(storage: _Disks) -> str | None:
    """Hard disks count as such even behind NVMe, as a d3's are."""
    kinds = {disk.type for disk in storage.disks or []}
    if kinds == {"ssd"}:
        return NVME if storage.nvme_support in ("required", "supported") else "ssd"
    return "hdd" if "hdd" in kinds else None


def _local_storage(storage: _Disks) -> str | None:
    """As the price list writes it: `2 x 900 NVMe SSD`."""
    bus = "NVMe " if storage.nvme_support == "required" else ""
    disks = (f"{disk.count} x {disk.gb} {bus}{disk.type.upper()}" for disk in storage.disks or [])
    return ", ".join(disk.strip() for disk in disks) or None


# Replies of EC2's DescribeSpotPriceHistory.


# Local and Wavelength Zones have longer names, such as us-west-2-lax-1a.
_ZONE = re.compile(r"([a-z]+(?:-[a-z]+)+-\d+)[a-z]")
_Ascii = Annotated[str, msgspec.Meta(pattern=r"^[ -~]*$")]


class _Change(msgspec.Struct, rename="pascal"):
    availability_zone: str
    instance_type: _Ascii
    product_description: _Ascii
    spot_price: Amount
    timestamp: datetime

    def __post_init__(self) -> None:
        self.timestamp = self.timestamp.replace(tzinfo=self.timestamp.tzinfo or UTC).astimezone(UTC)


def recognises_spot(document: Document) -> bool:
    forms = ("SpotPriceHistory",), ("SpotPrice", "ProductDescription", "Timestamp")
    return any(has_keys(document, *keys) for keys in forms)


def parse_spot(document: Document) -> Parsed:
    problems: list[Problem] = []
    parsed = read_spot(entries(document, problems, "SpotPriceHistory"), document.name)
    if not parsed.offers:
        message = "It has no Linux/UNIX price in a region's own zone. Ask AWS for that product."
        problems.append(Problem(document.name, None, message))
    parsed.problems += problems
    return parsed


def read_spot(rows: Iterable[dict[str, Any]], name: str) -> Parsed:
    """The newest Linux price of each instance type in each zone."""
    newest: dict[tuple[str, str], _Change] = {}
    problems: list[Problem] = []
    reader = partial(msgspec.convert, type=_Change, strict=False)
    for change in read_each(name, rows, reader, problems):
        key = change.instance_type, change.availability_zone
        is_linux = change.product_description.startswith("Linux/UNIX")
        is_offer = is_linux and change.spot_price and key[0] and _ZONE.fullmatch(key[1])
        if is_offer and newest.setdefault(key, change).timestamp < change.timestamp:
            newest[key] = change
    offers = [_offer(change, name) for change in newest.values()]
    return Parsed(offers=offers, problems=problems[:1])


def _offer(change: _Change, name: str) -> Offer:
    zone = change.availability_zone
    return Offer(
        PROVIDER,
        change.instance_type,
        region=zone[:-1],
        zone=zone,
        term=SPOT,
        # The reply names no currency: each partition has its own.
        currency={"cn": "CNY", "eusc": "EUR"}.get(zone.partition("-")[0], "USD"),
        recurring_hourly=change.spot_price,
        as_of=change.timestamp.date().isoformat(),
        source=Source(name, None, msgspec.json.encode(change).decode()),
    )
