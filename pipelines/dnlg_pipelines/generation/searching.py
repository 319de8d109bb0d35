"""The stage that searches a table's common shapes once for all workers. It changes no text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dnlg.data_to_text.bulk.census import recurring_shapes
from dnlg.data_to_text.candidates import BEAM, Candidate
from dnlg.data_to_text.variety import texts_wanted
from dnlg.data_to_text.writer import WINDOW, Query
from dnlg.formats.records.columnar import Records
from dnlg.models.record_model import RecordModel
from dnlg_pipelines.dataflow.dataset import Part
from dnlg_pipelines.dataflow.engine import Engine
from dnlg_pipelines.dataflow.stages import Broadcast, Map
from dnlg_pipelines.generation.writing import Request, by_query, model_of

FEWEST_ROWS, FEWEST_SHAPES = 10_000, 300  # that repay a sample, and a stage
_SAMPLED_PARTS, _SAMPLED_ROWS = 16, 10_000  # the rows are those of each part
_MOST_CANDIDATES = 200_000  # every worker holds them all
_SHAPES_A_TASK = 100

_Found = tuple[Query, list[Candidate]]


def with_searches(engine: Engine, request: Request, model: RecordModel, parts: Sequence[Part]) -> Request:
    """The request, with candidates for the shapes that recur in a sample of `parts`, if that pays."""
    choices, parts = request.choices, [part for part in parts if part.kind is Records]
    if (
        not engine.parallel
        or choices.explain
        or choices.ban
        or choices.wording
        or model.generator.writer.proposer.planner.topics.is_patchy
        or sum(part.rows for part in parts) < FEWEST_ROWS
    ):
        return request
    most = texts_wanted(choices.top, choices.vary)
    shapes = recurring_shapes(_sample(parts), model.generator.writer, choices)
    if len(shapes) < FEWEST_SHAPES:
        return request
    queries = [(shape, choices.beam or BEAM, most) for shape in shapes[: _MOST_CANDIDATES // (WINDOW + most)]]
    tasks = [queries[at : at + _SHAPES_A_TASK] for at in range(0, len(queries), _SHAPES_A_TASK)]
    stage = Map("search", _search, _Found, Broadcast.of(request), heavy=True)
    found = engine.run(stage, engine.create("shapes", tasks, weight=FEWEST_ROWS))
    return replace(request, searched=Broadcast(by_query, (found,), found.fingerprint))


def _sample(parts: Sequence[Part]) -> Iterator[Records]:
    for place in sorted({number * len(parts) // _SAMPLED_PARTS for number in range(_SAMPLED_PARTS)}):
        [records] = parts[-1 - place].read()
        yield records.take(np.arange(0, len(records), 1 + len(records) // _SAMPLED_ROWS))


def _search(queries: list[Query], request: Request) -> Iterator[_Found]:
    model = model_of(request)
    assert isinstance(model, RecordModel)
    with model.generator.searching:
        found = [(query, model.generator.writer.leading(*query)) for query in queries]
    # Phrases are read only under a ban or a wording file, and then there is no such stage.
    return (
        (query, [replace(candidate, phrases=()) for candidate in candidates]) for query, candidates in found
    )
