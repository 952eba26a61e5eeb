import sqlite3
from contextlib import closing

import pytest

from hostplan.errors import Cancelled, HostplanError
from hostplan.library import schema
from hostplan.operations.importing import import_name, read_files, store_batch
from hostplan.operations.workspace import Workspace
from hostplan.reading.documents import Document
from hostplan.reading.results import ImportOptions
from tests.support.shop import RUNS


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def assert_refused_untouched(path, words):
    before, neighbours = path.read_bytes(), set(path.parent.iterdir())
    with pytest.raises(HostplanError, match=words) as refusal:
        Workspace(path)
    assert path.name in str(refusal.value)
    assert path.read_bytes() == before
    assert set(path.parent.iterdir()) == neighbours


def test_a_new_library_has_its_application_id_and_version(workspace):
    assert execute(workspace.file.path, "PRAGMA application_id") == [(schema.APPLICATION_ID,)]
    assert execute(workspace.file.path, "PRAGMA user_version") == [(len(schema.MIGRATIONS),)]


def test_a_newer_library_is_refused(workspace):
    execute(workspace.file.path, "PRAGMA user_version = 99")
    assert_refused_untouched(workspace.file.path, "newer Hostplan")


def test_another_programs_database_is_refused(tmp_path):
    execute(tmp_path / "other.db", "PRAGMA journal_mode = WAL")
    execute(tmp_path / "other.db", "CREATE TABLE t (a)")
    assert_refused_untouched(tmp_path / "other.db", "not a Hostplan library")


def test_a_table_given_as_the_library_is_refused(tmp_path):
    (tmp_path / "runs.csv").write_text(RUNS)
    assert_refused_untouched(tmp_path / "runs.csv", "import it instead")


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:8192] + b"\xff" * (len(b) - 8192)]
)
def test_a_damaged_library_is_refused(shop, damage):
    shop.file.path.write_bytes(damage(shop.file.path.read_bytes()))
    assert_refused_untouched(shop.file.path, "damaged")


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(HostplanError, match="does not exist"):
        Workspace(tmp_path / "nowhere" / "a.hostplan")


def test_an_older_library_is_migrated_with_its_records(shop, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, ("CREATE TABLE later (a)",)))
    assert Workspace(shop.file.path).contents().runs == shop.contents().runs != []
    assert execute(shop.file.path, "SELECT * FROM later") == []


def test_a_backup_comes_first_and_replaces_no_other(shop, monkeypatch):
    earlier, backup = (shop.file.path.with_stem(f"library.format-2.backup-{n}") for n in (1, 2))
    earlier.write_text("earlier")
    runs = shop.contents().runs
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, ("DELETE FROM runs",)))
        assert Workspace(shop.file.path).contents().runs == []
    assert earlier.read_text() == "earlier" and Workspace(backup).contents().runs == runs


def test_an_open_library_is_not_changed_once_a_newer_release_has_migrated_it(shop):
    execute(shop.file.path, "PRAGMA user_version = 99")
    with pytest.raises(HostplanError, match="newer Hostplan"):
        shop.undo()


def test_damage_that_no_read_meets_still_stops_a_change(shop):
    path = shop.file.path
    [(page,)] = execute(path, "SELECT rootpage FROM sqlite_master WHERE name = 'servers'")
    [(size,)] = execute(path, "PRAGMA page_size")
    spoilt = bytearray(path.read_bytes())
    spoilt[(page - 1) * size] = 0xFF
    path.write_bytes(spoilt)
    with pytest.raises(HostplanError, match="damaged"):
        Workspace(path).undo()
    assert path.read_bytes() == spoilt


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE runs SET tuning = '{'",
        "UPDATE runs SET tuning = '{\"a\": 1}'",
        "UPDATE runs SET flags = '7'",
        "UPDATE runs SET workload_facts = '[]'",
        'UPDATE runs SET workload_facts = \'{"data_gib": "big"}\'',
        "UPDATE hosts SET disk_iops = 'many'",
        "UPDATE runs SET throughput = 'fast'",
        "UPDATE offers SET recurring_hourly = 'cheap'",
        "UPDATE hosts SET vcpus = 'many'",
        "DELETE FROM state",
        "DROP TABLE rates",
    ],
)
def test_damaged_content_gets_a_message(shop, hostplan, statement):
    execute(shop.file.path, statement)
    assert shop.file.path.name in hostplan("recommend", status=1)["error"]


@pytest.mark.parametrize(
    "demand",
    ['{"carbon": 1}', '{"p95": "low"}', '{"p95": -1}', '{"tuning": [1]}', '{"term": 1}', "[]", "{"],
)
def test_a_scenario_that_cannot_be_read_in_full_is_left_out(shop, hostplan, demand):
    for name in ("Good", "Odd"):
        hostplan("recommend", "--throughput", 1000, "--save", name)
    hostplan("scenarios", "--default", "Odd")
    execute(shop.file.path, f"UPDATE scenarios SET demand = '{demand}' WHERE name = 'Odd'")
    assert [scenario["name"] for scenario in hostplan("scenarios")] == ["Good"]
    assert hostplan("recommend")["ranked"]
    assert "Odd" in hostplan("recommend", "--scenario", "Odd", status=1)["error"]


def test_a_failed_migration_changes_nothing(shop, monkeypatch):
    steps = ("CREATE TABLE later (a)", "SELECT missing FROM later")
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, steps))
    with pytest.raises(HostplanError):
        Workspace(shop.file.path)
    assert execute(shop.file.path, "SELECT name FROM sqlite_master WHERE name = 'later'") == []


def test_an_import_cancelled_at_the_last_moment_leaves_nothing(workspace):
    def cancel_when_written(_activity, share):
        if share == 1:
            raise Cancelled

    batch = read_files([], ImportOptions(), pasted=[Document.from_bytes("a", RUNS.encode())])
    with pytest.raises(Cancelled):
        store_batch(workspace, batch, import_name([]), cancel_when_written)
    assert execute(workspace.file.path, "SELECT count(*) FROM runs") == [(0,)]
    assert workspace.history().undo is None
