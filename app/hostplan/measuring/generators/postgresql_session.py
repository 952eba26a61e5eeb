"""An asynchronous psycopg2 connection. Its rows never become Python values."""

import selectors
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import Any, Self

import psycopg2
from psycopg2.extensions import POLL_OK, POLL_READ, POLL_WRITE

from hostplan.measuring.generators.loop import DONE, ErrorReply, lost
from hostplan.measuring.servers.address import Address
from hostplan.measuring.servers.connecting import CONNECT_TIMEOUT_S, postgresql_options

_EVENTS = {POLL_OK: DONE, POLL_READ: selectors.EVENT_READ, POLL_WRITE: selectors.EVENT_WRITE}
_CANCELS_AT_ONCE = 32
# Characters that fit in any idle socket's buffer.
_SURELY_SENT = 1000


class PostgresqlSession:
    may_be_pooled = True

    def __init__(self, address: Address) -> None:
        # PgBouncer would leave a name on the backend, for the next client that gives none.
        options: dict[str, Any] = postgresql_options(address) | {"application_name": ""}
        self._connection = psycopg2.connect(**options, async_=True)
        self._log_in()
        self._cursor = self._connection.cursor()

    def _log_in(self) -> None:
        # libpq ignores its connect_timeout on an asynchronous connection.
        deadline = monotonic() + CONNECT_TIMEOUT_S
        while event := _EVENTS[self._connection.poll()]:
            # The socket can change while libpq tries one address after another.
            with selectors.DefaultSelector() as selector:
                selector.register(self.fileno(), event)
                if not selector.select(deadline - monotonic()):
                    raise TimeoutError("timed out")

    def fileno(self) -> int:
        return int(self._connection.fileno())

    def send(self, statement: str) -> int:
        try:
            self._cursor.execute(statement)
        except psycopg2.Error as error:
            raise self._failure(error) from None
        return selectors.EVENT_WRITE if len(statement) > _SURELY_SENT else selectors.EVENT_READ

    def advance(self) -> int:
        try:
            return _EVENTS[self._connection.poll()]
        except psycopg2.Error as error:
            raise self._failure(error) from None

    def _failure(self, error: psycopg2.Error) -> Exception:
        if self._connection.closed or not error.pgcode:
            return lost(error)
        return ErrorReply(f"{error.diag.message_primary} (error {error.pgcode})")

    def close(self) -> None:
        self._connection.close()

    @classmethod
    def interrupt(cls, address: Address, sessions: Sequence[Self]) -> None:
        # A cancel request names the client's connection, so a pooler knows whose statement it is.
        with ThreadPoolExecutor(_CANCELS_AT_ONCE) as threads:
            for session in sessions:
                threads.submit(session._connection.cancel)
