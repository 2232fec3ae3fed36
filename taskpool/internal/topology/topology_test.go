package topology_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/taskpool/internal/topology"
)

// A machine gives the number of cores in each of its parts.
type machine struct {
	cores, perPackage, perNode, perCache, perCluster int
	// threads returns the CPUs of a core.
	threads func(core int) []int
}

var (
	// Two sockets of four nodes of two caches. Second threads come after all the first.
	server = machine{128, 64, 16, 8, 1, func(core int) []int { return []int{core, core + 128} }}
	// Threads of a core are numbered together, and cores share a cache in fours.
	clustered = machine{32, 16, 16, 16, 4, func(core int) []int { return []int{2 * core, 2*core + 1} }}
)

// sharing returns the CPUs of the part of the given size that holds a core.
func (m machine) sharing(core, size int) (ids []int) {
	for other := range size {
		ids = append(ids, m.threads(core/size*size+other)...)
	}
	slices.Sort(ids)
	return ids
}

// list formats CPUs as the kernel does, such as "0-7,128-135".
func list(ids []int) string {
	text := ""
	for i, id := range ids {
		switch {
		case i == 0 || ids[i-1] != id-1:
			text += fmt.Sprint(",", id)
		case i == len(ids)-1 || ids[i+1] != id+1:
			text += fmt.Sprint("-", id)
		}
	}
	return text[1:]
}

// sysfs writes the machine's tree, and reads the allowed CPUs, or all, from it.
func (m machine) sysfs(allowed ...int) []topology.CPU {
	if allowed == nil {
		allowed = m.sharing(0, m.cores)
	}
	tree := fstest.MapFS{}
	for core := range m.cores {
		for _, id := range m.threads(core) {
			write := func(name string, v any) {
				tree[fmt.Sprintf("cpu%d/%s", id, name)] = &fstest.MapFile{Data: fmt.Appendln(nil, v)}
			}
			write("topology/physical_package_id", core/m.perPackage)
			write("topology/thread_siblings_list", list(m.threads(core)))
			write(fmt.Sprint("node", core/m.perNode), "")
			for index, cache := range [][2]int{{1, 1}, {1, 1}, {2, m.perCluster}, {3, m.perCache}} {
				write(fmt.Sprintf("cache/index%d/level", index), cache[0])
				write(fmt.Sprintf("cache/index%d/shared_cpu_list", index), list(m.sharing(core, cache[1])))
			}
		}
	}
	return topology.ReadSysfs(tree, allowed)
}

// windows writes the machine's records as Windows does, and parses them.
func (m machine) windows() []topology.CPU {
	le := binary.LittleEndian
	var records []byte
	for _, part := range []struct{ relation, level, countAt, size int }{
		{3, 0, 22, m.perPackage}, {0, 0, 22, 1}, {2, 1, 30, 1}, {2, 2, 30, m.perCluster}, {2, 3, 30, m.perCache}, {1, 0, 22, m.perNode},
	} {
		for core := 0; core < m.cores; core += part.size {
			var masks [4]uint64
			for _, id := range m.sharing(core, part.size) {
				masks[id/64] |= 1 << (id % 64)
			}
			body := make([]byte, part.countAt+2)
			body[0] = byte(part.level)
			for group, mask := range masks {
				if mask != 0 {
					body[part.countAt]++
					body = le.AppendUint64(le.AppendUint64(body, mask), uint64(group))
				}
			}
			records = append(le.AppendUint32(le.AppendUint32(records, uint32(part.relation)), uint32(8+len(body))), body...)
		}
	}
	const relationGroup = 4
	return topology.ParseWindows(append(records, relationGroup, 0, 0, 0, 8, 0, 0, 0), 64)
}

func ids(cpus []topology.CPU) (ids []int) {
	for _, c := range cpus {
		ids = append(ids, c.ID)
	}
	return ids
}

func TestCompactFillsCoresThenCaches(t *testing.T) {
	order := ids(topology.Compact(server.sysfs()))
	assert.Equal(t, []int{0, 128, 1, 129}, order[:4])
	for _, cores := range []int{8, 16, 64, 128} {
		assert.ElementsMatch(t, server.sharing(0, cores), order[:2*cores])
	}
}

func TestSpreadTakesEveryCoreBeforeASecondThread(t *testing.T) {
	order := ids(topology.Spread(server.sysfs()))
	assert.Equal(t, []int{0, 64, 16, 80, 32, 96, 48, 112, 8, 72}, order[:10])
	assert.Equal(t, 127, slices.Max(order[:128]))
	assert.ElementsMatch(t, server.sharing(0, 128), order)

	assert.Equal(t, []int{0, 32, 8, 40, 16, 48, 24, 56, 2}, ids(topology.Spread(clustered.sysfs()))[:9])
}

func TestOrdersKeepToTheAllowedSet(t *testing.T) {
	cpus := server.sysfs(3, 4, 5, 70, 131, 198, 200)
	assert.Equal(t, []int{3, 131, 4, 5, 70, 198, 200}, ids(topology.Compact(cpus)))
	order := ids(topology.Spread(cpus))
	assert.ElementsMatch(t, []int{3, 4, 5, 70, 200}, order[:5], "one thread of each core")
	assert.ElementsMatch(t, []int{131, 198}, order[5:])
}

func TestNeighboursComeNearestFirst(t *testing.T) {
	for _, m := range []machine{server, clustered} {
		for _, cpus := range [][]topology.CPU{m.sysfs(), m.windows()} {
			const core = 21
			self := m.threads(core)[0]
			order := append([]int{self}, topology.Neighbours(cpus, self)...)
			for _, size := range []int{1, m.perCluster, m.perCache, m.perNode, m.perPackage, m.cores} {
				assert.ElementsMatch(t, m.sharing(core, size), order[:2*size])
			}
		}
	}
}

func TestAHiddenTreeGivesEachCPUACore(t *testing.T) {
	cpus := topology.ReadSysfs(fstest.MapFS{"cpu2/topology/thread_siblings_list": {}}, []int{2, 5, 7})
	assert.Equal(t, []int{2, 5, 7}, ids(topology.Spread(cpus)))
	assert.Equal(t, []int{2, 0}, topology.Neighbours(cpus, 1))
}
