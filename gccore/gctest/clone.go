package gctest

import "example.com/weft.git/gccore"

// moveToClone captures the heap, empties it, and goes on in a clone. It needs the heap to itself.
func (x *Machine) moveToClone(op) {
	c, heap := x.config, x.m.Heap()
	if c.Mutators > 1 || c.Extend != nil || c.Setup != nil {
		return
	}
	check(x.m.Collect())
	x.CatchUp()
	var objects []gccore.Ref
	for _, n := range x.tracked {
		objects = append(objects, n.at)
	}
	image, old := must(x.m.Capture(objects...)), x.registers
	x.CatchUp()
	x.close()
	check(heap.Reset())
	x.history.collections, x.replayed = nil, 0

	x.open(heap)
	for i, o := range must(x.m.Restore(image)) {
		x.tracked[i].at = o
	}
	for i, r := range old {
		if r.node != nil {
			x.registers[i].load(r.node, r.node.at)
		}
	}
	for i, f := range x.pinned {
		x.pinned[i].ref = f.node.at
		check(x.m.Pin(f.node.at))
	}
	for i, f := range x.immortal {
		x.immortal[i].ref = f.node.at
	}
	x.Compare()
}
