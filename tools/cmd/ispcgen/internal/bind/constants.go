package bind

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

// evaluateConstants asks the compiler for the macros and constants that array
// sizes and lengths use.
func (f *File) evaluateConstants(ctx context.Context, p Prober) error {
	uses := map[string]source.Pos{}
	var errs []error
	use := func(constant string, pos source.Pos) {
		if cause := f.unstable(constant, pos); cause != "" {
			errs = append(errs, pos.Errorf("the value of %s here cannot be known, because of %s; write the number, or use an enum", constant, cause))
		}
		uses[constant] = pos
	}
	for _, e := range f.exports {
		for _, w := range e.params {
			if _, literal := decimal(w.size.String()); len(w.size) > 0 && !literal {
				use(w.size.String(), e.pos)
			}
			for _, t := range append([]*annotation{&w.annotation}, w.fields...) {
				for _, leaf := range append(t.length.Leaves(), t.outLength.Leaves()...) {
					if leaf.Name != "" && leaf.Fields == nil && leaf.Name != ThreadCount && e.param(leaf.Name) < 0 {
						use(leaf.Name, t.pos)
					}
				}
			}
		}
	}
	if errs != nil || len(uses) == 0 {
		return errors.Join(errs...)
	}
	constants := slices.Sorted(maps.Keys(uses))
	err := f.ask(ctx, p, constants)
	if err == nil {
		return nil
	}
	for _, c := range constants { // find the one that the compiler refused
		if f.ask(ctx, p, []string{c}) != nil && ctx.Err() == nil {
			return uses[c].Errorf("%s is neither a parameter nor a constant of the file", c)
		}
	}
	return err
}

func (f *File) ask(ctx context.Context, p Prober, constants []string) error {
	var questions []string
	for _, c := range constants {
		questions = append(questions, c, isWhole(c))
	}
	answers, err := p.Probe(ctx, f.unit.Source, "", questions)
	for i, a := range answers {
		maps.Copy(f.answers[i].Values, a.Values)
	}
	return err
}

// isWhole returns an ISPC expression that is 1 if the given one is an integer, and
// otherwise 0. It compares as doubles, because ISPC would convert a float to int64.
func isWhole(expression string) string {
	return fmt.Sprintf("(uniform double)(%s) == (uniform double)(uniform int64)(%[1]s) ? 1 : 0", expression)
}

// constant returns the value of an expression that evaluateConstants has seen.
func (f *File) constant(expression string) (int64, error) {
	if n, literal := decimal(expression); literal {
		return n, nil
	}
	n, err := f.value(expression)
	if whole, _ := f.value(isWhole(expression)); err == nil && whole == 0 {
		err = errors.New("is not an integer")
	}
	if err != nil {
		return 0, fmt.Errorf("%s %w", expression, err)
	}
	return n, nil
}

func decimal(s string) (int64, bool) {
	n, err := strconv.ParseInt(s, 10, 64)
	return n, err == nil
}

// unstable returns what may change the value of an expression after pos, if
// anything. A probe sees only the value that it has at the end of the file.
func (f *File) unstable(expression string, pos source.Pos) string {
	var queue []string
	for _, t := range lex.Scan(expression) {
		queue = append(queue, t.Text)
	}
	for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		if f.unit.Redefines(name) {
			return "a second #define " + name
		}
		for _, s := range f.sources {
			switch {
			case slices.Contains(s.Undefined, name):
				return "an #undef " + name
			case s.name == pos.File && s.Defines[name].Line > pos.Line:
				return "a later #define " + name
			}
			queue = append(queue, s.Defines[name].Uses...)
		}
	}
	return ""
}
