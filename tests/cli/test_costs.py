"""Whole costs, worked out by hand. `mid` rents for 0.40 an hour, which is 292 a month."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from hostplan.library.imports import Import
from hostplan.operations.importing import store_batch
from hostplan.reading.results import Batch
from hostplan_models.pricing.costs import Cost, Purchase, Scope
from hostplan_models.pricing.storage import Disk, DiskCost, Measure
from hostplan_models.records import HOSTS_IN_DEPLOYMENT, Offer, StoragePrice
from tests.support.plans import advice_for, codes, fault, finding
from tests.support.shop import CONNECTIONS, CURVES, import_text, runs_table

TODAY = date.today()
MID = dict(zip(CONNECTIONS, CURVES["mid"], strict=True))


@pytest.fixture
def option(hostplan):
    def find(host, *options):
        plan = hostplan("recommend", "--measured-only", *options)
        found = [o for o in (*plan["ranked"], *plan["rejected"]) if o["host"] == host]
        return {**found[0], "findings": codes(plan)}

    return find


def items(option):
    return {item["item"]: round(item["monthly"], 2) for item in option["cost_items"]}


def store(workspace, offers=(), storage=()):
    store_batch(workspace, Batch(offers=[*offers], storage=[*storage]), Import("x", str(TODAY)))


def rds(hourly, deployment, engine="mysql"):
    where = ("aws", "db.r6g.4xlarge", "us-east-1")
    return Offer(
        *where, engine=engine, deployment=deployment, currency="USD", recurring_hourly=hourly
    )


def rds_disk(measure, monthly, deployment, volume="gp3", above=0):
    return StoragePrice("aws", "us-east-1", volume, measure, deployment, "", above, "USD", monthly)


def test_fees_standbys_storage_and_discount_are_itemised(shop, hostplan, option):
    hostplan("set-host", "mid", "--monthly", 300, "--setup-fee", 120)
    hostplan("storage", "--provider", "acme", "--per-gib", 0.1, "--per-iops", 0.01)
    found = option("mid", "--standbys", 1, "--discount", 10, "--data-size", 200, "--iops", 1000)
    assert items(found) == {
        "Host": 300,
        "Set-up fee, over 12 months": 10,
        "Standby": 310,
        "Storage": 40,
        "Provisioned IOPS": 20,
        "Discount of 10%": -68,
    }
    assert (found["monthly"], found["one_off"]) == approx((612, 216))
    assert found["leaves_out"] is None


def test_owned_hardware_is_priced_over_its_life_and_gets_no_discount(shop, hostplan, option):
    owned = ("--purchase", 7200, "--years", 4, "--watts", 400, "--kwh-price", 0.25, "--rack", 50)
    hostplan("set-host", "priceless", "--vcpus", 16, "--disk", 900, *owned)
    found = option("priceless", "--discount", 20, "--data-size", 500)
    assert items(found) == {"Power": 73, "Purchase, over 48 months": 150, "Rack": 50}
    assert found["leaves_out"] is None
    lack = advice_for(shop, data_size=901).plan.verdict("priceless").cost.disk.left_out
    assert (lack.code, lack.available) == ("beyond-own-disk", 900)


def test_a_total_without_a_storage_price_never_outranks_a_whole_one(shop, hostplan):
    hostplan("set-host", "priceless", "--monthly", 300, "--disk", 900)
    whole, partial, _ = advice_for(shop, data_size=100, throughput=3000).plan.ranked
    assert (whole.label, whole.cost.monthly, whole.cost.is_whole) == (
        "priceless",
        approx(300),
        True,
    )
    assert (partial.label, partial.cost.monthly) == ("mid", approx(292))
    assert partial.cost.disk.left_out.code == "no-storage-price"


@pytest.mark.parametrize(
    ("options", "storage"),
    [
        ((100,), 8),
        ((100, "--iops", 3000, "--disk-mibs", 125), 8),
        ((100, "--iops", 5000, "--disk-mibs", 250), 8 + 10 + 5),
        ((4, "--iops", 10_000), 20 * 0.08 + 35),
    ],
)
def test_gp3_charges_only_beyond_what_it_includes(workspace, option, options, storage):
    import_text(workspace, runs_table({"m6g.16xlarge": MID}))
    bare = option("m6g.16xlarge")["monthly"]
    assert option("m6g.16xlarge", "--data-size", *options)["monthly"] - bare == approx(storage)


def test_multi_az_is_never_counted_twice(workspace, option):
    import_text(workspace, runs_table({"db.r6g.4xlarge": MID}, engine="mysql"))
    offers = [rds(0.2, "single-az"), rds(0.41, "multi-az"), rds(0.01, "single-az", "postgresql")]
    disks = [rds_disk("gib", 0.1, "single-az"), rds_disk("gib", 0.22, "multi-az")]
    store(workspace, offers, [*disks, rds_disk("iops", 0.04, "multi-az")])
    costs = [option("db.r6g.4xlarge", "--standbys", n)["hourly"] for n in (0, 1, 2)]
    assert costs == approx([0.2, 0.41, 0.615])
    with_disk = option("db.r6g.4xlarge", "--standbys", 1, "--data-size", 400, "--iops", 13_000)
    assert (items(with_disk)["Storage"], items(with_disk)["Provisioned IOPS"]) == (88, 40)


def test_graduated_iops(workspace, option):
    import_text(workspace, runs_table({"m6g.16xlarge": MID}))
    tiers = [("gib", 0.1, 0), ("iops", 0.06, 0), ("iops", 0.04, 32_000), ("iops", 0.03, 64_000)]
    store(workspace, storage=[rds_disk(m, price, "", "io2", above) for m, price, above in tiers])
    found = option("m6g.16xlarge", "--data-size", 100, "--volume", "io2", "--iops", 40_000)
    assert items(found)["Provisioned IOPS"] == 32_000 * 0.06 + 8000 * 0.04


def test_an_rds_price_holds_for_its_own_engine_only(workspace, option):
    import_text(workspace, runs_table({"db.r6g.4xlarge": MID}))
    store(workspace, [rds(0.2, "single-az", "postgresql")])
    why = fault(workspace, "db.r6g.4xlarge", engine="db2")
    assert why.code == "priced-for-other-engines" and "postgresql" in why.names
    assert option("db.r6g.4xlarge", "--engine", "mysql")["hourly"] > 1  # The catalog's price.
    assert option("db.r6g.4xlarge", "--engine", "postgresql")["hourly"] == approx(0.2)


def test_currencies_meet_only_through_a_dated_rate(shop, hostplan, option):
    hostplan("set-host", "priceless", "--monthly", 100, "--currency", "AED")
    left_out = option("priceless")
    assert (left_out["rule"], left_out["codes"]) == ("currency", ["foreign-price"])
    assert finding(shop, "no-rate").names == ("priceless",)
    hostplan("set-host", "priceless", "--monthly", "€100")
    assert 100 < option("priceless")["monthly"] < 124  # At the catalog's rate.
    hostplan("rates", "--currency", "EUR", "--value", 2, "--base", "USD")
    rates = hostplan("rates", "--currency", "usd", "--value", 0.8, "--base", "eur")
    assert rates == [{"currency": "USD", "base": "EUR", "value": 0.8, "as_of": str(TODAY)}]
    assert option("priceless")["monthly"] == approx(125)
    assert option("mid", "--currency", "eur")["monthly"] == approx(292 * 0.8)
    assert "1 USD = 0.8 EUR" in str(hostplan("recommend")["sources"])


def test_spot_and_commitments_need_permission(shop, hostplan, option):
    for term, hourly in (("spot", 0.1), ("1-year", 0.3), ("3-year", 0.2)):
        hostplan("set-host", "mid", "--term", term, "--hourly", hourly)
    allowed = ("on-demand", "12 months", "2-year", "3yr", "spot", "1-year,spot", "any")
    costs = [option("mid", "--term", term)["hourly"] for term in allowed]
    assert costs == approx([0.4, 0.3, 0.3, 0.2, 0.1, 0.1, 0.1])
    assert "not a known term" in hostplan("recommend", "--term", "soon", status=1)["error"]


def test_old_prices_and_mixed_regions_are_warned_of(shop, hostplan, option):
    assert option("mid")["findings"] == ["measured-unpriced"]
    assert finding(shop, "measured-unpriced").names == ("priceless",)
    hostplan("set-host", "tiny", "--hourly", 0.09, "--region", "north")
    old = ("--as-of", TODAY - timedelta(400))
    hostplan("set-host", "mid", "--hourly", 0.3, "--region", "south", *old)
    stale = finding(shop, "old-prices")
    assert (stale.facts["as_of"], stale.facts["days"]) == (str(old[1]), 400)
    assert finding(shop, "mixed-regions").names == ("north", "south")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--monthly", 0), "costs nothing"),
        (("--monthly", "-5"), "from 0"),
        (("--monthly", "€5", "--currency", "USD"), "currency is USD"),
        (("--monthly", "5/year"), "per year"),
        (("--purchase", 5000), "years of life"),
        (("--purchase", 5000, "--years", 3, "--watts", 200), "price of a kWh"),
        (("--purchase", 5000, "--monthly", 3), "either rent or a purchase"),
    ],
)
def test_a_senseless_price_is_refused(shop, hostplan, options, message):
    assert message in hostplan("set-host", "box", *options, status=1)["error"]


@given(
    st.lists(st.floats(0.01, 1000), min_size=6, max_size=6),
    st.sampled_from(sorted(HOSTS_IN_DEPLOYMENT)),
    st.sampled_from(["on-demand", "3-year", "owned"]),
    st.integers(0, 3),
    st.floats(0, 90),
)
def test_the_items_add_up(amounts, deployment, term, standbys, discount):
    parts = ("recurring_hourly", "upfront", "setup_fee", "monthly_cap", "rack_monthly")
    offer = Offer(
        "a", "b", term=term, deployment=deployment, **dict(zip(parts, amounts[:5], strict=True))
    )
    purchase = Purchase("USD", Scope(), Disk(), standbys=standbys, discount=discount)
    cost = Cost(offer, "self-managed", purchase, 1.1, DiskCost(((Measure.SPACE, amounts[5]),)))
    assert sum(amount for _, amount in cost.items) == approx(cost.monthly)


def test_a_price_lists_vague_cpu_name_changes_no_estimate(workspace, hostplan):
    import_text(workspace, runs_table({"m6g.large": MID}))
    before = hostplan("recommend")["ranked"]
    for host in ("m6g.large", "c6g.xlarge"):
        hostplan("set-host", host, "--cpu", "AWS Graviton2 Processor")
    assert hostplan("recommend")["ranked"] == before
