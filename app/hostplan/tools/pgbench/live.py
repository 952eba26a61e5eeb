"""A step of pgbench as it runs. Its progress gives the ticks, and its log of transactions the rest.

That log has lines of `client number latency script seconds microseconds`, with a word for the
latency of a failed transaction. On another machine it is summed up there, after the load, as
sending every line would take that machine's CPU and fill the link.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hostplan.errors import HostplanError
from hostplan.tools.pgbench.log import GRAMMAR, PROGRESS
from hostplan.tools.step import Histogram, StepResult, Tick
from hostplan.tools.tool import Output, Step

_COMPLAINT = re.compile(r"error|fatal|abort", re.IGNORECASE)
_CONFLICT = "a deadlock or a serialization failure"

# The newest lines go before each report of progress, as a sample for the live p95.
WITH_SAMPLES = """while IFS= read -r line; do
  case $line in progress:*) tail -v -n 100 log.* 2>/dev/null | awk 'NF == 6 {print "recent", $0}';;
  esac
  printf '%s\\n' "$line"
done"""

_SUMMARY = """first=$(head -q -n 1 log.* 2>/dev/null |
  awk '{ end = $5 + $6 / 1e6; if (NR == 1 || end < first) first = end }
    END { printf "%.6f", first }')
cat log.* 2>/dev/null | awk -v first="$first" -v warm_up="$warm_up" -v seconds="$seconds" '
  { at = $5 + $6 / 1e6 - first - warm_up; if (at > last) last = at }
  at < 0 || at >= seconds { next }
  $3 !~ /^[0-9]/ { errors++; next }
  { bucket = int(log($3 + 1) * 400); count[bucket]++; sum[bucket] += $3; each[int(at)]++ }
  END {
    for (b in count) printf "bucket %.3f %.0f\\n", sum[b] / count[b], count[b]
    for (s in each) printf "second %d %.0f\\n", s, each[s]
    printf "measured %.6f %.0f\\n", last, errors
  }'"""

RATE_AND_P95 = """grep '^bucket ' | sort -n -k 2 | awk -v seconds="$seconds" '
  { ms[NR] = $2 / 1000; rank[NR] = all += $3 }
  END { for (i = 1; i < NR && rank[i] < 0.95 * all; i++); print all / seconds, ms[i] }'"""


def summary(step: Step) -> str:
    return f"warm_up={step.warm_up:f} seconds={step.seconds:f}\n{_SUMMARY}"


class PgbenchOutput(Output):
    def __init__(self, step: Step) -> None:
        super().__init__(step)
        self._log = _LocalLog(step.folder, step.warm_up, step.seconds) if step.folder else _Tally()
        self._reported_s = 0.0

    def idle(self) -> Tick:
        self._log.read()
        return super().idle()

    def read(self, line: str) -> Tick | None:
        if self._log.takes(line):
            return None
        if progress := PROGRESS.match(line):
            return self._tick(progress)
        if _COMPLAINT.search(line):
            self.complaints.append(line.removeprefix("pgbench: error: "))
            # It would go on without that client, and so measure fewer connections.
            self.is_aborted |= "abort" in line
        for known in GRAMMAR.scan(line):
            if known.kind == "connecting":
                threads = min(self.step.connections, self.step.cores or 1)
                self.login_s = float(known.found[1]) / 1000 * threads / self.step.connections
        return None

    def _tick(self, progress: re.Match[str]) -> Tick:
        seconds = float(progress["time"]) - self._reported_s
        self._reported_s += seconds
        done, errors = round(float(progress["rate"]) * seconds), int(progress["failed"] or 0)
        # At a low rate the log's buffer hides the last second. The mean then stands in for p95.
        mean_ms = float(progress["mean"]) if done else None
        return Tick(
            seconds=seconds,
            transactions=done,
            errors=errors,
            first_error=_CONFLICT if errors else "",
            p95_ms=self._log.take_recent().percentile_ms(95) or mean_ms,
            is_warm_up=self.reported(done + errors),
        )

    def result(self) -> StepResult | None:
        if self.complaints:
            return None
        log = self._log
        log.read()
        if not (seconds := min(self.step.seconds, log.measured_s)):
            raise HostplanError("pgbench spent its time on connecting. Use longer steps.")
        return StepResult(
            connections=self.step.connections,
            seconds=seconds,
            transactions=log.measured.count,
            errors=log.errors,
            first_error=_CONFLICT if log.errors else "",
            average_ms=log.measured.average_ms(),
            p95_ms=log.measured.percentile_ms(95),
            p99_ms=log.measured.percentile_ms(99),
            rates=tuple(log.each_second[second] for second in range(int(seconds))),
            latencies=log.measured,
        )


class _Tally:
    """What the log says of a step. Its time counts from the end of the first transaction."""

    def __init__(self) -> None:
        self.recent, self.measured = Histogram(), Histogram()
        self.each_second: Counter[int] = Counter()
        self.measured_s = 0.0
        self.errors = 0
        self._newest = self._shown = 0.0

    def read(self) -> None:
        """Catch up with a log on this computer."""

    def take_recent(self) -> Histogram:
        recent, self.recent, self._shown = self.recent, Histogram(), self._newest
        return recent

    def takes(self, line: str) -> bool:
        """Whether the line is one of the samples or of the summary."""
        match line.split():
            case ["recent", _, _, latency, _, seconds, microseconds]:
                end = int(seconds) + int(microseconds) / 1e6
                if latency.isdigit() and end > self._shown:
                    self.recent.add(int(latency) / 1e6, 1)
                    self._newest = max(self._newest, end)
            case ["bucket", microseconds, count]:
                self.measured.add(float(microseconds) / 1e6, int(count))
            case ["second", second, count]:
                self.each_second[int(second)] = int(count)
            case ["measured", seconds, errors]:
                self.measured_s, self.errors = float(seconds), int(errors)
            case _:
                return False
        return True


class _LocalLog(_Tally):
    """Every transaction, read as pgbench writes it: one file for each of its threads."""

    def __init__(self, folder: Path, warm_up: float, seconds: float) -> None:
        super().__init__()
        self._folder, self._warm_up, self._seconds = folder, warm_up, seconds
        self._offsets: Counter[Path] = Counter()
        self._first_end: float | None = None

    def read(self) -> None:
        recent, measured = [], []
        for latency, end in self._new_entries():
            self._first_end = self._first_end or end
            at = end - self._first_end - self._warm_up
            self.measured_s = max(self.measured_s, at)
            is_measured = 0 <= at < self._seconds
            if latency is None:
                self.errors += is_measured
                continue
            recent.append(latency)
            if is_measured:
                measured.append(latency)
                self.each_second[int(at)] += 1
        self.recent.merge(Histogram(recent))
        self.measured.merge(Histogram(measured))

    def _new_entries(self) -> Iterator[tuple[float | None, float]]:
        """Latency and end, in seconds."""
        for path in self._folder.glob("log.*"):
            with path.open("rb") as file:
                file.seek(self._offsets[path])
                *lines, unfinished = file.read().split(b"\n")
                self._offsets[path] = file.tell() - len(unfinished)
            for line in lines:
                _, _, latency, _, seconds, microseconds = line.split()
                end = int(seconds) + int(microseconds) / 1e6
                yield int(latency) / 1e6 if latency.isdigit() else None, end
