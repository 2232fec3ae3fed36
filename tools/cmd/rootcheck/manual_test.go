package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const manualPrelude = `package pair

import "other.test/fork/gccore"

func newPair(m *gccore.Mutator) gccore.Ref { return m.Alloc() }

//line pair.go:1:1
`

func TestTheManualsExampleGetsItsReportAndItsCureNone(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/rootcheck.md")
	if os.IsNotExist(err) {
		t.Skip("needs the whole repository")
	}
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```(?:go|text)\r?\n(.*?)```").FindAllStringSubmatch(string(manual), 3)
	require.Len(t, blocks, 3)
	fault, report, cure := blocks[0][1], blocks[1][1], blocks[2][1]

	dir := filepath.Join(newModule(t), "pair")
	require.NoError(t, os.Mkdir(dir, 0o777))
	vet := func(code string) (string, error) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "pair.go"), []byte(manualPrelude+code), 0o666))
		return run(dir, "go", "vet", "-vettool="+self(t))
	}
	out, err := vet(fault)
	require.Error(t, err)
	require.Contains(t, out, strings.TrimSpace(report))
	out, err = vet(cure)
	require.NoError(t, err, out)
}
