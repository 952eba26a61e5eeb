"""Tables of host specifications, as data sheets and quotes write them."""

import re
from collections import defaultdict
from functools import lru_cache, reduce
from typing import Any

from hostplan.importing.cells import decimal_marks, read_number
from hostplan.importing.prices.feeds import threads_per_core, usable_gib
from hostplan.importing.tables.grid import HOST, Layout, Row, TableColumn, is_remark
from hostplan.importing.tables.reader import has_table, read_tables
from hostplan.importing.tables.table import Record, TypedTable
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed, Problem, Unreadable
from hostplan.reading.spellings import architecture_name, provider_name, squash
from hostplan_models.records import Host
from hostplan_models.records.resources import GIB_PER_GB

# Threads, memory and disks as data sheets and quotes write them.


def _with_units(nouns: str) -> str:
    units = ("", "-mb", "-mib", "-gb", "-gib", "-tb", "-tib")
    return " ".join(noun + unit for noun in nouns.split() for unit in units)


VCPUS = TableColumn("vcpus", "vcpu vcpu-count vcores", numeric=True, units="vcpu vcpus")
THREADS = TableColumn("threads", "cpu-threads", numeric=True, units="t thread threads")
CORES = TableColumn(
    "cores", "cpu-cores physical-cores cores/threads", numeric=True, units="c cores"
)
THREADS_PER_CORE = TableColumn("threads_per_core", "threads/core", numeric=True)
MEMORY = TableColumn("memory_gib", _with_units("memory ram mem"), numeric=True)
DISK = TableColumn("disk_gib", _with_units("disk disks storage drives included-disk"), numeric=True)

_CORES_AND_THREADS = re.compile(
    r"(\d{1,4}) ?(?:c|cores?)? ?[/,(] ?(\d{1,4}) ?(?:t|threads?)\)?|(\d{1,4}) ?/ ?(\d{1,4})", re.I
)
_SIZE = re.compile(
    r"(?<![\w.,-])(?:(\d{1,3}) ?[x×*] ?)?(\d(?:[\d.,'’]|[ ](?=\d{3}\b))*+(?:e[+-]?\d+)?)"
    r" ?([mgt]i?b?\b)?(?: ?[x×*] ?(\d{1,3})\b(?![.,]\d| ?[mgt]i?b?\b))?",
    re.I,
)
_KINDS = re.compile(r"(?:[ *()]|ddr\d|ecc|ram|ssd|hdd|nvme|sata|sas)*", re.I)
_HEADING_UNIT = re.compile(r"[mgt]i?b$")
_POWERS = {"m": -1, "g": 0, "t": 1}
_MOST_BARE_GIB = 1000


@lru_cache(maxsize=16)
def own_mark(table: TypedTable, column: TableColumn) -> str:
    """A sheet is pasted together from many sources, so no other column is evidence."""
    marks = decimal_marks(table.values(column))
    return marks.pop() if len(marks) == 1 else ""


def read_threads(record: Record) -> tuple[float | None, int | None]:
    """The hardware threads, and how many each core has."""
    threads = record.number(VCPUS) or record.number(THREADS)
    if both := _CORES_AND_THREADS.fullmatch(record.text(CORES)):
        cores, paired = (float(number) for number in both.groups() if number)
        threads = threads or paired
    else:
        cores = record.number(CORES) or 0
    per_core = record.count(THREADS_PER_CORE) or threads_per_core(threads, cores)
    return threads or cores * (per_core or 1) or None, per_core


def has_only_cores(record: Record) -> bool:
    cores = record.text(CORES)
    said = any(map(record.text, (VCPUS, THREADS, THREADS_PER_CORE)))
    return bool(cores) and not said and not _CORES_AND_THREADS.fullmatch(cores)


def read_memory(record: Record) -> float | None:
    """Memory is sold in powers of two, so the GB of a data sheet is a GiB."""

    def read(text: str) -> float:
        sizes = _sizes(record, MEMORY, text)
        if not sizes or (not sizes[0][2] and sizes[0][1] > _MOST_BARE_GIB):
            raise Unreadable(f"“{text}” is not a size with a unit. Write one such as 64 GB.")
        count, size, unit = sizes[0]
        return float(count * size * 1024 ** _POWERS[unit[:1] or "g"])

    return record.parse(MEMORY, read) or None


def read_disk(record: Record) -> float | None:
    """Usable GiB. Words such as `EBS only` give none. A disk's GB is decimal."""

    def read(text: str) -> float | None:
        sizes = _sizes(record, DISK, text)
        return usable_gib((size * _disk_gib(unit), count) for count, size, unit in sizes if unit)

    return record.parse(DISK, read)


def _disk_gib(unit: str) -> float:
    power = _POWERS[unit[0]]
    return float(1024**power if "i" in unit else 1000**power * GIB_PER_GB)


def _sizes(record: Record, column: TableColumn, text: str) -> list[tuple[int, float, str]]:
    """Count, size and unit. A number with no unit counts only at the start, in the heading's."""
    in_heading = _HEADING_UNIT.search(squash(record.table.heading(column)))
    found = list(_SIZE.finditer(text))
    sized = [size for size in found if size[3]] or [
        size for size in found[:1] if not size.start() and _KINDS.fullmatch(text[size.end() :])
    ]
    if not sized and text[0].isdigit():
        raise Unreadable(f"“{text}” is not a size with a unit. Write one such as 64 GB.")
    return [
        (
            int(size[1] or size[4] or 1),
            read_number(size[2].rstrip(".,"), own_mark(record.table, column)),
            (size[3] or (in_heading[0] if in_heading else "")).lower(),
        )
        for size in sized
    ]


# A plain table of host specifications. A table of prices may have the same columns.

PROVIDER = TableColumn("provider", "cloud vendor supplier hoster cloud-provider")
_NAME = TableColumn("name", "display-name")
ID_COLUMNS = (
    HOST,
    TableColumn("model", "server-model"),
    TableColumn("product", "product-name plan offer item configuration"),
    TableColumn("sku", "part-number"),
    _NAME,
)
"""The first of these that a table has names its hosts."""
_SHARED_CPU = TableColumn("shared_cpu", "burstable")
_ARCH = TableColumn("arch", "architecture")
_CPU = TableColumn("cpu", "cpu-model processor")
_NETWORK = TableColumn("network", "network-performance")
_LOCAL_STORAGE = TableColumn("local_storage", "instance-storage")
_SCORES = tuple(
    TableColumn(name, numeric=True)
    for name in Host._fields
    if name.startswith(("geekbench", "clang", "passmark"))
)
SPEC_COLUMNS = (
    *(VCPUS, CORES, THREADS, THREADS_PER_CORE, MEMORY, DISK),
    *(_SHARED_CPU, _ARCH, _CPU, _NETWORK, _LOCAL_STORAGE, *_SCORES),
)
_DEFINING = {"vcpus": "{:g} vCPUs", "memory_gib": "{:g} GiB", "disk_gib": "{:g} GiB disk"}
_DEFINING |= {"cpu": "{}", "arch": "{}"}
_PRICE_HEADING = re.compile("price|cost|monthly|hourly|yearly", re.IGNORECASE)
_LAYOUT = Layout(
    (PROVIDER, *ID_COLUMNS, *SPEC_COLUMNS),
    needs=(ID_COLUMNS, (VCPUS, CORES, MEMORY, _CPU)),
)
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1", "instock"), True),
    **dict.fromkeys(("no", "n", "false", "0", "outofstock", "soldout"), False),
}


def recognises(document: Document) -> bool:
    return has_table(document, _LAYOUT)


def is_only_specifications(header: Row) -> bool:
    """Then its “threads” are a processor's, and not a benchmark's."""
    return _LAYOUT.is_header(header) and all(
        _LAYOUT.knows(heading) or is_remark(heading) for heading in header.cells
    )


def parse(document: Document) -> Parsed:
    parsed = Parsed()
    for table in read_tables(document, _LAYOUT, parsed.problems):
        if heading := next(filter(_PRICE_HEADING.search, table.header.cells), None):
            raise Unreadable(
                f"“{heading}” is not a price column that can be read. "
                "Name it price_per_hour, price_per_month, price_per_year or purchase.",
                table.header.line,
            )
        parsed.hosts += table.read(_specified_host, parsed.problems)
        parsed.problems += assumptions(table)
    parsed.hosts = merged(told_apart(parsed.hosts, document.name, parsed.problems))
    return parsed


def told_apart(hosts: list[Host], file: str, problems: list[Problem]) -> list[Host]:
    """One name with two specifications is two hosts, each named with what sets it apart."""
    renamed = {}
    for group in _by_name(hosts):
        differing = [f for f in _DEFINING if len({getattr(h, f) for h in group} - {None}) > 1]
        for host in group if differing else ():
            parts = (_DEFINING[f].format(getattr(host, f)) for f in differing if getattr(host, f))
            renamed[host] = host._replace(id=f"{host.id} ({', '.join(parts) or 'unspecified'})")
        if differing:
            names = " and ".join(sorted({f"“{renamed[host].id}”" for host in group}))
            message = f"One name has several specifications, so it is read as {names}."
            problems.append(Problem(file, None, f"{message} Use those names for its runs."))
    return [renamed.get(host, host) for host in hosts]


def merged(hosts: list[Host]) -> list[Host]:
    return [reduce(Host.updated, group) for group in _by_name(list(filter(is_specified, hosts)))]


def _by_name(hosts: list[Host]) -> list[list[Host]]:
    groups = defaultdict(list)
    for host in hosts:
        groups[host.key].append(host)
    return list(groups.values())


def read_host(record: Record) -> Host:
    """A specification of 0 is one that is not known."""
    id_column = next(column for column in ID_COLUMNS if column in record.table)
    vcpus, threads_per_core = read_threads(record)
    disks = record.text(DISK) if re.search("[A-Za-z]", record.text(DISK)) else ""
    scores: dict[str, Any] = {score.name: record.number(score) or None for score in _SCORES}
    return Host(
        provider=provider_name(record.text(PROVIDER)),
        id=record.require(id_column),
        name=None if id_column is _NAME else record.text(_NAME) or None,
        vcpus=vcpus,
        threads_per_core=threads_per_core,
        memory_gib=read_memory(record),
        arch=record.parse(_ARCH, architecture_name),
        cpu=record.text(_CPU) or None,
        network=record.text(_NETWORK) or None,
        local_storage=record.text(_LOCAL_STORAGE) or disks or None,
        shared_cpu=record.parse(_SHARED_CPU, read_yes),
        disk_gib=read_disk(record),
        **scores,
    )


def read_yes(text: str) -> bool:
    if squash(text) not in _ANSWERS:
        raise Unreadable(f"“{text}” is neither yes nor no. Write one of them.")
    return _ANSWERS[squash(text)]


def assumptions(table: TypedTable) -> list[Problem]:
    message = (
        "Cores are given without threads, so each core counts as one vCPU. "
        "If they run more than one thread each, add a threads column."
    )
    first = next(filter(has_only_cores, table.records()), None)
    return [Problem(table.file, first.row.line, message)] if first else []


def is_specified(host: Host) -> bool:
    return host != Host(host.provider, host.id)


def _specified_host(record: Record) -> Host:
    host = read_host(record)
    if not is_specified(host):
        raise record.missing(VCPUS)
    return host
