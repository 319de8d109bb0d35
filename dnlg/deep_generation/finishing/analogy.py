"""An unseen form from another form of the same lemma, which keeps an irregular stem."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from dnlg.deep_generation.finishing.paradigms import Paradigms, Slot, feature_set
from dnlg.deep_generation.finishing.scripts import Script, apply_script, script_between

_ENDING = 2  # letters that two words must share to be expected to change alike
_CONFIDENT, _GENERAL = 0.7, 0.9  # among such words, and among all
_NEAR = 4  # features that only one of two slots has; more distant slots often use different stems


class Analogies:
    def __init__(self, paradigms: Paradigms) -> None:
        self._paradigms = paradigms
        self._changes: dict[tuple[Slot, Slot], dict[str, Counter[Script]]] = {}

    def form(self, lemma: str, slot: Slot) -> str | None:
        """None unless other lemmas agree on how to get from one of this lemma's slots to the one wanted."""
        guesses: list[tuple[float, str]] = []
        for source, forms in self._paradigms.by_lemma.get(lemma, {}).items():
            if source.upos != slot.upos or "Typo=Yes" in source.feats:
                continue
            if len(feature_set(source.feats) ^ feature_set(slot.feats)) > _NEAR:
                continue
            known = _commonest(forms)
            if known == lemma:
                continue  # it tells nothing that the classifier does not see
            guesses += self.guesses(known, source, slot, {known[-_ENDING:]: _CONFIDENT, "": _GENERAL})
        return max(guesses)[1] if guesses else None

    def guesses(
        self, known: str, source: Slot, target: Slot, least: Mapping[str, float]
    ) -> Iterator[tuple[float, str]]:
        """Each with its confidence, which must reach what `least` asks among the words with some ending."""
        changes = self._between(source, target)
        for ending, bar in least.items():
            scripts = changes.get(ending, Counter())
            for script, count in scripts.items():
                confidence = count / (scripts.total() + 1)
                if confidence >= bar and (form := apply_script(script, known)):
                    yield confidence, form

    def _between(self, source: Slot, target: Slot) -> dict[str, Counter[Script]]:
        """The scripts from one slot to another, by the first form's last letters, and all under ""."""
        if (source, target) not in self._changes:
            sources, targets = (self._paradigms.by_slot.get(slot, {}) for slot in (source, target))
            changes: dict[str, Counter[Script]] = defaultdict(Counter)
            for lemma in sources.keys() & targets.keys():
                known = _commonest(sources[lemma])
                script = script_between(known, _commonest(targets[lemma]))
                for ending in {known[-_ENDING:], known[-1:], ""}:
                    changes[ending][script] += 1
            self._changes[source, target] = changes
        return self._changes[source, target]


def _commonest(forms: dict[str, int]) -> str:
    return min(forms, key=lambda form: (-forms[form], form))
