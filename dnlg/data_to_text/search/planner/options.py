"""The options for saying the parts of a passage: learned phrases, and lists and relative clauses of them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise
from math import log

from dnlg.data_to_text.grammar.roles import (
    CLAUSE,
    NOBODY,
    SEQUEL,
    TAIL,
    is_bare,
    node_of,
    node_slot,
    renumbered,
)
from dnlg.data_to_text.mr.graph import Triple, is_connected, nodes_of, pattern_of, typed
from dnlg.data_to_text.mr.terms import PERCENT
from dnlg.data_to_text.search.planner.aggregation import aggregated
from dnlg.data_to_text.search.planner.bank import Bank
from dnlg.data_to_text.search.planner.passage import Option, Passage, Source
from dnlg.data_to_text.search.planner.plain import Plain
from dnlg.data_to_text.support.lexicon import is_named_by
from dnlg.data_to_text.tokens import Tokens, is_currency, is_slot
from dnlg.languages import Language
from dnlg.languages.relations import DATE, NAME, NOTHING, NUMBER, PHRASE, QUANTITY, SORTS, YEAR

DERIVED = -0.5  # the log share of a relative clause that the corpus showed only as a predicate
RAW_CODE = -15.0  # for `the season is all`, where some longer phrase has words for that value
BESIDE_BEST = 0.4  # of the best phrase's weight, below which an open corpus's phrase may be a slip
PARTS_KEPT = 20_000
EQUATING = 0.4  # the share that a bare `A is B` needs


@dataclass(frozen=True)
class Options:
    bank: Bank
    plain: Plain
    language: Language
    allows: Callable[[Option, Passage], bool]
    closed: bool  # or else only the corpus's commonest ways to say a thing are sure to be sound
    _kept: dict[Hashable, list[Option]] = field(default_factory=dict)

    def of(self, passage: Passage) -> list[Option]:
        found = list(self._for_several(passage))
        lists: dict[tuple[int, str], list[int]] = defaultdict(list)
        for place, (subject, name, value) in enumerate(passage.triples):
            learned = self._for_one(passage, place)
            if passage.referents[value].members:
                learned = [made for one in learned if (made := self._list(one, passage, (place,)))]
            found += learned
            # A name only hints at what a yes or a no means: `dogs` may be had, or allowed.
            if not (
                passage.referents[value].label.worded and any(_is_predicate(o, subject) for o in learned)
            ):
                plain = self.plain.options(passage, (place,), learned)
                is_coded = passage.referents[value].label.worded and passage.referents[value].form == NAME
                cost = RAW_CODE * (is_coded and any(place in option.order for option in found))
                found += [replace(option, share=option.share + cost) for option in plain]
            if not passage.referents[value].label.worded:
                lists[subject, name].append(place)
        for members in (tuple(places) for places in lists.values() if len(places) > 1):
            listed = [
                made
                for one in self._for_one(passage, members[-1])
                if (made := self._list(one, passage, members))
            ]
            found += [*listed, *self.plain.options(passage, members, listed)]
        found = [option for option in found if not option.plain or self.allows(option, passage)]
        found += [option for option in aggregated(found, passage, self.plain) if self.allows(option, passage)]
        if passage.is_vague and any(r.form == NAME and not r.label.worded for r in passage.values):
            # `It` would be taken for one of those names, so it is not used where a fact can do without.
            spared = {place for option in found if option.site == SEQUEL for place in option.order}
            found = [option for option in found if option.site == SEQUEL or not spared >= {*option.order}]
        found += [tail for option in found if (tail := self._relative(option, passage))]
        return [option for option in found if not passage.is_unnamed or _needs_no_name(option, passage.hub)]

    def _for_several(self, passage: Passage) -> Iterator[Option]:
        triples = typed(passage.triples, [referent.label.sort for referent in passage.referents])
        for size in range(2, len(triples) + 1):
            for places in combinations(range(len(triples)), size):
                part = [triples[place] for place in places]
                names = tuple(sorted(name for _, name, _ in part))
                if names not in self.bank.combinations or not is_connected(part):
                    continue
                if not any(passage.referents[value].members for _, _, value in part):
                    yield from self._learned(passage, places, part)

    def _for_one(self, passage: Passage, place: int) -> list[Option]:
        triple = passage.triples[place]
        label = passage.referents[triple[2]].label
        found = list(self._learned(passage, (place,), typed([triple], {triple[2]: label.sort})))
        if found or label.sort in (NOTHING, *SORTS):
            return found
        if label.sort == QUANTITY:
            return list(self._with_own_unit(passage, place))
        near = "" if label.sort in (DATE, PHRASE, "~1") else {YEAR: DATE, NAME: PHRASE}.get(label.form)
        if near is None or label.worded:
            return []
        options = self._learned(passage, (place,), typed([triple], {triple[2]: near}))
        return [option for option in options if label.sort == "~1" or not any(map(is_bare, option.tokens))]

    def _with_own_unit(self, passage: Passage, place: int) -> Iterator[Option]:
        """`lasts A minutes` gives up its unit to a value that has one. `A metres per second` cannot."""
        _, name, value = passage.triples[place]
        own = self.plain.fields[name].unit[1] if name in self.plain.fields else ""
        referents = list(passage.referents)
        bare = replace(referents[value].label, form=NUMBER)
        referents[value] = replace(referents[value], label=bare, is_figure=True)
        for option in self._for_one(replace(passage, referents=tuple(referents)), place):
            at = [node_of(token) for token in option.tokens].index(value) + 1
            after = [token.strip() for token in option.tokens[at:]]
            if len(after) == 1 and (after[0] in (PERCENT, own.strip()) or after[0] in self.language.units):
                yield option.reworded(option.tokens[:at], option.order)
            elif not after and is_currency(option.tokens[at - 2].strip()):
                yield option.reworded((*option.tokens[: at - 2], node_slot(value)), option.order)

    def _timed(self, tokens: Tokens, passage: Passage) -> Tokens:
        """`on` a date, and `in` a year; and the past tense for a subject that is no more."""
        forms = [
            passage.referents[node_of(t)].form if is_slot(t) and not is_bare(t) else "" for t in tokens[1:]
        ]
        if self.plain.is_past(passage) and not passage.referents[0].label.entity:
            tokens = tuple(f" {self.language.in_past(t[1:])}" if t[0] == " " else t for t in tokens)
        return tuple(
            f" {self.language.before_time(token.strip(), form)}" if form and token[0] == " " else token
            for token, form in zip(tokens, (*forms, ""), strict=True)
        )

    def _learned(self, passage: Passage, places: Sequence[int], part: list[Triple]) -> list[Option]:
        """Passages that differ only in their other nodes have the same options for these triples."""
        referents = [passage.referents[node] for node in nodes_of(part)]
        names = {referent.label.name for referent in referents}
        shape, has_entities = passage.shape.only(names), passage.referents[0].label.entity
        if (found := self._kept.get(key := (shape, has_entities, *places, *part, *referents))) is None:
            if len(self._kept) > PARTS_KEPT:
                self._kept.clear()
            found = self._kept[key] = self._sound(passage, places, part)
        return found

    def _sound(self, passage: Passage, places: Sequence[int], part: list[Triple]) -> list[Option]:
        found = list(self._allowed(passage, places, part))
        for _, name, _ in part:
            # `influenced` may be `influenced B` or `was influenced by B`, but not both. The name has no `by`.
            after = [_following(option.tokens, f" {name}") for option in found]
            if any(map(is_slot, after)):
                found = [
                    o for o, word in zip(found, after, strict=True) if word.strip() != self.language.agent
                ]
        if not self.closed:
            found = [o for o in found if not any(self._is_slip(o.tokens, name) for _, name, _ in part)]
        best = max((option.weight for option in found), default=0.0)
        return [option for option in found if self.closed or option.weight >= BESIDE_BEST * best]

    def _allowed(self, passage: Passage, places: Sequence[int], part: list[Triple]) -> Iterator[Option]:
        pattern, nodes = pattern_of(tuple(part))
        for found in self.bank.weighed(pattern, tuple(passage.referents[node] for node in nodes)):
            if (
                found.share < EQUATING
                and self._equates(found.phrase.tokens)
                and passage.referents[0].label.entity
            ):
                continue
            site = found.phrase.site
            anchor = nodes[found.phrase.anchor] if found.phrase.anchor != NOBODY else NOBODY
            named = [anchor] if site == TAIL else []
            tokens = self._timed(learned := renumbered(found.phrase.tokens, nodes), passage)
            if self._agrees(tokens, passage) and (tokens := self._with_pronouns(tokens, passage, named)):
                first = {node_of(token): at for at, token in reversed(list(enumerate(tokens)))}
                order = sorted(places, key=lambda p: max(first.get(n, 0) for n in passage.triples[p][::2]))
                end, share = node_of(tokens[-1]), log(found.share)
                option = Option(
                    site,
                    tokens,
                    anchor,
                    tuple(order),
                    end,
                    share,
                    found.agreement,
                    weight=found.weight,
                    fragment=found.phrase.id,
                    sources=(Source(learned, tuple(order), site, False),),
                )
                if self.allows(option, passage):
                    yield option

    def _is_slip(self, tokens: Tokens, name: str) -> bool:
        """Writers who are shown a column's name make verbs of it, `labeled as`, and some misspell."""
        words = [token.strip() for token in tokens if not is_slot(token)]
        coined = (
            self.language.is_coined(*pair) and is_named_by(pair[0], name, self.language)
            for pair in pairwise(words)
        )
        return any(coined) or any(map(self.language.is_misspelled, words))

    def _agrees(self, tokens: Tokens, passage: Passage) -> bool:
        """A predicate that was cut from a conjunction may not have recorded its subject's number."""
        if len(tokens) < 2 or not is_slot(tokens[0]) or passage.referents[node_of(tokens[0])].is_list:
            return True
        return self.language.number(tokens[1].strip(), "") in (
            "",
            passage.referents[node_of(tokens[0])].number,
        )

    def _equates(self, tokens: Tokens) -> bool:
        """`A is B` holds of some values only: a person is Danish, but is not Denmark."""
        words = {token.strip() for token in tokens if not is_slot(token)} - {
            ",",
            *self.language.relatives.values(),
        }
        return bool(words) and words <= self.language.auxiliaries - self.language.have

    def _with_pronouns(self, tokens: Tokens, passage: Passage, named: list[int]) -> Tokens:
        """A phrase that names its first node again needs a pronoun for it. Any other repeat spoils it."""
        made: list[str] = []
        genitive = self.language.genitive
        for token, before, after in zip(tokens, ("", *tokens), (*tokens[1:], ""), strict=False):
            node = node_of(token)
            if node in named:
                pronoun = passage.referents[node].pronoun if node == named[0] else ""
                opens = before.strip() == self.language.conjunction or before.strip() in self.language.animacy
                if not (
                    pronoun and (after == genitive or (opens and pronoun != self.language.plural_pronoun))
                ):
                    return ()
                made.append(f" {self.language.possessives[pronoun] if after == genitive else pronoun}")
            elif token != genitive or not made or made[-1] == before:
                made.append(token)
                if node != NOBODY:
                    named.append(node)
        return tuple(made)

    def _list(self, option: Option, passage: Passage, members: tuple[int, ...]) -> Option | None:
        """`is led by A` can take a list, where `has a leader called A` cannot."""
        values = [passage.triples[place][2] for place in members]
        words = [token.strip() for token in option.tokens if not is_slot(token)]
        is_predicate = _is_predicate(option, passage.triples[members[0]][0])
        if not (is_predicate and option.end == values[-1]) or not self.language.determiners.isdisjoint(words):
            return None
        return replace(
            option, tokens=(*option.tokens[:-1], *self.plain.listed(values)), order=members, end=NOBODY
        )

    def _relative(self, option: Option, passage: Passage) -> Option | None:
        """A predicate as a relative clause, where it is known which pronoun that takes."""
        if option.site != CLAUSE or option.anchor == NOBODY:
            return None
        pronoun = self.language.relatives.get(passage.referents[option.anchor].animacy)
        tokens = (self.plain.style.punctuation(","), f" {pronoun}", *option.tokens[1:])
        return replace(option, site=TAIL, tokens=tokens, share=option.share + DERIVED) if pronoun else None


def _following(tokens: Tokens, word: str) -> str:
    return next((after for token, after in pairwise(tokens) if token == word), ".")


def _is_predicate(option: Option, subject: int) -> bool:
    return option.site == CLAUSE and option.anchor == subject


def _needs_no_name(option: Option, node: int) -> bool:
    """Whether a pronoun can stand wherever the option has this node."""
    return option.site != TAIL and node not in map(node_of, option.tokens[1:])
