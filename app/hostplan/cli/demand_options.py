"""The options that state a demand, and the history that may give its peak."""

import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from hostplan.errors import HostplanError
from hostplan.wording.demand_fields import DEMAND_FIELDS, DemandField
from hostplan_models.history import LoadHistory
from hostplan_models.usage import USUAL_PERCENTILE

_Function = Callable[..., int | None]
_KINDS: dict[str, dict[str, Any]] = {
    "number": {"type": float},
    "whole": {"type": int},
    "choice": {},
    "text": {},
    "switch": {"is_flag": True, "default": None},
    "tuning": {"multiple": True, "metavar": "KEY=VALUE"},
}
_UNITS = {
    "%": "PERCENT",
    "ms": "MS",
    "GiB": "GIB",
    "KiB": "KIB",
    "MiB/s": "MIB/S",
    "Gbit/s": "GBIT/S",
    "{currency}": "AMOUNT",
    "{rate}": "PER-SECOND",
}
_ANSWERS = {"series": "--series", "values": "--load-scale", "dates": "--date-order"}
_LOAD_OPTIONS = (
    click.option(
        "--load",
        type=click.Path(dir_okay=False, path_type=Path),
        help="The current host's CPU history, in place of --busy.",
    ),
    click.option("--percentile", type=float, help="The history's peak, 50 to 100; by default 99."),
    click.option(
        "--series", metavar="NAME", help="Which series to use; any unambiguous part serves."
    ),
    click.option(
        "--load-scale",
        "values",
        type=click.Choice(["percent", "fraction", "cores"], case_sensitive=False),
        help="What the history's values count.",
    ),
    click.option(
        "--date-order",
        "dates",
        type=click.Choice(["day-first", "month-first"], case_sensitive=False),
        help="How the history's dates are written.",
    ),
    click.option(
        "--answer",
        "answers",
        multiple=True,
        metavar="KEY=CHOICE",
        help="The answer to a question about the history.",
    ),
)


def field_options(function: _Function, fields: Sequence[DemandField]) -> _Function:
    for field in reversed(fields):
        flag = "--set" if field.kind == "tuning" else f"--{field.name.replace('_', '-')}"
        unit = {"metavar": _UNITS[field.suffix]} if field.suffix in _UNITS else {}
        settings: dict[str, Any] = _KINDS[field.kind] | unit
        function = click.option(flag, field.name, help=field.help, **settings)(function)
    return function


def demand_options(function: _Function) -> _Function:
    for option in reversed(_LOAD_OPTIONS):
        function = option(function)
    function = field_options(function, DEMAND_FIELDS)
    scenario = click.option("--scenario", help="Start from this saved demand.")
    database = click.option("--database", metavar="NAME", help="Plan this database of the fleet.")
    return scenario(database(function))


def given_inputs(options: dict[str, Any]) -> dict[str, Any]:
    return {f.name: options[f.name] for f in DEMAND_FIELDS if options[f.name] not in (None, ())}


def input_files(options: dict[str, Any]) -> list[Path]:
    return [options["load"]] if options["load"] else []


def read_load(
    options: dict[str, Any], vcpus: Callable[[], float | None]
) -> tuple[LoadHistory | None, float]:
    """The history, if one is named, and the percentile that is its peak."""
    percentile = USUAL_PERCENTILE if options["percentile"] is None else options["percentile"]
    if options["load"] is None:
        for name, flag in {**_ANSWERS, "percentile": "--percentile", "answers": "--answer"}.items():
            if options[name] not in (None, ()):
                raise click.UsageError(f"{flag} is about a history. Give --load FILE too.")
        return None, percentile
    for name in ("busy", "throughput"):
        if options[name] is not None:
            raise HostplanError(f"Give either --load or --{name}, not both: each states the peak.")
    answers = {name: options[name] or "" for name in _ANSWERS}
    for text in options["answers"]:
        key, _, choice = text.partition("=")
        if key not in answers or not choice:
            raise click.UsageError("Write --answer as series=…, values=… or dates=….")
        answers[key] = choice
    return _history(options["load"], answers, vcpus), percentile


def _history(path: Path, answers: dict[str, str], vcpus: Callable[[], float | None]) -> LoadHistory:
    from hostplan.importing.load import read_history
    from hostplan.reading.documents import find_documents
    from hostplan.reading.results import Unreadable

    documents, problems = find_documents([path])
    if problems:
        raise HostplanError(str(problems[0]))
    try:
        return read_history(documents[0], answers, vcpus)
    except Unreadable as error:
        if not error.question:
            raise
        key, choices = error.question
        lines = [
            f"  --answer {shlex.quote(f'{key}={typed}')}  {shown * (shown != typed)}".rstrip()
            for typed, shown in choices[:20]
        ]
        more = [f"  and {len(choices) - 20} more"] * (len(choices) > 20)
        raise HostplanError("\n".join([str(error), *lines, *more])) from error
