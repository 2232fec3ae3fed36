package vmsuite

import (
	"bytes"

	"golang.org/x/sys/unix"

	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/must"
)

func copyPeers() []bench.Peer {
	peer := func(name string, flags int) bench.Peer {
		return bench.Peer{Name: name, Go: func(p bench.Params) bench.Workload {
			source := bytes.Repeat([]byte{1}, p.Get("bytes"))
			return bench.Checked(func() int {
				fresh := must.Get(unix.Mmap(-1, 0, len(source), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|flags))
				defer func() { must.Do(unix.Munmap(fresh)) }()
				return copy(fresh, source) >> 10 * int(fresh[len(fresh)-1])
			})
		}}
	}
	return []bench.Peer{peer("copy", 0), peer("copy-populated", unix.MAP_POPULATE)}
}
