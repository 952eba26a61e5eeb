"""The `compare` command."""

from collections.abc import Iterator

import click

from hostplan.cli.common import Call, command, table
from hostplan.operations.comparing import ComparisonQuery, compare_library
from hostplan.wording.comparison import (
    ComparedChange,
    Comparison,
    change_sentence,
    effect_sentence,
    effects_sheet,
    noise_sentence,
    steps_sheet,
)
from hostplan.wording.records_json import Json
from hostplan_models.transfer.effects import Effect
from hostplan_models.transfer.factors import context_of

_ROWS = 15
_MOST_IN_FULL = 6


@command("compare")
@click.option("--workload", default="", help="By default, every workload that has a match.")
@click.option("--setting", default="", help="A setting's name, or version, host or tuning.")
@click.option("--from", "before", default="", help="The value to start from.")
@click.option("--to", "after", default="", help="The value to change to.")
@click.option("--where", multiple=True, metavar="KEY=VALUE", help="Keep only such setups.")
@click.option(
    "--noise", type=float, metavar="PERCENT", help="By how much two runs of one setup may differ."
)
@click.option("--all", "show_all", is_flag=True, help="Print every effect at every load.")
def compare(
    call: Call,
    workload: str,
    setting: str,
    before: str,
    after: str,
    where: tuple[str, ...],
    noise: float | None,
    show_all: bool,
) -> None:
    """Show the effect of a setting, version or host.

    It uses pairs of setups that differ in nothing else, and each context (the host, version and
    other settings) has its own result. Without options, it lists what every workload allows. The
    setting version means engine and version; tuning means several settings at once, with values
    such as 'a=1;b=2'. Without --from and --to, the lowest value or off is set against each other
    one. --where takes a setting, host, engine or version. Nine times in ten, two runs of one setup
    differ by less than --noise, which by default is learned.
    """
    if (before or after) and not setting:
        raise click.UsageError("--from and --to need --setting.")
    question = ComparisonQuery(setting, before, after, [_condition(text) for text in where], noise)
    comparisons = compare_library(call.workspace.contents(), workload, question)
    call.answer(
        lambda: [_document(c, change) for c in comparisons for change in c.changes],
        lambda: [line for c in comparisons for line in _lines(c, setting, show_all)][:-1],
    )


def _condition(text: str) -> tuple[str, str]:
    key, _, value = map(str.strip, text.partition("="))
    if not key or not value:
        raise click.UsageError(f"--where takes KEY=VALUE, not “{text}”.")
    return key, value


def _lines(comparison: Comparison, setting: str, show_all: bool) -> Iterator[str]:
    yield from (f"{comparison.workload} ({comparison.unit})", noise_sentence(comparison.noise), "")
    sheet = effects_sheet(comparison.changes)
    if not show_all and (not setting or len(sheet.rows) > _MOST_IN_FULL):
        yield from (*table(sheet, _ROWS), "")
        return
    for change in comparison.changes:
        yield from (change.name, change_sentence(change), "")
        for effect in change.effects:
            if len(change.effects) > 1:
                yield from (f"With {change.context(effect)}", effect_sentence(effect))
            yield from (*table(steps_sheet(effect)), "")


def _document(comparison: Comparison, change: ComparedChange) -> Json:
    noise, agreed = comparison.noise, change.agreement
    return {
        "workload": comparison.workload,
        "unit": comparison.unit,
        "setting": change.factor,
        "from": change.before,
        "to": change.after,
        "verdict": change.verdict and change.verdict.value,
        "summary": change_sentence(change),
        "noise": noise
        and {"percent": 100 * noise.band, "source": noise.source, "assumed": noise.is_floor},
        "across_contexts": agreed and agreed._asdict(),
        "effects": [_effect_document(effect) for effect in change.effects],
    }


def _effect_document(effect: Effect) -> Json:
    return {
        "context": context_of(effect.before, effect.factor),
        "verdict": effect.verdict.value,
        "summary": effect_sentence(effect),
        "matching": effect.matching,
        "estimated": effect.is_estimate,
        "peak_ratio": effect.peak_ratio,
        "points": [
            {**step._asdict(), "verdict": step.verdict.value, "p95_ratio": step.p95_ratio}
            for step in effect.steps
        ],
    }
