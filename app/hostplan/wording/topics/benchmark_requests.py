"""An advised benchmark as work that Hostplan can do itself, and the command that asks for it."""

import math
import shlex
from typing import NamedTuple

from hostplan.importing.tuning import DEFAULTS, POSTGRESQL, family_of
from hostplan.measuring.request import ENGINES, MOST_CONNECTIONS, Request
from hostplan.tools.known import TOOLS, tools_for
from hostplan.tools.tool import ToolName
from hostplan.tools.transactions import ScriptName, family_for
from hostplan.tools.workloads import can_be_repeated, can_be_sent, stand_in
from hostplan_models.analysis.benchmarks import Benchmark
from hostplan_models.model import WorkloadModel
from hostplan_models.ranking.plan import Plan
from hostplan_models.records import Host, Setup, Tuning, Workload
from hostplan_models.settings import POOL, Stake, protections, with_defaults

SECONDS = 60
MACHINE, KNOWN_MACHINE = "MACHINE", "KNOWN_MACHINE"
URL, KNOWN_URL = "URL", "KNOWN_URL"


class AdvisedRequest(NamedTuple):
    host: str
    engine: str
    workload: ScriptName
    generator: ToolName
    rows: int
    repeated: Workload | None
    """The plan's workload, if it is one of a tool's own. It then stands for the three above."""
    connections: tuple[int, ...]
    """With none, they double until past the knee."""
    seconds: float
    tuning: Tuning
    beside: str
    """To measure beside it, where the plan's own workload cannot be run. Otherwise empty."""
    is_quicktest: bool
    """It needs a server that Hostplan cannot start, and so takes `quicktest --via`."""

    @property
    def hosts(self) -> tuple[str, ...]:
        return (self.host, self.beside) if self.beside else (self.host,)


def advised_request(plan: Plan, benchmark: Benchmark) -> AdvisedRequest | None:
    """`None` where only the user's own tool would tell the plan something."""
    if plan.model is None:
        return None
    candidate, workload = benchmark.candidate, plan.requirement.workload
    setup, is_new = candidate.setup, candidate.label not in plan.model.hosts
    nearest_engine = POSTGRESQL if family_of(setup.engine) == POSTGRESQL else "mariadb"
    engine = setup.engine if setup.engine in ENGINES else nearest_engine
    request = AdvisedRequest(
        host=candidate.label,
        engine=engine,
        workload=stand_in(workload),
        generator=tools_for(family_for(engine))[0].name,
        rows=Request.rows,
        repeated=None,
        connections=(),
        seconds=SECONDS,
        tuning=(),
        beside="",
        is_quicktest=candidate.host.is_managed,
    )
    settings = _server_settings(setup)
    # Further runs join a host's curve only if they come from the same kind of server.
    can_start = (
        (is_new or bool(plan.model.points.is_from_campaign[plan.model.index[setup]]))
        and not candidate.host.is_managed
        and settings is not None
        and setup.engine == engine
    )
    counts = tuple(sorted(benchmark.connections))
    fits = counts[-1] <= MOST_CONNECTIONS
    same = request._replace(connections=counts, tuning=settings or ())
    if can_be_sent(workload):
        options = dict(workload.parameters)
        tool, rows = TOOLS[options["generator"]].name, int(options["rows"])
        return same._replace(generator=tool, rows=rows, is_quicktest=not (can_start and fits))
    # A ratio would reach no further, so a new host is swept as far as a benchmark goes.
    if can_start and (fits or is_new) and setup.unit == "tps" and can_be_repeated(workload):
        return same._replace(repeated=workload, connections=counts if fits else ())
    if not (is_new and (known := _known_host(plan.model, setup, candidate.host))):
        return None
    is_quicktest = request.is_quicktest or plan.model.hosts[known].is_managed
    return request._replace(beside=known, is_quicktest=is_quicktest)


def commands(request: AdvisedRequest) -> tuple[str, ...]:
    """Each value is joined to its option, so that one which starts with a dash stays a value."""
    work = [f"--workload={request.workload}", f"--rows={request.rows}"]
    if request.repeated:
        work = [f"--workload={shlex.quote(request.repeated.name)}"]
    elif request.is_quicktest or request.generator != tools_for(family_for(request.engine))[0].name:
        work.append(f"--generator={request.generator}")
    if request.connections:
        work.append(f"--connections={','.join(map(str, request.connections))}")
    work.append(f"--seconds={request.seconds:g}")
    hosts = [f"--host={shlex.quote(host)}" for host in request.hosts]
    if request.is_quicktest:
        work.append(f"--via={MACHINE}")
        servers = zip((URL, KNOWN_URL), hosts, strict=False)
        return tuple(" ".join(["hostplan quicktest", *server, *work]) for server in servers)
    work += [f"--set={shlex.quote(f'{name}={value}')}" for name, value in request.tuning]
    machines = (MACHINE, KNOWN_MACHINE)[: len(hosts)]
    return (
        " ".join(["hostplan benchmark", *machines, *hosts, f"--engine={request.engine}", *work]),
    )


def _known_host(model: WorkloadModel, wanted: Setup, host: Host) -> str | None:
    """The one most like the new host, since a ratio near 1 carries over best."""
    points = model.points

    def unlikeness(row: int) -> tuple[object, ...]:
        setup = model.setups[row]
        other = model.hosts[setup.host]
        return (
            bool(points.is_lower_bound[row] or points.ends_rising[row]),
            setup.software != wanted.software,
            other.is_managed != host.is_managed,
            other.provider != host.provider,
            abs(math.log((other.vcpus or 1) / (host.vcpus or 1))),
            other.arch != host.arch,
            setup.host,
        )

    steady = (i for i, setup in enumerate(model.setups) if setup.host in model.hardware)
    rows = [row for row in steady if not points.is_borrowed[row]]
    return model.setups[min(rows, key=unlikeness)].host if rows else None


def _server_settings(setup: Setup) -> Tuning | None:
    """Those to start a server with, or `None` if a throw-away server cannot be made alike."""
    known = DEFAULTS.get(family_of(setup.engine), {})
    # The cache is sized to the memory.
    settings = tuple(setting for setting in with_defaults(setup) if not POOL.fullmatch(setting[0]))
    needs_keys = any(
        protection.stake == Stake.SECURITY
        for setting in settings
        for protection, _ in protections(*setting)
    )
    return None if needs_keys or any(name not in known for name, _ in settings) else settings
