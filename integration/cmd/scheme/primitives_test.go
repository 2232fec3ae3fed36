package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
)

// Every procedure must refuse wrong arguments with a Scheme error, and must keep
// right ones valid while it allocates.
func TestEveryProcedureGivesTheSameResultsUnderStress(t *testing.T) {
	var names []string
	for _, p := range primitives {
		names = append(names, p.name)
	}
	for _, match := range regexp.MustCompile(`(?m)^\(define \(([^ )]+)`).FindAllSubmatch(prelude, -1) {
		names = append(names, string(match[1]))
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return name[0] == '%' || name == "interned-symbol-count"
	})
	slices.Sort(names)
	samples := []string{
		"0", "1", "2", "-1", "-4611686018427387904", "2.5", "+nan.0", "#f", `#\a`, "'a", "'()", "list",
		`(string #\a #\b)`, "(list 1 2)", "(list (list 1.5))", "(cons 1 2)", "(vector 1 (list 2))", "(make-weak-hash-table)",
	}

	random := rand.New(rand.NewPCG(1, 2))
	var program strings.Builder
	program.WriteString("(define (try f . args) (write (guard (e ((error-object? e) (error-object-message e)) (else e)) (apply f args))) (newline))\n")
	rounds := 18
	if testing.Short() {
		rounds = 3
	}
	for _, name := range names {
		for round := range rounds {
			fmt.Fprint(&program, "(try ", name)
			for range 1 + round%3 {
				fmt.Fprint(&program, " ", samples[random.IntN(len(samples))])
			}
			program.WriteString(")\n")
		}
	}

	path := save(t, program.String())
	var want, got, report strings.Builder
	require.NoError(t, runFiles(gccore.Options{Plan: gccore.NoGC}, bySlots, []string{path}, &want, &report))
	require.NoError(t, runFiles(gccore.Options{Plan: gccore.SemiSpace, Debug: gccore.Debug{Every: 1, Poison: true}}, bySlots, []string{path}, &got, &report))
	assert.GreaterOrEqual(t, strings.Count(want.String(), "\n"), rounds*len(names))
	assert.Equal(t, want.String(), got.String())
}
