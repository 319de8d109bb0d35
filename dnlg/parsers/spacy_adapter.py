"""spaCy: the light default, with 15 MB models and no torch. Its English relations are not UD's."""

import json
import logging
import shutil
import sys
from collections.abc import Iterator, Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dnlg.errors import UsageError
from dnlg.parsers.download import DownloadError, run_downloader
from dnlg.parsers.interface import Analyse, Sentence
from dnlg.parsers.store import content_hash, put_in_place
from dnlg.parsers.universal import scheme_of, to_universal
from dnlg.parses import Tree
from dnlg.utils.installing import home

FETCH_UNASKED = True

_NEWS = "ca da de el es fi fr hr it ko lt mk nb nl pl pt ro ru sl sv uk"
_MODELS = {"en": "en_core_web_sm"} | {lang: f"{lang}_core_news_sm" for lang in _NEWS.split()}
_UNUSED = ("ner", "entity_ruler", "entity_linker", "senter", "textcat")
_LEMMATISERS = ("lemmatizer", "trainable_lemmatizer")
_WITHOUT_LEMMAS = ("en", "ru", "uk")  # English is quicker without, and the others' need pymorphy
_TIMEOUT = 180  # seconds, for each source
_BATCH = 64  # sentences

log = logging.getLogger(__name__)


def languages(folder: Path) -> list[str]:
    model = _model_in(folder)
    return [_meta(model)["lang"]] if model else []


def find(lang: str) -> Path | None:
    if lang not in _MODELS:
        return None
    package = find_spec(_MODELS[lang])
    folders = [*((package and package.submodule_search_locations) or ()), _fetched(lang)]
    return next(filter(None, (_model_in(Path(folder)) for folder in folders)), None)


def fetch(lang: str) -> Path:
    if lang not in _MODELS:
        raise UsageError(
            f"No parser is set up for the language '{lang}', and spaCy's models cover only "
            f"{', '.join(sorted(_MODELS))}. Try `dnlg setup --parser stanza --lang {lang}`, "
            "or pass a model of your own with `--parser-model DIR`."
        )
    return put_in_place(_fetched(lang), lambda scratch: _download(lang, scratch))


def describe(folder: Path, lang: str) -> str:
    model = _model_in(folder) or folder
    meta = _meta(model)
    if "parser" not in meta.get("pipeline", ()):
        raise UsageError(
            f"The spaCy model in {folder} has no dependency parser. "
            "Give `--parser-model` one that has, or leave the flag out to use the default."
        )
    return f"{lang}_{meta.get('name')} {meta.get('version')}, content {content_hash(files(folder, lang))}"


def files(folder: Path, lang: str) -> list[Path]:
    return sorted(path for path in (_model_in(folder) or folder).rglob("*") if path.is_file())


def load(folder: Path, lang: str) -> Analyse:
    import spacy
    from spacy.tokens import Doc
    from thinc.api import use_ops

    from dnlg.parsers.spacy_words import WordReader

    unused = (*_UNUSED, *(_LEMMATISERS if lang in _WITHOUT_LEMMAS else ()))
    with use_ops("numpy", use_blis=False):  # numpy's matrix products are the faster
        nlp = spacy.load(_model_in(folder) or folder, exclude=unused)
    words = WordReader(nlp, lemmas=any(name in nlp.pipe_names for name in _LEMMATISERS))
    scheme = scheme_of(lang, nlp.pipe_labels["parser"])

    def document(sentence: Sentence) -> Doc:
        starts: list[bool | int | None] = [position == 0 for position in range(len(sentence))]
        return Doc(nlp.vocab, words=list(sentence), sent_starts=starts)  # so the parser cannot split it

    def analyse(sentences: Sequence[Sentence]) -> list[Tree]:
        trees = [words.read(doc) for doc in nlp.pipe(map(document, sentences), batch_size=_BATCH)]
        return [to_universal(tree, scheme) for tree in trees] if scheme else trees

    return analyse


def _series() -> str:
    """spaCy's version without the patch level: a model works with one series only."""
    return ".".join(metadata.version("spacy").split(".")[:2])


def _fetched(lang: str) -> Path:
    return home() / "spacy" / f"{_MODELS[lang]}-{_series()}"


def _model_in(folder: Path) -> Path | None:
    """The folder itself, or the versioned one inside it if it is a model's Python package."""
    configs = [folder / "config.cfg", *sorted(folder.glob(f"{folder.name}-*/config.cfg"))]
    return next((path.parent for path in configs if path.is_file() and "lang" in _meta(path.parent)), None)


def _meta(model: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((model / "meta.json").read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def _download(lang: str, scratch: Path) -> Path:
    name, failures = _MODELS[lang], []
    for source, folder, command in _sources(name, scratch):
        log.info("Fetching the parser model %s with %s", name, source)
        try:
            run_downloader(command, _TIMEOUT)
        except DownloadError as error:
            failures.append(f"{source}: {error}")
            continue
        if model := next(filter(None, map(_model_in, sorted(folder.rglob(name)))), None):
            return model
        failures.append(f"{source}: the download holds no model")
    raise DownloadError(
        f"Could not fetch the parser model {name} ({'; '.join(failures)}). Check the network and run "
        f"`dnlg setup --parser spacy --lang {lang}`, or copy a model here and pass `--parser-model DIR`."
    )


def _sources(name: str, scratch: Path) -> Iterator[tuple[str, Path, list[str]]]:
    """Each way to get the model, best first: its name, the folder it fills, and its command."""
    if conda := shutil.which("micromamba") or shutil.which("conda"):
        folder = scratch / "conda"
        options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
        package = f"spacy-model-{name}={_series()}"
        yield Path(conda).name, folder, [conda, "create", *options, "--prefix", str(folder), package]
    folder = scratch / "pip"
    download = [sys.executable, "-m", "spacy", "download", name, "--no-deps", "--target", str(folder)]
    yield "spaCy's downloader", folder, download
