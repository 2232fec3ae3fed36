package tracer

import (
	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// An objectPacket scans queued objects. It is built from a delegate and a local
// queue alone, so it serves runtimes that can name a child but not its slot.
type objectPacket struct {
	delegate trace.TracingDelegate
	queue    trace.Queue
	worker   trace.Worker
	visits   int

	scan  func(o object.Ref, visit func(object.Ref) object.Ref) // finds o's children
	visit func(object.Ref) object.Ref                           // trace, bound once
}

func (p *objectPacket) trace(child object.Ref) object.Ref {
	p.visits++
	return p.delegate.TraceObject(&p.queue, child, p.worker)
}

// run scans up to limit objects, depth first.
func (p *objectPacket) run(limit int) {
	for ; limit > 0 && len(p.queue) > 0; limit-- {
		o := p.queue.Pop()
		p.scan(o, p.visit)
		p.delegate.PostScanObject(o)
	}
}
