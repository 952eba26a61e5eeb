"""Storing and reading runs."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

from hostplan.library.changes import Change
from hostplan.library.file import Connection, Damaged, checked_rows
from hostplan.library.schema import COUNTED, facts_in_name, workload_facts
from hostplan_models.records import ResourceUse, Run, Setup, Source, Workload

_LABELS = "host, engine, engine_version, workload, tuning, unit, workload_facts"
_FIGURES = "connections, throughput, avg_ms, p95_ms, p99_ms, duration_s, usable, flags, file, line"
_figures = attrgetter(
    "connections", "throughput", "avg_ms", "p95_ms", "p99_ms", "duration_s", "usable"
)
_NUMBER_TYPES = {int, float, type(None)}


class StoredRun(NamedTuple):
    id: int
    import_id: int
    excluded: bool
    """The user has left it out of fits."""
    run: Run
    """Without its source's excerpt."""

    @property
    def counts(self) -> bool:
        return self.run.usable and not self.excluded and self.run.throughput is not None


class CountedRuns(NamedTuple):
    """The runs of one workload and unit that fits use."""

    hosts: set[str]
    by_import: Counter[int]
    digest: str
    """Differs whenever the runs do."""


def _label_cells(setup: Setup, workload: Workload) -> tuple[str, ...]:
    """A run that brings no facts of its workload gets those that the name tells."""
    facts = workload_facts(workload) if workload.name else facts_in_name(setup.workload)
    tuning = json.dumps(dict(setup.tuning), ensure_ascii=False)
    return setup.host, setup.engine, setup.engine_version, setup.workload, tuning, setup.unit, facts


def unseen_runs(db: Connection, runs: Mapping[str, Run]) -> dict[str, Run]:
    """Those of the runs, by identity, that the library does not hold."""
    seen = {identity for (identity,) in db.execute("SELECT identity FROM live_runs")}
    return {identity: run for identity, run in runs.items() if identity not in seen}


def add_runs(change: Change, import_id: int, runs: Mapping[str, Run]) -> None:
    labels, flags = cache(_label_cells), cache(json.dumps)
    change.add(
        "runs",
        f"import_id, identity, {_LABELS}, {_FIGURES}, excerpt, resource_use",
        (
            (
                import_id,
                identity,
                *labels(run.setup, run.workload),
                *_figures(run),
                flags(run.flags),
                *run.source,
                run.use and json.dumps(run.use._asdict()),
            )
            for identity, run in runs.items()
        ),
    )


def revise_runs(change: Change, revised: Iterable[StoredRun]) -> None:
    """Store new labels and exclusions. A run keeps its identity, so its file adds no copy."""
    labels = cache(_label_cells)
    for stored in revised:
        change.db.execute(
            f"""INSERT INTO runs (added_in, excluded, {_LABELS}, import_id, identity, {_FIGURES},
                excerpt, resource_use)
            SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, import_id, identity, {_FIGURES}, excerpt, resource_use
            FROM live_runs WHERE id = ?""",
            (change.id, stored.excluded, *labels(stored.run.setup, stored.run.workload), stored.id),
        )
        change.remove("runs", "id", [stored.id])


def remove_runs(change: Change, ids: Iterable[int]) -> None:
    change.remove("runs", "id", ids)


def summarise_studies(db: Connection) -> dict[tuple[str, str], CountedRuns]:
    """By workload and unit, from an index alone."""
    rows = db.execute(
        f"""SELECT workload, unit, host, import_id, count(*), group_concat(id) FROM live_runs
        WHERE {COUNTED} GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4"""
    )
    studies = defaultdict(list)
    for workload, unit, *group in rows:
        studies[workload, unit].append(group)
    summaries = {}
    for study, groups in studies.items():
        hosts, by_import, digest = set(), Counter[int](), hashlib.sha256()
        for host, import_id, runs, ids in groups:
            hosts.add(host)
            by_import[import_id] += runs
            digest.update(f"{ids},".encode())
        summaries[study] = CountedRuns(hosts, by_import, digest.hexdigest())
    return summaries


def read_runs(db: Connection) -> list[StoredRun]:
    return _read(db, "TRUE")


def read_counted_runs(db: Connection, workload: str, unit: str) -> list[StoredRun]:
    return _read(db, f"{COUNTED} AND workload = ? AND unit = ?", workload, unit)


def read_workloads(db: Connection, workload: str, unit: str) -> list[Workload]:
    """Return each different account that a study's counted runs give of their workload."""
    rows = db.execute(
        f"""SELECT DISTINCT workload_facts FROM live_runs
        WHERE {COUNTED} AND workload = ? AND unit = ?""",
        (workload, unit),
    )
    return [_workload(workload, facts) for (facts,) in rows]


def read_engines(db: Connection, workload: str, unit: str) -> set[str]:
    rows = db.execute(
        f"SELECT DISTINCT engine FROM live_runs WHERE {COUNTED} AND workload = ? AND unit = ?",
        (workload, unit),
    )
    return {engine for (engine,) in rows}


def _read(db: Connection, condition: str, *values: str) -> list[StoredRun]:
    @cache
    def setup(host: str, engine: str, version: str, workload: str, tuning: str, unit: str) -> Setup:
        return Setup(host, engine, version, workload, tuple(_texts(tuning, dict).items()), unit)

    @cache
    def flag_list(text: str) -> tuple[str, ...]:
        return tuple(_texts(text, list))

    workload = cache(_workload)
    rows = db.execute(
        f"""SELECT id, import_id, excluded, {_LABELS}, {_FIGURES}, resource_use FROM live_runs
        WHERE {condition} ORDER BY import_id, file, line, id""",
        values,
    )
    found = []
    for (
        run_id,
        import_id,
        excluded,
        host,
        engine,
        version,
        name,
        tuning,
        unit,
        facts,
        *rest,
    ) in rows:
        *figures, usable, flags, file, line, use = rest
        if not _NUMBER_TYPES.issuperset(map(type, figures)):
            raise Damaged
        labels = setup(host, engine, version, name, tuning, unit)
        notes = bool(usable), flag_list(flags), Source(file, line), workload(name, facts)
        run = Run._make((labels, *figures, *notes, use and _use(use)))
        found.append(StoredRun(run_id, import_id, bool(excluded), run))
    return found


def _workload(name: str, stored: str) -> Workload:
    try:
        facts = json.loads(stored)
        parameters = tuple(facts.pop("parameters", {}).items())
        workload = Workload(name, parameters=parameters, **facts)
    except (ValueError, TypeError, AttributeError) as error:
        raise Damaged from error
    checked_rows(Workload, [workload])
    return workload


def _use(stored: str) -> ResourceUse:
    try:
        use = ResourceUse(**json.loads(stored))
    except (ValueError, TypeError) as error:
        raise Damaged from error
    if not _NUMBER_TYPES.issuperset(map(type, use)):
        raise Damaged
    return use


def _texts(stored: str, kind: type) -> Any:
    """A JSON list or object of texts."""
    try:
        found = json.loads(stored)
    except ValueError as error:
        raise Damaged from error
    values = found.values() if isinstance(found, dict) else found
    if type(found) is not kind or not all(isinstance(value, str) for value in values):
        raise Damaged
    return found


def read_run_excerpt(db: Connection, run_id: int) -> str:
    row = db.execute("SELECT excerpt FROM runs WHERE id = ?", (run_id,)).fetchone()
    return str(row[0]) if row else ""
