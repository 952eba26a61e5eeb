import subprocess
import sys
from dataclasses import replace

import pytest

from hostplan.cli.root import run
from hostplan.errors import HostplanError
from hostplan.measuring.remote.ssh import Way
from hostplan.measuring.servers.address import parse_url, url_of
from hostplan.operations.servers import forget_server, save_server, saved_servers, with_password
from tests.support.logins import MemoryKeyring
from tests.support.servers import address_of, url_with_password

ADDRESS = parse_url("mysql://me:hunter2@db/shop?sslmode=require")
BARE = replace(ADDRESS, password="")


def test_the_password_goes_to_the_keyring_alone(workspace, os_keyring):
    assert save_server(workspace, "shop", ADDRESS, remember_password=True) is None
    assert saved_servers(workspace) == {"shop": BARE}
    assert b"hunter2" not in workspace.file.path.read_bytes()
    assert with_password("shop", BARE) == ADDRESS
    for changed in (replace(BARE, host="other"), replace(BARE, tls="disable")):
        assert with_password("shop", changed) == changed
    forget_server(workspace, "shop")
    assert saved_servers(workspace) == os_keyring.passwords == {}


@pytest.mark.parametrize(("address", "remember"), [(ADDRESS, False), (replace(BARE, port=1), True)])
def test_saving_again_leaves_no_password_behind(workspace, os_keyring, address, remember):
    save_server(workspace, "shop", ADDRESS, remember_password=True)
    save_server(workspace, "shop", address, remember_password=remember)
    assert os_keyring.passwords == {}


def test_no_keyring_or_one_that_is_not_the_systems(workspace, monkeypatch):
    assert "ask for it" in save_server(workspace, "shop", ADDRESS, remember_password=True)
    monkeypatch.setattr("keyring.core._keyring_backend", foreign := MemoryKeyring())
    assert "ask for it" in save_server(workspace, "shop", ADDRESS, remember_password=True)
    assert foreign.passwords == {}
    assert with_password("shop", saved_servers(workspace)["shop"]) == BARE


def test_what_cannot_be_saved(workspace, example):
    for where, name in ((example, "shop"), (workspace, " "), (workspace, "mysql://me:pw@db")):
        with pytest.raises(HostplanError, match=r"example|name"):
            save_server(where, name, ADDRESS, remember_password=False)
        assert saved_servers(where) == {}


def test_observing_a_saved_connection(server, workspace, os_keyring, hostplan):
    save_server(workspace, "shop", address_of(server), remember_password=True)
    seen = hostplan("observe", "shop", "--seconds", 0.1, "--tls", "disable")
    assert not seen["is_encrypted"]
    assert "128M" in seen["tuning"].values()
    assert "saved connections: shop" in hostplan("observe", "shoe", status=1)["error"]


def test_a_connection_keeps_its_way_through_ssh(
    server, workspace, os_keyring, hostplan, ssh_server
):
    way = Way(("load1", "load2"), ssh_server.config)
    save_server(workspace, "shop", address_of(server, via=way), remember_password=True)
    saved = saved_servers(workspace)["shop"]
    assert saved.via == way
    # From this computer, the same address may lead to another server.
    assert not with_password("shop", replace(saved, via=None)).password
    asked = (
        "--host",
        "h",
        "--connections",
        2,
        "--seconds",
        1,
        "--warm-up",
        0,
        "--rows",
        100,
        "--yes",
    )
    [run] = hostplan("quicktest", "shop", *asked)["runs"]
    assert "built-in" not in run["workload"]
    assert "host key" in hostplan("observe", "shop", "--via", "stranger", status=1)["error"]


def test_a_terminal_is_asked_for_the_password(server, hostplan, monkeypatch):
    url = url_of(address_of(server))
    assert "password" in hostplan("observe", url, status=1)["error"]
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("click.termui.hidden_prompt_func", lambda _prompt: server.password)
    assert hostplan("observe", url, "--seconds", 0.1, "--ca-file", server.ca_file)["is_encrypted"]


def test_no_output_holds_the_password(server, capsys):
    url = url_with_password(server)
    calls = ([url], [f"{url}x"], [f"{url}?x"], [url.replace("://", ":")], ["shop", url])
    statuses = [run(["observe", *call, "--seconds=0.1"]) for call in calls]
    output = capsys.readouterr()
    assert statuses == [0, 1, 1, 1, 2]
    assert "Free connections" in output.out
    assert server.password not in output.out + output.err


def test_only_the_driver_in_use_is_loaded(server):
    code = (
        "import sys, hostplan; hostplan.run('observe', sys.argv[1], '--seconds=0.1');"
        "print(*{'pymysql', 'psycopg2', 'keyring', 'PySide6'} & sys.modules.keys())"
    )
    command = [sys.executable, "-c", code, url_with_password(server)]
    loaded = subprocess.check_output(command, text=True).split()
    assert loaded == ["pymysql" if server.family == "mysql" else "psycopg2"]
