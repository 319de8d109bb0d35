"""What a corpus has shown of how its values inflect, and of what agrees with them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dnlg.data_to_text.mr.labels import Label
from dnlg.languages import Language
from dnlg.languages.inflection import Lexeme
from dnlg.languages.relations import COUNTRY, NAME, PHRASE

ENTITIES = ""  # the column of every name in a graph, whichever property leads to it


@dataclass(frozen=True)
class Column:
    """How one field's values behave as words."""

    values: dict[str, Lexeme] = field(default_factory=dict)  # by key
    cells: tuple[str, ...] = ()  # that its slots ask for
    genders: tuple[str, ...] = ()  # that its wording can agree with
    adjectival: bool = False
    named: bool = False  # its values are names or codes, whose genders no ending tells
    regular: bool = False  # rules and analogy give the forms that the corpus shows, so they can give others
    translated: bool = False  # its values are in another language than the texts
    stranger: Lexeme = field(default_factory=Lexeme)  # what holds of any new value


@dataclass(frozen=True)
class Inflections:
    spellings: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by key, its forms in lower case
    closed: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by the name of a class in `Language`
    columns: dict[str, Column] = field(default_factory=dict)
    cases: dict[str, str] = field(default_factory=dict)  # that each preposition usually governs
    subject: str = ""  # the field whose value has the subject's gender, if that varies
    unstated: str = ""  # the gender of a subject that lacks this field
    words: dict[str, str] = field(default_factory=dict)  # each form that agrees, as a tagged token

    @staticmethod
    def read(saved: Mapping[str, Any]) -> "Inflections":
        def column(values: Mapping[str, Any], stranger: Mapping[str, Any], **rest: Any) -> Column:
            return Column(
                {key: Lexeme(**own) for key, own in values.items()}, stranger=Lexeme(**stranger), **rest
            )

        return Inflections(**{**saved, "columns": {n: column(**own) for n, own in saved["columns"].items()}})

    def added_to(self, language: Language) -> Language:
        if not self.closed:
            return language
        classes: dict[str, Any] = {
            name: getattr(language, name).union(words)
            for name, words in self.closed.items()
            if name != "coordinator"
        }
        return replace(language, coordinator="".join(self.closed["coordinator"]), **classes)


NO_INFLECTIONS = Inflections()


def column_of(label: Label) -> str:
    return ENTITIES if label.entity else label.field


def is_word(label: Label) -> bool:
    """Whether it can inflect, or have a gender."""
    return label.form in (NAME, PHRASE, COUNTRY)
