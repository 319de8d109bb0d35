"""One flat set of keys for every batch job, filled from flags or from a YAML file."""

import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
)
from pydantic_core import PydanticCustomError

from dnlg import storage
from dnlg.choices import Choices, Options, as_day
from dnlg.errors import UsageError
from dnlg.formats.files import yaml_text
from dnlg.parsers import ParserChoice
from dnlg.parsers.choice import PARSERS
from dnlg_jobs import databases
from dnlg_pipelines.engines import ENGINES

Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
Folder = Annotated[storage.Place, PlainValidator(lambda name: _place(name))]
LocalFolder = Annotated[Path, AfterValidator(lambda path: Path(path).expanduser())]
Limits = Annotated[dict[str, float], BeforeValidator(lambda given: _limits(given))]
Count = Annotated[int, Field(ge=1)]

Layer = tuple[str, Mapping[str, Any]]  # how a message names its source, and its keys

_NOTHING = ("", "~", "null")


def _one_of(names: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise PydanticCustomError("one_of", f"It should be one of: {', '.join(names)}")
        return name

    return AfterValidator(check)


class Config(BaseModel):
    """Each key is the flag of the same name; docs/commands.md describes them."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    data: Names = ()
    deep: Names = ()
    dev: Names = ()
    input: Names = ()
    references: Names = ()
    texts: Names = ()
    dev_texts: Names = ()
    reference_texts: Names = ()
    training: Names = ()
    training_texts: Names = ()
    model: Folder | None = None
    out: Folder | None = None
    previous: Folder | None = None

    export: str | None = Field(None, repr=False)
    export_column: str | None = None

    table: str | None = None
    query: str | None = None
    format: str | None = None
    sheet: Names = ()
    dates: Literal["dmy", "mdy", "as-written"] | None = None
    decimal: Literal["point", "comma", "as-written"] | None = None
    text_column: str | None = None
    id_column: str | None = None
    ignore: Names = ()
    keep: Names = ()
    only_missing: bool = False
    limit: Count | None = None
    max_rejected: float = Field(0.1, ge=0, le=1)

    method: Literal["fragments", "paper"] = "fragments"
    support: Literal["strict", "common"] = "strict"
    scheme: Literal["dsynt", "sr19"] | None = None
    lang: str = "en"
    parser: Annotated[str, _one_of(("auto", *PARSERS))] = "auto"
    parser_model: LocalFolder | None = None
    lm: Folder | None = None
    morphology: Folder | None = None
    require: Names = ()

    top: Count = 1
    beam: Count | None = None
    explain: bool = False
    baseline: bool = False
    ban: Names = ()
    vary: bool = False
    as_of: Annotated[str | None, BeforeValidator(as_day)] = None
    wording: Folder | None = None
    approved_only: bool = False
    max_chars: Count | None = None

    protocol: str | None = None
    meteor: bool = False
    as_json: bool = Field(False, alias="json")  # `json` is a method of pydantic's

    max_fallback: float | None = Field(None, ge=0, le=1)
    min_score: Limits = {}
    max_score: Limits = {}

    engine: Annotated[str, _one_of(ENGINES)] = "local"
    workers: Count | None = None
    cache: Folder | None = None
    beam_options: Names = ()
    spark_options: Names = ()
    dry_run: bool = False

    profile: LocalFolder | None = None
    master: str | None = None
    deploy_mode: Literal["client", "cluster"] | None = None
    runner: str | None = None
    image: str | None = None
    environment: str | None = None
    python: str | None = None

    def model_post_init(self, _: Any) -> None:
        """From here on a database is an input like any file, with no password in its name."""
        self.__dict__.update(databases.named_tables(self))
        databases.check_tables(self)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        if (update or {}).keys() & INPUT_KEYS:
            copy.__dict__.update(databases.named_tables(copy))
        return copy

    @property
    def engine_options(self) -> tuple[str, ...]:
        return getattr(self, f"{self.engine}_options", ())

    @property
    def parser_choice(self) -> ParserChoice:
        return ParserChoice(self.parser, self.lang, self.parser_model)

    @property
    def choices(self) -> Choices:
        return Choices.of(self.top, {name: getattr(self, name) for name in Options.__annotations__})


KEYS = tuple(field.alias or name for name, field in Config.model_fields.items())
INPUT_KEYS = (
    "data",
    "deep",
    "dev",
    "input",
    "references",
    "texts",
    "dev_texts",
    "reference_texts",
    "training",
    "training_texts",
)
SUBMIT_KEYS = ("profile", "master", "deploy_mode", "runner", "image", "environment", "python")


def from_flags(flags: Mapping[str, Any], options: Sequence[str] = ()) -> Config:
    """`options` are the arguments after `--`."""
    given = _given(flags)
    return _with_options(_validate(given, {key: f"--{key.replace('_', '-')}" for key in given}), options)


def from_file(
    path: Path, changes: Sequence[str], flags: Mapping[str, Any], options: Sequence[str] = ()
) -> Config:
    """Flags override `--set KEY=VALUE`, which overrides the file."""
    return _with_options(_validate(*_merge(_layers(path, changes, flags))), options)


def with_profile(path: Path, changes: Sequence[str], flags: Mapping[str, Any]) -> dict[str, Any]:
    """The keys with the profile's laid over the file's: checked, but as written, so URIs are still whole."""
    layers = _layers(path, changes, flags)
    values, origins = _merge(layers)
    if "profile" in values:
        profile = _validate({"profile": values["profile"]}, origins).profile or path
        layers.insert(1, (f"{profile}: ", _read(profile)))
        values, origins = _merge(layers)
    _validate(values, origins)
    return values


def from_keys(values: Mapping[str, Any], options: Sequence[str] = ()) -> Config:
    return _with_options(_validate(*_merge([("", values)])), options)


def _layers(path: Path, changes: Sequence[str], flags: Mapping[str, Any]) -> list[Layer]:
    return [
        (f"{path}: ", _read(path)),
        *(("--set ", _change(change)) for change in changes),
        ("--", _given(flags)),
    ]


def _merge(layers: Iterable[Layer]) -> tuple[dict[str, Any], dict[str, str]]:
    """The last value of each key, and where it was written."""
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for prefix, layer in layers:
        for written, value in layer.items():
            key = _known(written, prefix)
            values[key], origins[key] = value, prefix + written
    return {key: value for key, value in values.items() if value not in _NOTHING}, origins


def _with_options(config: Config, options: Sequence[str]) -> Config:
    """They follow the file's, so the last word is the command line's."""
    if "engine" not in config.model_fields_set and (options or config.beam_options):
        config = config.model_copy(update={"engine": "beam"})
    if config.engine == "local":
        if options:
            raise UsageError(
                "The engine `local` takes no options after `--`. Give --engine beam or spark; "
                "dnlg's own flags go before the `--`."
            )
        return config
    key = f"{config.engine}_options"
    return config.model_copy(update={key: (*config.engine_options, *options)})


def _place(name: Any) -> storage.Place:
    if not isinstance(name, str | storage.Place):
        raise ValueError("it should be one path or URI")
    return storage.place(name)


def _limits(given: Any) -> Any:
    """A mapping in YAML, or `bleu=60` from a flag."""
    if isinstance(given, str | list | tuple):
        return dict(str(each).partition("=")[::2] for each in ([given] if isinstance(given, str) else given))
    return given


def _given(flags: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in flags.items() if value is not False and value not in (None, (), [])}


def _read(path: Path) -> dict[str, Any]:
    storage.place(path)  # refuses a URI
    try:
        yaml_text.check_size(text := yaml_text.read_text(path), str(path))
        # Every scalar stays a string, or YAML would read `lang: no` as false and a column `010` as 8.
        document = yaml.compose(text, yaml.BaseLoader)
        values = yaml.BaseLoader("").construct_document(document) if document else None
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}. Give the path of a YAML file.") from None
    except yaml.YAMLError as error:
        raise yaml_text.invalid(str(path), error) from None
    if document is None or not isinstance(values, dict):
        raise UsageError(f"{path} holds no keys. Write one `key: value` a line, such as `data: train.csv`.")
    keys = [key.value.replace("-", "_") for key, _ in document.value]
    if repeated := next((key for key in keys if keys.count(key) > 1), None):
        raise UsageError(f"{path} gives {repeated!r} twice. Give it once; several values go in a list.")
    return values


def _change(change: str) -> dict[str, Any]:
    key, equals, value = change.partition("=")
    if not equals:
        raise UsageError(f"--set {change} has no value. Write it as KEY=VALUE, such as --set top=5.")
    try:
        if not value.startswith("["):
            return {key.strip(): value}
        yaml_text.check_size(value, f"--set {key}")
        return {key.strip(): yaml.load(value, yaml.BaseLoader)}
    except yaml.YAMLError:
        raise UsageError(f"--set {change} is not a valid list. Write it as {key}=[a, b].") from None


def _known(written: str, prefix: str) -> str:
    key = written.strip().replace("-", "_")
    if key not in KEYS:
        (nearest,) = difflib.get_close_matches(key.lower(), KEYS, 1, cutoff=0)
        raise UsageError(
            f"{prefix}{written} is not a key; the nearest is '{nearest}'. The keys: {', '.join(KEYS)}."
        )
    return key


def _validate(values: Mapping[str, Any], origins: Mapping[str, str]) -> Config:
    if "://" in str(values.get("parser_model")):
        raise UsageError(
            f"{origins['parser_model']} is a URI. Give a local folder; dnlg sends it to the workers."
        )
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        problems = (
            f"{origins[str(each['loc'][0])]} is {each['input']!r}. {each['msg']}." for each in error.errors()
        )
        raise UsageError("\n".join(problems)) from None
