"""An n-gram language model: counted in the pipeline, smoothed into an ARPA file, queried through kenlm."""

from dnlg.lm.arpa import write_arpa
from dnlg.lm.counting import ngrams
from dnlg.lm.query import LanguageModel

__all__ = ["LanguageModel", "ngrams", "write_arpa"]
