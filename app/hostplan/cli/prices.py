"""The commands that set and refresh prices."""

from collections.abc import Callable
from datetime import date
from functools import partial

import click

from hostplan.cli.common import Call, command, status_line, table
from hostplan.cli.importing import show_summary
from hostplan.cloud.parts import ALL, AWS, SOURCES, USUAL
from hostplan.errors import HostplanError, NeedsCredentials
from hostplan.importing.prices.typed import Typed
from hostplan.operations import editing
from hostplan.operations.refreshing import RatesSummary, refresh
from hostplan.phrases import money
from hostplan.wording.price_fields import (
    HOST_FIELDS,
    LIMIT_FIELDS,
    RATE_FIELDS,
    STORAGE_FIELDS,
    Fields,
)
from hostplan.wording.record_sheets import rates_sheet, storage_sheet
from hostplan.wording.records_json import offer_document
from hostplan_models.records import HOURS_PER_MONTH, Offer

_Function = Callable[..., int | None]


def _options(fields: Fields) -> Callable[[_Function], _Function]:
    def decorate(function: _Function) -> _Function:
        for name in reversed([name for name in fields if name != "host"]):
            flag = f"--{name.replace('_', '-')}"
            function = click.option(flag, default="", help=f"{fields[name].help}.")(function)
        return function

    return decorate


@command("set-host")
@click.argument("host")
@_options({**HOST_FIELDS, **LIMIT_FIELDS})
def set_host(call: Call, **texts: str) -> None:
    """Add a host or change its specifications and limits, with a rent or a purchase price.

    The price replaces any of the same region and term, and without --region holds anywhere. A known
    host keeps its provider. Give sustained limits, never a burst figure; --cpu-baseline marks the
    host as burstable.
    """
    typed = Typed(texts, date.today().isoformat())
    offer = typed.offer(Offer("", ""))
    stated = editing.with_typed_limits(typed.host(), texts)
    host = editing.set_host(call.workspace, stated, offer)
    offer = offer and offer._replace(provider=host.provider, host=host.id)
    price = offer and f", at {money(offer.hourly * HOURS_PER_MONTH, offer.currency)} a month"
    call.answer(
        lambda: {
            "provider": host.provider,
            "host": host.id,
            "offer": offer and offer_document(offer, call.workspace.contents().hosts),
        },
        lambda: [f"Saved {host.provider}/{host.id}{price or ''}."],
    )


@command("storage")
@_options(STORAGE_FIELDS)
def storage(call: Call, **texts: str) -> None:
    """List the prices of disks. With options, first set one; --region alone filters.

    It lists yours, and the built-in ones of the main regions. Setting one needs --provider and
    --per-gib.
    """
    is_setting = any(text for name, text in texts.items() if name != "region")
    if is_setting:
        typed = Typed(texts, date.today().isoformat())
        editing.set_storage_prices(call.workspace, typed.storage_prices())
    prices = call.workspace.contents().storage_prices_in("" if is_setting else texts["region"])
    call.answer(
        lambda: [
            {k: None if v == "" else v for k, v in price._asdict().items()}
            | {"source": str(price.source)}
            for price in prices
        ],
        lambda: table(storage_sheet(prices)),
    )


@command("rates")
@_options(RATE_FIELDS)
@click.option("--catalog", is_flag=True, help="Add the built-in rates.")
def rates(call: Call, catalog: bool, **texts: str) -> None:
    """List the exchange rates. With options, first set one."""
    if any(texts.values()):
        editing.set_rate(call.workspace, Typed(texts, date.today().isoformat()).rate())
    contents = call.workspace.contents()
    known = contents.rates if catalog else contents.own_rates
    call.answer(
        lambda: [rate._asdict() for rate in known],
        lambda: (
            table(rates_sheet(known))
            or ["There are no rates of your own. --catalog lists the built-in ones."]
        ),
    )


@command("refresh-prices")
@click.argument("source", type=click.Choice(list(SOURCES), case_sensitive=False))
@click.option("--region", default="", help="The region to price, for aws, azure and scaleway.")
@click.option("--profile", default="", help="The AWS profile; by default your usual one.")
@click.option(
    "--only",
    "parts",
    multiple=True,
    type=click.Choice(ALL, case_sensitive=False),
    help="Fetch only these AWS prices; repeat it for more.",
)
@click.option("--public", is_flag=True, help="Use AWS's public price files, and no credentials.")
def refresh_prices(
    call: Call, source: str, region: str, profile: str, parts: tuple[str, ...], public: bool
) -> int:
    """Fetch a provider's current prices, or the ECB's exchange rates.

    Without AWS credentials, reads AWS's public price files, which hold all but spot prices.

    It is one import, which undo takes back; after a failure the old prices stay. --region is
    required for aws (us-east-1), azure (eastus) and scaleway (fr-par-1), and the others take none.
    By default, all of AWS's parts but savings-plans are fetched.
    """
    if (example := SOURCES[source].main_region) and not region:
        raise click.UsageError(f"Give --region, such as {example}.")
    if source != AWS and (profile or parts or public):
        raise click.UsageError("--profile, --only and --public are for aws only.")
    if public and profile:
        raise click.UsageError("Give --profile or --public, not both.")
    fetch = partial(refresh, call.workspace, source, region, profile=profile, public=public)
    try:
        with status_line() as progress:
            summary = fetch(parts=parts or USUAL, progress=progress)
    except NeedsCredentials as error:
        raise HostplanError(f"{error} Add --public to use them.") from None
    if isinstance(summary, RatesSummary):
        return show_summary(call, summary, {"rates": summary.rates})
    return show_summary(call, summary)
