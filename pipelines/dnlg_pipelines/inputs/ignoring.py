"""Which columns must stay out of the copy that is made of a frame or a database's table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dnlg.formats import ReadOptions
from dnlg.formats.records.columns import TEXT_COLUMNS, fold


@dataclass(frozen=True)
class Uses:
    """What a job does with a table's columns, by their folded names."""

    ignored: frozenset[str]
    used: frozenset[str]  # as the id or the text, or kept
    text: str
    seeks_text: bool  # by its usual names, if the table has no `text`

    @property
    def hidden(self) -> frozenset[str]:
        return self.ignored - self.used


def uses_of(options: ReadOptions, model: Mapping[str, Any], output: Mapping[str, Any]) -> Uses:
    """`model` is the `columns` of the one at hand, and `output` the manifest of one that is to be scored."""

    def folded(*names: str | None) -> frozenset[str]:
        return frozenset(fold(name) for name in names if name)

    ignored = folded(*options.ignore)
    id = folded(options.id_column) or folded(model.get("id")) - ignored
    id |= folded(*(entry.get("id_column") for entry in output.get("inputs", ())))
    text = options.text_column or model.get("text") or output.get("model", {}).get("text_column") or ""
    ignored |= folded(*model.get("ignore", ()))
    ignored |= folded(*output.get("settings", {}).get("ignore", ())) - {*TEXT_COLUMNS}
    seeks_text = options.texts or options.only_missing or not text
    return Uses(ignored, id | folded(text, *options.keep), fold(text), seeks_text)
