"""Vultr's plans: the replies of `/v2/plans` and `/v2/plans-metal`."""

from collections.abc import Iterator

from hostplan.importing.prices import feeds
from hostplan.importing.prices.feeds import Entry, Listing, amount, dig, stated, with_disks
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed
from hostplan_models.records import HOURS_PER_MONTH, ON_DEMAND, SPOT, Host, Offer
from hostplan_models.records.hosts import BARE_METAL

_PROVIDER = "vultr"
_SHARES_CPU = {"vc2": True, "vhf": True, "vhp": True, "voc": False, "vdc": False, "vx1": False}


def recognises(document: Document) -> bool:
    return any(
        feeds.has_keys(document, "id", "monthly_cost", "ram", count)
        for count in ("vcpu_count", "cpu_threads", "cpu_count")
    )


def parse(document: Document) -> Parsed:
    return feeds.read_listings(document, _plan, "USD", "plans", "plans_metal")


def _plan(document: Document, plan: Entry) -> Listing:
    host = Host(_PROVIDER, plan["id"], memory_gib=stated(plan.get("ram"), 1 / 1024))
    host = _cloud(host, plan) if "vcpu_count" in plan else _metal(host, plan)
    locations = plan.get("locations")
    offers = [
        offer._replace(region=location.lower(), in_stock=offer.in_stock and locations != [])
        for location in locations or [""]
        for offer in _offers(document, plan | (dig(plan, "location_cost", location) or {}))
    ]
    return host, offers


def _cloud(host: Host, plan: Entry) -> Host:
    boots_from_volume = plan.get("storage_type") == "block_storage"
    return host._replace(
        vcpus=stated(plan["vcpu_count"]),
        shared_cpu=_SHARES_CPU.get(plan.get("type", "")),
        disk_gib=None if boots_from_volume else stated(plan.get("disk")),
    )


def _metal(host: Host, plan: Entry) -> Host:
    threads = stated(plan.get("cpu_threads"))
    cores = stated(plan.get("cpu_cores") or plan.get("cpu_count"))
    host = host._replace(
        service=BARE_METAL,
        vcpus=threads,
        threads_per_core=feeds.threads_per_core(threads, cores),
        cpu=str(plan.get("cpu_model") or "") or None,
        shared_cpu=False,
    )
    size = stated(plan.get("disk"))
    disks = [(size, plan.get("type") or "", plan.get("disk_count") or 1)] if size else []
    return with_disks(host, disks)


def _offers(document: Document, plan: Entry) -> Iterator[Offer]:
    for term, suffix, is_sold in (
        (ON_DEMAND, "", plan.get("deploy_ondemand", True)),
        (SPOT, "_preemptible", plan.get("deploy_preemptible", False)),
    ):
        if term == SPOT and not is_sold:
            continue
        monthly, hourly = f"monthly_cost{suffix}", f"hourly_cost{suffix}"
        # A plan that is invoiced monthly costs its monthly price; its hourly one is rounded.
        is_metered = plan.get("invoice_type") == "hourly" or not plan.get(monthly)
        metered = stated(plan.get(hourly)) if is_metered else None
        yield Offer(
            _PROVIDER,
            plan["id"],
            term=term,
            currency="USD",
            recurring_hourly=metered or amount(plan[monthly]) / HOURS_PER_MONTH,
            in_stock=bool(is_sold),
            source=feeds.source(document, plan, "id", monthly, hourly, "invoice_type"),
        )
