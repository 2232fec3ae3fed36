package rootcheck

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"
)

// A finding is a use of a stale value. With no value, it is a call that passes a
// collecting callback to a function that cannot bear one, or references to a
// generic function that does not root them.
type finding struct {
	value   ssa.Value
	use     ssa.Instruction
	cause   *cause
	typeArg types.Type // that holds those references
}

// A reporter words findings, and knows which of them comments excuse.
type reporter struct {
	pass    *analysis.Pass
	calls   map[token.Pos]ast.Expr // what is called, by the position that SSA gives the call
	ignores []*ignore
}

func newReporter(pass *analysis.Pass) *reporter {
	r := &reporter{pass, map[token.Pos]ast.Expr{}, findIgnores(pass)}
	for _, file := range pass.Files {
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.CallExpr:
				r.calls[n.Lparen] = n.Fun
			case *ast.RangeStmt:
				r.calls[n.Range] = n.X
			}
		}
	}
	return r
}

// diagnose returns a diagnostic for each expression and call, at the first use,
// unless a comment excuses that.
func (r *reporter) diagnose(findings []finding) []analysis.Diagnostic {
	type fault struct {
		name string
		call ssa.CallInstruction
	}
	first := map[fault]analysis.Diagnostic{}
	for _, f := range findings {
		name, _ := nameOf(f.value, f.use)
		d, key := r.describe(f), fault{name, f.cause.call}
		if old, seen := first[key]; f.use.Parent().Syntax() != nil && (!seen || compare(d, old) < 0) {
			first[key] = d
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(first)), r.excuses)
}

func (r *reporter) report(diagnostics []analysis.Diagnostic) {
	for _, ig := range r.ignores {
		if !ig.used {
			diagnostics = append(diagnostics, analysis.Diagnostic{Pos: ig.pos, Message: "this //rootcheck:ignore silences nothing; remove it"})
		}
	}
	slices.SortFunc(diagnostics, compare)
	for _, d := range slices.CompactFunc(diagnostics, func(a, b analysis.Diagnostic) bool { return compare(a, b) == 0 }) {
		r.pass.Report(d)
	}
}

func compare(a, b analysis.Diagnostic) int {
	return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.Message, b.Message))
}

func (r *reporter) describe(f finding) analysis.Diagnostic {
	site := f.cause.call
	callee, callPos := "a call", site.Common().Pos()
	if !callPos.IsValid() { // the call of an iterator
		for _, arg := range site.Common().Args {
			if body, ok := unconverted(arg).(*ssa.MakeClosure); ok {
				callPos = body.Fn.Pos()
			}
		}
	}
	if expr := r.calls[callPos]; expr != nil {
		callee = types.ExprString(expr)
	}
	if f.typeArg != nil {
		held := types.TypeString(f.typeArg, (*types.Package).Name)
		return analysis.Diagnostic{Pos: callPos, Message: callee + " holds an unrooted " + held + " across a call that may collect"}
	}
	if f.value == nil {
		return analysis.Diagnostic{Pos: callPos, Message: callee + " holds an unrooted reference across a callback, and this one may collect"}
	}
	effect, cure := "may collect", "root or pin it"
	if f.cause.ends {
		effect, cure = "ends the heap", "copy what you need first"
	}
	if fn := site.Common().StaticCallee(); f.cause.via != "" && (fn == nil || apiName(fn.Object()) == "") {
		effect += " in " + f.cause.via
	}
	name, pos := nameOf(f.value, f.use)
	if f.cause.during {
		return analysis.Diagnostic{
			Pos:     cmp.Or(pos, callPos),
			Message: fmt.Sprintf("%s is still needed after %s, which %s; %s", name, callee, effect, cure),
		}
	}
	line := func(pos token.Pos) int { return r.pass.Fset.Position(pos).Line }
	if line(pos) < line(callPos) && line(callPos) <= line(f.use.Pos()) {
		pos = f.use.Pos() // the mention is only where the value was made
	}
	return analysis.Diagnostic{
		Pos: cmp.Or(pos, f.use.Pos(), callPos),
		Message: fmt.Sprintf("%s is used after %s (line %d), which %s; %s",
			name, callee, line(callPos), effect, cure),
	}
}

// nameOf returns the expression by which use came by v, and its position if it
// is in use's own block.
func nameOf(v ssa.Value, use ssa.Instruction) (name string, pos token.Pos) {
	switch part := v.(type) {
	case nil:
		return "", token.NoPos
	case *ssa.Range:
		return nameOf(part.X, use)
	case *ssa.FreeVar:
		return part.Name(), token.NoPos
	}
	instrs := use.Block().Instrs
	for _, instr := range slices.Backward(instrs[:max(slices.Index(instrs, use), 0)]) {
		if mention, ok := instr.(*ssa.DebugRef); ok && mention.X == v && !mention.IsAddr {
			return types.ExprString(mention.Expr), mention.Pos()
		}
	}
	if element, ok := v.(*ssa.IndexAddr); ok {
		return nameOf(element.X, use)
	}
	if v.Referrers() != nil {
		for _, instr := range *v.Referrers() {
			if mention, ok := instr.(*ssa.DebugRef); ok {
				return types.ExprString(mention.Expr), token.NoPos
			}
		}
	}
	switch v := v.(type) {
	case *ssa.ChangeType:
		return nameOf(v.X, use)
	case *ssa.UnOp:
		return nameOf(v.X, use)
	case *ssa.Slice:
		return "an argument", token.NoPos
	case *ssa.Alloc:
		if v.Comment != "" {
			return v.Comment, token.NoPos
		}
	}
	return "a reference", token.NoPos
}
