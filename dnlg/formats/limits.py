"""The most that an input may hold: far above real use, and low enough to refuse at once."""

from dnlg.errors import DataError

MAX_FACTS = 200
MAX_COLUMNS = 2_000
MAX_VALUE = 2_000  # characters, like the next two
MAX_TEXT = 10_000
MAX_LINE = 4_000_000  # also of a JSON or XML row, however many lines it has
MAX_DEPTH = 32
MAX_EXPANSION = 250  # times the packed size; ordinary data stays under 50
ALWAYS_UNPACKED = 100_000_000  # bytes, whatever the ratio
MAX_WORKBOOK = 2_000_000_000  # bytes unpacked; its strings are all held in memory


def check_expansion(source: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED, MAX_EXPANSION * packed):
        raise DataError(
            f"{source} unpacks to more than {MAX_EXPANSION} times its size, which is the limit. "
            "If it is real data, save it as a plain CSV or JSONL file."
        )
