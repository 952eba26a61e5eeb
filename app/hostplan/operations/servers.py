"""Saved connections, and their passwords in the system's keyring."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlencode

from hostplan.errors import HostplanError
from hostplan.library.saved import load_servers, remove_server, store_server
from hostplan.measuring.remote.ssh import Way, way_of
from hostplan.measuring.servers.address import Address, parse_url, url_of
from hostplan.operations.workspace import Workspace

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

_SERVICE = "Hostplan"
_SAFE_BACKENDS = tuple(
    f"keyring.backends.{name}"
    for name in ("macOS", "Windows", "SecretService", "libsecret", "kwallet")
)

# A keyring that is locked or broken raises its platform's own errors, so all are caught.


def remember(account: str, password: str) -> bool:
    """Whether there was a keyring to take it."""
    with suppress(Exception):
        if backend := _backend():
            backend.set_password(_SERVICE, account, password)
            return True
    return False


def recall(account: str) -> str:
    with suppress(Exception):
        if backend := _backend():
            return backend.get_password(_SERVICE, account) or ""
    return ""


def forget(account: str) -> None:
    with suppress(Exception):
        if backend := _backend():
            backend.delete_password(_SERVICE, account)


def _backend() -> "KeyringBackend | None":
    import keyring

    chosen = keyring.get_keyring()
    chained = getattr(chosen, "backends", [chosen])
    return next((each for each in chained if type(each).__module__ in _SAFE_BACKENDS), None)


_LONGEST_NAME = 200
_NO_KEYRING = (
    "The connection is saved without its password, because this computer has no unlocked "
    "keyring. Hostplan will ask for it each time."
)


def saved_servers(workspace: Workspace) -> dict[str, Address]:
    """By name, without passwords."""
    return {name: _address(url) for name, url in load_servers(workspace.file).items()}


def save_server(
    workspace: Workspace, name: str, address: Address, *, remember_password: bool
) -> str | None:
    """Replaces a connection of that name. Returns a warning if the password could not be kept."""
    name, url = name.strip(), _url(address)
    if workspace.is_example:
        raise HostplanError("The example cannot keep connections. Use your own library.")
    if not 0 < len(name) <= _LONGEST_NAME or "://" in name:
        raise HostplanError(
            f"Give the connection a name of 1 to {_LONGEST_NAME} characters, not a URL."
        )
    _address(url)  # One that cannot be read back would hide all the others.
    former = load_servers(workspace.file).get(name)
    store_server(workspace.file, name, url)
    if former and (former != url or not remember_password):
        forget(_account(name, former))
    if remember_password and address.password:
        return None if remember(_account(name, url), address.password) else _NO_KEYRING
    return None


def forget_server(workspace: Workspace, name: str) -> None:
    if url := load_servers(workspace.file).get(name):
        remove_server(workspace.file, name)
        forget(_account(name, url))


def with_password(name: str, address: Address) -> Address:
    """With the remembered password, if it has none and is just as it was saved."""
    if address.password:
        return address
    return replace(address, password=recall(_account(name, _url(address))))


def _url(address: Address) -> str:
    """With the way there: from anywhere else, its address may be another server's."""
    if not (way := way_of(address)).names:
        return url_of(address)
    config = Path(way.ssh_config).absolute() if way.ssh_config else ""
    return f"{url_of(address)}#{urlencode({'via': way.names, 'ssh-config': config}, doseq=True)}"


def _address(url: str) -> Address:
    url, _, fragment = url.partition("#")
    if not (way := parse_qs(fragment)):
        return parse_url(url)
    [config] = way.get("ssh-config", [""])
    return replace(parse_url(url), via=Way(tuple(way["via"]), Path(config) if config else None))


def _account(name: str, url: str) -> str:
    """With the URL, so that another library's connection of that name cannot borrow a password."""
    return f"{name} ({url})"
