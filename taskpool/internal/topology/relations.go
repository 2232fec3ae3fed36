package topology

import (
	"encoding/binary"
	"maps"
	"slices"
)

// groupCPUs is the most CPUs in a Windows processor group. A CPU's ID is its
// group times this, plus its number in the group.
const groupCPUs = 64

// The kinds of SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX record.
const (
	relationCore = iota
	relationNode
	relationCache
	relationPackage
)

// ParseWindows describes the CPUs in the records that Windows returns from
// GetLogicalProcessorInformationEx to a program with the given word size.
func ParseWindows(records []byte, wordBits int) []CPU {
	le := binary.LittleEndian
	cpus := map[int]CPU{}
	for len(records) > 0 {
		relation, size := le.Uint32(records), le.Uint32(records[4:])
		record := records[8:size]
		records = records[size:]

		var ids []int
		switch relation {
		case relationCore, relationNode, relationPackage:
			ids = members(record[22:], wordBits)
		case relationCache:
			ids = members(record[30:], wordBits)
		}
		for _, id := range ids {
			c, seen := cpus[id]
			if !seen {
				c = CPU{ID: id}
			}
			switch first, level := ids[0], record[0]; {
			case relation == relationCore:
				c.Core = first
			case relation == relationNode:
				c.Node = first
			case relation == relationPackage:
				c.Package = first
			case level == 2:
				c.Cluster = first
			case level == 3:
				c.Cache = first
			}
			cpus[id] = c
		}
	}
	return slices.SortedFunc(maps.Values(cpus), func(a, b CPU) int { return a.ID - b.ID })
}

// members reads a count and that many GROUP_AFFINITY structures. Versions of
// Windows that allow only one leave the count zero.
func members(b []byte, wordBits int) (ids []int) {
	word := wordBits / 8
	for i := range max(1, int(binary.LittleEndian.Uint16(b))) {
		affinity := b[2+i*(word+8):]
		group := int(binary.LittleEndian.Uint16(affinity[word:]))
		for bit := range wordBits {
			if affinity[bit/8]>>(bit%8)&1 != 0 {
				ids = append(ids, group*groupCPUs+bit)
			}
		}
	}
	return ids
}
