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
//
// With no limit it gives up nothing. A processor that was given no policy then lets
// soft referents take about 32 MiB. Where more than that is strongly reachable, they get
// the geometric mean of the two: 180 MiB beside 1 GiB.
func DefaultSoftPolicy(used, limit int) float64 {
	if limit == 0 {
		return 0
	}
	return min(max(2*(float64(used)/float64(limit)-0.75), 0), 1)
}

const (
	// minSoftBytes is what a heap with no limit keeps softly, however small it is.
	minSoftBytes = 32 << 20
	// softPlaceBytes is about what a cache spends on an entry, besides its referent.
	softPlaceBytes = 256
)

// retainNone is a cutoff that no stamp meets.
const retainNone = math.MaxUint64

// softness is what the processor knows of its soft referents.
type softness struct {
	bytes, bytesEach float64 // that the last full collection kept for their sake
	// The certain ones in the collection in hand, if it sampled them.
	judged int
	kept   float64
	// The stamps of the referents that are not reached. A holder that is not reached may
	// be dead, or lie behind a soft referent, so the certain ones are sampled apart.
	all, certain sample
}

// A sample holds all the stamps that it is given, or if they are many, every so many.
type sample struct {
	stamps      []uint64
	seen, every int
}

const maxSample = 4096

func (s *sample) add(m trace.Memory, stamp uint64) {
	if len(s.stamps) == maxSample {
		for i := range maxSample / 2 {
			s.stamps[i] = s.stamps[2*i]
		}
		s.stamps, s.every = s.stamps[:maxSample/2], 2*s.every+1
	}
	if s.seen&s.every == 0 {
		s.stamps = append(trace.Grow(m, s.stamps, 1), stamp)
	}
	s.seen++
}

// after returns the least stamp that a share of the sample comes before, or retainNone
// if it is empty. It empties the sample.
func (s *sample) after(m trace.Memory, share float64) uint64 {
	cutoff := uint64(retainNone)
	if n := len(s.stamps); n > 0 && share > 0 && share < 1 {
		slices.Sort(s.stamps)
		cutoff = min(s.stamps[int(math.Ceil(share*float64(n)))-1], retainNone-1) + 1
	}
	*s = sample{stamps: trace.Free(m, s.stamps)}
	return cutoff
}

func (r *round) retains(k *Kind, holder object.Ref, i int) bool {
	return r.cutoff == 0 || r.cutoff != retainNone && k.LastUse(holder, i) >= r.cutoff
}

// chooseCutoff sets the round's, and returns the bytes that were reached before any
// soft referent.
func (r *round) chooseCutoff() (strongly int) {
	if r.c.Nursery() {
		return 0
	}
	if s := &r.stepping; s.soft {
		r.cutoff = s.cutoff
		return s.strongly
	}
	r.cutOff(0) // drops what steps have sampled
	share, asked := r.askPolicy()
	if !asked || share > 0 && share < 1 {
		r.eachKind(func(k *Kind) bool { return k.Strength == Soft }, r.sampleKind)
	}
	if !asked {
		share = r.soft.excess(r.c.Reached())
	}
	r.cutOff(share)
	return r.c.Reached()
}

// askPolicy reports false if there is neither a policy nor a limit to go by.
func (r *round) askPolicy() (share float64, asked bool) {
	switch used, limit := r.c.Usage(); {
	case r.c.LastResort():
		return 1, true
	case r.config.SoftPolicy != nil:
		return r.config.SoftPolicy(used, limit), true
	default:
		return DefaultSoftPolicy(used, limit), limit > 0
	}
}

// excess returns the share of the sampled referents that a heap with no limit has no room for.
func (s *softness) excess(strongly int) float64 {
	// A cache's own entries are strongly reachable, so room in proportion to that could
	// grow with the cache for ever.
	room := math.Sqrt(minSoftBytes * float64(max(strongly, minSoftBytes)))
	// Their size is known only once they are traced, so it goes by the last collection. The
	// cap is for when a few large referents have been followed by many small ones.
	bytes := min(s.bytesEach*float64(s.certain.seen), 8*s.bytes)
	return 1 - room/max(room, bytes)
}

// collected takes the bytes that a full collection traced from soft places, and returns
// those that should earn the heap no room: the entries of the places that it cleared,
// which a cache is about to drop, and half of the referents. If it were all of them, a heap
// that holds little else would trace them again after each few allocations.
func (s *softness) collected(softly int) (discount int) {
	s.bytes = float64(softly) + s.kept*softPlaceBytes
	s.bytesEach = s.bytes / max(s.kept, 1)
	discount = softly/2 + (s.judged-int(s.kept))*softPlaceBytes
	s.judged, s.kept = 0, 0
	return discount
}

// cutOff sets the cutoff by the samples. Uncertain referents count only where that
// gives up less.
func (r *round) cutOff(share float64) {
	s, m := &r.soft, r.config.Memory
	some := len(s.all.stamps) > 0
	s.judged, s.kept = s.certain.seen, (1-min(max(share, 0), 1))*float64(s.certain.seen)
	cutoff := min(s.all.after(m, share), s.certain.after(m, share))
	if r.cutoff = 0; share >= 1 || share > 0 && some {
		r.cutoff = cutoff
	}
}

func (r *round) sampleKind(k *Kind) {
	skipped, spans := k.due(r.c)
	for _, holder := range k.holders[skipped.end:] {
		holder, reached := r.c.Locate(holder)
		for i := range k.places(holder) {
			r.samplePlace(k, holder, i, reached)
		}
	}
	r.eachSpan(k, spans, func(holder object.Ref, i int) { r.samplePlace(k, holder, i, true) })
}

func (r *round) samplePlace(k *Kind, holder object.Ref, i int, certain bool) {
	if r.unreached(k.Referent.Get(holder, i)) {
		stamp := k.LastUse(holder, i)
		if r.soft.all.add(r.config.Memory, stamp); certain {
			r.soft.certain.add(r.config.Memory, stamp)
		}
	}
}
