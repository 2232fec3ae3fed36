package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// A plan is a release, ready to check.
type plan struct {
	candidates []candidate // dependencies first
	head       string      // the commit that it builds on
	tree       string      // the working tree, with requirements and changelogs updated
}

// A candidate is a module at the version that it is about to get.
type candidate struct {
	*status
	version string
}

func (c candidate) String() string { return c.tag(c.version) }

// plan prepares the release that specs ask for. A spec is MODULE or
// MODULE@VERSION, where "all" stands for every module that has changed.
func (r *Repo) plan(ctx context.Context, specs []string) (*plan, error) {
	p := &plan{}
	var err error
	if p.head, err = r.git(ctx, "rev-parse", "--verify", "HEAD"); err != nil {
		return nil, err
	}
	if p.candidates, err = r.choose(ctx, specs); err != nil {
		return nil, err
	}
	edits := map[string]string{}
	for _, c := range p.candidates {
		if err := r.checkVersion(ctx, c); err != nil {
			return nil, fmt.Errorf("%s: %w", c, err)
		}
		name := c.dir + "/CHANGELOG.md"
		if text, err := os.ReadFile(r.file(name)); err == nil {
			edits[name] = cutChangelog(string(text), c.version, time.Now(), c.commits)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	// Raise the requirements of modules outside the release too. Through replace they
	// see the candidates' new requirements, so go mod tidy would otherwise change them.
	for _, m := range r.modules {
		goMod, err := r.readGoMod(m.dir)
		if err != nil {
			return nil, err
		}
		for _, c := range p.candidates {
			if m.requires(c.path) {
				if err := goMod.AddRequire(c.path, c.version); err != nil {
					return nil, err
				}
				edits[m.dir+"/go.mod"] = string(modfile.Format(goMod.Syntax))
			}
		}
	}
	p.tree, err = r.snapshot(ctx, edits)
	return p, err
}

// choose returns the candidates that specs name, each with its version.
func (r *Repo) choose(ctx context.Context, specs []string) ([]candidate, error) {
	const all = "all"
	asked := map[string]string{} // a version, or none, by folder
	for _, spec := range specs {
		name, version, given := strings.Cut(spec, "@")
		if given && (version == "" || version != semver.Canonical(version)) {
			return nil, fmt.Errorf("%s: write the version in full, like v1.2.3", spec)
		}
		if name != all {
			m, err := r.named(name)
			if err != nil {
				return nil, err
			}
			name = m.dir
		}
		if _, twice := asked[name]; twice {
			return nil, fmt.Errorf("%s is named twice", name)
		}
		asked[name] = version
	}
	tree, err := r.snapshot(ctx, nil)
	if err != nil {
		return nil, err
	}
	var candidates []candidate
	for _, m := range r.modules {
		_, named := asked[m.dir]
		if _, everything := asked[all]; !named && !everything {
			continue
		}
		s, err := r.status(ctx, m, tree)
		if err != nil {
			return nil, err
		}
		if named || s.changed() {
			candidates = append(candidates, candidate{s, cmp.Or(asked[m.dir], asked[all], s.next())})
		}
	}
	return candidates, nil
}

func (r *Repo) checkVersion(ctx context.Context, c candidate) error {
	tagged, err := r.versions(ctx, c.mod)
	switch {
	case err != nil:
		return err
	case slices.Contains(tagged, c.version):
		return errors.New("the tag exists already")
	case semver.Compare(c.version, c.newest) < 0:
		return fmt.Errorf("the version is lower than %s", c.newest)
	case c.breaking != nil && semver.Compare(withoutPrerelease(c.version), nextBreaking(c.released)) < 0:
		return fmt.Errorf("these breaking changes call for at least %s:\n  %s",
			nextBreaking(c.released), strings.Join(c.breaking, "\n  "))
	}
	if err := module.Check(c.path, c.version); err != nil {
		return fmt.Errorf("%w; from v2 on, a module's path ends in its major version", err)
	}
	return nil
}
