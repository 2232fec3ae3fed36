// Package output keeps the generated files of a package's directory: their
// names, the record of what they were made from, and their replacement.
package output

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
	"example.com/weft.git/tools/cmd/ispcgen/internal/emit"
	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

// StubsName is the name of the file for platforms that have no objects.
const StubsName = "ispc_other.go"

// A Platform is an operating system and an architecture, such as "linux/amd64".
type Platform string

func (p Platform) suffix() string { return "_" + strings.Replace(string(p), "/", "_", 1) }

// BindingsName returns the name of the platform's Go file.
func (p Platform) BindingsName() string { return "ispc" + p.suffix() + ".go" }

// ObjectFolder returns the folder of the platform's objects, within the package.
// The go command links a package's objects even without cgo, and on Windows its
// own linker then fails on them. So there they are a package of their own, which
// only the bindings import.
func (p Platform) ObjectFolder() string {
	if strings.HasPrefix(string(p), "windows/") {
		return "ispc" + p.suffix()
	}
	return ""
}

var notAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)

// ObjectName returns the name of one of the platform's objects. The go command
// links a .syso file by its suffix, and notices when it changes.
func (p Platform) ObjectName(source, isa string) string {
	stem := strings.TrimSuffix(source, filepath.Ext(source))
	name := notAlphanumeric.ReplaceAllString(strings.ToLower("ispc "+stem+" "+isa), "_")
	return path.Join(p.ObjectFolder(), strings.TrimSuffix(name, "_")+p.suffix()+".syso")
}

// Files holds the contents of files by their names.
type Files map[string][]byte

// A Dir is the directory of a package.
type Dir string

// Path returns where a file is, whose name may be relative to the directory.
func (d Dir) Path(name string) string { return compiler.Path(string(d), name) }

// read returns a file's contents, with text as a Unix checkout would have it.
func (d Dir) read(name string) ([]byte, error) {
	data, err := os.ReadFile(d.Path(name))
	if err != nil || filepath.Ext(name) == ".syso" {
		return data, err
	}
	return []byte(lex.Normalize(data)), nil
}

// Generated says whether ispcgen wrote the Go file.
func (d Dir) Generated(name string) bool {
	data, _ := d.read(name)
	return bytes.HasPrefix(data, []byte(emit.Marker))
}

var bindingsName = regexp.MustCompile(`^ispc_([a-z]+)_([a-z0-9]+)\.go$`)

// Platforms returns those that the directory has bindings for.
func (d Dir) Platforms() ([]Platform, error) {
	entries, err := os.ReadDir(string(d))
	var platforms []Platform
	for _, e := range entries {
		if m := bindingsName.FindStringSubmatch(e.Name()); m != nil && d.Generated(e.Name()) {
			platforms = append(platforms, Platform(m[1]+"/"+m[2]))
		}
	}
	return platforms, err
}

// changes returns the files that differ from those on disk, and the platform's
// objects that are no longer among the files.
func (d Dir) changes(p Platform, files Files) (changed, obsolete []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if old, err := d.read(name); err != nil || !bytes.Equal(old, files[name]) {
			changed = append(changed, name)
		}
	}
	for _, folder := range slices.Compact([]string{"", p.ObjectFolder()}) {
		entries, err := os.ReadDir(d.Path(folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
		for _, e := range entries {
			name := path.Join(folder, e.Name())
			if strings.HasPrefix(e.Name(), "ispc_") && strings.HasSuffix(name, p.suffix()+".syso") && files[name] == nil && d.ownObject(name) {
				obsolete = append(obsolete, name)
			}
		}
	}
	return changed, obsolete, nil
}

// SymbolPrefix starts the name of every symbol in a generated object.
const SymbolPrefix = "ispcgen_"

func (d Dir) ownObject(name string) bool {
	data, _ := d.read(name)
	return bytes.Contains(data, []byte(SymbolPrefix))
}

// Compare returns an error that names each file that Write would change.
func (d Dir) Compare(p Platform, files Files) error {
	changed, obsolete, err := d.changes(p, files)
	if names := slices.Concat(changed, obsolete); err == nil && len(names) > 0 {
		return fmt.Errorf("%w: %s would change", ErrStale, strings.Join(names, ", "))
	}
	return err
}

// Write replaces the platform's files. It touches none of them until it has
// written all the new ones beside them.
func (d Dir) Write(p Platform, files Files) error {
	changed, obsolete, err := d.changes(p, files)
	if err != nil {
		return err
	}
	for _, name := range changed {
		info, err := os.Stat(d.Path(name))
		if err == nil && (info.IsDir() || filepath.Ext(name) == ".go" && !d.Generated(name)) {
			return fmt.Errorf("%s was not written by ispcgen, which needs that name; rename it", name)
		}
	}
	staging, err := os.MkdirTemp(string(d), ".ispcgen")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	staged := func(i int) string { return filepath.Join(staging, strconv.Itoa(i)) }
	for i, name := range changed {
		if err := os.WriteFile(staged(i), files[name], 0o666); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(d.Path(p.ObjectFolder()), 0o777); err != nil {
		return err
	}
	var errs []error
	for i, name := range changed {
		errs = append(errs, os.Rename(staged(i), d.Path(name)))
	}
	for _, name := range obsolete {
		errs = append(errs, os.Remove(d.Path(name)))
	}
	return errors.Join(errs...)
}
