"""Short quick-tests, and what they leave on a server or among the processes."""

import subprocess
import time
from contextlib import contextmanager

from hostplan.errors import silent
from hostplan.measuring.request import Request
from hostplan.operations.quicktesting import brief, run_quicktest
from tests.support.servers import address_of


def briefed(server, address=None, **changes):
    usual = {"host": "box", "connections": (1, 2), "seconds": 0.2, "warm_up": 0, "rows": 1000}
    return brief(address or address_of(server), Request(**usual | changes))


def measured(workspace, server, watch=lambda _: None, progress=silent, **changes):
    return run_quicktest(workspace, briefed(server, **changes), watch, progress)


def scratch_tables(server):
    listing = "SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'hostplan%'"
    return server.sql(listing).split()


def descendants(ancestor):
    """Their command lines, by process id."""
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
    rows = [line.split(maxsplit=2) for line in listing.splitlines()]
    found, parents = {}, {ancestor}
    while parents:
        children = {int(pid): args for pid, parent, args in rows if int(parent) in parents}
        found, parents = found | children, set(children)
    return found


def generators_of(ancestor):
    signs = ("--load-worker", "sysbench", "pgbench")
    return {pid: args for pid, args in descendants(ancestor).items() if any(map(args.count, signs))}


def soon(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.03)
    return result


@contextmanager
def only_tls(mysql_server):
    mysql_server.sql("SET GLOBAL require_secure_transport = ON")
    try:
        yield
    finally:
        mysql_server.sql("SET GLOBAL require_secure_transport = OFF")
