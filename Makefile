PYTHON ?= python3
BIN := .venv/bin
RUNNABLE := .venv/runnable
READY := .venv/installed
INSTALL := $(BIN)/python -m uv pip install --quiet --compile-bytecode --python $(BIN)/python

.PHONY: run reference test lint install-check benchmark qt-libraries

run: $(RUNNABLE) qt-libraries
	$(BIN)/tsp-studio $(ARGS)

test: $(READY) qt-libraries
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install-check: $(READY) qt-libraries
	bash .ci/install-check

# The public names load on first use, so they are imported before pdoc looks for them.
reference: $(READY)
	$(BIN)/python -c 'from tsp_core import *; from pdoc.__main__ import cli; cli()' \
		--docformat google --output-directory build/reference tsp_core \
		$(addprefix tsp_core.,engine kinds operators session experiments tables)

benchmark: $(READY) qt-libraries
	$(INSTALL) --group benchmark
	$(BIN)/python -m tests.benchmarks $(ARGS)

qt-libraries:
	@sh .ci/qt-libraries

# An editable install copies the resources, so it depends on their folders too.
$(RUNNABLE): pyproject.toml $(shell find resources -type d)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(INSTALL) --reinstall-package tsp-studio --editable .
	$(BIN)/python -m compileall -q core tsp_studio
	touch $@

$(READY): $(RUNNABLE)
	$(INSTALL) --editable '.[dev]'
	touch $@
