"""Options that say several of a row's facts in one phrase, where grammar alone shows that they fit."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from dnlg.data_to_text.grammar.roles import CLAUSE, NOBODY, SEQUEL, node_of, node_slot
from dnlg.data_to_text.search.planner.passage import Option, Passage
from dnlg.data_to_text.search.planner.plain import Plain
from dnlg.data_to_text.tokens import Tokens, is_slot
from dnlg.languages import Language
from dnlg.languages.relations import NAME, QUALIFIED_ROLE

BONUS = 3.0  # to the log share, for each fact that is taken in


def aggregated(options: Sequence[Option], passage: Passage, plain: Plain) -> Iterator[Option]:
    if passage.referents[0].label.entity:
        return
    language = plain.language
    own = [option for option in options if option.site == CLAUSE and node_of(option.tokens[0]) == passage.hub]
    classing = [option for option in own if _classes(option.tokens, language)]
    for option in classing:
        yield from _with_adjective(option, passage, plain.lexicon.attributive)
    by_order = {
        o.order: o for o in sorted(own, key=lambda option: option.share) if o.plain and o.anchor != NOBODY
    }
    best = list(by_order.values())
    for option in (option for option in classing if option.plain):
        for other in (other for other in best if _places(other.tokens, language)):
            yield _merged([option, other], (*option.tokens, *other.tokens[2:]))
    # `has the code B` is only a last resort, and several such make no list.
    best = [option for option in best if option.tokens[2:3] != (f" {language.article}",)]
    had = sorted(
        (o for o in best if is_possession(o.tokens[1:], language)), key=lambda o: (-len(o.named), o.order)
    )
    yield from _listed(had, plain)
    lacked = (
        o for o in best if o.tokens[1].strip() in language.have and o.tokens[2:3] == (f" {language.none}",)
    )
    yield from _listed(sorted(lacked, key=lambda option: option.order), plain)
    counts = [
        o for o in options if o.site == SEQUEL and o.plain and len(o.tokens) > 3 and is_slot(o.tokens[2])
    ]
    yield from _listed([option for option in counts if option.tokens[:2] == counts[0].tokens[:2]], plain)


def _listed(options: Sequence[Option], plain: Plain) -> Iterator[Option]:
    """They open with the same two words, as in `A has` or `there are`."""
    if len(options) > 1 and len({place for option in options for place in option.order}) == len(options):
        items = plain.conjoined([option.tokens[2:] for option in options])
        yield _merged(options, (*options[0].tokens[:2], *items))


def is_possession(words: Tokens, language: Language) -> bool:
    """`has a ...` or `has 12 ...`, with no other predicate after it."""
    if len(words) < 2 or words[0].strip() not in language.have or sum(map(is_slot, words)) > 1:
        return False
    first = words[1].strip()
    return first not in language.auxiliaries | language.negators and not language.is_inflected(first)


def _classes(tokens: Tokens, language: Language) -> bool:
    """`A is a B`, perhaps with more before the verb."""
    verb, article = (token.strip() for token in ("", "", *tokens)[-3:-1])
    return language.is_copula(verb) and language.adapts(article) and is_slot(tokens[-1])


def _places(tokens: Tokens, language: Language) -> bool:
    """`A is in B`."""
    words = [token.strip() for token in tokens]
    return len(words) == 4 and language.is_copula(words[1]) and words[2] in language.prepositions


def _with_adjective(option: Option, passage: Passage, attributive: Collection[str]) -> Iterator[Option]:
    """`is a Danish painter`, from `is a painter`."""
    if any(passage.triples[place][1] in attributive for place in option.order):
        return
    if passage.referents[node_of(option.tokens[-1])].form == QUALIFIED_ROLE:
        return
    for place, (_, name, node) in enumerate(passage.triples):
        value = passage.referents[node]
        if name in attributive and value.form == NAME and not (value.is_list or value.label.worded):
            tokens = (
                *option.tokens[:-1],
                node_slot(node, bare=True),
                node_slot(node_of(option.tokens[-1]), bare=True),
            )
            yield option.reworded(tokens, (*option.order[:-1], place, option.order[-1]))


def _merged(options: Sequence[Option], tokens: Tokens) -> Option:
    order = tuple(place for option in options for place in option.order)
    share = sum(option.share for option in options) + BONUS * (len(options) - 1)
    sources = tuple(source for option in options for source in option.sources)
    return replace(options[0], tokens=tokens, order=order, end=NOBODY, share=share, sources=sources)
