"""Finding an AWS account's databases and their histories. boto3 is loaded only when that happens.

`find_databases` is free. `read_found` is charged for, so `charge_notice` is shown between them.
"""

from collections.abc import Iterable
from datetime import date

from hostplan.cloud.search import DOLLARS_A_METRIC, MOST_DAYS, Found, Search
from hostplan.errors import HostplanError, Progress, silent
from hostplan.library.imports import Import
from hostplan.operations.refreshing import Fetched
from hostplan.phrases import count, listing
from hostplan.reading.results import Batch
from hostplan_models.records.databases import Database


def find_databases(
    search: Search, stored: Iterable[Database] = (), progress: Progress = silent
) -> Found:
    """None takes the place of a `stored` database that has its name in another region."""
    from hostplan.cloud.discovery import find_instances

    found = find_instances(search, progress)
    known = {database.name.casefold(): database for database in stored}
    names = {one.database.name: _name(one.database, known) for one in found.instances}
    instances = []
    for instance in found.instances:
        database, name = instance.database, names[instance.database.name]
        # EC2 does not say which engine runs, so the user's word on that is kept.
        stated = database if database.engine else known.get(name.casefold(), database)
        database = database._replace(
            name=name,
            primary=names.get(database.primary, database.primary),
            engine=stated.engine,
            edition=stated.edition,
        )
        instances.append(instance._replace(database=database))
    return found._replace(instances=instances)


def _name(database: Database, known: dict[str, Database]) -> str:
    plain = database.name.removesuffix(f" ({database.region})")
    full, namesake = f"{plain} ({database.region})", known.get(plain.casefold())
    if namesake and namesake.region == database.region:
        return plain
    return full if full.casefold() in known or (namesake and namesake.region) else database.name


def most_charge(found: Found, days: int) -> float:
    """In US dollars."""
    return found.metrics * DOLLARS_A_METRIC if days else 0.0


def charge_notice(found: Found, days: int) -> str:
    said = f"Found {count(len(found.instances), 'database')} in {_regions(found)}."
    if not days:
        return f"{said} No history is read, so CloudWatch charges nothing."
    charge = most_charge(found, days)
    amount = "less than $0.01" if charge < 0.01 else f"about ${charge:,.2f}"
    return (
        f"{said} Reading {count(days, 'day')} of history takes {count(found.metrics, 'metric')}, "
        f"for which CloudWatch will charge {amount}, at its list price."
    )


def read_found(found: Found, days: int, progress: Progress = silent) -> Fetched:
    """What `store_fetched` stores as one import. With no days, CloudWatch is not asked."""
    from hostplan.cloud.histories import read_histories

    if not 0 <= days <= MOST_DAYS:
        raise HostplanError(f"Discover reads up to {MOST_DAYS} days of history, not {days}.")
    histories, problems = read_histories(found, days, progress) if days else ([], [])
    batch = Batch(
        databases=[instance.database for instance in found.instances],
        histories=histories,
        problems=[*found.problems, *problems],
    )
    return Fetched(batch, Import(f"AWS databases in {_regions(found)}", date.today().isoformat()))


def _regions(found: Found) -> str:
    return listing(sorted({instance.database.region for instance in found.instances}), 3)
