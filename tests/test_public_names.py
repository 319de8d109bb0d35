"""What programs may rely on. Add to these lists, and never take from them."""

import pytest
import typer

import dnlg
import dnlg_pipelines
from dnlg_jobs import config
from dnlg_jobs.cli import app

_READING = "format table query sheet dates decimal text-column id-column"
_RUNNING = "engine workers cache"
_WORDING = "beam require ignore ban vary as-of max-chars"
_REVIEWED = "wording approved-only"
_PARSING = "lang parser parser-model"
_SCORING = "references texts reference-texts protocol model meteor max-rejected"
FLAGS = {
    "demo": _RUNNING,
    "setup": "parser lang",
    "train": "model dev texts dev-texts deep scheme method support lm morphology require ignore limit "
    "max-rejected "
    f"dry-run {_READING} {_PARSING} {_RUNNING}",
    "generate": "model out top keep explain baseline limit max-rejected previous max-fallback dry-run "
    f"only-missing {_READING} {_WORDING} {_REVIEWED} {_RUNNING}",
    "wording": f"model out limit max-rejected {_READING} {_WORDING} {_RUNNING}",
    "deepen": f"out scheme model format limit max-rejected {_PARSING} {_RUNNING}",
    "say": f"model top explain {_WORDING} {_REVIEWED}",
    "evaluate": f"deep training training-texts json ignore min-score max-score "
    f"{_SCORING} {_READING} {_RUNNING}",
    "run": f"set format texts dev-texts reference-texts meteor json previous dry-run max-chars "
    f"{_REVIEWED} {_RUNNING}",
    "submit": "profile set engine master deploy-mode runner image environment python "
    "cache previous json dry-run",
    "examples": f"out model rows llm llm-model style ignore cache force {_READING}",
    "check": f"model limit json only-missing {_READING} {_WORDING} {_REVIEWED}",
    "report": f"{_SCORING} {_READING} {_RUNNING}",
    "diff": "limit json",
    "export": "force with-input table column id-column",
    "prune": "older-than cache dry-run",
    "datasets": "",
}
KEYS = """
    data deep dev input references texts dev_texts reference_texts training training_texts model out previous
    format sheet dates decimal text_column id_column ignore keep limit max_rejected method scheme lang parser
    parser_model require top beam explain baseline ban vary protocol meteor json max_fallback min_score
    max_score engine workers cache beam_options spark_options dry_run profile master deploy_mode
    runner image environment python support lm morphology as_of wording approved_only max_chars only_missing
    table query export export_column
"""


def test_the_commands_and_their_flags():
    found = {
        name: {flag[2:] for each in command.params for flag in each.opts if flag.startswith("--")}
        for name, command in typer.main.get_command(app).commands.items()
    }
    assert found == {name: set(flags.split()) for name, flags in FLAGS.items()}


def test_the_configuration_keys():
    assert set(config.KEYS) == set(KEYS.split())


def test_the_python_names():
    errors = {"DnlgError", "DataError", "UsageError"}
    types = {"Model", "Record", "Fact", "Text", "Span", "Branch", "Forecast", "Report"}
    assert set(dnlg.__all__) == {"load", "train", "check", "evaluate", "report", *types, *errors}
    assert all(getattr(dnlg, name).__name__ == name and name in dir(dnlg) for name in dnlg.__all__)
    assert set(dnlg_pipelines.__all__) == {"GenerateTexts", "generate_texts"}


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("model", {"baseline": True}, "`baseline` does not apply"),
        ("model", {"bean": 5}, "no option `bean`"),
        ("tree_model", {"vary": True}, "`vary` does not apply"),
        ("tree_model", {"require": "name"}, "`require` does not apply"),
    ],
)
def test_an_option_that_a_model_cannot_use_is_refused(request, kind, options, message):
    with pytest.raises(dnlg.UsageError, match=message):
        dnlg.load(request.getfixturevalue(kind)).generate("name[Wren]", **options)
