"""The replies here have the providers' shapes and made-up prices."""

import copy
import json

import pytest

from hostplan.importing import formats
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions, Unreadable


def net(amount):
    return {"net": str(amount), "gross": str(amount * 1.19)}


def euros(units, nanos=0):
    return {"currency_code": "EUR", "units": units, "nanos": nanos}


def ovh_row(capacity, mode, price, interval=0, commitment=0):
    return {
        "capacities": [capacity],
        "mode": mode,
        "price": price * 10**8,
        "interval": interval,
        "intervalUnit": "month" if interval else "none",
        "commitment": commitment,
    }


def ovh_product(name, **technical):
    return {"name": name, "blobs": {"technical": technical}}


SIZE = {"slug": "s-2", "description": "Basic", "vcpus": 2, "memory": 4096, "disk": 80}
DIGITALOCEAN = {
    "sizes": [SIZE | {"price_monthly": 73, "price_hourly": 0.10863, "regions": ["ams3", "nyc1"]}],
    "links": {"pages": {"next": "page=2"}},
}
HETZNER_TYPE = {
    "name": "cax1",
    "cores": 4,
    "memory": 8.0,
    "disk": 80,
    "cpu_type": "shared",
    "architecture": "arm",
    "prices": [
        {"location": place, "price_hourly": net(0.012), "price_monthly": net(7.3)}
        for place in ("fsn1", "hel1")
    ],
    "locations": [
        {"name": "fsn1", "deprecation": None},
        {"name": "hel1", "deprecation": {"unavailable_after": "2024-09-06T00:00:00Z"}},
    ],
}
HETZNER = {"server_types": [HETZNER_TYPE]}
AUCTIONED = {
    "id": 7,
    "cpu": "Ryzen",
    "cpu_count": 1,
    "ram_size": 64,
    "price": 73,
    "setup_price": 0,
    "datacenter": "FSN1-DC8",
    "serverDiskData": {"nvme": [1000, 1000], "general": [1000]},
}
AUCTION = {
    "server": [
        AUCTIONED | {"next_reduce": 90000, "next_reduce_timestamp": 1767315600},
        AUCTIONED | {"id": 8, "next_reduce": 0},
    ]
}
VULTR = {
    "plans": [
        {"id": "free", "vcpu_count": 1, "ram": 512, "monthly_cost": 0, "locations": ["ewr"]},
        {
            "id": "vc2-2c",
            "type": "vc2",
            "vcpu_count": 2,
            "ram": 2048,
            "monthly_cost": 73,
            "hourly_cost": 0.11,
            "monthly_cost_preemptible": 1,
            "deploy_preemptible": False,
            "locations": ["ewr", "sao"],
            "location_cost": {"sao": {"monthly_cost": 146}},
        },
    ]
}
VULTR_METAL = {
    "plans_metal": [
        {"id": "vbm", "cpu_count": 8, "cpu_threads": 16, "ram": 65536, "monthly_cost": 365}
        | {"disk": 1000, "disk_count": 2, "type": "NVMe", "locations": []}
    ]
}
SCALEWAY = {
    "servers": {
        "DEV1-X": {"ncpus": 2, "ram": 2**32, "arch": "arm64", "hourly_price": 0.02}
        | {"monthly_price": 14.4}
    }
}
METAL = {
    "name": "EM-1",
    "stock": "empty",
    "zone": "fr-par-2",
    "cpus": [{"name": "Xeon", "core_count": 6, "thread_count": 12}] * 2,
    "memories": [{"capacity": 32_000_000_000}],
}
SCALEWAY_METAL = {
    "offers": [
        METAL | {"subscription_period": "hourly", "price_per_hour": euros(2, 55_000_000)},
        METAL | {"subscription_period": "monthly", "price_per_month": euros(730), "fee": euros(9)},
    ]
}
OVH = {
    "locale": {"currencyCode": "CAD"},
    "plans": [
        {
            "planCode": "adv",
            "invoiceName": "Advance",
            "product": "board",
            "configurations": [{"name": "dedicated_datacenter", "values": ["bhs"]}],
            "addonFamilies": [
                {"name": "memory", "mandatory": True, "default": "ram", "addons": ["ram"]},
                {"name": "license", "mandatory": False, "default": None, "addons": ["windows"]},
            ],
            "pricings": [
                ovh_row("installation", "default", 60),
                ovh_row("renew", "default", 136, 1),
                ovh_row("renew", "degressivity24", 63, 1, 24),
                ovh_row("renew", "upfront12", 1200, 12, 12),
            ],
        }
    ],
    "addons": [
        {"planCode": "ram", "product": "64g", "pricings": [ovh_row("renew", "default", 10, 1)]}
    ],
    "products": [
        ovh_product("board", server={"cpu": {"cores": 8, "threads": 16, "number": 2}}),
        ovh_product("64g", memory={"size": 64}),
    ],
}
FEEDS = [DIGITALOCEAN, HETZNER, AUCTION, VULTR, VULTR_METAL, SCALEWAY, SCALEWAY_METAL, OVH]


def parse(feed):
    text = feed if isinstance(feed, str) else json.dumps(feed, indent=1)
    return formats.parse(Document.from_bytes("reply.json", text.encode()), ImportOptions())


def fields(records, names):
    return [tuple(getattr(record, name) for name in names.split()) for record in records]


def test_digitalocean_is_capped_at_its_monthly_price():
    parsed = parse(DIGITALOCEAN)
    assert fields(parsed.offers, "region hourly") == [("ams3", 0.1), ("nyc1", 0.1)]
    assert fields(parsed.hosts, "id memory_gib disk_gib shared_cpu") == [("s-2", 4, 80, True)]
    assert "one page" in parsed.problems[0].message
    assert parse(DIGITALOCEAN["sizes"]).offers == parsed.offers


def test_hetzner_is_net_and_marks_what_is_withdrawn():
    parsed = parse(HETZNER)
    assert fields(parsed.offers, "region recurring_hourly monthly_cap in_stock currency") == [
        ("fsn1", 0.012, 7.3, True, ""),
        ("hel1", 0.012, 7.3, False, ""),
    ]
    assert parsed.usual_currency == "EUR"
    assert fields(parsed.hosts, "arch shared_cpu") == [("aarch64", True)]
    assert parse({"pricing": HETZNER | {"currency": "USD"}}).offers[0].currency == "USD"


def test_a_type_that_is_unavailable_before_its_last_day_is_out_of_stock():
    ending = {"deprecation": {"unavailable_after": "2099-01-01T00:00:00Z"}}
    places = [ending | {"name": "fsn1", "available": False}, ending | {"name": "hel1"}]
    parsed = parse([HETZNER_TYPE | {"locations": places}])
    assert fields(parsed.offers, "region in_stock") == [("fsn1", False), ("hel1", True)]


@pytest.mark.parametrize(
    ("page", "more"),
    [
        (HETZNER, {"meta": {"pagination": {"next_page": 2}}}),
        (VULTR, {"meta": {"links": {"next": "abc"}}}),
        (SCALEWAY, {"total_count": 2}),
        (SCALEWAY_METAL, {"total_count": 4}),
    ],
)
def test_a_next_page_is_reported_until_it_is_joined(page, more):
    assert ["page" in problem.message for problem in parse(page | more).problems] == [True]
    joined = parse([page | more, page])
    assert (joined.offers, joined.problems) == (parse(page).offers, [])


def test_auctioned_servers_are_hosts_of_their_own():
    parsed = parse(AUCTION)
    assert fields(parsed.offers, "host region hourly as_of") == [
        ("7", "fsn1", 0.1, "2026-01-01"),
        ("8", "fsn1", 0.1, "2026-01-01"),
    ]
    assert fields(parsed.hosts, "vcpus memory_gib disk_gib")[0] == (None, 64, 931.3)


def test_vultr_prices_each_location_and_drops_the_free_plan():
    parsed = parse(VULTR)
    assert fields(parsed.offers, "region hourly") == [("ewr", 0.1), ("sao", 0.2)]
    assert fields(parsed.hosts, "id shared_cpu") == [("vc2-2c", True)]


def test_vultr_metal_counts_threads_and_mirrors_its_disks():
    parsed = parse(VULTR_METAL)
    assert fields(parsed.offers, "hourly in_stock") == [(0.5, False)]
    assert fields(parsed.hosts, "vcpus threads_per_core disk_gib") == [(16, 2, 931.3)]


def test_scaleway_instances_have_no_cap():
    parsed = parse(SCALEWAY)
    assert fields(parsed.offers, "host hourly") == [("DEV1-X", 0.02)]
    assert fields(parsed.hosts, "memory_gib arch shared_cpu") == [(4, "aarch64", True)]


def test_scaleway_metal_by_the_hour_and_by_the_month():
    parsed = parse(SCALEWAY_METAL)
    assert fields(parsed.offers, "region recurring_hourly setup_fee in_stock") == [
        ("fr-par", 2.055, 0, False),
        ("fr-par", 1, 9, False),
    ]
    assert fields(parsed.hosts, "vcpus memory_gib") == [(24, 32)]


def test_ovh_adds_mandatory_parts_to_each_term():
    parsed = parse(OVH)
    assert fields(parsed.offers, "term payment recurring_hourly upfront setup_fee") == [
        ("on-demand", "", 0.2, 0, 60),
        ("2-year", "no-upfront", 0.1, 0, 0),
        ("1-year", "all-upfront", 0, 1320, 0),
    ]
    assert set(fields(parsed.offers, "region currency")) == {("bhs", "CAD")}
    assert fields(parsed.hosts, "name vcpus memory_gib") == [("Advance", 32, 64)]


def test_ovh_gives_no_price_without_that_of_a_mandatory_part():
    parsed = parse(OVH | {"addons": []})
    assert not parsed.offers
    assert "memory (ram)" in parsed.problems[0].message


def test_a_table_of_prices_is_found_among_other_lists():
    plan = {"name": "box", "vcpu": 2, "ram_gb": 8, "price_monthly": 146, "currency": "EUR"}
    feed = {"sites": [{"id": "north"}], "backup": {"price_monthly": 1}, "machines": [plan]}
    assert fields(parse(feed).offers, "host hourly") == [("box", 0.2)]


def test_a_bad_entry_spares_the_others():
    parsed = parse({"server_types": [{"name": "broken"}, HETZNER_TYPE]})
    assert len(parsed.offers) == 2
    assert "Entry 1 is not read: it lacks 'prices'" in parsed.problems[0].message


@pytest.mark.parametrize("feed", FEEDS)
def test_a_cut_reply_names_its_last_line(feed):
    text = json.dumps(feed, indent=1)[:-2]
    with pytest.raises(Unreadable, match="cut short") as refusal:
        parse(text)
    assert refusal.value.line == text.count("\n") + 1


def damaged(value):
    """Every copy of `value` with one part replaced by something of another shape."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for part in (None, "x", -1, [[]], {"x": 1}, *damaged(value[key])):
                whole = copy.copy(value)
                whole[key] = part
                yield whole


@pytest.mark.parametrize("feed", FEEDS)
def test_no_damage_gives_a_traceback_or_a_free_host(feed):
    for broken in damaged(feed):
        try:
            parsed = parse(broken)
        except Unreadable:
            continue
        assert all(offer.hourly > 0 and offer.source.excerpt for offer in parsed.offers)
        assert len({offer.key for offer in parsed.offers}) == len(parsed.offers)
