// Package release publishes the modules of one git repository independently.
//
// A release is prepared as git objects that nothing refers to, and checked in
// that form. Only the last step touches the branch, the tags and the working tree.
package release

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// A Repo is a checkout whose go.work lists its modules.
type Repo struct {
	root    string
	base    string // each module's path is this, its folder and any major version
	modules []*mod // dependencies first
	scratch string // removed by Close
	out     io.Writer
}

// A mod is a module as it is in the working tree.
type mod struct {
	dir   string // from the root, with slashes; also the prefix of its tags
	path  string
	goMod *modfile.File
}

// Open reads the repository that holds dir. Reports and progress go to out.
func Open(ctx context.Context, dir string, out io.Writer) (*Repo, error) {
	root, err := command{dir: dir}.run(ctx, "git", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	r := &Repo{root: root, out: out}
	data, err := os.ReadFile(r.file("go.work"))
	if err != nil {
		return nil, err
	}
	work, err := modfile.ParseWork("go.work", data, nil)
	if err != nil {
		return nil, err
	}
	for _, use := range work.Use {
		if err := r.addModule(path.Clean(use.Path)); err != nil {
			return nil, err
		}
	}
	if err := r.sortModules(); err != nil {
		return nil, err
	}
	if r.scratch, err = os.MkdirTemp("", "release-"); err != nil {
		return nil, err
	}
	return r, nil
}

// Close removes the temporary files.
func (r *Repo) Close() error { return os.RemoveAll(r.scratch) }

func (r *Repo) file(name string) string { return filepath.Join(r.root, filepath.FromSlash(name)) }

func (r *Repo) printf(format string, args ...any) { fmt.Fprintf(r.out, format+"\n", args...) }

func (r *Repo) readGoMod(dir string) (*modfile.File, error) {
	data, err := os.ReadFile(r.file(dir + "/go.mod"))
	if err != nil {
		return nil, err
	}
	return modfile.Parse(dir+"/go.mod", data, nil)
}

func (r *Repo) addModule(dir string) error {
	goMod, err := r.readGoMod(dir)
	if err != nil {
		return err
	}
	if goMod.Module == nil {
		return fmt.Errorf("%s/go.mod has no module line", dir)
	}
	m := &mod{dir: dir, path: goMod.Module.Mod.Path, goMod: goMod}
	unversioned, _, _ := module.SplitPathVersion(m.path)
	base, ok := strings.CutSuffix(unversioned, "/"+dir)
	if !ok || r.base != "" && base != r.base {
		return fmt.Errorf("%s/go.mod: the path %s is not the repository's path followed by /%[1]s", dir, m.path)
	}
	r.base, r.modules = base, append(r.modules, m)
	return nil
}

func (r *Repo) sortModules() error {
	var sorted []*mod
	for waiting := slices.Clone(r.modules); len(waiting) > 0; {
		i := slices.IndexFunc(waiting, func(m *mod) bool {
			return !slices.ContainsFunc(waiting, func(other *mod) bool { return m.requires(other.path) })
		})
		if i < 0 {
			return fmt.Errorf("there is a cycle of requirements among %s", dirs(waiting))
		}
		sorted = append(sorted, waiting[i])
		waiting = slices.Delete(waiting, i, i+1)
	}
	r.modules = sorted
	return nil
}

// sibling returns the repository's module with the given path, or nil.
func (r *Repo) sibling(path string) *mod {
	if i := slices.IndexFunc(r.modules, func(m *mod) bool { return m.path == path }); i >= 0 {
		return r.modules[i]
	}
	return nil
}

// named returns the module in a folder, spelt as a shell might complete it.
func (r *Repo) named(dir string) (*mod, error) {
	for _, m := range r.modules {
		if m.dir == path.Clean(filepath.ToSlash(dir)) {
			return m, nil
		}
	}
	return nil, fmt.Errorf("no module %q: choose from %s", dir, dirs(r.modules))
}

// versions returns the versions that the module has tags for, lowest first.
// The options are those of git tag.
func (r *Repo) versions(ctx context.Context, m *mod, options ...string) ([]string, error) {
	tags, err := r.git(ctx, append([]string{"tag", "--no-column", "--list", m.tag("v*")}, options...)...)
	var versions []string
	for tag := range strings.FieldsSeq(tags) {
		if v := strings.TrimPrefix(tag, m.tag("")); v == semver.Canonical(v) {
			versions = append(versions, v)
		}
	}
	semver.Sort(versions)
	return versions, err
}

func (m *mod) tag(version string) string { return m.dir + "/" + version }

func (m *mod) ref(version string) string { return "refs/tags/" + m.tag(version) }

func (m *mod) requires(path string) bool {
	return slices.ContainsFunc(m.goMod.Require, func(r *modfile.Require) bool { return r.Mod.Path == path })
}

func dirs(modules []*mod) string {
	var names []string
	for _, m := range modules {
		names = append(names, m.dir)
	}
	return strings.Join(names, ", ")
}
