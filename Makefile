# Every target sets up what it needs. ARGS go to its command: make play ARGS="--bots 3".

BIN := .venv/bin
WEB := services/web
PAGE := services/roundtrip/gateway/page/index.html
INSTALLED := .venv/.installed
NODE_MODULES := $(WEB)/node_modules/.package-lock.json
# Folders are listed too, so that a file's removal counts as a change.
PAGE_SOURCES := $(wildcard $(WEB)/*.js $(WEB)/*.json $(WEB)/*.yaml) $(shell find proto \
	$(WEB)/src/ $(WEB)/client/src/ $(WEB)/console $(WEB)/static \
	services/roundtrip/catalogue/en services/roundtrip/catalogue/ko \
	-name gen -prune -o ! -path '*/src/' -print)
PEERS_MODULES := benchmarks/peers/node_modules/.package-lock.json
RELEASE := 5f0b176
RELEASED := .released/$(RELEASE)
PROGRESS := scripts/with-progress.sh
PIP_INSTALL := $(BIN)/pip install --disable-pip-version-check --no-deps
DATA ?= .data
BUILDER ?= docker
IMAGE = $(shell sed -n 's/^IMAGE=//p' deploy/site/site.env)

.PHONY: help
help: ## List these targets.
	@echo 'Every target installs what it needs. ARGS go to its command: make run ARGS="--port 9000"'
	@awk -F ':.*## ' '/^##@ / {print "\n" substr($$0, 5)} \
		/^[a-z-]+:.*## / {printf "  make %-17s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

##@ Play
.PHONY: run play demo run-app

run: install page ## Start Roundtrip. LAN=1 lets your network in; DATA=FOLDER moves its data.
	@exec $(BIN)/roundtrip up --data "$(DATA)" $(if $(filter-out 0,$(LAN)),--lan) $(ARGS)

play: install ## Play in this terminal, while make run runs in another.
	@exec $(BIN)/roundtrip play $(ARGS)

demo: install ## Show the whole system in a minute.
	@exec $(BIN)/roundtrip demo

run-app: install page ## Start the example of an app with Roundtrip inside it.
	@exec examples/app/run.sh $(ARGS)

##@ Develop
.PHONY: test lint generate install page client

test: install page ## Run the tests. ARGS="-k chat" runs some.
	@scripts/require.sh browser
	@scripts/require.sh postgres
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: install $(NODE_MODULES) ## Check style, types, layers, protos and generated code.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate.py --check
	$(BIN)/python scripts/document_settings.py --check
	cd $(WEB) && npm run --silent lint:proto && npm run --silent check
	cd benchmarks/peers && ../../$(WEB)/node_modules/.bin/biome check

generate: install ## Generate the Python code of proto/, and the table of settings.
	$(BIN)/python scripts/generate.py
	$(BIN)/python scripts/document_settings.py

install: $(INSTALLED) ## Install the locked Python packages into .venv.
	@$(BIN)/python -m compileall -q services/roundtrip

page: $(PAGE) ## Build the players' page and the operators' console.

client: $(NODE_MODULES) ## Pack the TypeScript client into dist/.
	@mkdir -p dist
	@cd $(WEB)/client && echo "dist/$$(npm pack --silent --pack-destination ../../../dist)"

##@ Longer checks
.PHONY: simulate chaos check-released check-nats check-install check-node check-monitoring check-deploy
.PHONY: check-backup check-page check-browsers check-partition check-admin

simulate: install ## Check the services under faults, on simulated time.
	@exec $(BIN)/roundtrip simulate $(ARGS)

chaos: install ## Harm a cluster's processes, network and disk, and check that nothing is lost.
	@exec $(BIN)/roundtrip chaos $(ARGS)

check-partition: install ## Cut the gateway's NATS node from the clock's, and check that no seat is lost.
	@exec $(BIN)/python -m benchmarks.overload partition $(ARGS)

check-admin: install ## Kill the admin service, and its database, for a minute under load.
	@scripts/require.sh postgres
	$(BIN)/pytest --capture=no tests/admin/check_outages.py tests/admin/*/check_crashes.py $(ARGS)

check-released: install page $(RELEASED)/.installed ## Check that the release's clients, data and replicas work with this code.
	$(RELEASED)/.venv/bin/python -m pytest tests/released $(ARGS)

check-backup: install ## Back up under load, and restore into empty stacks, on SQLite and PostgreSQL.
	@scripts/require.sh postgres
	$(BIN)/pytest tests/backup/check_load.py $(ARGS)

check-nats: install ## Race the fence on each nats-server that is accepted, and fill its disk.
	$(BIN)/pytest -o 'python_files=check_*.py' tests/bus $(ARGS)

check-install: install ## Install from a wheel and from git, and play a game on each.
	@scripts/require.sh node
	@scripts/check-install.sh

check-page: install page ## Try taps, money, lessons, art and devices in Chromium.
	@scripts/require.sh browser
	$(BIN)/pytest --numprocesses 2 --dist loadfile -o 'python_files=check_*.py' tests/page \
		--ignore tests/page/check_browsers.py --ignore tests/page/check_example_app.py $(ARGS)

.PHONY: check-app
check-app: install page ## Play the example app through, past an expired token and a missed webhook.
	@scripts/require.sh browser
	$(BIN)/pytest tests/page/check_example_app.py $(ARGS)

check-browsers: install page ## Have Firefox and WebKit play both games against each other.
	@scripts/require.sh other-browsers
	$(BIN)/pytest --capture=no tests/page/check_browsers.py $(ARGS)

check-node: install client ## Try the client's tarball, and both examples across a gateway restart.
	@scripts/require.sh node
	cd examples/grpc && npm ci --ignore-scripts
	$(BIN)/pytest --capture=no tests/operating/check_node_client.py $(ARGS)

check-monitoring: install ## Have Prometheus scrape a stack, and try every dashboard query.
	scripts/with-prometheus.sh $(BIN)/pytest --capture=no tests/operating/check_monitoring.py

check-deploy: install page ## Check the manifests behind a real proxy, the Compose file and the alerts.
	@scripts/require.sh postgres
	@scripts/with-deploy-tools.sh $(BIN)/pytest -o 'python_files=check_*.py' tests/deploy $(ARGS)

##@ Measure
.PHONY: bench bench-overload bench-soak bench-queue bench-ratings bench-page bench-admin bench-advice

bench: install $(if $(PEERS),,$(PEERS_MODULES)) $(RELEASED)/.installed ## Compare CPU, latency and memory with Colyseus, boardgame.io and the release.
	@exec $(BIN)/python -m benchmarks.load --release $(RELEASED) $(if $(PEERS),--peers "$(PEERS)") $(ARGS)

bench-overload: install ## Kill the gateway under a crowd, and offer more than the services carry.
	@exec $(BIN)/python -m benchmarks.overload $(ARGS)

bench-soak: install ## Start and end rooms for 20 minutes, and print what grows.
	@exec $(BIN)/python -m benchmarks.soak $(ARGS)

bench-queue: install ## Seat 200 and then 2,000 tickets, and print waits and rating gaps.
	@exec $(BIN)/python -m benchmarks.queue $(ARGS)

bench-ratings: install ## Play a season of honest players and cheats, and print what each cheat gains.
	@exec $(BIN)/python -m benchmarks.ratings $(ARGS)

.PHONY: bench-trades
bench-trades: install ## Count the honest and the staged trades that the admin service would flag.
	@exec $(BIN)/python -m benchmarks.ratings.trades $(ARGS)

bench-page: install page ## Compare move latency with and without a flood of page loads.
	@exec $(BIN)/python -m benchmarks.page $(ARGS)

bench-admin: install ## Time the console's queries with a million games, on both databases.
	@scripts/require.sh postgres
	@exec $(BIN)/python -m benchmarks.admin $(ARGS)

bench-advice: install ## Play out criticised decisions both ways, and print how often each wins.
	@exec $(BIN)/python -m benchmarks.advice $(ARGS)

.PHONY: bench-review
bench-review: install ## Review self-play, and print how true the chances are and what a review costs.
	@exec $(BIN)/python -m benchmarks.review $(ARGS)

##@ Deploy and release
.PHONY: image secrets release-protos

image: ## Build the image that deploy/site/site.env names. PUSH=1 pushes it too.
	$(BUILDER) build --tag "$(IMAGE)" $(ARGS) .
	$(if $(filter-out 0,$(PUSH)),$(BUILDER) push "$(IMAGE)")

secrets: ## Write a deployment's missing keys and passwords into deploy/secrets.
	@scripts/secrets.sh

release-protos: $(NODE_MODULES) ## Record today's protos as the ones that must not break.
	cd $(WEB) && npm run --silent release:proto

# What the targets above install.

$(INSTALLED): requirements.lock
	@test -x $(BIN)/pip || { echo "Making a Python environment in .venv" && scripts/require.sh venv; }
	@$(PROGRESS) "Installing the Python packages" $(PIP_INSTALL) --requirement requirements.lock
	@test -x $(BIN)/roundtrip || $(PROGRESS) "Installing $(BIN)/roundtrip" $(PIP_INSTALL) --editable .
	@touch $@

$(NODE_MODULES): $(WEB)/package-lock.json
	@scripts/require.sh node
	@$(PROGRESS) "Installing the page's packages" npm --prefix $(WEB) ci --include=dev
	@touch $@

$(PAGE): $(NODE_MODULES) $(PAGE_SOURCES)
	@$(PROGRESS) "Building the page" npm --prefix $(WEB) run --silent build

$(PEERS_MODULES): benchmarks/peers/package-lock.json
	@scripts/require.sh node
	@$(PROGRESS) "Installing Colyseus and boardgame.io" npm --prefix benchmarks/peers ci --ignore-scripts
	@touch $@

$(RELEASED)/.installed:
	@scripts/install-released.sh $(RELEASE) $(RELEASED)
	@touch $@
