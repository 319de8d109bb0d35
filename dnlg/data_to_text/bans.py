"""What `ban` and a wording file rule out. An id stands for its wording, however that is assembled."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby, islice, product

from dnlg.data_to_text.grammar.roles import ANY_NODE
from dnlg.data_to_text.phrases import Phrase
from dnlg.data_to_text.review.verdicts import Verdicts
from dnlg.data_to_text.sources import is_fragment_id
from dnlg.data_to_text.tokens import (
    STOPS,
    Tokens,
    field_of,
    is_mark,
    is_slot,
    label_of,
    slot,
    tokenise,
    tokens_of,
    untagged,
    word_of,
)
from dnlg.languages import Language
from dnlg.wording.entries import APPROVED

Runs = tuple[Tokens, ...]  # other words of a sentence may stand between two runs, but not inside one

ANY_SLOT = "⟦⟧"


@dataclass(frozen=True)
class Bans:
    ids: frozenset[str] = frozenset()
    wordings: frozenset[Runs] = frozenset()  # of those ids
    phrases: frozenset[Runs] = frozenset()
    verdicts: Verdicts | None = None  # of a wording file
    id_words: frozenset[str] = frozenset()  # in their `general` form, one from each wording of the ids

    def __bool__(self) -> bool:
        return bool(self.ids or self.phrases or (self.verdicts and self.verdicts.restricts))

    def refuses(self, id: str) -> bool:
        return id in self.ids or bool(self.verdicts and self.verdicts.refuses(id))

    def admits(self, phrase: Phrase) -> bool:
        return phrase.id not in self.ids and (not self.verdicts or self.verdicts.admits(phrase))

    def places(self, tokens: Tokens) -> frozenset[int]:
        """Where learned tokens hold something banned."""
        return _places(tokens, self.wordings | self.phrases) if self else frozenset()

    def allows(self, tokens: Tokens, plain: Collection[int] = ()) -> bool:
        if not self:
            return True
        learned = (
            tuple("." if place in plain else token for place, token in enumerate(tokens)) if plain else tokens
        )
        return not any(
            own and _places(words, own) for words, own in ((learned, self.wordings), (tokens, self.phrases))
        )

    @property
    def words(self) -> set[str]:
        """In their `general` form. Tokens that have none of these are allowed."""
        return {_rarest(chain(*runs)) for runs in self.wordings | self.phrases}

    def allows_plain(self, tokens: Tokens) -> bool:
        """`A is B` is a part of `the owner of A is B`, which must remain if nothing else does."""
        if not self:
            return True
        start = next((at for at, token in enumerate(tokens[:2], 1) if is_slot(token)), 0)  # after `the A`
        rest = tuple(filter(None, map(general, tokens[start:])))
        return (rest,) not in self.wordings and not _places(tokens, self.phrases)


NO_BANS = Bans()


def bans_of(
    ban: Collection[str],
    wording_of: Callable[[str], Iterable[Runs]],
    language: Language,
    verdicts: Verdicts | None = None,
) -> Bans:
    """`ban` holds phrases and fragments' ids."""
    ids = frozenset(filter(is_fragment_id, ban))
    runs_of = {id: list(wording_of(id)) for id in ids.union(verdicts.wording.banned if verdicts else ())}
    phrases = (tuple(filter(None, map(general, tokenise(each, language)))) for each in ban if each not in ids)
    wordings = {core for id in ids for runs in runs_of[id] if (core := _core(runs, language))}
    if verdicts:  # words that the user has approved inside a longer phrase are banned only under their own id
        listed = verdicts.wording.listed.values()
        approved = [tokens_of(entry.say, language) for entry in listed if entry.use == APPROVED]
        for runs in (runs for id in verdicts.wording.banned for runs in runs_of[id]):
            found = (core for is_whole in (False, True) if (core := _core(runs, language, is_whole)))
            free = (core for core in found if not any(_places(t, frozenset([core])) for t in approved))
            wordings.update(islice(free, 1))
        ids |= verdicts.wording.banned
    whole = (tuple(map(general, chain(*runs))) for id in ids for runs in runs_of[id])
    worded = frozenset((words,) for words in phrases if words)
    return Bans(ids, frozenset(wordings), worded, verdicts, frozenset(map(_rarest, whole)))


def _rarest(words: Iterable[str]) -> str:
    return max(words, key=lambda word: (bool(word), not word.endswith("⟧"), len(word)), default="")


@lru_cache(maxsize=1 << 16)
def general(token: str) -> str:
    """A word in lower case, or a slot under its field; nothing for punctuation."""
    if token in (ANY_SLOT, ANY_NODE):
        return ANY_SLOT
    if is_slot(token):
        return slot(field_of(label_of(token)), "")
    word = untagged(token)
    return word_of(word) if any(map(str.isalnum, word)) and not is_mark(word) else ""


def _core(runs: Runs, language: Language, is_whole: bool = False) -> Runs:
    """Without a subject or a joining word, since the words can follow any. A bare value has no wording."""
    first, *rest = [words for run in runs if (words := tuple(filter(None, map(general, run))))] or [()]
    leads = first[:1] in [(word,) for word in (ANY_SLOT, language.conjunction, *language.relatives.values())]
    core = tuple(filter(None, (first[leads and not is_whole :], *rest)))
    return core if any(word[-1] != "⟧" for run in core for word in run) else ()


@lru_cache(maxsize=1 << 16)
def _places(tokens: Tokens, wordings: frozenset[Runs]) -> frozenset[int]:
    found, present = set[int](), {ANY_SLOT, *map(general, tokens)}
    if not (possible := [runs for runs in wordings if all(map(present.issuperset, runs))]):
        return frozenset()
    sentences = [list(run) for _, run in groupby(range(len(tokens)), lambda at: tokens[at].strip() in STOPS)]
    # A wording of one run may be a whole text, of several sentences.
    for sentence in [*sentences, range(len(tokens))] if len(sentences) > 2 else sentences:
        places = [at for at in sentence if general(tokens[at])]
        words = [general(tokens[at]) for at in places]
        for runs, start in product(possible, range(len(words))):
            if runs[0][0] in (words[start], ANY_SLOT) and (len(runs) == 1 or isinstance(sentence, list)):
                found.update(places[at] for at in _match(words, runs, start))
    return frozenset(found)


def _match(words: Sequence[str], runs: Runs, start: int) -> list[int]:
    """The places of the runs, if the first is at `start` and the others follow in order."""

    def fits(run: Tokens, at: int) -> bool:
        pairs = zip(run, words[at:], strict=False)
        return at + len(run) <= len(words) and all(
            a == b or (a == ANY_SLOT and b[-1] == "⟧") for a, b in pairs
        )

    found: list[int] = []
    for run in runs:
        starts = range(found[-1] + 1, len(words)) if found else (start,)
        if (at := next((at for at in starts if fits(run, at)), None)) is None:
            return []
        found += range(at, at + len(run))
    return found
