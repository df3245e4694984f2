PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN = $(VENV)/bin
# Which torch to install; any release from 2.11 will do.
TORCH ?= torch
TEACHER ?= sentence-transformers/all-MiniLM-L6-v2

.PHONY: demo vectors test gpu

demo: $(VENV)/.installed
	$(BIN)/python -m spacy project run all
	@echo "In this clone, one command installs that and runs it:"
	@echo "  make vectors CORPUS=my_text.txt"

# Without CORPUS, it goes on with the text of the last run, or with the sample.
vectors: $(VENV)/.installed-teacher
	$(BIN)/python -m spacy project run all . --vars.teacher "$(TEACHER)" $(if $(CORPUS),--vars.corpus "$(CORPUS)")

test: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

# Uses the host's own Python, from 3.12 on. docs/reference/gpu.md lists what it needs.
gpu: PYTHON = python3
gpu:
	$(if $(CORPUS),,$(error Name a text file, as in: make gpu CORPUS=text8))
	$(PYTHON) -m benchmarks.gpu "$(CORPUS)" $(if $(FULL_W2V),--full-w2v "$(FULL_W2V)")

$(VENV)/.installed: pyproject.toml .python-version
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "$(TORCH)" --editable ".[mediawiki]"
	$(BIN)/python -m spacy_w2v.install_gensim
	touch $@

$(VENV)/.installed-teacher: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[teacher]"
	touch $@

$(VENV)/.installed-test: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	touch $@
