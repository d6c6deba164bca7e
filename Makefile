# Every target sets up .venv first, and again when pyproject.toml has changed.
PYTHON ?= python3
OUT ?= crawl
DATA ?= ../shared/data
BIN := .venv/bin

.PHONY: demo crawl test test-slow check format docs model glossary judge ranker stand-ins

demo: .venv/.installed
	@$(BIN)/topicrawl demo
	@echo "To type topicrawl as above, first run: source $(BIN)/activate" >&2

# make crawl URL=https://example.org TOPIC="monsoon diseases" [OUT=folder] [ARGS="--max-pages 50"]
# The values reach the command through the environment, so that neither make nor the shell reads anything into them.
crawl: export CRAWL_URL := $(value URL)
crawl: export CRAWL_TOPIC := $(value TOPIC)
crawl: export CRAWL_OUT := $(value OUT)
crawl: .venv/.installed
	@test -n "$$CRAWL_URL" || { echo 'Usage: make crawl URL=https://example.org TOPIC="monsoon diseases"' >&2; exit 2; }
	@$(BIN)/topicrawl crawl "$$CRAWL_URL" $${CRAWL_TOPIC:+--topic "$$CRAWL_TOPIC"} --out "$$CRAWL_OUT" $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest -n 3 -m "not slow" $(ARGS)

test-slow: .venv/.installed-dev
	$(BIN)/pytest -n 3 -m slow $(ARGS)

check: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: .venv/.installed-dev
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

docs: .venv/.installed-dev
	$(BIN)/python tests/reference.py

# make model DATA=../shared/data
model: .venv/.installed
	PYTHONPATH=benchmarks $(BIN)/python training/build.py "$(DATA)/pages"

judge: .venv/.installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[multilingual]'
	PYTHONPATH=benchmarks $(BIN)/python training/judge.py "$(DATA)/web" build/judge

ranker: .venv/.installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[multilingual]'
	PYTHONPATH=benchmarks $(BIN)/python training/ranker.py build/ranker

stand-ins: .venv/.installed
	PYTHONPATH=benchmarks $(BIN)/python training/stand_ins.py "$(DATA)/pages"

glossary: .venv/.installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[multilingual]'
	$(BIN)/python training/glossary.py build/glossary

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/.installed
