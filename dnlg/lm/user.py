"""A user's own language model, which KenLM reads. Training copies it into the model's folder."""

import gzip
import hashlib
import os
import zlib
from math import log
from pathlib import Path
from typing import Any

import numpy as np

from dnlg.errors import DataError, UsageError
from dnlg.storage import Place
from dnlg.utils.installing import install_command
from dnlg.utils.ragged import Floats, Ragged

FILE = "user.lm"
SILENT, GAP = -1, -2  # the numbers of a token that prints nothing, and of a slot, whose words are not known
_STOPS = frozenset(".!?")
_FLOOR = -7.0  # log10. A file with no <unk> gives an unknown word -100, which would outweigh all else


class UserModel:
    """Like `BatchModel`, it scores texts whose words it has numbered."""

    def __init__(self, path: Path, name: object = None) -> None:
        self._kenlm = kenlm = _import_kenlm()
        config = kenlm.Config()
        config.show_progress = False
        config.arpa_complain = kenlm.ARPALoadComplain.NONE
        config.load_method = kenlm.LoadMethod.READ  # the folder may be replaced or removed meanwhile
        try:
            self._model = kenlm.Model(os.fsencode(path), config)
        except (OSError, UnicodeError) as error:  # its message quotes the file, which may not be text
            raise DataError(
                f"KenLM cannot read the language model {name or path}. Give an ARPA file of order 2 to 6, "
                "as `lmplz` writes, or one that `build_binary` made."
            ) from error
        self._numbers: dict[str, int] = {}
        self._words: list[tuple[str, bool]] = []  # each as the model spells it, and whether it is a stop

    @staticmethod
    def of(folder: Path) -> "UserModel | None":
        """The one that a model was trained with, if any."""
        return UserModel(folder / FILE) if (folder / FILE).exists() else None

    def number(self, word: str) -> int:
        if word not in self._numbers:
            self._numbers[word] = len(self._words)
            self._words.append((self._spelling(word), word in _STOPS))
        return self._numbers[word]

    def measure(self, texts: Ragged) -> Floats:
        """Each text's mean log probability, sentence by sentence. No context reaches across a `GAP`."""
        return np.array([self._mean(texts.at(place).tolist()) for place in range(len(texts.starts) - 1)])

    def _spelling(self, word: str) -> str:
        """The model may be in any case, and may have no punctuation, which is then passed over."""
        word = word.encode(errors="replace").decode()
        known = (form for form in (word, word.capitalize(), word.upper()) if form in self._model)
        return next(known, word if any(map(str.isalnum, word)) else "")

    def _mean(self, numbers: list[int]) -> float:
        model, scores = self._model, []
        state, after = self._kenlm.State(), self._kenlm.State()
        model.BeginSentenceWrite(state)
        for number in numbers:
            if number == GAP:
                model.NullContextWrite(state)
            elif number != SILENT:
                word, is_stop = self._words[number]
                if word:
                    scores.append(model.BaseScore(state, word, after))
                    state, after = after, state
                if is_stop:
                    scores.append(model.BaseScore(state, "</s>", after))
                    model.BeginSentenceWrite(state)
        return sum(max(score, _FLOOR) for score in scores) / max(len(scores), 1) * log(10)


def checksum(source: Place) -> str:
    """The SHA-256 of the file that `--lm` names, once it is clear that it can be used."""
    _import_kenlm()
    if not source.is_file():
        raise UsageError(f"--lm {source} is not a file. Give an ARPA file, or a binary one of KenLM's.")
    return _copy(source, Path(os.devnull))


def adopt(source: Place, folder: Path) -> str:
    """Copy `source` into a model's folder, see that it loads, and give the checksum of what was read."""
    copied = _copy(source, folder / FILE)
    UserModel(folder / FILE, source)
    return copied


def _copy(source: Place, target: Path) -> str:
    """Unzipped, since not every build of KenLM can do that."""
    found = hashlib.sha256()
    with source.open("rb") as raw, target.open("wb") as copy:
        file = gzip.open(raw) if source.name.lower().endswith(".gz") else raw  # noqa: SIM115
        try:
            while block := file.read(1 << 20):
                found.update(block)
                copy.write(block)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise DataError(f"--lm {source} cannot be unzipped ({error}). Copy it again.") from None
    return found.hexdigest()


def _import_kenlm() -> Any:
    try:
        import kenlm
    except ImportError:
        raise UsageError(
            "A language model of your own (--lm) needs KenLM, to train and to generate. Install it with "
            f"`{install_command('kenlm')}`, which takes Python 3.11 or 3.12, a C++ compiler and cmake."
        ) from None
    return kenlm
