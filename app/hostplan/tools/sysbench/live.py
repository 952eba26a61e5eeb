"""A step of sysbench as it runs. Its checkpoint after the warm-up resets all that it counts."""

import re

from hostplan.reading.logtext import DECIMAL
from hostplan.tools.step import REPORTS_EVERY_S, Histogram, StepResult, Tick
from hostplan.tools.sysbench import log
from hostplan.tools.sysbench.lua import FAILED, RELEASED
from hostplan.tools.tool import Output, Step

RATE_AND_P95 = """awk -F '[( ]+' '$2 == "transactions:" { rate = $4 } $2 == "95th" { p95 = $4 }
  END { print rate, p95 }'"""

# An import has no use for these. The summary's own average has too few digits for a fast server.
_P95 = re.compile(rf"lat \(ms,95%\): ({DECIMAL})")
_TOTAL_MS = re.compile(rf"sum: +({DECIMAL})")
_BUCKET = re.compile(rf"({DECIMAL}) \|[* ]* (\d+)")


class SysbenchOutput(Output):
    def __init__(self, step: Step) -> None:
        super().__init__(step)
        self._lines: list[str] = []
        self._rates: list[float] = []
        self._latencies, self._total_ms, self._first_error = Histogram(), 0.0, ""

    def read(self, line: str) -> Tick | None:
        kind, _, rest = line.partition(" ")
        if kind == "[" and (reports := log.reports(line, (0, len(line)))):
            return self._tick(reports[0], _P95.search(line))
        if kind == FAILED:
            self._first_error = self._first_error or rest
        elif kind == RELEASED:
            self.connecting_cpu_s = float(rest)
        elif kind == "FATAL:":
            self.complaints.append(rest)
        elif line.startswith("Latency histogram"):
            self._latencies = Histogram()
        elif bucket := _BUCKET.fullmatch(line):
            self._latencies.add(float(bucket[1]) / 1000, int(bucket[2]))
        elif total := _TOTAL_MS.fullmatch(line):
            self._total_ms = float(total[1])
        else:
            self._lines.append(line)
        return None

    def _tick(self, report: log.IntervalLine, p95: re.Match[str] | None) -> Tick:
        rate, failures = report.interval.rate, report.interval.failures
        if not (is_warm_up := self.reported(round(rate + failures))):
            self._rates.append(rate)
        return Tick(
            seconds=REPORTS_EVERY_S,
            transactions=round(rate),
            errors=round(failures),
            first_error=self._first_error,
            p95_ms=(float(p95[1]) or None) if p95 else None,
            is_warm_up=is_warm_up,
        )

    def result(self) -> StepResult | None:
        blocks = log.blocks("\n".join(self._lines))
        summary = blocks[-1].summary if blocks else {}
        if "transactions" not in summary:
            return None
        transactions, rate = int(summary["transactions"][1]), float(summary["transactions"][2])
        return StepResult(
            connections=self.step.connections,
            seconds=transactions / rate if rate else self.step.seconds,
            transactions=transactions,
            errors=int(summary["errors"][1]),
            first_error=self._first_error,
            average_ms=self._total_ms / transactions if transactions else None,
            p95_ms=self._latencies.percentile_ms(95),
            p99_ms=self._latencies.percentile_ms(99),
            rates=tuple(self._rates),
            latencies=self._latencies,
        )
