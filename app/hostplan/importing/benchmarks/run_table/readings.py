"""Reads the runs of one table whose columns have their roles."""

from functools import lru_cache, partial

from hostplan.importing.benchmarks.run_table import headings, values
from hostplan.importing.benchmarks.run_table.doubts import runs_only
from hostplan.importing.benchmarks.run_table.finding import refuse_too_many
from hostplan.importing.benchmarks.run_table.headings import CONNECTIONS, LATENCIES, UNIT, Labels
from hostplan.importing.benchmarks.run_table.roles import ColumnRole, having
from hostplan.importing.cells import read_number
from hostplan.importing.tables.grid import HOST, Block, TableColumn
from hostplan.importing.tables.table import Record, TypedTable
from hostplan.importing.tuning import merge_tuning, parse_tuning
from hostplan.phrases import listing
from hostplan.reading.quality import judged
from hostplan.reading.results import ImportOptions, Problem, Reading, Unreadable
from hostplan.reading.spellings import engine_and_version, squash, unit_and_scale, unit_name
from hostplan_models.records import Setup

_USUAL_UNIT = "tps"
_MEASURES = (*LATENCIES, "duration_s")
_FIXED = {column.name: column for column in headings.SETUP_COLUMNS if column.name != "tuning"}
_unit_and_scale = lru_cache(maxsize=256)(unit_and_scale)
_parse_tuning = lru_cache(maxsize=4096)(parse_tuning)


def read_runs(
    block: Block, uses: list[ColumnRole], options: ImportOptions, problems: list[Problem]
) -> list[Reading]:
    used = [use for use in uses if use.role not in ("", "ignore")]
    rates = having(used, "throughput", "total")
    _check(block, used, rates)
    refuse_too_many(len(block.rows) * len(rates))
    positions = {_column(use): use.index for use in used}
    remark = _remark(uses, options.unit or _USUAL_UNIT)
    table = TypedTable(runs_only(block, uses, options, problems), positions, remark)
    readings: list[Reading] = []
    found: list[Problem] = []
    for rate in rates:
        case = _Case(table, used, rate, options)
        readings += filter(None, table.read(partial(case.read, is_wide=len(rates) > 1), found))
    problems += dict.fromkeys(found)
    return readings


def read_setup(record: Record) -> Setup:
    """What the row does not state is empty, the unit too."""
    tuning = record.parse(headings.TUNING, parse_tuning) or ()
    return Setup(*_names(record), tuning, record.parse(UNIT, unit_name) or "")


def _names(record: Record) -> tuple[str, str, str, str]:
    columns = (HOST, headings.ENGINE, headings.ENGINE_VERSION, headings.WORKLOAD)
    host, engine, version, workload = (record.parse(column, str) or "" for column in columns)
    return host, *engine_and_version(engine, version), workload


def labelled(reading: Reading, labels: Labels) -> Reading:
    """The reading with the labels of its column, sheet or caption."""
    if not labels:
        return reading
    settings = tuple(pair for pair in labels.items() if pair[0] not in (*_FIXED, "unit"))
    engine, version = engine_and_version(
        labels.get("engine", reading.engine), labels.get("engine_version", reading.engine_version)
    )
    count = labels.get("connections")
    connections = int(read_number(count, whole=True)) if count else reading.connections
    if connections is not None and connections < 1:
        raise Unreadable(f"connections={count} is out of range. Give 1 or more.")
    return reading._replace(
        host=labels.get("host", reading.host),
        engine=engine,
        engine_version=version,
        workload=labels.get("workload", reading.workload),
        connections=connections,
        tuning=merge_tuning(settings, defaults=reading.tuning),
    )


def _column(use: ColumnRole) -> TableColumn:
    is_rate = use.role in ("throughput", "total")
    is_number = is_rate or use.role in (*_MEASURES, *headings.ERRORS)
    name = use.heading or f"column {use.index + 1}"
    units = "%" if use.role == "errors_percent" else use.suffix
    # The position keeps columns with equal headings apart.
    return _FIXED.get(use.role) or TableColumn(name, str(use.index), is_number, units, is_rate)


def _check(block: Block, used: list[ColumnRole], rates: list[ColumnRole]) -> None:
    line = block.header.line
    if not rates:
        raise Unreadable(
            "No column is known to hold throughput. Say what the columns hold with "
            "--column HEADING=ROLE, where ROLE is one such as connections or throughput, or "
            "KEY=VALUE for the throughput of one host or setting. The headings are "
            f"{_quoted([heading for heading in block.header.cells if heading])}.",
            line,
        )
    if any(use.role == "total" for use in rates) and all(use.role != "duration_s" for use in used):
        raise Unreadable("A total needs a duration. Add --column HEADING=duration_s.", line)
    seen: dict[tuple[str, str], ColumnRole] = {}
    for use in used:
        is_named = use.role in ("setting", "tuning", "status", "data_size")
        is_named |= use.is_mapped and use in rates and not headings.REPEAT.fullmatch(use.case)
        case = "" if use.role in _FIXED else squash(use.heading) if is_named else use.case
        other = seen.setdefault((use.role, case), use)
        if other is not use:
            raise Unreadable(
                f"The columns “{other.heading}” and “{use.heading}” could each be {use.role}. "
                "Rename one, or choose with --column HEADING=ROLE.",
                line,
            )


def _remark(uses: list[ColumnRole], unit: str) -> str:
    sentences = []
    if assumed := [use.heading for use in uses if use.is_assumed]:
        sentences.append(
            f"The table does not say what {_quoted(assumed)} measure, so throughput in {unit} "
            "was assumed. If that is wrong, give --unit or --column HEADING=ROLE."
        )
    counted = [use.heading for use in uses if use.role == "errors" and set(use.values) - {"0"}]
    if counted and all(use.role != "duration_s" for use in uses):
        sentences.append(
            f"Without a duration, {_quoted(counted)} does not tell what share of a run failed, so "
            "no run is flagged. Add a duration, or give --column HEADING=errors_per_s or "
            "errors_percent."
        )
    if unread := [use.heading for use in uses if not use.role]:
        sentences.append(
            f"Columns not read: {_quoted(unread)}. To use one, give --column HEADING=ROLE."
        )
    return " ".join(sentences)


def _quoted(headings: list[str]) -> str:
    return listing([f"“{heading}”" for heading in headings], most=20)


class _Case:
    """One column of throughput, with the columns that go with it."""

    def __init__(
        self, table: TypedTable, used: list[ColumnRole], rate: ColumnRole, options: ImportOptions
    ) -> None:
        self._rate, self._column, self._options = rate, _column(rate), options
        self._own = {
            use.role: (_column(use), use.scale)
            for use in sorted(having(used, *_MEASURES), key=lambda use: bool(use.case))
            if squash(use.case) in ("", squash(rate.case))
        }
        self._columns = [(use.role, _column(use)) for use in used]
        self._needs_unit = not options.unit and any(
            stated.casefold() != _USUAL_UNIT for stated in table.values(UNIT)
        )

    def read(self, record: Record, is_wide: bool) -> Reading | None:
        flags = [
            flag
            for column in self._filled(record, "status")
            for flag in values.flags(column.name, record.text(column), self._options)
        ]
        value = values.rate(record, self._column, is_scaled=self._rate.times != 1)
        if value is None and is_wide:
            return None
        avg, p95, p99, duration = (self._measure(record, role) for role in _MEASURES)
        unit, scale = self._unit_of(record)
        connections = record.count(CONNECTIONS)
        if self._rate.role == "total":
            if duration is None:
                raise Unreadable("The duration is empty or 0. Fill it in or remove the row.")
            scale = 1 / duration
        if self._rate.per_connection:
            if connections is None:
                raise record.missing(CONNECTIONS)
            scale *= connections
        throughput = _scaled(value, scale * self._rate.times)
        host, engine, version, workload = _names(record)
        settings = [(each.name, record.text(each)) for each in self._filled(record, "setting")]
        for column in self._filled(record, "tuning"):
            settings += record.parse(column, _parse_tuning) or ()
        sizes = self._filled(record, "data_size")
        reading = Reading(
            record.source,
            throughput,
            unit=unit,
            connections=connections,
            host=host,
            engine=engine,
            engine_version=version,
            workload=workload,
            workload_details=tuple(f"{size.name.lower()} {record.text(size)}" for size in sizes),
            tuning=merge_tuning(tuple(settings), defaults=()),
            avg_ms=avg,
            p95_ms=p95,
            p99_ms=p99,
            duration_s=duration,
            block=repr((throughput, avg, p95, p99, duration)),
        )
        share = self._error_share(record, throughput or 0, duration)
        reading = judged(labelled(reading, self._rate.labels), flags, error_share=share)
        if value is None and not flags:
            raise record.missing(self._column)
        usable = reading.usable and values.EXCLUDED not in flags
        return reading._replace(flags=tuple(dict.fromkeys(reading.flags)), usable=usable)

    def _filled(self, record: Record, role: str) -> list[TableColumn]:
        return [column for its, column in self._columns if its == role and record.text(column)]

    def _measure(self, record: Record, role: str) -> float | None:
        if role not in self._own:
            return None
        column, scale = self._own[role]
        seconds = values.seconds(record.text(column)) if role == "duration_s" else None
        # Tools print 0 for a latency or a duration that they did not measure.
        return seconds or _scaled(record.number(column), scale) or None

    def _error_share(self, record: Record, throughput: float, duration_s: float | None) -> float:
        """Of all operations, where the throughput counts successes. A count needs a duration."""
        count, rate, percent = (
            max((record.number(column) or 0 for column in self._filled(record, role)), default=0)
            for role in headings.ERRORS
        )
        rate = max(rate, count / duration_s if duration_s else 0)
        return max(percent / 100, rate and rate / (rate + throughput))

    def _unit_of(self, record: Record) -> tuple[str, float]:
        rate = self._rate
        label = rate.labels.get("unit")
        stated = _unit_and_scale(label) if label else record.parse(UNIT, _unit_and_scale)
        if stated and rate.unit not in ("", stated[0]) and not label:
            raise Unreadable(
                f"The unit is {stated[0]}, but the column is {rate.unit}. Correct one."
            )
        if stated:
            return stated[0], stated[1] if rate.scale == 1 else rate.scale
        if rate.unit:
            return rate.unit, rate.scale
        if self._needs_unit:
            raise record.missing(UNIT)
        unit, scale = _unit_and_scale(self._options.unit or _USUAL_UNIT)
        return unit, scale if rate.scale == 1 else rate.scale


def _scaled(value: float | None, scale: float) -> float | None:
    """Without the last digits that a conversion leaves, so that 0.0041 s is 4.1 ms."""
    return value if value is None or scale == 1 else float(f"{value * scale:.12g}")
