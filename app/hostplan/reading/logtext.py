"""Finds a tool's own lines in a log, and cuts the log into runs."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

from hostplan.reading.documents import MEGABYTE, Document
from hostplan.reading.ownership import own_commands
from hostplan.reading.results import Parsed, Problem, Reading, Unreadable
from hostplan_models.records import Source

LOG_LIMIT_BYTES = 100 * MEGABYTE
DECIMAL = r"\d{1,20}+[.,]\d++"
COUNT = r"\d{1,20}+"

_ESCAPES = re.compile(r"\x1b(?:\[[0-9;?]*+[A-Za-z]|\][^\x07\x1b\n]*+\x07|\(B)")
_ODD_CHARACTERS = {"\xa0": " ", "\u202f": " ", "\u2007": " ", "\u200b": "", "\ufeff": ""}
_OPENING = 3000
_LONGEST_LINE = 2000
_SECRETS = ("password", "passwd", "pwd", "://")
_SECRET = re.compile(r"(?:password|passwd|pwd)\W{0,3}[=: ]|://[^\s/:@]*+:[^\s@]{1,200}+@", re.I)
_LINES_KEPT = 100
"""At each end of an excerpt."""
_REPEATS_KEPT = 3
"""At each end of a stretch of like lines."""
_SAMPLE = 48
# Steps of the golden ratio spread evenly, and fall in with no periodic stall.
_SAMPLE_PLACES = sorted(step * 0.6180339887 % 1 for step in range(_SAMPLE))


def plain(text: str) -> str:
    """Without colour codes, non-breaking spaces and invisible marks. Lines keep their numbers."""
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    if not text.isascii():
        for odd, usual in _ODD_CHARACTERS.items():
            text = text.replace(odd, usual)
    return text


def number(text: str) -> float:
    """For tools that follow the locale's decimal mark, and never group thousands."""
    return float(text.replace(",", "."))


def mentions(document: Document, phrases: Sequence[str]) -> bool:
    """Whether a phrase occurs anywhere. Near the start, spacing and letter case do not matter."""
    head = document.head
    opening = " ".join(plain(head[:_OPENING]).lower().split())
    if any(phrase.lower() in opening for phrase in phrases):
        return True
    # A table or JSON document can be very large, and is no wrapper around a log.
    whole = len(head) < document.size <= LOG_LIMIT_BYTES and not _is_data(head)
    text = plain(document.text if whole else head)
    return any(phrase in text for phrase in phrases)


def _is_data(head: str) -> bool:
    rows = head[-_OPENING:].split("\n")[1:-1]
    in_columns = any(all(mark in row for row in rows) for mark in ';\t"') or all(
        row.count(",") > 2 for row in rows
    )
    return in_columns or head.startswith("{") or "\0" in head


class LogLine(NamedTuple):
    """A line that a `Grammar` knows, or a stretch of like lines, and its place in the text."""

    kind: str
    found: re.Match[str]
    """In the first line, with single spaces between its words."""
    start: int
    end: int


@dataclass
class Block(ABC):
    """The lines of one run, by kind, and the place from the first of them to the last."""

    start: int
    end: int
    command: str = ""
    facts: dict[str, re.Match[str]] = field(default_factory=dict)
    intervals: tuple[int, int] | None = None
    """From the first interval line to the last."""
    summary: dict[str, re.Match[str]] = field(default_factory=dict)

    @abstractmethod
    def ends_before(self, kind: str) -> bool: ...

    @abstractmethod
    def add(self, kind: str, line: LogLine) -> None: ...


AnyBlock = TypeVar("AnyBlock", bound=Block)


class Grammar:
    """Names a log's lines.

    `lines` are lower-case patterns for text with single spaces. They match from the start of any
    word, so a timestamp or another prefix does no harm. `repeats` has, for the kinds that come in
    thousands, how such a line starts as printed; these stretches are passed over in one step.
    A second spelling of a kind is `kind__other`: a pattern that starts with a letter is quicker.
    """

    def __init__(self, lines: Mapping[str, str], repeats: Mapping[str, str]) -> None:
        self._lines, self._marks = lines, repeats

    @cached_property
    def _patterns(self) -> dict[str, re.Pattern[str]]:
        return {kind: re.compile(pattern, re.I) for kind, pattern in self._lines.items()}

    @cached_property
    def _any(self) -> re.Pattern[str]:
        choices = "|".join(f"{pattern}(?P<{kind}>)" for kind, pattern in self._lines.items())
        return re.compile(f"(?<![a-z0-9_])(?:{choices})")

    @cached_property
    def _repeats(self) -> dict[str, re.Pattern[str]]:
        return {
            kind: re.compile(rf"(?:(?:{mark}|.{{1,200}}?(?:{mark})).*+\n++)*+")
            for kind, mark in self._marks.items()
        }

    def blocks(self, text: str, new: type[AnyBlock], option: re.Pattern[str]) -> list[AnyBlock]:
        """One for each run. `option` finds the connections in a line of the kind `command`."""
        blocks: list[AnyBlock] = []
        shown: list[list[str]] = [[]]
        for line in self.scan(text):
            kind = line.kind.partition("__")[0]
            if kind == "command":
                shown[-1].append(line.found.string[line.found.start() :])
                continue
            if not blocks or blocks[-1].ends_before(kind):
                blocks.append(new(line.start, line.end))
                shown.append([])
            blocks[-1].end = line.end
            blocks[-1].add(kind, line)
        stated = (block.facts.get("threads") or block.summary.get("clients") for block in blocks)
        runs = list(zip(shown, (int(line[1]) if line else None for line in stated), strict=False))
        for block, command in zip(blocks, own_commands(runs, option), strict=True):
            block.command = command
        return blocks

    def scan(self, text: str) -> Iterator[LogLine]:
        """The known lines of a `plain` text. A line that ends in a backslash goes on."""
        start, continued = 0, ""
        while start < len(text):
            end = text.find("\n", start) + 1 or len(text)
            if end - start > 1:
                words = continued + " ".join(text[start:end][:_LONGEST_LINE].split())
                continued = words[-_LONGEST_LINE:-1] if words.endswith("\\") else ""
                words = words.rstrip('",')
                if not continued and (named := self._any.search(words.lower())):
                    kind = named.lastgroup or ""
                    if kind in self._repeats and (more := self._repeats[kind].match(text, end)):
                        end = more.end()
                    if found := self._patterns[kind].match(words, named.start()):
                        yield LogLine(kind, found, start, end)
            start = end


class LineNumbers:
    """The line numbers of places in a text, asked for in rising order."""

    def __init__(self, text: str) -> None:
        self._text, self._place, self._line = text, 0, 1

    def at(self, place: int) -> int:
        self._line += self._text.count("\n", self._place, place)
        self._place = place
        return self._line


def sample(pattern: re.Pattern[str], text: str, start: int, end: int) -> list[re.Match[str]]:
    """Matches from all over a stretch, in order and from the first: all if few, else a sample."""
    taken: list[re.Match[str]] = []
    length, place = end - start, start
    for share in _SAMPLE_PLACES:
        wanted = start + int(share * length)
        found = pattern.search(text, wanted if wanted > place else place, end)
        if found is None:
            break
        taken.append(found)
        place = found.end()
    return taken


def excerpt(text: str, start: int, end: int, repeats: tuple[int, int] | None = None) -> str:
    """The source lines of a run, without passwords, and with the stretch `repeats` shortened."""
    if repeats is None:
        shown = text[start:end]
    else:
        first = text[repeats[0] : min(repeats[1], repeats[0] + _OPENING)].split("\n")
        last = text[max(repeats[0], repeats[1] - _OPENING) : repeats[1]].split("\n")
        first, last = list(filter(None, first)), list(filter(None, last))
        if len(first) > 2 * _REPEATS_KEPT + 1 or repeats[1] - repeats[0] > _OPENING:
            first = [*first[:_REPEATS_KEPT], "…", *last[-_REPEATS_KEPT:]]
        shown = "\n".join([text[start : repeats[0]], *first, text[repeats[1] : end]])
    lines = [line[:_LONGEST_LINE].rstrip() for line in shown.split("\n") if line]
    if len(lines) > 2 * _LINES_KEPT + 1:
        lines[_LINES_KEPT:-_LINES_KEPT] = ["…"]
    lowered = shown.lower()
    if any(word in lowered for word in _SECRETS):
        lines = [line for line in lines if not _SECRET.search(line)]
    return "\n".join(filter(None, lines))


def quoted(line: str) -> str:
    """A tool's own complaint, short and safe enough to show in a message."""
    secret = _SECRET.search(line[:_LONGEST_LINE])
    return f"“{line[: secret.start()][:200] + '…' if secret else line[:200]}”"


# Searches a log by pattern, a run at a time, and remembers what to quote as the run's source.
#
# Patterns see the log in lower case. Each should start with a literal, which `re` finds quickly.

NUMBER = r"\d{1,20}(?:[.,]\d{1,30})?(?:e[+-]?\d{1,2})?"
ARGUMENTS = r"(?:\\\n|[^\n]){0,4000}"
"""The rest of a shell command, over continued lines."""

_MOST_QUOTES = 120


def shows(document: Document, signs: Sequence[re.Pattern[str]]) -> bool:
    """Whether a sign is near either end: a driver's chatter may push the results far down."""
    return any(sign.search(text) for text in _ends(document) for sign in signs)


def _ends(document: Document) -> Iterator[str]:
    yield _folded(plain(document.head))
    if len(document.head) < document.size <= LOG_LIMIT_BYTES:
        yield _folded(plain(document.tail))


def _folded(text: str) -> str:
    """In lower case, each character staying at its position."""
    return text.encode("latin-1", "replace").lower().decode("latin-1")


class RunText:
    """Part of a log. Only what a pattern matched is quoted, so passwords stay out."""

    def __init__(self, file: str, printed: str, text: str, line: int) -> None:
        self.file = file
        self.text = text
        self.printed = printed
        self.command = ""
        """As printed. It may stand in an earlier part of the log."""
        self._line = line
        self._quotes: set[tuple[int, int]] = set()

    @classmethod
    def of(cls, document: Document) -> "RunText":
        printed = plain(document.text)
        return cls(document.name, printed, _folded(printed), 1)

    def cut(self, positions: Iterable[int]) -> Iterator["RunText"]:
        line = self._line
        for start, end in pairwise([0, *positions, len(self.text)]):
            text = self.text[start:end]
            yield RunText(self.file, self.printed[start:end], text, line)
            line += text.count("\n")

    def runs(
        self, stages: Sequence[re.Pattern[str]], repeating: re.Pattern[str] | None = None
    ) -> Iterator["RunText"]:
        """A run prints some of the stages, in order. One out of order starts the next run."""
        marks = sorted(
            (found.start(), stage)
            for stage, pattern in enumerate(stages)
            for found in pattern.finditer(self.text)
        )
        return self.cut(
            at
            for (_, before), (at, stage) in pairwise(marks)
            if stage < before or (stage == before and stages[stage] is not repeating)
        )

    def in_command(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        """Letter case counts only for a pattern that has a capital."""
        command = self.command if re.search("-[A-Z]", pattern.pattern) else _folded(self.command)
        found = list(pattern.finditer(command))
        if (at := self.printed.find(self.command)) >= 0:
            self._quotes |= {(at + each.start(), at + each.end()) for each in found}
        return found

    def quote(self, found: re.Match[str]) -> re.Match[str]:
        self._quotes.add(found.span())
        return found

    def every(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        return [self.quote(found) for found in pattern.finditer(self.text)]

    def last(self, pattern: re.Pattern[str], start: int = 0) -> re.Match[str] | None:
        found = list(pattern.finditer(self.text, start))
        return self.quote(found[-1]) if found else None

    def reading(self, tool: str, unit: str) -> Reading:
        """A reading with no measurement yet, whose source is all that was quoted so far."""
        quotes = sorted(self._quotes)[-_MOST_QUOTES:]
        pieces = []
        for (_, before), (start, end) in pairwise([(0, 0), *quotes]):
            pieces.append("\n" if self.text.find("\n", before, start) >= 0 else " ")
            pieces.append(self.printed[max(start, before) : end])
        excerpt = "".join(pieces).strip()
        return Reading(
            Source(self.file, self.first_line(), excerpt),
            throughput=None,
            unit=unit,
            guessed_workload=tool,
            tool=tool.partition(" ")[0],
            block=" ".join(re.findall(r"\w+", excerpt.lower())),
        )

    def first_line(self) -> int:
        start, _ = min(self._quotes, default=(0, 0))
        return self._line + self.text.count("\n", 0, start)

    def read_each(
        self,
        parts: Iterable["RunText"],
        read: Callable[["RunText"], Reading | None],
        if_none: str,
        commands: tuple[Sequence[re.Pattern[str]], re.Pattern[str]] | None = None,
    ) -> Parsed:
        """A run that cannot be read becomes a problem, and does not stop the others.

        `commands` has the patterns of a command, best first, and of the connections in one.
        """
        runs, parsed = list(parts), Parsed()
        if commands:
            _give_commands(runs, read, *commands)
        for run in runs:
            try:
                parsed.readings += filter(None, [read(run)])
            except Unreadable as error:
                parsed.problems.append(Problem(self.file, run.first_line(), str(error)))
        if not parsed.readings and not parsed.problems:
            raise Unreadable(if_none)
        return parsed


def _give_commands(
    parts: Sequence[RunText],
    read: Callable[[RunText], Reading | None],
    patterns: Sequence[re.Pattern[str]],
    option: re.Pattern[str],
) -> None:
    """A first reading, without commands, tells which parts are runs and what they state."""
    shown: list[str] = []
    runs: dict[RunText, tuple[list[str], int | None]] = {}
    for part in parts:
        if found := next(filter(None, (each.search(part.text) for each in patterns)), None):
            shown.append(part.printed[found.start() : found.end()])
        try:
            if reading := read(part):
                runs[part], shown = (shown, reading.connections), []
        except Unreadable:
            runs[part], shown = (shown, None), []
    for run, command in zip(runs, own_commands(list(runs.values()), option), strict=True):
        run.command = command
