"""The failures that a user is told about, and the progress that lets one cancel."""

from collections.abc import Callable


class HostplanError(Exception):
    """A refusal or failure whose message names the cause and the remedy."""

    code: str | None = None
    """Stable, where a demand was refused."""


class Cancelled(HostplanError):
    """The user stopped the work."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")


Progress = Callable[[str, float | None], None]
"""Told what is going on and the share done, if known. Raises `Cancelled` to stop the work."""


def silent(_activity: str, _share: float | None) -> None:
    """Progress that nobody watches."""


class NeedsCredentials(HostplanError):
    """AWS refused prices that its public files would give."""
