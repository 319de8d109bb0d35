# Each target does its own set-up, and skips it until pyproject.toml or constraints.txt changes.
PYTHON ?= python3
VENV ?= .venv

BIN := $(VENV)/bin
WEED := $(VENV)/seaweedfs/bin/weed
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt --editable
LIST_EXTRAS := import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"], sep=",")

.PHONY: demo test lint test-install test-corpora bench bench-speed browser postgres

demo: $(VENV)/.base-ready
	$(BIN)/dnlg demo

test: lint $(VENV)/.german-ready $(WEED) browser postgres
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# For example: make test-install FROM="wheel sdist git"
FROM ?= wheel
test-install: $(VENV)/.extras-ready
	for source in $(FROM); do sh scripts/check-install.sh $$source "$(abspath $(BIN))/python" || exit; done

lint: $(VENV)/.extras-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-corpora: $(VENV)/.extras-ready
	$(BIN)/pytest -m corpora

# For example: make bench ARGS="--corpora ~/corpora --tables scores beams --only e2e"; --real DIR adds tables of your own
bench: $(VENV)/.extras-ready
	$(BIN)/python -m benchmarks $(ARGS)

# For example: make bench-speed ARGS="--corpora ~/corpora --treebanks ~/treebanks --real ~/tables --only table template"
bench-speed: $(VENV)/.extras-ready
	$(BIN)/python -m benchmarks.speed $(ARGS)

$(VENV)/.base-ready: pyproject.toml constraints.txt
	@sh scripts/check-system.sh "$(PYTHON)"
	test -x $(BIN)/pip || "$(PYTHON)" -m venv $(VENV)
	$(INSTALL) .
	$(BIN)/dnlg setup --parser spacy
	@touch $@

# Apart from the base, so that the demo does not wait for torch.
$(VENV)/.extras-ready: $(VENV)/.base-ready
	@sh scripts/check-system.sh "$(BIN)/python" extras
	$(INSTALL) ".[$$($(BIN)/python -c '$(LIST_EXTRAS)')]"
	@touch $@

# The tests parse German with spaCy's real model.
$(VENV)/.german-ready: $(VENV)/.base-ready
	$(BIN)/dnlg setup --parser spacy --lang de
	@touch $@

# The S3 server of the tests, which skip without it.
$(WEED): | $(VENV)/.base-ready
	@if command -v micromamba >/dev/null; then \
		micromamba create --yes --quiet --prefix "$(abspath $(VENV))/seaweedfs" \
			--override-channels --channel conda-forge seaweedfs=4.18; \
	else \
		echo "Note: micromamba is not installed, so the S3 tests need SeaweedFS's weed on PATH." >&2; \
	fi

# The browser of the report's tests, which skip without it.
browser:
	@if command -v chromium >/dev/null || command -v chromium-browser >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update --quiet && \
		DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends chromium fonts-liberation; \
	else \
		echo "Note: the report's browser tests need chromium on PATH. Install it with your package manager." >&2; \
	fi

# The database server of the tests, which start their own and skip without it.
# Root gets Debian's: the server will not run as root, and another user may be unable to reach $(VENV).
postgres: | $(VENV)/.base-ready
	@if command -v initdb >/dev/null || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 \
		|| test -x $(VENV)/postgresql/bin/initdb; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update --quiet && \
		DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends postgresql; \
	elif command -v micromamba >/dev/null; then \
		micromamba create --yes --quiet --prefix "$(abspath $(VENV))/postgresql" \
			--override-channels --channel conda-forge postgresql; \
	else \
		echo "Note: the PostgreSQL tests need initdb on PATH. Install PostgreSQL with your package manager." >&2; \
	fi
