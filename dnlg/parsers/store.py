"""Where fetched models are kept, how they get there whole, and how their content is identified."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from dnlg.errors import UsageError
from dnlg.utils.hashing import digest


def put_in_place(target: Path, download: Callable[[Path], Path]) -> Path:
    """Let `download` fill a scratch folder, then rename the folder it returns to `target`."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".fetching-", dir=target.parent)
    except OSError as error:
        raise UsageError(
            f"Cannot keep a parser model in {target.parent}: {error.strerror}. "
            "Set DNLG_HOME to a folder that you can write to."
        ) from error
    with scratch as folder:
        model = download(Path(folder))
        try:
            model.rename(target)
        except OSError as error:
            if not _holds_all_of(target, model):  # otherwise another process fetched it meanwhile
                raise UsageError(
                    f"Cannot put the parser model at {target}: something else is in the way "
                    f"({error.strerror}). Remove it and run the command again."
                ) from error
    return target


def content_hash(files: Iterable[Path]) -> str:
    hashes = []
    for path in files:
        with path.open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(*hashes)


def _holds_all_of(target: Path, model: Path) -> bool:
    return all((target / path.relative_to(model)).exists() for path in model.rglob("*"))
