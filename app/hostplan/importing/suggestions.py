"""Suggests the catalog host that a label means, and a path pattern for a tree of results."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from hostplan.importing.paths import TEXT_ENDING, Place, starts
from hostplan.importing.tuning import setting_name
from hostplan.reading.spellings import squash
from hostplan_models.hostindex import HostIndex
from hostplan_models.records import Host

_MOST_WORDS = 6


class HostGuesser:
    def __init__(self, catalog: Callable[[], Iterable[Host]] = tuple) -> None:
        self._catalog = catalog

    def is_known(self, label: str) -> bool:
        return bool(self._index.matches(label))

    def vcpus(self, label: str) -> float | None:
        return next((host.vcpus for host in self._index.matches(label.removeprefix("db."))), None)

    def guess(self, label: str) -> str:
        """Empty unless the label's words spell exactly one host."""
        words = re.findall(r"[^\W_]+", label.casefold())
        spans = {
            (start, end): self._spellings[spelling]
            for start in range(len(words))
            for end in range(start + 1, min(start + _MOST_WORDS, len(words)) + 1)
            if (spelling := "".join(words[start:end])) in self._spellings
        }
        longest = [
            span
            for span in spans
            if not any(
                other != span and other[0] <= span[0] < span[1] <= other[1] for other in spans
            )
        ]
        hosts = {host for span in longest for host in spans[span]}
        if len(hosts) != 1:
            return ""
        host = hosts.pop()
        is_rds = "rds" in words or (longest[0][0] > 0 and words[longest[0][0] - 1] == "db")
        return f"db.{host}" if is_rds and self.is_known(f"db.{host}") else host

    def suggestions(self, labels: Iterable[str]) -> dict[str, str]:
        unknown = (label for label in sorted(set(labels)) if not self.is_known(label))
        return {label: host for label in unknown if (host := self.guess(label))}

    @cached_property
    def _index(self) -> HostIndex:
        return HostIndex(self._catalog())

    @cached_property
    def _spellings(self) -> dict[str, set[str]]:
        spellings = defaultdict(set)
        for host in self._index:
            full = squash(host.id)
            for spelling in (full, full.removeprefix("standard"), full.replace("xlarge", "xl")):
                spellings[spelling].add(self._index.label(host))
        return spellings


_UNKNOWN = "{?}"
_ENGINE = re.compile(
    r"(.*[._-])?(?:mysql|mariadb|percona|postgres(?:ql)?|pg|mongo(?:db)?|clickhouse)"
    r"(?:[ _-]?v?\d+(?:\.\d+)*)?",
    re.IGNORECASE,
)
_VERSION = re.compile(r"v?\d{1,2}(\.\d+){1,2}")
_SIZE = re.compile(r"(?:([A-Za-z][A-Za-z_]*?)[_-]?)?(\d+(?:[GgTt]|[KM]|[KkMmGgTt]i?[Bb]))")
_SETTING = re.compile(r"([A-Za-z][\w.-]*)=[^=,;]+")
_WORKLOAD = re.compile(
    r"(oltp[_-])?(read[_-]?(only|write)|write[_-]?only|point[_-]?select|r[ow]|tpc-?[bch])"
    r"|oltp_[a-z_]*[a-z]|workload[a-f]",
    re.IGNORECASE,
)
_REPEAT = re.compile(
    r"(?<![a-z\d])(?:((?:run|rep|repeat|try|iter|iteration|round|trial|attempt|client|r)[._-]?)\d+"
    r"|(19|20)\d\d-?\d\d-?\d\d(?:[T_:.-]?\d\d){0,3})(?![a-z\d])",
    re.IGNORECASE,
)
_THREADS = r"(?:threads?|thr|thds?|clients|conn(?:ection)?s?|users|vu)"
_NUMBER = re.compile(rf"([a-z]*=?|{_THREADS}[._-])(\d++)([._-]{_THREADS}(?![a-z])|[a-z]*)", re.I)
_EDGES = re.compile(r"([._,; -]*)(.*?)([._,; -]*)", re.S)


def suggest_pattern(
    files: Sequence[tuple[Place, int | None]],
    named: Sequence[Path],
    hosts: HostGuesser,
    *,
    needs_host: bool,
) -> str:
    """From each file's place and the one connection count that it states. Empty if no use."""
    places, counts = [place for place, _ in files], [count for _, count in files]
    start, *others = starts(places, named)
    if start - 1 in others and needs_host and hosts.guess(places[0][start - 1]):
        start -= 1
    depths = {len(place) for place in places}
    reader = _Levels(hosts, counts)
    levels = [reader.piece([p[depth] for p in places]) for depth in range(start, min(depths) - 1)]
    names = [re.sub(f"(?i){TEXT_ENDING}$", "", place[-1]) for place in places]
    name = reader.piece(names, is_file=True)
    endings = {place[-1][len(stem) :] for place, stem in zip(places, names, strict=True)}
    if name != "*" and len(endings) == 1:
        name += endings.pop()
    pattern = "/".join((*levels, *["**"] * (len(depths) > 1), name))
    if needs_host and "host" not in reader.used:
        pattern = pattern.replace(_UNKNOWN, "{host}", 1)
    for number in range(1, pattern.count(_UNKNOWN) + 1):
        pattern = pattern.replace(_UNKNOWN, f"{{variant{number if number > 1 else ''}}}", 1)
    return pattern if "{" in pattern else ""


class _Levels:
    """Describes the names at one level of the tree, using each label once."""

    def __init__(self, hosts: HostGuesser, counts: Sequence[int | None]) -> None:
        self._hosts, self._counts = hosts, counts
        self.used: set[str] = set()

    def piece(self, names: Sequence[str], *, is_file: bool = False) -> str:
        distinct = set(names)
        if all(map(self._hosts.is_known, distinct)) and "host" not in self.used:
            return self._label("host")
        # The load and the repeat are cut out first, so that no other label can take them in.
        parts = self._connections, self._repeat, self._engine, self._plain, self._fields, self._host
        for describe in parts:
            if piece := describe(names):
                return piece
        loads = set(zip(names, self._counts, strict=True))
        shapes = {re.sub(r"\d+", "", name) for name in distinct}
        follows_load = len(shapes) == 1 and len(loads) == len(distinct) == len(set(self._counts))
        if is_file or len(distinct) == 1 or follows_load:
            return "*"
        return self._switch(distinct) or _UNKNOWN

    def _label(self, name: str) -> str:
        if name in self.used:
            return "*"
        self.used.add(name)
        return f"{{{name}}}"

    def _host(self, names: Sequence[str]) -> str:
        distinct = set(names)
        guessed = sum(bool(self._hosts.guess(name)) for name in distinct)
        is_hosts = 2 * guessed >= len(distinct) and "host" not in self.used
        return self._label("host") if is_hosts else ""

    def _engine(self, names: Sequence[str]) -> str:
        prefixes = {(m[1] or "") if (m := _ENGINE.fullmatch(n)) else None for n in set(names)}
        prefix = prefixes.pop()
        if prefixes or prefix is None or self._hosts.guess(prefix):
            return ""
        return _literal(prefix) + self._label("engine")

    def _plain(self, names: Sequence[str]) -> str:
        distinct = set(names)
        if all(map(_VERSION.fullmatch, distinct)):
            return self._label("engine_version")
        if all(map(_WORKLOAD.fullmatch, distinct)):
            return self._label("workload")
        keys = {m[1] if (m := _SETTING.fullmatch(name)) else None for name in distinct}
        if len(keys) == 1 and (key := keys.pop()):
            return f"{key}={self._label(setting_name(key))}"
        sizes = {
            (m[1], name[: m.start(2)]) if (m := _SIZE.fullmatch(name)) else None
            for name in distinct
        }
        if len(sizes) == 1 and (size := sizes.pop()):
            return size[1] + self._label(setting_name(size[0] or "size"))
        return ""

    def _fields(self, names: Sequence[str]) -> str:
        """Names made of several labels, such as `m5.large_8G_64`."""
        for separator in ",;_-":
            split = [name.split(separator) for name in names]
            if len({len(fields) for fields in split}) != 1 or len(split[0]) == 1:
                continue
            columns = list(zip(*split, strict=True))
            has_host = any(all(map(self._hosts.is_known, set(column))) for column in columns)
            has_label = any(
                all(map(kind.fullmatch, set(column)))
                for column in columns
                for kind in (_ENGINE, _SIZE, _SETTING)
            )
            if has_host or (has_label and not any(map(self._hosts.guess, set(names)))):
                return separator.join(self.piece(column, is_file=True) for column in columns)
        return ""

    def _connections(self, names: Sequence[str]) -> str:
        """The number that is called a count of threads, or that follows the files' own counts."""
        varies = len(set(self._counts)) > 1
        for column in zip(*(list(_NUMBER.finditer(name))[::-1] for name in names), strict=False):
            before, _, after = column[0].groups()
            is_named = re.search(rf"(?i)(?<![a-z]){_THREADS}(?![a-z])", f"{before} {after}")
            pairs = zip(column, self._counts, strict=True)
            if all(int(n[2]) == count if count else is_named for n, count in pairs):
                is_load = is_named or (varies and not re.fullmatch("(?i)[gm]i?b?", after))
                if is_load and self._can_cut(column):
                    return self._around(column, before + self._label("connections") + after)
        return ""

    def _repeat(self, names: Sequence[str]) -> str:
        found = [match for name in names if (match := _REPEAT.search(name))]
        if len(found) < len(names) or not self._can_cut(found):
            return ""
        is_whole = all(match[0] == match.string for match in found)
        return "*" if is_whole else self._around(found, f"{found[0][1] or found[0][2]}*")

    def _can_cut(self, found: Sequence[re.Match[str]]) -> bool:
        """Whether the matches differ only in their digits, and are no part of a host's name."""
        guess = self._hosts.guess
        rests = {(m.string, f"{m.string[: m.start()]} {m.string[m.end() :]}") for m in found}
        is_alike = len({re.sub(r"\d", "", match[0]) for match in found}) == 1
        return is_alike and all(guess(name) in ("", guess(rest)) for name, rest in rests)

    def _around(self, found: Sequence[re.Match[str]], middle: str) -> str:
        before = self._side([match.string[: match.start()] for match in found])
        return before + middle + self._side([match.string[match.end() :] for match in found])

    def _side(self, texts: Sequence[str]) -> str:
        split = (match.groups() for match in map(_EDGES.fullmatch, texts) if match)
        lefts, names, rights = zip(*split, strict=True)
        if len(set(lefts)) > 1 or len(set(rights)) > 1:
            return "*"
        # A bare number that counts from 1 is a repeat, but words name a setup.
        ends = [match for name in names if (match := re.search(r"(?<![^_-])\d\d?$", name))]
        counts_up = len(ends) == len(names) and {1, 2} <= {int(end[0]) for end in ends}
        if counts_up and self._can_cut(ends):
            piece = self._around(ends, "*")
        else:
            piece = self.piece(names, is_file=all(map(str.isdecimal, names))) if all(names) else "*"
        if piece == "*" and len(set(texts)) == 1:
            return _literal(texts[0])
        return f"{lefts[0]}{piece}{rights[0]}"

    def _switch(self, distinct: set[str]) -> str:
        """`ssl-on` and `ssl-off`, or `enabled-thp` and `disabled-thp`."""
        state = "on|off|enabled|disabled|true|false|yes|no"
        for form in (rf"()(?:{state})([_-]\w+)", rf"(\w+[_-])(?:{state})()"):
            shapes = {m.groups() if (m := re.fullmatch(form, n, re.I)) else None for n in distinct}
            if len(shapes) == 1 and (shape := shapes.pop()):
                name = setting_name("".join(shape).strip("_-"))
                return shape[0] + self._label(name) + shape[1]
        return ""


def _literal(text: str) -> str:
    return re.sub("[{}]", "*", text)
