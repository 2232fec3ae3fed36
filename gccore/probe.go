package gccore

import (
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/probe"
)

func init() {
	probe.Observe = func(h any, o probe.Observer) { h.(*Heap).observer = o }
	probe.Collect = func(m any, o pacer.Order) error {
		return m.(*Mutator).request(func(p *pause) {
			if !p.heap.pace.Incremental {
				o = p.heap.pace.Nursery()
			}
			p.collectAsked(o)
		})
	}
	probe.Pretenure = func(m any, o pacer.Order) error {
		return m.(*Mutator).request(func(p *pause) {
			pace := &p.heap.pace
			if !pace.Incremental {
				o = pace.Nursery()
			}
			p.collectAsked(o)
			pace.Next.Pretenure = pace.Incremental
			p.heap.setBirth(pace.Next.Pretenure)
		})
	}
}
