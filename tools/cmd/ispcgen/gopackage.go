package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
	"example.com/weft.git/tools/cmd/ispcgen/internal/output"
)

// A goPackage is the package that bindings are for.
type goPackage struct {
	dir, moduleDir   string // absolute
	name, importPath string
}

func findPackage(dir string) (goPackage, error) {
	var p goPackage
	var err error
	if p.dir, err = filepath.Abs(dir); err != nil {
		return p, err
	}
	if err := p.findModule(); err != nil {
		return p, err
	}

	ctx := build.Default
	ctx.CgoEnabled, ctx.BuildTags = true, []string{"generate"}
	ctx.ReadDir = p.usersFiles
	found, err := ctx.ImportDir(p.dir, 0)
	if p.name = found.Name; p.name == "" {
		p.name = path.Base(p.importPath)
	}
	if _, mixed := errors.AsType[*build.MultiplePackageError](err); mixed {
		return p, err
	}
	if !token.IsIdentifier(p.name) {
		return p, fmt.Errorf("cannot tell the name of the package in %s; add a Go file with a package clause", p.dir)
	}
	return p, p.checkGenerateLines()
}

func (p *goPackage) findModule() error {
	below := ""
	for p.moduleDir = p.dir; ; p.moduleDir = filepath.Dir(p.moduleDir) {
		data, err := os.ReadFile(filepath.Join(p.moduleDir, "go.mod"))
		if !errors.Is(err, fs.ErrNotExist) {
			p.importPath = path.Join(modfile.ModulePath(data), below)
			return err
		}
		if p.moduleDir == filepath.Dir(p.moduleDir) {
			return fmt.Errorf("%s is in no Go module; run go mod init", p.dir)
		}
		below = path.Join(filepath.Base(p.moduleDir), below)
	}
}

// usersFiles lists dir without generated files, which may have an older name
// for the package.
func (p *goPackage) usersFiles(dir string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil && filepath.Ext(e.Name()) == ".go" && !output.Dir(dir).Generated(e.Name()) {
			files = append(files, info)
		}
	}
	return files, err
}

// A cgoExport is an //export comment on a Go function.
type cgoExport struct {
	name, file string
	line       int
}

// cgoExports lists the functions that the package gives to C on a platform. Files that
// cannot be read or parsed are left for the go command to report.
func (p *goPackage) cgoExports(goos, goarch string) (found []cgoExport) {
	ctx := build.Default
	ctx.GOOS, ctx.GOARCH, ctx.CgoEnabled, ctx.ReadDir = goos, goarch, true, p.usersFiles
	pkg, _ := ctx.ImportDir(p.dir, 0)
	for _, name := range pkg.CgoFiles {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, filepath.Join(p.dir, name), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Doc != nil {
				for _, c := range f.Doc.List {
					if symbol, ok := strings.CutPrefix(c.Text, "//export "); ok {
						found = append(found, cgoExport{strings.TrimSpace(symbol), name, positions.Position(c.Pos()).Line})
					}
				}
			}
		}
	}
	return found
}

// relative makes a path inside the module relative to the package, so that the output does
// not depend on where the module lies, or on the link by which it was reached. Links further
// on keep their names, since the compiler looks for includes beside those.
func (p *goPackage) relative(name string) string {
	if name = compiler.Clean(p.dir, name); !filepath.IsAbs(name) {
		return filepath.ToSlash(name)
	}
	// Start from the last folder that is the package or above it, or else from the first in the module.
	dir, module, whole := resolved(p.dir), resolved(p.moduleDir), name+string(filepath.Separator)
	for i := range len(whole) {
		if !os.IsPathSeparator(whole[i]) {
			continue
		}
		if folder := resolved(whole[:i+1]); folder == dir || within(module, folder) && (within(folder, dir) || filepath.IsAbs(name)) {
			start, _ := filepath.Rel(dir, folder)
			name = compiler.Clean(p.dir, compiler.Path(start, whole[i+1:]))
		}
	}
	inside := func(name string) bool { return within(module, name) || within(dir, name) }
	if full := compiler.Clean("", compiler.Path(dir, name)); !inside(full) && !inside(resolved(full)) {
		name = full // dots after a link led out again
	}
	return filepath.ToSlash(name)
}

func within(root, name string) bool {
	below, err := filepath.Rel(root, name)
	return err == nil && filepath.IsLocal(below)
}

// resolved returns a path without symbolic links, or as it is spelled if it leads nowhere.
func resolved(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	return name
}

var (
	generateLine = regexp.MustCompile(`(?m)^//go:generate\s.*\bispcgen\b.*`)
	sourceName   = regexp.MustCompile(`\S+\.ispc\b`)
)

// checkGenerateLines refuses go:generate lines that would overwrite each other's
// output. Lines for several platforms name the same files.
func (p *goPackage) checkGenerateLines() error {
	files, err := p.usersFiles(p.dir)
	var first []string
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(p.dir, file.Name()))
		if err != nil {
			return err
		}
		for _, at := range generateLine.FindAllIndex(data, -1) {
			sources := sourceName.FindAllString(string(data[at[0]:at[1]]), -1)
			if sources == nil {
				continue
			}
			if first != nil && !slices.Equal(first, sources) {
				line := 1 + strings.Count(string(data[:at[0]]), "\n")
				return fmt.Errorf("%s:%d: a package has one set of bindings; list all its ISPC files on one go:generate line", file.Name(), line)
			}
			first = sources
		}
	}
	return err
}
