package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
)

// Options adjust [Repo.Check] and [Repo.Tag].
type Options struct {
	Zips      string // a folder to keep the module zips in, laid out for GOPROXY
	SkipTests bool   // compile the candidates' tests, but do not run them
	DryRun    bool   // Tag shows what it would do
}

// Check tries the release that specs ask for, as a consumer would meet it, and
// changes nothing. A spec is MODULE or MODULE@VERSION, where "all" stands for
// every module that has changed. It includes uncommitted changes.
func (r *Repo) Check(ctx context.Context, specs []string, opts Options) error {
	p, err := r.plan(ctx, specs)
	if err != nil {
		return err
	}
	if p.candidates == nil {
		r.printf("nothing has changed since the last releases")
	}
	return r.check(ctx, p, opts)
}

func (r *Repo) check(ctx context.Context, p *plan, opts Options) error {
	proxy, err := filepath.Abs(cmp.Or(opts.Zips, filepath.Join(r.scratch, "proxy")))
	if err != nil {
		return err
	}
	available, err := r.writeProxy(ctx, p, proxy)
	if err != nil {
		return err
	}
	required := make([]map[string]string, len(p.candidates)) // versions, by path
	for i, c := range p.candidates {
		goMod, err := r.goModAt(ctx, c.mod, p.tree)
		if err != nil {
			return err
		}
		required[i] = map[string]string{}
		for _, req := range goMod.Require {
			required[i][req.Mod.Path] = req.Mod.Version
			if s := r.sibling(req.Mod.Path); s != nil && !available[req.Mod] {
				return fmt.Errorf("%s requires %s, which is not released; add %s to this release", c, req.Mod, s.dir)
			}
		}
	}
	env, err := r.consumerEnv(ctx, proxy)
	if err != nil {
		return err
	}
	var failures []error
	for i, c := range p.candidates {
		r.printf("checking %s", c)
		err := r.consume(ctx, c, required[i], env, opts)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			r.printf("FAIL     %s", c)
			failures = append(failures, fmt.Errorf("%s fails for a consumer: %w%s", c, err, r.siblingHint(c, p)))
			continue
		}
		r.printf("ok       %s", c)
	}
	return errors.Join(failures...)
}

// consumerEnv returns the settings under which the go command finds this
// repository's modules in proxy. Its module cache is new, because a used one
// would serve whatever it once saw under a candidate's version. The user's own
// cache comes second in GOPROXY, so that other modules are not downloaded again.
func (r *Repo) consumerEnv(ctx context.Context, proxy string) ([]string, error) {
	out, err := command{dir: r.scratch}.output(ctx, "go", "env", "GOMODCACHE", "GOPROXY", "GONOSUMDB")
	if err != nil {
		return nil, err
	}
	usual := strings.Split(string(out), "\n")
	userCache, userProxy, userNoSumDB := usual[0], usual[1], usual[2]
	return []string{
		"GOWORK=off",
		"GOFLAGS=-modcacherw",
		"GOMODCACHE=" + filepath.Join(r.scratch, "modcache"),
		"GOPROXY=" + fileURL(proxy) + "," + fileURL(filepath.Join(userCache, "cache", "download")) + "," + userProxy,
		"GONOPROXY=none",
		"GONOSUMDB=" + r.base + "," + userNoSumDB,
	}, nil
}

// consume builds and tests a candidate from a new module that requires it alone.
func (r *Repo) consume(ctx context.Context, c candidate, required map[string]string, env []string, opts Options) error {
	dir, err := os.MkdirTemp(r.scratch, "consumer-")
	if err != nil {
		return err
	}
	// The candidate's checksums spare a visit to the checksum database.
	if sums, err := os.ReadFile(r.file(c.dir + "/go.sum")); err == nil {
		if err := os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o666); err != nil {
			return err
		}
	}
	consumer := command{dir: dir, env: env}
	self := module.Version{Path: c.path, Version: c.version}
	for _, args := range [][]string{{"mod", "init", "consumer"}, {"mod", "edit", "-require", self.String()}} {
		if _, err := consumer.run(ctx, "go", args...); err != nil {
			return err
		}
	}
	packages := c.path + "/..."
	used, err := consumer.run(ctx, "go", "list", "-mod=mod", "-deps", "-test", "-f", "{{with .Module}}{{.Path}} {{.Version}}{{end}}", packages)
	if err != nil {
		return err
	}
	// To find a package, the go command adds or upgrades a module without complaint.
	for _, line := range lines(used) {
		switch path, version, _ := strings.Cut(line, " "); {
		case path == c.path || r.sibling(path) == nil:
		case required[path] == "":
			return fmt.Errorf("it imports %s, which its go.mod does not require", path)
		case required[path] != version:
			return fmt.Errorf("it needs %s %s, but its go.mod requires %s", path, version, required[path])
		}
	}
	args := []string{"test", packages}
	if opts.SkipTests {
		args = append(args, "-run=^$")
	}
	_, err = consumer.run(ctx, "go", args...)
	return err
}

// siblingHint names the siblings that a consumer gets at an earlier release
// than the code in the working tree.
func (r *Repo) siblingHint(c candidate, p *plan) string {
	included := map[string]bool{}
	for _, other := range p.candidates {
		included[other.path] = true
	}
	var hint strings.Builder
	for _, req := range c.goMod.Require {
		if s := r.sibling(req.Mod.Path); s != nil && !included[s.path] {
			fmt.Fprintf(&hint, "\nA consumer gets %s. If that is stale, require a later version or add %s to this release.",
				s.tag(req.Mod.Version), s.dir)
		}
	}
	return hint.String()
}

// fileURL returns the URL of an absolute path, fit for a list in GOPROXY.
func fileURL(path string) string {
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return strings.ReplaceAll(u.String(), ",", "%2C")
}
