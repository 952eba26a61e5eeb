import io
import json
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from pytest import approx

from hostplan.errors import HostplanError
from hostplan.importing.load import is_history, read_history
from hostplan.reading.documents import Document
from hostplan.reading.results import Unreadable

START = datetime(2026, 7, 20, 11, 55, tzinfo=UTC)
MOMENTS = [START + timedelta(minutes=5 * n) for n in range(3)]
TIMES = [int(moment.timestamp()) for moment in MOMENTS]
ISO = [moment.isoformat() for moment in MOMENTS]
LOADS = [10, 29.6, 55]
IDLE = [90, 70.4, 45]
CORES = [1.6, 4.736, 8.8]


def document(content):
    text = content if isinstance(content, str) else json.dumps(content)
    return Document.from_bytes("cpu.txt", text.encode())


def read(content, **answers):
    return read_history(document(content), answers, lambda: 16)


def rows(header, row, loads=LOADS):
    return header + "".join(
        row.format(t=t, s=s, v=v, comma=str(v).replace(".", ",")) + "\n"
        for t, s, v in zip(MOMENTS, TIMES, loads, strict=True)
    )


def wide(**series):
    lines = [["Time", *series], *zip(ISO, *series.values(), strict=True)]
    return "\n".join(",".join(map(str, line)) for line in lines)


def prometheus(*results):
    result = [
        {"metric": labels, "values": list(zip(TIMES, map(str, values), strict=True))}
        for labels, values in results
    ]
    return {"status": "success", "data": {"resultType": "matrix", "result": result}}


SAR = "Linux 6.1.0 (idle-db) \t07/20/2026 \t_x86_64_\t(16 CPU)\n\n11:50:00 AM CPU %user %idle\n"
VMSTAT = " r b swpd free us sy id wa st UTC\n 1 0 0 9 1 1 98 0 0 2026-07-20 11:50:00\n"
PERFMON = r'"(PDH-CSV 4.0) (UTC)(0)","\\IDLE\Processor(_Total)\% Processor Time"' + "\n"
BEATS = "\n".join(
    json.dumps({"@timestamp": t, "metricset": {}, "system": {"cpu": {"total": {"pct": v}}}})
    for t, v in zip(ISO, CORES, strict=True)
)
CONSOLE = "Id,m1\nStatusCode,Complete\nMessages,\nFull label,db1 CPUUtilization\nLabel,db1\n"
POINTS = [
    {"Timestamp": t, "Average": v / 2, "Maximum": v, "Unit": "Percent"}
    for t, v in zip(ISO, LOADS, strict=True)
]
PAGES = [
    {"Id": "a", "Label": "CPUUtilization", "Timestamps": ISO[1:], "Values": LOADS[1:]},
    {"Id": "b", "Label": "CPUCreditBalance", "Timestamps": ISO, "Values": [1, 2, 3]},
    {"Id": "a", "Label": "CPUUtilization", "Timestamps": ISO[:1], "Values": LOADS[:1]},
]


@pytest.mark.parametrize(
    "content",
    [
        rows('"Time","db1"\n', "{t:%Y-%m-%d %H:%M:%S},{v}%"),
        rows("sep=;\nSeries;Time;Value\n", '"db1";"{t:%Y-%m-%dT%H:%M:%S}+00:00";{comma}'),
        rows("Time,Metric,Value\n", "{s}000,cpu,{v}\n{s}000,memory,9 GiB"),
        rows("time,host,cpu\n", "{t:%Y-%m-%d %H:%M},db1,{v}"),
        rows("time,cpu,connections,memory\n", "{t:%Y-%m-%d %H:%M},{v},12,900"),
        rows(CONSOLE, "{t:%Y/%m/%d %H:%M:%S},{v}"),
        rows("Time,idle\nUTC,%\n", "{s},{v}", [90, 70.4, 45]),
        rows("", "{s}\t{v}"),
        rows("My server\n\nDate;Time;CPU\n", "{t:%d.%m.%Y;%H:%M};{comma} %") + "Average;;31\n",
        rows("when,cpu\n", '"{t:%m/%d/%Y, %I:%M:%S %p}",{v}'),
        rows("when,cpu\n", "{t:%a %b %d %Y %H:%M:%S} GMT+0000 (UTC),{v}"),
        "t,v\n2026-07-20T14:05+02:00,55\n2026-07-20T11:55Z,10\n2026-07-20T06:30-05:30,29.6\n",
        rows("t,v\n", "{s},{v}\n{s},{v}\n{s},2\n{s}.5,null\n{s}.6,\n{s}.7,NaN"),
        wide(FreeableMemory=[9e9] * 3, CPUUtilization=LOADS),
        wide(user=[5, 20, 40], system=[4, 9, 10], iowait=[1, 0.6, 5], guest=[3, 3, 3]),
        wide(**{"Busy User": [1, 2, 3], "Busy System": [1, 2, 3], "Idle": [90, 70.4, 45]}),
        wide(**{"100 - avg(rate(node_cpu_seconds_total{mode='idle'}[5m])) * 100": LOADS}),
        {"Label": "CPUUtilization", "Datapoints": POINTS[::-1]},
        {"MetricDataResults": PAGES},
        prometheus(({}, LOADS)),
        prometheus(({"instance": "idle-users"}, LOADS)),
        rows(SAR, "{t:%I:%M:%S %p} all 3.00 {v}\n{t:%I:%M:%S %p} 0 3.00 1.00", IDLE),
        rows(VMSTAT, " 1 0 0 9 1 1 {v} 0 0 {t:%Y-%m-%d %H:%M:%S}", IDLE),
        rows("# hostname;interval;timestamp;CPU;%user;%idle\n", "a;300;{s};-1;3;{v}", IDLE),
        rows(PERFMON, '"{t:%m/%d/%Y %H:%M:%S}.000","{v}"'),
        rows(
            "@timestamp,system.cpu.idle.norm.pct\n", '"{t:%b %d, %Y @ %X}",{v}', [0.9, 0.704, 0.45]
        ),
        BEATS,
        wide(cpuIdlePercent=IDLE),
        wide(**{"user-idle-db CPUUtilization": LOADS}),
        wide(**{"Cores": [16] * 3, "CPU-Auslastung (%)": LOADS}),
        prometheus(({"mode": "idle"}, [90, 70.4, 45]), ({"mode": "user"}, [3, 4, 5])),
    ],
)
def test_every_export_gives_the_same_history(content):
    history = read(content)
    assert history.times.tolist() == TIMES
    assert history.percent.tolist() == approx(LOADS)
    assert is_history(document(content))


def test_a_workbook_is_read():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Time", "CPU %"])
    for moment, load in zip(MOMENTS, LOADS, strict=True):
        book.active.append([moment.replace(tzinfo=None), load])
    book.save(data)
    saved = Document.from_bytes("cpu.xlsx", data.getvalue())
    history = read_history(saved, {}, lambda: 16)
    assert is_history(saved)
    assert (history.times.tolist(), history.percent.tolist()) == (TIMES, LOADS)


def test_sar_passes_midnight():
    times = read(SAR + "11:55:00 PM all 1 80\n12:05:00 AM all 1 70\nAverage: all 1 75\n").times
    assert times[1] - times[0] == 600


def test_an_unnamed_series_is_cpu_only_if_it_cannot_be_cores():
    unnamed = document(wide(value=LOADS))
    assert "taken as CPU" in read_history(unnamed, {}, lambda: 16).notes[-1]
    for vcpus in (64, None):
        with pytest.raises(Unreadable) as asked:
            read_history(unnamed, {}, lambda vcpus=vcpus: vcpus)
        assert len(asked.value.question.choices) == 6


def test_the_statistic_is_named_and_can_be_changed():
    reply = {"Label": "CPUUtilization", "Datapoints": POINTS}
    assert "maximum is used" in read(reply).notes[0]
    assert read(reply, series="average").percent[0] == 5


FRACTIONS = [0.1, 0.296, 0.55]
DAYS = "t,v\n03/04/2026 10:00,10\n03/04/2026 10:05,29.6\n03/04/2026 10:10,55\n"


@pytest.mark.parametrize(
    ("content", "option", "answer"),
    [
        (wide(db1=[2, 3, 4], db2=LOADS), "series", "db2"),
        (wide(user=LOADS), "values", "busy-percent"),
        (wide(DatabaseConnections=LOADS), "values", "busy-percent"),
        (wide(Minimum=LOADS), "values", "busy-percent"),
        (wide(**{"CPU headroom %": IDLE}), "values", "idle-percent"),
        (wide(**{"CPU load (5 min)": LOADS}), "values", "busy-percent"),
        (wide(node_load1=LOADS), "values", "busy-percent"),
        (wide(**{"CPU usage": CORES}), "values", "busy-cores"),
        (wide(db1=CORES), "values", "busy-cores"),
        (rows("Replica lag\nTime,Value\n", "{s},{v}"), "values", "busy-percent"),
        (rows("time,cpu,value\n", "{s},1,{v}"), "values", "busy-percent"),
        (wide(cpu=FRACTIONS), "values", "busy-fraction"),
        (prometheus(({"mode": "idle"}, [0.9, 0.704, 0.45])), "values", "idle-fraction"),
        (DAYS, "dates", "day-first"),
    ],
)
def test_what_is_open_is_asked(content, option, answer):
    with pytest.raises(Unreadable) as asked:
        read(content)
    assert asked.value.question.key == option and answer in dict(asked.value.question.choices)
    assert read(content, **{option: answer}).percent.tolist() == approx(LOADS)


@pytest.mark.parametrize(
    "content", [wide(CPUUtilization=FRACTIONS), rows("t,v\n", "{s},{v}%", FRACTIONS)]
)
def test_a_stated_unit_settles_small_values(content):
    assert read(content).percent.tolist() == FRACTIONS


def test_days_that_follow_one_another_settle_the_date_order():
    times = read(DAYS + "04/04/2026 10:00,5\n").times
    assert datetime.fromtimestamp(times[0], UTC).month == 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (wide(cpu=[10, 340, 5]), "12:00 the value is 340%"),
        (wide(cpu=[30, -4, 5]), "-4%"),
        (wide(idle=["oops", 10, 5]), "cpu.txt:2: “oops”"),
        (wide(cpu=[10, "oops", 5]), "cpu.txt:3: “oops”"),
        (wide(cpu=[10, "29,6", 5]), "cpu.txt:3: .*more cells"),
        (wide(cpu=[10, '"29', 5]), "cpu.txt:3: .*quotation"),
        (wide(cpu=LOADS) + "\n2026-13-45 10:00,4", "cpu.txt:5: .*not a time"),
        (wide(cpu=[10, "", ""]), "fewer than two"),
        ("t,v\n" + "".join(f"{TIMES[0] + n // 2},{n % 7}\n" for n in range(400)), "names each"),
        ({"Datapoints": []}, "no values"),
        ({"Datapoints": [3]}, "not a reply"),
        ('{"Datapoints": [', "cut short"),
        ({"data": {"resultType": "vector", "result": []}}, "query_range"),
        ("", "No history"),
    ],
)
def test_a_fault_is_named(content, message):
    with pytest.raises(HostplanError, match=message):
        read(content)


def test_a_large_file_is_refused_by_its_size():
    with pytest.raises(HostplanError, match="limit for a load history is 50 MB"):
        read_history(Document("huge.csv", 10**9, document("").open), {}, lambda: 16)


@pytest.mark.parametrize(
    "text",
    [
        rows("date,host,connections,throughput\n", "{t:%Y-%m-%d %H:%M},a,8,{v}"),
        rows("date,host,hourly\n", "{t:%Y-%m-%d},a,{v}"),
        "Dear all",
    ],
)
def test_dated_runs_and_prices_are_not_histories(text):
    assert not is_history(document(text))
