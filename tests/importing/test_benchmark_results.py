"""The result file of `benchmark --script`, as people copy it about."""

import pytest

from hostplan.importing.batch import read_batch
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions
from tests.importing.samples import BENCHMARK_RESULT as RESULT

RUNS = [("on", 1, 500), ("on", 4, 2000), ("off", 1, 500)]


def read(text):
    batch = read_batch([Document.from_bytes("result.txt", text.encode())], ImportOptions())
    runs = batch.runs.values()
    found = [(r.setup.host, dict(r.setup.tuning)["jit"], r.connections, r.throughput) for r in runs]
    return found, batch.problems


@pytest.mark.parametrize(
    "text",
    [RESULT, f"\n\n{RESULT}\n\n", RESULT.replace("\n", " \r\n"), RESULT.replace("\n", "\n\n")],
)
def test_blank_lines_and_spaces_change_nothing(text):
    assert read(text) == ([("lab", *run) for run in RUNS], [])


def test_joined_results_keep_their_own_hosts():
    found, problems = read(f"{RESULT}\n{RESULT.replace('host lab', 'host m5.large')}")
    assert found == [(host, *run) for host in ("lab", "m5.large") for run in RUNS]
    assert not problems


@pytest.mark.parametrize("line", ["step 1", "step 4", "sweep jit=on", "sweep jit=off"])
def test_no_run_takes_the_labels_of_another(line):
    found, [problem] = read(RESULT.replace(f"\n{line}\n", "\n", 1))
    assert not found and "damaged" in problem.message
