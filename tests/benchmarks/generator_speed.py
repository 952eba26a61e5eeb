"""The built-in generator's throughput beside sysbench's and pgbench's, on the same queries."""

import os
import re
import subprocess
from contextlib import closing
from functools import partial
from statistics import median

from hostplan.measuring.generators.builtin import BuiltIn
from hostplan.measuring.own_sql import parse_sql
from hostplan.measuring.servers.connecting import connect
from hostplan.tools.transactions import standard_script, table_statements
from tests.support.servers import address_of, mariadb, postgresql, require

CONNECTIONS, ROWS, ROUNDS, SECONDS = 16, 100_000, 7, 1


def sysbench(server, workload):
    login = {"host": server.host, "port": server.port, "user": server.user, "db": server.database}
    options = [f"--mysql-{name}={value}" for name, value in login.items()]
    options += [f"--mysql-password={server.password}", "--db-ps-mode=disable"]
    options += [f"--threads={CONNECTIONS}", f"--time={SECONDS}", f"--table-size={ROWS}"]
    test = "oltp_" + workload.replace("-", "_")
    command = [require("sysbench"), test, *options, "--rand-type=uniform", "run"]
    output = subprocess.check_output(command, text=True)
    return float(re.search(r"transactions:.*\(([\d.]+) per sec", output)[1])


def pgbench(server, *options):
    login = ["-h", server.host, "-p", str(server.port), "-U", server.user, server.database]
    return subprocess.check_output(
        [require("pgbench"), *options, *login],
        env=os.environ | {"PGPASSWORD": server.password},
        stderr=subprocess.STDOUT,
        text=True,
    )


def pgbench_selects(server):
    threads = min(CONNECTIONS, os.cpu_count())
    output = pgbench(server, "-S", "-n", f"-c{CONNECTIONS}", f"-j{threads}", f"-T{SECONDS}")
    return float(re.search(r"tps = ([\d.]+)", output)[1])


def compare(title, server, script, reference):
    with closing(BuiltIn(address_of(server), script)) as generator:
        rounds = [
            (generator.run_step(CONNECTIONS, 0, SECONDS, lambda _: None), reference())
            for _ in range(ROUNDS)
        ]
    ratios = [ours.throughput / theirs for ours, theirs in rounds]
    print(
        f"{title}: {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}), "
        f"{median(ours.throughput for ours, _ in rounds):,.0f} ops/s, "
        f"{median(ours.client_cpu for ours, _ in rounds):.0%} of a core"
    )


def main():
    print(f"The median ratio of {ROUNDS} interleaved rounds; the target is 0.85")
    with mariadb() as server, connect(address_of(server)) as session:
        for statement in table_statements("mysql", "sbtest1", ROWS):
            session.query(statement)
        for workload in ("point-select", "read-only"):
            script = standard_script(workload, "sbtest1", ROWS)
            compare(f"sysbench {workload}", server, script, partial(sysbench, server, workload))
    with postgresql() as server:
        pgbench(server, "--initialize", "--scale=1")
        sql = f"SELECT abalance FROM pgbench_accounts WHERE aid = {{1..{ROWS}}}"
        script = parse_sql(sql, False, "postgresql")
        compare("pgbench -S", server, script, partial(pgbench_selects, server))


if __name__ == "__main__":
    main()
