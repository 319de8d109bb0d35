"""`check` and `report` from a configuration, for the commands and the functions alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from os import PathLike
from typing import Any

from dnlg import storage
from dnlg.errors import UsageError
from dnlg.models.loading import load_model
from dnlg.storage import Place
from dnlg_jobs import batch, inputs
from dnlg_jobs.config import Config
from dnlg_pipelines.auditing import checking
from dnlg_pipelines.auditing.forecast import Forecast


@dataclass(frozen=True)
class Report:
    """One page that stands alone."""

    html: str = field(repr=False)
    scores: Mapping[str, Any]  # empty with no references
    path: Place | None  # in its output folder, if there is one

    def save(self, file: str | PathLike[str]) -> None:
        (place := storage.place(file)).parent.mkdir(parents=True, exist_ok=True)
        storage.write_file(place, self.html.encode())

    def _repr_html_(self) -> str:
        """The frame has an origin of its own, so that neither page's scripts or styles reach the other."""
        page = self.html.replace('<a href="#', '<a href="about:srcdoc#')  # or they would open the notebook
        return (
            f'<iframe title="dnlg report" sandbox="allow-scripts allow-downloads" srcdoc="{escape(page)}" '
            'style="width:100%;height:720px;border:0"></iframe>'
        )


def forecast(config: Config, opened: Any = None) -> Forecast:
    """`opened` is `config.model`, if the caller has it already."""
    model = opened or load_model(batch.needed(config.model, "model"))
    return checking.check(config.input, model, inputs.read_options(config), config.choices, config.limit)


def write_report(config: Config) -> Report:
    from dnlg_jobs import reporting

    if not config.references and (config.reference_texts or config.protocol or config.meteor):
        raise UsageError("--texts, --protocol and --meteor are for scoring. Give --references too.")
    folder = batch.needed(config.out, "out")
    manifest, scores = reporting.check_output(folder), {}
    if config.references:
        scores = batch.score(batch.open_engine(config), config.model_copy(update={"model": None}), folder)
    path = reporting.write_report(folder, manifest, scores, config.model)
    return Report(storage.retrying(path.read_bytes).decode(), scores, path)
