"""Benchmarking bare machines side by side, and keeping each step as it ends."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import zip_longest
from queue import Empty, SimpleQueue
from threading import Event
from typing import Literal, NamedTuple

from hostplan.errors import Cancelled, HostplanError, Progress, silent
from hostplan.library.campaigns import Unfinished, end_campaign, find_campaign, put_campaign
from hostplan.library.changes import Change
from hostplan.library.imports import Import, add_import, reopen_import
from hostplan.library.prices import add_hosts
from hostplan.library.runs import add_runs
from hostplan.measuring.campaign.briefing import CampaignBriefing, Subject, check_room, plan_text
from hostplan.measuring.campaign.request import CampaignRequest, checked_campaign
from hostplan.measuring.campaign.running import Step, run_sweep
from hostplan.measuring.campaign.script import campaign_script
from hostplan.measuring.campaign.server import install, survey
from hostplan.measuring.remote.ssh import Machine
from hostplan.measuring.request import Sample, SweepOutcome, Watch
from hostplan.measuring.servers.failures import NothingListens, ServerLost, TimedOut
from hostplan.measuring.sweep import Stopped
from hostplan.operations.importing import OWN_PROVIDER
from hostplan.operations.planning import complete_name
from hostplan.operations.quicktesting import refuse_example
from hostplan.operations.workspace import Workspace
from hostplan.phrases import listing
from hostplan.tools.known import TOOLS
from hostplan.tools.step import TICK_S
from hostplan.tools.workloads import STANDARD_SCRIPTS, can_be_sent, stand_in
from hostplan_models.records import Run

__all__ = [
    "CampaignBriefing",
    "CampaignRequest",
    "brief_campaign",
    "campaign_script",
    "run_campaign",
    "with_workload",
]

_LOST = (ServerLost, NothingListens, TimedOut)


def with_workload(workspace: Workspace, request: CampaignRequest, name: str) -> CampaignRequest:
    """The name is that of a standard workload, or begins one in the library."""
    for script in STANDARD_SCRIPTS:
        if name.casefold() == script:
            return replace(request, workload=script)
    contents = workspace.contents()
    studies = {study.workload: study for study in contents.studies if study.unit == "tps"}
    known = contents.workload(studies[complete_name(name, [*studies], "workload")])
    if not can_be_sent(known):
        return replace(request, repeated=known)
    options = dict(known.parameters)
    tool = TOOLS[options["generator"]].name
    return replace(request, workload=stand_in(known), rows=int(options["rows"]), generator=tool)


def brief_campaign(
    workspace: Workspace, request: CampaignRequest, progress: Progress = silent
) -> CampaignBriefing:
    """Looks at each machine, and changes nothing."""
    refuse_example(workspace)
    request = checked_campaign(request)
    names = (*request.machines, *request.via)
    if not request.machines or len(set(names)) < len(names):
        raise HostplanError("Name at least one machine to benchmark, and each machine only once.")
    if len(request.hosts) > len(request.machines):
        raise HostplanError("There are more hosts than machines. Give one for each, in order.")
    known, subjects = workspace.contents().stated_hosts, []
    for name, given in zip_longest(request.machines, request.hosts, fillvalue=""):
        machine = Machine(name, request.ssh_config)
        found = survey(machine, request, partial(progress, f"Looking at {name}", None))
        check_room(request, machine, found)
        label, new = found.host(given.strip(), known)
        if len(known.matches(label)) > 1:
            raise HostplanError(f"Several providers have a host {label}. Write PROVIDER/{label}.")
        subjects.append(Subject(machine, found, label, None if new else known.resolve(label)))
    with workspace.file.reading() as db:
        earlier = find_campaign(db, plan_text(request, subjects))
    return CampaignBriefing(request, tuple(subjects), earlier.steps if earlier else {})


class _Ledger:
    """All steps are one undoable import, also those of a resumed campaign."""

    def __init__(self, workspace: Workspace, briefing: CampaignBriefing) -> None:
        self._workspace, self._subjects = workspace, briefing.subjects
        self._plan = plan_text(briefing.request, briefing.subjects)
        self._name = f"benchmark of {listing([*dict.fromkeys(s.label for s in self._subjects)], 3)}"
        self.runs: list[Run] = []

    def store(self, step: Step) -> None:
        with self._workspace.file.writing() as db:
            campaign = find_campaign(db, self._plan)
            if campaign and (change := reopen_import(db, campaign.import_id)):
                self._add(change, campaign, step)
                return
        known = self._workspace.contents().stated_hosts
        hosts = {
            each.label: each.survey.hardware._replace(provider=OWN_PROVIDER, id=each.label)
            for each in self._subjects
            if not known.matches(each.label)
        }
        with self._workspace.change(f"Import {self._name}") as change:
            import_id = add_import(change, Import(self._name, date.today().isoformat()))
            add_hosts(change, import_id, list(hosts.values()))
            self._add(change, Unfinished(import_id, {}), step)

    def _add(self, change: Change, campaign: Unfinished, step: Step) -> None:
        run = step.run
        add_runs(change, campaign.import_id, {step.identity: run})
        campaign.steps.setdefault(step.sweep, []).append((run.connections, run.throughput or 0))
        put_campaign(change, self._name, self._plan, campaign)
        self.runs.append(run)

    def end(self) -> None:
        with self._workspace.file.writing() as db:
            if campaign := find_campaign(db, self._plan):
                end_campaign(db, campaign.import_id)


class _Activity(NamedTuple):
    text: str
    share: float | None


class _Crew:
    """Each machine has a thread, which leaves the library and the watcher to the caller's."""

    def __init__(self, briefing: CampaignBriefing) -> None:
        self._briefing = briefing
        self.news: SimpleQueue[Sample | Step | _Activity] = SimpleQueue()
        self.stop = Event()
        self.warnings: list[str] = []
        self.errors: list[HostplanError] = []
        self._shown: list[Subject] = list(briefing.subjects)

    def work(self, subject: Subject) -> None:
        request, sweeps, done = self._briefing.request, list(self._briefing.sweeps(subject)), 0
        name = subject.machine.name

        def tell(news: Sample | Step | _Activity) -> None:
            # A live chart has room for one machine: the first that is still at work.
            if isinstance(news, Step) or subject is self._shown[0]:
                self.news.put(news)

        def progress(text: str, share: float | None) -> None:
            if self.stop.is_set():
                raise Cancelled
            overall = (done + (share or 0)) / max(1, len(sweeps))
            tell(_Activity(f"{name}: {text}", overall))

        try:
            install(subject.machine, request, subject.survey, lambda: progress("Installing", None))
            for todo in sweeps:
                try:
                    self.warnings += run_sweep(request, subject, todo, tell, progress)
                except (Cancelled, *_LOST):
                    raise
                except HostplanError as error:
                    self._note(name, error)
                done += 1
        except Cancelled:
            pass
        except HostplanError as error:
            self._note(name, error)
        finally:
            self._shown.remove(subject)

    def _note(self, name: str, error: HostplanError) -> None:
        self.errors.append(error)
        self.warnings.append(str(error) if name in str(error) else f"{name}: {error}")


def run_campaign(
    workspace: Workspace, briefing: CampaignBriefing, watch: Watch, progress: Progress = silent
) -> SweepOutcome:
    """The outcome has the steps of this attempt. A machine that fails does not stop the others."""
    refuse_example(workspace)
    ledger, crew = _Ledger(workspace, briefing), _Crew(briefing)
    ending: Literal["finished", "cancelled", "stopped", "lost"] = "finished"
    # Servers that shared a load machine at the same time would slow each other.
    threads = ThreadPoolExecutor(1 if briefing.request.via else len(briefing.subjects))
    try:
        jobs = [threads.submit(crew.work, subject) for subject in briefing.subjects]
        _follow(jobs, crew, ledger, watch, progress)
    except (Cancelled, KeyboardInterrupt):
        ending = "cancelled"
    finally:
        crew.stop.set()
        threads.shutdown(cancel_futures=True)
        while not crew.news.empty():
            if isinstance(news := crew.news.get(), Step):
                ledger.store(news)
    if ending == "finished" and crew.errors:
        ending = "lost" if any(isinstance(each, _LOST) for each in crew.errors) else "stopped"
    if ending != "cancelled" and all(isinstance(each, Stopped) for each in crew.errors):
        ledger.end()
    elif ledger.runs or briefing.saved:
        crew.warnings.append("The finished steps are saved. Run the same benchmark to resume.")
    return SweepOutcome(tuple(ledger.runs), tuple(dict.fromkeys(crew.warnings)), ending)


def _follow(
    jobs: Sequence[Future[None]], crew: _Crew, ledger: _Ledger, watch: Watch, progress: Progress
) -> None:
    activity = _Activity("Starting", None)
    while not (all(job.done() for job in jobs) and crew.news.empty()):
        progress(*activity)
        try:
            news = crew.news.get(timeout=TICK_S)
        except Empty:
            continue
        if isinstance(news, _Activity):
            activity = news
        elif isinstance(news, Step):
            ledger.store(news)
            watch(news.run)
        else:
            watch(news)
    for job in jobs:
        job.result()
