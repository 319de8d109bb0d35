"""A shop's export, where further rows hold a product's variants and images.

Only the product's own row is a record, and it keeps only the values that are true of every variant.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from dnlg.errors import RowError
from dnlg.formats.cells.values import has_text
from dnlg.formats.pieces import Entry, Piece, Variants
from dnlg.formats.records.columns import find_column, fold

Cells = Mapping[str, object]

SHOPIFY, WOOCOMMERCE, GROUPED = "shopify", "woocommerce", "grouped"

_FEWEST_SHARED = 3  # columns that only a group's first row fills, if no title shows that it is the product
_FEWEST_GROUPS = 4  # for the first column to be a key: any table may repeat a maker beside an empty name
# These are, or match, folded names.
TITLES = ("title", "name", "producttitle", "productname", "product")
HANDLES, WOOCOMMERCE_COLUMNS = ("handle", "urlhandle"), ("type", "parent", "regularprice")
OPTION = re.compile(r"option\dvalue")
_IMAGE = re.compile("image|photo|picture")
_OF_A_VARIANT = re.compile(rf"^variant|price|{OPTION.pattern}")  # left empty, it is not the first variant's
_INHERITED = re.compile("price|^(?:weight|length|width|height|stock|instock)")  # by WooCommerce's variations


def with_variants(piece: Piece, sample: Iterable[Entry]) -> Piece:
    """The piece with its `variants`, if its header or its first rows show that it has any."""

    def first(*names: str) -> str:
        return next(filter(None, (find_column(piece.columns, name) for name in names)), "")

    title, handle = first(*TITLES), first(*HANDLES)
    if title and handle and first("option1 value", "variant price", "variant sku", "image src"):
        rows = list(_rows(sample))
        options = [name for name in piece.columns if OPTION.fullmatch(fold(name))]
        lists = [_plural(name) for name in options if any(_value(row, name) for row in rows)]
        # A handle spells the title, and as a fact it could be said in the title's place.
        if not find_column((*piece.ignore, *(each.column for each in piece.types)), handle):
            piece = replace(piece, id_column=piece.id_column or handle)
        return replace(piece, variants=Variants(SHOPIFY, handle, title), columns=(*piece.columns, *lists))
    if all(map(first, WOOCOMMERCE_COLUMNS)):
        return replace(piece, variants=Variants(WOOCOMMERCE, first("parent"), title))
    rows = list(_rows(sample))
    named = [key for key in (piece.id_column, handle) if key]
    for key in (*named, *piece.columns[:1]):
        shared = _shared_columns(rows, key, piece, 1 if key in named else _FEWEST_GROUPS)
        if title in shared or (not title and len(shared) >= _FEWEST_SHARED):
            return replace(piece, variants=Variants(GROUPED, key, title or shared[0]))
    return piece


def _shared_columns(rows: list[Cells], key: str, piece: Piece, fewest: int) -> list[str]:
    """Those that each key's first row fills, and its further rows never do, if `fewest` keys have any."""
    firsts: dict[str, Cells] = {}
    further = [row for row in rows if (own := _value(row, key)) and firsts.setdefault(own, row) is not row]
    groups = {_value(row, key) for row in further}
    if len(groups) < fewest or any(has_text(row.get(piece.text_column or "")) for row in further):
        return []
    return [
        name
        for name in piece.columns
        if name != piece.text_column
        and not any(_value(row, name) for row in further)
        and all(_value(row, name) for row in firsts.values())
    ]


def as_products(read: Callable[[], Iterator[Entry]], piece: Piece) -> Iterator[Entry]:
    """Every row, with the variants marked. They need not follow their product, so the file is read twice."""
    assert piece.variants
    gather = _variations if piece.variants.layout == WOOCOMMERCE else _further_rows
    marked, changes = gather(read(), piece, piece.variants)
    fixed = {fold(name) for name in (piece.id_column, piece.text_column, *piece.ignore) if name}
    fixed |= {fold(_plural(name)) for name in piece.ignore if OPTION.fullmatch(fold(name))}
    for at, entry in enumerate(read()):
        if at in marked:
            yield replace(entry, is_variant=True)
        elif at in changes and not isinstance(entry.cells, RowError):
            changed = {name: cell for name, cell in changes[at].items() if fold(name) not in fixed}
            is_kept = any(find_column(piece.keep, name) for name in changed)
            yield replace(entry, cells={**entry.cells, **changed}, given=entry.cells if is_kept else None)
        else:
            yield entry


_Found = tuple[set[int], dict[int, Cells]]  # by position: the variants, and the products' cells to change


def _further_rows(entries: Iterator[Entry], piece: Piece, variants: Variants) -> _Found:
    """The product is the first row with a title. It is also its own first variant."""
    products: dict[str, tuple[int, Cells]] = {}
    further: dict[str, dict[int, Cells]] = defaultdict(dict)
    for at, row in enumerate(_rows(entries)):
        if key := _value(row, variants.key):
            titled = _value(row, variants.title)
            if titled and key not in products:
                products[key] = at, _filled(row, piece)
            elif not titled or variants.layout == SHOPIFY:
                further[key][at] = _filled(row, piece)
    marked = {at for key, rows in further.items() if key in products for at in rows}
    return marked, {
        at: _differences(row, further[key].values(), variants) for key, (at, row) in products.items()
    }


def _differences(product: Cells, further: Iterable[Cells], variants: Variants) -> Cells:
    """A value on which the variants differ is left out. An option's values become a list beside it."""
    others = [row for row in further if row.keys() - {variants.key}]  # the rest hold only an image
    changes: dict[str, object] = {}
    for name in product.keys() - {variants.title}:
        values = dict.fromkeys(_value(row, name) for row in (product, *others))
        if not _OF_A_VARIANT.search(fold(name)):
            values.pop("", None)
        if len(values) > 1 or (OPTION.fullmatch(fold(name)) and "Default Title" in values):
            changes[name] = None
        if len(values) > 1 and OPTION.fullmatch(fold(name)):
            changes[_plural(name)] = list(filter(None, values))
    return dict(sorted(changes.items()))


def _variations(entries: Iterator[Entry], piece: Piece, variants: Variants) -> _Found:
    """A variation names its parent by SKU or as `id:12`. The parent already lists the attributes' values."""
    kind, sku, id = (find_column(piece.columns, name) or "" for name in ("type", "sku", "id"))
    inherited = [name for name in piece.columns if _INHERITED.search(fold(name))]
    parents: dict[int, tuple[set[str], Cells]] = {}
    variations: dict[str, list[Cells]] = defaultdict(list)
    marked = set()
    for at, row in enumerate(_rows(entries)):
        own = {name: row[name] for name in inherited if _value(row, name)}
        if "variation" in _value(row, kind):
            marked.add(at)
            variations[_value(row, variants.key)].append(own)
        elif "variable" in _value(row, kind):
            parents[at] = {_value(row, sku), f"id:{_value(row, id)}"} - {""}, own
    changes: dict[int, Cells] = {}
    for at, (names, parent) in parents.items():
        if rows := [{**parent, **row} for name in names for row in variations[name]]:
            agreed = {name for name in inherited if len({_value(row, name) for row in rows}) == 1}
            changes[at] = {name: rows[0].get(name) if name in agreed else None for name in inherited}
    return marked, changes


def _rows(entries: Iterable[Entry]) -> Iterator[Cells]:
    return ({} if isinstance(entry.cells, RowError) else entry.cells for entry in entries)


def _filled(row: Cells, piece: Piece) -> Cells:
    """The cells in which variants can differ."""
    return {
        name: cell
        for name, cell in row.items()
        if _value(row, name) and name != piece.text_column and not _IMAGE.search(fold(name))
    }


def _value(row: Cells, name: str) -> str:
    return as_compared(row.get(name))


def as_compared(cell: object) -> str:
    return "" if cell is None or cell != cell else str(cell).strip()  # a data frame's NaN is empty


def _plural(option: str) -> str:
    return f"{option}s"
