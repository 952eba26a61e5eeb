"""A step that Hostplan measured as a reading, whether it was watched or came in a result file."""

from collections.abc import Iterable, Iterator

from hostplan.phrases import count, percent
from hostplan.reading.quality import judged
from hostplan.reading.results import Reading, ServerSettings
from hostplan.tools.step import StepResult
from hostplan_models.records import Source, Workload
from hostplan_models.records.runs import CLIENT_BOUND


def step_reading(
    step: StepResult,
    source: Source,
    host: str,
    ran: Workload,
    settings: ServerSettings,
    flags: Iterable[str],
) -> Reading:
    has_details = ran.name.startswith(f"{ran.title} (") and ran.name.endswith(")")
    reading = Reading(
        source,
        throughput=round(step.throughput, 2),
        unit="tps",
        connections=step.connections,
        host=host,
        engine=settings.engine,
        engine_version=settings.engine_version,
        workload=ran.title if has_details else ran.name,
        workload_details=(ran.name[len(ran.title) + 2 : -1],) if has_details else (),
        tool=ran.tool,
        script=ran.script,
        parameters=ran.parameters,
        tuning=settings.tuning,
        avg_ms=_rounded(step.average_ms),
        p95_ms=_rounded(step.p95_ms),
        p99_ms=_rounded(step.p99_ms),
        duration_s=round(step.seconds, 1),
    )
    flags = [*[CLIENT_BOUND] * step.is_client_bound, *flags]
    return judged(reading, flags, error_share=step.error_share, interval_rates=step.rates)


def step_lines(
    step: StepResult, warm_up: float, ran: Workload, settings: ServerSettings
) -> Iterator[str]:
    """For its excerpt. Never an error's words, which may hold a secret."""
    yield f"workload: {ran.name}"
    yield f"server: {settings.engine} {settings.engine_version}"
    yield f"connections: {step.connections}"
    yield f"warm-up: {warm_up:g} s, measured: {step.seconds:.2f} s"
    yield f"{count(step.transactions, 'transaction')}, {count(step.errors, 'error')}"
    if step.rates:
        yield f"each second: {' '.join(f'{rate:.0f}' for rate in step.rates)}"
    if step.client_cpu is not None:
        yield f"generator's CPU: {percent(step.client_cpu)}"


def _rounded(milliseconds: float | None) -> float | None:
    return None if milliseconds is None else float(f"{milliseconds:.4g}")
