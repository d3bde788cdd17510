PYTHON ?= python3
BIN := .venv/bin
UV := .uv/bin/uv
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

# uv finds the Python that .python-version names, or fetches it.
$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet uv

.venv/.ready-to-run: pyproject.toml uv.lock .python-version | $(UV)
	$(UV) sync --frozen --inexact --compile-bytecode --no-dev
	touch $@

.venv/.ready-to-develop: pyproject.toml uv.lock .python-version | $(UV)
	$(UV) sync --frozen --inexact --compile-bytecode
	touch $@ .venv/.ready-to-run
