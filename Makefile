# Every target sets up what it needs. docs/development.md explains them.
PYTHON ?= python3
REQUIREMENTS ?= requirements.txt
SOLUTIONS ?= $(or $(LEMMAFORMER_SOLUTIONS),yes)
SLOW_CELLS ?= $(or $(LEMMAFORMER_SLOW_CELLS),no)
PORT ?= 8000
CACHE := yes

# A bad switch is refused here, before anything is installed, built or deleted.
SWITCHES := SOLUTIONS SLOW_CELLS CACHE
MISSPELT := SOL% Sol% sol% SLOW% Slow% slow% CACH% Cach% cach% NO_CACHE NOCACHE
$(foreach name,$(SWITCHES),$(if $(filter-out <yes> <no>,<$($(name))>),\
  $(error $(name) must be yes or no, not '$($(name))')))
$(foreach name,$(filter-out $(SWITCHES),$(filter $(MISSPELT),$(.VARIABLES))),\
  $(if $(filter command,$(origin $(name))),$(error There is no switch $(name): try one of $(SWITCHES))))
ifneq ($(filter chapter refresh check-rounding,$(MAKECMDGOALS)),)
$(foreach name,$(NB),$(if $(wildcard $(name)),,$(error NB must name a page, and there is no '$(name)')))
endif
ifneq ($(filter quick,$(MAKECMDGOALS)),)
$(if $(and $(filter 1,$(words $(NB))),$(filter $(realpath $(NB)),$(realpath $(wildcard book/*.ipynb)))),,\
  $(error NB must name one of the book's notebooks, as in: make quick NB=book/04-quantization.ipynb))
endif
ifneq ($(filter serve,$(MAKECMDGOALS)),)
$(if $(shell { [ '$(PORT)' -ge 0 ] && [ '$(PORT)' -le 65535 ]; } 2>/dev/null && echo ok),,\
  $(error PORT must be a number up to 65535, not '$(PORT)'))
endif

BIN := .venv/bin
READY := .venv/.ready
# Without npm the build says so: pages then load MathJax from a CDN, and have no live cells.
NPM_READY := $(if $(shell command -v npm),node_modules/.ready)
OUTPUT := $(if $(filter no,$(SOLUTIONS)),_build/no-solutions,.)
SITE := $(OUTPUT)/_build/html
export PATH := $(CURDIR)/$(BIN):$(PATH)
export LEMMAFORMER_SOLUTIONS := $(SOLUTIONS)
export LEMMAFORMER_SLOW_CELLS := $(SLOW_CELLS)
# Only these two targets ever see the cache.
export LEMMAFORMER_CACHE :=
book chapter: export LEMMAFORMER_CACHE := $(if $(filter yes,$(CACHE)),_build/cache)

.PHONY: book test quick lab serve chapter refresh pdf course lint proofs bench check-proofs check-course check-site check-rounding check-install check-gpt2 clean

book: $(READY) $(NPM_READY)
	$(BIN)/python -m tools.site.edition
	rm -rf $(SITE) $(OUTPUT)/_build/.doctrees
	$(BIN)/jupyter-book build . -W -n --keep-going --all --path-output $(OUTPUT)

test: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 8

quick: lint
	$(BIN)/python -m tools.quick $(NB)

lab: $(READY)
	$(BIN)/jupyter lab book

serve: $(SITE)/index.html
	$(PYTHON) -m http.server $(PORT) --bind 127.0.0.1 --directory $(SITE)

chapter: $(READY) $(NPM_READY)
	$(BIN)/python -m tools.preview $(NB)

refresh: $(READY)
	$(BIN)/python -m tools.refresh $(NB)

pdf: $(SITE)/index.html
	$(BIN)/python -m tools.pdf $(SITE) $(OUTPUT)/_build/lemma-by-lemma.pdf

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

course: $(READY)
	$(BIN)/python -m tools.course

# This needs Coq, and nothing from .venv.
proofs:
	$(PYTHON) -m tools.proofs

check-proofs: $(READY)
	$(PYTHON) -m tools.proofs --check
	$(BIN)/pytest tests/proofs

bench: $(READY) $(NPM_READY)
	$(BIN)/python -m tools.bench
	$(BIN)/python -m tools.live.bench
	$(BIN)/python -m tools.live.bench_playground

check-site: $(SITE)/index.html
	LEMMAFORMER_SITE=$(SITE) $(BIN)/pytest -n auto --maxprocesses 4 --dist load tests/site \
	  $(if $(filter yes,$(SLOW_CELLS)),-o faulthandler_timeout=0)

check-rounding: $(READY)
	$(BIN)/python -m tools.rounding $(NB)

check-install: $(READY)
	$(BIN)/pytest tests/install

check-course: $(READY)
	$(BIN)/pytest -n 2 tests/course

check-gpt2: $(READY)
	$(BIN)/pip install -q -c $(REQUIREMENTS) -e ".[gpt2]" transformers==5.27.1
	$(BIN)/pytest tests/library/test_audit_hugging_face.py
	$(BIN)/python -m tools.audit_real_models --check

# A course may hold a lecturer's marks.
clean:
	[ ! -d _build ] || find _build/ -mindepth 1 -maxdepth 1 ! -name 'course*' -exec rm -rf {} +

$(READY): $(REQUIREMENTS) pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed. Name one, as in: make book PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r $(REQUIREMENTS) -e .
	touch $@

node_modules/.ready: package.json package-lock.json
	npm install --no-save --ignore-scripts --no-audit --no-fund
	touch $@

# The site is rebuilt only when something that it is made from has changed.
SOURCES := _config.yml _toc.yml CITATION.cff $(shell find book formal src tools -type f -not -path '*/__pycache__/*' -not -path '*/.*')
$(SITE)/index.html: $(READY) $(NPM_READY) $(SOURCES)
	$(MAKE) book

# A build that fails on a warning still writes its pages.
.DELETE_ON_ERROR:
