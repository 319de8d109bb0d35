"""Raw text to UD trees. Only Stanza does this, since spaCy's relations are not UD's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from threadpoolctl import ThreadpoolController

from dnlg.errors import UsageError
from dnlg.parsers import stanza_adapter, stanza_folder
from dnlg.parsers.choice import choose_parser, loading
from dnlg.parsers.interface import ParserSpec
from dnlg.parsers.store import content_hash
from dnlg.parsers.tokens import Tokens, split_line
from dnlg.treebank import Multiword, Nodes, Sentence

LONGEST_SENTENCE = 200  # words; anything longer is a list or a failed split, and would teach nothing

_NOT_UD = "Raw text must be parsed into Universal Dependencies, and spaCy's relations are not UD's."


@dataclass(frozen=True)
class Overlong:
    """A sentence that was too long to parse."""

    text: str
    words: int


def choose_ud_parser(name: str = "auto", lang: str = "en", model: Path | None = None) -> ParserSpec:
    """Settle which model turns raw text into trees. Only the driver calls this."""
    if name == "spacy":
        raise UsageError(f"{_NOT_UD} Pass `--parser stanza`, or train on a treebank.")
    spec = choose_parser("stanza" if name == "auto" and model is None else name, lang, model)
    if spec.name != "stanza":
        raise UsageError(f"{_NOT_UD} Give `--parser-model` a Stanza folder in place of {model}.")
    files = stanza_folder.tokenizer_files(spec.path, lang)
    tokenizer = f"tokenizer {content_hash(files.values())}" if files else "no tokenizer"
    return replace(spec, model=f"{spec.model}, {tokenizer}")


def splits_sentences(spec: ParserSpec) -> bool:
    """Whether the model finds sentences itself. Otherwise each line must be one."""
    return bool(stanza_folder.tokenizer_files(spec.path, spec.lang))


class TextParser:
    """A loaded model."""

    def __init__(
        self,
        tokenise: Callable[[str], list[Tokens]],
        annotate: Callable[[Sequence[tuple[str, ...]]], list[Nodes]],
    ) -> None:
        self._tokenise = tokenise
        self._annotate = annotate
        self._threads = ThreadpoolController()

    def parse(self, passages: Sequence[str]) -> list[list[Sentence | Overlong]]:
        """The sentences of each passage, which do not depend on the other passages."""
        with self._threads.limit(limits=1):
            split = [
                self._tokenise(" ".join(passage.split())) if passage.strip() else [] for passage in passages
            ]
            short = {words for some in split for words in map(_words, some) if len(words) <= LONGEST_SENTENCE}
            distinct = sorted(short, key=lambda words: (len(words), words))
            parsed = dict(zip(distinct, self._annotate(distinct), strict=True))
        return [[_sentence(tokens, parsed.get(_words(tokens))) for tokens in some] for some in split]


def load_text_parser(spec: ParserSpec) -> TextParser:
    """Load the model that `choose_ud_parser` chose, without touching the network."""
    if spec.name != "stanza":
        raise UsageError(f"{_NOT_UD} Pass `--parser stanza`.")
    with loading(spec):
        annotate = stanza_adapter.load_annotator(spec.path, spec.lang)
        return TextParser(stanza_adapter.load_tokenizer(spec.path, spec.lang) or split_line, annotate)


def _words(tokens: Tokens) -> tuple[str, ...]:
    return tuple(word for token in tokens for word in token.words)


def _sentence(tokens: Tokens, parsed: Nodes | None) -> Sentence | Overlong:
    text = "".join(f"{token.form} " if token.space_after else token.form for token in tokens).strip()
    if parsed is None:
        return Overlong(text, len(_words(tokens)))
    nodes, multiwords, last = list(parsed), [], 0
    for token in tokens:
        first, last = last + 1, last + len(token.words)
        if first < last:
            multiwords.append(Multiword(first, last, token.form, token.space_after))
        else:
            nodes[last - 1] = replace(nodes[last - 1], space_after=token.space_after)
    return Sentence(tuple(nodes), tuple(multiwords), (f"# text = {text}",))
