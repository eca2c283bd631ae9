PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

# The shell expands this one, so a folder's name may hold spaces or quotes.
export PHOTOS

.PHONY: run test lint

run: .venv/installed
	@exec $(BIN)/iconic start $${PHOTOS:+"$$PHOTOS"} $(if $(PORT),--port $(PORT))

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("Iconic needs Python 3.11 or later; name one with PYTHON=..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv; the first time takes a minute or two." >&2
	@$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev,postgres,s3]'
	@touch $@ .venv/installed
