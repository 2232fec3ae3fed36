package release

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/format"
	"os"
	"path"
	"regexp"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// Rehome moves every module to a new base path, such as github.com/you/weft. It
// leaves the changes uncommitted, or undoes them if the result does not build.
func (r *Repo) Rehome(ctx context.Context, base string) error {
	if err := module.CheckPath(base); err != nil {
		return fmt.Errorf("%w; give a path such as github.com/you/weft", err)
	}
	if base == r.base {
		return fmt.Errorf("the modules are under %s already", base)
	}
	if err := r.requireClean(ctx); err != nil {
		return err
	}
	if err := r.move(ctx, base); err != nil {
		// The tree was clean, so all that differs from HEAD is ours.
		ctx := context.WithoutCancel(ctx)
		_, resetErr := r.git(ctx, "reset", "--hard", "--quiet")
		_, cleanErr := r.git(ctx, "clean", "--force", "-d", "--quiet")
		return errors.Join(fmt.Errorf("the modules stay under %s: %w", r.base, err), resetErr, cleanErr)
	}
	r.printf("moved from %s to %s\nRun the tests, and commit.", r.base, base)
	return nil
}

func (r *Repo) move(ctx context.Context, base string) error {
	names, err := r.git(ctx, "grep", "--no-color", "-I", "-l", "-z", "--fixed-strings", "-e", r.base)
	if err != nil {
		return err
	}
	// Matching to the end of a path element leaves alone longer names that start like ours.
	paths := regexp.MustCompile(regexp.QuoteMeta(r.base) + `(?:[\w.~-]*\w)?`)
	for _, name := range lines(names) {
		data, err := os.ReadFile(r.file(name))
		if err != nil {
			return err
		}
		moved := paths.ReplaceAllFunc(data, func(path []byte) []byte {
			if string(path) == r.base {
				return []byte(base)
			}
			return path
		})
		// Imports and requirements sort differently now. Test inputs that were
		// never in standard form stay as they are.
		if bytes.Equal(standardForm(name, data), data) {
			moved = standardForm(name, moved)
		}
		if err := os.WriteFile(r.file(name), moved, 0o666); err != nil {
			return err
		}
	}
	// The symbols of ISPC kernels derive from their package's path.
	r.printf("regenerating and building")
	workspace := command{dir: r.root, env: []string{"GOWORK=" + r.file("go.work")}}
	if _, err := workspace.run(ctx, "go", "generate", "work"); err != nil {
		return err
	}
	_, err = workspace.run(ctx, "go", "vet", "work")
	return err
}

// standardForm formats a Go source or a go.mod, and returns anything else as it is.
func standardForm(name string, data []byte) []byte {
	if path.Ext(name) == ".go" {
		if formatted, err := format.Source(data); err == nil {
			return formatted
		}
	} else if path.Base(name) == "go.mod" {
		if f, err := modfile.Parse(name, data, nil); err == nil {
			f.SortBlocks()
			return modfile.Format(f.Syntax)
		}
	}
	return data
}
