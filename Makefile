PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PINS ?= constraints.txt
INSTALL := $(BIN)/python -m pip install --quiet --constraint $(PINS) --editable
# uv has an environment of its own, so that the tests run without it on PATH.
UV := .agents/uv/bin/uv
COMPILE := $(UV) pip compile pyproject.toml --quiet --no-annotate
LOWEST := .agents/lowest
# `make test-agents AGENTS=latest` takes the agents' newest versions, to catch format changes.
AGENTS ?= pinned
# Where `make quality` keeps the public repositories, each as OWNER+NAME.
CLONES ?= build/clones
NPM := $(CURDIR)/.agents/$(AGENTS)
WINDOWS := $(CURDIR)/.agents/windows
# One more than there are cores, because many tests wait for a lock or a time limit.
WORKERS ?= $(shell expr $$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN) + 1)
SERENA := serena-agent$(if $(filter latest,$(AGENTS)),,==2.1.0)

.PHONY: docs dev pins test-lowest demo picture test lint test-model test-agents test-windows bench quality

$(BIN)/lore: pyproject.toml $(PINS)
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) '.[dev]'
	touch $@

$(VENV)/semantic: $(BIN)/lore
	$(INSTALL) '.[semantic]'
	touch $@

dev: $(VENV)/semantic

$(UV):
	$(PYTHON) -m venv .agents/uv
	.agents/uv/bin/python -m pip install --quiet --constraint constraints.txt uv

# Keeps the pins that still fit. `UPGRADE=all` or `UPGRADE="ruff mypy"` takes newer versions.
pins: $(UV)
	$(COMPILE) $(if $(filter all,$(UPGRADE)),--upgrade,$(addprefix --upgrade-package=,$(UPGRADE))) \
		--universal --python-version 3.10 --all-extras --group pins \
		--custom-compile-command 'make pins' -o constraints.txt

demo: $(BIN)/lore
	@$(BIN)/python benchmarks/demo.py

docs: $(BIN)/lore
	$(BIN)/python docs/generate_commands.py

picture: $(BIN)/lore
	$(BIN)/python benchmarks/picture.py docs/demo.svg

test: $(BIN)/lore
	$(BIN)/pytest -q -n $(WORKERS) --ignore tests/real_agents --ignore tests/real_model --ignore tests/windows

# The direct dependencies at their lower bounds. Everything else keeps its pin where that fits,
# because uv prefers the versions that its output file already has.
$(LOWEST).txt: pyproject.toml constraints.txt | $(UV)
	rm -f $@.bounds
	$(COMPILE) --python $(PYTHON) --extra semantic --no-deps --resolution lowest-direct -o $@.bounds
	cp constraints.txt $@
	$(COMPILE) --python $(PYTHON) --extra semantic --extra dev --constraints $@.bounds -o $@

# Meant for Python 3.10, since old releases have no wheels for a new one.
test-lowest: $(LOWEST).txt
	$(MAKE) test VENV=$(LOWEST) PINS=$<

test-model: $(VENV)/semantic
	$(BIN)/pytest -q -n auto tests/real_model

# mypy needs the extra's types.
lint: $(VENV)/semantic
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

$(NPM)/installed: tests/real_agents/package.json $(if $(filter latest,$(AGENTS)),FORCE)
	rm -rf $(NPM) && mkdir -p $(NPM)
	sed '$(if $(filter latest,$(AGENTS)),/"node":/!s/"[0-9][0-9.]*"/"latest"/)' $< > $(NPM)/package.json
	npm install --prefix $(NPM) --no-audit --no-fund --loglevel error
	touch $@

$(NPM)/serena/installed: Makefile $(NPM)/installed
	$(PYTHON) -m venv $(NPM)/serena
	$(NPM)/serena/bin/python -m pip install --quiet '$(SERENA)'
	touch $@

FORCE:

.DELETE_ON_ERROR:

# The namespace has only loopback, so no agent can reach a real service.
test-agents: $(BIN)/lore $(NPM)/installed $(NPM)/serena/installed
	LORE_TEST_AGENTS=$(NPM) unshare --net $(if $(filter 0,$(shell id -u)),,--map-root-user) \
		sh -c 'ip link set lo up && exec $(BIN)/pytest -q -n auto tests/real_agents'

$(WINDOWS)/installed: tests/windows/set_up.sh | $(BIN)/lore
	sh $< $(WINDOWS) $(BIN)/python
	touch $@

test-windows: $(BIN)/lore $(WINDOWS)/installed
	LORE_TEST_WINDOWS=$(WINDOWS) $(BIN)/pytest -q tests/windows

bench: $(VENV)/semantic
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/meaning_speed.py
	$(BIN)/python benchmarks/all_projects_speed.py
	$(BIN)/python benchmarks/history_year.py

quality: $(VENV)/semantic
	$(INSTALL) '.[quality]'
	$(BIN)/python benchmarks/quality.py $(CLONES)
