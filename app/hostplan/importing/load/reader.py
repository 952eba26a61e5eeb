"""From a file to one host's CPU percent and other resources, asking what is not known."""

import re
from collections.abc import Mapping
from pathlib import PurePath

from hostplan.importing import formats
from hostplan.importing.load.cpu import choose
from hostplan.importing.load.files import is_monitoring, read_series, tables
from hostplan.importing.load.percent import Vcpus, as_percent, distinct
from hostplan.importing.load.resources import resources_beside
from hostplan.importing.tables import workbook
from hostplan.reading.documents import MEGABYTE, Document
from hostplan.reading.results import ImportOptions, Problem, Unreadable
from hostplan_models.history import LoadHistory

LIMIT_BYTES = 50 * MEGABYTE
_LENIENT_FORMATS = {"table of runs", "table of hosts"}
"""They recognise almost any table of numbers."""
_RATE = re.compile(r"throughput|(?<![a-z])(?:[tq]p[sm]|nopm|i?ops)|/s|per.sec|vcpu", re.IGNORECASE)
_OF_A_BENCHMARK = re.compile(r"thread|client|concurren|workload|latency|depth|block", re.I)
_RESOURCE_RATE = re.compile(
    r"iops|(read|write|disk|receive|transmit)[ _]?throughput|(b|bit|bytes|reads|writes)/s", re.I
)
_CLIENTS = re.compile(r"conn|thread|client|concurren|users|terminals|workload", re.IGNORECASE)


def is_history(document: Document) -> bool:
    """Judges by the head of the content. Dated benchmarks and prices are not histories."""
    try:
        head = "" if workbook.is_workbook(document) else document.head
        if is_monitoring(head):
            return True
        if not (found := tables(document, head)):
            return False
        claims = {f.name for f in formats.formats(ImportOptions()) if f.recognises(document)}
    except Unreadable:
        return False
    headings = " ".join(found[0].headings)
    if not _OF_A_BENCHMARK.search(headings):
        headings = _RESOURCE_RATE.sub("", headings)
    has_clients = _CLIENTS.search(headings) and not re.search("cpu|processor|idle", headings, re.I)
    if re.search(r":|\d{9}", found[0].first.text) and not (has_clients or _RATE.search(headings)):
        claims -= _LENIENT_FORMATS
    return not claims


def read_history(document: Document, answers: Mapping[str, str], vcpus: Vcpus) -> LoadHistory:
    """`answers` are to the questions that earlier tries raised."""
    try:
        document.refuse_over(LIMIT_BYTES, "load history")
        if not (found := read_series(document, answers.get("dates", "").casefold())):
            raise Unreadable("It holds no values. Check the instance and dates, and export again.")
        chosen, reasons = choose(found, answers.get("series", ""))
        samples = distinct(chosen.series.read())
        samples = as_percent(samples, chosen, answers.get("values", "").casefold(), vcpus)
    except Unreadable as error:
        message = str(Problem(document.name, error.line, str(error)))
        raise Unreadable(message, question=error.question) from error
    name = " in ".join(filter(None, (chosen.series.name, PurePath(document.name).name)))
    others, remarks = resources_beside(chosen, found)
    notes = (*reasons, *samples.notes, *remarks)
    return LoadHistory(name, samples.times, samples.values, notes, tuple(others))
