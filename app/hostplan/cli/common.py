"""What every command shares: its library, and its two kinds of output."""

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import Any

import click

from hostplan.errors import HostplanError, Progress
from hostplan.operations.workspace import Workspace, own_library_path
from hostplan.wording.sheet import Sheet

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """The text without control characters, which a terminal would obey."""
    return _CONTROL.sub(" ", text)


_NARROWEST_TEXT = 20


def table(sheet: Sheet[Any], most: int | None = None) -> list[str]:
    """Aligned columns, less those that are empty in every row."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    rows = replace(sheet, rows=sheet.rows[:most]).texts()
    filled = [i for i in range(len(sheet.columns)) if any(row[i] for row in rows)]
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column in (sheet.columns[i] for i in filled):
        grid.add_column(column.title, justify="right" if column.numeric else "left")
    if filled and not sheet.columns[filled[-1]].numeric:
        # In a terminal, a last column of text wraps within itself, if that leaves it room.
        widths = (
            max(len(sheet.columns[i].title), *(len(row[i]) for row in rows)) for i in filled[:-1]
        )
        room = shutil.get_terminal_size((0, 0)).columns - sum(width + 2 for width in widths)
        if room >= _NARROWEST_TEXT and sys.stdout.isatty():
            grid.columns[-1].max_width, grid.columns[-1].overflow = room, "fold"
    for row in rows:
        grid.add_row(*(printable(row[i]) for i in filled))
    # Cells are users' text, which is not read as markup.
    console = Console(width=1_000_000, markup=False, emoji=False, highlight=False)
    drawn = console.render_lines(grid, pad=False) if filled else []
    lines = ["".join(part.text for part in line).rstrip() for line in drawn]
    if len(rows) < len(sheet.rows):
        lines.append(f"… and {len(sheet.rows) - len(rows):,} more; --all shows them.")
    return lines


@dataclass
class Call:
    """One run of a command."""

    library: Path | None
    example: bool
    as_json: bool

    @cached_property
    def workspace(self) -> Workspace:
        return (
            Workspace.example() if self.example else Workspace(self.library or own_library_path())
        )

    def answer(self, document: Callable[[], object], lines: Callable[[], Iterable[str]]) -> None:
        """Print the JSON document or the readable lines, whichever was asked for.

        `hostplan.run` takes the document instead, through the context's object.
        """
        if receive := click.get_current_context().obj:
            receive(document())
        elif self.as_json:
            click.echo(json.dumps(document(), allow_nan=False))
        else:
            click.echo(printable("\n".join(lines())))


def warn(message: object) -> None:
    click.echo(printable(str(message)), err=True)


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise HostplanError("Nothing was done, as there is no terminal to ask on. Add --yes.")
    click.confirm(question, abort=True, err=True)


@contextmanager
def status_line() -> Iterator[Progress]:
    """Progress on standard error, where that is a terminal."""
    from rich.console import Console

    with Console(stderr=True).status("") as status:
        yield lambda activity, share: status.update(
            f"{activity} {share:.0%}" if share else activity
        )


def command(name: str) -> Callable[[Callable[..., int | None]], click.Command]:
    """Make a command of a function whose first argument is the `Call`."""

    def make(function: Callable[..., int | None]) -> click.Command:
        @click.command(name)
        @click.option(
            "--library",
            type=click.Path(path_type=Path, readable=False),
            metavar="FILE",
            help="The library, created when missing; by default your own.",
        )
        @click.option("--example", is_flag=True, help="Use the bundled example.")
        @click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
        @wraps(function)
        def run(library: Path | None, example: bool, as_json: bool, **options: Any) -> int | None:
            if library and example:
                raise click.UsageError("Give --library or --example, not both.")
            return function(Call(library, example, as_json), **options)

        return run

    return make
