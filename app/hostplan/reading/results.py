"""What an import is told, and what its parsers return."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hostplan.errors import HostplanError
from hostplan_models.records import Host, Offer, Run, Source, StoragePrice, Tuning
from hostplan_models.records.databases import Database, History
from hostplan_models.records.runs import ResourceUse

WRONG_SHAPE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What reading decoded JSON raises where it is not as its service writes it."""


class Question(NamedTuple):
    """What a file leaves open. `ImportOptions.answers` settles it."""

    key: str
    """Short enough to type, and the same each time, such as the heading that is in doubt."""
    choices: tuple[tuple[str, str], ...]
    """Each answer as it is typed, and as it is shown."""


class Unreadable(HostplanError):
    """A file, row or value that cannot be read. Whoever catches it adds the file's name."""

    def __init__(
        self, message: str, line: int | None = None, question: Question | None = None
    ) -> None:
        super().__init__(message)
        self.line, self.question = line, question

    def problem(self, file: str, line: int | None = None) -> "Problem":
        return Problem(file, self.line or line, str(self), self.question)


class Problem(NamedTuple):
    """Something that was not imported, or was assumed. The message gives cause and remedy."""

    file: str
    line: int | None
    message: str
    question: Question | None = None
    """If so the message asks it, and names no option: the window and the terminal add theirs."""

    def __str__(self) -> str:
        return f"{Source(self.file, self.line)}: {self.message}"


class Reading(NamedTuple):
    """A measurement as its file states it, before the user's labels fill the gaps."""

    source: Source
    throughput: float | None
    unit: str
    connections: int | None = None
    host: str = ""
    engine: str = ""
    engine_version: str = ""
    workload: str = ""
    """A name that the file states, which no label replaces."""
    guessed_workload: str = ""
    """The name to use when neither the file nor the user gives one."""
    workload_details: tuple[str, ...] = ()
    """What the file says of script, data size, statement mode or generator."""
    tool: str = ""
    script: str = ""
    parameters: tuple[tuple[str, str], ...] = ()
    """With the tool and the script, what the details say, as the fields of a `Workload`."""
    tuning: Tuning = ()
    avg_ms: float | None = None
    p95_ms: float | None = None
    p99_ms: float | None = None
    duration_s: float | None = None
    usable: bool = True
    flags: tuple[str, ...] = ()
    block: str = ""
    """The source block, in a form that saving the file again keeps. Empty means the excerpt."""
    use: ResourceUse | None = None


class ColumnUse(NamedTuple):
    """How a table's column was understood, for the user to correct."""

    heading: str
    role: str
    """As `ImportOptions.columns` would give it."""
    sample: str


class ServerSettings(NamedTuple):
    """What a configuration file or a server says of itself, without secrets, names or paths."""

    family: str
    """`mysql` (with MariaDB and Percona Server) or `postgresql`."""
    tuning: Tuning
    engine: str = ""
    engine_version: str = ""
    rest: Tuning = ()
    """A server's remaining settings, which count only where nothing else tells runs apart."""
    is_live: bool = False
    """A running server reported them, so they overrule a configuration file."""


@dataclass
class Parsed:
    """What one format found in one document."""

    readings: list[Reading] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)
    hosts: list[Host] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    columns: list[ColumnUse] = field(default_factory=list)
    settings: ServerSettings | None = None
    storage: list[StoragePrice] = field(default_factory=list)
    databases: list[Database] = field(default_factory=list)
    histories: list[History] = field(default_factory=list)
    usual_currency: str = "USD"
    """Assumed, with a warning, for prices whose currency neither file nor user states."""


@dataclass
class Batch:
    """Everything that one import would add, labelled and ready to store."""

    runs: dict[str, Run] = field(default_factory=dict)
    """By identity: a hash of the source block, its occurrence in the import, and the labels."""
    offers: list[Offer] = field(default_factory=list)
    hosts: list[Host] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    columns: list[ColumnUse] = field(default_factory=list)
    """Of all tables of runs, each heading once."""
    storage: list[StoragePrice] = field(default_factory=list)
    databases: list[Database] = field(default_factory=list)
    histories: list[History] = field(default_factory=list)
    """Each under the name of a database in this batch or in the library."""
    suggested_pattern: str = ""
    """A path pattern that would label the files, if the user gave none."""
    host_suggestions: dict[str, str] = field(default_factory=dict)
    """For a label that is no known host, the catalog host that it probably means."""

    @property
    def is_empty(self) -> bool:
        return not any(
            (self.runs, self.offers, self.hosts, self.storage, self.databases, self.histories)
        )


@dataclass(frozen=True)
class ImportOptions:
    """Labels fill in only what a file does not state."""

    host: str = ""
    engine: str = ""
    engine_version: str = ""
    workload: str = ""
    connections: int | None = None
    tuning: Tuning = ()
    region: str = ""
    currency: str = ""
    pattern: str = ""
    """What the parts of a file's path mean, such as `{host}/{innodb_buffer_pool_size}/*`.

    `auto` applies the suggested pattern.
    """
    configs: tuple[Path, ...] = ()
    """Files of server settings, from which the runs' tuning is read."""
    combine: bool = False
    """The logs are of load clients that ran at the same time."""
    columns: tuple[tuple[str, str], ...] = ()
    """What a table's headings mean, as (heading, role)."""
    unit: str = ""
    """What a table's rates count."""
    host_names: tuple[tuple[str, str], ...] = ()
    """The hosts that labels mean, as (label, host): accepted `Batch.host_suggestions`."""
    answers: tuple[tuple[str, str], ...] = ()
    """To questions, as (key, choice)."""
    encoding: str = ""
    """Of the files' text, where the guess is wrong."""

    def answer(self, question: Question) -> str | None:
        given = {key.casefold(): choice.casefold() for key, choice in self.answers}
        choice = given.get(question.key.casefold())
        return next((one for one, _ in question.choices if one.casefold() == choice), None)
