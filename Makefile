# Each target does its own set-up. It needs Python 3.11 or later.
PYTHON ?= $(shell command -v python3 || command -v python3.11 || echo python)
VENV ?= .venv
BIN = $(VENV)/bin
# Tests start orgos thousands of times, and would compile it each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow test-integration test-lowest lint docs bench

demo: $(VENV)/.base
	@$(BIN)/orgos demo

test: $(VENV)/.dev
	$(BIN)/pytest -q -n auto

# Long simulations, and tests that start many processes.
test-slow: $(VENV)/.dev
	$(BIN)/pytest -q -n auto -m slow

IN_FIREFOX = FIREFOX=$(abspath .tools/firefox/bin/firefox) PYTHONPATH=$(abspath .tools/firefox/python)

# Real agent CLIs, Chromium, Firefox and Temporal, installed into .tools/. It needs npm and micromamba.
test-integration: $(VENV)/.dev
	for script in tests/integration/install-*.sh; do PATH="$(abspath $(BIN)):$$PATH" bash $$script || exit 1; done
	$(BIN)/pytest -q -m integration
	$(IN_FIREFOX) $(BIN)/pytest -q -m integration tests/integration/test_dashboard*.py

# The lowest version of each dependency that pyproject.toml allows.
test-lowest: $(VENV)/.dev
	$(PYTHON) -m venv .tools/lowest
	$(BIN)/python tests/lowest.py > .tools/lowest/constraints.txt
	.tools/lowest/bin/pip install -q -c .tools/lowest/constraints.txt -e '.[test]'
	.tools/lowest/bin/pytest -q -n auto -m "not integration"

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.dev
	$(BIN)/python -m tests.reference > docs/commands.md
	$(BIN)/python -m tests.event_reference > docs/events.md

# A few minutes. `make bench LARGE=1` adds the largest sizes, and takes far longer.
bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks.core
	$(BIN)/python -m benchmarks.gate
	$(BIN)/python -m benchmarks.mcp_calls
	$(BIN)/python -m benchmarks.age --years 1 $(if $(LARGE),3 10)
	$(BIN)/python -m benchmarks.serve $(if $(LARGE),--idle 45 --wakes 21,--idle 15 --wakes 5)
	$(BIN)/python -m benchmarks.receipts --runs 7
	$(BIN)/python -m benchmarks.search
	$(BIN)/python -m benchmarks.tasks --sizes 1000 $(if $(LARGE),10000)
	$(BIN)/python -m benchmarks.dashboard --signals $(if $(LARGE),10000,1000)
	$(BIN)/python -m benchmarks.sync --runs 3 --archived 0 $(if $(LARGE),10000) --machines 2 4 $(if $(LARGE),8)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[dev]'
	@touch $@
