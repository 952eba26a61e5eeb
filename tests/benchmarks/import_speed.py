"""Importing 2,000 logs of 100 KB, against reading their lines. Times are CPU time.

python -m tests.benchmarks.import_speed
"""

import random
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

from hostplan.operations.importing import import_name, read_files, store_batch
from hostplan.operations.workspace import Workspace
from hostplan.reading.results import ImportOptions
from tests.support.trees import log

LOG_BYTES = 100_000


def write_logs(folder, count):
    """A real log, with its interval lines continued to fill the size."""
    lines = log().splitlines(keepends=True)
    intervals = [line for line in lines if line.startswith("[ ")]
    start = lines.index(intervals[0])
    noise = random.Random(0)
    body = "".join(
        f"[ {second}s ]{noise.choice(intervals).partition(']')[2]}"
        for second in range(1, LOG_BYTES // len(intervals[0]))
    )
    text = "".join((*lines[:start], body, *lines[start + len(intervals) :]))
    for number in range(count):
        path = folder / f"host{number // 40}" / f"{number // 10 % 4 + 1}G" / f"{number}.log"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("775.68", f"{700 + number / 10:.2f}"))


def read_lines(folder):
    for path in folder.rglob("*.log"):
        with path.open(encoding="utf-8") as lines:
            for _ in lines:
                pass


def import_logs(path, count):
    with tempfile.TemporaryDirectory() as scratch:
        batch = read_files([path], ImportOptions(pattern="{host}/{innodb_buffer_pool_size}/*"))
        summary = store_batch(Workspace(Path(scratch, "a.hostplan")), batch, import_name([path]))
    assert (summary.runs, summary.problems) == (count, ())


def cpu_seconds(work, *arguments):
    times = []
    for _ in range(3):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        few, many = Path(scratch, "few"), Path(scratch, "many")
        write_logs(few, 200)
        write_logs(many, 2000)
        tenth = cpu_seconds(import_logs, few, 200)
        reading, whole = cpu_seconds(read_lines, many), cpu_seconds(import_logs, many, 2000)
        archive = Path(shutil.make_archive(str(many), "gztar", many))
        packed = cpu_seconds(import_logs, archive, 2000)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
    print(f"2,000 logs: {whole:.2f} s; as tar.gz {packed:.2f} s; reading lines {reading:.2f} s")
    results = {
        "Times as long as reading lines": (whole / reading, 10),
        "Times as long as 200 logs": (whole / tenth, 12),
        "Peak memory in MB": (megabytes, 300),
    }
    for name, (figure, limit) in results.items():
        print(f"{name}: {figure:.1f} (limit {limit})")
    return int(any(figure > limit for figure, limit in results.values()))


if __name__ == "__main__":
    sys.exit(main())
