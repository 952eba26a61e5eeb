"""A process that sends its share of one step's load."""

import faulthandler
import os
import pickle
import sys
from contextlib import suppress
from threading import Event, Thread
from typing import IO, NoReturn

from hostplan.errors import HostplanError
from hostplan.measuring.generators.loop import LoadSession, Loop, as_sent
from hostplan.measuring.generators.messages import HANG_UP_S, READY, WORKER_ARGUMENT, Job, post
from hostplan.measuring.servers.address import Family
from hostplan.measuring.servers.failures import explain

_SETTLE_S = 0.1


def serve_if_asked() -> None:
    """A frozen application starts itself as its workers, so its entry point calls this first."""
    if sys.argv[1:] == [WORKER_ARGUMENT]:
        # A windowed application has no sys.stdin or sys.stdout, but it has their descriptors.
        _serve(os.fdopen(0, "rb"), os.fdopen(1, "wb"))


def _serve(orders: IO[bytes], reports: IO[bytes]) -> NoReturn:
    go, stop = Event(), Event()
    with suppress(EOFError, OSError):
        job = pickle.load(orders)
        Thread(target=_listen, args=(orders, go, stop), daemon=True).start()
        try:
            _work(job, reports, go, stop)
        except Exception as error:
            post(reports, _told(error))
    # An orderly exit would wait for the listener to let go of its stream.
    os._exit(0)


def _told(error: Exception) -> HostplanError:
    if isinstance(error, HostplanError):
        return error
    return HostplanError(f"The load generator failed: {error!r}")


def _listen(orders: IO[bytes], go: Event, stop: Event) -> None:
    try:
        pickle.load(orders)
    except (EOFError, OSError):
        os._exit(0)
    go.set()
    with suppress(OSError):
        orders.read()
    stop.set()


def _work(job: Job, reports: IO[bytes], go: Event, stop: Event) -> None:
    kind = _session_kind(job.address.family)
    try:
        sessions = [kind(job.address) for _ in range(job.connections)]
    except Exception as error:
        raise explain(error, job.address) from None
    may_be_pooled = any(session.may_be_pooled for session in sessions)
    loop = Loop(sessions, as_sent(job.script, job.address.family, may_be_pooled))
    post(reports, READY)
    go.wait()
    try:
        for piece in loop.run(job.slices, stop):
            post(reports, piece)
    finally:
        _hang_up(job, kind, loop)


def _session_kind(family: Family) -> type[LoadSession]:
    if family == "mysql":
        from hostplan.measuring.generators.mysql_session import MysqlSession

        return MysqlSession
    from hostplan.measuring.generators.postgresql_session import PostgresqlSession

    return PostgresqlSession


def _hang_up(job: Job, kind: type[LoadSession], loop: Loop) -> None:
    # This timer ends the process even while a driver waits for a dead server and holds the GIL.
    faulthandler.dump_traceback_later(HANG_UP_S, exit=True, file=os.open(os.devnull, os.O_WRONLY))
    if running := loop.settle(_SETTLE_S):
        # If the server cannot be reached, disconnecting is all that is left to do.
        with suppress(Exception):
            kind.interrupt(job.address, running)


if __name__ == "__main__":
    serve_if_asked()
