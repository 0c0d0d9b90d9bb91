PYTHON ?= python3
BIN := .venv/bin

# One thread a process, and an allocator that keeps its pages, which saves a tenth of the time.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
	MALLOC_TRIM_THRESHOLD_=2000000000 MALLOC_MMAP_THRESHOLD_=33000000 \
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal
QUICK := tests/audit tests/data tests/io tests/numerics tests/release tests/results tests/training \
	tests/cli/test_commands.py tests/theory/test_reference.py

.PHONY: demo check test lint benchmark

demo: .venv/installed-base
	$(BIN)/curvecast demo

check: lint
	$(PYTEST) $(QUICK)

test: lint
	$(BIN)/mypy
	$(PYTEST)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed-base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed-base
