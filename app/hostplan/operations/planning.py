"""Answering a demand from a library, on the workload that it is about."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from hostplan.errors import HostplanError
from hostplan.operations.contents import Contents, Study
from hostplan.phrases import listing
from hostplan.tools.workloads import QUICK_TEST, described
from hostplan.wording import hosts
from hostplan.wording.findings import finding_text, refusals_in_words
from hostplan_models.analysis.advice import Advice, RunSource
from hostplan_models.analysis.database import usage_inputs
from hostplan_models.forecast import Forecast
from hostplan_models.history import LoadHistory, summarise
from hostplan_models.ranking.planner import Planner
from hostplan_models.records import Code, Demand, Finding, Refusal
from hostplan_models.records.databases import Metric, Usage
from hostplan_models.usage import USUAL_PERCENTILE, combined, peak_of, usage_of


def complete_name(start: str, names: Iterable[str], kind: str) -> str:
    """The name that `start` is, or unambiguously begins."""
    names = sorted(set(names))
    wanted = start.casefold()
    found = (
        [name for name in names if name == start]
        or [name for name in names if name.casefold() == wanted]
        or [name for name in names if name.casefold().startswith(wanted)]
    )
    if len(found) == 1:
        return found[0]
    choices = listing([f"“{name}”" for name in found or names], 20)
    if found:
        raise HostplanError(f"“{start}” begins several {kind}s. Choose one of {choices}.")
    raise HostplanError(f"There is no {kind} “{start}”. The library has {choices or 'none'}.")


def study_for(contents: Contents, demand: Demand) -> Study:
    asked, load = demand.software, demand.load
    host = load.current_host if load.busy else ""
    return choose_study(contents, asked.workload, asked.unit, host, asked.engine)


def choose_study(
    contents: Contents, workload: str = "", unit: str = "", host: str = "", engine: str = ""
) -> Study:
    """The study named, else the default scenario's, else that on the most priced hosts.

    Before that count come runs that can stand for `engine`, and then runs on `host`.
    """
    studies = list(contents.studies)
    if not studies:
        raise HostplanError(
            "The library has no usable benchmark runs. Import some, or name the host that you run "
            "today."
        )
    names = {study.workload for study in studies}
    if workload:
        workload = complete_name(workload, names, "workload")
    else:
        defaults = (s.demand.software.workload for s in contents.scenarios if s.is_default)
        workload = next((name for name in defaults if name in names), "")
    named = [study for study in studies if workload in ("", study.workload)]
    counted = [study for study in named if unit in ("", study.unit)]
    if not counted:
        units = listing(sorted({study.unit for study in named}))
        raise HostplanError(f"No runs of {workload or 'any workload'} count {unit}, only {units}.")
    if len(counted) == 1:
        return counted[0]

    def reach(study: Study) -> tuple[bool, bool, int, int, int]:
        # A benchmark that stood in for the user's own workload must not take the plan from it.
        is_own = described(study.workload).tool != QUICK_TEST
        parts = [study, *(contents.stand_ins(study) if is_own else ())]
        hosts = {host for part in parts for host in contents.measured_hosts(part).values()}
        has_host = contents.hosts.resolve(host).key in {measured.key for measured in hosts}
        engines = set(map(str.casefold, contents.engines(study))) if engine else {""}
        return (
            engines == {""} or engine.casefold() in engines,
            has_host,
            sum(map(contents.prices.is_priced, hosts)),
            len(hosts),
            sum(contents.runs_by_import(part).total() for part in parts),
        )

    return max(counted, key=reach)


_RUNS_DO_NOT_APPLY = (Code.UNANCHORED, Code.NO_BASELINE, Code.SHORT_RUNS)


@refusals_in_words()
def changed_demand(demand: Demand, **inputs: Any) -> Demand:
    """For inputs that a user gave: one that cannot stand is refused in words."""
    return demand.changed(**inputs)


@refusals_in_words()
def history_inputs(history: LoadHistory, percentile: float) -> dict[str, Any]:
    """The inputs of a demand that a history states."""
    load = summarise(history, percentile)
    cpu = {"busy": load.busy, "average_busy": round(load.mean, 1), "saturated": load.saturated}
    return resource_inputs(history, percentile) | cpu


def resource_inputs(history: LoadHistory, percentile: float) -> dict[str, Any]:
    """Those of the resources other than CPU, over which a typed input wins."""
    usage: dict[Metric, Usage] = {}
    for one in sorted(history.others, key=lambda one: one.is_maximum):
        own = usage_of(one)._replace(peak=peak_of(one.times, one.values, percentile))
        usage[one.metric] = combined(usage[one.metric], own) if one.metric in usage else own
    return usage_inputs(usage)


@refusals_in_words()
def advise(
    contents: Contents,
    demand: Demand,
    history: LoadHistory | None = None,
    percentile: float = USUAL_PERCENTILE,
) -> Advice:
    """The history is shown with the plan. Only the demand decides it."""
    advice = _best_advice(contents, demand)
    return (
        replace(advice, history=history, load=summarise(history, percentile)) if history else advice
    )


def _best_advice(contents: Contents, demand: Demand) -> Advice:
    asked, load = demand.software, demand.load
    if not load.busy:
        return _advice(contents, demand, study_for(contents, demand))
    if asked.ignore_runs or not contents.studies:
        return _advice(contents, demand, None)
    study = study_for(contents, demand)
    try:
        return _advice(contents, demand, study)
    except Refusal as refusal:
        if refusal.finding.code not in _RUNS_DO_NOT_APPLY:
            raise
        return _advice(contents, demand, None, Finding.of(Code.RUNS_UNUSED, why=refusal.finding))


def _advice(contents: Contents, demand: Demand, study: Study | None, *found: Finding) -> Advice:
    if study and not demand.software.unit:
        units = [s.unit for s in contents.studies if s.workload == study.workload and s != study]
        found += (Finding.of(Code.OTHER_UNITS, *units, workload=study.workload),) * bool(units)
    planner = contents.planner(study)
    if study and (unused := contents.without_ratio(study)):
        found += (Finding.of(Code.NO_RATIO, *unused),)
    return Advice(
        plan=planner.plan(demand),
        planner=planner,
        made_on=date.today(),
        other_planners=partial(_other_planners, contents, study) if study else list,
        run_sources=run_sources(contents, study) if study else (),
        is_example=contents.is_example and study is not None,
        library_findings=found,
    )


def _other_planners(contents: Contents, study: Study) -> list[Planner]:
    def measured(of: Study) -> set[tuple[str, str]]:
        return {host.key for host in contents.measured_hosts(of).values()}

    own = measured(study)
    related = (s for s in contents.studies if s != study and len(own & measured(s)) > 1)
    return list(map(contents.planner, related))


def why_not(advice: Advice, label: str) -> str:
    """For any name, also of a host that the plan could not consider."""
    plan, known = advice.plan, advice.planner.known
    meant = [known.label(host) for host in known.matches(label)]
    if len(meant) > 1:
        return f"“{label}” could mean {listing(meant)}. Name one."
    if verdict := plan.verdict(meant[0] if meant else label):
        unused = (f for f in advice.library_findings if f.code == Code.NO_RATIO)
        also = (finding_text(f) for f in unused if verdict.label in f.names)
        return " ".join([hosts.why_not(plan, verdict), *also])
    if not (meant and plan.model):
        return f"There is no host “{label}” in the catalog or the library."
    forecast = Forecast(plan.model, [plan.model.setups[0]._replace(host=meant[0])])
    return f"Why not {meant[0]}? {finding_text(forecast.reasons.get(0, Finding(Code.NO_PRICE)))}"


def run_sources(contents: Contents, study: Study) -> list[RunSource]:
    runs = contents.runs_by_import(study)
    return [
        RunSource(record.name, runs[import_id], record.imported_on, record.credit, record.limits)
        for import_id in sorted(runs)
        if (record := contents.imports.get(import_id))
    ]
