# Each target sets up .venv first. Choose the interpreter with PYTHON=python3.12.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint wheel bench clean

demo: .venv/with-navbake
	@mkdir -p build
	$(BIN)/navbake bake fixtures/demo.obj -o build/demo.nav
	$(BIN)/navbake path build/demo.nav --from 2,0,2 --to 18,1.5,6

# The kernels come first, or each of pytest's processes would compile them for itself.
test: .venv/with-test
	$(BIN)/navbake warmup
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 --dist loadfile

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Writes to dist/ a wheel for this platform, with the kernels compiled.
wheel: .venv/with-wheel
	$(BIN)/python -m scripts.build_wheel

# Needs g++ and librecast-dev. LEVELS=folder takes real levels instead of generated ones.
bench: .venv/with-navbake
	$(BIN)/python -m benchmarks.bakes $(if $(LEVELS),"$(LEVELS)")
	$(BIN)/python -m benchmarks.versus $(if $(LEVELS),"$(LEVELS)")

clean:
	rm -rf .venv build dist navbake.egg-info

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "navbake needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/with-navbake: pyproject.toml | $(BIN)/pip
	$(PIP) --editable .
	@touch $@

.venv/with-test .venv/with-dev .venv/with-wheel: .venv/with-%: pyproject.toml | $(BIN)/pip
	$(PIP) --editable '.[$*]'
	@touch $@ .venv/with-navbake
