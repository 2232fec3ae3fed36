package bind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/types"
	"maps"
	"os"
	"reflect"
	"slices"

	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

// A Prober asks the compiler about a source file. See [compiler.Compiler.Probe].
type Prober interface {
	Probe(ctx context.Context, file, declarations string, expressions []string) ([]compiler.Answers, error)
}

// A File is the bindings of one source file, before they join the others.
type File struct {
	unit             *compiler.Unit
	header           *header.Header // of the first target
	sources          []sourceFile
	doubtful         []string           // those of them that may not have been compiled
	answers          []compiler.Answers // for each target
	exports          []*export
	named            map[string]*namedType // by the name in the header
	pending          []*namedType          // reached through pointers, and not yet laid out
	usesUntaggedEnum bool                  // whether an enum with no tag is in use
	notes            []string
	usage            usage // of the whole package; empty during the survey
	// inexpressible says why Go has no type for a struct, by its name in the header.
	inexpressible map[string]error
	declaredOnly  map[string]source.Pos // exports that it declares and does not define
}

type sourceFile struct {
	name string
	info os.FileInfo
	*source.File
}

// Read gathers what [Merge] needs to bind the chosen exports of a unit that was
// compiled in dir.
func Read(ctx context.Context, p Prober, dir string, u *compiler.Unit, filter Filter) (*File, error) {
	f := &File{
		unit: u, header: u.Variants[0].Header,
		named: map[string]*namedType{}, inexpressible: map[string]error{}, declaredOnly: map[string]source.Pos{},
	}
	if err := f.readSources(dir); err != nil {
		return nil, err
	}
	declarations, questions := f.layoutQuestions()
	var err error
	if f.answers, err = p.Probe(ctx, u.Source, declarations, questions); err != nil {
		return nil, fmt.Errorf("%s: asking the compiler for layouts: %w", u.Source, err)
	}
	if err := f.findExports(filter); err != nil {
		return nil, err
	}
	return f, f.evaluateConstants(ctx, p)
}

// bindAll binds the exports and the listed types.
func (f *File) bindAll(u usage) error {
	f.usage = u
	var errs []error
	for _, e := range f.exports {
		errs = append(errs, f.bind(e))
	}
	for _, s := range f.sources {
		for _, name := range s.Listed {
			errs = append(errs, f.bindListed(source.Pos{File: s.name, Line: name.Line}, name.Text))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(f.named)) {
		if t := f.named[key]; t.opaqueReason != nil {
			f.notes = append(f.notes, fmt.Sprintf("%v: note: %v", t.pos, t.whyOpaque()))
		}
	}
	return errors.Join(errs...)
}

func (f *File) readSources(dir string) error {
	texts, infos := map[string][]byte{}, map[string]os.FileInfo{}
	for _, name := range f.unit.Files {
		var err error
		if texts[name], err = os.ReadFile(compiler.Path(dir, name)); err != nil {
			return err
		}
		if infos[name], err = os.Stat(compiler.Path(dir, name)); err != nil {
			return err
		}
	}
	find := func(path string) []string {
		info, _ := os.Stat(compiler.Path(dir, path)) // on an error info is nil, for which SameFile is false
		return slices.DeleteFunc(slices.Clone(f.unit.Files), func(name string) bool { return !os.SameFile(infos[name], info) })
	}
	compiled, doubtful := source.Listing{Texts: texts, Includes: f.unit.Includes, Find: find}.Compiled(f.unit.Source)
	f.doubtful = doubtful
	for _, name := range slices.Concat(compiled, doubtful) {
		if slices.ContainsFunc(f.sources, func(s sourceFile) bool { return os.SameFile(s.info, infos[name]) }) {
			continue // links give it several names
		}
		parsed, err := source.Parse(name, texts[name])
		if err != nil {
			return err
		}
		f.sources = append(f.sources, sourceFile{name, infos[name], parsed})
	}
	return nil
}

var errTargets = errors.New("differs between targets")

// value returns the compiler's answer, which must be the same for all targets.
func (f *File) value(expression string) (int64, error) {
	first, ok := f.answers[0].Values[expression]
	if !ok {
		return 0, errors.New("is not a constant")
	}
	for _, a := range f.answers[1:] {
		if v, ok := a.Values[expression]; !ok || v != first {
			return 0, errTargets
		}
	}
	return first, nil
}

// everywhere says whether the headers of all targets hold the same declaration.
func everywhere[T any](f *File, want T, list func(*header.Header) []T) bool {
	return !slices.ContainsFunc(f.unit.Variants, func(v compiler.Variant) bool {
		return !slices.ContainsFunc(list(v.Header), func(got T) bool { return reflect.DeepEqual(got, want) })
	})
}

// Merge binds a package's files, and joins their bindings.
func Merge(files []*File) (*API, error) {
	u := usage{map[member]bool{}, map[string]error{}, map[string]bool{}}
	for _, f := range files {
		f.survey(u)
	}
	var errs []error
	for _, f := range files {
		errs = append(errs, f.bindAll(u))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}

	m := merger{owners: map[string]string{}, types: map[string]*namedType{}}
	for _, f := range files {
		m.addTypes(f)
	}
	for _, name := range slices.Sorted(maps.Keys(m.types)) {
		m.Types = append(m.Types, m.types[name].Type)
	}
	for _, f := range files {
		m.checkOpaque(f)
		for _, e := range f.exports {
			e.IgnoresIndex = f.ignoresIndex(e, files)
			m.claim(e.Name, "function "+e.Symbol, e.pos, "rename one, or write //ispcgen:name NewName above the function")
			m.Funcs = append(m.Funcs, e.Func)
		}
		for _, name := range slices.Sorted(maps.Keys(f.declaredOnly)) {
			if !slices.ContainsFunc(files, func(f *File) bool { return f.unit.Entry.Defines(name) }) {
				m.errs = append(m.errs, f.declaredOnly[name].Errorf("%s is declared but never defined; list the file that defines it, or write //ispcgen:skip above it", name))
			}
		}
		m.Notes = append(m.Notes, f.notes...)
	}
	if len(m.Funcs) == 0 && len(m.errs) == 0 {
		return nil, fmt.Errorf("%s: there is nothing to bind; write export before each function that Go should call", files[0].unit.Source)
	}
	return &m.API, errors.Join(m.errs...)
}

// ignoresIndex says whether it is certain that no task of an export reads threadIndex. Calls are not
// followed from file to file: if f makes any, then no file may read it.
func (f *File) ignoresIndex(e *export, files []*File) bool {
	needs, callsOut, anyReads := f.unit.Needs(), false, false
	for _, other := range files {
		if other != f {
			callsOut = callsOut || slices.ContainsFunc(needs, other.unit.HasSymbol)
		}
		anyReads = anyReads || slices.ContainsFunc(other.answers, func(a compiler.Answers) bool { return !a.FileIgnoresIndex })
	}
	return (!callsOut || !anyReads) && !slices.ContainsFunc(f.answers, func(a compiler.Answers) bool { return !a.IgnoresIndex[e.Symbol] })
}

type merger struct {
	API
	owners map[string]string // what has each Go name
	types  map[string]*namedType
	errs   []error
}

func (m *merger) addTypes(f *File) {
	for _, key := range slices.Sorted(maps.Keys(f.named)) {
		t := f.named[key]
		m.claim(t.Go, "type "+t.ISPC, t.pos, "rename one")
		switch old := m.types[t.Go]; {
		case old == nil || old.Kind == Opaque && old.opaqueReason == nil:
			m.types[t.Go] = t
		case (t.Kind != Opaque || t.opaqueReason != nil) && old.ISPC == t.ISPC && !sameDefinition(old.Type, t.Type):
			m.errs = append(m.errs, t.pos.Errorf("%s is not the %[1]s that %v uses; rename one, or share one definition", t.ISPC, old.pos))
		}
		for _, v := range t.Values {
			m.claim(v.Name, fmt.Sprintf("value %d of %s", v.Value, t.ISPC), t.pos, "rename one")
		}
	}
	for _, e := range f.header.Enums {
		if e.Name != "" || !f.usesUntaggedEnum {
			continue
		}
		for _, v := range goValues(e.Values) {
			m.claim(v.Name, fmt.Sprint("enum value ", v.Value), source.Pos{File: f.unit.Source, Line: 1}, "rename one")
			if !slices.Contains(m.Loose, v) {
				m.Loose = append(m.Loose, v)
			}
		}
	}
}

// checkOpaque reports a struct that f only declares and another file defines,
// if it needs checks. Go code can then make one, and f's bindings would pass it unchecked.
func (m *merger) checkOpaque(f *File) {
	for _, key := range slices.Sorted(maps.Keys(f.named)) {
		t := f.named[key]
		if full := m.types[t.Go]; t.Kind == Opaque && t.opaqueReason == nil && (full.HasBool || full.OverAligned() || full.HasBuffer) {
			m.errs = append(m.errs, t.pos.Errorf("%s is only declared here, but at %v it has bools, slices or alignment that need checks; include its definition in this file too", t.ISPC, full.pos))
		}
	}
}

// claim records that owner uses a package-level Go name, and reports any clash.
func (m *merger) claim(name, owner string, pos source.Pos, remedy string) {
	other := cmp.Or(m.owners[name], owner)
	if reserved(name) || types.Universe.Lookup(name) != nil || name == "init" || name == "main" {
		other = "something that generated code needs"
	}
	if m.owners[name] = other; other != owner {
		m.errs = append(m.errs, pos.Errorf("%s would be %s in Go, like %s; %s", owner, name, other, remedy))
	}
}

func sameDefinition(a, b *Type) bool {
	return a.Kind == b.Kind && a.Size == b.Size && a.Align == b.Align && slices.Equal(a.Values, b.Values) &&
		slices.EqualFunc(a.Fields, b.Fields, func(x, y Field) bool { return x.Name == y.Name && x.Type.Go == y.Type.Go })
}
