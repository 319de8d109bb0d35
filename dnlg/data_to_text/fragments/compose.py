"""Says a shape that no single tree covers: several sentences in planned order, and plain wording last."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from heapq import nlargest
from itertools import product
from typing import NamedTuple

from dnlg.data_to_text.alignment.survey import Survey
from dnlg.data_to_text.content_plan import ContentPlanner
from dnlg.data_to_text.drafts import Draft, Shape
from dnlg.data_to_text.fragments.index import Labels
from dnlg.data_to_text.fragments.search import Search
from dnlg.data_to_text.fragments.sites import FIRST, LATER
from dnlg.data_to_text.fragments.trace import as_sentence
from dnlg.data_to_text.labels import role_of, without_group
from dnlg.data_to_text.meaning.cues import Cues
from dnlg.data_to_text.meaning.read_back import Proofreader, ReadBack
from dnlg.data_to_text.realisation.fallback import Fallback
from dnlg.data_to_text.tokens import Tokens, label_of, labels_in
from dnlg.languages.neutral import UNKNOWN

PER_SENTENCE = -2.0  # fewer, fuller sentences read better
PER_ECHO = -3.0  # naming the subject again reads worse than a pronoun
PER_UNSAID = -3.0  # about what a label that is still to say will cost
PLANS = 4
SUBSETS = 6
WORDINGS = 8
SENTENCES_KEPT = 5_000


class _Source(NamedTuple):
    """Where sentences come from."""

    site: str
    act: str
    named: Labels = ()  # the subject, if they name it as they were learned
    swap: tuple[Tokens, Tokens] = ((), ())  # an opening that they must have, and what takes its place


@dataclass(frozen=True)
class _Plan:
    left: Labels
    sentences: tuple[tuple[Draft, ...], ...] = ()  # for each, its wordings
    score: float = 0.0


@dataclass(frozen=True)
class Composer:
    survey: Survey
    search: Search
    planner: ContentPlanner
    fallback: Fallback
    proofreader: Proofreader
    usual_act: str

    @property
    def cues(self) -> Cues:
        return self.proofreader.reader.cues

    def is_statement(self, act: str) -> bool:
        """Whether a text of this act can go on with more facts. After a denial or a question it cannot."""
        return act not in self.cues.denying and (act == self.usual_act or act in self.cues.continued)

    def lacks_subject(self, shape: Shape) -> bool:
        """Opening sentences are built round the subject, so a text without one starts as a later one does."""
        return self.cues.named and all(label.field != self.survey.subject for label in shape.labels)

    def compose(self, shape: Shape) -> list[Draft]:
        groups = sorted({label.group for label in shape.labels})
        if len(groups) <= 1:
            return self._compose_one(shape)
        # Compared items can each be described as if alone. Bare values are choices, which need their act.
        if len(shape.labels) < 2 * len(groups) or shape.act in self.cues.denying:
            return [self._named(shape).then(self.fallback.facts(shape.labels))]
        drafts = [Draft((), 0.0) if self.is_statement(shape.act) else self._named(shape)]
        for group in groups:
            labels = [label for label in shape.labels if label.group == group]
            names = {without_group(label.name): label.name for label in labels}
            alone = tuple(replace(label, name=without_group(label.name), group=0) for label in labels)
            parts = [_renamed(draft, names) for draft in self._compose_one(Shape(self.usual_act, alone))[:4]]
            drafts = nlargest(16, (one.then(two) for one in drafts for two in parts), key=lambda d: d.score)
        return drafts

    def _named(self, shape: Shape) -> Draft:
        """Plain wording asserts its facts, so any other act is named, unless they speak for themselves."""
        evident = all(label.worded and label.key in (UNKNOWN, "") for label in shape.labels)
        return Draft((), 0.0) if evident or shape.act == self.usual_act else self.fallback.act(shape.act)

    def _compose_one(self, shape: Shape) -> list[Draft]:
        subject = tuple(label.name for label in shape.labels if label.field == self.survey.subject)[:1]
        naming, pronoun = self.cues.naming, self.cues.pronoun
        swaps = bool(pronoun and subject) and tuple(labels_in(naming)) == subject
        first = [_Source(site, shape.act, named) for named in (subject, ()) for site in (FIRST, f"{FIRST}?")]
        later = [_Source(LATER, shape.act), _Source(LATER, self.usual_act)]
        later += [_Source(FIRST, self.usual_act, subject, (naming, pronoun))] * swaps
        later += [_Source(site, self.usual_act, subject) for site in (LATER, FIRST) if subject]
        if self.is_statement(shape.act):
            # The sentences that follow need the subject to refer to.
            first = [*later, *first] if self.lacks_subject(shape) else first[:2]
            first += [_Source(LATER, shape.act, (), (pronoun, naming))] * swaps
        else:
            later = []

        opening = Draft((), 0.0)
        plans = list(self._steps(_Plan(shape.names), shape, first))
        if not plans:  # no learned sentence can open the text, so a plain one does
            lead = shape.only(subject).labels or shape.labels[:1]
            opening = self._named(shape).then(self.fallback.facts(lead))
            plans = [_Plan(tuple(name for name in shape.names if name != lead[0].name))]
        plans = self._finish(plans, shape, later)
        has_choice = any(len(plan.sentences) > 2 for plan in plans)
        order = self.planner.plan(map(role_of, shape.names)) if has_choice else ()
        return [opening.then(draft) for plan in plans for draft in self._drafts(plan, shape, order)]

    def _finish(self, plans: list[_Plan], shape: Shape, sources: list[_Source]) -> list[_Plan]:
        """Add sentences for as long as any can be found, and keep the plans that leave the least unsaid."""
        finished = []
        while plans:
            longer: dict[Labels, _Plan] = {}
            for plan in plans:
                steps = list(self._steps(plan, shape, sources)) if plan.left else []
                finished += [] if steps else [plan]
                for step in steps:
                    if step.left not in longer or step.score > longer[step.left].score:
                        longer[step.left] = step
            plans = nlargest(
                PLANS, longer.values(), key=lambda plan: plan.score + PER_UNSAID * len(plan.left)
            )
        fewest = min(len(plan.left) for plan in finished)
        return nlargest(PLANS, (plan for plan in finished if len(plan.left) == fewest), key=lambda p: p.score)

    def _steps(self, plan: _Plan, shape: Shape, sources: list[_Source]) -> Iterator[_Plan]:
        """The ways to add a sentence, from the first source that has any."""
        for source in dict.fromkeys(sources):
            site, act, named, (_, opening) = source
            gained = labels_in(opening)
            open_labels = [label for label in plan.left if label not in gained]
            subsets = self.search.index.subsets(site, act, tuple(sorted({*open_labels, *named})), 4 * SUBSETS)
            subsets += [tuple(sorted({label, *named})) for label in open_labels]
            cost = PER_SENTENCE + (PER_ECHO if set(named) - set(plan.left) and not opening else 0.0)
            found = 0
            for labels in dict.fromkeys(subsets):
                left = tuple(label for label in open_labels if label not in labels)
                if found == SUBSETS or left == plan.left or not set(named) <= set(labels):
                    continue
                trees = self._kept_sentences(site, Shape(act, shape.only(labels).labels), WORDINGS)
                if trees := _swapped(trees, *source.swap):
                    found += 1
                    yield _Plan(left, (*plan.sentences, trees), plan.score + trees[0].score + cost)
            if found:
                return

    def sentences(self, site: str, shape: Shape, most: int) -> tuple[Draft, ...]:
        """Those of the likeliest that pass the read-back."""
        stop = self.survey.style.punctuation("?" if site.endswith("?") else ".")
        trees = [as_sentence(draft, stop) for draft in self.search.drafts(site, shape.act, shape.names, most)]
        check = ReadBack(shape, self.proofreader)
        # Unless the act is a statement this is the only sentence, and the act rests on it.
        passes = check.is_faithful if self.is_statement(shape.act) else check.holds
        return tuple(tree for tree in trees if passes(tree.tokens))

    @cached_property
    def _kept_sentences(self) -> Callable[[str, Shape, int], tuple[Draft, ...]]:
        return lru_cache(SENTENCES_KEPT)(self.sentences)

    def _drafts(self, plan: _Plan, shape: Shape, order: Labels) -> list[Draft]:
        def place(trees: tuple[Draft, ...]) -> int:
            return max(order.index(role_of(label)) for label in labels_in(trees[0].tokens)) if order else 0

        drafts = [Draft((), PER_SENTENCE * len(plan.sentences), "composed")]
        for trees in (*plan.sentences[:1], *sorted(plan.sentences[1:], key=place)):
            pairs = nlargest(self.search.beam, product(drafts, trees), key=_joint_score)
            drafts = [one.then(other) for one, other in pairs]
        left = shape.only(plan.left).labels
        if plan.sentences and not self.is_statement(shape.act):
            return [self.fallback.conditions(draft, left) for draft in drafts]
        return [draft.then(self.fallback.facts(left)) for draft in drafts]


def _swapped(sentences: tuple[Draft, ...], old: Tokens, new: Tokens) -> tuple[Draft, ...]:
    """Those that open with the subject in one form, with the other in its place."""
    if not old:
        return sentences
    return tuple(
        replace(
            sentence,
            tokens=(*new, *sentence.tokens[len(old) :]),
            fragments=sentence.fragments[:1] * len(new) + sentence.fragments[len(old) :],
        )
        for sentence in sentences
        # A pronoun takes no modifier, so its verb must follow at once.
        if sentence.tokens[: len(old)] == old
        and (not labels_in(old) or _goes_on_with_its_root(sentence, len(old)))
    )


def _goes_on_with_its_root(sentence: Draft, place: int) -> bool:
    following = sentence.tokens[place]
    is_word = following[0] == " " and following[1].isalpha()
    return is_word and sentence.fragments[place] == sentence.tree[0].fragment


def _joint_score(pair: tuple[Draft, Draft]) -> tuple[float, Tokens]:
    return pair[0].score + pair[1].score, pair[0].tokens + pair[1].tokens


def _renamed(draft: Draft, names: dict[str, str]) -> Draft:
    tokens = [
        token.replace(name, names[name]) if (name := label_of(token)) else token for token in draft.tokens
    ]
    return replace(draft, tokens=tuple(tokens))
