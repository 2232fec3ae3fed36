package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/weft.git/tools/cmd/ispcgen/internal/bind"
	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
	"example.com/weft.git/tools/cmd/ispcgen/internal/emit"
	"example.com/weft.git/tools/cmd/ispcgen/internal/object"
	"example.com/weft.git/tools/cmd/ispcgen/internal/output"
)

// generate returns the files of the job's platform, and the stubs.
func (j *job) generate(ctx context.Context, c *compiler.Compiler) (output.Files, error) {
	b, err := j.compile(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(j.filter.Check(b.units), compiler.CheckCapture(b.units)); err != nil {
		return nil, err
	}
	// The import path is what tells two packages of one program apart.
	prefix := fmt.Sprintf("%s%.6x", output.SymbolPrefix, sha256.Sum256([]byte(j.pkg.importPath)))
	callbacks, err := j.filter.Callbacks(b.bindings)
	if err != nil {
		return nil, err
	}
	p := &emit.Package{Name: j.pkg.name, Prefix: prefix, Options: j.Options, Choices: b.selector.Choices, Callbacks: callbacks}
	files, needs, err := j.objects(prefix, b, p.Guards())
	if err != nil {
		return nil, err
	}
	if p.API, err = bind.Merge(b.bindings); err != nil {
		return nil, err
	}
	if err := cmp.Or(j.checkNeeds(needs), j.checkGoExports(b, needs)); err != nil {
		return nil, err
	}
	if folder := j.platform.ObjectFolder(); folder != "" {
		p.Objects, files[folder+"/objects.go"] = j.pkg.importPath+"/"+folder, []byte(emit.ObjectsFile)
	}
	if files[j.platform.BindingsName()], err = emit.Bindings(p); err != nil {
		return nil, err
	}
	var sources []string
	for _, u := range b.units {
		sources = append(sources, j.recordedSources(u)...)
	}
	if err := j.out.Seal(j.platform, files, output.Record{Compiler: c.Version, Settings: j.settings()}, sources); err != nil {
		return nil, err
	}
	for _, note := range p.Notes {
		fmt.Fprintln(j.log, note)
	}
	files[output.StubsName], err = j.stubs(p)
	return files, err
}

// compiled is what the compiler made of the sources, in their order.
type compiled struct {
	units    []*compiler.Unit
	bindings []*bind.File
	selector *compiler.Selector
}

func (j *job) compile(ctx context.Context, c *compiler.Compiler) (*compiled, error) {
	selector, err := c.Selector(ctx) // first, so that a bad target is reported once
	if err != nil {
		return nil, err
	}
	n := len(j.sources)
	b := &compiled{make([]*compiler.Unit, n), make([]*bind.File, n), selector}
	errs := make([]error, n)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, source := range j.sources {
		group.Go(func() error {
			if b.units[i], errs[i] = c.Compile(ctx, source); errs[i] == nil {
				b.bindings[i], errs[i] = bind.Read(ctx, c, j.pkg.dir, b.units[i], j.filter)
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	for _, u := range b.units {
		if u != nil && u.Warnings != "" {
			fmt.Fprintln(j.log, u.Warnings)
		}
	}
	return b, errors.Join(errs...)
}

// objects returns the object files with their symbols renamed, and the symbols
// that they need from elsewhere.
func (j *job) objects(prefix string, b *compiled, guards map[string]string) (output.Files, map[string]string, error) {
	var inputs []object.Input
	var names []string
	for _, u := range b.units {
		inputs = append(inputs, object.Input{Source: u.Source, File: u.Entry})
		names = append(names, j.platform.ObjectName(u.Source, ""))
		for _, v := range u.Variants {
			if v.Object != nil {
				inputs = append(inputs, object.Input{Source: u.Source, File: v.Object})
				names = append(names, j.platform.ObjectName(u.Source, v.ISA))
			}
		}
	}
	renamed, needs, err := object.Isolate(prefix, inputs, guards)
	if err != nil {
		return nil, nil, err
	}
	files := output.Files{}
	if d := b.selector.Dispatcher; d != nil {
		files[j.platform.ObjectName("", "")] = d.Rename(func(s object.Symbol) string {
			if s.Defined || strings.HasPrefix(s.Name, compiler.SelectorFunc) {
				return prefix + "_" + s.Name
			}
			return s.Name
		})
	}
	for i, name := range names {
		if files[name] != nil {
			return nil, nil, fmt.Errorf("%s: another object is called %s too; rename the file", inputs[i].Source, name)
		}
		files[name] = renamed[i]
	}
	return files, needs, nil
}

// checkNeeds reports symbols that no library will supply, which users of the
// package would otherwise meet as errors of the linker.
func (j *job) checkNeeds(needs map[string]string) error {
	for _, symbol := range slices.Sorted(maps.Keys(needs)) {
		switch name := object.Demangle(symbol); {
		case symbol == "__gnu_h2f_ieee" || symbol == "__gnu_f2h_ieee":
			return fmt.Errorf("%s: before AVX2, float16 arithmetic needs %s, which GCC's library lacks; use half_to_float and float_to_half, or -target avx2-i32x8,avx512skx-i32x16",
				needs[symbol], symbol)
		case name != symbol && name != "":
			return fmt.Errorf("%s: %s is called but never defined; list the file that defines it", needs[symbol], name)
		}
	}
	return nil
}

// checkGoExports reports a Go function that kernels would call with values that it cannot
// receive. Nothing else would: the linker matches names alone.
func (j *job) checkGoExports(b *compiled, needs map[string]string) error {
	for _, e := range j.pkg.cgoExports(j.GOOS, j.GOARCH) {
		for i, file := range b.bindings {
			if needs[e.name] != "" && file.IsBeyondGo(e.name) {
				return fmt.Errorf("%s:%d: %s declares %s with a parameter or result that Go cannot pass: one that is varying, a struct, a short vector or a float16; write uniform, or pass a uniform pointer",
					e.file, e.line, b.units[i].Source, e.name)
			}
		}
	}
	return nil
}

// stubs returns the file for the platforms that have no bindings.
func (j *job) stubs(p *emit.Package) ([]byte, error) {
	others, err := j.out.Platforms()
	if err != nil {
		return nil, err
	}
	platforms := []string{string(j.platform)}
	for _, other := range others {
		platforms = append(platforms, string(other))
	}
	slices.Sort(platforms)
	return emit.Stubs(p, slices.Compact(platforms))
}
