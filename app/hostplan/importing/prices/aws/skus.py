"""The products and regions of AWS's price list."""

import re

from msgspec import Struct

from hostplan.importing.prices.aws import PROVIDER, service_of
from hostplan.reading.spellings import squash
from hostplan_models.pricing.storage import AURORA_MODES
from hostplan_models.records import Host, Offer, StoragePrice

_CODES = {
    "Africa (Cape Town)": "af-south-1",
    "Asia Pacific (Hong Kong)": "ap-east-1",
    "Asia Pacific (Jakarta)": "ap-southeast-3",
    "Asia Pacific (Mumbai)": "ap-south-1",
    "Asia Pacific (Osaka)": "ap-northeast-3",
    "Asia Pacific (Osaka-Local)": "ap-northeast-3",
    "Asia Pacific (Seoul)": "ap-northeast-2",
    "Asia Pacific (Singapore)": "ap-southeast-1",
    "Asia Pacific (Sydney)": "ap-southeast-2",
    "Asia Pacific (Tokyo)": "ap-northeast-1",
    "AWS GovCloud (US)": "us-gov-west-1",
    "AWS GovCloud (US-East)": "us-gov-east-1",
    "AWS GovCloud (US-West)": "us-gov-west-1",
    "Canada (Central)": "ca-central-1",
    "China (Beijing)": "cn-north-1",
    "China (Ningxia)": "cn-northwest-1",
    "EU (Frankfurt)": "eu-central-1",
    "EU (Ireland)": "eu-west-1",
    "EU (London)": "eu-west-2",
    "EU (Milan)": "eu-south-1",
    "EU (Paris)": "eu-west-3",
    "EU (Stockholm)": "eu-north-1",
    "Middle East (Bahrain)": "me-south-1",
    "South America (Sao Paulo)": "sa-east-1",
    "US East (N. Virginia)": "us-east-1",
    "US East (Ohio)": "us-east-2",
    "US West (N. California)": "us-west-1",
    "US West (Oregon)": "us-west-2",
}


def region_at(location: str) -> str:
    """An unknown place keeps its name, so that its prices never pass for another region's."""
    return _CODES.get(location.replace("Europe (", "EU ("), location.lower())


# What a product of AWS's price list is. Most only look like a host, and are left out.

_ENGINES = {
    "MySQL": "mysql",
    "MariaDB": "mariadb",
    "PostgreSQL": "postgresql",
    "Oracle": "oracle",
    "SQL Server": "sql-server",
    "Db2": "db2",
    "Amazon Aurora": "aurora-mysql",
    "Aurora MySQL": "aurora-mysql",
    "Aurora PostgreSQL": "aurora-postgresql",
}
_DEPLOYMENTS = {
    "Single-AZ": "single-az",
    "Multi-AZ": "multi-az",
    "Multi-AZ (SQL Server Mirror)": "multi-az",
    "Multi-AZ (readable standbys)": "multi-az-cluster",
}
# A usage type starts with a code of its region, except in us-east-1.
_EC2_USAGE = re.compile(r"(?:^|-)BoxUsage(?::|$)|^$")
_RDS_USAGE = re.compile(r"(?:^|-)(?:Instance|Multi-AZ|Multi-AZCluster|Mirror)Usage|^$")
_VOLUME_USAGE = re.compile(r"(?:^|-)(EBS:|Aurora:|RDS:)(Multi-AZCluster-|Multi-AZ-|Mirror-|)(.+)")
_VOLUME_DEPLOYMENTS = {
    "": "single-az",
    "Multi-AZ-": "multi-az",
    "Mirror-": "multi-az",
    "Multi-AZCluster-": "multi-az-cluster",
}
_VOLUMES = {
    "EBS:VolumeUsage": ("magnetic", "gib"),
    "EBS:VolumeUsage.gp2": ("gp2", "gib"),
    "EBS:VolumeUsage.gp3": ("gp3", "gib"),
    "EBS:VolumeP-IOPS.gp3": ("gp3", "iops"),
    "EBS:VolumeP-Throughput.gp3": ("gp3", "mibs"),
    "EBS:VolumeUsage.piops": ("io1", "gib"),
    "EBS:VolumeP-IOPS.piops": ("io1", "iops"),
    "EBS:VolumeUsage.io2": ("io2", "gib"),
    "EBS:VolumeP-IOPS.io2": ("io2", "iops"),
    "EBS:VolumeP-IOPS.io2.tier2": ("io2", "iops"),
    "EBS:VolumeP-IOPS.io2.tier3": ("io2", "iops"),
    "EBS:VolumeUsage.st1": ("st1", "gib"),
    "EBS:VolumeUsage.sc1": ("sc1", "gib"),
    "RDS:StorageUsage": ("magnetic", "gib"),
    "RDS:GP2-Storage": ("gp2", "gib"),
    "RDS:GP3-Storage": ("gp3", "gib"),
    "RDS:GP3-PIOPS": ("gp3", "iops"),
    "RDS:GP3-Throughput": ("gp3", "mibs"),
    "RDS:PIOPS-Storage": ("io1", "gib"),
    "RDS:PIOPS": ("io1", "iops"),
    "RDS:PIOPS-Storage-IO2": ("io2", "gib"),
    "RDS:IO2-PIOPS": ("io2", "iops"),
    "Aurora:StorageUsage": ("standard", "gib"),
    "Aurora:StorageIOUsage": ("standard", "requests"),
    "Aurora:IO-OptimizedStorageUsage": ("io-optimized", "gib"),
}
_TIER_STARTS = {"tier2": 32_000.0, "tier3": 64_000.0}
_AMOUNT = re.compile(r"\d[\d,]*(?:\.\d+)?")


class Attributes(Struct, rename="camel", frozen=True, gc=False):
    """Named as AWS names them. Old files lack many, so an empty one excludes nothing."""

    usagetype: str = ""
    operation: str = ""
    location: str = ""
    location_type: str = ""
    region_code: str = ""
    instance_type: str = ""
    vcpu: str = ""
    memory: str = ""
    physical_processor: str = ""
    network_performance: str = ""
    storage: str = ""
    operating_system: str = ""
    tenancy: str = ""
    pre_installed_sw: str = ""
    capacitystatus: str = ""
    marketoption: str = ""
    license_model: str = ""
    database_engine: str = ""
    database_edition: str = ""
    deployment_option: str = ""
    deployment_model: str = ""
    unbundled_licensing: str = ""
    limitlesspreview: str = ""


def unpriced(product: Attributes) -> Offer | StoragePrice | None:
    """The record that the product's charges would complete, if it is one that can be planned on."""
    if product.location_type not in ("AWS Region", "") or product.deployment_model == "Custom":
        return None
    region = product.region_code or region_at(product.location)
    if not product.instance_type:
        return _volume(product, region)
    if product.database_engine:
        return _database(product, region)
    return Offer(PROVIDER, product.instance_type, region) if _is_plain_linux(product) else None


def for_each_engine(price: StoragePrice) -> list[StoragePrice]:
    """Aurora's prices for “Any” engine hold for its own two, and for none of RDS's."""
    if price.engine or price.volume not in AURORA_MODES:
        return [price]
    return [price._replace(engine=engine) for engine in ("aurora-mysql", "aurora-postgresql")]


def host_of(product: Attributes) -> Host:
    cpu = _stated(product.physical_processor)
    return Host(
        PROVIDER,
        product.instance_type,
        vcpus=_amount(product.vcpu),
        memory_gib=_amount(product.memory),
        arch=_architecture(cpu or ""),
        cpu=cpu,
        network=_stated(product.network_performance),
        local_storage=product.storage if product.storage[:1].isdigit() else None,
        shared_cpu=True if re.match(r"(db\.)?t\d", product.instance_type) else None,
        service=service_of(product.instance_type),
    )


def _is_plain_linux(product: Attributes) -> bool:
    return (
        product.operating_system == "Linux"
        and product.operation in ("RunInstances", "")
        and product.tenancy in ("Shared", "")
        and product.pre_installed_sw in ("NA", "")
        and product.capacitystatus in ("Used", "")
        and product.marketoption in ("OnDemand", "")
        and product.license_model != "Bring your own license"
        and bool(_EC2_USAGE.search(product.usagetype))
    )


def _database(product: Attributes, region: str) -> Offer | None:
    engine = _ENGINES.get(product.database_engine)
    deployment = _DEPLOYMENTS.get(product.deployment_option)
    # An unbundled price leaves out the SQL Server and Windows fees, which another list holds.
    is_partial = product.unbundled_licensing.lower() == "true"
    is_instance = _RDS_USAGE.search(product.usagetype) and product.limitlesspreview != "Yes"
    if not (engine and deployment and is_instance) or is_partial:
        return None
    edition = _edition(product)
    return Offer(
        PROVIDER,
        product.instance_type,
        region,
        engine=engine,
        edition=edition,
        deployment=deployment,
    )


def _edition(product: Attributes) -> str:
    if "iooptimized" in squash(product.usagetype + product.storage):
        return "io-optimized"
    parts = (product.database_edition.lower(), product.license_model.lower())
    return ", ".join(part for part in parts if part not in ("", "na", "no license required"))


def _volume(product: Attributes, region: str) -> StoragePrice | None:
    found = _VOLUME_USAGE.search(product.usagetype)
    if not found or found[1] + found[3] not in _VOLUMES:
        return None
    service, copies, usage = found.groups()
    price = StoragePrice(PROVIDER, region, *_VOLUMES[service + usage])
    if service == "EBS:":
        return price._replace(above=_TIER_STARTS.get(usage.rpartition(".")[2], 0.0))
    stated = "SQL Server" if copies == "Mirror-" else product.database_engine
    engine = "" if stated in ("Any", "") else _ENGINES.get(stated)
    if engine is None:
        return None
    return price._replace(deployment=_VOLUME_DEPLOYMENTS[copies], engine=engine)


def _architecture(cpu: str) -> str | None:
    """The list calls both architectures “64-bit”."""
    if "Graviton" in cpu:
        return "aarch64"
    return "x86_64" if "Intel" in cpu or "AMD" in cpu else None


def _stated(text: str) -> str | None:
    return None if text in ("", "NA", "Variable") else text


def _amount(text: str) -> float | None:
    found = _AMOUNT.match(text)
    return float(found[0].replace(",", "")) or None if found else None
