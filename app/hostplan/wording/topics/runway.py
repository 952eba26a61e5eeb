"""When the chosen host runs out, and the next step up."""

import math
from collections.abc import Iterator

from hostplan.charts.plans import runway_chart
from hostplan.phrases import count, money, number, percent, rate, rate_unit
from hostplan.wording.amounts import (
    RESOURCE_NAMES,
    capacity_text,
    cost_text,
    month_after,
    monthly_text,
    saving_text,
    time_text,
)
from hostplan.wording.brief import runway_sentence
from hostplan.wording.sheet import Column, Instruction, Section, Sheet, Topic
from hostplan_models.analysis.advice import Advice
from hostplan_models.analysis.runway import Outlook, Runway, Start, whole_months
from hostplan_models.pricing.costs import FORESEEABLE_MONTHS
from hostplan_models.ranking.candidates import Candidate
from hostplan_models.records import OWNED, RELATIVE, Demand, Resource

_COUNTING_ON = "At the low end of the capacity's range, less the headroom."


def _document(advice: Advice, candidate: Candidate, left: Runway) -> dict[str, object]:
    document: dict[str, object] = {
        "host": candidate.label,
        "monthly": candidate.cost.monthly,
        "basis": candidate.capacity.basis,
        "peak_limit": left.limit,
        "room": left.room,
        "resource": left.resource,
    }
    for prefix, months in (("", left.safe), ("likely_", left.likely), ("full_", left.full)):
        day = month_after(months, advice.made_on)
        document[f"{prefix}months"] = months if math.isfinite(months) else None
        document[f"{prefix}date"] = day and f"{day:%Y-%m}"
    return document


def _section(advice: Advice) -> Section | None:
    if (outlook := advice.outlook) is None:
        return None
    plan, (steps, start, runways) = advice.plan, outlook
    first, following = steps[0], next(iter(steps[1:]), None)
    sentences, growth = [*_lasting(advice, first, runways[first.label])], plan.demand.load.growth
    if growth >= 0:
        sentences.append(_next_step(advice, outlook))
    if start:
        sentences.append(_start_sentence(advice, start, first))
    document = {
        **_document(advice, first, runways[first.label]),
        "qualifies": plan.winner is not None,
        "next_step": following
        and {
            **_document(advice, following, runways[following.label]),
            "over_budget": _excess(plan.demand, following) > 0,
        },
        "cheaper_start": start
        and {"host": start.candidate.label, "months": start.months, "saving": start.saving},
    }
    if growth <= 0:
        return Section(sentences, document)
    sentences.append("Every load grows in this forecast; the data and the working set do not.")
    steps = [start.candidate, *steps] if start else steps
    chart = runway_chart(plan.requirement, [(step, runways[step.label]) for step in steps])
    return Section(sentences, document, _sheet(advice, steps, outlook), chart)


def _lasting(advice: Advice, candidate: Candidate, left: Runway) -> Iterator[str]:
    demand, today = advice.plan.demand, advice.made_on
    if advice.plan.winner is None:
        horizon = count(demand.load.months, "month")
        yield f"No host lasts {horizon}. {candidate.label} comes closest."
    unit = advice.plan.requirement.unit
    room = percent(left.room) + ("" if unit == RELATIVE else f", to {rate(left.limit, unit)}")
    pause = "" if unit == RELATIVE else ","
    if left.resource != Resource.CPU:
        if demand.load.growth > 0:
            yield runway_sentence(advice, candidate.label, left.safe)
        name = RESOURCE_NAMES[left.resource]
        yield f"Today's peak can grow by {room}{pause} before {candidate.label} is short of {name}."
    elif demand.load.growth > 0:
        yield runway_sentence(advice, candidate.label, left.safe)
        yield f"That is at the low end of its capacity's range, where the peak can grow by {room}."
        if left.likely <= FORESEEABLE_MONTHS:
            likely, full = time_text(left.likely, today), time_text(left.full, today)
            is_later = whole_months(left.likely) > whole_months(left.safe)
            lines = [f"More likely it lasts {likely}."] * is_later
            lines += [f"It is completely full after {full}."] * (left.full > left.likely)
            yield from [" ".join(lines)] if lines else []
    else:
        yield (
            f"Today's peak can grow by {room}{pause} before {candidate.label} "
            f"{_running_out(demand)}, counting on the low end of its capacity's range."
        )
        yield (
            f"The peak shrinks by {-demand.load.growth:g}% a year, so it never runs out. Plan "
            "again later: a smaller host may do by then."
            if demand.load.growth
            else Instruction("Give a yearly growth rate to see when that happens.")
        )
    if candidate.capacity.at_least:
        yield "Its throughput was still rising where the measurements end, so it may take more."


def _running_out(demand: Demand) -> str:
    return (
        f"has less than {demand.limits.headroom:g}% headroom"
        if demand.limits.headroom
        else "is full"
    )


def _next_step(advice: Advice, outlook: Outlook) -> str:
    demand, candidate, step = (
        advice.plan.demand,
        outlook.steps[0],
        next(iter(outlook.steps[1:]), None),
    )
    if step is None:
        return (
            "No clearly larger host can be recommended. To go further, benchmark a larger one, "
            "add read replicas or split the load."
        )
    left, cost = outlook.runways[step.label], monthly_text(step.cost)
    more = step.cost.monthly - candidate.cost.monthly
    if more > 0 and step.cost.is_whole == candidate.cost.is_whole:
        cost += f" ({saving_text(more, candidate.cost)} more)"
    if (excess := _excess(demand, step)) > 0:
        cost += f", which is {money(excess, advice.plan.requirement.currency)} over your budget"
    reach = f"a peak {percent(left.room)} above today's"
    if (unit := advice.plan.requirement.unit) != RELATIVE:
        reach = f"a peak of {rate(left.limit, unit)}"
    if demand.load.growth > 0:
        reach += f", enough for {time_text(left.safe, advice.made_on)} from today"
    verb = "is estimated to serve" if step.capacity.is_estimate else "serves"
    return f"The next step up is {_name(step, candidate)}, at {cost}. It {verb} {reach}."


def _start_sentence(advice: Advice, start: Start, winner: Candidate) -> str:
    demand, candidate = advice.plan.demand, start.candidate
    estimate = ", whose capacity is an estimate," * candidate.capacity.is_estimate
    saving = money(start.saving, advice.plan.requirement.currency)
    return (
        f"You could start on {_name(candidate, winner)}{estimate} at "
        f"{monthly_text(candidate.cost)}, and move to {winner.label} after "
        f"{time_text(start.months, advice.made_on)}. That saves {saving} over "
        f"{count(demand.load.months, 'month')}, less what the move costs you."
    )


def _name(candidate: Candidate, beside: Candidate) -> str:
    """A move to another provider is more than a resize, so it is named."""
    provider = candidate.host.provider * (candidate.cost.offer.term != OWNED)
    is_elsewhere = (
        provider and candidate.host.key[0] != beside.host.key[0] and "/" not in candidate.label
    )
    return f"{provider}'s {candidate.label}" if is_elsewhere else candidate.label


def _excess(demand: Demand, candidate: Candidate) -> float:
    return round(candidate.cost.monthly - demand.limits.budget, 6) if demand.limits.budget else 0.0


def _sheet(advice: Advice, steps: list[Candidate], outlook: Outlook) -> Sheet[Candidate]:
    left, unit = outlook.runways, rate_unit(advice.plan.requirement.unit)
    columns: list[Column[Candidate]] = [
        Column("Host", lambda o: o.label),
        Column("Monthly", lambda o: o.cost.monthly, spell_row=lambda o: cost_text(o.cost)),
        Column(
            f"Capacity ({unit})",
            lambda o: o.capacity.value,
            spell_row=lambda o: capacity_text(o.capacity),
        ),
        Column("Room to grow", lambda o: left[o.label].room, percent, _COUNTING_ON)
        if advice.plan.requirement.unit == RELATIVE
        else Column(f"Highest peak ({unit})", lambda o: left[o.label].limit, number, _COUNTING_ON),
        Column(
            "Lasts",
            lambda o: left[o.label].safe,
            lambda months: time_text(months, advice.made_on),
            "From today.",
        ),
    ]
    return Sheet("Steps up", columns, steps, is_estimate=lambda o: o.capacity.is_estimate)


TOPIC = Topic("runway", "Runway", _section)
