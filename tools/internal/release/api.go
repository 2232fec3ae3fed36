package release

import (
	"context"
	"fmt"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

// compareAPI records how the module's API, on this platform, differs from its last release's.
func (r *Repo) compareAPI(ctx context.Context, s *status) error {
	oldRoot, err := r.extract(ctx, s.ref(s.released))
	if err != nil {
		return err
	}
	before, err := loadPackages(ctx, filepath.Join(oldRoot, s.dir))
	if err != nil {
		return fmt.Errorf("loading %s: %w", s.tag(s.released), err)
	}
	after, err := loadPackages(ctx, r.file(s.dir))
	if err != nil {
		return fmt.Errorf("loading %s: %w", s.dir, err)
	}

	visible := aliasedTypes(before)
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		var changes []apidiff.Change
		switch {
		case before[name] == nil:
			changes = []apidiff.Change{{Message: "new package", Compatible: true}}
		case after[name] == nil:
			changes = []apidiff.Change{{Message: "package removed"}}
		default:
			changes = apidiff.Changes(before[name], after[name]).Changes
		}
		for _, c := range changes {
			if isInternal(name) && !visible[name+"."+declaration(c)] {
				continue
			}
			list := &s.breaking
			if c.Compatible {
				list = &s.added
			}
			*list = append(*list, strings.TrimPrefix(name, r.base+"/")+": "+c.Message)
		}
	}
	return nil
}

// loadPackages returns the importable packages of the module in dir, by path.
func loadPackages(ctx context.Context, dir string) (map[string]*types.Package, error) {
	loaded, err := packages.Load(&packages.Config{
		Context:    ctx,
		Mode:       packages.NeedName | packages.NeedTypes,
		Dir:        dir,
		Env:        append(os.Environ(), "GOWORK=off"),
		BuildFlags: []string{"-trimpath"}, // lets an extracted tree share the build cache
	}, "./...")
	if err != nil {
		return nil, err
	}
	byPath := map[string]*types.Package{}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, p.Errors[0]
		}
		if p.Name != "main" {
			byPath[p.PkgPath] = p.Types
		}
	}
	return byPath, nil
}

// aliasedTypes returns the types that public packages export by an alias. They
// are API even if internal, and apidiff does not follow them there.
func aliasedTypes(pkgs map[string]*types.Package) map[string]bool {
	aliased := map[string]bool{}
	for path, pkg := range pkgs {
		for _, name := range pkg.Scope().Names() {
			obj, ok := pkg.Scope().Lookup(name).(*types.TypeName)
			if !ok || !obj.Exported() || isInternal(path) {
				continue
			}
			if named, ok := types.Unalias(obj.Type()).(*types.Named); ok && named.Obj().Pkg() != nil {
				aliased[named.Obj().Pkg().Path()+"."+named.Obj().Name()] = true
			}
		}
	}
	return aliased
}

// declaration returns the top-level name that a change concerns: T for "(*T).M: removed".
func declaration(c apidiff.Change) string {
	return strings.FieldsFunc(c.Message, func(r rune) bool { return strings.ContainsRune("(*).[:,", r) })[0]
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }
