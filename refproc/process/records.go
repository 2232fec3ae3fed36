package process

import (
	"cmp"
	"slices"
	"unsafe"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/gccore/trace"
)

// A Ticket numbers finalizers from one, in the order of their registration.
type Ticket uint64

// A record is a finalizer or a notice. It stays where it is when it fires, and is only
// linked into its queue, so firing takes no memory.
type record struct {
	object, value object.Word
	queue         object.Ref
	state         uint64 // the ticket, the status and the cause
	prev, next    id     // in its queue; see also Queue.waiting
}

const recordBytes = int(unsafe.Sizeof(record{}))

// An id is one more than the index of a record, or zero for none.
type id uint32

// MaxRecords is the most finalizers and notices that a processor can hold.
const MaxRecords = 1 << 31

type status uint8

const (
	void      status = iota // taken, cancelled or dead, and soon to be dropped
	watching                // a finalizer that has not fired
	chosen                  // one that this collection fires and revives the object of
	queued                  // a notice
	cancelled               // a notice that Take will pass over
	pending                 // a place that this collection has cleared; see round.noteCleared
)

func newState(t Ticket, s status, c Cause) uint64 { return uint64(t)<<5 | uint64(s)<<2 | uint64(c) }

func (r *record) ticket() Ticket { return Ticket(r.state >> 5) }
func (r *record) status() status { return status(r.state >> 2 & 7) }
func (r *record) cause() Cause   { return Cause(r.state & 3) }
func (r *record) set(s status)   { r.state = r.state&^(7<<2) | uint64(s)<<2 }

// records is all the records of a processor, in the order of their tickets.
type records struct {
	list    []record
	old     int // list[:old] have been through a collection that promoted
	fresh   int // how many of those the last collection added
	tickets Ticket
	strong  bool // some may be notices, or have references for values
	// Those whose cause is Cleared were paid for by their holders. The list is charged
	// for as a whole, so that much is refunded.
	cleared, refunded int

	// The marking that is going on drops void records as it goes, which leaves a gap. It
	// needs no further look before the gap, but for the doubts, which are in order.
	//
	//	| list[:kept] | gap | list[examined:] |
	kept, examined int
	doubts         []span
}

func (l *records) at(i id) *record { return &l.list[i-1] }

// add needs room.
func (l *records) add(s status, queue object.Ref, n Notice) *record {
	l.tickets++
	l.list = l.list[:len(l.list)+1]
	// A composite literal would go through the stack, and wait there for its own stores.
	r := &l.list[len(l.list)-1]
	r.object, r.value, r.queue, r.state, r.prev, r.next = n.Object, n.Value, queue, newState(l.tickets, s, n.Cause), 0, 0
	return r
}

// addNotice is add for a record that may be of a cleared place, which has paid for it.
func (l *records) addNotice(s status, queue object.Ref, n Notice) *record {
	if n.Cause == Cleared {
		l.cleared++
	}
	return l.add(s, queue, n)
}

func (l *records) find(t Ticket) *record {
	compare := func(r record, t Ticket) int { return cmp.Compare(r.ticket(), t) }
	for _, part := range [...][]record{l.list[l.examined:], l.list[:l.kept]} {
		if i, found := slices.BinarySearchFunc(part, t, compare); found {
			return &part[i]
		}
	}
	return nil
}

// gap is the state of a record that has been dropped, or has moved down the list.
const gap = uint64(Gone)

// drop takes a void record off the books.
func (l *records) drop(r *record) {
	if r.cause() == Cleared {
		l.cleared--
	}
	r.state = gap
}

// move puts record i of queue q in an earlier place, which is free, or leaves it in its own.
func (l *records) move(q *Queue, i, to id) {
	if i == to {
		return
	}
	r := l.at(i)
	if r.status() == queued {
		l.relink(q, i, to, to)
	}
	*l.at(to), r.state = *r, gap
}

// due returns the records that a collection has to look at: the spans, and all from
// an index on.
func (l *records) due(c trace.Collection) ([]span, int) {
	switch {
	case c.Nursery():
		return nil, l.old
	case c.Marking():
		return l.doubts, l.examined
	}
	return nil, 0
}

// enqueue makes record i, which is r, a notice. A cleanup lets go of its object.
func (l *records) enqueue(q *Queue, i id, r *record) {
	l.strong = true
	if r.set(queued); r.cause() == Gone {
		r.object = 0
	}
	switch {
	case q.head == 0:
		r.next, q.head, q.tail = 0, i, i
		q.announce()
	case q.Reversed:
		r.next, l.at(q.head).prev, q.head = q.head, i, i
	default:
		r.prev, r.next, l.at(q.tail).next, q.tail = q.tail, 0, i, i
	}
}

// relink has the neighbours of notice i point to next and prev in its place. The prev
// of a queue's head means nothing, which spares Take a write.
func (l *records) relink(q *Queue, i, next, prev id) {
	r := l.at(i)
	if q.head == i {
		q.head = next
	} else {
		l.at(r.prev).next = next
	}
	if r.next == 0 {
		q.tail = prev
	} else {
		l.at(r.next).prev = prev
	}
}
