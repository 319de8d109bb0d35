"""What a model needs of the jobs: to be published, and to be described as training describes it."""

import json
from os import PathLike

from dnlg import storage
from dnlg.choices import as_arguments
from dnlg.errors import UsageError
from dnlg.models.folders import files_of
from dnlg.models.model import Model
from dnlg.storage import Place
from dnlg.utils.escaping import escaped_lines
from dnlg_jobs import summaries
from dnlg_jobs.config import KEYS
from dnlg_pipelines.results import publishing
from dnlg_pipelines.results.swapping import MANIFEST


def save(model: Model, folder: str | PathLike[str]) -> None:
    target, manifest = storage.place(folder), dict(model.manifest)

    def copy(staging: Place) -> publishing.Manifest:
        with files_of(model.folder) as (files, found):
            if any(found.get(key) != manifest.get(key) for key in ("digest", "checksums")):
                raise UsageError(
                    f"{model.folder} has been replaced since this model was opened. Train it again."
                )
            for name in manifest["files"]:
                storage.copy_file(files / name, staging / name)
        return manifest

    def keep_history(staging: Place) -> None:
        """Sealing dates the manifest, which is to tell when and by what the model was trained."""
        storage.write_file(staging / MANIFEST, (json.dumps(manifest, indent=2) + "\n").encode())

    publishing.check_target(target, manifest["kind"])
    publishing.produce(target, manifest["kind"], manifest["fingerprint"], copy, keep_history)


def summary(model: Model) -> str:
    return escaped_lines(as_arguments(summaries.of_model(model.folder, model.manifest), KEYS))
