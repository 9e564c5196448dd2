PYTHON ?= python3
# The CPU build of torch spares a download of several GB. Set this to auto for a GPU.
TORCH_BACKEND ?= cpu
TORCH = $(shell grep '^torch==' constraints.txt)
PIP = .venv/bin/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test lint bench

run: .venv/.run
	.venv/bin/qnlp dashboard

test: .venv/.dev
	.venv/bin/python -m pytest

lint: .venv/.dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	mkdir -p .venv/packages && ln -sfn ../../dashboard .venv/packages/qnlp_dashboard
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: .venv/.bench
	.venv/bin/python -m benchmarks $(ARGS)

.venv/.torch: constraints.txt
	$(PYTHON) -c 'import sys; sys.exit("QNLP Lens needs Python 3.11 or newer." if sys.version_info < (3, 11) else 0)'
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	@# pip has that build only where it was set up to. uv knows where PyTorch publishes it.
	$(PIP) --no-deps "$(TORCH)+$(TORCH_BACKEND)" 2>/dev/null || { $(PIP) uv && \
	  .venv/bin/uv pip install --python .venv --no-deps --torch-backend $(TORCH_BACKEND) "$(TORCH)"; }
	touch $@

.venv/.run: .venv/.torch pyproject.toml
	@echo "Installing QNLP Lens into .venv. The first time takes a few minutes."
	$(PIP) --editable .
	touch $@

.venv/.dev .venv/.bench: .venv/.%: .venv/.torch pyproject.toml
	$(PIP) --editable ".[$*]"
	touch $@
