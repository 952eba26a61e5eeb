"""The user's own weighted SQL. Its syntax is in the manual."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from hostplan.errors import HostplanError
from hostplan.measuring.servers.address import Family
from hostplan.measuring.sql_guard import objection
from hostplan.tools.transactions import Between, Plus, Script, Transaction, Value

_MAX_CHARACTERS = 1_000_000
_MOST_VERSIONS = 3

_ESCAPED_STRING = r"'(?:[^'\\]|\\.|'')*+'"
_DIALECTS = {
    "mysql": (
        r"(?:--(?=[\s\x00-\x1f\x7f]|\Z|(?i:weight))|\#)[^\n]*",
        rf'{_ESCAPED_STRING}|"(?:[^"\\]|\\.)*+"|`[^`]*`',
    ),
    "postgresql": (
        r"--[^\n]*",
        rf"""[eE]{_ESCAPED_STRING}|'[^']*'|(?:[uU]&)?"[^"]*"|"""
        r"(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag)",
    ),
}
_UNCLOSED = r"""['"`]|\$(?:[^\W\d]\w*)?\$"""
_TOKENS = {
    family: re.compile(
        rf"(?P<comment>{comment})|(?P<block>/\*)|(?P<quoted>{quoted})|(?P<unclosed>{_UNCLOSED})"
        r"|(?P<end>;)|(?P<space>\s+)|\w[\w$]*|.",
        re.DOTALL,
    )
    for family, (comment, quoted) in _DIALECTS.items()
}
# Only PostgreSQL's comments nest.
_COMMENT_MARKS = {"mysql": re.compile(r"\*/"), "postgresql": re.compile(r"/\*|\*/")}
# MySQL runs what is in /*! */, and both families can take hints from /*+ */: those are sent.
_SENT_COMMENT = {"mysql": re.compile(r"/\*(?:\+|M?!\d*)"), "postgresql": re.compile(r"/\*\+")}
_WEIGHT = re.compile(r"(?:--|#)\s*weight\s*(?:[:=]\s*(.*?)|([-\d.]\S*))\s*", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"\{\s*(?:(?:(?P<new>[a-z_]\w*)\s*=\s*)?(?P<low>\d{1,19})\s*\.\.\s*(?P<high>\d{1,19})"
    r"|(?P<old>[a-z_]\w*)\s*(?:(?P<sign>[+-])\s*(?P<amount>\d{1,19}))?)\s*\}|[{}]",
    re.IGNORECASE,
)
_OPENS = re.compile(r"BEGIN\b(?! NOT ATOMIC)|START TRANSACTION\b")
_CLOSES = re.compile(r"(?:COMMIT|END|ROLLBACK)(?: WORK| TRANSACTION)?$")


class _SqlPiece(NamedTuple):
    code: str
    version: str = ""
    """The opening of its comment, such as `/*!50700`, if only some servers run it."""


class _Statement(NamedTuple):
    line: int
    text: str
    code: str
    """In capitals and single spaces, without what is quoted."""
    readings: set[str]
    """The code, for each choice of the executable comments that a server runs."""
    weight: float | None


def parse_sql(text: str, allow_writes: bool, family: Family) -> Script:
    """The family decides how quotes and comments are read."""
    if len(text) > _MAX_CHARACTERS:
        raise HostplanError(f"The SQL is longer than {_MAX_CHARACTERS:,} characters. Shorten it.")
    statements = list(_statements(re.sub(r"\r\n?", "\n", text.lstrip("\ufeff")), family))
    if not statements:
        raise HostplanError("The SQL has no statement. Write at least one, such as SELECT 1;")
    for statement in statements:
        _check(statement, allow_writes, family)
    transactions = tuple(_transaction(group) for group in _groups(statements))
    return Script(f"custom-{_digest(transactions)}", transactions, allow_writes)


def _problem(line: int, message: str) -> HostplanError:
    return HostplanError(f"Line {line} of the SQL: {message}")


def _tokens(text: str, family: Family) -> Iterator[tuple[int, str | None, str]]:
    line, position = 1, 0
    while match := _TOKENS[family].match(text, position):
        kind, end = match.lastgroup, match.end()
        if kind == "block":
            closed = _comment_end(text, end, family)
            is_sent = _SENT_COMMENT[family].match(text, position)
            kind = "unclosed" if not closed else "sent comment" if is_sent else "comment"
            end = closed or end
        yield line, kind, text[position:end]
        line += text.count("\n", position, end)
        position = end
    yield line, "end", ""


def _comment_end(text: str, start: int, family: Family) -> int | None:
    depth = 1
    for mark in _COMMENT_MARKS[family].finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return None


def _statements(text: str, family: Family) -> Iterator[_Statement]:
    sent: list[str] = []
    code: list[_SqlPiece] = []
    first_line = ended_line = 0
    weight = None
    for line, kind, token in _tokens(text, family):
        if kind == "unclosed":
            raise _problem(line, f"{token} is never closed.")
        if kind == "comment" and (match := _WEIGHT.fullmatch(token)):
            if sent or weight or line == ended_line:
                raise _problem(line, "put a weight on its own line, between a ; and a statement.")
            first_line, weight = line, _weight(line, match[1] or match[2] or "")
        elif kind in ("comment", "space"):
            if sent and sent[-1] != " ":
                sent.append(" ")
                code.append(_SqlPiece(" "))
        elif kind != "end":
            first_line = first_line if sent else line
            if kind == "sent comment":
                token, piece = _sent_comment(line, token, family)
                code += [_SqlPiece(" "), piece, _SqlPiece(" ")]
            else:
                code.append(_SqlPiece(_code(line, kind, token)))
            sent.append(token)
        elif sent:
            whole = _spaced(piece.code for piece in code)
            readings = _readings(first_line, code)
            yield _Statement(first_line, "".join(sent).strip(), whole, readings, weight)
            sent, code, weight, ended_line = [], [], None, line
    if weight:
        raise _problem(first_line, "no statement follows this weight.")


def _code(line: int, kind: str | None, token: str) -> str:
    if kind != "quoted":
        return token.upper()
    if token[0] in "uU":
        raise _problem(line, 'a name written as U&"…" cannot be checked. Write its letters.')
    # A function is the same function when its name is quoted, but a keyword is no longer one.
    name = token.strip('"`').upper()
    return f'"{name} ' if name.isidentifier() else "''"


def _sent_comment(line: int, comment: str, family: Family) -> tuple[str, _SqlPiece]:
    """Its text and its code. It must end at the same place whether a server runs it or not."""
    if family == "postgresql":
        return " ".join(comment.split()), _SqlPiece("")
    inside = _SENT_COMMENT[family].sub("", comment, 1)
    opening = comment.removesuffix(inside)
    *tokens, _ = _tokens(inside.removesuffix("*/"), family)
    if "/*" in inside or any(kind in ("unclosed", "comment", "end") for _, kind, _ in tokens):
        raise _problem(line, f"{opening} … */ cannot hold a comment, a ; or an open quote.")
    text = "".join(" " if kind == "space" else token for _, kind, token in tokens)
    code = "" if opening == "/*+" else "".join(_code(line, k, token) for _, k, token in tokens)
    return f"{opening}{text}*/", _SqlPiece(code, "" if opening in ("/*+", "/*!") else opening)


def _readings(line: int, pieces: list[_SqlPiece]) -> set[str]:
    versions = {piece.version for piece in pieces} - {""}
    if len(versions) > _MOST_VERSIONS:
        raise _problem(line, "too many versions are named in /*! */. Write the code without them.")
    return {
        _spaced(piece.code for piece in pieces if piece.version not in skipped)
        for size in range(len(versions) + 1)
        for skipped in combinations(versions, size)
    }


def _spaced(codes: Iterable[str]) -> str:
    return " ".join("".join(codes).split())


def _weight(line: int, text: str) -> float:
    if not re.fullmatch(r"\d{0,9}\.?\d{1,9} ?%?", text) or not float(text.rstrip("%")):
        raise _problem(line, "a weight is a number above 0, as in -- weight: 5")
    return float(text.rstrip("%"))


def _check(statement: _Statement, allow_writes: bool, family: Family) -> None:
    line = statement.line
    if "{" in _PLACEHOLDER.sub(lambda match: "" if match[0][1:] else "{", statement.code):
        raise _problem(line, "write a random integer as {1..1000}, or name it: {id=1..1000}.")
    if len({(not _OPENS.match(code), not _CLOSES.match(code)) for code in statement.readings}) > 1:
        raise _problem(line, "only some servers would begin or end a transaction here. Drop /*!.")
    is_boundary = bool(_OPENS.match(statement.code) or _CLOSES.match(statement.code))
    for code in sorted(statement.readings):
        if reason := objection(code, family, allow_writes=allow_writes, is_boundary=is_boundary):
            raise _problem(line, reason)


def _groups(statements: list[_Statement]) -> Iterator[list[_Statement]]:
    group: list[_Statement] = []
    for statement in statements:
        if group and (statement.weight or _OPENS.match(statement.code)):
            raise _problem(statement.line, f"end the transaction of line {group[0].line} first.")
        if not group and _CLOSES.match(statement.code):
            raise _problem(statement.line, f"{statement.code} has no BEGIN.")
        group.append(statement)
        if _CLOSES.match(statement.code) or not _OPENS.match(group[0].code):
            yield group
            group = []
    if group:
        raise _problem(group[0].line, "this transaction has no COMMIT.")


def _transaction(group: list[_Statement]) -> Transaction:
    values: list[Value] = []
    names: dict[str, int] = {}

    def slot(match: re.Match[str], statement: _Statement) -> str:
        if match["low"]:
            if int(match["low"]) > int(match["high"]):
                raise _problem(statement.line, f"in {match[0]}, put the lower number first.")
            if match["new"]:
                names[match["new"].lower()] = len(values)
            values.append(Between(int(match["low"]), int(match["high"])))
        elif (name := (match["old"] or "").lower()) in names:
            amount = int(match["sign"] + match["amount"]) if match["sign"] else 0
            values.append(Plus(names[name], amount))
        elif name and match[0].upper() in statement.code:
            advice = f"Write {{{name}=1..1000}} where the transaction first uses it."
            raise _problem(statement.line, f"{match[0]} has no value. {advice}")
        else:
            return match[0].replace("{", "{{").replace("}", "}}")
        return f"{{{len(values) - 1}}}"

    def template(statement: _Statement) -> str:
        return _PLACEHOLDER.sub(lambda match: slot(match, statement), statement.text)

    templates = tuple(map(template, group))
    return Transaction(templates, tuple(values), group[0].weight or 1.0)


def _digest(transactions: tuple[Transaction, ...]) -> str:
    """The same for the same mix, whatever its order, comments, indentation or scale of weights."""
    total = sum(each.weight for each in transactions)
    mix = sorted(
        repr((each.statements, [tuple(v) for v in each.values], f"{each.weight / total:.6g}"))
        for each in transactions
    )
    return hashlib.sha256("\n".join(mix).encode()).hexdigest()[:8]
