package rootcheck

import (
	"golang.org/x/tools/go/ssa"
)

// liveness says how long the bases of places are needed. Dropping the others
// keeps states small, however long the function is.
type liveness struct {
	*program
	needed []map[ssa.Value]int // for each block: the index of the last need in it or beyond
}

func newLiveness(p *program, fn *ssa.Function) *liveness {
	l := &liveness{p, make([]map[ssa.Value]int, len(fn.Blocks))}
	var exits []*ssa.BasicBlock
	for i, b := range fn.Blocks {
		l.needed[i] = map[ssa.Value]int{}
		if _, ok := b.Instrs[len(b.Instrs)-1].(*ssa.Return); ok {
			exits = append(exits, b)
		}
	}
	needAtExits := func(v ssa.Value) {
		for _, exit := range exits {
			l.need(v, exit, len(exit.Instrs))
		}
	}
	for _, v := range inputs(fn) { // for the summary
		needAtExits(v)
	}
	for _, b := range fn.Blocks {
		for index, instr := range b.Instrs {
			for i, operand := range instr.Operands(nil) {
				switch instr.(type) {
				case *ssa.DebugRef:
				case *ssa.Phi:
					l.need(*operand, b.Preds[i], len(b.Preds[i].Instrs))
				case *ssa.Defer:
					needAtExits(*operand)
				default:
					l.need(*operand, b, index)
				}
			}
		}
	}
	return l
}

func (l *liveness) need(v ssa.Value, b *ssa.BasicBlock, index int) {
	var captured []ssa.Value
	switch v := unconverted(v).(type) {
	case nil, *ssa.Const, *ssa.Function, *ssa.Builtin, *ssa.Global:
		return
	case *ssa.MakeClosure:
		captured = v.Bindings
	case *ssa.Call:
		if l.is(v, callback) { // perhaps an iterator over an argument
			captured = v.Call.Args
		}
	}
	for _, c := range captured {
		l.need(c, b, index)
	}
	if at := l.locate(v); at.n > 0 {
		l.mark(at.base, b, index)
	}
}

func (l *liveness) mark(base ssa.Value, b *ssa.BasicBlock, index int) {
	last, seen := l.needed[b.Index][base]
	l.needed[b.Index][base] = max(last, index)
	if def, ok := base.(ssa.Instruction); !seen && (!ok || def.Block() != b) {
		for _, pred := range b.Preds {
			l.mark(base, pred, len(pred.Instrs))
		}
	}
}

// at reports whether b's instruction of that index, or a later one, needs base.
func (l *liveness) at(base ssa.Value, b *ssa.BasicBlock, index int) bool {
	last, ok := l.needed[b.Index][base]
	return ok && last >= index
}
