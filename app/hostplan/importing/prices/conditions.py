"""What a price sheet's titles and extra columns say of its prices: understood, or asked about."""

import re
from operator import add
from typing import NamedTuple

from hostplan.importing.cells import PERIOD_WORDS, read_number
from hostplan.importing.tables.grid import Row
from hostplan.reading.results import ImportOptions, Question, Unreadable
from hostplan.reading.spellings import COMMON_CURRENCIES, squash, term_name

CURRENCY_WORD = re.compile(
    rf"(?<![a-z])(?:{'|'.join(COMMON_CURRENCIES)}|euros?|dollars?|kr|zł)(?![a-z])"
    r"|(?:(?<![a-z])(?:us|ca?|au?|r))?\$|[¢£¥₠-₿]",
    re.IGNORECASE,
)
_TAX = r"(?:vat|tax(?:es)?|gst|mwst|ust|tva|iva|btw)(?![a-z])"
_GAP = r"[\W_]{0,3}"
_RATE = r"\d\d?(?:[.,]\d\d?)? ?%"
_TAXED = rf"{_GAP}(?:{_RATE}{_GAP})?{_TAX}(?:{_GAP}(?:(?:at|of) )?{_RATE})?"
NET = (
    rf"(?<![a-z])(?:(?:ex[ck]?l?|exclud(?:es?|ing)|before|plus|without|zzgl|hors|no"
    rf"|(?:do(?:es)? )?not incl(?:ud(?:e|ing))?){_TAXED}"
    rf"|{_TAX} (?:excluded|not included)|net|netto|ht)(?![a-z])|\+{_TAXED}"
)
GROSS = re.compile(
    rf"(?<![a-z])(?:(?:in[ck]l?|includ(?:es?|ing)|inclusive of|with){_TAXED}"
    rf"|(?:{_RATE} )?{_TAX} included|gross|brutto|ttc)",
    re.IGNORECASE,
)
_TERM = re.compile(
    r"\b(?:(?:[1-9]\d?|one|two|three)[ -]?(?:y|yrs?|years?|months?)|spot|on[ -]?demand"
    r"|pay[ -]as[ -]you[ -]go)\b(?: (?:reserved|commitment))?"
)
_PERIODS = {word: period for period, words in PERIOD_WORDS.items() for word in words.split()}
_PLAIN = re.compile(
    r"a|all|and|are|as|at|by|for|from|in|is|of|on|our|per|the|to|page|sheet\d*|csv|tsv"
    r"|prices?|pricing|pricelist|costs?|rates?|list|quot(?:e|ation)s?|offers?|report|summary"
    r"|(?:server|host|instance|machine)s?|dedicated|cloud|hosting|database|comparison|overview"
    r"|(?:export|generat|updat|creat)ed|export|date|source|currency|billing|contract|term|os"
    r"|operating|system|platform|linux|debian|ubuntu|aws|ec2|azure|gcp|hetzner|ovh|q[1-4]"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?|alle|preise|preisliste|angebot|prix|tarifs?|en"
)
_DATES_AND_NAMES = re.compile(
    r"\d{1,4}(?:[-/.:]\d{1,4}){2}|\d\d:\d\d|\b\d\d?,? (?=(?:[A-Z]\w+ )?20\d\d)|\b20\d\d(?:-\d+)?\b"
    r"|(?i:valid until|(?<=quote) (?:no\.? ?|#)?\d[\d-]*$)|\b(?:from|by|Source):? [A-Z]\w+"
    r"|\b[A-Z]\w+ (?:GmbH|Ltd|Inc|AG|Hosting|report)\b"
)
_FREE_TEXT = re.compile(r"(?:note|comment|remark|description)s?|index|")
ABOUT_PRICES = re.compile(
    rf"{GROSS.pattern}|%|[$€£]|\b(?:vat|tax|\d+[ -]?(?:y|mo)|reserved|spot|commit|contract|per\b"
    r"|windows|rhel|suse|licen[cs]|multi|standby|promo|discount|first)",
    re.IGNORECASE,
)
"""Remarks are prose, so only one that touches on these is taken as a condition."""
_CHOICES = (("no", "No: import the prices"), ("yes", "Yes: leave those prices out"))


class Conditions(NamedTuple):
    terms: tuple[str, ...] = ()
    currencies: tuple[str, ...] = ()
    periods: tuple[str, ...] = ()
    taxes: tuple[float, ...] = ()
    """The percentages that the amounts are said to include."""

    def __or__(self, other: "Conditions") -> "Conditions":
        return Conditions(*map(add, self, other))


def split_term(heading: str) -> tuple[str, str]:
    """`Spot ($/hr)` is `($/hr)` and `spot`."""
    text = heading.casefold().replace("_", " ")
    found = _TERM.search(text)
    return (text.replace(found[0], "", 1), found[0]) if found else (heading, "")


def of_title(row: Row, names: set[str], options: ImportOptions) -> Conditions | None:
    """None where the user leaves the prices out. `names` are words of the sheet's own rows."""
    text = " ".join(filter(None, row.cells))
    found, words = _understood(_DATES_AND_NAMES.sub(" ", text), row.line)
    unknown = [word for word in words if word not in names]
    return None if unknown and _matters(text, text, unknown[0], options, row.line) else found


def of_cell(heading: str, cell: str, options: ImportOptions) -> Conditions | None:
    """What a column with no role says of one row. A column of figures is a single question."""
    is_free_text = _FREE_TEXT.fullmatch(squash(heading))
    if not cell or (is_free_text and not ABOUT_PRICES.search(cell)):
        return Conditions()
    text = cell if is_free_text else f"{heading}: {cell}"
    found, unknown = _understood(heading if cell.casefold() in ("yes", "no") else text)
    if not unknown:
        return Conditions() if cell.casefold() == "no" else found
    key = heading if heading and re.match(r"\W?\d", cell) else text
    return None if _matters(text, key, unknown[0], options) else Conditions()


def _understood(text: str, line: int | None = None) -> tuple[Conditions, list[str]]:
    """What the text says, and the words that are left over."""
    rest, is_net = re.subn(NET, " ", text.casefold())
    taxes: tuple[float, ...] = (0.0,) if is_net else ()
    for gross in GROSS.findall(rest):
        if not (rate := re.search(_RATE, gross)):
            raise Unreadable(f"“{text}” includes tax. Give its rate, as in “incl. 19% VAT”.", line)
        taxes = (*taxes, read_number(rate[0].strip(" %")))
    rest = GROSS.sub(" ", rest)
    terms, rest = tuple(map(term_name, _TERM.findall(rest))), _TERM.sub(" ", rest)
    words = re.findall(r"[^\W_]+|%", CURRENCY_WORD.sub(" ", rest))
    periods = tuple(_PERIODS[word] for word in words if word in _PERIODS)
    unknown = [word for word in words if word not in _PERIODS and not _PLAIN.fullmatch(word)]
    return Conditions(terms, tuple(CURRENCY_WORD.findall(rest)), periods, taxes), unknown


def _matters(
    text: str, key: str, word: str, options: ImportOptions, line: int | None = None
) -> bool:
    question = Question(key.replace("=", " ")[:60], _CHOICES)
    if answer := options.answer(question):
        return answer == "yes"
    message = f"“{text}” is not understood. Does “{word}” change what a price means?"
    raise Unreadable(message, line, question)
