"""Cherry Servers' bare-metal plans: the reply of `/v1/plans`."""

from hostplan.importing.prices import feeds
from hostplan.importing.prices.feeds import Entry, Listing, amount, dig, stated, with_disks
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed, Unreadable
from hostplan.reading.spellings import currency_code
from hostplan_models.records import HOURS_PER_MONTH, Host, Offer
from hostplan_models.records.hosts import BARE_METAL

_PROVIDER = "cherryservers"
_GIGABYTES = {"GB": 1, "TB": 1000}


def recognises(document: Document) -> bool:
    return feeds.has_keys(document, "specs", "pricing", "available_regions", "stock_qty")


def parse(document: Document) -> Parsed:
    return feeds.read_listings(document, _plan, "EUR", "plans")


def _plan(document: Document, plan: Entry) -> Listing | None:
    """The monthly rent is the price of a server that is always on."""
    if dig(plan, "type") != "baremetal":
        return None
    rents = [rent for rent in plan["pricing"] if rent["unit"] == "Monthly"]
    if any(rent.get("taxed") for rent in rents):
        raise Unreadable("its price includes tax. Fetch the plans without signing in.")
    offers = [
        Offer(
            _PROVIDER,
            plan["slug"],
            region["slug"].lower(),
            currency=currency_code(rent["currency"]),
            recurring_hourly=amount(rent["price"]) / HOURS_PER_MONTH,
            in_stock=bool(stated(region.get("stock_qty"))),
            source=feeds.source(document, {"slug": plan["slug"]} | rent),
        )
        for rent in rents
        for region in plan.get("available_regions") or []
    ]
    return _host(plan), offers


def _host(plan: Entry) -> Host:
    specs = plan["specs"]
    cpus = specs["cpus"]
    name, sockets = str(cpus["name"]), cpus.get("count", 1)
    # With several processors, the reply does not say whether it counts the threads of one or all.
    threads = stated(cpus.get("threads")) if sockets == 1 else None
    host = Host(
        _PROVIDER,
        plan["slug"],
        service=BARE_METAL,
        vcpus=threads,
        threads_per_core=feeds.threads_per_core(threads, stated(cpus.get("cores"))),
        memory_gib=stated(specs["memory"]["total"]),
        cpu=f"{sockets}x {name}" if sockets > 1 and not name[:1].isdigit() else name,
        shared_cpu=False,
    )
    disks = (
        (amount(disk["size"]) * _GIGABYTES[disk["unit"]], disk.get("type") or "", disk["count"])
        for disk in specs.get("storage") or []
    )
    return with_disks(host, disks)
