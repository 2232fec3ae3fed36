package compiler

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARMObjectsAreForTheOldestProcessorUnlessOneIsNamed(t *testing.T) {
	for _, c := range []struct {
		options Options
		want    []string
	}{
		{Options{GOOS: "linux", GOARCH: "arm64"}, []string{"--cpu=cortex-a35"}},
		{Options{GOOS: "windows", GOARCH: "arm64", Targets: []string{"neon-i32x8"}}, []string{"--cpu=cortex-a35"}},
		{Options{GOOS: "darwin", GOARCH: "arm64"}, []string{"--cpu=apple-a14"}},
		{Options{GOOS: "linux", GOARCH: "arm64", Extra: []string{"--cpu=cortex-a78"}}, []string{"--cpu=cortex-a78"}},
		{Options{GOOS: "linux", GOARCH: "arm64", Extra: []string{"--device=cortex-a78"}}, []string{"--device=cortex-a78"}},
		{Options{GOOS: "linux", GOARCH: "amd64"}, []string{}},
	} {
		got := slices.DeleteFunc(c.options.Flags(), func(flag string) bool { return !cpuFlag.MatchString(flag) })
		assert.Equal(t, c.want, got, "%+v", c.options)
	}
}
