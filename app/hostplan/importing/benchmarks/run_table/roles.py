"""Gives each column of a table its role: the user's, or the one that heading and values show."""

import re
import statistics
from collections import Counter
from dataclasses import dataclass, field

from hostplan.importing.benchmarks.run_table import headings, values
from hostplan.importing.benchmarks.run_table.finding import caption
from hostplan.importing.benchmarks.run_table.headings import (
    DERIVED,
    LATENCIES,
    OTHER_MEASURE,
    REPEAT,
    Labels,
    labels_in,
    meaning,
    names_a_setup,
)
from hostplan.importing.cells import is_quantity, split_number, without_footnote
from hostplan.importing.tables.grid import Block, is_remark
from hostplan.importing.tables.table import NO_VALUE
from hostplan.reading.results import Unreadable
from hostplan.reading.spellings import squash

ROLES = {
    "host": "Host",
    "engine": "Engine",
    "engine_version": "Engine version",
    "workload": "Workload",
    "connections": "Connections or threads",
    "throughput": "Throughput, per second",
    "per_minute": "Throughput, per minute",
    "total": "Operations in the whole run",
    "duration_s": "Duration in seconds",
    "unit": "What the throughput counts",
    "avg_ms": "Average latency in ms",
    "p95_ms": "95th percentile latency in ms",
    "p99_ms": "99th percentile latency in ms",
    "errors": "Failed operations in the whole run",
    "errors_per_s": "Failed operations, per second",
    "errors_percent": "Failed operations, in percent",
    "status": "Whether the run succeeded",
    "data_size": "The size of the data",
    "setting": "A setting, named by the heading",
    "tuning": "Settings as key=value",
    "ignore": "Not used",
}
"""The fixed roles. `KEY=VALUE[;KEY=VALUE]` is a role too: throughput with those labels."""

_SAMPLE_ROWS = 2000
_WIDEST_SPREAD = 20
_PREFERRED_UNITS = ("", "new-orders", "tps", "qps", "ops", "events", "iops", "rows", "mib")
_LOAD = {"load", "processors", "n", "c"}
BOOKKEEPING = re.compile(
    r"(?:.*[ _])?(?:date|timestamp|started|finished|at|filename|url)|(?:start|end)[ _]?time|"
    r"(?:(?:run|result|row)[ _]?)?(?:id|no|nr)|time|start|end|when|(?:log[ _]?)?file|log|path|"
    r"source|row|index|#|unnamed: 0",
    re.IGNORECASE,
)
HARDWARE = re.compile(
    r"v?cpus?|cores|(?:memory|ram|mem)(?:gi?b)?|cpumodel|arch|provider|cloud|region|zone"
)
_SETTING = re.compile(
    r"(?:innodb|sync|wal|shared|effective|work)_\w+|max_(?:conn|wal|worker|parallel)\w+"
    r"|[a-z_ ]*(?:size|buffers|buffer[ _]pool)[ _(]*(?:[gm]i?b)?\)?"
    r"|nodes|shards|replicas|partitions",
    re.IGNORECASE,
)
_DATA_SIZE = re.compile(
    r"(?:num(?:berof)?|table)?(?:rows|records|tables|warehouses)(?:pertable)?|(?:row|record)count"
    r"|scale(?:factor)?|sf|(?:(?:table|data|db|database)size|dataset(?:size)?)(?:[mgt]i?b)?"
)
_THREADS = re.compile("thread|thds|worker", re.IGNORECASE)


@dataclass
class ColumnRole:
    """One column. An empty role means that it is not understood."""

    index: int
    heading: str
    values: list[str]
    role: str = ""
    unit: str = ""
    scale: float = 1.0
    case: str = ""
    """The heading's other words. They tie a latency to its throughput."""
    times: float = 1.0
    labels: Labels = field(default_factory=dict)
    suffix: str = ""
    """The unit that values carry."""
    is_mapped: bool = False
    is_assumed: bool = False
    per_connection: bool = False

    @property
    def looks_chosen(self) -> bool:
        """Whole numbers that recur or are round were set by someone, and not measured."""
        recur = 2 * len(set(self.values)) <= len(self.values)
        return all(re.fullmatch(r"[\d,]+" if recur else r"[\d,]+00", v) for v in self.values)

    @property
    def stated_role(self) -> str:
        """As the user would give it."""
        if self.role != "throughput":
            return self.role or "ignore"
        labels = ";".join(f"{key}={value}" for key, value in self.labels.items())
        return labels or ("per_minute" if self.scale == 1 / 60 else self.role)


def assign(block: Block, mapping: dict[str, str], unit: str) -> list[ColumnRole]:
    """`mapping` has the user's roles by squashed heading, and `unit` is the one they asked for."""
    uses = [_by_heading(block, index) for index in range(len(block.header.cells))]
    uses = [use for use in uses if use.heading or use.values]
    for use in uses:
        if role := mapping.get(squash(use.heading)):
            _map(use, role)
    taken = {use.role for use in uses if use.is_mapped and not use.labels}
    for use in uses:
        if not use.is_mapped and use.role in taken and not use.case:
            use.role = "ignore"
    _settle_connections(uses)
    for use in having(uses, ""):
        use.role = _by_values(use, has_host=bool(having(uses, "host")))
    _choose_rates(uses, unit)
    if not having(uses, "throughput", "total"):
        _find_wide(uses, caption(block) or block.sheet, "\n" in block.header.text)
    _label_cases(uses)
    return uses


def having(uses: list[ColumnRole], *roles: str) -> list[ColumnRole]:
    return [use for use in uses if use.role in roles]


def _by_heading(block: Block, index: int) -> ColumnRole:
    step = len(block.rows) // _SAMPLE_ROWS + 1
    cells = (row.cells[index] for row in block.rows[::step] if index < len(row.cells))
    filled = [cell for cell in cells if cell.casefold() not in NO_VALUE]
    use = ColumnRole(index, block.header.cells[index], filled)
    found = meaning(use.heading)
    suffixes = {split_number(without_footnote(value))[2] for value in filled if is_quantity(value)}
    if len(suffixes := suffixes - {""}) == 1:
        suffix = suffixes.pop().casefold()
        with_unit = meaning(f"{use.heading} ({suffix})")
        is_open = not found.role or (found.role == "throughput" and not found.unit)
        is_open |= found.role == "duration_s" and not headings.time_scale(use.heading)
        if found.role == "throughput":
            agrees = meaning(suffix)[:3] == found[:3]
        else:
            agrees = headings.time_scale(suffix) == headings.time_scale(use.heading)
        if with_unit.role and (is_open or agrees):
            found, use.suffix = with_unit, suffix
    use.role, use.unit, use.scale, use.case, use.times = found
    return use


def _map(use: ColumnRole, role: str) -> None:
    """A unit that the heading states still counts."""
    if "=" not in role and role not in ROLES:
        raise Unreadable(
            f"“{role}” is not a role for “{use.heading}”. Use KEY=VALUE or one of "
            f"{', '.join(ROLES)}."
        )
    use.is_mapped = True
    if "=" in role:
        use.labels, role = headings.labels_of_role(role), "throughput"
    if role == "per_minute":
        use.scale, role = 1 / 60, "throughput"
    elif role in (*LATENCIES, "duration_s") and role != use.role:
        per_unit = 1000 if role == "duration_s" else 1
        use.scale, use.case = (headings.time_scale(use.heading) or per_unit) / per_unit, ""
    elif role != use.role:
        use.scale = 1.0
    if role != use.role and not use.labels and not REPEAT.fullmatch(use.case):
        use.case = use.case if role == "throughput" and use.role == "" else ""
    use.role = role


def _settle_connections(uses: list[ColumnRole]) -> None:
    """Threads beside clients are the load tool's, and threads that match cores are the CPU's."""
    counts = having(uses, "connections")
    threads = [use for use in counts if _THREADS.search(use.heading) and not use.is_mapped]
    cores = next((use.values for use in uses if squash(use.heading).endswith("cores")), [])
    for use in threads:
        pairs = list(zip(cores, use.values, strict=False))
        of_cpu = pairs and all(
            n.isdecimal() and count in (n, f"{2 * int(n)}") for n, count in pairs
        )
        if of_cpu or len(threads) < len(counts):
            use.role = "ignore"
    loads = [use for use in having(uses, "") if squash(use.heading) in _LOAD]
    if not counts and loads and all(map(str.isdigit, loads[0].values)):
        loads[0].role = "connections"


def _by_values(use: ColumnRole, has_host: bool) -> str:
    cells = [value for value in use.values if not values.SUMMARY.fullmatch(value)]
    is_text = 2 * sum(map(is_quantity, cells)) < len(cells)
    if is_text and not is_remark(use.heading) and all("=" in value for value in cells):
        return "tuning"
    heading = use.heading = use.heading or ("case" if is_text else "")
    if cells and not is_text and (failures := headings.error_role(heading, cells)):
        return failures
    if values.is_status(heading, cells, is_text):
        return "status"
    if not cells or is_remark(heading) or heading.casefold() in ("description", "author"):
        return "ignore"
    if BOOKKEEPING.fullmatch(heading):
        return "" if not is_text and "time" in heading.casefold().split() else "ignore"
    if REPEAT.fullmatch(heading) and not re.search(r"\d", heading):
        return "ignore" if not is_text or all(map(REPEAT.fullmatch, cells)) else "setting"
    if _DATA_SIZE.fullmatch(squash(heading)):
        return "data_size" if is_text or use.looks_chosen or not meaning(heading).role else ""
    if DERIVED.search(heading) and not is_text:
        return "ignore"
    if HARDWARE.fullmatch(squash(heading)) and (is_text or all(map(str.isdigit, cells))):
        return "ignore" if has_host else "setting"
    if _SETTING.fullmatch(heading):
        return "setting"
    if is_text and not has_host and all(labels_in(cell).keys() == {"host"} for cell in set(cells)):
        return "host"
    if OTHER_MEASURE.search(heading) or DERIVED.search(heading) or names_a_setup(heading):
        return "" if not is_text or all(re.search(r"\d", cell) for cell in cells) else "setting"
    return "setting" if is_text or use.looks_chosen else ""


def _choose_rates(uses: list[ColumnRole], unit: str) -> None:
    """Keeps one measure of throughput: the user's, else a rate, else a total with its duration."""
    timed = having(uses, "duration_s") or having(uses, "clock")
    rates = having(uses, "throughput")
    chosen = [use for use in having(uses, "throughput", "total") if use.is_mapped]
    if any(use.labels for use in chosen):
        chosen += [use for use in rates if use.case and not use.is_mapped]
    if not chosen:
        # Beside a duration, a bare “ops” is as likely a count as a rate.
        doubtful = [use for use in rates if timed and squash(use.heading) in ("ops", "totalops")]
        rates = [use for use in rates if use not in doubtful]
        for use in doubtful:
            use.role = "total" if "total" in use.heading.casefold() else ""
        found = [use for use in rates if not use.case] or rates
        found = found or (having(uses, "total") if timed else [])
        order = (unit, *_PREFERRED_UNITS) if unit else _PREFERRED_UNITS
        first = min((use.unit for use in found), key=order.index, default="")
        chosen = [use for use in found if use.unit == first]
    for use in having(uses, "throughput", "total"):
        if use not in chosen:
            is_alternative = chosen and use.case in {other.case for other in chosen}
            use.role = "ignore" if is_alternative else ""
            # A disk's IOPS or a table's rows, beside the rate, may be what was set.
            if chosen and use.unit in ("iops", "mib", "rows") and use.looks_chosen:
                use.role = _by_values(use, has_host=True)
    for use in having(uses, "clock"):
        use.role = "duration_s" if use in timed and having(chosen, "total") else ""
    # “MySQL 5.7” with values such as “11402 tps” is one column of several.
    if chosen and all(use.suffix and use.case and not use.is_mapped for use in chosen):
        for use in _unclaimed(uses):
            use.role, use.unit, use.scale = "throughput", chosen[0].unit, chosen[0].scale


def _unclaimed(uses: list[ColumnRole]) -> list[ColumnRole]:
    return [
        use
        for use in having(uses, "")
        if 2 * sum(is_quantity(cell) or values.size(cell) > 0 for cell in use.values)
        >= len(use.values)
        > 0
        and use.case == meaning(use.heading).rest != ""
        and not OTHER_MEASURE.search(use.heading)
        and not any(value.endswith(("%", "x", "s")) for value in use.values)
    ]


def _find_wide(uses: list[ColumnRole], title: str, is_stacked: bool) -> None:
    """Takes columns for throughput where they are plainly one measure under several cases."""
    counts = having(uses, "connections")
    context = " ".join((title, *(use.case for use in counts)))
    rate = headings.rate_in_title(context)
    labels = (value for use in having(uses, "setting") for value in use.values)
    if any(meaning(label).role in ("throughput", *LATENCIES) for label in labels) or (
        not rate and (OTHER_MEASURE.search(context) or DERIVED.search(context))
    ):
        return
    if counts:
        # With no other rate in the table, round figures are no sign of a setting.
        for use in having(uses, "setting"):
            is_figure = len(set(use.values)) == len(use.values) and use.looks_chosen
            if is_figure and not use.is_mapped and not _SETTING.fullmatch(use.heading):
                use.role = ""
    columns = _unclaimed(uses)
    if not all(names_a_setup(use.heading) for use in columns):
        sizes = [statistics.median(map(values.size, use.values)) for use in columns]
        is_alike = max(sizes) <= _WIDEST_SPREAD * min(sizes)
        # Figures under stacked headings, beside a label, are a table of cases too.
        has_rows = counts or (is_stacked and having(uses, "setting"))
        if not has_rows or len(columns) < 2 - bool(rate) or not is_alike:
            return
    for use in columns:
        use.role, use.is_assumed = "throughput", rate is None
        if rate:
            use.unit, use.scale = rate.unit, rate.scale


def _label_cases(uses: list[ColumnRole]) -> None:
    rates = having(uses, "throughput", "total")
    # Equal headings side by side are repeats.
    seen: Counter[str] = Counter()
    equal = Counter(use.heading for use in uses)
    for use in having(uses, "throughput", *LATENCIES):
        seen[use.heading] += 1
        if equal[use.heading] > 1 and not use.case:
            use.case = f"run {seen[use.heading]}"
    for use in rates:
        use.labels = use.labels or labels_in(use.case)
        if len(rates) == 1 and use.is_mapped and "variant" in labels_in(use.case):
            use.labels.pop("variant", None)
    for use in having(uses, *headings.ERRORS):
        if len(rates) > 1 and not use.is_mapped:
            use.role = ""
    cases = {squash(use.case) for use in rates}
    for use in having(uses, *LATENCIES):
        if squash(use.case) not in cases and (use.case or len(rates) > 1):
            use.role = ""
