"""The transactions that a quick-test sends, and the table that the standard ones need."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

Family = Literal["mysql", "postgresql"]
ScriptName = Literal["point-select", "read-only", "read-write", "custom"]

ROW_BYTES = 250
"""Of a row of the table with its indexes. It copies sysbench's."""
_RANGE_ROWS = 100
_BATCH_ROWS = 2000


class Between(NamedTuple):
    """A uniformly random integer, both ends included."""

    low: int
    high: int


class Plus(NamedTuple):
    """An earlier value of the transaction, plus a constant."""

    position: int
    amount: int


class Digits(NamedTuple):
    """Random text: groups of eleven digits, joined by hyphens."""

    groups: int

    def draw(self) -> str:
        return "-".join([f"{int(random.random() * 1e11):011}" for _ in range(self.groups)])


Value = Between | Plus | Digits


@dataclass(frozen=True)
class Transaction:
    """What counts as one operation."""

    statements: tuple[str, ...]
    """Each is sent as `statement.format(*values)`, with values drawn once for the transaction."""
    values: tuple[Value, ...] = ()
    weight: float = 1.0


@dataclass(frozen=True)
class Script:
    name: str
    """The workload, or `custom-` and a digest of the user's SQL."""
    transactions: tuple[Transaction, ...]
    allow_writes: bool
    """Without it, each operation of the user's SQL runs in a read-only transaction."""
    is_standard: bool = False


def family_for(engine: str) -> Family:
    return "postgresql" if "postgres" in engine else "mysql"


def table_gib(rows: int) -> float | None:
    return rows * (ROW_BYTES / 1024**3) or None


def standard_script(workload: ScriptName, table: str, rows: int) -> Script:
    """The statement mix of sysbench's OLTP workloads, with uniform ids. It suits both families."""
    values: list[Value] = []

    def slot(value: Value) -> str:
        values.append(value)
        return f"{{{len(values) - 1}}}"

    def row() -> str:
        return slot(Between(1, rows))

    def in_range() -> str:
        first = row()
        last = slot(Plus(len(values) - 1, _RANGE_ROWS - 1))
        return f"FROM {table} WHERE id BETWEEN {first} AND {last}"

    def point() -> str:
        return f"SELECT c FROM {table} WHERE id={row()}"

    def reads() -> list[str]:
        return [
            *(point() for _ in range(10)),
            f"SELECT c {in_range()}",
            f"SELECT SUM(k) {in_range()}",
            f"SELECT c {in_range()} ORDER BY c",
            f"SELECT DISTINCT c {in_range()} ORDER BY c",
        ]

    def writes() -> list[str]:
        replaced = row()
        return [
            f"UPDATE {table} SET k=k+1 WHERE id={row()}",
            f"UPDATE {table} SET c='{slot(Digits(10))}' WHERE id={row()}",
            f"DELETE FROM {table} WHERE id={replaced}",
            f"INSERT INTO {table} (id, k, c, pad) "
            f"VALUES ({replaced}, {row()}, '{slot(Digits(10))}', '{slot(Digits(5))}')",
        ]

    statements = {
        "point-select": lambda: [point()],
        "read-only": lambda: ["BEGIN", *reads(), "COMMIT"],
        "read-write": lambda: ["BEGIN", *reads(), *writes(), "COMMIT"],
    }[workload]()
    transaction = Transaction(tuple(statements), tuple(values))
    return Script(workload, (transaction,), allow_writes=workload == "read-write", is_standard=True)


def table_statements(family: Family, table: str, rows: int) -> Iterator[str]:
    """Create and fill the table. Each statement is short, so Cancel can come between them."""
    columns = (
        "id INTEGER NOT NULL PRIMARY KEY, k INTEGER NOT NULL DEFAULT 0, "
        "c CHAR(120) NOT NULL DEFAULT '', pad CHAR(60) NOT NULL DEFAULT ''"
    )
    if family == "mysql":
        yield f"CREATE TABLE {table} ({columns}, KEY (k)) ENGINE=InnoDB"
    else:
        yield f"CREATE TABLE {table} ({columns})"
        yield f"CREATE INDEX ON {table} (k)"
    c, pad = Digits(10), Digits(5)
    for first in range(1, rows + 1, _BATCH_ROWS):
        batch = ",".join(
            f"({row},{random.randint(1, rows)},'{c.draw()}','{pad.draw()}')"
            for row in range(first, min(first + _BATCH_ROWS, rows + 1))
        )
        yield f"INSERT INTO {table} (id, k, c, pad) VALUES {batch}"
    yield f"ANALYZE TABLE {table}" if family == "mysql" else f"ANALYZE {table}"
