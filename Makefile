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
# The same with a later release, which also compiles for arm64.
WITH_NEW_ISPC := ISPC=$$(.ci/find-new-ispc) && export ISPC &&

GENTEST := ./integration/internal/gentest/...
WITH_KERNELS := $(GENTEST) ./integration/cmd/pyramid/... ./integration/suite/...

.PHONY: test integration soak fuzz lint cross test-arm64 test-new-ispc test-arm64-kernels test-musl test-windows rehearse generate bench
.NOTPARALLEL:

# Every test: plain, under the race detector, and with strict cgo checks.
# Results are not cached, as many depend on timing or on other programs.
test:
	$(WITH_ISPC) \
	go test -count=1 work && \
	go test -count=1 -short -race work && \
	GOEXPERIMENT=cgocheck2 go test -count=1 -short ./ispcbridge/...

# The cross-module tests alone. integration/README.md explains this target and the next two.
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

# The generator's tests with the later compiler, and then kernels that it has compiled.
test-new-ispc:
	$(WITH_NEW_ISPC) \
	go test -count=1 ./tools/cmd/ispcgen/... && \
	.ci/test-regenerated $(WITH_KERNELS) ./ispcbridge/...

# The committed arm64 kernels: generated again and compared, then run on an emulated ARMv8.0 processor.
test-arm64-kernels:
	@command -v qemu-aarch64 >/dev/null && test -e /usr/aarch64-linux-gnu/include/stdio.h && command -v aarch64-linux-gnu-gcc >/dev/null || \
		.ci/install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	$(WITH_NEW_ISPC) ISPCGEN_CHECK=1 go generate -run 'goarch arm64' work
	CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc GOOS=linux GOARCH=arm64 \
	go test -count=1 -short -exec 'qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu' $(WITH_KERNELS)

# Kernels linked with musl, whose threads have small stacks by default.
test-musl:
	@command -v musl-gcc >/dev/null || .ci/install musl-tools
	CC=musl-gcc go test -count=1 -short $(GENTEST)

# Kernels in Windows objects that clang makes, linked with and without cgo, under Wine.
test-windows:
	@for program in clang x86_64-w64-mingw32-gcc wine; do \
		command -v $$program >/dev/null || .ci/install clang gcc-mingw-w64-x86-64-win32 wine wine64 || exit 1; \
	done
	$(WITH_ISPC) export LINUX_ISPC="$$ISPC" ISPC="$$PWD/.ci/windows-ispc" GOOS=windows CC=x86_64-w64-mingw32-gcc && \
	CGO_ENABLED=1 .ci/test-regenerated -exec "'$$PWD/.ci/wine'" $(GENTEST) && \
	CGO_ENABLED=0 .ci/test-regenerated -exec "'$$PWD/.ci/wine'" $(GENTEST)

# A whole release of the last commit, in a throwaway clone.
rehearse:
	$(WITH_NEW_ISPC) go test -count=1 -timeout 40m -v -run Rehearse ./tools/cmd/release -rehearse

# The oldest supported compiler makes the amd64 objects, so that the tests cover what it emits.
generate:
	$(WITH_ISPC) go generate -skip 'goarch arm64' work
	$(WITH_NEW_ISPC) go generate -run 'goarch arm64' work

# Weft beside its peers. For example: make bench ARGS="-suite gc -heap 2"
bench:
	@missing=$$(go run ./integration/cmd/bench -build $(ARGS)) && \
	{ test -z "$$missing" || .ci/install $$missing || echo "Peers that need them are skipped." >&2; }
	@go run ./integration/cmd/bench $(ARGS)
