"""The steps of training, as plain functions that know no engine. A pipeline sees nothing else of it.

A step takes some rows and what has been learned so far. The modules come in this order: `texts`, `fitting`,
`counts`, `tuning` and `model`. `tables` has all the steps for tables of several records.
"""

from dnlg.data_to_text.alignment.ontology import Ontology
from dnlg.data_to_text.grammar.parsed import Parsed

__all__ = ["Ontology", "Parsed"]  # what most steps take or give
