"""Stanza: Universal Dependencies in many languages, at the price of torch and of far larger models."""

import logging
import os
import runpy
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from importlib import metadata
from itertools import groupby
from pathlib import Path
from typing import Any

from dnlg.errors import UsageError
from dnlg.parsers import stanza_download, stanza_folder
from dnlg.parsers.contractions import with_contractions
from dnlg.parsers.download import DownloadError, run_downloader
from dnlg.parsers.interface import Analyse, Sentence
from dnlg.parsers.store import content_hash, put_in_place
from dnlg.parsers.tokens import Token, Tokens
from dnlg.parses import Tree, Word
from dnlg.treebank import Node, Nodes, format_feats, parse_feats
from dnlg.utils.installing import home

FETCH_UNASKED = False

_PROCESSORS = "tokenize,pos,lemma,depparse"
_TIMEOUT = 1800  # seconds
_BATCH = 2000  # tokens

log = logging.getLogger(__name__)

languages = stanza_folder.languages


def find(lang: str) -> Path | None:
    return next((folder for folder in (_fetched(lang), _usual_folder()) if lang in languages(folder)), None)


def fetch(lang: str) -> Path:
    return put_in_place(_fetched(lang), lambda scratch: _download(lang, scratch / "models"))


def describe(folder: Path, lang: str) -> str:
    files = stanza_folder.model_files(folder, lang)
    return f"{files['depparse_model_path'].stem}, content {content_hash(dict.fromkeys(files.values()))}"


def files(folder: Path, lang: str) -> list[Path]:
    """The folder may hold many other languages and tasks."""
    models = stanza_folder.model_files(folder, lang) | stanza_folder.tokenizer_files(folder, lang)
    return sorted({*models.values(), *folder.glob("resources.json")})


def load(folder: Path, lang: str) -> Analyse:
    parse = _load_parser(folder, lang)
    lemmas = "lemma_model_path" in stanza_folder.model_files(folder, lang)

    def analyse(sentences: Sequence[Sentence]) -> list[Tree]:
        return [tuple(_word(word, lemmas) for word in words) for words in parse(sentences)]

    return with_contractions(analyse, lang)


def load_annotator(folder: Path, lang: str) -> Callable[[Sequence[Sentence]], list[Nodes]]:
    """Like `load`, for treebank nodes with their lemmas."""
    parse = _load_parser(folder, lang)
    return lambda sentences: [tuple(map(_node, words)) for words in parse(sentences)]


def load_tokenizer(folder: Path, lang: str) -> Callable[[str], list[Tokens]] | None:
    """The folder's tokenizer, if it has one. It takes one passage at a time, so that none is padded."""
    files = stanza_folder.tokenizer_files(folder, lang)
    if not files:
        return None
    pipeline = _pipeline(lang, "tokenize,mwt" if "mwt_model_path" in files else "tokenize", files)

    def tokenise(text: str) -> list[Tokens]:
        sentences = pipeline(text).sentences
        return [tuple(_token(token, text) for token in each.tokens) for each in sentences if each.tokens]

    return tokenise


def _load_parser(folder: Path, lang: str) -> Callable[[Sequence[Sentence]], Iterator[Any]]:
    files = stanza_folder.model_files(folder, lang)
    identity = "lemma_model_path" not in files
    pipeline = _pipeline(lang, _PROCESSORS, files, tokenize_pretokenized=True, lemma_use_identity=identity)
    return lambda sentences: (
        sentence.words for batch in _batches(sentences) for sentence in pipeline(batch).sentences
    )


def _pipeline(lang: str, processors: str, files: dict[str, Path], **options: bool) -> Any:
    import stanza
    import torch

    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as empty:
        # Stanza insists on a list of resources. An empty one makes it load exactly the files named here.
        Path(empty, "resources.json").write_text("{}")
        return stanza.Pipeline(
            lang,
            dir=empty,
            processors=processors,
            download_method=None,
            allow_unknown_language=True,
            use_gpu=False,
            logging_level="ERROR",
            **options,
            **{option: str(path) for option, path in files.items()},
        )


def _batches(sentences: Sequence[Sentence]) -> Iterator[list[list[str]]]:
    """Batch sentences of one length, so that no parse depends on how far a neighbour made it be padded."""
    for length, group in groupby(sentences, key=len):
        alike, size = list(map(list, group)), max(1, _BATCH // length)
        for start in range(0, len(alike), size):
            yield alike[start : start + size]


def _word(word: Any, lemmas: bool) -> Word:
    upos, lemma = word.upos or "X", (word.lemma or "") if lemmas else ""
    return Word(word.text, upos, word.xpos or upos, word.feats or "", word.head, word.deprel or "dep", lemma)


def _node(word: Any) -> Node:
    relation = word.deprel if word.deprel and word.deprel != "root" else "dep"
    return Node(
        lemma=word.lemma or word.text,
        upos=word.upos or "X",
        head=word.head,
        relation=relation if word.head else "root",
        feats=format_feats(parse_feats(word.feats or "")),
        tag=word.xpos or "",
        form=word.text,
    )


def _token(token: Any, text: str) -> Token:
    form = text[token.start_char : token.end_char]  # Stanza's own text for a very long token is <UNK>
    words = tuple(word.text for word in token.words if word.text.strip())
    space_after = not text[token.end_char : token.end_char + 1].strip()
    return Token(form, words if len(words) > 1 else (form,), space_after)


def _fetched(lang: str) -> Path:
    return home() / "stanza" / f"{lang}-{_resources_version()}"


def _usual_folder() -> Path:
    """Where `stanza.download` puts models by default."""
    from platformdirs import user_cache_path  # comes with Stanza

    if chosen := os.environ.get("STANZA_RESOURCES_DIR"):
        return Path(chosen)
    return user_cache_path("stanza", "StanfordNLP", _resources_version()) / "resources"


def _resources_version() -> str:
    """Run Stanza's version file alone, since importing the package imports torch."""
    file = metadata.distribution("stanza").locate_file("stanza/_version.py")
    return runpy.run_path(str(file))["__resources_version__"]


def _download(lang: str, folder: Path) -> Path:
    own_model = "pass a model of your own with `--parser-model DIR`"
    log.info("Fetching Stanza's model for '%s', which may take several minutes", lang)
    try:
        run_downloader([sys.executable, "-P", stanza_download.__file__, lang, str(folder)], _TIMEOUT)
    except DownloadError as error:
        raise DownloadError(
            f"Could not fetch Stanza's model for '{lang}' ({error}). Check the network and run "
            f"`dnlg setup --parser stanza --lang {lang}` again, or {own_model}."
        ) from None
    if lang not in languages(folder):
        raise UsageError(f"Stanza has no parser for the language '{lang}'. Check the code, or {own_model}.")
    return folder
