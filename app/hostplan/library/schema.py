"""The library's tables, as the migrations that build them.

Records are never updated in place. Each carries the change that added it and the change that
removed it, and the `live_` views show those that exist at `state.head`. Undo moves the head.
"""

import json

from hostplan.tools.workloads import described
from hostplan_models.records import Workload

APPLICATION_ID = int.from_bytes(b"HPLN")

VERSIONED_TABLES = (
    *("runs", "offers", "storage_prices", "rates", "hosts", "scenarios", "imports"),
    *("databases", "histories", "campaigns"),
)

COUNTED = "usable AND NOT excluded AND throughput IS NOT NULL"
"""The runs that fits use. A query needs these very words to use the index of them."""

# An id is never used twice, so it can stand for its row in the cache.
_VERSIONED = "id INTEGER PRIMARY KEY AUTOINCREMENT, added_in INTEGER NOT NULL, removed_in INTEGER"
_IMPORTED = f"{_VERSIONED}, import_id INTEGER NOT NULL"
# The excerpt comes last, so that a scan of the other columns does not read it.
_SOURCE = "file TEXT NOT NULL, line INTEGER, excerpt TEXT NOT NULL"


def live_rows(table: str, head: str) -> str:
    # The plus keeps SQLite from choosing the index of `added_in`, which narrows nothing down.
    return f"""SELECT * FROM {table}
        WHERE +added_in <= {head} AND (removed_in IS NULL OR +removed_in > {head})"""


def workload_facts(workload: Workload) -> str:
    """Return what `runs.workload_facts` holds: the known fields, but for the name, as JSON."""
    facts = workload._asdict() | {"name": None, "parameters": dict(workload.parameters)}
    return json.dumps({name: fact for name, fact in facts.items() if fact}, ensure_ascii=False)


def facts_in_name(name: str) -> str:
    """Migrations call this from SQL, since format 1 kept a workload's facts only in its name."""
    return workload_facts(described(name))


def _live_views(*tables: str) -> list[str]:
    head = "(SELECT head FROM state)"
    return [f"CREATE VIEW live_{table} AS {live_rows(table, head)}" for table in tables]


_FORMAT_1 = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    "CREATE TABLE state (head INTEGER NOT NULL, revision INTEGER NOT NULL)",
    "INSERT INTO state VALUES (0, 0)",
    "CREATE TABLE changes (id INTEGER PRIMARY KEY, name TEXT NOT NULL, stamp INTEGER NOT NULL)",
    f"""CREATE TABLE imports ({_VERSIONED},
        name TEXT NOT NULL, imported_on TEXT NOT NULL, credit TEXT NOT NULL, limits TEXT NOT NULL
    )""",
    f"""CREATE TABLE runs ({_IMPORTED}, identity TEXT NOT NULL, excluded INTEGER NOT NULL DEFAULT 0,
        host TEXT NOT NULL, engine TEXT NOT NULL, engine_version TEXT NOT NULL,
        workload TEXT NOT NULL, tuning TEXT NOT NULL, unit TEXT NOT NULL,
        connections INTEGER NOT NULL, throughput REAL, avg_ms REAL, p95_ms REAL, p99_ms REAL,
        duration_s REAL, usable INTEGER NOT NULL, flags TEXT NOT NULL, {_SOURCE}
    )""",
    "CREATE INDEX runs_by_identity ON runs (identity)",
    f"""CREATE INDEX counted_runs ON runs
        (workload, unit, host, import_id, id, added_in, removed_in, usable, excluded, throughput)
        WHERE {COUNTED}""",
    f"""CREATE TABLE hosts ({_IMPORTED},
        provider TEXT NOT NULL, host TEXT NOT NULL, name TEXT, vcpus REAL, threads_per_core INTEGER,
        memory_gib REAL, arch TEXT, cpu TEXT, network TEXT, local_storage TEXT,
        geekbench_single REAL, geekbench_multi REAL, clang_single REAL, clang_multi REAL,
        passmark_single REAL, passmark_sorting REAL, shared_cpu INTEGER, disk_gib REAL
    )""",
    f"""CREATE TABLE offers ({_IMPORTED}, key TEXT NOT NULL,
        provider TEXT NOT NULL, host TEXT NOT NULL, region TEXT NOT NULL, zone TEXT NOT NULL,
        term TEXT NOT NULL, payment TEXT NOT NULL, offer_class TEXT NOT NULL, engine TEXT NOT NULL,
        edition TEXT NOT NULL, deployment TEXT NOT NULL, currency TEXT NOT NULL,
        recurring_hourly REAL NOT NULL, upfront REAL NOT NULL, setup_fee REAL NOT NULL,
        monthly_cap REAL, rack_monthly REAL NOT NULL, life_months INTEGER,
        in_stock INTEGER NOT NULL, as_of TEXT NOT NULL, {_SOURCE}
    )""",
    "CREATE INDEX offers_by_key ON offers (key, as_of, added_in, removed_in)",
    f"""CREATE TABLE storage_prices ({_IMPORTED},
        provider TEXT NOT NULL, region TEXT NOT NULL, volume TEXT NOT NULL, measure TEXT NOT NULL,
        deployment TEXT NOT NULL, engine TEXT NOT NULL, above REAL NOT NULL,
        currency TEXT NOT NULL, monthly REAL NOT NULL, as_of TEXT NOT NULL, {_SOURCE}
    )""",
    f"""CREATE TABLE rates ({_VERSIONED},
        currency TEXT NOT NULL, base TEXT NOT NULL, value REAL NOT NULL, as_of TEXT NOT NULL
    )""",
    f"""CREATE TABLE scenarios ({_VERSIONED},
        name TEXT NOT NULL, demand TEXT NOT NULL, is_default INTEGER NOT NULL
    )""",
    "CREATE TABLE cache (name TEXT PRIMARY KEY, digest TEXT NOT NULL, archive BLOB NOT NULL)",
    "CREATE TABLE servers (name TEXT PRIMARY KEY, url TEXT NOT NULL)",
    "CREATE INDEX runs_added ON runs (added_in)",
    "CREATE INDEX runs_removed ON runs (removed_in) WHERE removed_in IS NOT NULL",
    "CREATE INDEX offers_added ON offers (added_in)",
    "CREATE INDEX offers_removed ON offers (removed_in) WHERE removed_in IS NOT NULL",
    *_live_views("imports", "runs", "hosts", "offers", "storage_prices", "rates", "scenarios"),
)

_FORMAT_2 = (
    *(
        f"ALTER TABLE hosts ADD COLUMN {column}"
        for column in (
            *("service TEXT", "disk_iops REAL", "disk_mibs REAL", "network_gbit REAL"),
            *("network_most_gbit REAL", "local_gib REAL", "local_kind TEXT", "local_iops REAL"),
            "cpu_baseline REAL",
        )
    ),
    "ALTER TABLE runs ADD COLUMN workload_facts TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE runs ADD COLUMN resource_use TEXT",
    # Removed and undone rows too, since undo and redo bring them back.
    "UPDATE runs SET workload_facts = facts_in_name(CAST(workload AS TEXT))",
    f"""CREATE TABLE databases ({_VERSIONED}, import_id INTEGER,
        name TEXT NOT NULL, demand TEXT NOT NULL, facts TEXT NOT NULL
    )""",
    # The blobs come last, so that a fleet's summaries are read without its points.
    f"""CREATE TABLE histories ({_VERSIONED}, import_id INTEGER,
        database_name TEXT NOT NULL, resource TEXT NOT NULL, statistic TEXT NOT NULL,
        source TEXT NOT NULL, start_s REAL, interval_s REAL, summary TEXT,
        times BLOB, points BLOB NOT NULL
    )""",
    f"""CREATE TABLE campaigns ({_VERSIONED}, import_id INTEGER,
        name TEXT NOT NULL, plan TEXT NOT NULL, progress TEXT NOT NULL
    )""",
    "CREATE INDEX databases_by_name ON databases (name)",
    "CREATE INDEX histories_by_database ON histories (database_name, resource)",
    "CREATE INDEX histories_added ON histories (added_in)",
    "CREATE INDEX histories_removed ON histories (removed_in) WHERE removed_in IS NOT NULL",
    *_live_views("databases", "histories", "campaigns"),
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (_FORMAT_1, _FORMAT_2)
"""`MIGRATIONS[n]` turns format n into format n + 1; format 0 is an empty file."""
