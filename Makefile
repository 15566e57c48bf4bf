PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
READY := .venv/ready
HEAVY := .venv/heavy
# As variables, the constraints also reach the environment in which pip builds the package.
INSTALL := PIP_CONSTRAINT=constraints.txt PIP_BUILD_CONSTRAINT=constraints.txt $(BIN)/pip install --quiet

.PHONY: run lab test test-full test-slow check export outputs docs bench lock

run: $(READY)  ## Run the embedded example from model to report
	$(BIN)/lt-sdk run --out out

lab: $(READY)  ## Open the notebooks in JupyterLab
	$(BIN)/jupyter lab nbs

test: $(READY)  ## The quick tests and notebooks; needs no network after the set-up
	$(BIN)/pytest -n 2 -m "not full and not slow"

test-full: $(HEAVY)  ## The longer tests, and those that need PyTorch, TensorFlow or Chromium, or install the package
	$(BIN)/python tools/chromium.py
	TQDM_DISABLE=1 $(BIN)/pytest -n 2 -m "full and not slow"

test-slow: $(HEAVY)  ## Real networks at full size, and ONNX's own suite; prints the figures of the Validation page
	TQDM_DISABLE=1 $(BIN)/pytest -n 2 -m slow -raP --show-capture=stdout

check: $(READY)  ## Style, types, import order, and that lt_sdk/ is what the notebooks export
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python tools/export.py --check

export: $(READY)  ## Write lt_sdk/ from the notebooks
	$(BIN)/ruff format --quiet nbs
	$(BIN)/nbdev-clean
	$(BIN)/python tools/export.py

outputs: $(HEAVY)  ## Run the notebooks and save what they show, for the site
	find nbs -name '*.ipynb' -not -path '*/.*' | xargs -P 2 -n 1 $(BIN)/python tools/run_notebook.py --save
	$(BIN)/nbdev-clean

docs: $(READY)  ## Build the site into _docs/; needs Quarto, or micromamba to fetch it
	$(BIN)/python tools/build_site.py

bench: $(READY)  ## Speed against peers, written into the docs; downloads models and PyTorch
	$(INSTALL) --editable ".[bench]"
	$(BIN)/python benchmarks/run.py

lock: $(READY)  ## Choose the newest versions that settings.ini allows, and write constraints.txt
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate setup.py --output-file constraints.txt

$(READY): settings.ini setup.py pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable ".[zoo,pandas,dask,lab,dev]"
	touch $@

$(HEAVY): $(READY)
	$(INSTALL) --editable ".[torch,tensorflow,models]"
	touch $@
