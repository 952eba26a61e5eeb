"""What must hold of a record from any format, before it is stored and planned from."""

from dataclasses import replace
from datetime import date, timedelta
from typing import TypeVar

from hostplan.reading.documents import shown
from hostplan.reading.results import Parsed, Problem, Reading, Unreadable
from hostplan_models.records import Host, Offer, Source, StoragePrice

Checked = TypeVar("Checked", Reading, Offer, StoragePrice, Host)

MOST_CONNECTIONS = 10_000_000
_SMALLEST, _LARGEST = 1e-12, 1e15
_REMEDY = "Correct it, or save the file again."
_KEPT_AT_EACH_END = 800


def sound(parsed: Parsed, file: str) -> Parsed:
    """Each impossible record becomes a problem."""
    problems = list(parsed.problems)

    def passes(record: Checked, what: str) -> bool:
        if fault := _fault(record):
            source = getattr(record, "source", Source(file))
            message = f"{what} is not imported: {fault}. {_REMEDY}"
            problems.append(Problem(source.file, source.line, message))
        return not fault

    return replace(
        parsed,
        readings=[run for run in parsed.readings if passes(run, "A run")],
        offers=[offer for offer in parsed.offers if passes(offer, "A price")],
        storage=[price for price in parsed.storage if passes(price, "A storage price")],
        hosts=[host for host in parsed.hosts if passes(host, f"Host “{host.id}”")],
        problems=list(map(printable, problems)),
    )


def not_in_future(day: str) -> str:
    """Such a price would outrank every later one. It may be tomorrow where the vendor is."""
    if day > (date.today() + timedelta(days=1)).isoformat():
        raise Unreadable(f"The date {day} is in the future. Give the day on which the price held.")
    return day


def printable(problem: Problem) -> Problem:
    """A message quotes its file, whose text may be of any length and not even be Unicode."""
    text = problem.message
    if len(text) > 2 * _KEPT_AT_EACH_END:
        text = f"{text[:_KEPT_AT_EACH_END]}…{text[-_KEPT_AT_EACH_END:]}"
    return problem._replace(message=shown(text))


def _fault(record: Reading | Offer | StoragePrice | Host) -> str:
    for name, value in zip(record._fields, record, strict=True):
        if value and isinstance(value, (int, float)) and not _SMALLEST < value < _LARGEST:
            return f"its {name} cannot be “{value}”"
    if not _is_well_typed(record):
        return "one of its names is not text, or one of its figures is not a number"
    match record:
        case Reading() if (record.connections or 0) > MOST_CONNECTIONS:
            return f"it has over {MOST_CONNECTIONS:,} connections"
        case Host(id=name) | Offer(host=name) if not name.strip():
            return "it names no host"
        case Offer() if (record.term_months or 0) >= _LARGEST:
            return f"its term cannot be “{record.term}”"
        case Offer() if not _SMALLEST < record.hourly < _LARGEST:
            return f"“{record.host}” cannot cost {record.hourly:g} an hour"
    return ""


def _is_well_typed(record: Reading | Offer | StoragePrice | Host) -> bool:
    """JSON can put a number, or half of a character, where a name belongs."""
    try:
        if isinstance(record, Reading):
            labels = record.host, record.engine, record.engine_version, record.workload
            words = *labels, *record.workload_details, *map("".join, record.tuning)
            "".join((*words, record.source.excerpt)).encode()
        else:
            import msgspec  # Too slow to load for a log.

            msgspec.json.encode(msgspec.convert(record, type(record)))
    except (TypeError, ValueError):
        return False
    return True
