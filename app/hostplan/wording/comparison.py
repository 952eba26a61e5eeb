"""Comparisons as sentences and tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from hostplan.phrases import count, listing, number, percent, rate_unit
from hostplan.wording.sheet import Column, Sheet
from hostplan_models.transfer.effects import Agreement, Effect, EffectAtLoad, Verdict, agreement
from hostplan_models.transfer.factors import Noise, context_of

_MOST_NAMED = 2
_NOISE_SOURCES = {
    "stated": "as you stated",
    "repeats": "judging by this workload's repeated runs",
    "pairs": "judging by the scatter of matched pairs, as too few runs were repeated",
    "plateaus": "judging by the flat parts of the curves, as too few runs were repeated",
}


@dataclass(frozen=True)
class ComparedChange:
    """One factor from one value to another, in every context where both were measured."""

    factor: str
    before: str
    after: str
    effects: list[Effect]

    @property
    def name(self) -> str:
        return f"{self.factor}: {self.before} → {self.after}"

    @property
    def verdict(self) -> Verdict | None:
        """None where the contexts disagree."""
        verdicts = {effect.verdict for effect in self.effects}
        if (agreed := self.agreement) and not agreed.low <= 1 <= agreed.high:
            return Verdict.FASTER if agreed.ratio > 1 else Verdict.SLOWER
        return verdicts.pop() if len(verdicts) == 1 else None

    @property
    def agreement(self) -> Agreement | None:
        is_unknown = self.effects[0].verdict == Verdict.NOISE_UNKNOWN
        return agreement(self.effects) if is_unknown else None

    def context(self, effect: Effect) -> str:
        """What sets this context apart from the change's others."""
        own = context_of(effect.before, self.factor).items()
        words = "; ".join("=".join(item) for item in own if item not in self._shared)
        return words or ("" if len(self.effects) == 1 else "no other setting")

    @cached_property
    def _shared(self) -> set[tuple[str, str]]:
        contexts = (set(context_of(e.before, self.factor).items()) for e in self.effects)
        return set.intersection(*contexts)


@dataclass(frozen=True)
class Comparison:
    workload: str
    unit: str
    noise: Noise | None
    changes: list[ComparedChange]


def change_text(ratio: float) -> str:
    """`+12%`, `−3.4%` or `2.5 ×`."""
    if ratio >= 2:
        return f"{number(ratio, 2)} ×"
    share = round(ratio - 1, 3)
    return ("+" if share > 0 else "−" if share < 0 else "") + percent(abs(share))


def noise_sentence(noise: Noise | None) -> str:
    if noise is None:
        return "Noise is unknown: repeat some runs, or state how much repeats differ."
    source = _NOISE_SOURCES[noise.source]
    if noise.is_floor:
        source = "the least that is assumed" + (
            "" if noise.source == "repeats" else " without repeats; the sweeps scatter less"
        )
    return f"Noise: two runs of one setup differ by up to {percent(noise.band)}, {source}."


def change_sentence(change: ComparedChange) -> str:
    if len(change.effects) == 1:
        return effect_sentence(change.effects[0])
    span, total = _span([s.ratio for e in change.effects for s in e.steps]), len(change.effects)
    if agreed := change.agreement:
        return (
            f"{str(change.verdict).capitalize()}: {span} in {total} contexts. Their mean is "
            f"{change_text(agreed.ratio)}, with a 90% range of {_span(agreed[2:])} from their "
            "scatter."
        )
    if change.verdict:
        return f"{change.verdict.capitalize()} in each of {total} contexts: {span}."
    if total <= _MOST_NAMED:
        parts = [
            f"{_verdict_text(effect)} with {change.context(effect)}" for effect in change.effects
        ]
    else:
        tally = Counter(effect.verdict for effect in change.effects).most_common()
        parts = [f"{verdict} in {n} of {total}" for verdict, n in tally]
    return f"Differs by context: {listing(parts)}."


def _verdict_text(effect: Effect) -> str:
    """A change that goes one way, and is lost in the noise at some loads, says which way."""
    clear = [s.verdict for s in effect.steps if s.verdict in (Verdict.FASTER, Verdict.SLOWER)]
    if effect.verdict == Verdict.DEPENDS_ON_LOAD and len(set(clear)) == 1:
        return f"{clear[0]} at {len(clear)} of {count(len(effect.steps), 'load')}"
    return str(effect.verdict)


def effect_sentence(effect: Effect) -> str:
    sentences = [_throughput_sentence(effect)]
    if p95 := [ratio for step in effect.steps if (ratio := step.p95_ratio)]:
        sentences.append(f"p95 latency: {_span(p95)}.")
    if effect.matching == "unlike-loads":
        sentences.append("The loads differ, which alone may explain a difference.")
    elif effect.matching == "interpolated":
        sentences.append("Estimated between runs, as the connection counts differ.")
    if effect.allows_for_generator:
        sentences.append("Throughput is estimated as if the load generator had taken no CPU.")
    return " ".join(sentences)


def _throughput_sentence(effect: Effect) -> str:
    """Where the table's rows disagree, it counts them, and leads with the commonest."""
    tally = Counter(step.verdict for step in effect.steps).most_common()
    if [verdict for verdict, _ in tally] == [effect.verdict]:
        ends = sorted(effect.steps, key=lambda step: step.ratio)
        ends = sorted({ends[0], ends[-1]}, key=lambda step: step.connections)
        return f"{effect.verdict.capitalize()}: {', '.join(map(_size_at, ends))}."
    parts: list[str] = []
    for verdict, times in tally:
        span = _span([step.ratio for step in effect.steps if step.verdict == verdict])
        of_all = "" if parts else f" of {count(len(effect.steps), 'load')}"
        parts.append(f"{verdict} at {times}{of_all} ({span})")
    overall = "within noise overall: " * (effect.verdict == Verdict.WITHIN_NOISE)
    return f"{overall}{'; '.join(parts)}.".capitalize()


def effects_sheet(changes: Sequence[ComparedChange]) -> Sheet[tuple[ComparedChange, Effect]]:
    """A row for each change in each context."""
    columns: list[Column[tuple[ComparedChange, Effect]]] = [
        Column("Change", lambda row: row[0].name),
        Column("Verdict", lambda row: _verdict_text(row[1])),
        Column(
            "Throughput",
            lambda row: max(step.ratio for step in row[1].steps),
            tip="The least and the greatest change across connection counts.",
            spell_row=lambda row: _span([step.ratio for step in row[1].steps]),
        ),
        Column(
            "Best run",
            lambda row: row[1].peak_ratio,
            change_text,
            "The change in the best measured throughput, whatever its connection count.",
        ),
        Column("Context", lambda row: row[0].context(row[1])),
    ]
    rows = [(change, effect) for change in changes for effect in change.effects]
    return Sheet("Effects", columns, rows, lambda row: row[1].is_estimate)


def steps_sheet(effect: Effect) -> Sheet[EffectAtLoad]:
    unit = rate_unit(effect.before.unit)
    columns: list[Column[EffectAtLoad]] = [
        Column("Connections", lambda step: step.connections, spell_row=_load),
        Column(f"From ({unit})", lambda step: step.throughput_before, number),
        Column(f"To ({unit})", lambda step: step.throughput_after, number),
        Column("Change", lambda step: step.ratio, change_text),
        Column("90% range", lambda step: step.low, spell_row=_range),
        Column("Verdict", lambda step: str(step.verdict)),
    ]
    if any(step.p95_ratio for step in effect.steps):
        columns += [
            Column("p95 from (ms)", lambda step: step.p95_before_ms, number),
            Column("p95 to (ms)", lambda step: step.p95_after_ms, number),
            Column("p95 change", lambda step: step.p95_ratio, change_text),
        ]
    return Sheet("Effect by load", columns, effect.steps, lambda _: effect.is_estimate)


def _size_at(step: EffectAtLoad) -> str:
    noun = "connection" if step.connections == 1 else "connections"
    return f"{change_text(step.ratio)} at {_load(step)} {noun}"


def _load(step: EffectAtLoad) -> str:
    before, after = step.connections_before, step.connections_after
    return f"{after:,}" if before == after else f"{before:,} → {after:,}"


def _range(step: EffectAtLoad) -> str:
    return _span([end for end in (step.low, step.high) if end is not None])


def _span(ratios: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(map(change_text, (min(ratios), max(ratios)))))
