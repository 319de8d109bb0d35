"""The RNNLG toolkit's resource files, which define its scores. They are read from beside the corpus."""

import json
from dataclasses import dataclass

from dnlg.errors import UsageError
from dnlg.formats.corpora.rnnlg_text import find_resource
from dnlg.storage import Place

_NAMES = ("special_values.txt", "detect.pair", "feat_template.txt", "mapping.pair")
_REMEDY = (
    "Put the toolkit's resource/ folder (github.com/shawnwun/RNNLG), with utils/nlp/mapping.pair in it, "
    "beside the references or their folder, or use --protocol plain."
)


@dataclass(frozen=True)
class Resources:
    """Sorted tuples throughout, so that the repr is the same in every process."""

    special: tuple[tuple[str, str], ...]  # a spelling, and which of yes, no, none and dontcare it means
    general: tuple[tuple[str, str], ...]  # a slot that is checked by its placeholder, and the placeholder
    binary: tuple[tuple[str, tuple[str, ...]], ...]  # a yes/no slot, and the words that mention it
    features: tuple[str, ...]  # the `slot.value` pairs that the toolkit knows


def read_resources(references: Place) -> Resources:
    # mapping.pair is not read here, but without it the reader cannot normalise the references.
    paths = {name: path for name in _NAMES if (path := find_resource(references, name))}
    if absent := [name for name in _NAMES if name not in paths]:
        raise UsageError(
            f"The rnnlg protocol needs {', '.join(absent)}, not found near {references}. {_REMEDY}"
        )
    try:
        special = json.loads(paths[name := "special_values.txt"].read_text(encoding="utf-8"))
        spellings = sorted((word, meaning) for meaning, words in special.items() for word in words)
        detect = json.loads(paths[name := "detect.pair"].read_text(encoding="utf-8"))
        general = sorted(detect["general"].items())
        binary = sorted((slot, tuple(words)) for slot, words in detect["binary"].items())
        lines = paths[name := "feat_template.txt"].read_text(encoding="utf-8").split()
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"{paths[name]} is not the RNNLG toolkit's file ({error!r}). {_REMEDY}") from error
    features = sorted(line.removeprefix("sv.") for line in lines if line.startswith("sv."))
    return Resources(tuple(spellings), tuple(general), tuple(binary), tuple(features))
