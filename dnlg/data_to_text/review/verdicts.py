"""Which phrases a wording file lets a text have."""

from collections.abc import Iterable
from dataclasses import dataclass

from dnlg.data_to_text.phrases import Phrase
from dnlg.errors import RowError
from dnlg.records import NOT_APPROVED
from dnlg.wording.entries import Entry, Wording

NAMED = 3  # phrases in a message


@dataclass(frozen=True)
class Verdicts:
    wording: Wording
    capitals: bool  # the corpus's sentences open with one
    approved_only: bool = False
    withheld: frozenset[str] = frozenset()  # the ids of entries that do not suit the rows at hand

    @property
    def restricts(self) -> bool:
        return self.approved_only or bool(self.withheld or self.wording.banned)

    def refuses(self, id: str) -> bool:
        return id in self.withheld or id in self.wording.banned

    def admits(self, phrase: Phrase) -> bool:
        return not self.refuses(phrase.id) and (not self.approved_only or self.approves(phrase))

    def approves(self, phrase: Phrase) -> bool:
        entry = self.wording.listed.get(phrase.id)
        return phrase.is_bare or bool(entry and entry.approves(phrase.say(self.capitals)))

    def rewriting(self, phrase: Phrase) -> Entry | None:
        """Its entry, if the user has changed the `say`."""
        entry = self.wording.listed.get(phrase.id)
        return entry if entry and entry.rewrites(phrase.say(self.capitals)) else None

    def not_approved(self, phrases: Iterable[Phrase]) -> RowError:
        named = list(dict.fromkeys(f'{each.id} "{each.say(self.capitals)}"' for each in phrases))
        more = f" and {len(named) - NAMED} more" if len(named) > NAMED else ""
        return RowError(
            NOT_APPROVED,
            f"The text needs wording that nobody has approved: {', '.join(named[:NAMED])}{more}. "
            "List it with `dnlg wording`, read it, and set `use: approved`.",
        )
