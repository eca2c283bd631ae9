BIN := .venv/bin
# Wheels only, so that nothing is ever compiled.
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --only-binary :all: \
	--constraint constraints.txt
# Installing compiles these.
CATALOGUES := $(wildcard evaluation/locale/*/LC_MESSAGES/*.po)

# The shell expands this one, so a folder's name may hold spaces or quotes.
export PHOTOS

.PHONY: run install test lint suitable-venv

run: .venv/installed
	@exec $(BIN)/iconic start $${PHOTOS:+"$$PHOTOS"} $(if $(PORT),--port $(PORT))

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# With the PYTHON that is named, or else python3 or any other on PATH that will do.
$(BIN)/pip:
ifdef PYTHON
	@$(PYTHON) check_platform.py
	$(PYTHON) -m venv .venv
else
	@command -v python3 >/dev/null || { echo "Iconic needs Python; install Python 3.13." >&2; exit 1; }
	@python=$$(python3 check_platform.py --choose) && "$$python" -m venv .venv
endif

# An earlier attempt may have made .venv with a Python that will not do.
suitable-venv: | $(BIN)/pip
	@$(BIN)/python check_platform.py || { echo "Delete .venv, then try again." >&2; exit 1; }

.venv/installed: pyproject.toml constraints.txt $(CATALOGUES) | suitable-venv
	@echo "Installing into .venv; the first time takes a minute or two." >&2
	@$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt $(CATALOGUES) | suitable-venv
	$(INSTALL) --editable '.[dev,postgres,s3]'
	@touch $@ .venv/installed
