"""Chooses, fetches and loads a parser. Choosing imports no parsing library, since they take seconds."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from typing import cast

from dnlg.errors import DnlgError, UsageError
from dnlg.parsers.interface import Adapter, ParserSpec
from dnlg.parsers.parser import Parser
from dnlg.utils.installing import install_command

PARSERS = ("stanza", "spacy")  # in the order that `auto` prefers; the last is the default


def choose_parser(name: str = "auto", lang: str = "en", model: Path | None = None) -> ParserSpec:
    """Settle which model parses `lang`. This may download one, so only the driver calls it."""
    _check(name, lang)
    if model is not None:
        return _from_folder(name, lang, model.expanduser())
    if name == "auto":
        name = next((each for each in PARSERS if installed(each) and adapter(each).find(lang)), PARSERS[-1])
    library = _require(name)
    if not library.FETCH_UNASKED and library.find(lang) is None:
        raise UsageError(
            f"No {name} model for the language '{lang}' is set up, and it is too large to fetch unasked. "
            f"Run `dnlg setup --parser {name} --lang {lang}`, or pass `--parser-model DIR`."
        )
    return fetch_model(name, lang)


def fetch_model(name: str, lang: str) -> ParserSpec:
    """Download a parser's model for `lang`, unless it is already set up."""
    _check(name, lang)
    if name == "auto":
        return choose_parser(name, lang)
    library = _require(name)
    return _spec(name, lang, library.find(lang) or library.fetch(lang))


def load_parser(spec: ParserSpec) -> Parser:
    """Load the chosen model, without touching the network."""
    with loading(spec):
        return Parser(adapter(spec.name).load(spec.path, spec.lang))


@contextmanager
def loading(spec: ParserSpec) -> Iterator[None]:
    """Check that the model is here, and explain whatever goes wrong while it is loaded."""
    _require(spec.name)
    if not spec.path.is_dir():
        raise UsageError(f"The {spec.name} model is not at {spec.path} any more. Run the command again.")
    try:
        yield
    except (DnlgError, MemoryError):
        raise
    except Exception as error:  # the libraries raise almost any type for a damaged file
        raise UsageError(
            f"Cannot load the {spec.name} model in {spec.path}: it is damaged, incomplete or made for "
            f"another version ({type(error).__name__}: {error}). Pass another with `--parser-model DIR`, "
            f"or remove it and run `dnlg setup --parser {spec.name} --lang {spec.lang}`."
        ) from error


def model_files(spec: ParserSpec) -> list[str]:
    """The model's files, by their names under `spec.path`."""
    return [path.relative_to(spec.path).as_posix() for path in adapter(spec.name).files(spec.path, spec.lang)]


def adapter(name: str) -> Adapter:
    return cast(Adapter, import_module(f"dnlg.parsers.{name}_adapter"))


def installed(name: str) -> bool:
    return find_spec(name) is not None


def _check(name: str, lang: str) -> None:
    if name != "auto" and name not in PARSERS:
        raise UsageError(f"There is no parser named '{name}'. Choose one of: auto, {', '.join(PARSERS)}.")
    if not re.fullmatch(r"[a-z]{2,3}(-[a-z]+)?", lang):
        raise UsageError(f"'{lang}' is not a language code. Pass a lower-case one, such as `--lang en`.")


def _require(name: str) -> Adapter:
    if not installed(name):
        raise UsageError(f"The parser {name} is not installed. Run `{install_command(name)}`.")
    return adapter(name)


def _from_folder(name: str, lang: str, folder: Path) -> ParserSpec:
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}. Give `--parser-model` the folder of a parser model.")
    owner = next((each for each in PARSERS if adapter(each).languages(folder)), None)
    if owner is None:
        raise UsageError(
            f"{folder} holds no parser model. Give `--parser-model` a spaCy folder (with config.cfg and "
            "meta.json) or a Stanza folder (with LANG/pos/*.pt and LANG/depparse/*.pt)."
        )
    if name not in ("auto", owner):
        raise UsageError(f"{folder} holds a {owner} model, not a {name} one. Pass `--parser {owner}`.")
    languages = _require(owner).languages(folder)
    if lang not in languages:
        raise UsageError(
            f"The model in {folder} parses {', '.join(languages)}, not '{lang}'. "
            f"Pass `--lang {languages[0]}`, or give `--parser-model` a model for '{lang}'."
        )
    return _spec(owner, lang, folder)


def _spec(name: str, lang: str, folder: Path) -> ParserSpec:
    model = f"{name} {metadata.version(name)}, {adapter(name).describe(folder, lang)}"
    return ParserSpec(name, lang, folder.resolve(), model)
