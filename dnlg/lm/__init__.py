"""A Kneser-Ney language model: summable counts, an ARPA file, and compiled queries."""

from dnlg.lm.arpa import write_arpa
from dnlg.lm.counting import ngrams
from dnlg.lm.query import LanguageModel

__all__ = ["LanguageModel", "ngrams", "write_arpa"]
