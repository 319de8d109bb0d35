"""The options for saying the parts of a passage: learned phrases, and lists and relative clauses of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import log

from dnlg.data_to_text.tokens import Tokens, is_slot
from dnlg.data_to_text.triples.bank import Bank
from dnlg.data_to_text.triples.graph import Triple, is_connected, pattern_of, typed
from dnlg.data_to_text.triples.passage import Option, Passage
from dnlg.data_to_text.triples.phrases import CLAUSE, FIGURE, NOBODY, TAIL, is_bare, node_of, renumbered
from dnlg.data_to_text.triples.plain import Plain
from dnlg.data_to_text.triples.terms import PERCENT
from dnlg.languages import Grammar
from dnlg.languages.grammar import DATE, NAME, NUMBER, PHRASE, QUANTITY, TRUTH, YEAR

DERIVED = -0.5  # the log share of a relative clause that the corpus showed only as a predicate
EQUATING = 0.4  # the share that a bare `A is B` needs

# Forms whose wording can serve for one another, where a property was never seen with the right one.
_NEAR_FORMS = {YEAR: DATE, DATE: YEAR, PHRASE: NAME}


@dataclass(frozen=True)
class Options:
    bank: Bank
    plain: Plain
    grammar: Grammar

    def of(self, passage: Passage) -> list[Option]:
        found = list(self._for_several(passage))
        lists: dict[tuple[int, str], list[int]] = defaultdict(list)
        for place, (subject, name, value) in enumerate(passage.triples):
            learned = self._for_one(passage, place)
            if passage.referents[value].is_list:
                learned = [made for one in learned if (made := self._list(one, passage, (place,)))]
            found += [*learned, *self.plain.options(passage, (place,), learned)]
            if passage.referents[value].form != TRUTH:
                lists[subject, name].append(place)
        for members in (tuple(places) for places in lists.values() if len(places) > 1):
            listed = [
                made
                for one in self._for_one(passage, members[-1])
                if (made := self._list(one, passage, members))
            ]
            found += [*listed, *self.plain.options(passage, members, listed)]
        return found + [tail for option in found if (tail := self._relative(option, passage))]

    def _for_several(self, passage: Passage) -> Iterator[Option]:
        triples = typed(passage.triples, [referent.form for referent in passage.referents])
        for size in range(2, len(triples) + 1):
            for places in combinations(range(len(triples)), size):
                part = [triples[place] for place in places]
                names = tuple(sorted(name for _, name, _ in part))
                if names not in self.bank.combinations or not is_connected(part):
                    continue
                if not any(passage.referents[value].is_list for _, _, value in part):
                    yield from self._learned(passage, places, part)

    def _for_one(self, passage: Passage, place: int) -> list[Option]:
        triple = passage.triples[place]
        value = triple[2]
        form = passage.referents[value].form
        found = list(self._learned(passage, (place,), typed([triple], {value: form})))
        if not found and form == QUANTITY:
            return list(self._with_own_unit(passage, place))
        if found or form not in _NEAR_FORMS:
            return found
        near = self._learned(passage, (place,), typed([triple], {value: _NEAR_FORMS[form]}))
        return [
            replace(o, tokens=self._timed(o.tokens, value, form))
            for o in near
            if not any(map(is_bare, o.tokens))
        ]

    def _with_own_unit(self, passage: Passage, place: int) -> Iterator[Option]:
        """`lasts A minutes` gives up its unit to a value that has one. `A metres per second` cannot."""
        value = passage.triples[place][2]
        referents = list(passage.referents)
        referents[value] = replace(referents[value], form=NUMBER, is_figure=True)
        for option in self._for_one(replace(passage, referents=tuple(referents)), place):
            at = [node_of(token) for token in option.tokens].index(value) + 1
            after = [token.strip() for token in option.tokens[at:]]
            if len(after) == 1 and (after[0] == PERCENT or self.grammar.is_measure(after[0])):
                yield replace(option, tokens=option.tokens[:at])

    def _timed(self, tokens: Tokens, node: int, form: str) -> Tokens:
        return tuple(
            f" {self.grammar.before_time(token.strip(), form)}"
            if node_of(after) == node and token[0] == " "
            else token
            for token, after in zip(tokens, (*tokens[1:], "."), strict=True)
        )

    def _learned(self, passage: Passage, places: Sequence[int], part: list[Triple]) -> Iterator[Option]:
        pattern, nodes = pattern_of(tuple(part))
        for found in self.bank.weighed(pattern, tuple(passage.referents[node] for node in nodes)):
            if found.share < EQUATING and self._equates(found.phrase.tokens):
                continue
            site = found.phrase.site
            anchor = nodes[found.phrase.anchor] if found.phrase.anchor != NOBODY else NOBODY
            named = [anchor] if site == TAIL else []
            tokens = renumbered(found.phrase.tokens, nodes)
            for role, need in found.phrase.needs:
                if need == FIGURE and passage.referents[nodes[role]].value == "1":
                    tokens = self._after_one(tokens, nodes[role])
            if tokens := self._with_pronouns(tokens, passage, named):
                first = {node_of(token): at for at, token in reversed(list(enumerate(tokens)))}
                order = sorted(places, key=lambda p: max(first.get(n, 0) for n in passage.triples[p][::2]))
                end, share = node_of(tokens[-1]), log(found.share)
                yield Option(
                    site,
                    tokens,
                    anchor,
                    tuple(order),
                    end,
                    share,
                    found.agreement,
                    weight=found.weight,
                    fragment=found.phrase.fragment,
                )

    def _equates(self, tokens: Tokens) -> bool:
        """`A is B` holds of some values only: a person is Danish, but is not Denmark."""
        words = {token.strip() for token in tokens if not is_slot(token)} - {
            ",",
            *self.grammar.relatives.values(),
        }
        return bool(words) and words <= self.grammar.auxiliaries - self.grammar.have

    def _after_one(self, tokens: Tokens, node: int) -> Tokens:
        """`has 1 floor`, from `has A floors`."""
        at = [node_of(token) for token in tokens].index(node) + 1
        words = self.grammar.after_one([token.strip() for token in tokens[at:]])
        return (*tokens[:at], *(t.replace(t.strip(), w) for t, w in zip(tokens[at:], words, strict=True)))

    def _with_pronouns(self, tokens: Tokens, passage: Passage, named: list[int]) -> Tokens:
        """A phrase that names its first node again needs a pronoun for it. Any other repeat spoils it."""
        made: list[str] = []
        genitive = self.grammar.genitive
        for token, before, after in zip(tokens, ("", *tokens), (*tokens[1:], ""), strict=False):
            node = node_of(token)
            if node in named:
                pronoun = passage.referents[node].pronoun if node == named[0] else ""
                if not (pronoun and (after == genitive or before.strip() == self.grammar.conjunction)):
                    return ()
                made.append(f" {self.grammar.possessives[pronoun] if after == genitive else pronoun}")
            elif token != genitive or not made or made[-1] == before:
                made.append(token)
                named += [node] * (node != NOBODY)
        return tuple(made)

    def _list(self, option: Option, passage: Passage, members: tuple[int, ...]) -> Option | None:
        """`is led by A` can take a list, where `has a leader called A` cannot."""
        values = [passage.triples[place][2] for place in members]
        words = [token.strip() for token in option.tokens if not is_slot(token)]
        is_predicate = option.site == CLAUSE and option.anchor == passage.triples[members[0]][0]
        if not (is_predicate and option.end == values[-1]) or any(map(self.grammar.is_determiner, words)):
            return None
        return replace(
            option, tokens=(*option.tokens[:-1], *self.plain.listed(values)), order=members, end=NOBODY
        )

    def _relative(self, option: Option, passage: Passage) -> Option | None:
        """A predicate as a relative clause, where it is known which pronoun that takes."""
        if option.site != CLAUSE or option.anchor == NOBODY:
            return None
        pronoun = self.grammar.relatives.get(passage.referents[option.anchor].animacy)
        tokens = (self.plain.style.punctuation(","), f" {pronoun}", *option.tokens[1:])
        return replace(option, site=TAIL, tokens=tokens, share=option.share + DERIVED) if pronoun else None
