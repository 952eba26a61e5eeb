"""Saved replies of AWS's APIs."""

import json
from datetime import UTC, datetime

import pytest

from hostplan.importing import formats
from hostplan.importing.prices.aws.offer_json import read_products
from hostplan.importing.prices.aws.replies import read_spot
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions, Unreadable
from hostplan_models.records import Host
from tests.support.aws_prices import ec2, on_demand, price_list

ITEMS = price_list([ec2("m5.large", on_demand(1)), ec2("m5.xlarge", on_demand(2))])
PAGES = [{"PriceList": ITEMS[:1], "NextToken": "more"}, {"PriceList": ITEMS[1:]}]


def parse(text, encoding="utf-8"):
    return formats.parse(Document.from_bytes("reply", text.encode(encoding)), ImportOptions())


def change(zone, price, when, product="Linux/UNIX"):
    return {
        "AvailabilityZone": zone,
        "InstanceType": "m5.large",
        "ProductDescription": product,
        "SpotPrice": price,
        "Timestamp": when,
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(PAGES),
        "\n".join(json.dumps(page, indent=4) for page in PAGES),
        json.dumps(ITEMS),
        "\n".join(ITEMS),
        json.dumps({"PriceList": [json.loads(item) for item in ITEMS]}),
    ],
    ids=["list of pages", "pages in a row", "list of strings", "bare items", "decoded items"],
)
def test_products_however_they_were_saved(text, encoding):
    parsed = parse(text, encoding)
    assert ([offer.hourly for offer in parsed.offers], parsed.problems) == ([1, 2], [])


def test_missing_pages_and_damage_are_reported():
    assert "later pages are missing" in parse(json.dumps(PAGES[0])).problems[0].message
    with pytest.raises(Unreadable, match="cut short"):
        parse(json.dumps(PAGES)[:-20])
    parsed = read_products(["{", {"product": 1}, ITEMS[0]], "reply")
    assert (len(parsed.offers), len(parsed.problems)) == (1, 2)


@pytest.mark.parametrize("step", [1, -1])
def test_spot_keeps_the_newest_linux_price_of_each_zone(step):
    rows = [
        change("us-east-1a", "0.09", "2026-03-06T00:00:00Z", "Windows"),
        change("us-east-1a", "0.04", "2026-03-04T23:30:00-02:00", "Linux/UNIX (Amazon VPC)"),
        change("us-east-1a", "0.03", "2026-03-05T01:00:00.000Z"),
        change("us-east-1b", "0.000000", "2026-03-05T01:00:00Z"),
        change("us-west-2-lax-1a", "0.01", "2026-03-05T01:00:00Z"),
        change("cn-north-1a", "0.2", "2026-03-01T01:00:00"),
    ]
    parsed = parse(json.dumps({"SpotPriceHistory": rows[::step], "NextToken": ""}))
    assert {(o.region, o.zone, o.term, o.hourly, o.currency, o.as_of) for o in parsed.offers} == {
        ("us-east-1", "us-east-1a", "spot", 0.04, "USD", "2026-03-05"),
        ("cn-north-1", "cn-north-1a", "spot", 0.2, "CNY", "2026-03-01"),
    }
    assert not parsed.problems


def test_spot_rows_as_boto3_returns_them():
    when = datetime(2026, 3, 5, tzinfo=UTC)
    parsed = read_spot([change("eu-west-1a", "x", when), change("eu-west-1b", "0.5", when)], "AWS")
    assert [(offer.hourly, offer.as_of) for offer in parsed.offers] == [(0.5, "2026-03-05")]
    assert "Entry 1" in parsed.problems[0].message


def test_instance_types_are_hosts_without_prices():
    described = {
        "InstanceType": "m6gd.large",
        "BurstablePerformanceSupported": False,
        "VCpuInfo": {"DefaultVCpus": 2, "DefaultCores": 2, "DefaultThreadsPerCore": 1},
        "MemoryInfo": {"SizeInMiB": 8192},
        "ProcessorInfo": {"SupportedArchitectures": ["arm64"]},
        "NetworkInfo": {"NetworkPerformance": "Up to 10 Gigabit"},
        "InstanceStorageInfo": {
            "Disks": [{"SizeInGB": 118, "Count": 1, "Type": "ssd"}],
            "NvmeSupport": "required",
        },
    }
    bare = {"InstanceType": "t1.micro", "InstanceStorageInfo": None}
    parsed = parse(json.dumps({"InstanceTypes": [described, bare]}))
    assert parsed.hosts == [
        Host(
            *("aws", "m6gd.large", None, 2, 1, 8, "aarch64", None),
            *("Up to 10 Gigabit", "1 x 118 NVMe SSD"),
            shared_cpu=False,
            local_kind="nvme",
        ),
        Host("aws", "t1.micro"),
    ]
    assert not (parsed.offers or parsed.problems)


def test_instance_types_give_sustained_limits_and_never_bursts():
    cards = [
        {"NetworkCardIndex": 1, "BaselineBandwidthInGbps": 5.0, "PeakBandwidthInGbps": 50.0},
        {"NetworkCardIndex": 0, "BaselineBandwidthInGbps": 0.75, "PeakBandwidthInGbps": 10.0},
    ]
    limits = {
        "BaselineIops": 3600,
        "BaselineThroughputInMBps": 81.25,
        "BaselineBandwidthInMbps": 650,
    }
    bursts = {"MaximumIops": 18750, "MaximumThroughputInMBps": 593.75}
    fast = {
        "InstanceType": "m9d.large",
        "MemoryInfo": {"SizeInMiB": 8192},
        "EbsInfo": {"EbsOptimizedInfo": limits | bursts},
        "NetworkInfo": {"DefaultNetworkCardIndex": 0, "NetworkCards": cards},
        "InstanceStorageInfo": {"TotalSizeInGB": 75},
    }
    disks = {"Disks": [{"SizeInGB": 1980, "Count": 3, "Type": "hdd"}], "NvmeSupport": "required"}
    dense = {"InstanceType": "d9.large", "InstanceStorageInfo": disks}
    diskless = {"InstanceType": "m9.large", "InstanceStorageSupported": False}
    host, spinning, bare = parse(json.dumps({"InstanceTypes": [fast, dense, diskless]})).hosts
    assert (host.disk_iops, host.network_gbit, host.network_most_gbit) == (3600, 0.75, 10)
    assert (host.disk_mibs, host.local_gib) == pytest.approx((77.486, 69.849), abs=0.001)
    assert (spinning.local_kind, spinning.local_gib, spinning.disk_iops) == ("hdd", None, None)
    assert bare.local_gib == 0
