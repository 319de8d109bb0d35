"""Gives each word of a training text its support. A word with none is a claim, and is not reused."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed
from dnlg.data_to_text.grammar.references import Resolved, pronoun_at, resolve
from dnlg.data_to_text.grammar.syntax import VERBS, lineage
from dnlg.data_to_text.mr.graph import graph_of
from dnlg.data_to_text.support.government import government, is_claiming
from dnlg.data_to_text.support.kinds import COMMON, CONDITION, CONSTANT, GRAMMAR, OF_ACT, WORDING, Support
from dnlg.data_to_text.support.lexicon import Lexicon
from dnlg.data_to_text.support.reader import Reader
from dnlg.data_to_text.support.vocabulary import encode_support
from dnlg.data_to_text.support.word_alignment import REACH, Wording, find_wording
from dnlg.languages.relations import PERSON


@dataclass(frozen=True)
class Judged:
    wording: Wording
    resolved: Resolved
    supports: dict[int, list[Support]]  # by place; a claim has none
    owners: dict[int, set[int]]  # for the words of some facts, those facts' nodes
    astray: set[int]  # slots where their field's values seldom are


def unresolved(text: Parsed, wordings: Sequence[Wording], ontology: Ontology) -> list[Resolved]:
    graph = graph_of(text.labels, ontology.subject)
    return [Resolved(each.sentence, each.facts, graph, ontology.language) for each in wordings]


def judge(text: Parsed, ontology: Ontology, reader: Reader, lexicon: Lexicon) -> list[Judged]:
    wordings = find_wording(text, reader, ontology.subject)
    sentences = unresolved(text, wordings, ontology)
    resolve(sentences, lexicon.classes)
    cues = reader.cues
    # What texts of the usual act commonly say is no act, but praise or guesswork.
    performing = cues.stock.get(text.act, ()) if text.act != cues.usual_act else None
    found = []
    for wording, each in zip(wordings, sentences, strict=True):
        judged = Judged(wording, each, defaultdict(list), defaultdict(set), set())
        _find_wording(judged, lexicon)
        for place in range(len(each.sentence)):
            word = each.words[place]
            is_act = performing is not None and (place in wording.act or word in performing)
            if (is_act or (text.act and not text.labels)) and place not in wording.doubted:
                judged.supports[place].append(Support(OF_ACT, text.act))
            judged.supports[place] += _other_support(judged, place, lexicon)
        _drop_unfinished_constants(judged, lexicon)
        _settle(judged, ontology.settings.support == "strict")
        found.append(judged)
    return found


def _find_wording(judged: Judged, lexicon: Lexicon) -> None:
    each, wording = judged.resolved, judged.wording
    for node in each.marks.values():
        label = each.graph.labels[node]
        for place in wording.facts[label.name]:
            judged.supports[place].append(Support(WORDING, label.field))
            judged.owners[place].add(node)
    for fact in government(each):
        own = [use for use in fact.uses if lexicon.licenses(fact, use, each.language)]
        is_noun = any(
            each.words[at] != each.language.article for at in each.with_relation(fact.place, ("det",))
        )
        if not lexicon.trusts(fact, own) or (is_noun and fact.triple[1] in lexicon.attributive):
            judged.astray.add(fact.place)
        tied = (at for at in wording.tied if 0 < at - fact.place <= REACH)
        for place in (*(use.place for use in own), *tied):
            judged.supports[place].append(Support(WORDING, fact.triple[1]))
            judged.owners[place].add(fact.triple[2])


def _other_support(judged: Judged, place: int, lexicon: Lexicon) -> list[Support]:
    each, reference = judged.resolved, lexicon.reference
    if each.sentence[place].label or judged.supports[place]:
        return []
    if pronoun := pronoun_at(each, place):
        if condition := reference.pronouns.get(pronoun):
            return [Support(CONDITION, pronoun)] if place in each.pronouns and condition else []
        has_gender = each.language.animacy.get(pronoun) == PERSON or not each.language.possessives
        is_known = pronoun in reference.pronouns or not (has_gender or reference.animacy == PERSON)
        return [Support(GRAMMAR)] if is_known else []
    if not is_claiming(each, place):
        return [Support(GRAMMAR)]
    return [Support(CONSTANT)] if each.words[place] in lexicon.constants else []


def _drop_unfinished_constants(judged: Judged, lexicon: Lexicon) -> None:
    """Though every film be `directed`, the word is nothing without its director."""
    each = judged.resolved
    for place, word in enumerate(each.sentence):
        if not (word.label or judged.supports[place]):
            for above in lineage(each.sentence, word.head):
                if judged.supports[above] == [Support(CONSTANT)] and each.words[above] not in lexicon.classes:
                    judged.supports[above] = []


def _settle(judged: Judged, strict: bool) -> None:
    """Leave in the wording the claims that cutting must avoid."""
    wording, sentence = judged.wording, judged.resolved.sentence
    supported = {place for place, found in judged.supports.items() if found}
    sure = {at for at in supported if judged.supports[at][0].kind not in (GRAMMAR, OF_ACT)}
    wording.asides -= sure
    wording.claims |= wording.doubted - sure
    for place in (place for place, word in enumerate(sentence) if not word.label):
        if place in wording.claims:
            judged.supports[place] = []
        elif strict and place not in supported:
            wording.claims.add(place)
        elif not strict and not (place in supported and place not in judged.owners):
            is_guess = place not in supported and pronoun_at(judged.resolved, place)
            if is_guess and judged.resolved.language.animacy.get(is_guess) == PERSON:
                wording.claims.add(place)
            else:
                judged.supports[place].append(Support(COMMON))
    if strict:
        wording.claims |= judged.astray
        wording.asides -= supported
        _tie_to_facts(judged, supported)


def _tie_to_facts(judged: Judged, supported: set[int]) -> None:
    """A unit or a noun of a fact's wording stays in its fragment, so that neither is said alone."""
    wording, each = judged.wording, judged.resolved
    # A constant is no fact's own, though a field that no row lacks always stands beside it.
    own = {at for at in supported if judged.supports[at] != [Support(CONSTANT)]}
    for name, places in wording.facts.items():
        wording.facts[name] = places[:1] + [at for at in places[1:] if at in own]
    slots = {
        node: place for place, node in sorted(each.nodes.items(), reverse=True) if each.sentence[place].label
    }
    for place, nodes in judged.owners.items():
        if each.sentence[place].upos not in VERBS and (near := nodes & slots.keys()):
            nearest = min(sorted(near), key=lambda node: abs(slots[node] - place))
            if not any(place in tied for tied in wording.facts.values()):
                wording.facts[each.graph.labels[nearest].name].append(place)


def granted(text: Sequence[Judged]) -> set[str]:
    """Each word of a text with each of its supports, as `Vocabulary` takes them."""
    return {
        encode_support(judged.resolved.words[place], support)
        for judged in text
        for place, found in judged.supports.items()
        for support in found
    }
