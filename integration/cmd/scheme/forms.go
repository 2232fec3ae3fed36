package main

// A specialForm is a keyword's syntax, and how to reduce it to the core language.
type specialForm struct {
	usage       string
	least, most int // operands
	expand      func(x *expander, s *syntax) expr
}

var specialForms map[string]specialForm

func init() {
	const bindings = "((name init) ...) body ..."
	refuse := func(why string) func(*expander, *syntax) expr {
		return func(_ *expander, s *syntax) expr { s.fail("%s: %s", s.items[0].text, why); return nil }
	}
	misplaced := refuse("a definition belongs in a body or at the top level")
	macro := specialForm{"", 0, many, refuse("macros are not supported")}
	absent := specialForm{"", 0, many, refuse("this form is not supported")}
	unquote := specialForm{"expression", 1, 1, refuse("not inside a quasiquote")}

	specialForms = map[string]specialForm{
		"define":             {"name value", 2, many, misplaced},
		"define-record-type": {"name (constructor field ...) predicate (field accessor [modifier]) ...", 3, many, misplaced},
		"define-syntax":      macro, "let-syntax": macro, "letrec-syntax": macro, "syntax-rules": macro, "define-macro": macro,
		"delay": absent, "delay-force": absent, "parameterize": absent, "define-library": absent, "cond-expand": absent, "include": absent,
		"case-lambda": absent, "define-values": absent,
		"unquote": unquote, "unquote-splicing": unquote,

		"import":      {"library ...", 0, many, func(*expander, *syntax) expr { return literal(unspecified) }},
		"quote":       {"datum", 1, 1, func(_ *expander, s *syntax) expr { return constant{s.items[1]} }},
		"quasiquote":  {"template", 1, 1, func(x *expander, s *syntax) expr { return x.template(s.items[1], 0) }},
		"lambda":      {"formals body ...", 2, many, func(x *expander, s *syntax) expr { return x.procedure(s.items[1], s) }},
		"begin":       {"expression ...", 0, many, func(x *expander, s *syntax) expr { return x.sequence(s.items[1:]) }},
		"set!":        {"name value", 2, 2, (*expander).set},
		"if":          {"test then [else]", 2, 3, (*expander).ifForm},
		"when":        {"test expression ...", 2, many, (*expander).when},
		"unless":      {"test expression ...", 2, many, (*expander).when},
		"and":         {"test ...", 0, many, func(x *expander, s *syntax) expr { return join(x.expandAll(x.chain(s, s.items[1:])), trueValue, and) }},
		"or":          {"test ...", 0, many, func(x *expander, s *syntax) expr { return join(x.expandAll(x.chain(s, s.items[1:])), falseValue, or) }},
		"cond":        {"clause ...", 1, many, func(x *expander, s *syntax) expr { return x.cond(x.chain(s, s.items[1:]), literal(unspecified)) }},
		"case":        {"key clause ...", 2, many, (*expander).caseForm},
		"let":         {bindings, 2, many, (*expander).let},
		"let*":        {bindings, 2, many, (*expander).inTurn},
		"letrec":      {bindings, 2, many, (*expander).letrecForm},
		"letrec*":     {bindings, 2, many, (*expander).letrecForm},
		"let-values":  {"((formals init) ...) body ...", 2, many, (*expander).inTurn},
		"let*-values": {"((formals init) ...) body ...", 2, many, (*expander).inTurn},
		"do":          {"((name init [step]) ...) (test result ...) command ...", 2, many, (*expander).do},
		"guard":       {"(name clause ...) body ...", 2, many, (*expander).guard},
	}
}

// chain returns parts, and counts them as levels of nesting: the compiler recurses once for each.
func (x *expander) chain(s *syntax, parts []*syntax) []*syntax {
	if x.depth += len(parts); x.depth > maxNesting {
		s.fail("this form has more than %d parts, with those of the forms around it", maxNesting)
	}
	return parts
}

func (x *expander) sequence(forms []*syntax) expr { return &block{steps: x.expandAll(forms)} }

func (x *expander) set(s *syntax) expr {
	r := x.reference(s.items[1])
	r.assigned = true
	return assignment{r, x.expand(s.items[2]), false}
}

func (x *expander) ifForm(s *syntax) expr {
	e := append(x.expandAll(s.items[1:]), literal(unspecified))
	return conditional{e[0], e[1], e[2]}
}

func (x *expander) when(s *syntax) expr {
	c := conditional{x.expand(s.items[1]), x.sequence(s.items[2:]), literal(unspecified)}
	if s.items[0].text == "unless" {
		c.then, c.otherwise = c.otherwise, c.then
	}
	return c
}

// join nests the tests of an and or an or, each in the one before.
func join(tests []expr, none value, two func(first, second expr) expr) expr {
	switch len(tests) {
	case 0:
		return literal(none)
	case 1:
		return tests[0]
	}
	return two(tests[0], join(tests[1:], none, two))
}

func and(first, second expr) expr { return conditional{first, second, no} }

func or(first, second expr) expr {
	return with(&syntax{}, first, func(first expr) expr { return conditional{first, first, second} })
}

// with holds e in a variable that has no name, for the use of body.
func with(at *syntax, e expr, body func(held expr) expr) expr {
	v := &variable{}
	return &block{steps: []expr{define(at.position, v, e), body(reference{at.position, v})}}
}

// isElse reports whether the first of the clauses is an else.
func isElse(clauses []*syntax) bool {
	found := clauses[0].list(1, many)[0].isSymbol("else")
	if found && len(clauses) > 1 {
		clauses[0].fail("else must be the last clause")
	}
	return found
}

func hasArrow(clause *syntax) bool { return len(clause.items) == 3 && clause.items[1].isSymbol("=>") }

// consequent expands what follows the test of a clause.
func (x *expander) consequent(clause *syntax, tested expr) expr {
	if hasArrow(clause) && tested != nil {
		return &call{position: clause.position, callee: x.expand(clause.items[2]), args: []expr{tested}}
	}
	return x.body(clause.from(1))
}

func (x *expander) cond(clauses []*syntax, otherwise expr) expr {
	if len(clauses) == 0 {
		return otherwise
	}
	c := clauses[0]
	switch {
	case isElse(clauses):
		return x.consequent(c, nil)
	case len(c.items) == 1:
		return or(x.expand(c.items[0]), x.cond(clauses[1:], otherwise))
	case hasArrow(c):
		return with(c, x.expand(c.items[0]), func(test expr) expr {
			return conditional{test, x.consequent(c, test), x.cond(clauses[1:], otherwise)}
		})
	}
	return conditional{x.expand(c.items[0]), x.consequent(c, nil), x.cond(clauses[1:], otherwise)}
}

func (x *expander) caseForm(s *syntax) expr {
	return with(s, x.expand(s.items[1]), func(key expr) expr { return x.cases(key, x.chain(s, s.items[2:])) })
}

func (x *expander) cases(key expr, clauses []*syntax) expr {
	switch {
	case len(clauses) == 0:
		return literal(unspecified)
	case isElse(clauses):
		return x.consequent(clauses[0], key)
	}
	data := clauses[0].items[0]
	data.list(0, many)
	return conditional{x.builtin(data, "memv", key, constant{data}), x.consequent(clauses[0], key), x.cases(key, clauses[1:])}
}

// bindings takes apart a list of (name init ...), and expands the inits.
func (x *expander) bindings(s *syntax, most int) (names *syntax, inits []expr) {
	names = &syntax{position: s.position, shape: listSyntax}
	for _, b := range s.list(0, many) {
		names.items = append(names.items, b.list(2, most)[0])
		inits = append(inits, x.expand(b.items[1]))
	}
	return names, inits
}

func (x *expander) let(s *syntax) expr {
	if s.items[1].shape == symbolSyntax {
		names, inits := x.bindings(s.list(4, many)[2], 2)
		self := x.bind(s.items[1].text)
		defer x.unbind(self)
		return loop(self, x.procedure(names, s.from(1)), inits)
	}
	names, inits := x.bindings(s.items[1], 2)
	l := x.procedure(names, s)
	for i, v := range l.params {
		inits[i] = define(s.position, v, inits[i])
	}
	return &block{s.position, l.params, append(inits, l.body)}
}

// loop calls a procedure that knows itself as self.
func loop(self *variable, l *lambda, inits []expr) expr {
	first := &call{l.position, reference{l.position, self}, inits}
	return &block{l.position, []*variable{self}, []expr{define(l.position, self, l), first}}
}

func (x *expander) do(s *syntax) expr {
	names, inits := x.bindings(s.items[1], 3)
	self, exit := &variable{}, s.items[2].list(1, many)
	return loop(self, x.lambda(names, func() expr {
		next := &call{position: s.position, callee: reference{s.position, self}}
		for _, b := range s.items[1].items {
			step := b.items[0]
			if len(b.items) == 3 {
				step = b.items[2]
			}
			next.args = append(next.args, x.expand(step))
		}
		return conditional{x.expand(exit[0]), x.sequence(exit[1:]), &block{steps: append(x.expandAll(s.items[3:]), next)}}
	}), inits)
}

func (x *expander) letrecForm(s *syntax) expr {
	var steps []step
	for _, b := range s.items[1].list(0, many) {
		steps = append(steps, x.step(b.list(2, 2)[0], b.items[1]))
	}
	return x.letrec(s.position, append(steps, step{expand: func() expr { return x.body(s.from(2)) }}))
}

// inTurn expands let*, let*-values and let-values to one block. Several values go through a procedure
// that puts them in a vector: nesting procedures would have each copy all the variables before it.
func (x *expander) inTurn(s *syntax) expr {
	b, inits := &block{position: s.position}, []expr(nil)
	if s.items[0].text == "let-values" {
		_, inits = x.bindings(s.items[1], 2)
	}
	for i, binding := range s.items[1].list(0, many) {
		bind := func(v *variable, init expr) {
			b.variables, b.steps = append(b.variables, v), append(b.steps, define(binding.position, v, init))
		}
		if i == len(inits) {
			inits = append(inits, x.expand(binding.list(2, 2)[1]))
		}
		if s.items[0].text == "let*" {
			bind(x.bind(binding.items[0].name()), inits[i])
			continue
		}
		held, gather := reference{binding.position, &variable{}}, x.builtin(binding, "vector")
		l := x.lambda(binding.items[0], func() expr { return gather })
		b.steps = append(b.steps, define(binding.position, held.variable, x.builtin(binding, "%apply-values", l, inits[i])))
		for j, param := range l.params {
			gather.args = append(gather.args, reference{binding.position, param})
			bind(x.bind(param.name), x.builtin(binding, "vector-ref", held, literal(fixnum(j))))
		}
	}
	b.steps = append(b.steps, x.body(s.from(2)))
	x.unbind(b.variables...)
	return b
}

func (x *expander) defineRecordType(s *syntax) []step {
	typeName, constructor, fields := s.items[1], s.items[2].list(1, many), s.items[4:]
	steps := []step{{name: typeName, expand: func() expr {
		return x.builtin(s, "%record-type", constant{typeName}, literal(fixnum(len(fields))))
	}}}
	add := func(name *syntax, primitive string, data ...expr) {
		steps = append(steps, step{name: name, expand: func() expr {
			head := []expr{literal(primitiveValue(primitive)), constant{name}, x.reference(typeName)}
			return x.builtin(s, "%bind", append(head, data...)...)
		}})
	}
	add(s.items[3], "%record?")
	slots := map[string]expr{}
	for i, field := range fields {
		slot := literal(fixnum(1 + i))
		slots[field.list(2, 3)[0].name()] = slot
		if add(field.items[1], "%record-ref", slot); len(field.items) == 3 {
			add(field.items[2], "%record-set!", slot)
		}
	}
	var filled []expr
	for _, field := range constructor[1:] {
		if filled = append(filled, slots[field.name()]); slots[field.text] == nil {
			field.fail("%s is not a field of %s", field.text, typeName.text)
		}
	}
	add(constructor[0], "%record", filled...) // last, since it may take the type's name
	return steps
}

func (x *expander) guard(s *syntax) expr {
	spec := s.items[1].list(1, many)
	condition, where := x.bind(spec[0].name()), &variable{}
	again := x.builtin(s, "%raise", reference{s.position, condition}, reference{s.position, where}, literal(falseValue))
	handler := &lambda{position: s.position, params: []*variable{condition, where}, body: x.cond(x.chain(s, spec[1:]), again)}
	x.unbind(condition)
	return x.builtin(s, "%guard", &lambda{position: s.position, body: x.body(s.from(2))}, handler)
}

// template expands a quasiquotation that lies inside depth others.
func (x *expander) template(s *syntax, depth int) expr {
	if s.shape == vectorSyntax {
		return x.builtin(s, "list->vector", x.template(s.from(0), depth))
	}
	if len(s.items) == 0 {
		if s.tail != nil {
			return x.template(s.tail, depth)
		}
		return constant{s}
	}
	first, inner := x.chain(s, s.items[:1])[0], depth
	defer func() { x.depth-- }()
	switch {
	case s.isQuotation("unquote") && depth == 0:
		return x.expand(s.items[1])
	case s.isQuotation("unquote-splicing") && depth == 0:
		s.fail("unquote-splicing belongs inside a list")
	case first.isQuotation("unquote-splicing") && depth == 0:
		if len(s.items) == 1 && s.tail == nil {
			return x.expand(first.items[1])
		}
		return x.builtin(first, "append", x.expand(first.items[1]), x.template(s.from(1), depth))
	case s.isQuotation("unquote"), s.isQuotation("unquote-splicing"):
		inner--
	case s.isQuotation("quasiquote"):
		inner++
	}
	return x.builtin(s, "cons", x.template(first, depth), x.template(s.from(1), inner))
}

func (s *syntax) isQuotation(keyword string) bool {
	return s.shape == listSyntax && len(s.items) == 2 && s.tail == nil && s.items[0].isSymbol(keyword)
}
