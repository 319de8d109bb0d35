"""Says a shape that no single tree covers: several sentences in planned order, and plain wording last."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from dnlg.data_to_text.drafts import Draft, Shape
from dnlg.data_to_text.fallback import Fallback
from dnlg.data_to_text.fragments import FIRST, LATER
from dnlg.data_to_text.labels import role_of, without_group
from dnlg.data_to_text.paper.content_plan import ContentPlanner
from dnlg.data_to_text.search import Labels, Search, Tree
from dnlg.data_to_text.survey import Survey
from dnlg.data_to_text.tokens import Tokens, label_of, labels_in

PER_SENTENCE = -2.0  # fewer, fuller sentences read better
PER_ECHO = -3.0  # naming the subject again reads worse than a pronoun
PLANS = 4
SUBSETS = 6


@dataclass(frozen=True)
class _Plan:
    left: Labels
    sentences: tuple[tuple[Tree, ...], ...] = ()  # for each, its wordings
    score: float = 0.0
    opened: bool = False


@dataclass(frozen=True)
class Composer:
    search: Search
    survey: Survey
    fallback: Fallback
    usual_act: str
    passes: Callable[[Tokens, Shape], bool]
    planner: ContentPlanner

    def compose(self, shape: Shape) -> list[Draft]:
        groups = sorted({label.group for label in shape.labels})
        if len(groups) <= 1:
            return self._compose_one(shape)
        drafts = [Draft((), 0.0, "composed")]
        for group in groups:  # each compared item is described as if it were alone
            labels = [label for label in shape.labels if label.group == group]
            names = {without_group(label.name): label.name for label in labels}
            alone = tuple(replace(label, name=without_group(label.name), group=0) for label in labels)
            parts = [_renamed(draft, names) for draft in self._compose_one(Shape(self.usual_act, alone))[:4]]
            drafts = sorted((one.then(two) for one in drafts for two in parts), key=lambda d: -d.score)[:16]
        return drafts

    def _compose_one(self, shape: Shape) -> list[Draft]:
        subject = next((label.name for label in shape.labels if label.field == self.survey.subject), "")
        start = _Plan(shape.names)
        plans, finished, opening = list(self._steps(start, shape, subject)), [], Draft((), 0.0)
        if not plans:  # no learned sentence can open the text, so a plain one does
            first = shape.only([subject]).labels or shape.labels[:1]
            opening = self.fallback.facts(first)
            opening = opening if shape.act == self.usual_act else self.fallback.act(shape.act).then(opening)
            plans = [_Plan(tuple(name for name in shape.names if name != first[0].name), opened=True)]
        while plans:
            longer: dict[Labels, _Plan] = {}
            for plan in plans:
                steps = list(self._steps(plan, shape, subject)) if plan.left else []
                finished += [] if steps else [plan]
                for step in steps:
                    if step.left not in longer or step.score > longer[step.left].score:
                        longer[step.left] = step
            # A label that is still to say will cost about as much as a sentence.
            plans = sorted(
                longer.values(), key=lambda plan: -plan.score - 1.5 * PER_SENTENCE * len(plan.left)
            )[:PLANS]
        fewest = min(len(plan.left) for plan in finished)
        best = sorted((plan for plan in finished if len(plan.left) == fewest), key=lambda plan: -plan.score)
        return [opening.then(draft) for plan in best[:PLANS] for draft in self._drafts(plan, shape)]

    def _steps(self, plan: _Plan, shape: Shape, subject: str) -> Iterator[_Plan]:
        """The ways to add a sentence, from the first source of sentences that has any."""
        opening = [subject] if subject else []
        if not plan.opened:
            sources = [(FIRST, shape.act, opening), (f"{FIRST}?", shape.act, opening)]
        else:
            sources = [(LATER, shape.act, []), (LATER, self.usual_act, [])]
            sources += [(LATER, self.usual_act, opening), (FIRST, self.usual_act, opening)] if subject else []
        for site, act, named in dict.fromkeys((site, act, tuple(named)) for site, act, named in sources):
            offered = tuple(sorted({*plan.left, *named}))
            subsets = self.search.index.subsets(site, act, offered, 4 * SUBSETS)
            subsets += [tuple(sorted({label, *named})) for label in plan.left]
            found = 0
            for labels in dict.fromkeys(subsets):
                left = tuple(label for label in plan.left if label not in labels)
                if found == SUBSETS or left == plan.left or not set(named) <= set(labels):
                    continue
                if trees := self._sentences(site, Shape(act, shape.only(labels).labels)):
                    found += 1
                    echo = PER_ECHO if named and plan.opened else 0.0
                    yield _Plan(
                        left, (*plan.sentences, trees), plan.score + trees[0][0] + PER_SENTENCE + echo, True
                    )
            if found:
                return

    def _sentences(self, site: str, shape: Shape) -> tuple[Tree, ...]:
        stop = self.survey.style.punctuation("?" if site.endswith("?") else ".")
        trees = (
            (score, (*tokens, stop)) for score, tokens in self.search.trees(site, shape.act, shape.names, 8)
        )
        return tuple(tree for tree in trees if self.passes(tree[1], shape))

    def _drafts(self, plan: _Plan, shape: Shape) -> list[Draft]:
        order = self.planner.plan(map(role_of, shape.names)) if len(plan.sentences) > 2 else ()
        place = {role: position for position, role in enumerate(order)}
        later = sorted(
            plan.sentences[1:],
            key=lambda trees: max(place.get(role_of(label), 0) for label in labels_in(trees[0][1])),
        )
        trees: list[Tree] = [(PER_SENTENCE * len(plan.sentences), ())]
        for sentence in (*plan.sentences[:1], *later):
            trees = sorted(((a + b, x + y) for a, x in trees for b, y in sentence), reverse=True)[
                : self.search.beam
            ]
        plain = self.fallback.facts(shape.only(plan.left).labels)
        return [Draft(tokens, score, "composed").then(plain) for score, tokens in trees]


def _renamed(draft: Draft, names: dict[str, str]) -> Draft:
    tokens = (
        token.replace(name, names[name]) if (name := label_of(token)) else token for token in draft.tokens
    )
    return replace(draft, tokens=tuple(tokens))
