"""AWS's price list as JSON: offer files, and replies of GetProducts."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Struct, field

from hostplan.importing.cells import read_date
from hostplan.importing.prices.aws.charges import Charge, PriceList, PriceTerm, explained_if_empty
from hostplan.importing.prices.aws.skus import Attributes, unpriced
from hostplan.importing.prices.feeds import entries, has_keys, read_each
from hostplan.reading.documents import Document
from hostplan.reading.results import Parsed, Problem, Unreadable
from hostplan_models.records import Source


class Product(Struct, gc=False):
    sku: str = ""
    attributes: Attributes = Attributes()


class _Dimension(Struct, rename="camel"):
    unit: str = ""
    description: str = ""
    begin_range: str = ""
    price_per_unit: dict[str, str | float] = field(default_factory=dict)


class _Commitment(Struct, rename="pascal", frozen=True):
    lease_contract_length: str = ""
    purchase_option: str = ""
    offering_class: str = ""


class JsonTerm(Struct, rename="camel"):
    effective_date: str = ""
    price_dimensions: dict[str, _Dimension] = field(default_factory=dict)
    term_attributes: _Commitment = _Commitment()


def add_terms(
    prices: PriceList, product: Product, kind: str, terms: Iterable[JsonTerm], published: str
) -> None:
    for term in terms:
        dated = published or term.effective_date
        prices.add(
            product.attributes,
            PriceTerm(product.sku, kind, *msgspec.structs.astuple(term.term_attributes)),
            [
                _charge(code, dimension, prices.name)
                for code, dimension in term.price_dimensions.items()
                if dimension.price_per_unit
            ],
            dated and read_date(dated),
        )


def _charge(code: str, dimension: _Dimension, name: str) -> Charge:
    # Where a price is in a local currency too, that is the one that is billed.
    currency = min(dimension.price_per_unit, key=lambda currency: currency == "USD")
    price = str(dimension.price_per_unit[currency])
    excerpt = f"{code}: {dimension.description} ({price} {currency} per {dimension.unit})"
    return Charge(
        dimension.unit, price, currency, dimension.begin_range, Source(name, None, excerpt)
    )


# EC2 and RDS offer files in JSON, decoded a few megabytes at a time.


# The comma before a SKU: in `products`, or in `terms`, where its own keys start with it.
_NEXT_SKU = re.compile(
    r'\}\s*(?P<comma>,)\s*"(?P<sku>\w+)"\s*:\s*\{\s*"'
    r'(?:(?P<product>sku|productFamily|attributes)"|(?P=sku)\.)'
)


class _Chunk(msgspec.Struct, rename="camel"):
    publication_date: str = ""
    products: dict[str, Product] = msgspec.field(default_factory=dict)
    terms: dict[str, dict[str, msgspec.Raw]] = msgspec.field(default_factory=dict)


_PIECE = msgspec.json.Decoder(_Chunk)
_TERMS = msgspec.json.Decoder(dict[str, JsonTerm])


def recognises(document: Document) -> bool:
    signs = "offerCode", "productFamily", "priceDimensions"
    is_by_sku = re.search(r'"products"\s*:\s*\{', document.head)
    return bool(is_by_sku) and any(has_keys(document, sign) for sign in signs)


def parse(document: Document) -> Parsed:
    try:
        return explained_if_empty(_prices(document).parsed(), document.name)
    except msgspec.ValidationError as error:
        raise Unreadable(f"It is not as AWS writes it ({error}). Download it again.") from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Unreadable("The JSON is damaged or cut short. Download it again.") from error


def _prices(document: Document) -> PriceList:
    prices, published, has_terms = PriceList(document.name), "", False
    wanted: dict[str, Product] = {}
    for piece in _pieces(document):
        if has_terms and piece.products:
            raise Unreadable("Its terms stand before its products. Import it as AWS wrote it.")
        has_terms = has_terms or bool(piece.terms)
        published = published or piece.publication_date
        for sku, product in piece.products.items():
            if unpriced(product.attributes):
                wanted[sku] = Product(sku, product.attributes)
        for kind, skus in piece.terms.items():
            for sku in filter(wanted.__contains__, skus):
                add_terms(prices, wanted[sku], kind, _TERMS.decode(skus[sku]).values(), published)
    return prices


def _pieces(document: Document) -> Iterator[_Chunk]:
    """The file cut between SKUs. Braces around each piece make it an offer file of its own."""
    blocks = document.blocks()
    held = [next(blocks, "")]
    for block in blocks:
        cut = _NEXT_SKU.search(block)
        if not cut:
            held.append(block)
            continue
        closing = "}}" if cut["product"] else "}}}"
        piece = _PIECE.decode("".join((*held, block[: cut.start("comma")], closing)))
        yield piece
        kind = msgspec.json.encode(next(reversed(piece.terms), "")).decode()
        opening = '{"products":{' if cut["product"] else '{"terms":{' + kind + ":{"
        held = [opening, block[cut.end("comma") :]]
    yield _PIECE.decode("".join(held))


# Replies of the Pricing API's GetProducts.


class _Item(msgspec.Struct, rename="camel"):
    product: Product
    terms: dict[str, dict[str, JsonTerm]] = msgspec.field(default_factory=dict)
    publication_date: str = ""


def recognises_products(document: Document) -> bool:
    return has_keys(document, "PriceList") or has_keys(document, "priceDimensions", "product")


def parse_products(document: Document) -> Parsed:
    problems: list[Problem] = []
    parsed = read_products(entries(document, problems, "PriceList"), document.name)
    parsed.problems += problems
    return explained_if_empty(parsed, document.name)


def read_products(items: Iterable[str | dict[str, Any]], name: str) -> Parsed:
    """The prices in `PriceList` items, which AWS sends as JSON inside strings."""
    prices = PriceList(name)

    def add(raw: str | dict[str, Any]) -> None:
        item = msgspec.convert(msgspec.json.decode(raw) if isinstance(raw, str) else raw, _Item)
        for kind, terms in item.terms.items():
            add_terms(prices, item.product, kind, terms.values(), item.publication_date)

    list(read_each(name, items, add, prices.problems))
    return prices.parsed()
