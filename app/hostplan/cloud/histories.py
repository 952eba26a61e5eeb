"""The history of every resource of many instances, from CloudWatch's GetMetricData."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial

import boto3
import numpy as np

from hostplan.cloud.cloudwatch import unfinished
from hostplan.cloud.discovery import signed_in
from hostplan.cloud.search import PERIOD_S, Found, Instance, Query
from hostplan.cloud.session import AwsError, BadCredentials, Denied, Unreachable, pages
from hostplan.errors import Progress
from hostplan.importing.load.resources import measure_of, resource_histories
from hostplan.importing.load.series import Samples, Series
from hostplan.phrases import listing
from hostplan.reading.results import Problem
from hostplan_models.records.databases import History, Metric
from hostplan_models.usage import DAY

_SOURCE = "CloudWatch"
_MOST_QUERIES, _MOST_POINTS = 500, 100_800
"""Of one request, and of one page of its reply."""

_Answer = Samples | AwsError


def read_histories(
    found: Found, days: int, progress: Progress
) -> tuple[list[History], list[Problem]]:
    """Of the last whole periods of these days, and why any instance has none."""
    session = signed_in(found.profile)
    # The newest period may be unfinished, and its Sum too low.
    end = datetime.fromtimestamp((datetime.now(UTC).timestamp() // PERIOD_S - 2) * PERIOD_S, UTC)
    span = end - timedelta(days), end
    # A request that fits one page is not repeated, so it costs no more than was said.
    size = min(_MOST_QUERIES, _MOST_POINTS * PERIOD_S // (days * DAY))
    regions: dict[str, list[Instance]] = defaultdict(list)
    for instance in found.instances:
        regions[instance.database.region].append(instance)
    histories: list[History] = []
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    done, total = 0, found.metrics
    for region, instances in regions.items():
        queries = [query for instance in instances for query in instance.queries]
        answers: dict[Query, _Answer] = {}
        for at in range(0, len(queries), size):
            report = partial(progress, f"Reading the histories of {region}", (done + at) / total)
            try:
                answers |= _ask(session, region, queries[at : at + size], span, report)
            except (BadCredentials, Denied, Unreachable) as error:
                answers |= dict.fromkeys(queries[at:], error)
                break
            except AwsError as error:
                answers |= dict.fromkeys(queries[at : at + size], error)
        done += len(queries)
        for instance in instances:
            own, notes = _histories_of(instance, answers)
            histories += own
            for note in notes:
                names[region, note].append(instance.database.name)
    problems = [Problem(at, None, f"{listing(who)}: {note}") for (at, note), who in names.items()]
    return histories, problems


def _ask(
    session: boto3.Session,
    region: str,
    queries: Sequence[Query],
    span: tuple[datetime, datetime],
    report: Callable[[], None],
) -> dict[Query, _Answer]:
    asked = {f"m{number}": query for number, query in enumerate(queries)}
    points: dict[str, dict[float, float]] = defaultdict(dict)
    refusals: dict[str, AwsError] = {}
    for page in pages(
        session,
        "cloudwatch",
        region,
        "get_metric_data",
        report,
        MetricDataQueries=[{"Id": key, "MetricStat": _stat(one)} for key, one in asked.items()],
        StartTime=span[0],
        EndTime=span[1],
        ScanBy="TimestampAscending",
    ):
        for result in page.get("MetricDataResults", ()):
            times = (time.timestamp() for time in result.get("Timestamps", ()))
            points[result["Id"]].update(zip(times, result.get("Values", ()), strict=True))
            status = result.get("StatusCode", "Complete")
            goes_on = status == "PartialData" and page.get("NextToken")
            if not goes_on and (refusal := unfinished(status)):
                refusals[result["Id"]] = refusal
    return {query: refusals.get(key) or _samples(points[key]) for key, query in asked.items()}


def _stat(query: Query) -> dict[str, object]:
    dimensions = [{"Name": query.dimension, "Value": query.identifier}]
    metric = {"Namespace": query.namespace, "MetricName": query.metric, "Dimensions": dimensions}
    return {"Metric": metric, "Period": PERIOD_S, "Stat": query.statistic}


def _samples(points: Mapping[float, float]) -> Samples:
    times, values = np.array(sorted(points.items()), float).reshape(-1, 2).T
    return Samples(times, values)


def _histories_of(
    instance: Instance, answers: Mapping[Query, _Answer]
) -> tuple[list[History], list[str]]:
    """All or none, since a verdict that lacks a resource could miss the bottleneck."""
    name, cpu, measures = instance.database.name, [], []
    for query in instance.queries:
        answer = answers[query]
        if isinstance(answer, AwsError):
            return [], [f"No history was read. {answer}"]
        if answer.times.size < 2:
            continue
        if query.metric == "CPUUtilization":
            percent, is_maximum = answer.values.clip(0, 100), query.statistic == "Maximum"
            cpu.append(History(name, Metric.CPU, answer.times, percent, is_maximum, _SOURCE))
            continue
        read = partial(Samples, answer.times, answer.values)
        measures.append(measure_of(Series(f"{query.metric} {query.statistic}", (), "", read)))
    others, notes = resource_histories(name, filter(None, measures), _SOURCE)
    if not cpu:
        notes.append("CloudWatch has no CPU data for that time.")
    return cpu + others, notes
