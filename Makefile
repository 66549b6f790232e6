PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: audit test format test-llama test-examples benchmark

audit: $(READY)  ## the main job; ARGS="--data mine.csv" adds flags
	$(BIN)/perturb run $(ARGS)

test: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

format: $(READY)
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

test-llama: $(READY)  ## the judge against a real llama-server; needs micromamba
	benchmarks/llama-server.sh

test-examples: $(READY) .tools/ragas/.ready .tools/deepeval/.ready  ## the real Ragas and DeepEval, on a mock server
	RAGAS_PYTHON=$(CURDIR)/.tools/ragas/bin/python DEEPEVAL_PYTHON=$(CURDIR)/.tools/deepeval/bin/python \
		$(BIN)/pytest tests/test_examples.py

.tools/ragas/.ready: PACKAGES := ragas "langchain-community<0.4.2"
.tools/deepeval/.ready: PACKAGES := deepeval
.tools/%/.ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet $(PACKAGES)
	touch $@

benchmark: $(READY)  ## DATA=path/to/qa_test.parquet
	$(BIN)/python benchmarks/speed.py $(DATA) $(ARGS)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,onnx,dask]"
	touch $@
