package process

import (
	"slices"
	"sync"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// The steps of a round on the places of one kind.

// Between steps 3 and 5, the top bits of an entry in Kind.holders count the places
// that were cleared in the holder. They are tallied only if it survives.
const (
	countShift = 48
	maxCount   = 1<<16 - 1
)

// eachSpan calls f with the listed places of holders that are reached. Any other holder
// is among those that the collection looks at in full.
func (r *round) eachSpan(k *Kind, spans []span, f func(holder object.Ref, i int)) {
	for _, s := range spans {
		if holder, reached := r.c.Locate(s.holder); reached {
			n := k.places(holder)
			for i := range s.places {
				if i < n {
					f(holder, i)
				}
			}
		}
	}
}

// linkKind follows the places that can keep something alive.
func (r *round) linkKind(k *Kind) {
	skipped, spans := k.due(r.c)
	for _, holder := range k.holders[skipped.end:] {
		if holder, reached := r.c.Locate(holder); reached {
			r.linkHolder(k, holder)
		} else {
			r.await(link{on: holder, kind: uint32(k.number) + firstKind})
		}
	}
	r.eachSpan(k, spans, func(holder object.Ref, i int) { r.linkPlace(k, holder, i, r.holds(k)) })
}

func (r *round) linkHolder(k *Kind, holder object.Ref) {
	held := r.holds(k)
	for i := range k.places(holder) {
		r.linkPlace(k, holder, i, held)
	}
}

// linkPlace follows a place of a holder that is reached.
func (r *round) linkPlace(k *Kind, holder object.Ref, i int, held bool) {
	if held || k.Strength == Soft && r.retains(k, holder, i) {
		r.keep(k.Referent.Get(holder, i))
	}
	if k.Value == nil {
		return
	}
	if k.Strong != nil {
		r.keep(k.Strong.Get(holder, i))
	}
	if value := k.Value.Get(holder, i); r.unreached(value) {
		if key := k.Referent.Get(holder, i); !r.unreached(key) {
			r.retain(value)
		} else if key != value {
			r.await(link{on: key, target: value})
		}
	}
}

// clearEarly clears the places whose referents are outside R1.
func (r *round) clearEarly(k *Kind) {
	clearPlace := func(holder object.Ref, i int) (uncounted int) {
		if !r.unreached(k.Referent.Get(holder, i)) || k.Strength == Soft && r.retains(k, holder, i) {
			return 0
		}
		k.Referent.Clear(holder, i)
		return r.noteCleared(k, holder, i)
	}
	tally := &r.tallies[k.Strength]
	skipped, spans := k.due(r.c)
	for at := skipped.end; at < len(k.holders); at++ {
		holder, _ := r.c.Locate(k.holders[at])
		count := 0
		for i := range k.places(holder) {
			count += clearPlace(holder, i)
		}
		k.holders[at] |= object.Ref(min(count, maxCount)) << countShift
		tally.Cleared += max(0, count-maxCount)
	}
	r.eachSpan(k, spans, func(holder object.Ref, i int) { tally.Cleared += clearPlace(holder, i) })
}

// noteCleared makes a pending record of a place that the runtime is to hear of, in the
// room that was paid for it. It returns one for any other.
func (r *round) noteCleared(k *Kind, holder object.Ref, i int) (uncounted int) {
	if k.Enqueue == nil || k.Spent != nil && k.Spent(holder, i) {
		return 1
	}
	s := &r.Queues
	s.list = trace.Grow(s.memory, s.list, 1)
	s.addNotice(pending, object.Ref(k.number), Notice{Cleared, object.Word(holder), object.Word(i)})
	return 0
}

// sendNotices hands the pending records from first on to Enqueue, now that tracing is over.
func (r *round) sendNotices(first int) {
	s := &r.Queues
	for at := first; at < len(s.list); at++ {
		record := s.list[at]
		s.list[at].set(void)
		holder, reached := r.c.Locate(object.Ref(record.object))
		if !reached {
			continue
		}
		k := r.kinds[record.queue]
		r.tallies[k.Strength].Cleared++
		queue, value := k.Enqueue(holder, int(record.value))
		if queue != object.Nil {
			q := s.queueOf(queue)
			s.list[at].object, s.list[at].value, s.list[at].queue = s.encoding.Box(holder), value, queue
			s.enqueue(q, id(at+1), &s.list[at])
		}
	}
}

// A shard has about as many holders as can be settled while a worker wakes.
const (
	shardHolders     = 8192
	shardWideHolders = 256
)

// settleKind clears the places whose referents are outside R2, updates the rest, and
// forgets the holders that died.
func (r *round) settleKind(k *Kind) {
	skipped, spans := k.due(r.c)
	holders, size := k.holders[skipped.end:], shardHolders
	if k.Len != nil {
		size = shardWideHolders
	}
	var sum settlement
	if k.Enqueue == nil && len(holders) > size {
		sum = r.settleInShards(k, holders, size)
	} else {
		sum = r.settleHolders(k, holders)
	}
	r.eachSpan(k, spans, func(holder object.Ref, i int) {
		sum.seen++
		sum.cleared += r.settlePlace(k, holder, i)
	})
	survivors := part{len(k.holders), skipped.room + sum.room}
	if sum.died > 0 {
		survivors.end = skipped.end + len(slices.DeleteFunc(holders, func(o object.Ref) bool { return o == object.Nil }))
	}
	k.collected(r.c, survivors, r.stepping.begun)
	r.tallies[k.Strength].Seen += sum.seen
	r.tallies[k.Strength].Cleared += sum.cleared
}

type settlement struct{ seen, cleared, room, died int }

func (r *round) settleInShards(k *Kind, holders []object.Ref, size int) (sum settlement) {
	var mu sync.Mutex
	r.c.Parallel((len(holders)+size-1)/size, func(i int, _ *trace.Queue, _ trace.Worker) {
		s := r.settleHolders(k, holders[i*size:min((i+1)*size, len(holders))])
		mu.Lock()
		defer mu.Unlock()
		sum = settlement{sum.seen + s.seen, sum.cleared + s.cleared, sum.room + s.room, sum.died + s.died}
	})
	return sum
}

// settleHolders replaces each holder by its new address, or by Nil.
func (r *round) settleHolders(k *Kind, holders []object.Ref) (sum settlement) {
	for at, entry := range holders {
		holder, reached := r.c.Locate(object.Word(entry).Ref())
		n := k.places(holder)
		if sum.seen += n; !reached {
			holders[at] = object.Nil
			sum.died++
			continue
		}
		if holder != entry { // most stay put, and their part of the list then stays clean
			holders[at] = holder
		}
		sum.cleared += int(entry >> countShift)
		for i := range n {
			sum.cleared += r.settlePlace(k, holder, i)
		}
		sum.room += k.room(holder, n)
	}
	return sum
}

// settlePlace returns one if it cleared the place and made no record of that.
func (r *round) settlePlace(k *Kind, holder object.Ref, i int) (uncounted int) {
	if k.Strong != nil {
		r.update(k.Strong, holder, i)
	}
	if o := k.Referent.Get(holder, i); o != object.Nil {
		now, reached := r.c.Locate(o)
		if !reached {
			if k.Value != nil {
				k.Value.Clear(holder, i)
			}
			if k.Referent.Clear(holder, i); k.Enqueue == nil {
				return 1
			}
			return r.noteCleared(k, holder, i)
		}
		if now != o {
			k.Referent.Set(holder, i, now)
		}
	}
	if k.Value != nil {
		r.update(k.Value, holder, i)
	}
	return 0
}

// update follows an object that was kept alive, if it moved.
func (r *round) update(f Field, holder object.Ref, i int) {
	if o := f.Get(holder, i); o != object.Nil {
		if now, _ := r.c.Locate(o); now != o {
			f.Set(holder, i, now)
		}
	}
}
