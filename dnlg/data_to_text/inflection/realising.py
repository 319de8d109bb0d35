"""Settles a candidate's tags, gives each name its own preposition and article, and makes the contractions."""

from collections.abc import Mapping
from dataclasses import replace

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.inflection.tags import settle
from dnlg.data_to_text.mr.labels import Label
from dnlg.data_to_text.realisation.agree import Piece
from dnlg.data_to_text.realisation.printing import in_cell
from dnlg.data_to_text.support.kinds import GRAMMAR, Support
from dnlg.data_to_text.tokens import STOPS, Tokens, untagged
from dnlg.languages.inflection import CITATION, NOTHING, Cell


def takes_article_after(word: str, ontology: Ontology) -> bool:
    """Whether a name here is a whole noun phrase, though no tag says so."""
    language = ontology.language
    is_closed = (
        word in ontology.inflections.cases or word in language.auxiliaries or word == language.conjunction
    )
    return is_closed or word in STOPS or not word


def inflected(
    pieces: list[Piece], tokens: Tokens, labels: Mapping[str, Label], gender: str, ontology: Ontology
) -> list[Piece]:
    settled = dict(settle(tokens, labels, gender, ontology.inflections.cases))
    for piece in (piece for piece in pieces if piece.position in settled):
        if piece.label:
            piece.cell = settled[piece.position] or CITATION
            piece.text = in_cell(piece.label, piece.cell)
            piece.inflected = piece.position > 0 and not untagged(tokens[piece.position - 1])
        else:
            piece.text, piece.inflected = settled[piece.position] or piece.text, True
    return _with_own_words(
        [piece for piece in pieces if piece.label or piece.text != NOTHING or not piece.inflected], ontology
    )


def _with_own_words(pieces: list[Piece], ontology: Ontology) -> list[Piece]:
    kept: list[Piece] = []
    for piece in pieces:
        before = kept[-1] if kept and not kept[-1].label else None
        if piece.label and (lexeme := piece.label.lexeme) and not piece.plain:
            if before:
                before.text = dict(lexeme.prepositions).get(before.text, before.text)
            word, articles = kept[-1].text if kept else "", dict(lexeme.articles)
            case = Cell.named(piece.cell or CITATION).case
            article = (
                articles.get(word, articles.get(case, ""))
                if word in ontology.inflections.cases
                else articles.get(case, "")
            )
            if (
                article
                and (piece.inflected or takes_article_after(word, ontology))
                and not (before and before.inflected)
            ):
                kept.append(
                    replace(piece, text=article, label=None, support=Support(GRAMMAR), inflected=True)
                )
                piece.space = " "
        kept.append(piece)
    return _contracted(kept, ontology)


def _contracted(pieces: list[Piece], ontology: Ontology) -> list[Piece]:
    """Only an article that was chosen here contracts: a learned `in dem` may be a relative."""
    language, kept = ontology.language, pieces[:1]
    for piece, after in zip(pieces[1:], (*pieces[2:], None), strict=False):
        first, _, rest = piece.text.partition(" ")
        token = "" if kept[-1].label else language.contractions.get((kept[-1].text, first.lower()), "")
        if token and piece.label and rest and language.contracts_names:
            kept[-1].text, piece.text, piece.headless = token, rest, True
        elif (
            token
            and piece.inflected
            and after
            and not piece.label
            and language.before(first, after.text) == first
        ):
            kept[-1].text = token
            continue
        kept.append(piece)
    return kept
