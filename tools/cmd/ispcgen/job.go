package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
	"example.com/weft.git/tools/cmd/ispcgen/internal/output"
)

// A job is a command, applied to a package.
type job struct {
	command
	pkg      goPackage
	out      output.Dir
	platform output.Platform
	log      io.Writer // for warnings and advice
}

func newJob(dir string, cmd command, log io.Writer) (*job, error) {
	pkg, err := findPackage(dir)
	if err != nil {
		return nil, err
	}
	j := &job{cmd, pkg, output.Dir(pkg.dir), output.Platform(cmd.GOOS + "/" + cmd.GOARCH), log}
	for i, dir := range j.Includes {
		j.Includes[i] = pkg.relative(dir)
	}
	for i, name := range j.sources {
		name = pkg.relative(name)
		if slices.Contains(j.sources[:i], name) {
			return nil, fmt.Errorf("%s is listed twice", name)
		}
		if info, err := os.Stat(j.out.Path(name)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
		} else if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a file; name the ISPC files themselves", name)
		}
		j.sources[i] = name
	}
	return j, nil
}

// settings returns all that the output depends on, besides the compiler and the
// contents of files.
func (j *job) settings() string {
	return strings.Join(slices.Concat([]string{j.pkg.importPath, j.pkg.name}, j.sources, j.filter.Flags(), j.Flags()), " ")
}

// update generates the files and writes them.
func (j *job) update(ctx context.Context) error {
	c, err := compiler.Find(ctx, j.pkg.dir, j.Options)
	if err != nil {
		return err
	}
	files, err := j.generate(ctx, c)
	if err != nil {
		return err
	}
	if err := j.out.Write(j.platform, files); err != nil {
		return err
	}
	if err := j.verifyPlatforms(); err != nil {
		fmt.Fprintln(j.log, "warning:", err)
	}
	return nil
}

// verify fails if the files are stale. Another build of the compiler would give
// other bytes for the same sources, so without the one that made the files it
// goes by their record alone.
func (j *job) verify(ctx context.Context) error {
	platforms, err := j.out.Platforms()
	if err != nil {
		return err
	}
	if j.defaultPlatform && len(platforms) > 0 && !slices.Contains(platforms, j.platform) {
		return j.verifyPlatforms() // a package need not cover the machine that checks it
	}
	record, err := j.out.Verify(j.platform)
	if err != nil {
		return err
	}
	if record.Settings != j.settings() {
		return fmt.Errorf("%w: they were made with %q, not %q", output.ErrStale, record.Settings, j.settings())
	}
	if err := j.verifyPlatforms(); err != nil {
		return err
	}
	c, err := compiler.Find(ctx, j.pkg.dir, j.Options)
	if err != nil && !errors.Is(err, compiler.ErrMissing) {
		return err
	}
	if c == nil || c.Version != record.Compiler || !j.Relocatable() {
		return nil
	}
	j.log = io.Discard
	files, err := j.generate(ctx, c)
	if err != nil {
		return err
	}
	return j.out.Compare(j.platform, files)
}

// verifyPlatforms checks the record of every platform that has files.
func (j *job) verifyPlatforms() error {
	platforms, err := j.out.Platforms()
	for _, p := range platforms {
		_, stale := j.out.Verify(p)
		err = errors.Join(err, stale)
	}
	return err
}

// recordedSources returns the files that a unit was compiled from, except those
// that an absolute path finds outside the module, which another machine may lack.
func (j *job) recordedSources(u *compiler.Unit) []string {
	var names []string
	for _, name := range u.Files {
		if name = j.pkg.relative(name); !filepath.IsAbs(name) {
			names = append(names, name)
		}
	}
	return names
}
