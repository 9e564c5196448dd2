PYTHON ?= python3
# The CPU build of torch, which spares a download of several GB. See docs/install.md for a GPU.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
PIP = .venv/bin/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test lint bench

run: .venv/.run
	.venv/bin/qnlp dashboard

test: .venv/.dev
	.venv/bin/python -m pytest

lint: .venv/.dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: .venv/.bench
	.venv/bin/python -m benchmarks $(ARGS)

.venv/.torch: constraints.txt
	$(PYTHON) -c 'import sys; sys.exit("QNLP Lens needs Python 3.11 or newer." if sys.version_info < (3, 11) else 0)'
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	$(PIP) --no-deps --retries 0 --timeout 20 --index-url $(TORCH_INDEX) torch || $(PIP) torch
	touch $@

.venv/.run: .venv/.torch pyproject.toml
	@echo "Installing QNLP Lens into .venv. The first time takes a few minutes."
	$(PIP) --editable .
	touch $@

.venv/.dev .venv/.bench: .venv/.%: .venv/.torch pyproject.toml
	$(PIP) --editable ".[$*]"
	touch $@
