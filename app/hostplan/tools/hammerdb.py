"""HammerDB's timed TPROC-C tests. Only new orders compare across engines, so TPM is not used."""

import re

from hostplan.reading.documents import Document
from hostplan.reading.logtext import RunText, shows
from hostplan.reading.quality import CUT_OFF, RATE_LIMITED, judged
from hostplan.reading.results import Parsed, Problem, Reading

_COUNT = r"\d{1,12}(?:[,.' ]\d{3}){0,3}"
_TPM = rf"-?{_COUNT}\s+(?:([a-z][a-z\d ]{{0,30}}?)\s+)?tpm"
_RESULT = re.compile(
    rf"system achieved\s+(?:{_TPM}\s+at\s+)?(-?{_COUNT})\s+nopm(?:\s+from\s+{_TPM})?"
)
_SIGNS = (
    _RESULT,
    re.compile(r"hammerdb (?:cli v\d|(?:transaction counter )?log @|time profile report @)"),
    re.compile(r"vuser \d+:(?:running|beginning|processing|rampup)"),
)
_RAMPUP = re.compile(r"beginning rampup time of \d+ minutes")
_LOG_HEADER = re.compile(r"hammerdb log @ [\w :+-]{1,40}")
_USERS = re.compile(
    r"(?<!\d)(\d{1,7}) (active (?:virtual users|sessions) configured"
    r"|virtual users (?:configured|created with monitor))"
)
_USERS_WORDS = re.compile(r" (?:virtual users|sessions) c(?:onfigured|reated with monitor)")
_WRAPPER_USERS = re.compile(r"\n *(?:vus|virtual users) *[:=] *(\d{1,7})(?= *\n)")
_MINUTES = re.compile(r"timing test period of (\d{1,6}) in minutes")
_VERSION = re.compile(r"dbversion: ?(\d{1,4}(?:\.\d{1,6}){0,4})")
_FAILED_USERS = (
    re.compile(r"error in virtual user (\d+)"),
    re.compile(r"vuser (\d+):finished failed"),
)
_LOGGED_OFF = re.compile(r"vuser \d+:finished success")
_SET_TO = r"(?: +from \w+ to| *=) *"
_SETTINGS = (
    ("warehouses", re.compile(r"warehouses *[:=] *(\d{1,7})\b")),
    ("warehouses", re.compile(rf"count_ware{_SET_TO}(\d{{1,7}})\b")),
    *(
        (name, re.compile(rf"{name}{_SET_TO}(true|false)"))
        for name in ("allwarehouse", "keyandthink", "no_stored_procs", "prepared")
    ),
)
_MODES = {
    "allwarehouse": "all warehouses",
    "no_stored_procs": "no stored procedures",
    "prepared": "prepared",
}
_UNFINISHED = "The test has no TEST RESULT line. Let it finish, and import its whole log."


def recognises(document: Document) -> bool:
    return shows(document, _SIGNS)


def parse(document: Document) -> Parsed:
    log = RunText.of(document)
    session = _Session()
    parsed = log.read_each(
        log.cut(result.end() for result in _RESULT.finditer(log.text)),
        session.read,
        "This HammerDB file has no TEST RESULT line, as in a schema build, time profile, "
        "transaction counter or TPROC-H log. Import the log of a timed TPROC-C test.",
    )
    parsed.problems += session.problems
    return parsed


class _Session:
    """Reads stretches that each end with a result. A setting holds until it is changed."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._settings: dict[str, str] = {}
        self._results: set[str] = set()

    def read(self, run: RunText) -> Reading | None:
        starts = [found.start() for found in _RAMPUP.finditer(run.text)]
        result = run.last(_RESULT)
        unfinished = list(run.cut(starts))[1 : -1 if result else None]
        self.problems += [Problem(run.file, each.first_line(), _UNFINISHED) for each in unfinished]
        if result is None:
            return None
        # Scripts and the jobs command print a result again.
        if result[0] in self._results and not starts:
            return None
        self._results.add(result[0])
        changes = [(found, name) for name, pattern in _SETTINGS if (found := run.last(pattern))]
        for found, name in sorted(changes, key=lambda change: change[0].start()):
            self._settings[name] = found[1]
        return self._reading(run, result, starts[-1] if starts else 0)

    def _reading(self, run: RunText, result: re.Match[str], start: int) -> Reading:
        run.last(_LOG_HEADER)
        users, asynchronous = _users(run)
        minutes, version = run.last(_MINUTES, start), run.last(_VERSION)
        failed = {user for each in _FAILED_USERS for user in each.findall(run.text, start)}
        warehouses = self._settings.get("warehouses")
        details = [
            *([f"warehouses {warehouses}"] if warehouses else []),
            *(label for name, label in _MODES.items() if self._settings.get(name) == "true"),
            *(["asynchronous clients"] if asynchronous else []),
        ]
        reading = run.reading("hammerdb tproc-c", "new-orders")._replace(
            throughput=max(int(re.sub(r"[,.' ]", "", result[2])), 0) / 60,
            connections=users,
            engine=result[1] or result[3] or "",
            engine_version=version[1] if version else "",
            workload_details=tuple(details),
            duration_s=60.0 * int(minutes[1]) if minutes else None,
        )
        # Before a test's own start, a failure may be of an earlier test or of the schema build.
        is_whole = bool(_RAMPUP.match(run.text, start))
        lost = len(failed) if is_whole else 0
        # Users that have used up their transactions log off while the clock still runs.
        timed_until = run.text.rfind("test complete, taking end")
        flags = {
            CUT_OFF: is_whole and bool(_LOGGED_OFF.search(run.text, start, max(timed_until, 0))),
            RATE_LIMITED: self._settings.get("keyandthink") == "true",
            "virtual users failed": lost > 0,
        }
        return judged(reading, flags, error_share=lost / (users or 1))


def _users(run: RunText) -> tuple[int | None, bool]:
    """The users that make load, and whether they are asynchronous clients."""
    words = list(_USERS_WORDS.finditer(run.text))
    if words and (found := _USERS.search(run.text, max(words[-1].start() - 16, 0))):
        # A count that does not say `active` includes the monitor.
        monitors = 0 if run.quote(found)[2].startswith("active") else 1
        return max(int(found[1]) - monitors, 0) or None, "sessions" in found[2]
    wrapper = run.last(_WRAPPER_USERS)
    return int(wrapper[1]) if wrapper else None, False
