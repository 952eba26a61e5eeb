"""Every format that can be imported. The first that recognises a document reads it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import NamedTuple

from hostplan.importing import settings_files
from hostplan.importing.benchmarks import campaign
from hostplan.importing.soundness import sound
from hostplan.importing.tables.reader import sheets_left
from hostplan.reading.documents import MEGABYTE, Document
from hostplan.reading.ownership import streams
from hostplan.reading.results import ImportOptions, Parsed, Problem, Unreadable
from hostplan.tools import benchbase, clickhouse, clickhouse_client, go_tpc, go_ycsb, hammerdb, ycsb
from hostplan.tools.pgbench import log as pgbench
from hostplan.tools.sysbench import log as sysbench


class Format(NamedTuple):
    name: str
    recognises: Callable[[Document], bool]
    """Judges by the head of the content, never by the name."""
    parse: Callable[[Document], Parsed]
    limit_megabytes: int


def _of(name: str, module: ModuleType, megabytes: int = 100) -> Format:
    return Format(name, module.recognises, module.parse, megabytes)


_LOGS = (
    _of("sysbench log", sysbench),
    _of("pgbench log", pgbench),
    _of("YCSB log", ycsb),
    _of("go-ycsb log", go_ycsb),
    _of("HammerDB log", hammerdb),
    _of("BenchBase summary", benchbase),
    _of("clickhouse-benchmark log", clickhouse),
    _of("clickhouse-client session", clickhouse_client),
    _of("go-tpc log", go_tpc),
)
_WORDS_OF_RESULTS = ("tps =", "OVERALL", "PS", "PM", "requests/sec", "Elapsed: ")
"""The summary of any tool after the first has one of these, which are far quicker to seek."""


def is_log(document: Document) -> bool:
    return any(log.recognises(document) for log in _LOGS)


def formats(options: ImportOptions) -> Iterator[Format]:
    """The readers of prices are loaded only for a document that is no log."""
    yield _of("benchmark result", campaign)
    yield from _LOGS
    from hostplan.importing.benchmarks import run_table
    from hostplan.importing.inventory import rds, sheet
    from hostplan.importing.prices import (
        azure,
        cherry,
        digitalocean,
        gcp,
        hetzner,
        host_table,
        ovh,
        price_table,
        scaleway,
        skypilot,
        vantage,
        vultr,
    )
    from hostplan.importing.prices.aws import offer_csv, offer_json, replies

    yield from (
        _of("AWS offer file", offer_json, 4000),
        _of("AWS offer file", offer_csv, 8000),
        Format(
            "AWS GetProducts reply", offer_json.recognises_products, offer_json.parse_products, 500
        ),
        Format("AWS spot price history", replies.recognises_spot, replies.parse_spot, 500),
        Format("AWS list of instance types", replies.recognises_types, replies.parse_types, 100),
        Format("ec2instances.info export", vantage.recognises_json, vantage.parse_json, 1000),
        Format("ec2instances.info export", vantage.recognises_csv, vantage.parse_csv, 50),
        _of("SkyPilot catalog", skypilot, 200),
        _of("Azure Retail Prices reply", azure, 1000),
        _of("Google Cloud Billing catalog", gcp, 500),
        _of("DigitalOcean price list", digitalocean, 50),
        _of("Hetzner price list", hetzner, 50),
        _of("Cherry Servers price list", cherry, 50),
        _of("OVH catalog", ovh, 200),
        _of("Vultr price list", vultr, 50),
        _of("Scaleway price list", scaleway, 50),
        _of("list of RDS instances", rds, 100),
        _of(settings_files.KIND, settings_files, settings_files.LIMIT_BYTES // MEGABYTE),
        Format("inventory", sheet.recognises, partial(sheet.parse, options=options), 20),
        Format(
            "table of prices",
            price_table.recognises,
            partial(price_table.parse, options=options),
            50,
        ),
        Format(
            "table of runs",
            partial(run_table.recognises, options=options),
            partial(run_table.parse, options=options),
            20,
        ),
        _of("table of hosts", host_table, 20),
    )


def parse(document: Document, options: ImportOptions) -> Parsed:
    """What the document holds. Raises `Unreadable` when none of it can be read."""
    candidates = formats(options)
    for candidate in candidates:
        if candidate.recognises(document):
            parsed = _read(candidate, document)
            if candidate in _LOGS:
                parsed.problems += _other_tools(document, candidate)
            else:
                _add_other_sheets(parsed, document, candidates)
            return sound(parsed, document.name)
    if document.size and (not document.head or "\0" in document.head):
        raise Unreadable("This is not a text file. Unpack it, or save it as CSV in UTF-8.")
    if not document.head.strip():
        raise Unreadable("The file is empty. Check that it was saved or copied in full.")
    raise Unreadable(
        "The format is not recognised. Import the log of a benchmark tool, a provider's price "
        "file, an inventory with a name and a host in each row, or a table with a header such as "
        "host, connections, throughput."
    )


def _read(chosen: Format, document: Document) -> Parsed:
    document.refuse_over(chosen.limit_megabytes * MEGABYTE, chosen.name)
    if chosen not in _LOGS:
        return chosen.parse(document)
    first, *others = [*filter(chosen.recognises, streams(document))] or [document]
    parsed = chosen.parse(first)
    for more in map(chosen.parse, others):
        parsed.readings += more.readings
        parsed.problems += more.problems
    return parsed


def _other_tools(document: Document, chosen: Format) -> Iterator[Problem]:
    """Their runs are not taken: one tool's errors and settings could pass for another's."""
    text = document.text
    # A single letter is many times quicker to rule out than a word.
    if not any(all(map(text.__contains__, (*word, word))) for word in _WORDS_OF_RESULTS):
        return
    for other in _LOGS[_LOGS.index(chosen) + 1 :]:
        with suppress(Unreadable):
            readings = other.parse(document).readings if other.recognises(document) else []
            if measured := next((run for run in readings if run.throughput), None):
                message = (
                    f"The file is read as a {chosen.name}, so the {other.name} in it is not "
                    "imported. Save each tool's output in a file of its own."
                )
                yield Problem(document.name, measured.source.line, message)


def _add_other_sheets(parsed: Parsed, document: Document, candidates: Iterator[Format]) -> None:
    """Offers the sheets that one format left unread to the next."""
    left = sheets_left(document, parsed.problems)
    for candidate in candidates:
        if not left:
            return
        rest = replace(document, sheets=frozenset(left.values()))
        if not candidate.recognises(rest):
            continue
        try:
            more = _read(candidate, rest)
        except Unreadable as error:
            parsed.problems.append(error.problem(document.name))
            return
        parsed.problems = [each for each in parsed.problems if each not in left] + more.problems
        parsed.readings += more.readings
        parsed.offers += more.offers
        parsed.hosts += more.hosts
        parsed.databases += more.databases
        parsed.columns += more.columns
        left = sheets_left(rest, more.problems)
