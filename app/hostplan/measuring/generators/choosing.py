"""Which generators there are, and what each can do."""

import shutil
from collections.abc import Mapping, Sequence
from functools import cache

from hostplan.errors import HostplanError
from hostplan.measuring.generators.builtin import BuiltIn
from hostplan.measuring.generators.external import External
from hostplan.measuring.generators.logins import remote_login
from hostplan.measuring.generators.remote_run import Gate, LoadMachine, tools_on
from hostplan.measuring.generators.together import Together
from hostplan.measuring.remote.ssh import Machine, machines_named
from hostplan.measuring.request import Generator, Request
from hostplan.measuring.servers.address import Address, Family
from hostplan.phrases import listing
from hostplan.tools.known import TOOLS, tools_for
from hostplan.tools.step import LoadGenerator
from hostplan.tools.tool import Tool, Work
from hostplan.tools.transactions import Script


def available_generators(family: Family, *, is_remote: bool = False) -> tuple[Generator, ...]:
    """Whether another machine has a tool shows only in the briefing."""
    names = tuple(tool.name for tool in tools_for(family))
    return names if is_remote else ("built-in", *filter(shutil.which, names))


def check_generator(address: Address, request: Request) -> None:
    name = request.generator
    if name == "built-in":
        return
    if address.family not in TOOLS[name].families:
        cause = f"{name} tests only PostgreSQL."
    elif name not in available_generators(address.family):
        cause = f"{name} is not installed, or not on the PATH."
    elif request.workload == "custom":
        cause = f"{name} runs only the standard workloads."
    else:
        return
    raise HostplanError(f"{cause} Use the built-in generator.")


class MissingTool(HostplanError):
    """A machine lacks the tool that would send the load."""


def remote_generator(address: Address, request: Request) -> Generator:
    """The built-in one runs only here, so it stands for the first tool that all machines have."""
    usable = available_generators(address.family, is_remote=True)
    wanted = usable if request.generator == "built-in" else (request.generator,)
    if wanted[0] not in usable:
        raise HostplanError(f"{wanted[0]} tests only PostgreSQL. Use {usable[0]}.")
    if request.workload == "custom":
        raise HostplanError(
            "Another machine sends only the standard workloads. For your own SQL, run Hostplan "
            "itself on a machine near the server."
        )
    return common_tool(machines_named(request.via, request.ssh_config), wanted)


def common_tool(machines: Sequence[Machine], wanted: Sequence[Generator]) -> Generator:
    found = {machine.name: tools_on(machine, wanted) for machine in machines}
    for name in wanted:
        if all(name in tools for tools in found.values()):
            return name
    lacking = [machine for machine, tools in found.items() if wanted[0] not in tools]
    raise MissingTool(
        f"{wanted[0]} is not installed on {listing(lacking)}, or not on the PATH that ssh gives. "
        "Install it there."
    )


def make_generator(
    name: Generator, address: Address, script: Script, machines: Sequence[Machine] = ()
) -> LoadGenerator:
    """With machines, they send the load, and the address leads through the first."""
    if name == "built-in":
        return BuiltIn(address, script)
    if not machines:
        return External(TOOLS[name], address, script)
    return sent_from(dict.fromkeys(machines, address), TOOLS[name], script)


def sent_from(senders: Mapping[Machine, Address], tool: Tool, work: Work) -> LoadGenerator:
    """Each machine has the server's address as it sees it."""
    gate, login = Gate(), cache(remote_login)
    generators = [
        External(tool, address, work, LoadMachine(on, int(on.run("nproc")), login(address), gate))
        for on, address in senders.items()
    ]
    return Together(generators, gate) if generators[1:] else generators[0]
