"""One region's current prices, from whichever source the user's credentials allow.

AWS's APIs need credentials. Its public offer files need none.
"""

import io
import os
from collections.abc import Collection, Iterator
from contextlib import closing
from datetime import UTC, date, datetime
from http import HTTPStatus
from typing import Any, NamedTuple

import boto3
from botocore.awsrequest import AWSRequest

from hostplan.cloud.parts import EC2, PARTS, RDS, SAVINGS_PLANS, SERVICES, SPOT, STORAGE
from hostplan.cloud.regions import Region, no_prices
from hostplan.cloud.session import (
    AwsError,
    BadCredentials,
    Denied,
    Unreachable,
    explained,
    pages,
    sign_in,
)
from hostplan.cloud.web import CHUNK_BYTES, Download, http_client, not_prices, open_site
from hostplan.errors import NeedsCredentials, Progress
from hostplan.importing.labels import label_prices
from hostplan.importing.prices.aws import offer_csv
from hostplan.importing.prices.aws.offer_json import read_products
from hostplan.importing.prices.aws.replies import read_spot
from hostplan.importing.prices.aws.savings_plans import read_savings_plans
from hostplan.importing.prices.feeds import dig
from hostplan.importing.soundness import sound
from hostplan.reading.documents import Document
from hostplan.reading.results import Batch, Parsed, Problem, Unreadable

SPOT_SOURCE = "AWS spot prices"


class _Query(NamedTuple):
    part: str
    service: str
    attributes: dict[str, str]


def _families(part: str, service: str, *families: str) -> list[_Query]:
    return [_Query(part, service, {"productFamily": family}) for family in families]


# With no product family, as metal hosts have one of their own.
_LINUX = {
    "operatingSystem": "Linux",
    "tenancy": "Shared",
    "preInstalledSw": "NA",
    "capacitystatus": "Used",
}
_QUERIES = [
    _Query(EC2, SERVICES[EC2], _LINUX),
    *_families(RDS, SERVICES[RDS], "Database Instance"),
    *_families(STORAGE, SERVICES[EC2], "Storage", "System Operation", "Provisioned Throughput"),
    *_families(
        STORAGE,
        SERVICES[RDS],
        *("Database Storage", "Provisioned IOPS", "Provisioned Throughput"),
        "System Operation",
    ),
]


def listed_prices(
    session: boto3.Session, region: Region, parts: Collection[str], progress: Progress
) -> Parsed:
    """Every endpoint knows every region's prices, so a blocked one gives way to the next."""
    failures = []
    for endpoint in region.pricing_regions:
        try:
            items = _products(session, endpoint, region.code, parts, progress)
            return read_products(items, f"AWS Price List API, {region.code}")
        except (Denied, Unreachable) as failure:
            failures.append(failure)
    raise failures[0]


def spot_prices(session: boto3.Session, region: Region, progress: Progress) -> Parsed:
    rows: list[dict[str, Any]] = []
    for page in pages(
        session,
        "ec2",
        region.code,
        "describe_spot_price_history",
        lambda: progress(f"Fetching {PARTS[SPOT]} prices", None),
        # A history that starts now holds just the price in force for each type and zone.
        StartTime=datetime.now(UTC),
        ProductDescriptions=["Linux/UNIX", "Linux/UNIX (Amazon VPC)"],
        PaginationConfig={"PageSize": 1000},
    ):
        rows += page.get("SpotPriceHistory", ())
    return read_spot(rows, f"{SPOT_SOURCE}, {region.code}")


def _products(
    session: boto3.Session, endpoint: str, region: str, parts: Collection[str], progress: Progress
) -> Iterator[str]:
    received = 0

    def report() -> None:
        so_far = f" ({received:,} products so far)" if received else ""
        progress(f"Fetching {PARTS[query.part]} prices{so_far}", None)

    for query in _QUERIES:
        if query.part not in parts:
            continue
        filters = [
            {"Type": "TERM_MATCH", "Field": field, "Value": value}
            for field, value in {"regionCode": region, **query.attributes}.items()
        ]
        for page in pages(
            session,
            "pricing",
            endpoint,
            "get_products",
            report,
            ServiceCode=query.service,
            Filters=filters,
            PaginationConfig={"PageSize": 100},
        ):
            items = page.get("PriceList", ())
            received += len(items)
            yield from items


ADDRESS_VARIABLE = "HOSTPLAN_AWS_OFFERS_URL"
_WORLD = "https://pricing.us-east-1.amazonaws.com", "aws"
_SITES = {
    "aws": _WORLD,
    "aws-us-gov": _WORLD,
    "aws-cn": ("https://pricing.cn-north-1.amazonaws.com.cn", "cn"),
}
_SAVINGS_PLANS_MEGABYTES = 1500


def _site(region: Region) -> tuple[str, str]:
    """The address of the public files, and the partition's folder there."""
    if region.partition not in _SITES:
        raise AwsError(f"No public price files are known for {region.code}. Use an AWS profile.")
    site, folder = _SITES[region.partition]
    site = os.environ.get(ADDRESS_VARIABLE) or os.environ.get("AWS_ENDPOINT_URL") or site
    return site.rstrip("/"), folder


def file_url(region: Region, service: str) -> str:
    site, folder = _site(region)
    return f"{site}/offers/v1.0/{folder}/{service}/current/{region.code}/index.csv"


def savings_plan_prices(region: Region, progress: Progress) -> Parsed:
    """An index of the regions links to each one's current file."""
    address, folder = _site(region)
    name, activity = f"AWS Savings Plans, {region.code}", "Downloading the Savings Plans file"
    index = f"{address}/savingsPlan/v1.0/{folder}/AWSComputeSavingsPlan/current/region_index.json"
    with open_site(address, progress, _SAVINGS_PLANS_MEGABYTES) as site:
        listed = site.page(index, activity, "regions")["regions"]
        path = {str(dig(r, "regionCode")): dig(r, "versionUrl") for r in listed}.get(region.code)
        if not path:
            return Parsed()
        url = site.linked(f"{address}/{str(path).lstrip('/')}")
        body = site.read(url, activity)
    try:
        return sound(read_savings_plans(body, name, region.code), name)
    except Unreadable as error:
        raise not_prices(url) from error


def public_prices(region: Region, parts: Collection[str], progress: Progress) -> Iterator[Parsed]:
    for part, service in SERVICES.items():
        if part in parts or STORAGE in parts:
            parsed = _read_file(region, service, progress)
            if part not in parts:
                parsed.offers, parsed.hosts = [], []
            if STORAGE not in parts:
                parsed.storage = []
            yield parsed


def _read_file(region: Region, service: str, progress: Progress) -> Parsed:
    url = file_url(region, service)
    activity = f"Downloading the {service.removeprefix('Amazon')} price file"
    progress(activity, None)
    http = http_client(url)

    def download() -> Download:
        with explained():
            reply = http.send(AWSRequest("GET", url, stream_output=True).prepare())
        if reply.status_code != HTTPStatus.OK:
            reply.raw.close()
            raise _refusal(region, url, reply.status_code)
        return Download(reply, activity, progress)

    with closing(http), download() as first:
        unused = [first]
        document = Document(
            f"AWS public price file, {service}, {region.code}",
            first.size,
            lambda: io.BufferedReader(unused.pop() if unused else download(), CHUNK_BYTES),
            encoding="utf_8",
        )
        try:
            return offer_csv.parse(document)
        except Unreadable as error:
            raise AwsError(
                f"What came from {url} is not a price file. Check that no proxy or sign-in page "
                "stands in the way."
            ) from error


def _refusal(region: Region, url: str, status: int) -> Exception:
    if status == HTTPStatus.NOT_FOUND:
        return no_prices(region)
    return AwsError(
        f"{url} answered with status {status}. Check the region's code and your proxy, "
        "or try again later."
    )


def fetch_prices(
    region: Region, parts: Collection[str], profile: str, public: bool, progress: Progress
) -> Batch:
    """A failed request raises. Spot prices that are not allowed become a problem."""
    listed = set(parts) - {SPOT, SAVINGS_PLANS}
    found: list[Parsed] = []
    progress("Connecting to AWS", None)
    try:
        session = sign_in(profile) if not public and (listed or SPOT in parts) else None
        if listed and session and region.pricing_regions:
            found.append(listed_prices(session, region, listed, progress))
        elif listed:
            found += public_prices(region, listed, progress)
    except (BadCredentials, Denied) as error:
        if not listed:
            raise
        raise NeedsCredentials(f"{error} The public price files need no credentials.") from error
    if listed and not any(parsed.offers or parsed.storage for parsed in found):
        raise _nothing(region, found)
    found.append(Parsed(problems=_absent(listed, found, region)))
    if SAVINGS_PLANS in parts:
        found.append(plans := savings_plan_prices(region, progress))
        if not plans.offers:
            plans.problems.append(_none_listed(SAVINGS_PLANS, region))
    if SPOT in parts:
        try:
            found.append(_spot(session, region, public, progress))
        except (BadCredentials, Denied) as error:
            if set(parts) == {SPOT}:
                raise
            found.append(Parsed(problems=[Problem(SPOT_SOURCE, None, f"Not refreshed. {error}")]))
    batch = _as_batch(found, region)
    if batch.is_empty:
        raise _nothing(region, found)
    return batch


def _spot(
    session: boto3.Session | None, region: Region, public: bool, progress: Progress
) -> Parsed:
    if session is None:
        cause = "" if public else "No AWS credentials were found. "
        raise BadCredentials(
            f"{cause}The public price files hold no spot prices, which need credentials. "
            "Use an AWS profile; “aws configure” sets one up."
        )
    return spot_prices(session, region, progress)


def _absent(listed: set[str], found: list[Parsed], region: Region) -> list[Problem]:
    """A part without one price must not pass for refreshed."""
    present = {RDS if offer.engine else EC2 for parsed in found for offer in parsed.offers}
    present |= {STORAGE for parsed in found if parsed.storage}
    return [_none_listed(part, region) for part in sorted(listed - present)]


def _none_listed(part: str, region: Region) -> Problem:
    message = f"AWS listed none for {region.code}, so any old prices stay."
    return Problem(f"{PARTS[part]} prices", None, message)


def _nothing(region: Region, found: list[Parsed]) -> Exception:
    problems = [problem for parsed in found for problem in parsed.problems]
    return AwsError(str(problems[0])) if problems else no_prices(region)


def _as_batch(found: list[Parsed], region: Region) -> Batch:
    """Each price is dated today: it holds now, however long ago AWS last changed it."""
    batch, today = Batch(), date.today().isoformat()
    fill = region.code, "CNY" if region.partition == "aws-cn" else "USD", ""
    for parsed in found:
        batch.offers += (o._replace(as_of=today) for o in label_prices(parsed.offers, *fill)[0])
        batch.storage += (s._replace(as_of=today) for s in label_prices(parsed.storage, *fill)[0])
        batch.hosts += parsed.hosts
        batch.problems += parsed.problems
    return batch
