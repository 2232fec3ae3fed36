package rootcheck

import "golang.org/x/tools/go/ssa"

func (f *flow) builtin(name string, args []ssa.Value, result *ssa.Call) {
	switch name {
	case "append":
		if f.is(result, view) {
			f.use(args[0])
			f.rows[result] = f.convert(f.read(args[0]), f.shapes.of(result.Type()))
			f.elements(args[1])
		} else if f.locate(result).n == 1 {
			f.rows[result] = []status{f.elements(args[0]).join(f.elements(args[1]), identity{value: result})}
		}
	case "copy":
		if s := f.elements(args[1]); f.is(args[0], view) || joinAll(f.read(args[0])).payload {
			f.use(args[0])
		} else {
			f.write(f.inside(args[0]), []status{s})
		}
	case "clear":
		if f.is(args[0], view) {
			f.use(args[0])
		} else if !joinAll(f.read(args[0])).shared {
			f.change(f.locate(args[0]), func(int, status) status { return status{} })
		}
	case "delete":
		f.use(args[1])
	case "Add", "Slice", "SliceData", "String", "StringData": // of package unsafe
		f.rows[result] = f.convert(f.read(args[0]), f.shapes.of(result.Type()))
	}
}

// elements returns what copying the elements of a slice gives.
func (f *flow) elements(slice ssa.Value) status {
	s := joinAll(f.read(slice))
	f.check(s, slice)
	switch {
	case !f.is(slice, aggregate) && !f.is(slice, generic):
		return status{}
	case (s.shared || s.payload && !s.viewed) && f.shapes.mayHoldRefs(slice.Type()):
		return f.fresh(identity{value: slice})
	case s.shared:
		return status{}
	}
	s.stale, s.cause, s.payload = set{}, nil, false
	return s
}
