"""A table's candidates: find its family and its neighbours, edit their texts, and word the rest plainly."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, chain
from math import inf
from pathlib import Path

from dnlg.choices import Choices
from dnlg.data_to_text.alignment.cells.aligner import CellStyle
from dnlg.data_to_text.bans import Bans
from dnlg.data_to_text.candidates import BEAM, Candidate, Request
from dnlg.data_to_text.content import Content
from dnlg.data_to_text.mr.cells import Cell, is_name, key_of, split_slot, topic_of
from dnlg.data_to_text.mr.labels import Label, Shape
from dnlg.data_to_text.search.neighbours.content_selection import ContentSelection
from dnlg.data_to_text.search.neighbours.editing import Line
from dnlg.data_to_text.search.neighbours.explaining import explained
from dnlg.data_to_text.search.neighbours.families import family_of
from dnlg.data_to_text.search.neighbours.features import NUMBER, VALUE, subject_of
from dnlg.data_to_text.search.neighbours.further import ALWAYS, Further, further_records, write_further
from dnlg.data_to_text.search.neighbours.judging import Judge, Lines
from dnlg.data_to_text.search.neighbours.meanings import Meanings
from dnlg.data_to_text.search.neighbours.naming import names_of, plain_label
from dnlg.data_to_text.search.neighbours.reviewing import Review, sentence_phrase
from dnlg.data_to_text.search.neighbours.revising import Reviser
from dnlg.data_to_text.search.neighbours.store import FAMILIES, read_model
from dnlg.data_to_text.search.neighbours.template_index import TemplateIndex
from dnlg.data_to_text.shortening import too_long
from dnlg.data_to_text.store import Learned, read_json
from dnlg.data_to_text.support.checker import Checker
from dnlg.data_to_text.support.kinds import COMMON, Support
from dnlg.data_to_text.tokens import is_slot, label_of, word_of
from dnlg.data_to_text.writer import Writer
from dnlg.formats.records.columns import fold
from dnlg.records import Fact, Record
from dnlg.texts import Text
from dnlg.utils.garbage import discard

NEIGHBOURS = 10  # for each unit of beam width


class NeighbourProposer:
    def __init__(self, folder: Path) -> None:
        """Read every file now, so that a model replaced on disk cannot mix with this one."""
        self._families: dict[str, int] = read_json(folder / FAMILIES)
        self._models = {
            number: read_model(folder / str(number)) for number in sorted({*self._families.values()})
        }
        self._templates = cache(lambda family: TemplateIndex(self._models[family]))  # slow, so only if needed
        self._writer = cache(self._open_writer)

    def _open_writer(self, family: int) -> Writer:
        """Each family has its own style, and its own words."""
        model = Learned.untrained(replace(self._models[family].cell_style.ontology, fields={}))
        checker = Checker(model.checker.reader, self._templates(family).vocabulary, "")
        return Writer(replace(model, checker=checker))

    def texts(
        self, record: Record, choices: Choices, bans: Bans, worked: Sequence[Fact] = ()
    ) -> Iterator[Text]:
        """Distinct texts, the best first. A table with any record has one, unless that is ruled out."""
        family = family_of(record, self._families)
        number = min(self._models) if family is None else family
        model, writer = self._models[number], self._writer(number)
        table = model.cell_style.labelled(record)
        whole = [label for label, cell in table.items() if not cell.part]
        require = {fold(name) for name in (*choices.require, *model.cell_style.settings.require)}
        forced = [label for label in whole if not require.isdisjoint(map(fold, names_of(table[label])))]
        review = Review(table, model.cell_style, writer, choices, bans, worked)
        request = Request(
            choices.beam or BEAM, 1, review.bans, choices.explain or bool(bans.ids or bans.verdicts)
        )
        learned = () if family is None else self._edited(table, number, forced, request, review)
        unlearned = [
            label
            for label in (forced if choices.max_chars and family is not None else whole)
            if label not in review.taken
        ]
        seen: set[str] = set()
        is_long = False
        for edited in chain(learned, [_Edited(Candidate((), 0.0), {}, unlearned, review.taken, {})]):
            if not edited.candidate.tokens and (seen or review.unread or not (edited.plain or review.taken)):
                break
            for text in _finished(edited, table, model.cell_style, request, review):
                is_long |= (is_over := len(text.text) > (choices.max_chars or inf))
                if text.text not in seen and not is_over:
                    seen.add(text.text)
                    yield text
        if not seen and review.unread and bans.verdicts:
            raise bans.verdicts.not_approved(review.unread)
        if not seen and is_long and choices.max_chars:
            raise too_long(choices.max_chars)

    def _edited(
        self, table: Mapping[str, Cell], family: int, forced: list[str], request: Request, review: Review
    ) -> Iterator["_Edited"]:
        model, templates, beam = self._models[family], self._templates(family), request.beam
        selection = ContentSelection(table, model, templates, NEIGHBOURS * beam, forced, request.bans)
        if records := further_records(selection):
            apart = {label for labels in records for label in labels}
            rest = {label: cell for label, cell in table.items() if label not in apart}
            selection = ContentSelection(
                rest, model, templates, NEIGHBOURS * beam, rest.keys() & forced, request.bans
            )
        further = [write_further(labels, table, forced, selection, beam) for labels in records]
        reviser = Reviser(judge := Judge(selection), beam)
        try:
            for lines in reviser.candidates():
                yield from _lengths(lines, judge, further, table, forced, request, review)
        finally:
            discard(reviser, judge, selection)


@dataclass(frozen=True)
class _Edited:
    candidate: Candidate
    labels: Mapping[str, Label]  # of its slots
    plain: Sequence[str]  # the cells that must be said, and that it lacks
    said: set[str]
    holding: Mapping[str, Support]  # the words that the table's values warrant


def _lengths(
    lines: Lines,
    judge: Judge,
    further: Sequence[Further],
    table: Mapping[str, Cell],
    forced: list[str],
    request: Request,
    review: Review,
) -> Iterator[_Edited]:
    """A candidate with the further records' sentences; and, under a limit, ever shorter forms of that."""
    sentences = [(line, judge.read(line.tokens).says) for line in lines]
    for more in further:
        kin = (
            at for at, (_, says) in enumerate(sentences, 1) if any(table[s].kind == more.kind for s in says)
        )
        at = max(kin, default=len(sentences))
        sentences[at:at] = more.sentences
    sentences = [(line, says) for line, says in sentences if not (says and review.taken >= says)]
    yield (whole := _learned(lines, sentences, judge, further, table, request.traced, review.taken))
    # To be shorter, a text first gives up what it said plainly, and then its last sentences.
    for size in range(len(sentences), 0, -1) if review.choices.max_chars else ():
        short = _learned(lines, sentences[:size], judge, further, table, request.traced, review.taken)
        if short.said.issuperset(whole.said.intersection(forced)):
            yield replace(short, plain=[label for label in short.plain if label in forced])


def _learned(
    lines: Lines,
    sentences: Sequence[tuple[Line, frozenset[str]]],
    judge: Judge,
    further: Sequence[Further],
    table: Mapping[str, Cell],
    traced: bool,
    taken: set[str],
) -> _Edited:
    """`sentences` are those of `lines` and of `further` that stay, each with the cells that it says."""
    selection = judge.selection
    cell_style, meanings = selection.model.cell_style, selection.model.licences.meanings
    tokens, labels = [], {}
    for line, _ in sentences:
        for index, token in enumerate(line.tokens):
            if is_slot(token):
                label, form = split_slot(label_of(token))
                cell, value = table[label], str(cell_style.write(table[label], form))
                # A value is never changed, but the words that spell it may open a sentence.
                if not index and cell_style.style.capitals and key_of(value) != key_of(cell.value):
                    value, token = value[0].upper() + value[1:], token.replace("⟧", "^⟧")
                labels[label_of(token)] = Label(label_of(token), names_of(cell)[-1], "", value)
            tokens.append(token)
    words = {word_of(token) for token in tokens}
    subjects = {subject for word in words for subject in meanings.subjects.get(word, ())}
    said = {label for _, says in sentences for label in says}
    alluded = {label for label, cell in selection.table.items() if subjects & {cell.topic, cell.kind}}
    attested = judge.is_attested(lines) and not further
    candidate = Candidate(tuple(tokens), judge.scores[lines], "learned" if attested else "composed")
    if traced:
        fields = {name.removesuffix("^"): label.field for name, label in labels.items()}
        fragments, tree = explained([line for line, _ in sentences], selection.templates.patterns, fields)
        ends = list(accumulate(len(line.tokens) for line, _ in sentences))
        phrases = tuple(sentence_phrase(candidate.tokens, place) for place in map(range, [0, *ends], ends))
        candidate = replace(candidate, fragments=fragments, tree=tree, phrases=phrases)
    # A cell that only cue words could say is omitted, and not spelled out, if its type is spoken of, or
    # if it is a key, which only tells its record from others and is a bare code without those words.
    spoken = {table[label].kind for label in said | alluded}
    plain = [
        label
        for label in filter(selection.due.__contains__, judge.missing(lines))
        if label in selection.forced
        or not selection.habits[label].cues
        or not (table[label].kind in spoken or cell_style.is_key(table[label]))
    ]
    plain += [label for more in further for label in more.lacking]
    if selection.forced or selection.templates.constraints.is_prose:
        plain = _with_owners(plain, table, meanings)
    # A word that only shows that there is such a record does not say its values.
    said |= {label for label in alluded if not table[label].value} | _described(words, selection)
    holding = {word: why for more in further for word, why in more.supports.items()} | selection.supports
    if cell_style.settings.support == "common":
        holding = dict.fromkeys(words, Support(COMMON)) | holding
    return _Edited(candidate, labels, [label for label in plain if label not in taken], said | taken, holding)


def _with_owners(plain: Sequence[str], table: Mapping[str, Cell], meanings: Meanings) -> list[str]:
    """Where a type has several records, put the name that texts call one by before its plain facts."""
    ordered = []
    for label in plain:
        cell = table[label]
        if any(other.kind == cell.kind and other.group != cell.group for other in table.values()):
            ordered += [
                name
                for name, other in table.items()
                if (other.group, other.kind) == (cell.group, cell.kind)
                and is_name(other)
                and (habit := meanings.habit(other)).said >= ALWAYS
                and not habit.cues
            ][:1]
        ordered.append(label)
    return list(dict.fromkeys(ordered))


def _described(words: Collection[str], selection: ContentSelection) -> set[str]:
    """The cells whose values most decide one of these words, as the waves' height decides `rough`."""
    model, found = selection.model, set()
    meanings, trees = model.licences.meanings, model.licences.trees
    for word in meanings.subjects.keys() & words:
        root = trees.roots[meanings.words.index(word)]
        if trees.children[root, 0] == trees.children[root, 1]:
            continue
        name, absent = model.columns.names[trees.column[root]], model.columns.absent[trees.column[root]]
        if name.startswith(VALUE):
            found |= {label for label, cell in selection.table.items() if cell.topic == subject_of(name)}
        elif name.startswith(NUMBER) and trees.threshold[root] >= absent + 1 and "] - " not in name:
            found.add(name.removeprefix(NUMBER))
    return found


def _finished(
    edited: _Edited, table: Mapping[str, Cell], cell_style: CellStyle, request: Request, review: Review
) -> Iterator[Text]:
    """The text, with the cells that it lacks in wording made from their names; none if it fails the check."""
    writer = review.writer
    added = tuple(plain_label(number, table[label], cell_style) for number, label in enumerate(edited.plain))
    fields = {label.field: names_of(table[cell])[-1] for label, cell in zip(added, edited.plain, strict=True)}
    candidates = [edited.candidate]
    if added:
        found = writer.proposer.plainly(Shape.of("", added), request)
        candidates = [
            edited.candidate.then(replace(plain, fragments=tuple(fields.get(f, f) for f in plain.fragments)))
            for plain in found
        ]
    labels = (*edited.labels.values(), *(replace(label, field=fields[label.field]) for label in added))
    # Either end of a range says it.
    cells = (table[label] for label in (*edited.said, *edited.plain) if label in table)
    named = {(cell.group, names_of(cell)[-1]) for cell in cells}
    omitted = dict.fromkeys(name for c in table.values() if (c.group, name := names_of(c)[-1]) not in named)
    topics = tuple(replace(label, field=topic_of(label.name)) for label in edited.labels.values())
    content = Content(Shape("", topics), labels, tuple(omitted), edited.holding)
    return review.texts(
        (candidate for candidate in candidates if all(writer.supports(candidate, content))), content
    )
