"""The European Central Bank's daily file of the euro's reference rates."""

import re
from datetime import date
from xml.etree import ElementTree

from hostplan.importing.prices.feeds import amount
from hostplan.reading.results import WRONG_SHAPE, Unreadable
from hostplan_models.records import Rate


def read_rates(xml: bytes) -> list[Rate]:
    """What one euro is worth in each currency, dated by the day of the fixing."""
    try:
        days = ElementTree.fromstring(xml).findall(".//{*}Cube[@time]")
        newest = max(days, key=lambda day: day.attrib["time"])
        as_of = date.fromisoformat(newest.attrib["time"]).isoformat()
        rates = [Rate("EUR", c.attrib["currency"], amount(c.attrib["rate"]), as_of) for c in newest]
    except (ElementTree.ParseError, *WRONG_SHAPE) as error:
        raise Unreadable("This is not the ECB's file of rates.") from error
    if not rates or not all(rate.value and re.fullmatch("[A-Z]{3}", rate.base) for rate in rates):
        raise Unreadable("The file lists no rate, or an impossible one.")
    return rates
