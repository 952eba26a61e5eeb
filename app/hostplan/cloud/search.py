"""What Discover looks for, what it finds, and which metrics it asks for. It needs no boto3."""

from collections.abc import Sequence
from typing import NamedTuple

from hostplan.reading.results import Problem
from hostplan_models.records.databases import Database
from hostplan_models.records.offers import AURORA

PERIOD_S = 300
USUAL_DAYS = 14
MOST_DAYS = 62
"""CloudWatch keeps five-minute points for 63 days."""
DOLLARS_A_METRIC = 0.01 / 1000
"""GetMetricData's list price, from Amazon CloudWatch's pricing page."""

_RDS_LOADS = (
    *("CPUUtilization", "DatabaseConnections", "ReadIOPS", "WriteIOPS"),
    *("ReadThroughput", "WriteThroughput", "NetworkReceiveThroughput", "NetworkTransmitThroughput"),
)
_EC2_TOTALS = (
    *("EBSReadOps", "EBSWriteOps", "EBSReadBytes", "EBSWriteBytes"),
    *("NetworkIn", "NetworkOut"),
)
# Maxima keep a short peak, and averages give the mean.
_BOTH = ("Maximum", "Average")


class Search(NamedTuple):
    """As the user typed it. A text of `regions` or `instances` may list several."""

    profile: str = ""
    regions: Sequence[str] = ()
    instances: Sequence[str] = ()
    """EC2 ids."""
    tags: Sequence[str] = ()
    """Each is `KEY=VALUE` or `KEY`. An EC2 instance needs only one of them."""


class Query(NamedTuple):
    namespace: str
    dimension: str
    identifier: str
    metric: str
    statistic: str


class Instance(NamedTuple):
    database: Database
    queries: Sequence[Query]


class Found(NamedTuple):
    profile: str
    instances: Sequence[Instance]
    problems: Sequence[Problem]

    @property
    def metrics(self) -> int:
        """Each statistic is counted, so this is the most that AWS bills."""
        return sum(len(instance.queries) for instance in self.instances)


def rds_queries(database: Database, identifier: str, cluster: str) -> list[Query]:
    wanted = [(metric, statistic) for metric in _RDS_LOADS for statistic in _BOTH]
    wanted.append(("FreeableMemory", "Minimum"))
    queries = [Query("AWS/RDS", "DBInstanceIdentifier", identifier, *one) for one in wanted]
    if not database.engine.startswith(AURORA):
        queries.append(queries[-1]._replace(metric="FreeStorageSpace"))
    elif cluster and not database.primary:
        queries.append(
            Query("AWS/RDS", "DBClusterIdentifier", cluster, "VolumeBytesUsed", "Average")
        )
    return queries


def ec2_queries(identifier: str) -> list[Query]:
    """EC2 counts bytes and operations by the period, so only their `Sum` gives a rate."""
    wanted = [("CPUUtilization", statistic) for statistic in _BOTH]
    wanted += [(metric, "Sum") for metric in _EC2_TOTALS]
    return [Query("AWS/EC2", "InstanceId", identifier, *one) for one in wanted]
