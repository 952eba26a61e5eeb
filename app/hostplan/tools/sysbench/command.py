"""sysbench's commands, for a step that Hostplan runs and for a user to run by hand."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from hostplan.tools.sysbench import workload as own
from hostplan.tools.sysbench.live import RATE_AND_P95, SysbenchOutput
from hostplan.tools.sysbench.lua import lua
from hostplan.tools.tool import ByHand, Command, Expanded, Login, Step, Tool, Work, shell_line
from hostplan.tools.transactions import Family, Script
from hostplan_models.records import Workload

_DRIVERS = {"mysql": "mysql", "postgresql": "pgsql"}
_LOAD_FILE, _OPTIONS_FILE = "load.lua", "sysbench.cnf"


class Sysbench(Tool):
    name = own.NAME
    families = ("mysql", "postgresql")
    packages: ClassVar[Mapping[str, str]] = {"apt-get": "sysbench", "dnf": "sysbench"}
    # Its default distribution is skewed.
    uses_all_data = False
    counts_connecting = False
    rate_and_p95 = RATE_AND_P95
    recognised = staticmethod(own.recognised)
    sizes_in = staticmethod(own.sizes_in)
    data_gib = staticmethod(own.data_gib)
    kib_per_op = staticmethod(own.kib_per_op)

    def can_repeat(self, workload: Workload) -> bool:
        return own.is_stock(workload) and workload.data_gib is not None

    def prepare(self, workload: Workload, login: Login) -> list[str]:
        return [*_stock(workload), *_login(login), Expanded("--threads=$cpus"), "prepare"]

    def command(self, work: Work, login: Login, step: Step) -> Command:
        seconds = step.warm_up + step.seconds
        # Given no folder, sysbench would look among its own scripts first.
        words = [
            self.name,
            str(Path(step.folder, _LOAD_FILE)) if step.folder else f"./{_LOAD_FILE}",
        ]
        words += [] if isinstance(work, Script) else _options(work)
        words += [*_login(login), f"--threads={step.connections}", f"--time={seconds:.0f}"]
        words += ["--report-interval=1", "--histogram=on"]
        words += [f"--report-checkpoints={step.warm_up:.0f}"] if step.warm_up else []
        files = {_LOAD_FILE: lua(work, login.tls, is_held=step.is_held)}
        return Command([*words, "run"], files, seconds, step.connections, step.is_held)

    def output(self, step: Step) -> SysbenchOutput:
        return SysbenchOutput(step)

    def by_hand(
        self, workload: Workload, family: Family, ranks: Sequence[int], seconds: int
    ) -> ByHand | None:
        if not own.is_stock(workload):
            return None
        login = f"--db-driver={_DRIVERS[family]}", f"--config-file={_OPTIONS_FILE}"
        call = shell_line([*_stock(workload), *login])
        # sysbench does not print its options, and they are part of each run's workload.
        stated = shell_line(["echo", *_stock(workload), "run"])
        each = f"{stated}; {call} --threads=$n --time={seconds}"
        return ByHand(f"{call} prepare", [f"{each} --percentile={n} run" for n in ranks or [95]])

    def hints(self, workload: Workload, family: Family, ranks: Sequence[int]) -> Iterator[str]:
        yield (
            f"Put its address and login in {_OPTIONS_FILE}, one option a line, as in "
            f"{_DRIVERS[family]}-host=db1."
        )
        if workload.data_gib is None:
            yield (
                "The workload's name does not give its data size: add the --tables and "
                "--table-size that you used before to the calls that name that file, or the "
                "results will not be comparable."
            )


def _stock(workload: Workload) -> list[str]:
    return [own.NAME, workload.script, *_options(workload)]


def _options(workload: Workload) -> list[str]:
    return [f"--{name}={value}" for name, value in workload.parameters]


def _login(login: Login) -> list[str]:
    driver = _DRIVERS[login.family]
    options: dict[str, object] = {"user": login.user, "db": login.database}
    if login.family == "postgresql":
        # libpq takes a connection string in place of a database's name.
        options |= {"host": login.socket or login.host, "port": login.port}
        options["db"] = login.connection_string
    elif login.socket:
        options["socket"] = login.socket
    else:
        # MySQL's library takes localhost to mean its default socket.
        host = "127.0.0.1" if login.host == "localhost" else login.host
        options |= {"host": host, "port": login.port}
    return [f"--db-driver={driver}", *(f"--{driver}-{k}={v}" for k, v in options.items())]
