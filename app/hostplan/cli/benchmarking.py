"""The `benchmark` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from hostplan.cli.common import Call, command, confirm, table, warn
from hostplan.cli.measuring import answer_sweep, quicktest, signals_cancel
from hostplan.importing.tuning import parse_tuning
from hostplan.measuring.campaign.request import ENGINES
from hostplan.measuring.request import Sample, SweepOutcome
from hostplan.operations.campaigns import (
    CampaignRequest,
    brief_campaign,
    campaign_script,
    run_campaign,
    with_workload,
)
from hostplan.phrases import count, number, percent, rate
from hostplan.tools.known import TOOLS
from hostplan.wording.sheet import Column, Sheet
from hostplan_models.records import Run
from hostplan_models.records.runs import ResourceUse, differing_names, tuning_text

_AS_FOR_QUICKTEST = [
    "connections",
    "seconds",
    "warm_up",
    "rows",
    "latency_ceiling_ms",
    "ssh_config",
    "yes",
]


def _varied(
    _context: click.Context, _parameter: click.Parameter, texts: tuple[str, ...]
) -> tuple[str, tuple[str, ...]] | None:
    if not texts:
        return None
    name, _, values = texts[0].partition("=")
    if len(texts) > 1 or not name.strip() or not values:
        raise click.BadParameter("give one setting and its values, as in sync_binlog=0,1.")
    return name, tuple(values.split(","))


@command("benchmark")
@click.argument("machines", nargs=-1, metavar="[USER@]MACHINE...")
@click.option(
    "--engine",
    required=True,
    type=click.Choice(ENGINES, case_sensitive=False),
    help="The server to start.",
)
@click.option(
    "--host",
    "hosts",
    multiple=True,
    metavar="NAME",
    help="What each machine is, in order. By default, what it says of itself.",
)
@click.option(
    "--workload",
    default=CampaignRequest.workload,
    show_default=True,
    metavar="NAME",
    help="point-select, read-only, read-write, or one in the library.",
)
@click.option(
    "--generator",
    type=click.Choice([*TOOLS], case_sensitive=False),
    help="By default pgbench for PostgreSQL, and otherwise sysbench.",
)
@click.option("--set", "tuning", multiple=True, metavar="KEY=VALUE", help="A server setting.")
@click.option(
    "--vary", multiple=True, callback=_varied, metavar="KEY=A,B", help="Sweep once for each value."
)
@click.option("--via", multiple=True, metavar="[USER@]MACHINE", help="Send the load from there.")
@click.option("--folder", default="", metavar="PATH", help="On the disk that is to be measured.")
@click.option(
    "--script",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Run nothing: write the work as a script, for a machine that ssh cannot reach.",
)
def benchmark(call: Call, script: Path | None, workload: str, yes: bool, **options: Any) -> int:
    """Start a throw-away server on each machine, and save what it sustains as runs.

    Works through your ssh. Says what it will install and run, and asks first. The same command
    resumes a benchmark that was interrupted.

    The sweep's options are as for quicktest, but with at most 1,024 connections. A workload in the
    library sets the generator and the data itself. --script takes the place of the machines.
    """
    options["tuning"] = parse_tuning(";".join(options["tuning"]))
    request = with_workload(call.workspace, CampaignRequest(**options), workload)
    if bool(script) == bool(request.machines):
        raise click.UsageError("Give either the machines, or --script FILE.")
    if script:
        script.write_text(campaign_script(request), encoding="utf-8", newline="\n")
        told = f"Wrote {script}. Run it with sh on the machine, and import its result file."
        call.answer(lambda: {"script": str(script)}, lambda: [told])
        return 0
    briefing = brief_campaign(call.workspace, request)
    for line in (*briefing.sentences, *(f"Warning: {each}" for each in briefing.warnings)):
        warn(line)
    confirm("Start the benchmark?", yes)
    with signals_cancel() as progress:
        outcome = run_campaign(call.workspace, briefing, _show_step, progress)
    return answer_sweep(call, outcome, briefing.warnings, [], _lines)


benchmark.params += [each for each in quicktest.params if each.name in _AS_FOR_QUICKTEST]


def _show_step(news: Sample | Run) -> None:
    if isinstance(news, Run):
        speed = rate(news.throughput or 0, "tps")
        warn(f"{news.setup.host}, {count(news.connections, 'connection')}: {speed}")


def _lines(outcome: SweepOutcome) -> Iterator[str]:
    if not outcome.runs:
        yield "No step finished, so nothing was saved."
        return
    varied = differing_names(run.setup.tuning for run in outcome.runs)
    columns: list[Column[Run]] = [
        Column("Host", lambda run: run.setup.host),
        Column("Tuning", lambda run: tuning_text(run.setup.tuning, varied)),
        Column("Connections", lambda run: run.connections, "{:,}".format),
        Column("Transactions/s", lambda run: run.throughput, number),
        Column("p95 ms", lambda run: run.p95_ms, number),
        Column("CPU", lambda run: (run.use or ResourceUse()).cpu, percent),
        Column("Generator", lambda run: (run.use or ResourceUse()).generator_cpu, percent),
        Column("IOPS", lambda run: (run.use or ResourceUse()).iops, number),
        Column("Flags", lambda run: ", ".join(run.flags)),
    ]
    runs = sorted(outcome.runs, key=lambda run: (run.setup, run.connections))
    yield from table(Sheet("Benchmark", columns, runs))
    yield f"Saved {count(len(runs), 'run')} of {runs[0].setup.workload}."
    yield "Next: “hostplan compare” compares them, and “hostplan recommend” plans from them."
