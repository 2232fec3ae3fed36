package block

import (
	"slices"
	"sort"
	"sync/atomic"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/vmem"
)

// regions is a pool's address space. Writers hold the pool's lock and publish a
// new sorted list, so that contains needs no lock.
type regions struct {
	sorted atomic.Pointer[[]vmem.Region]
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

func (r *regions) contains(a raw.Addr) bool {
	list := r.list()
	for len(list) > 4 {
		if half := len(list) / 2; a < list[half].Base {
			list = list[:half]
		} else {
			list = list[half:]
		}
	}
	for i := range list {
		if a-list[i].Base < raw.Addr(list[i].Size) {
			return true
		}
	}
	return false
}

func (r *regions) reserve(size int) (vmem.Region, error) {
	region, err := vmem.Reserve(size, ChunkSize)
	if err != nil {
		return region, err
	}
	list := r.list()
	list = slices.Insert(slices.Clip(list), find(list, region.Base), region)
	r.sorted.Store(&list)
	return region, nil
}

func (r *regions) release(base raw.Addr) {
	old := r.list()
	i := find(old, base)
	list := slices.Concat(old[:i], old[i+1:])
	r.sorted.Store(&list)
	old[i].Release()
}

func (r *regions) releaseAll() {
	list := r.list()
	r.sorted.Store(nil)
	for _, region := range list {
		region.Quarantine()
	}
}
