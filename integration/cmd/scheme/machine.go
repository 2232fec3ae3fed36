package main

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"strings"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/container"
	"example.com/weft.git/refproc"
)

//go:embed prelude.scm
var prelude []byte

// preludeFile is a name that no file has.
const preludeFile = ""

// A machine runs one program on one heap.
type machine struct {
	// A frame is a procedure's arguments, its closure, its return address, and then
	// its variables and temporaries. The words below sp are roots; run keeps pc
	// and fp to itself, and sp not at all, until it meets something slow.
	stack      []value
	pc, fp, sp int
	spilled    int // the words of stack that are in the heap

	code    []instruction
	sites   []site  // one for each instruction
	globals []value // variables and constants; all are roots

	heap    *gccore.Heap
	m       *gccore.Mutator
	layouts [len(kinds)]*gccore.Layout
	refs    *refproc.Processor
	symbols *container.Strings
	vectors *container.Vectors
	reserve reserve

	library   map[string]*variable // the primitives and the prelude
	compiling position             // the constant being made, until the program starts
	captures  int                  // the free variables of all procedures compiled so far
	running   int                  // the index of the primitive that a fault is due to
	out       io.Writer
	report    *report // if set, it takes the output
}

// The first globals are the machine's own.
const (
	_           = iota // so that zero can mean "not a global"
	symbolTable        // names to symbols, weakly
	segments           // the newest segment of the stack, or null
	ownGlobals
)

// newMachine returns a machine that has yet to boot. Its mutator must be closed.
func newMachine(heap *gccore.Heap, out io.Writer) (*machine, error) {
	m, err := heap.NewMutator("scheme")
	return &machine{
		heap: heap, m: m, out: out, library: map[string]*variable{},
		stack: make([]value, stackWords), globals: make([]value, ownGlobals),
		code: []instruction{{op: opHalt}}, sites: []site{{}},
	}, err
}

// interpret runs the files in order, as one program. It reads and compiles them
// all first, so a syntax error stops the program before it has done anything.
func interpret(heap *gccore.Heap, limit int, style enqueuing, out io.Writer, names []string) error {
	vm, err := newMachine(heap, out)
	if err != nil {
		return err
	}
	defer vm.m.Close()
	vm.reserve = newReserve(limit)
	cause := catch(func() {
		var forms []*syntax
		for _, name := range names {
			forms = append(forms, read(name, must(os.ReadFile(name)))...)
		}
		vm.boot(style)
		vm.execute(vm.compile(map[string]*variable{}, forms))
	})
	switch c := cause.(type) {
	case halt:
		return c.error
	case exhausted:
		if at := vm.compiling; at.file != preludeFile {
			return fmt.Errorf("%s:%d: out of memory for this constant%s", at.file, at.line, heapAdvice)
		}
		return fmt.Errorf("out of memory before the program could start%s", heapAdvice)
	}
	return nil
}

func (vm *machine) boot(style enqueuing) {
	vm.describe(style)
	vm.symbols, vm.vectors = must(container.NewStrings(vm.heap)), must(container.NewVectors(vm.heap, encoding))
	vm.refs = must(refproc.New(vm.heap, refproc.Options{Encoding: encoding, Strings: vm.symbols}))
	vm.globals[segments] = null
	vm.globals[symbolTable] = value(must(vm.refs.NewWeakValueTable(vm.m)))
	for _, p := range primitives[1:] {
		vm.library[p.name] = &variable{name: p.name, global: vm.keep(p.value())}
	}
	vm.execute(vm.compile(vm.library, read(preludeFile, prelude)))
}

// compile makes a procedure of top-level forms, and returns the address of its code.
func (vm *machine) compile(globals map[string]*variable, forms []*syntax) (entry int) {
	x := expander{vm: vm, globals: globals, locals: map[string]*variable{}}
	entry, _ = x.program(forms).assemble(vm)
	return entry
}

// defined returns the library's value for a name.
func (vm *machine) defined(name string) value { return vm.globals[vm.library[name].global] }

// global finds or adds a top-level variable. A program's variable starts with the
// library's value, but is its own: defining it changes nothing for the library.
func (vm *machine) global(globals map[string]*variable, name string) *variable {
	if globals[name] == nil {
		initial := unbound
		if vm.library[name] != nil && !strings.HasPrefix(name, "%") {
			initial = vm.defined(name)
		}
		globals[name] = &variable{name: name, global: vm.keep(initial)}
	}
	return globals[name]
}
