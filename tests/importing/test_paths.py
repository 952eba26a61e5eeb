import pytest

from hostplan.catalog import catalog_hosts
from hostplan.errors import HostplanError
from hostplan.importing.suggestions import HostGuesser
from hostplan.operations.importing import read_files
from hostplan.reading.results import ImportOptions
from tests.support.trees import log, messages, read_tree, setups, write_tree

HOSTS = HostGuesser(catalog_hosts)


def test_labels_fill_what_the_file_leaves_open_and_win_over_options(tmp_path):
    batch = read_tree(
        tmp_path,
        {"a/mysql57/shop/1024M/thr9.txt": log(threads=4)},
        pattern="{host}/{engine}/{workload}/{Pool}/thr{connections}.txt",
        host="other",
        tuning=(("pool", "8G"), ("ssl", "on")),
    )
    [run] = batch.runs.values()
    assert run.connections == 4
    assert run.setup[:3] == ("a", "mysql", "5.7")
    assert run.setup.workload.startswith("shop (")
    assert run.setup.tuning == (("pool", "1G"), ("ssl", "on"))


@pytest.mark.parametrize(
    ("pattern", "host"),
    [
        ("{host}/**", "a"),
        ("{host}/", "a"),
        ("**/{host}/*", "b"),
        (r"*\{host}\*.LOG", "b"),
        ("{host}_*", "m5.large"),
        ("root/{host}/*/*", "a"),
        ("*/*/{host}", "m5.large_1"),
    ],
)
def test_wildcards(tmp_path, pattern, host):
    batch = read_tree(tmp_path / "root", ["a/b/m5.large_1.log"], pattern=pattern)
    assert [setup.host for setup in setups(batch)] == [host]


def test_named_files_and_folders_are_labelled_by_their_own_paths(tmp_path):
    write_tree(tmp_path, ["a/1", "b/1"])
    for names in (["a"], ["a", "b"], ["a/1"], ["a/1", "b/1"]):
        batch = read_files([tmp_path / name for name in names], ImportOptions(pattern="{host}/*"))
        assert [setup.host for setup in setups(batch)] == [name[0] for name in names]


def test_files_that_do_not_match_are_reported(tmp_path):
    batch = read_tree(tmp_path, ["a/1", "stray", "b/deep/1"], pattern="{host}/*")
    assert [setup.host for setup in setups(batch)] == ["a"]
    assert messages(batch).count("does not match") == 2


@pytest.mark.parametrize("pattern", ["{host", "{}/*", "{host}/{host}", "*a" * 20])
def test_a_bad_pattern_is_refused(tmp_path, pattern):
    with pytest.raises(HostplanError):
        read_tree(tmp_path, ["a"], pattern=pattern)


@pytest.mark.parametrize(
    ("files", "pattern"),
    [
        ("m5.large/2G/a r6g_2xlarge/12G/a", "{host}/{size}/*"),
        ("all/old/bp2G/run1/a all/new/bp8G/run2/a", "*/{host}/bp{bp}/*/*"),
        ("m5.large/sync_binlog=0/a m5.large/sync_binlog=1/a", "{host}/sync_binlog={sync_binlog}/*"),
        ("box/8.0/ssl-on/a box2/8.4/ssl-off/a", "{host}/{engine_version}/ssl-{ssl}/*"),
        (
            "res.mysql57/res.thr2.txt res.mariadb106/res.thr2.txt",
            "res.{engine}/res.thr{connections}.txt",
        ),
        ("m5.large_2G.log c5.xlarge_8G.log", "{host}_{size}.log"),
        ("aws-m5-large-run2.log aws-c5-large-run1.log", "{host}-run*.log"),
        ("m5.large/a c5.large/deeper/a", "{host}/**/*"),
        ("n2-standard-8/oltp_read_only/a n2-standard-4/tpcc/a", "{host}/{workload}/*"),
        ("a.log b.log", ""),
    ],
)
def test_a_pattern_is_suggested_and_applied_only_on_request(tmp_path, files, pattern):
    unasked = read_tree(tmp_path, files.split())
    assert unasked.suggested_pattern == pattern
    assert not unasked.runs
    assert "does not match" not in messages(read_tree(tmp_path, files.split(), pattern="auto"))


def test_folders_are_not_pooled_silently(tmp_path):
    files = ["2G/a", "8G/a"]
    batch = read_tree(tmp_path, files, host="h")
    assert len(batch.runs) == 2
    assert f"{tmp_path}/2G and {tmp_path}/8G" in messages(batch)
    assert "'{size}/*'" in messages(batch)
    assert not read_tree(tmp_path, files, host="h", pattern="auto").problems


@pytest.mark.parametrize(
    ("label", "host"),
    [
        ("r6g_2xlarge", "r6g.2xlarge"),
        ("aws-m5-large-run2", "m5.large"),
        ("R6G 2xl", "r6g.2xlarge"),
        ("db_r6g_2xlarge", "db.r6g.2xlarge"),
        ("azure-d4s-v5", "Standard_D4s_v5"),
        ("gcp_n2_standard_16", "n2-standard-16"),
        ("m5.large", None),
        ("c5.large-to-m5.large", None),
        ("lab", None),
    ],
)
def test_host_suggestions(label, host):
    assert HOSTS.suggestions([label]).get(label) == host
