"""A step through SSH beside the same tool, with the same queries, run by hand on that machine.

Both sides leave out a benchmark's default warm-up.
"""

import os
import re
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import mean, median

from hostplan.measuring.campaign.request import CampaignRequest
from hostplan.measuring.generators.choosing import make_generator
from hostplan.measuring.servers.connecting import connect
from hostplan.tools.transactions import standard_script, table_statements
from tests.support.servers import address_of, mariadb, postgresql, require
from tests.support.ssh import sshd

CONNECTIONS, ROWS, SECONDS = 16, 100_000, 3
WARM_UP = int(CampaignRequest.warm_up)
ROUNDS = int(os.environ.get("ROUNDS", 31))
# A tool may end before it reports its last second.
BY_HAND_S = WARM_UP + SECONDS + 1


def by_hand(command, variables, rate):
    # A session of its own, as a login has: Linux shares the CPU out among sessions.
    output = subprocess.check_output(
        command,
        env=os.environ | variables,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    return mean(map(float, re.findall(rate, output)[WARM_UP : WARM_UP + SECONDS]))


def sysbench(server):
    login = {"host": server.host, "port": server.port, "user": server.user, "db": server.database}
    options = [f"--mysql-{name}={value}" for name, value in login.items()]
    options += [f"--threads={CONNECTIONS}", f"--time={BY_HAND_S}", f"--table-size={ROWS}"]
    options += ["--db-ps-mode=disable", "--rand-type=uniform", "--report-interval=1"]
    command = [require("sysbench"), "oltp_point_select", *options, "run"]
    return by_hand(command, {"MYSQL_PWD": server.password}, r" tps: ([\d.]+)")


def pgbench(server):
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "load.sql")
        script.write_text(f"\\set id random(1, {ROWS})\nSELECT c FROM sbtest1 WHERE id = :id;\n")
        options = [f"-c{CONNECTIONS}", f"-j{min(CONNECTIONS, os.cpu_count())}", f"-T{BY_HAND_S}"]
        login = ["-h", server.host, "-p", str(server.port), "-U", server.user, server.database]
        command = [require("pgbench"), "-n", "-P1", "-f", script, *options, *login]
        return by_hand(command, {"PGPASSWORD": server.password}, r" s, ([\d.]+) tps")


def compare(tool, server, machine):
    address = address_of(server, tls="disable")
    with connect(address) as session:
        for statement in table_statements(server.family, "sbtest1", ROWS):
            session.query(statement)
    script = standard_script("point-select", "sbtest1", ROWS)
    with closing(make_generator(tool.__name__, address, script, [machine])) as generator:
        sides = {
            "via": lambda: generator.run_step(CONNECTIONS, WARM_UP, SECONDS, id).throughput,
            "hand": lambda: tool(server),
        }
        orders = (sorted(sides, reverse=bool(turn % 2)) for turn in range(ROUNDS))
        rounds = [{side: sides[side]() for side in order} for order in orders]
    ratios = [each["via"] / each["hand"] for each in rounds]
    print(
        f"{tool.__name__}: {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}), "
        f"{median(each['via'] for each in rounds):,.0f} transactions/s",
        flush=True,
    )


def main():
    print(f"The median ratio of {ROUNDS} alternating rounds; the target is 0.95 to 1.05")
    with sshd() as ssh:
        for start, tool in ((mariadb, sysbench), (postgresql, pgbench)):
            with start() as server:
                compare(tool, server, ssh.machine())


if __name__ == "__main__":
    main()
