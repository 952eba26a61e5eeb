import pytest

from hostplan.importing.batch import read_batch
from hostplan.reading.documents import Document
from hostplan.reading.results import Batch, ImportOptions
from hostplan_models.records import Host, Offer, Source


def read(text: str, currency: str = "", region: str = "") -> Batch:
    options = ImportOptions(currency=currency, region=region)
    return read_batch([Document.from_bytes("prices.csv", text.encode())], options)


def test_every_column_with_specifications() -> None:
    text = (
        "Provider;Host;Region;Term;Price per hour;Currency;As of;vCPUs;Memory (GiB);Arch\n"
        "AWS;m6g.large;EU-West-1;3 yr;0,077;eur;20.07.2026;2;7,5;ARM64"
    )
    batch = read(text, currency="GBP", region="elsewhere")
    assert batch.offers == [
        Offer(
            "aws",
            "m6g.large",
            "eu-west-1",
            term="3-year",
            currency="EUR",
            recurring_hourly=0.077,
            as_of="2026-07-20",
            source=Source("prices.csv", 2, text),
        )
    ]
    assert batch.hosts == [Host("aws", "m6g.large", vcpus=2, memory_gib=7.5, arch="aarch64")]
    assert not batch.problems


def test_only_host_and_price_are_needed() -> None:
    batch = read("host,price_per_hour\na,0.5\nb,1\n", region="lab")
    assert {(o.provider, o.region, o.term, o.currency, o.as_of) for o in batch.offers} == {
        ("", "lab", "on-demand", "USD", "")
    }
    assert not batch.hosts
    (problem,) = batch.problems
    assert "USD was assumed" in problem.message


@pytest.mark.parametrize(
    ("heading", "cell", "option", "currency"),
    [
        ("price_per_hour", "0.5", "eur", "EUR"),
        ("price_per_hour", "£0.5", "EUR", "GBP"),
        ("price_per_hour", "$0.5", "EUR", "USD"),
        ("price_per_hour", "$0.5", "CAD", "CAD"),
        ("Price per hour (€)", "0.5", "", "EUR"),
        ("USD/hour", "$0.5", "CAD", "USD"),
        ("price", "0.5 CHF/h", "", "CHF"),
    ],
)
def test_currency(heading: str, cell: str, option: str, currency: str) -> None:
    batch = read(f"host,{heading}\na,{cell}\n", currency=option)
    assert [(offer.hourly, offer.currency) for offer in batch.offers] == [(0.5, currency)]
    assert not batch.problems


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,0,USD,,", "not above zero"),
        ("a,-$1,USD,,", "not above zero"),
        ("a,70/month,USD,,", "per hour and per month"),
        ("a,€1,USD,,", "given as USD and as €"),
        ("a,¥1,,,", "does not name one currency"),
        ("a,1,USD,reserved,", "not a known term"),
        ("a,1,USD,,01/02/2026", "could mean"),
        (",1,USD,,", "host is empty"),
        ("a,1,USD,,\na,2,USD,,", "different prices"),
    ],
)
def test_a_doubtful_price_is_no_offer(row: str, cause: str) -> None:
    batch = read(f"host,price_per_hour,currency,term,as_of\n{row}\ngood,1,USD,,\n")
    assert [offer.host for offer in batch.offers] == ["good"]
    assert [(problem.line, cause in problem.message) for problem in batch.problems] == [(2, True)]


@pytest.mark.parametrize(
    ("heading", "cause"),
    [
        ("price", "what period"),
        ("Monthly price incl. VAT", "includes tax"),
        ("price_per_fortnight", "not a price column"),
    ],
)
def test_a_doubtful_price_column_is_refused(heading, cause):
    batch = read(f"host,vcpus,{heading}\na,4,70\n")
    assert batch.is_empty
    (problem,) = batch.problems
    assert heading in problem.message
    assert cause in problem.message


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("price_per_month", "146"),
        ("Monthly cost (€ excl. VAT)", "146,00"),
        ("EUR/month;Monthly incl. VAT", "146;173,74"),
        ("Price", "€146/month"),
        ("Price", "146,- € p.m."),
        ("Price;Billing cycle", "438;Quarterly"),
        ("Annual price", "1.752,00"),
        ("Cost", "1752 EUR per annum"),
        ("Unit price;Qty;Period", "146;3;month"),
        ("Hourly;Monthly", "0,25;146"),
        ("Hourly;Monthly cap", "0,25;146"),
        ("Monthly;Yearly", "146;1752"),
        ("Monthly;Set-up fee", "136;120"),
        ("Monthly;Setup", "146;free"),
        ("Monthly;Setup;Term (months)", "141;120;24"),
        ("Monthly;Upfront;Term", "46;3600;3 years"),
        ("Upfront;Commitment", "1752;12 months"),
        ("Purchase;Life", "8760;5 years"),
        ("Purchase price;Years;Power;Price per kWh;Rack/month", "3600;5;200 W;0,25 €/kWh;49,50"),
        ("Capex;Life (months);Electricity;Rack fee", "3600;36;16/month;360/year"),
    ],
)
def test_every_way_to_state_one_cost(headings, cells):
    batch = read(f"Server;{headings}\ndb;{cells}\n", currency="EUR")
    assert [offer.hourly for offer in batch.offers] == [pytest.approx(0.2)]


def test_a_quote_keeps_its_parts_apart():
    batch = read(
        "Quote 2026-114\n\n"
        "Model,Cores/Threads,RAM,Storage,Monthly price,Yearly price,Setup,Available\n"
        "R1,16c/32t,128 GB DDR5,2 x 1.92 TB NVMe PCIe 4.0,£219,£2190,£79,no\n"
        "Total per month,,,,£219,,,\n"
    )
    assert [(o.term, o.recurring_hourly, o.setup_fee, o.in_stock) for o in batch.offers] == [
        ("on-demand", 0.3, 79, False),
        ("1-year", 0.25, 79, False),
    ]
    (host,) = batch.hosts
    assert (host.vcpus, host.threads_per_core, host.memory_gib) == (32, 2, 128)
    assert host.disk_gib == 1788.1
    assert [problem.line for problem in batch.problems] == [5]


def test_owned_hardware_beside_rented():
    batch = read(
        "host,monthly,purchase,life_years,watts,price_per_kwh,rack_per_month\n"
        "box,,12000,4,500,0.2,60\nrented,€73,,,500,0.2,\n"
    )
    owned, rented = batch.offers
    assert (owned.term, owned.upfront, owned.life_months) == ("owned", 12000, 48)
    assert (owned.recurring_hourly, owned.rack_monthly) == (0.1, 60)
    assert (rented.term, rented.hourly) == ("on-demand", 0.1)
    assert "EUR was assumed" in batch.problems[0].message


@pytest.mark.parametrize(
    ("headings", "cells", "cause"),
    [
        ("price,period", "70,", "what period"),
        ("price,period", "70,one-time", "not a period"),
        ("monthly,billing", "70,yearly", "per month and per year"),
        ("monthly,qty", "70,2", "for all 2"),
        ("monthly,setup", "€70,$5", "given as $ and as €"),
        ("monthly,setup", "70,5/month", "paid once"),
        ("monthly,upfront", "70,500", "needs the term"),
        ("monthly,yearly,term", "70,500,3-year", "disagrees"),
        ("monthly,purchase,life_years", "70,500,3", "has a rent"),
        ("monthly,rack_per_month", "70,30", "belong to owned"),
        ("purchase", "9000", "life_years"),
        ("purchase,life_years,rack_per_month", "n/a,5,30", "purchase is empty"),
        ("purchase,life", "9000,5", "length of time"),
        ("purchase,life_years,watts", "9000,5,300", "price_per_kwh"),
        ("purchase,life_years,rack fee", "9000,5,50", "what period"),
        ("monthly,ram", "70,65536", "with a unit"),
    ],
)
def test_a_doubtful_cost_names_its_cause(headings, cells, cause):
    batch = read(f"host,{headings}\na,{cells}\n")
    assert not batch.offers
    assert [cause in problem.message for problem in batch.problems] == [True]


@pytest.mark.parametrize(
    ("heading", "cell", "gib"),
    [
        ("disk_gib", "500", 500),
        ("Disk (GB)", "2x960", 894.1),
        ("Storage", "4 × 1 TiB + 1 × 240 GB", 2048),
        ("Storage", "EBS only", None),
    ],
)
def test_included_disk(heading, cell, gib):
    assert read(f"host,vcpus,{heading}\na,2,{cell}\n").hosts[0].disk_gib == gib


def test_cores_without_threads_are_an_assumption():
    batch = read("host,cores,threads,usd/h\na,8,16,1\nb,8,,1\n")
    assert [(host.vcpus, host.threads_per_core) for host in batch.hosts] == [(16, 2), (8, None)]
    assert [problem.line for problem in batch.problems] == [3]


def test_the_newer_of_two_prices_is_kept():
    batch = read("host,usd/hour,date\na,2,2026-07-01\na,1,2026-01-01\n")
    assert [offer.hourly for offer in batch.offers] == [2]


def test_results_with_a_price_column_are_runs():
    batch = read("host,connections,tps,monthly\na,8,1000,70\n")
    assert (len(batch.runs), batch.offers) == (1, [])


def test_specifications_alone() -> None:
    batch = read("host,vcpus,threads_per_core,memory_gib,cpu\npower,160,8,256 GB,POWER8\nb,,,,\n")
    assert batch.hosts == [
        Host("", "power", vcpus=160, threads_per_core=8, memory_gib=256, cpu="POWER8")
    ]
    assert [problem.line for problem in batch.problems] == [3]
