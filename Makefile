PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo run test lint constraints

demo: .venv/has-demo
	$(BIN)/am4lab demo

run: .venv/has-bot
	$(BIN)/am4lab run

test: .venv/has-dev
	$(BIN)/pytest -n auto --maxprocesses 4

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Run it after changing the dependencies in pyproject.toml.
constraints:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate -q -o constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e ".$(if $(filter bot,$*),,[$*])"
	touch $@
