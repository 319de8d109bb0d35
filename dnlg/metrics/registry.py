"""The protocols by name."""

from dnlg.errors import UsageError
from dnlg.metrics.cs_restaurant import CsRestaurant, read_forms
from dnlg.metrics.e2e import E2E
from dnlg.metrics.plain import Plain, PlainLowerCase
from dnlg.metrics.protocol import Protocol
from dnlg.metrics.rnnlg import Rnnlg
from dnlg.metrics.rnnlg_resources import read_resources
from dnlg.metrics.sr import Sr, SrLemma
from dnlg.metrics.tables import Atis, RoboCup, WeatherGov
from dnlg.metrics.webnlg import WebNlg2017
from dnlg.storage import Place

_ALL = (E2E, Plain, PlainLowerCase, Rnnlg, WebNlg2017, Atis, WeatherGov, RoboCup, CsRestaurant, Sr, SrLemma)
_KINDS: dict[str, type[Protocol]] = {kind.name: kind for kind in _ALL}
PROTOCOLS = tuple(_KINDS)


def protocols_for(trees: bool) -> list[str]:
    """The names of those that can score against a treebank, or else against records."""
    return [name for name, kind in _KINDS.items() if (kind.tree_view if trees else kind.scores_records)]


def open_protocol(name: str, references: Place) -> Protocol:
    """The protocol of that name, with any resource files it needs read from beside `references`."""
    if name not in _KINDS:
        raise UsageError(f"There is no protocol called {name!r}. Choose one of: {', '.join(PROTOCOLS)}.")
    if name == CsRestaurant.name:
        return CsRestaurant(read_forms(references))
    return Rnnlg(read_resources(references)) if name == Rnnlg.name else _KINDS[name]()
