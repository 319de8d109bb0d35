"""A table's way to a text: find its family and its neighbours, draft, and fill in the values."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from dnlg.data_to_text.drafts import Draft
from dnlg.data_to_text.labels import Label
from dnlg.data_to_text.realisation.fallback import Fallback, clauses
from dnlg.data_to_text.realisation.fill import fill
from dnlg.data_to_text.store import read_json
from dnlg.data_to_text.tables.bans import Bans, bans_of
from dnlg.data_to_text.tables.cells import NAME, Cell, is_name, key_of, split_slot
from dnlg.data_to_text.tables.drafting import Drafter
from dnlg.data_to_text.tables.explaining import explained, words_shown
from dnlg.data_to_text.tables.families import family_of
from dnlg.data_to_text.tables.features import NUMBER, VALUE, subject_of
from dnlg.data_to_text.tables.further import ALWAYS, Further, further_records, write_further
from dnlg.data_to_text.tables.judging import Judge, Lines
from dnlg.data_to_text.tables.lexicon import Lexicon
from dnlg.data_to_text.tables.meanings import Meanings
from dnlg.data_to_text.tables.occasion import Occasion
from dnlg.data_to_text.tables.stock import Stock
from dnlg.data_to_text.tables.store import FAMILIES, read_model
from dnlg.data_to_text.tokens import is_slot, label_of, word_of
from dnlg.formats.columns import fold
from dnlg.languages.neutral import NO, YES
from dnlg.records import Record
from dnlg.texts import Branch, Text

NEIGHBOURS = 10  # for each unit of beam width


class TablesWriter:
    def __init__(self, folder: Path) -> None:
        """Read every file now, so that a model replaced on disk cannot mix with this one."""
        self._families: dict[str, int] = read_json(folder / FAMILIES)
        self._models = {
            number: read_model(folder / str(number)) for number in sorted({*self._families.values()})
        }
        self._stock = cache(lambda family: Stock(self._models[family]))  # at its first table, being slow
        self._bans = lru_cache(32)(self._bans_of)

    def _bans_of(self, family: int, ban: tuple[str, ...]) -> Bans:
        model = self._models[family]
        return bans_of(ban, model.patterns, model.lexicon.survey.language)

    def texts(
        self,
        record: Record,
        beam: int,
        most: int,
        require: Collection[str],
        explain: bool,
        ban: Collection[str] = (),
    ) -> Iterator[Text]:
        """Distinct texts, the best first: at least one for a table with any record, and at most `most`.

        Learned wording keeps clear of the phrases and fragment ids in `ban`.
        """
        family = family_of(record, self._families)
        model = self._models[min(self._models) if family is None else family]
        lexicon, table = model.lexicon, model.lexicon.labelled(record)
        whole = [label for label, cell in table.items() if not cell.part]
        require = {fold(name) for name in (*require, *lexicon.settings.require)}
        forced = [label for label in whole if not require.isdisjoint(map(fold, _names(table[label])))]
        seen: set[str] = set()
        if family is not None:
            stock, bans = self._stock(family), self._bans(family, tuple(ban))
            occasion = Occasion(table, model, stock, NEIGHBOURS * beam, forced, bans)
            if records := further_records(occasion):
                apart = {label for labels in records for label in labels}
                rest = {label: cell for label, cell in table.items() if label not in apart}
                occasion = Occasion(rest, model, stock, NEIGHBOURS * beam, rest.keys() & forced, bans)
            further = [write_further(labels, table, forced, occasion, beam) for labels in records]
            judge = Judge(occasion)
            for lines in Drafter(judge, beam).drafts():
                text = _learned(lines, judge, further, table, explain)
                if text.text not in seen:
                    seen.add(text.text)
                    yield text
                if len(seen) >= most:
                    return
        if not seen:
            yield _text(Draft((), 0.0), {}, whole, set(), table, lexicon, explain)


def _names(cell: Cell) -> tuple[str, ...]:
    """What a user may call a cell; the last is what `omitted` does."""
    return cell.kind, cell.field, f"{cell.kind} {cell.field}".strip()


def _learned(
    lines: Lines, judge: Judge, further: Sequence[Further], table: Mapping[str, Cell], explain: bool
) -> Text:
    occasion = judge.occasion
    lexicon, meanings = occasion.model.lexicon, occasion.model.licences.meanings
    sentences = [(line, judge.read(line.tokens).says) for line in lines]
    for more in further:
        kin = (
            at for at, (_, says) in enumerate(sentences, 1) if any(table[s].kind == more.kind for s in says)
        )
        at = max(kin, default=len(sentences))
        sentences[at:at] = more.sentences
    tokens, labels = [], {}
    for line, _ in sentences:
        for index, token in enumerate(line.tokens):
            if is_slot(token):
                label, form = split_slot(label_of(token))
                cell, value = table[label], str(lexicon.write(table[label], form))
                # A value is never changed, but the words that spell it may open a sentence.
                if not index and lexicon.style.capitals and key_of(value) != key_of(cell.value):
                    value, token = value[0].upper() + value[1:], token.replace("⟧", "^⟧")
                labels[label_of(token)] = Label(label_of(token), _names(cell)[-1], "", value)
            tokens.append(token)
    words = {word_of(token) for token in tokens}
    subjects = {subject for word in words for subject in meanings.subjects.get(word, ())}
    said = {label for _, says in sentences for label in says}
    alluded = {label for label, cell in occasion.table.items() if subjects & {cell.topic, cell.kind}}
    attested = judge.is_attested(lines) and not further
    draft = Draft(tuple(tokens), judge.scores[lines], "learned" if attested else "composed")
    if explain:
        fields = {name.removesuffix("^"): label.field for name, label in labels.items()}
        fragments, tree = explained([line for line, _ in sentences], occasion.stock.patterns, fields)
        draft = replace(draft, fragments=fragments, tree=tree)
    # A cell that only cue words could say is omitted, and not spelled out, if its type is spoken of.
    spoken = {table[label].kind for label in said | alluded}
    plain = [
        label
        for label in judge.missing(lines)
        if label in occasion.forced or table[label].kind not in spoken or not occasion.habits[label].cues
    ]
    plain += [label for more in further for label in more.lacking]
    if occasion.forced or occasion.stock.company.is_prose:
        plain = _with_owners(plain, table, meanings)
    # A word that only shows that there is such a record does not say its values.
    said |= {label for label in alluded if not table[label].value} | _described(words, occasion)
    return _text(draft, labels, plain, said, table, lexicon, explain)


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


def _described(words: Collection[str], occasion: Occasion) -> set[str]:
    """The cells whose values most decide one of these words, as the waves' height decides `rough`."""
    model, found = occasion.model, set()
    meanings, trees = model.licences.meanings, model.licences.trees
    for word in meanings.subjects.keys() & words:
        root = trees.roots[meanings.words.index(word)]
        if trees.children[root, 0] == trees.children[root, 1]:
            continue
        name, absent = model.columns.names[trees.column[root]], model.columns.absent[trees.column[root]]
        if name.startswith(VALUE):
            found |= {label for label, cell in occasion.table.items() if cell.topic == subject_of(name)}
        elif name.startswith(NUMBER) and trees.threshold[root] >= absent + 1 and "] - " not in name:
            found.add(name.removeprefix(NUMBER))
    return found


def _text(
    draft: Draft,
    labels: Mapping[str, Label],
    plain: Sequence[str],
    said: set[str],
    table: Mapping[str, Cell],
    lexicon: Lexicon,
    explain: bool,
) -> Text:
    """Finish a draft, after adding the `plain` cells in wording made from their names."""
    added = [_plain(number, table[label], lexicon) for number, label in enumerate(plain)]
    fallback = Fallback(replace(lexicon.survey, fields={}))
    fields = {label.name: _names(table[cell])[-1] for label, cell in zip(added, plain, strict=True)}
    # One sentence at a time, as `facts` groups them, so that each can be given its field.
    for items in clauses(added):
        facts = fallback.facts(items)
        branch = Branch("", words_shown(facts.tokens, fields))
        tags = (fields[items[0].name],) * len(facts.tokens)
        draft = draft.then(replace(facts, fragments=tags, tree=(branch,) * explain))
    added = [replace(label, field=fields[label.name]) for label in added]
    filled = fill(draft, {**labels, **{label.name: label for label in added}}, lexicon.survey, explain)
    # Either end of a range says it.
    named = {(table[label].group, _names(table[label])[-1]) for label in (*said, *plain) if label in table}
    omitted = dict.fromkeys(name for c in table.values() if (c.group, name := _names(c)[-1]) not in named)
    return Text(filled.text, (), draft.score, draft.status, tuple(omitted), filled.spans, tree=draft.tree)


def _plain(number: int, cell: Cell, lexicon: Lexicon) -> Label:
    name = cell.field if key_of(cell.field).startswith(key_of(cell.kind)) else _names(cell)[-1]
    code = lexicon.survey.language.codes.get(cell.value.lower()) if cell.value else YES
    if code in (YES, NO):  # a record with no fields says only that there is one
        return Label(f"{number}={code}", name or "record", code, code, cell.group)
    return Label(str(number), name or "value", "", lexicon.write(cell, NAME) or cell.value, cell.group)
