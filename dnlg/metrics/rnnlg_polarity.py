"""Whether a text says yes where its act says no, or the reverse. The toolkit's ERR only counts keywords."""

import re
from collections.abc import Mapping, Sequence

from dnlg.metrics.rnnlg_acts import Act, delexicalise

_NEGATORS = re.compile(
    r"no|not|non|never|none|neither|nor|nothing|without|cannot|unable|\w+n't|(?:do|does|is|are|ca|wo)nt"
    r"|lack(?:s|ing)?|(?:disallow|prohibit|forbid|ban|exclude)s?|excluding|unsuitable"
)
# Keywords that name the opposite of their slot: a laptop for home use is not for business.
_OPPOSITES = frozenset({"nonbusiness", "home", "personal", "general"})
# A negation reaches no further than these. "or" is absent: "does not allow dogs or take cards" denies both.
_BOUNDS = frozenset(
    {",", ".", ";", "?", "!", "and", "but", "that", "which", "where", "while", "whereas", "although"}
    | {"though", "however", "yet", "so", "if", "it", "they", "SLOT_NAME"}
)
_DENIED_AFTER = re.compile(
    r"(?:(?:-s|s|ports?|access|connection|computing|use) )*"
    r"(?:(?:(?:is|are) (?:not|never)|isn't|aren't|not) (?:allowed|accepted|available|permitted|welcome|included)"
    r"|(?:is|are) (?:prohibited|banned|forbidden|unavailable)|unfriendly)\b"
)
# The "no" of "there is no other hotel that ..." denies other matches, not the slots.
_NO_OTHERS = re.compile(
    r"\b(?:other|others|else|except|besides|apart|aside|but SLOT_NAME|but the SLOT_NAME)\b"
)
_IDIOMS = re.compile(r"\b(?:not only|no matter|or not|if not|(?:not|don't) (?:care|mind|matter))\b")


def flipped_slots(act: Act, text: str, keywords: Mapping[str, Sequence[str]]) -> list[str]:
    """The yes/no slots that `text` states with the wrong polarity. A slot left unsaid is not flipped."""
    stated = [(slot, value) for slot, value in act.special if slot in keywords]
    if not any(value in ("yes", "no") for _, value in stated):
        return []
    tokens = _tokens(act, text)
    flipped = []
    for slot in dict(stated):
        values = [value for other, value in stated if other == slot]
        if not set(values) <= {"yes", "no"}:
            continue  # "with or without" is neither
        said = [_polarity(tokens, at) for at, token in enumerate(tokens) if token in keywords[slot]]
        flipped += [slot] * _count_flips(act, text, values, said)
    return flipped


def _count_flips(act: Act, text: str, values: list[str], said: list[str]) -> int:
    names = [value for slot, value in act.ordinary if slot == "name"]
    if len(values) == len(said) == len(names) > 1 and all(name in text for name in names):
        # Compared items: each value belongs to a name, in whichever order the text takes them.
        ordered = sorted(zip(names, values, strict=True), key=lambda pair: text.index(pair[0]))
        return sum(value != found for (_, value), found in zip(ordered, said, strict=True))
    return int(not set(said) <= set(values))


def _tokens(act: Act, text: str) -> list[str]:
    """The text's tokens, without the negators that say nothing about a slot."""
    # Values go first, since one may hold a negator or a keyword.
    tokens = re.findall(r"SLOT_\w+|-s\b|[\w']+|[,.;?!]", _IDIOMS.sub("", delexicalise(text.lower(), act)))
    no_others = act.type == "inform_only_match" and _NO_OTHERS.search(" ".join(tokens))
    if act.type == "inform_no_match" or no_others:
        negators = [at for at, token in enumerate(tokens) if _NEGATORS.fullmatch(token)]
        # "non" and "without" describe what was sought, wherever they stand.
        denial = next((at for at in negators if tokens[at] not in ("non", "without")), None)
        if denial is not None:
            del tokens[denial]
    return tokens


def _polarity(tokens: Sequence[str], at: int) -> str:
    denied = _denied_before(tokens[:at]) or bool(_DENIED_AFTER.match(" ".join(tokens[at + 1 :])))
    return "no" if denied != (tokens[at] in _OPPOSITES) else "yes"


def _denied_before(tokens: Sequence[str]) -> bool:
    for distance, token in enumerate(reversed(tokens)):
        if token in _BOUNDS:
            return False
        if _NEGATORS.fullmatch(token):
            return token != "non" or distance == 0
    return False
