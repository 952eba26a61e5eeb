"""What a setting stands for beyond speed, in the spellings that people use."""

import re
from collections.abc import Iterator
from enum import Enum, StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from hostplan_models.records import Setup, Tuning
from hostplan_models.records.demand import Software


class Stake(StrEnum):
    DURABILITY = "durability"
    SECURITY = "security"


class Protection(NamedTuple):
    stake: Stake
    names: str
    """A pattern."""
    ladder: str = "on | off"
    """Values from the safest down, equal ones joined by `=`. Those after the bar give it up."""
    default: str = ""
    """Empty where it is off unless asked for, or differs between releases."""

    @property
    def worst(self) -> int:
        return len(self.ladder.partition("|")[2].split())

    def risk(self, value: str) -> float | None:
        """Above 0 where it is given up; `None` for a value that is not understood."""
        kept, _, lost = (part.split() for part in self.ladder.partition("|"))
        ranks = {
            word: rank
            for rank, words in enumerate((*kept, *lost), 1 - len(kept))
            for word in words.split("=")
        }
        value = value if value in ranks else _SWITCHED.get(value, value)
        if value not in ranks and "#" in ranks and re.fullmatch(r"[1-9]\d{0,9}", value):
            return ranks["#"] + (0.5 - 1 / int(value)) * (1 if ranks["#"] > 0 else -1)
        return ranks.get(value)


_ON = "on 1 y yes true enable enabled force encrypted"
_OFF = "off 0 n no false none disable disabled plain plaintext unencrypted"
_SWITCHED = dict.fromkeys(_ON.split(), "on") | dict.fromkeys(_OFF.split(), "off")
_D, _S = Stake
# In a ladder, `#` stands for any other count.
_PROTECTIONS = (
    Protection(_D, r"(\w+_)?(trx_commit|flush_log)", "on=3 | 2 off", "on"),
    Protection(_D, r"sync_binlog", "on | # off", "on"),
    Protection(_D, r"bin_?log|log_bin|sql_log_bin|binary_log(ging)?"),
    Protection(
        _D, r"(innodb_)?double_?write(_buffer)?", "on=detect_and_recover | detect_only off", "on"
    ),
    Protection(
        _D,
        r"(innodb_)?flush_method",
        "fsync=o_dsync=o_direct o_direct_no_fsync | littlesync nosync",
        "fsync",
    ),
    Protection(_D, r"fsync", default="on"),
    Protection(_D, r"full_page_writes|fpw", default="on"),
    Protection(_D, r"(write_)?barriers?", default="on"),
    Protection(_D, r"journal(ing)?|j", default="on"),
    Protection(_D, r"sync(hronous)?_commit", "remote_apply on remote_write local | off", "on"),
    Protection(_D, r"wal_level", "logical=replica=hot_standby=archive | minimal", "replica"),
    Protection(_D, r"unlogged(_tables)?", "off | on", "off"),
    Protection(
        _D, r"archive_mode|data_checksums|(rpl_)?semi_?sync(_\w+_enabled)?", "on=always off"
    ),
    Protection(
        _D,
        r"write_?concern|w",
        "majority=replica_acknowledged # on=acknowledged=journaled | off=unacknowledged",
    ),
    Protection(_D, r"appendfsync", "always | everysec off"),
    Protection(_D, r"durab(le|ility)|sync|appendonly", "on=full=always=standard | relaxed off"),
    Protection(
        _S,
        r"(ssl|tls)(_?mode)?|require_secure_transport",
        "verify_full=verify_identity verify_ca on=require=required prefer=preferred | allow off",
    ),
    Protection(_S, r"(?!password)(\w+_)?encrypt(ion|ed)?(_(at_rest|tables|log|binlog))?|tde|luks"),
    Protection(
        _S,
        r"k?pti|(\w+_)?mitigations?|meltdown(_\w+)?|spectre(_\w+)?|retpoline|ibrs|l1tf|mds",
        "on=auto=full | off",
    ),
    Protection(_S, r"selinux|apparmor", "on=enforcing | permissive off"),
)
_PREFIX = re.compile(r"^(.*\.)?(loose_)?((mysql|pgsql|use|have|enable|with)_)?|(?<=[ls])_enabled$")
_AMBIGUOUS = ("w", "j", "sync")
"""Alone in a value, these may mean anything."""
_NEGATION = re.compile(r"(no|non|un|skip|disable|without)_?(\w+)")
_PHRASE = re.compile(
    r"((?:(?:no|non|without|skip)[ _])?\w+)(?:(?:=| (?=(?:on|off|enabled|disabled)\b))(\w+))?"
)


@lru_cache(maxsize=4096)
def protections(name: str, value: str) -> tuple[tuple[Protection, float | None], ...]:
    """What a setting bears on, with its risk. `kernel=nopti` says it in the value."""
    name, value = (text.casefold().replace("-", "_") for text in (name, value))
    if named := tuple(_named(name, value)):
        return named
    return tuple(
        found
        for words, state in _PHRASE.findall(value)
        if state or words not in _AMBIGUOUS
        for found in _named(*_split(words.replace(" ", "_"), state))
    )


def _split(words: str, state: str) -> tuple[str, str]:
    """`ssl_off` is `ssl=off`, and a bare `ssl` is `ssl=on`."""
    name, _, last = words.rpartition("_")
    return (name, last) if name and not state and last in _SWITCHED else (words, state or "on")


def _named(name: str, value: str) -> Iterator[tuple[Protection, float | None]]:
    name = _PREFIX.sub("", name)
    readings = [(name, value)]
    if negated := _NEGATION.fullmatch(name):
        readings.insert(0, (negated[2], "on" if _SWITCHED.get(value) == "off" else "off"))
    for meant, state in readings:
        for protection in _PROTECTIONS:
            if re.fullmatch(protection.names, meant):
                yield protection, protection.risk(state)
                return


class Role(Enum):
    TUNABLE = auto()
    """Known to cost nothing but memory, disk space or recovery time."""
    PROTECTION = auto()
    CONDITION = auto()
    """Of the test: nobody can choose it for production."""
    UNKNOWN = auto()


POOL = re.compile(r"bp(_size)?|(innodb_)?buffer_?pool(_size)?|shared_buffers")
_TUNABLE = re.compile(
    rf"{POOL.pattern}|thread_(handling|pool\w*|cache_size)|table_(open|definition)_cache\w*"
    r"|innodb_(buffer_pool_instances|log_(file|buffer)_size|log_files_in_group|redo_log_capacity"
    r"|io_capacity(_max)?|flush_(method|neighbors)|adaptive_(hash_index|flushing)|lru_scan_depth"
    r"|thread_concurrency|(read_io|write_io|purge)_threads|page_cleaners|numa_interleave"
    r"|use_native_aio|spin_wait_delay|sync_spin_loops|change_buffering)"
    r"|(join|sort|read)_buffer_size|(tmp|max_heap)_table_size|query_cache_(type|size)"
    r"|(maintenance_)?work_mem|(max|min)_wal_size|wal_(buffers|compression)|effective_\w+|jit"
    r"|checkpoint_(timeout|completion_target)|random_page_cost|bgwriter_\w+|io_method"
    r"|max_parallel_workers\w*|commit_(delay|siblings)|(huge|large)_pages|transparent_hugepages?"
    r"|thp|(vm\.)?swappiness|(cpu_|scaling_)?governor|(protocol_)?compression"
)
_CONDITION_NAME = re.compile(
    r"(^|[_.])(net|network|link|nic|bandwidth|[gm]bits?|[gm]bps|rtt|latency|socket|protocol"
    r"|transport|clients?|placement|location|zone|region|data_?(set|size)|db_size|table_size|scale"
    r"|warehouses|rand_type|distribution|duration|warm_?up|iteration|repeat|trial|seed)($|[_.])"
    r"|^(data|size|tables|rows|records|recordcount|time|run|date|threads|mode|connection|disk"
    r"|storage|volume|iops|memory|ram|v?cpus?|cores)$"
)
_SIZE = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)([KMGT])")
_THREAD_POOL = re.compile(
    r"thread_handling=(pool.of.threads|loaded.dynamically)|thread_?pool=(on|1|yes|true|enabled)"
)
_COMPRESSION = re.compile(r"((protocol|mysql)_)?compress(ion)?=(?!(off|0|no|none|false)$).+")
_WAITS_FOR_DISK = re.compile(r"\b(i/?o|disk)[ -]?bound\b")
_CONDITION_VALUE = re.compile(
    rf"{_WAITS_FOR_DISK.pattern}|\b(in[ -]?memory|(cpu|memory)[ -]?bound|socket|tcp|localhost"
    r"|loopback|cold|warm|\d+ ?([gm]bits?|[gm]bps|gbe)|\d+ ?gb? (network|link))\b"
    r"|^(local|remote|unix)$"
)


@lru_cache(maxsize=4096)
def role_of(name: str, value: str) -> Role:
    if protections(name, value) and not _TUNABLE.fullmatch(name):
        return Role.PROTECTION
    if _CONDITION_VALUE.search(_words(value)):
        return Role.CONDITION
    if _TUNABLE.fullmatch(name):
        return Role.TUNABLE
    is_kernels = name.startswith(("net.core.", "net.ipv"))
    return Role.CONDITION if _CONDITION_NAME.search(name) and not is_kernels else Role.UNKNOWN


def conditions(setup: Setup) -> Tuning:
    return tuple(setting for setting in setup.tuning if role_of(*setting) == Role.CONDITION)


def pool_gib(setup: Setup) -> float | None:
    sizes = (_SIZE.fullmatch(value) for name, value in setup.tuning if POOL.fullmatch(name))
    found = next(filter(None, sizes), None)
    return found and float(found[1]) * 1024.0 ** ("KMGT".index(found[2]) - 2)


def unlike_settings(one: Setup, other: Setup) -> set[str]:
    """The names of those that differ, but for the cache, which goes with the memory."""
    return {name for name, _ in set(one.tuning) ^ set(other.tuning) if not POOL.fullmatch(name)}


def has_thread_pool(setup: Setup) -> bool:
    return any(_THREAD_POOL.fullmatch(f"{name}={value}") for name, value in setup.tuning)


def compresses_traffic(setup: Setup) -> bool:
    return any(_COMPRESSION.fullmatch(f"{name}={value}") for name, value in setup.tuning)


def is_labelled_disk_bound(setup: Setup) -> bool:
    return any(_WAITS_FOR_DISK.search(_words(value)) for _, value in setup.tuning)


def given_up(setup: Setup) -> dict[str, Stake]:
    """The settings with which a setup gives up something."""
    return {
        name: protection.stake
        for name, value in setup.tuning
        for protection, risk in protections(name, value)
        if risk is not None and risk > 0
    }


def stakes(before: Setup, after: Setup, *, is_faster: bool = False) -> dict[str, Stake]:
    """The settings with which the change gives up something more.

    A protection that is no longer stated counts as lost, unless it is on by default. Where the
    change `is_faster`, not even the default is trusted.
    """
    if before.tuning == after.tuning or (not after.tuning and len(before.tuning) > 1):
        # Beside a setup that states several settings, one that states none is only unlabelled.
        return {}
    old, new = _stated(with_defaults(before)), _stated(with_defaults(after))
    found = {}
    for protection, name, _ in sorted(old ^ new, key=lambda stated: stated[:2]):
        on, default = protection.risk("on") or 0, protection.risk(protection.default)
        unstated = protection.worst if is_faster or default is None else default
        # A switch's other values, such as `ssl=tlsv1.3`, name a way of being on.
        unreadable = protection.worst if is_faster or protection.default else on
        was = _risks(old - new, protection, name, on) or [on if default is None else default]
        now = _risks(new - old, protection, name, unreadable) or [unstated]
        if max(now) > min(was):
            found[name] = protection.stake
    return found


def with_defaults(setup: Setup) -> Tuning:
    """Unlike MySQL, MariaDB keeps no binary log unless it is told to, and does not sync one."""
    if setup.engine != "mariadb":
        return setup.tuning
    return tuple(sorted(({"log_bin": "off", "sync_binlog": "0"} | dict(setup.tuning)).items()))


def is_allowed(stake: Stake, asked: Software) -> bool:
    return asked.risk_durability if stake == Stake.DURABILITY else asked.risk_security


_Stated = frozenset[tuple[Protection, str, float | None]]


@lru_cache(maxsize=1024)
def _stated(tuning: Tuning) -> _Stated:
    return frozenset(
        (protection, name, risk)
        for name, value in tuning
        for protection, risk in protections(name, value)
    )


def _risks(side: _Stated, protection: Protection, name: str, unreadable: float) -> list[float]:
    """Under this name or, failing that, under other spellings of it."""
    stated = [(other, risk) for one, other, risk in side if one == protection]
    risks = [risk for other, risk in stated if other == name] or [risk for _, risk in stated]
    return [unreadable if risk is None else risk for risk in risks]


def _words(value: str) -> str:
    return value.casefold().replace("_", " ")
