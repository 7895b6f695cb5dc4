PYTHON ?= python3
JOBS ?= 2
SOURCES := $(shell find benchmark cluster storage tasks -type d -not -name __pycache__)
# The tests start many interpreters, and without bytecode each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: quickstart test lint
quickstart: .venv/installed
	.venv/bin/skewbench run quickstart

test: .venv/installed
	.venv/bin/pytest -n $(JOBS) --dist loadgroup

lint: .venv/installed
	.venv/bin/pip install --quiet --editable ".[ci]" --config-settings editable_mode=strict
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	for platform in linux darwin win32; do .venv/bin/mypy --platform $$platform -p skewbench || exit; done
	.venv/bin/lint-imports --no-cache

# A strict install links each file, so it is repeated when a source folder gains one.
.venv/installed: pyproject.toml $(SOURCES)
	test -d .venv || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable ".[test]" --config-settings editable_mode=strict
	touch $@
