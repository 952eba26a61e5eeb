"""Bringing files into the library, listing past imports, and taking one back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from hostplan.catalog import catalog_hosts
from hostplan.errors import HostplanError, Progress, silent
from hostplan.importing.doubts import against_library
from hostplan.importing.suggestions import HostGuesser
from hostplan.library.databases import (
    has_new_points,
    put_databases,
    put_histories,
    read_databases,
    restore_replaced,
)
from hostplan.library.imports import (
    Import,
    add_import,
    count_records,
    read_imports,
    remove_import,
    reopen_import,
)
from hostplan.library.prices import (
    add_hosts,
    add_offers,
    add_storage_prices,
    unseen_offers,
    unseen_storage_prices,
)
from hostplan.library.runs import add_runs, unseen_runs
from hostplan.operations.databases import changed_databases
from hostplan.operations.workspace import Workspace
from hostplan.phrases import count, listing
from hostplan.reading.documents import Document, find_documents, shown
from hostplan.reading.results import Batch, ImportOptions, Problem
from hostplan.wording.record_sheets import PastImport
from hostplan_models.hostindex import HostIndex
from hostplan_models.records import Host, Offer, Run
from hostplan_models.records.databases import Database

OWN_PROVIDER = "own"
_HOSTS = HostGuesser(catalog_hosts)


@dataclass(frozen=True)
class ImportSummary:
    runs: int = 0
    offers: int = 0
    hosts: int = 0
    already_present: int = 0
    """Records that were read, and that the library already held."""
    problems: tuple[Problem, ...] = ()
    storage_prices: int = 0
    databases: int = 0
    histories: int = 0

    @property
    def refused(self) -> bool:
        added = self.runs or self.offers or self.hosts or self.storage_prices
        return not (added or self.databases or self.histories or self.already_present)

    def __str__(self) -> str:
        amounts = {"run": self.runs, "offer": self.offers, "host": self.hosts}
        amounts |= {"storage price": self.storage_prices, "database": self.databases}
        parts = [count(amount, noun) for noun, amount in amounts.items() if amount]
        added = listing(parts + [f"{self.histories:,} load series"] * bool(self.histories))
        text = f"Imported {added}." if added else "Nothing was imported."
        if self.already_present:
            text += f" The library already held {count(self.already_present, 'record')}."
        return text


def read_files(
    paths: Sequence[Path],
    options: ImportOptions,
    progress: Progress = silent,
    pasted: Sequence[Document] = (),
    databases: Callable[[], Sequence[Database]] = tuple,
) -> Batch:
    """What importing these files, folders and pasted texts would add, given those databases."""
    # The readers are slow to load, and a plan needs none of them.
    from hostplan.importing.batch import read_batch

    documents, unreadable = find_documents(paths)
    batch = read_batch([*documents, *pasted], options, progress, paths, _HOSTS, databases)
    batch.problems[:0] = unreadable
    return batch


def import_name(paths: Sequence[Path], pasted: Sequence[Document] = ()) -> Import:
    names = [
        *(shown(path.absolute().name) for path in paths),
        *(document.name for document in pasted),
    ]
    return Import(listing(names, 2), date.today().isoformat())


def store_batch(
    workspace: Workspace, batch: Batch, record: Import, progress: Progress = silent
) -> ImportSummary:
    known = workspace.contents().stated_hosts
    problems = list(batch.problems)
    stored = workspace.contents().runs if batch.runs else []
    offers, hosts = _with_providers(batch, known, record, problems)
    storage = [p._replace(as_of=p.as_of or record.imported_on) for p in batch.storage]
    with workspace.change(f"Import {record.name}") as change:
        progress("Saving", None)
        new_runs = unseen_runs(change.db, batch.runs) if batch.runs else {}
        new_offers = unseen_offers(change.db, offers) if offers else []
        new_hosts = [host for host in hosts if _says_more(host, known.get(*host.key))]
        new_storage = unseen_storage_prices(change.db, storage)
        databases, histories = changed_databases(read_databases(change.db), batch.databases), 0
        is_fleet_changed = databases or has_new_points(change.db, batch.histories)
        if new_runs or new_offers or new_hosts or new_storage or is_fleet_changed:
            import_id = add_import(change, record)
            put_databases(change, import_id, databases)
            histories = put_histories(change, import_id, batch.histories)
            add_runs(change, import_id, new_runs)
            add_offers(change, import_id, new_offers)
            add_hosts(change, import_id, new_hosts)
            add_storage_prices(change, import_id, new_storage)
        progress("Saving", 1.0)
    problems += against_library(list(new_runs.values()), [s.run for s in stored if s.counts])
    held = len(batch.runs) - len(new_runs) + len(offers) - len(new_offers)
    held += len(storage) - len(new_storage)
    if not (batch.runs or offers or storage):
        held = len(hosts) - len(new_hosts)
    held += len(batch.databases) - len(databases) + len(batch.histories) - histories
    added = len(new_runs), len(new_offers), len(new_hosts)
    return ImportSummary(*added, held, tuple(problems), len(new_storage), len(databases), histories)


class GrowingImport:
    """Runs that are stored as they come, and are one undoable import all the same."""

    def __init__(self, workspace: Workspace, record: Import) -> None:
        self._workspace, self._record = workspace, record
        self._id: int | None = None
        self._stored: set[str] = set()

    def store(self, runs: Mapping[str, Run]) -> None:
        """All runs so far, by identity. An import that was undone meanwhile is made anew."""
        fresh = {identity: run for identity, run in runs.items() if identity not in self._stored}
        if fresh and not self._extend(fresh):
            with self._workspace.change(f"Import {self._record.name}") as change:
                import_id = add_import(change, self._record)
                add_runs(change, import_id, unseen_runs(change.db, runs))
            self._id = import_id
        self._stored.update(fresh)

    def _extend(self, runs: Mapping[str, Run]) -> bool:
        if self._id is None:
            return False
        with self._workspace.file.writing() as db:
            if change := reopen_import(db, self._id):
                add_runs(change, self._id, unseen_runs(db, runs))
        return change is not None


def provider_of(label: str, known: HostIndex) -> str | None:
    """That of the one known host with this name, or `None` if several have it."""
    meant = known.matches(label)
    return None if len(meant) > 1 else meant[0].provider if meant else OWN_PROVIDER


def _with_providers(
    batch: Batch, known: HostIndex, record: Import, problems: list[Problem]
) -> tuple[list[Offer], list[Host]]:
    """The batch's offers, each dated and with a provider, and a host record for each of them."""
    offers = []
    for offer in batch.offers:
        provider = offer.provider or provider_of(offer.host, known)
        if provider is None:
            choices = listing([host.provider for host in known.matches(offer.host)])
            message = f"{choices} each have a host {offer.host}. Add a provider column."
            problems.append(Problem(offer.source.file, offer.source.line, message))
        elif offer.provider and offer.as_of:
            offers.append(offer)
        else:
            offers.append(
                offer._replace(provider=provider, as_of=offer.as_of or record.imported_on)
            )
    described = [
        host._replace(provider=provider)
        for host in batch.hosts
        if (provider := host.provider or provider_of(host.id, known))
    ]
    priced = (Host(*key) for key in dict.fromkeys((offer.provider, offer.host) for offer in offers))
    return offers, list(HostIndex((*described, *priced)))


def _says_more(host: Host, known: Host | None) -> bool:
    return known is None or known.updated(host) != known


def past_imports(workspace: Workspace) -> list[PastImport]:
    with workspace.file.reading() as db:
        runs, offers = count_records(db, "runs"), count_records(db, "offers")
        return [
            PastImport(number, record, runs.get(number, 0), offers.get(number, 0))
            for number, record in read_imports(db).items()
        ]


def take_back_import(workspace: Workspace, number: int) -> None:
    """Remove all that one import added, whatever came after. What it replaced returns."""
    record = workspace.contents().imports.get(number)
    if record is None:
        raise HostplanError(f"There is no import {number}. “hostplan imports” lists them.")
    with workspace.change(f"Remove import {record.name}") as change:
        restore_replaced(change, number)
        remove_import(change, number)
