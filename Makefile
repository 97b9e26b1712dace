PYTHON ?= python3
BIN := .venv/bin
LIBRARY := .venv/library
INSTALLED := .venv/installed
# Triton exists only for Linux.
WITHOUT_TRITON := $(if $(filter Linux,$(shell uname)),,--skip_file_glob '*_triton.ipynb')

.PHONY: install demo test lint export lab docs check-site check-install check-lowest poster

install: $(INSTALLED)

# The library alone, which is all that the demo needs.
$(LIBRARY): settings.ini setup.py constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/drcove fetch parser
	touch $@

$(INSTALLED): $(LIBRARY)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: $(LIBRARY)
	$(BIN)/drcove demo --force

test: lint
	$(BIN)/python scripts/export.py --check
	$(BIN)/nbdev_test --n_workers 2 $(WITHOUT_TRITON)
	$(BIN)/pytest -q

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

poster: install
	$(BIN)/drcove fetch relations
	$(BIN)/python -m benchmarks.poster

export: install
	$(BIN)/python scripts/export.py

lab: install
	$(BIN)/jupyter lab --notebook-dir=. nbs/tutorials/00_tour.ipynb

docs: install
	$(BIN)/python scripts/build_site.py

check-site: docs
	$(BIN)/python scripts/check_layout.py

check-install:
	$(PYTHON) scripts/check_install.py

check-lowest:
	$(PYTHON) scripts/check_lowest.py
