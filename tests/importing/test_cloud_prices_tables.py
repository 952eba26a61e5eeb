"""The prices in these files are made up."""

import pytest

from hostplan.importing import formats
from hostplan.importing.prices import skypilot, vantage
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions
from hostplan_models.records import Host

EXPORT = """\
Name,API Name,Instance Memory,vCPUs,Instance Storage,On Demand,Linux Reserved cost,\
Linux Spot Minimum cost,Windows On Demand cost
Small,t9.nano,0.5 GiB,2 vCPUs   for a  1h 12m  burst,EBS only,$0.004 hourly,$0.002 hourly,\
$0.001 hourly,$0.009 hourly
Large,x9.metal,1952.0 GiB,128 vCPUs,1900 GB SSD,$7300.00 monthly,unavailable,unavailable,unavailable
Gone,u-9tb1.metal,9216.0 GiB,448 vCPUs,EBS only,$0.000 hourly,unavailable,unavailable,unavailable
"""
SKY = "InstanceType,AcceleratorName,vCPUs,MemoryGiB,Price,SpotPrice,Region,AvailabilityZone\n"


def read(text, name="prices.csv"):
    return formats.parse(Document.from_bytes(name, text.encode()), ImportOptions())


def prices(parsed):
    return {(o.host, o.zone or o.engine, o.term): o.hourly for o in parsed.offers}


def resaved(text):
    rows = text.replace(",", ";").replace("0.0", "0,0").replace(".5 ", ",5 ").replace(".0 ", ",0 ")
    return "Prices for the review\n\n" + rows.replace("\n", "\r\n")


@pytest.mark.parametrize("text", [EXPORT, resaved(EXPORT)])
def test_an_export_gives_linux_prices_and_says_why_not_reserved_ones(text):
    parsed = read(text)
    assert prices(parsed) == {
        ("t9.nano", "", "on-demand"): 0.004,
        ("t9.nano", "", "spot"): 0.001,
        ("x9.metal", "", "on-demand"): 10,
    }
    assert parsed.hosts[:2] == [
        Host("aws", "t9.nano", vcpus=2, memory_gib=0.5, shared_cpu=True, service="self-managed"),
        Host(
            "aws",
            "x9.metal",
            vcpus=128,
            memory_gib=1952,
            local_storage="1900 GB SSD",
            service="self-managed",
        ),
    ]
    assert {(offer.region, offer.as_of) for offer in parsed.offers} == {("", "")}
    assert ["which term" in problem.message for problem in parsed.problems] == [True]


def test_an_rds_export_prices_each_engine():
    parsed = read(
        "API Name,PostgreSQL,MySQL On Demand Cost,Aurora Postgres & MySQL On Demand Cost\n"
        "db.r9.large,$0.25 hourly,$0.24 hourly,$0.29 hourly\n"
    )
    assert {offer.engine: offer.hourly for offer in parsed.offers} == {
        "postgresql": 0.25,
        "mysql": 0.24,
        "aurora-mysql": 0.29,
        "aurora-postgresql": 0.29,
    }
    assert {offer.deployment for offer in parsed.offers} == {"single-az"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("m9.large,$70.08", "what period"),
        ("m9.large,$0.05 hourly / vCPU", "not an amount"),
        ("cache.m9.large,$0.10 hourly", "not an EC2 or RDS"),
    ],
)
def test_a_doubtful_row_of_an_export_is_no_offer(row, cause):
    parsed = read(f"API Name,On Demand\n{row}\n")
    assert not parsed.offers
    assert [(p.line, cause in p.message) for p in parsed.problems] == [(2, True)]


def test_an_export_keeps_the_catalogs_exact_cpu():
    parsed = read(
        "API Name,Physical Processor,Arch,On Demand\n"
        "m6g.large,AWS Graviton2 Processor,64-bit,$0.07 hourly\n"
        "m99i.large,Intel Xeon 9999,64-bit,$0.09 hourly\n"
    )
    assert [(h.cpu, h.arch) for h in parsed.hosts] == [(None, "aarch64"), ("Intel Xeon 9999", None)]


def test_skypilot_has_one_on_demand_price_a_region_and_one_spot_price_a_zone():
    parsed = read(
        SKY + "m9.large,,2.0,8.0,0.1,0.03,us-east-1,use1-az1\n"
        "m9.large,,2.0,8.0,0.1,0.04,us-east-1,use1-az2\n"
        "m9.large,,2.0,8.0,0.1,,us-east-1,use1-az3\n"
        "p9.large,H100,2.0,8.0,0.0,,us-east-1,use1-az3\n"
    )
    assert prices(parsed) == {
        ("m9.large", "", "on-demand"): 0.1,
        ("m9.large", "use1-az1", "spot"): 0.03,
        ("m9.large", "use1-az2", "spot"): 0.04,
    }
    assert len(parsed.offers) == 3
    assert parsed.hosts[0] == Host("aws", "m9.large", vcpus=2, memory_gib=8)
    assert not parsed.problems


@pytest.mark.parametrize(
    ("host", "region", "name", "provider"),
    [
        ("Standard_D2s_v5", "eastus2", "x.csv", "azure"),
        ("n2d-standard-2", "europe-west12", "x.csv", "gcp"),
        ("VM.Standard.E4.Flex$_2_8", "us-ashburn-1", "x.csv", "oci"),
        ("s-2vcpu-8gb", "fra1", "x.csv", "digitalocean"),
        ("cpu_4x_general", "us-east-1", "lambda/vms.csv", "lambda"),
        ("cpu_4x_general", "us-east-1", "downloads/x.csv", ""),
    ],
)
def test_skypilot_names_the_cloud(host, region, name, provider):
    parsed = read(f"{SKY}{host},,2,8,0.1,,{region},\n", name)
    assert [offer.provider for offer in parsed.offers] == [provider]
    assert bool(parsed.problems) == (not provider)


def test_skypilot_leaves_out_what_it_does_not_price_as_google_does():
    hosts = ("n2-standard-2", "a2-highgpu-1g", "c3-standard-4-lssd", "e2-micro")
    rows = "".join(f"{host},,2,8,0.1,,us-east1,us-east1-b\n" for host in hosts)
    parsed = read(f"{SKY}{rows},T4,,,0.35,0.1,us-east1,us-east1-b\n")
    assert [offer.host for offer in parsed.offers] == ["n2-standard-2"]
    assert ["3 machine types" in problem.message for problem in parsed.problems] == [True]


def test_skypilot_reads_unquoted_generations_but_no_other_extra_cell():
    parsed = read(
        "InstanceType,AcceleratorName,Price,Region,Generation\n"
        "Standard_A1,,0.1,eastus,V1,V2\nStandard_A2,,0,2,eastus,V1\n"
    )
    assert [offer.host for offer in parsed.offers] == ["Standard_A1"]
    assert [problem.line for problem in parsed.problems] == [3]


def test_prices_that_disagree_are_both_refused():
    parsed = read(SKY + "Standard_A1,,1,2,0.1,,eastus,\nStandard_A1,,1,2,0.2,,eastus,\n")
    assert not parsed.offers
    assert "different prices for Standard_A1 in eastus (on-demand)" in parsed.problems[0].message


def test_a_plain_table_is_not_claimed():
    text = b"Instance type,vCPUs,Memory GiB,Region,Price,Spot price\nm5.large,2,8,eu,$1/hr,$1/hr\n"
    document = Document.from_bytes("mine.csv", text)
    assert not skypilot.recognises(document)
    assert not vantage.recognises_csv(document)
