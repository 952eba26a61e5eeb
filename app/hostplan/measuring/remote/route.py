"""The way to a server: through a machine near it, or directly, at the cost of a round trip."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter

from hostplan.measuring.remote.ssh import Way
from hostplan.measuring.servers.address import USUAL_PORTS, Address, port_number
from hostplan.measuring.servers.client_settings import own_setting
from hostplan.measuring.servers.connecting import connect, resolved
from hostplan.tools.transactions import Script

FAR_MS = 2.0
"""Within a data centre, and between the zones of a cloud's region, a round trip takes less."""
_DECIDING_SHARE = 0.1
_TRIES = 10


def routed(address: Address, via: Sequence[str], ssh_config: str | Path | None = None) -> Address:
    """Through the first machine. The place is spelled out, as the tunnel hides it from a driver."""
    if not via:
        return address
    address = replace(resolved(address), via=Way(tuple(via), ssh_config))
    if address.family == "postgresql":
        port = address.port or port_number(own_setting("port"), "PGPORT")
        address = replace(address, port=port or USUAL_PORTS["postgresql"])
        if not (address.host or address.socket):
            host = own_setting("host")
            is_folder = host.startswith("/")
            address = replace(address, socket=host) if is_folder else replace(address, host=host)
    if address.socket:
        return resolved(address)
    port = address.port or USUAL_PORTS[address.family]
    return replace(address, host=address.host or "localhost", port=port)


def round_trip_ms(address: Address) -> float:
    """The shortest of several, so that a busy server or computer does not pass for distance."""
    times = []
    with connect(address) as session:
        for _ in range(_TRIES):
            started = perf_counter()
            session.query("SELECT 1")
            times.append(1000 * (perf_counter() - started))
            if times[-1] < FAR_MS:
                break
    return min(times)


def travel_ms(round_trip: float, script: Script) -> float:
    """How long the average transaction spends on the way."""
    weight = sum(each.weight for each in script.transactions)
    return round_trip * sum(len(t.statements) * t.weight for t in script.transactions) / weight


def decides(round_trip: float | None, script: Script, average_ms: float | None) -> bool:
    """Not where the server is so slow that the way hardly counts."""
    if round_trip is None or round_trip < FAR_MS:
        return False
    return travel_ms(round_trip, script) >= _DECIDING_SHARE * (average_ms or 0)
