"""Scoring: metrics and checks of the facts under named protocols, as integer counts that sum in any order."""

from dnlg.metrics.e2e_facts import FactError, check_facts
from dnlg.metrics.items import Item
from dnlg.metrics.protocol import Protocol
from dnlg.metrics.registry import PROTOCOLS, open_protocol, protocols_for
from dnlg.metrics.scorer import score, score_in_full

__all__ = [
    "PROTOCOLS",
    "FactError",
    "Item",
    "Protocol",
    "check_facts",
    "open_protocol",
    "protocols_for",
    "score",
    "score_in_full",
]
