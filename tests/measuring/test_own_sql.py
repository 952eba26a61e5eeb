import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hostplan.errors import HostplanError
from hostplan.measuring.generators.loop import draw
from hostplan.measuring.own_sql import parse_sql

SHOP = """\
-- weight: 9
SELECT name FROM product WHERE id = {1..5000};

-- One customer's page
-- weight: 1
BEGIN;
SELECT * FROM customer
  WHERE id = {who=1..200};  -- it's indexed
SELECT * FROM orders WHERE customer BETWEEN {who} AND {who+9};
COMMIT;
"""


def sent(text, family="postgresql"):
    [transaction] = parse_sql(text, True, family).transactions
    values = draw(transaction)
    return [statement.format(*values) for statement in transaction.statements]


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_weights_and_transactions(family):
    script = parse_sql(SHOP, False, family)
    assert [(each.weight, len(each.statements)) for each in script.transactions] == [(9, 1), (1, 4)]
    assert not script.allow_writes


def test_a_named_integer_holds_for_its_transaction():
    text = "begin; select {a=7..7}; select {A+2}, { a - 1 }, 'user{a}'; commit"
    assert sent(text) == ["begin", "select 7", "select 9, 6, 'user7'", "commit"]


def test_random_integers_reach_both_ends():
    [transaction] = parse_sql("SELECT {3..5}", False, "mysql").transactions
    assert {draw(transaction)[0] for _ in range(200)} == {3, 4, 5}


@pytest.mark.parametrize(
    ("family", "statement"),
    [
        ("postgresql", """SELECT '{"a":  1}'::json #> '{a}', '{1,2}', '100%; -- no'"""),
        ("postgresql", r"SELECT 'C:\', E'it\'s;', $x$ ; delete $x$, 'it''s;'"),
        ("postgresql", 'SELECT "update", t.delete, updated_at FROM t'),
        ("mysql", r"""SELECT 'it\'s; delete', "a;b", `into`, 5--1, INSERT('ab', 1, 1, 'c')"""),
        ("mysql", "SELECT /*+ NO_ICP(t) */ /*!40001 SQL_NO_CACHE */ 1"),
        ("mysql", "(SELECT 1) UNION (SELECT 2)"),
    ],
)
def test_reads_pass_the_guard_unchanged(family, statement):
    parse_sql(statement, False, family)
    assert sent(statement, family) == [statement]


def test_the_name_follows_the_mix_and_not_its_spelling():
    def name(text):
        return parse_sql(text, False, "mysql").name

    retyped = SHOP.replace("weight: 9", "Weight = 90%").replace("weight: 1", "weight 10")
    assert name("\ufeff" + retyped.replace("\n", " \r\n\r\n")) == name(SHOP)
    assert name("SELECT 1; SELECT 2") == name("SELECT 2;\n# note\nSELECT  1;")
    assert name(SHOP.replace("weight: 9", "weight: 8")) != name(SHOP)
    assert name(SHOP.replace("5000", "500")) != name(SHOP)


@pytest.mark.parametrize(
    ("family", "statement"),
    [
        ("mysql", "delete from t"),
        ("mysql", "DROP TABLE t"),
        ("mysql", "CALL tidy()"),
        ("mysql", "SELECT 1 INTO OUTFILE 'rows.txt'"),
        ("mysql", "SELECT 1 /*!50000 INTO OUTFILE 'rows.txt' */"),
        ("mysql", "SELECT * FROM t FOR UPDATE"),
        ("mysql", "START TRANSACTION READ /* */ WRITE; COMMIT"),
        ("mysql", "BEGIN NOT ATOMIC SET tx_read_only = 0; END"),
        ("postgresql", "WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone"),
        ("postgresql", "EXPLAIN ANALYZE INSERT INTO t VALUES (1)"),
        ("postgresql", "BEGIN READ WRITE; COMMIT"),
        ("postgresql", r"SELECT '\'; TRUNCATE t; --'"),
        ("postgresql", "SELECT pg_catalog.\"set_config\" ('transaction_read_only', 'off', true)"),
        ("postgresql", "SELECT pg_terminate_backend(1)"),
    ],
)
def test_writes_and_what_would_permit_them_need_consent(family, statement):
    with pytest.raises(HostplanError, match=r"Line 2 .* allow writes"):
        parse_sql(f"SELECT 1;\n{statement}", False, family)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("-- nothing\n;", "no statement"),
        ("SELECT 1;\nSELECT 'a;\n", "Line 2 .* never closed"),
        ("\n-- weight: lots\nSELECT 1", "Line 2 .* above 0"),
        ("-- weight: 0\nSELECT 1", "Line 1 .* above 0"),
        ("SELECT 1\n-- weight: 2\nSELECT 2", "Line 2 .* between a ;"),
        ("SELECT 1; -- weight: 2\nSELECT 2", "Line 1 .* own line"),
        ("SELECT 1;\n-- weight: 2", "Line 2 .* no statement follows"),
        ("SELECT 1;\nBEGIN;\nSELECT 2", "Line 2 .* no COMMIT"),
        ("BEGIN;\nBEGIN;", "Line 2 .* line 1"),
        ("SELECT 1;\nCOMMIT", "Line 2 .* no BEGIN"),
        ("SELECT {9..1}", "lower number first"),
        ("SELECT {1-9}", r"as \{1\.\.1000\}"),
        ("SELECT {a=1..2};\nSELECT {a}", "Line 2 .* no value"),
        ("LOAD DATA LOCAL INFILE 'rows.txt' INTO TABLE t", "load files"),
        ("COPY t TO STDOUT", "load files"),
        pytest.param("SELECT 1;" * 200_000, "longer than", id="long"),
    ],
)
def test_mistakes_name_their_line(text, message):
    with pytest.raises(HostplanError, match=message):
        parse_sql(text, True, "postgresql")


PIECES = [*"{}';\"`\\\n #$", "--", "/*", "/*!", "*/", "{a=1..2}", "{a}", "SELECT", "-- weight: 2\n"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES)), st.sampled_from(["mysql", "postgresql"]))
def test_any_text_is_refused_or_can_be_sent(pieces, family):
    try:
        script = parse_sql("".join(pieces), True, family)
    except HostplanError:
        return
    for transaction in script.transactions:
        assert all(statement.format(*draw(transaction)) for statement in transaction.statements)
