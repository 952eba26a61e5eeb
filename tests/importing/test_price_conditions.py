"""Words around a sheet's prices are understood or asked about. Prices are made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hostplan.importing.batch import read_batch
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions

SHEET = "host,Monthly price (€)\na,146\n"
UNKNOWN = st.from_regex(r"[a-zа-я]{0,4}zq[a-z]{0,4}|¢", fullmatch=True)


def read(text, *answers):
    document = Document.from_bytes("prices.csv", text.encode())
    return read_batch([document], ImportOptions(answers=answers))


def questions(batch):
    return [problem.question for problem in batch.problems if problem.question]


@pytest.mark.parametrize(
    ("text", "hourly", "term"),
    [
        ("Preise inkl. 25 % MwSt.\n" + SHEET, 0.16, "on-demand"),
        (SHEET + "All prices include VAT at 25%\n", 0.16, "on-demand"),
        ("Prices do not include 25% VAT\n" + SHEET, 0.2, "on-demand"),
        ("Quote from Acme, 3 March 2026\n" + SHEET, 0.2, "on-demand"),
        ("Linux, 36 months commitment\n" + SHEET, 0.2, "3-year"),
        ("Prices in EUR per year\nhost,price\na,1752\n", 0.2, "on-demand"),
        ("host,eur/month,OS,Spot\na,146,Linux,yes\n", 0.2, "spot"),
        ("host,eur/month,Spot,Notes\na,146,no,quiet fans\n", 0.2, "on-demand"),
        ("host,eur/month\na,146 + VAT\n", 0.2, "on-demand"),
    ],
)
def test_what_is_understood_is_applied(text, hourly, term):
    offers = [(offer.hourly, offer.term, offer.currency) for offer in read(text).offers]
    assert offers == [(pytest.approx(hourly), term, "EUR")]


@pytest.mark.parametrize(
    "text",
    [
        "Prix TTC\n" + SHEET,
        "Multi-AZ\n" + SHEET,
        "Spot prices\nhost,eur/month,term\na,146,1-year\n",
        "host,eur/month,Notes\na,146,first year only\n",
        "host,monthly,currency\na,146,TTC\n",
        "host,monthly\na,146 GST\n",
        "host,eur/month,date\na,146,2098-01-31\n",
    ],
)
def test_what_is_in_doubt_is_not_imported(text):
    batch = read(text)
    assert batch.problems and not batch.offers


def test_an_answer_holds_for_the_rows_that_it_is_about():
    text = "host,eur/month,OS\na,146,Linux\na,292,Windows\nb,300,Windows\n"
    (question,) = questions(read(text))
    assert [offer.hourly for offer in read(text, (question.key, "yes")).offers] == [0.2]


def test_a_column_of_other_prices_does_not_set_the_term():
    text = "host,eur/month,3-year price\na,146,2050\n"
    (question,) = questions(read(text))
    assert [offer.term for offer in read(text, (question.key, "no")).offers] == ["on-demand"]


def test_columns_named_for_terms_are_offers():
    batch = read("host,Pay as you go ($/hr),spot_price_per_hour,3-year $/month\na,1.5,1.125,730\n")
    offers = {offer.term: offer.hourly for offer in batch.offers}
    assert offers == {"on-demand": 1.5, "spot": 1.125, "3-year": 1}


def test_each_column_settles_its_own_decimal_mark():
    text = 'host,ram,eur/month\na,"7,5 GB",730\nb,8 GB,"1,460"\n'
    (question,) = questions(read(text))
    assert [offer.hourly for offer in read(text, (question.key, "point")).offers] == [1, 2]


@pytest.mark.parametrize(
    ("size", "gib"), [("768Mi", 0.75), ("2Ti", 2048), ("3.05E+01", 30.5), ("16 GB × 4", 64)]
)
def test_memory_sizes(size, gib):
    assert read(f"host,ram\na,{size}\n").hosts[0].memory_gib == gib


def test_one_name_with_two_specifications_is_two_hosts():
    batch = read("host,vcpus,eur/month\na,8,73\nA,16,146\n")
    vcpus = {host.id: host.vcpus for host in batch.hosts}
    assert {vcpus[offer.host]: offer.hourly for offer in batch.offers} == {8: 0.1, 16: 0.2}
    assert len(read("host,ram\na,8 GB\na,16 GB\n").hosts) == 2


@given(
    UNKNOWN,
    st.sampled_from(["Monthly price", "price_per_hour", "EUR/year"]),
    st.sampled_from(["{heading} {word}", "{word} {heading}", "{heading} ({word})"]),
    st.sampled_from([("", ""), (",Quarterly price", ",500")]),
)
def test_an_unknown_word_in_a_price_heading_never_passes(word, heading, shape, other):
    heading = shape.format(heading=heading, word=word)
    batch = read(f"host,currency,{heading}{other[0]}\na,EUR,146{other[1]}\n")
    assert batch.problems and not batch.offers


@given(UNKNOWN.filter(str.isalpha), st.lists(UNKNOWN, min_size=2, max_size=2, unique=True))
def test_a_column_that_tells_rows_apart_never_passes(heading, values):
    batch = read(f"host,eur/month,{heading}\na,146,{values[0]}\nb,292,{values[1]}\n")
    assert questions(batch) and not batch.offers
