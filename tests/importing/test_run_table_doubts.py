"""Whatever could change the meaning of a table's figures is understood or asked about."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hostplan.reading.results import Batch, Question
from hostplan_models.records import Run
from tests.support.tables import imported, points

EXAMPLES = settings(derandomize=True, database=None, deadline=None, max_examples=120)
# No word of any vocabulary starts with these letters.
UNKNOWN = st.builds(
    str.__add__, st.sampled_from(["zu", "Xo", "ж", "qv"]), st.text("abekmsé", max_size=6)
)


def asked(batch: Batch) -> Question:
    (question,) = {problem.question for problem in batch.problems if problem.question}
    return question


def answered(text: str, choice: str) -> Batch:
    batch = imported(text)
    assert not batch.runs
    return imported(text, answers=((asked(batch).key, choice),))


def runs(text: str) -> list[Run]:
    return list(imported(text).runs.values())


@EXAMPLES
@given(
    st.sampled_from(["tps", "QPS", "Throughput", "ops/sec", "transactions per second"]),
    st.sampled_from(["{0} {1}", "{1} {0}", "{0} ({1})", "{0} [{1}]", "{0}/{1}", "{0}_{1}"]),
    UNKNOWN,
)
def test_an_unknown_word_in_a_rates_heading_is_asked_about(rate: str, form: str, word: str) -> None:
    batch = answered(f"threads,{form.format(rate, word)}\n8,1.5\n16,2.5\n", "thousands")
    assert points(batch) == [(8, 1500), (16, 2500)]
    assert not any(run.setup.tuning for run in batch.runs.values())


@EXAMPLES
@given(
    UNKNOWN | st.sampled_from(["iops", "read %", "notes", "ram", "rows", "limit", "write ratio"]),
    st.sampled_from(["{}", "{}000", "{}.5", "v{}", "{} GB", "{}%"]),
    st.lists(st.integers(2, 99), min_size=2, max_size=2, unique=True),
)
def test_a_column_that_tells_rows_apart_is_kept(heading: str, form: str, sizes: list[int]) -> None:
    one, other = map(form.format, sizes)
    text = f"host,threads,tps,{heading}\na,8,100,{one}\na,8,170,{other}\n"
    batch = imported(text)
    batch = batch if batch.runs else answered(text, "setting")
    assert len({run.setup for run in batch.runs.values()}) == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("threads,TPS ('000)\n8,1.5", 1500),
        ("threads,tps x1000\n8,1.5", 1500),
        ("threads,TPS in Tausend\n8,1.5", 1500),
        ("threads,Queries/s (millions)\n8,1.5", 1.5e6),
        ("threads,QPS (万)\n8,1.5", 15000),
        ("threads,Throughput per hour\n8,7200", 2),
        ("threads,Throughput (RPM)\n8,120", 2),
        ("Results in NOPM\nthreads,throughput\n8,120", 2),
        ("Throughput in transactions per second\nthreads,tps\n8,120", 120),
        ("10 million rows, $2 per hour\nthreads,tps\n8,120", 120),
        ("threads,qps\n8,1.5M", 1.5e6),
        ("threads,qps\n8,1.5k ± 0.1k", 1500),
        ("threads,qps\n8,150 (+12%)", 150),
        ("threads,queries,duration\n8,7200,1:00:00", 2),
        ("threads,queries,runtime\n8,180,1m30s", 2),
        ("jobs threads,clients,tps\n2,8,120", 120),
        ("threads,tps\n8,120\n\nAs we had hoped, it scales very well.", 120),
    ],
)
def test_what_is_understood_is_converted(text: str, expected: float) -> None:
    assert points(imported(text + "\n")) == [(8, expected)]


@pytest.mark.parametrize(
    ("text", "choice", "expected"),
    [
        ("Werte in Tausend\nthreads,tps\n8,1.5", "thousands", 1500),
        ("Values are in myriads\nthreads,tps\n8,1.5", "as-written", 1.5),
        ("threads,tps\n8,1.5\nAll rates in millions", "millions", 1.5e6),
        ("Measured per minute\nthreads,throughput\n8,120", "per-minute", 2),
        ("threads,qps per client\n8,100", "per-connection", 800),
        ("threads,tps/thread\n8,100", "per-connection", 800),
        ("Durchsatz\nthreads,m5.large\n8,100", "as-written", 100),
    ],
)
def test_an_answer_settles_the_scale(text: str, choice: str, expected: float) -> None:
    assert points(answered(text + "\n", choice)) == [(8, expected)]


@pytest.mark.parametrize("label", ["Mean", "std dev", "max", "Mittelwert"])
def test_summary_rows_are_no_runs(label: str) -> None:
    batch = imported(f"threads,trial,tps\n8,1,700\n8,2,730\n8,{label},715\n")
    assert points(batch) == [(8, 700), (8, 730)]
    assert len({run.setup for run in batch.runs.values()}) == 1


def test_a_blank_label_continues_unless_the_row_sums_up() -> None:
    text = "host,disk,threads,tps\na,ssd,4,80.5\n,,8,140\n,,,220.5\nb,hdd,4,50\n,,8,90\n"
    found = [(run.setup.host, run.setup.tuning[0][1], run.throughput) for run in runs(text)]
    assert found == [("a", "ssd", 80.5), ("a", "ssd", 140), ("b", "hdd", 50), ("b", "hdd", 90)]
    assert len(imported(text, answers=((asked(imported(text)).key, "run"),)).runs) == 5


@pytest.mark.parametrize(
    ("heading", "good", "bad"),
    [
        ("Result", "PASS", "timed out"),
        ("success", "true", "false"),
        ("failed", "no", "yes"),
        ("exit code", "0", "137"),
        ("notes", "", "crashed halfway"),
        ("Flags", "", "not used: excluded"),
    ],
)
def test_a_failed_status_is_unusable(heading: str, good: str, bad: str) -> None:
    found = runs(f"threads,tps,{heading}\n8,100,{good}\n16,30,{bad}\n")
    assert [(run.usable, run.setup.tuning) for run in found] == [(True, ()), (False, ())]


def test_an_unknown_status_is_asked_about() -> None:
    (run,) = answered("threads,tps,status\n8,100,wobbly\n", "failed").runs.values()
    assert not run.usable


def test_exported_flags_carry_over() -> None:
    found = runs('threads,tps,Flags\n8,100,"client-bound, short"\n16,,not used: aborted\n')
    assert [(run.usable, run.flags) for run in found] == [
        (True, ("client-bound", "short")),
        (False, ("aborted",)),
    ]


def test_a_data_size_is_a_part_of_the_workload() -> None:
    found = runs("host,threads,tps,Records\na,8,100,10M\nb,8,500,10k\n")
    assert len({run.setup.workload for run in found}) == 2


@pytest.mark.parametrize(
    "text",
    [
        "Memory usage\nthreads,m5.large,c5.large\n1,10,11\n2,19,20\n",
        "host,metric,1 thread,4 threads\na,tps,10,38\na,p95 (ms),11,12\n",
    ],
)
def test_metrics_are_no_results(text: str) -> None:
    assert not runs(text)


def test_a_median_is_not_a_mean() -> None:
    assert runs("threads,tps,Latency median (ms)\n8,100,2.5\n")[0].avg_ms is None


def test_runs_in_columns_and_repeats_side_by_side() -> None:
    assert points(imported("qps,95.5,162\nusers,4,8\navg (ms),4.2,4.9\n")) == [(4, 95.5), (8, 162)]
    found = runs("users,qps,p99 ms,qps,p99 ms\n4,74,19,75,17\n")
    assert [(run.throughput, run.p99_ms) for run in found] == [(74, 19), (75, 17)]


def test_stacked_headings_over_a_last_label_column() -> None:
    text = "old,new,new,disk\nssl on,ssl on,ssl off\n10,11,12,ssd\n5,6,7,hdd\n"
    found = imported(text, connections=4).runs.values()
    assert sorted(run.throughput or 0 for run in found) == [5, 6, 7, 10, 11, 12]
    assert len({run.setup for run in found}) == 6


def test_too_many_runs_are_refused() -> None:
    batch = imported("threads,tps\n" + "8,100\n" * 100_001)
    assert not batch.runs
    assert "100,000" in batch.problems[0].message
