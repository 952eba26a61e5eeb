"""What a benchmarked machine says of itself, whether through SSH or in a result file."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from hostplan.catalog.processors import processor_key
from hostplan.importing.tuning import DEFAULTS, merge_tuning
from hostplan.reading.results import ServerSettings
from hostplan_models.hostindex import HostIndex
from hostplan_models.records import Host, Tuning
from hostplan_models.records.runs import ResourceUse

_CACHES = ("innodb_buffer_pool_size", "shared_buffers")
_SECTOR_BYTES = 512


class Survey(NamedTuple):
    instance_type: str
    """Empty unless the firmware names it, as that of EC2's Nitro hosts does."""
    hardware: Host
    disk: str
    """The folder in which the server is started."""
    device: str
    free_gib: float
    cache_mib: int
    packages: tuple[str, ...]
    """Those that it lacks."""

    def host(self, label: str, known: HostIndex) -> tuple[str, Host | None]:
        """The label of its runs, and the host to add if that label is new."""
        if not label and (listed := known.get("aws", self.instance_type)):
            return known.label(listed), None
        label = label or self.instance_type or self.hardware.id
        return label, None if known.matches(label) else self.hardware._replace(id=label)


def read_survey(lines: Iterable[str]) -> Survey:
    """Raises `KeyError` or `ValueError` if a line is missing or damaged."""
    said = {name: text.strip() for name, _, text in (line.partition(" ") for line in lines)}
    vcpus, memory_gib = int(said["vcpus"]), int(said["memory_kib"]) / 2**20
    # Named after its hardware, since different machines often share a name such as localhost.
    model = re.sub(r"\W+", "-", processor_key(said["cpu"])).strip("-") or said["arch"]
    instance_type = said["product"] if said["vendor"] == "Amazon EC2" else ""
    # A virtual machine's disk may be billed apart. Only x86 has a flag that tells of a hypervisor.
    is_metal = (said["arch"], said["virtual"], instance_type) == ("x86_64", "0", "")
    owns_disk = is_metal and said["device"].startswith("/dev/")
    hardware = Host(
        "",
        f"{model}-{vcpus}vcpu-{memory_gib:.0f}gib",
        vcpus=float(vcpus),
        threads_per_core=int(said["threads"]) if said["threads"].isdecimal() else None,
        memory_gib=round(memory_gib, 1),
        arch=said["arch"],
        cpu=said["cpu"] or None,
        disk_gib=round(int(said["disk_kib"]) / 2**20) if owns_disk else None,
    )
    return Survey(
        instance_type,
        hardware,
        said["disk"],
        said["device"],
        int(said["free_kib"]) / 2**20,
        int(said["cache_mib"]),
        tuple(said["packages"].split()),
    )


def campaign_settings(settings: ServerSettings, asked: Tuning) -> ServerSettings:
    """The tuning has all that was asked for, as the server took it, but no cache sized for it."""
    reported, usual = dict(settings.rest + settings.tuning), DEFAULTS[settings.family]
    taken = tuple((name, reported.get(name, value)) for name, value in asked)
    sized = tuple(item for item in settings.tuning if item[0] in _CACHES and item not in taken)
    kept = tuple(item for item in settings.tuning if item not in sized)
    rest = tuple(item for item in settings.rest if item[0] not in usual and item not in taken)
    return settings._replace(tuning=merge_tuning(taken, kept), rest=sized + rest)


class Counters(NamedTuple):
    """The numbers of a `sample` line. CPU time is in the kernel's ticks."""

    seconds: float
    ticks: float
    busy: float
    waiting: float
    generator: float
    operations: float
    sectors: float
    received: float
    sent: float


def read_counters(line: str) -> Counters:
    return Counters._make(map(float, line.split()[1:]))


def use_during(samples: Iterable[Counters]) -> ResourceUse | None:
    """From samples of one step. The generator has ticks only while it runs."""
    taken = list(samples)
    if running := [i for i, each in enumerate(taken) if each.generator]:
        taken = taken[running[0] : running[-1] + 1]
    if len(taken) < 2:
        return None
    used = Counters._make(after - before for before, after in zip(taken[0], taken[-1], strict=True))
    if used.seconds <= 0 or used.ticks <= 0:
        return None
    # A process of the same name that ends meanwhile takes its ticks out of the sum.
    sending = sum(max(0, after.generator - before.generator) for before, after in pairwise(taken))
    moved = max(used.received, used.sent)
    return ResourceUse(
        cpu=round(used.busy / used.ticks, 4),
        generator_cpu=round(min(sending, used.busy) / used.ticks, 4),
        iops=round(used.operations / used.seconds, 1),
        disk_mib=round(used.sectors * _SECTOR_BYTES / 2**20 / used.seconds, 3),
        network_gbit=round(moved * 8e-9 / used.seconds, 6) if moved > 0 else None,
        io_wait=round(max(0, used.waiting) / used.ticks, 4),
    )
