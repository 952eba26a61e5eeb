"""Labels from the names of folders and files."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hostplan.importing.tuning import merge_tuning, setting_name
from hostplan.reading.documents import shown
from hostplan.reading.results import Unreadable
from hostplan.reading.spellings import engine_and_version
from hostplan_models.records import Tuning

Place = tuple[str, ...]
"""The names in an absolute path, without the endings of archives and compressed files."""

TEXT_ENDING = r"\.(?:log|txt|out|res|csv|tsv|json|md|xlsx)"
_PACKED = re.compile(r"(?<=[^/])(\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz))+(?=/|$)", re.IGNORECASE)


def place_of(name: str) -> Place:
    path = os.path.abspath(name).replace(os.sep, "/")  # noqa: PTH100 (links must not be followed)
    return tuple(_PACKED.sub("", path).split("/"))


def starts(places: Sequence[Place], named: Sequence[Path]) -> Iterator[int]:
    """The depths at which a pattern may begin, the likeliest first.

    That is inside what the user named; else further in, past the folder that wraps an archive's
    files; else further out, where the name of a file or of a flat folder is itself the label.
    """
    roots = [place_of(shown(path)) for path in named]
    shared = _shared_depth([place[:-1] for place in places])
    inside = min(_shared_depth(roots), shared) if roots else shared
    yield from range(inside, shared + 1)
    if not set(roots).isdisjoint(places):
        yield from range(inside - 1, 0, -1)
    elif all(len(place) == inside + 1 for place in places) and inside > 1:
        yield inside - 1


def _shared_depth(places: Sequence[Place]) -> int:
    levels = list(zip(*set(places), strict=False))
    return next((i for i, names in enumerate(levels) if len(set(names)) > 1), len(levels))


# Path patterns, such as `{host}/{innodb_buffer_pool_size}/res.thr{connections}.txt`.

AUTO = "auto"
"""In place of a pattern: apply the suggested one."""

_PIECE = re.compile(r"(\{[^{}/]*\}|\*\*/|\*+)")
_WILDCARDS = {"**/": "(?:[^/]+/)*", "*": "[^/]*?"}
_ALIASES = {"version": "engine_version", "threads": "connections", "clients": "connections"}
_UNDOTTED = {
    "mysql": r"([58])(\d)",
    "percona-server": r"([58])(\d)",
    "mariadb": r"(5|1[0-2])(\d\d?)",
    "postgresql": r"([89])(\d)",
}
_MOST_PIECES = 16


class Labels(NamedTuple):
    """What is said of runs from outside their file. Empty means not said."""

    host: str = ""
    engine: str = ""
    engine_version: str = ""
    workload: str = ""
    connections: int | None = None
    tuning: Tuning = ()


class Pattern:
    """A pattern without a slash matches the names of files in any folder."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        path = self.text.replace("\\", "/").removeprefix("./")
        path = path + "**" if path.endswith("/") else path if "/" in path else f"**/{path}"
        self._names: list[str] = []
        self._literal_start = path.partition("/")[0]
        pieces = _PIECE.split(_without_packing(path.lstrip("/")))
        if len(pieces) > 2 * _MOST_PIECES + 1:
            raise Unreadable(f"A pattern can have {_MOST_PIECES} names and stars. Shorten it.")
        body = "".join(map(self._expression, pieces))
        self._regex = re.compile(f"{body}(?:{TEXT_ENDING})?", re.IGNORECASE)

    def labels(self, places: Sequence[Place], named: Sequence[Path]) -> list[Labels | None]:
        """Each place's labels, or None where it does not match. All start at one depth."""
        depths = list(starts(places, named))
        if depths[0] and places[0][depths[0] - 1] == self._literal_start:
            depths.append(depths[0] - 1)
        best: list[re.Match[str] | None] = [None] * len(places)
        for depth in depths:
            matches = [self._regex.fullmatch("/".join(place[depth:])) for place in places]
            if matches.count(None) < best.count(None):
                best = matches
            if None not in best:
                break
        return [match and self._labels(match) for match in best]

    def _expression(self, piece: str) -> str:
        if not _PIECE.fullmatch(piece):
            if re.search("[{}]", piece):
                raise Unreadable(f"The braces in “{self.text}” do not pair up. Write {{name}}.")
            return re.escape(piece)
        if not piece.startswith("{"):
            return _WILDCARDS.get(piece, ".*?")
        name = setting_name(piece[1:-1])
        name = _ALIASES.get(name, name)
        if not re.fullmatch(r"[\w.]+", name):
            raise Unreadable(f"“{piece}” is not a label. Write a name such as {{host}}.")
        if name in self._names:
            raise Unreadable(f"The pattern has {piece} twice. Write * for one of them.")
        self._names.append(name)
        if name == "connections":
            return r"(?<!\d)0*([1-9]\d{0,8})(?!\d)"
        return f"(?:{re.escape(name)}=)?([^/]+?)"

    def _labels(self, match: re.Match[str]) -> Labels:
        found = dict(zip(self._names, map(str.strip, match.groups()), strict=True))
        engine, version = engine_and_version(found.pop("engine", ""), "")
        if undotted := re.fullmatch(_UNDOTTED.get(engine, "$."), version):
            version = ".".join(undotted.groups())
        return Labels(
            found.pop("host", ""),
            *engine_and_version(engine, found.pop("engine_version", version)),
            found.pop("workload", ""),
            int(found.pop("connections", 0)) or None,
            merge_tuning(tuple(item for item in found.items() if item[1]), ()),
        )


def _without_packing(pattern: str) -> str:
    return "/".join(place_of(f"/{part}")[-1] for part in pattern.split("/") if part)
