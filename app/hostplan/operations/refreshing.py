"""Fetching current prices into the library. boto3 is loaded only when that happens."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from hostplan.cloud.parts import ALL, AWS, AZURE, ECB, SOURCES, USUAL
from hostplan.errors import HostplanError, Progress, silent
from hostplan.library.imports import Import, add_import
from hostplan.library.prices import (
    add_fetched_rates,
    offers_in_stock,
    read_fetched_rates,
    read_typed_rates,
)
from hostplan.operations.importing import ImportSummary, store_batch
from hostplan.operations.workspace import Workspace
from hostplan.phrases import count, listing
from hostplan.reading.results import Batch, Problem
from hostplan_models.records import Offer, Rate


class Fetched(NamedTuple):
    batch: Batch
    record: Import
    rates: Sequence[Rate] = ()
    is_whole_list: bool = False
    """What an earlier fetch of this list had, and this one lacks, is no longer for sale."""


@dataclass(frozen=True)
class RatesSummary(ImportSummary):
    rates: int = 0

    @property
    def refused(self) -> bool:
        return not (self.rates or self.already_present)

    def __str__(self) -> str:
        return (
            f"Imported {count(self.rates, 'exchange rate')}." if self.rates else super().__str__()
        )


def refresh(
    workspace: Workspace,
    source: str,
    region: str = "",
    *,
    profile: str = "",
    parts: Collection[str] = USUAL,
    public: bool = False,
    progress: Progress = silent,
) -> ImportSummary:
    """One undoable import. After a failure or Cancel the library is as it was."""
    if workspace.is_example:
        raise HostplanError("The example cannot be changed. Refresh prices in your own library.")
    fetched = fetch(source, region, profile=profile, parts=parts, public=public, progress=progress)
    return store_fetched(workspace, fetched, progress)


def fetch(
    source: str,
    region: str,
    *,
    profile: str,
    parts: Collection[str],
    public: bool,
    progress: Progress,
) -> Fetched:
    """`source` is a key of `SOURCES`. Only AWS has a profile and parts."""
    if source == AWS:
        return _fetch_aws(region, profile=profile, parts=parts, public=public, progress=progress)
    from hostplan.cloud.feeds import feed_region, fetch_feed, fetch_rates

    code, title, today = (
        feed_region(source, region),
        SOURCES[source].title,
        date.today().isoformat(),
    )
    if source == ECB:
        return Fetched(Batch(), Import("ECB exchange rates", today, title), fetch_rates(progress))
    record = Import(f"{title} prices for {code}" if code else f"{title} prices", today)
    return Fetched(fetch_feed(source, code, progress), record, is_whole_list=source != AZURE)


def store_fetched(workspace: Workspace, fetched: Fetched, progress: Progress) -> ImportSummary:
    batch, record = fetched.batch, fetched.record
    if fetched.rates:
        return _store_rates(workspace, fetched.rates, record, progress)
    if fetched.is_whole_list:
        batch = replace(batch, offers=batch.offers + _withdrawn(workspace, batch.offers, record))
    return store_batch(workspace, batch, record, progress)


def _withdrawn(workspace: Workspace, listed: list[Offer], record: Import) -> list[Offer]:
    """Otherwise a server that was sold at auction would go on being recommended."""
    keys = {offer.key for offer in listed}
    with workspace.file.reading() as db:
        earlier = offers_in_stock(db, record.name)
    return [
        offer._replace(in_stock=False, as_of=record.imported_on)
        for offer in earlier
        if offer.key not in keys
    ]


def _store_rates(
    workspace: Workspace, rates: Sequence[Rate], record: Import, progress: Progress
) -> RatesSummary:
    with workspace.change(f"Import {record.name}") as change:
        progress("Saving", None)
        held = set(read_fetched_rates(change.db))
        typed = read_typed_rates(change.db)
        if new := [rate for rate in rates if rate not in held]:
            add_import(change, record)
            add_fetched_rates(change, new)
    pairs = [{rate.currency, rate.base} for rate in rates]
    problems = tuple(
        Problem(
            record.name,
            None,
            f"Your own rate between {own.currency} and {own.base}, of {own.as_of}, stays in force.",
        )
        for own in typed
        if {own.currency, own.base} in pairs
    )
    return RatesSummary(already_present=len(rates) - len(new), problems=problems, rates=len(new))


def _fetch_aws(
    region: str, *, profile: str, parts: Collection[str], public: bool, progress: Progress
) -> Fetched:
    from hostplan.cloud.prices import fetch_prices
    from hostplan.cloud.regions import find_region

    if not parts or set(parts) - set(ALL):
        raise HostplanError(f"Choose which prices to fetch: any of {listing(ALL)}.")
    found = find_region(region)
    batch = fetch_prices(found, parts, profile.strip(), public, progress)
    return Fetched(batch, Import(f"AWS prices for {found.code}", date.today().isoformat()))


def aws_choices() -> tuple[list[str], list[str]]:
    """The known regions, and the user's profiles."""
    from hostplan.cloud.regions import region_codes
    from hostplan.cloud.session import profile_names

    return region_codes(), profile_names()
