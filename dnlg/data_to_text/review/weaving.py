"""Puts the user's wording into a candidate: sentences between its own, and rewritten phrases in place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.content import Brief
from dnlg.data_to_text.inflection.tags import gender_in, settle
from dnlg.data_to_text.mr.graph import Said
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.phrases import USER, Phrase
from dnlg.data_to_text.review.binding import facts_in, values_for
from dnlg.data_to_text.review.sentences import Subject, about, as_sentence, with_values
from dnlg.data_to_text.review.verdicts import Verdicts
from dnlg.data_to_text.tokens import STOPS, Tokens, is_mark, label_of, labels_in, mark, shown, slot, tokens_of
from dnlg.texts import Branch
from dnlg.wording.entries import GAP, SUBJECT, Entry


@dataclass(frozen=True)
class Sentence:
    id: str
    tokens: Tokens  # with names in its slots
    values: tuple[tuple[str, tuple[Label, ...]], ...]
    facts: frozenset[Said]
    subject: Subject
    may_lead: bool  # it can be the first, since it names the subject if anything does
    before: frozenset[str] = frozenset()  # the labels that come later in a text
    leads: bool = False


class Weaver:
    def __init__(self, brief: Brief, subject: Subject, verdicts: Verdicts, ontology: Ontology) -> None:
        self._brief, self._subject, self._verdicts, self._ontology = brief, subject, verdicts, ontology
        self._labels = {label.name: label for label in brief.values}
        self.is_star = len({owner for label in brief.values for owner, _ in label.owners}) < 2

    def own_sentences(self) -> Iterator[Sentence]:
        for own in self._brief.own:
            tokens = as_sentence(tokens_of(own.entry.say, self._ontology.language), self._ontology)
            is_naming = not self._subject.label or any(
                self._subject.label in found for _, found in own.values
            )
            sentence = Sentence(own.entry.id, tokens, own.values, own.facts, self._subject, is_naming)
            if self._can_agree(self._proposed(sentence, ()).tokens):
                yield sentence

    def _can_agree(self, tokens: Tokens) -> bool:
        """Whether every gender and form that they need is known."""
        gender, cases = gender_in(self._brief.shape.holds), self._ontology.inflections.cases
        return all(form for _, form in settle(tokens, self._labels, gender, cases))

    def rewritten(self, phrase: Phrase, candidate: Candidate) -> Sentence | None:
        """As a sentence, for the phrase's facts and any that were added; none if the row lacks those."""
        entry = self._verdicts.rewriting(phrase)
        assert entry
        ontology, language, subject = self._ontology, self._ontology.language, self._subject
        values = {name: self._values(name, phrase) for name in (*entry.slots, SUBJECT)}
        if (own := values[SUBJECT]) and own[0] != subject.label:  # in a graph, it may be about any node
            subject = Subject(own[0])
        if not phrase.facts or not all(found or name == SUBJECT for name, found in values.items()):
            return None
        tokens = as_sentence(tokens_of(entry.say.replace(GAP, " "), language), ontology)
        # The listed phrase had the subject's name, where texts have a pronoun; and it was in the present.
        named = {name for name, found in values.items() if subject.label in found}
        tokens = tuple(slot(SUBJECT) if label_of(token) in named else token for token in tokens)
        if subject.is_past:
            tokens = tuple(f" {language.in_past(t[1:])}" if t[0] == " " else t for t in tokens)
        bound = [label for found in values.values() for label in found]
        added = [label for label in bound if all(label.name not in names for _, names in phrase.slots)]
        facts = facts_in(added, self._brief.values, ontology).union(phrase.facts)
        may_lead = not subject.label or slot(SUBJECT) in about(tokens, subject, False, language)
        start = phrase.places[0].start if phrase.places else len(candidate.tokens)
        later = frozenset(labels_in(candidate.tokens[start:]))
        sentence = Sentence(entry.id, tokens, tuple(values.items()), facts, subject, may_lead, later)
        return sentence if self._can_agree(self._proposed(sentence, ()).tokens) else None

    def _values(self, name: str, phrase: Phrase) -> tuple[Label, ...]:
        own = dict(phrase.slots).get(name)
        if own is None:
            return values_for(name, self._brief.values, self._ontology)
        return tuple(self._labels[label] for label in own if label in self._labels)

    def can_stay(self, phrase: Phrase) -> bool:
        """Whether it is as it was listed, or can be reworded where it stands."""
        entry = self._verdicts.rewriting(phrase)
        return not entry or self._in_place(phrase, entry) is not None

    def _in_place(self, phrase: Phrase, entry: Entry) -> list[Tokens] | None:
        """A run of tokens for each of the phrase's."""
        says = _runs(entry.say, phrase)
        is_whole = bool(phrase.runs) and phrase.runs[-1][-1].strip() in STOPS
        if phrase.is_clause or phrase.is_cut or len(says) != len(phrase.runs):
            return None
        if entry.say[-1] in STOPS and not is_whole:
            return None
        values = {name: self._values(name, phrase) for name in entry.slots}
        own = {label for _, labels in phrase.slots for label in labels}
        elsewhere = {u.name for u in self._brief.shape.labels if u != self._subject.label} - own
        if not all(found and elsewhere.isdisjoint(u.name for u in found) for found in values.values()):
            return None
        runs = [tokens_of(say.strip(), self._ontology.language) for say in says]
        if is_whole and runs[-1]:
            runs[-1] = as_sentence(runs[-1], self._ontology)
        # A row's fragments hold their own articles. A graph's names bring theirs.
        values = {
            name: tuple(u if u.entity else replace(u, article="") for u in us) for name, us in values.items()
        }
        spaced = (_spaced_like(run, old) for run, old in zip(runs, phrase.runs, strict=True))
        runs = [with_values(run, values, self._ontology) for run in spaced]
        return runs if self._can_agree(sum(runs, ())) else None

    def woven(self, candidate: Candidate, sentences: Sequence[Sentence]) -> Candidate:
        """`sentences` are in their order."""
        edited = candidate
        for number in range(len(candidate.phrases)):
            edited = self._reworded(edited, number)
        opening, *gaps = edited.gaps(self._ontology.language.abbreviations)
        places = [opening if each.leads else self._gap(edited, gaps or [opening], each) for each in sentences]
        size = len(edited.tokens)
        for place, sentence in sorted(zip(places, sentences, strict=True), key=lambda pair: pair[0]):
            at = place + len(edited.tokens) - size
            edited = edited.spliced(at, at, self._proposed(sentence, edited.tokens[:at]), sentence.leads)
        if edited is candidate:
            return candidate
        return replace(edited, status="fallback" if edited.plain else "composed")

    def _reworded(self, candidate: Candidate, number: int) -> Candidate:
        phrase = candidate.phrases[number]
        entry = self._verdicts.rewriting(phrase)
        if not entry or (runs := self._in_place(phrase, entry)) is None:
            return candidate
        for place, run in reversed(list(zip(phrase.places, runs, strict=True))):
            marks = tuple(filter(is_mark, candidate.tokens[place.start : place.stop]))
            tokens = (*marks, *run)
            candidate = candidate.spliced(
                place.start, place.stop, Candidate(tokens, 0.0, fragments=(USER + entry.id,) * len(tokens))
            )
        words = entry.say.replace("{", "[").replace("}", "]")
        return replace(
            candidate,
            tree=tuple(replace(b, words=words) if b.fragment == entry.id else b for b in candidate.tree),
        )

    def _gap(self, candidate: Candidate, gaps: Sequence[int], sentence: Sentence) -> int:
        """The first after which the text goes on to what comes later than the sentence."""
        subject = self._subject.label.name if self._subject.label else ""
        for gap in gaps if self.is_star else ():  # in a graph it would part a pronoun from its name
            if next((u for u in labels_in(candidate.tokens[gap:]) if u != subject), "") in sentence.before:
                return gap
        return gaps[-1]

    def _proposed(self, sentence: Sentence, earlier: Tokens) -> Candidate:
        subject, ontology = sentence.subject, self._ontology
        is_named = self.is_star and subject.label is not None and subject.label.name in labels_in(earlier)
        values = dict(sentence.values) | {SUBJECT: (subject.label,) if subject.label else ()}
        *words, stop = with_values(
            about(sentence.tokens, subject, is_named, ontology.language), values, ontology
        )
        worded = (
            label
            for _, _, label in sorted(sentence.facts)
            if label in self._labels and self._labels[label].worded
        )
        tokens = (*words, *map(mark, worded), stop)
        return Candidate(
            tokens,
            0.0,
            fragments=(USER + sentence.id,) * len(tokens),
            tree=(Branch(sentence.id, shown(words)),),
            phrases=(Phrase(sentence.id, (sentence.tokens,), (range(len(tokens)),)),),
        )


def _runs(say: str, phrase: Phrase) -> list[str]:
    """A gap at either end only shows that there is more, unless the user has emptied the run there."""
    runs = say.split(GAP)
    for end in (0, -1):
        if len(runs) > len(phrase.runs) and not runs[end].strip():
            runs.pop(end)
    return runs


def _spaced_like(run: Tokens, old: Tokens) -> Tokens:
    if not run:
        return run
    first = run[0].strip()
    touches = old[0][0] != " " if first == old[0].strip() else first[0] in ",;:.!?)'’"
    return (first if touches else f" {first}", *run[1:])
