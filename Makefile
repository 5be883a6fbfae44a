PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: run setup test test-deployment check bench starter translations

run: setup
	@exec $(BIN)/keycell up --port $(PORT)

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --editable .
	@touch $@

test: setup
	$(BIN)/pytest

test-deployment: setup
	$(BIN)/pytest tests/deployment/test_*.py

check: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	KEYCELL_HOME=.venv/check-home $(BIN)/keycell makemigrations --check --dry-run

bench: setup
	@$(BIN)/python -m benchmarks $(NAME)

translations: setup
	KEYCELL_HOME=.venv/check-home $(BIN)/keycell makemessages --all --no-location --no-wrap --no-obsolete
	KEYCELL_HOME=.venv/check-home $(BIN)/keycell compilemessages --ignore .venv

starter: setup
	$(BIN)/python -m benchmarks.starter $(KINDS)
