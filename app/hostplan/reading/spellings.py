"""One name for each engine, unit, term, currency, provider and architecture."""

import re
from functools import lru_cache

from hostplan.reading.results import Unreadable
from hostplan_models.records import ON_DEMAND, OWNED, SPOT, UNITS


def squash(text: str) -> str:
    """Only the letters and digits, in lower case: `On-Demand` and `on demand` are the same."""
    return re.sub(r"[\W_]+", "", text.casefold())


def _names(spellings: dict[str, str]) -> dict[str, str]:
    return {
        squash(spelling): name
        for name, others in spellings.items()
        for spelling in (name, *others.split())
    }


_ENGINES = _names(
    {
        "postgresql": "postgres pg pgsql psql postgre",
        "mysql": "mysqld mysql-server mysql-community",
        "mariadb": "maria mariadb-server",
        "percona-server": "percona percona-mysql percona-server-for-mysql",
        "mongodb": "mongo",
        "clickhouse": "",
        "sql-server": "mssql ms-sql-server microsoft-sql-server",
        "aurora-mysql": "",
        "aurora-postgresql": "aurora-postgres",
    }
)
_UNITS = _names(
    {
        "tps": "transaction transactions trx tx txn txns trans",
        "qps": "query queries",
        "ops": "op operations req reqs requests rps",
        "new-orders": "",
        "iops": "",
        "mib": "mb",
        "events": "eps",
        "rows": "",
    }
)
_PER_SECOND = r"\s*(/|[ _]per[ _])\s*(s|sec|second)\.?$"
# Benchmark tools count bytes in powers of two, whether they print MB or MiB.
_SCALED_UNITS = {
    spelling: (unit, scale)
    for spellings, unit, scale in (
        ("tpm", "tps", 1 / 60),
        ("qpm", "qps", 1 / 60),
        ("opm rpm", "ops", 1 / 60),
        ("nopm tpmc", "new-orders", 1 / 60),
        ("ktps", "tps", 1000.0),
        ("kqps", "qps", 1000.0),
        ("kops", "ops", 1000.0),
        ("kiops", "iops", 1000.0),
        ("kb kib", "mib", 1 / 1024),
        ("gb gib", "mib", 1024.0),
    )
    for spelling in spellings.split()
}
_TERMS = _names(
    {
        ON_DEMAND: "od payg pay-as-you-go hourly monthly month-to-month consumption rolling "
        "no-commitment no-contract no-minimum",
        OWNED: "own bought buy purchase purchased",
        "3-month": "quarterly",
        SPOT: "preemptible",
        "1-year": "annual annually yearly one-year",
        "2-year": "two-year",
        "3-year": "three-year",
    }
)
_PROVIDERS = _names(
    {
        "aws": "amazon amazon-web-services ec2 aws-ec2 amazon-ec2",
        "gcp": "google google-cloud google-cloud-platform gce",
        "azure": "microsoft-azure",
        "digitalocean": "",
        "hetzner": "hetzner-cloud hetzner-online",
        "ovh": "ovhcloud",
    }
)
_ARCHITECTURES = _names({"x86_64": "amd64 x64", "aarch64": "arm64", "ppc64le": "ppc64el"})
_CURRENCY_NAMES = _names(
    {"USD": "dollar dollars us-dollar us-dollars", "EUR": "euro euros", "JPY": "yen", "CNY": "rmb"}
)

SIGNS = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "TWD", "ARS", "CLP", "COP"),
    "us$": ("USD",),
    "c$": ("CAD",),
    "ca$": ("CAD",),
    "a$": ("AUD",),
    "au$": ("AUD",),
    "r$": ("BRL",),
    "€": ("EUR",),
    "£": ("GBP",),
    "₹": ("INR",),
    "₩": ("KRW",),
    "₽": ("RUB",),
    "zł": ("PLN",),
    "¥": ("JPY", "CNY"),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
}
"""The currencies that each sign may stand for."""
_UNSIGNED = ("CHF", "CZK", "HUF", "RON", "ZAR", "ILS", "AED")
COMMON_CURRENCIES = sorted({*_UNSIGNED, *(code for codes in SIGNS.values() for code in codes)})
_ISO_4217 = (
    "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BOV BRL BSD BTN "
    "BWP BYN BZD CAD CDF CHE CHF CHW CLF CLP CNY COP COU CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP "
    "ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR "
    "ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD "
    "MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR "
    "PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STN SVC SYP SZL "
    "THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD USN UYI UYU UYW UZS VED VES VND VUV WST XAF "
    "XCD XCG XOF XPF YER ZAR ZMW ZWG ZWL "
)


@lru_cache(maxsize=1024)
def engine_and_version(engine: str, version: str) -> tuple[str, str]:
    """`Postgres 16` with no version is `postgresql` and `16`."""
    engine = engine.strip().lower()
    both = re.fullmatch(r"(\D+?)[ _-]*v?(\d[\d.]*)", engine)
    if both and squash(both[1]) in _ENGINES:
        engine, version = both[1], version or both[2]
    # A spreadsheet that uses decimal commas takes 8.0 for a number.
    version = re.sub(r"^(\d+),(\d+)$", r"\1.\2", version.strip().lower())
    return _ENGINES.get(squash(engine), engine), re.sub(r"^v(?=\d)", "", version)


def is_engine(name: str) -> bool:
    return squash(name) in _ENGINES


def unit_name(text: str) -> str:
    counted = re.sub(_PER_SECOND, "", text.casefold())
    if unit := _UNITS.get(squash(counted)):
        return unit
    raise Unreadable(f"“{text}” is not a known unit. Use a rate per second in {', '.join(UNITS)}.")


def unit_and_scale(text: str) -> tuple[str, float]:
    """The unit of any rate, and the factor that makes it per second: `tpm` is `tps` and 1/60."""
    counted, per_minute = re.subn(r"\s*(/|[ _]per[ _])\s*min(ute)?\.?$", "", text.casefold())
    key = squash(re.sub(_PER_SECOND, "", counted))
    unit, scale = _SCALED_UNITS.get(key) or (unit_name(counted if per_minute else text), 1.0)
    return unit, scale / 60 if per_minute else scale


def term_name(text: str) -> str:
    key = squash(text)
    if key in _TERMS:
        return _TERMS[key]
    commitment = "(?:reserved|committed|commitment|commit|cud|ri)?"
    length = re.fullmatch(rf"{commitment}([1-9]\d?)(y|yrs?|years?|mo?|months?){commitment}", key)
    if not length or re.search(r"\d\W+\d", text):
        raise Unreadable(
            f"“{text}” is not a known term. Use on-demand, spot, or a length such as 1-year."
        )
    return term_of(int(length[1]) * (12 if length[2].startswith("y") else 1))


def term_of(months: int) -> str:
    """Rent from month to month is no commitment."""
    if months <= 1:
        return ON_DEMAND
    return f"{months}-month" if months % 12 else f"{months // 12}-year"


def currencies_meant(text: str) -> tuple[str, ...]:
    """The ISO codes that a code, name or sign may stand for; none if it is not a currency."""
    text = text.strip().casefold()
    if name := _CURRENCY_NAMES.get(squash(text)):
        return (name,)
    is_code = re.fullmatch("[a-z]{3}", text) and text.upper() in _ISO_4217
    return SIGNS.get(text) or ((text.upper(),) if is_code else ())


def currency_code(text: str) -> str:
    """The ISO code, or nothing for empty text. A bare `$` is the US dollar."""
    if not text.strip():
        return ""
    codes = currencies_meant(text)
    if len(codes) != 1 and text.strip() != "$":
        raise Unreadable(f"“{text}” does not name one currency. Use a code such as USD or EUR.")
    return codes[0]


def provider_name(text: str) -> str:
    return _PROVIDERS.get(squash(text), text.lower().rstrip("."))


def architecture_name(text: str) -> str:
    return _ARCHITECTURES.get(squash(text), text.lower())
