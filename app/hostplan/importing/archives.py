"""The files inside archives and compressed files, read in memory one at a time."""

import bz2
import gzip
import io
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any, BinaryIO

from hostplan.reading.documents import (
    MEGABYTE,
    MOST_FILES,
    MOST_HELD_BYTES,
    NOT_A_FILE,
    TOO_MANY_FILES,
    Document,
    is_hidden,
    shown,
)
from hostplan.reading.results import Problem, Unreadable

MOST_NESTING = 3
"""A compressed tar counts as one level."""
MOST_EXPANSION = 200
"""Times the archive's own size, and at least `LEAST_ALLOWANCE`."""
LEAST_ALLOWANCE = 250 * MEGABYTE
MOST_ALLOWANCE = 4000 * MEGABYTE

_COMPRESSIONS: tuple[tuple[re.Pattern[bytes], Callable[[BinaryIO], io.BufferedIOBase]], ...] = (
    (re.compile(rb"\x1f\x8b\x08"), lambda stream: gzip.GzipFile(fileobj=stream)),
    (re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"), bz2.BZ2File),
    (re.compile(rb"\xfd7zXZ\x00"), lzma.LZMAFile),
)
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_TAR = re.compile(rb".{257}ustar[\x00 ]", re.DOTALL)
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}
_DAMAGE = (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError)
_BAD_ARCHIVE = (*_DAMAGE, tarfile.TarError, zipfile.BadZipFile, NotImplementedError)

Found = Iterator[Document | Problem]


class _PastLimit(Exception):
    """Ends the reading of the outermost archive."""


@dataclass
class _Allowance:
    """What one archive may still unpack, the archives inside it included."""

    limit_bytes: int
    used_bytes: int = 0
    files: int = 0

    def check(self, size: int) -> None:
        if self.used_bytes + size > self.limit_bytes:
            raise _PastLimit(
                f"The archive unpacks to over {self.limit_bytes // MEGABYTE:,} MB, the limit for "
                "one of its size. Unpack it, and import the folder."
            )

    def take(self, size: int, files: int = 0) -> None:
        self.check(size)
        self.used_bytes += size
        self.files += files
        if self.files > MOST_FILES:
            raise _PastLimit(TOO_MANY_FILES)


class _Metered(io.BytesIO):
    """Passes a stream on, and charges all that is read: a tar's headers can be huge too."""

    def __init__(self, stream: io.BufferedIOBase | BinaryIO, allowance: _Allowance) -> None:
        self._stream, self._allowance = stream, allowance

    def read(self, size: int | None = -1, /) -> bytes:
        data = self._stream.read(size or 0)
        self._allowance.take(len(data))
        return data


def unpacked(document: Document) -> Found:
    """The document itself, or else the files in it and a problem for each that is skipped."""
    limit = min(max(MOST_EXPANSION * document.size, LEAST_ALLOWANCE), MOST_ALLOWANCE)
    try:
        yield from _unpacked(document, _Allowance(limit), 1)
    except _PastLimit as error:
        yield Problem(document.name, None, f"Reading stopped. {error}")


def _unpacked(document: Document, allowance: _Allowance, depth: int) -> Found:
    try:
        if not _is_packed(document.start):
            yield document
            return
        is_empty = True
        with document.open() as stream:
            for found in _members(document, stream, allowance):
                is_empty = False
                if isinstance(found, Problem) or found is document:
                    yield found
                elif depth > MOST_NESTING:
                    raise Unreadable(
                        f"The limit for archives inside archives is {MOST_NESTING} levels. "
                        "Unpack the outer ones."
                    )
                else:
                    yield from _unpacked(found, allowance, depth + 1)
        if is_empty:
            yield Problem(document.name, None, "The archive has no files. Pack it again.")
    except Unreadable as error:
        yield Problem(document.name, None, str(error))
    except _BAD_ARCHIVE:
        message = "The archive is damaged or cut short, so files may be missing. Copy it again."
        yield Problem(document.name, None, message)


def _is_packed(start: bytes) -> bool:
    return (
        start.startswith(_ZIP)
        or bool(_TAR.match(start))
        or any(sign.match(start) for sign, _ in _COMPRESSIONS)
    )


def _members(document: Document, stream: BinaryIO, allowance: _Allowance) -> Found:
    if _TAR.match(document.start):
        yield from _tar_members(document.name, stream, allowance)
    elif document.start.startswith(_ZIP):
        yield from _zip_members(document, stream, allowance)
    else:
        decompress = next(opener for sign, opener in _COMPRESSIONS if sign.match(document.start))
        with decompress(stream) as plain:
            is_tar = _TAR.match(plain.read(tarfile.BLOCKSIZE))
            plain.seek(0)
            if is_tar:
                yield from _tar_members(document.name, plain, allowance)
            else:
                data = _Metered(plain, allowance).read(MOST_HELD_BYTES + 1)
                too_large = len(data) > MOST_HELD_BYTES
                yield (
                    _too_large(document.name)
                    if too_large
                    else Document.from_bytes(document.name, data)
                )


def _zip_members(document: Document, stream: BinaryIO, allowance: _Allowance) -> Found:
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        allowance.take(sum(member.file_size for member in members), len(members))
        if _OFFICE_PARTS.intersection(archive.namelist()):
            yield document
            return
        for member in sorted(members, key=lambda member: member.filename):
            name = _member_name(document.name, member.filename)
            if not name or member.filename.endswith(("/", "\\")):
                continue
            if stat.S_ISLNK(member.external_attr >> 16):
                yield Problem(name, None, NOT_A_FILE)
            elif member.flag_bits & 1:
                yield Problem(name, None, "The file is encrypted. Unpack it, and import that.")
            elif member.file_size > MOST_HELD_BYTES:
                yield _too_large(name)
            else:
                yield _zip_member(archive, member, name)


def _zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> Document | Problem:
    try:
        with archive.open(member) as content:
            return Document.from_bytes(name, content.read(member.file_size))
    except _BAD_ARCHIVE:
        message = "The file is damaged, or packed in an unusual way. Unpack it, and import that."
        return Problem(name, None, message)


def _tar_members(outer: str, stream: io.BufferedIOBase | BinaryIO, allowance: _Allowance) -> Found:
    metered = _Metered(stream, allowance)
    with tarfile.open(fileobj=metered, mode="r|", bufsize=1 << 16) as archive:
        for member in archive:
            allowance.take(member.size if member.issparse() else 0, files=1)
            allowance.check(member.size)
            name = _member_name(outer, member.name)
            if not name or member.isdir():
                continue
            content: IO[Any] | None = archive.extractfile(member) if member.isfile() else None
            if content is None:
                yield Problem(name, None, NOT_A_FILE)
            elif member.size > MOST_HELD_BYTES:
                yield _too_large(name)
            else:
                yield Document.from_bytes(name, content.read())
    # A compressed stream checks its sum only at its end.
    while metered.read(MEGABYTE):
        pass


def _member_name(outer: str, inner: str) -> str:
    """Empty for a hidden file."""
    parts = [part for part in re.split(r"[/\\]", inner) if part not in ("", ".", "..")]
    return "" if any(map(is_hidden, parts)) else shown("/".join((outer, *parts)))


def _too_large(name: str) -> Problem:
    limit = MOST_HELD_BYTES // MEGABYTE
    return Problem(name, None, f"The limit for a packed file is {limit} MB. Unpack or split it.")
