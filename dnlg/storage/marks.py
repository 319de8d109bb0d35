"""Marks a folder of the cache as dnlg's own. `dnlg prune` looks into no other."""

from dnlg.storage.files import Place, touch


def claim(folder: Place) -> None:
    """Make the folder, and mark it."""
    folder.mkdir(parents=True, exist_ok=True)
    if not mark_of(folder).is_file():
        touch(mark_of(folder))


def is_claimed(folder: Place) -> bool:
    try:
        return mark_of(folder).is_file()
    except OSError:  # such as another user's folder
        return False


def mark_of(folder: Place) -> Place:
    """It has the folder's name, so a user's copy is not marked. Readers of Parquet pass over a `_` file."""
    return folder / f"_{folder.name}.dnlg"
