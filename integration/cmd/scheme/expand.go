package main

import "slices"

// An expr is a node of the core language, which the expander reduces all syntax
// to. Its compile method emits code that leaves the node's value in dst.
type expr interface{ compile(f *function, dst target) }

type (
	constant struct{ *syntax }
	// A reference reads a variable.
	reference struct {
		position
		*variable
	}
	// An assignment is a set!, or the definition that gives a variable its value.
	assignment struct {
		reference
		value   expr
		defines bool
	}
	conditional struct{ test, then, otherwise expr }
	// A block is the extent of the variables that its steps define.
	block struct {
		position
		variables []*variable
		steps     []expr
	}
	lambda struct {
		position
		name     string
		self     *variable // the variable that is defined as this procedure, if any
		params   []*variable
		variadic bool // the last parameter takes the remaining arguments
		body     expr
	}
	call struct {
		position
		callee expr
		args   []expr
	}
)

// A variable is a local or global binding.
type variable struct {
	name     string
	global   int       // its index in machine.globals, or zero for a local
	shadows  *variable // the outer local of the same name
	assigned bool      // by set!, or for a global by any definition
	pending  bool      // the expander has not yet reached its definition
	early    bool      // it was used while pending

	owner    *function // set by the compiler
	register int
}

// boxed reports whether a local lives in the heap. Closures copy the others.
func (v *variable) boxed() bool { return v.assigned || v.early }

// An expander checks syntax, resolves names and builds exprs.
type expander struct {
	vm              *machine
	globals, locals map[string]*variable
	depth           int // parts of the chains around what is being expanded
}

func literal(v value) expr { return constant{&syntax{atom: v}} }

// no is the #f that ends an and, by which the compiler knows one.
var no = literal(falseValue)

func (x *expander) expand(s *syntax) expr {
	switch {
	case s.shape == symbolSyntax:
		return x.reference(s)
	case s.shape != listSyntax:
		return constant{s}
	case len(s.items) == 0:
		s.fail("() is not an expression; write '() for the empty list")
	}
	if keyword := x.keyword(s); keyword != "" {
		defer func(depth int) { x.depth = depth }(x.depth)
		return specialForms[keyword].expand(x, s)
	}
	return &call{position: s.position, callee: x.expand(s.items[0]), args: x.expandAll(s.list(1, many)[1:])}
}

func (x *expander) expandAll(forms []*syntax) (exprs []expr) {
	for _, s := range forms {
		exprs = append(exprs, x.expand(s))
	}
	return exprs
}

// keyword returns the name of the special form that s is, or "". It checks the
// form's length.
func (x *expander) keyword(s *syntax) string {
	if s.shape != listSyntax || len(s.items) == 0 || s.items[0].shape != symbolSyntax {
		return ""
	}
	name := s.items[0].text
	form, ok := specialForms[name]
	if g := x.globals[name]; !ok || x.locals[name] != nil || g != nil && g.assigned {
		return ""
	}
	if n := len(s.items) - 1; n < form.least || n > form.most || s.tail != nil {
		s.fail("bad %s; expected (%s %s)", name, name, form.usage)
	}
	return name
}

// list checks that s is a list of least to most items, and returns them.
func (s *syntax) list(least, most int) []*syntax {
	if s.shape != listSyntax || s.tail != nil {
		s.fail("expected a list in parentheses, without a dot")
	}
	if len(s.items) < least || len(s.items) > most {
		s.fail("expected a list of %s, not %d", count(least, most, "item"), len(s.items))
	}
	return s.items
}

func (s *syntax) name() string {
	if s.shape != symbolSyntax {
		s.fail("expected a name")
	}
	return s.text
}

func (x *expander) reference(s *syntax) reference {
	v := x.locals[s.name()]
	if v == nil {
		v = x.vm.global(x.globals, s.text)
	}
	v.early = v.early || v.pending
	return reference{s.position, v}
}

// builtin returns a call that the program's own definitions cannot affect.
func (x *expander) builtin(at *syntax, name string, args ...expr) *call {
	return &call{position: at.position, callee: reference{at.position, x.vm.global(x.vm.library, name)}, args: args}
}

// bind brings a new local into scope, until unbind.
func (x *expander) bind(name string) *variable {
	x.locals[name] = &variable{name: name, shadows: x.locals[name]}
	return x.locals[name]
}

func (x *expander) unbind(variables ...*variable) {
	for _, v := range slices.Backward(variables) {
		x.locals[v.name] = v.shadows
	}
}

// lambda expands a procedure. Its body is expanded with the formals in scope.
func (x *expander) lambda(formals *syntax, body func() expr) *lambda {
	names, rest := formals.items, formals.tail
	if formals.shape != listSyntax {
		names, rest = nil, formals
	}
	if rest != nil {
		names = append(slices.Clip(names), rest)
	}
	l := &lambda{position: formals.position, variadic: rest != nil}
	seen := map[string]bool{}
	for _, s := range names {
		if seen[s.name()] {
			s.fail("%s is bound twice", s.text)
		}
		seen[s.text] = true
		l.params = append(l.params, x.bind(s.text))
	}
	l.body = body()
	x.unbind(l.params...)
	return l
}

// procedure expands a lambda whose body is the items of s from the third on.
func (x *expander) procedure(formals, s *syntax) *lambda {
	return x.lambda(formals, func() expr { return x.body(s.from(2)) })
}

// A step is a definition in a body, or an expression if it has no name. It is
// expanded late, once all the body's names are in scope.
type step struct {
	name     *syntax
	expand   func() expr
	isLambda bool
}

func (x *expander) step(name, s *syntax) step {
	return step{name, func() expr { return x.expand(s) }, x.keyword(s) == "lambda"}
}

// steps splits a body or a program into steps.
func (x *expander) steps(steps []step, forms []*syntax) []step {
	for _, s := range forms {
		switch x.keyword(s) {
		case "begin":
			steps = x.steps(steps, s.items[1:])
		case "define":
			if head := s.items[1]; head.shape == listSyntax && len(head.items) > 0 {
				steps = append(steps, step{head.items[0], func() expr { return x.procedure(head.from(1), s) }, true})
			} else {
				steps = append(steps, x.step(head, s.list(3, 3)[2]))
			}
		case "define-record-type":
			steps = append(steps, x.defineRecordType(s)...)
		default:
			steps = append(steps, x.step(nil, s))
		}
	}
	return steps
}

func (x *expander) body(s *syntax) expr { return x.letrec(s.position, x.steps(nil, s.items)) }

// letrec expands steps whose names are all in scope in each.
func (x *expander) letrec(at position, steps []step) expr {
	b, own := &block{position: at}, map[*variable]bool{}
	for _, s := range steps {
		if s.name == nil {
			continue
		}
		if v := x.locals[s.name.name()]; own[v] {
			v.assigned = true // by its second definition
			continue
		}
		v := x.bind(s.name.text)
		v.pending, own[v] = true, true
		b.variables = append(b.variables, v)
	}
	for _, s := range steps {
		if s.name == nil {
			b.steps = append(b.steps, s.expand())
			continue
		}
		v := x.locals[s.name.text]
		v.pending = v.pending && !s.isLambda // a procedure finds itself without the variable
		b.steps = append(b.steps, define(s.name.position, v, s.expand()))
		v.pending = false
	}
	x.unbind(b.variables...)
	return b
}

func define(at position, v *variable, e expr) expr {
	if l, ok := e.(*lambda); ok {
		l.name, l.self = v.name, v
	}
	return assignment{reference{at, v}, e, true}
}

// program expands top-level forms to a procedure that runs them.
func (x *expander) program(forms []*syntax) *lambda {
	b := &block{}
	for i := range forms {
		for _, s := range x.steps(nil, forms[i:i+1]) {
			if s.name == nil {
				b.steps = append(b.steps, s.expand())
				continue
			}
			v := x.reference(s.name).variable
			v.assigned = true
			b.steps = append(b.steps, define(s.name.position, v, s.expand()))
		}
	}
	// With no tail call here, every error has a frame of the program's under it.
	b.steps = append(b.steps, literal(unspecified))
	return &lambda{body: b}
}
