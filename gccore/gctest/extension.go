package gctest

import "example.com/weft.git/gccore"

// An Extension adds objects and rules of its own to one [Machine], to test a hook.
// Its methods panic if they find a fault.
type Extension interface {
	// Step does one action, which must make sense for any operands from 0 up.
	Step(a, b, c int)

	// Collect is the shadow of the hook's Process. It runs once the shadow's roots
	// have been traced, and may call [Node.Reach] to keep more.
	Collect(nursery bool)

	// Compare checks the extension's objects. It calls same for each node that it
	// knows the object of, to have that and all it reaches checked too.
	Compare(same func(*Node, gccore.Ref))
}

// Mutator returns the machine's mutator.
func (x *Machine) Mutator() *gccore.Mutator { return x.m }

// Register returns what one of the machine's roots holds. Any i from 0 up names one.
func (x *Machine) Register(i int) (*Node, gccore.Ref) {
	r := x.register(i)
	return r.node, r.get()
}

// Load makes one of the machine's roots hold an object.
func (x *Machine) Load(i int, n *Node, o gccore.Ref) {
	x.register(i).load(n, o)
	x.track(n, o)
}

// Incremental reports whether the collection that the Extension is repeating is a nursery
// collection that does not promote, or that runs during marking. Only a heap whose hook is
// a [trace.IncrementalHook] has those.
func (x *Machine) Incremental() bool {
	return x.current.nursery && (!x.current.promotes || x.current.marking)
}

// Adopt returns a node for the object that the extension has just allocated. Once
// it has been loaded, the program stores and loads it like any other, but does not look inside.
func (x *Machine) Adopt() *Node {
	n := &Node{identity: x.nextIdentity()}
	x.add(n)
	return n
}
