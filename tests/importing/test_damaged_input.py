"""Whatever is done to a file, reading it gives sound records or a clear problem.

HOSTPLAN_DAMAGE_ROUNDS=50 makes a longer campaign of these tests.
"""

import io
import json
import os
import zipfile
from contextlib import contextmanager, suppress
from datetime import date, datetime
from itertools import islice
from random import Random

import numpy as np
import pytest

from hostplan.errors import HostplanError
from hostplan.importing import formats
from hostplan.importing.load import read_history
from hostplan.importing.points import read_points
from hostplan.library.imports import Import
from hostplan.measuring.own_sql import parse_sql
from hostplan.measuring.servers.address import parse_url, url_of
from hostplan.operations.importing import store_batch
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions
from tests.importing.samples import HISTORIES, IMPORTS
from tests.importing.test_archives import PACKED, zipped
from tests.support.damage import damaged_bytes, damaged_text
from tests.support.tables import imported, workbook

ROUNDS = int(os.environ.get("HOSTPLAN_DAMAGE_ROUNDS", "1"))
LABELS = {"connections": 4, "region": "r"}
WORKBOOK = workbook(
    {
        "runs": [["host", "threads", "tps"], ["a", 1, 10.5], [None, 8, 70]],
        "prices": [["host", "price_per_hour", "as_of"], ["a", 0.25, datetime(2025, 3, 4)]],
    },
    merged=["A2:A3"],
)
POINTS = "host,engine,engine_version,tuning,unit,connections\na,mysql,8.0,size=1G,tps,8\nb,,,,,16\n"
URLS = [
    "mysql://me:p%40ss@db.example:3306/shop?ssl-mode=REQUIRED&ssl-ca=/ca.pem",
    "jdbc:postgresql://[::1]:5432/shop?user=me&host=%2Frun%2Fpostgresql",
]
SQL = (
    "-- weight: 2.5\nSELECT 'it''s', $$x$$ FROM t WHERE id = {id=1..100} /* one */;\n"
    "-- weight: 1\nBEGIN;\nSELECT {a=1..9}, {a+5};\nUPDATE t SET k = '{}';\nCOMMIT;\n"
)


def variations(sample, count, damage=damaged_text):
    random = Random(0)
    return [damage(sample, random) for _ in range(count * ROUNDS)]


@contextmanager
def shown_on_failure(content):
    try:
        yield
    except Exception as error:
        error.add_note(f"The input was {content!r}")
        raise


def is_sane(number):
    """Sums, squares and ratios of such numbers stay finite."""
    return number is None or 1e-15 < number < 1e18


def check(batch):
    assert not [problem for problem in batch.problems if "unforeseen" in problem.message]
    assert all(problem.file and len(problem.message) < 2000 for problem in batch.problems)
    records = [*batch.runs.values(), *batch.offers, *batch.hosts, *batch.storage, *batch.databases]
    json.dumps([records, batch.problems], allow_nan=False, ensure_ascii=False).encode()
    for run in batch.runs.values():
        assert run.throughput or not run.usable
        assert 1 <= run.connections <= 10_000_000
        assert all(map(is_sane, (run.throughput, run.avg_ms, run.p95_ms, run.p99_ms))), run
        assert is_sane(run.duration_s or None), run
    for offer in batch.offers:
        assert is_sane(offer.hourly) and isinstance(offer.host, str) and offer.host, offer
        assert min(offer.recurring_hourly, offer.upfront, offer.setup_fee) >= 0, offer
        assert len(offer.key) == 10
    for price in batch.storage:
        assert is_sane(price.monthly or None) and price.above >= 0, price
    for price in (*batch.offers, *batch.storage):
        assert not price.as_of or date.fromisoformat(price.as_of).isoformat() == price.as_of
    for host in batch.hosts:
        assert host.id and all(map(is_sane, (host.vcpus, host.threads_per_core, host.memory_gib)))
        assert all(isinstance(part, str | int | float | None) for part in host), host


def check_imports(contents, workspace):
    """All that was read goes into one library, which must take it and give it back."""
    everything = imported("")
    for content in contents:
        with shown_on_failure(content):
            check(batch := imported(content, **LABELS))
        everything.runs |= batch.runs
        everything.offers += batch.offers
        everything.hosts += batch.hosts
        everything.storage += batch.storage
        everything.databases += batch.databases
    summary = store_batch(workspace, everything, Import("damaged", "2025-03-04"))
    assert summary.runs == len(everything.runs)
    assert all(is_sane(stored.offer.hourly) for stored in workspace.contents().offers)


def test_every_format_has_a_sample():
    known = list(formats.formats(ImportOptions()))
    read_by = set()
    for name, text in IMPORTS.items():
        document = Document.from_bytes(name, text.encode())
        for first in islice((each for each in known if each.recognises(document)), 1):
            with suppress(HostplanError):
                found = first.parse(document)
                if (
                    found.readings
                    or found.offers
                    or found.hosts
                    or found.settings
                    or found.databases
                ):
                    read_by.add(first)
    assert [each.name for each in known if each not in read_by] == []


@pytest.mark.parametrize("name", IMPORTS)
def test_imports(name, workspace):
    check_imports(variations(IMPORTS[name], 20), workspace)


@pytest.mark.parametrize("packed", [*PACKED.values(), WORKBOOK], ids=[*PACKED, "xlsx"])
def test_archives(packed, workspace):
    check_imports(variations(packed, 30, damaged_bytes), workspace)


def test_the_parts_of_a_workbook(workspace):
    with zipfile.ZipFile(io.BytesIO(WORKBOOK)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}

    def damage(parts, random):
        name = random.choice([name for name in parts if "sheet" in name or "workbook" in name])
        return zipped(parts | {name: damaged_text(parts[name], random)})

    check_imports(variations(parts, 30, damage), workspace)


@pytest.mark.parametrize("name", HISTORIES)
def test_load_histories(name):
    for text in variations(HISTORIES[name], 30):
        with shown_on_failure(text), suppress(HostplanError):
            check(imported(text, **LABELS))
            history = read_history(Document.from_bytes("cpu", text.encode()), {}, lambda: 2)
            times, percent = history.times, history.percent
            assert len(times) == len(percent) > 1 and (np.diff(times) > 0).all()
            assert date.fromtimestamp(times[0]) <= date.fromtimestamp(times[-1])
            assert ((percent >= 0) & (percent <= 100)).all()


def test_points_files():
    for text in variations(POINTS, 200):
        with shown_on_failure(text), suppress(HostplanError):
            points = read_points(Document.from_bytes("points", text.encode()))
            assert all(setup.host and connections >= 1 for setup, connections in points)


@pytest.mark.parametrize("url", URLS)
def test_urls(url):
    for text in variations(url, 500):
        with shown_on_failure(text), suppress(HostplanError):
            address = parse_url(text)
            assert address.port is None or 0 < address.port < 2**16
            assert url_of(address).startswith(address.family)


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
@pytest.mark.parametrize("allow_writes", [False, True])
def test_own_sql(family, allow_writes):
    for text in variations(SQL, 300):
        with shown_on_failure(text), suppress(HostplanError):
            for each in parse_sql(text, allow_writes, family).transactions:
                assert is_sane(each.weight)
                assert all(sql.format(*range(len(each.values))) for sql in each.statements)
