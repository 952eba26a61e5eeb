import subprocess

import pytest

from hostplan.errors import HostplanError
from hostplan.importing import settings_files
from hostplan.importing.tuning import DEFAULTS, parse_tuning, server_settings
from hostplan.reading.documents import Document
from hostplan_models.records import differing_names
from tests.support.servers import mariadb, postgresql, require
from tests.support.trees import log, messages, read_tree, setups

MY_CNF = """[client]
password = hunter2
max_connections = 1
[mysqld]
# innodb_io_capacity = 9
innodb-buffer-pool-size = 1073741824  # a quarter
loose_innodb_flush_method = "O_DIRECT"
skip-innodb-doublewrite
log_bin = /srv/hunter2/bin
server_id = 7
port = 3307
datadir = /srv/hunter2
wsrep_sst_auth = sst:hunter2
report_password = 1234
own_plugin_word = hunter2
"""
POSTGRESQL_CONF = """# A comment
shared_buffers = 16384
work_mem '4096kB'
checkpoint_timeout = 300s	# range 30s-1d
fsync = false
random_page_cost = 1.10
primary_conninfo = 'password=hunter2'
app.jwt = 1234
"""


def read(text):
    document = Document.from_bytes("x", text.encode())
    assert settings_files.recognises(document)
    return settings_files.parse(document).settings


def dump(**variables):
    rows = {"version": "8.0.36", "innodb_buffer_pool_size": 2**30, **variables}
    return "Variable_name\tValue\n" + "".join(f"{name}\t{value}\n" for name, value in rows.items())


def test_configuration_files_keep_tuning_and_nothing_private():
    assert read(MY_CNF).tuning == parse_tuning(
        "innodb_buffer_pool_size=1G;innodb_flush_method=o_direct;innodb_doublewrite=0;log_bin=on"
    )
    assert read(POSTGRESQL_CONF).tuning == parse_tuning(
        "shared_buffers=128MB;work_mem=4MB;checkpoint_timeout=5min;fsync=off;random_page_cost=1.1"
    )
    assert "hunter2" not in repr((read(MY_CNF), read(POSTGRESQL_CONF)))


def test_an_import_opens_no_included_file(tmp_path):
    (other := tmp_path / "other.cnf").write_text("[mysqld]\ninnodb_io_capacity = 9\n")
    assert read(f"{MY_CNF}!include {other}\n!includedir {tmp_path}\n") == read(MY_CNF)


def printed(server, command, forms):
    login = {"MYSQL_PWD": server.password, "PGPASSWORD": server.password}
    for form in forms:
        done = subprocess.run([*command, *form], env=login, capture_output=True, check=True)
        yield done.stdout.decode()


def test_every_form_of_a_real_mariadb_agrees():
    with mariadb("--innodb-buffer-pool-size=64M", "--max-connections=33") as server:
        client = [require("mariadb"), "--no-defaults", f"-S{server.socket}", f"-u{server.user}"]
        forms = [[], ["--table"], ["--vertical"], ["--skip-column-names"]]
        found = list(map(read, printed(server, [*client, "-e", "SHOW VARIABLES"], forms)))
        rows = server.sql("SHOW VARIABLES").split("\n")
    live = server_settings(dict(row.split("\t") for row in rows))
    assert found == [live] * len(forms)
    assert live.engine == "mariadb"
    tuning = dict(live.tuning)
    assert (tuning["innodb_buffer_pool_size"], tuning["max_connections"]) == ("64M", "33")
    assert {name for name in tuning if DEFAULTS["mysql"][name] != "*"} == {"max_connections"}
    assert str(server.port) not in dict(live.rest).values()


def test_every_form_of_a_real_postgresql_agrees():
    query = "SELECT name, setting, unit FROM pg_settings"
    forms = [["-c", query, form] for form in ("-q", "-x", "-A", "--csv")]
    forms += [["-c", "SHOW ALL"], ["-c", "SELECT * FROM pg_settings"]]
    with postgresql("--shared-buffers=32MB", "--checkpoint-timeout=600") as server:
        client = [require("psql"), "-X", "-h", server.host, "-p", str(server.port)]
        client += ["-U", server.user, server.database]
        first, *others = map(read, printed(server, client, forms))
        [one] = printed(server, client, [["-c", "SHOW shared_buffers"]])
    assert [other[:4] for other in others] == [first[:4]] * len(others)
    assert first.engine == "postgresql"
    assert first.engine_version[0].isdigit()
    changed = {item for item in first.tuning if DEFAULTS["postgresql"][item[0]] != "*"}
    assert changed - {("data_checksums", "on")} == {
        ("checkpoint_timeout", "10min"),
        ("fsync", "off"),
    }
    assert read(one).tuning == (("shared_buffers", "32M"),)


def test_settings_apply_to_their_folder_and_below(tmp_path):
    files = {"my.cnf": MY_CNF, "a/1": log(1), "b/deep/1": log(2), "c/my.cnf": "[mysqld]\n"}
    files["b/vars"] = dump(innodb_buffer_pool_size=2**33, innodb_doublewrite="OFF")
    batch = read_tree(tmp_path, files, host="h")
    a, b = setups(batch)
    assert differing_names([a.tuning, b.tuning]) == {"innodb_buffer_pool_size"}
    assert (dict(b.tuning)["innodb_buffer_pool_size"], b.engine_version) == ("8G", "8.0.36")
    assert [problem.file for problem in batch.problems] == [str(tmp_path / "c/my.cnf")]
    assert "hunter2" not in repr(batch)


def test_tuning_does_not_depend_on_the_day_or_the_host(tmp_path):
    files = {"a/1": log(1), "a/vars": dump(hostname="a", open_files_limit=1000)}
    more = {"b/1": log(2), "b/vars": dump(hostname="b", open_files_limit=5000)}
    more |= {"c/1": log(3), "c/vars": dump(innodb_doublewrite="OFF")}
    before = read_tree(tmp_path, files, pattern="{host}/*")
    after = read_tree(tmp_path, more, pattern="{host}/*")
    a, b, c = setups(after)
    assert before.runs.items() < after.runs.items()
    assert a.software == b.software != c.software


def test_any_setting_keeps_one_hosts_runs_apart(tmp_path):
    files = {"a/1": log(1), "a/vars": dump(back_log=80), "b/1": log(2), "b/vars": dump(back_log=9)}
    batch = read_tree(tmp_path, files, host="h")
    assert [dict(setup.tuning)["back_log"] for setup in setups(batch)] == ["80", "9"]


def test_files_that_disagree_in_one_folder_are_not_guessed_between(tmp_path):
    files = {"1": log(), "a": dump(sync_binlog=0), "b": dump(sync_binlog=1)}
    batch = read_tree(tmp_path, files, host="h")
    assert setups(batch)[0].tuning == (("innodb_buffer_pool_size", "1G"),)
    assert "disagree on sync_binlog" in messages(batch)


def test_a_given_config_yields_to_set_and_must_be_readable(tmp_path):
    files = {"1": log(), "my.cnf": MY_CNF}
    options = {"host": "h", "tuning": (("log_bin", "off"),)}
    batch = read_tree(tmp_path, files, configs=(tmp_path / "my.cnf",), **options)
    assert {("log_bin", "off"), ("innodb_buffer_pool_size", "1G")} < set(setups(batch)[0].tuning)
    for name in ("1", "gone"):
        with pytest.raises(HostplanError, match=f"/{name}: "):
            read_tree(tmp_path, files, configs=(tmp_path / name,), **options)


def test_another_engines_settings_are_not_applied(tmp_path):
    batch = read_tree(tmp_path, {"pg/1": log(), "my.cnf": MY_CNF}, host="h", pattern="{engine}/*")
    assert setups(batch)[0].tuning == ()
    assert "apply to no run" in messages(batch)


@pytest.mark.parametrize(
    "text",
    [
        "host,shared_buffers,connections,tps\na,1GB,8,100\n",
        "innodb_buffer_pool_size\ttps\n2G\t100\n8G\t200\n",
        "We raised shared_buffers and it got faster.\n",
    ],
)
def test_a_mention_of_a_setting_is_not_a_file_of_settings(text):
    assert not settings_files.recognises(Document.from_bytes("x", text.encode()))
