package release

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// A status is how a module differs from its last release.
type status struct {
	*mod
	newest   string // the highest version on this branch, if any
	released string // the same, leaving out pre-releases

	files, commits  []string // since the release
	breaking, added []string // changes to the API since the release
}

// Status reports what has changed in the named modules, or in all of them, and
// the version that the changes call for. It includes uncommitted changes.
func (r *Repo) Status(ctx context.Context, names []string) error {
	var modules []*mod
	for _, name := range names {
		m, err := r.named(name)
		if err != nil {
			return err
		}
		modules = append(modules, m)
	}
	if modules == nil {
		modules = r.modules
	}
	tree, err := r.snapshot(ctx, nil)
	if err != nil {
		return err
	}
	for _, m := range modules {
		s, err := r.status(ctx, m, tree)
		if err != nil {
			return err
		}
		switch {
		case s.released == "":
			r.printf("%s: never released; next is %s", m.dir, s.next())
		case !s.changed():
			r.printf("%s: unchanged since %s", m.dir, s.released)
		default:
			r.printf("%s: changed since %s; next is %s", m.dir, s.released, s.next())
			r.printList("commit", s.commits)
			r.printList("file", s.files)
			r.printList("breaking", s.breaking)
			r.printList("added", s.added)
		}
	}
	return nil
}

func (r *Repo) printList(label string, items []string) {
	for _, item := range items {
		r.printf("  %-8s  %s", label, item)
	}
}

// status compares the module in tree, a snapshot of the working tree, with its last release.
func (r *Repo) status(ctx context.Context, m *mod, tree string) (*status, error) {
	s := &status{mod: m}
	versions, err := r.versions(ctx, m, "--merged", "HEAD")
	if err != nil {
		return nil, err
	}
	for _, v := range versions {
		if s.newest = v; semver.Prerelease(v) == "" {
			s.released = v
		}
	}
	if s.released == "" {
		return s, nil
	}
	ref := m.ref(s.released)
	files, err := r.git(ctx, "diff-tree", "-r", "-z", "--name-only", ref, tree, "--", m.dir)
	if err != nil {
		return nil, err
	}
	old, err := r.goModAt(ctx, m, ref)
	if err != nil {
		return nil, err
	}
	// Releasing a sibling raises the version required here, which calls for no release.
	if s.files = lines(files); slices.Equal(s.files, []string{m.dir + "/go.mod"}) && r.sameButForSiblings(old, m.goMod) {
		s.files = nil
	}
	if !s.changed() {
		return s, nil
	}
	commits, err := r.git(ctx, "log", "--no-merges", "--no-show-signature", "--format=%s",
		"--invert-grep", "--grep=^"+releaseSubject+`[^ ]*/v[0-9]`, ref+"..HEAD", "--", m.dir)
	if err != nil {
		return nil, err
	}
	s.commits = lines(commits)
	if oldPath := old.Module.Mod.Path; oldPath != m.path {
		s.breaking = []string{"the module's path was " + oldPath}
		return s, nil
	}
	return s, r.compareAPI(ctx, s)
}

func (r *Repo) goModAt(ctx context.Context, m *mod, revision string) (*modfile.File, error) {
	name := revision + ":" + m.dir + "/go.mod"
	data, err := r.fileAt(ctx, revision, m.dir+"/go.mod")
	if err != nil {
		return nil, err
	}
	f, err := modfile.Parse(name, data, nil)
	if err == nil && f.Module == nil {
		err = fmt.Errorf("%s has no module line", name)
	}
	return f, err
}

// sameButForSiblings reports whether two go.mod files differ at most in the
// versions of siblings. It alters old.
func (r *Repo) sameButForSiblings(old, current *modfile.File) bool {
	for _, req := range current.Require {
		if r.sibling(req.Mod.Path) != nil && old.AddRequire(req.Mod.Path, req.Mod.Version) != nil {
			return false
		}
	}
	return slices.Equal(modfile.Format(old.Syntax), modfile.Format(current.Syntax))
}

func (s *status) changed() bool { return s.released == "" || len(s.files) > 0 }

// next returns the lowest version that describes the changes.
func (s *status) next() string {
	var next string
	switch {
	case s.released == "":
		next = "v0.1.0"
	case s.breaking != nil:
		next = nextBreaking(s.released)
	case s.added != nil:
		next = bump(s.released, minor)
	default:
		next = bump(s.released, patch)
	}
	// It is also at least what a pre-release has announced, and the major version in the path.
	floors := []string{next, withoutPrerelease(s.newest)}
	if _, suffix, _ := module.SplitPathVersion(s.path); suffix != "" {
		floors = append(floors, module.PathMajorPrefix(suffix)+".0.0")
	}
	return slices.MaxFunc(floors, semver.Compare)
}
