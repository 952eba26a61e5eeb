"""A points file: the setups and connection counts to predict."""

from hostplan.errors import HostplanError
from hostplan.importing.benchmarks.run_table.headings import CONNECTIONS, SETUP_COLUMNS
from hostplan.importing.benchmarks.run_table.readings import read_setup
from hostplan.importing.tables.grid import HOST, Layout
from hostplan.importing.tables.reader import read_tables
from hostplan.importing.tables.table import Record
from hostplan.reading.documents import MEGABYTE, Document
from hostplan.reading.results import Problem, Unreadable
from hostplan_models.records import Setup

_LAYOUT = Layout(SETUP_COLUMNS, needs=((HOST,), (CONNECTIONS,)))
_LIMIT_BYTES = 20 * MEGABYTE


def read_points(document: Document) -> list[tuple[Setup, int]]:
    """One point per row. Answers are matched to rows by position, so a bad row refuses all."""
    try:
        document.refuse_over(_LIMIT_BYTES, "points file")
        return [
            _point(record) for table in read_tables(document, _LAYOUT) for record in table.records()
        ]
    except Unreadable as error:
        raise HostplanError(str(Problem(document.name, error.line, str(error)))) from error


def _point(record: Record) -> tuple[Setup, int]:
    record.check_shape()
    record.require(HOST)
    connections = record.count(CONNECTIONS)
    if connections is None:
        raise record.missing(CONNECTIONS)
    return read_setup(record), connections
