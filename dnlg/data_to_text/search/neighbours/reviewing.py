"""A wording file, for a table of several records. Its phrases are whole sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from dnlg.choices import Choices
from dnlg.data_to_text.alignment.cells.aligner import CellStyle
from dnlg.data_to_text.bans import Bans, general
from dnlg.data_to_text.candidates import Candidate
from dnlg.data_to_text.content import Content
from dnlg.data_to_text.mr.cells import Cell
from dnlg.data_to_text.mr.fields import label_name
from dnlg.data_to_text.mr.labels import Shape
from dnlg.data_to_text.phrases import Phrase
from dnlg.data_to_text.review.sentences import Subject
from dnlg.data_to_text.review.weaving import Weaver
from dnlg.data_to_text.search.neighbours.naming import names_of, plain_label
from dnlg.data_to_text.tokens import Tokens, field_of, labels_in, tokens_of
from dnlg.data_to_text.writer import Writer
from dnlg.records import Fact
from dnlg.texts import Text


def sentence_phrase(tokens: Tokens, place: range) -> Phrase:
    seen, names = Counter[str](), {}
    for label in dict.fromkeys(labels_in(tokens[place.start : place.stop])):
        seen[field := field_of(label)] += 1
        names[label] = f"{field}#{seen[field]}" if seen[field] > 1 else field
    return Phrase.of(tokens, [place], names=names)


class Review:
    def __init__(
        self,
        table: Mapping[str, Cell],
        cell_style: CellStyle,
        writer: Writer,
        choices: Choices,
        bans: Bans,
        worked: Sequence[Fact],
    ) -> None:
        self.writer, self.choices, self.bans = writer, choices, bans
        self.taken: set[str] = set()  # the cells that the user's own sentences say
        self.unread: list[Phrase] = []  # what the best text would need approved
        if not bans.verdicts:
            return
        # A slot names a cell by its type and its field, so it needs the table to have just one such.
        names = {label: names_of(cell)[-1] for label, cell in table.items() if not cell.part}
        counts = Counter(names.values())
        cells = {label_name(name, 0, 1): label for label, name in names.items() if counts[name] == 1}
        self._labels = [
            replace(plain_label(0, table[cell], cell_style), name=name, field=names[cell], group=0)
            for name, cell in cells.items()
        ]
        self._labels += (
            label for fact in worked for label in writer.labeller.cell_labels(fact.field, fact.value)
        )
        brief = writer.selector.briefed(Content(Shape("", ()), (), ()), self._labels, choices).brief
        assert brief
        self._own = brief.own
        self.taken = {cells[label] for each in brief.own for _, _, label in each.facts if label in cells}
        wording, language = bans.verdicts.wording, writer.ontology.language
        self._verdicts = replace(
            bans.verdicts, withheld=wording.unmet(brief.met), capitals=writer.ontology.style.capitals
        )
        banned = (tokens_of(wording.listed[id].say, language) for id in wording.banned)
        sentences = {
            (words,) for tokens in banned if len(words := tuple(filter(None, map(general, tokens)))) > 1
        }
        self.bans = replace(bans, wordings=bans.wordings | sentences, verdicts=self._verdicts)

    def texts(self, candidates: Iterable[Candidate], content: Content) -> Iterator[Text]:
        if self.bans.verdicts:
            content = self.writer.selector.briefed(content, self._labels, self.choices)
            candidates = self._woven(candidates, content)
        return self.writer.filled(candidates, content, self.choices)

    def _woven(self, candidates: Iterable[Candidate], content: Content) -> Iterator[Candidate]:
        assert content.brief
        weaver = Weaver(
            replace(content.brief, own=self._own), Subject(), self._verdicts, self.writer.ontology
        )
        for candidate in candidates:
            if all(self._verdicts.admits(phrase) and weaver.can_stay(phrase) for phrase in candidate.phrases):
                checked = candidate.phrases if self.choices.approved_only else ()
                unread = [phrase for phrase in checked if not self._verdicts.approves(phrase)]
                self.unread = self.unread or unread
                if not unread:
                    yield weaver.woven(candidate, list(weaver.own_sentences()))
