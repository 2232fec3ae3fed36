// Package rootcheck finds references that a collection may have made stale.
//
// It interprets each function's SSA form abstractly. A value is flattened into
// leaves: the references, slices, strings and functions in it (shape.go). Each leaf
// has a status, which says what it may hold and which call may have made that stale,
// and a value's statuses are its row (state.go). A run over a function (flow.go,
// memory.go, call.go) yields findings, and a summary for its callers (summary.go).
// Summaries are iterated to a fixed point within a package (program.go), and
// cross packages as facts. Those of gccore itself are given (gccore.go).
//
// Go memory that a function did not make itself, or has given away, is taken to
// be rooted, as a VM's stack is. What is copied out of it is not.
package rootcheck

import (
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/ctrlflow"
	"golang.org/x/tools/go/ssa"
)

// Analyzer is the check.
var Analyzer = &analysis.Analyzer{
	Name: "rootcheck",
	Doc: `report gccore references used after a call that may collect

A Ref, a Word or a payload slice in a Go variable goes stale when its heap
collects. Root it and read it again from the root, or pin its object.
None outlasts Heap.Close or Heap.Reset.
Silence a false report with "//rootcheck:ignore REASON".`,
	Requires:  []*analysis.Analyzer{ctrlflow.Analyzer},
	FactTypes: []analysis.Fact{new(summary), new(refType), new(client)},
	Run:       run,
}

// client marks a package that depends on gccore. It lists the functions that a
// dynamic call may reach and that may collect, with those of its imports.
// A fact must always encode to the same bytes, so it holds no map.
type client struct {
	Keys    []string
	Targets []*target
}

func (*client) AFact() {}

func run(pass *analysis.Pass) (any, error) {
	if isCollector(pass.Pkg) {
		return nil, nil
	}
	targets, isClient := map[string]*target{}, false
	for _, imported := range pass.Pkg.Imports() {
		var c client
		if pass.ImportPackageFact(imported, &c) || isAPI(imported) {
			isClient = true
			for i, key := range c.Keys {
				targets[key] = c.Targets[i]
			}
		}
	}
	if !isClient {
		return nil, nil
	}

	p := newProgram(pass, buildSSA(pass), targets)
	p.solve()
	for _, fn := range p.functions {
		if obj, ok := fn.Object().(*types.Func); ok && obj.Exported() {
			s := *p.summaryOf(fn)
			if inner := returnedFunction(fn); inner != nil {
				s.Returned = p.summaryOf(inner)
			}
			pass.ExportObjectFact(obj, &s)
		}
	}
	c := &client{Keys: slices.Sorted(maps.Keys(targets))}
	for _, key := range c.Keys {
		c.Targets = append(c.Targets, targets[key])
	}
	pass.ExportPackageFact(c)
	p.reporter.report(slices.Concat(slices.Collect(maps.Values(p.findings))...))
	return nil, nil
}

// buildSSA stands in for the buildssa pass, which would build the whole standard
// library too, and leaves out the source expressions that reports quote.
func buildSSA(pass *analysis.Pass) *ssa.Package {
	prog := ssa.NewProgram(pass.Fset, ssa.GlobalDebug)
	prog.SetNoReturn(pass.ResultOf[ctrlflow.Analyzer].(*ctrlflow.CFGs).NoReturn)
	for _, imported := range pass.Pkg.Imports() {
		prog.CreatePackage(imported, nil, nil, true)
	}
	pkg := prog.CreatePackage(pass.Pkg, pass.Files, pass.TypesInfo, false)
	pkg.Build()
	return pkg
}
