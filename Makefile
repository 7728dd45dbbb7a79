GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
COMPOSE := docker compose -f compose/compose.yaml
# The tests spend their time waiting for brokers, so more run at once than there are cores.
GO_TEST := go test -race -parallel 8 -timeout 20m

.DEFAULT_GOAL := help
.PHONY: help run build test test-kafka check lint bench picture up down kafka

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-11s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

run: ## Run the playground
	go run .

build: ## Build ./partiscope
	go build -o partiscope .

test: ## Run every test on the embedded broker (needs only Go)
	$(GO_TEST) ./...

test-kafka: ## Run the integration tests on Apache Kafka (needs Java 17 and Maven)
	compose/kafka.sh with $(GO_TEST) -count=1 -p 1 ./model/playground

check: ## Compile everything, tests too, and check go.mod
	go build ./...
	go vet ./...
	go mod tidy -diff

lint: ## Run golangci-lint
	go run $(GOLANGCI_LINT) run ./...

bench: ## Run the benchmarks
	go test -run '^$$' -bench . -benchmem ./...

picture: ## Redraw docs/playground.svg from the running program
	go test -count=1 -run TestPicture ./model/cli -picture "$(CURDIR)/docs/playground.svg"

up: ## Start Apache Kafka in Docker, on 127.0.0.1:9092
	$(COMPOSE) up -d --wait

down: ## Stop it and remove its data
	$(COMPOSE) down --volumes

kafka: ## Run Apache Kafka without Docker, on 127.0.0.1:9092, until Ctrl-C
	compose/kafka.sh run
