// Rootcheck reports references into a gccore heap that are used after a call
// that may collect, and were neither rooted nor pinned.
//
// Usage:
//
//	go vet -vettool="$(which rootcheck)" ./...
//	rootcheck ./...
//
// The manual is docs/rootcheck.md.
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"example.com/weft.git/tools/internal/rootcheck"
)

func main() { singlechecker.Main(rootcheck.Analyzer) }
