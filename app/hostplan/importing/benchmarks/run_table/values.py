"""The cells of a table of runs: figures as people write them, durations and statuses."""

import re

from hostplan.importing.cells import is_quantity, split_number, without_footnote
from hostplan.importing.tables.grid import TableColumn
from hostplan.importing.tables.table import Record
from hostplan.reading import quality
from hostplan.reading.results import ImportOptions, Question, Unreadable
from hostplan.reading.spellings import squash

SUMMARY = re.compile(
    r"(?<![^\s(])(?:(?:sub|grand )?totals?|sum|avg|average|mean|median|geomean|std\.? ?dev|std|sd"
    r"|(?:standard )?deviation|variance|min(?:imum)?|max(?:imum)?|overall|summe|gesamt|mittelwert"
    r"|durchschnitt|moyenne|promedio|平均值?|合计|[σΣø])(?![^\s.:)])[.:]?",
    re.IGNORECASE,
)
_SUFFIXES = {"k": 1e3, "K": 1e3, "万": 1e4, "M": 1e6}
_SPREAD_OR_GAIN = re.compile(r"^[~≈]|(?:±|\+/-) ?[\d.,]+ ?[kKM%]?$|\([-+±]?[\d.,]+ ?[%x×]\)$")
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_SPAN = re.compile(r"(?:(\d{1,4}) ?h ?)?(?:(\d{1,6}) ?m(?:in)? ?)?(?:(\d{1,9}) ?s)?")


def _figure(text: str) -> tuple[str, float]:
    text = without_footnote(_SPREAD_OR_GAIN.sub("", text)).strip()
    return (text[:-1].strip(), _SUFFIXES[text[-1]]) if text[-1:] in _SUFFIXES else (text, 1)


def size(text: str) -> float:
    """Roughly how large a figure is, in any locale. It is 0 for what is no figure."""
    figure, times = _figure(text)
    if re.fullmatch(r"\d{1,15}(?:\.\d+)?", figure):
        return float(figure) * times
    whole = re.sub(r"[.,](?:\d\d?|\d{4,})$|\D", "", split_number(figure)[1])[:15]
    return float(whole or 0) * times if is_quantity(figure) else 0


def rate(record: Record, column: TableColumn, *, is_scaled: bool) -> float | None:
    """A rate may have a suffix such as `k`, and a spread or a gain after it."""

    def read(text: str) -> float:
        figure, times = _figure(text)
        if times != 1 and is_scaled:
            raise Unreadable(f"“{text}” has a scale, and so has its heading. Remove one.")
        return float(f"{record.number_in(column, figure) * times:.15g}")

    return record.parse(column, read)


def seconds(text: str) -> float | None:
    """Of a duration such as `00:10:00` or `1h30m`."""
    found = _CLOCK.fullmatch(text) or _SPAN.fullmatch(text)
    return found and sum(float(found[at] or 0) * 60 ** (3 - at) for at in (1, 2, 3))


EXCLUDED = "excluded"
_FLAGS = re.compile(
    "aborted|failed|cut off|rate-limited|errors|short|unsteady|intervals only|forced shutdown|"
    "part of a run|incomplete log|latency capped|slow to connect|client-bound|shared cores|excluded"
)
_STATUS = re.compile(
    r"(?:run|test|exit|return)?(?:status|state|outcome|flags?)|(?:exit|return)code"
)
_GOOD = re.compile(
    r"ok(?:ay)?|success(?:ful)?|succeeded|pass(?:ed)?|done|completed?|finished"
    r"|good|valid|usable|成功|[✓✔✅]"
)
_BAD = re.compile(
    r"(?:fail(?:ed|ure)?|error|crash(?:ed)?|abort(?:ed)?|time(?:d )?out|oom|killed"
    r"|invalid|cancell?ed|fehler|失败)\b.*|[✗✘❌]"
)
_SWITCH = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"))


def is_status(heading: str, cells: list[str], is_text: bool) -> bool:
    name, words = squash(heading), {cell.casefold() for cell in cells}
    if _GOOD.fullmatch(name) or _BAD.fullmatch(name):
        return bool(words) and words <= _SWITCH.keys() | set(filter(_BAD.fullmatch, words))
    is_told = any(_BAD.fullmatch(word) or word == "ok" for word in words)
    return bool(_STATUS.fullmatch(name)) or (is_text and (is_told or name == "result"))


def flags(heading: str, cell: str, options: ImportOptions) -> list[str]:
    """A status as a run's flags. Hostplan's own flags are kept as they are."""
    name, text = squash(heading), cell.casefold().rstrip(".!")
    own = re.split(", ?", text.removeprefix("not used:").strip())
    if all(map(_FLAGS.fullmatch, own)):
        return own
    if text in _SWITCH and (_GOOD.fullmatch(name) or _BAD.fullmatch(name)):
        text = "ok" if bool(_SWITCH[text]) == bool(_GOOD.fullmatch(name)) else "failed"
    elif text.isdigit() and name.startswith(("exit", "return")):
        text = "failed" if text.strip("0") else "ok"
    question = Question(squash(cell) or cell, (("ok", "It succeeded"), ("failed", "It failed")))
    text = options.answer(question) or text
    if not _GOOD.fullmatch(text) and not _BAD.fullmatch(text):
        raise Unreadable(f"Did a run succeed whose “{heading}” is “{cell}”?", question=question)
    return [quality.FAILED] if _BAD.fullmatch(text) else []
