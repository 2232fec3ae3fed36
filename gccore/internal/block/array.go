package block

import (
	"fmt"

	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/internal/vmem"
)

// The collector's own lists are arrays that are charged for. A Go slice would not
// do for a long one: while it grows it takes several times its size, and what it
// lets go of stays until Go collects it. So past maxGoArray, an array has a region
// of its own, which is committed a little at a time.
const maxGoArray = 32 << 10

type array struct {
	region vmem.Region
	size   int // committed and charged
}

// Resize returns an array of at least size bytes that starts with as much of old
// as fits, and charges the difference. Old must be all that an earlier call
// returned, or nil. It panics if the system refuses, as Go's allocator does.
func (p *Pool) Resize(old []byte, size int) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	from := array{size: len(old)}
	if len(old) > 0 {
		if a, mapped := p.arrays[raw.AddrOf(&old[0])]; mapped {
			from = a
			delete(p.arrays, a.region.Base)
		}
	}
	if size > maxGoArray {
		size = p.roundArray(size, size > from.size)
	}
	p.charge(max(size-from.size, -p.charged))

	to := array{from.region, size}
	var now []byte
	switch {
	case size <= maxGoArray:
		now, to.region = make([]byte, size), vmem.Region{}
	case size > from.region.Size:
		to.region = p.reserveArray(size)
		now = to.commit(0)
	case size < from.size:
		vmem.UseHugePages(from.region.Base, from.size, false)
		vmem.Decommit(from.region.Base+raw.Addr(size), from.size-size)
		now = raw.Slice[byte](to.region.Base, size)
	default:
		now = to.commit(from.size)
	}
	if to.region.Base != from.region.Base || from.region.Size == 0 {
		from.move(now, old)
	}
	if to.region.Size > 0 {
		if p.arrays == nil {
			p.arrays = map[raw.Addr]array{}
		}
		p.arrays[to.region.Base] = to
	}
	return now
}

// reserveArray leaves room for the array to grow in place.
func (p *Pool) reserveArray(size int) vmem.Region {
	room, align := 2*size, 1
	if vmem.Lazy {
		room = 16 * size
	}
	if room = max(size, min(room, p.limit)); room >= ChunkSize {
		align = ChunkSize
	}
	region, err := vmem.Reserve(room, align)
	mustGet(size, err)
	return region
}

// roundArray takes long steps, which can be huge pages, while the limit is far off.
func (p *Pool) roundArray(size int, grows bool) int {
	step := max(vmem.PageSize, 8<<10)
	for grows && step < ChunkSize && 2*step <= size && 32*step <= p.spare() {
		step *= 2
	}
	return (size + step - 1) &^ (step - 1)
}

func (a array) commit(from int) []byte {
	mustGet(a.size, vmem.Commit(a.region.Base+raw.Addr(from), a.size-from))
	if a.size >= ChunkSize {
		vmem.UseHugePages(a.region.Base, a.size, true)
	}
	return raw.Slice[byte](a.region.Base, a.size)
}

// move copies an array and frees it piece by piece, so that it never exists twice.
func (a array) move(to, from []byte) {
	if a.region.Size == 0 {
		copy(to, from)
		return
	}
	const piece = 256 << 10
	for at := 0; at < min(len(to), len(from)); at += piece {
		copy(to[at:], from[at:min(at+piece, len(from))])
		vmem.Decommit(a.region.Base+raw.Addr(at), min(piece, a.size-at))
	}
	a.region.Release()
}

func mustGet(size int, err error) {
	if err != nil {
		panic(fmt.Errorf("gccore: the system refused %d bytes for a list of the collector's: %w", size, err))
	}
}
