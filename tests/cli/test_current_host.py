import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader
from pytest import approx

from hostplan.cli.root import run
from tests.support.plans import advice_for, codes, finding, refusal
from tests.support.shop import CONNECTIONS, CURVES, MARKUP, import_text, runs_table


@pytest.fixture
def plan(hostplan):
    def ask(host, busy, *options):
        found = hostplan("recommend", "--current-host", host, "--busy", busy, *options)
        found["hosts"] = [row["host"] for row in found["ranked"]]
        found["rules"] = {row["host"]: row["rule"] for row in found["rejected"]}
        found["codes"] = codes(found)
        return found

    return ask


def test_with_runs_the_demand_is_a_share_of_the_current_hosts_capacity(shop, plan):
    found = plan("mid", 20, "--working-set", 4)
    assert found["demand"]["throughput"] == approx(1200, rel=0.02)
    assert found["hosts"] == ["tiny", "mid", MARKUP]
    current = found["current"]
    assert (current["verdict"], current["monthly_saving"]) == ("shrink", approx(219))
    assert current["yearly_saving"] == approx(2628)


def test_memory_is_kept_unless_relaxed(shop, plan):
    assert plan("mid", 20)["rules"]["tiny"] == "memory"
    assert plan("mid", 20)["current"]["verdict"] == "keep"
    assert plan("mid", 20, "--any-memory")["hosts"][0] == "tiny"


def test_growth_gives_the_current_hosts_runway(shop, plan):
    # 35% doubles to the 70% that the headroom allows in one year.
    current = plan("mid", 35, "--growth", 100, "--months", 24)["current"]
    assert (current["verdict"], current["runway_months"]) == ("grow", approx(12))
    assert current["monthly_saving"] == approx(-584)


@given(
    st.sampled_from(["m5.2xlarge", "r6g.large", "t3.medium", "m8g.xlarge", "n2-standard-8"]),
    st.integers(0, 80),
    st.floats(0.01, 1),
    st.booleans(),
)
def test_a_host_within_its_headroom_qualifies(example, host, headroom, share, ignore_runs):
    busy = share * (100 - headroom)
    inputs = {"busy": busy, "headroom": headroom, "ignore_runs": ignore_runs}
    ranked = advice_for(example, current_host=host, **inputs).plan.ranked
    assert host in [candidate.label for candidate in ranked]


def test_without_benchmarks_capacity_is_an_estimated_multiple(plan):
    found = plan("m6g.2xlarge", 20)
    rows = {row["host"]: row for row in found["ranked"]}
    assert min(row["memory_gib"] for row in rows.values()) == 32
    assert rows["m6g.2xlarge"]["capacity"] == 1
    half = rows["r6g.xlarge"]
    assert half["low"] < half["capacity"] == approx(0.5, abs=0.02)
    assert half["basis"] == rows["m6g.4xlarge"]["basis"] != "measured"
    assert found["demand"]["unit"] == "current-hosts"
    assert rows["m7g.2xlarge"]["basis"] == "other-family"
    assert found["rules"]["n2-standard-8"] == "provider"
    assert "n2-standard-8" in plan("m6g.2xlarge", 20, "--any-provider")["hosts"]


def test_hyper_threading_keeps_a_host_from_being_halved_too_soon(plan):
    assert "r6g.xlarge" in plan("m6g.2xlarge", 28)["hosts"]
    threaded = plan("m5.2xlarge", 28)
    assert threaded["rules"]["r5.xlarge"] == "too small"
    assert threaded["current"]["load"] == approx(0.28 / 0.5 / 1.4)


def test_a_burstable_host_is_planned_from_its_cpu_model(plan):
    found = plan("t4g.large", 90)
    assert found["hosts"][0] == "m8g.large" and "c6g.xlarge" in found["hosts"]
    assert "t4g.xlarge" not in found["hosts"]
    kept = plan("t4g.small", 50)
    assert kept["hosts"][0] == "t4g.small" and "holds-if-average-cpu" in kept["codes"]


def test_runs_that_say_nothing_of_the_host_are_set_aside(shop, plan):
    found = plan("m6g.large", 50)
    assert "runs-unused" in found["codes"] and found["demand"]["unit"] == "current-hosts"
    assert found["current"]["is_enough"]


def test_disk_bound_runs_do_not_hide_a_lack_of_cpus(workspace, plan):
    waiting = {n: min(40 * n, 6000) for n in (1, 8, 32, 128, 256, 512)}
    import_text(workspace, runs_table({"m6g.4xlarge": waiting, "r6g.xlarge": waiting}))
    assert plan("m6g.4xlarge", 50, "--any-memory")["rules"]["r6g.xlarge"] == "too small"


def test_without_an_engine_to_price_capacity_is_shown(plan):
    found = plan("db.r6g.2xlarge", 80, "--region", "eu-west-1")
    current = found["current"]
    assert found["hosts"] == [] and current["monthly_saving"] is None
    capacities = {row["host"]: row["capacity"] for row in current["unpriced"]}
    assert current["verdict"] == "grow" and capacities["db.r6g.4xlarge"] == approx(2, 0.03)
    assert current["unpriced"][0]["host"] == "db.r7g.2xlarge"
    assert all(row["host"].startswith("db.") for row in current["unpriced"])
    assert "current-unpriced" in found["codes"]


def rds_offer_file(prices):
    """An RDS offer file from {(class, engine): hourly}."""
    products, terms = {}, {}
    for number, ((name, engine), hourly) in enumerate(prices.items()):
        sku = f"SKU{number}"
        attributes = {"servicecode": "AmazonRDS", "regionCode": "eu-west-1", "instanceType": name}
        attributes |= {"databaseEngine": engine, "deploymentOption": "Single-AZ"}
        attributes |= {"locationType": "AWS Region", "usagetype": f"EU-InstanceUsage:{name}"}
        products[sku] = {"sku": sku, "productFamily": "Database Instance", "attributes": attributes}
        price = {"unit": "Hrs", "pricePerUnit": {"USD": str(hourly)}}
        terms[sku] = {f"{sku}.T": {"sku": sku, "priceDimensions": {f"{sku}.T.R": price}}}
    head = {"formatVersion": "v1.0", "offerCode": "AmazonRDS"}
    return json.dumps({**head, "products": products, "terms": {"OnDemand": terms}})


def test_an_rds_class_is_replaced_only_by_its_own_engines_offers(workspace, plan):
    prices = {
        ("db.r6g.2xlarge", "MySQL"): 1.0,
        ("db.r6g.2xlarge", "PostgreSQL"): 1.1,
        ("db.x2g.xlarge", "PostgreSQL"): 0.7,
        ("db.r6g.4xlarge", "MySQL"): 2.0,
    }
    import_text(workspace, rds_offer_file(prices), name="rds.json")
    found = plan("db.r6g.2xlarge", 20, "--engine", "postgres")
    hourly = {row["host"]: row["hourly"] for row in found["ranked"]}
    assert (hourly["db.x2g.xlarge"], hourly["db.r6g.2xlarge"]) == (0.7, 1.1)
    assert found["hosts"][0] == "db.x2g.xlarge" and hourly["db.r6g.4xlarge"] != 2.0
    assert found["rules"]["x2gd.xlarge"] == "service"
    assert found["demand"]["region"] == "eu-west-1"
    mysql = plan("db.r6g.2xlarge", 20, "--engine", "mysql")["ranked"]
    hourly = {row["host"]: row["hourly"] for row in mysql}
    assert (hourly["db.r6g.2xlarge"], hourly["db.r6g.4xlarge"]) == (1.0, 2.0)
    assert hourly["db.x2g.xlarge"] != 0.7
    unpriced = finding(workspace, "current-unpriced", current_host="db.r6g.2xlarge", busy=20)
    assert unpriced.facts["why"].code == "priced-for-other-engines"
    relaxed = ("--engine", "mysql", "--any-engine")
    assert plan("db.r6g.2xlarge", 20, *relaxed)["hosts"][0] == "db.x2g.xlarge"
    assert (
        "x2gd.xlarge"
        in plan("db.r6g.2xlarge", 20, *relaxed, "--any-service", "--any-region")["hosts"]
    )


def test_a_stated_peak_can_be_set_against_the_current_host(workspace, hostplan):
    curve = dict(zip(CONNECTIONS, CURVES["mid"], strict=True))
    import_text(workspace, runs_table({"m6g.2xlarge": curve}))
    current = hostplan("recommend", "--current-host", "m6g.2xlarge", "--throughput", 500)["current"]
    assert current["verdict"] == "shrink" and current["load"] is None


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (("--busy", 50), "busy-without-host"),
        (("--current-host", "m5.large"), "host-without-load"),
        (("--current-host", "m5.large", "--busy", 150), "out-of-range"),
        (("--current-host", "m5.enormous", "--busy", 50), "unknown-host"),
        (("--current-host", "m5.large", "--busy", 50, "--throughput", 9), "two-peaks"),
    ],
)
def test_an_incomplete_anchor_is_refused(options, code):
    assert refusal("recommend", *options).code == code


def test_the_report_needs_no_benchmarks(hostplan, tmp_path):
    options = ("--current-host", "m6g.2xlarge", "--busy", 20, "--growth", 10)
    hostplan("report", *options, "--output", tmp_path / "plan.pdf")
    first = " ".join(PdfReader(tmp_path / "plan.pdf").pages[0].extract_text().split())
    assert "Shrink from m6g.2xlarge" in first and "Monthly saving" in first


def test_tuning_can_be_the_cheapest_way(workspace, plan):
    for pool, gain in (("2G", 1), ("20G", 1.5)):
        for noise in (0.99, 1, 1.01):
            curve = {
                n: round(x * gain * noise) for n, x in zip(CONNECTIONS, CURVES["mid"], strict=True)
            }
            tuning = f"innodb_buffer_pool_size={pool}"
            import_text(workspace, runs_table({"m6g.2xlarge": curve}, tuning=tuning))
    today = ("--set", "innodb_buffer_pool_size=2G")
    found = plan("m6g.2xlarge", 90, *today)
    assert found["current"]["cheapest_way"] == "tuning"
    [remedy] = found["current"]["remedies"]
    assert (remedy["value"], remedy["ratio"]) == ("20G", approx(1.5, rel=0.01))
    assert "remedy" in found["codes"]
    beyond = plan("m6g.2xlarge", 90, *today, "--growth", 50)["current"]
    assert beyond["cheapest_way"] == "new host" and not beyond["remedies"][0]["is_enough"]


def test_pooling_can_be_the_cheapest_way(workspace, plan):
    collapsing = {1: 400, 8: 3000, 16: 5500, 32: 6000, 64: 5600, 256: 4200, 1024: 3000}
    import_text(workspace, runs_table({"m6g.2xlarge": collapsing}))
    current = plan("m6g.2xlarge", 90, "--connections", 1024)["current"]
    assert current["cheapest_way"] == "pooling" and current["remedies"][0]["value"] == "32"


def test_a_scenario_needs_no_benchmarks(plan, hostplan):
    plan("m6g.2xlarge", 20, "--save", "Quiet")
    plan("m6g.2xlarge", 90, "--save", "Busy")
    compared = hostplan("compare-scenarios", "Quiet", "Busy")["scenarios"]
    assert compared[0]["monthly"] < compared[1]["monthly"]
    swept = hostplan("sweep", "--scenario", "Quiet", "--input", "busy")["stretches"]
    assert "m6g.2xlarge" in [stretch["host"] for stretch in swept]


def test_room_to_grow_counts_hyper_threading(plan):
    # 20% of its CPU is 2/7 of its capacity, and the 70% that the headroom allows is 5.8/7.
    assert plan("m5.2xlarge", 20)["current"]["room"] == approx(5.8 / 2 - 1)
    full = plan("m5.2xlarge", 70)["current"]
    assert (full["is_enough"], full["room"]) == (True, 0)
    assert not plan("m5.2xlarge", 71)["current"]["is_enough"]


def test_a_terminal_gets_the_options_within_its_width(workspace, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "110")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    asked = "--current-host", "db.r5.2xlarge", "--engine", "postgresql", "--busy", "35"
    assert run(["recommend", "--library", str(workspace.file.path), *asked]) == 0
    options = capsys.readouterr().out.partition("Options against today")[2].partition("\n\n")[0]
    assert "failover" in options
    assert max(map(len, options.splitlines())) <= 110
