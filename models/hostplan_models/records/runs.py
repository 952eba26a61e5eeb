"""Benchmark measurements, and where a record came from."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from hostplan_models.records.hosts import Host
from hostplan_models.records.resources import Resource
from hostplan_models.records.workloads import Workload


class Source(NamedTuple):
    file: str = ""
    line: int | None = None
    excerpt: str = ""
    """The lines behind the record, kept because a paste or an archive cannot be reopened."""

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


UNITS = ("tps", "qps", "ops", "new-orders", "iops", "mib", "events", "rows")
"""What a throughput counts. It is always per second."""

UNNAMED_WORKLOAD = "unnamed"
RELATIVE = "current-hosts"
"""The unit of a plan without benchmarks: multiples of the current host's capacity."""

SHORTEST_S = 10.0
"""A shorter run does not show what a server sustains."""
CLIENT_BOUND, SHARED_CORES, ROUND_TRIP = "client-bound", "shared cores", "round trip"
LOWER_BOUND_FLAGS = frozenset({CLIENT_BOUND, SHARED_CORES, ROUND_TRIP})
"""With these, the server may do more than a run shows."""

CPU_FULL = 0.8
"""The busy share from which the CPU counts as a run's bound."""
_WAITS_FOR_DISK = 0.1
_NEAR_A_CAP = 0.9
_MOST_GENERATOR = 0.6
"""Of the CPU used. A generator that took more hides too much of the server to be allowed for."""

Tuning = tuple[tuple[str, str], ...]
"""Settings as (name, value), sorted by name."""


_FEW_SETTINGS = 3


def tuning_text(tuning: Tuning, only: Container[str] | None = None) -> str:
    return "; ".join(f"{name}={value}" for name, value in tuning if only is None or name in only)


def differing_names(tunings: Iterable[Tuning]) -> set[str]:
    """The settings that do not have one value in all the tunings."""
    distinct = [set(tuning) for tuning in set(tunings)]
    shared = set.intersection(*distinct) if distinct else set()
    return {name for tuning in distinct for name, _ in tuning - shared}


def telling_names(tunings: Iterable[Tuning]) -> set[str]:
    """The settings to show: all of a few, and of many only those that differ."""
    tunings = set(tunings)
    names = {name for tuning in tunings for name, _ in tuning}
    return names if len(names) <= _FEW_SETTINGS else differing_names(tunings)


class Setup(NamedTuple):
    """What one curve describes. A label that is not known is empty."""

    host: str
    engine: str = ""
    engine_version: str = ""
    workload: str = ""
    tuning: Tuning = ()
    unit: str = "tps"

    @property
    def software(self) -> tuple[str, str, Tuning]:
        return self.engine, self.engine_version, self.tuning

    @property
    def software_text(self) -> str:
        return self.describe_software()

    def describe_software(self, settings: Container[str] | None = None) -> str:
        engine = f"{self.engine} {self.engine_version}".strip()
        return ", ".join(filter(None, (engine, tuning_text(self.tuning, settings))))


class ResourceUse(NamedTuple):
    """What the server's machine did during a run, on average."""

    cpu: float | None = None
    """The share of all its vCPUs that was busy, from 0 to 1, the generator's work included."""
    generator_cpu: float | None = None
    """The share of all its vCPUs that the load generator took, or the tunnel that carried it."""
    iops: float | None = None
    disk_mib: float | None = None
    """Read and written, a second."""
    network_gbit: float | None = None
    """Between the server and its clients, wherever they were, in the busier direction."""
    io_wait: float | None = None
    """The share of all its vCPUs that stood idle while a disk worked."""

    @property
    def can_allow_for_generator(self) -> bool:
        cpu, generator = self.cpu, self.generator_cpu
        return bool(cpu and generator is not None and generator <= _MOST_GENERATOR * cpu)

    def bound(self, host: Host = Host("", "")) -> Resource | None:  # noqa: B008
        """`None` where none of them was full, as with a lock or too few connections."""
        if (self.cpu or 0) >= CPU_FULL:
            return Resource.CPU
        disk = (self.disk_mib, host.disk_mibs), (self.iops, host.disk_iops)
        moves_most, does_most, sends_most = (
            bool(used and cap and used >= _NEAR_A_CAP * cap)
            for used, cap in (*disk, (self.network_gbit, host.network_gbit))
        )
        if moves_most:
            return Resource.DISK_THROUGHPUT
        if does_most or (self.io_wait or 0) >= _WAITS_FOR_DISK:
            return Resource.IOPS
        # Last, as the traffic of a generator on the same machine crosses no link.
        return Resource.NETWORK if sends_most else None


class Run(NamedTuple):
    """One measurement of a setup at one connection count."""

    setup: Setup
    connections: int
    throughput: float | None
    """Per second. A failure is `None`, never 0."""
    avg_ms: float | None = None
    p95_ms: float | None = None
    p99_ms: float | None = None
    duration_s: float | None = None
    usable: bool = True
    """False keeps the run out of fits; `flags` then says why."""
    flags: tuple[str, ...] = ()
    source: Source = Source()
    workload: Workload = Workload()
    """What `setup.workload` names."""
    use: ResourceUse | None = None

    @property
    def is_lower_bound(self) -> bool:
        if self.use and self.use.generator_cpu:
            is_held = not (LOWER_BOUND_FLAGS - {SHARED_CORES}).isdisjoint(self.flags)
            return is_held or not self.use.can_allow_for_generator
        return not LOWER_BOUND_FLAGS.isdisjoint(self.flags)

    @property
    def is_short(self) -> bool:
        return self.duration_s is not None and self.duration_s < SHORTEST_S
