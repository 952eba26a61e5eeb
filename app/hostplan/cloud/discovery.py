"""The RDS, Aurora and EC2 instances of an AWS account. Only Describe calls are made."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import boto3

from hostplan.cloud.cloudwatch import EC2_ID
from hostplan.cloud.regions import find_region
from hostplan.cloud.search import Found, Instance, Search, ec2_queries, rds_queries
from hostplan.cloud.session import AwsError, BadCredentials, pages, sign_in
from hostplan.errors import HostplanError, Progress
from hostplan.importing.inventory.rds import Reply, databases_of
from hostplan.phrases import listing
from hostplan.reading.results import Problem
from hostplan_models.records.databases import Database

_MOST_FILTER_VALUES = 200
_RUNNING = {"Name": "instance-state-name", "Values": ["running"]}


def signed_in(profile: str) -> boto3.Session:
    if (session := sign_in(profile.strip())) is None:
        raise BadCredentials(
            "There are no AWS credentials on this computer. Set them up with “aws configure”, or "
            "import the JSON of “aws rds describe-db-instances” from a computer that has them."
        )
    return session


def find_instances(search: Search, progress: Progress) -> Found:
    """What cannot be listed is a problem, unless nothing at all is found."""
    ids = _words(search.instances)
    filters = _ec2_filters(ids, search.tags)
    account = _Account(signed_in(search.profile), progress)
    regions = account.regions(_words(search.regions))
    members: list[Reply] = []
    clusters: list[Reply] = []
    machines: list[Instance] = []
    for number, region in enumerate(regions):
        account.share = number / len(regions)
        own, their_clusters = account.rds(region)
        members += own
        clusters += their_clusters
        machines += account.ec2(region, filters)
    instances, problems = _rds_instances(members, clusters) + machines, account.problems
    if missing := sorted(set(ids) - {machine.queries[0].identifier for machine in machines}):
        message = f"{listing(missing)} was not found running. Check the id and the regions."
        problems.append(Problem("EC2", None, message))
    elif filters and not machines:
        message = "No running instance was found with these tags. Check them, and their case."
        problems.append(Problem("EC2", None, message))
    if not instances:
        why = " ".join(dict.fromkeys(problem.message for problem in problems))
        remedy = why or "Check the regions, and the profile's account."
        raise AwsError(f"No database was found in {listing(regions)}. {remedy}")
    return Found(search.profile, instances, problems)


def _words(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[^\s,]+", " ".join(texts).lower())))


def _id_filters(name: str, ids: Sequence[str]) -> list[Reply]:
    """Unlike a list of ids, a filter does not fail on an id of another region."""
    starts = range(0, len(ids), _MOST_FILTER_VALUES)
    return [{"Name": name, "Values": ids[at : at + _MOST_FILTER_VALUES]} for at in starts]


def _ec2_filters(ids: Sequence[str], tags: Iterable[str]) -> list[Reply]:
    if wrong := [one for one in ids if not EC2_ID.fullmatch(one)]:
        raise HostplanError(
            f"“{wrong[0]}” is not an EC2 instance's id, such as i-0123456789abcdef0. "
            "RDS instances are found without being named."
        )
    filters = _id_filters("instance-id", ids)
    for tag in filter(str.strip, tags):
        key, has_value, value = map(str.strip, tag.partition("="))
        if not key:
            raise HostplanError(f"“{tag}” names no tag. Write one such as Role=database.")
        name, wanted = (f"tag:{key}", value) if has_value else ("tag-key", key)
        filters.append({"Name": name, "Values": [wanted]})
    return filters


class _Account:
    def __init__(self, session: boto3.Session, progress: Progress) -> None:
        self._session, self._progress = session, progress
        self.share = 0.0
        self.problems: list[Problem] = []

    def regions(self, typed: Sequence[str]) -> list[str]:
        usual = self._session.region_name
        if "all" in typed:
            enabled = self._list("ec2", usual or "us-east-1", "describe_regions", "Regions")
            return sorted(region["RegionName"] for region in enabled)
        if not (typed or usual):
            raise HostplanError("The profile has no region. Give one, such as eu-west-1, or all.")
        return [find_region(code).code for code in typed or [usual]]

    def rds(self, region: str) -> tuple[list[Reply], list[Reply]]:
        """The instances and their clusters."""
        listed: list[Reply] = []
        with self._tolerating(region):
            listed = self._list("rds", region, "describe_db_instances", "DBInstances")
        for one in listed:
            if one.get("DBInstanceStatus") == "stopped":
                message = f"“{one['DBInstanceIdentifier']}” is stopped, and is priced as if it ran."
                self.problems.append(Problem(region, None, message))
        alone = [one for one in listed if not one.get("DBClusterIdentifier")]
        if len(alone) < len(listed):
            with self._tolerating(region, "Clusters are left out, as their writers are not known."):
                return listed, self._list("rds", region, "describe_db_clusters", "DBClusters")
        return alone, []

    def ec2(self, region: str, filters: Sequence[Reply]) -> list[Instance]:
        machines: dict[str, Reply] = {}
        with self._tolerating(region):
            for rule in filters:
                for group in self._list(
                    "ec2", region, "describe_instances", "Reservations", Filters=[rule, _RUNNING]
                ):
                    machines |= {one["InstanceId"]: one for one in group["Instances"]}
        volumes: dict[str, Reply] = {}
        with self._tolerating(region, "The disks of EC2 instances are not known."):
            for rule in _id_filters("attachment.instance-id", list(machines)):
                listed = self._list("ec2", region, "describe_volumes", "Volumes", Filters=[rule])
                volumes |= {volume["VolumeId"]: volume for volume in listed}
        return [_ec2_instance(machine, volumes, region) for machine in machines.values()]

    def _list(self, service: str, region: str, call: str, key: str, **request: Any) -> list[Reply]:
        def report() -> None:
            self._progress(f"Looking in {region}", self.share or None)

        replies = pages(self._session, service, region, call, report, **request)
        return [item for page in replies for item in page.get(key, ())]

    @contextmanager
    def _tolerating(self, region: str, consequence: str = "") -> Iterator[None]:
        try:
            yield
        except AwsError as error:
            self.problems.append(Problem(region, None, f"{consequence} {error}".strip()))


def _rds_instances(members: Sequence[Reply], clusters: Sequence[Reply]) -> list[Instance]:
    cluster_of = {
        (one["DBInstanceArn"].split(":")[3], one["DBInstanceIdentifier"]): cluster
        for one in members
        if (cluster := one.get("DBClusterIdentifier"))
    }
    instances = []
    for database in databases_of(members, clusters):
        # An identifier holds no space, and the name may add a region to it.
        identifier = database.name.split()[0]
        cluster = cluster_of.get((database.region, identifier), "")
        instances.append(Instance(database, rds_queries(database, identifier, cluster)))
    return instances


def _ec2_instance(machine: Reply, volumes: dict[str, Reply], region: str) -> Instance:
    identifier = machine["InstanceId"]
    title = next((tag["Value"] for tag in machine.get("Tags", ()) if tag["Key"] == "Name"), "")
    # Several instances may have one Name tag.
    name = f"{title.strip()} ({identifier})" if title.strip() else identifier
    database = Database(name, machine["InstanceType"], region=region)
    attached = {
        device["DeviceName"]: volume
        for device in machine.get("BlockDeviceMappings", ())
        if (volume := volumes.get(device.get("Ebs", {}).get("VolumeId")))
    }
    data = [one for device, one in attached.items() if device != machine.get("RootDeviceName")]
    if disks := data or list(attached.values()):
        kind = max(disks, key=lambda disk: disk["Size"])["VolumeType"]
        database = database._replace(storage_gib=float(sum(d["Size"] for d in disks)), volume=kind)
        # What gp2 states is a baseline that is not billed, and each gp3 has its own free share.
        if kind in ("io1", "io2") or (kind == "gp3" and len(disks) == 1):
            iops, mibs = (
                float(sum(d.get(key, 0) for d in disks if d["VolumeType"] == kind)) or None
                for key in ("Iops", "Throughput")
            )
            database = database._replace(
                provisioned_iops=iops, provisioned_mibs=mibs if kind == "gp3" else None
            )
    return Instance(database, ec2_queries(identifier))
