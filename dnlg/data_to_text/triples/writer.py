"""A graph's way to a text: split it into passages, draft each shape once, and put in the names."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import chain

from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.tokens import Tokens
from dnlg.data_to_text.triples import store
from dnlg.data_to_text.triples.bans import Bans, bans_of
from dnlg.data_to_text.triples.explaining import SUBJECT, Origin, origins_of, with_branches
from dnlg.data_to_text.triples.filling import with_lists, with_names
from dnlg.data_to_text.triples.graph import Graph, graph_of
from dnlg.data_to_text.triples.joins import Joiner, Step
from dnlg.data_to_text.triples.names import names_of
from dnlg.data_to_text.triples.options import Options
from dnlg.data_to_text.triples.passage import Passage, passages, with_lists_folded
from dnlg.data_to_text.triples.phrases import renumbered
from dnlg.data_to_text.triples.plain import Plain
from dnlg.data_to_text.triples.rank import CHAINED
from dnlg.data_to_text.triples.search import Search
from dnlg.data_to_text.triples.sentences import chained, draft_of, pieces_of
from dnlg.languages import grammar_of
from dnlg.records import Record
from dnlg.texts import Branch, Text

_Steps = tuple[Step, ...]
_Written = tuple[Draft, _Steps, Passage, tuple[int, ...]]  # last, the graph's node for each of the passage's


class TriplesWriter:
    def __init__(self, model: store.Learned) -> None:
        self.model = model
        self.grammar = grammar_of(self.model.survey.settings.lang)
        lm = self.model.ranker.lm if self.model.ranker else None
        self.options = Options(
            self.model.bank, Plain(self.grammar, self.model.survey.style, lm), self.grammar
        )
        self._drafts = lru_cache(5_000)(self._search)
        self._bans = lru_cache(8)(self._bans_of)

    def texts(
        self, record: Record, beam: int, most: int, explain: bool, ban: Collection[str] = ()
    ) -> Iterator[Text]:
        """Distinct texts, the best first. The search keeps clear of the phrases and ids in `ban`."""
        given = graph_of(record)
        aliased = dict.fromkeys((s, self.model.bank.alias(name), o) for s, name, o in given.triples)
        graph = Graph(given.terms, tuple(aliased))
        referents = self.model.entities.referents(graph)
        names = names_of(graph, referents, self.model.entities)
        order, extended, lists = with_lists_folded(graph.triples, referents)
        incoming = {value: name for _, name, value in reversed(given.triples)}
        fields = [incoming.get(node, SUBJECT) for node in range(len(extended))]
        spelled = {self.model.bank.alias(name): name for _, name, _ in reversed(given.triples)}
        written: set[str] = set()
        parts, bans = list(passages(order, extended)), self._bans(tuple(ban))
        # A wider search is only run if the first gives too few.
        widths = sorted({beam, max(beam, most)})
        for chosen in chain.from_iterable(self._chosen(parts, width, bans) for width in widths):
            draft = reduce(Draft.then, (replace(d, tokens=renumbered(d.tokens, n)) for d, _, _, n in chosen))
            origins, tree = [Origin()] * len(draft.tokens), list[Branch]()
            if explain:
                origins, tree = self._explained(chosen, spelled, fields)
            listed = with_lists(draft, origins, lists, self.options.plain)
            filled = with_names(*listed, names, fields, self.model.survey, self.grammar, explain)
            if filled.text not in written:
                written.add(filled.text)
                yield Text(filled.text, (), draft.score, draft.status, (), filled.spans, tree=tuple(tree))
            if len(written) >= most:
                return

    def _bans_of(self, ban: tuple[str, ...]) -> Bans:
        return bans_of(ban, self.model.bank, self.grammar, self.model.survey.language)

    def _explained(
        self, chosen: Sequence[_Written], spelled: Mapping[str, str], fields: Sequence[str]
    ) -> tuple[list[Origin], list[Branch]]:
        origins: list[Origin] = []
        tree: list[Branch] = []
        for _, steps, passage, nodes in chosen:
            pieces = pieces_of(steps, self.grammar, self.model.survey.style)
            origins += origins_of(steps, pieces, passage, spelled)
            tree = with_branches(tree, steps, passage, spelled, [fields[node] for node in nodes])
        return origins, tree

    def _chosen(
        self, parts: Sequence[tuple[Passage, tuple[int, ...]]], beam: int, bans: Bans
    ) -> Iterator[list[_Written]]:
        """The best draft of each passage, then the second best of each, and so on."""
        found = [(self._drafts(passage, beam, bans), passage, nodes) for passage, nodes in parts]
        sizes = [len(drafts) for drafts, _, _ in found]
        for place in range(max(sizes) if all(sizes) else 0):  # bans can leave a passage with none
            yield [(*drafts[min(place, len(drafts) - 1)], passage, nodes) for drafts, passage, nodes in found]

    def _search(self, passage: Passage, beam: int, bans: Bans) -> list[tuple[Draft, _Steps]]:
        options = bans.options(self.options.of(passage), passage)
        found: dict[Tokens, tuple[Draft, _Steps]] = {}
        for path in Search(Joiner(passage, self.grammar), self.model.planner, options, beam).best():
            draft = draft_of(path.steps, self.grammar, self.model.survey.style)
            if draft.tokens not in found and bans.allows(draft.tokens, passage):
                score = path.score + CHAINED * chained(draft.tokens, self.grammar)
                found[draft.tokens] = replace(draft, score=score), path.steps
        ranker = self.model.ranker
        gains = ranker.scores(passage, list(found)) if ranker and found else [0.0] * len(found)
        # Rounding keeps the order of near ties from depending on how a sum was vectorised.
        scored = (
            (replace(draft, score=round(draft.score + gain, 6)), steps)
            for (draft, steps), gain in zip(found.values(), gains, strict=True)
        )
        return sorted(scored, key=lambda pair: -pair[0].score)
