"""Words a shape block by block, and puts the corpus's markup round the blocks."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dnlg.data_to_text.candidates import (
    BREAK,
    CLOSING,
    LINE,
    LOWER_BREAK,
    OPENING,
    PROSE,
    Candidate,
    Markup,
    Request,
    in_a_row,
)
from dnlg.data_to_text.counting import SAID
from dnlg.data_to_text.grammar.fragment import Fragment
from dnlg.data_to_text.layout.blocks import Look, between
from dnlg.data_to_text.layout.document_plan import Layout, Part
from dnlg.data_to_text.mr.labels import TOPIC, Label, Shape
from dnlg.data_to_text.phrases import Phrase
from dnlg.data_to_text.search.planner.planner import Planner
from dnlg.data_to_text.tokens import (
    field_of,
    is_currency,
    is_slot,
    label_of,
    labels_in,
    mark,
    shown,
)
from dnlg.texts import Branch

if TYPE_CHECKING:
    from dnlg.data_to_text.store import Learned

RULE = "|---|---|"  # follows the first row of a table in Markdown

Written = tuple[Part, list[Candidate]]


@dataclass(frozen=True)
class Composer:
    model: "Learned"
    layout: Layout
    planner: Planner
    whole: Callable[[Shape, Request], list[Candidate]]  # the candidates for a text with no layout

    def candidates(self, shape: Shape, request: Request) -> list[Candidate]:
        """Only a row, or a graph that is like one, can have its facts shared out among blocks."""
        is_star = all(not u.group and all(owner == TOPIC for owner, _ in u.owners) for u in shape.labels)
        if is_star and shape.act == self.model.checker.reader.cues.usual_act:
            written = list(self._blocks(shape, request))
        else:
            written = [(Part(self.layout.prose, ()), self.whole(shape, request))]
        if request.has_more and all(part.look.is_line for part, _ in written):
            written.append((Part(self.layout.prose, ()), [Candidate((), 0.0)]))
        parts, before, number = [], Look(()), 0
        for place, (part, candidates) in enumerate(written, 1):
            markup = between(before.path, part.look.path, part.shared)
            number = number + 1 if part.shared else 1
            markup = re.sub(r"(?m)^1(?=[.)] $)", str(number), markup)
            if part.look.is_row and number == 2:
                markup = markup.replace("\n", f"\n{RULE}\n")
            kind = BREAK if part.look.capital else LOWER_BREAK
            opening = Markup(0, markup, kind, LINE if part.look.is_line else PROSE)
            end = between(part.look.path, (), 0) if place == len(written) else ""
            end += f"\n{RULE}" if end and part.look.is_row and number == 1 else ""
            parts.append([self._marked(candidate, part.look, opening, end) for candidate in candidates])
            before = part.look
        found = in_a_row(parts, request.most) if len(parts) > 1 else parts[0]
        is_learned = bool(found) and all(candidates[0].status == "learned" for candidates in parts)
        return [replace(found[0], status="learned"), *found[1:]] if is_learned else found

    def _blocks(self, shape: Shape, request: Request) -> Iterator[Written]:
        subject = [u for u in shape.labels if u.field in (self.model.ontology.subject, TOPIC)][:1]
        is_named = request.continued
        for part in self.layout.parts(list(dict.fromkeys(label.field for label in shape.labels))):
            labels = [label for field in part.fields for label in shape.labels if label.field == field]
            if part.look.is_line:
                # Under a heading that names it, the corpus may not name the subject again.
                is_titled = subject and part.fields == (subject[0].field,)
                subject = [] if is_titled and not self.model.checker.reader.cues.named else subject
                own = tuple(label for label in labels if label not in subject) or tuple(labels)
                for place, candidates in enumerate(self._lines(part, own, subject, shape, request)):
                    yield replace(part, shared=part.look.item_depth) if place else part, candidates
            else:
                said = shape.only({label.name for label in (*subject, *labels)})
                yield part, self.whole(said, replace(request, continued=is_named))
                is_named = True

    def _lines(
        self, part: Part, labels: Sequence[Label], subject: Sequence[Label], shape: Shape, request: Request
    ) -> Iterator[list[Candidate]]:
        """As few as say these facts."""
        if not labels:
            fixed = self.layout.lines[part.fields[:1]]
            if allowed := [_candidate(line) for line in fixed if self._allows(line, part, shape, request)]:
                yield allowed
        left = {label.name for label in labels}
        while left:
            known = left | {label.name for label in subject}
            fitting = (n for n in self.layout.lines if known.issuperset(n) and not left.isdisjoint(n))
            ranked = sorted(fitting, key=lambda names: -len(left.intersection(names)))
            lines = [
                line
                for names in ranked
                for line in self.layout.lines[names]
                if self._allows(line, part, shape, request)
            ]
            first = [label for label in labels if label.name in left][:1]
            first += [u for u in labels if u.field == first[0].field and u.name in left and u != first[0]]
            separator = "|" if part.look.is_row else "" if part.look.rest else ":"
            yield [_candidate(lines[0])] if lines else self.planner.plain.line(first, separator)
            left -= {*labels_in(lines[0].tokens)} if lines else {label.name for label in first}

    def _allows(self, line: Fragment, part: Part, shape: Shape, request: Request) -> bool:
        if line.site != part.look.site:
            return False
        is_banned = not (
            request.bans.admits(_candidate(line).phrases[0]) and request.bans.allows(line.tokens)
        )
        return not is_banned and self.model.checker.words.are_supported(line.tokens, shape)

    def _marked(self, candidate: Candidate, look: Look, opening: Markup, end: str) -> Candidate:
        if not candidate.tokens:  # it holds a place for the user's sentences
            candidate = Candidate((mark(PROSE),), 0.0)
        tokens, size = candidate.tokens, len(candidate.tokens)
        markup = [opening]
        if look.label:
            words = [token.strip() for token in tokens]
            value = next((at for at, t in enumerate(tokens) if is_slot(t) or is_currency(words[at])), size)
            value = words.index(":") + 1 if ":" in words[:value] else value
            stop = value - (len(look.label) > 2 and words[value - 1] == ":")
            markup += _round(0, stop, look.label) + _round(value, size, look.rest, LOWER_BREAK)
        said, seen = self.model.counts.get(SAID, {}), set()
        for at, token in enumerate(tokens):
            if is_slot(token) and (field := field_of(label_of(token))) not in seen and not look.rest:
                seen.add(field)
                start = at - (token[0] != " " and is_currency(tokens[at - 1].strip()))
                stop = at + 1 + ("".join(tokens[at + 1 : at + 2]) == "%")
                markup += _round(start, stop, self.layout.emphasis(field, look.is_line, said.get(field, 0)))
        markup += [Markup(size, end, CLOSING)] if end else []
        return replace(candidate, markup=tuple(sorted(markup, key=lambda each: each.position)))


def _round(start: int, stop: int, marks: Sequence[str], kind: str = OPENING) -> list[Markup]:
    return [Markup(start, marks[0], kind), Markup(stop, marks[1], CLOSING)] if marks and start < stop else []


def _candidate(line: Fragment) -> Candidate:
    tokens, phrase = line.tokens, Phrase.of(line.tokens, [range(len(line.tokens))], line.id)
    return Candidate(
        tokens,
        0.0,
        fragments=(line.id,) * len(tokens),
        tree=(Branch(line.id, shown(tokens)),),
        phrases=(phrase,),
    )
