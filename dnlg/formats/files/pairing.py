"""Which file of texts belongs with which file of tables."""

from collections.abc import Sequence

from dnlg.errors import UsageError
from dnlg.formats.files.finding import find_files
from dnlg.formats.registry import format_of
from dnlg.storage import Place


def pair_texts(
    inputs: Sequence[str], texts: Sequence[str], format: str | None = None, flag: str = "--texts"
) -> tuple[tuple[str, str], ...]:
    """The value of `ReadOptions.text_files`. Files pair up in the order in which they are named."""
    if not texts:
        return ()
    if not inputs:
        raise UsageError(f"{flag} is given without the data that the texts belong to. Name the data too.")
    files = {path.resolve(): path for name in inputs for path in find_files([name])}
    needing = [path for path in files.values() if format_of(path, format).parallel]
    given = [path for name in texts for path in find_files([name])]
    if not needing:
        raise UsageError(
            f"{flag} is for WeatherGov and RoboCup lines, and {_listed(list(files.values()))} is neither. "
            "Leave it out, or give --format."
        )
    if len(needing) != len(given):
        raise UsageError(
            f"{len(needing)} of the data files need texts ({_listed(needing)}), and {flag} names "
            f"{len(given)} ({_listed(given)}). Give one for each, in the same order."
        )
    return tuple((str(data.resolve()), str(text)) for data, text in zip(needing, given, strict=True))


def _listed(paths: list[Place]) -> str:
    return ", ".join(map(str, paths[:3])) + (", ..." if len(paths) > 3 else "")
