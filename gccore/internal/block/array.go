package block

import (
	"fmt"
	"math/bits"
	"sync"
	"unsafe"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/vmem"
)

// The collector's own lists are arrays that are charged for. A Go slice would not
// do for a long one: while it grows it takes several times its size, and what it
// lets go of stays until Go collects it. So past maxGoArray, an array has a region
// of its own, which is committed a little at a time.
const maxGoArray = 32 << 10

// An array's memory beyond its size is spare, like a free block: it counts as committed
// until the array grows into it again, or it is trimmed.
type array struct {
	region          vmem.Region
	size, committed int
}

func (a *array) spare() int { return max(0, a.committed-wholePages(a.size)) }

func wholePages(size int) int { return vmem.RoundUp(size, vmem.PageSize) }

// Resize returns an array of at least size bytes that starts with as much of old
// as fits, and charges the difference. Old must be all that an earlier call
// returned, or nil. It panics if the system refuses, as Go's allocator does.
func (p *Pool) Resize(old []byte, size int) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := &p.memory
	var a *array
	if len(old) > 0 {
		a = m.arrays[raw.AddrOf(&old[0])]
	}
	if size > max(maxGoArray, len(old)) {
		size = p.roundArray(size)
	}
	if a != nil && size > 0 && size <= a.region.Size {
		grown, spare := size-a.size, a.spare()
		a.resize(size)
		m.count(a.spare() - spare)
		p.charge(max(grown, -p.charged))
		return raw.Slice[byte](a.region.Base, size)
	}

	if a == nil && size <= len(old) && 2*size > len(old) {
		return old // short arrays come in powers of two
	}

	var now []byte
	if size > maxGoArray {
		now = p.mapArray(size)
	} else {
		now = m.takeShort(size)
	}
	if size = len(now); a == nil {
		copy(now, old)
		for i := 0; p.poison && i < len(old); i++ { // so that a hook which still uses it fails
			old[i] = 0xdb
		}
		p.charge(max(size-m.recycleShort(old), -p.charged))
		return now
	}
	delete(m.arrays, a.region.Base)
	m.count(-a.spare())
	p.charge(max(size-a.size, -p.charged))
	a.move(now, old)
	return now
}

// Short arrays are Go memory in powers of two, and are recycled: every collection resizes
// some, and Go's garbage would count against no limit.
var spareShort [16]sync.Pool // of *byte, by the logarithm of the size

func (m *memory) takeShort(size int) []byte {
	if size == 0 {
		return nil
	}
	class := bits.Len(uint(size - 1))
	first, ok := spareShort[class].Get().(*byte)
	if !ok {
		first = &make([]byte, 1<<class)[0]
	}
	if m.short == nil {
		m.short = map[*byte]uint8{}
	}
	m.short[first] = uint8(class)
	return unsafe.Slice(first, 1<<class)
}

// recycleShort returns the array's size, or zero if it is none of this pool's.
func (m *memory) recycleShort(old []byte) int {
	first := unsafe.SliceData(old)
	class, ok := m.short[first]
	if !ok {
		return 0
	}
	delete(m.short, first)
	spareShort[class].Put(first)
	return 1 << class
}

// mapArray leaves room for the array to grow in place.
func (p *Pool) mapArray(size int) []byte {
	room, align := 2*size, 1
	if vmem.Lazy {
		room = 16 * size
	}
	if room = max(size, min(room, p.limit)); room >= ChunkSize {
		align = ChunkSize
	}
	region, err := vmem.Reserve(room, align)
	mustGet(size, err)
	if p.memory.arrays == nil {
		p.memory.arrays = map[raw.Addr]*array{}
	}
	a := &array{region: region}
	a.resize(size)
	p.memory.arrays[region.Base] = a
	return raw.Slice[byte](region.Base, size)
}

// roundArray takes long steps, which can be huge pages, while the limit is far off.
func (p *Pool) roundArray(size int) int {
	step := max(vmem.PageSize, 8<<10)
	for step < ChunkSize && 2*step <= size && 32*step <= p.spare() {
		step *= 2
	}
	return vmem.RoundUp(size, step)
}

func (a *array) resize(size int) {
	if a.size = size; size <= a.committed {
		return
	}
	mustGet(size, vmem.Commit(a.region.Base+raw.Addr(a.committed), wholePages(size)-a.committed))
	if a.committed = wholePages(size); size >= ChunkSize {
		vmem.UseHugePages(a.region.Base, a.committed, true)
	}
}

// trim decommits up to about most bytes of the array's spare memory, and returns how many.
func (a *array) trim(most int) int {
	n := min(a.spare(), wholePages(most))
	if n > 0 {
		a.committed -= n
		vmem.UseHugePages(a.region.Base+raw.Addr(a.committed), n, false)
		vmem.Decommit(a.region.Base+raw.Addr(a.committed), n)
	}
	return n
}

// move copies an array and frees it piece by piece, so that it never exists twice.
func (a *array) move(to, from []byte) {
	const piece = 256 << 10
	for at := 0; at < min(len(to), len(from)); at += piece {
		copy(to[at:], from[at:min(at+piece, len(from))])
		vmem.Decommit(a.region.Base+raw.Addr(at), min(piece, a.committed-at))
	}
	a.region.Release()
}

func mustGet(size int, err error) {
	if err != nil {
		panic(fmt.Errorf("gccore: the system refused %d bytes for a list of the collector's: %w", size, err))
	}
}
