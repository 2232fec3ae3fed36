package block

import (
	"iter"
	"slices"
	"sort"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/vmem"
)

// regions is a pool's address space. Writers hold the pool's lock and publish a
// new sorted list, so that a reader needs no lock.
type regions struct {
	sorted atomic.Pointer[[]vmem.Region]
	// A direct-mapped cache of the list. An entry is the last address of a chunk that lies wholly in
	// a region, or zero.
	chunks [256]atomic.Uintptr
}

func (r *regions) entry(a raw.Addr) *atomic.Uintptr { return &r.chunks[uint8(a/ChunkSize)] }

// contains takes its slow path as a parameter, which keeps its callers within the inliner's budget.
func (r *regions) contains(a raw.Addr, listed func(*regions, raw.Addr) bool) bool {
	return r.entry(a).Load() == uintptr(a|(ChunkSize-1)) || listed(r, a)
}

// chunkEnds yields the last address of each whole chunk of a region.
func chunkEnds(region vmem.Region) iter.Seq[raw.Addr] {
	return func(yield func(raw.Addr) bool) {
		for last := ChunkSize - 1; last < region.Size && yield(region.Base+raw.Addr(last)); {
			last += ChunkSize
		}
	}
}

func (r *regions) list() []vmem.Region {
	if p := r.sorted.Load(); p != nil {
		return *p
	}
	return nil
}

// find returns the index of the first region that ends above a.
func find(list []vmem.Region, a raw.Addr) int {
	return sort.Search(len(list), func(i int) bool { return a < list[i].Base+raw.Addr(list[i].Size) })
}

func (r *regions) listed(a raw.Addr) bool {
	list := r.list()
	i := find(list, a)
	return i < len(list) && list[i].Base <= a
}

func (r *regions) reserve(size int) (vmem.Region, error) {
	region, err := vmem.Reserve(size, ChunkSize)
	if err != nil {
		return region, err
	}
	list := r.list()
	list = slices.Insert(slices.Clip(list), find(list, region.Base), region)
	r.sorted.Store(&list)
	for last := range chunkEnds(region) {
		r.entry(last).Store(uintptr(last))
	}
	return region, nil
}

func (r *regions) release(base raw.Addr) {
	old := r.list()
	i := find(old, base)
	list := slices.Concat(old[:i], old[i+1:])
	r.sorted.Store(&list)
	r.uncache(old[i])
	old[i].Release()
}

func (r *regions) uncache(region vmem.Region) {
	for last := range chunkEnds(region) {
		r.entry(last).CompareAndSwap(uintptr(last), 0)
	}
}

func (r *regions) releaseAll() {
	list := r.list()
	r.sorted.Store(nil)
	for _, region := range list {
		r.uncache(region)
		region.Quarantine()
	}
}
