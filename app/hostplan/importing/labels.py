"""Fills what a file does not state from the labels given, and gives each run its identity."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from operator import attrgetter
from typing import Any, TypeVar

from hostplan.importing.paths import Labels
from hostplan.importing.tuning import merge_tuning
from hostplan.phrases import count
from hostplan.reading.results import Problem, Reading
from hostplan.reading.spellings import SIGNS, engine_and_version
from hostplan.tools.workloads import described, workload
from hostplan_models.records import UNNAMED_WORKLOAD, Offer, Run, Setup, StoragePrice, Workload

Price = TypeVar("Price", Offer, StoragePrice)
# Many readings share these, so their setup is made once.
_stated = attrgetter("host", "engine", "engine_version", "workload", "tuning")
_work = attrgetter("guessed_workload", "workload_details", "tool", "script", "parameters", "unit")


class Labeller:
    """Labels the files of one import. Equal runs are told apart by their order in it."""

    def __init__(self, host_names: Sequence[tuple[str, str]]) -> None:
        names = {label.strip().casefold(): host.strip() for label, host in host_names}
        self._setup = cache(partial(_setup, host_names=names))
        self._occurrences: Counter[bytes] = Counter()
        self._first_files: dict[bytes, str] = {}

    def runs(
        self, readings: Sequence[Reading], given: Callable[[str], Labels]
    ) -> tuple[dict[str, Run], list[Problem]]:
        """One file's runs by identity. `given` has the labels for a run of a stated engine."""
        runs: dict[str, Run] = {}
        missing: dict[str, str] = {}
        unlabelled: list[Reading] = []
        twins: list[str] = []
        for reading in readings:
            labels = given(reading.engine)
            setup, ran, key = self._setup(_stated(reading), labels, _work(reading))
            connections = reading.connections or labels.connections
            if not setup.host:
                missing["host"] = "--host NAME"
            if not connections:
                missing["connection count"] = "--connections N"
            if not setup.host or not connections:
                unlabelled.append(reading)
                continue
            block = json.dumps(reading.block or reading.source.excerpt)
            content = f"[{block}, {key}, {connections}]".encode()
            digest = hashlib.sha256(content).digest()
            self._occurrences[digest] += 1
            identity = hashlib.sha256(b"%d %b" % (self._occurrences[digest], content)).hexdigest()
            first_file = self._first_files.setdefault(digest, reading.source.file)
            if first_file != reading.source.file:
                twins.append(first_file)
            runs[identity] = Run(
                setup,
                connections,
                reading.throughput,
                avg_ms=reading.avg_ms,
                p95_ms=reading.p95_ms,
                p99_ms=reading.p99_ms,
                duration_s=reading.duration_s,
                usable=reading.usable,
                flags=reading.flags,
                source=reading.source,
                workload=ran,
                use=reading.use,
            )
        problems = []
        if unlabelled:
            message = (
                f"{count(len(unlabelled), 'run')} not imported: the file gives no "
                f"{' or '.join(missing)}. Supply {' and '.join(missing.values())}, or a --pattern."
            )
            first = unlabelled[0].source
            problems.append(Problem(first.file, first.line, message))
        if twins:
            message = (
                f"It shares {count(len(twins), 'run')} with {twins[0]}, figure for figure. Both "
                "are kept; if one file is a copy, import without it."
            )
            problems.append(Problem(readings[0].source.file, None, message))
        return runs, problems


def filled(stated: Labels, given: Labels) -> Labels:
    """The stated labels, with the given ones in their gaps."""
    engine, version = engine_and_version(stated.engine, stated.engine_version)
    given_engine, given_version = engine_and_version(given.engine, given.engine_version)
    # The version given for one engine says nothing about another.
    if not version and (not engine or given_engine in ("", engine)):
        version = given_version
    return Labels(
        stated.host or given.host.strip(),
        engine or given_engine,
        version,
        stated.workload or given.workload.strip(),
        stated.connections or given.connections,
        merge_tuning(stated.tuning, defaults=given.tuning),
    )


def label_prices(
    prices: Sequence[Price], region: str, currency: str, usual: str
) -> tuple[list[Price], list[Problem]]:
    """One file's prices with region and currency filled, and a problem if one was assumed."""
    labelled = [
        price
        if price.region and len(price.currency) > 1
        else price._replace(
            region=price.region or region.strip().lower(),
            currency=_currency(price.currency, currency) or usual,
        )
        for price in prices
    ]
    assumed = [price for price in prices if not price.currency and not currency]
    if not assumed:
        return labelled, []
    message = (
        f"No currency is stated for {count(len(assumed), 'price')}, so {usual} was "
        "assumed. If that is wrong, give --currency or state it in the file."
    )
    return labelled, [Problem(assumed[0].source.file, assumed[0].source.line, message)]


def _currency(stated: str, given: str) -> str:
    if stated == "$":
        return given if given in SIGNS["$"] else "USD"
    return stated or given


def _setup(
    stated: tuple[Any, ...], given: Labels, work: tuple[Any, ...], host_names: dict[str, str]
) -> tuple[Setup, Workload, str]:
    """The setup, its workload, and its share of a run's identity."""
    guessed_name, details, tool, script, parameters, unit = work
    labels = filled(Labels._make((*stated[:-1], None, stated[-1])), given)
    title = labels.workload or guessed_name or UNNAMED_WORKLOAD
    name = f"{title} ({', '.join(details)})" if details else title
    if tool and (details or script):
        ran = workload(tool, script, parameters, name=name, title=title)
    else:
        # A table, or a log that does not say what it ran: the name is all there is.
        ran = described(name)
        ran = ran._replace(tool=ran.tool or tool)
    host = host_names.get(labels.host.casefold()) or labels.host
    setup = Setup(host, labels.engine, labels.engine_version, name, labels.tuning, unit)
    return setup, ran, json.dumps(setup._replace(host=host.casefold()))
