"""Numbers, dates and money, as people write them."""

import math
import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from hostplan.reading.results import Unreadable
from hostplan.reading.spellings import COMMON_CURRENCIES, currencies_meant
from hostplan_models.records import HOURS_PER_MONTH

_SHAPES = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:[{group}]\d{{2}})*[{group}]\d{{3}}"
        rf"|(?:[{group}]\d{{3}})+|(?:[ '’]\d{{3}})+))(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, group in ((".", ","), (",", "."))
}
_DIGITS = re.compile(r"[.,]?\d(?:[\d.,'’ ]*\d)?(?:[eE][+-]?\d+)?")
_UNAMBIGUOUS = re.compile(r"\d{1,15}(?:\.(?:\d{1,2}|\d{4,}))?", re.ASCII)
_FOOTNOTE = re.compile(r"\s{0,9}(?:\(\*{1,9}\)|[*†‡]{1,9}|\[\^?\d\])$")
_QUANTITY = re.compile(
    r"[+-]?[.,]?\d[\d.,'’ ]*+(?:e[+-]?\d++)?"
    r"(?:%|x|[mµμun]?s|sec|min|[tqi]o?p[sm]|ops|\w*/s\w*)?",
    re.IGNORECASE,
)


def plain_number(text: str) -> float | None:
    """The value of bare digits that mean the same in every locale."""
    return float(text) if _UNAMBIGUOUS.fullmatch(text) else None


def without_footnote(text: str) -> str:
    return _FOOTNOTE.sub("", text)


def is_quantity(text: str) -> bool:
    """A number, perhaps with a unit of rate or time or a footnote mark."""
    return bool(_QUANTITY.fullmatch(without_footnote(text)))


def split_number(text: str) -> tuple[str, str, str]:
    """What stands before the digits, the digits, and what follows: `$`, `1.50`, `/hr`."""
    found = _DIGITS.search(text)
    if not found:
        return "", text, ""
    return text[: found.start()].strip(), found[0], text[found.end() :].strip()


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks proved by those values that can be read in only one way."""
    marks: set[str] = set()
    for text in set(texts):
        if _UNAMBIGUOUS.fullmatch(text):
            marks.update("." if "." in text else "")
        elif len(values := _values(split_number(text)[1])) == 1:
            marks.update(values)
    return marks


def read_number(text: str, decimal_mark: str = "", *, whole: bool = False) -> float:
    """`decimal_mark` settles only what could be read both ways, such as `1,234`."""
    values = _values(text.replace("−", "-"))
    if whole and values:
        values = {mark: value for mark, value in values.items() if value.is_integer()}
        if not values or (decimal_mark and text.count(decimal_mark) and decimal_mark not in values):
            raise Unreadable(f"“{text}” is not a whole number. Write one such as 16.")
    candidates = sorted(set(values.values()))
    if not candidates:
        raise Unreadable(f"“{text}” is not a number. Write one such as 1234.5.")
    if len(candidates) == 1:
        return candidates[0]
    if decimal_mark:
        return values[decimal_mark]
    small, large = candidates
    raise Unreadable(
        f"“{text}” could mean {small:g} or {large:g}, and the rest of the file does not settle "
        f"which. Write {small:.4f} or {large:g}."
    )


def _values(text: str) -> dict[str, float]:
    """The value under each decimal mark with which the text is well formed."""
    values = {}
    for mark, shape in _SHAPES.items():
        if shape.fullmatch(text):
            value = float(re.sub(rf"[^\d{mark}eE+-]", "", text).replace(mark, "."))
            if math.isfinite(value):
                values[mark] = value
    return values


# Dates in ISO, numeric, worded and spreadsheet spellings.

_NUMERIC_DATE = re.compile(
    r"(\d{4}|\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?:(?:T|,? )\d\d?:\d\d.*)?", re.IGNORECASE
)
_OTHER_DATE = re.compile(r"\d{8}|(?=.*[a-z]{3}).{6,60}", re.IGNORECASE)
_SERIAL = re.compile(r"([3-5]\d{4})(?:[.,]\d+)?")
_YEARS = range(1990, 2100)


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What dates such as 20/07/2026 prove about the order; None for no proof, or for both."""
    dates = (found for text in set(texts) if (found := _NUMERIC_DATE.fullmatch(text)))
    proofs = {
        int(found[1]) > 12
        for found in dates
        if 12 < max(int(found[1]), int(found[3])) <= 31 and len(_readings(found[0])) == 1
    }
    return proofs.pop() if len(proofs) == 1 else None


def read_date(text: str, day_first: bool | None = None) -> str:
    """The ISO date. `day_first` settles only what could be read both ways."""
    days = _readings(text)
    if not days:
        raise Unreadable(f"“{text}” is not a full date. Write it as year-month-day: 2026-07-20.")
    if len(days) > 1 and day_first is None:
        raise Unreadable(
            f"“{text}” could mean {' or '.join(map(str, days))}, and no other date in the column "
            "settles which. Write it as one of those."
        )
    return days[0 if day_first or len(days) == 1 else 1].isoformat()


@lru_cache(maxsize=4096)
def _readings(text: str) -> tuple[date, ...]:
    """With the day first, the month first, and the year first if that is nearer to this year."""
    if found := _SERIAL.fullmatch(text):
        return (date(1899, 12, 30) + timedelta(days=int(found[1])),)
    if numeric := _NUMERIC_DATE.fullmatch(text):
        text = "-".join(numeric.group(1, 3, 4))
    elif not _OTHER_DATE.fullmatch(text):
        return ()
    # `dayfirst` would swap the month and the day of an ISO date too.
    days = _parsed(text, dayfirst=not text[:4].isdigit())
    if numeric and days:
        now = date.today().year
        rivals = _parsed(text, yearfirst=True)
        days += _parsed(text) + [d for d in rivals if abs(d.year - now) < abs(days[0].year - now)]
    return tuple(dict.fromkeys(days))


def _parsed(text: str, *, dayfirst: bool = False, yearfirst: bool = False) -> list[date]:
    """dateutil takes a missing part from its default, so two defaults reveal one."""
    # It is slow to load, and the window starts without reading a date.
    from dateutil import parser

    try:
        one, other = (
            parser.parse(text, default=day, dayfirst=dayfirst, yearfirst=yearfirst, ignoretz=True)
            for day in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, ArithmeticError):
        return []
    return [one.date()] if one == other and one.year in _YEARS else []


# Amounts of money, with the currency and the period that may be written beside them.

PERIOD_WORDS = {
    "hour": "h hr hrs hour hourly",
    "day": "day daily",
    "month": "mo mth month monthly p.m pcm monat mois",
    "quarter": "qtr quarter quarterly",
    "year": "yr year yearly annual annually annum p.a jahr",
}
PERIOD_HOURS = {
    "hour": 1,
    "day": 24,
    "month": HOURS_PER_MONTH,
    "quarter": 3 * HOURS_PER_MONTH,
    "year": 12 * HOURS_PER_MONTH,
}
_PERIODS = {
    period: re.compile(
        rf"(?:/|\bper\b|\ban?\b)?\s*\b(?:{'|'.join(map(re.escape, words.split()))})\b\.?$",
        re.IGNORECASE,
    )
    for period, words in PERIOD_WORDS.items()
}
_NO_CENTS = re.compile(r"^[.,][-–—]+")


class Money(NamedTuple):
    amount: float
    currency: str
    """As written: a sign, a code or nothing."""
    period: str
    """One of `PERIOD_HOURS`, or nothing."""


def read_money(text: str, decimal_mark: str = "") -> Money:
    before, digits, after = split_number(text)
    negative = bool(re.search("[-−–(]", before)) or after == "-"
    after, period = split_period(_NO_CENTS.sub("", after))
    currency = re.sub(r"[-−–+()\s]", "", before + after)
    if not digits[-1:].isdigit() or (currency and not _is_currency(currency)):
        raise Unreadable(f"“{text}” is not an amount of money. Write one such as 0.25.")
    amount = read_number(digits, decimal_mark)
    return Money(-amount if negative else amount, currency, period)


def _is_currency(text: str) -> bool:
    """Beside an amount, three small letters are as likely a word, such as `net` or `max`."""
    codes = currencies_meant(text)
    return bool(codes) and (text.isupper() or codes[0] in COMMON_CURRENCIES)


def split_period(text: str) -> tuple[str, str]:
    """`USD/hr` is `USD` and `hour`."""
    for period, pattern in _PERIODS.items():
        if found := pattern.search(text):
            return text[: found.start()].strip(), period
    return text, ""


def read_period(text: str) -> str:
    """`Monthly`, `per month` and `1 month` are all `month`."""
    rest, period = split_period(text)
    if not period or rest.casefold() not in ("", "1", "billed", "paid"):
        raise Unreadable(f"“{text}” is not a period. Write {', '.join(PERIOD_HOURS)}.")
    return period
