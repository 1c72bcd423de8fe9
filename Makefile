PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: help demo test lint emoji-names constraints

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

demo: .venv/installed ## replay real typing on a simulated fleet, into runs/demo (ARGS=--overwrite to repeat)
	@if [ -z "$(ARGS)" ] && [ -f runs/demo/report.html ] && [ ! -d runs/demo/simulate.unfinished ]; then \
		echo "The demo has run: see runs/demo/report.html. To repeat it: make demo ARGS=--overwrite"; \
	else \
		exec $(BIN)/fedkey simulate --out runs/demo $(ARGS); \
	fi

test: lint ## run the linters and the tests (installs torch)
	$(BIN)/pytest -q -n 2 $(ARGS)

lint: .venv/installed-dev ## run ruff, mypy and the import contracts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

emoji-names: .venv/installed-dev ## write the words that name emoji, from the emoji package
	$(BIN)/python -m fedkey_export.emoji_names > device_sim/fedkey_device/emoji_names.txt

constraints: ## pin the newest versions that pyproject.toml allows (needs uv)
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o constraints.txt --upgrade

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "fedkey needs Python 3.11 or later. Name one: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing fedkey into .venv"
	@$(INSTALL) -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing fedkey, torch and the test tools into .venv"
	@$(INSTALL) -e '.[torch,dev]'
	@touch $@ .venv/installed
