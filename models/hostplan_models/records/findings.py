"""What the models have to say, as data. The application puts it into words."""

from collections.abc import Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import Any, NamedTuple

from hostplan_models.records.resources import Resource


class Code(StrEnum):
    """The values are public and stable: scripts match on them."""

    # A demand that cannot be planned.
    OUT_OF_RANGE = "out-of-range"
    BUSY_WITHOUT_HOST = "busy-without-host"
    HOST_WITHOUT_LOAD = "host-without-load"
    TWO_PEAKS = "two-peaks"
    REPLICAS_WITHOUT_READS = "replicas-without-reads"
    RUNAWAY_GROWTH = "runaway-growth"
    UNKNOWN_HOST = "unknown-host"
    AMBIGUOUS_HOST = "ambiguous-host"
    UNKNOWN_VCPUS = "unknown-vcpus"
    WHICH_REGION = "which-region"
    WHICH_EDITION = "which-edition"
    UNKNOWN_SERVICE = "unknown-service"
    NO_BASELINE = "no-baseline"
    UNANCHORED = "unanchored"
    SWEEP_NEEDS = "sweep-needs"
    SWEEP_OTHER_PEAK = "sweep-other-peak"
    SWEEP_BACKWARDS = "sweep-backwards"
    SWEEP_WHOLE = "sweep-whole"
    TOO_FEW_POINTS = "too-few-points"

    # Why a host is left out.
    AMBIGUOUS_LABEL = "ambiguous-label"
    OTHER_PROVIDER = "other-provider"
    OTHER_HOST = "other-host"
    OTHER_ARCHITECTURE = "other-architecture"
    OTHER_SERVICE = "other-service"
    OTHER_SOFTWARE = "other-software"
    NOT_FOR_DATABASES = "not-for-databases"
    ENGINE_NOT_ON_ARM = "engine-not-on-arm"
    ONLY_SHORT_RUNS = "only-short-runs"
    LESS_MEMORY = "less-memory"
    NOT_MEASURED = "not-measured"
    FIXED_SETTING = "fixed-setting"
    GIVES_UP = "gives-up"
    NO_CPU_BASELINE = "no-cpu-baseline"
    OVER_CPU_BASELINE = "over-cpu-baseline"
    TOO_SMALL = "too-small"
    PROBABLY_FITS = "probably-fits"
    SHORT = "short"
    POOL_TOO_LARGE = "pool-too-large"
    NO_LOCAL_DISK = "no-local-disk"
    OVER_BUDGET = "over-budget"
    BUDGET_UNCHECKED = "budget-unchecked"
    TOO_SLOW = "too-slow"
    SLOW_WHEN_SATURATED = "slow-when-saturated"
    LATENCY_NOT_MEASURED = "latency-not-measured"
    NO_PRICE = "no-price"
    PRICED_FOR_OTHER_ENGINES = "priced-for-other-engines"
    PRICED_ELSEWHERE = "priced-elsewhere"
    OUT_OF_STOCK = "out-of-stock"
    FOREIGN_PRICE = "foreign-price"

    # Why there is no estimate.
    UNSTEADY_CPU = "unsteady-cpu"
    NO_VCPUS = "no-vcpus"
    NO_TEACHER = "no-teacher"
    BASE_NOT_MEASURED_THERE = "base-not-measured-there"
    UNSEEN_VALUE = "unseen-value"
    UNSEEN_CHANGE = "unseen-change"
    UNEVEN_EFFECT = "uneven-effect"

    # What a cost leaves out.
    CHOOSE_VOLUME = "choose-volume"
    NO_STORAGE_PRICE = "no-storage-price"
    UNPRICED_MEASURES = "unpriced-measures"
    BEYOND_OWN_DISK = "beyond-own-disk"
    NO_SUCH_VOLUME = "no-such-volume"

    # Notes on a curve or a host.
    LONE_POINT = "lone-point"
    STILL_RISING = "still-rising"
    STARTS_SATURATED = "starts-saturated"
    COLLAPSES = "collapses"
    HELD_DOWN = "held-down"
    GENERATOR_ALLOWED_FOR = "generator-allowed-for"
    BOUND = "bound"
    BY_RATIO = "by-ratio"
    OUTLIER = "outlier"
    THROW_AWAY_SERVER = "throw-away-server"
    MEASURED_OTHERWISE = "measured-otherwise"
    AT_CPU_BASELINE = "at-cpu-baseline"
    LESS_MEMORY_THAN_MEASURED = "less-memory-than-measured"
    FROM_PLAIN_HARDWARE = "from-plain-hardware"
    MEASURED_UNCACHED = "measured-uncached"
    DATA_EXCEEDS_MEMORY = "data-exceeds-memory"

    # Why a history shows no growth.
    TOO_FEW_WEEKS = "too-few-weeks"
    OFTEN_FULL = "often-full"
    STEP = "step"
    NO_TREND = "no-trend"
    PARTIAL_TREND = "partial-trend"
    TOO_FAST = "too-fast"

    # Conditions: what must be true for an answer to hold.
    UNCHECKED = "unchecked"
    HOLDS_IF_DISK = "holds-if-disk"
    HOLDS_IF_NETWORK = "holds-if-network"
    HOLDS_IF_MEMORY = "holds-if-memory"
    HOLDS_IF_CONNECTIONS = "holds-if-connections"
    HOLDS_IF_AVERAGE_CPU = "holds-if-average-cpu"
    LEAVES_MANAGED = "leaves-managed"
    CHANGES_ENGINE = "changes-engine"
    CHANGES_PROVIDER = "changes-provider"
    CHANGES_ARCHITECTURE = "changes-architecture"
    LOCATION = "location"
    RAISED_LIMIT = "raised-limit"
    COMMITS = "commits"
    RESERVED_UNTIL = "reserved-until"
    ESTIMATED_PRICE = "estimated-price"
    OWN_LICENCE = "own-licence"
    ASSUMED_MODE = "assumed-mode"
    ASSUMED_AVERAGE = "assumed-average"
    IO_UNPRICED = "io-unpriced"
    ABOVE_LIST_PRICE = "above-list-price"
    DATA_ON_LOCAL_DISK = "data-on-local-disk"

    # Warnings.
    LOWER_BOUNDS = "lower-bounds"
    NEEDS_FROM_RUNS = "needs-from-runs"
    SHORT_RUNS = "short-runs"
    SHORT_SWEEPS = "short-sweeps"
    LATENCY_UNKNOWN = "latency-unknown"
    WORKING_SET_UNKNOWN = "working-set-unknown"
    SMALL_BENCHMARK = "small-benchmark"
    NO_RATIO = "no-ratio"
    OTHER_UNITS = "other-units"
    RUNS_UNUSED = "runs-unused"
    CURRENT_UNPRICED = "current-unpriced"
    REGION_ASSUMED = "region-assumed"
    REMEDY = "remedy"
    SATURATED = "saturated"
    LATENCY_UNCHECKED = "latency-unchecked"
    TRAFFIC_UNCHECKED = "traffic-unchecked"
    HISTORY_RISEN = "history-risen"
    HISTORY_SHORT = "history-short"
    HISTORY_COARSE = "history-coarse"
    HISTORY_PATCHY = "history-patchy"
    OUTGROWS_TERM = "outgrows-term"
    OLD_PRICES = "old-prices"
    NO_RATE = "no-rate"
    MEASURED_UNPRICED = "measured-unpriced"
    MIXED_REGIONS = "mixed-regions"
    SPOT = "spot"
    UNPROTECTED = "unprotected"
    DISK_BOUND = "disk-bound"
    MANY_THREADS = "many-threads"
    MANY_PORTS = "many-ports"
    LINK_FILLS = "link-fills"

    # Why a database of a fleet has no verdict, and what shows beside one.
    NO_LOAD = "no-load"
    BAD_INPUT = "bad-input"
    NOTHING_FITS = "nothing-fits"
    IDLE = "idle"
    DISK_FILLS = "disk-fills"
    AT_PROVISIONED = "at-provisioned"
    UNUSED_PROVISION = "unused-provision"
    CHEAPER_VOLUME = "cheaper-volume"
    FEW_READS = "few-reads"
    DATA_FITS = "data-fits"
    FOLLOWS_WRITER = "follows-writer"
    COARSE_AVERAGES = "coarse-averages"


class Finding(NamedTuple):
    code: Code
    resource: Resource | None = None
    needed: float = 0.0
    available: float = 0.0
    names: tuple[str, ...] = ()
    """What it is about: hosts, settings, regions and the like."""
    facts: Mapping[str, Any] = MappingProxyType({})
    """Further numbers, names and records that its code calls for."""

    @classmethod
    def of(cls, code: Code, *names: str, **facts: Any) -> "Finding":
        return cls(code, names=names, facts=facts)


class Refusal(Exception):
    """The question cannot be answered as it was put."""

    def __init__(self, code: Code, *names: str, **facts: Any) -> None:
        super().__init__(code, *names)
        self.finding = Finding.of(code, *names, **facts)
