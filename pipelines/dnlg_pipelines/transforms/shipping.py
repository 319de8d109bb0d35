"""A model as bytes, which an engine can carry to workers that see none of the driver's files."""

from collections.abc import Callable
from io import BytesIO
from os import PathLike

from dnlg import storage
from dnlg.errors import DnlgError
from dnlg.models.loading import current_folder, load_model
from dnlg.models.record_model import RecordModel
from dnlg.models.tree_model import TreeModel
from dnlg.storage import Place
from dnlg_pipelines.dataflow.packing import pack, unpacked
from dnlg_pipelines.dataflow.stages import Broadcast

Location = str | PathLike[str] | Place


def read_model(location: Location) -> tuple[RecordModel | TreeModel, bytes]:
    """The model and its packed folder. It is loaded from those very bytes, as the workers will load it."""
    folder, file = current_folder(storage.place(location)), BytesIO()  # refuses one that is no model
    pack(folder, file)
    packed = file.getvalue()
    try:
        return load_packed(lambda: packed), packed
    except DnlgError as error:
        failure = error
    load_model(folder)  # fails likewise, but names the user's folder and not a temporary one
    raise failure


def shipped(digest: str, fetch: Callable[[], bytes]) -> Broadcast:
    """`fetch` is called only in a process that does not hold the model yet."""
    return Broadcast(load_packed, (fetch,), digest)


def load_packed(fetch: Callable[[], bytes]) -> RecordModel | TreeModel:
    with unpacked(BytesIO(fetch())) as folder:
        return load_model(folder)
