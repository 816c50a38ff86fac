# Everything that the tests need is installed by tools/setup, outside the checkout.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c

CONDA = tools=$$(tools/setup conda); export PATH="$$tools/bin:$$PATH"
TOOLS = BOOTSTRAP_TOOLS=$$(tools/setup); export BOOTSTRAP_TOOLS
STAGES := admission runtime providers projects apis

.PHONY: build test quick lint unit e2e demo sandbox bin/sandbox clean

build: ## Build bin/bootstrap.
	go build -o bin/ ./cmd/bootstrap

test: lint unit e2e ## Run everything.

quick: ## Run the unit tests, with nothing to install.
	go test ./...

lint: ## Run the linters.
	go vet -tags e2e,bench ./...
	$(CONDA); golangci-lint run
	$(CONDA); terraform fmt -check -diff -recursive terraform; tflint --chdir terraform/anchors
	$(CONDA); for stage in $(STAGES); do helm lint --quiet --strict charts/platform --set stage=$$stage; done

unit: ## Run the unit tests with the race detector.
	go test -race ./...

e2e: ## Run the real binary in the sandbox.
	$(TOOLS); go test -tags e2e -count 1 -timeout 40m -parallel 3 ./test/...

demo: build bin/sandbox ## Show the main job in a sandbox, and clean up.
	$(TOOLS); PATH="$$PWD/bin:$$PATH" bin/sandbox -f examples/platform.yaml -- test/demo

sandbox: build bin/sandbox ## Start a sandbox for examples/, and print how to use it.
	$(TOOLS); PATH="$$PWD/bin:$$PATH" bin/sandbox -f examples/platform.yaml

bin/sandbox:
	go build -o bin/ ./test/sandbox/cmd/sandbox

clean: ## Remove what was built.
	rm -rf bin
