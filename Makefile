PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run ui test test-slow test-browser test-ray test-llm lint docs models post-model agreement-model

run: $(INSTALLED) data/study.toml
	$(BIN)/climate-pipeline run data

ui: $(INSTALLED) data/study.toml
	$(BIN)/climate-pipeline ui data

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

test-slow: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest -m slow --numprocesses 2 --dist loadfile

test-browser: $(INSTALLED)
	$(BIN)/pytest -m browser

test-ray: $(INSTALLED)
	$(BIN)/pytest -m ray climate_pipeline_tests/test_cluster.py

test-llm: $(INSTALLED)
	$(BIN)/pytest -m llm climate_pipeline_tests/llm

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python docs/write_reference.py

# Trains the shipped models again and puts them in the package.
models: post-model agreement-model

# It is trained on from the post model of release 0.2.0.
post-model: $(INSTALLED) build/shipped/study.toml
	git restore --source 9a08970 climate_pipeline/shipped/stance
	$(call train,shipped,stance)

agreement-model: $(INSTALLED) build/shipped-agreement/study.toml
	$(call train,shipped-agreement,agreement)

define train
	$(BIN)/climate-pipeline run build/$(1) --job encoders
	cd build/$(1)/output/models/$(2)_encoder && \
		cp README.md scores.csv *.safetensors model.json $(CURDIR)/climate_pipeline/shipped/$(2)
endef

data/study.toml: | $(INSTALLED)
	$(BIN)/climate-pipeline init data --template sample

build/%/study.toml: | $(INSTALLED)
	$(BIN)/climate-pipeline init build/$* --template $*

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
