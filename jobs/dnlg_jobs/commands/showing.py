"""Users' text, made fit for a terminal."""

from dnlg.utils.escaping import escaped

_LONGEST = 600


def show(*lines: str) -> None:
    """Print each on one line of a bounded length, with its control characters as escapes."""
    for line in lines:
        short = line if len(line) <= _LONGEST else f"{line[:_LONGEST]}..."
        print(escaped(short))
