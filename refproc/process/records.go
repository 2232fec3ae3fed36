package process

import (
	"sync"
	"unsafe"

	"example.com/weft.git/gccore/object"
)

// A record is a finalizer, before or after it fires, or a cleared holder in a queue.
type record struct {
	object, value object.Word
	queue         object.Ref // Nil once the record is void
	state         uint64     // the ticket, firedBit and the cause
}

const (
	causeBits   = 3
	firedBit    = 4
	ticketShift = 3

	pageRecords = 128
	recordBytes = int(unsafe.Sizeof(record{}))
)

func (r *record) cause() Cause   { return Cause(r.state & causeBits) }
func (r *record) ticket() Ticket { return Ticket(r.state >> ticketShift) }

func (r *record) fired() bool { return r.state&firedBit != 0 }

func (r *record) notice() Notice { return Notice{r.cause(), r.object, r.value} }

// fire marks a finalizer. A cleanup lets go of its object.
func (r *record) fire() {
	if r.state |= firedBit; r.cause() == Gone {
		r.object = 0
	}
}

// A meter hears how many bytes lists have grown by, or if negative, shrunk by.
type meter func(bytes int)

// records is a list in pages, none of which is empty. They start small, for the
// sake of short lists.
type records struct {
	pages [][]record
	taken int // from the front of the first page
}

var fullPages = sync.Pool{New: func() any { return new([pageRecords]record) }}

func (l *records) empty() bool { return len(l.pages) == 0 }

// tryPush reports false if it would need another page.
func (l *records) tryPush(r record) bool {
	if l.empty() {
		return false
	}
	last := &l.pages[len(l.pages)-1]
	n := len(*last)
	if n < cap(*last) {
		*last = (*last)[:n+1]
		(*last)[n] = r
	}
	return n < cap(*last)
}

func (l *records) push(r record, charge meter) {
	for !l.tryPush(r) {
		l.addPage(charge)
	}
}

func (l *records) addPage(charge meter) {
	var page []record
	if size := 4 << min(len(l.pages), 5); size < pageRecords {
		page = make([]record, 0, size)
	} else {
		page = fullPages.Get().(*[pageRecords]record)[:0]
	}
	charge(cap(page) * recordBytes)
	l.pages = append(l.pages, page)
}

func freePage(page []record, charge meter) {
	charge(-cap(page) * recordBytes)
	if cap(page) == pageRecords {
		fullPages.Put((*[pageRecords]record)(page[:pageRecords]))
	}
}

// popFront and popBack need a list that is not empty. Once popFront is used,
// popBack must not be.
func (l *records) popFront(charge meter) record {
	page := l.pages[0]
	r := page[l.taken]
	if l.taken++; l.taken == len(page) {
		l.pages[0], l.pages, l.taken = nil, l.pages[1:], 0
		freePage(page, charge)
	}
	return r
}

func (l *records) popBack(charge meter) record {
	last := len(l.pages) - 1
	page := l.pages[last]
	r := page[len(page)-1]
	if l.pages[last] = page[:len(page)-1]; len(page) == 1 {
		l.pages[last], l.pages = nil, l.pages[:last]
		freePage(page, charge)
	}
	return r
}

func (l *records) each(yield func(*record) bool) {
	skip := l.taken
	for _, page := range l.pages {
		for i := skip; i < len(page); i++ {
			if !yield(&page[i]) {
				return
			}
		}
		skip = 0
	}
}

// remove drops the records that unwanted accepts, and the pages that held them.
func (l *records) remove(unwanted func(record) bool, charge meter) {
	var kept records
	for !l.empty() {
		if r := l.popFront(charge); !unwanted(r) {
			kept.push(r, charge)
		}
	}
	*l = kept
}

func (l *records) free(charge meter) {
	for _, page := range l.pages {
		freePage(page, charge)
	}
	*l = records{}
}
