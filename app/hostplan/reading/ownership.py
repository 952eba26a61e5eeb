"""Which of a log's lines and commands belong to which run."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from hostplan.reading.documents import Document

# As Docker Compose, kubectl and pdsh name the writer of a line.
_WRITER = re.compile(
    r"[a-z][\w.-]{0,80}+ ++\|(?![^\n]*\|\s*$)|\[pod/[\w./-]++\]|[a-z][a-z.-]*+\d[\w.-]*+:(?= |$)"
)
_MOST_WRITERS = 64
_LOOP = re.compile(r"\$[\w{(]|\bdo\b")


def streams(document: Document) -> list[Document]:
    """A log without Docker's wrapping, once for each program that wrote to it.

    Lines keep their numbers, because those of other writers are left blank.
    """
    if document.head.startswith('{"log":'):
        return [_holding(document, list(map(_docker_line, document.text.split("\n"))))]
    opening = [_WRITER.match(line) for line in document.head[:3000].split("\n") if line]
    if 5 * opening.count(None) >= len(opening):
        return [document]
    lines = document.text.split("\n")
    writers = [found[0] if (found := _WRITER.match(line)) else "" for line in lines]
    named = dict.fromkeys(filter(None, writers))
    if not 1 < len(named) <= _MOST_WRITERS:
        return [document]
    return [
        _holding(document, [line * (by == name) for line, by in zip(lines, writers, strict=True)])
        for name in (*named, "")
    ]


def _holding(document: Document, lines: list[str]) -> Document:
    return Document.from_bytes(document.name, "\n".join(lines).encode("utf-8-sig", "replace"))


def _docker_line(line: str) -> str:
    with suppress(ValueError, LookupError, TypeError):
        return str(json.loads(line)["log"]).strip("\r\n")
    return ""


def own_commands(
    runs: Sequence[tuple[Sequence[str], int | None]], option: re.Pattern[str]
) -> Iterator[str]:
    """Each run's command, or nothing where the log does not show it.

    A run is given as the commands shown since the one before, and the connections that its own
    output states. `option` finds the connections in a command.
    """

    def agrees(command: str, connections: int | None) -> bool:
        if found := option.search(command):
            return int(found[1]) == connections
        return connections == 1 or bool(_LOOP.search(command))

    starts = [index for index, (shown, _) in enumerate(runs) if shown or not index]
    for start, end in zip(starts, [*starts[1:], len(runs)], strict=False):
        commands, counts = runs[start][0], [connections for _, connections in runs[start:end]]
        if len(commands) == len(counts):
            yield from commands
            continue
        for place, connections in enumerate(counts):
            fitting = [command for command in commands if agrees(command, connections)]
            if len(counts) == 1 or (len(commands) == 1 and not place):
                yield (fitting or commands or [""])[-1]
            else:
                yield fitting[0] if len(set(fitting)) == 1 else ""
