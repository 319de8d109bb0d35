"""The phrases that the planner's options are made from, and those of them that a wording file lets stay."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dnlg.data_to_text.bans import Bans
from dnlg.data_to_text.grammar.roles import TAIL, clause_wording, node_of
from dnlg.data_to_text.mr.graph import Triple
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.mr.names import described
from dnlg.data_to_text.phrases import Phrase
from dnlg.data_to_text.search.planner.passage import Option, Passage, Source
from dnlg.data_to_text.sources import fragment_id
from dnlg.data_to_text.tokens import is_slot, slot
from dnlg.wording.entries import SUBJECT


def phrases_of(option: Option, passage: Passage, place: range = range(0)) -> Iterator[Phrase]:
    for source in option.sources:
        order = option.order if len(option.sources) == 1 else source.order  # a list has one slot for all
        yield _phrase(source, [passage.triples[at] for at in order], passage, place)


def _phrase(source: Source, triples: Sequence[Triple], passage: Passage, place: range) -> Phrase:
    def labels(node: int) -> tuple[Label, ...]:
        return passage.referents[node].members or (passage.referents[node].label,)

    slotted = dict.fromkeys(node_of(token) for token in source.tokens if is_slot(token))
    properties = {value: described(name) for _, name, value in triples}
    names, slots, seen = {}, {}, Counter[str]()
    for node in slotted:
        label = labels(node)[0]
        name = properties.get(node) or ("" if label.entity else described(label.field)) or SUBJECT
        seen[name] += 1
        names[node] = f"{name}#{seen[name]}" if seen[name] > 1 else name
        members = [value for _, _, value in triples if properties[value] == name and value not in slotted]
        slots[names[node]] = tuple(u.name for each in sorted({node, *members}) for u in labels(each))
    owner = labels(triples[0][0])[0]
    slots.setdefault(SUBJECT, (owner.name,))
    tokens = tuple(slot(names[node_of(t)], " " * (t[0] == " ")) if is_slot(t) else t for t in source.tokens)
    facts = tuple(
        (labels(subject)[0].name if owner.entity else "", name, label.name)
        for subject, name, value in triples
        for label in labels(value)
    )
    id = fragment_id(*clause_wording(source.tokens, triples))
    return Phrase(id, (tokens,), (place,), tuple(slots.items()), facts, source.site != TAIL, source.plain)


def admitted(options: Sequence[Option], passage: Passage, bans: Bans) -> list[Option]:
    """Once one plain wording of a fact is banned, no other that the user has not seen takes its place."""
    if not ((bans.verdicts and bans.verdicts.restricts) or bans.ids):
        return list(options)
    phrases = [list(phrases_of(option, passage)) for option in options]
    banned = bans.verdicts.wording.banned if bans.verdicts else frozenset()
    seen = bans.verdicts.wording.listed if bans.verdicts else {}
    unwanted = {each.facts for own in phrases for each in own if each.plain and each.id in banned}
    return [
        option
        for option, own in zip(options, phrases, strict=True)
        if all(bans.admits(p) and not (p.plain and p.facts in unwanted and p.id not in seen) for p in own)
    ]
