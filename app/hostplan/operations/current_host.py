"""The choices that a demand has, and describing the server that runs today."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from hostplan.errors import HostplanError, Progress
from hostplan.operations.contents import Contents, Study
from hostplan.operations.planning import advise
from hostplan.reading.documents import Document, find_documents
from hostplan_models.history import LoadHistory
from hostplan_models.records import ANY_TERM, OWNED, Demand, Host, telling_names, tuning_text
from hostplan_models.records.databases import Database
from hostplan_models.records.hosts import HOST_SERVICES
from hostplan_models.records.offers import AURORA, IO_OPTIMIZED


def demand_choices(contents: Contents, study: Study | None) -> dict[str, list[str]]:
    """By the name of the demand's field."""
    setups = contents.model(study).setups if study else ()
    settings = telling_names(setup.tuning for setup in setups)
    choices = {
        **contents.prices.choices,
        "term": (contents.prices.choices["term"] - {OWNED}) | {ANY_TERM},
        "service": {*HOST_SERVICES, AURORA},
        "arch": set(contents.hosts.architectures),
        "workload": {s.workload for s in contents.studies},
        "unit": {s.unit for s in contents.studies if study and s.workload == study.workload},
        "engine": {setup.engine for setup in setups},
        "engine_version": {setup.engine_version for setup in setups},
        "tuning": {tuning_text(setup.tuning, settings) for setup in setups},
    }
    return {name: sorted(values - {""}) for name, values in choices.items()}


_ENGINES = ("mysql", "postgresql", "mariadb")
_RDS_ENGINES = (*_ENGINES, "aurora-mysql", "aurora-postgresql")


class HostChoices(NamedTuple):
    """What else can be said of a host. A choice that does not matter is empty."""

    host: Host | None
    engines: list[str]
    regions: list[str]
    usual_region: str = ""


class SortedInput(NamedTuple):
    histories: list[Document]
    paths: list[Path]
    pasted: list[Document]


def sort_out(
    paths: Sequence[Path], pasted: Sequence[Document], databases: Sequence[Database] = ()
) -> SortedInput:
    """Set the histories of one host apart from what is to be imported, as a fleet's are."""
    from hostplan.importing.load import is_history
    from hostplan.importing.load.fleet import is_inventory, names_any

    files = {path: find_documents([path])[0] if path.is_file() else [] for path in paths}
    given = [*(document for documents in files.values() for document in documents), *pasted]
    names = [database.name for database in databases]
    histories = [one for one in given if is_history(one) and not (names and names_any(one, names))]
    if histories and any(map(is_inventory, given)):
        histories = []
    apart = set(map(id, histories))
    return SortedInput(
        histories,
        [path for path, documents in files.items() if apart.isdisjoint(map(id, documents))],
        [document for document in pasted if id(document) not in apart],
    )


@lru_cache(1)
def host_names(contents: Contents) -> list[str]:
    """The catalog's and the library's hosts, by family and then by size."""
    known = contents.hosts
    hosts = list(known)
    hosts.sort(key=lambda host: (host.key[0], host.key[1].rpartition(".")[0], host.vcpus or 0))
    return list(map(known.label, hosts))


def host_choices(contents: Contents, label: str) -> HostChoices:
    if len(meant := contents.hosts.matches(label)) != 1:
        return HostChoices(None, [], [])
    host = meant[0]
    own, catalog = contents.prices.sales_of(host)
    priced = sorted({offer.engine for offer in (*own, *catalog)} - {""})
    engines = priced or list(_RDS_ENGINES if host.is_managed else _ENGINES)
    regions = sorted(
        {*(offer.region for offer in own), *contents.prices.regions.get(host.key[0], ())} - {""}
    )
    if host.provider == "aws":
        from hostplan.cloud.regions import region_codes

        regions = list(dict.fromkeys((*regions, *region_codes())))
    if len(regions) < 2:
        return HostChoices(host, engines, [])
    # The user's own prices for the host say best where it runs.
    own_regions = {offer.region for offer in own} - {""}
    usual = min(own_regions) if len(own_regions) == 1 else contents.prices.usual_region(host.key[0])
    return HostChoices(host, engines, regions, usual)


def plan_choices(
    contents: Contents, study: Study | None, demand: Demand | None = None
) -> dict[str, list[str]]:
    """A demand's choices, with the hosts that may be the current one and what that is sold with."""
    choices, demand = demand_choices(contents, study), demand or Demand()
    engine, label = demand.software.engine.casefold(), demand.load.current_host
    sales = [
        sale
        for host in (contents.hosts.matches(label) if label else ())
        for sold in contents.prices.sales_of(host)
        for sale in sold
    ]
    engines = {*choices["engine"], *contents.prices.choices["engine"], *_RDS_ENGINES}
    choices["engine"] = sorted((engines | {sale.engine for sale in sales}) - {""})
    if engine.startswith(AURORA):
        choices["volume"], choices["edition"] = ["standard", IO_OPTIMIZED], []
    elif sales:
        choices["edition"] = sorted({s.edition for s in sales if s.engine == engine} - {""})
    return {**choices, "current_host": host_names(contents)}


def checked(contents: Contents, demand: Demand) -> Demand:
    """The demand with its region's code, unless it cannot be planned."""
    if demand.filters.region and contents.hosts.resolve(demand.load.current_host).provider == "aws":
        from hostplan.cloud.regions import find_region

        demand = demand.changed(region=find_region(demand.filters.region).code)
    advise(contents, demand)
    return demand


def fetch_cpu_history(
    instance: str, region: str, *, profile: str, days: int, progress: Progress
) -> LoadHistory:
    from hostplan.cloud.cloudwatch import cpu_history
    from hostplan.cloud.regions import find_region
    from hostplan.cloud.session import sign_in

    code = find_region(region).code
    if (session := sign_in(profile.strip())) is None:
        raise HostplanError(
            "There are no AWS credentials on this computer. Set them up with “aws configure”, or "
            "download the CPUUtilization graph as CSV from the CloudWatch console and use that."
        )
    return cpu_history(session, code, instance, days, progress)
