"""What programs may rely on in a trained model, of either generator."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol, Unpack

from dnlg.choices import Options
from dnlg.records import Record
from dnlg.texts import Text

if TYPE_CHECKING:
    import pyarrow as pa


class Model(Protocol):
    """`dnlg.load` opens one. Several threads may share it."""

    @property
    def digest(self) -> str:
        """Names the model's content, as in the column `model` of an output."""

    def generate(
        self,
        record: str | Mapping[str, Any] | Record,
        top: int = 1,
        *,
        id: str | None = None,
        **options: Unpack[Options],
    ) -> Text:
        """The best text, and `top - 1` others, for an MR string, JSON, a dict, a Record or a tree's lines.

        With `vary`, the `id` chooses among the good texts, or without one the record's content does.
        """

    def generate_table(self, table: pa.Table, top: int = 1, **options: Unpack[Options]) -> pa.Table:
        """A text for every row, or for the tree in its `conll`. A row that can have none is an error."""
