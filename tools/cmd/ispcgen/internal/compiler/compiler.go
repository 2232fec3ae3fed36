// Package compiler runs ispc.
package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
	"example.com/weft.git/tools/cmd/ispcgen/internal/object"
)

// ErrMissing says that there is no compiler to run.
var ErrMissing = errors.New("no ispc compiler: install one from https://ispc.github.io/downloads.html, and put it on PATH or name it in $ISPC")

// A Compiler is an ispc program, set up for the files of one directory.
type Compiler struct {
	Version string // the release and its build
	Options

	path, dir string
}

var versionLine = regexp.MustCompile(`ISPC\), ((\d+)\.(\d+).*)`)

// Find returns the compiler that $ISPC names, or else the one on PATH.
func Find(ctx context.Context, dir string, options Options) (*Compiler, error) {
	path, err := exec.LookPath(cmp.Or(os.Getenv("ISPC"), "ispc"))
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrMissing, err)
	}
	out, err := exec.CommandContext(ctx, path, "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("%s --version: %w", path, err)
	}
	m := versionLine.FindStringSubmatch(string(out))
	if m == nil {
		return nil, fmt.Errorf("%s is not the ispc compiler", path)
	}
	if minor, _ := strconv.Atoi(m[3]); m[2] == "1" && minor < 17 {
		return nil, fmt.Errorf("%s is ispc 1.%d; install 1.17 or later", path, minor)
	}
	return &Compiler{strings.TrimSpace(m[1]), options, path, dir}, nil
}

// A Unit is one source file, compiled for every target.
type Unit struct {
	Source   string
	Files    []string // the source and those that it includes or #line names; see Path
	Includes []string // the folders that were searched for them, in order
	Warnings string
	// Entry defines the exports: it is the dispatcher, or the only object.
	Entry *object.File
	// Variants has one element for each target.
	Variants []Variant
}

// Redefines says whether a macro got a new value with no #undef, which the
// preprocessor allows with a warning.
func (u *Unit) Redefines(macro string) bool {
	return strings.Contains(u.Warnings, "'"+macro+"' macro redefined")
}

// Defines says whether a target's code defines a function.
func (u *Unit) Defines(v Variant, function string) bool {
	return cmp.Or(v.Object, u.Entry).Defines(variantName(function, v.ISA))
}

// A Variant is what the compiler made of a source for one target.
type Variant struct {
	ISA    string       // the suffix of its symbols; empty if there is one target
	Object *object.File // nil if there is one target
	Header *header.Header
}

// Compile compiles a source file.
func (c *Compiler) Compile(ctx context.Context, source string) (*Unit, error) {
	return c.compile(ctx, source, c.Flags())
}

func (c *Compiler) compile(ctx context.Context, source string, flags []string) (*Unit, error) {
	tmp, err := os.MkdirTemp("", "ispcgen")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(tmp)
	stem := filepath.Join(tmp, "out")
	u := &Unit{Source: source, Includes: includeFolders(flags)}
	if u.Warnings, err = c.run(ctx, source, flags, "-o", stem+".o", "-h", stem+".h", "-MMM", stem+".d"); err != nil {
		return nil, err
	}
	if u.Files, err = read(stem+".d", c.dependencies); err != nil {
		return nil, err
	}
	if u.Entry, err = read(stem+".o", object.Parse); err != nil {
		return nil, err
	}
	// The dispatcher's own header lacks types, so it is never read.
	isas, err := suffixes(tmp, ".o")
	for _, isa := range isas {
		v := Variant{ISA: inSymbols(isa)}
		if isa != "" {
			if v.Object, err = read(stem+"_"+isa+".o", object.Parse); err != nil {
				return nil, err
			}
		}
		if v.Header, err = read(variantName(stem, isa)+".h", header.Parse); err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		u.Variants = append(u.Variants, v)
	}
	return u, err
}

var (
	position = regexp.MustCompile(`:\d+:\d+: `)
	// preprocessorError matches errors after which ispc 1.17 still exits with 0.
	preprocessorError = regexp.MustCompile(`(?m)^\S.*:\d+:\d+: (fatal )?error: `)
)

// run returns the compiler's messages, or an error that holds them.
func (c *Compiler) run(ctx context.Context, source string, flags []string, more ...string) (string, error) {
	if strings.HasPrefix(source, "-") || strings.HasPrefix(source, "@") {
		source = "./" + source
	}
	cmd := exec.CommandContext(ctx, c.path, slices.Concat(flags, more, []string{source})...)
	cmd.Dir = c.dir
	cmd.Env = append(cmd.Environ(), "ISPC_ARGS=") // ispc would add these flags, and -check would not see them
	out, err := cmd.CombinedOutput()
	messages := strings.TrimSpace(string(out))
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && !position.MatchString(messages):
		return "", fmt.Errorf("%s: ispc failed (%w)\n%s", source, err, messages)
	case err != nil || preprocessorError.MatchString(messages):
		return "", errors.New(messages)
	}
	return messages, nil
}

// suffixes lists the instruction sets for which dir has a file out_ISA.ext, so
// that no table of them has to follow the compiler's releases. With a single
// target there are none, and it returns one empty suffix.
func suffixes(dir, ext string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var isas []string
	for _, e := range entries {
		if isa, ok := strings.CutPrefix(e.Name(), "out_"); ok && filepath.Ext(isa) == ext {
			isas = append(isas, strings.TrimSuffix(isa, ext))
		}
	}
	if isas == nil {
		isas = []string{""}
	}
	return isas, err
}

// variantName returns what the compiler calls a file or a function for one ISA.
func variantName(name, isa string) string {
	if isa == "" {
		return name
	}
	return name + "_" + isa
}

// inSymbols returns how a symbol spells an instruction set such as avx10.2.
func inSymbols(isa string) string { return strings.ReplaceAll(isa, ".", "_") }

func read[T any](path string, parse func([]byte) (T, error)) (T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		var zero T
		return zero, err
	}
	return parse(data)
}
