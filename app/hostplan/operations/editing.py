"""Editing a library's runs, hosts and prices. Each edit is one undoable step."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from hostplan.errors import HostplanError
from hostplan.importing.cells import read_number
from hostplan.importing.clients import combine_runs
from hostplan.importing.tuning import merge_tuning
from hostplan.library.imports import Import, add_import
from hostplan.library.prices import (
    add_hosts,
    add_offers,
    add_storage_prices,
    put_rate,
    read_offer_excerpt,
    remove_if_unpriced,
    remove_offers,
)
from hostplan.library.runs import StoredRun, add_runs, read_run_excerpt, remove_runs, revise_runs
from hostplan.operations.importing import provider_of
from hostplan.operations.workspace import Workspace
from hostplan.phrases import count
from hostplan.reading.spellings import engine_and_version
from hostplan.tools.workloads import described
from hostplan_models.records import Host, Offer, Rate, Run, StoragePrice, Tuning, Workload
from hostplan_models.records.hosts import HOST_SERVICES, NVME


@dataclass(frozen=True)
class Relabelling:
    """What is empty stays as it is."""

    host: str = ""
    engine: str = ""
    engine_version: str = ""
    workload: str = ""
    """A new name. What a log said of script or data size stays, so that nothing is pooled."""
    tuning: Tuning = ()
    drop_settings: tuple[str, ...] = ()

    def apply(self, run: Run) -> Run:
        setup, workload = run.setup, self._renamed(run.workload)
        engine, version = engine_and_version(self.engine, self.engine_version)
        dropped = {setting.casefold() for setting in self.drop_settings}
        kept = tuple(pair for pair in setup.tuning if pair[0].casefold() not in dropped)
        setup = setup._replace(
            host=self.host or setup.host,
            engine=engine or setup.engine,
            engine_version=version or setup.engine_version,
            workload=workload.name,
            tuning=merge_tuning(self.tuning, defaults=kept),
        )
        return run._replace(setup=setup, workload=workload)

    def _renamed(self, old: Workload) -> Workload:
        if not self.workload:
            return old
        is_whole_name = self.workload.endswith(")")
        details = "" if is_whole_name else old.name.removeprefix(old.title)
        stated = described(self.workload + details)
        # Without a tool, all that was known came from the old name. A whole name that spells out
        # another benchmark corrects what was recorded.
        if not old.tool or (is_whole_name and stated.tool and _spells_other(stated, old)):
            return stated
        return old._replace(name=stated.name, title=self.workload if details else stated.title)


def _spells_other(stated: Workload, old: Workload) -> bool:
    return stated.name.removeprefix(stated.title) != old.name.removeprefix(old.title)


def relabel_runs(workspace: Workspace, runs: Sequence[StoredRun], labels: Relabelling) -> None:
    revised = [s._replace(run=labels.apply(s.run)) for s in runs]
    with workspace.change(f"Relabel {count(len(runs), 'run')}") as change:
        revise_runs(change, (new for new, old in zip(revised, runs, strict=True) if new != old))


def exclude_runs(workspace: Workspace, runs: Sequence[StoredRun], *, excluded: bool) -> None:
    verb = "Exclude" if excluded else "Include"
    with workspace.change(f"{verb} {count(len(runs), 'run')}") as change:
        revise_runs(change, (r._replace(excluded=excluded) for r in runs if r.excluded != excluded))


def combine_clients(workspace: Workspace, runs: Sequence[StoredRun]) -> None:
    """Add one run for load clients that ran at the same time, and exclude their own."""
    sourced = [
        s.run._replace(source=s.run.source._replace(excerpt=run_excerpt(workspace, s.id)))
        for s in runs
    ]
    combined = combine_runs(sourced)
    identity = hashlib.sha256(repr(combined).encode()).hexdigest()
    with workspace.change(f"Combine {count(len(runs), 'run')}") as change:
        revise_runs(change, (stored._replace(excluded=True) for stored in runs))
        change.remove("runs", "identity", [identity])
        add_runs(change, runs[0].import_id, {identity: combined})


def delete_runs(workspace: Workspace, runs: Sequence[StoredRun]) -> None:
    with workspace.change(f"Delete {count(len(runs), 'run')}") as change:
        remove_runs(change, (stored.id for stored in runs))


def run_excerpt(workspace: Workspace, run_id: int) -> str:
    with workspace.file.reading() as db:
        return read_run_excerpt(db, run_id)


def offer_excerpt(workspace: Workspace, offer_id: int) -> str:
    with workspace.file.reading() as db:
        return read_offer_excerpt(db, offer_id)


_LARGEST_LIMIT = 1e9


def with_typed_limits(host: Host, texts: Mapping[str, str], decimal_mark: str = ".") -> Host:
    """Return the host with the service and limits that were typed, by `LIMIT_FIELDS`' names."""

    def limit(name: str, most: float = _LARGEST_LIMIT, unit: str = "") -> float | None:
        if not (text := texts.get(name, "").strip()):
            return None
        if not 0 < (value := read_number(text.removesuffix(unit), decimal_mark)) <= most:
            option = name.replace("_", "-")
            raise HostplanError(f"“{option}” is {text}. Give a number above 0, up to {most:,.0f}.")
        return value

    service = texts.get("service", "").strip().casefold() or None
    if service and service not in HOST_SERVICES:
        raise HostplanError(f"There is no service “{service}”. Use {', '.join(HOST_SERVICES)}.")
    local_gib, baseline = limit("local_nvme"), limit("cpu_baseline", 100, "%")
    stated = Host(
        host.provider,
        host.id,
        service=service,
        disk_iops=limit("iops"),
        disk_mibs=limit("disk_mibs"),
        network_gbit=limit("network"),
        local_gib=local_gib,
        local_kind=NVME if local_gib else None,
        local_iops=limit("local_iops"),
        cpu_baseline=baseline and baseline / 100,
    )
    return host.updated(stated)


def set_host(
    workspace: Workspace, host: Host, offer: Offer | None, replaces: Offer | None = None
) -> Host:
    """Add a host or change what is known of it, perhaps with a price. Returns the host."""
    known = workspace.contents().stated_hosts
    if (provider := host.provider or provider_of(host.id, known)) is None:
        raise HostplanError(f"Several providers have a host {host.id}. Name the provider.")
    host = (known.get(provider, host.id) or host._replace(provider=provider)).updated(host)
    with workspace.change(f"{'Edit' if replaces else 'Set'} host {host.id}") as change:
        import_id = add_import(change, _typed_in(host.id))
        add_hosts(change, import_id, [host])
        if replaces:
            remove_offers(change, [replaces])
        if offer:
            offer = offer._replace(provider=host.provider, host=host.id)
            # What is typed counts, even where a price with a later date was imported.
            remove_offers(change, [offer])
            add_offers(change, import_id, [offer])
        if replaces and (replaces.provider, replaces.host) != (host.provider, host.id):
            remove_if_unpriced(change, replaces.provider, replaces.host)
    return host


def delete_offers(workspace: Workspace, offers: Sequence[Offer]) -> None:
    with workspace.change(f"Delete {count(len(offers), 'price')}") as change:
        remove_offers(change, offers)


def set_storage_prices(workspace: Workspace, prices: Sequence[StoragePrice]) -> None:
    name = f"storage price of {prices[0].provider}"
    with workspace.change(f"Set {name}") as change:
        add_storage_prices(change, add_import(change, _typed_in(name)), prices)


def set_rate(workspace: Workspace, rate: Rate) -> None:
    with workspace.change(f"Set the rate of {rate.currency} to {rate.base}") as change:
        put_rate(change, rate)


def _typed_in(name: str) -> Import:
    return Import(f"Typed in: {name}", date.today().isoformat())
