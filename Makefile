GOLANGCI_VERSION   := v2.15.0
TYPESCRIPT_VERSION := 5.9.3

GOLANGCI_LINT := .tools/$(GOLANGCI_VERSION)/golangci-lint

.PHONY: help build run test lint bench chaos generate servers test-servers

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-9s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Write bin/onsale
	go build -o bin/onsale ./cmd/onsale

run: servers build ## Start everything on this machine, with a demo sale and a storefront
	go build -o bin/storefront ./examples/storefront
	@scripts/run.sh $(ARGS)

# One package at a time: each starts real servers, and some tests measure time.
# No cache: it cannot see into the binaries that tests build.
test: test-servers ## Run every test against real servers
	go test -race -p 1 -count 1 -timeout 30m $(ARGS) ./...

lint: $(GOLANGCI_LINT) ## Check the Go and the JavaScript
	go vet ./...
	$(GOLANGCI_LINT) run
	@scripts/install.sh npm
	npx --yes --package typescript@$(TYPESCRIPT_VERSION) tsc --project tsconfig.json

bench: servers ## Compare onsale with the rival designs; ARGS=--help lists the options
	go run ./bench $(ARGS)

chaos: test-servers ## Run the long fault test
	go test ./test/chaos -v -count 1 -run TestLong -timeout 3h -long

generate: ## Regenerate the *_gen.go files
	go generate ./...

servers:
	@scripts/install.sh postgres redis-server

test-servers: servers
	@scripts/install.sh pgbouncer chromium valkey-server

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
