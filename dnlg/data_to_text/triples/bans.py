"""Keeps banned wording out of the search, so that other wording, or plain wording, takes its place."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.sources import is_fragment_id
from dnlg.data_to_text.tokens import Tokens, is_slot, label_of, tokenise, word_of, words_of
from dnlg.data_to_text.triples.bank import Bank
from dnlg.data_to_text.triples.graph import Triple
from dnlg.data_to_text.triples.passage import Option, Passage
from dnlg.data_to_text.triples.phrases import ANY_NODE, CLAUSE, node_of, wording_of
from dnlg.languages import Grammar, Language


@dataclass(frozen=True)
class Bans:
    grammar: Grammar
    fragments: frozenset[str] = frozenset()
    wordings: frozenset[Tokens] = frozenset()  # of those fragments, and of banned phrases

    def options(self, options: list[Option], passage: Passage) -> list[Option]:
        if not self.wordings:
            return options
        triples = passage.triples
        kept = [
            option
            for option in options
            if option.fragment not in self.fragments
            and not any(_holds(option.tokens, wording, triples) for wording in self.wordings)
        ]
        # `A is B` is a part of `the owner of A is B`, which must remain if nothing else does.
        said = {option.order for option in kept if option.site == CLAUSE}
        return kept + [
            option
            for option in options
            if option.plain
            and option.site == CLAUSE
            and option.order not in said
            and _core(wording_of(option.tokens, [triples[at] for at in option.order]), self.grammar)
            not in self.wordings
        ]

    def allows(self, tokens: Tokens, passage: Passage) -> bool:
        """Whether a draft has not rebuilt a banned phrase for several triples out of shorter ones."""
        several = (w for w in self.wordings if sum(is_slot(word) and word != ANY_NODE for word in w) > 1)
        return not any(_holds(tokens, wording, passage.triples) for wording in several)


def bans_of(ban: Collection[str], bank: Bank, grammar: Grammar, language: Language) -> Bans:
    """`ban` holds phrases and fragments' ids."""
    fragments = frozenset(filter(is_fragment_id, map(str.strip, ban)))
    wordings = {_core(bank.wordings[name], grammar) for name in fragments if name in bank.wordings}
    wordings |= {words_of(tokenise(" ".join(each.split()), language)) for each in ban}
    return Bans(grammar, fragments, frozenset(wordings - {()}))


def _core(wording: Tokens, grammar: Grammar) -> Tokens:
    """Without its subject or relative pronoun, since the same words can follow either."""
    is_relative = wording[0] == "," and wording[1] in grammar.relatives.values()
    rest = wording[2:] if is_relative else wording[wording[0] == ANY_NODE :]
    return wording if all(map(is_slot, rest)) else rest


def _holds(tokens: Tokens, wording: Tokens, triples: Sequence[Triple]) -> bool:
    def matches(token: str, word: str) -> bool:
        if not (is_slot(token) and is_slot(word)):
            return word_of(token) == word
        return word == ANY_NODE or any(t[1:] == (label_of(word), node_of(token)) for t in triples)

    starts = range(len(tokens) - len(wording) + 1)
    return any(all(map(matches, tokens[start:], wording)) for start in starts)
