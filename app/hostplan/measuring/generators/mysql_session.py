"""PyMySQL logs in; the load then uses its socket, as decoding rows would measure the client."""

import socket
import ssl
from collections.abc import Sequence
from contextlib import suppress
from selectors import EVENT_READ, EVENT_WRITE
from typing import Any, Self

import pymysql

from hostplan.errors import HostplanError
from hostplan.measuring.generators.loop import DONE, ErrorReply, lost
from hostplan.measuring.servers.address import Address
from hostplan.measuring.servers.connecting import open_mysql

_OK, _LOCAL_FILE, _EOF, _ERROR = 0x00, 0xFB, 0xFE, 0xFF
_FULL_PACKET = 0xFFFFFF
_MORE_RESULTS = 0x08
_INTEGER_BYTES = {0xFC: 3, 0xFD: 4, 0xFE: 9}


class ReplyReader:
    """For the text protocol without CLIENT_DEPRECATE_EOF, which is what PyMySQL agrees on."""

    def __init__(self) -> None:
        self._kept = b""
        self._to_skip = 0
        self._is_continued = False
        # A result set has one EOF packet after its columns and one after its rows.
        self._eofs_left = 0

    def feed(self, data: bytes) -> bool:
        """Whether the reply is now complete. Raises `ErrorReply` if an error ends it."""
        data = self._kept + data
        at, size = self._to_skip, len(data)
        self._kept, self._to_skip = b"", 0
        while at + 4 < size:
            length = data[at] | data[at + 1] << 8 | data[at + 2] << 16
            kind, end = data[at + 4], at + 4 + length
            if self._is_continued or length == _FULL_PACKET:
                self._is_continued = length == _FULL_PACKET
            elif kind >= _EOF or not self._eofs_left:
                if end > size:
                    break
                if self._ends_reply(kind, data[at + 4 : end]):
                    return True
            at = end
        self._kept, self._to_skip = data[at:], max(0, at - size)
        return False

    def _ends_reply(self, kind: int, packet: bytes) -> bool:
        if kind == _EOF:
            self._eofs_left -= 1
            return not (self._eofs_left or packet[3] & _MORE_RESULTS)
        if kind == _OK:
            at = 1 + _INTEGER_BYTES.get(packet[1], 1)
            at += _INTEGER_BYTES.get(packet[at], 1)
            return not packet[at] & _MORE_RESULTS
        if kind == _ERROR:
            self._eofs_left = 0
            code = int.from_bytes(packet[1:3], "little")
            raise ErrorReply(f"{packet[9:].decode(errors='replace')} (error {code})")
        if kind == _LOCAL_FILE:
            raise HostplanError("The server asked for a local file. A test never sends one.")
        self._eofs_left = 2
        return False


_QUERY = b"\x03"
# More than a TLS record, so that no decrypted bytes stay where the selector cannot see them.
_READ_BYTES = 65536
_WHICH_SERVER = "SELECT @@hostname, @@port, @@server_id"
# Without the alias, ProxySQL would answer by itself, with the id of its greeting.
_WHICH_SESSION = "SELECT CONNECTION_ID() AS backend"


class MysqlSession:
    def __init__(self, address: Address) -> None:
        self._connection = open_mysql(address)
        self._id, self._server = _identity(self._connection)
        self.may_be_pooled = self._server is None
        self._socket: socket.socket = vars(self._connection)["_sock"]
        self._socket.setblocking(False)
        self._reply = ReplyReader()
        self._unsent = b""

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, statement: str) -> int:
        # The limit on the user's SQL keeps a statement within one packet.
        payload = _QUERY + statement.encode()
        self._unsent = len(payload).to_bytes(4, "little") + payload
        return self.advance()

    def advance(self) -> int:
        try:
            if self._unsent:
                self._unsent = self._unsent[self._socket.send(self._unsent) :]
                return EVENT_WRITE if self._unsent else EVENT_READ
            data = self._socket.recv(_READ_BYTES)
        except (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError):
            return EVENT_WRITE if self._unsent else EVENT_READ
        except OSError as error:
            raise lost(error.strerror or error) from None
        if not data:
            raise lost("the server closed it")
        return DONE if self._reply.feed(data) else EVENT_READ

    def close(self) -> None:
        self._connection.close()

    @classmethod
    def interrupt(cls, address: Address, sessions: Sequence[Self]) -> None:
        # A pooled backend may serve someone else by now, so its statement is left to the pooler.
        if not (direct := [session for session in sessions if not session.may_be_pooled]):
            return
        with open_mysql(address) as connection, connection.cursor() as cursor:
            _, server = _identity(connection)
            for session in direct:
                # Behind a load balancer, the same id on another server is someone else's.
                if session._server == server:
                    with suppress(pymysql.Error):
                        cursor.execute(f"KILL {session._id}")


def _identity(connection: "pymysql.Connection[Any]") -> tuple[int, object]:
    """The session's id, and its server unless a pooler greeted with an id of its own."""
    with connection.cursor() as cursor:
        cursor.execute(_WHICH_SESSION)
        backend = int(cursor.fetchall()[0][0])
        # The greeting has room for 32 bits.
        if backend % 2**32 != vars(connection)["server_thread_id"][0]:
            return backend, None
        cursor.execute(_WHICH_SERVER)
        return backend, cursor.fetchall()
