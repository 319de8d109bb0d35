"""Dependency parsers behind one interface. The driver chooses a model, and workers load it."""

from dnlg.parsers.choice import choose_parser, fetch_model, load_parser
from dnlg.parsers.interface import ParserSpec
from dnlg.parsers.inventory import installation
from dnlg.parsers.parser import Parser

__all__ = ["Parser", "ParserSpec", "choose_parser", "fetch_model", "installation", "load_parser"]
