"""What YCSB and go-ycsb share: properties, bindings, and results per kind of operation."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from hostplan.reading.logtext import RunText
from hostplan.reading.quality import RATE_LIMITED
from hostplan.reading.results import Reading

READ_MODIFY_WRITE = "read-modify-write"

_DETAILS = {
    "recordcount": "records",
    "fieldcount": "fields",
    "fieldlength": "field length",
    "requestdistribution": "distribution",
    "maxscanlength": "scan length",
    "batchsize": "batch",
    "batch.size": "batch",
}
PROPERTY_NAMES = "|".join(map(re.escape, (*_DETAILS, "threadcount", "target")))
_PROPERTY = re.compile(rf"-p\s+[\"']?({PROPERTY_NAMES})=[\"']?(\w{{1,18}})")
_OPTION = re.compile(r"-(threads|target)[ =]+(\d{1,9})")
THREADS = re.compile(r"(?:-threads[ =]+|threadcount=)(\d{1,9})")
_WORKLOAD_FILE = re.compile(r"-p\s+(?:[\w.:~/\\-]{0,300}[/\\])?(workload[\w.-]{0,60})(?![^\s])")
_CORE_WORKLOAD = re.compile(r"workload[a-f]")
_ENGINES = {
    "mongo": "mongodb",
    "mariadb": "mariadb",
    "mysql": "mysql",
    "postgre": "postgresql",
    "pg": "postgresql",
    "sqlserver": "sql-server",
    "scylla": "scylladb",
    "googlebigtable": "bigtable",
    "cloudspanner": "spanner",
    **{
        name: name
        for name in re.findall(
            r"\w+",
            "aerospike arangodb badger boltdb cassandra couchbase dynamodb elasticsearch etcd "
            "foundationdb hbase memcached oracle orientdb pebble redis riak rocksdb spanner "
            "sqlite tarantool tikv voltdb",
        )
    },
}
_USUAL_PERCENTS = (
    (0, (5, 25, 75, 95, *range(0, 101, 10))),
    (9, range(5, 100, 5)),
    (18, range(1, 100)),
    (25, [half / 2 for half in range(1, 200, 2)]),
)
"""The proportions that people choose, after how much evidence (in χ²) it takes to believe one."""


class Operation(NamedTuple):
    succeeded: float = 0.0
    failed: float = 0.0
    avg_ms: float | None = None
    p95_ms: float | None = None
    p99_ms: float | None = None


def command_properties(run: RunText) -> dict[str, str]:
    """The properties that bear on the workload, from the run's command line."""
    found = [*run.in_command(_PROPERTY), *run.in_command(_OPTION)]
    files = sorted((file[1] for file in run.in_command(_WORKLOAD_FILE)), key=len)
    properties = {each[1].replace("threads", "threadcount"): each[2] for each in found}
    return properties | {"file": files[-1]} if files else properties


def engine_of(binding: str) -> str:
    return next((engine for start, engine in _ENGINES.items() if binding.startswith(start)), "")


def stated_threads(properties: Mapping[str, str]) -> int | None:
    threads = properties.get("threadcount", "")
    return int(threads) if threads.isdecimal() else None


def rate_flags(properties: Mapping[str, str]) -> list[str]:
    return [RATE_LIMITED] if properties.get("target", "").strip("0") else []


def error_share(operations: Mapping[str, Operation]) -> float:
    single = [each for name, each in operations.items() if name != READ_MODIFY_WRITE]
    failed = sum(each.failed for each in single)
    return failed / (failed + sum(each.succeeded for each in single)) if failed else 0.0


def with_latencies(reading: Reading, operations: Mapping[str, Operation]) -> Reading:
    """Percentiles do not combine, so each is the slowest operation's, which bounds the whole."""
    done = {name: each for name, each in operations.items() if each.succeeded or not each.failed}
    # A read-modify-write is timed as a whole, and again as a read and an update.
    pairs = done.get(READ_MODIFY_WRITE, Operation()).succeeded
    single = [each for name, each in done.items() if name != READ_MODIFY_WRITE and each.succeeded]
    count = sum(each.succeeded for each in single) - pairs
    timed = count > 0 and all(each.avg_ms for each in single)
    total_ms = sum(each.succeeded * (each.avg_ms or 0) for each in single)
    return reading._replace(
        avg_ms=total_ms / count if timed else None,
        p95_ms=max((each.p95_ms for each in done.values() if each.p95_ms), default=None),
        p99_ms=max((each.p99_ms for each in done.values() if each.p99_ms), default=None),
    )


def workload_details(
    operations: Mapping[str, Operation], properties: Mapping[str, str], phase: str
) -> tuple[str, ...]:
    """`phase` is `load`, `run`, or empty where the log does not say."""
    mix = _mix(operations)
    stated = dict(properties)
    if list(mix) in (["insert"], ["batch-insert"]) and phase != "run":
        parts = ["load"]
        inserted = operations.get("insert", Operation()).succeeded
        # A count that is not round is where a time limit stopped the load, and differs each time.
        if inserted and not inserted % 100:
            stated.setdefault("recordcount", f"{inserted:.0f}")
    elif not mix and phase == "load":
        parts = ["load"]
    else:
        # Without counts, the kinds of operation are all that the output tells of the mix.
        parts = [f"{name} {percent:g}%" for name, percent in mix.items()] or sorted(operations)
    parts += [f"{label} {stated[name]}" for name, label in _DETAILS.items() if name in stated]
    file = stated.get("file", "")
    is_told = _CORE_WORKLOAD.fullmatch(file) and (mix or phase == "load")
    return (*parts, file) if file and not is_told else tuple(parts)


def _mix(operations: Mapping[str, Operation]) -> dict[str, float]:
    counts = {name: each.succeeded + each.failed for name, each in operations.items()}
    for name in ("read", "update"):
        counts[name] = max(counts.get(name, 0) - counts.get(READ_MODIFY_WRITE, 0), 0)
    total = sum(counts.values())
    percents = {name: _intended_percent(count, total) for name, count in counts.items() if count}
    return {name: percent for name, percent in sorted(percents.items()) if percent}


def _intended_percent(count: float, total: float) -> float:
    """Operations are drawn at random, so this is the roundest share that explains the count."""
    seen = 100 * count / total
    spread = math.sqrt(seen * (100 - seen) / total) + 0.03
    _, percent = min(
        (((seen - percent) / spread) ** 2 + doubt, percent)
        for doubt, percents in _USUAL_PERCENTS
        for percent in [min(percents, key=lambda usual: abs(usual - seen))]
    )
    return percent
