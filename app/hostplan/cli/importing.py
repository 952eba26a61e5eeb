"""The `import` command."""

import shlex
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from hostplan.cli.common import Call, command, table, warn
from hostplan.importing.benchmarks.run_table import ROLES
from hostplan.importing.paths import AUTO
from hostplan.importing.tuning import parse_tuning
from hostplan.operations.importing import ImportSummary, import_name, read_files, store_batch
from hostplan.phrases import count, rate_unit
from hostplan.reading.documents import Document
from hostplan.reading.results import Batch, ImportOptions, Problem, Question
from hostplan.wording.inventory import (
    database_document,
    inventory_sheet,
    series_document,
    series_sheet,
)
from hostplan.wording.records_json import Json, run_document
from hostplan.wording.sheet import Column, Sheet
from hostplan_models.records import Setup, differing_names, tuning_text
from hostplan_models.records.databases import Database


def _pair(text: str) -> tuple[str, str]:
    """Split at the first `=`, as a role may hold more; at the last if a plain role follows it."""
    is_plain = text.rpartition("=")[2].strip() in ROLES
    name, _, meaning = text.rpartition("=") if is_plain else text.partition("=")
    return name.strip(), meaning.strip()


def _pairs(_: object, __: object, texts: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    pairs = tuple(map(_pair, texts))
    if not all(map(all, pairs)):
        raise click.BadParameter("Write two names with = between them.")
    return pairs


def _answers(_: object, __: object, texts: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    pairs = tuple((key.strip(), one.strip()) for key, _, one in (t.rpartition("=") for t in texts))
    if not all(map(all, pairs)):
        raise click.BadParameter("Write a question's key and a choice, with = between them.")
    return pairs


@command("import")
@click.argument("paths", nargs=-1, required=True)
@click.option("--host", default="", help="The host that was measured.")
@click.option("--engine", default="", help="The database engine, such as mysql.")
@click.option("--engine-version", default="", help="The engine's version.")
@click.option("--workload", default="", help="A name in place of the guessed one.")
@click.option("--connections", type=click.IntRange(1), help="The number of busy connections.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="A tuning setting.")
@click.option("--region", default="", help="The region of the prices.")
@click.option("--currency", default="", help="The currency of the prices.")
@click.option("--pattern", default="", help="What paths mean, as in '{host}/{ssl}/*'; or auto.")
@click.option(
    "--config",
    "configs",
    multiple=True,
    type=Path,
    metavar="FILE",
    help="A my.cnf, postgresql.conf, or SHOW VARIABLES or pg_settings output.",
)
@click.option(
    "--host-name",
    "host_names",
    multiple=True,
    callback=_pairs,
    metavar="LABEL=HOST",
    help="The host that a label means.",
)
@click.option("--combine", is_flag=True, help="The logs are of clients that ran at the same time.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    callback=_pairs,
    metavar="HEADING=ROLE",
    help="What a table's column holds.",
)
@click.option("--unit", default="", help="What a table's rates count, such as qps.")
@click.option(
    "--answer",
    "answers",
    multiple=True,
    callback=_answers,
    metavar="KEY=CHOICE",
    help="The answer to a question that an earlier try asked.",
)
@click.option("--encoding", default="", help="Of the text, such as cp1252, if the guess is wrong.")
@click.option("--dry-run", is_flag=True, help="Show the labels and suggestions; store nothing.")
def import_(
    call: Call, paths: tuple[str, ...], settings: tuple[str, ...], dry_run: bool, **labels: Any
) -> int:
    """Import benchmarks, prices, inventories of databases and their histories of load.

    Give files, folders, archives or - (standard input). Options fill in only what a file omits.

    All is read in one transaction, and recognised by content. What a log says of its script or data
    size is appended to --workload. Labels from --pattern win over the other options, and auto
    applies the suggested pattern. Of several --config files, the last wins.
    """
    options = ImportOptions(tuning=parse_tuning(";".join(settings)), **labels)
    piped = [Document.from_stream("standard input", sys.stdin.buffer)] if "-" in paths else []
    workspace = None if dry_run else call.workspace
    files = [Path(path) for path in paths if path != "-"]
    batch = read_files(files, options, pasted=piped, databases=lambda: _databases(call))
    advice = list(_advice(batch, options, is_stored=bool(batch.runs) and not dry_run))
    keys: Json = {
        "suggested_pattern": batch.suggested_pattern or None,
        "host_suggestions": batch.host_suggestions,
        "columns": [column._asdict() for column in batch.columns],
    }
    if workspace is None:
        return _show_preview(call, batch, keys, advice)
    summary = store_batch(workspace, batch, import_name(files, piped))
    return show_summary(call, summary, keys, advice)


def _databases(call: Call) -> Sequence[Database]:
    return call.workspace.contents().databases


def show_summary(
    call: Call, summary: ImportSummary, keys: Json | None = None, advice: list[str] | None = None
) -> int:
    _show(call, summary, keys or {}, [str(summary), *(advice or ())])
    return int(summary.refused)


def _show(call: Call, summary: ImportSummary, keys: Json, lines: list[str]) -> None:
    for problem in summary.problems:
        warn(problem)
        if problem.question:
            warn(_how_to_answer(problem.question))
    call.answer(
        lambda: {
            "imported": {
                "runs": summary.runs,
                "offers": summary.offers,
                "hosts": summary.hosts,
                "storage_prices": summary.storage_prices,
                "databases": summary.databases,
                "histories": summary.histories,
            },
            "already_present": summary.already_present,
            "problems": list(map(_problem_document, summary.problems)),
            **keys,
        },
        lambda: lines,
    )


def _how_to_answer(question: Question) -> str:
    return "\n".join(
        f"  --answer {shlex.quote(f'{question.key}={typed}')}  {shown}"
        for typed, shown in question.choices
    )


def _problem_document(problem: Problem) -> Json:
    asked = problem.question and {
        "key": problem.question.key,
        "choices": dict(problem.question.choices),
    }
    return {**problem._asdict(), "question": asked}


def _show_preview(call: Call, batch: Batch, keys: Json, advice: list[str]) -> int:
    found = {"runs": len(batch.runs), "offers": len(batch.offers), "hosts": len(batch.hosts)}
    found["storage_prices"] = len(batch.storage)
    found["databases"] = len(batch.databases)
    parts = [count(n, key[:-1].replace("_", " ")) for key, n in found.items() if n]
    found["histories"] = len(batch.histories)
    amounts = ", ".join(parts + [f"{len(batch.histories):,} load series"] * bool(batch.histories))
    lines = [
        *table(_setups_sheet(batch)),
        *(table(inventory_sheet(batch.databases)) if batch.databases else ()),
        *(table(series_sheet(batch.histories)) if batch.histories else ()),
        *(f"Column “{column.heading}”: {column.role or 'not used'}" for column in batch.columns),
        f"Found {amounts or 'nothing to import'}. Nothing was stored.",
        *advice,
    ]
    keys = {**keys, "found": found, "runs": [run_document(run) for run in batch.runs.values()]}
    keys["databases"] = list(map(database_document, batch.databases))
    keys["histories"] = list(map(series_document, batch.histories))
    _show(call, ImportSummary(problems=tuple(batch.problems)), keys, lines)
    return int(not amounts)


def _setups_sheet(batch: Batch) -> Sheet[Setup]:
    runs = Counter(run.setup for run in batch.runs.values())
    differing = differing_names(setup.tuning for setup in runs)

    def tuning(setup: Setup) -> str:
        return tuning_text(tuple(s for s in setup.tuning if s[0] in differing or len(runs) == 1))

    columns: list[Column[Setup]] = [
        Column("Host", lambda setup: setup.host),
        Column("Workload", lambda setup: setup.workload),
        Column("Engine", lambda setup: f"{setup.engine} {setup.engine_version}".strip()),
        Column("Tuning" if len(runs) == 1 else "Tuning that differs", tuning),
        Column("Unit", lambda setup: rate_unit(setup.unit)),
        Column("Runs", runs.__getitem__, "{:,}".format),
    ]
    return Sheet("Setups", columns, list(runs))


def _advice(batch: Batch, options: ImportOptions, *, is_stored: bool) -> Iterator[str]:
    how = "undo and import again with" if is_stored else "add"
    pattern = shlex.quote(batch.suggested_pattern)
    if options.pattern.strip() == AUTO:
        yield f"Used --pattern {pattern}." if batch.suggested_pattern else "No pattern was found."
    elif batch.suggested_pattern:
        yield f"To take labels from the paths, {how} --pattern {pattern}."
    for label, host in batch.host_suggestions.items():
        yield f"If {label} is {host}, {how} --host-name {shlex.quote(f'{label}={host}')}."
