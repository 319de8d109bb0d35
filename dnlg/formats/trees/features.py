"""The FEATS and MISC columns, which hold word order and correspondences among the grammatical features."""

import re
from functools import lru_cache
from typing import NamedTuple

from dnlg.treebank import Node, format_feats

NUMBER = re.compile(r"[0-9]{1,18}")
_LINK = re.compile(r"id([0-9]{1,4})")
_NO_SPACE = "SpaceAfter=No"


class Features(NamedTuple):
    feats: str
    lin: str | None  # this and `original_id` are as written
    original_id: str | None
    links: tuple[int, ...]


@lru_cache(maxsize=1 << 12)
def split_feats(column: str) -> Features:
    pairs = (feat.partition("=") for feat in column.split("|") if feat.strip(" _"))
    feats = {name.strip(): value.strip() for name, _, value in pairs}
    feats.pop("coref_id", None)
    lin, original_id = feats.pop("lin", None), feats.pop("original_id", None)
    ids = {int(link[1]): feats.pop(link[0]) for name in list(feats) if (link := _LINK.fullmatch(name))}
    return Features(format_feats(feats), lin, original_id, _links(ids))


def _links(ids: dict[int, str]) -> tuple[int, ...]:
    """`id0` is the node's own word, unless the list leaves it out. `36_prosubj` is no word at all."""
    own = ids.pop(0, "")
    listed = [value for _, value in sorted(ids.items())]
    named = [own, *listed] if own in listed or not listed else listed
    return tuple(dict.fromkeys(int(value) for value in named if NUMBER.fullmatch(value) and int(value)))


def join_feats(node: Node) -> str:
    if not (node.lin or node.links):
        return node.feats
    links = (f"id{number}={link}" for number, link in enumerate(node.links, 1))
    return "|".join(filter(None, [node.feats, f"lin={node.lin:+}" if node.lin else "", *links]))


def split_misc(column: str) -> tuple[bool, str]:
    """Whether a space follows the token, and the rest of the column."""
    if _NO_SPACE not in column:
        return True, column
    items = column.split("|")
    return _NO_SPACE not in items, "|".join(item for item in items if item != _NO_SPACE)


def join_misc(space_after: bool, misc: str) -> str:
    if space_after:
        return misc
    items = misc.split("|") if misc else []
    # Treebanks keep MISC roughly sorted.
    at = len(items)
    while at and items[at - 1] > _NO_SPACE:
        at -= 1
    return "|".join([*items[:at], _NO_SPACE, *items[at:]])
