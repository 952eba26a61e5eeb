"""What the readers of providers' price feeds share."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, TypeVar

import msgspec

from hostplan.importing.tables.table import Record, TypedTable
from hostplan.importing.tables.textual import json_values
from hostplan.reading.documents import Document
from hostplan.reading.results import WRONG_SHAPE, Parsed, Problem, Unreadable
from hostplan.reading.spellings import architecture_name
from hostplan_models.records import Host, Offer, Source, StoragePrice
from hostplan_models.records.resources import GIB_PER_GB

T = TypeVar("T")
Entry = dict[str, Any]
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e18)]

_EXCERPT_LENGTH = 600
_SAVE_AGAIN = "Save the provider's reply again, whole and unchanged."
_NEXT_PAGE = (
    *("NextToken", "NextPageLink", "nextPageLink", "nextPageToken", "next_page_token"),
    *("links.pages.next", "meta.links.next", "meta.pagination.next_page"),
)
_ONE_PAGE = "This is one page of a longer list, so later pages are missing. Import those too."


def has_keys(document: Document, *keys: str) -> bool:
    """Whether the document starts as JSON and has every key in its head, perhaps in a string."""
    head = document.head
    is_json = head.lstrip().startswith(("{", "[", '"'))
    return is_json and all(re.search(rf'"{key}\\?"\s*:', head) for key in keys)


def first_page(document: Document) -> Any:
    return next((page for _, page in json_values(document.text)), None)


def entries(document: Document, problems: list[Problem], *paths: str) -> Iterator[Any]:
    """Of one page, a list of pages, pages joined end to end, or a bare list of entries.

    A page has its entries at one of the dotted `paths`: in a list, or by name.
    """
    count, has_more = 0, False
    for _, page in json_values(document.text):
        found = (dig(page, *path.split(".")) for path in paths)
        listed = next((each for each in found if isinstance(each, list | dict)), None)
        if listed is None:
            yield page
            continue
        yield from listed.items() if isinstance(listed, dict) else listed
        count, total = count + len(listed), page.get("total_count")
        has_more = any(dig(page, *path.split(".")) for path in _NEXT_PAGE)
        has_more |= isinstance(total, int) and total > count
    if has_more:
        problems.append(Problem(document.name, None, _ONE_PAGE))


def read_each(
    name: str, listed: Iterable[Any], reader: Callable[[Any], T], problems: list[Problem]
) -> Iterator[T]:
    """What `reader` makes of each entry. One that it refuses or trips over joins `problems`."""
    for number, entry in enumerate(listed, 1):
        try:
            yield reader(entry)
        except Unreadable as error:
            problems.append(Problem(name, None, f"Entry {number} is not read: {error}"))
        except (msgspec.MsgspecError, *WRONG_SHAPE) as error:
            causes = {KeyError: f"it lacks {error}", msgspec.ValidationError: str(error)}
            cause = causes.get(type(error), "its shape is unexpected")
            message = f"Entry {number} is not read: {cause}. {_SAVE_AGAIN}"
            problems.append(Problem(name, None, message))


def amount(value: Any) -> float:
    """A number or its text, finite and not negative. For use inside a `read_each` reader."""
    number: float = msgspec.convert(value, Amount, strict=False)
    return number


def source(document: Document, entry: Entry, *keys: str) -> Source:
    """The excerpt is the entry, or only its `keys` where the rest would hide them."""
    shown = {key: entry[key] for key in keys if key in entry} if keys else entry
    return Source(document.name, None, json.dumps(shown, ensure_ascii=False)[:_EXCERPT_LENGTH])


# What the readers of clouds' long listings share, in which rows repeat and columns abound.


def read_rows(
    tables: Iterable[TypedTable], reader: Callable[[Record], T], problems: list[Problem]
) -> list[T]:
    """Bad rows join `problems`. Unread columns do not: the user did not choose them."""
    rows: list[T] = []
    for table in tables:
        found: list[Problem] = []
        rows += table.read(reader, found)
        problems += (problem for problem in found if problem.line != table.header.line)
    return rows


def one_per_key(offers: Iterable[Offer], problems: list[Problem]) -> list[Offer]:
    """The newest offer of each key, or none where the newest disagree."""
    newest: dict[tuple[str, ...], Offer] = {}
    rivals: dict[tuple[str, ...], Offer] = {}
    for offer in offers:
        key = offer.key
        known = newest.setdefault(key, offer)
        if offer.as_of > known.as_of:
            newest[key] = offer
            rivals.pop(key, None)
        elif offer.as_of == known.as_of and _price(offer) != _price(known):
            rivals.setdefault(key, offer)
    problems += (_dispute(newest.pop(key), rival) for key, rival in rivals.items())
    return list(newest.values())


def newest_storage(prices: Iterable[StoragePrice]) -> list[StoragePrice]:
    """The newest of each key, or else the dearest, which cannot win a plan unfairly."""
    ordered = sorted(prices, key=lambda price: (price.as_of, price.monthly))
    return list({price.key: price for price in ordered}.values())


def stated_architecture(names: Iterable[str]) -> str | None:
    """Listings also say `64-bit` or `i386`, which does not tell x86 from Arm."""
    known = {architecture_name(name) for name in names} & {"x86_64", "aarch64"}
    return known.pop() if len(known) == 1 else None


def _price(offer: Offer) -> tuple[float, str, bool]:
    return offer.hourly, offer.currency, offer.in_stock


def _dispute(offer: Offer, rival: Offer) -> Problem:
    where = f" in {offer.zone or offer.region}" if offer.region else ""
    lines = f" on lines {offer.source.line} and {rival.source.line}" if rival.source.line else ""
    message = (
        f"The file gives different prices for {offer.host}{where} ({offer.term}){lines}, so none "
        "was imported. Remove the wrong ones, or add the price by hand."
    )
    return Problem(offer.source.file, offer.source.line, message)


# What the price lists of hosting companies have in common.

Listing = tuple[Host, list[Offer]]


def read_listings(
    document: Document,
    reader: Callable[[Document, Any], Listing | None],
    currency: str,
    *paths: str,
) -> Parsed:
    """Free trials are left out. Of offers with one key, the cheapest in stock is kept."""
    parsed = Parsed(usual_currency=currency)
    hosts: dict[tuple[str, str], Host] = {}
    offers: dict[tuple[str, ...], Offer] = {}

    def named(entry: Any) -> Listing | None:
        if listing := reader(document, entry):
            msgspec.convert(listing[0].id, Annotated[str, msgspec.Meta(pattern=r"\S")])
        return listing

    listed = entries(document, parsed.problems, *paths)
    for host, priced in filter(None, read_each(document.name, listed, named, parsed.problems)):
        for offer in (offer for offer in priced if offer.hourly > 0):
            hosts.setdefault(host.key, host)
            rivals = offers.get(offer.key, offer), offer
            offers[offer.key] = min(rivals, key=lambda o: (not o.in_stock, o.hourly))
    parsed.hosts, parsed.offers = list(hosts.values()), list(offers.values())
    if not parsed.offers and not parsed.problems:
        message = "It prices no server. Save the provider's list of servers instead."
        parsed.problems.append(Problem(document.name, None, message))
    return parsed


def dig(value: Any, *path: str) -> Any:
    """What nested objects hold under `path`; None where any step is missing."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def stated(value: Any, scale: float = 1) -> float | None:
    """An amount that may be left out, as it is where it is 0."""
    return amount(value or 0) * scale or None


def threads_per_core(threads: float | None, cores: float | None) -> int | None:
    """None for a processor that mixes kinds of core."""
    return int(threads // cores) if threads and cores and threads % cores == 0 else None


def usable_gib(disks: Iterable[tuple[float, int]]) -> float | None:
    """From each size in GiB and its count. Equal disks are mirrored; else the largest is used."""
    counts: Counter[float] = Counter()
    for size, count in disks:
        counts[size] += count
    mirrored = sum(size * (count // 2) for size, count in counts.items())
    return round(mirrored or max(counts, default=0), 1) or None


def with_disks(host: Host, disks: Iterable[tuple[float, str, int]]) -> Host:
    """Disks are given as decimal gigabytes, kind and count."""
    counts: Counter[tuple[float, str]] = Counter()
    for gb, kind, count in disks:
        counts[gb, kind] += count
    words = (f"{count} x {gb:.0f} GB {kind}".strip() for (gb, kind), count in counts.items())
    return host._replace(
        local_storage=" + ".join(words) or None,
        local_kind="hdd" if {kind.lower() for _, kind in counts} == {"hdd"} else host.local_kind,
        disk_gib=usable_gib((gb * GIB_PER_GB, count) for (gb, _), count in counts.items()),
    )
