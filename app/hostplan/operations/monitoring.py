"""Giving what Prometheus knows of each server to its database in the library."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from hostplan.cloud.exporters import MODEL, MYSQL, POSTGRESQL, Scraped
from hostplan.cloud.prometheus import Series
from hostplan.errors import Progress, silent
from hostplan.library.imports import Import
from hostplan.operations.contents import Contents
from hostplan.operations.importing import ImportSummary, store_batch
from hostplan.operations.workspace import Workspace
from hostplan.phrases import listing
from hostplan.reading.results import Batch, Problem
from hostplan_models.records.databases import Database, History, Metric

_OF_ONE_HOST = (Metric.CPU, Metric.FREE_MEMORY)
_OF_ONE_DISK = (Metric.STORAGE_USED, Metric.STORAGE_FREE)


@dataclass
class _Server:
    name: str
    series: dict[str, list[Series]] = field(default_factory=lambda: defaultdict(list))

    def names(self) -> list[set[str]]:
        """What a library may call it, the surest first."""
        labels = [one.labels for found in self.series.values() for one in found]
        stated = {own.get(key, "") for own in labels for key in ("instance", "service_name")}
        is_domain = not re.fullmatch(r"[\d.:]+", self.name) and ":" not in self.name
        return [{self.name}, stated, {self.name.partition(".")[0]} if is_domain else set()]

    def models(self) -> dict[str, float]:
        """When it was last seen as each model."""
        seen = sorted(self.series[MODEL], key=lambda one: one.times[-1])
        return {
            model: float(one.times[-1])
            for one in seen
            if (model := one.labels.get("node_model") or one.labels.get("product_name"))
        }

    def engine(self) -> str:
        versions = " ".join(one.labels.get("version", "") for one in self.series[MYSQL])
        if bool(self.series[MYSQL]) == bool(self.series[POSTGRESQL]):
            return ""
        if self.series[POSTGRESQL]:
            return "postgresql"
        return "mariadb" if "mariadb" in versions.lower() else "mysql"

    def region(self) -> str:
        return max((one.labels.get("region", "") for one in self.series[MODEL]), default="")


def store_scraped(
    workspace: Workspace, scraped: Scraped, progress: Progress = silent
) -> ImportSummary:
    """As one import, which can be undone."""
    record = Import(f"histories from {scraped.source}", date.today().isoformat())
    return store_batch(workspace, _batch(workspace.contents(), scraped), record, progress)


def _batch(contents: Contents, scraped: Scraped) -> Batch:
    servers = _servers(scraped)
    batch, notes = Batch(), [f"It warned: {warning}" for warning in scraped.warnings]
    owners = _owners(contents.databases, servers, notes)
    for server in servers:
        models = server.models()
        model = max(models, key=models.__getitem__, default="")
        hosts = contents.hosts.matches(model) if model else []
        told = contents.hosts.label(hosts[0]) if len(hosts) == 1 else ""
        if server.name not in owners:
            if not told:
                notes.append(_unknown(server.name, model))
                continue
            new = Database(server.name, told, server.engine(), region=server.region())
            batch.databases.append(new)
            owners[server.name] = [new]
        resized = max((end for other, end in models.items() if other != model), default=0.0)
        for database in owners[server.name]:
            is_other = bool(told) and hosts[0] not in contents.hosts.matches(database.host)
            if is_other:
                notes.append(
                    f"“{server.name}” runs on {told}, but the library has “{database.name}” on "
                    f"{database.host}, so its CPU and memory were left out. Correct the host, "
                    "and fetch again."
                )
            elif resized:
                notes.append(f"“{server.name}” changed to {model}: CPU and memory count since.")
            elif not server.series[Metric.CPU]:
                notes.append(f"“{server.name}” has no CPU series. Run node_exporter on it.")
            since = np.inf if is_other else resized
            batch.histories += _histories(server, database.name, scraped, since)
    if batch.databases:
        added = listing([f"“{database.name}”" for database in batch.databases], 3)
        notes.append(
            f"Added {added}. Prometheus does not know what is billed: check the engine and "
            "region of each, and add its storage and standbys."
        )
    batch.problems = [Problem(scraped.source, None, note) for note in notes]
    return batch


def _unknown(name: str, model: str) -> str:
    why = f"its model “{model}” is no known host" if model else "no series tells its host"
    return (
        f"“{name}” is not in the library, and {why}. Add a database of this name with its host, "
        "in an inventory or on the Fleet page, and fetch again."
    )


def _servers(scraped: Scraped) -> list[_Server]:
    """A machine's exporters differ by port, but so do machines that are reached by tunnels."""

    def machine(series: Series) -> str:
        return re.sub(r":\d+$", "", series.labels.get("instance", ""))

    behind = Counter(map(machine, scraped.series[Metric.CPU]))
    servers: dict[str, _Server] = {}
    for key, found in scraped.series.items():
        for series in found:
            address = (
                series.labels.get("instance") if behind[machine(series)] > 1 else machine(series)
            )
            if (
                name := series.labels.get("node_name")
                or address
                or series.labels.get("service_name")
            ):
                servers.setdefault(name.casefold(), _Server(name)).series[key].append(series)
    return [servers[name] for name in sorted(servers)]


def _owners(
    databases: list[Database], servers: list[_Server], notes: list[str]
) -> dict[str, list[Database]]:
    """By server. One that fits a database no better than another does gets none."""
    claims: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for server in servers:
        for rank, names in enumerate(server.names()):
            for name in names:
                claims[name.casefold()][rank].add(server.name)
    owners: dict[str, list[Database]] = defaultdict(list)
    for database in databases:
        if ranks := claims.get(database.name.casefold()):
            best = sorted(ranks[min(ranks)])
            for name in best:
                owners[name] += [database] if len(best) == 1 else []
            if len(best) > 1:
                notes.append(
                    f"“{database.name}” could be {listing(best)}, so it got no history. Rename "
                    "it to one of these, or narrow the servers by their labels."
                )
    for name, own in owners.items():
        if len(own) > 1:
            sharing = listing([f"“{database.name}”" for database in own])
            notes.append(
                f"{sharing} share “{name}”, so each has its whole load and counts its bill. "
                "Keep one of them to plan the server once."
            )
    return owners


def _histories(server: _Server, name: str, scraped: Scraped, since: float) -> Iterator[History]:
    # The data is taken to be on the filesystem that holds the most.
    fullest = max(server.series[Metric.STORAGE_USED], key=lambda s: s.values[-1], default=None)
    mount = fullest and fullest.labels.get("mountpoint")
    for metric in Metric:
        found = server.series[metric]
        if metric in _OF_ONE_DISK:
            found = [one for one in found if one.labels.get("mountpoint") == mount]
        if not found:
            continue
        times, places = np.unique(np.concatenate([s.times for s in found]), return_inverse=True)
        values = np.zeros(times.size)
        # Several services' sessions add up. Other series of one server repeat each other.
        combine = np.add if metric is Metric.CONNECTIONS else np.maximum
        combine.at(values, places, np.concatenate([one.values for one in found]))
        kept = times > (since if metric in _OF_ONE_HOST else 0)
        if kept.any():
            is_maximum = metric in scraped.maxima
            yield History(name, metric, times[kept], values[kept], is_maximum, scraped.source)
