"""The sentence for each of the models' findings."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from hostplan.errors import HostplanError
from hostplan.phrases import chance, count, listing, money, number, percent, rate
from hostplan.wording.amounts import RESOURCE_NAMES, duration_text, resource_text, span_text
from hostplan_models.analysis.change import Remedy
from hostplan_models.analysis.limits import DEFAULT_PORTS, MOST_PORTS
from hostplan_models.analysis.tuning import DiskSign
from hostplan_models.ranking.candidates import THREADS_FAILED, THREADS_WORKED
from hostplan_models.records import (
    ANY_TERM,
    UNNAMED_WORKLOAD,
    Code,
    Finding,
    Refusal,
    Resource,
    tuning_text,
)
from hostplan_models.records.demand import Range
from hostplan_models.records.resources import CACHE_SHARE

_Wording = str | Callable[[Finding], str]
"""A text is a template. `{0}` is the first name, `{names}` a few, and the rest are facts."""

SERVICE_NAMES = {
    "self-managed": "self-managed",
    "bare-metal": "bare metal",
    "owned": "owned hardware",
    "rds": "RDS",
    "aurora": "Aurora",
    "cloud-sql": "Cloud SQL",
    "azure-flexible": "Azure flexible server",
}
_DISK_SIGNS = {
    DiskSign.LABEL: "This work is disk-bound",
    DiskSign.SMALL_CACHE: "The cache is smaller than the data",
    DiskSign.COMMITS: "This work waits for its commits to reach the disk",
    DiskSign.IDLE_CPU: "This work seems to spend its time waiting for the network, locks or disks",
}


class Refused(HostplanError):
    """A refusal of the models', in words. Its finding says which input is at fault."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding_text(finding))
        self.finding, self.code = finding, str(finding.code)


@contextmanager
def refusals_in_words() -> Iterator[None]:
    """Around, or as the decorator of, whatever calls the models with the user's input."""
    try:
        yield
    except Refusal as refusal:
        raise Refused(refusal.finding) from None


def finding_text(finding: Finding) -> str:
    """The fact, and then what to do about it."""
    return f"{fact_text(finding)} {instruction_text(finding)}".rstrip()


def fact_text(finding: Finding) -> str:
    return _worded(WORDINGS[finding.code], finding)


def instruction_text(finding: Finding) -> str:
    """What to do about it in Hostplan, if anything."""
    return _worded(_INSTRUCTIONS.get(finding.code, ""), finding)


def _worded(wording: _Wording, finding: Finding) -> str:
    if not wording:
        return ""
    if not isinstance(wording, str):
        return wording(finding)
    facts = dict(finding.facts)
    if isinstance(connections := facts.get("connections"), float | int):
        facts["connections"] = count(connections, "connection")
    if "days" in facts:
        facts["days"] = count(facts["days"], "day")
    figures = {"needed": number(finding.needed), "available": number(finding.available)}
    return wording.format(*finding.names, names=listing(finding.names, 3), **figures, **facts)


def range_words(allowed: Range) -> str:
    low = f"{'from' if allowed.has_low else 'above'} {allowed.low:,g}"
    high = f"{allowed.high:,g}" if allowed.has_high else f"below {allowed.high:,g}"
    to = "to" if allowed.has_low else "and up to" if allowed.has_high else "and"
    return f"{'a percentage ' * allowed.is_percentage}{low} {to} {high}"


def remedy_text(remedy: Remedy) -> str:
    step = f"{remedy.setting}={remedy.value}"
    step = f"a pool of {remedy.value} connections" if remedy.kind == "pooling" else step
    return f"{step} gave {percent(remedy.ratio - 1)} more on {remedy.measured_on}"


def architecture_name(arch: str) -> str:
    return {"aarch64": "Arm", "x86_64": "x86"}.get(arch, arch)


def size_text(gib: float) -> str:
    return f"{number(gib, 2)} GiB" if gib >= 1 else f"{number(gib * 1024, 2)} MiB"


def _either(names: tuple[str, ...], most: int = 8) -> str:
    return listing(names, most).replace(" and ", " or ")


def _out_of_range(finding: Finding) -> str:
    label = finding.names[0].replace("_", " ").capitalize()
    return f"{label} must be {range_words(finding.facts['range'])}, not {finding.facts['value']:g}."


def _no_baseline(finding: Finding) -> str:
    wanted = finding.facts["wanted"]
    asked, setups = dict(wanted.tuning), finding.facts["measured"]
    measured = sorted({setup.describe_software(asked) or "unlabelled" for setup in setups})
    return (
        f"{wanted.workload} was not measured with {wanted.software_text}. "
        f"It was measured with {listing([f'“{text}”' for text in measured])}."
    )


def _too_small(finding: Finding) -> str:
    capacity, needed, facts = finding.facts["capacity"], finding.needed, finding.facts
    if "busy" in facts and not capacity.is_held_back:
        reaches = "pass 100%" if facts["busy"] > 1 else f"be at {percent(facts['busy'])}"
        return f"Its CPU would {reaches}, and the headroom allows {percent(facts['usable'])}."
    verb = "is estimated to sustain" if capacity.is_estimate else "sustains"
    limit = " within the latency limit" * capacity.is_held_back
    sustains = f"It {verb} {rate(capacity.value, facts['unit'])}{limit}"
    if finding.code == Code.TOO_SMALL:
        short = percent(1 - capacity.value / needed)
        return f"{sustains}: {short} short of the {number(needed)} needed."
    return (
        f"It probably fits (chance {chance(capacity.chance_of(needed * capacity.leeway))}). "
        f"{sustains}, but only {number(capacity.sure)} is sure: "
        f"{percent(1 - capacity.sure / needed)} short of the {number(needed)} needed."
    )


def _short(finding: Finding) -> str:
    resource, needed, available = finding.resource, finding.needed, finding.available
    short = f"{percent(1 - available / needed)} short"
    if resource in (None, Resource.MEMORY):
        what = "working set" if finding.code == Code.SHORT else "tuning's buffer pool"
        return (
            f"It can cache about {number(available * CACHE_SHARE)} of its {number(available)} "
            f"GiB: {short} of the {what} of {number(needed * CACHE_SHARE)} GiB."
        )
    wanted = resource_text(resource, needed)
    if resource == Resource.CONNECTIONS and available == THREADS_FAILED - 1:
        return (
            f"With a thread for each, MySQL failed at {THREADS_FAILED:,} connections. For "
            f"{wanted}, use a thread pool or a connection pooler."
        )
    verb = "reaches at most" if finding.facts["is_ceiling"] else "sustains"
    return f"It {verb} {resource_text(resource, available)}: {short} of the {wanted} needed."


def _too_slow(finding: Finding) -> str:
    limit, ms = finding.facts["limit"], finding.facts["ms"]
    return (
        f"Its {finding.names[0]} is {number(ms)} ms at "
        f"{count(finding.facts['connections'], 'connection')}, {percent(ms / limit - 1)} over the "
        f"limit of {number(limit)} ms."
    ) + " It was already saturated there, so with fewer it may meet it." * (
        finding.code == Code.SLOW_WHEN_SATURATED
    )


def _latency_not_measured(finding: Finding) -> str:
    at = finding.facts["connections"]
    where = f"at {count(at, 'connection')}, fewer than were measured" if at else "for this workload"
    return f"Its {finding.names[0]} latency is not known {where}."


def _over_budget(finding: Finding) -> str:
    monthly, budget = (money(n, finding.names[0]) for n in (finding.needed, finding.available))
    if finding.code == Code.BUDGET_UNCHECKED:
        return f"Its {monthly} a month leaves out storage, so it may pass the budget of {budget}."
    over = money(finding.needed - finding.available, finding.names[0])
    return f"It costs {monthly} a month, {over} over the budget of {budget}."


def _priced_elsewhere(finding: Finding) -> str:
    there = [f"{term} in {region or 'any region'}" for term, region in finding.facts["there"]]
    terms = finding.facts["term"].replace(",", " or ").replace(ANY_TERM, "usable")
    return f"It has no {terms} price{_in_region(finding)}; it is priced {listing(there, 4)}."


def _in_region(finding: Finding) -> str:
    return "".join(f" in {region}" for region in finding.names)


def _other_engines(finding: Finding) -> str:
    engine = finding.facts["engine"]
    wanted = f"not {engine}" if engine else "and the plan names no engine"
    return f"It is priced only for {listing(finding.names, 4)}, {wanted}."


def _other_software(finding: Finding) -> str:
    own, wanted = (finding.facts[name].describe_software(()) for name in ("setup", "baseline"))
    return f"It was measured only with {own}, which says nothing of {wanted}."


def _less_memory(finding: Finding) -> str:
    has = (
        f"It has {number(finding.available)} GiB"
        if finding.available
        else "Its memory is not known"
    )
    return f"{has}, and {finding.names[0]} has {number(finding.needed)} GiB."


def _unchecked(finding: Finding) -> str:
    resource = finding.resource or Resource.CPU
    needed = resource_text(resource, finding.needed)
    if resource == Resource.CONNECTIONS:
        return f"Unchecked: it holds if the server is set up for {needed}."
    known = "is not known"
    if finding.available:
        known = f"is known only as “up to {resource_text(resource, finding.available)}”"
    return f"Unchecked: its {RESOURCE_NAMES[resource]} limit {known}. It must sustain {needed}."


def _holds_if_disk(finding: Finding) -> str:
    limits = [resource_text(*limit) for limit in finding.facts["limits"].items()]
    return f"It holds if the disk peaks under {listing(limits)}."


def _short_sweeps(finding: Finding) -> str:
    names = [
        f"{name} ({count(connections, 'connection')})"
        for name, connections in zip(finding.names, finding.facts["connections"], strict=True)
    ]
    which = "a cheaper host" if finding.facts["has_winner"] else "one of them"
    return (
        f"The sweep of {listing(names, 3)} stopped before throughput levelled off, so {which} may "
        "be enough."
    )


def _current_unpriced(finding: Finding) -> str:
    label, why = finding.names[0], finding.facts["why"]
    if why and why.code == Code.PRICED_FOR_OTHER_ENGINES:
        return f"{label} is priced for {listing(why.names, 6)}."
    return f"{label} has no usable price."


def _price_current(finding: Finding) -> str:
    if (why := finding.facts["why"]) and why.code == Code.PRICED_FOR_OTHER_ENGINES:
        return "Choose the engine."
    how = "Fetch prices from AWS, or import some," if finding.names[1] == "aws" else "Add one"
    return f"{how} to see the saving."


def _outgrows_term(finding: Finding) -> str:
    offer, lasts = finding.facts["offer"], span_text(finding.facts["months"])
    span = f"life of {offer.life_months} months" if offer.life_months else f"{offer.term} term"
    return f"You may outgrow {finding.names[0]} after {lasts}, before its {span} ends."


def _unprotected(finding: Finding) -> str:
    text = (
        f"The benchmark gave up {finding.facts['stake']} ({tuning_text(finding.facts['settings'])})"
        ", so production that keeps it will be slower than this plan"
    )
    if change := finding.facts["cost"]:
        effect, step = change.effect, change.step
        text += f": {effect.factor}={effect.values[1]} cost {percent(1 - step.ratio)}"
        text += f" at {count(step.connections, 'connection')}"
    return f"{text}."


def _many_ports(finding: Finding) -> str:
    total = int(finding.needed)
    remedy = f"spread them over {-(-total // DEFAULT_PORTS):,} or more addresses"
    remedy += ", or widen net.ipv4.ip_local_port_range" * (total <= MOST_PORTS)
    return f"One client or proxy runs out of ports before {total:,} connections: {remedy}."


_REFUSALS: dict[Code, _Wording] = {
    Code.OUT_OF_RANGE: _out_of_range,
    Code.BUSY_WITHOUT_HOST: "Name the current host whose CPU or bill that is.",
    Code.HOST_WITHOUT_LOAD: "Say how busy the current host is: its peak CPU, or its history.",
    Code.TWO_PEAKS: "Give either a peak throughput or the current host's CPU, not both.",
    Code.REPLICAS_WITHOUT_READS: "Replicas take only reads, so give the share of reads too.",
    Code.RUNAWAY_GROWTH: (
        "At {load.growth:,g}% a year, the peak grows over a millionfold in {load.months} months. "
        "Lower the growth or shorten the horizon."
    ),
    Code.UNKNOWN_HOST: (
        "The current host “{0}” is not in the catalog or the library. Check its spelling, or add "
        "it with its vCPUs, memory and price."
    ),
    Code.AMBIGUOUS_HOST: "The current host “{label}” could be {names}. Name one.",
    Code.UNKNOWN_VCPUS: "The vCPU count of {0} is not known. Add it, or benchmark the host.",
    Code.WHICH_REGION: lambda f: (
        f"Which region is {f.facts['label']} in? You have prices for it in {listing(f.names)}."
    ),
    Code.WHICH_EDITION: lambda f: (
        f"Which edition and licence of {f.facts['engine']}? Their prices differ: "
        f"{listing([f'“{name}”' for name in f.names])}."
    ),
    Code.UNKNOWN_SERVICE: lambda f: (
        f"There is no service “{f.facts['service']}”. Choose {_either(f.names)}."
    ),
    Code.NO_BASELINE: _no_baseline,
    Code.UNANCHORED: lambda f: (
        f"The runs{'' if (name := f.facts['workload']) == UNNAMED_WORKLOAD else ' of ' + name} "
        f"say nothing of {f.names[0]}."
    ),
    Code.SWEEP_NEEDS: lambda f: (
        "This input changes nothing without "
        f"{' and '.join('the ' + name.replace('_', ' ') for name in f.names)}. Give that too."
    ),
    Code.SWEEP_OTHER_PEAK: "The demand is stated the other way: sweep the peak, or the peak CPU.",
    Code.SWEEP_BACKWARDS: "A sweep runs from a lower to a higher value, not {low:g} to {high:g}.",
    Code.SWEEP_WHOLE: "This input takes whole numbers, not {low:g} to {high:g}.",
    Code.TOO_FEW_POINTS: "{0} has fewer than two points. Use a week or more.",
}
_REJECTIONS: dict[Code, _Wording] = {
    Code.AMBIGUOUS_LABEL: "The label fits {names}.",
    Code.OTHER_PROVIDER: "It is not offered by {0}.",
    Code.OTHER_ARCHITECTURE: lambda f: f"Its CPU is {f.names[0] or 'not known'}, not {f.names[1]}.",
    Code.OTHER_SERVICE: lambda f: f"It is {SERVICE_NAMES[f.names[0]]}.",
    Code.OTHER_SOFTWARE: _other_software,
    Code.NOT_FOR_DATABASES: "It is sold for other work than databases, and was not measured.",
    Code.ENGINE_NOT_ON_ARM: "It is an Arm host, and {0} is not offered for those.",
    Code.ONLY_SHORT_RUNS: "It was not measured, and runs of under 10 seconds size no other host.",
    Code.LESS_MEMORY: _less_memory,
    Code.NOT_MEASURED: "It was not measured, and estimates are off.",
    Code.FIXED_SETTING: "It was measured only with {0}={1}, not as fixed.",
    Code.GIVES_UP: lambda f: (
        f"It was measured only with {f.names[0]}={f.names[1] or 'unset'}, which gives up "
        f"{f.facts['stake']} that the baseline keeps."
    ),
    Code.NO_CPU_BASELINE: "It is burstable or shares its cores, and what it sustains is not known.",
    Code.OVER_CPU_BASELINE: lambda f: (
        f"Its average CPU of {percent(f.needed)} is over its baseline of {percent(f.available)}, "
        "so it runs out of credits or pays for them."
    ),
    Code.TOO_SMALL: _too_small,
    Code.PROBABLY_FITS: _too_small,
    Code.SHORT: _short,
    Code.POOL_TOO_LARGE: _short,
    Code.NO_LOCAL_DISK: ("It has no NVMe for the {needed} GiB that today's holds."),
    Code.NO_SUCH_VOLUME: "No volume of this size can meet the need.",
    Code.OVER_BUDGET: _over_budget,
    Code.BUDGET_UNCHECKED: _over_budget,
    Code.TOO_SLOW: _too_slow,
    Code.SLOW_WHEN_SATURATED: _too_slow,
    Code.LATENCY_NOT_MEASURED: _latency_not_measured,
    Code.NO_PRICE: lambda f: f"It has no price{_in_region(f)}.",
    Code.PRICED_FOR_OTHER_ENGINES: _other_engines,
    Code.PRICED_ELSEWHERE: _priced_elsewhere,
    Code.OUT_OF_STOCK: "It is out of stock.",
    Code.FOREIGN_PRICE: ("It is priced in {0}, and the plan is in {wanted}."),
    Code.UNSTEADY_CPU: (
        "It is burstable or shares its cores, so other hosts say nothing of its speed."
    ),
    Code.NO_VCPUS: "It was not measured, and without its vCPU count it cannot be estimated.",
    Code.NO_TEACHER: lambda f: (
        "No host with known, steady vCPUs was measured"
        f"{' with ' + setup.software_text if (setup := f.facts['setup']) else ''}, "
        "to estimate it from."
    ),
    Code.BASE_NOT_MEASURED_THERE: (
        "The setup that it would be estimated from was not measured near there."
    ),
    Code.UNSEEN_VALUE: "No run of this workload has {0} {1}.",
    Code.UNSEEN_CHANGE: (
        "No two measured setups differ as this one does from a setup measured on its host, so "
        "there is no effect to carry over."
    ),
    Code.UNEVEN_EFFECT: lambda f: (
        f"The effect of {listing(f.names)} may depend on {listing(f.facts['others'])}: where it "
        "was measured, it is too large or too uneven to carry over."
    ),
}
_BOUNDS = {
    Resource.CPU: "it was CPU-bound",
    Resource.IOPS: "it waited for its disk",
    Resource.DISK_THROUGHPUT: "its disk's throughput was full",
    Resource.NETWORK: "its network was full",
    None: "neither CPU, disk nor network was full",
}
_NEED_UNITS = {
    Resource.IOPS: "IOPS",
    Resource.DISK_THROUGHPUT: "MiB/s of disk",
    Resource.NETWORK: "Gbit/s of network",
}
_NOTES: dict[Code, _Wording] = {
    Code.LONE_POINT: "Measured only at {connections}.",
    Code.STILL_RISING: "Still rising at {connections}, the most measured.",
    Code.STARTS_SATURATED: (
        "Already saturated at {connections}; its latency at low load is unknown."
    ),
    Code.COLLAPSES: "Falls to {kept:.0%} of its peak at {connections}.",
    Code.HELD_DOWN: (
        "A lower bound: the load generator or the round trip set the pace, or the generator "
        "shared the server's cores."
    ),
    Code.GENERATOR_ALLOWED_FOR: (
        "Its peak counts {gain:.0%} more than was measured, for the CPU that the load generator "
        "took."
    ),
    Code.BOUND: lambda f: (
        f"At its peak {_BOUNDS[f.resource]}, with the CPU {f.facts['cpu']:.0%} busy."
    ),
    Code.BY_RATIO: (
        "An estimate: it ran another workload beside a measured host, and only their ratio is used."
    ),
    Code.OUTLIER: "The run at {connections} is far off and was set aside.",
    Code.THROW_AWAY_SERVER: (
        "Measured on a new server, whose cache and settings may differ from the other runs'."
    ),
    Code.MEASURED_OTHERWISE: lambda f: (
        f"Measured with {f.names[0]} {f.names[1] or 'not stated'} (not {f.names[2] or 'stated'})."
    ),
    Code.AT_CPU_BASELINE: "Burstable: it counts at its baseline, {share:.0%} of full speed.",
    Code.LESS_MEMORY_THAN_MEASURED: (
        "It has less memory than any measured host ({available} against {needed} GiB); the "
        "estimate holds only if the working set fits."
    ),
    Code.FROM_PLAIN_HARDWARE: "Estimated from its hardware; the managed service was not measured.",
    Code.MEASURED_UNCACHED: "It cannot cache the working set, and was measured in that state.",
    Code.DATA_EXCEEDS_MEMORY: "The data size exceeds its memory.",
    Code.TOO_FEW_WEEKS: "It takes {needed} full weeks to show growth, and this has {available}.",
    Code.OFTEN_FULL: "The CPU was often full, which hides how the demand grew.",
    Code.STEP: lambda f: (
        f"The load changed in a step near {datetime.fromtimestamp(f.facts['time'], UTC):%Y-%m-%d}, "
        "and a step is not a trend."
    ),
    Code.NO_TREND: "The weekly peaks show no trend beyond their usual variation.",
    Code.PARTIAL_TREND: "The weekly peaks changed in only part of the history.",
    Code.TOO_FAST: "The load changed too fast for its rate to hold for a year.",
}
_CONDITIONS: dict[Code, _Wording] = {
    Code.UNCHECKED: _unchecked,
    Code.HOLDS_IF_DISK: _holds_if_disk,
    Code.HOLDS_IF_NETWORK: "It holds if the network peaks under {available} Gbit/s.",
    Code.HOLDS_IF_MEMORY: lambda f: (
        f"It holds if the working set is under {number(f.available * CACHE_SHARE)} GiB."
    ),
    Code.HOLDS_IF_CONNECTIONS: "It holds if fewer than {available} connections are open.",
    Code.HOLDS_IF_AVERAGE_CPU: lambda f: (
        f"It is burstable, and holds if its CPU averages under {percent(f.available)}."
    ),
    Code.LEAVES_MANAGED: lambda f: (
        "Backups, patching and failover become yours"
        + ("." if f.facts["is_priced"] else ", and the cost leaves that work out.")
    ),
    Code.CHANGES_ENGINE: "It takes a migration to {0}, taken to be as fast on a class.",
    Code.CHANGES_PROVIDER: "It takes a move to {0}; traffic between providers is not counted.",
    Code.CHANGES_ARCHITECTURE: lambda f: (
        f"The database and its extensions must run on {architecture_name(f.names[1])}."
    ),
    Code.LOCATION: "It is in {0}, far from {1}: the clients must bear that distance.",
    Code.RAISED_LIMIT: "Set max_connections to {needed} or more; its default is {available}.",
    Code.COMMITS: lambda f: (
        f"The {f.names[0]} term commits you to {money(f.facts['amount'], f.facts['currency'])}, "
        "even if you stop early."
    ),
    Code.RESERVED_UNTIL: "The saving starts on {0}, when your reservation ends.",
    Code.ESTIMATED_PRICE: "Its {0} price is an estimate, from another region's discount.",
    Code.OWN_LICENCE: "The cost leaves out the licence that you bring.",
    Code.ASSUMED_MODE: "The saving holds if today's storage is Aurora Standard.",
    Code.ASSUMED_AVERAGE: "The saving holds if {needed} IOPS is the average, which Aurora bills.",
    Code.IO_UNPRICED: "Aurora Standard also bills each I/O, which the cost leaves out.",
    Code.ABOVE_LIST_PRICE: lambda f: (
        f"Your bill is {money(f.facts['amount'], f.facts['currency'])} a month above the list "
        "price; the saving holds only if that part goes too."
    ),
    Code.DATA_ON_LOCAL_DISK: (
        "The data is taken to live on the NVMe of {0}, which is lost on a stop."
    ),
}
_WARNINGS: dict[Code, _Wording] = {
    Code.LOWER_BOUNDS: (
        "The runs on {names} are lower bounds, as is what is estimated from them: the load "
        "generator or the round trip set the pace, or the generator shared the server's cores. A "
        "cheaper host may be enough."
    ),
    Code.NEEDS_FROM_RUNS: lambda f: (
        "From what the runs used, the peak needs an estimated "
        + listing([f"{number(need)} {_NEED_UNITS[r]}" for r, need in f.facts["needs"].items()])
        + ". Data that outgrows the cache needs more."
    ),
    Code.SHORT_RUNS: "Every run lasted under 10 seconds, so no other host is sized from them.",
    Code.SHORT_SWEEPS: _short_sweeps,
    Code.LATENCY_UNKNOWN: "Left out, though not known to miss the latency limit: {names}.",
    Code.WORKING_SET_UNKNOWN: lambda f: (
        f"The data size of {number(f.facts['gib'])} GiB exceeds the memory of {listing(f.names)}. "
        "A host that cannot cache the working set is far slower."
    ),
    Code.SMALL_BENCHMARK: lambda f: (
        f"The benchmark used about {size_text(f.available)} of data, far less than your "
        f"{number(f.needed)} GiB, so even a measured capacity may be too high."
    ),
    Code.NO_RATIO: (
        "The benchmark of {names} gives this plan no ratio. That takes steps of 10 s or more, and "
        "the same sweep on a measured host, until it levels off and with no lower bound."
    ),
    Code.OTHER_UNITS: "Runs of {workload} that count {names} are not in this ranking.",
    Code.RUNS_UNUSED: lambda f: f"{finding_text(f.facts['why'])} So this plan uses no benchmarks.",
    Code.CURRENT_UNPRICED: _current_unpriced,
    Code.REGION_ASSUMED: "No region was given, so {0} is priced in {1}.",
    Code.REMEDY: lambda f: (
        f"You may not need a new host: {remedy_text(f.facts['remedy'])}, enough to keep "
        f"{f.names[0]}."
    ),
    Code.SATURATED: (
        "Its CPU reached 100%, so the demand is at least this much: work that {0} could not take "
        "does not show."
    ),
    Code.LATENCY_UNCHECKED: "Without benchmarks, a latency limit or a pool size cannot be checked.",
    Code.TRAFFIC_UNCHECKED: ("Without benchmarks there are no operations to count the traffic of."),
    Code.HISTORY_RISEN: (
        "The last week peaked at {load.recent_peak:.1f}% CPU, above the whole history's "
        "{load.busy:g}%."
    ),
    Code.HISTORY_SHORT: lambda f: (
        f"The history covers only {duration_text(f.facts['load'].span)}, so it may miss the real "
        "peak."
    ),
    Code.HISTORY_COARSE: lambda f: (
        f"The history's points are {duration_text(f.facts['load'].interval)} apart. Unless each is "
        "its period's maximum, they hide shorter peaks."
    ),
    Code.HISTORY_PATCHY: lambda f: (
        f"{percent(f.facts['load'].missing)} of the history is missing. The peak may lie in a gap."
    ),
    Code.OUTGROWS_TERM: _outgrows_term,
    Code.OLD_PRICES: "Some prices date from {as_of}.",
    Code.NO_RATE: ("Left out for want of an exchange rate to {wanted}: {names}."),
    Code.MEASURED_UNPRICED: lambda f: (
        f"Measured, but left out for want of a price: {listing(f.names, 3)}. "
        f"{'It' if len(f.names) == 1 else 'One of them'} may be the better choice."
    ),
    Code.MIXED_REGIONS: ("The leading hosts are priced in different regions ({names})."),
    Code.SPOT: "A spot host can be taken away at a few minutes' notice, and its price moves.",
    Code.UNPROTECTED: _unprotected,
    Code.DISK_BOUND: lambda f: (
        f"{_DISK_SIGNS[f.facts['sign']]}, and the IOPS that it needs are not stated: match the "
        "benchmark's disk."
    ),
    Code.MANY_THREADS: lambda f: (
        f"With a thread for each connection, MySQL ran at {THREADS_WORKED:,} connections and "
        f"failed at {THREADS_FAILED:,}; for {f.needed:,.0f}, use a thread pool or a pooler."
    ),
    Code.MANY_PORTS: _many_ports,
    Code.LINK_FILLS: lambda f: (
        f"With a separate client, the link of {f.names[0]} would carry about "
        f"{rate(f.available, f.facts['unit'])}, less than its capacity of {number(f.needed)}."
    ),
}
_OF_A_FLEET: dict[Code, _Wording] = {
    Code.OTHER_HOST: "Only {0} is ranked.",
    Code.NO_LOAD: "Its load is not known.",
    Code.BAD_INPUT: "{0}",
    Code.NOTHING_FITS: "No host meets its demand.",
    Code.IDLE: "It seems idle. If nothing needs it, retiring it saves its whole bill.",
    Code.DISK_FILLS: "At {daily:,.2f} GiB a day, its disk would be full on {on}.",
    Code.AT_PROVISIONED: (
        "Its disk peaks at {needed} of the {available} {unit} provisioned, so it may need more "
        "than its history shows."
    ),
    Code.UNUSED_PROVISION: lambda f: (
        f"Its disk peaks at {number(f.needed)} of the {number(f.available)} {f.facts['unit']} "
        f"provisioned. Provisioning less is {money(f.facts['amount'], f.facts['currency'])} "
        "a month of the saving."
    ),
    Code.CHEAPER_VOLUME: lambda f: (
        f"For its peak of {number(f.needed)} IOPS, {f.names[1]} would do in place of {f.names[0]}, "
        f"which is {money(f.facts['amount'], f.facts['currency'])} a month of the saving."
        + " Its disk throughput is not known: check that first."
        * (not f.facts["has_mibs"])
    ),
    Code.FEW_READS: (
        "Reads peak at only {needed} IOPS, so its cache holds what is in use, and less memory is "
        "an option worth testing."
    ),
    Code.DATA_FITS: "Its whole data, at most {needed} GiB, fits in less memory than it has.",
    Code.FOLLOWS_WRITER: "It takes over from {0}, so it keeps that one's size.",
    Code.COARSE_AVERAGES: lambda f: (
        f"Its history has points {duration_text(f.facts['interval'])} apart. If they are averages, "
        "they hide shorter peaks."
    ),
}
_INSTRUCTIONS: dict[Code, _Wording] = {
    Code.AMBIGUOUS_LABEL: "Relabel its runs.",
    Code.OTHER_SERVICE: "Allow that service to rank it.",
    Code.LESS_MEMORY: "Give the working set to allow less.",
    Code.NO_LOCAL_DISK: "Name a volume to compare on that.",
    Code.SLOW_WHEN_SATURATED: "Measure fewer.",
    Code.NO_PRICE: "Import a price list that names it.",
    Code.FOREIGN_PRICE: "Set an exchange rate to compare them.",
    Code.UNEVEN_EFFECT: "Benchmark this combination.",
    Code.DATA_ON_LOCAL_DISK: "If it is on a volume, name that.",
    Code.NEEDS_FROM_RUNS: "State your own figures if you know them.",
    Code.SHORT_RUNS: lambda f: (
        f"To settle it, test {listing(f.names, 1) or 'again'} for a minute or more at each step."
    ),
    Code.SHORT_SWEEPS: "Measure more connections.",
    Code.WORKING_SET_UNKNOWN: "Give the working set.",
    Code.SMALL_BENCHMARK: "Benchmark with data of your size.",
    Code.CURRENT_UNPRICED: _price_current,
    Code.TRAFFIC_UNCHECKED: "Give the network's peak instead.",
    Code.HISTORY_RISEN: "If that is the new level, plan from it instead.",
    Code.HISTORY_SHORT: "Use a week or more, with your busiest day.",
    Code.HISTORY_COARSE: "Use points 5 minutes apart or less.",
    Code.OLD_PRICES: "Refresh them before you commit.",
    Code.NO_RATE: "Set one to compare them.",
    Code.MIXED_REGIONS: "Choose a region to compare like with like.",
    Code.NO_LOAD: "Import a history of its CPU, or state its peak CPU.",
    Code.NOTHING_FITS: "Its full plan shows which come closest.",
    Code.COARSE_AVERAGES: "Use each period's maximum, or points 5 minutes apart or less.",
}
"""Kept apart from the facts, since the reader of a report cannot follow them."""
WORDINGS = _REFUSALS | _REJECTIONS | _NOTES | _CONDITIONS | _WARNINGS | _OF_A_FLEET
"""Of every code but those for what a cost leaves out, which `left_out_text` words."""
