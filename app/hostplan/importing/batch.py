"""Reads many documents into one import."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from pathlib import Path
from typing import NamedTuple

from hostplan.errors import Progress, silent
from hostplan.importing import formats, settings_files
from hostplan.importing.archives import unpacked
from hostplan.importing.clients import combine_clients
from hostplan.importing.doubts import mark_throttled, settle_repeats
from hostplan.importing.labels import Labeller, filled, label_prices
from hostplan.importing.load import is_history
from hostplan.importing.load.fleet import file_series, matched_histories
from hostplan.importing.load.series import Series
from hostplan.importing.paths import AUTO, Labels, Pattern, Place, place_of
from hostplan.importing.settings_files import FolderSettings, layered
from hostplan.importing.soundness import MOST_CONNECTIONS, printable
from hostplan.importing.suggestions import HostGuesser, suggest_pattern
from hostplan.importing.tuning import merge_tuning
from hostplan.phrases import listing
from hostplan.reading.documents import Document, find_documents
from hostplan.reading.results import (
    Batch,
    ImportOptions,
    Parsed,
    Problem,
    Reading,
    ServerSettings,
    Unreadable,
)
from hostplan.reading.spellings import currency_code, engine_and_version
from hostplan_models.records import Run, Setup, Tuning, differing_names
from hostplan_models.records.databases import Database

_Histories = list[tuple[str, Sequence[Series]]]


class _Results(NamedTuple):
    """A file of runs. It has no readings if it is the log of a client that failed."""

    name: str
    place: Place
    readings: list[Reading]


def read_batch(
    documents: Sequence[Document],
    options: ImportOptions,
    progress: Progress = silent,
    named: Sequence[Path] = (),
    hosts: HostGuesser | None = None,
    stored: Callable[[], Sequence[Database]] = tuple,
) -> Batch:
    """A bad file or row becomes a problem. Only a bad option, or cancelling, raises.

    `named` are the paths that the user gave, at which a pattern starts. `stored` gives the
    library's databases, and is called only if there is a history.
    """
    currency = currency_code(options.currency)
    if options.connections is not None and not 1 <= options.connections <= MOST_CONNECTIONS:
        raise Unreadable(f"--connections is {options.connections}. Give 1 to {MOST_CONNECTIONS:,}.")
    pattern = None if options.pattern.strip() in ("", AUTO) else Pattern(options.pattern)
    batch, hosts = Batch(), hosts or HostGuesser()
    configs = _read_configs(options.configs, batch.problems)
    given = {place_of(str(path)) for path in options.configs}
    folders = FolderSettings()
    files: list[_Results] = []
    order: dict[str, int] = {}
    histories: _Histories = []
    for name, parsed, is_failed_log in _parsed(documents, options, progress, histories):
        order.setdefault(name, len(order))
        place = place_of(name)
        if parsed.readings or is_failed_log:
            files.append(_Results(name, place, parsed.readings))
        if parsed.settings and place not in given:
            folders.add(name, place[:-1], parsed.settings)
        fill = options.region, currency, parsed.usual_currency
        offers, assumed = label_prices(parsed.offers, *fill)
        storage, also_assumed = label_prices(parsed.storage, *fill)
        batch.offers += offers
        batch.storage += storage
        batch.hosts += parsed.hosts
        _add_databases(batch, name, parsed.databases)
        headings = {column.heading for column in batch.columns}
        batch.columns += [column for column in parsed.columns if column.heading not in headings]
        batch.problems += parsed.problems + (assumed or also_assumed)
    if histories:
        # The library's spelling of a name is the one that stays.
        names = [database.name for database in (*batch.databases, *stored())]
        now = {one.name.casefold(): one.host for one in (*stored(), *batch.databases)}
        batch.histories, unmatched = matched_histories(
            histories, names, options, lambda name: hosts.vcpus(now[name.casefold()])
        )
        batch.problems += unmatched
    if any(file.readings for file in files):
        if pattern is None:
            batch.suggested_pattern = _suggestion(files, options, named, hosts)
        if options.pattern.strip() == AUTO and batch.suggested_pattern:
            pattern = Pattern(batch.suggested_pattern)
        labels = _path_labels(files, pattern, named, batch.problems)
        _add_runs(batch, files, labels, options, folders, configs)
        suggested = "" if pattern else batch.suggested_pattern
        batch.problems += pooled_folders(batch.runs, suggested, has_pattern=bool(pattern))
        batch.runs, doubted = settle_repeats(mark_throttled(batch.runs), options)
        batch.problems += doubted
        batch.host_suggestions = hosts.suggestions(run.setup.host for run in batch.runs.values())
    batch.problems += folders.problems()
    batch.problems = list(dict.fromkeys(batch.problems))
    batch.problems.sort(key=lambda problem: (order.get(problem.file, -1), problem.line or 0))
    return batch


def _add_databases(batch: Batch, file: str, databases: Sequence[Database]) -> None:
    earlier = {one.name.casefold(): one for one in batch.databases} if databases else {}
    for database in databases:
        if (first := earlier.get(database.name.casefold())) is None:
            batch.databases.append(database)
        elif first != database:
            message = f"“{database.name}” is left out: an earlier file has that name. Rename one."
            batch.problems.append(Problem(file, None, message))


def _parsed(
    documents: Sequence[Document], options: ImportOptions, progress: Progress, histories: _Histories
) -> Iterator[tuple[str, Parsed, bool]]:
    """Each file's name and content, and whether it may be the log of a client that failed."""

    def report(name: str, done: int, share: float) -> None:
        progress(f"Reading {name}", (done + share) / len(documents))

    for done, outer in enumerate(documents):
        for found in unpacked(outer.unread()):
            if isinstance(found, Problem):
                yield found.file, Parsed(problems=[found]), options.combine
                continue
            report(found.name, done, 0)
            found = replace(found, encoding=options.encoding)
            parsed = _parse(found.watched(partial(report, found.name, done)), options, histories)
            is_failed = (
                options.combine
                and not (parsed.readings or parsed.settings or parsed.offers or parsed.hosts)
                and (not found.size or any(f.recognises(found) for f in formats.formats(options)))
            )
            yield found.name, parsed, is_failed


def _parse(document: Document, options: ImportOptions, histories: _Histories) -> Parsed:
    """A history joins `histories`, since its databases may be in a later file."""
    try:
        if not (options.columns or formats.is_log(document)) and is_history(document):
            histories.append((document.name, file_series(document, options)))
            return Parsed()
        return formats.parse(document, options)
    except Unreadable as error:
        return Parsed(problems=[printable(error.problem(document.name))])
    except (ValueError, ArithmeticError, LookupError, RecursionError) as error:
        message = f"It holds something unforeseen ({type(error).__name__}). Check it for damage."
        return Parsed(problems=[Problem(document.name, None, message)])


def _read_configs(paths: Sequence[Path], problems: list[Problem]) -> list[ServerSettings]:
    """Runs must not be stored without the tuning that was asked for, so a bad file raises."""
    documents, unreadable = find_documents(paths)
    if unreadable:
        raise Unreadable(str(unreadable[0]))
    configs = []
    for document in documents:
        try:
            document.refuse_over(settings_files.LIMIT_BYTES, settings_files.KIND)
            parsed = settings_files.parse(document)
        except Unreadable as error:
            raise Unreadable(f"{document.name}: {error}") from error
        problems += parsed.problems
        configs += [parsed.settings] if parsed.settings else []
    return configs


def _suggestion(
    files: Sequence[_Results], options: ImportOptions, named: Sequence[Path], hosts: HostGuesser
) -> str:
    """None for tables in one folder that name their hosts: they label themselves."""
    counts = [
        (file.place, {reading.connections for reading in file.readings})
        for file in files
        if file.readings
    ]
    has_hosts = all(reading.host for file in files for reading in file.readings)
    if has_hosts and len({file.place[:-1] for file in files}) == 1:
        return ""
    stated = [(place, loads.pop() if len(loads) == 1 else None) for place, loads in counts]
    needs_host = not has_hosts and not options.host.strip()
    return suggest_pattern(stated, named, hosts, needs_host=needs_host)


def _path_labels(
    files: Sequence[_Results],
    pattern: Pattern | None,
    named: Sequence[Path],
    problems: list[Problem],
) -> dict[str, Labels]:
    if pattern is None:
        return dict.fromkeys((file.name for file in files), Labels())
    labels = {}
    for file, found in zip(files, pattern.labels([f.place for f in files], named), strict=True):
        labels[file.name] = found or Labels()
        if found is None and file.readings:
            message = (
                f"The pattern {pattern.text} does not match this path, so it gives no labels. "
                "Change the pattern, or import the file on its own."
            )
            problems.append(Problem(file.name, None, message))
    return labels


def _add_runs(
    batch: Batch,
    files: Sequence[_Results],
    path_labels: dict[str, Labels],
    options: ImportOptions,
    folders: FolderSettings,
    configs: Sequence[ServerSettings],
) -> None:
    general = Labels(
        options.host,
        options.engine,
        options.engine_version,
        options.workload,
        options.connections,
        options.tuning,
    )

    @cache
    def outside(folder: Place, path: Labels, stated_engine: str) -> Labels:
        """The labels from outside a file. Of two that disagree, the nearer to it wins."""
        engine = _engine(stated_engine, path)
        near, far = folders.of(folder, engine), layered(configs, engine)
        if configs and not far.family:
            message = f"These are not settings of {engine}, so they were not applied to its runs."
            batch.problems.append(Problem(str(options.configs[0]), None, message))
        layers = (path, _as_labels(near), general, _as_labels(far))
        return reduce(filled, layers, Labels(engine=engine))

    labeller = Labeller(options.host_names)
    rest: dict[str, Tuning] = {}
    for file in filter(lambda file: file.readings, files):
        given = partial(outside, file.place[:-1], path_labels[file.name])
        runs, problems = labeller.runs(file.readings, given)
        engine = _engine(file.readings[0].engine, path_labels[file.name])
        rest[file.name] = folders.of(file.place[:-1], engine).rest
        batch.runs.update(runs)
        batch.problems += problems
    batch.runs = set_apart(batch.runs, rest)
    if options.combine:
        failed = [file.name for file in files if not file.readings]
        batch.runs, problems = combine_clients(batch.runs, path_labels, failed)
        batch.problems += problems


def _engine(stated: str, path: Labels) -> str:
    return engine_and_version(stated, "")[0] or path.engine


def _as_labels(settings: ServerSettings) -> Labels:
    return Labels("", settings.engine, settings.engine_version, tuning=settings.tuning)


# Keeps runs that may not be repeats from becoming one curve unnoticed.


def set_apart(runs: dict[str, Run], rest: Mapping[str, Tuning]) -> dict[str, Run]:
    """Adds to runs of one setup those of their files' remaining server settings that differ."""
    reported: dict[Setup, set[Tuning]] = defaultdict(set)
    for setup, file in {(run.setup, run.source.file) for run in runs.values()}:
        if rest.get(file):
            reported[setup].add(rest[file])
    differing = {setup: differing_names(all_) for setup, all_ in reported.items() if len(all_) > 1}
    apart = dict(runs)
    for identity, run in runs.items() if differing else ():
        names = differing.get(run.setup, ())
        if more := tuple(item for item in rest.get(run.source.file, ()) if item[0] in names):
            tuning = merge_tuning(run.setup.tuning, defaults=more)
            apart[identity] = run._replace(setup=run.setup._replace(tuning=tuning))
    return apart


def pooled_folders(runs: Mapping[str, Run], suggested: str, *, has_pattern: bool) -> list[Problem]:
    """One problem for each set of folders whose runs share a setup."""
    loads: dict[Setup, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for run in runs.values():
        loads[run.setup][os.path.dirname(run.source.file)].add(run.connections)  # noqa: PTH120
    pooled: dict[tuple[str, ...], None] = {}
    for folders in loads.values():
        overlap = sum(map(len, folders.values())) > len(set().union(*folders.values()))
        # A folder for each connection count is one sweep, once the user has described the tree.
        if len(folders) > 1 and (overlap or not has_pattern):
            pooled[tuple(folder or "." for folder in folders)] = None
    remedy = f"--pattern '{suggested}'" if suggested else "a --pattern that names those folders"
    return [
        Problem(
            folders[0],
            None,
            f"Runs in {listing(folders, 6)} have the same labels, so they count as repeats of one "
            f"setup. If they are not, label them with {remedy}.",
        )
        for folders in pooled
    ]
