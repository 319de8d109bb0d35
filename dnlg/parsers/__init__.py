"""Dependency parsers behind one interface. The driver chooses a model, and workers load it."""

from dnlg.parsers.choice import choose_parser, fetch_model, load_parser, model_files
from dnlg.parsers.interface import ParserChoice, ParserSpec
from dnlg.parsers.inventory import installation
from dnlg.parsers.parser import Parser
from dnlg.parsers.raw_text import Overlong, TextParser, choose_ud_parser, load_text_parser

__all__ = [
    "Overlong",
    "Parser",
    "ParserChoice",
    "ParserSpec",
    "TextParser",
    "choose_parser",
    "choose_ud_parser",
    "fetch_model",
    "installation",
    "load_parser",
    "load_text_parser",
    "model_files",
]
