"""Imports a table from text or from a workbook made for the test."""

import io
from collections.abc import Sequence
from typing import Any

from openpyxl import Workbook

from hostplan.importing.batch import read_batch
from hostplan.reading.documents import Document
from hostplan.reading.results import Batch, ImportOptions


def imported(content: str | bytes, **options: Any) -> Batch:
    data = content.encode() if isinstance(content, str) else content
    return read_batch(
        [Document.from_bytes("table", data)], ImportOptions(**{"host": "h"} | options)
    )


def points(batch: Batch) -> list[tuple[int, float | None]]:
    return [(run.connections, run.throughput) for run in batch.runs.values()]


def workbook(sheets: dict[str, Sequence[Sequence[Any]]], merged: Sequence[str] = ()) -> bytes:
    book = Workbook()
    book.remove(book.worksheets[0])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(stream := io.BytesIO())
    return stream.getvalue()
