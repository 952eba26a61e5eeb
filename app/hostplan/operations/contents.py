"""What a library holds at one moment, read and fitted on first use."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

from hostplan.catalog import (
    CATALOG,
    catalog_hosts,
    catalog_rates,
    catalog_storage,
    catalog_volumes,
    with_processor_figures,
)
from hostplan.library.cache import Fit, read_fit, store_fit
from hostplan.library.changes import Snapshot
from hostplan.library.databases import read_databases, read_histories, read_usage
from hostplan.library.file import Connection
from hostplan.library.imports import Import, read_imports
from hostplan.library.prices import (
    StoredOffer,
    load_offers,
    read_hosts,
    read_rates,
    read_storage_prices,
    stored_offers,
)
from hostplan.library.runs import (
    CountedRuns,
    StoredRun,
    read_counted_runs,
    read_engines,
    read_runs,
    read_workloads,
    summarise_studies,
)
from hostplan.library.saved import Scenario, read_scenarios
from hostplan.tools.workloads import can_be_sent, described, stand_in
from hostplan_models.curves.points import CurvePoints, gather_points
from hostplan_models.fitting import MODEL_VERSION
from hostplan_models.hostindex import HostIndex
from hostplan_models.model import WorkloadModel, steady_hardware
from hostplan_models.pricing.offers import OfferTable
from hostplan_models.pricing.prices import Prices
from hostplan_models.ranking.planner import Planner
from hostplan_models.records import Host, Rate, StoragePrice, Workload
from hostplan_models.records.databases import Database, History, Metric, Usage
from hostplan_models.transfer.ratios import with_ratios

_T = TypeVar("_T")

Memo = dict[object, tuple[object, Any]]
"""By name, the latest of each thing that was read or worked out, after what it depends on."""


class Study(NamedTuple):
    """The runs that may be ranked together."""

    workload: str
    unit: str


class Contents:
    def __init__(self, snapshot: Snapshot, memo: Memo, *, is_example: bool) -> None:
        """The memo is shared with the library's earlier contents."""
        self.history, self.is_example = snapshot.history, is_example
        self._snapshot, self._memo = snapshot, memo
        self._models: dict[Study, WorkloadModel] = {}

    @cached_property
    def runs(self) -> list[StoredRun]:
        return self._read("runs", read_runs)

    @cached_property
    def offers(self) -> list[StoredOffer]:
        return self._kept("offers", self._stamps("offers"), lambda: stored_offers(self._table))

    @cached_property
    def imports(self) -> dict[int, Import]:
        return self._read("imports", read_imports)

    @cached_property
    def databases(self) -> list[Database]:
        return self._read("databases", read_databases)

    @cached_property
    def usage(self) -> dict[str, dict[Metric, Usage]]:
        """What each database's histories say, by its name."""
        return self._read("histories", read_usage)

    def histories(self, name: str) -> list[History]:
        with self._snapshot.reading() as db:
            return read_histories(db, name)

    @cached_property
    def scenarios(self) -> list[Scenario]:
        return self._read("scenarios", read_scenarios)

    @cached_property
    def hosts(self) -> HostIndex:
        own = self._read("hosts", read_hosts)
        return self._kept("hosts", own, partial(_with_catalog_hosts, own))

    @cached_property
    def stated_hosts(self) -> HostIndex:
        """Without what follows from a CPU model, which an edit must not store as stated."""
        return HostIndex((*catalog_hosts(), *self._read("hosts", read_hosts)))

    @cached_property
    def prices(self) -> Prices:
        def book() -> Prices:
            own = self._read("storage_prices", read_storage_prices)
            return Prices(self._table, CATALOG, own, catalog_volumes(), self.rates)

        return self._kept("prices", self._stamps("offers", "storage_prices", "rates"), book)

    @cached_property
    def storage_prices(self) -> list[StoragePrice]:
        """For listing: the catalog's in the main regions, and all of the user's."""
        return self.storage_prices_in("")

    def storage_prices_in(self, region: str) -> list[StoragePrice]:
        """The catalog's, unless the user has one in its place, and the user's."""
        own = self._read("storage_prices", read_storage_prices)
        own = [price for price in own if is_in_region(price.region, region)]
        return list({price.key: price for price in (*catalog_storage(region), *own)}.values())

    @cached_property
    def own_rates(self) -> list[Rate]:
        return self._read("rates", read_rates)

    @cached_property
    def rates(self) -> list[Rate]:
        """The catalog's, unless the user has one between the same currencies, and the user's."""
        rates = (*catalog_rates(), *self.own_rates)
        return list({frozenset((rate.currency, rate.base)): rate for rate in rates}.values())

    @property
    def studies(self) -> Mapping[Study, list[StoredRun]]:
        """The runs that fits use. Those of a study are read only when it is looked up."""
        return _Studies(self._summaries, self._counted_runs)

    def runs_by_import(self, study: Study) -> Counter[int]:
        return self._summaries[study].by_import

    def measured_hosts(self, study: Study) -> dict[str, Host]:
        """The host that each label means. Labels that differ only in letter case mean one."""
        labels = sorted(self._summaries[study].hosts)
        spelling = {label.casefold(): label for label in labels}
        return {label: self.hosts.resolve(spelling[label.casefold()]) for label in labels}

    def model(self, study: Study) -> WorkloadModel:
        if study not in self._models:
            basis = self._summaries[study].digest, self.hosts
            self._models[study] = self._kept(("model", study), basis, partial(self._model, study))
        return self._models[study]

    def workload(self, study: Study) -> Workload:
        """What the study's runs say of their workload."""

        def read() -> Workload:
            with self._snapshot.reading() as db:
                return _agreed(read_workloads(db, *study))

        return self._kept(("workload", study), self._summaries[study].digest, read)

    def engines(self, study: Study) -> set[str]:
        def read() -> set[str]:
            with self._snapshot.reading() as db:
                return read_engines(db, *study)

        return self._kept(("engines", study), self._summaries[study].digest, read)

    def stand_ins(self, study: Study) -> list[Study]:
        """Those that Hostplan ran in place of this one's workload, on at least one of its hosts."""
        sent = [one for one in self._summaries if can_be_sent(described(one.workload))]
        if not sent or can_be_sent(workload := self.workload(study)):
            return []
        own = set(self._labels(study).values())
        return [
            other
            for other in sent
            if described(other.workload).script == stand_in(workload)
            and not own.isdisjoint(self._labels(other).values())
        ]

    def without_ratio(self, study: Study) -> list[str]:
        """The hosts that ran a stand-in for this study's workload, but that it cannot use."""
        ran = {label for other in self.stand_ins(study) for label in self._labels(other).values()}
        return sorted(ran - self._planning_model(study).hosts.keys()) if ran else []

    def planner(self, study: Study | None) -> Planner:
        """With no study, from specifications alone."""
        model, workload = None, Workload()
        if study:
            model, workload = self._planning_model(study), self.workload(study)
        parts = self.hosts, self.prices, model, workload
        return self._kept(("planner", study), parts, partial(Planner, *parts))

    @property
    def _table(self) -> OfferTable:
        return self._kept("table", self._stamps("offers"), partial(load_offers, self._snapshot))

    @cached_property
    def _summaries(self) -> dict[Study, CountedRuns]:
        return {Study(*key): runs for key, runs in self._read("runs", summarise_studies).items()}

    def _counted_runs(self, study: Study) -> list[StoredRun]:
        def read() -> list[StoredRun]:
            with self._snapshot.reading() as db:
                return read_counted_runs(db, *study)

        return self._kept(("runs", study), self._summaries[study].digest, read)

    def _planning_model(self, study: Study) -> WorkloadModel:
        """With the hosts that only a ratio tells of, which no list of measurements shows."""
        model, others = self.model(study), self.stand_ins(study)

        def widened() -> WorkloadModel:
            sweeps = [_points(self._counted_runs(one), self._labels(one)) for one in others]
            points = with_ratios(model.all_points, sweeps, self.hosts)
            return model if points is model.all_points else WorkloadModel(points, self.hosts)

        basis = model, [self._summaries[other].digest for other in others]
        return self._kept(("planning model", study), basis, widened)

    def _labels(self, study: Study) -> dict[str, str]:
        return {old: self.hosts.label(host) for old, host in self.measured_hosts(study).items()}

    def _model(self, study: Study) -> WorkloadModel:
        labels = self._labels(study)
        hardware = steady_hardware(labels.values(), self.hosts)
        basis = MODEL_VERSION, self._summaries[study].digest, labels, hardware
        digest = hashlib.sha256(repr(basis).encode()).hexdigest()
        fit = self._kept(("fit", study), digest, partial(self._fit, study, labels, digest))
        return WorkloadModel(fit.points, self.hosts, fit.arrays)

    def _fit(self, study: Study, labels: dict[str, str], digest: str) -> Fit:
        with self._snapshot.reading() as db:
            fit = read_fit(db, *study, digest)
        if fit is None:
            points = _points(self._counted_runs(study), labels)
            fit = Fit(points, WorkloadModel(points, self.hosts).arrays)
            store_fit(self._snapshot.file, *study, digest, fit)
        return fit

    def _read(self, table: str, reader: Callable[[Connection], _T]) -> _T:
        def read() -> _T:
            with self._snapshot.reading() as db:
                return reader(db)

        return self._kept(reader, self._stamps(table), read)

    def _stamps(self, *tables: str) -> list[object]:
        return [self._snapshot.stamps[table] for table in tables]

    def _kept(self, name: object, basis: object, make: Callable[[], _T]) -> _T:
        """Made again only if its basis has changed."""
        kept: tuple[object, _T] | None = self._memo.get(name)
        if kept is None or kept[0] != basis:
            kept = self._memo[name] = basis, make()
        return kept[1]


class _Studies(Mapping[Study, list[StoredRun]]):
    def __init__(
        self, known: dict[Study, CountedRuns], read: Callable[[Study], list[StoredRun]]
    ) -> None:
        self._known, self._read = known, read

    def __getitem__(self, study: tuple[str, str]) -> list[StoredRun]:
        return self._read(Study(*study))

    def __contains__(self, study: object) -> bool:
        return study in self._known

    def __iter__(self) -> Iterator[Study]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)


def is_in_region(place: str, region: str) -> bool:
    """A price with no place holds everywhere, and no region asks for every price."""
    return not (place and region) or place.casefold() == region.casefold()


def _with_catalog_hosts(own: list[Host]) -> HostIndex:
    """A processor's figures fill in only what neither the user nor the catalog states."""
    hosts = {host.key: host for host in catalog_hosts()}
    for host in own:
        hosts[host.key] = hosts[host.key].updated(host) if host.key in hosts else host
    for key in {host.key for host in own}:
        hosts[key] = with_processor_figures(hosts[key])
    return HostIndex(hosts.values())


def _agreed(accounts: list[Workload]) -> Workload:
    """Runs can be pooled under one name, so a fact on which they differ counts as unknown."""
    # A run from a bare table, whose script is not known, contradicts no other.
    informed = [account for account in accounts if account.script] or accounts
    facts = {}
    for field in Workload._fields:
        values = {getattr(account, field) for account in informed} - {None, "", ()}
        if len(values) == 1:
            facts[field] = values.pop()
    agreed = Workload(**facts)
    return agreed._replace(title=agreed.title or agreed.name)


def _points(counted: list[StoredRun], labels: dict[str, str]) -> CurvePoints:
    runs = [stored.run for stored in counted]
    setups = {setup: setup._replace(host=labels[setup.host]) for setup in {r.setup for r in runs}}
    return gather_points(
        run if setups[run.setup] == run.setup else run._replace(setup=setups[run.setup])
        for run in runs
    )
