"""One machine's part of a campaign."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import NamedTuple

from hostplan.errors import Progress
from hostplan.importing.benchmarks.machine import campaign_settings
from hostplan.measuring.briefing import fitting_counts
from hostplan.measuring.campaign.briefing import Subject, Sweep
from hostplan.measuring.campaign.request import CampaignRequest, sweep_request, tool_of, workload_of
from hostplan.measuring.campaign.server import serving
from hostplan.measuring.campaign.shell import work_of
from hostplan.measuring.generators.choosing import sent_from
from hostplan.measuring.recording import Recording, read_settings
from hostplan.measuring.remote.ssh import LinkLost
from hostplan.measuring.request import Sample
from hostplan.measuring.servers.connecting import raise_if_lost
from hostplan.measuring.servers.failures import NothingListens, ServerLost
from hostplan.measuring.servers.observing import observe
from hostplan.measuring.sweep import is_past_knee, sweep
from hostplan.tools.step import REPORTS_EVERY_S
from hostplan_models.records import Run
from hostplan_models.records.runs import CLIENT_BOUND, SHARED_CORES

_BUSY_SSH = 0.8
_LOOK_S = 0.1


class Step(NamedTuple):
    sweep: str
    identity: str
    run: Run


def run_sweep(
    request: CampaignRequest,
    subject: Subject,
    todo: Sweep,
    tell: Callable[[Sample | Step], None],
    progress: Progress,
) -> list[str]:
    """On a server of its own. Returns warnings, and raises as `sweep` does."""
    starting = partial(progress, "Starting the server and loading its data", None)
    with serving(subject.machine, request, todo.settings, starting) as (server, senders):
        address = server.address(subject.machine, server.home)
        asked = replace(
            sweep_request(request, subject.label),
            connections=todo.counts,
            via=tuple(sender.name for sender in senders),
        )
        throughputs = list(todo.throughputs)
        measured: list[float] = []

        def on_sample(sample: Sample) -> None:
            if not sample.is_warm_up:
                measured.append(monotonic())
            tell(sample)

        try:
            settings = campaign_settings(read_settings(address), todo.settings)
            recording = Recording(asked, workload_of(request), settings, title="Benchmark")
            counts = fitting_counts(asked, observe(address, _LOOK_S), holds_lock=False)
            check = partial(raise_if_lost, address)
            with closing(sent_from(senders, tool_of(request), work_of(request))) as generator:
                for step in sweep(generator, asked, counts, on_sample, progress, check):
                    run = recording.add(step, [] if request.via else [SHARED_CORES])
                    # The tool may end before its last report.
                    times = measured or [monotonic()]
                    run = run._replace(use=server.use(times[0] - REPORTS_EVERY_S, times[-1]))
                    measured.clear()
                    if request.via:
                        run = _with_ssh_judged(run, subject, min(len(senders), step.connections))
                    tell(Step(todo.key, next(reversed(recording.runs)), run))
                    throughputs.append(step.throughput)
                    if not request.connections and is_past_knee(throughputs):
                        return []
        except LinkLost:
            raise
        except (ServerLost, NothingListens):
            # Advice on the address would not help, as the user gave none.
            gone = f"The server on {subject.machine.name} stopped, or its link fell silent."
            raise server.lost or ServerLost(gone) from None
    if request.connections:
        return []
    return [f"Throughput on {subject.label} had not levelled off, so its peak may be higher."]


def _with_ssh_judged(run: Run, subject: Subject, links: int) -> Run:
    """One sshd process carries all the connections of a link, and can use at most a core."""
    cores = (run.use.generator_cpu or 0) * (subject.survey.hardware.vcpus or 1) if run.use else 0
    if cores < _BUSY_SSH * links or CLIENT_BOUND in run.flags:
        return run
    return run._replace(flags=(CLIENT_BOUND, *run.flags))
