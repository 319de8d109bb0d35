"""How people word the E2E corpus's values: patterns over lower-case text in which hyphens are spaces.

Written from the training and development references. A text is searched in the order of `WORDINGS`, and
each match is used up, so that the "high" of "high prices" cannot also be read as a rating.
"""

import re
from dataclasses import dataclass

NAME, NEAR, TYPE, FOOD, AREA = "name", "near", "eatType", "food", "area"
PRICE, RATING, FAMILY = "priceRange", "customer rating", "familyFriendly"
MARKS = {NAME: "¹", NEAR: "²"}  # what stands for the record's own names while a text is searched

# Price and rating each have a scale in words and one in figures, which the references use interchangeably.
SAME_BAND = {
    (PRICE, "less than £20"): "cheap",
    (PRICE, "£20-25"): "moderate",
    (PRICE, "more than £30"): "high",
    (RATING, "1 out of 5"): "low",
    (RATING, "3 out of 5"): "average",
    (RATING, "5 out of 5"): "high",
}
# Words that writers use for either of two bands.
VAGUE = {(PRICE, "affordable"): ("cheap", "moderate")}
# Every venue is a restaurant in the loose sense, so the word contradicts no other type that the text gives.
GENERIC_TYPE = "restaurant"

NEARNESS = (
    r"\b(?:near(?:by)?(?: to| by)?|close (?:to|by)|next (?:door )?to|beside|adjacent to|opposite"
    r"|(?:not far|across) from|neighbou?ring)(?: the)? "
)
NOT_NEARNESS = r"\b(?:in|inside|at|(?<!not )(?<!too )far from|not near|nowhere near|not close to)(?: the)? "


@dataclass(frozen=True)
class Wording:
    field: str
    value: str  # may refer to the pattern's groups, as in `\1 out of 5`
    pattern: re.Pattern[str]
    opposite: str = ""  # the value that the wording states when it is negated


def _wording(field: str, value: str, *patterns: str, opposite: str = "") -> Wording:
    return Wording(field, value, re.compile(rf"(?<![\w£])(?:{'|'.join(patterns)})(?!\w)"), opposite)


_LINK = (
    r"(?: (?:is|are|of|as|at|in|on|it|to|be|the|an?|that|which|being|has|have|been|was|range[sd]?|point|very"
    r"|quite|rather|fairly|pretty|only|just|somewhat|slightly|relatively|considered|about|also|bit|little)){0,5}"
)
_PRICE = r"(?:price[sd]?|pricing|costs?|costing)"
_CUSTOMER = r"(?:customers?(?: s)?|costumers?|consumers?|overall|service|satisfaction|approval|star|user)"
_RATED = r"(?:rat(?:ings?|ed|es?)|review(?:s|ed)?|rank(?:ed|ings?)|scores?|satisfaction|feedback)"
_RATING = rf"(?:{_CUSTOMER} ){{0,3}}{_RATED}"
# "rated by customers as low", "customers rate The Mill as low"
_ASIDE = rf"(?: (?:by|from|among) (?:its |the |our )?customers| (?:the )?{MARKS[NAME]})?"

_PRICE_WORDS = {
    "cheap": r"(?:below|less than|lower than) average|low(?:er|ly|est)?|cheap(?:er|ly|est)?|budget|bargain",
    "high": r"(?:above|more than|higher than|over) average"
    r"|high(?:er|ly|est)?(?: end)?|expensive(?:ly)?|upper|premium",
    "moderate": r"moderate(?:ly)?|average(?:ly)?|medium|mid(?:dle)?(?: range| level)?|intermediate",
}
_RATING_WORDS = {
    "low": r"(?:below|less than|lower than) average|low(?:er|ly|est)?|poor(?:ly)?|bad(?:ly)?|terrible",
    "high": r"above average|high(?:er|ly|est)?"
    r"|excellent|great|good|top|well|best|outstanding|perfect|positive",
    "average": r"average(?:ly)?|moderate(?:ly)?|medium|mid(?:dle)?(?: range| level)?"
    r"|decent(?:ly)?|mediocre|ok(?:ay)?",
}
_FIGURE = r"\d+(?:\.\d+)?"
_UNIT = r"(?: (?:british )?pounds?| ?£| gbp| quid)"
_UNDER = r"(?:(?:less|lower|cheaper) th[ae]n|under|below|no more than|up to)"
_OVER = (
    r"(?:(?:more|higher|greater) th[ae]n|over|above|upwards? of|in excess of|exceed(?:s|ing)?"
    r"|start\w* (?:at|from))"
)
_OUT_OF = r"(?:out ?of|of|on)(?: a possible| a scale of)?"
_AMOUNT = rf"£?(\d\d+(?:\.\d+)?){_UNIT}?"
_CHILDREN = r"(?:kids?|child(?:ren)?s?)"
_KIDS = rf"(?:famil(?:y|ies)(?: (?:with|of|and|or)(?: small| young)? {_CHILDREN})?|{_CHILDREN}|all ages)"
_CENTRE = (
    r"(?:city|town)(?: s)? cent(?:re|er)|(?:cent(?:re|er)|middle|heart) of (?:the )?(?:city|town|cambridge)"
)

# The "average" of "an average rating of 1 out of 5" is the mean, not the middle band.
_MEAN_PRICE = rf"(?:average {_PRICE}{_LINK} (?:between |from )?)?"
_MEAN_RATING = rf"(?:average {_RATING}{_LINK} )?"

_FIGURES = [
    _wording(PRICE, r"£\1-\2", rf"{_MEAN_PRICE}{_AMOUNT} (?:to |and )?{_AMOUNT}(?! out of)"),
    _wording(PRICE, r"less than £\1", rf"{_MEAN_PRICE}{_UNDER} {_AMOUNT}"),
    _wording(PRICE, r"more than £\1", rf"{_MEAN_PRICE}{_OVER} (?:the )?{_AMOUNT}"),
    _wording(PRICE, r"less than £\1", rf"{_AMOUNT} (?:or|and) (?:less|under|below|lower)"),
    _wording(PRICE, r"more than £\1", rf"{_AMOUNT} (?:(?:or|and) (?:more|over|above|up|higher)|plus)"),
    _wording(PRICE, r"£\1", rf"£({_FIGURE})"),
    _wording(RATING, r"\1 out of \2", rf"{_MEAN_RATING}({_FIGURE})(?: stars?)? {_OUT_OF} (\d+)(?: stars?)?"),
    _wording(RATING, r"\1 out of 5", rf"{_MEAN_RATING}({_FIGURE}) ?stars?"),
    _wording(RATING, r"\1 out of 5", rf"(?:average )?{_RATING}{_LINK} (\d)"),
    _wording(RATING, r"\1 out of 5", rf"(\d) {_RATING}"),
]

# "average" must not be taken out of "below average", so that band comes last.
_GRADES = [
    *(_wording(PRICE, band, rf"(?:{words}) {_PRICE}(?: range)?") for band, words in _PRICE_WORDS.items()),
    *(_wording(RATING, band, rf"(?:{words}) {_RATING}") for band, words in _RATING_WORDS.items()),
    *(_wording(PRICE, band, rf"{_PRICE}{_LINK} (?:{words})") for band, words in _PRICE_WORDS.items()),
    *(
        _wording(RATING, band, rf"{_RATING}{_ASIDE}{_LINK} (?:{words})")
        for band, words in _RATING_WORDS.items()
    ),
    _wording(PRICE, "cheap", r"cheap(?:er|ly|est)?|inexpensive(?:ly)?|budget|low end", opposite="not cheap"),
    _wording(
        PRICE, "high", r"expensive|price?y|overpriced|costly|high (?:end|range)|upscale", opposite="cheap"
    ),
    _wording(PRICE, "moderate", r"(?:mid|moderate|medium) ?range"),
    _wording(PRICE, "affordable", rf"affordabl[ey]|(?:reasonabl[ey]|fair(?:ly)?|modest(?:ly)?) {_PRICE}"),
    _wording(PRICE, "affordable", rf"{_PRICE}{_LINK} reasonable"),
    _wording(RATING, "high", r"highly (?:recommended|regarded)", opposite="low"),
]

WORDINGS = (
    *_FIGURES,
    *_GRADES,
    _wording(FAMILY, "no", r"adults? (?:only|oriented)|(?:for|to) adults|adult", opposite="yes"),
    _wording(FAMILY, "no", rf"{_KIDS} (?:free|unfriendly)|(?:unfriendly|unsuitable) (?:to|for) {_KIDS}"),
    _wording(
        FAMILY,
        "no",
        rf"{_KIDS} (?:(?:are|is) )?not (?:allowed|welcomed?|permitted|friendly)|{_KIDS} friendly no",
        rf"{_KIDS} (?:at home|should not)",
    ),
    _wording(FAMILY, "yes", rf"{_KIDS}(?: ?friendly)?(?! (?:owned|run))", opposite="no"),
    _wording(TYPE, "coffee shop", r"coffee ?(?:shop|house)s?|cafes?"),
    _wording(TYPE, "pub", r"pubs?|public house"),
    _wording(TYPE, "restaurant", r"restaurants?"),
    _wording(FOOD, "fast food", r"fast ?foods?"),
    _wording(FOOD, "english", r"english|british"),
    _wording(FOOD, "japanese", r"sushi"),
    _wording(FOOD, r"\1", r"(chinese|french|indian|italian|japanese|thai|mexican|spanish|greek|american)"),
    _wording(AREA, "riverside", r"river ?(?:side|front|bank)?|waterfront|waterside"),
    _wording(
        AREA,
        "outside the city centre",
        rf"(?:outside(?: of)?|(?:north|south|east|west) of) (?:the )?(?:{_CENTRE})",
    ),
    _wording(AREA, "city centre", _CENTRE, r"cent(?:re|er)|downtown|central(?:ly)?"),
)

# What stands before a negated wording. Only small words may intervene, so "not cheap but family friendly"
# and "not far from the river" negate nothing further on.
NEGATION = re.compile(
    r"\b(?:not|no|non|none|never|nor|neither|cannot|without|isnt|un)"
    r"(?: (?:an?|the|any|your|very|so|too|that|quite|most|(?!only)\w+ly|be|is|it|as|being"
    r"|considered|classified|conducive|known|to|for|towards?|with|at|in|on|by|have|has|offer|provide|serves?|located|situated"
    r"|allow(?:s|ed)?|welcom\w+|permit|accept|cater|accommodat\w+|bring|take|suit\w*|recommended|intended"
    r"|good|great|ideal|appropriate|friendly|open|geared|place|small|young|whole|facilities))* $"
)
# In "not cheap or family friendly" the negation carries over.
CARRIED_NEGATION = re.compile(r"\b(?:not|neither)(?: \S+){1,3} or $")

# Words that writers capitalise without naming another venue.
COMMON_WORDS = re.compile(
    r"i|a|an|the|it|its|is|in|and|of|near|located|this|they|there|yes|no|not|non|cambridge|city|area|food"
    rf"|cuisine|coffee|shop|friendly|range|pounds?|euros?|stars?|out|we|{_PRICE}|{_CUSTOMER}|{_RATED}"
)

# Values that say nothing as bare words: "high" may be a price or a rating.
GRADED = frozenset({"yes", "no", *_PRICE_WORDS, *_RATING_WORDS})
