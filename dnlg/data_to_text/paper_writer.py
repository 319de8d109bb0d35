"""Drafts for a shape by the paper's method alone. Only copied values have labels; nothing is read back."""

from dataclasses import dataclass

from dnlg.data_to_text.drafts import Draft, Shape
from dnlg.data_to_text.paper import Paper
from dnlg.data_to_text.realisation.fallback import Fallback


@dataclass(frozen=True)
class PaperWriter:
    fallback: Fallback
    paper: Paper
    beam: int

    def drafts(self, shape: Shape, most: int) -> list[Draft]:
        copied = tuple(label for label in shape.labels if not label.worded)
        drafts = []
        for found in self.paper.generate([label.name for label in copied], self.beam)[:most]:
            draft = Draft(tuple(token for sentence in found.sentences for token in sentence), found.score)
            left = [label for label in copied if label.name not in found.labels]
            drafts.append(draft.then(self.fallback.facts(left)) if left else draft)
        plain = self.fallback.facts(shape.labels) if shape.labels else self.fallback.act(shape.act)
        return drafts or [plain]
