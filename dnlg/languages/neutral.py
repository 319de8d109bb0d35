"""What the generator asks of a language, with answers that are safe in any."""

import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import ClassVar

from dnlg.languages.inflection import Lexeme, Row, rows_of
from dnlg.languages.relations import CODE, NOUN_PHRASE, OBJECT, REFERENCE, SUBJECT, TRUTH, Relation, Wordings

YES, NO, ANY, UNKNOWN = "yes", "no", "dontcare", "none"
ONE, OTHER = "one", "other"  # of the plural categories
_NEGATOR_REACH = 3  # words: `not at all cheap`


@dataclass(frozen=True)
class Language:
    code: str = ""
    # Closed classes. A corpus adds those that its parses show, if the language `inflects`.
    negators: frozenset[str] = field(default=frozenset(), repr=False)
    determiners: frozenset[str] = field(default=frozenset(), repr=False)
    auxiliaries: frozenset[str] = field(default=frozenset(), repr=False)
    prepositions: frozenset[str] = field(default=frozenset(), repr=False)
    coordinator: str = ""  # the commonest, for a language that Babel lacks

    code_words: ClassVar[Mapping[str, str]] = {}  # what plain wording calls each code
    inflects: ClassVar[bool] = True  # agreement is learned, and not left to this class's rules
    rows: ClassVar[tuple[Row, ...]] = ()  # of the articles, pronouns and copula, which no analogy gives
    adjectives: ClassVar[tuple[tuple[str, str, str], ...]] = ()  # a pattern, what it drops, and its endings
    contractions: ClassVar[Mapping[tuple[str, str], str]] = {}
    contracts_names: ClassVar[bool] = False  # with an article that is a part of them: `au Havre`
    head_first: ClassVar[bool] = False  # a noun comes before most of its adjectives
    capital_nouns: ClassVar[bool] = False
    declines_by_determiner: ClassVar[bool] = False  # an adjective's ending depends on the one before it
    impersonal: ClassVar[tuple[str, ...]] = ()  # a pronoun that stands for nothing, with the word after it
    compounding: ClassVar[bool] = False  # a word has the gender of the noun that it ends in

    # Values that are codes of the data and never words of a text, each under one spelling.
    codes: ClassVar[dict[str, str]] = {
        "": "",
        "yes": YES,
        "true": YES,
        "no": NO,
        "false": NO,
        ANY: ANY,
        "none": UNKNOWN,
    }
    clitics: ClassVar[str] = r"\w+['’](?=\w)"  # a pattern for the tokens that an apostrophe splits off
    endings: ClassVar[tuple[str, ...]] = ()  # what may be added to a value without changing what it says
    where: ClassVar[str] = ","  # what joins a condition to a sentence
    abbreviations: ClassVar[frozenset[str]] = frozenset()  # a stop after these ends no sentence
    never_last: ClassVar[frozenset[str]] = frozenset()  # those of them that lead up to another word
    small_numbers: ClassVar[tuple[str, ...]] = ()  # 0 to 20 as words, where those do not inflect

    # What a cell holds in place of a value.
    no_value: ClassVar[frozenset[str]] = frozenset(
        {"-", "--", "---", "–", "—", "?", "??", "n/a", "#n/a", "n.a", "null", "nan", "none"}
    )
    titles: ClassVar[frozenset[str]] = frozenset({"name"})  # what the column that names a row is called

    spaced: ClassVar[str] = ""  # the marks that follow a space
    article: ClassVar[str] = ""  # the definite article, if it has only one form
    indefinite: ClassVar[str] = ""  # likewise, in the form that `before` starts from
    articles: ClassVar[frozenset[str]] = frozenset()  # two of these never stand together
    singulars: ClassVar[Mapping[str, str]] = {}  # of the plural pronouns and demonstratives
    futures: ClassVar[frozenset[str]] = frozenset()  # the auxiliaries of that tense
    kind: ClassVar[str] = ""  # a name for a field that `classifies`
    none: ClassVar[str] = ""  # what a count of 0 is said as
    plural_pattern: ClassVar[str] = ""  # for the values that take no indefinite article; Arrow reads it too
    classing: ClassVar[frozenset[str]] = frozenset()  # besides the copula, the words before what something is
    agent: ClassVar[str] = ""  # what marks the doer in a passive
    genitive: ClassVar[str] = ""  # the ending that makes a name a possessor
    have: ClassVar[frozenset[str]] = frozenset()  # predicates in a row can share this verb
    demonstratives: ClassVar[frozenset[str]] = frozenset()
    relational: ClassVar[frozenset[str]] = frozenset()  # a noun before these relates two things: `part of`
    units: ClassVar[frozenset[str]] = frozenset()
    possessives: ClassVar[Mapping[str, str]] = {}  # by subject pronoun
    objects: ClassVar[Mapping[str, str]] = {}  # likewise
    animacy: ClassVar[Mapping[str, str]] = {}  # what a personal or relative pronoun shows of its entity
    relatives: ClassVar[Mapping[str, str]] = {}  # by animacy
    thing_pronoun: ClassVar[str] = ""
    pointer: ClassVar[str] = ""  # opens a text that has no name for its subject
    plural_pronoun: ClassVar[str] = ""
    anaphors: ClassVar[frozenset[str]] = frozenset()  # words that lean on something said elsewhere

    @cached_property
    def last_item(self) -> str:
        """What comes before the last item of a list."""
        return f" {self.coordinator} " if self.coordinator and self.locale == "root" else self.joints[0]

    @cached_property
    def last_choice(self) -> str:
        """And before the last of several choices."""
        return self.joints[1] if self.locale != "root" else ", "

    @property
    def conjunction(self) -> str:
        """What joins clauses and predicates. Without one, each is a sentence."""
        return self.last_item.strip(", ")

    @cached_property
    def locale(self) -> str:
        """Babel's name for the language, or for none in particular."""
        from babel.localedata import exists

        return self.code if self.code.isalpha() and exists(self.code) else "root"

    @cached_property
    def joints(self) -> tuple[str, ...]:
        """What may come before the last item of a list: `and`, and `or`."""
        from babel.lists import format_list

        lists = (format_list(["1", "2"], style, self.locale) for style in ("standard", "or"))
        return tuple(each[1:-1].replace("\u00a0", " ") for each in lists)

    @cached_property
    def date_notation(self) -> str:
        """Where a corpus shows none: Babel's long one."""
        from babel.dates import get_date_format

        pattern = " ".join(get_date_format("long", self.locale).pattern.split())
        return "" if self.locale == "root" else f"date {pattern}"

    @cached_property
    def split(self) -> dict[str, tuple[str, str]]:
        """The words of each contraction."""
        return {token: words for words, token in self.contractions.items()}

    def category(self, number: str) -> str:
        """The plural category of a number as a text has it, such as `one` or `few`."""
        return _category(self.locale, number)

    def noun_of(self, value: str) -> str:
        """The word that the rest of a value depends on: `table basse`, `kleine Lampe mit Schirm`."""
        first, *others = re.split(r" (?:[^\W\d]{1,3} |[\d(&])|,", value.strip())[0].split() or [value]
        return first if self.head_first or not others else others[-1]

    def adjective_rows(self, stem: str) -> Sequence[Row]:
        """Where endings are so regular, or turn on so much, that a treebank is no better guide."""
        for pattern, dropped, endings in self.adjectives:
            if re.fullmatch(pattern, stem):
                return list(rows_of(stem, "", endings, stem.removesuffix(dropped)))
        return ()

    def stems(self, adjective: str) -> Sequence[str]:
        """Those whose `adjective_rows` may hold this form."""
        return ()

    def country(self, name: str) -> Lexeme:
        """Of a country's name in lower case."""
        return Lexeme()

    def is_negated(self, words: Sequence[str], index: int) -> bool:
        return not self.negators.isdisjoint(words[max(0, index - _NEGATOR_REACH) : index])

    def base_form(self, word: str) -> str:
        """Undo what `before` does, so that counts do not depend on the next word."""
        return word

    def before(self, word: str, following: str) -> str:
        """The form that `word` takes in front of `following`."""
        return word

    def unelided(self, word: str) -> str:
        """The full form of a word that was elided before a value, where `before` can restore it."""
        return word

    def adapts(self, word: str) -> bool:
        """Whether `before` may have anything to say of this word."""
        return False

    def sound(self, following: str) -> Hashable:
        """All that `before` and a contraction can tell of a text. Texts of one sound share their wording."""
        return ""

    def settles_sound(self, start: str) -> bool:
        """Whether every text that starts with these two characters has their `sound`."""
        return True

    def after_one(self, words: Sequence[str]) -> list[str]:
        """The words that follow a number, as they are when the number is one."""
        return list(words)

    def before_one(self, words: Sequence[str]) -> list[str]:
        return list(words)

    def day(self, number: int) -> str:
        """A day of the month as an ordinal."""
        return f"{number}."

    def stated_pronoun(self, words: Sequence[str], value: str) -> str:
        """The pronoun that a property with these words, such as `gender`, gives its subject."""
        return ""

    def number(self, verb: str, tag: str) -> str:
        """The number that a finite verb shows, if any."""
        return ""

    def in_plural(self, verb: str) -> str:
        return verb

    def in_singular(self, verb: str, tag: str) -> tuple[str, str]:
        """A finite verb, and its tag."""
        return verb, tag

    def is_singular_verb(self, tag: str) -> bool:
        return False

    def counted(self, noun: str, is_one: bool) -> str:
        """A noun phrase, given in either number, as it stands after a count."""
        return noun

    def is_proper(self, word: str) -> bool:
        """Whether a word keeps its capital among common nouns."""
        return False

    def is_adverb(self, word: str) -> bool:
        return False

    def ends_phrase(self, word: str) -> bool:
        """Whether a name before this word is a whole noun phrase, and no modifier."""
        is_closed = word in self.prepositions or word in self.auxiliaries or word == self.conjunction
        return is_closed or word in ".,;:!?()"

    def genitive_after(self, name: str, ending: str) -> str:
        return ending

    def takes_article(self, country: str) -> bool:
        return False

    def in_past(self, verb: str) -> str:
        """Only the verbs of plain wording need a past."""
        return verb

    def looks_plural(self, name: str) -> bool:
        return False

    def is_slip(self, word: str, following: str) -> bool:
        """Whether two words in a row are a writer's mistake."""
        return False

    def is_inflected(self, word: str) -> bool:
        return False

    def stem(self, word: str) -> str:
        return word

    def before_time(self, word: str, form: str) -> str:
        """The preposition to use in place of `word` before a value of this form."""
        return word

    def classifies(self, words: Sequence[str]) -> bool:
        """Whether a field with these words tells what kind of thing its subject is."""
        return False

    def tells(self, words: Sequence[str]) -> str:
        """What a field with these words tells of its subject, such as a `TRADE`; often nothing."""
        return (
            REFERENCE
            if words[-1].lower() in ("id", "uuid", "guid", "sku", "ean", "gtin", "url", "uri")
            else ""
        )

    def is_place(self, words: Sequence[str]) -> bool:
        return False

    def is_verbal(self, words: Sequence[str]) -> bool:
        """Whether a field of this name is worded by a verb, which only some phrases can follow."""
        return False

    def code_word(self, code: str) -> str:
        return self.code_words.get(code, code)

    def enumerates(self, words: Sequence[str]) -> bool:
        """Whether a field of this name takes commas to part the items of a list."""
        return False

    def sort_of(self, value: str, roles: Collection[str]) -> str:
        """`roles` are the nouns that tell what a person is."""
        return NOUN_PHRASE

    def head_of(self, value: str) -> str:
        return ""

    def looks_like_role(self, noun: str) -> bool:
        return False

    def with_inner_articles(self, value: str) -> str:
        return value

    def continues(self, item: str) -> bool:
        """Whether what follows a comma says more of what came before, and so is no item of a list."""
        return False

    def is_coined(self, word: str, following: str) -> bool:
        return False

    def is_misspelled(self, word: str) -> bool:
        return False

    def is_copula(self, word: str) -> bool:
        return False

    def shows_possession(self, word: str) -> bool:
        return False

    def is_country(self, name: str) -> bool:
        return name.lower().removeprefix(f"{self.article} ") in self.countries

    @property
    def countries(self) -> frozenset[str]:
        return _countries(self.code)

    def wordings(self, relation: Relation, words: Sequence[str]) -> Wordings:
        """`words` are those of the relation's name."""
        said = f"{' '.join(words)} : {OBJECT}"
        if relation.form in (TRUTH, CODE):
            said = said.replace(OBJECT, self.code_word(relation.value)).rstrip(" :")
        return Wordings((), sequels=(said,), stilted=(f"{SUBJECT} , {said}",))


@cache
def _countries(code: str) -> frozenset[str]:
    from babel import Locale, localedata

    names = Locale(code).territories.values() if localedata.exists(code) else ()
    return frozenset(name.lower() for name in names)


@lru_cache(maxsize=1 << 14)
def _category(locale: str, number: str) -> str:
    from babel import Locale
    from babel.numbers import NumberFormatError, parse_decimal

    if not re.fullmatch(r"\d[\d., \u00a0\u202f]{0,20}", number):
        return OTHER
    try:
        return ONE if number == "1" else str(Locale(locale).plural_form(parse_decimal(number, locale)))
    except NumberFormatError:
        return OTHER
