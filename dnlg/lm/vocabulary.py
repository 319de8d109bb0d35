"""Spells any string as one ARPA word, distinct from every other string's and from the three markers."""

import re
from functools import lru_cache

BEGIN, END, UNKNOWN = "<s>", "</s>", "<unk>"

# Separators, the markers' bracket, what UTF-8 cannot hold, and the escape character itself.
_UNSAFE = re.compile(r"[\s\x00-\x1f\x7f<\ud800-\udfff%]")


@lru_cache(maxsize=1 << 16)
def escape(token: str) -> str:
    return _UNSAFE.sub(lambda unsafe: f"%{ord(unsafe[0]):x};", token) or "%"
