package topology

import (
	"fmt"
	"io/fs"
)

// ReadSysfs describes the given CPUs from a tree laid out as Linux's
// /sys/devices/system/cpu. Containers and virtual machines hide parts of it; a
// CPU then keeps a core to itself and shares the larger parts with all.
func ReadSysfs(tree fs.FS, ids []int) []CPU {
	cpus := make([]CPU, len(ids))
	for i, id := range ids {
		c, dir := alone(id), fmt.Sprintf("cpu%d", id)
		// A list of CPUs is sorted, so its first number names the set.
		scan(tree, dir+"/topology/thread_siblings_list", &c.Core)
		scan(tree, dir+"/topology/physical_package_id", &c.Package)
		c.Cluster = c.Core
		caches, _ := fs.Glob(tree, dir+"/cache/index*") // the pattern is valid
		for _, cache := range caches {
			var level int
			switch scan(tree, cache+"/level", &level); level {
			case 2:
				scan(tree, cache+"/shared_cpu_list", &c.Cluster)
			case 3:
				scan(tree, cache+"/shared_cpu_list", &c.Cache)
			}
		}
		if nodes, _ := fs.Glob(tree, dir+"/node[0-9]*"); len(nodes) > 0 {
			_, _ = fmt.Sscanf(nodes[0], dir+"/node%d", &c.Node)
		}
		cpus[i] = c
	}
	return cpus
}

// scan reads the number that a file starts with, and leaves n alone if there is none.
func scan(tree fs.FS, name string, n *int) {
	if text, err := fs.ReadFile(tree, name); err == nil {
		_, _ = fmt.Sscanf(string(text), "%d", n)
	}
}
