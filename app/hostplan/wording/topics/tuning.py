"""The tuning that a plan rests on, and what changing one setting would gain."""

from collections import Counter
from collections.abc import Iterator, Sequence

from hostplan.phrases import count
from hostplan.wording.amounts import monthly_text
from hostplan.wording.brief import gain_text, stake_text
from hostplan.wording.comparison import change_text
from hostplan.wording.findings import finding_text
from hostplan.wording.sheet import Column, Instruction, Section, Sheet, Topic
from hostplan_models.analysis.advice import Advice
from hostplan_models.analysis.tuning import Gain, SettingChange, Standing, TuningAdvice
from hostplan_models.ranking.plan import Plan
from hostplan_models.records import Code, tuning_text
from hostplan_models.transfer.factors import UNSET

_DOUBTS = {
    Standing.UNKNOWN_SETTING: "Hostplan does not know this setting, so check what it gives up",
    Standing.UNKNOWN_NOISE: "the noise is unknown, so repeat the runs first",
    Standing.UNKNOWN_MEMORY: "whether the chosen host can hold this pool is unchecked",
    Standing.OTHER_LOAD: "that is far from the plan's load",
}
_OBSTACLES = {
    Standing.FIXED: "the setting is fixed",
    Standing.TOO_LARGE: "the chosen host's memory cannot hold the buffer pool",
    Standing.TOO_SLOW: "p95 would exceed the limit",
}
_MOST_SPELLED = 4


def _section(advice: Advice) -> Section | None:
    if (tuning := advice.tuning) is None:
        return None
    plan, found = advice.plan, tuning.gains
    shown = [gain for gain in found if gain.standing == Standing.ADVISED]
    shown += [gain for gain in found if gain.standing in _DOUBTS]
    held = Counter(g.stake for g in found if g.standing == Standing.NOT_ALLOWED and g.stake)
    blocked = Counter(gain.standing for gain in found if gain.standing in _OBSTACLES)
    sentences = [
        *_baseline_sentences(plan, tuning),
        *map(finding_text, tuning.warnings),
        *(_gain_sentence(plan, gain) for gain in shown[:_MOST_SPELLED]),
        *(
            sentence
            for stake, n in sorted(held.items())
            for sentence in (
                f"Held back: {count(n, 'gain')} that would give up {stake}.",
                Instruction(
                    f"To see {'it' if n == 1 else 'them'}, turn on Risk {stake} (--risk-{stake})."
                ),
            )
        ),
        *(f"Left out: {count(n, 'gain')}, since {_OBSTACLES[why]}." for why, n in blocked.items()),
    ]
    if len({gain.change.effect.factor for gain in shown}) > 1:
        sentences.append("Each change was measured alone; their gains may not add up.")
    if not found:
        sentences.append(
            "No measured change of one setting gains more than the noise at the plan's load."
            if tuning.changes
            else Instruction("To find gains, import runs that differ in one setting.")
        )
    document = {
        "apply": dict(tuning.apply),
        "conditions": dict(tuning.conditions),
        "gives_up": tuning.gives_up,
        "gains": [_gain_document(gain) for gain in shown],
        "held_back": {str(why): n for why, n in (*held.items(), *blocked.items())},
        "disk_unchecked": any(found.code == Code.DISK_BOUND for found in tuning.warnings),
    }
    matters = bool(shown or held or tuning.apply or tuning.conditions or tuning.warnings)
    return Section(sentences, document, _sheet(shown) if len(shown) > 1 else None, matters=matters)


def _baseline_sentences(plan: Plan, tuning: TuningAdvice) -> Iterator[str]:
    if not plan.setup.tuning:
        yield "The runs name no settings, so there is no tuning to apply."
    elif not tuning.apply:
        yield "None of the runs' settings was measured to matter, so there is no tuning to apply."
    else:
        yield f"The tuning to apply, which was measured to matter: {tuning_text(tuning.apply)}."
    if tuning.conditions:
        yield f"The figures hold under the test's conditions: {tuning_text(tuning.conditions)}."


def _gain_sentence(plan: Plan, gain: Gain) -> str:
    change, winner = gain.change, plan.winner
    is_advised = gain.standing == Standing.ADVISED
    spread = f" (90% range {text})" if change.is_faster and (text := _range(change)) else ""
    lines = [
        f"{'Advised' if is_advised else 'Measured, but not vouched for'}: {gain_text(gain)}"
        f"{spread} on {change.host} at {_load(change)}{stake_text(gain)}"
        + ("." if is_advised else f"; {_DOUBTS[gain.standing]}.")
    ]
    if winner and winner.label != change.host:
        lines.append(f"It was not measured on {winner.label}.")
    if change.effect.factor in ("compression", "protocol_compression"):
        lines.append(
            "Compression gains only while the link is the bottleneck, and loses otherwise."
        )
    if cheaper := gain.cheaper:
        instead = f" in place of {monthly_text(winner.cost)}" if winner else ""
        lines.append(
            f"By estimate, {cheaper.label} would then qualify, at {monthly_text(cheaper.cost)}"
            f"{instead}; benchmark it first."
        )
    return " ".join(lines)


def _load(change: SettingChange) -> str:
    before, after = change.step.connections_before, change.step.connections_after
    return count(after, "connection") + f" in place of {before:,}" * (before != after)


def _range(change: SettingChange) -> str:
    return " to ".join(change_text(end) for end in (change.step.low, change.step.high) if end)


def _gain_document(gain: Gain) -> dict[str, object]:
    change, step, cheaper = gain.change, gain.change.step, gain.cheaper
    before, after = (None if value == UNSET else value for value in change.effect.values)
    return {
        "setting": change.effect.factor,
        "from": before,
        "to": after,
        "standing": gain.standing,
        "improves": "throughput" if change.is_faster else "p95",
        "gives_up": gain.stake,
        "host": change.host,
        "connections": step.connections,
        "ratio": step.ratio,
        "low": step.low,
        "high": step.high,
        "p95_ratio": step.p95_ratio,
        "cheaper_estimate": cheaper and {"host": cheaper.label, "monthly": cheaper.cost.monthly},
    }


def _sheet(shown: Sequence[Gain]) -> Sheet[Gain]:
    columns: list[Column[Gain]] = [
        Column("Setting", lambda gain: gain.change.effect.factor),
        Column("Change", lambda gain: " → ".join(gain.change.effect.values)),
        Column("Throughput", lambda gain: gain.change.step.ratio, change_text),
        Column("p95", lambda gain: gain.change.step.p95_ratio, change_text),
        Column("Measured on", lambda gain: gain.change.host),
        Column("Connections", lambda gain: gain.change.step.connections, "{:,}".format),
        Column("Standing", lambda gain: f"{gain.standing}{stake_text(gain)}"),
    ]
    return Sheet(
        "Tuning gains",
        columns,
        shown,
        is_estimate=lambda gain: gain.change.effect.is_estimate,
        is_muted=lambda gain: gain.standing != Standing.ADVISED,
    )


TOPIC = Topic("tuning", "Tuning", _section, needs_runs=True)
