package bind

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

// An export is a function of the header together with what its source says.
type export struct {
	*Func
	decl   header.Func
	pos    source.Pos
	params []sourceParam
}

// A sourceParam is what the source says of a parameter.
type sourceParam struct {
	name           string
	size           lex.Tokens // from its brackets
	array, indexed bool       // as in source.Param, and source.Indexes
	annotation
	fields []*annotation
}

// findExports pairs each function that needs a binding with its source.
func (f *File) findExports(filter Filter) error {
	var errs []error
	seen := map[string]bool{}
	for _, v := range f.unit.Variants {
		for _, decl := range v.Header.Funcs {
			if !seen[decl.Name] && filter.chooses(decl.Name) {
				seen[decl.Name] = true
				errs = append(errs, f.findExport(decl))
			}
		}
	}
	slices.SortStableFunc(f.exports, func(a, b *export) int {
		return cmp.Or(strings.Compare(a.pos.File, b.pos.File), a.pos.Line-b.pos.Line)
	})
	return errors.Join(errs...)
}

func (f *File) findExport(decl header.Func) error {
	definitions, err := f.definitions(decl.Name)
	if err != nil {
		return err
	}
	prototypes := f.prototypes(decl.Name)
	all := slices.Concat(definitions, prototypes)
	if err := f.checkDoubtful(all); err != nil {
		return err
	}
	if slices.ContainsFunc(all, skipped) {
		return nil
	}
	pos := source.Pos{File: f.unit.Source, Line: 1}
	if len(all) > 0 {
		pos = all[0].Pos
	}
	switch {
	case len(definitions) > 0 && pos.Line == 0:
		return fmt.Errorf("%s: the compiler does not say where %s is defined, so its directives cannot be found", f.unit.Source, decl.Name)
	case len(definitions) == 0:
		f.declaredOnly[decl.Name] = pos
		return nil
	case len(definitions) < len(f.answers) || !everywhere(f, decl, func(h *header.Header) []header.Func { return h.Funcs }),
		disagreeing(definitions) != nil:
		return pos.Errorf("%s %w; give it the same parameters and directives for all, with no varying data and nothing sized by programCount", decl.Name, errTargets)
	}

	def := definitions[0]
	e := &export{Func: &Func{Name: exported(decl.Name), Symbol: decl.Name, Doc: f.doc(def, prototypes)}, decl: decl, pos: pos}
	e.Direct = !slices.ContainsFunc(f.answers, func(a compiler.Answers) bool { return !a.SelfContained[decl.Name] })
	e.OnlyAssigns = !slices.ContainsFunc(f.answers, func(a compiler.Answers) bool { return !a.OnlyAssigns[decl.Name] })
	var files []*source.File
	for _, s := range f.sources {
		files = append(files, s.File)
	}
	// The header names parameters as the first declaration does.
	renamed := len(prototypes) > 0 && len(def.Params) == len(decl.Params)
	for i, p := range decl.Params {
		w := sourceParam{name: p.Name}
		if renamed || p.Type.Kind == header.Unsupported && len(def.Params) == len(decl.Params) {
			w.name = def.Params[i].Name
		}
		if len(def.Params) == len(decl.Params) && def.Params[i].Name == w.name {
			w.size, w.array, w.indexed = def.Params[i].Size, def.Params[i].Array, source.Indexes(files, def.Name, i)
		}
		e.params = append(e.params, w)
	}
	directives := slices.Clone(def.Directives)
	for _, p := range prototypes {
		for _, d := range p.Directives {
			if !slices.EqualFunc(p.Params, e.params, func(a source.Param, b sourceParam) bool { return a.Name == b.name }) {
				return p.Pos.Errorf("%s names its parameters otherwise at %v; put the directives there", decl.Name, pos)
			}
			if !hasDirective(directives, d) {
				directives = append(directives, d)
			}
		}
	}
	for _, d := range directives {
		if err := e.apply(d); err != nil {
			return d.Pos.Errorf("ispcgen:%s: %w", d.Verb, err)
		}
	}
	f.exports = append(f.exports, e)
	return nil
}

func hasDirective(all []source.Directive, d source.Directive) bool {
	return slices.ContainsFunc(all, func(o source.Directive) bool { return o.Verb == d.Verb && o.Args == d.Args })
}

// checkDoubtful refuses a directive that only prototypes give which may not have been compiled.
// The compiler vouches for a definition, by saying where it is.
func (f *File) checkDoubtful(declarations []source.Export) error {
	var sure, unsure []source.Directive
	for _, e := range declarations {
		if e.Prototype && slices.Contains(f.doubtful, e.Pos.File) {
			unsure = append(unsure, e.Directives...)
		} else {
			sure = append(sure, e.Directives...)
		}
	}
	for _, d := range unsure {
		if !hasDirective(sure, d) {
			return d.Pos.Errorf("ispcgen:%s may not be in force: #line names this file, and a macro hides whether it is also included; spell out the file of each #include, or remove the #line", d.Verb)
		}
	}
	return nil
}

// doc chooses a function's comment. A prototype in the listed file annotates a library's
// function, and so comes first, unless it is a forward declaration of that file's own.
func (f *File) doc(def source.Export, prototypes []source.Export) []string {
	annotations := slices.DeleteFunc(slices.Clone(prototypes), func(p source.Export) bool {
		forward := p.Pos.File == def.Pos.File && p.Pos.Line < def.Pos.Line
		return forward || filepath.ToSlash(p.Pos.File) != f.unit.Source
	})
	for _, e := range slices.Concat(annotations, []source.Export{def}, prototypes) {
		if strings.Join(e.Doc, "") != "" {
			return e.Doc
		}
	}
	return nil
}

// definitions returns the text that defines a function, for each target that
// has it.
func (f *File) definitions(name string) ([]source.Export, error) {
	var found []source.Export
	for i, v := range f.unit.Variants {
		if f.unit.Defines(v, name) {
			heads := f.heads(name, f.answers[i].Exports[name])
			if other := disagreeing(heads); other != nil {
				return nil, heads[0].Pos.Errorf("%s has another signature at %v, with other parameters or directives, and the compiler does not tell which is in force; give each its own body, put the difference in a macro, or remove any #line that leads to both",
					name, other.Pos)
			}
			found = append(found, heads[0])
		}
	}
	return found, nil
}

// heads returns the signatures that may belong to the function whose first
// statement is at pos. There is one, unless an #if chooses among several for one
// body, or #line leaves the place in doubt. If a macro makes the function, only the comment above it is known.
func (f *File) heads(name string, pos source.Pos) []source.Export {
	info, _ := os.Stat(pos.File) // on an error info is nil, for which SameFile is false
	var own, fromMacros, sameName []source.Export
	place := pos // as the user knows it
	for _, s := range f.sources {
		lines := s.Lines(pos, os.SameFile(s.info, info))
		for _, e := range s.Exports {
			next, _ := slices.BinarySearch(lines, e.First)
			covers := next < len(lines) && lines[next] <= e.Last
			switch {
			case e.Prototype:
			case e.Name == name && covers:
				own = append(own, e)
			case e.Name == name:
				sameName = append(sameName, e)
			case covers && !f.unit.Entry.Defines(e.Name): // a macro makes its name
				fromMacros = append(fromMacros, source.Export{Pos: e.Pos, Comment: e.Comment})
			}
		}
		for _, line := range lines {
			place = source.Pos{File: s.name, Line: line}
			if comment, ok := s.Macros[line]; ok {
				fromMacros = append(fromMacros, source.Export{Pos: place, Comment: comment})
			}
		}
	}
	switch {
	case len(own) > 0:
		return own
	case len(fromMacros) > 0:
		return fromMacros
	case len(sameName) == 1: // its body comes from another file, or pos is unknown
		return sameName
	}
	return []source.Export{{Pos: place}}
}

func (f *File) prototypes(name string) []source.Export {
	var found []source.Export
	for _, s := range f.sources {
		for _, e := range s.Exports {
			if e.Prototype && e.Name == name {
				found = append(found, e)
			}
		}
	}
	return found
}

func skipped(e source.Export) bool {
	return slices.ContainsFunc(e.Directives, func(d source.Directive) bool { return d.Verb == "skip" })
}

// disagreeing returns a declaration that would be bound otherwise than the first, or nil.
func disagreeing(all []source.Export) *source.Export {
	for _, e := range all[1:] {
		if bindingKey(e) != bindingKey(all[0]) {
			return &e
		}
	}
	return nil
}

// bindingKey returns the parts of a declaration's text that affect its binding.
func bindingKey(e source.Export) string {
	var b strings.Builder
	for _, p := range e.Params {
		fmt.Fprintf(&b, "%s[%v] ", p.Name, p.Size)
	}
	for _, d := range e.Directives {
		fmt.Fprintln(&b, d.Verb, d.Args)
	}
	return b.String()
}

// param returns the index of a parameter, or -1.
func (e *export) param(name string) int {
	return slices.IndexFunc(e.params, func(w sourceParam) bool { return w.name == name })
}
