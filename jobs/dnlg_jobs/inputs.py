"""How each of a job's inputs is read: which of them `format` is meant for, and where their texts are."""

from collections.abc import Sequence
from dataclasses import dataclass

from dnlg.formats import ReadOptions, find_files, pair_texts, plan_pieces
from dnlg.formats.registry import format_of, is_another_format
from dnlg_jobs.config import Config


@dataclass(frozen=True)
class Known:
    """The data that a system learned from, against which its texts are new or not."""

    names: tuple[str, ...]
    options: ReadOptions


def read_options(config: Config, text_files: tuple[tuple[str, str], ...] = ()) -> ReadOptions:
    return ReadOptions(
        config.format,
        config.text_column,
        config.id_column,
        config.ignore,
        config.keep,
        text_files=text_files,
        sheets=config.sheet,
        dates=config.dates,
        decimal=config.decimal,
        only_missing=config.only_missing,
    )


def for_training(config: Config) -> ReadOptions:
    data = pair_texts(config.data, config.texts, config.format)
    return read_options(config, data + pair_texts(config.dev, config.dev_texts, config.format, "--dev-texts"))


def for_references(config: Config) -> ReadOptions:
    flag = "--reference-texts" if config.data else "--texts"
    return read_options(config, pair_texts(config.references, config.reference_texts, config.format, flag))


def known_texts(config: Config) -> Known:
    """`training`, or else `data` unless that is raw text, which has no rows to compare with."""
    names = config.training or config.data
    config = with_format_for(names, config)
    if config.training or config.training_texts:
        texts = pair_texts(config.training, config.training_texts, config.format, "--training-texts")
    elif names and all(format_of(path, config.format).name != "text" for path in find_files(names)):
        texts = pair_texts(names, config.texts, config.format)
    else:
        names, texts = (), ()
    return Known(names, read_options(config.model_copy(update={"id_column": None}), texts))


def check_reference_texts(config: Config) -> None:
    """Find missing or uneven files of texts now, and not after training."""
    options = ReadOptions(config.format, texts=True, text_files=for_references(config).text_files)
    files = find_files(config.references) if config.references else []
    if parallel := [str(path) for path in files if format_of(path, config.format).parallel]:
        plan_pieces(parallel, options)


def with_format_for(names: Sequence[str], config: Config) -> Config:
    """One `format` serves several inputs, so it passes over those that are plainly in another.

    If that is all of them, the user means to override the detection.
    """
    if not (format := config.format) or not names:
        return config

    def is_other(inputs: Sequence[str]) -> bool:
        return is_another_format(format, find_files(inputs)[0])

    given = filter(None, (config.data, config.input, config.references, config.training))
    passed_over = is_other(names) and not all(map(is_other, given))
    return config.model_copy(update={"format": None}) if passed_over else config
