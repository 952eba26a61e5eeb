"""The only tables that a quick-test creates or removes.

A table is Hostplan's when both its name and its comment say so. The comment repeats the name, so
a copy does not pass. While its test runs, that test holds a lock of the same name on the server.

Through a pooler, a lock would stay on a backend that others use, or take that backend from the
pool. There the test holds a lease: the comment says when it began, and a row that no workload
touches says when it was last renewed, both by the server's clock.
"""

import re
import secrets
import threading
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from hostplan.errors import HostplanError, Progress
from hostplan.measuring.servers.address import Address
from hostplan.measuring.servers.connecting import Session, connect
from hostplan.measuring.servers.failures import MissingPrivilege, StatementFailed, StatementTimedOut
from hostplan.measuring.servers.reading import is_direct, on_mariadb, read
from hostplan.tools.transactions import table_statements

_PREFIX = "hostplan_scratch_"
_NAME = re.compile(_PREFIX + "[0-9a-f]{15}")
_ANSWER_S = 20.0
_LOCK_WAIT_S = 10
_YEAR_S = 365 * 86_400
_LEASE_S = 300
_RENEWAL_S = 15.0
_LEASED = ", leased at "
_NOW = {"mysql": "UNIX_TIMESTAMP()", "postgresql": "extract(epoch FROM now())::bigint"}
_CANDIDATES = {
    "mysql": """SELECT table_schema, table_name, table_comment FROM information_schema.tables
        WHERE table_name LIKE %s AND table_type = 'BASE TABLE'""",
    "postgresql": """SELECT nspname, relname, obj_description(c.oid, 'pg_class')
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relname LIKE %s AND relkind = 'r' AND NOT pg_is_in_recovery()""",
}
_ADVISORY_LOCK = """SELECT count(*) FROM pg_locks
    WHERE locktype = 'advisory' AND classid::bigint = %s AND objid::bigint = %s"""


def new_table_name() -> str:
    return _PREFIX + secrets.token_hex(8)[:15]


class _Lease(threading.Thread):
    """Each renewal has a connection of its own, so that none is idle and a failure passes."""

    def __init__(self, address: Address, table: str) -> None:
        super().__init__(daemon=True)
        self._address, self._table = address, table
        self.ended = threading.Event()

    def run(self) -> None:
        renewal = f"UPDATE {self._table} SET pad = {_NOW[self._address.family]} WHERE id = 0"
        while not self.ended.wait(_RENEWAL_S):
            with suppress(HostplanError), connect(self._address, _ANSWER_S) as session:
                session.query(renewal)


class Scratch:
    """One test's table."""

    def __init__(self, address: Address, name: str) -> None:
        self._address, self._name = address, name
        self._session: Session | None = None
        self._lease = _Lease(address, name)
        self._may_exist = False

    def create(self, rows: int, progress: Progress) -> None:
        session = self._session = connect(self._address, _ANSWER_S)
        marker, is_leased = _marker(session, self._name), not is_direct(session)
        if is_leased:
            marker += f"{_LEASED}{_now(session)}"
        else:
            _hold(session, self._name)
        statements = table_statements(session.family, self._name, rows)
        marked = _marked(session, self._name, next(statements), marker)
        try:
            self._may_exist = True
            session.query(marked)
        except HostplanError:
            self._may_exist = not _answers(session)
            raise
        if is_leased:
            session.query(f"INSERT INTO {self._name} (id, pad) VALUES (0, '0')")
            self._lease.start()
        filled = 0
        for statement in statements:
            progress("Filling the scratch table", filled / rows)
            session.query(statement)
            filled = min(rows, filled + statement.count("),("))
        if is_leased:
            # The pooler may have tied a backend to this session, which the load will need.
            session.close()
            self._session = None

    def remove(self) -> bool:
        """Whether no table is left. A new connection tries if the first is closed or broken."""
        self._lease.ended.set()
        if self._session is not None:
            with self._session as first, suppress(HostplanError):
                self._drop(first)
        if self._may_exist:
            with suppress(HostplanError), connect(self._address, _ANSWER_S) as second:
                self._drop(second)
        return not self._may_exist

    def _drop(self, session: Session) -> None:
        if self._may_exist:
            _drop(session, self._name)
            self._may_exist = False


class _Table(NamedTuple):
    schema: str
    name: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"

    def quoted(self, session: Session) -> str:
        quote = "`" if session.family == "mysql" else '"'
        return f"{quote}{self.schema.replace(quote, 2 * quote)}{quote}.{self.name}"


def find_leftovers(address: Address) -> tuple[str, ...]:
    """As `schema.table`: on all of a MySQL server, or in one PostgreSQL database."""
    with connect(address, _ANSWER_S) as session:
        return tuple(map(str, _leftovers(session)))


def remove_leftovers(address: Address, names: Collection[str]) -> tuple[str, ...]:
    """Remove those of the names that still are leftovers, and return them."""
    with connect(address, _ANSWER_S) as session:
        tables = [table for table in _leftovers(session) if str(table) in names]
        for table in tables:
            _drop(session, table.quoted(session))
    return tuple(map(str, tables))


def _leftovers(session: Session) -> list[_Table]:
    # Without the limits of `read`: a server with many tables may need longer to list them.
    candidates = session.query(_CANDIDATES[session.family], [_PREFIX + "%"])
    return sorted(
        _Table(schema, name)
        for schema, name, comment in candidates
        if _NAME.fullmatch(name) and _is_left(session, _Table(schema, name), comment or "")
    )


def _is_left(session: Session, table: _Table, comment: str) -> bool:
    marker = re.escape(_marker(session, table.name))
    if not (match := re.fullmatch(f"{marker}(?:{_LEASED}([0-9]+))?", comment)):
        return False
    if match[1] is None:
        return not _is_held(session, table.name)
    try:
        rows = read(session, f"SELECT pad FROM {table.quoted(session)} WHERE id = 0")
        renewed = max(int(time) for time in (match[1], *(pad for (pad,) in rows)))
    except (MissingPrivilege, StatementFailed, StatementTimedOut, ValueError):
        return False  # Its test may be running.
    return _now(session) - renewed > _LEASE_S


def _now(session: Session) -> int:
    return int(read(session, f"SELECT {_NOW[session.family]}")[0][0])


def _marker(session: Session, name: str) -> str:
    marker = f"Hostplan quick-test table {name}"
    if session.family == "postgresql":
        return marker
    # A replica gets the table but not the lock, so only the server that made it may claim it.
    return f"{marker} of server {int(read(session, 'SELECT @@server_id')[0][0])}"


def _marked(session: Session, name: str, create: str, marker: str) -> str:
    """One step for the server, so that a crash cannot leave a table without its marker."""
    if session.family == "mysql":
        return f"{create} COMMENT='{marker}'"
    return f"{create}; COMMENT ON TABLE {name} IS '{marker}'"


def _hold(session: Session, name: str) -> None:
    """The lock lasts as long as the session, which must therefore survive being idle."""
    if session.family == "mysql":
        session.query(f"SET SESSION wait_timeout = {_YEAR_S}")
        held = session.query("SELECT GET_LOCK(%s, 0)", [name])
    else:
        session.query(
            "SELECT set_config(name, '0', false) FROM pg_settings "
            "WHERE name = 'idle_session_timeout'"
        )
        held = session.query("SELECT pg_try_advisory_lock(%s)", [_lock_key(name)])
    if not held[0][0]:
        raise HostplanError("This test is already running. Wait until it ends.")


def _is_held(session: Session, name: str) -> bool:
    if session.family == "mysql":
        return read(session, "SELECT IS_USED_LOCK(%s)", [name])[0][0] is not None
    return bool(read(session, _ADVISORY_LOCK, divmod(_lock_key(name), 2**32))[0][0])


def _lock_key(name: str) -> int:
    return int(name.removeprefix(_PREFIX), 16)


def _answers(session: Session) -> bool:
    with suppress(HostplanError):
        return bool(session.query("SELECT 1"))
    return False


def _drop(session: Session, table: str) -> None:
    drop, lock_wait = f"DROP TABLE IF EXISTS {table}", f"lock_wait_timeout = {_LOCK_WAIT_S}"
    if session.family == "postgresql":
        session.query(f"SET LOCAL lock_timeout = '{_LOCK_WAIT_S}s'; {drop}")
    elif is_direct(session):
        session.query(f"SET SESSION {lock_wait}")
        session.query(drop)
    else:
        # MySQL cannot limit one DROP. It waits there until the session gives up.
        session.query(on_mariadb(lock_wait, drop))
