"""Files and folders, on disk or in any object store that `pyarrow.fs` opens."""

from dnlg.storage.access import Access, own_connections
from dnlg.storage.aliases import Alias, alias
from dnlg.storage.files import (
    Place,
    atomically,
    copy_file,
    filling,
    is_temporary,
    listing,
    local_copy,
    naming,
    place,
    put,
    remove_tree,
    size_of,
    sync,
    touch,
    with_rights_of,
    write_file,
)
from dnlg.storage.pinning import Pinned, block_size, blocks_in, check_unchanged, open_pinned, stamped
from dnlg.storage.remote import Remote
from dnlg.storage.retries import is_passing, retrying
from dnlg.storage.scrubbing import scrub

__all__ = [
    "Access",
    "Alias",
    "Pinned",
    "Place",
    "Remote",
    "alias",
    "atomically",
    "block_size",
    "blocks_in",
    "check_unchanged",
    "copy_file",
    "filling",
    "is_passing",
    "is_temporary",
    "listing",
    "local_copy",
    "naming",
    "open_pinned",
    "own_connections",
    "place",
    "put",
    "remove_tree",
    "retrying",
    "scrub",
    "size_of",
    "stamped",
    "sync",
    "touch",
    "with_rights_of",
    "write_file",
]
