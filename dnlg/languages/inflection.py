"""The terms in which any language's words inflect."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

PLURAL = "plural"
SINGULARS = ("masculine", "feminine", "neuter")
GENDERS = (*SINGULARS, *(f"{gender}-{PLURAL}" for gender in SINGULARS))  # each with its number
CASES = {
    "Nom": "",
    "Acc": "accusative",
    "Dat": "dative",
    "Gen": "genitive",
    "Loc": "locative",
    "Ins": "instrumental",
    "Voc": "vocative",
}
DEFINITE, INDEFINITE = "definite", "indefinite"
PRONOUN, OWNER, VERB = "pronoun", "owner", "verb"  # the kinds of row that follow a subject
NOTHING = "_"  # the form of a word that is left out, as an indefinite article may be in the plural

_FEATURES = {"Masc": 0, "Com": 0, "Fem": 1, "Neut": 2}


class Row(NamedTuple):
    """A word in one case, in each of `GENDERS`. An empty form is not known."""

    family: str  # which names the word
    kind: str  # a determiner's own; for an adjective, that of the determiner which it follows
    case: str
    forms: tuple[str, ...]


class Cell(NamedTuple):
    """A place in a value's paradigm. A noun's gender is its own, so here it has only `PLURAL`, or none."""

    gender: str = ""
    case: str = ""
    after: str = ""  # the kind of determiner, where an adjective's ending depends on it

    @property
    def name(self) -> str:
        return "/".join(self)

    @staticmethod
    def named(name: str) -> "Cell":
        return Cell(*name.split("/"))

    def __str__(self) -> str:
        return " ".join(filter(None, self)).replace("-", " ")


CITATION = Cell().name

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Lexeme:
    """What is known of a value as a word."""

    gender: str = ""
    forms: Pairs = ()  # by a cell's name; an empty form is the value as it is
    articles: Pairs = ()  # the name's own, by the preposition before it, or else by case
    prepositions: Pairs = ()  # each with the one that this value takes instead
    definite: bool = False  # it has an article of its own wherever `articles` does not say
    lacks: tuple[str, ...] = ()  # the cells and prepositions that its field's wording has, and it cannot

    def blanked(self) -> "Lexeme":
        """All that a choice of wording turns on."""
        return Lexeme(self.gender, tuple((cell, "") for cell, _ in self.forms), lacks=self.lacks)

    def over(self, other: "Lexeme") -> "Lexeme":
        """With whatever only `other` knows."""
        pairs = (
            tuple((dict(theirs) | dict(ours)).items())
            for ours, theirs in zip(self._tables, other._tables, strict=True)
        )
        gender, (forms, articles, prepositions) = self.gender or other.gender, pairs
        known = Lexeme(gender, forms, articles, prepositions)
        return replace(known, definite=self.definite or other.definite)

    @property
    def _tables(self) -> tuple[Pairs, Pairs, Pairs]:
        return self.forms, self.articles, self.prepositions


def rows_of(family: str, kind: str, table: str, stem: str = "") -> Iterator[Row]:
    """From lines such as `Dat: dem der dem den`, with two or three singulars, and then one or two plurals."""
    for line in table.split(";"):
        case, _, listed = line.rpartition(":")
        forms = [form if form == NOTHING else stem + form.strip("-") for form in listed.split()]
        if case:
            yield Row(family, kind, CASES[case.strip()], (*forms[:3], *forms[3:] * 3))
        else:
            yield Row(family, kind, "", (*forms[:2], "", *forms[2:], ""))


def genders_in(feats: Mapping[str, str]) -> frozenset[str]:
    """Those that a word's features allow; none if they tell nothing."""
    if "Gender" not in feats and "Number" not in feats:
        return frozenset()
    genders = [_FEATURES[name] for name in feats.get("Gender", "").split(",") if name in _FEATURES]
    numbers = [3 * (name != "Sing") for name in feats.get("Number", "Sing,Plur").split(",")]
    return frozenset(GENDERS[number + gender] for number in numbers for gender in genders or range(3))


def case_in(feats: Mapping[str, str]) -> str:
    case = feats.get("Case", "Nom").partition(",")[0]
    return CASES.get(case, case.lower())


def features_of(gender: str, case: str = "") -> dict[str, str]:
    """As Universal Dependencies name them."""
    cases = {name: code for code, name in CASES.items()}
    genders = dict(zip(SINGULARS, ("Masc", "Fem", "Neut"), strict=True))
    found = {"Case": cases.get(case, case.title()), "Number": "Plur" if gender.endswith(PLURAL) else "Sing"}
    return found | ({"Gender": genders[own]} if (own := gender.partition("-")[0]) in genders else {})
