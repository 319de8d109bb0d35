"""Puts a text in the plural where its subject's noun is: `These jeans are made of wool. They cost $30.`"""

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.realisation.agree import Piece
from dnlg.data_to_text.tokens import STOPS
from dnlg.languages.relations import SINGULAR


def is_plural_head(label: Label, ontology: Ontology) -> bool:
    return label.field == ontology.head and not label.items and ontology.language.looks_plural(label.value)


def in_plural(pieces: list[Piece], ontology: Ontology) -> list[Piece]:
    """It changes the pieces. They stay as they are unless that noun has a determiner of its own."""
    language = ontology.language
    nouns = (at for at, p in enumerate(pieces) if p.label and is_plural_head(p.label, ontology))
    if (noun := next(nouns, None)) is None:
        return pieces
    plurals = {single: plural for plural, single in reversed(list(language.singulars.items()))}
    determiners = {language.indefinite, language.article, *language.demonstratives}
    edges = determiners | language.prepositions | language.auxiliaries | STOPS
    start = next(
        (at for at in range(noun - 1, -1, -1) if not pieces[at].label and pieces[at].text in edges), noun
    )
    if ontology.head == ontology.subject and (not noun or pieces[noun - 1].text in STOPS):
        start = noun
    elif pieces[start].text not in determiners:
        return pieces
    is_about = awaits = False  # the clause is about the subject; and its verb is next
    for at, piece in enumerate(pieces):
        opens = not at or pieces[at - 1].text in (*STOPS, ",", language.conjunction, language.article)
        word = "" if piece.label else piece.text
        is_verb = (
            word in ontology.verbs
            or language.number(word, "") == SINGULAR
            or (piece.plain and word[-1:] == "s")
        )
        if word in plurals:
            is_subject = opens and word not in language.possessives.values()
            is_object = not is_subject and word == language.thing_pronoun
            piece.text = language.objects[plurals[word]] if is_object else plurals[word]
            is_about, awaits = is_subject or (is_about and not opens), is_subject and at != start
        elif awaits and is_verb:
            piece.text, awaits = language.in_plural(word), False
        elif at == noun or (opens and piece.label and piece.label.field == ontology.subject):
            is_about = awaits = True
        else:
            is_about &= word not in STOPS and not (is_verb and word in language.auxiliaries)
            awaits = is_about and (
                word in (",", language.conjunction) or (awaits and _is_passed(word, ontology))
            )
    return [p for at, p in enumerate(pieces) if at != start or p.text != language.indefinite]


def _is_passed(word: str, ontology: Ontology) -> bool:
    """A relative pronoun or an adverb may stand between a subject and its verb."""
    return word in ontology.language.relatives.values() or ontology.language.is_adverb(word)
