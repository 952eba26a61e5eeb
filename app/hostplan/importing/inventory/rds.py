"""The replies of RDS's DescribeDBInstances and DescribeDBClusters."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hostplan.reading.documents import Document
from hostplan.reading.results import WRONG_SHAPE, Parsed, Problem, Unreadable
from hostplan.reading.spellings import engine_and_version
from hostplan_models.records.databases import Database
from hostplan_models.records.offers import AURORA, IO_OPTIMIZED

Reply = Mapping[str, Any]

_EDITIONS = {"ee": "enterprise", "se": "standard", "se2": "standard two", "ex": "express"}
_EDITIONS |= {"web": "web", "ae": "advanced"}
_LICENSED = re.compile(r"(oracle|sqlserver|db2)-(\w+)(?:-cdb)?")
_OTHER_SERVICES = ("docdb", "neptune")
_USUAL_TIER = 1


def recognises(document: Document) -> bool:
    return (
        bool(re.match(r'\s*[\[{].*?"DBInstanceIdentifier"\s*:', document.head, re.S))
        and ('"DBInstanceClass"' in document.head and '"DBInstanceStatus"' in document.head)
    ) or bool(re.match(r'\s*\{\s*"DBInstances"\s*:', document.head))


def parse(document: Document) -> Parsed:
    try:
        reply = json.loads(document.text)
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise Unreadable("The JSON is damaged or cut short. Save it whole.", line) from None
    whole = reply if isinstance(reply, dict) else {"DBInstances": reply}
    if not isinstance(listed := whole.get("DBInstances"), list) or not listed:
        raise Unreadable("It lists no instances. Check the region, and save the whole reply.")
    instances, notes = [], []
    for number, instance in enumerate(listed, 1):
        try:
            _check(instance)
        except WRONG_SHAPE:
            notes.append(f"Instance {number} is not as AWS lists it. Save the reply anew.")
            continue
        name = instance["DBInstanceIdentifier"]
        if instance.get("Engine") in _OTHER_SERVICES:
            notes.append(f"“{name}” is left out: {instance['Engine']} is not planned.")
        elif instance.get("DBInstanceStatus") == "stopped":
            notes.append(f"“{name}” is stopped, and is priced as if it ran.")
        instances.append(instance)
    clusters = whole.get("DBClusters", ())
    if not clusters and any(one.get("DBClusterIdentifier") for one in instances):
        notes.append(
            "The reply does not say which member of a cluster writes, so the first in the order "
            "of promotion is taken for it. Correct that in the database's form, or use Discover."
        )
    if whole.get("Marker") or whole.get("NextToken"):
        notes.append("This is one page of the list. Save it without a limit to get the rest.")
    problems = [Problem(document.name, None, note) for note in notes]
    return Parsed(databases=databases_of(instances, clusters), problems=problems)


def databases_of(instances: Iterable[Reply], clusters: Iterable[Reply] = ()) -> list[Database]:
    """One for each instance, but that a Multi-AZ DB cluster is its writer with two standbys.

    An identifier that several regions have is followed by its region: `orders (eu-west-1)`.
    """
    listed = [one for one in instances if one.get("Engine") not in _OTHER_SERVICES]
    described = {(_region(c), c["DBClusterIdentifier"]): c for c in clusters}
    found = {(d.region, d.name): d for d in map(_database, listed)}
    repeats = Counter(name.casefold() for _, name in found)
    names = {
        (region, name): f"{name} ({region})" if repeats[name.casefold()] > 1 else name
        for region, name in found
    }
    members = defaultdict(list)
    for instance in listed:
        key = _region(instance), instance["DBInstanceIdentifier"]
        found[key] = found[key]._replace(name=names[key])
        if source := instance.get("ReadReplicaSourceDBInstanceIdentifier"):
            # A source in another region is given by its ARN.
            parts = source.split(":")
            origin = (parts[3], parts[-1]) if len(parts) > 3 else (key[0], source)
            primary = names.get(origin, origin[1] if origin[1] != key[1] else source)
            found[key] = found[key]._replace(primary=primary)
        if cluster := instance.get("DBClusterIdentifier"):
            members[key[0], cluster].append(instance)
    for (region, cluster), group in members.items():
        about = described.get((region, cluster)) or described.get(("", cluster), {})
        writer, *readers = ((region, one["DBInstanceIdentifier"]) for one in _ranked(group, about))
        if not found[writer].engine.startswith(AURORA):
            found[writer] = found[writer]._replace(standbys=len(readers))
            found = {key: one for key, one in found.items() if key not in readers}
            continue
        for key in (writer, *readers) if about.get("StorageType") == "aurora-iopt1" else ():
            found[key] = found[key]._replace(volume=IO_OPTIMIZED)
        for key in readers:
            found[key] = found[key]._replace(primary=names[writer], is_failover=key == readers[0])
    return list(found.values())


def engine_and_edition(text: str) -> tuple[str, str]:
    """RDS's name of an engine may hold its edition, as `sqlserver-se` does."""
    if (both := _LICENSED.fullmatch(text.casefold())) and both[2] in _EDITIONS:
        return engine_and_version(both[1], "")[0], _EDITIONS[both[2]]
    return engine_and_version(text, "")[0], ""


def _check(instance: Reply) -> None:
    """Raises one of `WRONG_SHAPE` unless its names are text and its figures can be."""
    databases_of([instance])
    database = _database(instance)
    "".join(value for value in database if isinstance(value, str)).encode()
    figures = database.storage_gib, database.provisioned_iops, database.provisioned_mibs
    if not (database.name and database.host and all(0 < (x or 1) < 1e9 for x in figures)):
        raise ValueError(database.name)


def _ranked(group: Sequence[Reply], cluster: Reply) -> list[Reply]:
    """The writer, and then the readers as Aurora promotes them: by tier, and then by size."""
    roles = {m["DBInstanceIdentifier"]: m for m in cluster.get("DBClusterMembers", ())}

    def rank(instance: Reply) -> tuple[bool, int, float]:
        said = {**instance, **roles.get(instance["DBInstanceIdentifier"], {})}
        size = re.search(r"\.(\d*)xlarge", said["DBInstanceClass"])
        tier = said.get("PromotionTier", _USUAL_TIER)
        return not said.get("IsClusterWriter"), tier, -int(size[1] or 1) if size else 0

    return sorted(group, key=rank)


def _region(reply: Reply) -> str:
    if arn := reply.get("DBInstanceArn") or reply.get("DBClusterArn"):
        return str(arn.split(":")[3])
    zone = re.match(r"[a-z]+(?:-[a-z]+)+-\d+", reply.get("AvailabilityZone") or "")
    return zone[0] if zone else ""


def _database(instance: Reply) -> Database:
    stated = instance.get("Engine", "")
    engine, edition = engine_and_edition("aurora-mysql" if stated == AURORA else stated)
    if edition and (licence := instance.get("LicenseModel")):
        edition += f", {licence.replace('-', ' ')}"
    name, host = instance["DBInstanceIdentifier"].strip(), instance["DBInstanceClass"].strip()
    database = Database(name, host, engine, edition, _region(instance))
    volume = instance.get("StorageType", "").lower()
    if engine.startswith(AURORA):
        # Its volume belongs to the cluster and grows by itself: AllocatedStorage is always 1.
        return database._replace(volume=IO_OPTIMIZED if volume == "aurora-iopt1" else "standard")
    storage, iops, mibs = (
        float(instance.get(key) or 0) or None
        for key in ("AllocatedStorage", "Iops", "StorageThroughput")
    )
    return database._replace(
        standbys=int(instance.get("MultiAZ") is True),
        storage_gib=storage,
        volume=volume,
        provisioned_iops=iops,
        provisioned_mibs=mibs,
    )
