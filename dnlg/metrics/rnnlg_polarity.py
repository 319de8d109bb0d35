"""Whether a text says yes where its act says no, or the reverse. The toolkit's ERR only counts keywords."""

import re
from collections.abc import Mapping, Sequence

from dnlg.metrics.rnnlg_acts import Act, delexicalise

_NEGATORS = re.compile(
    r"no|not|non|never|none|neither|nor|nothing|without|cannot|unable|\w+n't|(?:do|does|is|are|ca|wo)nt"
    r"|lack(?:s|ing)?|(?:disallow|prohibit|forbid|ban|exclude)s?|excluding|unsuitable|zero|0|outside"
)
# Keywords that name the opposite of their slot: a laptop for home use is not for business.
_OPPOSITES = frozenset({"nonbusiness", "home", "personal", "general"})
# A negation reaches no further than these. "or" is absent: "does not allow dogs or take cards" denies both.
_BOUNDS = frozenset(
    {",", ".", ";", "?", "!", "and", "but", "that", "which", "where", "while", "whereas", "although"}
    | {"though", "however", "yet", "so", "if", "it", "they", "SLOT_NAME", "because", "since"}
)
_DENIED_AFTER = re.compile(
    r"(?:(?:-s|s|ports?|access|connection|computing|use) )*"
    r"(?:(?:is|are) (?:not|never)|isn't|aren't|not (?:allowed|accepted|available|permitted|included)"
    r"|(?:is |are )?(?:prohibited|banned|forbidden|unavailable|unnecessary|excluded)|unfriendly|free$)\b"
)
# What follows the "no" of "there is no other hotel that ...", which denies other matches and not a slot.
_OTHER_MATCHES = re.compile(
    r"(?:(?:find|have|see|any|an?|more|SLOT_\w+) )*"
    r"(?:others?|else|SLOT_TYPE|restaurant|hotel|place|venue|laptop|television|tv|match|matches)\b"
)
_INDIFFERENT = "whether"
# Phrases reduced to the one word that matters here, in order.
_REWRITES = (
    (r"\b(?:not only|or not|if not)\b", ""),
    (
        r"\b(?:(?:not|don'?t) (?:care|mind)(?: if it)?|no (?:matter|preference)|with or without)\b",
        _INDIFFERENT,
    ),
    (r"\b(?:do(?:es)? not|doesn'?t|not) matter\b", ","),
    (r"\bnot recommend(?:ed| it)? if\b", "not"),
    (r"\b(?:rather than|instead of|as opposed to|(?:except|other than)(?= (?:for )?business))\b", "not"),
    (r"\b(use|using|need|want|recommend) it\b", r"\1"),  # this "it" opens no clause
    (r"\bnor (?:the )?SLOT_NAME\b", "nor"),
)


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
        others = {word for other, words in keywords.items() if other != slot for word in words}
        mentions = [at for at, token in enumerate(tokens) if token in keywords[slot]]
        said = [polarity for at in mentions if (polarity := _polarity(tokens, at, others))]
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
    text = delexicalise(text.lower(), act)
    for pattern, word in _REWRITES:
        text = re.sub(pattern, word, text)
    tokens = re.findall(r"-s\b|[\w']+|[,.;?!]", text)
    negators = [at for at, token in enumerate(tokens) if _NEGATORS.fullmatch(token)]
    denials = []
    if act.type == "inform_no_match":
        # "non" and "without" describe what was sought, wherever they stand.
        denials = [at for at in negators if tokens[at] not in ("non", "without")][:1]
    elif act.type == "inform_only_match":
        denials = [at for at in negators if _OTHER_MATCHES.match(" ".join(tokens[at + 1 :]))]
    return [token for at, token in enumerate(tokens) if at not in denials]


def _polarity(tokens: Sequence[str], at: int, others: set[str]) -> str | None:
    """Yes or no for the keyword at `at`, or None where the text takes no side."""
    governor = _governor(tokens[:at], others)
    if governor == _INDIFFERENT:
        return None
    denied = bool(governor or _DENIED_AFTER.match(" ".join(tokens[at + 1 :])))
    return "no" if denied != (tokens[at] in _OPPOSITES) else "yes"


def _governor(before: Sequence[str], others: set[str]) -> str | None:
    """The negator or word of indifference whose scope reaches the end of `before`."""
    listed = False
    for distance, token in enumerate(reversed(before)):
        listed = listed or token == "or"
        # A negation is spent on the first slot that it meets, unless "or" carries it on.
        if token in _BOUNDS or (token in others and not listed) or (token == "non" and distance):
            return None
        if token == _INDIFFERENT or _NEGATORS.fullmatch(token):
            return token
    return None
