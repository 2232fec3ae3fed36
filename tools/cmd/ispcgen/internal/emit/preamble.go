package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/bind"
	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
)

// preamble returns the C side of the bindings. It knows no ISPC types: every
// pointer is a char *, for which cgo makes no checks at run time.
func preamble(p *Package) string {
	var b strings.Builder
	b.WriteString("/*\n#cgo LDFLAGS: -lm\n#include <stdbool.h>\n#include <stdint.h>\n")
	if slices.ContainsFunc(p.Funcs, func(f *bind.Func) bool { return !f.Direct }) {
		b.WriteString("\nuintptr_t weft_run_as(uintptr_t system, uintptr_t name, void (*body)(void *), void *args);\n")
	}
	if len(p.Callbacks) > 0 {
		b.WriteString("void weft_guard(void (*body)(void *), void *args);\n")
	}
	for _, e := range p.Callbacks {
		p.guard(&b, e)
	}
	if len(p.Choices) > 1 {
		fmt.Fprintf(&b, "\n// ISPC's dispatcher calls the one of these that suits the processor.\nint %s_%s(void);\n", p.Prefix, compiler.SelectorFunc)
		for i, c := range p.Choices {
			fmt.Fprintf(&b, "int %s_%s_%s(void) { return %d; }\n", p.Prefix, compiler.SelectorFunc, c.ISA, i)
		}
	}
	for _, f := range p.Funcs {
		b.WriteString("\n")
		p.declare(&b, f)
	}
	b.WriteString("*/\nimport \"C\"\n\n")
	return b.String()
}

func (p *Package) declare(b *strings.Builder, f *bind.Func) {
	var params, names, fields []string
	for _, param := range f.Params {
		name := param.Name + "_" // no keyword or macro of C ends like this
		params = append(params, declarator(cParam(param), name))
		names = append(names, name)
		fields = append(fields, "a->"+name)
	}
	symbol, result := p.symbol(f), cResult(f.Result)
	fmt.Fprintf(b, "%s(%s);\n", declarator(result, symbol), cmp.Or(strings.Join(params, ", "), "void"))
	if f.Direct {
		if p.takesStackMemory(f) {
			fmt.Fprintf(b, "#cgo noescape %s\n#cgo nocallback %[1]s\n", symbol)
		}
		return
	}

	members, store, returns, value := params, "", "uintptr_t", "status"
	if f.Result != nil {
		returns = "struct ret_" + f.Symbol
		members = append(slices.Clip(params), declarator(result, "result"))
		store, value = "a->result = ", "("+returns+"){status, a.result}"
		fmt.Fprintf(b, "%s { uintptr_t status; %s; };\n", returns, declarator(result, "result"))
	}
	fmt.Fprintf(b, "struct args_%s { %s; };\n", f.Symbol, cmp.Or(strings.Join(members, "; "), "char none"))
	fmt.Fprintf(b, "static void body_%s(void *p) {\n", f.Symbol)
	if len(members) > 0 {
		fmt.Fprintf(b, "\tstruct args_%s *a = p;\n", f.Symbol)
	}
	fmt.Fprintf(b, "\t%s%s(%s);\n}\n", store, symbol, strings.Join(fields, ", "))
	fmt.Fprintf(b, "static %s call_%s(%s) {\n", returns, f.Symbol, strings.Join(slices.Concat([]string{"uintptr_t system, uintptr_t name"}, params), ", "))
	fmt.Fprintf(b, "\tstruct args_%s a = {%s};\n", f.Symbol, cmp.Or(strings.Join(names, ", "), "0"))
	fmt.Fprintf(b, "\tuintptr_t status = weft_run_as(system, name, body_%s, &a);\n\treturn %s;\n}\n", f.Symbol, value)
}

func (p *Package) symbol(f *bind.Func) string { return p.Prefix + "_" + f.Symbol }

// takesStackMemory says whether a direct call's arguments can stay on the Go
// stack: the kernel must not hand a pointer back, nor need alignment that the
// stack lacks.
func (p *Package) takesStackMemory(f *bind.Func) bool {
	pointers := false
	for _, param := range f.Params {
		if param.Form != bind.Value {
			if param.Type.HasPointer || param.Type.Kind == bind.Void || param.Type.Kind == bind.Opaque || p.alignment(param.Type) > 0 ||
				slices.ContainsFunc(param.Buffers, func(b bind.Param) bool { return b.Type.HasPointer }) {
				return false
			}
			pointers = true
		}
	}
	return pointers && (f.Result == nil || f.Result.Kind != bind.Pointer)
}

const cPointer = "char *"

func declarator(cType, name string) string {
	if cType == cPointer {
		return cType + name
	}
	return cType + " " + name
}

func cParam(p bind.Param) string {
	if p.Form != bind.Value {
		return cPointer
	}
	return p.Type.C
}

// cResult widens small results, for Go to truncate: ISPC leaves the rest of the
// register undefined, and may return true as 255.
func cResult(t *bind.Type) string {
	switch {
	case t == nil:
		return "void"
	case t.Kind == bind.Pointer:
		return cPointer
	case t.Size < 4:
		return "uint32_t"
	}
	return t.C
}
