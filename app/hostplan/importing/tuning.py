"""Database settings as tuning: which ones count, and one spelling for each."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

from hostplan.reading.results import ServerSettings, Unreadable
from hostplan_models.records import Tuning

MYSQL = "mysql"
POSTGRESQL = "postgresql"


def _table(text: str) -> dict[str, str]:
    return dict(entry.split("=") for entry in text.split())


DEFAULTS = {
    MYSQL: _table(
        """
        innodb_buffer_pool_size=* innodb_flush_log_at_trx_commit=* innodb_log_file_size=*
        log_bin=* sync_binlog=* innodb_flush_method=* innodb_io_capacity=*
        innodb_redo_log_capacity=100M innodb_log_files_in_group=2 innodb_log_buffer_size=*
        innodb_doublewrite=on innodb_adaptive_hash_index=* performance_schema=*
        innodb_thread_concurrency=0 innodb_page_size=16K innodb_file_per_table=on
        innodb_use_native_aio=on innodb_numa_interleave=off innodb_deadlock_detect=on
        innodb_adaptive_flushing=on innodb_encrypt_tables=off innodb_encrypt_log=off
        innodb_redo_log_encrypt=off default_table_encryption=off innodb_dedicated_server=off
        innodb_read_ahead_threshold=56 innodb_random_read_ahead=off innodb_sync_spin_loops=30
        innodb_max_purge_lag=0 innodb_compression_level=6 innodb_old_blocks_pct=37
        binlog_group_commit_sync_delay=0 binlog_row_image=full binlog_commit_wait_count=0
        thread_handling=one-thread-per-connection max_connections=151 large_pages=off
        query_cache_type=off general_log=off slow_query_log=off require_secure_transport=off
        transaction_isolation=repeatable-read default_storage_engine=innodb wsrep_on=off
        rpl_semi_sync_master_enabled=off rpl_semi_sync_source_enabled=off
        join_buffer_size=256K read_buffer_size=128K tmp_table_size=16M max_heap_table_size=16M
        """
    ),
    POSTGRESQL: _table(
        """
        shared_buffers=* synchronous_commit=* max_wal_size=* work_mem=* wal_level=* jit=*
        checkpoint_completion_target=* fsync=on full_page_writes=on wal_compression=off
        max_connections=100 effective_cache_size=4G maintenance_work_mem=64M huge_pages=try
        random_page_cost=4 seq_page_cost=1 checkpoint_timeout=5min min_wal_size=80M
        commit_delay=0 commit_siblings=5 autovacuum=on autovacuum_max_workers=3
        autovacuum_naptime=1min bgwriter_delay=200ms bgwriter_lru_maxpages=100
        wal_writer_delay=200ms wal_log_hints=off archive_mode=off data_checksums=off ssl=off
        max_worker_processes=8 max_parallel_workers=8 max_parallel_workers_per_gather=2
        effective_io_concurrency=* io_method=worker default_statistics_target=100
        default_transaction_isolation=read-committed log_statement=none track_io_timing=off
        plan_cache_mode=auto temp_buffers=8M block_size=8K checkpoint_segments=3
        """
    ),
}
"""No value equals `*`, which marks those that matter most or whose default varies by release."""

BASE_UNITS = {
    "shared_buffers": "8kB",
    "effective_cache_size": "8kB",
    "temp_buffers": "8kB",
    "wal_buffers": "8kB",
    "work_mem": "kB",
    "maintenance_work_mem": "kB",
    "max_wal_size": "MB",
    "min_wal_size": "MB",
    "checkpoint_timeout": "s",
    "autovacuum_naptime": "s",
    "bgwriter_delay": "ms",
    "wal_writer_delay": "ms",
}
"""What a bare number counts in PostgreSQL."""

SWITCHES = {"log_bin", "innodb_adaptive_hash_index", "performance_schema", "jit"} | {
    "synchronous_commit",
    *(
        name
        for table in DEFAULTS.values()
        for name, default in table.items()
        if default in ("on", "off")
    ),
}
"""Settings in which 1 means on and 0 means off."""


def family_of(engine: str) -> str:
    """Empty for an engine whose settings are not read."""
    if any(name in engine for name in ("mysql", "maria", "percona")):
        return MYSQL
    return POSTGRESQL if "postgres" in engine else ""


# One spelling for each setting's name and value.

_SIZE = re.compile(r"(\d{1,20}(?:\.\d{1,9})?)\s*([kmgt])(?:i?b)?", re.IGNORECASE)
_TIME = re.compile(r"(\d{1,20})\s*(ms|s|min|h|d)")
_WHOLE = re.compile(r"\d{1,20}")
_WORD = re.compile(r"[A-Za-z][\w-]*")
_IN_BYTES = re.compile(
    r"(buffer|buffer_pool|chunk|log_file|page|block|table|query_cache|binlog|binlog_cache)_size$"
    r"(?<!^table_size)(?<!^page_size)|redo_log_capacity$|max_allowed_packet$"
)
_BYTES = {"T": 1024**4, "G": 1024**3, "M": 1024**2, "K": 1024}
_MILLISECONDS = {"d": 86_400_000, "h": 3_600_000, "min": 60_000, "s": 1000, "ms": 1}
_SWITCHED = {"1": "on", "true": "on", "yes": "on", "0": "off", "false": "off", "no": "off"}


def setting_name(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lstrip("-").lower())


@lru_cache(maxsize=4096)
def setting_value(name: str, text: str) -> str:
    """Spellings that a database takes for the same value, as `1g` and `1024MB`, become one."""
    text = text.strip()
    if name in SWITCHES:
        text = _SWITCHED.get(text.lower(), text)
    if _WHOLE.fullmatch(text) and _IN_BYTES.search(name):
        return _in_largest(int(text), _BYTES) or text
    if size := _SIZE.fullmatch(text):
        amount = Decimal(size[1]) * _BYTES[size[2].upper()]
        return _in_largest(amount, _BYTES) or size[1] + size[2].upper()
    if name in BASE_UNITS and (time := _TIME.fullmatch(text)):
        return _in_largest(int(time[1]) * _MILLISECONDS[time[2]], _MILLISECONDS) or "0"
    return text.lower() if _WORD.fullmatch(text) else text


def with_unit(text: str, unit: str) -> str:
    """`16384` in units of `8kB` is `131072kB`."""
    parts = re.fullmatch(r"(\d{0,4})([A-Za-z]+)", unit)
    if not parts or not _WHOLE.fullmatch(text) or not int(text) or unit == "B":
        return text
    return f"{int(text) * int(parts[1] or 1)}{parts[2]}"


def _in_largest(amount: int | Decimal, units: dict[str, int]) -> str:
    whole = (unit for unit, size in units.items() if amount and amount % size == 0)
    return next((f"{int(amount // units[unit])}{unit}" for unit in whole), "")


# Settings written as `name=value;name=value`.


# A comma separates settings only before another `name=`: values such as sql_mode hold commas.
_SEPARATOR = re.compile(r"[;\n]|,(?=\s*[\w.-]+\s*=)")


def parse_tuning(text: str) -> Tuning:
    settings: dict[str, str] = {}
    for part in filter(None, map(str.strip, _SEPARATOR.split(text))):
        written_name, _, written_value = part.partition("=")
        name = setting_name(written_name)
        value = setting_value(name, written_value)
        if not name or not value:
            raise Unreadable(
                f"“{part}” is not a setting. Write name=value, with ; between settings."
            )
        if settings.setdefault(name, value) != value:
            raise Unreadable(f"{name} is set to both {settings[name]} and {value}. Keep one.")
    return tuple(sorted(settings.items()))


def merge_tuning(stated: Tuning, defaults: Tuning) -> Tuning:
    named = {setting_name(name): value for name, value in (*defaults, *stated)}
    return tuple(sorted((name, setting_value(name, value)) for name, value in named.items()))


# Turns a server's variables into tuning, keeping no secret, name or path.

_ALIASES = {"tx_isolation": "transaction_isolation"}
_PRIVATE = re.compile(
    r"pass|pwd|secret|token|credential|auth|salt|seed|ldap|kerberos|krb|vault|crypt"
    r"|(^|_)(key(?!_(buffer|cache))|pin|code|id|uuid|user|owner|name|host|hostname|port|socket"
    r"|address|dir|path|pid|version|timestamp|identity|gtid|ssl|tls|command|conninfo|cluster"
    r"|report|license|count|oid|lsn|pos|node)(_|$)|_file$|dir$"
)
_NAME = re.compile(r"[a-z][a-z0-9_]{0,79}")
_QUANTITY = re.compile(r"-?\d{1,20}(\.\d+)?([KMGT]|[mu]?s|min|h|d)?|on|off")
_CHOICE = re.compile(r"[a-z][\w-]{0,39}")
_HAS_CHOICES = re.compile(r"(innodb|rocksdb|binlog|wal|thread_pool)_|\w+_server$")
_SWITCH_LIST = re.compile(r"(\w+=(on|off),?)+")
_TRUTH = {"true": "on", "yes": "on", "false": "off", "no": "off"}


def server_settings(variables: Mapping[str, object], *, is_live: bool = True) -> ServerSettings:
    """From `SHOW GLOBAL VARIABLES`, or from `pg_settings` with or without units in the values.

    A live server lists hundreds of settings, many of them sized to its hardware. Its tuning is
    a fixed choice of them, less those at their defaults, so that it depends on no other file and
    is the same on hosts that were set up alike. A configuration file's tuning is all that it sets.
    """
    named = {setting_name(name): str(value) for name, value in variables.items()}
    family = max(DEFAULTS, key=lambda family: len(DEFAULTS[family].keys() & named.keys()))
    if "server_version" in named:
        family = POSTGRESQL
    defaults = DEFAULTS[family]
    tuning: dict[str, str] = {}
    rest: dict[str, str] = {}
    for written_name, written in named.items():
        name = _ALIASES.get(written_name, written_name)
        value = _value(name, written.strip())
        if _is_public(name, value, is_known=name in defaults):
            is_tuning = not is_live or defaults.get(name, value) != value
            (tuning if is_tuning else rest)[name] = value
    return ServerSettings(
        family,
        tuple(sorted(tuning.items())),
        *_engine(family, named),
        rest=tuple(sorted(rest.items())),
        is_live=is_live,
    )


def _value(name: str, text: str) -> str:
    if name == "log_bin" and text.lower() not in ("off", "0"):
        return "on"
    if name.endswith("_isolation"):
        text = re.sub(r"[ _]", "-", text)
    if re.fullmatch(r"-?\d+\.\d+", text):
        text = text.rstrip("0").rstrip(".")
    text = _TRUTH.get(text.lower(), text)
    return setting_value(name, with_unit(text, BASE_UNITS.get(name, "")))


def _is_public(name: str, value: str, *, is_known: bool) -> bool:
    """Free text can hold anything, so only quantities and the choices of known settings stay."""
    if not is_known and (not _NAME.fullmatch(name) or _PRIVATE.search(name)):
        return False
    if name == "optimizer_switch":
        return bool(_SWITCH_LIST.fullmatch(value))
    has_choices = is_known or _HAS_CHOICES.match(name)
    return bool(_QUANTITY.fullmatch(value) or (has_choices and _CHOICE.fullmatch(value)))


def _engine(family: str, named: Mapping[str, str]) -> tuple[str, str]:
    stated = named.get("version" if family == MYSQL else "server_version", "").strip()
    number = re.match(r"\d+(\.\d+){0,2}", stated)
    version = number[0] if number else ""
    if family == POSTGRESQL:
        return POSTGRESQL, version
    maker = f"{stated} {named.get('version_comment', '')}".lower()
    if "mariadb" in maker:
        return "mariadb", version
    if "aurora_version" in named:
        return "aurora-mysql", version
    return "percona-server" if "percona" in maker else MYSQL if version else "", version
