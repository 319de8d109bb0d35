"""Users' text, made safe for a terminal, which would obey the control characters in it."""

import re

# Control characters, line breaks, and the marks that reverse the direction of what follows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def escaped(line: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], line)


def escaped_lines(message: str) -> str:
    return "\n".join(map(escaped, message.split("\n")))
