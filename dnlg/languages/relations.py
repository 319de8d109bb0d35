"""A field as a language sees it when it has to word it from its name."""

from dataclasses import dataclass

# What a value looks like. A quantity has its unit with it, and a phrase is running text.
NAME, PHRASE, NUMBER, YEAR, QUANTITY, DATE = "name", "phrase", "number", "year", "quantity", "date"
TRUTH = "truth"  # yes or no
CODE = "code"  # of a dialogue act: any value will do, none is known, or one is asked for
COUNTRY = "country"  # in a field whose values are otherwise its adjectives
NOTHING = "no value"  # a mark for one, such as `N/A`

# The sorts of phrase that a column of free text holds. A cell has its sort as its form if most others differ.
NOUN_PHRASE = "noun phrase"
PROPER = "proper name"  # only as a column's usual sort
ROLE = "role"  # what a person is: `head of design`
QUALIFIED_ROLE = "qualified role"  # with an article or a nationality of its own
REMARK, PASSIVE = "remark", "passive"  # a predicate: `led the revolt`, `knighted in 1963`
LINKED = "linked"  # it has its own preposition: `between 1901 and 1905`
YEARS = "years"  # and no words
COUNT, GLOSSED_COUNT, AMOUNT = "count", "glossed count", "amount"  # `two`, `two (twins)`, `two sons`
UNSAYABLE = "unsayable"  # no sentence can be sure to fit it, so it is left out
LABELLED = "labelled"  # likewise, but it is given after its column's name
SORTS = frozenset(
    {
        NOUN_PHRASE,
        ROLE,
        QUALIFIED_ROLE,
        REMARK,
        PASSIVE,
        LINKED,
        YEARS,
        COUNT,
        GLOSSED_COUNT,
        AMOUNT,
        UNSAYABLE,
        LABELLED,
    }
)

# What a field's name alone can tell.
REFERENCE = "reference"  # it is an id, a link or an image
WARE = "ware"  # only a thing has it
HEADCOUNT = "headcount"
PERSONAL = LIFE, DEATH, TRADE, NATION = "life", "death", "trade", "nation"  # only a person has these

PERSON, THING = "person", "thing"
SINGULAR, PLURAL = "singular", "plural"
SUBJECT, OBJECT = "⟦s⟧", "⟦o⟧"
BARE_OBJECT = "⟦o!⟧"  # where a name takes no article


@dataclass(frozen=True)
class Relation:
    name: str
    form: str  # of its value
    value: str = ""  # if it is a code, or 1
    many: bool = False  # the value is a list
    plural: bool = False  # the subject is
    animacy: str = ""  # the subject's; empty when unsure
    adjective: bool = False  # the corpus uses the field's values so
    timeless: bool = False  # the value is a date that may be still to come
    classing: bool = False  # the corpus says that the subject is the field's value


@dataclass(frozen=True)
class Wordings:
    """Ways to say a relation, the most natural first. Tokens are parted by spaces."""

    clauses: tuple[str, ...]  # with `SUBJECT`
    tails: tuple[str, ...] = ()  # to follow the subject's name
    sequels: tuple[str, ...] = ()  # clauses that leave the subject understood
    stilted: tuple[str, ...] = ()  # clauses for where nothing else joins well
    guesses: tuple[str, ...] = ()  # clauses whose verb may not exist, unless the corpus has it
