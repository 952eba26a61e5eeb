"""What follows from a benchmark's tool, script and parameters: its data size and its traffic."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from hostplan.tools.known import TOOLS
from hostplan.tools.transactions import ScriptName, table_gib
from hostplan_models.records import Workload

QUICK_TEST = "quick-test"
STANDARD_SCRIPTS: tuple[ScriptName, ...] = ("point-select", "read-only", "read-write")

_READS = re.compile(r"point.?select|(read|select).?only|select_random", re.I)
_POINT_READS = re.compile(r"point.?select|select.?only", re.I)
_WRITES = re.compile(r"write|update|insert|delete|tpc|\+", re.I)
_COUNT = re.compile(r"[0-9]{1,12}")

# The names that imports and quick-tests write, such as `shop (oltp_read_only, tables 8)`.
_NAME = re.compile(r"(.+) \(([^()]+)\)")
_QUICK_TEST_DETAILS = re.compile(r"quick-test, (?:(?P<rows>\d[\d,]*) rows, )?(?P<generator>[\w-]+)")


def workload(
    tool: str,
    script: str = "",
    parameters: Iterable[tuple[str, str]] = (),
    *,
    name: str = "",
    title: str = "",
) -> Workload:
    """The workload with every fact that follows from what was run.

    Parameters have the tool's own long names, and a switch has the value `on`. Where the script
    is not known, the title is all that can say what kind of work it was.
    """
    stated = tuple(parameters)
    return _with_facts(Workload(name, title or name, tool, script, stated), tool, dict(stated))


def quick_test(script: str, rows: int | None, generator: str) -> Workload:
    """Only the standard scripts have a table, and so rows."""
    details = ", ".join([QUICK_TEST, *([f"{rows} rows"] if rows else []), generator])
    stated = [*([("rows", str(rows))] if rows else []), ("generator", generator)]
    return workload(QUICK_TEST, script, stated, name=f"{script} ({details})", title=script)


@lru_cache(maxsize=1024)
def described(name: str) -> Workload:
    """What a bare name tells. This is only for where a name is all there is."""
    if (parts := _NAME.fullmatch(name)) and (found := _recognised(name, parts[1], parts[2])):
        return found
    # These words give sizes, but too little to repeat the benchmark, so no tool is claimed.
    told = ((tool.name, sizes) for tool in TOOLS.values() if (sizes := tool.sizes_in(name)))
    return _with_facts(Workload(name, name), *next(told, ("", {})))


def can_be_sent(known: Workload) -> bool:
    """Whether Hostplan can send this very workload from another machine."""
    options = dict(known.parameters)
    is_standard = known.tool == QUICK_TEST and known.script in STANDARD_SCRIPTS
    return is_standard and "rows" in options and options.get("generator") in TOOLS


def can_be_repeated(known: Workload) -> bool:
    """Whether it is one of a tool's own, which Hostplan can run on a server that it starts."""
    return known.tool in TOOLS and TOOLS[known.tool].can_repeat(known)


def stand_in(known: Workload) -> ScriptName:
    """The quick-test's script that is most like a workload."""
    if not known.only_reads:
        return "read-write"
    return "point-select" if _POINT_READS.search(known.script or known.title) else "read-only"


def _recognised(name: str, title: str, details: str) -> Workload | None:
    if found := _QUICK_TEST_DETAILS.fullmatch(details):
        stated = [(key, text.replace(",", "")) for key, text in found.groupdict().items() if text]
        return workload(QUICK_TEST, title, stated, name=name, title=title)
    for tool in TOOLS.values():
        if ran := tool.recognised(details):
            return workload(tool.name, *ran, name=name, title=title)
    return None


def _with_facts(known: Workload, tool_name: str, options: Mapping[str, str]) -> Workload:
    kind, tool = known.script or known.title, TOOLS.get(tool_name)
    counts = {option: int(value) for option, value in options.items() if _COUNT.fullmatch(value)}
    data_gib = tool.data_gib(known.script, counts) if tool else None
    return known._replace(
        data_gib=table_gib(counts.get("rows", 0)) if tool_name == QUICK_TEST else data_gib,
        uses_all_data=bool(tool and tool.uses_all_data and data_gib),
        only_reads=bool(_READS.search(kind)) and not _WRITES.search(kind),
        kib_per_op=next(filter(None, (t.kib_per_op(kind, options) for t in TOOLS.values())), None),
    )
