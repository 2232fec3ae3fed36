package rootcheck

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"
)

// A program is the analysis of one package. All that it knows only grows, and a
// function is run again whenever something that it read has grown.
type program struct {
	pass      *analysis.Pass
	reporter  *reporter
	shapes    *shapes
	places    map[ssa.Value]place
	functions []*ssa.Function

	summaries  map[*ssa.Function]*summary
	findings   map[*ssa.Function][]analysis.Diagnostic
	firstCause map[*ssa.Function]*cause
	targets    map[string]*target // see dynamic.go

	// For these private parameters and fields, all sources are in sight. They
	// map to whether any source is a reference that can go stale.
	movable map[types.Object]bool
	// These functions are passed a callback that may collect.
	givenCollecting map[*ssa.Function]bool
	// These captured variables are unrooted, and no call of their closure is in sight.
	unrootedCaptures map[ssa.Value]bool

	readers map[topic][]*ssa.Function
	queue   []*ssa.Function
	queued  map[*ssa.Function]bool
}

// A topic is something that a run can read. One field is set.
type topic struct {
	summary   *ssa.Function
	movable   types.Object
	signature string
}

func newProgram(pass *analysis.Pass, pkg *ssa.Package, targets map[string]*target) *program {
	p := &program{
		pass: pass, reporter: newReporter(pass), shapes: newShapes(pass), targets: targets,
		places:           map[ssa.Value]place{},
		summaries:        map[*ssa.Function]*summary{},
		findings:         map[*ssa.Function][]analysis.Diagnostic{},
		firstCause:       map[*ssa.Function]*cause{},
		movable:          map[types.Object]bool{},
		givenCollecting:  map[*ssa.Function]bool{},
		unrootedCaptures: map[ssa.Value]bool{},
		readers:          map[topic][]*ssa.Function{},
		queued:           map[*ssa.Function]bool{},
	}
	var add func(*ssa.Function)
	add = func(fn *ssa.Function) {
		if fn.Blocks != nil {
			p.functions = append(p.functions, fn)
		}
		for _, literal := range fn.AnonFuncs {
			add(literal)
		}
	}
	add(pkg.Func("init"))
	for _, file := range pass.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok {
				add(pkg.Prog.FuncValue(pass.TypesInfo.Defs[decl.Name].(*types.Func)))
			}
		}
	}
	p.findPrivate()
	return p
}

// findPrivate fills in the keys of p.movable.
func (p *program) findPrivate() {
	var (
		called  []*ssa.Function
		open    = map[types.Object]bool{}
		invoked = map[string]bool{}
	)
	for _, fn := range p.functions {
		for _, b := range fn.Blocks {
			for _, instr := range b.Instrs {
				operands := instr.Operands(nil)
				switch instr := instr.(type) {
				case *ssa.DebugRef:
					continue
				case *ssa.Call:
					if callee, ok := instr.Call.Value.(*ssa.Function); ok {
						called, operands = append(called, callee), operands[1:]
					}
				case *ssa.FieldAddr:
					if field := fieldOf(instr); field != nil && p.shapes.isRef(field.Type()) && p.isPrivate(field) {
						p.movable[field] = p.movable[field] || !onlyAccessed(instr)
					}
				}
				if call, ok := instr.(ssa.CallInstruction); ok && call.Common().IsInvoke() {
					invoked[call.Common().Method.Name()] = true
				}
				for _, operand := range operands {
					if value, ok := (*operand).(*ssa.Function); ok {
						open[value.Object()] = true
					}
				}
			}
		}
	}
	for _, fn := range called {
		if obj := fn.Object(); obj != nil && p.isPrivate(obj) && !open[obj] && !invoked[obj.Name()] {
			for _, param := range fn.Params {
				if p.shapes.isRef(param.Type()) && fn.Synthetic == "" {
					p.movable[param.Object()] = false
				}
			}
		}
	}
}

func (p *program) isPrivate(obj types.Object) bool { return obj.Pkg() == p.pass.Pkg && !obj.Exported() }

// fieldOf returns the field that v is the address of, or nil.
func fieldOf(v ssa.Value) types.Object {
	if addr, ok := v.(*ssa.FieldAddr); ok {
		if fields, ok := deref(addr.X.Type()).Underlying().(*types.Struct); ok {
			return fields.Field(addr.Field)
		}
	}
	return nil
}

// onlyAccessed reports whether an address is only loaded from and stored to.
func onlyAccessed(addr ssa.Value) bool {
	for _, instr := range *addr.Referrers() {
		switch instr := instr.(type) {
		case *ssa.DebugRef:
		case *ssa.UnOp:
			if instr.Op != token.MUL {
				return false
			}
		case *ssa.Store:
			if instr.Val == addr {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func (p *program) solve() {
	for _, fn := range p.functions {
		p.summaryOf(fn)
	}
	for len(p.queue) > 0 {
		fn := p.queue[0]
		p.queue, p.queued[fn] = p.queue[1:], false
		p.analyse(fn)
	}
}

// summaryOf returns what is known so far of a function with a body. It is nil for
// one that is in its first run.
func (p *program) summaryOf(fn *ssa.Function) *summary {
	if _, begun := p.summaries[fn]; !begun {
		p.summaries[fn] = nil
		p.analyse(fn)
	}
	return p.summaries[fn]
}

func (p *program) analyse(fn *ssa.Function) {
	f := p.interpret(fn, false)
	s := f.summary
	p.findings[fn] = p.reporter.diagnose(f.findings)
	if f.callsBack {
		worse := p.interpret(fn, true)
		s.IfCallback = worse.summary
		found := p.reporter.diagnose(worse.findings)
		s.IfCallback.HoldsAcross = len(found) > len(p.findings[fn])
		if p.givenCollecting[fn] {
			p.findings[fn] = found
		}
	}
	if s = union(p.summaries[fn], s); !reflect.DeepEqual(s, p.summaries[fn]) {
		p.summaries[fn] = s
		p.changed(topic{summary: fn})
	}
	if obj, ok := fn.Object().(*types.Func); ok && fn.Signature.Recv() != nil && fn.Synthetic == "" {
		p.addMethod(obj, s)
	}
}

func (p *program) watch(t topic, reader *ssa.Function) {
	if readers := p.readers[t]; len(readers) == 0 || readers[len(readers)-1] != reader {
		p.readers[t] = append(readers, reader)
	}
}

func (p *program) changed(t topic) {
	for _, fn := range p.readers[t] {
		p.enqueue(fn)
	}
	delete(p.readers, t)
}

func (p *program) enqueue(fn *ssa.Function) {
	if !p.queued[fn] {
		p.queue, p.queued[fn] = append(p.queue, fn), true
	}
}

// isMovable reports whether a parameter or field may hold a reference that a
// collection can harm.
func (p *program) isMovable(obj types.Object, reader *ssa.Function) bool {
	if movable, private := p.movable[obj]; movable || !private {
		return true
	}
	p.watch(topic{movable: obj}, reader)
	return false
}

func (p *program) setMovable(obj types.Object) {
	if movable, private := p.movable[obj]; private && !movable {
		p.movable[obj] = true
		p.changed(topic{movable: obj})
	}
}

func (p *program) giveCollecting(fn *ssa.Function) {
	if !p.givenCollecting[fn] {
		p.givenCollecting[fn] = true
		p.enqueue(fn)
	}
}
