"""Finds the model files in a Stanza folder, whether it was downloaded or trained."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dnlg.errors import UsageError

_STEPS = ("pos", "lemma", "depparse")
_SHARED = ("pretrain", "forward_charlm", "backward_charlm")  # word vectors and character models


def languages(folder: Path) -> list[str]:
    """The languages that have a tagger and a parser, followed by their other names."""
    found = [
        path.parent.name
        for path in sorted(folder.glob("*/depparse"))
        if _models(path) and _models(path.parent / "pos")
    ]
    aliases = [name for name, entry in _resources(folder).items() if entry.get("alias") in found]
    return found + aliases


def model_files(folder: Path, lang: str) -> dict[str, Path]:
    """Map Stanza's options, such as `pos_model_path`, to files. The lemmatiser may be absent."""
    return _files(folder, lang, dict.fromkeys(_STEPS, _SHARED))


def tokenizer_files(folder: Path, lang: str) -> dict[str, Path]:
    """The same for the tokenizer and its expander of multiword tokens; none if there is no tokenizer."""
    files = _files(folder, lang, {"tokenize": ("forward_charlm",), "mwt": ()})
    return files if "tokenize_model_path" in files else {}


def _files(folder: Path, lang: str, steps: Mapping[str, Sequence[str]]) -> dict[str, Path]:
    """`steps` has the shared models that each may need, for a folder with no resources.json to say."""
    resources = _resources(folder)
    lang = resources.get(lang, {}).get("alias", lang)
    listing, root = resources.get(lang, {}), folder / lang
    files = {}
    for step, shared in steps.items():
        model = _choose(root / step, listing.get("packages", {}).get("default", {}).get(step))
        if model is None:
            continue
        files[f"{step}_model_path"] = model
        if listed := listing.get(step, {}).get(model.stem):
            for needed in listed.get("dependencies", ()):
                kind = needed["model"]
                files[f"{step}_{kind}_path"] = root / kind / f"{needed['package']}.pt"
        else:
            for kind in shared:
                if len(only := _models(root / kind)) == 1:
                    files[f"{step}_{kind}_path"] = only[0]
    if missing := [path for path in files.values() if not path.is_file()]:
        raise UsageError(
            f"The Stanza model in {folder} is incomplete: it needs {missing[0]}. "
            f"Restore that file, or remove {root} and run `dnlg setup --parser stanza --lang {lang}`."
        )
    return files


def _choose(step: Path, default: str | None) -> Path | None:
    models = _models(step)
    if (preferred := step / f"{default}.pt") in models:
        return preferred
    if len(models) > 1:
        raise UsageError(
            f"{step} holds several models ({', '.join(path.name for path in models)}), and no "
            "resources.json names one as the default. Move all but one away."
        )
    return models[0] if models else None


def _models(step: Path) -> list[Path]:
    """A step's models, without the checkpoints that the trainers leave beside them."""
    return sorted(path for path in step.glob("*.pt") if not path.stem.endswith("_checkpoint"))


def _resources(folder: Path) -> dict[str, dict[str, Any]]:
    try:
        resources = dict(json.loads((folder / "resources.json").read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}
    return {name: entry for name, entry in resources.items() if isinstance(entry, dict)}
