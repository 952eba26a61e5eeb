"""Where the bundle starts, be it as Hostplan, as a load worker or as a tool's guard."""

import ctypes
import os
import sys

from hostplan.measuring.generators.processes import GUARD_ARGUMENT, guard_if_asked


def _keep_libraries_private() -> None:
    """Other programs, such as pgbench or a PDF viewer, must load the system's libraries."""
    if sys.platform == "linux":
        # The loader has read the path already, so this process keeps the bundle's.
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
        # Workers and guards then have to set the path up for themselves.
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    elif sys.platform == "win32" and sys.argv[1:2] == [GUARD_ARGUMENT]:
        ctypes.windll.kernel32.SetDllDirectoryW(None)


def start() -> None:
    _keep_libraries_private()
    guard_if_asked()

    from hostplan.measuring.generators.worker import serve_if_asked

    serve_if_asked()

    from hostplan.cli import main

    main()


if __name__ == "__main__":
    start()
