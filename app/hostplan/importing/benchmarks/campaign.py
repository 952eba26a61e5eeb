"""The result file of `benchmark --script`: a survey, then each sweep's settings and steps."""

import re
from collections.abc import Iterator

import msgspec

from hostplan.catalog import catalog_hosts
from hostplan.errors import HostplanError
from hostplan.importing.benchmarks.machine import (
    campaign_settings,
    read_counters,
    read_survey,
    use_during,
)
from hostplan.importing.benchmarks.steps import step_lines, step_reading
from hostplan.importing.tuning import parse_tuning, server_settings
from hostplan.reading.documents import Document
from hostplan.reading.results import WRONG_SHAPE, Parsed, Problem, Unreadable
from hostplan.tools.known import TOOLS
from hostplan.tools.tool import Step
from hostplan_models.hostindex import HostIndex
from hostplan_models.records import Source, Workload
from hostplan_models.records.runs import SHARED_CORES

HEADING = "Hostplan benchmark result, format 1"
_WORKLOAD = tuple[str, str, str, str, tuple[tuple[str, str], ...]]
"""Its name, title, tool, script and parameters."""


def recognises(document: Document) -> bool:
    return document.head.startswith(HEADING)


def parse(document: Document) -> Parsed:
    parsed, lines = Parsed(), document.text.splitlines()
    for number, line in enumerate(lines, 1):
        if line.startswith("failed "):
            parsed.problems.append(Problem(document.name, number, f"The script {line}"))
    if lines[-1] != "finished":
        message = "The script did not finish. Any step that it completed is imported."
        parsed.problems.append(Problem(document.name, len(lines), message))
    head, *sweeps = _sections(lines, "sweep", 1)
    try:
        if sweeps:
            _read(document.name, head[1], sweeps, parsed)
    except (*WRONG_SHAPE, msgspec.DecodeError, HostplanError):
        raise Unreadable("This benchmark result is damaged. Copy the file again.") from None
    return parsed


def _sections(lines: list[str], word: str, first: int) -> Iterator[tuple[int, list[str]]]:
    """What comes before the first line that starts with the word, and then from each such line."""
    starts = [i for i, line in enumerate(lines) if line.partition(" ")[0] == word]
    for start, end in zip([0, *starts], [*starts, len(lines)], strict=True):
        yield first + start, lines[start:end]


def _after(word: str, lines: list[str]) -> list[str]:
    return [line[len(word) + 1 :] for line in lines if line.partition(" ")[0] == word]


def _read(file: str, head: list[str], sweeps: list[tuple[int, list[str]]], parsed: Parsed) -> None:
    label, stated, tool = (_after(word, head)[0] for word in ("host", "workload", "tool"))
    warm_up, seconds = (float(_after(word, head)[0]) for word in ("warm_up", "seconds"))
    ran = Workload(*msgspec.json.decode(stated, type=_WORKLOAD))
    host, new = read_survey(head).host(label, HostIndex(catalog_hosts()))
    for first, lines in sweeps:
        variables = dict(re.split(r"\s|$", text, maxsplit=1) for text in _after("variable", lines))
        asked = parse_tuning(_after("sweep", lines)[0])
        settings = campaign_settings(server_settings(variables), asked)
        for number, step in _sections(lines, "step", first):
            if "done" not in step:
                continue
            output = TOOLS[tool].output(Step(int(_after("step", step)[0]), warm_up, seconds))
            for line in _after("|", step):
                output.read(line.strip())
            if (result := output.result()) is None:
                raise ValueError(number)
            source = Source(file, number, "\n".join(step_lines(result, warm_up, ran, settings)))
            use = use_during(read_counters(line) for line in step if line.startswith("sample "))
            reading = step_reading(result, source, host, ran, settings, [SHARED_CORES])
            parsed.readings.append(reading._replace(use=use))
    parsed.hosts += [new] if new and parsed.readings else []
