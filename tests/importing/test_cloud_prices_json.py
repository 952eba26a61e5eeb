"""The prices in these feeds are made up."""

import json

import pytest

from hostplan.importing import formats
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions, Unreadable
from hostplan_models.records import Host


def read(feed):
    text = feed if isinstance(feed, str) else json.dumps(feed)
    parsed = formats.parse(Document.from_bytes("feed.json", text.encode()), ImportOptions())
    assert len({offer.key for offer in parsed.offers}) == len(parsed.offers)
    assert all(offer.hourly > 0 and offer.source.excerpt for offer in parsed.offers)
    return parsed


def instance(name, platforms, region="eu-west-1", **specs):
    return {"instance_type": name, "pricing": {region: platforms}, **specs}


def item(price, **changes):
    return {
        "currencyCode": "EUR",
        "retailPrice": price,
        "armRegionName": "westeurope",
        "effectiveStartDate": "2021-11-01T00:00:00Z",
        "productName": "Virtual Machines Dsv5 Series",
        "skuName": "D2s v5",
        "armSkuName": "Standard_D2s_v5",
        "serviceName": "Virtual Machines",
        "unitOfMeasure": "1 Hour",
        "type": "Consumption",
    } | changes


def sku(description, price, usage="OnDemand", currency="USD"):
    money = {"currencyCode": currency, "units": str(int(price)), "nanos": round(price % 1 * 1e9)}
    unit = "GiBy.h" if "Ram" in description else "h"
    expression = {"usageUnit": unit, "tieredRates": [{"unitPrice": money}]}
    return {
        "description": description,
        "category": {"usageType": usage},
        "serviceRegions": ["us-east1"],
        "pricingInfo": [{"effectiveTime": "2025-03-04T10:00:00Z", "pricingExpression": expression}],
    }


def pair(description, usage="OnDemand", core="Core"):
    return [sku(description.format(core), 1.5, usage), sku(description.format("Ram"), 0.25, usage)]


def test_ec2_instances_give_linux_prices_of_every_term():
    reserved = {"yrTerm1Standard.allUpfront": "0.05", "yrTerm3Convertible.noUpfront": "0.04"}
    platforms = {
        "linux": {"ondemand": "0.1", "spot_avg": "0.03", "spot_min": "N/A", "reserved": reserved},
        "mswin": {"ondemand": "0.2"},
        "dedicated": {"ondemand": "0.3"},
        "emr": {"emr": "0.01"},
    }
    specs = {"vCPU": 2, "memory": 8, "arch": ["arm64"], "burst_minutes": 60}
    parsed = read(
        [instance("t9g.large", platforms, **specs), instance("mac9.metal", {"linux": "0"})]
    )
    found = {
        (o.term, o.payment, o.offer_class, o.recurring_hourly, o.upfront) for o in parsed.offers
    }
    assert found == {
        ("on-demand", "", "", 0.1, 0),
        ("spot", "", "average", 0.03, 0),
        ("1-year", "all-upfront", "standard", 0, 438),
        ("3-year", "no-upfront", "convertible", 0.04, 0),
    }
    assert parsed.hosts == [
        Host(
            "aws",
            "t9g.large",
            vcpus=2,
            memory_gib=8,
            arch="aarch64",
            shared_cpu=True,
            service="self-managed",
        )
    ]
    assert not parsed.problems


@pytest.mark.parametrize(
    "engines",
    [
        {"14": 0.25, "16": 0.29, "PostgreSQL": 0.9, "220": 0.9, "5": 0.2, "Oracle": 0.2},
        {"PostgreSQL": 0.25, "Amazon Aurora": 0.29, "SQL Server": 0.9, "Oracle": 0.2},
    ],
)
def test_rds_engines_count_once_and_without_hidden_editions(engines):
    platforms = {engine: {"ondemand": price} for engine, price in engines.items()}
    parsed = read(instance("db.r9.large", platforms, vcpu="2", memory="16"))
    assert {(o.engine, o.deployment, o.hourly) for o in parsed.offers} == {
        ("postgresql", "single-az", 0.25),
        ("aurora-mysql", "single-az", 0.29),
    }
    assert parsed.hosts == [Host("aws", "db.r9.large", vcpus=2, memory_gib=16, service="rds")]


def test_the_sites_other_clouds_are_not_taken_for_aws_nor_yuan_for_dollars():
    linux = {"linux": {"ondemand": 0.1}}
    parsed = read([instance("d2sv5", linux)])
    assert not parsed.offers
    assert "No Linux price of EC2" in parsed.problems[0].message
    assert read([instance("m5.large", linux, "cn-north-1")]).usual_currency == "CNY"


def test_azure_keeps_linux_terms_and_no_look_alike():
    parsed = read(
        [
            item(0.1, savingsPlan=[{"retailPrice": 0.08, "term": "1 Year"}]),
            item(0.02, skuName="D2s v5 Spot"),
            item(1051.2, type="Reservation", reservationTerm="3 Years"),
            item(0.2, productName="Virtual Machines Dsv5 Series Windows"),
            item(0.2, productName="Virtual Machines Dsv5 Srs Win"),
            item(0.2, productName="Dsv5 Series CloudServices"),
            item(0.01, skuName="D2s v5 Low Priority"),
            item(0.09, type="DevTestConsumption"),
            item(0.3, serviceName="Azure Database for PostgreSQL"),
            item(5.0, armSkuName="Dsv5_Type1"),
            item(0.0, armRegionName="eastus"),
        ]
    )
    assert {(o.term, o.offer_class, o.upfront): o.hourly for o in parsed.offers} == pytest.approx(
        {
            ("on-demand", "", 0): 0.1,
            ("1-year", "savings-plan", 0): 0.08,
            ("spot", "", 0): 0.02,
            ("3-year", "", 1051.2): 0.04,
        }
    )
    assert {(o.host, o.currency) for o in parsed.offers} == {("Standard_D2s_v5", "EUR")}
    assert not parsed.problems


def test_azure_prices_are_the_current_ones_dated_by_the_newest():
    spot = {"skuName": "D2s v5 Spot"}
    parsed = read(
        [
            item(0.1),
            item(0.9, effectiveStartDate="2098-01-01T00:00:00Z"),
            item(0.03, effectiveStartDate="2024-05-01T00:00:00Z", **spot),
            item(0.02, effectiveEndDate="2024-04-30T00:00:00Z", **spot),
            item(0.5, armRegionName="eastus", effectiveEndDate="2022-01-31T00:00:00Z"),
        ]
    )
    assert {o.hourly: o.as_of for o in parsed.offers} == {
        0.1: "2024-05-01",
        0.03: "2024-05-01",
        0.5: "2022-01-31",
    }


def test_azure_names_a_bad_item_and_a_size_without_specifications():
    parsed = read({"Items": [item("soon"), item(0.1, armSkuName="Standard_Z9")]})
    assert [offer.host for offer in parsed.offers] == ["Standard_Z9"]
    bad, unknown = parsed.problems
    assert "Entry 1" in bad.message
    assert "Standard_Z9" in unknown.message


@pytest.mark.parametrize(
    ("skus", "host", "term", "hourly"),
    [
        (pair("N2 Instance {} running in Americas"), "n2-standard-4", "on-demand", 8.002),
        (pair("E2 Instance {} running in Americas"), "e2-micro", "on-demand", 0.625),
        (pair("Compute optimized {} running in Americas"), "c2-standard-4", "on-demand", 8.002),
        (pair("C4A Arm Instance {} running in Americas"), "c4a-standard-4", "on-demand", 10),
        (
            pair("Spot Preemptible N2D AMD Instance {} running in Americas", "Preemptible"),
            *("n2d-standard-4", "spot", 10),
        ),
        (
            pair("Commitment v1: {} in Americas for 3 Year", "Commit3Yr", "Cpu"),
            *("n1-standard-4", "3-year", 9.75),
        ),
        (
            [sku("Micro Instance with burstable CPU running in Americas", 0.5)],
            *("f1-micro", "on-demand", 0.35),
        ),
    ],
)
def test_google_prices_a_series_from_cores_and_memory(skus, host, term, hourly):
    offers = {offer.host: offer for offer in read({"skus": skus}).offers}
    assert {name.partition("-")[0] for name in offers} == {host.partition("-")[0]}
    assert not any("lssd" in name for name in offers)
    found = offers[host]
    assert (found.term, found.hourly) == (term, hourly)
    assert (found.region, found.currency, found.as_of) == ("us-east1", "USD", "2025-03-04")


@pytest.mark.parametrize(
    "skus",
    [
        pair("Custom Instance {} running in Americas"),
        pair("N2 Custom Extended Instance {} running in Americas"),
        pair("N2 Sole Tenancy Instance {} running in Americas"),
        pair("Memory Optimized Upgrade Premium for Memory-optimized Instance {} running in Iowa"),
        pair("A2 Instance {} running in Americas"),
        pair("Z3 Instance {} running in Americas"),
        [sku("N2 Instance Core running in Americas", 1)],
        [
            sku("N2 Instance Core running in Americas", 1),
            sku("N2 Instance Ram running in Americas", 1, currency="IDR"),
        ],
    ],
)
def test_google_says_why_nothing_is_priced(skus):
    parsed = read({"skus": skus})
    assert not parsed.offers
    assert ["Ram SKU" in problem.message for problem in parsed.problems] == [True]


def test_pages_read_alike_however_they_were_saved():
    skus = pair("N2 Instance {} running in Americas")
    pages = [{"skus": [entry], "nextPageToken": "x"} for entry in skus]
    expected = read({"skus": skus}).offers
    assert expected
    for feed in (skus, pages, pages * 2, "\n".join(map(json.dumps, pages))):
        assert read(feed).offers == expected
    assert ["one page" in problem.message for problem in read(pages).problems] == [True]
    assert not read([pages[0], {"skus": skus[1:], "nextPageToken": ""}]).problems


@pytest.mark.parametrize("lost", [1, 30])
def test_a_file_cut_short_is_refused(lost):
    with pytest.raises(Unreadable, match="cut short"):
        read(json.dumps([item(0.1), item(0.1)])[:-lost])


def stored(parsed):
    return {(p.volume, p.measure, p.deployment, p.engine): p.monthly for p in parsed.storage}


def meter(price, product, sku, name, unit="1 Hour", **changes):
    names = {"productName": product, "skuName": sku, "meterName": name, "armSkuName": ""}
    return item(price, serviceName="Other", unitOfMeasure=unit, **names, **changes)


def test_azure_flexible_servers_are_priced_by_size_or_by_vcore():
    postgresql, mysql = (f"Azure Database for {e} Flexible Server" for e in ("PostgreSQL", "MySQL"))
    general = f"{postgresql} General Purpose Ddsv5 Series Compute"
    parsed = read(
        [
            meter(0.1, general, "vCore", "vCore"),
            meter(0.1, general, "1 vCore", "vCore"),
            meter(0.39, general, "4 vCore", "vCore"),
            meter(438, general, "vCore", "vCore", type="Reservation", reservationTerm="1 Year"),
            meter(
                1.1, f"{mysql} Memory Optimized Edsv5 Series Compute", "Standard_E8d_v5", "8 vCore"
            ),
            meter(9, f"{mysql} Burstable BS Series Compute", "B1MS", "B1MS"),
        ]
    )
    found = {(o.host, o.engine, o.term): o.hourly for o in parsed.offers}
    assert found["GP_Standard_D4ds_v5", "postgresql", "on-demand"] == 0.39
    assert found["GP_Standard_D8ds_v5", "postgresql", "on-demand"] == 0.8
    assert found["GP_Standard_D8ds_v5", "postgresql", "1-year"] == pytest.approx(0.4)
    assert [(o.host, o.hourly) for o in parsed.offers if o.engine == "mysql"] == [
        ("MO_Standard_E8ds_v5", 1.1)
    ]
    assert [(h.vcpus, h.memory_gib, h.service) for h in parsed.hosts] == [(8, 64, "azure-flexible")]
    assert not parsed.problems


def test_azure_disks_are_priced_by_the_month():
    fixed = "Premium SSD Managed Disks"
    v2 = "Azure Premium SSD v2", "Premium LRS"
    space = "Storage", "Storage Data Stored", "1 GB/Month"
    parsed = read(
        [
            meter(20, fixed, "P10 LRS", "P10 LRS Disk", "1/Month"),
            meter(1, fixed, "P10 LRS", "P10 LRS Disk Mount", "1/Month"),
            meter(30, fixed, "P10 ZRS", "P10 ZRS Disk", "1/Month"),
            meter(900, fixed, "P30 LRS", "P30 LRS Disk", "1/Month", type="Reservation"),
            meter(0.0001, *v2, "Premium LRS Provisioned Capacity", "1 GiB/Hour"),
            meter(0.00001, *v2, "Premium LRS Provisioned IOPS", "1/Hour", tierMinimumUnits=3000),
            meter(0, *v2, "Premium LRS Provisioned IOPS", "1/Hour"),
            meter(0.0001, *v2, "Premium LRS Provisioned Throughput (MBps)", "1/Hour"),
            meter(0.12, "Azure Database for PostgreSQL Flex Server Storage", *space),
            meter(0.5, "Azure Database for MySQL Flexible Server Backup Storage", *space),
        ]
    )
    assert stored(parsed) == pytest.approx(
        {
            ("premium-ssd-p10", "disk", "", ""): 20,
            ("premium-ssd-v2", "gib", "", ""): 0.073,
            ("premium-ssd-v2", "iops", "", ""): 0.0073,
            ("premium-ssd-v2", "mibs", "", ""): 0.073 * 1.048576,
            ("premium-ssd", "gib", "single-az", "postgresql"): 0.12,
        }
    )
    assert not parsed.problems


def test_google_prices_cloud_sql_and_disks():
    def monthly(description, price):
        entry = sku(description, price)
        entry["pricingInfo"][0]["pricingExpression"]["usageUnit"] = "GiBy.mo"
        return entry

    sql = "Cloud SQL for PostgreSQL: {} in Americas".format
    parts = {"Zonal - vCPU": 0.5, "Zonal - RAM": 0.1, "Regional - vCPU": 1, "Regional - RAM": 0.2}
    parsed = read(
        [
            *(sku(sql(name), price) for name, price in parts.items()),
            sku(sql("Zonal - Enterprise Plus N vCPU"), 9),
            monthly(sql("Regional - Standard storage"), 0.4),
            monthly("SSD backed PD Capacity", 0.2),
            monthly("Balanced PD Capacity in Iowa", 0.1),
            monthly("Regional Balanced PD Capacity in Iowa", 9),
        ]
    )
    assert all(o.host.startswith("db-custom") and o.engine == "postgresql" for o in parsed.offers)
    found = {o.deployment: o.hourly for o in parsed.offers if o.host == "db-custom-4-15360"}
    assert found == {"single-az": 3.5, "multi-az": 7}
    assert stored(parsed) == {
        ("ssd", "gib", "multi-az", "postgresql"): 0.4,
        ("pd-ssd", "gib", "", ""): 0.2,
        ("pd-balanced", "gib", "", ""): 0.1,
    }
    assert not parsed.problems
