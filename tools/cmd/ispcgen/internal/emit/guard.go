package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
)

// A panic in a Go callback must be recovered before it unwinds the kernel's C frames,
// which other threads' tasks may point into. So the objects call a guard in place of the
// callback. The guard enters a Go function of the bridge, which calls it and recovers.

// Guards maps the name of each callback to that of its guard.
func (p *Package) Guards() map[string]string {
	guards := map[string]string{}
	for _, e := range p.Callbacks {
		guards[e.Name] = p.Prefix + "g_" + e.Name
	}
	return guards
}

func (p *Package) guard(b *strings.Builder, e compiler.Extern) {
	var params, names, fields []string
	for i, t := range e.Params {
		name := fmt.Sprint("p", i)
		params, names, fields = append(params, declarator(t, name)), append(names, name), append(fields, "a->"+name)
	}
	members, store, result := params, "", ""
	if e.Result != "void" {
		members, store, result = append(slices.Clip(params), declarator(e.Result, "result")), "a->result = ", "\treturn a.result;\n"
	}
	list, symbol := cmp.Or(strings.Join(params, ", "), "void"), e.Name
	if p.Options.GOOS == "darwin" {
		symbol = "_" + symbol
	}
	// This prototype is inexact. The asm label lets it have another name in C, so that it
	// cannot conflict with the true one in a header.
	fmt.Fprintf(b, "\n%s(%s) __asm__(%q);\n", declarator(e.Result, "extern_"+e.Name), list, symbol)
	fmt.Fprintf(b, "struct extern_%s { %s; };\n", e.Name, cmp.Or(strings.Join(members, "; "), "char none"))
	fmt.Fprintf(b, "static void guarded_%s(void *p) {\n", e.Name)
	if len(members) > 0 {
		fmt.Fprintf(b, "\tstruct extern_%s *a = p;\n", e.Name)
	}
	fmt.Fprintf(b, "\t%sextern_%s(%s);\n}\n", store, e.Name, strings.Join(fields, ", "))
	fmt.Fprintf(b, "%s(%s) {\n", declarator(e.Result, p.Guards()[e.Name]), list)
	fmt.Fprintf(b, "\tstruct extern_%s a = {%s};\n", e.Name, cmp.Or(strings.Join(names, ", "), "0"))
	fmt.Fprintf(b, "\tweft_guard(guarded_%s, &a);\n%s}\n", e.Name, result)
}
