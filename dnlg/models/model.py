"""What programs may rely on in a trained model, of either generator. It is quick to import."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, Unpack

from dnlg.choices import Options, TableOptions
from dnlg.output.notebooks import preformatted
from dnlg.records import Record
from dnlg.texts import Text

if TYPE_CHECKING:
    import pyarrow as pa

    from dnlg.models.tables import Written
    from dnlg.storage import Place


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Table: TypeAlias = ArrowStream | Sequence[Mapping[str, Any]]


@dataclass(frozen=True, repr=False)
class Model(ABC):
    """`dnlg.train` makes one and `dnlg.load` opens one. Several threads may share it."""

    digest: str  # names the model's content, as in the column `model` of an output
    folder: Place = field(default=Path(), kw_only=True, compare=False)
    manifest: Mapping[str, Any] = field(default_factory=dict, kw_only=True, compare=False)

    @abstractmethod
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

    def generate_table(
        self, table: Table, top: int = 1, *, max_rejected: float = 0, **options: Unpack[TableOptions]
    ) -> pa.Table:
        """One row for each row of `table`, in order, with the text for its cells or for its tree in `conll`.

        A row that can have no text is an error, unless `max_rejected` allows a share of them. Their `text`
        is then null, and the columns `code` and `message` say why.
        """
        from dnlg.models.tables import generate_table

        return generate_table(self, table, top, max_rejected, options)

    @abstractmethod
    def _write_batches(self, table: Table, top: int, options: TableOptions) -> Written:
        """The generator's own part of `generate_table`."""

    def save(self, folder: str | PathLike[str]) -> None:
        """Copy the model to a path or a URI. As in training, only an earlier model there is replaced."""
        from dnlg_jobs import api

        api.save(self, folder)

    @property
    def summary(self) -> str:
        """What training told: the rows used, what is taken to be true, and what no column holds."""
        from dnlg_jobs import api

        return api.summary(self)

    def __repr__(self) -> str:
        return self.summary if self.manifest else f"Model {self.digest}"

    def _repr_html_(self) -> str:
        return preformatted(repr(self))
