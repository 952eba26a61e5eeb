"""What a pgbench run did, in the same words for every version: put in a name, and read back."""

import re
from collections.abc import Mapping
from typing import Final

from hostplan.tools.tool import Ran

NAME: Final = "pgbench"
CUSTOM = "custom script"
"""A script whose file the log does not name."""

_BUILT_IN = ("tpcb-like", "select-only", "simple-update")
_PRINTED = {
    "tpc-b (sort of)": "tpcb-like",
    "select only": "select-only",
    "simple update": "simple-update",
    "update only pgbench_accounts": "simple-update",
    "custom query": CUSTOM,
}
_GIB_PER_SCALE = 15 / 1024
_DETAILS = re.compile(
    r"(?P<script>.+), scale (?P<scale>\d+)"
    r"(?:, (?P<partitions>\d+) (?P<partition_method>range|hash) partitions)?"
    r", (?P<protocol>simple|extended|prepared)(?P<connect>, reconnecting)?"
)
_SCALE = re.compile(r"(?:tpcb|select.only|simple.update|pgbench).*\bscale (\d{1,9})", re.I)


def script_named(printed: str) -> str:
    name = printed.lower().removeprefix("<builtin: ").removesuffix(">")
    return _PRINTED.get(name) or printed.removeprefix("./")


def scripts(script: str) -> list[tuple[str, bool]]:
    """Each part of a mix such as `select-only@9 + own.sql@1`, and whether it is built in."""
    return [(part, part.partition("@")[0] in _BUILT_IN) for part in script.split(" + ")]


def needs_tables(script: str) -> bool:
    return any(is_built_in for _, is_built_in in scripts(script))


def details_of(script: str, options: Mapping[str, str]) -> tuple[str, ...]:
    details = [script] if script else []
    if "scale" in options:
        details.append(f"scale {options['scale']}")
    if "partitions" in options:
        details.append(f"{options['partitions']} {options['partition-method']} partitions")
    if "protocol" in options:
        details.append(options["protocol"])
    return (*details, "reconnecting") if "connect" in options else tuple(details)


def recognised(details: str) -> Ran | None:
    if not (found := _DETAILS.fullmatch(details)):
        return None
    return found["script"], [
        (key.replace("_", "-"), "on" if key == "connect" else text)
        for key, text in found.groupdict().items()
        if text and key != "script"
    ]


def sizes_in(name: str) -> dict[str, str]:
    return {"scale": scale[1]} if (scale := _SCALE.search(name)) else {}


def data_gib(script: str, counts: Mapping[str, int]) -> float | None:
    # With only its own scripts pgbench reports the scale it was told, whatever the data.
    is_sized = not script or needs_tables(script)
    return (is_sized and counts.get("scale", 0) * _GIB_PER_SCALE) or None
