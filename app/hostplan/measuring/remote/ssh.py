"""Another machine, reached with the system's `ssh`, so that all the user's settings hold."""

import re
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from time import monotonic
from typing import Self

from hostplan.errors import HostplanError
from hostplan.measuring.remote.supervisor import ENDED, HEARTBEAT_S, READY, START, supervised
from hostplan.measuring.servers.address import USUAL_PORTS, Address
from hostplan.measuring.servers.failures import NothingListens, ServerLost, place


class LinkLost(ServerLost):
    """ssh could not reach the machine, or the link to it broke."""


class UnknownHostKey(HostplanError):
    """ssh does not know the machine's key, or knows another."""


class ScriptFailed(HostplanError):
    """A script ended with a status other than 0."""


# None of these touches host keys. In batch mode, ssh refuses a key that it would have asked about.
_OPTIONS = (
    "BatchMode=yes",
    "ConnectTimeout=15",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    "ControlMaster=no",
    "RemoteCommand=none",
    "LogLevel=INFO",
)
# ssh may put the name into a ProxyCommand, which a shell reads.
_NAME = re.compile(r"(?!-)(\w[\w.@+-]*@)?[\w:][\w.:%+-]*")
_LOGIN_S, _CLEAR_UP_S = 60.0, 15.0


@dataclass(frozen=True)
class Machine:
    name: str
    """`[USER@]MACHINE`, where the machine may be an alias in ssh's configuration."""
    ssh_config: str | Path | None = None

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise HostplanError(
                "A machine is written [USER@]MACHINE, with no spaces, quotes or leading dash. "
                "Put a port or any other option in your ssh configuration."
            )

    def run(
        self,
        script: str,
        *,
        files: Mapping[str, str] | None = None,
        stdin: str = "",
        timeout: float = 60.0,
    ) -> str:
        """What a POSIX sh script prints. It runs as with `start`, but its errors are kept apart."""
        with Job(self, supervised(script, files or {}, stdin)) as job:
            job.go()
            deadline, lines = monotonic() + timeout, []
            for line in job.lines():
                if monotonic() > deadline:
                    raise HostplanError(f"{self.name} did not finish within {timeout:g} s.")
                if line is not None:
                    lines.append(line)
            if job.status:
                said = job.complaints() or " ".join(lines[-3:]).strip() or "nothing"
                raise ScriptFailed(f"A command failed on {self.name}. It said: {said}")
        return "\n".join(lines)

    def start(
        self,
        script: str,
        *,
        files: Mapping[str, str] | None = None,
        stdin: str = "",
        held: bool = False,
    ) -> "Job":
        """Run a script in a new private folder that holds the files. If `held`, from `Job.go`."""
        job = Job(self, supervised(f"exec 2>&1\n{script}", files or {}, stdin))
        if not held:
            job.go()
        return job

    @contextmanager
    def tunnel(self, address: Address) -> Iterator[Address]:
        """The address as this machine sees it, for `connect`. TLS still checks its name."""
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        forward = ("-L", f"127.0.0.1:{port}:{_far_end(address)}")
        # Unlike with -N, ssh then ends when Hostplan does.
        program = f"{{ printf '\\n%s\\n' {READY}; cat >/dev/null; exit; }}\n"
        job = Job(self, program, forward)
        try:
            for _ in job.until_ready():
                pass
            if f"cannot listen to port: {port}" in job.complaints(most=100):
                raise LinkLost(f"Another program took the port of the tunnel to {self.name}.")
            try:
                yield replace(address, via=None, tunnel_port=port)
            except HostplanError:
                if refusal := re.search(r"open failed: (.*)", job.complaints()):
                    raise NothingListens(
                        f"{self.name} cannot reach {place(address)} ({refusal[1]}). Give the "
                        "address as that machine sees it, and let its sshd forward connections."
                    ) from None
                raise
        finally:
            job.close(patience_s=0.2)
            # A shared connection (ControlMaster) would keep the port open.
            with suppress(subprocess.TimeoutExpired):
                cancel = self.command("-O", "cancel", *forward)
                subprocess.run(cancel, input=b"", capture_output=True, timeout=5, check=False)

    def command(self, *options: str) -> list[str]:
        if not (ssh := shutil.which("ssh")):
            raise HostplanError("ssh is not installed, or not on the PATH. Install OpenSSH.")
        config = ["-F", str(self.ssh_config)] if self.ssh_config else []
        return [ssh, *config, "-T", *(f"-o{each}" for each in _OPTIONS), *options, "--", self.name]


@dataclass(frozen=True)
class Way:
    """The machines near a server. All send load, and the first leads to it."""

    names: tuple[str, ...]
    ssh_config: str | Path | None = None

    def __post_init__(self) -> None:
        machines_named(self.names, self.ssh_config)

    def tunnel(self, address: Address) -> AbstractContextManager[Address]:
        return Machine(self.names[0], self.ssh_config).tunnel(address)


def way_of(address: Address) -> Way:
    """With no machines, if it is reached directly."""
    return address.via if isinstance(address.via, Way) else Way(())


def machines_named(names: Sequence[str], ssh_config: str | Path | None) -> list[Machine]:
    if len(set(names)) < len(names):
        raise HostplanError("A machine is named twice. Name each once.")
    return [Machine(name, ssh_config) for name in names]


def _far_end(address: Address) -> str:
    """ssh takes what is in brackets as it is, colons too."""
    port = address.port or USUAL_PORTS[address.family]
    if "]" in address.socket + address.host:
        raise HostplanError("ssh cannot forward to a host or socket with ] in its name.")
    if not address.socket:
        return f"[{address.host or 'localhost'}]:{port}"
    is_folder = address.family == "postgresql" and "/.s.PGSQL." not in address.socket
    return f"[{address.socket}/.s.PGSQL.{port}]" if is_folder else f"[{address.socket}]"


class Job:
    """A script on a machine. Closing ends its process group (TERM, then KILL) and its folder.

    The machine does the same by itself once the heartbeat stops.
    """

    def __init__(
        self,
        machine: Machine,
        program: str,
        options: tuple[str, ...] = ("-oClearAllForwardings=yes",),
    ) -> None:
        self.status: int | None = None
        """The script's, once `lines` has ended."""
        self._name, self._is_ready = machine.name, False
        command = [*machine.command(*options), "sh"]
        self._errors = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._ssh = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            # Away from the terminal, so that Ctrl+C reaches only Hostplan.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        self._orders: SimpleQueue[str | None] = SimpleQueue()
        self._answered = Event()
        Thread(target=self._write, args=(program,), daemon=True).start()
        Thread(target=self._read, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def go(self) -> None:
        self.signal(START)

    def signal(self, name: str) -> None:
        """Create an empty file in the script's folder, for which it may be waiting."""
        self._orders.put(name)

    def until_ready(self, every_s: float = 0.2) -> Iterator[None]:
        """Yields now and then until the machine has the files."""
        deadline = monotonic() + _LOGIN_S
        while not self._answered.wait(every_s):
            if monotonic() > deadline:
                raise LinkLost(f"{self._name} did not answer within {_LOGIN_S:.0f} s.")
            yield None
        if not self._is_ready:
            raise self._failure()

    def lines(self, every_s: float = 0.2) -> Iterator[str | None]:
        """The output until the script ends, with `None` every so often. Raises `LinkLost`."""
        yield from self.until_ready(every_s)
        due = monotonic() + every_s
        while self.status is None:
            if (now := monotonic()) >= due:
                due = now + every_s
                yield None
            try:
                line = self._lines.get(timeout=due - now)
            except Empty:
                continue
            if line is None:
                self._lines.put(None)
                raise self._failure()
            if line.startswith(ENDED):
                self.status = int(line.split()[1])
            else:
                yield line

    def complaints(self, most: int = 3) -> str:
        self._errors.seek(0)
        return " ".join(self._errors.read().decode(errors="replace").strip().splitlines()[-most:])

    def close(self, patience_s: float = _CLEAR_UP_S) -> None:
        self._orders.put(None)
        try:
            self._ssh.wait(patience_s if self._is_ready else 0)
        except subprocess.TimeoutExpired:
            self._ssh.terminate()
            self._ssh.wait()
        self._errors.close()

    def _write(self, program: str) -> None:
        assert self._ssh.stdin
        with suppress(OSError), self._ssh.stdin as pipe:
            pipe.write(program.encode())
            pipe.flush()
            # Until then, the shell would take an order for a part of its program.
            self._answered.wait()
            while True:
                try:
                    order = self._orders.get(timeout=HEARTBEAT_S)
                except Empty:
                    order = ""
                if order is None:
                    return
                pipe.write(f"{order}\n".encode())
                pipe.flush()

    def _read(self) -> None:
        assert self._ssh.stdout
        with self._ssh.stdout as pipe:
            for raw in pipe:
                line = raw.decode(errors="replace").removesuffix("\n")
                if self._is_ready:
                    self._lines.put(line)
                elif line == READY:  # What comes before is the greeting of the user's shell.
                    self._is_ready = True
                    self._answered.set()
        self._lines.put(None)
        self._answered.set()

    def _failure(self) -> HostplanError:
        with suppress(subprocess.TimeoutExpired):
            self._ssh.wait(1)
        name, said = self._name, self.complaints().rstrip(".") or "nothing"
        if self._is_ready:
            return LinkLost(
                f"The link to {name} was lost. It stops its work and clears up within a minute."
            )
        if "Host key verification failed" in said:
            return UnknownHostKey(
                f"The host key of {name} is unknown or has changed, so nothing was sent. Log in "
                f"with ssh once yourself, and check the key's fingerprint. ssh said: {said}."
            )
        if "Permission denied (" in said:
            return HostplanError(
                f"{name} refused the login. Hostplan cannot type a password or passphrase: add "
                f"your key to ssh-agent. ssh said: {said}."
            )
        return LinkLost(f"Hostplan cannot work on {name}. ssh said: {said}.")
