PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4

.PHONY: run test test-postgres test-services bench lint

run: .venv/.ready-to-run
	$(BIN)/cairn serve $(ARGS)

test: .venv/.ready-to-develop
	$(PYTEST) -m "not services" $(ARGS)

test-postgres: .venv/.ready-to-develop
	$(BIN)/python -m tests.services.servers $(PYTEST) -m database $(ARGS)

test-services: .venv/.ready-to-develop
	$(PYTEST) -m services $(ARGS)

bench: .venv/.ready-to-develop
	$(BIN)/python -m benchmarks $(ARGS)

lint: .venv/.ready-to-develop
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

# --inexact keeps uv itself, which the lock file does not list.
.venv/.ready-to-run: pyproject.toml uv.lock | $(BIN)/uv
	$(BIN)/uv sync --frozen --inexact --compile-bytecode --no-dev --python $(BIN)/python
	touch $@

.venv/.ready-to-develop: pyproject.toml uv.lock | $(BIN)/uv
	$(BIN)/uv sync --frozen --inexact --compile-bytecode --python $(BIN)/python
	touch $@ .venv/.ready-to-run
