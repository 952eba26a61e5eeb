"""Measuring a live server, and keeping the result."""

from collections.abc import Generator
from contextlib import closing
from functools import partial
from typing import Literal

from hostplan.errors import Cancelled, HostplanError, Progress, silent
from hostplan.importing.tuning import merge_tuning
from hostplan.library.imports import Import
from hostplan.library.runs import read_run_excerpt
from hostplan.measuring.briefing import Briefing, brief
from hostplan.measuring.generators.choosing import available_generators, make_generator
from hostplan.measuring.recording import (
    SOURCE,
    EarlierTest,
    Recording,
    choose_tuning,
    read_settings,
)
from hostplan.measuring.remote.route import decides
from hostplan.measuring.remote.ssh import machines_named
from hostplan.measuring.request import SweepOutcome, Watch
from hostplan.measuring.scratch import Scratch, find_leftovers, remove_leftovers
from hostplan.measuring.servers.connecting import raise_if_lost
from hostplan.measuring.servers.failures import NothingListens, ServerLost, TimedOut
from hostplan.measuring.sweep import is_past_knee, sweep
from hostplan.operations.importing import GrowingImport
from hostplan.operations.workspace import Workspace
from hostplan.reading.results import ServerSettings
from hostplan.tools.step import StepResult
from hostplan_models.records.runs import ROUND_TRIP, SHARED_CORES

_LOST = (ServerLost, NothingListens, TimedOut)

__all__ = [
    "Briefing",
    "available_generators",
    "brief",
    "find_leftovers",
    "refuse_example",
    "remove_leftovers",
    "run_quicktest",
]


def refuse_example(workspace: Workspace) -> None:
    if workspace.is_example:
        raise HostplanError("The example cannot be changed. Run the test in your own library.")


def run_quicktest(
    workspace: Workspace, briefing: Briefing, watch: Watch, progress: Progress = silent
) -> SweepOutcome:
    """Each step is saved as it finishes, and together they are one undoable import."""
    refuse_example(workspace)
    settings = _settings(workspace, briefing)
    recording = Recording(briefing.request, briefing.workload, settings, briefing.warnings)
    record = Import(f"quick-test of {briefing.request.host}", f"{recording.started:%Y-%m-%d}")
    saved = GrowingImport(workspace, record)
    scratch = Scratch(briefing.address, briefing.table)
    ending: Literal["finished", "cancelled", "stopped", "lost"] = "finished"
    warnings = []
    try:
        if briefing.table:
            scratch.create(briefing.request.rows, progress)
        with closing(_steps(briefing, watch, progress)) as steps:
            for step in steps:
                is_far = decides(briefing.round_trip_ms, briefing.script, step.average_ms)
                run = recording.add(
                    step, [SHARED_CORES] * briefing.is_local + [ROUND_TRIP] * is_far
                )
                saved.store(recording.runs)
                watch(run)
    except (Cancelled, KeyboardInterrupt):
        ending = "cancelled"
    except HostplanError as error:
        ending = "lost" if isinstance(error, _LOST) else "stopped"
        warnings.append(str(error))
    finally:
        # If saving a step failed or was interrupted, it is saved now or that failure is raised.
        try:
            saved.store(recording.runs)
        finally:
            is_removed = scratch.remove()
    if not is_removed:
        warnings.append(
            f"The table {briefing.table} is left in the database {briefing.address.database}. "
            "Once the server answers, Hostplan offers to remove it before the next test."
        )
    runs = tuple(recording.runs.values())
    is_automatic = ending == "finished" and not briefing.request.connections
    if is_automatic and not is_past_knee([run.throughput or 0 for run in runs]):
        warnings.append(
            f"Throughput had not levelled off at {runs[-1].connections:,} connections, the most "
            "that the test could use, so the server's peak may be higher."
        )
    return SweepOutcome(runs, (*warnings, *recording.warnings()), ending)


def _steps(
    briefing: Briefing, watch: Watch, progress: Progress
) -> Generator[StepResult, None, None]:
    request, address = briefing.request, briefing.address
    check_server = partial(raise_if_lost, address)
    try:
        machines = machines_named(request.via, request.ssh_config)
        generator = make_generator(request.generator, address, briefing.script, machines)
        with closing(generator):
            yield from sweep(generator, request, briefing.counts, watch, progress, check_server)
    except HostplanError as error:
        # A frozen server keeps its connections open, so under load it only looks slow.
        if not isinstance(error, (Cancelled, *_LOST)):
            check_server()
        raise


def _settings(workspace: Workspace, briefing: Briefing) -> ServerSettings:
    """Read now, as the user may have changed some since the briefing."""
    settings = read_settings(briefing.address)
    labels = tuple(item for item in briefing.request.tuning if item[0] not in dict(settings.rest))
    settings = settings._replace(tuning=merge_tuning(settings.tuning, defaults=labels))
    one_of_each = {
        stored.import_id: stored
        for stored in workspace.contents().runs
        if stored.run.source.file.startswith(SOURCE)
        and (setup := stored.run.setup).host.casefold() == briefing.request.host.casefold()
        and (setup.engine, setup.engine_version) == (settings.engine, settings.engine_version)
    }
    with workspace.file.reading() as db:
        earlier = [
            EarlierTest(stored.run.setup.tuning, read_run_excerpt(db, stored.id))
            for stored in one_of_each.values()
        ]
    return settings._replace(tuning=choose_tuning(settings, earlier))
