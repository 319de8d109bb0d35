"""The generation step as a Beam transform, for users' own pipelines."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Unpack

import apache_beam as beam
from apache_beam.typehints.schemas import named_fields_from_element_type
from apache_beam.utils.windowed_value import WindowedValue

from dnlg import storage
from dnlg.models.loading import current_folder, load_model
from dnlg_pipelines.dataflow.stages import Broadcast
from dnlg_pipelines.transforms.batches import answer_all
from dnlg_pipelines.transforms.shipping import Location, read_model, shipped
from dnlg_pipelines.transforms.step import Step, StepOptions, check_columns, plan_step

_CHUNK = 1 << 20  # runners limit the size of an element
_BATCH = 10_000


class Generated(NamedTuple):
    """Every element is in one of the two, as a dict, with its own window and timestamp."""

    texts: beam.PCollection
    rejected: beam.PCollection


class GenerateTexts(beam.PTransform):
    """Write a text for each dict, Beam row, named tuple, MR string, JSON string or tree.

    The model travels inside the pipeline. With `ship=False`, each worker reads it from `model` instead.
    `texts_schema` and `rejected_schema` describe the two outputs, for sinks such as `WriteToParquet`.
    """

    def __init__(self, model: Location, *, ship: bool = True, **options: Unpack[StepOptions]) -> None:
        super().__init__()
        folder = storage.place(model).absolute()
        ship = ship or current_folder(folder) != folder  # an old model's copy is on this machine alone
        self._model, self._packed = read_model(folder) if ship else (load_model(folder), b"")
        self._in_place = None if ship else Broadcast(load_model, (folder,), self._model.digest)
        self._step = plan_step(self._model, "beam", options)
        self.texts_schema = self._step.texts_schema
        self.rejected_schema = self._step.rejected_schema

    def expand(self, elements: beam.PCollection) -> Any:  # Beam would warn that it cannot check `Generated`
        if columns := _columns(elements):
            check_columns(self._step, self._model, columns)
        side: Any = ()
        if self._packed:
            chunks = [(at, self._packed[at : at + _CHUNK]) for at in range(0, len(self._packed), _CHUNK)]
            model = elements.pipeline | "Model" >> beam.Create(chunks, reshuffle=False)
            side = beam.pvalue.AsIter(model)  # unlike a list, fetched only if it is read
        write = beam.ParDo(_Write(self._step, self._in_place), side)
        outputs = elements | "Write" >> write.with_outputs("rejected", main="texts")
        return Generated(outputs.texts, outputs.rejected)


class _Write(beam.DoFn):
    """Gathers a bundle's elements into batches. Each result gets its own element's window and timestamp."""

    def __init__(self, step: Step, in_place: Broadcast | None) -> None:
        self.step, self.in_place = step, in_place

    def start_bundle(self) -> None:
        self.waiting: list[WindowedValue] = []

    def process(
        self,
        element: Any,
        chunks: Iterable[Any],
        at: Any = beam.DoFn.TimestampParam,
        window: Any = beam.DoFn.WindowParam,
        pane: Any = beam.DoFn.PaneInfoParam,
    ) -> Iterator[Any]:
        if not self.waiting:  # now, since the side input is gone when the bundle ends
            model = self.in_place or shipped(self.step.digest, lambda: b"".join(c for _, c in sorted(chunks)))
            self.model = model.held()
        self.waiting.append(WindowedValue(element, at, (window,), pane))
        if len(self.waiting) >= _BATCH:
            yield from self.finish_bundle()

    def finish_bundle(self) -> Iterator[Any]:
        batch, self.waiting = self.waiting, []
        answers = answer_all([each.value for each in batch], self.step, self.model) if batch else ()
        for given, found in zip(batch, answers, strict=True):
            result = given.with_value(found.columns)
            yield beam.pvalue.TaggedOutput("rejected", result) if found.rejected else result


def _columns(elements: beam.PCollection) -> list[str]:
    try:
        return [name for name, _ in named_fields_from_element_type(elements.element_type)]
    except (TypeError, ValueError):  # dicts and strings have no schema
        return []
