import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hostplan.importing import archives
from hostplan.importing.archives import unpacked
from hostplan.reading import documents
from hostplan.reading.documents import Document, find_documents
from hostplan.reading.results import Problem
from tests.support.trees import log, messages, read_tree, setups, write_tree

FILES = {"results/a/1.log": log(100).encode(), "results/b/1.log": log(200).encode()}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


PACKED = {
    "zip": zipped(FILES),
    "tar": tarred(FILES),
    "tar.gz": gzip.compress(tarred(FILES)),
    "tar.bz2": bz2.compress(tarred(FILES)),
    "tar.xz": lzma.compress(tarred(FILES)),
}


def found(data):
    return list(unpacked(Document.from_bytes("x", data)))


@pytest.mark.parametrize("kind", PACKED)
def test_an_archive_of_any_name_reads_like_its_folder(tmp_path, kind):
    plain = read_tree(tmp_path / "plain", FILES, pattern="{host}/*")
    packed = read_tree(tmp_path / "packed", {"x.dat": PACKED[kind]}, pattern="{host}/*")
    assert [setup.host for setup in setups(packed)] == ["a", "b"]
    assert packed.runs.keys() == plain.runs.keys()
    assert not packed.problems


def test_the_endings_of_packed_files_are_no_part_of_a_label(tmp_path):
    files = {
        "m5.large.tar.gz": gzip.compress(tarred({"./8G.log.xz": lzma.compress(log().encode())})),
        "c5.large/2G.log.bz2": bz2.compress(log().encode()),
    }
    batch = read_tree(tmp_path, files, pattern="{host}/{pool}.log")
    assert [(s.host, s.tuning) for s in setups(batch)] == [
        ("c5.large", (("pool", "2G"),)),
        ("m5.large", (("pool", "8G"),)),
    ]


def test_a_workbook_is_not_an_archive():
    data = io.BytesIO()
    openpyxl.Workbook().save(data)
    assert [(item.name, item.size) for item in found(data.getvalue())] == [("x", data.tell())]


def test_nesting_has_a_limit():
    data = b"text"
    for _ in range(archives.MOST_NESTING):
        data = zipped({"in": data})
    assert found(data)[0].text == "text"
    assert "3 levels" in found(zipped({"in": data}))[0].message


@pytest.mark.parametrize("pack", [zipped, lambda files: gzip.compress(tarred(files))])
def test_size_expansion_and_count_have_limits(monkeypatch, pack):
    monkeypatch.setattr(archives, "MOST_HELD_BYTES", 1_000_000)
    monkeypatch.setattr(archives, "LEAST_ALLOWANCE", 3_000_000)
    monkeypatch.setattr(archives, "MOST_FILES", 5)
    large, small = found(pack({"large": bytes(1_000_001), "small": b"text"}))
    assert "limit for a packed file is 1 MB" in large.message
    assert small.text == "text"
    assert "over 3 MB" in found(pack(dict.fromkeys("abcd", bytes(900_000))))[-1].message
    assert "limit for one import" in found(pack(dict.fromkeys("abcdef", b"")))[-1].message


def test_folders_and_pipes_have_limits(monkeypatch, tmp_path):
    monkeypatch.setattr(documents, "MOST_FILES", 3)
    monkeypatch.setattr(documents, "MOST_HELD_BYTES", 10)
    files, [problem] = find_documents([write_tree(tmp_path, "abcd")])
    assert not files
    assert "limit for one import" in problem.message
    stream = io.BytesIO(bytes(1000))
    [problem] = unpacked(Document.from_stream("standard input", stream))
    assert "limit for piped input" in problem.message
    assert stream.tell() == 11


def test_each_skipped_file_is_listed_and_the_rest_imported(tmp_path):
    inside = {"good": log(), "notes": "Dear all", "cut.gz": PACKED["tar.gz"][:200]}
    inside |= {"empty.zip": zipped({}), "__MACOSX/._good": b"\0\5"}
    os.mkfifo(tmp_path / "pipe")
    batch = read_tree(tmp_path, {"a.zip": zipped(inside)}, host="h")
    assert len(batch.runs) == 1
    skipped = sorted(problem.file.removeprefix(f"{tmp_path}/") for problem in batch.problems)
    assert skipped == ["a.zip/cut.gz", "a.zip/empty.zip", "a.zip/notes", "pipe"]
    assert "damaged" in messages(batch)


@given(st.sampled_from(list(PACKED)), st.integers(0, 10**6), st.integers(0, 255), st.booleans())
def test_damage_is_reported_or_harmless(kind, position, byte, cut):
    data = bytearray(PACKED[kind])
    position = 10 + position % (len(data) - 10)
    data[position : None if cut else position + 1] = [byte]
    items = found(bytes(data))
    if kind != "tar" and not any(isinstance(item, Problem) for item in items):
        assert sorted(item.start for item in items) == sorted(FILES.values())
