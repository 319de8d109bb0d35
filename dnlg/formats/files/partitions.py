"""Hive's partitions, as Spark and Arrow write them: the folder `town=York` gives its files a column."""

from collections.abc import Sequence
from urllib.parse import unquote

from dnlg.formats.files.finding import Found
from dnlg.formats.pieces import Placement, ReadOptions
from dnlg.formats.records.columns import fold
from dnlg.storage import Place

_NULL = "__HIVE_DEFAULT_PARTITION__"


def placements(files: Sequence[Found], options: ReadOptions) -> list[Placement]:
    """A folder below the one named always gives a column.

    One in the name itself, as in `day=5/new.csv`, does if the files differ in it or it is asked for.
    """
    folders = [_keys(file) for file in files]
    asked = options.id_column or "", *options.keep, *options.ignore, *(each.column for each in options.types)
    wanted = set(map(fold, asked))
    values: dict[str, str] = {}
    for key, value, below in (each for keys in folders for each in keys):
        if below or values.setdefault(key, value) != value:
            wanted.add(fold(key))
    if options.partitions is not None:
        wanted = set(map(fold, options.partitions))
    return [
        file.placement or Placement(tuple({k: v for k, v, _ in keys if fold(k) in wanted}.items()))
        for file, keys in zip(files, folders, strict=True)
    ]


def _keys(file: Found) -> list[tuple[str, str, bool]]:
    """From the top down, each key with its value and whether it is below what was named."""
    keys = []
    folders: Sequence[Place] = file.path.absolute().parents
    for folder in reversed(folders):
        key, equals, value = folder.name.partition("=")
        if key.strip() and equals:
            below = len(folder.parents) > len(file.named.absolute().parents)
            keys.append((unquote(key).strip(), "" if value == _NULL else unquote(value), below))
    return keys
