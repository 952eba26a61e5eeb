"""Finding the matched pairs that a question is about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hostplan.errors import HostplanError
from hostplan.importing.tuning import parse_tuning
from hostplan.operations.contents import Contents, Study
from hostplan.operations.planning import choose_study, complete_name
from hostplan.phrases import listing
from hostplan.reading.results import Unreadable
from hostplan.wording.comparison import ComparedChange, Comparison
from hostplan_models.records import Setup, tuning_text
from hostplan_models.transfer.effects import Effect, Effects
from hostplan_models.transfer.factors import (
    HOST,
    TUNING,
    UNSET,
    VERSION,
    Noise,
    factors_of,
    matched_groups,
    value_of,
    value_order,
)


@dataclass(frozen=True)
class ComparisonQuery:
    """What is left empty stands for everything."""

    factor: str = ""
    before: str = ""
    after: str = ""
    where: Sequence[tuple[str, str]] = ()
    noise_percent: float | None = None


def compare_library(
    contents: Contents, workload: str, question: ComparisonQuery
) -> list[Comparison]:
    """In the named workload, else in each that can answer the question."""
    named = choose_study(contents, workload).workload
    studies = [study for study in contents.studies if not workload or study.workload == named]
    setups = {study: list({s.run.setup for s in contents.studies[study]}) for study in studies}
    if question.factor:
        names = {name for own in setups.values() for s in own for name in factors_of(s)}
        factor = _factor_named(question.factor, names | {TUNING})
        question = replace(question, factor=factor)
        studies = [s for s in studies if factor in comparable(setups[s])] or studies
    found, refusals = [], []
    for study in studies:
        try:
            found.append(compare(contents, study, question))
        except HostplanError as refusal:
            refusals.append((study.workload, str(refusal)))
    if found:
        return found
    if len({reason for _, reason in refusals}) == 1:
        raise HostplanError(refusals[0][1])
    raise HostplanError("\n".join(f"{name}: {reason}" for name, reason in refusals))


def compare(contents: Contents, study: Study, question: ComparisonQuery) -> Comparison:
    """Without `before`, each context's first value is the one that the others are set against."""
    model = contents.model(study)
    effects = Effects(model.points, _stated(question.noise_percent))
    groups = matched_groups(_narrowed(model.setups, question.where))
    singles = [factor for factor in groups if factor != TUNING]
    factors = [question.factor] if question.factor else singles or list(groups)
    if not factors or factors[0] not in groups:
        raise HostplanError(_nothing_matches(question.factor, list(groups)))
    changes = [
        change
        for factor in factors
        for change in _changes(effects, factor, groups[factor], question)
    ]
    if not changes:
        raise HostplanError(
            f"“{question.before}” and “{question.after}” were never measured with all else equal."
        )
    return Comparison(*study, effects.noise, changes)


def comparable(setups: Sequence[Setup]) -> dict[str, list[str]]:
    """The factors that have matched pairs, each with its values."""
    return {factor: _values(groups) for factor, groups in matched_groups(setups).items()}


def _values(groups: list[dict[str, Setup]]) -> list[str]:
    return sorted({value for group in groups for value in group}, key=value_order)


def _changes(
    effects: Effects, factor: str, groups: list[dict[str, Setup]], question: ComparisonQuery
) -> Iterator[ComparedChange]:
    before, after = (
        text and _value_named(text, _values(groups), factor)
        for text in (question.before, question.after)
    )
    if before and before == after:
        raise HostplanError(f"Both sides are “{before}”. Choose two different values.")
    found: dict[tuple[str, str], list[Effect]] = defaultdict(list)
    for group in groups:
        for old in [before] if before else group if after else [next(iter(group))]:
            for new in [after] if after else group:
                if old != new and old in group and new in group:
                    found[old, new].append(effects.between(factor, group[old], group[new]))
    for values in sorted(found, key=lambda pair: [*map(value_order, pair)]):
        yield ComparedChange(factor, *values, found[values])


def _narrowed(setups: Sequence[Setup], where: Sequence[tuple[str, str]]) -> Sequence[Setup]:
    for key, text in where:
        if key == "engine":
            engine = complete_name(text, {setup.engine for setup in setups}, key)
            setups = [setup for setup in setups if setup.engine == engine]
        else:
            factor = _factor_named(key, {name for setup in setups for name in factors_of(setup)})
            value = _value_named(text, [value_of(setup, factor) for setup in setups], factor)
            setups = [setup for setup in setups if value_of(setup, factor) == value]
    return setups


def _factor_named(text: str, names: set[str]) -> str:
    text = VERSION if text in ("engine", "engine_version", "engine-version") else text
    return complete_name(text.replace("-", "_"), names, "setting")


def _value_named(text: str, values: list[str], factor: str) -> str:
    """A host or version may be shortened. A setting's value may not: 1 is not 10."""
    if text in values:
        return text
    if factor == VERSION:
        bare = {value for value in values if value.rpartition(" ")[2].startswith(text)}
        return bare.pop() if len(bare) == 1 else complete_name(text, bare or values, factor)
    if factor == HOST:
        return complete_name(text, values, factor)
    try:
        tuning = parse_tuning(text if factor == TUNING else f"{factor}={text}")
    except Unreadable as error:
        raise HostplanError(str(error)) from error
    value = (tuning_text(tuning) or UNSET) if factor == TUNING else tuning[0][1]
    if value not in values:
        choices = listing([f"“{known}”" for known in dict.fromkeys(values)], 20)
        raise HostplanError(f"There is no {factor} “{text}” to compare. There is {choices}.")
    return value


def _stated(percent: float | None) -> Noise | None:
    if percent is not None and not 0 < percent <= 100:
        raise HostplanError("Noise must be above 0 and at most 100 percent.")
    return None if percent is None else Noise.stated(percent / 100)


def _nothing_matches(factor: str, others: list[str]) -> str:
    remedy = (
        f"These can be compared: {listing(others)}."
        if others
        else "Run the benchmark again with one change, and import it with that label."
    )
    return f"No two setups differ only in {factor or 'one setting, version or host'}. {remedy}"
