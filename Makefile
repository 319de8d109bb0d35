# Each target does its own set-up, and skips it until pyproject.toml or constraints.txt changes.
PYTHON ?= python3
VENV ?= .venv

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt --editable
LIST_EXTRAS := import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"], sep=",")

.PHONY: demo test lint test-corpora

demo: $(VENV)/.base-ready
	$(BIN)/dnlg demo

test: lint
	$(BIN)/pytest

lint: $(VENV)/.extras-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-corpora: $(VENV)/.extras-ready
	$(BIN)/pytest -m corpora

$(VENV)/.base-ready: pyproject.toml constraints.txt
	@sh scripts/check-system.sh "$(PYTHON)"
	test -x $(BIN)/pip || "$(PYTHON)" -m venv $(VENV)
	$(INSTALL) .
	$(BIN)/dnlg setup --parser spacy
	@touch $@

# Apart from the base, so that the demo does not wait for torch.
$(VENV)/.extras-ready: $(VENV)/.base-ready
	$(INSTALL) ".[$$($(BIN)/python -c '$(LIST_EXTRAS)')]"
	@touch $@
