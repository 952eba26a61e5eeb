"""Starting child processes, and the guard that ends a tool as soon as Hostplan stops or dies."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from threading import Thread


def start_child(
    module: str, *arguments: str, variables: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """With pipes both ways. A frozen application starts itself, and knows by the arguments."""
    # Not multiprocessing: that would run the caller's main module again in each child.
    how = [] if getattr(sys, "frozen", False) else ["-Pm", f"hostplan.measuring.{module}"]
    path = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    return subprocess.Popen(
        [sys.executable, *how, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **(variables or {}), **path},
        # Away from the terminal, so that Ctrl+C reaches only the parent.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


# A process that runs a tool, and ends it as soon as Hostplan stops or dies. Either closes this
# process's input. It then removes the tool's folder, which a killed Hostplan could not.

GUARD_ARGUMENT = "--guard-tool"
ENDED = "ended"


def guard_if_asked() -> None:
    """A frozen application starts itself as the guard, so its entry point calls this first."""
    if sys.argv[1:2] == [GUARD_ARGUMENT]:
        _guard(sys.argv[2], sys.argv[3:])
        sys.exit()


def _guard(folder: str, command: list[str]) -> None:
    # It keeps Hostplan's working folder, so that a relative path names the same certificate.
    tool = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=1,
        stderr=1,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    Thread(target=_report_end, args=(tool,), daemon=True).start()
    os.read(0, 1)
    tool.kill()
    tool.wait()
    shutil.rmtree(folder, ignore_errors=True)


def _report_end(tool: subprocess.Popen[bytes]) -> None:
    status = tool.wait()
    used = os.times()
    with suppress(OSError):
        os.write(1, f"\n{ENDED} {status} {used.children_user + used.children_system}\n".encode())


if __name__ == "__main__":
    guard_if_asked()
