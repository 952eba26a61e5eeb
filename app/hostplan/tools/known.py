"""The tools that Hostplan can run, as well as read."""

from collections.abc import Mapping

from hostplan.tools.pgbench.command import Pgbench
from hostplan.tools.sysbench.command import Sysbench
from hostplan.tools.tool import Tool
from hostplan.tools.transactions import Family

TOOLS: Mapping[str, Tool] = {tool.name: tool for tool in (Pgbench(), Sysbench())}


def tools_for(family: Family) -> list[Tool]:
    """The first comes with the engine, or is packaged beside it."""
    return [tool for tool in TOOLS.values() if family in tool.families]
