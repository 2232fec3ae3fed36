# Tools that the checks need are installed under .cache, which git ignores.
# Paths here are relative, or quoted in the shell: the checkout's may hold spaces.

MODULES := $(patsubst %/go.mod,%,$(wildcard */go.mod))
PURE_GO := taskapi taskpool gccore refproc
PLATFORMS := $(foreach os,linux darwin windows,$(os)/amd64 $(os)/arm64)
LINT_VERSION := 2.15.0

# How long to soak, or to fuzz each target; and the suite's seed, where 0 is its own choice.
TIME := 1m
SEED := 0

# Starts a command with $ISPC set, or left empty if there is no compiler to be had.
WITH_ISPC := ISPC=$$(.ci/find-ispc) && export ISPC &&

.PHONY: test integration soak fuzz lint cross test-arm64 rehearse generate bench
.NOTPARALLEL:

# Every test. Results are not cached, as many depend on timing or on other programs.
test:
	$(WITH_ISPC) \
	go test -count=1 work && \
	go test -count=1 -short -race work && \
	GOEXPERIMENT=cgocheck2 go test -count=1 -short ./ispcbridge/...

# The cross-module tests alone. See integration/README.md for these three.
integration:
	go test -count=1 ./integration/suite -seed $(SEED)

soak:
	go test -count=1 -v -timeout 0 -run 'TestSoak$$' ./integration/suite -soak $(TIME) -seed $(SEED)

fuzz:
	$(WITH_ISPC) .ci/fuzz $(TIME)

# Formatting, generated code, rooting, and each module on its own, outside the workspace.
lint:
	@files=$$(gofmt -l $(MODULES)) && test -z "$$files" || { echo "run gofmt -w on:" $$files >&2; exit 1; }
	$(WITH_ISPC) ISPCGEN_CHECK=1 go generate -run ispcgen work
	go vet -vettool="$$(go tool -n rootcheck)" ./refproc/... ./integration/...
	@linter=$$(.ci/find-linter $(LINT_VERSION)) && export GOWORK=off && \
	for module in $(MODULES); do \
		echo "lint $$module"; \
		(cd $$module && go mod tidy -diff && go vet ./... && "$$linter" run) || exit 1; \
	done

# Everything compiles without cgo on every platform.
cross:
	@for platform in $(PLATFORMS); do \
		echo "build $$platform"; \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build work || exit 1; \
	done

# The pure-Go modules' tests, on an emulated linux/arm64.
test-arm64:
	@command -v qemu-aarch64 >/dev/null || .ci/install qemu-user
	CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go test -count=1 -short -exec qemu-aarch64 $(PURE_GO:%=./%/...)

# A whole release of the last commit, in a throwaway clone.
rehearse:
	$(WITH_ISPC) go test -count=1 -timeout 40m -v -run Rehearse ./tools/cmd/release -rehearse

generate:
	$(WITH_ISPC) go generate work

# Weft beside its peers. For example: make bench ARGS="-suite gc -heap 2"
bench:
	@missing=$$(go run ./integration/cmd/bench -build $(ARGS)) && \
	{ test -z "$$missing" || .ci/install $$missing || echo "Peers that need them are skipped." >&2; }
	@go run ./integration/cmd/bench $(ARGS)
