# Each target sets up what it needs in .venv. In an environment of your own: make test BIN=$CONDA_PREFIX/bin
PYTHON ?= python3
BIN ?= .venv/bin
ARGS ?=
needs = $(if $(filter .venv/bin,$(BIN)),.venv/.$(1))

.PHONY: serve lab test bench

serve: $(call needs,base)
	$(BIN)/python -m pdeid serve $(ARGS)

lab: $(call needs,lab)
	$(BIN)/python -m jupyterlab notebooks/tour.ipynb $(ARGS)

# The two test processes get one thread each, or their libraries' threads would spin against each other.
test: $(call needs,dev)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

bench: $(call needs,dev)
	$(BIN)/python -m benchmarks $(ARGS)

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv/.lab: .venv/.base
	.venv/bin/pip install --quiet --editable '.[lab]'
	touch $@

.venv/.dev: .venv/.base
	.venv/bin/pip install --quiet --editable '.[dev]' torch==2.13.0
	touch $@
