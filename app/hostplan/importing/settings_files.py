"""Reads a server's configuration files and variables, and finds the runs that they apply to."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from hostplan.importing.paths import Place
from hostplan.importing.tables.textual import csv_row
from hostplan.importing.tuning import (
    DEFAULTS,
    MYSQL,
    family_of,
    merge_tuning,
    server_settings,
    setting_name,
    with_unit,
)
from hostplan.phrases import listing
from hostplan.reading.documents import MEGABYTE, Document
from hostplan.reading.results import Parsed, Problem, ServerSettings, Unreadable

# The lines of a `my.cnf`, as MySQL and MariaDB read them. A `postgresql.conf` fits too.

_INCLUDE = re.compile(r"!\s*include(dir)?\s+(.+)")
# A # starts a comment only outside quotes.
_OPTION = re.compile(
    r"(?P<name>[A-Za-z][\w.-]*)(?:\s*(?P<equals>=)|\s|(?=#)|$)"
    r"""(?P<value>(?:"(?:\\.?|[^"\\])*"?|'(?:\\.?|[^'\\])*'?|[^#"'])*)"""
)
_QUOTED = re.compile(r"""(["'])(.*)\1""")
_ESCAPE = re.compile(r"""\\([btnrs\\"'])""")
_ESCAPED = {"b": "\b", "t": "\t", "n": "\n", "r": "\r", "s": " "}
_SWITCH = re.compile(r"(?:(skip|disable)_|enable_)?(.+)")


class Option(NamedTuple):
    group: str | None
    """In lower case. None above the first group."""
    name: str
    value: str
    """`on` or `off` for a switch."""
    is_switch: bool
    """Written with no value, as `ssl` or `skip-ssl`."""


class Include(NamedTuple):
    path: str
    is_folder: bool


def entries(text: str) -> Iterator[Option | Include]:
    """In the file's order. No included file is opened."""
    group = None
    for line in map(str.strip, text.split("\n")):
        if line.startswith("["):
            group = line[1:].partition("]")[0].strip().lower()
        elif include := _INCLUDE.fullmatch(line):
            yield Include(include[2], bool(include[1]))
        elif option := _OPTION.match(line):
            name = setting_name(option["name"]).removeprefix("loose_")
            value = option["value"].strip()
            if not (value or option["equals"]) and (switch := _SWITCH.fullmatch(name)):
                yield Option(group, switch[2], "off" if switch[1] else "on", True)
            else:
                yield Option(group, name, _unquoted(value), False)


def _unquoted(value: str) -> str:
    inner = quoted[2] if (quoted := _QUOTED.fullmatch(value)) else value
    return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), inner)


# `my.cnf`, `postgresql.conf`, and what clients print for `SHOW VARIABLES` or `pg_settings`.
#
# No message quotes the file, since any line may hold a password.

KIND = "file of settings"
LIMIT_BYTES = 5 * MEGABYTE

_KNOWN = {name for table in DEFAULTS.values() for name in table} | {"listen_addresses"}
_SERVER_GROUP = re.compile(r"(mysqld|mariadbd?|server|galera)(-\d[\d.]*)?")
_GROUP = re.compile(r"\[\s*([\w.-]+)\s*\]\s*(#.*)?")
_BARE_OPTION = re.compile(r"[A-Za-z][\w.-]*(\s+('[^']*'|[^\s#]+))?\s*(#.*)?")
_INCLUDE_LINE = re.compile(r"!?include(_?dir|_if_exists)?\b")
_RULE = re.compile(r"[-+=|:\s─┼┌┐└┘├┤┬┴]*")
_NAMES = ("variable_name", "name")
_VALUES = ("value", "variable_value", "setting", "current_setting")
_VERTICAL = re.compile(
    r"^ *(?:variable_name:|name +\|) (\S+) *\n *(?:(?:variable_)?value:|setting +\|) ?(.*)"
    r"(?:\nunit +\| ?(.*))?",
    re.MULTILINE | re.IGNORECASE,
)
_ONE_SHOWN = re.compile(r"^ *(\w+) *\n-+\n *(.*)\n\(1 \w+\)", re.MULTILINE)
_MOST_LINES_ABOVE_HEADER = 30


def recognises(document: Document) -> bool:
    text = document.head
    words = set(re.findall(r"\w+", text.lower().replace("-", "_")))
    if _KNOWN.isdisjoint(words) and words.isdisjoint(("mysqld", "mariadb", "mariadbd")):
        return False
    return not _KNOWN.isdisjoint(_reported(text)) or _is_configuration(text)


def parse(document: Document) -> Parsed:
    text = document.text
    if not _KNOWN.isdisjoint(reported := _reported(text)):
        return Parsed(settings=server_settings(reported))
    if not _is_configuration(text):
        raise Unreadable(
            "No server settings were recognised. Give a my.cnf, a postgresql.conf, or the output "
            "of SHOW VARIABLES or of a query on pg_settings."
        )
    settings = server_settings(_configured(text), is_live=False)
    if any(_GROUP.fullmatch(line) for _, line in _lines(text)):
        settings = settings._replace(family=MYSQL, engine="")
    message = (
        "The files that this includes are not followed. If they hold tuning, give them with "
        "--config, or use the output of SHOW VARIABLES or SHOW ALL."
    )
    includes = [number for number, line in _lines(text) if _INCLUDE_LINE.match(line)]
    problems = [Problem(document.name, number, message) for number in includes[:1]]
    return Parsed(settings=settings, problems=problems)


def _lines(text: str) -> list[tuple[int, str]]:
    numbered = enumerate(map(str.strip, text.split("\n")), 1)
    return [(number, line) for number, line in numbered if line and line[0] not in "#;"]


def _is_configuration(text: str) -> bool:
    lines = [line for _, line in _lines(text)]
    groups = (group[1].lower() for line in lines if (group := _GROUP.fullmatch(line)))
    if any(map(_SERVER_GROUP.fullmatch, groups)):
        return True
    options = sum(bool(re.match(r"[\w.-]+\s*=", x) or _BARE_OPTION.fullmatch(x)) for x in lines)
    return options >= 0.8 * len(lines) and not _KNOWN.isdisjoint(_configured(text))


def _configured(text: str) -> dict[str, str]:
    """As in the servers, the last mention of a setting counts."""
    return {
        entry.name: entry.value
        for entry in entries(text)
        if isinstance(entry, Option)
        and (entry.group is None or _SERVER_GROUP.fullmatch(entry.group))
    }


def _reported(text: str) -> dict[str, str]:
    """What a client printed: as a table, as one record after another, or one `SHOW` at a time."""
    records = {
        name: with_unit(v.strip(), unit.strip()) for name, v, unit in _VERTICAL.findall(text)
    }
    found = records or _tabulated(text) or dict(_ONE_SHOWN.findall(text))
    return {name.lower(): value for name, value in found.items()}


def _tabulated(text: str) -> dict[str, str]:
    lines = [line for line in text.replace("│", "|").split("\n") if not _RULE.fullmatch(line)]
    for separator in "|\t,; ":
        for index, line in enumerate(lines[:_MOST_LINES_ABOVE_HEADER]):
            header = [setting_name(cell) for cell in _cells(line, separator)]
            name, value = _column(header, _NAMES), _column(header, _VALUES)
            if name is not None and value is not None:
                unit = _column(header, ("unit",))
                rows = (_cells(row, separator) for row in lines[index + 1 :])
                return {
                    row[name]: with_unit(row[value], row[unit] if unit and unit < len(row) else "")
                    for row in rows
                    if len(row) > max(name, value)
                }
    for separator in "\t|":
        pairs = [cells for line in lines if len(cells := _cells(line, separator)) == 2]
        named = {name: value for name, value in pairs if name.isidentifier() and value[:1] != "="}
        if named and len(named) >= 0.9 * len(lines):
            return named
    return {}


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    if separator in ",;\t":
        return [cell.strip() for cell in csv_row([line], separator)[0]]
    if separator == "|" and line.lstrip().startswith("|"):
        line = line.strip()[1:].removesuffix("|")
    return [cell.strip() for cell in line.split(separator)]


def _column(header: list[str], names: tuple[str, ...]) -> int | None:
    return next((index for index, cell in enumerate(header) if cell in names), None)


# Which files of settings apply to which runs.

NO_SETTINGS = ServerSettings("", ())


class FolderSettings:
    """A file of settings applies to the runs in its folder and below. The nearest one wins."""

    def __init__(self) -> None:
        self._files: dict[Place, dict[str, ServerSettings]] = defaultdict(dict)
        self._used: set[str] = set()
        self._conflicts: dict[Problem, None] = {}
        self._found: dict[tuple[Place, str], ServerSettings] = {}

    def add(self, name: str, folder: Place, settings: ServerSettings) -> None:
        self._files[folder][name] = settings

    def of(self, folder: Place, engine: str) -> ServerSettings:
        if (folder, engine) not in self._found:
            above = (folder[:depth] for depth in range(len(folder) + 1))
            layers = [
                self._agreed(place, engine, is_live=is_live)
                for place in above
                if place in self._files
                for is_live in (False, True)
            ]
            self._found[folder, engine] = layered(layers, engine)
        return self._found[folder, engine]

    def problems(self) -> list[Problem]:
        message = (
            "These settings apply to no run. Put the file in the folder of its engine's results "
            "or above it, or give it with --config."
        )
        unused = [
            name for files in self._files.values() for name in files if name not in self._used
        ]
        return [*self._conflicts, *(Problem(name, None, message) for name in unused)]

    def _agreed(self, folder: Place, engine: str, *, is_live: bool) -> ServerSettings:
        """Nothing says which of a folder's files was in force, so what differs is unknown."""
        files = {
            name: settings
            for name, settings in self._files[folder].items()
            if settings.is_live == is_live and _suits(settings, engine)
        }
        self._used.update(files)
        merged = layered(list(files.values()), engine)
        final = dict(_stated(merged))
        disputed = {
            name for one in files.values() for name, value in _stated(one) if final[name] != value
        }
        if not disputed:
            return merged
        first, *others = files
        message = (
            f"This and {listing(others, 3)} disagree on {listing(sorted(disputed), 5)}, which "
            "was left out. Put each in a folder with its own results."
        )
        self._conflicts[Problem(first, None, message)] = None
        return merged._replace(
            tuning=tuple(item for item in merged.tuning if item[0] not in disputed),
            rest=tuple(item for item in merged.rest if item[0] not in disputed),
            engine="" if "the engine" in disputed else merged.engine,
            engine_version=""
            if {"the engine", "the version"} & disputed
            else merged.engine_version,
        )


def layered(layers: Sequence[ServerSettings], engine: str) -> ServerSettings:
    """Those that suit the engine, each overruling the ones before it."""
    return reduce(_overruled, (one for one in layers if _suits(one, engine)), NO_SETTINGS)


def _suits(settings: ServerSettings, engine: str) -> bool:
    return not engine or settings.family == family_of(engine)


def _stated(settings: ServerSettings) -> list[tuple[str, str]]:
    engine = (("the engine", settings.engine), ("the version", settings.engine_version))
    return [*settings.rest, *settings.tuning, *(item for item in engine if item[1])]


def _overruled(lower: ServerSettings, upper: ServerSettings) -> ServerSettings:
    reported = dict(upper.rest)
    kept = tuple((name, reported.get(name, value)) for name, value in lower.tuning)
    return ServerSettings(
        upper.family or lower.family,
        merge_tuning(upper.tuning, defaults=kept),
        upper.engine or lower.engine,
        upper.engine_version or lower.engine_version,
        merge_tuning(upper.rest, defaults=lower.rest),
    )
