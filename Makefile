PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run ui test test-browser test-ray lint models

run: $(INSTALLED) data/study.toml
	$(BIN)/climate-pipeline run data

ui: $(INSTALLED) data/study.toml
	$(BIN)/climate-pipeline ui data

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

test-browser: $(INSTALLED)
	$(BIN)/pytest -m browser

test-ray: $(INSTALLED)
	$(BIN)/pytest -m ray climate_pipeline_tests/test_cluster.py

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Trains the shipped models again and puts them in the package.
models: $(INSTALLED) build/shipped/study.toml
	$(BIN)/climate-pipeline run build/shipped --job encoders
	for task in stance agreement; do \
		cd build/shipped/output/models/$${task}_encoder && \
		cp README.md model.json model.safetensors seen.safetensors $(CURDIR)/climate_pipeline/shipped/$$task && \
		cd $(CURDIR) || exit 1; \
	done

data/study.toml: | $(INSTALLED)
	$(BIN)/climate-pipeline init data --template sample

build/shipped/study.toml: | $(INSTALLED)
	$(BIN)/climate-pipeline init build/shipped --template shipped

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
