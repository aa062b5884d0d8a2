PYTHON ?= python3
BIN := .venv/bin
# The tests start many processes, and each would otherwise compile every module again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo quick test lowest lint bench faults

demo: .venv/installed
	$(BIN)/gatework demo $(ARGS)

quick: .venv/installed-dev
	$(BIN)/pytest @tests/quick.txt $(ARGS)

# The tests already fill every core, so NumPy's own threads would only spin. The slow folders sort first.
test: .venv/installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

# The test tools stay at their latest, and may raise a version that they share.
lowest: .venv/installed-dev
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python .venv-lowest --prerelease disallow --editable '.[dev]'
	$(MAKE) test BIN=.venv-lowest/bin --old-file=.venv/installed-dev

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

faults: .venv/installed-dev
	$(BIN)/pytest -m full $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Gatework into .venv; the first time takes a minute or two."
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	@echo "Installing Gatework and its test tools into .venv; the first time takes a minute or two."
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
