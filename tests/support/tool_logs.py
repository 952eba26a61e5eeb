"""Imports a log that is given as text."""

from hostplan.importing.batch import read_batch
from hostplan.reading.documents import Document
from hostplan.reading.results import Batch, ImportOptions
from hostplan_models.records import Run

UNSTATED = 999
"""The connections of a run whose log does not give them."""


def imported(text: str, encoding: str = "utf-8") -> Batch:
    document = Document.from_bytes("bench.log", text.encode(encoding))
    return read_batch([document], ImportOptions(host="lab", connections=UNSTATED))


def runs_of(text: str) -> list[Run]:
    return list(imported(text).runs.values())


def run_of(text: str) -> Run:
    (run,) = runs_of(text)
    return run
