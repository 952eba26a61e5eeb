"""AWS's price list, in each of its three forms."""

import csv
import io
import json
import random
from itertools import islice

import pytest

from hostplan.errors import Cancelled
from hostplan.importing.batch import read_batch
from hostplan.importing.prices.aws import offer_csv as csv_format
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions
from hostplan_models.records import Host
from tests.support.aws_prices import (
    csv_rows,
    csv_text,
    ec2,
    offer_csv,
    offer_json,
    on_demand,
    price_list,
    rds,
    reserved,
    volume,
)

LARGE = ec2(
    "m6gd.large",
    on_demand(0.09),
    reserved("1yr", "No Upfront", Hrs=0.06),
    reserved("1yr", "Partial Upfront", Hrs=0.03, Quantity=219),
    reserved("3yr", "All Upfront", "convertible", Hrs=0, Quantity=1314),
)
CHEAP = on_demand(0.001)


def reply(skus):
    return json.dumps({"PriceList": price_list(skus)})


@pytest.fixture(params=[offer_json, offer_csv, reply])
def written(request):
    return request.param


def read(text, encoding="utf-8", **options):
    return read_batch([Document.from_bytes("aws", text.encode(encoding))], ImportOptions(**options))


def prices(batch):
    return sorted(record[:-1] for record in batch.offers)


def messages(batch):
    return " ".join(problem.message for problem in batch.problems)


def test_each_term_is_an_offer_with_its_parts_apart(written):
    batch = read(written([LARGE]))
    assert [
        (offer.term, offer.payment, offer.offer_class, offer.recurring_hourly, offer.upfront)
        for offer in batch.offers
    ] == [
        ("on-demand", "", "", 0.09, 0),
        ("1-year", "no-upfront", "standard", 0.06, 0),
        ("1-year", "partial-upfront", "standard", 0.03, 219),
        ("3-year", "all-upfront", "convertible", 0, 1314),
    ]
    assert {(o.provider, o.region, o.currency, o.as_of, o.source.file) for o in batch.offers} == {
        ("aws", "us-east-2", "USD", "2026-03-04", "aws")
    }
    assert "219" in batch.offers[2].source.excerpt
    assert batch.hosts == [
        Host(
            *("aws", "m6gd.large", None, 2, None, 1024, "aarch64", "AWS Graviton2 Processor"),
            *("Up to 10 Gigabit", "1 x 118 NVMe SSD"),
            service="self-managed",
        )
    ]
    assert not batch.problems


@pytest.mark.parametrize(
    "look_alike",
    [
        ec2("m6gd.large", CHEAP, operatingSystem="Windows"),
        ec2("m6gd.large", CHEAP, preInstalledSw="SQL Web"),
        ec2("m6gd.large", CHEAP, operation="RunInstances:0100"),
        ec2("m6gd.large", CHEAP, tenancy="Dedicated"),
        ec2("m6gd.large", CHEAP, tenancy="Host"),
        ec2("m6gd.large", CHEAP, capacitystatus="UnusedCapacityReservation"),
        ec2("m6gd.large", CHEAP, usagetype="USE2-UnusedBox:m6gd.large"),
        ec2("m6gd.large", CHEAP, marketoption="CapacityBlock"),
        ec2("m6gd.large", CHEAP, locationType="AWS Local Zone"),
        ec2("m6gd.large", CHEAP, locationType="AWS Outposts"),
        ec2("m6gd.large", on_demand(0)),
        ec2("m6gd.large", on_demand(1161, "Quantity")),
        ec2("m6gd.large", reserved("1yr", "Light Utilization", Hrs=0.01, Quantity=5)),
        rds("Oracle", CHEAP, deploymentModel="Custom"),
        rds("MySQL (on-premise for Outpost)", CHEAP),
        rds("SQL Server", CHEAP, unbundledLicensing="TRUE"),
        rds("MySQL", CHEAP, usage="ExtendedSupport:Yr3"),
        rds("Aurora MySQL", on_demand(0.12, "ACU-Hr"), usage="Aurora:ServerlessV2Usage"),
        volume("EBS:SnapshotUsage", 0.05),
        volume("RDS:GP2-Storage", 0.1, deploymentModel="Custom"),
    ],
)
def test_a_look_alike_is_no_price(written, look_alike):
    batch = read(written([look_alike]))
    assert batch.is_empty
    assert "no price for a shared Linux instance" in messages(batch)


def test_old_layouts_and_china(written):
    lacking = dict.fromkeys(("regionCode", "marketoption", "capacitystatus"))
    skus = [
        ec2("t2.small", CHEAP, location="EU (Ireland)", **lacking),
        ec2("t2.small", on_demand(0.2, currency="CNY"), location="China (Ningxia)", **lacking),
        ec2("t2.small", CHEAP, location="Atlantis", **lacking),
        ec2("t2.small", CHEAP, location=None, **lacking),
    ]
    batch = read(written(skus), region="given")
    assert [(offer.region, offer.currency) for offer in batch.offers] == [
        ("eu-west-1", "USD"),
        ("cn-northwest-1", "CNY"),
        ("atlantis", "USD"),
        ("given", "USD"),
    ]
    assert batch.hosts[0].shared_cpu


def test_rds_variants_stay_apart_at_the_stated_price(written):
    cluster = {"usage": "Multi-AZClusterUsage", "deploymentOption": "Multi-AZ (readable standbys)"}
    oracle = {"databaseEdition": "Standard Two"}
    skus = [
        rds("PostgreSQL", on_demand(1)),
        rds("PostgreSQL", on_demand(2), usage="Multi-AZUsage", deploymentOption="Multi-AZ"),
        rds("PostgreSQL", on_demand(3), **cluster),
        rds("Aurora MySQL", on_demand(4)),
        rds("Aurora MySQL", on_demand(5), usage="InstanceUsageIOOptimized"),
        rds("Oracle", on_demand(6), licenseModel="License included", **oracle),
        rds("Oracle", on_demand(7), licenseModel="Bring your own license", **oracle),
    ]
    assert [(o.engine, o.edition, o.deployment, o.hourly) for o in read(written(skus)).offers] == [
        ("postgresql", "", "single-az", 1),
        ("postgresql", "", "multi-az", 2),
        ("postgresql", "", "multi-az-cluster", 3),
        ("aurora-mysql", "", "single-az", 4),
        ("aurora-mysql", "io-optimized", "single-az", 5),
        ("oracle", "standard two, license included", "single-az", 6),
        ("oracle", "standard two, bring your own license", "single-az", 7),
    ]


def test_storage_is_priced_per_gib_iops_and_mibs(written):
    skus = [
        volume("EBS:VolumeUsage.gp3", 0.08),
        volume("EBS:VolumeP-Throughput.gp3", 40.96, "GiBps-mo"),
        volume("EBS:VolumeP-IOPS.io2", 0.06, "IOPS-Mo"),
        volume("EBS:VolumeP-IOPS.io2.tier2", 0.04, "IOPS-Mo"),
        volume("EBS:VolumeP-IOPS.io2.tier3", 0.03, "IOPS-Mo"),
        volume("RDS:Multi-AZ-GP3-Throughput", 0.16, "MBPS-Mo", databaseEngine="MySQL"),
        volume("RDS:Multi-AZCluster-PIOPS", 0.3, "IOPS-Mo", databaseEngine="Any"),
        volume("RDS:Mirror-GP2-Storage", 0.25, databaseEngine="Any"),
        volume("Aurora:IO-OptimizedStorageUsage", 0.2, databaseEngine="Any"),
        volume("Aurora:StorageUsage", 0.1, databaseEngine="Aurora PostgreSQL"),
        volume("Aurora:StorageIOUsage", 0.0000003, "IOs", databaseEngine="Aurora PostgreSQL"),
        volume("RDS:StorageUsage", 0.5, databaseEngine="Any"),
    ]
    assert [(*price[2:7], price.monthly) for price in read(written(skus)).storage] == [
        ("gp3", "gib", "", "", 0, 0.08),
        ("gp3", "mibs", "", "", 0, 0.04),
        ("io2", "iops", "", "", 0, 0.06),
        ("io2", "iops", "", "", 32000, 0.04),
        ("io2", "iops", "", "", 64000, 0.03),
        ("gp3", "mibs", "multi-az", "mysql", 0, 0.16),
        ("io1", "iops", "multi-az-cluster", "", 0, 0.3),
        ("gp2", "gib", "multi-az", "sql-server", 0, 0.25),
        ("io-optimized", "gib", "single-az", "aurora-mysql", 0, 0.2),
        ("io-optimized", "gib", "single-az", "aurora-postgresql", 0, 0.2),
        ("standard", "gib", "single-az", "aurora-postgresql", 0, 0.1),
        ("standard", "requests", "single-az", "aurora-postgresql", 0, 0.3),
        ("magnetic", "gib", "single-az", "", 0, 0.5),
    ]


@pytest.mark.parametrize(
    ("charges", "missing"), [({"Hrs": 0.03}, "upfront fee"), ({"Quantity": 219}, "hourly fee")]
)
def test_half_a_reserved_price_is_a_problem(written, charges, missing):
    batch = read(written([ec2("m5.large", CHEAP, reserved("1yr", "Partial Upfront", **charges))]))
    assert [offer.term for offer in batch.offers] == ["on-demand"]
    assert f"{missing} is missing" in messages(batch)


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_of_two_prices_for_one_offer_the_dearer_is_kept(written, order):
    batch = read(written([ec2("m5.large", on_demand(price)) for price in order]))
    assert [offer.hourly for offer in batch.offers] == [2]
    assert "dearer was kept" in messages(batch)


def resaved(rows, separator, mark):
    def cell(text):
        return f"{float(text):g}".replace(".", mark) if text[:1].isdigit() else text

    rows = [[*row[:8], *map(cell, row[8:9]), *row[9:]] for row in rows]
    rows = [[f"sep={separator}"], ["Prices"], [], *rows, [""] * 9]
    return csv_text(rows, delimiter=separator, quoting=csv.QUOTE_MINIMAL, lineterminator="\r\n")


@pytest.mark.parametrize(
    ("separator", "mark", "encoding"),
    [(";", ",", "cp1252"), ("\t", ".", "utf-16"), (",", ".", "utf-8-sig")],
)
def test_a_spreadsheet_may_save_and_sort_the_csv(separator, mark, encoding):
    rows = list(csv_rows([LARGE, ec2("m5.xlarge", on_demand(1.234))]))
    rows[3:] = random.Random(1).sample(rows[3:], len(rows) - 3)
    batch = read(resaved(rows, separator, mark), encoding)
    assert prices(batch) == prices(read(csv_text(rows)))
    assert (len(batch.offers), batch.problems) == (5, [])


def test_a_csv_without_its_first_lines_is_dated_by_its_prices():
    text = csv_text(islice(csv_rows([LARGE]), 2, None))
    assert {offer.as_of for offer in read(text).offers} == {"2026-02-01"}
    assert "could mean" in messages(read(text.replace("2026-02-01", "01/02/2026")))


def test_a_row_cut_short_does_not_pass_for_plain_linux():
    text = offer_csv([LARGE, ec2("m5.large", CHEAP, operation="RunInstances:0100")])
    batch = read(text[: text.index(":0100")])
    assert {offer.host for offer in batch.offers} == {"m6gd.large"}
    assert [(problem.line, "cut short" in problem.message) for problem in batch.problems] == [
        (10, True)
    ]


def test_a_bad_price_names_its_line():
    batch = read(offer_csv([LARGE]).replace("219.0000000000", "n/a"))
    assert (len(batch.offers), [problem.line for problem in batch.problems]) == (3, [7])


@pytest.fixture(scope="module")
def many():
    return [ec2(f"m{number}.large", *LARGE.terms) for number in range(1500)]


@pytest.mark.parametrize("layout", [{"indent": 2}, {"separators": (",", ":"), "sort_keys": True}])
def test_json_of_many_blocks_is_read_whole_or_not_at_all(many, layout):
    text = offer_json(many, **layout)
    assert len(text) > 3_000_000
    found = prices(read(text))
    assert len(found) == 6000
    assert found == prices(read(offer_csv(many)))
    cut = read(text[:-1000])
    assert cut.is_empty
    assert "cut short" in messages(cut)


def test_a_large_file_reports_progress_and_can_be_cancelled(many):
    shares = []

    def progress(_activity, share):
        shares.append(share)
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_batch(
            [Document.from_bytes("aws", offer_csv(many).encode())], ImportOptions(), progress
        )
    assert shares == sorted(shares)
    assert shares[-1] < 1


def test_a_csv_may_come_from_a_stream_that_cannot_seek():
    class Download(io.BytesIO):
        def seekable(self):
            return False

        def seek(self, *_):
            raise io.UnsupportedOperation

    data, opened = offer_csv([LARGE]).encode(), []
    document = Document("aws", len(data), lambda: opened.append(1) or Download(data), None, "utf_8")
    assert (len(csv_format.parse(document).offers), len(opened)) == (4, 2)


def test_a_currency_that_is_none_is_a_problem(written):
    batch = read(written([ec2("m5.large", on_demand(1, currency="per hour"))]))
    assert batch.is_empty
    assert "does not name one currency" in messages(batch)
