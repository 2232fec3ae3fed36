// Package layering_test holds the modules to what each may import.
package layering_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"
)

const (
	base = "example.com/weft.git/"
	root = "../../.."
)

// What a library may link from outside: zerolog, with its own two needs, and x/sys.
var runtimeLibraries = []string{
	"github.com/rs/zerolog", "github.com/mattn/go-colorable", "github.com/mattn/go-isatty", "golang.org/x/sys",
}

var rules = map[string]struct {
	siblings []string // that it may require, directly or not
	outside  []string // other modules that a consumer may link
	program  bool     // nobody links it, so it may use anything from outside
	cgo      bool
}{
	"taskapi":     {},
	"taskpool":    {siblings: []string{"taskapi"}, outside: runtimeLibraries},
	"ispcbridge":  {siblings: []string{"taskapi", "taskpool"}, outside: runtimeLibraries, cgo: true},
	"gccore":      {siblings: []string{"taskapi"}, outside: runtimeLibraries},
	"refproc":     {siblings: []string{"taskapi", "gccore"}, outside: runtimeLibraries},
	"integration": {siblings: []string{"taskapi", "taskpool", "ispcbridge", "gccore", "refproc"}, program: true, cgo: true},
	"tools":       {program: true},
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(root, name))
	require.NoError(t, err)
	return data
}

func needCheckout(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat(filepath.Join(root, "go.work")); err != nil {
		t.Skip("the other modules are only in a checkout")
	}
}

// list returns the words that go list prints for a module on its own.
func list(t *testing.T, module, goos string, args ...string) []string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Stderr = filepath.Join(root, module), &stderr
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "CGO_ENABLED=1", "GOOS="+goos)
	out, err := cmd.Output()
	require.NoError(t, err, "%s: %s", module, &stderr)
	return slices.Compact(slices.Sorted(strings.FieldsSeq(string(out))))
}

func TestEveryModuleHasRules(t *testing.T) {
	needCheckout(t)
	work, err := modfile.ParseWork("go.work", readFile(t, "go.work"), nil)
	require.NoError(t, err)
	var used []string
	for _, use := range work.Use {
		used = append(used, filepath.Base(use.Path))
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(rules)), used)
}

func TestModulesRequireOnlyTheirSiblings(t *testing.T) {
	needCheckout(t)
	for module, rule := range rules {
		goMod, err := modfile.Parse("go.mod", readFile(t, module+"/go.mod"), nil)
		require.NoError(t, err)
		for _, req := range goMod.Require {
			if sibling, ok := strings.CutPrefix(req.Mod.Path, base); ok {
				assert.Contains(t, rule.siblings, sibling, "%s may not require %s", module, sibling)
			}
		}
		if module == "tools" {
			assert.Empty(t, goMod.Replace, "go install refuses a module with a replace")
		}
	}
}

func TestConsumersLinkOnlyWhatIsAllowed(t *testing.T) {
	needCheckout(t)
	for module, rule := range rules {
		allowed := append([]string{base + module}, rule.outside...)
		for _, sibling := range rule.siblings {
			allowed = append(allowed, base+sibling)
		}
		for _, goos := range []string{"linux", "darwin", "windows"} {
			if !rule.program {
				linked := list(t, module, goos, "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", "./...")
				assert.Contains(t, linked, base+module)
				assert.Subset(t, allowed, linked, "what %s links on %s", module, goos)
			}
			if !rule.cgo {
				assert.Empty(t, list(t, module, goos, "-f", "{{if .CgoFiles}}{{.ImportPath}}{{end}}", "./..."), "cgo on %s", goos)
			}
		}
	}
}

// Reference processing knows a delegate and objects, but no heap, plan or slot.
func TestReferenceProcessingImportsOnlyTheDelegate(t *testing.T) {
	needCheckout(t)
	for _, imported := range list(t, "refproc", "linux", "-f", `{{join .Imports " "}}`, "./process") {
		if name, ok := strings.CutPrefix(imported, base); ok {
			assert.Contains(t, []string{"gccore/trace", "gccore/object"}, name)
		}
	}
}
