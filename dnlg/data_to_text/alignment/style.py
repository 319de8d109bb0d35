"""The corpus's own case, spacing and punctuation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dnlg.data_to_text.layout.blocks import HTML, MARKDOWN
from dnlg.data_to_text.tokens import STOPS, Tokens, is_slot
from dnlg.languages import Language

_MARKS = frozenset(",.;:!?")

Observation = tuple[str, str, str]  # a question about style, what it is asked of, and one text's answer


@dataclass(frozen=True)
class Style:
    capitals: bool  # sentences start with one
    final_stop: bool  # a text's last sentence has its stop
    spaced: tuple[str, ...]  # the marks that follow a space
    spellings: dict[str, str]  # the words that have capitals inside a sentence
    laid_out: bool = False  # most texts have paragraphs, bullets or emphasis
    markup: str = ""  # in which they are written, if any

    def punctuation(self, mark: str) -> str:
        return f" {mark}" if mark in self.spaced else mark

    def join(self, sentences: Sequence[Tokens]) -> Tokens:
        """Make one text of sentences, each of which has its stop."""
        tokens = tuple(token for sentence in sentences for token in sentence)
        return tokens if self.final_stop or not tokens or tokens[-1].strip() not in STOPS else tokens[:-1]


PROSE = Style(capitals=True, final_stop=True, spaced=(), spellings={})  # where no corpus shows a style


def observe_style(tokens: Sequence[str], text: str = "") -> Iterator[Observation]:
    """What one text shows of the style."""
    if text[:1].isalpha():
        yield "opening", "", str(text[0].isupper())
    yield "final_stop", "", str(tokens[-1].strip() in STOPS)
    for previous, token in zip((".", *tokens), tokens, strict=False):
        word = token.strip()
        if word in _MARKS:
            yield "spaced", word, str(token != word)
        elif word[0].isalpha() and previous.strip() in STOPS:
            yield "capitals", "", str(not word[0].islower())
        elif word[0].isalpha():
            yield "spelling", word.lower(), word


def learn_style(counts: Counter[Observation]) -> Style:
    usual: dict[tuple[str, str], str] = {}
    for (question, subject, answer), _ in sorted(counts.items(), key=lambda item: (item[1], item[0])):
        usual[question, subject] = answer
    spellings = {
        w: form for (question, w), form in sorted(usual.items()) if question == "spelling" and form != w
    }
    spaced = tuple(
        sorted(m for m in _MARKS if usual.get(("spaced", m), usual.get(("spaced", ","))) == "True")
    )
    # Where every sentence starts with a value, that or the texts' punctuation hints at their case.
    final_stop = usual.get(("final_stop", "")) == "True"
    capitals = (
        usual.get(("capitals", ""), usual.get(("opening", ""), str(final_stop and not spaced))) == "True"
    )
    layouts = Counter({answer: n for (question, _, answer), n in counts.items() if question == "layout"})
    is_laid_out = 2 * layouts["False"] < layouts.total()
    markup = max((HTML, MARKDOWN), key=layouts.__getitem__)
    markup = markup if is_laid_out and 2 * layouts[markup] >= layouts["True"] and layouts[markup] else ""
    is_prose = ("final_stop", "") in usual  # or else every block was a line
    return Style(capitals or not is_prose, final_stop or not is_prose, spaced, spellings, is_laid_out, markup)


def split_sentences(tokens: Sequence[str], style: Style, language: Language) -> list[Tokens]:
    """Cut a text into sentences in the usual style: no capital for coming first, and a stop last."""
    sentences: list[Tokens] = []
    current: list[str] = []
    was_initial = False
    for token in tokens:
        word = token.strip()
        previous = current[-1].strip() if current else ""
        is_short = previous.lower() in language.abbreviations or (was_initial and len(current) > 1)
        was_initial = len(word) == 1 and word.isupper() and previous != "°"
        if word in STOPS and not (word == "." and is_short):
            sentences += _closed(current, style.punctuation(word))
            current = []
        elif word in _MARKS:
            current += [style.punctuation(word)] if current else []
        else:
            space = " " if token != word or not current or previous in _MARKS else ""
            if not is_slot(word):
                word = language.base_form(style.spellings.get(word.lower(), word.lower()))
            elif current and (full := language.unelided(previous)) != previous:
                current[-1], space = current[-1].replace(previous, full), " "
            current.append(space + word)
    return sentences + _closed(current, style.punctuation("."))


def _closed(tokens: list[str], stop: str) -> list[Tokens]:
    while tokens and tokens[-1].strip() in _MARKS:
        tokens = tokens[:-1]
    return [(*tokens, stop)] if tokens else []
