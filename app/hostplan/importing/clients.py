"""Finds which runs of an import were load clients of one test, and combines them."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from hostplan.errors import HostplanError
from hostplan.importing.paths import Labels
from hostplan.phrases import count, listing, number
from hostplan.reading.results import Problem
from hostplan_models.records import Run, Setup, Source

MISSING_CLIENT = "client missing"
NOT_COMBINED = "not combined"

_Step = tuple[str, Run]
"""A run with its identity."""


class _ClientLog(NamedTuple):
    """The runs of one setup in one file."""

    name: str
    steps: list[_Step]

    @property
    def sweep(self) -> tuple[int, ...]:
        return tuple(run.connections for _, run in self.steps)

    @property
    def folder(self) -> PurePath:
        return PurePath(self.name).parent


def combine_clients(
    runs: dict[str, Run], labels: dict[str, Labels], failed: Collection[str]
) -> tuple[dict[str, Run], list[Problem]]:
    """`labels` are each file's path labels, and `failed` the logs that gave no result."""
    setups: dict[Setup, dict[str, _ClientLog]] = defaultdict(dict)
    for identity, run in runs.items():
        logs = setups[run.setup._replace(host=run.setup.host.casefold())]
        logs.setdefault(run.source.file, _ClientLog(run.source.file, [])).steps.append(
            (identity, run)
        )
    # A client that broke off may say too little of its workload to land in the others' setup.
    useful = {run.source.file for run in runs.values() if run.usable}
    broken = [name for logs in setups.values() if useful.isdisjoint(logs) for name in logs]
    combined: dict[str, Run] = {}
    problems: list[Problem] = []
    for logs in setups.values():
        own = {labels[name]._replace(connections=None) for name in logs}
        lost = [
            name
            for name in (*failed, *broken)
            if name not in logs and labels[name]._replace(connections=None) in own
        ]
        tests = _tests(list(logs.values()), problems)
        clients = max(map(len, tests))
        if lost and all(len(test) == clients for test in tests):
            clients += 1
        for test in tests:
            for steps, is_whole in _steps(test):
                is_missing = not is_whole or len(test) < clients
                combined.update(_combined(steps, lost, problems, is_missing=is_missing))
    return combined, list(dict.fromkeys(problems))


def _tests(logs: list[_ClientLog], problems: list[Problem]) -> list[list[_ClientLog]]:
    """The logs that ran together: those of one folder, or of one load in a sweep, or else all."""
    alike = Counter((log.folder, log.sweep) for log in logs)
    by_folder = max(alike.values()) > 1
    sweeps = Counter(log.sweep for log in logs)
    by_load = sum(files > 1 for files in sweeps.values()) > 1
    tests = defaultdict(list)
    for log in logs:
        tests[by_folder and log.folder, by_load and log.sweep].append(log)
    if len(tests) > 1 or len(sweeps) > 1:
        sums = [" + ".join(str(log.sweep[0]) for log in test) for test in tests.values()]
        message = (
            f"The clients were taken to be {count(len(tests), 'test')}, with {listing(sums, 4)} "
            "connections. If that is wrong, import the clients of each test on their own."
        )
        problems.append(Problem(logs[0].name, None, message))
    return list(tests.values())


def _steps(test: list[_ClientLog]) -> Iterator[tuple[list[_Step], bool]]:
    """The runs that were simultaneous, and whether they surely are all of them."""
    longest = max((log.sweep for log in test), key=len)
    # Where a log lacks a run, only the steps before the gap can be paired with certainty.
    is_aligned = all(len(log.sweep) == len(longest) for log in test)
    for index in range(len(longest)):
        steps = [log.steps[index] for log in test if index < len(log.steps)]
        same_so_far = all(log.sweep[: index + 1] == longest[: index + 1] for log in test)
        yield steps, is_aligned or same_so_far


def _combined(
    steps: list[_Step], lost: Sequence[str], problems: list[Problem], *, is_missing: bool
) -> dict[str, Run]:
    identities, runs = zip(*steps, strict=True)
    source = runs[0].source
    if len(runs) == 1 and not is_missing:
        message = "No other log has this setup, so the runs were not combined. Check the labels."
        problems.append(Problem(source.file, None, message))
        return dict(steps)
    try:
        run = combine_runs(runs) if len(runs) > 1 else runs[0]
    except HostplanError as error:
        problems.append(Problem(source.file, source.line, f"Not combined, and not used. {error}"))
        return {identity: _unusable(run, NOT_COMBINED) for identity, run in steps}
    if is_missing:
        cause = f"{listing(lost, 3)} gave no result" if lost else "a client's run is missing"
        message = f"The run is not used: {cause}. Import the logs of all clients."
        problems.append(Problem(source.file, source.line, message))
        run = _unusable(run, MISSING_CLIENT)
    parts = " ".join((*sorted(identities), *run.flags[-1:] * is_missing))
    return {hashlib.sha256(parts.encode()).hexdigest(): run}


def _unusable(run: Run, flag: str) -> Run:
    return run._replace(usable=False, flags=(*run.flags, flag))


COMBINED = "combined"
_MOST_DURATION_RATIO = 1.1


def combine_runs(runs: Sequence[Run]) -> Run:
    """Connections and throughput add, and the mean is weighted by operations.

    Percentiles cannot be derived from those of the parts, so they are dropped.
    """
    _check(runs)
    rates = [run.throughput or 0.0 for run in runs]
    throughput = math.fsum(rates) if all(rates) else None
    avg_ms = None
    if throughput and all(run.avg_ms for run in runs):
        avg_ms = math.fsum((r.avg_ms or 0) * (r.throughput or 0) for r in runs) / throughput
    first = runs[0].source
    return Run(
        runs[0].setup,
        sum(run.connections for run in runs),
        throughput,
        avg_ms=avg_ms,
        duration_s=min((run.duration_s for run in runs if run.duration_s), default=None),
        usable=throughput is not None and all(run.usable for run in runs),
        flags=tuple(dict.fromkeys((COMBINED, *(flag for run in runs for flag in run.flags)))),
        workload=runs[0].workload,
        source=Source(
            first.file,
            first.line,
            "\n\n".join(f"{run.source}\n{run.source.excerpt}".rstrip() for run in runs),
        ),
    )


def _check(runs: Sequence[Run]) -> None:
    if len(runs) < 2:
        raise HostplanError("Combining needs the runs of two or more load clients.")
    setups = [run.setup._replace(host=run.setup.host.casefold()) for run in runs]
    for field, values in zip(setups[0]._fields, zip(*setups, strict=True), strict=True):
        if len(set(values)) > 1:
            raise HostplanError(
                f"The runs differ in {field.replace('_', ' ')}, so they are not clients of one "
                "test. Combine only runs of one setup."
            )
    files = [run.source.file for run in runs if run.source.file]
    if repeated := next((file for file in files if files.count(file) > 1), None):
        raise HostplanError(
            f"The runs in {repeated} came one after another. Combine one run from each file."
        )
    durations = [run.duration_s for run in runs if run.usable and run.duration_s]
    if durations and max(durations) > _MOST_DURATION_RATIO * min(durations):
        raise HostplanError(
            f"The runs lasted from {number(min(durations))} to {number(max(durations))} s, so "
            "their rates do not add up. Run all clients for the same time."
        )
