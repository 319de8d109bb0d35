from pathlib import Path

import pytest
import typer.main

from dnlg.errors import UsageError
from dnlg_jobs import config
from dnlg_jobs.cli import app

ALIASES = "data: [&a0 [x], " + ", ".join(f"&a{n + 1} [*a{n}, *a{n}]" for n in range(20)) + "]"


@pytest.fixture
def load(tmp_path):
    def load(text, *changes, **flags):
        (tmp_path / "conf.yaml").write_text(text)
        return config.from_file(tmp_path / "conf.yaml", changes, flags)

    return load


def test_every_flag_has_a_key():
    commands = typer.main.get_command(app).commands
    names = "train", "generate", "evaluate", "prune", "submit"
    flags = {flag.name for name in names for flag in commands[name].params} - {
        "conf",
        "changes",
        "older_than",
    }
    assert flags == set(config.KEYS) - {"beam_options", "spark_options", "export", "export_column"}


def test_values_are_read_as_written(load):
    loaded = load(
        "data: a.csv\nignore: [010, no]\nlang: no\nmax-rejected: 0.5\ntext_column: x\nbeam:\njson: yes"
    )
    assert (loaded.data, loaded.ignore, loaded.lang) == (("a.csv",), ("010", "no"), "no")
    assert (loaded.max_rejected, loaded.text_column, loaded.beam, loaded.as_json) == (0.5, "x", None, True)


def test_flags_override_set_which_overrides_the_file(load):
    changes = "top=3", "workers=3", "input=[a, b]", "dev=*.csv", "references="
    loaded = load("top: 2\nworkers: 2\nmodel: ~/m\nreferences: r.csv", *changes, workers=4, cache=None)
    assert (loaded.top, loaded.workers, loaded.model) == (3, 4, Path.home() / "m")
    assert (loaded.input, loaded.dev, loaded.references) == (("a", "b"), ("*.csv",), ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "conf.yaml").write_bytes("input: &new été.csv\r\nreferences:\u00a0*new\r\n".encode(encoding))
    loaded = config.from_file(tmp_path / "conf.yaml", (), {})
    assert loaded.input == loaded.references == ("été.csv",)


def test_zero_is_a_value():
    assert config.from_flags({"max_rejected": 0.0}).max_rejected == 0


@pytest.mark.parametrize(
    ("text", "changes", "message"),
    [
        ("refrences: a", [], "conf.yaml: refrences is not a key; the nearest is 'references'"),
        ("top: 1", ["protocl=e2e"], "--set protocl is not a key; the nearest is 'protocol'"),
        ("top: 1", ["top"], "KEY=VALUE"),
        ("top: 1", ["data=[a"], "not a valid list"),
        ("top: many", [], "conf.yaml: top is 'many'"),
        ("method: neural", [], "'fragments' or 'paper'"),
        ("max-rejected: 1\nmax_rejected: 0", [], "twice"),
        ("parser_model: s3://bucket/parser", [], "is a URI"),
        ("data: [a", [], "not valid YAML"),
        ("- a", [], "holds no keys"),
        ("", [], "holds no keys"),
        ("dates: ymd", [], "'dmy', 'mdy' or 'as-written'"),
        pytest.param("data: " + "[" * 40 + "]" * 40, [], "nested more than 32", id="nesting"),
        pytest.param("#" * 1_000_001, [], "more than 1,000,000 bytes", id="size"),
        pytest.param(ALIASES, [], "counting its aliases", id="aliases"),
    ],
)
def test_mistakes_are_named(load, text, changes, message):
    with pytest.raises(UsageError, match=message):
        load(text, *changes)
