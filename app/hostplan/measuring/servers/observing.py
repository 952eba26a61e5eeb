"""A read-only look at a server: two readings of its counters, a few seconds apart."""

import time
from dataclasses import dataclass

from hostplan.errors import HostplanError, Progress, silent
from hostplan.importing.tuning import server_settings
from hostplan.measuring.servers.address import Address, Protection
from hostplan.measuring.servers.connecting import connect
from hostplan.measuring.servers.probes import MysqlProbe, PostgresqlProbe
from hostplan.measuring.servers.reading import STATEMENT_LIMIT_S, Probe, Rates
from hostplan_models.records import Tuning


@dataclass(frozen=True, kw_only=True)
class Observation:
    engine: str
    engine_version: str
    tuning: Tuning
    data_gib: float | None
    seconds: float
    """Over which the rates were measured."""
    tps: float | None
    qps: float | None
    read_share: float | None
    """From 0 to 1, as is `cache_hit_rate`."""
    cache_hit_rate: float | None
    active_connections: int | None
    """Other than the observer's own, as are the idle ones."""
    idle_connections: int | None
    max_connections: int | None
    free_connections: int | None
    """That this user could still open, less a reserve for others."""
    is_replica: bool | None
    is_read_only: bool
    protection: Protection
    """Of the observer's connection."""
    notes: tuple[str, ...] = ()
    """What could not be seen, and the privilege that would show it."""

    @property
    def is_encrypted(self) -> bool:
        return self.protection != "plain"


LONGEST_S = 3600
_PAUSE_S = 0.1
_KEEP_ALIVE_S = 5.0
_RESERVED_SHARE = 0.1
_FEWEST_RESERVED = 3


def observe(address: Address, seconds: float = 5.0, progress: Progress = silent) -> Observation:
    if not 0 < seconds <= LONGEST_S:
        raise HostplanError(f"Observe for more than 0 and at most {LONGEST_S:,} seconds.")
    progress("Connecting", None)
    with connect(address, timeout_s=2 * STATEMENT_LIMIT_S) as session:
        progress("Reading the settings", None)
        probe = MysqlProbe(session) if session.family == "mysql" else PostgresqlProbe(session)
        settings = server_settings(probe.variables)
        # The rates come first, while the observer has done next to nothing that they could count.
        elapsed, rates = _watch(probe, seconds, progress)
        progress("Reading the size of the data", None)
        connections, size = probe.connections(), probe.data_bytes()
        is_replica, is_read_only = probe.is_replica(), probe.is_read_only()
        return Observation(
            engine=settings.engine,
            engine_version=settings.engine_version,
            tuning=settings.tuning,
            data_gib=None if size is None else size / 2**30,
            seconds=elapsed,
            tps=None if rates.transactions is None else rates.transactions / elapsed,
            qps=None if rates.queries is None else rates.queries / elapsed,
            read_share=rates.read_share,
            cache_hit_rate=rates.cache_hit_rate,
            active_connections=connections.active,
            idle_connections=connections.idle,
            max_connections=connections.limit,
            free_connections=_free(connections.unused, connections.limit, connections.own_unused),
            is_replica=is_replica,
            is_read_only=is_read_only,
            protection=session.protection,
            notes=tuple(probe.notes),
        )


def _watch(probe: Probe, seconds: float, progress: Progress) -> tuple[float, Rates]:
    probe.start_counting()
    started = spoke = time.monotonic()
    while (waited := time.monotonic() - started) < seconds:
        progress("Watching the load", waited / seconds)
        time.sleep(min(_PAUSE_S, seconds - waited))
        if time.monotonic() - spoke > min(_KEEP_ALIVE_S, probe.idle_limit_s / 2):
            probe.keep_alive()
            spoke = time.monotonic()
    rates = probe.rates()
    return time.monotonic() - started, rates


def reserve_of(limit: int) -> int:
    """The connections that a test leaves to others."""
    return max(_FEWEST_RESERVED, round(limit * _RESERVED_SHARE))


def _free(unused: int, limit: int, own_unused: int | None) -> int:
    free = unused - reserve_of(limit)
    return max(0, free if own_unused is None else min(free, own_unused))
