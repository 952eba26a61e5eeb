"""The result file of `benchmark --script`: a survey, then each sweep's settings and steps."""

import json
import re
from collections.abc import Iterator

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
_DAMAGED = "This benchmark result is damaged. Copy the file again."


def recognises(document: Document) -> bool:
    return document.head.lstrip().startswith(HEADING)


def parse(document: Document) -> Parsed:
    """Of one result, or of several that were joined."""
    parsed = Parsed()
    _, *results = _sections(
        [line.strip() for line in document.text.splitlines()], HEADING.split()[0], 1
    )
    for first, lines in results:
        for number, line in enumerate(lines, first):
            if line.startswith("failed "):
                parsed.problems.append(Problem(document.name, number, f"The script {line}"))
        if "finished" not in lines:
            message = "The script did not finish. Any step that it completed is imported."
            parsed.problems.append(Problem(document.name, first + len(lines) - 1, message))
        (_, head), *sweeps = _sections(lines, "sweep", first)
        try:
            if sweeps or "done" in head:
                _read(document.name, head, sweeps, parsed)
        except (*WRONG_SHAPE, HostplanError):
            raise Unreadable(_DAMAGED, first) from None
    return parsed


def _sections(lines: list[str], word: str, first: int) -> Iterator[tuple[int, list[str]]]:
    """What comes before the first line that starts with the word, and then from each such line."""
    starts = [i for i, line in enumerate(lines) if line.partition(" ")[0] == word]
    for start, end in zip([0, *starts], [*starts, len(lines)], strict=True):
        yield first + start, lines[start:end]


def _after(word: str, lines: list[str]) -> list[str]:
    return [line[len(word) + 1 :] for line in lines if line.partition(" ")[0] == word]


def _is_joined(sweep: list[str]) -> bool:
    steps = [step for _, step in _sections(sweep, "step", 0)]
    return any(step.count("done") > 1 or _after("variable", step) for step in steps[1:])


def _read(file: str, head: list[str], sweeps: list[tuple[int, list[str]]], parsed: Parsed) -> None:
    label, stated, tool = (_after(word, head)[0] for word in ("host", "workload", "tool"))
    warm_up, seconds = (float(_after(word, head)[0]) for word in ("warm_up", "seconds"))
    *names, parameters = json.loads(stated)
    name, title, maker, script = map(str, names)
    ran = Workload(name, title, maker, script, tuple((str(k), str(v)) for k, v in parameters))
    # Without the line that starts it, a sweep or a step would take the labels of the one before.
    if "done" in head or any(_is_joined(lines) for _, lines in sweeps):
        raise Unreadable(_DAMAGED)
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
