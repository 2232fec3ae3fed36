package vmem

import "sync"

// The most that is in quarantine: addresses, but no memory.
const (
	quarantinedRegions = 32
	quarantinedBytes   = 128 << 20
)

var quarantine struct {
	sync.Mutex
	regions []Region // oldest first
	bytes   int
}

// Quarantine is [Region.Release], but the addresses stay unused until later regions have taken
// their place. So a reference that outlives its heap does not lead into the next one. It reads
// zeros, and is seen to be stale; on Windows it faults.
func (r Region) Quarantine() {
	if r.Size > quarantinedBytes {
		r.Release()
		return
	}
	Decommit(r.Base, r.Size)
	q := &quarantine
	q.Lock()
	defer q.Unlock()
	q.regions, q.bytes = append(q.regions, r), q.bytes+r.Size
	for len(q.regions) > quarantinedRegions || q.bytes > quarantinedBytes {
		q.regions[0].Release()
		q.bytes -= q.regions[0].Size
		q.regions[0], q.regions = Region{}, q.regions[1:]
	}
}
