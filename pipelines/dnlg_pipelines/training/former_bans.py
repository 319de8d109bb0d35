"""Hands format 1's fragment ids down from a model to the one that replaces it, so that bans on them hold."""

import json
import logging
from pathlib import Path

from dnlg import storage
from dnlg.migration.former_ids import FORMER_IDS, former_ids
from dnlg.models import integrity
from dnlg.storage import Place
from dnlg_pipelines.results.publishing import read_manifest

_log = logging.getLogger(__name__)


def inherit(replaced: Place, folder: Path) -> None:
    manifest = read_manifest(replaced)
    if manifest.get("format_version") != 1 and FORMER_IDS not in manifest.get("files", ()):
        return
    with storage.local_copy(replaced) as old:
        # Training again is how a damaged model is mended, so it must go on.
        if fault := integrity.damage(old, manifest.get("checksums", {})):
            _log.warning("%s is damaged (%s), so bans on its format-1 fragment ids lapse.", replaced, fault)
        elif (old / FORMER_IDS).exists():
            (folder / FORMER_IDS).write_bytes((old / FORMER_IDS).read_bytes())
        else:
            (folder / FORMER_IDS).write_text(json.dumps(former_ids(old), ensure_ascii=False), "utf-8")
