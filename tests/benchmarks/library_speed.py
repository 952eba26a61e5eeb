"""A fitted library of 100,000 runs and 200,000 offers, from a new process to a ranking.

With a file name, the library is kept there for the next time.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import islice, product
from pathlib import Path
from statistics import median
from subprocess import DEVNULL

import numpy as np

from hostplan.library.imports import Import
from hostplan.operations.importing import store_batch
from hostplan.operations.workspace import Workspace
from hostplan.reading.results import Batch
from hostplan_models.records import Offer, Run, Setup, Source
from tests.benchmarks.start_speed import OUR_WINDOW
from tests.support.simulated import SWEEP, catalog, queue

RUNS, OFFERS, ROUNDS = 100_000, 200_000, 3
WORKLOADS = ("orders", "search", "billing", "sessions", "reports")
TERMS = {"on-demand": 1.0, "spot": 0.4, "1-year": 0.7, "3-year": 0.5}
HOSTS = [h for h in catalog() if h.provider == "aws" and h.clang_single]
RECOMMEND = ("-m", "hostplan", "recommend", "--throughput", "9000")
JOBS = {
    "recommend": (*RECOMMEND, "--library"),
    "recommend, any term, with disks": (*RECOMMEND, "--term=any", "--data-size=500", "--library"),
    "the window, to a drawn ranking": ("-c", OUR_WINDOW),
}


def made_up_runs():
    noise = np.random.default_rng(0)
    cases = product(range(RUNS), WORKLOADS, HOSTS[::3][:150], ("8G", "32G"), SWEEP)
    for line, (_, workload, host, pool, n) in enumerate(islice(cases, RUNS)):
        setup = Setup(host.id, "mysql", "8.0", workload, (("innodb_buffer_pool_size", pool),))
        rate = queue(host.id, n, WORKLOADS.index(workload)) * noise.lognormal(0, 0.03)
        source = Source("runs.log", line, "x" * 1000)
        yield f"{line:064x}", Run(setup, n, rate, p95_ms=1400 * n / rate, source=source)


def made_up_offers():
    noise = np.random.default_rng(1)
    managed = product(("mysql", "postgresql"), ("single-az", "multi-az"))
    cases = product(range(OFFERS), HOSTS, [("", ""), *managed], TERMS)
    for line, (region, host, (engine, deployment), term) in enumerate(islice(cases, OFFERS)):
        yield Offer(
            "aws",
            f"db.{host.id}" if engine else host.id,
            f"region-{region}",
            term=term,
            engine=engine,
            deployment=deployment,
            currency="USD",
            recurring_hourly=round(0.05 * host.vcpus * TERMS[term] * noise.lognormal(0, 0.1), 5),
            as_of="2026-01-01",
            source=Source("prices.csv", line, "x" * 400),
        )


def build(path):
    workspace = Workspace(path)
    batch = Batch(runs=dict(made_up_runs()), offers=list(made_up_offers()))
    store_batch(workspace, batch, Import("Made up", "2026-01-01"))
    contents = workspace.contents()
    for study in contents.studies:
        contents.planner(study)


def measure(arguments):
    """Seconds on the clock and of CPU, and peak megabytes."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *arguments], stdout=DEVNULL, stderr=DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(sys.argv[1]) if sys.argv[1:] else Path(folder, "large.hostplan")
        # The window must not note this library in the user's own settings.
        os.environ["XDG_CONFIG_HOME"] = folder
        if not path.exists():
            # In a process of its own, since a child starts with its parent's peak memory.
            code = "import sys, tests.benchmarks.library_speed as m; m.build(sys.argv[1])"
            subprocess.run([sys.executable, "-c", code, path], check=True)
        print(f"{path.stat().st_size / 1e6:.0f} MB on disk; the targets are 2 s and 600 MB")
        for name, job in JOBS.items():
            rounds = [measure([*job, path.resolve()]) for _ in range(ROUNDS)]
            wall, cpu, megabytes = map(median, zip(*rounds, strict=True))
            print(f"{name}: {wall:.2f} s, {cpu:.2f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
