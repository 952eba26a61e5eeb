"""What a sysbench run did: told from its statements and command, put in a name, and read back."""

import re
from collections.abc import Iterable, Mapping
from typing import Final, NamedTuple

from hostplan.tools.tool import Ran
from hostplan.tools.transactions import table_gib
from hostplan_models.records import Workload

NAME: Final = "sysbench"
_STOCK_SCRIPT = r"oltp_[a-z_]+|select_random_[a-z]+"


class Mix(NamedTuple):
    """Totals or rates over the same stretch of a run."""

    transactions: float
    reads: float
    writes: float
    others: float | None
    """The intervals of versions before 1.0 leave these out."""
    errors: float = 0.0


class _Script(NamedTuple):
    """Statements per transaction. A write that changes no row is counted among the others."""

    name: str
    reads: float
    writes_and_others: float
    writes: bool
    tolerance: float = 0.03
    skips_trx: bool = False


_SCRIPTS = (
    _Script("oltp_read_only", 14, 2, writes=False),
    _Script("oltp_read_only", 14, 0, writes=False, skips_trx=True),
    _Script("oltp_read_write", 14, 6, writes=True),
    _Script("oltp_read_write", 14, 4, writes=True, skips_trx=True),
    _Script("oltp_write_only", 0, 6, writes=True),
    _Script("oltp_point_select", 1, 0, writes=False),
    # oltp_insert, oltp_delete and the two update scripts cannot be told apart.
    _Script("single writes", 0, 1, writes=True),
    _Script("tpcc", 13, 15.4, writes=True, tolerance=0.08),
)
_OPTION = re.compile(r"--(?:oltp[-_])?([a-z][\w-]*+)(?:=[\"']?([\w.]*+))?")
_NAMED = {"tables", "tables-count", "table-size", "scale", "rand-type", "db-ps-mode", "range-size"}
_NAMED |= {"dist-type", "point-selects", "test-mode", "trx-level"}
_USUAL = {
    "db-ps-mode": "auto",
    "random-points": "10",
    "number-of-ranges": "10",
    "delta": "5",
    "secondary": "off",
    "create-secondary": "on",
    "rand-pareto-h": "0.2",
    "rand-spec-iter": "12",
    "rand-spec-pct": "1",
    "rand-spec-res": "75",
}
"""These shape the work without showing in its mix, so any other value joins the name."""
_SWITCHED = {"true": "on", "1": "on", "false": "off", "0": "off"}
# These leave the work alone, but for skip-trx, which shows in its mix.
_HARMLESS = re.compile(
    r"(?:num-)?threads|thread-.*|(?:max-|warmup-)?time|events|max-requests|(?:tx-)?rate|report-.*"
    r"|forced-shutdown|percentile|histogram|verbosity|config-file|rand-seed|db-driver|test|skip-trx"
    r"|(?:mysql|pgsql)-(?:host|port|socket|user|password|db|ssl.*|ignore-errors)"
)
_UNREAD = "other-options"
"""A parameter, but no part of the name: the command had options that Hostplan cannot repeat."""
_SCRIPT_NAME = re.compile(rf"(?<![\w-])({_STOCK_SCRIPT})(?:\.lua)?(?=\s|$)")


def script_and_options(mix: Mix | None, command: str) -> Ran:
    script, skips_trx = _script(mix) if mix else ("", False)
    stated = _SCRIPT_NAME.search(command)
    # The mix of a script with one statement fits several, so the command's word is the better.
    if stated and script in ("", "single writes", "oltp_point_select"):
        script = stated[1]
    given = {name.replace("_", "-"): value for name, value in _OPTION.findall(command)}
    options, has_others = {}, False
    for name, value in given.items():
        if _USUAL.get(name) in ("on", "off"):
            value = _SWITCHED.get(value, value or "on")
        if _USUAL.get(name) == value or _HARMLESS.fullmatch(name):
            continue
        if value and (name in _NAMED or name in _USUAL):
            options[name] = value
        elif (name, value.lower()) != ("mysql-storage-engine", "innodb"):
            has_others = True
    others = [(_UNREAD, "on")] * has_others
    return script, [("skip-trx", "on")] * skips_trx + sorted(options.items()) + others


def _script(mix: Mix) -> tuple[str, bool]:
    """The script's name, and whether it ran without BEGIN and COMMIT."""
    if not mix.transactions:
        return "", False
    if mix.others is None:
        reads, writes = (round(total / mix.transactions) for total in (mix.reads, mix.writes))
        return f"read:write {reads}:{writes}", False

    def fits(total: float, expected: float, tolerance: float) -> bool:
        """A failed attempt adds anything from none of its statements to all of them."""
        least = expected * mix.transactions * (1 - tolerance)
        return least <= total <= expected * (mix.transactions + mix.errors) * (1 + tolerance)

    for script in _SCRIPTS:
        if (
            script.writes == (mix.writes > 0)
            and fits(mix.reads, script.reads, script.tolerance)
            and fits(mix.writes + mix.others, script.writes_and_others, script.tolerance)
        ):
            return script.name, script.skips_trx
    each = (round(total / mix.transactions) for total in (mix.reads, mix.writes, mix.others))
    return f"read:write:other {':'.join(map(str, each))}", False


# The details in a workload's name, such as `oltp_read_only, tables 8`.

_NAMED_SCRIPT = re.compile(rf"{_STOCK_SCRIPT}|single writes|read:write(?::other)? [\d:]+")
_DETAIL = re.compile(r"skip-trx|[a-z-]+ [\w.]+")
_SIZES = re.compile(r"\b(table-size|tables|range.size|point.selects) (\d{1,12})")


def details_of(script: str, options: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    named = (option for option in options if option[0] != _UNREAD)
    stated = (name if name == "skip-trx" else f"{name} {value}" for name, value in named)
    return (script, *stated) if script else tuple(stated)


def recognised(details: str) -> Ran | None:
    script, *others = details.split(", ")
    if not (_NAMED_SCRIPT.fullmatch(script) and all(map(_DETAIL.fullmatch, others))):
        return None
    pairs = (detail.partition(" ") for detail in others)
    return script, [(option, value or "on") for option, _, value in pairs]


def sizes_in(name: str) -> dict[str, str]:
    return {re.sub(r"[^a-z]", "-", option): value for option, value in _SIZES.findall(name)}


# What follows from a script and its options.

# Those in a name that the stock scripts of version 1.0 take.
_REPEATABLE = {"tables", "table-size", "rand-type", "range-size", "point-selects", "skip-trx"}
_REPEATABLE |= _USUAL.keys()
_USUAL_ROWS = {"range-size": "100", "point-selects": "10"}
_READ_ONLY = re.compile(r"oltp[_ -]read[_ -]only", re.I)
# Percona, "How Network Bandwidth Affects MySQL Performance", 2019: 2,867 tps moved 116 MiB/s.
_READ_ONLY_KIB = 116 * 1024 / 2867


def is_stock(workload: Workload) -> bool:
    """Whether its script and options repeat it. Runs that disagree on those leave none."""
    options = dict(workload.parameters).keys()
    is_whole = options <= _REPEATABLE and (workload.data_gib is None or "table-size" in options)
    return is_whole and workload.tool == NAME and bool(re.fullmatch(_STOCK_SCRIPT, workload.script))


def data_gib(_script: str, counts: Mapping[str, int]) -> float | None:
    # Before version 1.0 sysbench called the option `oltp-tables-count`.
    tables = counts.get("tables", counts.get("tables-count", 1))
    return table_gib(counts.get("table-size", 0) * tables)


def kib_per_op(kind: str, options: Mapping[str, str]) -> float | None:
    is_usual = all(options.get(option, usual) == usual for option, usual in _USUAL_ROWS.items())
    return _READ_ONLY_KIB if is_usual and _READ_ONLY.search(kind) else None
