package bench

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// protocol holds the peer's side of the protocol in each language.
//
//go:embed protocol
var protocol embed.FS

// A Program is a peer in another language. Its sources are embedded, so that
// the benchmarks run from the published module too.
type Program struct {
	// Sources are copied into one folder, beside bench.h, bench.rs and Bench.java.
	Sources []fs.FS
	Needs   []Need
	// Build is the command that compiles the sources, in their folder.
	Build []string
	// Command returns the command that starts the peer, given that folder. If it
	// is nil, the command is the file "peer" there.
	Command func(dir string, p Params) []string
}

// A Need is something that must be installed to build a [Program].
type Need struct {
	Package string   // the Debian package that provides it
	Probe   []string // a command that succeeds if it is there
}

// The compilers that peers use.
var (
	NeedC     = Need{"gcc", []string{"gcc", "--version"}}
	NeedCxx   = Need{"g++", []string{"g++", "--version"}}
	NeedCargo = Need{"cargo", []string{"cargo", "--version"}}
	NeedJava  = Need{"default-jdk-headless", []string{"javac", "-version"}}
)

// NeedHeader is the need for a C or C++ header from the given package.
func NeedHeader(pkg, header string) Need {
	return Need{pkg, []string{"g++", "-E", "-x", "c++", "-include", header, os.DevNull}}
}

// Dir returns a folder of embedded files, for [Program.Sources].
func Dir(files embed.FS, dir string) fs.FS {
	sub, err := fs.Sub(files, dir)
	if err != nil {
		panic(err)
	}
	return sub
}

// missing returns the packages that the program needs and the machine lacks.
func (p *Program) missing() []string {
	var packages []string
	for _, need := range p.Needs {
		if exec.Command(need.Probe[0], need.Probe[1:]...).Run() != nil {
			packages = append(packages, need.Package)
		}
	}
	return packages
}

// build returns the folder under cache that holds the built program. The folder
// is named for everything that goes into it, and appears only when complete.
func (p *Program) build(cache string) (string, error) {
	sources := append([]fs.FS{Dir(protocol, "protocol")}, p.Sources...)
	key, err := digest(p.Build, sources)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, key)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(cache, 0o777); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(cache, "building-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	for _, source := range sources {
		if err := os.CopyFS(work, source); err != nil {
			return "", err
		}
	}
	cmd := exec.Command(p.Build[0], p.Build[1:]...)
	cmd.Dir = work
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(p.Build, " "), err, out)
	}
	// If the folder exists by now, another run has built the same thing.
	if err := os.Rename(work, dir); err != nil && !os.IsExist(err) {
		return "", err
	}
	return dir, nil
}

func digest(command []string, sources []fs.FS) (string, error) {
	h := sha256.New()
	fmt.Fprintf(h, "%q", command)
	for _, source := range sources {
		err := fs.WalkDir(source, ".", func(path string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() {
				return err
			}
			data, err := fs.ReadFile(source, path)
			fmt.Fprintf(h, "%q%x", path, sha256.Sum256(data))
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:10]), nil
}

func (p *Program) command(dir string, params Params) []string {
	if p.Command == nil {
		return []string{filepath.Join(dir, "peer")}
	}
	return p.Command(dir, params)
}
