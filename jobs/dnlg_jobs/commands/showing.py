"""Users' text, made fit for a terminal."""

import re

# Control characters, line breaks, and the marks that reverse the direction of what follows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LONGEST = 600


def show(*lines: str) -> None:
    """Print each on one line of a bounded length, with its control characters as escapes."""
    for line in lines:
        short = line if len(line) <= _LONGEST else f"{line[:_LONGEST]}..."
        print(_UNSAFE.sub(lambda found: ascii(found[0])[1:-1], short))
