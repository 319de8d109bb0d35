"""Masks credentials in text that quotes a URI or an option, and leaves users' own words alone."""

import re

_KEY = r"(?:secret|access|account|api|private)[._-]?key(?:[._-]?id)?"
_WORD = rf"(?:secret|password|passwd|token|credentials?|{_KEY})"
# A bare `token=3` is somebody's data. A flag, a dotted setting or a variable in capitals is not.
_FLAG = rf"(?<![\w-])--[\w.-]*(?i:{_WORD})"
_SETTING = rf"\b(?:spark|fs)\.[\w.-]*(?i:{_WORD}|account\.key\.[\w.-]+)"
_VARIABLE = rf"\b(?=[A-Z][A-Z0-9]*_[A-Z0-9_]+\b)\w*(?i:{_WORD})"
_VALUE = r"""(?:'[^'\n]*'|"[^"\n]*"|[^\s'"]+)"""
_PASSWORD = r"[^@\s]*(?:@[^/@?\s]*(?=@))*(?=@)"

_SECRETS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?i)(\b(?:s3a?|gc?s)://?)[^/@:\s]*:{_PASSWORD}",  # `Path` makes one slash of two
        # A database's password may hold anything, so all goes up to the last `@` of the URL.
        r"(?i)(postgres(?:ql)?(?:\+\w+)?://?[^/:\s\[]*:)(?!\d+[/,?\s])[^@\n]*(?:@[^\s]*)?(?=@)",
        r"(?i)(postgres\S*[?&]\w*password=)(?:(?!&\w+=)\S)+",
        rf"(\b(?:host|dbname|user)=\S+ (?:\w+=\S+ )*password=){_VALUE}",
        rf"(://)[^/@:\s]*:(?!\d+[/,;)]){_PASSWORD}",
        rf"(?i)((?<=\S)[?&](?:[\w-]*(?:{_WORD}|signature)|sig)=)[^\s&'\"]+",
        rf"((?:{_FLAG}|{_SETTING}|{_VARIABLE})=){_VALUE}",
        rf"({_FLAG} +)(?!--){_VALUE}",
        rf"""((?:{_SETTING}|{_VARIABLE})(["']): *["'])[^"'\n]+""",  # in JSON or a dict
    )
)


def scrub(text: str) -> str:
    for pattern in _SECRETS:
        text = pattern.sub(r"\1***", text)
    return text
