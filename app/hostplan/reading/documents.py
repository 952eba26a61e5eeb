"""The things to import: files, the files in folders, and pastes."""

import io
import stat
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from hostplan.reading.results import Problem, Unreadable

MEGABYTE = 1_000_000
MOST_HELD_BYTES = 100 * MEGABYTE
"""Of what must be held in memory: piped input, or one file of an archive."""
MOST_FILES = 100_000
TOO_MANY_FILES = f"The limit for one import is {MOST_FILES:,} files. Import them in parts."
NOT_A_FILE = "This is a link, pipe or device, not a file. Import the file that it stands for."
_HEAD_BYTES = 128 * 1024
_BLOCK_SIZE = MEGABYTE
_MOST_GUESSED_BYTES = 20 * MEGABYTE
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_EMPTY_FOLDER = "The folder has no files. Choose one with results or prices in it."


@dataclass(frozen=True)
class Document:
    """Named bytes, read only when asked for. Text has `\\n` line ends."""

    name: str
    size: int
    open: Callable[[], BinaryIO]
    """Starts a new stream, for formats too large to hold as text."""
    sheets: frozenset[str] | None = None
    """Of a workbook, the only ones to read."""
    encoding: str = ""
    """Guessed if it is not given. A file too large to guess from is UTF-8."""

    @classmethod
    def from_bytes(cls, name: str, data: bytes) -> "Document":
        return cls(name, len(data), lambda: io.BytesIO(data))

    @classmethod
    def from_stream(cls, name: str, stream: BinaryIO) -> "Document":
        """What can be read only once. Past the limit, the document is unreadable."""
        data = stream.read(MOST_HELD_BYTES + 1)
        if len(data) > MOST_HELD_BYTES:
            return cls(name, len(data), _too_much_piped)
        return cls.from_bytes(name, data)

    @cached_property
    def start(self) -> bytes:
        """The first bytes, enough to recognise a format."""
        return self._read(_HEAD_BYTES)

    @cached_property
    def head(self) -> str:
        """The start of the text, enough to recognise a format."""
        return next(self.blocks(_HEAD_BYTES, errors="replace"), "")

    @cached_property
    def tail(self) -> str:
        """The end of the text, at least as long as the head."""
        return "".join(deque(self.blocks(_HEAD_BYTES, errors="replace"), 2))

    @property
    def text(self) -> str:
        """The whole text, decoded at each use."""
        return "".join(self.blocks())

    def blocks(self, size: int = _BLOCK_SIZE, errors: str = "strict") -> Iterator[str]:
        """The text in pieces. This is the only place where bytes become text."""
        try:
            with (
                self.open() as stream,
                io.TextIOWrapper(stream, self._encoding, errors, newline="") as text,
            ):
                while block := text.read(size):
                    if "\r" in block:
                        block += text.readline(size)
                        block = block.replace("\r\r\n", "\n").replace("\r\n", "\n")
                    yield block.replace("\r", "\n").removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            raise Unreadable(
                f"This is not text in the encoding “{self._encoding}”. Choose the one that it "
                "was saved in, or save it as UTF-8."
            ) from error
        except OSError as error:
            raise Unreadable(_cannot_read(error)) from error

    def watched(self, report: Callable[[float], None]) -> "Document":
        """The same document, which reports the share that has been read if it is a large one."""
        if self.size <= _BLOCK_SIZE:
            return self

        def open_watched() -> BinaryIO:
            stream = _Watched(self.open(), lambda position: report(min(position / self.size, 1)))
            return io.BufferedReader(stream, _BLOCK_SIZE)

        return replace(self, open=open_watched, encoding=self._encoding)

    def unread(self) -> "Document":
        """The same document, without the head that this one keeps once it is read."""
        return replace(self)

    def refuse_over(self, limit_bytes: int, kind: str) -> None:
        if self.size > limit_bytes:
            raise Unreadable(
                f"The file has {self.size / MEGABYTE:,.1f} MB, and the limit for a {kind} is "
                f"{limit_bytes // MEGABYTE} MB. Split it into smaller files."
            )

    @cached_property
    def _encoding(self) -> str:
        if self.encoding or self.size > _MOST_GUESSED_BYTES:
            return self.encoding or "utf_8"
        # It is slow to load, and the window starts without reading a file.
        import charset_normalizer

        # Letter statistics mislead on a table of numbers, and turn € and £ into other characters.
        # So small a sample turns them off, and the first encoding that fits every byte is taken.
        match = charset_normalizer.from_bytes(
            self._read(self.size), cp_isolation=_ENCODINGS, steps=1, chunk_size=1, threshold=100
        ).best()
        return match.encoding if match else "utf_8"

    def _read(self, count: int) -> bytes:
        try:
            with self.open() as stream:
                return stream.read(count)
        except OSError as error:
            raise Unreadable(_cannot_read(error)) from error


class _Watched(io.RawIOBase):
    """Passes a stream on, and reports its position before each read."""

    def __init__(self, stream: BinaryIO, report: Callable[[int], None]) -> None:
        self._stream, self._report = stream, report
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._stream.seekable()

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._position = self._stream.seek(offset, whence)
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        self._report(self._position)
        data = self._stream.read(len(buffer))
        self._position += len(data)
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._stream.close()
        super().close()


def find_documents(paths: Iterable[Path]) -> tuple[list[Document], list[Problem]]:
    """Each named file, and each visible file under each named folder, once and in name order."""
    documents: list[Document] = []
    problems: list[Problem] = []
    seen: set[object] = set()
    named = list(paths)
    waiting = named[::-1]
    while waiting:
        path = waiting.pop()
        try:
            status = path.stat()
            key = (status.st_dev, status.st_ino or path)
            if key in seen:
                continue
            seen.add(key)
            if stat.S_ISDIR(status.st_mode):
                visible = (child for child in path.iterdir() if not is_hidden(child.name))
                waiting += sorted(islice(visible, MOST_FILES + 1), key=str, reverse=True)
            elif stat.S_ISREG(status.st_mode):
                documents.append(Document(shown(path), status.st_size, partial(_open, path)))
            elif path in named:
                # A pipe, as from a shell's <(command), can be read only once.
                with _open(path) as stream:
                    documents.append(Document.from_stream(shown(path), stream))
            else:
                problems.append(Problem(shown(path), None, NOT_A_FILE))
        except OSError as error:
            problems.append(Problem(shown(path), None, _cannot_read(error)))
        if len(seen) + len(waiting) > MOST_FILES + len(named):
            return [], [Problem(shown(named[0]), None, TOO_MANY_FILES)]
    if not documents and not problems:
        problems = [Problem(shown(path), None, _EMPTY_FOLDER) for path in named]
    return documents, problems


def is_hidden(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name == "__MACOSX"


def shown(path: Path | str) -> str:
    """The name as text that can be stored, even if its bytes are in another encoding."""
    return str(path).encode(errors="replace").decode()


def _open(path: Path) -> BinaryIO:
    return path.open("rb")


def _too_much_piped() -> BinaryIO:
    raise Unreadable(
        f"The limit for piped input is {MOST_HELD_BYTES // MEGABYTE} MB. Import it as files."
    )


def _cannot_read(error: OSError) -> str:
    return f"Cannot read it: {error.strerror or error}. Check the path and its permissions."
