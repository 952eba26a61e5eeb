"""Surveying a machine, installing on it, and keeping a throw-away server there."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from shlex import quote
from threading import Event, Thread
from time import monotonic

from hostplan.errors import HostplanError
from hostplan.importing.benchmarks.machine import (
    Counters,
    Survey,
    read_counters,
    read_survey,
    use_during,
)
from hostplan.measuring.campaign.request import CampaignRequest, family_of, tool_of
from hostplan.measuring.campaign.shell import (
    DATABASE,
    PORT,
    USER,
    functions,
    sample_interval_s,
    socket_in,
    start_command,
)
from hostplan.measuring.generators.choosing import common_tool
from hostplan.measuring.remote.ssh import Job, Machine, machines_named
from hostplan.measuring.servers.address import Address
from hostplan_models.records import Tuning
from hostplan_models.records.runs import ResourceUse

Check = Callable[[], None]
"""Called several times a second while waiting. It raises to stop."""

# The load machine's own ssh, with its own known hosts. Batch mode refuses an unknown key.
_SSH = "ssh -T -oBatchMode=yes -oConnectTimeout=15 -oControlPath=none"
_FORWARD = """
near=$(mktemp -d /tmp/hostplan-link-XXXXXXXX) || exit
trap 'rm -rf "$near"' EXIT
trap 'exit 1' HUP INT TERM PIPE
{ssh} -oExitOnForwardFailure=yes -N -L "$near/{name}:{far}/{name}" -- {machine} &
until [ -S "$near/{name}" ]; do
  grep -qs '^State:.[^Z]' /proc/$!/status || exit 1
  sleep 0.1
done
printf 'home %s\\nready\\n' "$near"
wait
"""


def _until_ready(job: Job, machine: Machine, check: Check) -> list[str]:
    said: list[str] = []
    for line in job.lines():
        check()
        if line == "ready":
            return said
        said += [line] if line else []
    reasons = [line.removeprefix("failed ") for line in said if line.startswith("failed ")]
    raise HostplanError(f"{machine.name}: {' '.join(reasons or said[-3:]) or 'A command failed.'}")


def _run(machine: Machine, script: str, check: Check) -> list[str]:
    with machine.start(f"{script}\necho ready") as job:
        return _until_ready(job, machine, check)


def survey(machine: Machine, request: CampaignRequest, check: Check) -> Survey:
    """Changes nothing. Also sees that each load machine has the tool, and can log in to it."""
    try:
        found = read_survey(_run(machine, f"{functions(request)}\nsurvey", check))
    except (KeyError, ValueError):
        raise HostplanError(f"{machine.name} does not describe itself as Linux does.") from None
    senders = machines_named(request.via, request.ssh_config)
    common_tool(senders, [tool_of(request).name])
    remedy = f"Its own ssh must be able to log in to {machine.name}, whose key it must know:"
    for sender in senders:
        script = (
            f"said=$({_SSH} -- {quote(machine.name)} true 2>&1) ||\n"
            f'{{ echo failed {quote(remedy)} "$said"; exit 1; }}'
        )
        _run(sender, script, check)
    return found


def install(machine: Machine, request: CampaignRequest, agreed: Survey, check: Check) -> None:
    if agreed.packages:
        packages = quote("".join(f" {name}" for name in agreed.packages))
        script = f'survey\n[ -z "$packages" ] || packages={packages}\ninstall_packages'
        _run(machine, f"{functions(request)}\n{script}", check)


class Server:
    """A running server, whose machine reports its counters all the while."""

    def __init__(self, job: Job, machine: Machine, request: CampaignRequest, home: str) -> None:
        self.home = home
        self._job, self._machine, self._request = job, machine, request
        self._samples: list[tuple[float, Counters]] = []
        self._closing = Event()
        self.lost: HostplanError | None = None
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        try:
            for line in self._job.lines():
                if self._closing.is_set():
                    return
                if line and line.startswith("sample "):
                    with suppress(TypeError, ValueError):
                        self._samples.append((monotonic(), read_counters(line)))
        except HostplanError as error:
            self.lost = error

    def close(self) -> None:
        self._closing.set()
        self._listener.join()

    def use(self, start: float, end: float) -> ResourceUse | None:
        """Between two times of `monotonic`."""
        return use_during(counters for at, counters in self._samples if start <= at <= end)

    @property
    def socket_name(self) -> str:
        return f".s.PGSQL.{PORT}" if family_of(self._request) == "postgresql" else "socket"

    def address(self, machine: Machine, folder: str) -> Address:
        """As a machine sees it that has the server's socket, or a forwarded one, in the folder."""
        family = family_of(self._request)
        return Address(
            family=family,
            socket=socket_in(family, folder),
            port=PORT if family == "postgresql" else None,
            user=USER,
            database=DATABASE,
            tls="disable",
            via=machine,
        )

    @contextmanager
    def reached_from(self, sender: Machine, check: Check) -> Iterator[Address]:
        script = _FORWARD.format(
            ssh=_SSH, name=self.socket_name, far=self.home, machine=quote(self._machine.name)
        )
        with sender.start(script) as job:
            yield self.address(sender, _home(_until_ready(job, sender, check)))


def _home(lines: list[str]) -> str:
    return next(line.removeprefix("home ") for line in lines if line.startswith("home "))


@contextmanager
def serving(
    machine: Machine, request: CampaignRequest, settings: Tuning, check: Check
) -> Iterator[tuple[Server, dict[Machine, Address]]]:
    """With its data, and with the address for each machine that sends load.

    Leaving removes the server and its folder.
    """
    script = (
        f"{functions(request)}\nsurvey\n{start_command(request, settings)}\necho ready\n"
        f"while :; do sample; sleep {sample_interval_s(request)}; done"
    )
    with ExitStack() as stack:
        job = stack.enter_context(machine.start(script))
        server = Server(job, machine, request, _home(_until_ready(job, machine, check)))
        stack.callback(server.close)
        senders = {
            sender: stack.enter_context(server.reached_from(sender, check))
            for sender in machines_named(request.via, request.ssh_config)
        }
        yield server, senders or {machine: server.address(machine, server.home)}
