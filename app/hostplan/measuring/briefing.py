"""What a quick-test will do, worked out without changing anything, for the user to agree to."""

import ipaddress
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from hostplan.errors import HostplanError, Progress, silent
from hostplan.measuring.generators.choosing import check_generator, remote_generator
from hostplan.measuring.own_sql import parse_sql
from hostplan.measuring.remote.route import FAR_MS, round_trip_ms, routed, travel_ms
from hostplan.measuring.request import Request
from hostplan.measuring.scratch import find_leftovers, new_table_name
from hostplan.measuring.servers.address import Address
from hostplan.measuring.servers.connecting import Session, connect, resolved
from hostplan.measuring.servers.failures import place
from hostplan.measuring.servers.observing import Observation, observe
from hostplan.phrases import count, listing, number
from hostplan.tools.known import TOOLS
from hostplan.tools.transactions import ROW_BYTES, Script, standard_script
from hostplan.tools.workloads import quick_test
from hostplan_models.records import Workload

_SYSTEM_DATABASES = ("information_schema", "mysql", "performance_schema", "sys")
_MEANT_FOR_TESTS = ("hostplan", "sbtest", "test")


class Target(NamedTuple):
    address: Address
    """With the defaults that the driver took, so that every generator reaches the same server."""
    is_local: bool

    @property
    def place(self) -> str:
        return place(self.address)


def find_target(address: Address, *, needs_table: bool) -> Target:
    with connect(address) as session:
        find = _on_mysql if address.family == "mysql" else _on_postgresql
        address = find(session, address, needs_table)
    return Target(address, bool(address.socket) or _is_loopback(address.host))


def _on_mysql(session: Session, address: Address, needs_table: bool) -> Address:
    address = replace(
        address, user=address.user or session.query("SELECT USER()")[0][0].rpartition("@")[0]
    )
    if not address.socket:
        address = replace(address, host=session.raw.host, port=session.raw.port)
    if not needs_table:
        return address
    if address.database.lower() in _SYSTEM_DATABASES:
        raise HostplanError(f"{address.database} is the server's own database. Name another.")
    return replace(address, database=address.database or _obvious_database(session))


def _obvious_database(session: Session) -> str:
    """One that is meant for tests, or the only one."""
    names = [name for (name,) in session.query("SHOW DATABASES") if name not in _SYSTEM_DATABASES]
    obvious = [name for name in _MEANT_FOR_TESTS if name in names] or names * (len(names) == 1)
    if obvious:
        return str(obvious[0])
    remedy = f"This user sees {listing(names)}." if names else "Run CREATE DATABASE hostplan first."
    raise HostplanError(f"Name the database for the scratch table, as in …/DATABASE. {remedy}")


def _on_postgresql(session: Session, address: Address, needs_table: bool) -> Address:
    login = session.raw.info
    may_create = "SELECT has_schema_privilege(current_schema(), 'CREATE')"
    if needs_table and not session.query(may_create)[0][0]:
        raise HostplanError(
            f"{login.user} may not create the scratch table in the database {login.dbname}. Grant "
            "CREATE on the first schema of its search_path, or name another database."
        )
    if address.via:
        return replace(address, user=login.user, database=login.dbname)
    host, socket = ("", login.host) if login.host.startswith(("/", "@")) else (login.host, "")
    return replace(
        address, host=host, socket=socket, port=login.port, user=login.user, database=login.dbname
    )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


MOST_CONNECTIONS = 4096
_MOST_DOUBLED = 1024
_MOST_STEPS = 100
_LOOK_S = 0.5
_BUSY_CONNECTIONS, _BUSY_RATE = 2, 50
_WORKLOADS = {
    "point-select": "reads one row by its key",
    "read-only": "makes 14 reads of rows and ranges",
    "read-write": "makes 14 reads, 2 updates, a delete and an insert",
}


@dataclass(frozen=True, kw_only=True)
class Briefing:
    address: Address
    """With the database that will be used."""
    is_local: bool
    """The load would share the server's cores."""
    request: Request
    """As it will be run: an external tool's times are whole seconds."""
    script: Script
    table: str
    """The scratch table, or empty for the user's own SQL."""
    counts: tuple[int, ...]
    """The connections of every step that may be run."""
    observation: Observation
    sentences: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    leftovers: tuple[str, ...] = ()
    round_trip_ms: float | None = None
    """From this computer, if it sends the load."""

    @property
    def workload(self) -> Workload:
        rows = self.request.rows if self.table else None
        return quick_test(self.script.name, rows, self.request.generator)


def brief(address: Address, request: Request, progress: Progress = silent) -> Briefing:
    request = checked(request)
    address = routed(resolved(address), request.via, request.ssh_config)
    if request.via:
        progress("Looking at the machines", None)
        request = replace(request, generator=remote_generator(address, request))
    else:
        check_generator(address, request)
    if request.workload == "custom":
        table, script = "", parse_sql(request.sql, request.allow_writes, address.family)
    else:
        table = new_table_name()
        script = standard_script(request.workload, table, request.rows)
    seen = observe(address, _LOOK_S, progress)
    _refuse_writes(seen, table, script)
    progress("Looking for the database", None)
    target = find_target(address, needs_table=bool(table))
    briefing = Briefing(
        address=target.address,
        is_local=target.is_local,
        request=request,
        script=script,
        table=table,
        counts=fitting_counts(request, seen, holds_lock=bool(table)),
        observation=seen,
        leftovers=find_leftovers(target.address),
        round_trip_ms=None if request.via else round_trip_ms(target.address),
    )
    return replace(
        briefing,
        sentences=tuple(_sentences(briefing, target)),
        warnings=(*_risks(briefing), *_distortions(briefing, target)),
    )


def checked(request: Request) -> Request:
    if not request.host.strip():
        raise HostplanError("Name the host that the server runs on, such as m6i.xlarge.")
    if request.sql.strip() and request.workload != "custom":
        raise HostplanError("Your own SQL is the workload custom. Choose that, or give no SQL.")
    limits = [
        ("The seconds of a step", request.seconds, 0.1, 3600),
        ("The seconds of warm-up", request.warm_up, 0, 3600),
        ("The rows", request.rows, 100, 100_000_000),
        ("The latency ceiling in ms", request.latency_ceiling_ms, 0.001, 600_000),
        ("The number of steps", len(request.connections) or 1, 1, _MOST_STEPS),
        *(("A connection count", each, 1, _most(request)) for each in request.connections),
    ]
    for what, value, least, most in limits:
        if not least <= value <= most:
            raise HostplanError(f"{what} must be from {least:,} to {most:,}, not {value:,}.")
    request = replace(
        request, host=request.host.strip(), connections=tuple(sorted(request.connections))
    )
    if request.generator == "built-in" and not request.via:
        return request
    return replace(request, seconds=math.ceil(request.seconds), warm_up=math.ceil(request.warm_up))


def _most(request: Request) -> int:
    return MOST_CONNECTIONS * max(1, len(request.via))


def _refuse_writes(seen: Observation, table: str, script: Script) -> None:
    if seen.is_replica and (table or script.allow_writes):
        raise HostplanError(
            "The server is a replica, so it gets no scratch table and no writes. Test its source, "
            "or use your own read-only SQL as the workload."
        )
    if seen.is_read_only and table:
        raise HostplanError(
            "The server is read-only, so a scratch table cannot be created. Test a writable "
            "server, or use your own read-only SQL as the workload."
        )
    if seen.is_read_only and script.allow_writes:
        raise HostplanError("The server is read-only. Test a writable one, or do not allow writes.")


def fitting_counts(request: Request, seen: Observation, *, holds_lock: bool) -> tuple[int, ...]:
    room = _most(request)
    if seen.free_connections is not None:
        room = seen.free_connections - holds_lock  # The table's lock takes one.
    if room < 1:
        raise HostplanError(
            "The server has too few free connections for a test. Close some, or raise the limit."
        )
    doublings = (_most(request) if request.via else _MOST_DOUBLED).bit_length()
    wanted = request.connections or [2**power for power in range(doublings)]
    fitting = [each for each in wanted if each <= room]
    return tuple(fitting if len(fitting) == len(wanted) or room in fitting else [*fitting, room])


def _sentences(briefing: Briefing, target: Target) -> Iterator[str]:
    request, seen = briefing.request, briefing.observation
    yield f"The test loads {seen.engine} {seen.engine_version} at {target.place} to its limit."
    if seen.protection == "encrypted":
        yield "The connection is encrypted, not verified: the server's certificate is not checked."
    where = f"the database {target.address.database}" if target.address.database else "no database"
    if briefing.table:
        yield (
            f"It creates the table {briefing.table} in {where}, with {request.rows:,} rows "
            f"(about {_table_size(request)}), and removes it at the end. It touches no other table."
        )
        yield f"Each {request.workload} transaction {_WORKLOADS[request.workload]}."
    else:
        sessions = "may write" if request.allow_writes else "are read-only"
        mix = count(len(briefing.script.transactions), "transaction")
        yield f"It creates nothing, and runs your {mix} in {where}, in sessions that {sessions}."
    counts = listing([f"{each:,}" for each in briefing.counts], 12)
    counts += " connection" if briefing.counts == (1,) else " connections"
    ending = "" if request.connections else ", and stops once throughput no longer grows"
    yield f"The {request.generator} generator steps through {counts}{ending}."
    if request.via:
        yield (
            f"The load comes from {listing(request.via)}, through SSH. The password and any TLS "
            "files of this login, a client key too, go into a private folder there, which is "
            "removed after each step. Nothing is installed."
        )
    longest = len(briefing.counts) * (request.warm_up + request.seconds + _overrun_s(request))
    yield (
        f"Each step warms up for {number(request.warm_up)} s and measures for "
        f"{number(request.seconds)} s: at most {_duration(longest)} of load, plus the time to "
        f"{'fill the table and ' if briefing.table else ''}connect."
    )
    yield (
        f"It stops early if errors mount or p95 passes {number(request.latency_ceiling_ms)} ms. "
        f"Finished steps are saved as runs of the host {request.host}."
    )


def _overrun_s(request: Request) -> int:
    """A tool that counts connecting as part of its time gets a whole second more for that."""
    return int(request.generator in TOOLS and TOOLS[request.generator].counts_connecting)


def _risks(briefing: Briefing) -> Iterator[str]:
    seen, asked = briefing.observation, briefing.request.connections
    active, rate = seen.active_connections or 0, max(seen.qps or 0, seen.tps or 0)
    if active >= _BUSY_CONNECTIONS or rate >= _BUSY_RATE:
        yield (
            f"The server is already busy: {count(active, 'active connection')} and about "
            f"{number(rate)} requests a second. The test will slow that work, and measure only "
            "the capacity that it leaves."
        )
    if seen.is_replica:
        yield "The server is a replica. The test may make it lag behind its source."
    elif seen.is_replica is None:
        writes = briefing.table or briefing.script.allow_writes
        grant = "REPLICA MONITOR" if seen.engine == "mariadb" else "REPLICATION CLIENT"
        yield (
            f"Whether the server is a replica is unknown; {grant} would show it. If it is one, "
            "the test may make it lag behind its source"
            + (", and makes writes that its source does not have." if writes else ".")
        )
    if briefing.script.allow_writes and not briefing.table:
        yield "Your SQL may change your data, many times over, and Hostplan will not undo that."
    if asked and asked[-1] > briefing.counts[-1]:
        yield (
            f"The connection counts were cut from {asked[-1]:,} to {briefing.counts[-1]:,}, to "
            f"stay below the server's free connections (max_connections is {seen.max_connections})."
        )


def _distortions(briefing: Briefing, target: Target) -> Iterator[str]:
    request, seen = briefing.request, briefing.observation
    if (trip := briefing.round_trip_ms or 0) >= FAR_MS:
        yield (
            f"A round trip to the server takes {number(trip)} ms, so one connection can finish at "
            f"most {number(1000 / travel_ms(trip, briefing.script))} transactions a second, "
            "however fast the server is. The runs that this decides are saved as lower bounds. To "
            "measure the server, send the load from a machine near it (--via, or Via SSH)."
        )
    if target.is_local and request.via:
        yield (
            "The server seems to be on the load machine. If so, the generator takes CPU "
            "from it, and no network is measured. For figures to plan from, use another machine."
        )
    elif target.is_local:
        yield (
            "The server seems to be on this computer. If so, the generator takes CPU from it, and "
            "no network is measured. For figures to plan from, test from a nearby machine."
        )
    if briefing.table and request.rows * ROW_BYTES < _cache_bytes(seen):
        yield (
            f"The table ({_table_size(request)}) fits in the server's cache, so the test measures "
            "no reads from disk. If your data does not fit, use more rows."
        )


def _cache_bytes(seen: Observation) -> int:
    settings = dict(seen.tuning)
    size = settings.get("innodb_buffer_pool_size") or settings.get("shared_buffers", "")
    match = re.fullmatch(r"(\d+)([KMGT]?)", size)
    return int(match[1]) << 10 * " KMGT".index(match[2] or " ") if match else 0


def _table_size(request: Request) -> str:
    mib = request.rows * ROW_BYTES / 2**20
    return f"{number(mib, 2)} MiB" if mib < 1000 else f"{number(mib / 1024, 2)} GiB"


def _duration(seconds: float) -> str:
    return f"{math.ceil(seconds)} s" if seconds < 120 else f"{math.ceil(seconds / 60):,} minutes"
