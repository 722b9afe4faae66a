PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# `make test-agents AGENTS=latest` takes the agents' newest versions, to catch format changes.
AGENTS ?= pinned
# Where `make quality` keeps the public repositories, each as OWNER+NAME.
CLONES ?= build/clones
NPM := $(CURDIR)/.agents/$(AGENTS)
WINDOWS := $(CURDIR)/.agents/windows
# One more than there are cores, because many tests wait for a lock or a time limit.
WORKERS ?= $(shell expr $$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN) + 1)
SERENA := serena-agent$(if $(filter latest,$(AGENTS)),,==2.1.0)

.PHONY: demo test lint test-model test-agents test-windows bench quality

$(BIN)/lore: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

$(VENV)/semantic: $(BIN)/lore
	$(BIN)/python -m pip install --quiet --editable '.[semantic]'
	touch $@

demo: $(BIN)/lore
	@$(BIN)/python benchmarks/demo.py

test: $(BIN)/lore
	$(BIN)/pytest -q -n $(WORKERS) --ignore tests/real_agents --ignore tests/real_model --ignore tests/windows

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
	$(BIN)/python -m pip install --quiet --editable '.[quality]'
	$(BIN)/python benchmarks/quality.py $(CLONES)
