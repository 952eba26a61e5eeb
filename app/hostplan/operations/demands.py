"""Turning what a user gave into a demand."""

from collections.abc import Callable
from typing import Any

from hostplan.errors import HostplanError
from hostplan.operations.contents import Contents
from hostplan.operations.planning import changed_demand
from hostplan.operations.scenarios import default_demand, find_scenario
from hostplan.phrases import listing
from hostplan_models.pricing.services import SERVICES
from hostplan_models.records import ANY_TERM, Demand
from hostplan_models.records.demand import INPUT_TYPES

_RESPELT = {"tuning", "term", "currency", "arch", "provider", "engine", "service", "reserved_until"}


def stated_demand(contents: Contents, scenario: str | None, given: dict[str, Any]) -> Demand:
    """The named or the default scenario's demand, changed by the inputs that were given."""
    given = read_inputs(given)
    if scenario:
        start = find_scenario(contents, scenario).demand
    else:
        start = Demand() if "workload" in given else default_demand(contents)
    # The two ways to state a peak: the one that is given replaces the scenario's.
    unstated: dict[str, Any] = {"throughput": None, "average_busy": None} if "busy" in given else {}
    unstated |= {"busy": None, "saturated": False} if "throughput" in given else {}
    return changed_demand(start, **{**unstated, **given})


def read_inputs(given: dict[str, Any]) -> dict[str, Any]:
    """In the spellings that a demand uses."""
    if unknown := sorted(given.keys() - INPUT_TYPES.keys()):
        raise HostplanError(f"A demand has no input {listing(unknown)}.")
    return given | _respelt(given) if given.keys() & _RESPELT else given


def _respelt(given: dict[str, Any]) -> dict[str, Any]:
    # The importers are slow to load, and most demands do not need them.
    from hostplan.importing.cells import read_date
    from hostplan.importing.tuning import parse_tuning
    from hostplan.reading import spellings

    def terms(text: str) -> str:
        return text if text == ANY_TERM else ",".join(map(spellings.term_name, text.split(",")))

    readers: dict[str, Callable[[Any], object]] = {
        "tuning": lambda settings: parse_tuning(
            ";".join(one if isinstance(one, str) else "=".join(one) for one in settings)
        ),
        "term": terms,
        "currency": spellings.currency_code,
        "arch": spellings.architecture_name,
        "provider": spellings.provider_name,
        "engine": lambda text: spellings.engine_and_version(text, "")[0],
        "service": _service_name,
        "reserved_until": lambda text: text and read_date(text),
    }
    return {name: read(given[name]) for name, read in readers.items() if name in given}


def _service_name(text: str) -> str:
    """An unknown one is left as it is, for the plan to refuse."""
    from hostplan.reading.spellings import squash

    services = {squash(service.name): service.name for service in SERVICES}
    return services.get(squash(text), text.strip())
