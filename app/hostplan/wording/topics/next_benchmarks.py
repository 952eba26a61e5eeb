"""The benchmarks most worth running next: what they could save, their cost, and how to run them."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from hostplan.phrases import count, listing, money, percent, rate
from hostplan.tools.workloads import can_be_repeated
from hostplan.wording.amounts import monthly_text
from hostplan.wording.brief import chance_text, workload_text
from hostplan.wording.hosts import notes_text
from hostplan.wording.sheet import Instruction, Section, Topic
from hostplan.wording.topics import benchmark_requests
from hostplan.wording.topics.benchmark_commands import Recipe, limited_ranks, recipe
from hostplan.wording.topics.benchmark_requests import AdvisedRequest, advised_request
from hostplan_models.analysis import benchmarks
from hostplan_models.analysis.advice import Advice
from hostplan_models.analysis.benchmarks import LATENCY_UNKNOWN, Benchmark
from hostplan_models.ranking.plan import Plan
from hostplan_models.records import OWNED


class _Proposal(NamedTuple):
    benchmark: Benchmark
    recipe: Recipe
    hours: int
    request: AdvisedRequest | None
    """`None` where the user must run the benchmark by hand."""


def _section(advice: Advice) -> Section:
    plan = advice.plan
    proposals = [_propose(advice, benchmark) for benchmark in advice.next_benchmarks or ()]
    document = {"benchmarks": list(map(_document, proposals))}
    if not proposals:
        return Section(list(_none_is_worth_it(advice)), document, matters=False)
    sentences = [" ".join(_case(plan, p, is_first=p is proposals[0])) for p in proposals]
    sentences += [
        " ".join(_assumptions(plan, proposals)),
        Instruction(" ".join(_how(advice, proposals))),
    ]
    commands = [command for proposal in proposals for command in _script(proposal)]
    return Section(sentences, document, commands=commands)


def _script(proposal: _Proposal) -> list[str]:
    # Quoted even in a comment, which an interactive zsh would run.
    host = shlex.quote(" ".join(proposal.benchmark.candidate.label.split()))
    return [f"# For the server on {host}", *proposal.recipe.commands]


def _propose(advice: Advice, benchmark: Benchmark) -> _Proposal:
    demand = advice.plan.demand
    workload = advice.plan.requirement.workload
    steps = recipe(benchmark.candidate.setup, workload, benchmark.connections, demand)
    if request := advised_request(advice.plan, benchmark):
        steps = Recipe("hostplan", "", benchmark_requests.commands(request), steps.runs)
    return _Proposal(benchmark, steps, benchmarks.hours_for(steps.runs), request)


def _document(proposal: _Proposal) -> dict[str, object]:
    benchmark, steps, hours, request = proposal
    return {
        "host": benchmark.candidate.label,
        "why": benchmark.why,
        "chance": benchmark.chance,
        "monthly_saving": benchmark.saving,
        "expected_monthly_saving": benchmark.expected_saving,
        "connections": list(benchmark.connections),
        "hours": hours,
        "cost": benchmark.rent and benchmark.rent.amount(hours),
        "tool": steps.tool or None,
        "beside": (request and request.beside) or None,
        "commands": list(steps.commands),
    }


def _none_is_worth_it(advice: Advice) -> Iterator[str]:
    plan = advice.plan
    gain = f"saving {benchmarks.LEAST_SAVING:.0%} or more" if plan.winner else "qualifying"
    measured = "measured " * plan.demand.filters.measured_only
    yield (
        f"No further benchmark is worth its cost: none of a {measured}host with a price has a "
        f"{benchmarks.LEAST_CHANCE:.0%} chance of {gain}, and pays for itself within a year."
    )
    if (
        (found := advice.odds)
        and found.near_miss
        and not found.near_miss.candidate.capacity.is_estimate
    ):
        yield (
            f"{found.near_miss.candidate.label} is within run-to-run noise of the need, so more "
            "runs would probably leave it too close to call."
        )


def _case(plan: Plan, proposal: _Proposal, *, is_first: bool) -> Iterator[str]:
    benchmark, candidate = proposal.benchmark, proposal.benchmark.candidate
    about = ", ".join(filter(None, (candidate.host.provider, monthly_text(candidate.cost))))
    counts = listing([f"{n}" for n in sorted(set(benchmark.connections))])
    repeats = len(benchmark.connections) // len(set(benchmark.connections))
    how = f"at {counts} connections{f', {repeats} times each' * (repeats > 1)}"
    if (request := proposal.request) and not request.connections:
        how = f"beside {request.beside}" if request.beside else "until its throughput levels off"
    yield f"{'Benchmark' if is_first else 'Then benchmark'} {candidate.label} ({about}) {how}."
    yield _why(plan, benchmark)
    yield from _stakes(plan, benchmark)
    yield _cost(plan, proposal)
    measured = {host.provider for host in plan.model.hosts.values()} if plan.model else set()
    if candidate.capacity.is_estimate and measured and candidate.host.provider not in measured:
        yield "The estimate rests on another provider's hosts, so take that chance as rough."
    if benchmark.why in (benchmarks.UNMEASURED, benchmarks.CONFIRMATION):
        yield from notes_text(candidate)


def _why(plan: Plan, benchmark: Benchmark) -> str:
    capacity = benchmark.candidate.capacity
    sustains = rate(capacity.value, plan.requirement.unit)
    return {
        benchmarks.UNMEASURED: f"Its {sustains} is only an estimate.",
        benchmarks.CONFIRMATION: f"It is the choice, but its {sustains} is only an estimate.",
        benchmarks.BORDERLINE: f"Its {sustains} is too close to call on the runs so far.",
        benchmarks.STILL_RISING: (
            f"Its sweep stopped at {count(capacity.connections, 'connection')} and {sustains}, "
            "before it levelled off."
        ),
        benchmarks.SHORT_RUNS: "Its runs were too short to size other hosts from.",
        benchmarks.HELD_DOWN: f"Its {sustains} is a lower bound: load it from another machine.",
        LATENCY_UNKNOWN: "It was left out because its latency is not known.",
    }[benchmark.why]


def _stakes(plan: Plan, benchmark: Benchmark) -> Iterator[str]:
    if benchmark.chance is not None:
        becomes = "changes the choice" if plan.winner else "yields a choice"
        result = "loses its place" if benchmark.why == benchmarks.CONFIRMATION else becomes
        odds = chance_text(benchmark.chance, benchmark.candidate)
        yield f"The chance that it then {result} is {odds}."
    if not (benchmark.saving and plan.winner):
        return
    currency, share = (
        plan.requirement.currency,
        percent(benchmark.saving / plan.winner.cost.monthly),
    )
    work = "" if plan.requirement.needed else f" on the work of one {plan.winner.label}"
    saving = f"{money(benchmark.saving, currency)} a month ({share}){work}"
    if benchmark.expected_saving is None:
        yield f"It could save up to {saving}; the runs do not say how likely that is."
    else:
        bound = "at most " * bool(benchmark.candidate.cost.disk.left_out)
        about = bound or "about " * (not plan.requirement.needed)
        expected = bound + money(benchmark.expected_saving, currency)
        yield f"That would save {about}{saving}, so the expected saving is {expected} a month."


def _cost(plan: Plan, proposal: _Proposal) -> str:
    rent, currency = proposal.benchmark.rent, plan.requirement.currency
    takes = f"The benchmark takes about {count(proposal.hours, 'hour')}"
    if proposal.benchmark.candidate.cost.offer.term == OWNED:
        return f"{takes} on hardware that you own or can borrow."
    if rent is None:
        return f"{takes}; the host has no on-demand price, so ask for a trial."
    amount = money(rent.amount(proposal.hours), currency)
    if not rent.is_by_the_hour:
        return f"{takes}, but the host has no hourly price: its first month costs {amount}."
    return f"{takes} and costs {amount}, at {money(rent.hourly, currency)} an hour on demand."


def _assumptions(plan: Plan, proposals: list[_Proposal]) -> Iterator[str]:
    yield (
        f"The costs assume {count(benchmarks.RUN_SECONDS / 60, 'minute')} a run and "
        f"{count(benchmarks.SET_UP_HOURS, 'hour')} to set up, and leave out disks and a client "
        "machine."
    )
    if plan.requirement.needed:
        yield "To qualify, a host must beat the need by its run-to-run noise, not just reach it."
    if any(proposal.benchmark.why == benchmarks.UNMEASURED for proposal in proposals):
        yield "The most promising of many estimates tends to measure below its estimate."


def _how(advice: Advice, proposals: list[_Proposal]) -> Iterator[str]:
    requests = [proposal.request for proposal in proposals if proposal.request]
    yield from _by_hostplan(requests)
    needs = advice.plan.requirement
    is_ratio = any(request.beside and not request.is_quicktest for request in requests)
    if is_ratio and not needs.baseline.engine and can_be_repeated(needs.workload):
        yield "That is because the runs name no engine: give them one, and one machine will do."
    if by_hand := [proposal for proposal in proposals if not proposal.request]:
        yield from _by_hand(advice, by_hand)
    if advice.is_example:
        yield "The example cannot take new runs, so this only shows how it goes with your own."
    else:
        yield "Add --library FILE to hostplan's commands unless you use your default library."


def _by_hostplan(requests: list[AdvisedRequest]) -> Iterator[str]:
    if any(not request.is_quicktest for request in requests):
        yield "For benchmark, start a bare Linux machine of that type; MACHINE is its SSH address."
    if any(request.is_quicktest for request in requests):
        yield (
            "For quicktest, URL is a test server on that host, with the same settings as before, "
            "and MACHINE is the SSH address of a machine near it."
        )
    if ratios := [request for request in requests if request.beside]:
        names = {"KNOWN_URL" if request.is_quicktest else "KNOWN_MACHINE" for request in ratios}
        yield (
            f"Hostplan cannot run this plan's own workload, so it also measures the host named "
            f"beside it ({listing(sorted(names))}), whose rent is extra. The plan uses only their "
            "ratio, as an estimate."
        )
        if any(request.engine == "mysql" and not request.is_quicktest for request in ratios):
            yield "If the machines lack MySQL, use --engine=mariadb."


def _by_hand(advice: Advice, proposals: list[_Proposal]) -> Iterator[str]:
    most = max(max(proposal.benchmark.connections) for proposal in proposals)
    yield (
        "Take one host at a time. Give it a test server with the same data and settings as before, "
        f"and allow over {count(most, 'connection')}."
    )
    yield from proposals[0].recipe.hints
    if not proposals[0].recipe.tool:
        latencies = (f"p{rank}_ms" for rank in limited_ranks(advice.plan.demand))
        columns = listing(["connections", "throughput", *latencies])
        workload = workload_text(advice.plan.requirement.baseline.workload)
        files = listing([proposal.recipe.file for proposal in proposals])
        yield (
            f"Repeat the benchmark behind {workload} at those counts, "
            f"and save the results as {files}, with the columns {columns}."
        )


TOPIC = Topic("next_benchmarks", "Next benchmarks", _section, needs_runs=True)
