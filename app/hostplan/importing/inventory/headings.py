"""What the headings of a typed inventory mean, word by word."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hostplan.importing.cells import PERIOD_WORDS
from hostplan.importing.tables.grid import Row, TableColumn
from hostplan.reading.spellings import COMMON_CURRENCIES, squash

NAME, HOST = TableColumn("name"), TableColumn("host")
ENGINE, EDITION, REGION = TableColumn("engine"), TableColumn("edition"), TableColumn("region")
MULTI_AZ, VOLUME, PRIMARY = TableColumn("multi_az"), TableColumn("volume"), TableColumn("primary")
CURRENCY = TableColumn("currency")
STANDBYS = TableColumn("standbys", numeric=True)
STORAGE = TableColumn("storage", numeric=True, is_rate=True)
IOPS = TableColumn("iops", numeric=True, units="iops", is_rate=True)
MIBS = TableColumn("throughput_mibs", numeric=True, units="mb/s mib/s", is_rate=True)
PEAK_CPU = TableColumn("peak_cpu", numeric=True, units="%")
BILL = TableColumn("monthly_bill", numeric=True, is_rate=True)

_NAMES = "name dbname databasename dbinstanceidentifier dbidentifier identifier instancename "
_NAMES += "instanceidentifier database db servername"
_HOSTS = "dbinstanceclass instanceclass instancetype hosttype machinetype servertype class vmsize "
_HOSTS += "instancesize currenthost"
_EITHER = "host instance dbinstance server machine hostname"
"""A host's type, or its name where another column gives the type."""
_PLAIN = {
    squash(spelling): column
    for column, spellings in {
        ENGINE: "engine db-engine database-engine dbms engine-and-version",
        EDITION: "edition",
        REGION: "region aws-region location region-az availability-zone az zone",
        MULTI_AZ: "multi-az ha high-availability deployment standby",
        STANDBYS: "standbys",
        VOLUME: "volume volume-type storage-type disk-type",
        PRIMARY: "primary replica-of read-replica-of",
        CURRENCY: "currency",
    }.items()
    for spelling in spellings.split()
}
_MONEY = " ".join((*PERIOD_WORDS.values(), *COMMON_CURRENCIES)).casefold()
_FIGURES = {
    PEAK_CPU: (
        "cpu",
        "peak max maximum p95 p99 percent pct utilization utilisation usage load busy",
    ),
    IOPS: ("iops piops", "provisioned storage disk"),
    MIBS: ("throughput", "provisioned storage disk mb mib mbs mibs s"),
    BILL: ("bill cost costs spend paying price", f"{_MONEY} per a current actual total"),
    STORAGE: ("storage disk", "allocated provisioned size gb gib tb tib mb mib"),
}
"""The words that name each figure, and those that may stand beside them."""
_OF_RUNS = re.compile(r"\b([tq]p[sm]|nopm|ops|threads|clients|latency|concurrency)\b")
_OF_PRICES = re.compile(r"\b(price|hourly|hour|hr|term|upfront|purchase)\b")
_OF_HOSTS = re.compile(r"\b(v?cpus|vcpu|cores|memory|ram|processor)\b")


@lru_cache(maxsize=4096)
def words_of(heading: str) -> tuple[str, ...]:
    parted = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=CPU)(?=[A-Z])", " ", heading)
    return tuple(re.findall(r"[^\W_]+", parted.casefold()))


def read_heading(heading: str) -> tuple[TableColumn | None, list[str]]:
    """The column that it seems to be, and its words that are not understood."""
    if column := _PLAIN.get(squash(heading)):
        return column, []
    words = words_of(heading)
    for column, (nouns, others) in _FIGURES.items():
        if set(words) & set(nouns.split()):
            return column, [w for w in words if w not in f"{nouns} {others} in".split()]
    return (BILL, []) if words[:1] == ("monthly",) and len(words) == 1 else (None, [])


def name_and_host(headings: Sequence[str]) -> dict[TableColumn, int]:
    """Both, or neither."""
    keys = list(map(squash, headings))

    def first(spellings: str, taken: int | None = None) -> int | None:
        found = (keys.index(word) for word in spellings.split() if word in keys)
        return next((at for at in found if at != taken), None)

    host = first(f"{_HOSTS} {_EITHER} size type")
    name = first(f"{_NAMES} {_EITHER}", host)
    if name is not None and host is not None and keys[host] in _EITHER.split():
        # Beside a database's name, a type says more than a host's own name.
        host = host if keys[host] != "hostname" else first("size type") or host
    return {} if name is None or host is None else {NAME: name, HOST: host}


def is_header(row: Row) -> bool:
    """Tables of runs, prices and hosts may have a name and a host too."""
    if not (named := name_and_host(row.cells)):
        return False
    found = {column for column, unknown in map(read_heading, row.cells) if column and not unknown}
    words = " ".join(word for cell in row.cells for word in words_of(cell))
    if re.search(r"\b(peak|max) cpu|cpu (peak|max)|\bbill\b", words):
        return True
    if _OF_RUNS.search(words) or _OF_PRICES.search(words) or "connections" in words:
        return False
    is_database = bool(re.search("^db|database|identifier", squash(row.cells[named[NAME]])))
    if is_database or found & {ENGINE, MULTI_AZ}:
        return True
    return bool(found) and BILL not in found and not _OF_HOSTS.search(words) and "cpu" not in words
