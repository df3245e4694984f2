PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# Which torch to install; any release from 2.11 will do. A CPU build is a far smaller download.
TORCH ?= torch==2.13.0

.PHONY: demo test gpu

demo: $(VENV)/.installed
	$(BIN)/python -m spacy project run all

test: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

# Uses the host's own Python, which needs torch, Triton, numba, tqdm, filelock, psutil and
# pytest but no spaCy.
gpu:
	$(if $(CORPUS),,$(error Name a text file, as in: make gpu CORPUS=text8))
	$(PYTHON) -c "import sys, torch; torch.cuda.is_available() or sys.exit('torch finds no GPU.')"
	$(PYTHON) -m pytest tests/backends tests/training/test_train.py tests/methods/test_methods.py
	$(PYTHON) -m benchmarks.gpu "$(CORPUS)"

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "$(TORCH)" --editable .
	touch $@

$(VENV)/.installed-test: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	touch $@
