// Package worklist is a bag of addresses whose memory is bounded, however many are
// put in it. It serves as the remembered set and for the backlogs of a trace, none
// of which can refuse an entry.
//
// A list is a plain stack up to a small share of the heap. Beyond that it overflows
// into a bitmap, which takes a bit for each word of the blocks that it has entries in.
package worklist

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"example.com/weft.git/gccore/internal/block"
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/trace"
)

// stackRoom returns the bytes that the stack may take: a share of the heap that the limit
// can always afford, or more while much of the limit is free.
func stackRoom(u block.Usage) int { return max(64<<10, u.Used/256, min(u.Used/8, u.Spare/8)) }

// A List is safe for concurrent use. An address that is put in twice may come out once.
type List struct {
	Pool *block.Pool

	mu      sync.Mutex
	stack   []raw.Addr
	bitmaps []bitmap
	index   map[block.Block]int32 // into bitmaps
	size    atomic.Int64
}

type bitmap struct {
	block block.Block
	bits  block.Marks
}

// Len returns about how many addresses there are, and zero only if there are none.
func (l *List) Len() int { return int(l.size.Load()) }

// Size returns the bytes that the list takes. Nothing else may use it meanwhile.
func (l *List) Size() int {
	return cap(l.stack)*raw.WordSize + cap(l.bitmaps)*int(unsafe.Sizeof(bitmap{}))
}

// Put adds addresses.
func (l *List) Put(addrs []raw.Addr) {
	if len(addrs) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.count()
	n := len(l.stack) + len(addrs)
	if n <= cap(l.stack) || n*raw.WordSize <= stackRoom(l.Pool.Usage()) {
		l.stack = append(trace.Grow(l.Pool, l.stack, len(addrs)), addrs...)
		return
	}
	var last *bitmap
	for _, a := range addrs {
		if last == nil || last.block != block.Of(a) {
			last = l.bitmapOf(block.Of(a))
		}
		last.bits[a%block.Size/block.MarkSpan] |= 1 << (a / raw.WordSize % 64)
	}
}

func (l *List) count() { l.size.Store(int64(len(l.stack) + 64*len(l.bitmaps))) }

func (l *List) bitmapOf(b block.Block) *bitmap {
	i, ok := l.index[b]
	if !ok {
		if l.index == nil {
			l.index = map[block.Block]int32{}
		}
		i = int32(len(l.bitmaps))
		l.index[b], l.bitmaps = i, append(trace.Grow(l.Pool, l.bitmaps, 1), bitmap{block: b})
	}
	return &l.bitmaps[i]
}

// Take moves up to len(to) addresses there, and returns how many.
func (l *List) Take(to []raw.Addr) int {
	if l.Len() == 0 {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.count()
	rest := max(0, len(l.stack)-len(to))
	n := copy(to, l.stack[rest:])
	l.stack = l.stack[:rest]
	for n < len(to) && len(l.bitmaps) > 0 {
		last := &l.bitmaps[len(l.bitmaps)-1]
		for i := range last.bits {
			for word := &last.bits[i]; *word != 0; *word &= *word - 1 {
				if n == len(to) {
					return n
				}
				to[n] = last.address(i, *word)
				n++
			}
		}
		delete(l.index, last.block)
		l.bitmaps = l.bitmaps[:len(l.bitmaps)-1]
	}
	return n
}

// address returns that of the lowest bit of word i.
func (b *bitmap) address(i int, word uint64) raw.Addr {
	return b.block.Start() + raw.Addr(i*block.MarkSpan+bits.TrailingZeros64(word)*raw.WordSize)
}

// Each calls f with every address. Nothing else may use the list meanwhile.
func (l *List) Each(f func(raw.Addr)) {
	for _, a := range l.stack {
		f(a)
	}
	for i := range l.bitmaps {
		for j, word := range &l.bitmaps[i].bits {
			for ; word != 0; word &= word - 1 {
				f(l.bitmaps[i].address(j, word))
			}
		}
	}
}

// Clear empties the list. Unless keep is set, it gives its memory back.
func (l *List) Clear(keep bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.index)
	l.stack, l.bitmaps = l.stack[:0], l.bitmaps[:0]
	if l.count(); !keep {
		l.stack, l.bitmaps = trace.Shrink(l.Pool, l.stack), trace.Free(l.Pool, l.bitmaps)
	}
}

// MoveTo empties the list into another.
func (l *List) MoveTo(to *List) {
	var some [256]raw.Addr
	for l.Len() > 0 {
		to.Put(some[:l.Take(some[:])])
	}
}
