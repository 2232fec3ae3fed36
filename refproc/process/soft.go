package process

import (
	"math"
	"slices"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A SoftPolicy returns the share of soft referents, from 0 to 1, that a full
// collection should give up. Those that were used least recently go, and those
// that are strongly reachable do not count. The arguments are those of
// [trace.Collection.Usage]. It runs while the world is stopped.
//
// A nursery collection gives up none and the last resort all, without asking.
type SoftPolicy func(used, limit int) (share float64)

// DefaultSoftPolicy gives up nothing until three quarters of the limit is used,
// and from there a share that grows to a half at the limit.
func DefaultSoftPolicy(used, limit int) float64 {
	if limit == 0 {
		return 0
	}
	return min(max(2*(float64(used)/float64(limit)-0.75), 0), 1)
}

// retainNone is a cutoff that no stamp meets.
const retainNone = math.MaxUint64

func (b *batch) retains(holder object.Ref, i int) bool {
	return b.cutoff == 0 || b.cutoff != retainNone && b.LastUse(holder, i) >= b.cutoff
}

func (soft batches) chooseCutoff(c trace.Collection, policy SoftPolicy) {
	if len(soft) == 0 || c.Nursery() {
		return
	}
	share := 1.0
	if !c.LastResort() {
		share = policy(c.Usage())
	}
	var cutoff uint64
	if share >= 1 {
		cutoff = retainNone
	} else if share > 0 {
		cutoff = soft.quantile(share)
	}
	for _, b := range soft {
		b.cutoff = cutoff
	}
}

// quantile returns the least stamp that a share of the candidates come before.
//
// A holder that is not reached yet may be dead, or lie behind an ephemeron or a soft
// referent. So it counts only where that gives up less.
func (soft batches) quantile(share float64) uint64 {
	var all, certain []uint64
	for _, b := range soft {
		for _, p := range b.packets {
			p.sweep(func(p *packet, s span, reached bool) {
				for i := s.first; i < s.end; i++ {
					if p.unreached(p.Referent.Get(s.holder, i)) == object.Nil {
						continue
					}
					stamp := p.LastUse(s.holder, i)
					if all = append(all, stamp); reached {
						certain = append(certain, stamp)
					}
				}
			}, false)
		}
	}
	after := func(stamps []uint64) uint64 {
		slices.Sort(stamps)
		return min(stamps[int(math.Ceil(share*float64(len(stamps))))-1], retainNone-1) + 1
	}
	switch {
	case all == nil:
		return 0
	case certain == nil, len(certain) == len(all):
		return after(all)
	}
	return min(after(all), after(certain))
}
