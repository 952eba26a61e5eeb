"""Finds runs whose figures contradict their labels."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from hostplan.importing.tuning import merge_tuning
from hostplan.phrases import number
from hostplan.reading.quality import RATE_LIMITED
from hostplan.reading.results import ImportOptions, Problem, Question
from hostplan_models.records import Run, Setup

_MOST_RATIO = 4
"""Repeats of one test are never further apart than this."""
_LEAST_BUSY_SHARE = 0.8
_REPEATS = Question(
    "repeats", (("same", "They repeat one test"), ("apart", "Each file is a setup of its own"))
)


def mark_throttled(runs: dict[str, Run]) -> dict[str, Run]:
    """A BenchBase summary states no rate limit, but a sweep shows one: more terminals only idle."""
    timed = {
        key: run for key, run in runs.items() if run.workload.tool == "benchbase" and run.avg_ms
    }
    marked = dict(runs)
    for identity, run in timed.items():
        rate = run.throughput or 0
        is_idle = rate * (run.avg_ms or 0) / 1000 < _LEAST_BUSY_SHARE * run.connections
        fewer = (
            o for o in timed.values() if o.setup == run.setup and o.connections < run.connections
        )
        if (
            run.usable
            and is_idle
            and any(math.isclose(o.throughput or 0, rate, rel_tol=0.02) for o in fewer)
        ):
            marked[identity] = run._replace(usable=False, flags=(*run.flags, RATE_LIMITED))
    return marked


def settle_repeats(
    runs: dict[str, Run], options: ImportOptions
) -> tuple[dict[str, Run], list[Problem]]:
    """Holds back the setups whose files disagree, until the user says what they are."""
    answer = options.answer(_REPEATS)
    doubted = {} if answer == "same" else _far_apart(_repeats(runs.values()))
    settled = {identity: run for identity, run in runs.items() if run.setup not in doubted}
    if answer != "apart":
        ask = "Do they repeat one test, or is each file a setup of its own?"
        return settled, [
            Problem(run.source.file, run.source.line, f"{gap} {ask}", _REPEATS)
            for run, gap in doubted.values()
        ]
    for identity, run in runs.items():
        if run.setup in doubted:
            file = "/".join(PurePath(run.source.file).parts[-2:])
            tuning = merge_tuning(run.setup.tuning, defaults=(("file", file),))
            settled[identity] = run._replace(setup=run.setup._replace(tuning=tuning))
    return settled, []


def against_library(new: Sequence[Run], held: Sequence[Run]) -> Iterator[Problem]:
    """What casts doubt on runs that are being stored."""
    undo = "undo this import and correct its labels"
    earlier = {(run.setup, run.connections): run for run in held}
    pairs = ((run, earlier.get((run.setup, run.connections), run)) for run in new if run.usable)
    for run, gap in _far_apart(pairs).values():
        message = f"{gap} They count as repeats. If they are different tests, {undo}."
        yield Problem(run.source.file, run.source.line, message)
    files: dict[tuple[bool, str, str], set[object]] = defaultdict(set)
    for is_new, runs in ((False, held), (True, new)):
        for run in filter(lambda run: run.throughput, runs):
            figures = run.connections, run.throughput, run.avg_ms, run.p95_ms
            files[is_new, run.source.file, run.setup.host].add(figures)
    first: dict[frozenset[object], tuple[str, str]] = {}
    for (is_new, file, host), content in files.items():
        other_file, other = first.setdefault(frozenset(content), (file, host))
        # A table that names both hosts says so itself.
        is_stated = file == other_file and (True, file, other) in files
        if is_new and other.casefold() != host.casefold() and not is_stated:
            message = f"Its runs on {host} equal those of {other_file} on {other} in every figure."
            yield Problem(file, None, f"{message} If only one host ran them, {undo}.")


def _repeats(runs: Iterable[Run]) -> Iterator[tuple[Run, Run]]:
    """Pairs from two files of one folder. Folders that share a setup have a notice of their own."""
    firsts: dict[tuple[Setup, int, str], Run] = {}
    for run in filter(lambda run: run.usable, runs):
        folder = os.path.dirname(run.source.file)  # noqa: PTH120 (far quicker)
        first = firsts.setdefault((run.setup, run.connections, folder), run)
        if first.source.file != run.source.file:
            yield run, first


def _far_apart(pairs: Iterable[tuple[Run, Run]]) -> dict[Setup, tuple[Run, str]]:
    """For each setup, a run that is many times faster or slower than its repeat, and how so."""
    found = {}
    for run, other in pairs:
        slow, fast = sorted((run.throughput or 0, other.throughput or 0))
        if fast > _MOST_RATIO * slow > 0:
            gap = f"This run and {other.source} have the same labels and connections, yet"
            found[run.setup] = run, f"{gap} one is {number(round(fast / slow))} times as fast."
    return found
