"""What a campaign will install and run, and for how long, for the user to agree to."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from hostplan.errors import HostplanError
from hostplan.importing.benchmarks.machine import Survey
from hostplan.measuring.campaign.request import (
    CampaignRequest,
    counts_of,
    tool_of,
    variants,
    workload_of,
)
from hostplan.measuring.remote.ssh import Machine
from hostplan.measuring.servers.observing import reserve_of
from hostplan.measuring.sweep import is_past_knee
from hostplan.phrases import count, listing, number
from hostplan_models.records import Host, Tuning
from hostplan_models.records.runs import tuning_text

_LOGS_GIB = 5
# Allowances for starting and stopping a server, for starting a tool, and for loading the data.
_SERVER_S, _STEP_S, _LOADING_S_PER_GIB = 20, 3, 200


class Subject(NamedTuple):
    machine: Machine
    survey: Survey
    label: str
    known: Host | None
    """What the library knows by that label. If nothing, the surveyed hardware is added."""


class Sweep(NamedTuple):
    key: str
    settings: Tuning
    counts: tuple[int, ...]
    """Those that are still to be run."""
    throughputs: tuple[float, ...]
    """Of the steps that an earlier attempt saved."""


@dataclass(frozen=True)
class CampaignBriefing:
    request: CampaignRequest
    subjects: tuple[Subject, ...]
    saved: Mapping[str, Sequence[tuple[int, float]]]
    """By sweep, the connections and throughput of the steps that an earlier attempt saved."""

    def sweeps(self, subject: Subject) -> Iterator[Sweep]:
        """Those that are not complete."""
        for settings in variants(self.request):
            key = f"{subject.machine.name} {tuning_text(settings)}"
            done = self.saved.get(key, ())
            left = Counter(counts_of(self.request)) - Counter(each for each, _ in done)
            throughputs = tuple(throughput for _, throughput in done)
            if left and (self.request.connections or not is_past_knee(throughputs)):
                yield Sweep(key, settings, tuple(left.elements()), throughputs)

    @property
    def longest_s(self) -> float:
        """If no sweep ends at its knee, and without installing."""
        step_s = self.request.warm_up + self.request.seconds + _STEP_S
        start_s = _SERVER_S + _data_gib(self.request) * _LOADING_S_PER_GIB
        each = [
            sum(start_s + step_s * len(sweep.counts) for sweep in self.sweeps(subject))
            for subject in self.subjects
        ]
        return sum(each) if self.request.via else max(each)

    @property
    def sentences(self) -> tuple[str, ...]:
        described = (line for subject in self.subjects for line in _described(subject))
        return *described, *_work(self)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(_warnings(self))


def plan_text(request: CampaignRequest, subjects: Sequence[Subject]) -> str:
    """What must be the same for a campaign to resume another."""
    asked = asdict(request) | {"ssh_config": None, "hosts": [each.label for each in subjects]}
    asked["hardware"] = [each.survey.hardware.id for each in subjects]
    return json.dumps(asked, sort_keys=True)


def _data_gib(request: CampaignRequest) -> float:
    return workload_of(request).data_gib or 0.0


def check_room(request: CampaignRequest, machine: Machine, survey: Survey) -> None:
    needed = 2 * _data_gib(request) + _LOGS_GIB
    if survey.free_gib < needed:
        raise HostplanError(
            f"{machine.name} has {number(survey.free_gib)} GiB free in {survey.disk}, and the "
            f"data and its logs may need {number(needed)} GiB. Name another disk with --folder."
        )


def _described(subject: Subject) -> Iterator[str]:
    survey, found = subject.survey, subject.survey.hardware
    yield (
        f"{subject.machine.name} has {count(int(found.vcpus or 0), 'vCPU')} "
        f"({found.cpu or found.arch}), {number(found.memory_gib or 0)} GiB of memory and "
        f"{number(survey.free_gib)} GiB free in {survey.disk} ({survey.device}). Its runs are "
        f"saved for the {'' if subject.known else 'new '}host {subject.label}."
    )
    if survey.packages:
        yield f"Installed on it for good, with no service left running: {listing(survey.packages)}."
    else:
        yield "Nothing is installed on it."


def _work(briefing: CampaignBriefing) -> Iterator[str]:
    request = briefing.request
    yield (
        f"Each machine gets a throw-away {request.engine} server in a new folder, with no network "
        "port. Unless you set otherwise, its commits are durable and its cache is sized to the "
        "memory. Server and folder are removed at the end, or within a minute of a lost link. "
        "No other server is touched."
    )
    counts = listing([f"{each:,}" for each in counts_of(request)], 12)
    work = f"{request.workload} transactions on a table of {request.rows:,} rows"
    if request.repeated:
        work = f"{request.repeated.name}, on {number(_data_gib(request), 2)} GiB of new data"
    yield (
        f"From {listing(request.via) if request.via else 'the same machine'}, "
        f"{tool_of(request).name} runs {work}, at {counts} connections"
        + ("." if request.connections else ", and stops once throughput no longer grows.")
    )
    if request.tuning:
        yield f"The servers are started with {tuning_text(request.tuning)}."
    if request.vary:
        name, values = request.vary
        yield f"The sweep is run on a new server for each {name}: {listing(values, 12)}."
    if done := sum(map(len, briefing.saved.values())):
        yield f"This resumes an interrupted campaign, which saved {count(done, 'step')}."
    order = "one after another" if request.via else "side by side"
    yield (
        f"Each step warms up for {number(request.warm_up)} s and measures for "
        f"{number(request.seconds)} s. Allow {count(math.ceil(briefing.longest_s / 60), 'minute')}"
        + (f" for all machines, {order}" if len(briefing.subjects) > 1 else "")
        + (", plus installing." if any(s.survey.packages for s in briefing.subjects) else ".")
    )


def _warnings(briefing: CampaignBriefing) -> Iterator[str]:
    request = briefing.request
    for machine, survey, label, known in briefing.subjects:
        if not known:
            yield (
                f"{label} has no price, which a plan needs. Add one with set-host, or name the "
                f"instance type of {machine.name} with --host."
            )
        elif survey.instance_type and survey.instance_type.casefold() != known.id.casefold():
            yield f"{machine.name} says that it is {survey.instance_type}, not {label}."
        elif known.vcpus and known.vcpus != survey.hardware.vcpus:
            yield f"{label} has {count(known.vcpus, 'vCPU')}, and {machine.name} does not."
        if known and known.local_gib and not request.folder:
            yield (
                f"{label} has a local disk, but {survey.disk} is probably on its boot volume. To "
                "measure the local disk, mount it and name a folder on it with --folder."
            )
    limits = (dict(each).get("max_connections", "") for each in variants(request))
    for limit in sorted({int(each) for each in limits if each.isdecimal()}):
        if (room := limit - reserve_of(limit)) < max(counts_of(request)):
            yield f"With max_connections={limit}, the steps end at about {room:,} connections."
    is_cached = any(1024 * _data_gib(request) < s.survey.cache_mib for s in briefing.subjects)
    if is_cached and not request.repeated:
        yield (
            "The table fits in the cache, so no reads from disk are measured. If your data does "
            "not fit, use more rows."
        )
    if request.via:
        yield (
            "The load travels through one SSH connection from each --via machine, which can set "
            "the pace on a large server. Its CPU on the server counts as the generator's."
        )
