from pathlib import Path

import pytest

from hostplan.errors import Cancelled
from hostplan.importing.batch import read_batch
from hostplan.reading.documents import Document, find_documents
from hostplan.reading.results import ImportOptions

TABLE = b"host,connections,throughput\na,1,10\n"


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16", "utf_32", "cp1252"])
@pytest.mark.parametrize("word", ["€", "£", "Zürich", "1\u00a0234"])
def test_encodings(encoding: str, word: str) -> None:
    text = f"host,price\na,{word}\n"
    assert Document.from_bytes("x", text.replace("\n", "\r\n").encode(encoding)).text == text


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16"])
@pytest.mark.parametrize("padding", range(4))
def test_the_head_splits_no_character(encoding: str, padding: int) -> None:
    text = "x" * padding + "東京 ₹ 1.5 🙂\n" * 12_000
    document = Document.from_bytes("x", text.encode(encoding))
    assert 0 < len(document.head) < len(text)
    assert text.startswith(document.head)
    assert document.text == text


@pytest.mark.parametrize(
    ("name", "saved_as", "chosen"),
    [("Größe-Köln", "cp1252", ""), ("Łódź-świt", "cp1250", "cp1250"), ("東京", "cp932", "cp932")],
)
def test_an_encoding_can_be_chosen(name: str, saved_as: str, chosen: str) -> None:
    document = Document.from_bytes("x", f"host,connections,tps\n{name},1,10\n".encode(saved_as))
    batch = read_batch([document], ImportOptions(encoding=chosen))
    assert [run.setup.host for run in batch.runs.values()] == [name]


@pytest.mark.parametrize("chosen", ["utf-8", "klingon"])
def test_a_wrong_encoding_garbles_nothing(chosen: str) -> None:
    document = Document.from_bytes("x", TABLE + "Köln,1,10\n".encode("cp1252"))
    batch = read_batch([document], ImportOptions(encoding=chosen))
    assert not batch.runs
    assert chosen in batch.problems[0].message


def test_pieces_agree_with_the_whole_where_only_the_end_shows_the_encoding() -> None:
    text = "a,1\n" * 50_000 + "Köln,2 €\n"
    document = Document.from_bytes("x", text.replace("\n", "\r\n").encode("cp1252"))
    assert "".join(document.blocks(1001)) == document.text == text


def test_folders_are_walked_once_without_hidden_files(tmp_path: Path) -> None:
    (tmp_path / "sub").mkdir()
    for name in ("b.csv", "sub/a.csv", ".hidden"):
        (tmp_path / name).write_bytes(TABLE)
    documents, problems = find_documents([tmp_path, tmp_path / "b.csv", tmp_path / "gone"])
    assert [Path(document.name).name for document in documents] == ["b.csv", "a.csv"]
    assert [Path(problem.file).name for problem in problems] == ["gone"]


def test_an_empty_folder_is_reported(tmp_path: Path) -> None:
    assert "no files" in find_documents([tmp_path])[1][0].message


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (bytes(range(256)), "not a text file"), (b"Dear all", "not recognised")],
)
def test_a_bad_file_does_not_stop_the_others(data: bytes, cause: str) -> None:
    documents = [Document.from_bytes("bad", data), Document.from_bytes("good", TABLE)]
    batch = read_batch(documents, ImportOptions())
    assert len(batch.runs) == 1
    assert [(p.file, cause in p.message) for p in batch.problems] == [("bad", True)]


def test_a_file_that_vanished_is_a_problem(tmp_path: Path) -> None:
    path = tmp_path / "runs.csv"
    path.write_bytes(TABLE)
    documents, _ = find_documents([path])
    path.unlink()
    assert "Cannot read" in read_batch(documents, ImportOptions()).problems[0].message


def test_a_file_over_the_limit_is_refused_by_its_size() -> None:
    huge = Document("huge.csv", 10**9, Document.from_bytes("", TABLE).open)
    batch = read_batch([huge], ImportOptions())
    assert not batch.runs
    assert "limit for a table of runs is 20 MB" in batch.problems[0].message


def test_cancelling_stops_the_import() -> None:
    def cancel(_activity: str, _share: float | None) -> None:
        raise Cancelled

    with pytest.raises(Cancelled):
        read_batch([Document.from_bytes("runs.csv", TABLE)], ImportOptions(), cancel)
