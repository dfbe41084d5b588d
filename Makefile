# Every target sets up what it needs. ARGS go to its command: make play ARGS="--bots 3".

BIN := .venv/bin
WEB := services/web
PAGE := services/roundtrip/gateway/page/index.html
INSTALLED := .venv/.installed
NODE_MODULES := $(WEB)/node_modules/.package-lock.json
# Folders are listed too, so that a file's removal counts as a change.
PAGE_SOURCES := $(wildcard $(WEB)/*.js $(WEB)/*.json $(WEB)/*.yaml) $(shell find proto \
	$(WEB)/src/ $(WEB)/static services/roundtrip/catalogue/en services/roundtrip/catalogue/ko \
	-name gen -prune -o ! -path $(WEB)/src/ -print)
DATA ?= .data
BUILDER ?= docker
IMAGE = $(shell sed -n 's/^IMAGE=//p' deploy/site/site.env)

.PHONY: check-monitoring check-node demo
.PHONY: release-protos check-install check-deploy image secrets
.PHONY: bench bench-soak bench-queue chaos help install page run play test lint generate simulate

help: ## List these targets.
	@sed -n 's/^\([a-z-]*\):.*## /\1:/p' $(MAKEFILE_LIST) | awk -F: '{printf "make %-10s %s\n", $$1, $$2}'

install: $(INSTALLED) ## Make .venv from the locked dependencies.

page: $(PAGE) ## Build the browser page.

run: install page ## Run NATS and the services. LAN=1 opens the gateway to the local network.
	@exec $(BIN)/roundtrip up --data "$(DATA)" $(if $(filter-out 0,$(LAN)),--lan) $(ARGS)

play: install ## Play in this terminal.
	@exec $(BIN)/roundtrip play $(ARGS)

demo: install ## Show the whole system in a minute.
	@exec $(BIN)/roundtrip demo

test: install page ## Run the tests.
	@scripts/require.sh browser
	$(BIN)/pytest --numprocesses 3 --dist loadfile $(ARGS)

simulate: install ## Check the services under faults, on simulated time.
	@exec $(BIN)/roundtrip simulate $(ARGS)

lint: install $(NODE_MODULES) ## Check style, types, layers, protos and generated code.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate.py --check
	$(BIN)/python scripts/document_settings.py --check
	cd $(WEB) && npm run --silent lint:proto && npm run --silent check

check-monitoring: install ## Have Prometheus scrape a stack under load, and try every dashboard query.
	scripts/with-prometheus.sh $(BIN)/pytest --capture=no tests/operating/check_monitoring.py

check-node: install ## Have the Node example finish games across a gateway restart.
	@scripts/require.sh node
	cd examples/node && npm ci --ignore-scripts
	$(BIN)/pytest --capture=no tests/operating/check_node_client.py

chaos: install ## Kill, freeze and restart a cluster under 100 rooms, and check that nothing is lost.
	@exec $(BIN)/roundtrip chaos $(ARGS)

bench: install ## Measure CPU, latency and memory under load. PEERS=FOLDER adds the peers and ratios.
	@exec $(BIN)/python -m benchmarks.load $(if $(PEERS),--peers "$(PEERS)") $(ARGS)

bench-soak: install ## Start and end rooms for 20 minutes, and print what grows.
	@exec $(BIN)/python -m benchmarks.soak $(ARGS)

bench-queue: install ## Seat 200 and then 2,000 tickets, and print waits, rating gaps and cost.
	@exec $(BIN)/python -m benchmarks.queue $(ARGS)

image: ## Build the image that deploy/site/site.env names. PUSH=1 pushes it too.
	$(BUILDER) build --tag "$(IMAGE)" $(ARGS) .
	$(if $(filter-out 0,$(PUSH)),$(BUILDER) push "$(IMAGE)")

secrets: ## Write the missing keys and passwords of a deployment into deploy/secrets.
	@scripts/secrets.sh

check-deploy: install page ## Check the manifests, the Compose file and the alert rules.
	@scripts/with-deploy-tools.sh $(BIN)/pytest -o 'python_files=check_*.py' tests/deploy $(ARGS)

generate: install ## Generate the Python code of proto/, and the table of settings.
	$(BIN)/python scripts/generate.py
	$(BIN)/python scripts/document_settings.py

release-protos: $(NODE_MODULES) ## Record today's protos as the ones that later changes must not break.
	cd $(WEB) && npm run --silent release:proto

check-install: install ## Install a wheel and the git repository elsewhere, and play a game on each.
	@scripts/require.sh node
	@scripts/check-install.sh

$(INSTALLED): requirements.lock
	@echo "Installing the Python packages into .venv"
	@test -x $(BIN)/pip || scripts/require.sh venv
	@$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --requirement requirements.lock
	@test -x $(BIN)/roundtrip || $(BIN)/pip install --quiet --disable-pip-version-check --no-deps --editable .
	@touch $@

$(NODE_MODULES): $(WEB)/package-lock.json
	@scripts/require.sh node
	cd $(WEB) && npm ci --include=dev --no-audit --no-fund
	@touch $@

$(PAGE): $(NODE_MODULES) $(PAGE_SOURCES)
	@cd $(WEB) && npm run --silent build
