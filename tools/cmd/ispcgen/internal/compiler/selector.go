package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/object"
)

// SelectorFunc is the function that a [Selector] dispatches.
const SelectorFunc = "ispcgen_isa"

// A Selector finds out at run time which target the kernels run on, by asking
// a dispatcher that the compiler made for the same targets.
type Selector struct {
	// Dispatcher defines SelectorFunc, which calls SelectorFunc_ISA for the
	// best of Choices. Those are left for the bindings to define. It is nil if
	// there is only one choice.
	Dispatcher *object.File
	Choices    []Choice
}

// A Choice is an instruction set that the dispatcher may choose.
type Choice struct {
	ISA   string
	Width int // of a gang, or 0 if the kernels were not compiled for this ISA
}

// The header reveals the gang width, as the size of Gang's array.
const selectorSource = `struct Gang { uniform int8 lanes[TARGET_WIDTH]; };
export { Gang };
export uniform int ` + SelectorFunc + `() { return 0; }
`

// Selector compiles the selector for the compiler's targets. Its error says so
// if the compiler lacks one of them.
func (c *Compiler) Selector(ctx context.Context) (*Selector, error) {
	// A dispatcher aborts on a processor that has none of its targets. This one
	// must answer everywhere, so it gets the baseline target too.
	targets := c.targets()
	addedBaseline := c.GOARCH == "amd64" && !slices.ContainsFunc(targets, func(t string) bool { return isaOf(t) == isaOf(baseline) || isGeneric(t) })
	if addedBaseline {
		targets = append([]string{baseline}, targets...)
	}
	source, remove, err := scratch(selectorSource)
	if err != nil {
		return nil, err
	}
	defer remove()
	u, err := c.compile(ctx, source, append(c.platform(targets), "--nostdlib"))
	if err != nil {
		return nil, cmp.Or(ctx.Err(), c.explain(strings.TrimPrefix(err.Error(), source+": ")))
	}

	s := new(Selector)
	for _, v := range u.Variants {
		if len(v.Header.Structs) != 1 || len(v.Header.Structs[0].Fields) != 1 {
			return nil, errors.New("the compiler's header does not give the width of a gang")
		}
		choice := Choice{v.ISA, v.Header.Structs[0].Fields[0].Type.Len}
		switch {
		case v.ISA == "":
			choice.ISA = isaOf(targets[0])
		case addedBaseline && v.ISA == isaOf(baseline):
			choice.Width = 0
		}
		s.Choices = append(s.Choices, choice)
	}
	if len(s.Choices) > 1 {
		s.Dispatcher = u.Entry
	}
	return s, nil
}

var (
	noPlatform = regexp.MustCompile(`Invalid architecture|Device type \S+ unknown|Unsupported value for --(arch|target-os)|target for \w+ on \w+ is not supported`)
	noTarget   = regexp.MustCompile(`Incorrect targets: ([^ ]+)\.\s|target = (\S+) is not a valid combination`)
)

// explain says plainly what the compiler was built without. Its own message may
// name a flag that the user never wrote, or ask for a bug report.
func (c *Compiler) explain(failure string) error {
	release, _, _ := strings.Cut(c.Version, " ")
	lacks := c.GOOS + "/" + c.GOARCH
	messages := strings.Join(strings.Fields(failure), " ") // which it wraps to the terminal
	switch m := noTarget.FindStringSubmatch(messages); {
	case m != nil:
		lacks = m[1] + m[2] + " on " + lacks
	case !noPlatform.MatchString(messages):
		return errors.New(failure)
	}
	return fmt.Errorf("this build of ispc %s cannot compile for %s; ispc --support-matrix lists what it can, and $ISPC names another", release, lacks)
}

func isaOf(target string) string {
	isa, _, _ := strings.Cut(target, "-")
	return isa
}

// scratch writes a source file into a new directory.
func scratch(text string) (path string, remove func(), err error) {
	dir, err := os.MkdirTemp("", "ispcgen")
	if err != nil {
		return "", nil, err
	}
	remove = func() { os.RemoveAll(dir) }
	path = filepath.Join(dir, "ispcgen.ispc")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		remove()
		return "", nil, err
	}
	return path, remove, nil
}
