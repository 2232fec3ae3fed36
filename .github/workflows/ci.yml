name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [test, lint, cross, test-arm64, rehearse]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.work
          cache-dependency-path: "*/go.sum"
      - uses: mamba-org/setup-micromamba@v2 # with which make installs ispc
      - run: make ${{ matrix.target }}

  # These rely on Debian's mirror, and on its releases of clang, MinGW and Wine.
  kernels:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [test-new-ispc, test-arm64-kernels, test-musl, test-windows]
    steps:
      - run: apt-get update -qq && apt-get install -qq --no-install-recommends build-essential ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD" # another user owns it
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.work
          cache-dependency-path: "*/go.sum"
      - uses: mamba-org/setup-micromamba@v2
      - run: make ${{ matrix.target }}
