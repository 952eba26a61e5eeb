"""The closed loop: each connection starts its next transaction when the last one ends.

A connection never blocks, so that one loop can drive many.
"""

import random
import re
import selectors
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from threading import Event
from time import perf_counter, process_time
from typing import Protocol, Self

from hostplan.errors import HostplanError
from hostplan.measuring.generators.messages import Slice
from hostplan.measuring.servers.address import Address, Family
from hostplan.measuring.servers.failures import ServerLost
from hostplan.tools.step import Histogram
from hostplan.tools.transactions import Between, Plus, Script, Transaction

DONE = 0


class ErrorReply(Exception):
    """The server answered with an error. The connection is still good."""


def lost(cause: object) -> ServerLost:
    reason = str(cause).strip().partition("\n")[0].rstrip(".")
    return ServerLost(f"The connection to the server was lost under load: {reason}.")


class LoadSession(Protocol):
    """`send` and `advance` return the selector event to wait for; `advance` ends with `DONE`."""

    may_be_pooled: bool
    """The server's session behind this connection is not known to be its alone."""

    def __init__(self, address: Address) -> None: ...

    def fileno(self) -> int: ...

    def send(self, statement: str) -> int: ...

    def advance(self) -> int: ...

    def close(self) -> None: ...

    @classmethod
    def interrupt(cls, address: Address, sessions: Sequence[Self]) -> None:
        """Stop their running statements, which a server goes on with after a disconnect.

        Never at the risk of stopping another client's.
        """


# Making each operation of the user's SQL read-only on the server. A setting of the session would
# not do: behind a pooler it stays on one backend, for others to suffer, while the operations run
# on any.

_SNAPSHOT = re.compile(r"\bCONSISTENT\s+SNAPSHOT\b", re.IGNORECASE)


def as_sent(script: Script, family: Family, may_be_pooled: bool) -> Script:
    """An operation of several statements starts with the user's BEGIN, and ends with COMMIT."""
    if script.allow_writes or script.is_standard:
        return script

    def guarded(statements: tuple[str, ...]) -> tuple[str, ...]:
        return _mysql(statements, may_be_pooled) if family == "mysql" else _postgresql(statements)

    transactions = (replace(t, statements=guarded(t.statements)) for t in script.transactions)
    return replace(script, transactions=tuple(transactions))


def _postgresql(statements: tuple[str, ...]) -> tuple[str, ...]:
    """It takes no further round trip. The rollback also undoes what a function has SET."""
    if len(statements) == 1:
        return (f"BEGIN READ ONLY; {statements[0]}\n; ROLLBACK",)
    return f"{statements[0]} READ ONLY", *statements[1:-1], "ROLLBACK"


def _mysql(statements: tuple[str, ...], may_be_pooled: bool) -> tuple[str, ...]:
    start = "START TRANSACTION READ ONLY"
    if len(statements) > 1:
        snapshot = ", WITH CONSISTENT SNAPSHOT" if _SNAPSHOT.search(statements[0]) else ""
        return start + snapshot, *statements[1:-1], "ROLLBACK"
    # The next START ends this transaction, but a pooler would never get its backend back.
    return (start, *statements, "ROLLBACK") if may_be_pooled else (start, *statements)


_NOTICE_STOP_S = 0.05
_CHARACTERS_AHEAD = 2000


def draw(transaction: Transaction) -> list[int | str]:
    values: list[int | str] = []
    for value in transaction.values:
        if isinstance(value, Between):
            low, high = value
            # Three times as fast as randint. The spare bits make the bias vanish.
            values.append(low + random.getrandbits(96) % (high - low + 1))
        elif isinstance(value, Plus):
            values.append(int(values[value.position]) + value.amount)
        else:
            values.append(value.draw())
    return values


def _drawn(script: Script) -> Iterator[list[str]]:
    """Transactions with their values filled in. A few at a time cost less than one by one."""
    weights = list(accumulate(each.weight for each in script.transactions))
    longest = max(sum(map(len, each.statements)) for each in script.transactions)
    batch = max(_CHARACTERS_AHEAD // longest, 1)
    while True:
        chosen = random.choices(script.transactions, cum_weights=weights, k=batch)
        yield from [
            [statement.format(*values) for statement in reversed(transaction.statements)]
            for transaction, values in zip(chosen, map(draw, chosen), strict=True)
        ]


class _Client:
    def __init__(self, session: LoadSession) -> None:
        self.session = session
        self.socket = session.fileno()
        self.awaited = selectors.EVENT_READ
        self.statements: list[str] = []
        """Those still to send, the next one last."""
        self.started = 0.0
        """When its transaction began; 0 while it rolls a failed one back."""


class Loop:
    def __init__(self, sessions: Sequence[LoadSession], script: Script) -> None:
        self._transactions = _drawn(script)
        self._clients = [_Client(session) for session in sessions]
        self._selector = selectors.DefaultSelector()
        self._latencies: list[float] = []
        self._slice = Slice()
        for client in self._clients:
            self._selector.register(client.socket, client.awaited, client)

    def run(self, lengths: Sequence[float], stop: Event) -> Iterator[Slice]:
        end, cpu = perf_counter(), process_time()
        for client in self._clients:
            self._proceed(client, is_idle=True)
        for length in lengths:
            end += length
            while (left := end - perf_counter()) > 0:
                if stop.is_set():
                    return
                for key, _ in self._selector.select(min(left, _NOTICE_STOP_S)):
                    self._proceed(key.data)
            before, cpu = cpu, process_time()
            yield self._take_slice(cpu - before)

    def _proceed(self, client: _Client, is_idle: bool = False) -> None:
        session = client.session
        try:
            event = DONE if is_idle else session.advance()
            if event == DONE:
                if not client.statements:
                    if client.started:
                        self._latencies.append(perf_counter() - client.started)
                    client.statements = next(self._transactions)
                    client.started = perf_counter()
                event = session.send(client.statements.pop())
        except ErrorReply as failure:
            event = self._roll_back(client, failure)
        if event != client.awaited:
            client.awaited = event
            self._selector.modify(client.socket, event, client)

    def _roll_back(self, client: _Client, failure: ErrorReply) -> int:
        if client.started:
            self._slice.errors += 1
            self._slice.first_error = self._slice.first_error or str(failure)
        client.started = 0.0
        client.statements = []
        return client.session.send("ROLLBACK")

    def _take_slice(self, cpu_s: float) -> Slice:
        taken, self._slice = self._slice, Slice()
        now = perf_counter()
        taken.waiting_s = now - min(client.started or now for client in self._clients)
        taken.latencies, self._latencies = Histogram(self._latencies), []
        taken.cpu_s = cpu_s
        return taken

    def settle(self, seconds: float) -> list[LoadSession]:
        """Send nothing more, and return the sessions whose statements outlast `seconds`."""
        end = perf_counter() + seconds
        while self._selector.get_map() and (left := end - perf_counter()) > 0:
            for key, _ in self._selector.select(left):
                event = DONE
                with suppress(ErrorReply, HostplanError):
                    event = key.data.session.advance()
                if event == DONE:
                    self._selector.unregister(key.fd)
                    key.data.session.close()
        return [key.data.session for key in self._selector.get_map().values()]
