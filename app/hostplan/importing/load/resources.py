"""What a series measures other than CPU, in which unit, and how the parts of a resource add up.

Names and units follow the CloudWatch metrics of the Amazon RDS, Aurora and EC2 user guides, and the
help texts of node_exporter, mysqld_exporter and postgres_exporter.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from hostplan.importing.load.cpu import INSTANCE_KEY, Meaning, meaning_of
from hostplan.importing.load.percent import distinct
from hostplan.importing.load.series import Samples, Series
from hostplan.phrases import listing
from hostplan.reading.results import Unreadable
from hostplan.reading.spellings import squash
from hostplan_models.records.databases import History, Metric

# Each part's names: first those whose source fixes the unit, and then those that people type.
_PARTS = {
    (Metric.IOPS, "read"): ("ReadIOPS EBSReadOps node_disk_reads_completed_total", "reads/s"),
    (Metric.IOPS, "write"): ("WriteIOPS EBSWriteOps node_disk_writes_completed_total", "writes/s"),
    (Metric.IOPS, ""): ("TotalIOPS", "iops disk-iops"),
    (Metric.DISK_THROUGHPUT, "read"): (
        "ReadThroughput EBSReadBytes node_disk_read_bytes_total",
        "disk-read read",
    ),
    (Metric.DISK_THROUGHPUT, "write"): (
        "WriteThroughput EBSWriteBytes node_disk_written_bytes_total",
        "disk-write write",
    ),
    (Metric.DISK_THROUGHPUT, ""): ("", "disk-throughput disk-io"),
    (Metric.NETWORK, "in"): (
        "NetworkReceiveThroughput NetworkIn node_network_receive_bytes_total",
        "network-receive net-in",
    ),
    (Metric.NETWORK, "out"): (
        "NetworkTransmitThroughput NetworkOut node_network_transmit_bytes_total",
        "network-transmit net-out",
    ),
    (Metric.NETWORK, ""): ("", "network"),
    (Metric.CONNECTIONS, ""): (
        "DatabaseConnections mysql_global_status_threads_connected pg_stat_database_numbackends "
        "pg_stat_activity_count",
        "connections conns db-connections threads-connected",
    ),
    (Metric.FREE_MEMORY, ""): (
        "FreeableMemory node_memory_MemAvailable_bytes",
        "free-memory memory-free available-memory memory-available",
    ),
    (Metric.STORAGE_USED, ""): (
        "VolumeBytesUsed pg_database_size_bytes",
        "storage-used used-storage disk-used data-size",
    ),
    (Metric.STORAGE_FREE, ""): (
        "FreeStorageSpace node_filesystem_avail_bytes",
        "free-storage storage-free disk-free",
    ),
}
_NAMES = {
    squash(name): (*part, is_fixed)
    for part, spellings in _PARTS.items()
    for is_fixed, names in zip((True, False), spellings, strict=True)
    for name in names.split()
}
_PER_PERIOD = re.compile(r"ebs.*|network(in|out)")
_BYTES = {"byte": 1.0, "bytes": 1.0, "b": 1.0, "bit": 1 / 8, "bits": 1 / 8}
for _power, _prefix in enumerate("kmgt", 1):
    _BYTES |= {f"{_prefix}b": 1e3**_power, f"{_prefix}ib": 1024.0**_power}
    _BYTES |= dict.fromkeys((f"{_prefix}bit", f"{_prefix}bps"), 1e3**_power / 8)
_UNIT = re.compile(rf"(.+?)({'|'.join(_BYTES)}|count)(?:per)?(?:s|sec|second)?")
_BYTES_IN_UNIT = {Metric.DISK_THROUGHPUT: 2**20, Metric.NETWORK: 1e9 / 8}
_COUNTED = (Metric.IOPS, Metric.CONNECTIONS)
_FREE = (Metric.FREE_MEMORY, Metric.STORAGE_FREE)
_STATISTIC = re.compile(
    r"(?<![^\W_])(average|avg|mean|max|maximum|peak|min|minimum|sum)(?![^\W_])", re.I
)
_NOISE = re.compile(r"\bAWS/\w+|\b[a-z]{2}-[a-z]+-\d\b|\b\w+(?:Identifier|Id):|^aws_rds_", re.I)
_RATE = re.compile(r"i?rate\((\w+)\[\w+\]\)")
_SHARES = {"device", "datname", "datid", "state", "usename", "application_name", "backend_type"}
_SHARES |= {"wait_event", "wait_event_type"}
"""Labels that divide a resource into shares, which add up."""
_ASIDE = {"mountpoint", "fstype", "unit"}
_COUNTED_TWICE = re.compile(r"lo|(dm-|md|loop|veth|docker|br-|bond).*")


class Measure(NamedTuple):
    series: Series
    metric: Metric
    side: str
    scale: float
    statistic: str
    """`max`, `min`, `sum`, or empty for a mean or a sample."""
    name: str


def measure_of(series: Series) -> Measure | None:
    """Only if every word is understood. The series no longer holds its host's name."""
    labels = {key.casefold(): value for key, value in series.labels}
    said = [v for k, v in labels.items() if k not in _SHARES | _ASIDE and not _is_instance(k)]
    heading = "" if series.metric.casefold() == "value" else series.metric
    text = _NOISE.sub(" ", " ".join((*said, heading)).strip())
    if "max_connections" in text:
        # It is the server's limit, and no load.
        return None
    stated = {word.casefold()[:3] for word in _STATISTIC.findall(f"{text} {labels.get('id', '')}")}
    statistic = "max" if "pea" in stated else min(stated & {"max", "min", "sum"}, default="")
    text, is_rate = _RATE.subn(r"\1", _STATISTIC.sub(" ", text))
    name, unit = squash(text), squash(series.unit or labels.get("unit", ""))
    if "%" in text + series.unit or re.search(r"\b[kMG]b/s", text):
        return None
    whole = _UNIT.fullmatch(name + unit) if unit or name not in _NAMES else None
    name, unit = (whole[1], whole[2]) if whole and whole[1] in _NAMES else (name, unit)
    if name not in _NAMES:
        return None
    metric, side, is_fixed = _NAMES[name]
    if metric in _COUNTED:
        scale = 1.0 if unit in ("", "count", "none") else 0.0
    else:
        scale = _BYTES.get(unit or "b" * is_fixed, 0) / _BYTES_IN_UNIT.get(metric, 2**30)
    if unit not in ("", "count", "bytes") or is_rate:
        name = ""
    return Measure(series, metric, side, scale, statistic, name) if scale else None


def _is_instance(key: str) -> bool:
    return bool(key and INSTANCE_KEY.fullmatch(key))


def rates(counter: Samples) -> Samples:
    """Per second. A counter that falls was restarted, so that step tells nothing."""
    steps = np.diff(counter.values) / np.diff(counter.times)
    return Samples(counter.times[1:][steps >= 0], steps[steps >= 0], counter.notes)


def added(parts: Sequence[Samples]) -> Samples:
    """Point by point, at the times that all have: a gap in one part is not a zero."""
    times = reduce(np.intersect1d, (part.times for part in parts))
    if times.size < max(2, min(part.times.size for part in parts) / 2):
        raise Unreadable("Its parts have too few times in common to add. Export them together.")
    values = np.sum([part.values[np.isin(part.times, times)] for part in parts], axis=0)
    return Samples(times, values, parts[0].notes)


def _samples(measure: Measure) -> Samples:
    samples, name = distinct(measure.series.read()), measure.series.name
    if not (np.isfinite(samples.values).all() and samples.values.min() >= 0):
        raise Unreadable(f"“{name}” has a negative or infinite value. Correct it.")
    if is_sum := bool(_PER_PERIOD.fullmatch(measure.name)):
        samples = samples._replace(values=samples.values / np.median(np.diff(samples.times)))
    if is_sum != (measure.statistic == "sum"):
        wanted = "Sum" if is_sum else "Average or Maximum"
        raise Unreadable(f"“{name}” gives no load as it is. Export its {wanted}, and label it so.")
    if measure.name.endswith("total"):
        if np.mean(np.diff(samples.values) < 0) > 0.1:
            raise Unreadable(f"“{name}” is named as a counter, but falls. Name it rate(…[5m]).")
        samples = rates(samples)
    return samples._replace(values=samples.values * measure.scale)


def _side(measures: Sequence[Measure]) -> Samples:
    """One part of a resource, summed over its disks or its server's databases."""
    shares = {tuple(p for p in m.series.labels if p[0] in _SHARES) for m in measures}
    if len(shares) < len(measures) or (len(shares) > 1 and measures[0].metric in _FREE):
        names = listing([f"“{measure.series.name}”" for measure in measures], 3)
        raise Unreadable(f"{names} measure the same thing. Keep one, or label their statistics.")
    parts = list(map(_samples, measures))
    if len(parts) == 1:
        return parts[0]
    # A disk or a database that came later had no load before.
    times, at = np.unique(np.concatenate([part.times for part in parts]), return_inverse=True)
    sums = np.bincount(at, np.concatenate([part.values for part in parts]))
    return Samples(times, sums.astype(float))


def resource_histories(
    database: str, measures: Iterable[Measure], source: str = ""
) -> tuple[list[History], list[str]]:
    """One host's histories, and why any series gave none."""
    groups: dict[tuple[Metric, bool], dict[str, list[Measure]]] = defaultdict(dict)
    measures = list(measures)
    lowest = {one.metric for one in measures if one.statistic == "min" and one.metric in _FREE}
    useless = []
    for one in measures:
        if _COUNTED_TWICE.fullmatch(dict(one.series.labels).get("device", "")):
            continue
        if one.statistic == ("max" if one.metric in _FREE else "min"):
            useless.append(one)
        elif one.metric not in lowest or one.statistic == "min":
            groups[one.metric, one.statistic == "max"].setdefault(one.side, []).append(one)
    histories: list[History] = []
    notes = [
        f"“{one.series.name}” is left out: it shows each period at its least loaded."
        for one in useless
        if not {(one.metric, False), (one.metric, True)} & groups.keys()
    ]
    for (metric, is_max), sides in groups.items():
        try:
            parts = {side: _side(group) for side, group in sides.items()}
            found = (
                {Metric.READ_IOPS: parts["read"]}
                if metric is Metric.IOPS and "read" in parts
                else {}
            )
            if whole := _whole(metric, parts):
                found[metric] = whole
            else:
                name = next(iter(sides.values()))[0].series.name
                notes.append(f"“{name}” is only a part of the load. Export reads and writes both.")
            histories += [
                History(database, key, one.times, one.values, is_max, source)
                for key, one in found.items()
                if one.times.size > 1
            ]
        except Unreadable as error:
            notes.append(f"Line {error.line}: {error}" if error.line else str(error))
    return histories, notes


def _whole(metric: Metric, parts: dict[str, Samples]) -> Samples | None:
    if "" in parts:
        return parts[""]
    if metric is Metric.NETWORK:
        times, values, _ = zip(*parts.values(), strict=True)
        return Samples(np.concatenate(times), np.concatenate(values)).in_order()
    return added(list(parts.values())) if len(parts) == 2 else None


def resources_beside(cpu: Meaning, found: Sequence[Series]) -> tuple[list[History], list[str]]:
    """The other resources of the host whose CPU was chosen."""
    own = {_without_port(name) for name in cpu.instance}
    hosts = {meaning.instance for meaning in map(meaning_of, found) if meaning.sense}
    names = re.compile("|".join(rf"(?<!\S){re.escape(name)}(?!\S)" for name in own) or "$^")
    measures = []
    for series in found:
        named = {
            _without_port(value)
            for key, value in series.labels
            if _is_instance(key) and key != "job" and (key != "id" or len(hosts) > 2)
        }
        measure = measure_of(series._replace(metric=names.sub(" ", series.metric)))
        if measure and named <= own:
            measures.append(measure._replace(series=series))
    return resource_histories("", measures)


def _without_port(name: str) -> str:
    return re.sub(r":\d+$", "", name)
