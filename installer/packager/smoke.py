"""Trying a built program as a user would. Nothing is contacted beyond loopback."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pypdf import PdfReader

from hostplan.cli.root import COMMANDS
from hostplan.measuring.generators.messages import WORKER_ARGUMENT
from hostplan.measuring.generators.processes import ENDED, GUARD_ARGUMENT

from ..bootstrap.checks import TEST_VARIABLES
from ..bootstrap.console import SetupError, say
from ..bootstrap.environment import ROOT
from ..bootstrap.needs import find_program
from .screen import PATIENCE_S, screen, shows_ranking

# Made up. At 3,000 tps the small host is too slow and the large one costs more.
_CURVES = {
    "small": (400, 1500, 1950, 2000),
    "mid": (400, 1590, 5400, 6000),
    "large": (400, 1600, 6200, 15000),
}
_RUNS = "host,engine,workload,connections,tps\n" + "".join(
    f"{host},mysql,shop,{connections},{tps}\n"
    for host, curve in _CURVES.items()
    for connections, tps in zip((1, 4, 16, 64), curve, strict=True)
)
_PRICES = """provider,host,price_per_hour,currency
acme,small,0.1,USD
acme,mid,0.4,USD
acme,large,3,USD
"""
_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "TEMP", "TMP")
_ORDINARY_USER = "nobody"


class Program:
    """A `hostplan` program, run in an empty home with none of the user's settings.

    Given a `user`, it runs as that one, which only root can ask for.
    """

    def __init__(self, path: Path, home: Path, user: str | None = None) -> None:
        home.mkdir(parents=True)
        self.account: dict[str, Any] = {}
        if user:
            import pwd  # Windows has none.

            shutil.chown(home, user)
            self.account = {"user": user, "group": pwd.getpwnam(user).pw_gid, "extra_groups": []}
        self.path, self.home = path, home
        kept = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        self.variables = kept | TEST_VARIABLES | {"HOME": str(home), "USERPROFILE": str(home)}
        self.variables["LANG"] = "C.UTF-8"
        del self.variables["QT_QPA_PLATFORM"]

    def start(self, *arguments: str, **variables: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.path, *arguments],
            cwd=self.home,
            env=self.variables | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **self.account,
        )

    def output(self, *arguments: str, status: int = 0, **variables: str) -> str:
        with self.start(*arguments, **variables) as process:
            try:
                printed, complaints = process.communicate(timeout=PATIENCE_S)
            finally:
                process.kill()
        _expect(process.returncode == status, f"hostplan {' '.join(arguments)}: {complaints}")
        return printed

    def document(self, *arguments: str, status: int = 0, **variables: str) -> Any:
        options = ("--library", "smoke.hostplan", "--json")
        return json.loads(self.output(*arguments, *options, status=status, **variables))


def check(path: Path, home: Path, keep: Path) -> None:
    """Try the program, never as root. Its reports and the picture of its window go to `keep`."""
    is_root = sys.platform != "win32" and os.geteuid() == 0
    program = Program(path, home, _ORDINARY_USER if is_root else None)
    keep.mkdir(parents=True, exist_ok=True)
    try:
        for step in (
            resources,
            commands,
            main_job,
            fleet_report,
            drivers,
            quick_test,
            aws,
            children,
            window,
        ):
            say(f"Smoke test: {step.__name__.replace('_', ' ')}")
            step(program)
    finally:
        for made in (*home.glob("*.pdf"), *home.glob("*.png")):
            shutil.copy(made, keep)


def resources(program: Program) -> None:
    source = ROOT / "resources"
    bundled = program.path.resolve().parent / "_internal"
    files = (path.relative_to(source) for path in source.glob("hostplan_resources/*/*"))
    missing = [str(f) for f in files if "__pycache__" not in f.parts and not (bundled / f).exists()]
    _expect(not missing, f"the bundle lacks {', '.join(missing)}")


def commands(program: Program) -> None:
    listing = program.output("--help")
    _expect(all(name in listing for name in COMMANDS), f"commands are missing from:\n{listing}")
    program.output("--version")
    plan = json.loads(program.output("recommend", "--example", "--json"))
    _expect(plan["ranked"], "the example ranks no host")


def main_job(program: Program) -> None:
    for name, text in (("runs.csv", _RUNS), ("prices.csv", _PRICES)):
        (program.home / name).write_text(text, encoding="utf-8")
    imported = program.document("import", "runs.csv", "prices.csv")["imported"]
    _expect((imported["runs"], imported["offers"]) == (12, 3), f"the import gave {imported}")
    demand = ("--throughput", "3000")
    winner = program.document("recommend", *demand)["ranked"][0]["host"]
    _expect(winner == "mid", f"{winner} was recommended")
    program.document("report", *demand, "--output", "plan.pdf")
    text = PdfReader(program.home / "plan.pdf").pages[0].extract_text()
    _expect(winner in text and "3,000" in text, f"the report begins:\n{text}")


def fleet_report(program: Program) -> None:
    fleet = json.loads(program.output("fleet", "--example", "--output", "fleet.pdf", "--json"))
    text = "".join(page.extract_text() for page in PdfReader(program.home / "fleet.pdf").pages)
    names = [database["name"] for database in fleet["databases"]]
    _expect(names and all(name in text for name in names), f"the fleet's report says:\n{text}")


def quick_test(program: Program) -> None:
    if not (initdb := find_program("initdb")):
        say("Skipped, since PostgreSQL is not installed.")
        return
    password = secrets.token_hex(12)
    with _postgresql(program, Path(initdb), password) as url:
        sweep = ("--connections", "1,2", "--seconds", "1", "--warm-up", "0", "--rows", "1000")
        test = program.document(
            "quicktest", url, "--host", "here", *sweep, "--yes", PGPASSWORD=password
        )
    rates = [run["throughput"] for run in test["runs"]]
    _expect(test["ending"] == "finished" and len(rates) == 2 and all(rates), f"it gave {test}")


def drivers(program: Program) -> None:
    with _closed_port() as place:
        for family in ("mysql", "postgresql"):
            url = f"{family}://smoke:smoke@{place}/smoke"
            error = program.document("observe", url, status=1)["error"]
            _expect(f"Nothing listens at {place}" in error, error)


def aws(program: Program) -> None:
    with _closed_port() as place:
        for part in ("ec2", "spot"):
            arguments = ("refresh-prices", "aws", "--region", "us-east-1", "--only", part)
            aim = {"AWS_ENDPOINT_URL": f"http://{place}", "AWS_MAX_ATTEMPTS": "1"}
            error = program.document(*arguments, status=1, **aim)["error"]
            _expect("The connection to 127.0.0.1 failed" in error, error)


def children(program: Program) -> None:
    """A worker starts, and a guarded tool inherits no path into the bundle."""
    program.output(WORKER_ARGUMENT)
    folder = program.home / "tool"
    folder.mkdir()
    paths = "import os; print([v for k, v in os.environ.items() if k.endswith('PATH')])"
    # The builder's Python may lie where an ordinary user cannot run it.
    shell = ("sh", "-c", "env | grep PATH= | xargs")
    tool = (sys.executable, "-c", paths) if sys.platform == "win32" else shell
    with program.start(GUARD_ARGUMENT, str(folder), *tool) as guard:
        assert guard.stdout
        inherited, _, ending = (guard.stdout.readline() for _ in range(3))
    _expect(ending.startswith(f"{ENDED} 0"), f"the guarded tool said {inherited}{ending}")
    _expect("_internal" not in inherited, f"a tool inherits the bundle's paths: {inherited}")


def window(program: Program) -> None:
    """Opens the library of `main_job`, since the example opens on options and not on the chart."""
    with screen() as display:
        variables = {"DISPLAY": display} if display else {}
        with program.start("smoke.hostplan", **variables) as process:
            try:
                is_drawn = shows_ranking(display, process, program.home / "window.png")
            finally:
                process.kill()
            complaints = process.communicate()[1]
    _expect(is_drawn and "Traceback" not in complaints, f"no ranking was drawn. {complaints}")


@contextmanager
def _postgresql(program: Program, initdb: Path, password: str) -> Iterator[str]:
    """The URL of a throw-away server on loopback, which runs as the program's user."""

    def run(tool: Path, *arguments: str) -> None:
        with (program.home / "server.log").open("w+", encoding="utf-8") as log:
            status = subprocess.call(
                [tool, "-D", "server", *arguments],
                cwd=program.home,
                env=program.variables,
                stdout=log,
                stderr=log,
                timeout=PATIENCE_S,
                **program.account,
            )
            log.seek(0)
            _expect(status == 0, f"{tool.name} said: {log.read()}")

    (program.home / "password").write_text(password, encoding="utf-8")
    (program.home / "password").chmod(0o644)
    run(initdb, "--username=smoke", "--pwfile=password", "--auth=scram-sha-256", "--no-sync")
    with _closed_port() as place:
        host, port = place.split(":")
    control = initdb.with_stem("pg_ctl")
    run(control, "start", "-o", f"-F -h {host} -p {port} -c unix_socket_directories=")
    try:
        yield f"postgresql://smoke@{place}/postgres"
    finally:
        run(control, "stop", "--mode=immediate")


@contextmanager
def _closed_port() -> Iterator[str]:
    """Held, so that no server can take it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{holder.getsockname()[1]}"


def _expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise SetupError(f"The smoke test failed: {otherwise}")
