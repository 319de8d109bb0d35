"""How much of a corpus its columns explain, and the commonest things that it says and they do not hold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.references import Resolved
from dnlg.data_to_text.support.government import is_claiming
from dnlg.data_to_text.support.judging import Judged
from dnlg.data_to_text.support.kinds import COMMON, CONSTANT, Support
from dnlg.data_to_text.support.lexicon import is_named_by
from dnlg.data_to_text.tokens import untagged

LISTED = 5  # phrases, few enough for a summary
OFTEN, FEWEST = 0.05, 3  # the share of the texts, and their number, for a phrase to be worth a column


@dataclass(frozen=True)
class Explained:
    share: float  # of the words that are not grammar, values included
    constants: tuple[str, ...]
    lacking: tuple[tuple[str, float], ...]  # each phrase, with the share of texts that have it


def explain_corpus(texts: Sequence[Sequence[Judged]], ontology: Ontology) -> Explained:
    words, phrases, constants = Counter[bool](), Counter[str](), set()
    for sentences in texts:
        found = set()
        for judged in sentences:
            each = judged.resolved
            for place, word in enumerate(each.sentence):
                if word.label:
                    words[True] += len(each.graph.labels[each.nodes[place]].value.split())
                elif is_claiming(each, place):
                    is_supported = any(support.kind != COMMON for support in judged.supports[place])
                    words[is_supported] += 1
                    if Support(CONSTANT) in judged.supports[place]:
                        constants.add(untagged(each.words[place]))
                    if not is_supported and place not in each.pronouns and word.upos != "ADV":
                        found.add(_phrase(each, place))
        phrases.update(found)
    lacking = [
        (phrase, round(n / len(texts), 3))
        for phrase, n in sorted(phrases.items(), key=lambda item: (-item[1], item[0]))
        if n >= max(FEWEST, OFTEN * len(texts))
        and not any(is_named_by(phrase, field, ontology.language) for field in ontology.fields)
    ]
    share = round(words[True] / max(words.total(), 1), 3)
    return Explained(share, tuple(sorted(constants)), tuple(lacking[:LISTED]))


def _phrase(each: Resolved, place: int) -> str:
    """A verb comes with its preposition, since that shows what column is lacking: `directed by ...`."""
    word, following = each.sentence[place], each.sentence[place + 1 : place + 2]
    is_open = word.upos == "VERB" and any(after.upos == "ADP" for after in following)
    if is_open:
        return f"{untagged(each.words[place])} {each.words[place + 1]} ..."
    return untagged(word.word).strip()
