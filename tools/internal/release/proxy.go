package release

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

// writeProxy writes the zips of every tagged version and of the candidates to
// dir, laid out for GOPROXY. It returns the versions that it wrote.
func (r *Repo) writeProxy(ctx context.Context, p *plan, dir string) (map[module.Version]bool, error) {
	// The zip package cannot read a linked worktree, but can a clone that borrows its objects.
	clone := filepath.Join(r.scratch, "clone")
	defer os.RemoveAll(clone)
	if _, err := r.git(ctx, "clone", "--quiet", "--shared", "--no-checkout", ".", clone); err != nil {
		return nil, err
	}
	written := map[module.Version]bool{}
	lists := map[string][]string{}
	write := func(m *mod, version, revision string) error {
		goMod, err := r.fileAt(ctx, revision, m.dir+"/go.mod")
		if err != nil {
			return err
		}
		v := module.Version{Path: modfile.ModulePath(goMod), Version: version}
		var archive bytes.Buffer
		if err := zip.CreateFromVCS(&archive, v, clone, revision, m.dir); err != nil {
			return err
		}
		written[v], lists[v.Path] = true, append(lists[v.Path], version)
		return writeVersion(dir, v, archive.Bytes(), goMod, lists[v.Path])
	}
	for _, m := range r.modules {
		versions, err := r.versions(ctx, m)
		if err != nil {
			return nil, err
		}
		for _, v := range versions {
			if err := write(m, v, m.ref(v)); err != nil {
				return nil, err
			}
		}
	}
	for _, c := range p.candidates {
		if err := write(c.mod, c.version, p.tree); err != nil {
			return nil, err
		}
	}
	return written, nil
}

func writeVersion(proxy string, v module.Version, archive, goMod []byte, list []string) error {
	path, err := module.EscapePath(v.Path)
	if err != nil {
		return err
	}
	version, err := module.EscapeVersion(v.Version)
	if err != nil {
		return err
	}
	dir := filepath.Join(proxy, path, "@v")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, data := range map[string][]byte{
		version + ".zip":  archive,
		version + ".mod":  goMod,
		version + ".info": fmt.Appendf(nil, `{"Version":%q}`, v.Version),
		"list":            []byte(strings.Join(list, "\n") + "\n"),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}
