package gccore_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// layers lists all that each package may import from this module.
var layers = map[string]string{
	"object": "raw",
	"trace":  "object",

	"raw":     "",
	"pacer":   "", // a pure function
	"agelist": "",
	"work":    "",
	"pprof":   "",
	"vmem":    "raw",
	"layout":  "raw object",
	"block":   "raw vmem",

	"worklist": "raw block trace",
	"space":    "raw block trace",         // spaces know nothing of tracing or plans
	"verify":   "raw block layout object", // and the verifier nothing of spaces either
	"image":    "raw block layout object space vmem",
	"tracer":   "raw block layout object trace space work worklist",
	"plan":     "raw block space tracer pacer",
	"probe":    "pacer trace",

	"gccore": "raw block layout object trace space work worklist tracer plan pacer agelist verify image pprof probe",
	"gctest": "gccore object trace pacer probe",

	"container": "gccore object trace raw",
}

func TestPackagesImportOnlyWhatIsBelowThem(t *testing.T) {
	for line := range strings.Lines(goOutput(t, ".", nil, "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		paths := strings.Fields(line)
		name := filepath.Base(paths[0])
		assert.Contains(t, layers, name)
		for _, path := range paths[1:] {
			if strings.HasPrefix(path, "example.com/weft.git/gccore") {
				assert.Contains(t, strings.Fields(layers[name]), filepath.Base(path), "imported by %s", name)
			}
			if name == "pacer" {
				assert.Equal(t, "math", path, "the pacer may not read a clock, or anything else")
			}
		}
	}
}

func TestOnlyAPlanKnowsItsSpaces(t *testing.T) {
	asks := regexp.MustCompile(`options\.Plan\b|plan\.\(|\.\(\*?space\.|space\.New(Immix|Large|MarkSweep)`)
	for _, pattern := range []string{"*.go", "internal/*/*.go"} {
		for _, file := range must(filepath.Glob(pattern)) {
			if !strings.HasSuffix(file, "_test.go") && filepath.Base(filepath.Dir(file)) != "plan" {
				assert.Empty(t, asks.FindAllString(string(must(os.ReadFile(file))), -1), file)
			}
		}
	}
}
