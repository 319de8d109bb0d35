"""A fragment as a key that can be counted, and the wording from which its id is made."""

import json
from collections.abc import Iterable

from dnlg.data_to_text.fragments.cut import Fragment, Gap
from dnlg.data_to_text.sources import fragment_id
from dnlg.data_to_text.tokens import Tokens, words_of


def encode_fragment(fragment: Fragment) -> str:
    parts = [p if isinstance(p, str) else (p.site, p.roles, p.optional, p.head) for p in fragment.parts]
    return json.dumps([fragment.site, fragment.act, fragment.portable, parts], ensure_ascii=False)


def decode_fragment(key: str) -> Fragment:
    site, act, portable, encoded = json.loads(key)
    parts = tuple(p if isinstance(p, str) else Gap(p[0], tuple(p[1]), p[2], p[3]) for p in encoded)
    return Fragment(site, act, parts, portable)


def pieces_of(parts: Iterable[object]) -> tuple[Tokens, ...]:
    """The words before, between and after the gaps."""
    pieces: list[Tokens] = [()]
    for part in parts:
        if isinstance(part, str):
            pieces[-1] += (part,)
        else:
            pieces.append(())
    return tuple(pieces)


def wording_of(pieces: Iterable[Tokens]) -> tuple[Tokens, ...]:
    """What a reader sees of a fragment, and so what its id is made from."""
    return tuple(filter(None, map(words_of, pieces)))


def id_of_encoded(key: str) -> str:
    return fragment_id(*wording_of(pieces_of(decode_fragment(key).parts)))
