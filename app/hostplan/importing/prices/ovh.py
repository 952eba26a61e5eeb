"""OVHcloud's public order catalogs of dedicated servers: `baremetalServers` and `eco`."""

from typing import Any

from hostplan.importing.prices import feeds
from hostplan.importing.prices.feeds import Entry, Listing, amount, dig, stated, with_disks
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed, Unreadable
from hostplan.reading.spellings import currency_code, term_of
from hostplan_models.records import HOURS_PER_MONTH, Host, Offer
from hostplan_models.records.hosts import BARE_METAL

_PROVIDER = "ovh"
_UNITS_IN_CURRENCY = 1e8


def recognises(document: Document) -> bool:
    return feeds.has_keys(document, "planCode", "invoiceName", "pricings")


def parse(document: Document) -> Parsed:
    feed = feeds.first_page(document)
    catalog = _Catalog(feed)
    if not any(map(catalog.is_server, _by("planCode", dig(feed, "plans")).values())):
        raise Unreadable(
            "This OVH catalog lists no dedicated server. Save the baremetalServers or eco catalog."
        )
    return feeds.read_listings(document, catalog.listing, "EUR", "plans")


class _Catalog:
    """A server is a plan and one add-on of each mandatory family. Products hold their specs."""

    def __init__(self, feed: Any) -> None:
        self._currency = currency_code(str(dig(feed, "locale", "currencyCode") or ""))
        self._products = _by("name", dig(feed, "products"))
        self._addons = _by("planCode", dig(feed, "addons"))

    def is_server(self, plan: Any) -> bool:
        return bool(self._technical(plan, "server") or _datacenters(plan))

    def listing(self, document: Document, plan: Entry) -> Listing | None:
        if not self.is_server(plan):
            return None
        families = plan.get("addonFamilies") or []
        addons = {f["name"]: self._included(f) for f in families if f["mandatory"] and f["addons"]}
        rents = {
            row["mode"]: row
            for row in _rows(plan, "renew")
            if row["intervalUnit"] == "month" and row["price"]
        }
        offers = [self._offer(document, plan, addons, rent) for rent in rents.values()]
        regions = [region.lower() for region in _datacenters(plan)] or [""]
        placed = [offer._replace(region=region) for offer in offers for region in regions]
        return self._host(plan, addons), placed

    def _included(self, family: Entry) -> Entry:
        """The default add-on, or else the cheapest."""
        codes = [family["default"]] if family.get("default") else family["addons"]
        listed = [self._addons[code] for code in codes if code in self._addons]
        if not listed:
            raise Unreadable(
                f"the price of its {family['name']} ({codes[0]}) is not in the file. "
                "Save the whole catalog."
            )
        return min(listed, key=lambda addon: _monthly(addon, "default"))

    def _offer(self, document: Document, plan: Entry, addons: Entry, rent: Entry) -> Offer:
        mode, interval = rent["mode"], int(amount(rent["interval"]))
        months = max(int(amount(rent.get("commitment") or 0)), interval)
        is_prepaid = interval == months > 1
        monthly = sum(_monthly(part, mode) for part in (plan, *addons.values()))
        fees = (row for part in (plan, *addons.values()) for row in _rows(part, "installation"))
        shown = {"planCode": plan["planCode"]} | rent
        return Offer(
            _PROVIDER,
            plan["planCode"],
            term=term_of(months),
            payment="" if months == 1 else "all-upfront" if is_prepaid else "no-upfront",
            currency=self._currency,
            recurring_hourly=0.0 if is_prepaid else monthly / HOURS_PER_MONTH,
            upfront=monthly * months if is_prepaid else 0.0,
            setup_fee=sum(_price(row) for row in fees if row["mode"] == mode),
            source=feeds.source(
                document, shown, "planCode", "mode", "price", "interval", "commitment"
            ),
        )

    def _host(self, plan: Entry, addons: dict[str, Entry]) -> Host:
        cpu = self._technical(plan, "server", "cpu") or {}
        threads = stated(cpu.get("threads"))
        host = Host(
            _PROVIDER,
            plan["planCode"],
            name=str(plan["invoiceName"]),
            service=BARE_METAL,
            # Cores and threads are those of one processor.
            vcpus=stated(threads, amount(cpu.get("number") or 1)),
            threads_per_core=feeds.threads_per_core(threads, stated(cpu.get("cores"))),
            memory_gib=stated(self._technical(addons.get("memory"), "memory", "size")),
            cpu=" ".join(filter(None, (cpu.get("brand"), cpu.get("model")))) or None,
            shared_cpu=False,
        )
        disks = [
            (amount(disk["capacity"]), _disk_kind(disk), disk.get("number", 1))
            for disk in self._technical(addons.get("storage"), "storage", "disks") or []
        ]
        return with_disks(host, disks)

    def _technical(self, part: Any, *path: str) -> Any:
        return dig(self._products.get(str(dig(part, "product"))), "blobs", "technical", *path)


def _by(key: str, entries: Any) -> dict[str, Entry]:
    return {str(dig(entry, key)): entry for entry in entries} if isinstance(entries, list) else {}


def _datacenters(plan: Any) -> list[str]:
    return dig(_by("name", dig(plan, "configurations")), "dedicated_datacenter", "values") or []


def _rows(part: Entry, capacity: str) -> list[Entry]:
    """In order of phase, so that the lasting price follows an introductory one."""
    rows = (row for row in part["pricings"] if capacity in row["capacities"])
    return sorted(rows, key=lambda row: row.get("phase", 0))


def _monthly(part: Entry, mode: str) -> float:
    """An add-on that has no price for a commitment is charged at its usual one."""
    rents = {row["mode"]: row for row in _rows(part, "renew") if row["intervalUnit"] == "month"}
    rent = rents.get(mode) or rents.get("default")
    return _price(rent) / amount(rent["interval"]) if rent else 0.0


def _price(row: Entry) -> float:
    return amount(row["price"]) / _UNITS_IN_CURRENCY


def _disk_kind(disk: Entry) -> str:
    return "NVMe" if disk.get("interface") == "NVMe" else str(disk.get("technology") or "")
