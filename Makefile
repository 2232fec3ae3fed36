# Tools that the checks need are installed under .cache, which git ignores.

MODULES := taskapi taskpool ispcbridge gccore refproc integration tools
CACHE := $(CURDIR)/.cache
LINT_VERSION := v2.15.0
GOLANGCI := $(CACHE)/golangci-lint-$(LINT_VERSION)/golangci-lint

.PHONY: test lint

test:
	go test work
	go test -race -short work

lint:
	GOBIN="$(dir $(GOLANGCI))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	set -e; for m in $(MODULES); do (cd $$m && export GOWORK=off && go mod tidy -diff && go vet ./... && "$(GOLANGCI)" run); done
